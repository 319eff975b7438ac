//! Instructions that the lowering has spelled out: images, formatted buffers and program control.

use super::Selector;
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use wavesmith_amdgpu_isa::{Family, Features, Fields, Flags as MachineFlags, Inst, MemoryFlags, Op as M, Operand};
use wavesmith_ir::{Flags, Op, Type, Value};

impl Selector<'_> {
    fn is_absent(&self, value: Value) -> bool {
        self.code[value].op == Op::Undef
    }

    fn returns_old_value(&self, value: Value, op: M) -> bool {
        op.has(MachineFlags::ATOMIC) && self.analysis.demand[value].count > 0
    }

    /// An atomic's `GLC` asks for the old value.
    fn access_flags(&self, value: Value, op: M, mut flags: MemoryFlags) -> MemoryFlags {
        if op.has(MachineFlags::ATOMIC) {
            flags.set(MemoryFlags::GLC, self.returns_old_value(value, op));
        }
        flags
    }

    /// The old value comes back in the data's registers, so those must be the instruction's own.
    fn data(&mut self, value: Value, op: M, data: Value) -> Place {
        if !self.returns_old_value(value, op) {
            return self.vector(data);
        }
        self.collect(Bank::Vector, self.dwords(self.code.ty(data)), |this, index| this.slice(data, index, 1))
    }

    fn access(&mut self, value: Value, op: M, uses: &[Place], fields: Fields) -> Place {
        let inst = self.code[value];
        let writes = op.has(MachineFlags::STORES | MachineFlags::ATOMIC);
        let has_result = inst.ty != Type::VOID && (!writes || self.returns_old_value(value, op));
        let result = has_result.then(|| self.program.new_temps(Bank::Vector, self.dwords(inst.ty)));
        if writes {
            self.push_effect(
                op,
                result.as_slice(),
                uses,
                fields,
                if has_result { Traits::TIED } else { Traits::empty() },
            );
        } else {
            let traits = match inst.op {
                _ if inst.has_effect() => Traits::WRITES,
                Op::TargetRead if !inst.flags.contains(Flags::READ_ONLY) => Traits::PURE | Traits::SLOW | Traits::READS,
                _ => Traits::PURE | Traits::SLOW,
            };
            self.push(Kind::Machine(op), result.as_slice(), uses, fields, traits);
        }
        result.unwrap_or(Place::Undefined)
    }

    pub(super) fn buffer(&mut self, value: Value, op: M, offset: u16, format: u8, flags: MemoryFlags) -> Place {
        let args = self.code.args(value);
        let mut flags = self.access_flags(value, op, flags);
        flags.set(MemoryFlags::IDXEN, !self.is_absent(args[1]));
        flags.set(MemoryFlags::OFFEN, !self.is_absent(args[2]));
        let address = match [args[1], args[2]].map(|arg| Some(arg).filter(|&arg| !self.is_absent(arg))) {
            [Some(_), Some(_)] => self.group(Bank::Vector, 2, |this, index| this.place(args[1 + index as usize])),
            [Some(part), None] | [None, Some(part)] => self.vector(part),
            [None, None] => Place::NONE,
        };
        let scalar_offset = if self.is_absent(args[3]) { Place::Const(0) } else { self.place(args[3]) };
        let mut uses = [self.scalar(args[0]), address, self.scalar_offset(scalar_offset), Place::NONE];
        if let Some(&data) = args.get(4) {
            uses[3] = self.data(value, op, data);
        }
        self.access(value, op, &uses[..args.len() - 1], Fields::Memory { offset: offset.into(), flags, format })
    }

    pub(super) fn image(&mut self, value: Value, op: M, dim: u8, dmask: u8, flags: MemoryFlags) -> Place {
        let args = self.code.args(value);
        let addresses = &args[3..];
        let mut uses = [Place::NONE; Inst::MAX_SOURCES];
        uses[0] = self.scalar(args[0]);
        if !self.is_absent(args[1]) {
            uses[1] = self.scalar(args[1]);
        }
        // Addresses that the instruction cannot name one by one go in a range at the end.
        let most = self.chip.image_addresses(op);
        let separate = match addresses.len() {
            count if count <= most => count,
            _ if self.chip.has(Features::PARTIAL_NSA) => most - 1,
            _ => 0,
        };
        for (slot, &address) in uses[3..].iter_mut().zip(&addresses[..separate]) {
            *slot = self.vector(address);
        }
        let rest = &addresses[separate..];
        if !rest.is_empty() {
            uses[3 + separate] =
                self.group(Bank::Vector, rest.len() as u8, |this, index| this.place(rest[index as usize]));
        }
        if op.has(MachineFlags::STORES | MachineFlags::ATOMIC) {
            uses[2] = self.data(value, op, args[2]);
        }
        let fields = Fields::Image { dmask, dim, flags: self.access_flags(value, op, flags) };
        self.access(value, op, &uses[..3 + separate + usize::from(!rest.is_empty())], fields)
    }

    pub(super) fn program_control(&mut self, args: &[Value], op: M, imm: u16) -> Place {
        if let [message] = *args {
            let m0 = [Place::Fixed(Operand::M0)];
            let (op, sources) = match self.sole(message, Op::IAdd) {
                Some(terms) => (M::s_add_i32, &terms.map(|term| self.place(term))[..]),
                None => (M::s_mov_b32, &[self.place(message)][..]),
            };
            self.salu_to(op, &m0, sources, Traits::FENCE);
            self.fragment.in_m0 = None;
        }
        let (uses, fields): (&[Place], _) = match op.family() {
            Family::Sopk => (&[Place::Fixed(Operand::NULL)], Fields::Imm(imm)),
            Family::Sopp if !op.has(MachineFlags::NO_IMMEDIATE) => (&[], Fields::Imm(imm)),
            _ => (&[], Fields::None),
        };
        self.push(Kind::Machine(op), &[], uses, fields, Traits::WRITES);
        Place::Undefined
    }
}
