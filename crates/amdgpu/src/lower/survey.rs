//! What lowering must know of the whole shader before it starts.

use wavesmith_ir::{AtomicOp, Body, Builtin, Declarations, Op, Space, Value};

#[derive(Default)]
pub(super) struct Survey {
    /// For each vector, the components that are read. For an atomic, 1 if its result is.
    components: Vec<u8>,
    /// Whether each global is used.
    pub globals: Vec<bool>,
    /// The instructions that read an input or write an output.
    pub interface: Vec<Value>,
    builtins: u64,
    /// Writes a buffer or an image.
    pub writes_memory: bool,
    pub kills: bool,
    pub terminates: bool,
    pub interpolates_elsewhere: bool,
}

impl Survey {
    pub fn run(&mut self, decls: &Declarations, body: &Body) {
        let (mut components, mut globals) = (std::mem::take(&mut self.components), std::mem::take(&mut self.globals));
        components.clear();
        components.resize(body.len(), 0);
        globals.clear();
        globals.resize(decls.globals.len(), false);
        let mut interface = std::mem::take(&mut self.interface);
        interface.clear();
        *self = Self { components, globals, interface, ..Self::default() };
        let is_outside = |pointer| {
            matches!(decls.types.pointee(body.ty(pointer)), Some((Space::Storage | Space::Physical | Space::Handle, _)))
        };
        let mut has_atomics = false;
        for (value, inst) in body.iter() {
            match inst.op {
                Op::Extract => self.components[inst.arg(0).index()] |= 1 << (inst.imm() & 7),
                Op::Address => self.globals[inst.imm() as usize] = true,
                Op::Builtin => self.builtins |= 1 << inst.imm(),
                Op::Store => self.writes_memory |= is_outside(inst.arg(0)),
                Op::ImageStore => self.writes_memory = true,
                Op::Atomic | Op::ImageAtomic => {
                    let only_loads = inst.op == Op::Atomic && inst.imm() & 255 == AtomicOp::Load as u32;
                    self.writes_memory |= !only_loads && is_outside(body.args(value)[0]);
                    has_atomics = true;
                }
                Op::Demote => self.kills = true,
                Op::Terminate => (self.kills, self.terminates) = (true, true),
                Op::Input | Op::Output | Op::StoreOutput | Op::InterpolateAtCentroid => self.interface.push(value),
                Op::InterpolateAtOffset | Op::InterpolateAtSample => {
                    self.interface.push(value);
                    self.interpolates_elsewhere = true;
                }
                _ => {}
            }
        }
        if has_atomics {
            let operands = body.iter().flat_map(|(value, _)| body.args(value));
            for operand in operands.filter(|&&operand| matches!(body[operand].op, Op::Atomic | Op::ImageAtomic)) {
                self.components[operand.index()] = 1;
            }
        }
    }

    pub fn reads(&self, builtin: Builtin) -> bool {
        self.builtins >> builtin as u32 & 1 != 0
    }

    /// The components of a scalar or a vector that are read. Never none, so that there is always something to emit.
    pub fn used_components(&self, body: &Body, value: Value) -> u32 {
        if body.ty(value).is_vector() { u32::from(self.components[value.index()]).max(1) } else { 1 }
    }

    pub fn uses_result(&self, atomic: Value) -> bool {
        self.components[atomic.index()] != 0
    }
}
