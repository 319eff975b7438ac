//! Moves computations down towards their first use, so that their results do not hold registers meanwhile.
//!
//! Shaders work out much at the top that they use far below. A value moves if that makes at most one operand live
//! longer. Uniforms do not count, since they can be read anywhere, and neither do a fragment shader's inputs. The walk
//! goes backwards, so the operand can follow in its turn.
//!
//! Code is cut into stretches at each control mark and each slow read. A value moves to the start of a stretch, where
//! it keeps its order among the others that go there, and has that read's latency to run in.

use wavesmith_ir::{Body, Class, Declarations, Flags, Function, Moves, Op, Space, Stage, Value};

#[derive(Clone, Copy)]
struct Node {
    /// It is computed from constants and uniforms alone.
    is_uniform: bool,
    is_movable: bool,
    /// Other lanes may read it, even those that are off where it is used.
    is_shared: bool,
    /// The stretches of its first and its last use.
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
struct Stretch {
    /// The instruction that it follows.
    after: Value,
    arm: u32,
    /// How many kills come before it.
    kills: u32,
}

/// The body of a block or a loop, or an arm of an if.
#[derive(Clone, Copy)]
struct Arm {
    opener: Value,
    end: Value,
    /// The stretch that ends at the opener.
    before: u32,
}

/// A value moves into at most this many constructs, which keeps the time linear.
const DEEPEST: usize = 8;

/// A plan that a rebuild follows.
#[derive(Default)]
pub struct Placement {
    pub moves: Moves,
    nodes: Vec<Node>,
    stretches: Vec<Stretch>,
    arms: Vec<Arm>,
}

impl Placement {
    /// `function` must be in the scalar form, with no dead code.
    pub fn plan(&mut self, decls: &Declarations, function: &Function) {
        let body = &function.body;
        self.moves.reset(body);
        self.survey(decls, function);
        let mut stretch = self.stretches.len() as u32 - 1;
        if stretch == 0 {
            return;
        }
        for (value, inst) in body.iter().rev().filter(|(_, inst)| !matches!(inst.op, Op::Nop | Op::Const)) {
            stretch -= u32::from(self.stretches[stretch as usize].after == value);
            match inst.op {
                Op::End => body.merges(inst.opener()).for_each(|param| self.pin(body[param].arg(1))),
                Op::Param | Op::Result => body.args(value).iter().for_each(|&arg| self.pin(arg)),
                _ => {}
            }
            let (node, mut place) = (self.nodes[value.index()], stretch);
            if node.is_movable
                && node.first > stretch
                && let Some(later) = self.later_place(body, value, stretch)
            {
                self.moves.add(value, self.stretches[later as usize].after);
                place = later;
            }
            let is_shared = inst.op.class() == Class::Lanes || (node.is_shared && takes_no_instruction(inst.op));
            for arg in body.args(value) {
                let used = &mut self.nodes[arg.index()];
                (used.first, used.last) = (used.first.min(place), used.last.max(place));
                used.is_shared |= is_shared;
            }
        }
    }

    /// For a value that an edge carries.
    fn pin(&mut self, value: Value) {
        self.nodes[value.index()].is_movable = false;
    }

    fn survey(&mut self, decls: &Declarations, Function { entry, body }: &Function) {
        self.stretches.clear();
        self.stretches.push(Stretch { after: Value::NONE, arm: 0, kills: 0 });
        self.arms.clear();
        self.arms.push(Arm { opener: Value(0), end: Value::NONE, before: 0 });
        self.nodes.clear();
        self.nodes
            .resize(body.len(), Node { is_uniform: true, is_movable: false, is_shared: false, first: !0, last: 0 });
        for (value, inst) in body.iter().filter(|(_, inst)| inst.op != Op::Nop && !inst.floats()) {
            let args = body.args(value);
            let is_uniform = !args.is_empty() && args.iter().all(|arg| self.nodes[arg.index()].is_uniform);
            let is_movable = match inst.op {
                Op::Input => entry.stage == Stage::Fragment,
                Op::Builtin => false,
                Op::Load => is_uniform && reads_uniform(decls, body, value),
                op => op.class() == Class::Pure && !op.is_image(),
            };
            let node = &mut self.nodes[value.index()];
            (node.is_uniform, node.is_movable) = (is_uniform && is_movable, is_movable);
            if !is_movable {
                self.cut_after(body, value);
            }
        }
    }

    /// Starts a new stretch, if `value` is an instruction that ends one.
    fn cut_after(&mut self, body: &Body, value: Value) {
        let (inst, before) = (&body[value], self.stretches.len() as u32 - 1);
        let mut next = Stretch { after: value, ..self.stretches[before as usize] };
        let outer = self.arms[next.arm as usize];
        let mut open = |arm| {
            next.arm = self.arms.len() as u32;
            self.arms.push(arm);
        };
        match inst.op {
            Op::If => open(Arm { opener: value, end: inst.else_mark(), before }),
            Op::Block | Op::Loop => open(Arm { opener: value, end: inst.end(), before }),
            Op::Else => open(Arm { end: body[inst.opener()].end(), ..outer }),
            Op::End => next.arm = self.stretches[outer.before as usize].arm,
            Op::Terminate | Op::Demote => next.kills += 1,
            op if op == Op::Load || op.is_image() => {}
            _ => return,
        }
        self.stretches.push(next);
    }

    /// The last stretch that comes before every use of `value`, in no loop that `value` is not in, if that is a gain.
    fn later_place(&self, body: &Body, value: Value, own: u32) -> Option<u32> {
        let (node, home) = (self.nodes[value.index()], self.stretches[own as usize]);
        let last = self.stretches.get(node.last as usize)?.after;
        // An input may take whole quads to read, and then keeps killed lanes on for longer.
        let is_input = matches!(body[value].op, Op::Input | Op::InterpolateAtCentroid);
        if is_input && self.stretches.last()?.kills > 0 {
            return None;
        }
        let (mut place, mut outer) = (node.first, node.first);
        for depth in 0.. {
            let arm = self.stretches.get(outer as usize)?.arm;
            if arm == home.arm {
                break;
            } else if depth == DEEPEST {
                return None;
            }
            let arm = self.arms[arm as usize];
            outer = arm.before;
            if node.is_shared || is_input || last >= arm.end || body[arm.opener].op == Op::Loop {
                place = outer;
            }
        }
        let keeps_lanes = !node.is_shared || self.stretches[place as usize].kills == home.kills;
        let operands = body.args(value).iter().map(|arg| self.nodes[arg.index()]);
        let prolonged = operands.filter(|operand| !operand.is_uniform && operand.last < place);
        (place > own && keeps_lanes && prolonged.count() <= 1).then_some(place)
    }
}

/// Whether its users may read its operands' registers.
const fn takes_no_instruction(op: Op) -> bool {
    use Op::*;
    matches!(op, Construct | Extract | Bitcast | FNeg | FAbs | Truncate | Join | HighHalf)
}

fn reads_uniform(decls: &Declarations, body: &Body, load: Value) -> bool {
    let space = decls.types.pointee(body.ty(body[load].arg(0))).map(|(space, _)| space);
    body[load].flags & (Flags::READ_ONLY | Flags::VOLATILE) == Flags::READ_ONLY
        && matches!(space, Some(Space::Uniform | Space::PushConstant | Space::Storage))
}
