//! The variants of a shader for a depth or shadow pass.
//!
//! They are cut from the full shader once that is optimised, and nothing is simplified afterwards. So each choice that
//! depends on how much code there is, such as unrolling and if-conversion, is made once for all variants, and position
//! keeps its bits.

use crate::Editor;
use crate::editor::output_values;
use wavesmith_ir::{
    Atomic, AtomicOp, Body, Class, Declarations, Flags, Function, Modes, Op, Port, Role, Slot, Space, Type, TypeDef,
    Value,
};

impl Editor<'_> {
    /// Leaves the last stage before rasterisation with its side effects and the outputs that the rasteriser uses.
    /// Nothing is captured any more.
    pub fn keep_position(&mut self, ports: &[Port]) {
        self.function.entry.modes.remove(Modes::TRANSFORM_FEEDBACK);
        self.drop_output_ports(ports.iter().filter(|port| port.role != Role::BuiltIn));
        let outputs = &self.function.entry.outputs;
        let kept: Vec<bool> = outputs.iter().map(|output| !matches!(output.slot, Slot::Location { .. })).collect();
        self.retain_outputs(&kept);
        self.prune();
    }

    /// Leaves a fragment shader with what decides discard, depth, stencil and coverage. Its writes to memory stay only
    /// if those may depend on them.
    pub fn keep_depth(&mut self, alpha_to_coverage: bool, ports: &[Port]) {
        // After early tests, nothing that the shader does reaches the depth buffer.
        if self.function.entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS) {
            self.function.entry.outputs.clear();
            self.function.entry.memory_interface.clear();
            self.workspace.recycle(std::mem::take(&mut self.function.body));
            return;
        }
        self.drop_output_ports(ports.iter().filter(|port| port.is_located() && !alpha_to_coverage));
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
        let (body, mut changes_variables) = (&mut self.function.body, false);
        for (value, inst) in full.iter() {
            if is_write(self.decls, &full, value)
                || matches!(inst.op, Op::Barrier | Op::Opaque)
                || inst.flags.contains(Flags::VOLATILE)
            {
                changes_variables |= pointers(self.decls, &full, value)
                    .any(|(space, _)| matches!(space, Space::Private | Space::Output));
                body.remove(value);
            }
        }
        self.optimizer.remove_dead_code(self.decls, body);
        let may_notice = |(value, _)| {
            let uses_variable =
                || pointers(self.decls, body, value).any(|(space, _)| matches!(space, Space::Private | Space::Output));
            body.args(value).iter().any(|&arg| body[arg].op == Op::Nop)
                || reads_writable(self.decls, body, value)
                || (changes_variables && uses_variable())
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
    fragment.body.iter().any(|(_, inst)| inst.has_effect())
}

/// The first instruction that writes memory which outlives the invocation.
pub fn first_side_effect(decls: &Declarations, body: &Body) -> Option<Value> {
    body.iter().map(|(value, _)| value).find(|&value| is_write(decls, body, value))
}

/// The space and the pointee of each operand that is a pointer.
fn pointers(decls: &Declarations, body: &Body, value: Value) -> impl Iterator<Item = (Space, Type)> {
    body.args(value).iter().filter_map(|&pointer| decls.types.pointee(body.ty(pointer)))
}

fn is_outside(decls: &Declarations, body: &Body, access: Value) -> bool {
    pointers(decls, body, access).any(|(space, pointee)| match decls.types.def(pointee) {
        Some(TypeDef::Image(image)) => image.storage,
        _ => matches!(space, Space::Storage | Space::Physical),
    })
}

pub(crate) fn is_write(decls: &Declarations, body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let writes = match inst.op {
        Op::Store | Op::ImageStore | Op::Opaque => true,
        Op::Atomic => Atomic::from_imm(inst.imm()).op != AtomicOp::Load,
        Op::ImageAtomic => Atomic::from_imm(inst.imm() >> 16).op != AtomicOp::Load,
        _ => false,
    };
    writes && is_outside(decls, body, value)
}

pub(crate) fn reads_writable(decls: &Declarations, body: &Body, value: Value) -> bool {
    let inst = &body[value];
    let reads = inst.op.class() == Class::Read || matches!(inst.op, Op::Atomic | Op::ImageAtomic);
    reads && !inst.flags.contains(Flags::READ_ONLY) && is_outside(decls, body, value)
}
