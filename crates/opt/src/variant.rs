//! The variants of a shader for a depth or shadow pass.
//!
//! They are cut from the full shader once that is optimised, and nothing is simplified afterwards. So each choice that
//! depends on how much code there is, such as unrolling and if-conversion, is made once for all variants, and position
//! keeps its bits.

use crate::Editor;
use crate::editor::output_values;
use wavesmith_ir::{
    Atomic, AtomicOp, Body, Class, Declarations, Error, Flags, Function, Modes, Op, Slot, Space, Value,
};

impl Editor<'_> {
    /// Leaves the last stage before rasterisation with its side effects and the outputs that the rasteriser uses.
    pub fn keep_position(&mut self) -> Result<(), Error> {
        let outputs = &self.function.entry.outputs;
        let kept: Vec<bool> = outputs.iter().map(|output| !matches!(output.slot, Slot::Location { .. })).collect();
        self.retain_outputs(&kept);
        self.prune();
        Ok(())
    }

    /// Leaves a fragment shader with what decides discard, depth, stencil and coverage. Its writes to memory stay only
    /// if those may depend on them.
    pub fn keep_depth(&mut self, alpha_to_coverage: bool) {
        // After early tests, nothing that the shader does reaches the depth buffer.
        if self.function.entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS) {
            self.function.entry.outputs.clear();
            self.workspace.recycle(std::mem::take(&mut self.function.body));
            return;
        }
        let outputs = &self.function.entry.outputs;
        let alpha = outputs.iter().zip(output_values(self.function)).find_map(|(output, value)| {
            let Slot::Location { location: 0, component, index: 0 } = output.slot else { return None };
            let covers = alpha_to_coverage && output.ty.is_float() && component + output.ty.lanes() == 4;
            Some((output.clone(), value.filter(|_| covers)?))
        });
        let kept: Vec<bool> = outputs.iter().map(|output| !matches!(output.slot, Slot::Location { .. })).collect();
        self.retain_outputs(&kept);
        self.add_outputs(alpha, |b, (output, colour)| {
            let (last, ty) = (output.ty.lanes() - 1, output.ty);
            let (alpha, zeros) = (b.lane(colour, last), b.bits(ty, 0));
            (output, if ty.is_scalar() { alpha } else { b.insert(zeros, last, alpha) })
        });
        self.prune();
        self.drop_side_effects();
    }

    fn drop_side_effects(&mut self) {
        let mut full = self.function.body.clone();
        let body = &mut self.function.body;
        for (value, inst) in full.iter() {
            if is_write(self.decls, &full, value) || inst.op == Op::Barrier || inst.flags.contains(Flags::VOLATILE) {
                body.remove(value);
            }
        }
        self.optimizer.remove_dead_code(self.decls, body);
        let may_notice = |(value, _)| {
            body.args(value).iter().any(|&arg| body[arg].op == Op::Nop) || reads_writable(self.decls, body, value)
        };
        if body.iter().any(may_notice) {
            std::mem::swap(body, &mut full);
        }
        self.workspace.recycle(full);
        self.prune();
    }
}

/// Whether a depth pass has any use for a fragment shader that [`Editor::keep_depth`] has cut down.
pub fn decides_depth(fragment: &Function) -> bool {
    fragment.body.iter().any(|(_, inst)| matches!(inst.op, Op::Output | Op::Terminate | Op::Demote))
}

/// The first instruction that writes memory which outlives the invocation.
pub fn first_side_effect(decls: &Declarations, body: &Body) -> Option<Value> {
    body.iter().map(|(value, _)| value).find(|&value| is_write(decls, body, value))
}

fn is_outside(decls: &Declarations, body: &Body, access: Value) -> bool {
    let space = body.args(access).first().and_then(|&pointer| decls.types.pointee(body.ty(pointer)));
    matches!(space, Some((Space::Storage | Space::Physical | Space::Handle, _)))
}

fn is_write(decls: &Declarations, body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let writes = match inst.op {
        Op::Store | Op::ImageStore => true,
        Op::Atomic => Atomic::from_imm(inst.imm()).op != AtomicOp::Load,
        Op::ImageAtomic => Atomic::from_imm(inst.imm() >> 16).op != AtomicOp::Load,
        _ => false,
    };
    writes && is_outside(decls, body, value)
}

fn reads_writable(decls: &Declarations, body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let reads = inst.op.class() == Class::Read || matches!(inst.op, Op::Atomic | Op::ImageAtomic);
    reads && !inst.flags.contains(Flags::READ_ONLY) && is_outside(decls, body, value)
}
