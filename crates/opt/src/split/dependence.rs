//! What each instruction depends on: through its operands, through control flow and through private memory.
//!
//! Control marks are nodes too. An `If` stands for its arms' being reached, and a `Loop` for how often it runs. A `Block`
//! stands for the choice among its edges, and an `End` for the code after a construct that some lanes leave for good.

use wavesmith_ir::{Body, Declarations, Op, Space, Value};

/// An instruction, or after those a private variable.
pub(super) type Node = usize;

/// The targets of each node's edges, in one array.
pub(super) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    pub fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|(from, _)| starts[from as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = vec![0; total as usize];
        for (from, to) in edges {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, node: Node) -> impl ExactSizeIterator<Item = Node> + Clone {
        self.slice(node).iter().map(|&to| to as usize)
    }

    pub fn slice(&self, node: Node) -> &[u32] {
        &self.targets[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// The seeds, and all that they lead to through nodes that `enters` accepts.
    pub fn reach(&self, seeds: impl IntoIterator<Item = Node>, enters: impl Fn(Node) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.len()], Vec::from_iter(seeds));
        pending.iter().for_each(|&seed| reached[seed] = true);
        while let Some(node) = pending.pop() {
            pending.extend(self.of(node).filter(|&next| enters(next) && !std::mem::replace(&mut reached[next], true)));
        }
        reached
    }
}

pub(super) struct Dependences {
    /// From a node to those that it depends on.
    pub needs: Adjacency,
    pub users: Adjacency,
    /// How many loops are around each instruction.
    pub loop_depths: Vec<u8>,
}

struct Construct {
    opener: Value,
    outer: Option<Value>,
    is_left_for_good: bool,
}

impl Dependences {
    pub fn of(decls: &Declarations, body: &Body) -> Self {
        let (mut edges, mut loop_depths) = (Vec::with_capacity(3 * body.len()), Vec::with_capacity(body.len()));
        // `region` decides whether the current place is reached, and `ended` is the construct that ended last.
        let (mut open, mut region, mut ended, mut loops) = (Vec::<Construct>::new(), None, Value::NONE, 0usize);
        let memory = |access: Value| {
            let global = body.root_global(*body.args(access).first()?)?;
            (decls.globals[global].space == Space::Private).then_some((body.len() + global) as u32)
        };
        for (value, inst) in body.iter() {
            if !is_pixel_index(body, value) {
                edges.extend(body.args(value).iter().map(|arg| (value.0, arg.0)));
            }
            if !inst.floats() && !matches!(inst.op, Op::Nop | Op::Else | Op::End) {
                edges.extend(region.map(|region: Value| (value.0, region.0)));
            }
            match inst.op {
                Op::Block | Op::If | Op::Loop => {
                    open.push(Construct { opener: value, outer: region, is_left_for_good: false });
                    region = if inst.op == Op::Block { region } else { Some(value) };
                    loops += usize::from(inst.op == Op::Loop);
                }
                Op::Else => region = Some(inst.opener()),
                Op::End => {
                    let construct = open.pop().expect("an end has an opener");
                    edges.extend(construct.outer.map(|outer| (value.0, outer.0)));
                    region = if construct.is_left_for_good { Some(value) } else { construct.outer };
                    ended = construct.opener;
                    loops -= usize::from(body[ended].op == Op::Loop);
                }
                Op::Exit => {
                    for construct in open.iter_mut().rev() {
                        let (opener, is_target) = (construct.opener, construct.opener == inst.opener());
                        if is_target || body[opener].op == Op::Loop {
                            edges.push((opener.0, value.0));
                        }
                        if is_target {
                            break;
                        }
                        construct.is_left_for_good = true;
                        edges.push((body[opener].end().0, value.0));
                    }
                }
                // A loop may count on this to end it.
                Op::Terminate => {
                    let loops = open.iter().filter(|construct| body[construct.opener].op == Op::Loop);
                    edges.extend(loops.map(|construct| (construct.opener.0, value.0)));
                }
                Op::Result => edges.push((value.0, ended.0)),
                Op::Load => edges.extend(memory(value).map(|memory| (value.0, memory))),
                Op::Store => edges.extend(memory(value).map(|memory| (memory, value.0))),
                Op::Opaque => {
                    let given = body.args(value).iter().filter_map(|&arg| body.root_global(arg));
                    let variables = given.filter(|&global| decls.globals[global].space == Space::Private);
                    for memory in variables.map(|global| (body.len() + global) as u32) {
                        edges.extend([(value.0, memory), (memory, value.0)]);
                    }
                }
                _ => {}
            }
            loop_depths.push(loops.min(u8::MAX.into()) as u8);
        }
        let nodes = body.len() + decls.globals.len();
        Self {
            needs: Adjacency::new(nodes, edges.iter().copied()),
            users: Adjacency::new(nodes, edges.iter().map(|&(user, needed)| (needed, user))),
            loop_depths,
        }
    }
}

/// Whether this rounds the fragment's x or y down, which gives the same for every sample of a pixel.
pub(super) fn is_pixel_index(body: &Body, value: Value) -> bool {
    let is_axis = |&part: &Value| {
        let whole = body.operand_of(part, Op::Extract).map(|whole| &body[whole]);
        body[part].imm() < 2
            && whole
                .is_some_and(|whole| whole.op == Op::Builtin && whole.imm() == wavesmith_ir::Builtin::FragCoord as u32)
    };
    matches!(body[value].op, Op::FToS | Op::FToU | Op::Floor | Op::Trunc) && {
        let operand = body[value].arg(0);
        if body[operand].op == Op::Construct { body.args(operand).iter().all(is_axis) } else { is_axis(&operand) }
    }
}
