//! A minimum cut, by Dinic's maximum flow.

use super::dependence::{Adjacency, Node};

pub(super) const SOURCE: Node = 0;
pub(super) const SINK: Node = 1;
pub(super) const UNCUTTABLE: u64 = u64::MAX / 4;

/// Edge `e ^ 1` is the reverse of edge `e`.
#[derive(Default)]
pub(super) struct Network {
    heads: Vec<u32>,
    room: Vec<u64>,
}

impl Network {
    pub fn connect(&mut self, from: Node, to: Node, capacity: u64) {
        self.heads.extend([to as u32, from as u32]);
        self.room.extend([capacity, 0]);
    }

    /// Which of the nodes are on the source's side. Of equal cuts, it takes the one nearest to the sink.
    pub fn cut(mut self, nodes: usize) -> Vec<bool> {
        let leaving = Adjacency::new(nodes, (0..self.heads.len()).map(|edge| (self.heads[edge ^ 1], edge as u32)));
        loop {
            let distances = self.distances_to_sink(&leaving);
            if distances[SOURCE] == u32::MAX {
                return distances.iter().map(|&distance| distance == u32::MAX).collect();
            }
            self.fill_shortest_paths(&leaving, &distances);
        }
    }

    fn distances_to_sink(&self, leaving: &Adjacency) -> Vec<u32> {
        let (mut distances, mut queue, mut next) = (vec![u32::MAX; leaving.len()], vec![SINK], 0);
        distances[SINK] = 0;
        while let Some(&node) = queue.get(next) {
            next += 1;
            for edge in leaving.of(node).filter(|&edge| self.room[edge ^ 1] > 0) {
                let tail = self.heads[edge] as usize;
                if distances[tail] == u32::MAX {
                    distances[tail] = distances[node] + 1;
                    queue.push(tail);
                }
            }
        }
        distances
    }

    fn fill_shortest_paths(&mut self, leaving: &Adjacency, distances: &[u32]) {
        let (mut tried, mut path) = (vec![0; leaving.len()], Vec::<usize>::new());
        loop {
            let node = path.last().map_or(SOURCE, |&edge| self.heads[edge] as usize);
            if node == SINK {
                let flow = path.iter().map(|&edge| self.room[edge]).min().expect("the source is not the sink");
                for &edge in &path {
                    self.room[edge] -= flow;
                    self.room[edge ^ 1] += flow;
                }
                path.truncate(path.iter().position(|&edge| self.room[edge] == 0).expect("one edge is now full"));
                continue;
            }
            match leaving.slice(node).get(tried[node]).map(|&edge| edge as usize) {
                Some(edge) if self.room[edge] > 0 && distances[self.heads[edge] as usize] == distances[node] - 1 => {
                    path.push(edge);
                }
                Some(_) => tried[node] += 1,
                None => match path.pop() {
                    Some(edge) => tried[self.heads[edge ^ 1] as usize] += 1,
                    None => return,
                },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_of_a_small_network_is_cheaper() {
        const NODES: usize = 8;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let edges: Vec<_> =
                (0..20).map(|_| (random.usize(..NODES), random.usize(..NODES), random.u64(..9))).collect();
            let cost = |is_source: &dyn Fn(usize) -> bool| -> u64 {
                edges.iter().filter(|edge| is_source(edge.0) && !is_source(edge.1)).map(|edge| edge.2).sum()
            };
            let mut network = Network::default();
            edges.iter().for_each(|&(from, to, capacity)| network.connect(from, to, capacity));
            let side = network.cut(NODES);
            let least = (0..1 << (NODES - 2)).map(|set| cost(&|node| (set << 2 | 1) >> node & 1 != 0)).min();
            assert!(side[SOURCE] && !side[SINK]);
            assert_eq!(Some(cost(&|node| side[node])), least);
        }
    }
}
