//! A minimum cut, by a maximum flow: rounds of Dinic's shortest paths, and of any paths.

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
            // Nearly every node has a thin edge to the sink, so shortest paths alone would take a round for each step deeper.
            self.flood(&leaving, |_, _| true);
            let distances = self.distances_to_sink(&leaving);
            if distances[SOURCE] == u32::MAX {
                return distances.iter().map(|&distance| distance == u32::MAX).collect();
            }
            self.flood(&leaving, |node, head| distances[head] < distances[node]);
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

    /// Sends what it can along the steps that `allows` accepts, in one depth-first walk that never returns to a spent edge.
    fn flood(&mut self, leaving: &Adjacency, allows: impl Fn(Node, Node) -> bool) {
        let mut untried: Vec<usize> = (0..leaving.len()).map(|node| leaving.slice(node).len()).collect();
        let mut is_on_path = vec![false; leaving.len()];
        let (mut path, mut visit) = (Vec::new(), Visit { node: SOURCE, offered: u64::MAX, taken: 0 });
        loop {
            let Visit { node, offered, taken } = visit;
            is_on_path[node] = true;
            if node != SINK && taken < offered && untried[node] > 0 {
                let edge = leaving.slice(node)[untried[node] - 1] as usize;
                let head = self.heads[edge] as usize;
                if self.room[edge] > 0 && !is_on_path[head] && allows(node, head) {
                    path.push((visit, edge));
                    visit = Visit { node: head, offered: self.room[edge].min(offered - taken), taken: 0 };
                } else {
                    untried[node] -= 1;
                }
                continue;
            }
            let Some((before, edge)) = path.pop() else { return };
            let flow = if node == SINK { offered } else { taken };
            is_on_path[node] = false;
            self.room[edge] -= flow;
            self.room[edge ^ 1] += flow;
            untried[before.node] -= usize::from(flow < offered);
            visit = Visit { taken: before.taken + flow, ..before };
        }
    }
}

/// A node on the path of a flood, with the flow that can reach it and the part of that which has found the sink.
#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    offered: u64,
    taken: u64,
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
