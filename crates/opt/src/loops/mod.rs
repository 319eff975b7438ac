//! Loops: what they hold, how often they run, unrolling and hoisting.

mod hoist;
mod induction;
mod trips;
mod unroll;

pub use hoist::Hoisting;
pub use induction::bound_counters;
pub use unroll::{Unrolling, unroll};

use wavesmith_ir::{Body, Declarations, Op, Space, Value};

/// An if that every iteration reaches, and that leaves the loop one way.
#[derive(Clone, Copy)]
pub struct Test {
    pub condition: Value,
    pub leaves_if: bool,
    /// An inner loop comes first, so even the iteration that leaves here may be large.
    pub is_late: bool,
}

pub struct Loop {
    pub opener: Value,
    /// The index of the enclosing loop.
    pub parent: Option<usize>,
    pub tests: Vec<Test>,
    /// The instructions that cost anything, not counting inner loops.
    pub size: u32,
    /// It picks from private memory by an index that is not constant, in an inner loop or not.
    pub indexes_private_memory: bool,
    /// A parameter by which it picks from a private array, and that array's length.
    pub array_index: Option<(Value, u32)>,
    /// It stores to private memory, in an inner loop or not.
    pub stores_privately: bool,
    /// It has any other effect, in an inner loop or not.
    pub has_other_effects: bool,
    has_slow_operation: bool,
    /// Some iterations may skip the code before this place.
    skippable_until: Value,
}

/// A construct that the survey is inside.
struct Open {
    opener: Value,
    /// The innermost loop around it, or itself.
    within: Option<usize>,
}

/// Lists the loops, each before those inside it.
pub fn find_loops(decls: &Declarations, body: &Body) -> Vec<Loop> {
    let (mut loops, mut open): (Vec<Loop>, Vec<Open>) = (Vec::new(), Vec::new());
    for (value, inst) in body.iter().skip_while(|(_, inst)| inst.op != Op::Loop) {
        let within = open.last().and_then(|open| open.within);
        if inst.op == Op::Loop {
            open.push(Open { opener: value, within: Some(loops.len()) });
            let (opener, parent, tests) = (value, within, Vec::new());
            loops.push(Loop {
                opener,
                parent,
                tests,
                size: 0,
                indexes_private_memory: false,
                array_index: None,
                stores_privately: false,
                has_other_effects: false,
                has_slow_operation: false,
                skippable_until: value,
            });
        }
        let Some(index) = within else {
            continue;
        };
        let has_inner_loop = index + 1 < loops.len();
        let innermost = &mut loops[index];
        innermost.size += u32::from(!is_free(inst.op) && !inst.floats());
        match inst.op {
            Op::Block | Op::If => open.push(Open { opener: value, within }),
            Op::Else | Op::End => {
                if inst.op == Op::End {
                    open.pop();
                }
                note_arm(body, innermost, &open, value, has_inner_loop);
            }
            Op::Exit => {
                if let Ok(target) = open.binary_search_by_key(&inst.opener(), |open| open.opener)
                    && let Some(around) = open[target].within.filter(|_| body[inst.opener()].op == Op::Block)
                {
                    loops[around].skippable_until = loops[around].skippable_until.max(body[inst.opener()].end());
                }
            }
            Op::Element if body.constant(inst.arg(1)).is_none() => {
                let Some((space, array)) = decls.types.pointee(body.ty(inst.arg(0))) else { continue };
                innermost.indexes_private_memory |= matches!(space, Space::Private | Space::Constant);
                if space == Space::Private && body[inst.arg(1)].op == Op::Param && inst.arg(1) > innermost.opener {
                    innermost.array_index = decls.types.part_count(array).map(|length| (inst.arg(1), length));
                }
            }
            Op::Store if matches!(decls.types.pointee(body.ty(inst.arg(0))), Some((Space::Private, _))) => {
                innermost.stores_privately = true;
            }
            _ if inst.has_effect() => innermost.has_other_effects = true,
            op => innermost.has_slow_operation |= hoist::is_slow(op),
        }
    }
    for index in (0..loops.len()).rev() {
        if let Some(parent) = loops[index].parent {
            loops[parent].indexes_private_memory |= loops[index].indexes_private_memory;
            loops[parent].stores_privately |= loops[index].stores_privately;
            loops[parent].has_other_effects |= loops[index].has_other_effects;
        }
    }
    loops
}

/// Records the test that the arm ending at `mark` makes, if it is one.
fn note_arm(body: &Body, around: &mut Loop, open: &[Open], mark: Value, is_late: bool) {
    let opener = body[mark].opener();
    if body[opener].op != Op::If || body[mark].edge().is_some() || around.skippable_until > opener {
        return;
    }
    let outside = open.iter().rev().skip_while(|open| open.opener >= opener);
    if outside.take_while(|open| open.opener != around.opener).all(|open| body[open.opener].op == Op::Block) {
        around.tests.push(Test { condition: body[opener].arg(0), leaves_if: body[mark].op == Op::Else, is_late });
    }
}

const fn is_free(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Block | Loop | Else | End | Exit | Param | Result | Construct | Extract | Member | Element | Bitcast
    )
}
