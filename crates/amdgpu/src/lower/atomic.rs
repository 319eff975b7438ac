//! Atomics on memory. What the chip lacks becomes a compare-and-swap loop.

use super::Lowering;
use super::access::Place;
use crate::intrinsic::{Intrinsic, Memory};
use wavesmith_amdgpu_isa::Op as MachineOp;
use wavesmith_ir::{Access, Atomic, AtomicOp, Error, Flags, Op, Scalar, Scope, Space, Stage, Type, Unroll, Value};

/// The buffer instruction for an atomic that changes memory. The chips have a global one for each of these too.
pub(super) fn buffer_atomic(op: AtomicOp, scalar: Scalar) -> Option<MachineOp> {
    use MachineOp::*;
    let [word, wide] = match op {
        AtomicOp::Load | AtomicOp::Store => return None,
        AtomicOp::FAdd => return (scalar == Scalar::F32).then_some(buffer_atomic_add_f32),
        AtomicOp::Exchange => [buffer_atomic_swap_b32, buffer_atomic_swap_b64],
        AtomicOp::CompareExchange => [buffer_atomic_cmpswap_b32, buffer_atomic_cmpswap_b64],
        AtomicOp::Add => [buffer_atomic_add_u32, buffer_atomic_add_u64],
        AtomicOp::Sub => [buffer_atomic_sub_u32, buffer_atomic_sub_u64],
        AtomicOp::SMin => [buffer_atomic_min_i32, buffer_atomic_min_i64],
        AtomicOp::SMax => [buffer_atomic_max_i32, buffer_atomic_max_i64],
        AtomicOp::UMin => [buffer_atomic_min_u32, buffer_atomic_min_u64],
        AtomicOp::UMax => [buffer_atomic_max_u32, buffer_atomic_max_u64],
        AtomicOp::And => [buffer_atomic_and_b32, buffer_atomic_and_b64],
        AtomicOp::Or => [buffer_atomic_or_b32, buffer_atomic_or_b64],
        AtomicOp::Xor => [buffer_atomic_xor_b32, buffer_atomic_xor_b64],
        AtomicOp::FMin => [buffer_atomic_min_f32, buffer_atomic_min_f64],
        AtomicOp::FMax => [buffer_atomic_max_f32, buffer_atomic_max_f64],
    };
    Some(if scalar.bits() == 64 { wide } else { word })
}

/// How an atomic load or store reaches memory.
pub(super) const COHERENT: Access = Access { coherent: Scope::Device, ..Access::PLAIN };

impl Lowering<'_, '_, '_> {
    pub fn atomic(&mut self, source: Value, args: &[Value]) -> Result<Value, Error> {
        let inst = &self.cx.source[source];
        let (op, pointer, data) = (Atomic::from_imm(inst.imm()).op, self.pointer(args[0]), &args[1..]);
        let scalar = data.first().map_or(inst.ty, |&value| self.b.ty(value)).scalar();
        if pointer.space == Space::Private {
            return Err(Error::new("an atomic operation cannot be on private memory"));
        }
        if scalar.bits() < 32 && !matches!(op, AtomicOp::Load | AtomicOp::Store) {
            return Err(self.unsupported(&format!("the atomic `{}` on an {}", op.name(), scalar.name())));
        }
        let ty = if op == AtomicOp::Load || self.cx.survey.uses_result(source) { inst.ty } else { Type::VOID };
        let policy = self.cache_policy(COHERENT, op != AtomicOp::Store);
        Ok(self.at_place(pointer, ty, policy, |this, mut place| {
            place.flags |= Flags::VOLATILE;
            match op {
                AtomicOp::Load => this.load_scalar(scalar, place),
                AtomicOp::Store => {
                    this.store_scalar(place, data[0]);
                    Value::NONE
                }
                _ if this.has_atomic(place, op, scalar) => {
                    this.access(Intrinsic::Atomic(place.memory, op), ty, place, data)
                }
                _ => {
                    let integer = Scalar::int(scalar.bits()).expect("a float");
                    let (guess, swap) = (this.load_scalar(integer, place), AtomicOp::CompareExchange);
                    this.swap_loop(op, guess, data[0], |this, new, old| {
                        this.access(Intrinsic::Atomic(place.memory, swap), Type::of(integer), place, &[new, old])
                    })
                }
            }
        }))
    }

    fn has_atomic(&self, place: Place, op: AtomicOp, scalar: Scalar) -> bool {
        match place.memory {
            Memory::Lds => {
                op != AtomicOp::FAdd || scalar == Scalar::F32 && self.cx.chip.supports(MachineOp::ds_add_f32)
            }
            _ => buffer_atomic(op, scalar).is_some_and(|op| self.cx.chip.supports(op)),
        }
    }

    /// A float atomic, from a `guess` at the bits in memory and a compare-and-swap that takes the new and old bits.
    pub fn swap_loop(
        &mut self,
        op: AtomicOp,
        guess: Value,
        operand: Value,
        swap: impl FnOnce(&mut Self, Value, Value) -> Value,
    ) -> Value {
        let op = match op {
            AtomicOp::FMin => Op::FMin,
            AtomicOp::FMax => Op::FMax,
            _ => Op::FAdd,
        };
        let (scalar, expected) = (self.b.ty(operand).scalar(), self.b.declare_var(guess));
        let label = self.b.begin_loop(&[expected], Unroll::Never);
        let old_bits = self.b.get(expected);
        let old = self.bitcast(scalar, old_bits);
        let new = self.exactly(|this| this.op(op, old, operand));
        let new_bits = self.as_integer(new);
        let found = swap(self, new_bits, old_bits);
        self.b.set(expected, found);
        let mut is_done = self.compare(Op::IEq, found, old_bits);
        if self.b.entry.stage == Stage::Fragment {
            // A helper's swap never happens.
            let is_helper = self.b.emit(Op::IsHelper, Type::BOOL, &[]);
            is_done = self.op(Op::Or, is_done, is_helper);
        }
        self.b.exit_if(is_done, label);
        self.b.end();
        let found = self.b.get(expected);
        self.bitcast(scalar, found)
    }
}
