//! Subgroup operations.

use super::Translator;
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::limits::{unsupported, unsupported_instruction};
use spirv::{GroupOperation, Op as Spv};
use wavesmith_ir::{Op, Reduction, Scalar, Scan, Scope, Type, Value};

const MAX_CLUSTER: u32 = 128;

impl Translator<'_, '_> {
    /// Refuses an instruction of any other kind.
    pub(super) fn subgroup(&mut self, spv: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        if let Some(op) = opcodes::from_unscoped(spv) {
            return self.across_lanes(op, inst, 3, ty);
        }
        let (plain, reduction) = (opcodes::from_subgroup(spv), opcodes::from_reduction(spv));
        let Some(op) = plain.or(reduction) else { return Err(unsupported_instruction(inst.words[0])) };
        ensure!(self.scope(inst.word(3)?)? == Scope::Subgroup, "a group operation must have the scope of a subgroup");
        if plain.is_some() { self.across_lanes(op, inst, 4, ty) } else { self.reduce(op, inst, ty) }
    }

    /// An operation whose operands begin at word `first`.
    fn across_lanes(&mut self, op: Op, inst: Instruction, first: usize, ty: Type) -> Result<Value> {
        match op {
            Op::Elect => self.emit(op, ty, &[]),
            Op::BallotBitCount => {
                let (scan, ballot) = (scan(inst.word(first)?)?, self.operand(inst, first + 1)?);
                let count = self.emit_with(op, Type::I32, &[ballot], scan as u32)?;
                self.resize(Op::ZeroExtend, ty.scalar(), count)
            }
            Op::BallotFindLsb | Op::BallotFindMsb => {
                self.operand(inst, first).and_then(|ballot| self.count_bits(op, ballot, ty))
            }
            Op::VoteEqual => self.operand(inst, first).and_then(|value| self.all_equal(value)),
            Op::QuadSwap => {
                let (value, direction) = (self.operand(inst, first)?, self.index.literal(inst.word(first + 1)?)?);
                self.emit_with(op, ty, &[value], direction.saturating_add(1))
            }
            _ if op.arity() == Some(1) => self.operand(inst, first).and_then(|value| self.emit(op, ty, &[value])),
            _ => {
                let (value, lane) = (self.operand(inst, first)?, self.operand(inst, first + 1)?);
                let args = [value, self.resize(Op::ZeroExtend, Scalar::I32, lane)?];
                match inst.words.get(first + 2) {
                    Some(&size) if op == Op::Rotate => {
                        self.clustered(size, ty, |this, size| this.emit_with(op, ty, &args, size))
                    }
                    _ => self.emit(op, ty, &args),
                }
            }
        }
    }

    fn all_equal(&mut self, value: Value) -> Result<Value> {
        let (ty, mut all) = (self.b.ty(value), None);
        for lane in 0..if ty.is_vector() { ty.lanes() } else { 1 } {
            let part = if ty.is_vector() { self.b.extract(value, lane) } else { value };
            let equal = self.emit(Op::VoteEqual, Type::BOOL, &[part])?;
            all = Some(all.map_or(equal, |all| self.b.binary(Op::And, all, equal)));
        }
        Ok(all.expect("a value has a component"))
    }

    fn reduce(&mut self, op: Op, inst: Instruction, ty: Type) -> Result<Value> {
        let (operation, value) = (inst.word(4)?, self.operand(inst, 5)?);
        let build = |this: &mut Self, scan, cluster: u32| {
            this.emit_with(Op::Reduce, ty, &[value], Reduction { op, scan, cluster: cluster as u8 }.imm())
        };
        if operation == GroupOperation::ClusteredReduce as u32 {
            return self.clustered(inst.word(6)?, ty, |this, size| build(this, Scan::Reduce, size));
        }
        build(self, scan(operation)?, 0)
    }

    /// Builds an operation for the cluster size that `id` gives. While that is open, there is an arm for each size.
    fn clustered(&mut self, id: u32, ty: Type, build: impl Fn(&mut Self, u32) -> Result<Value>) -> Result<Value> {
        if let Some(size) = self.index.known_bits(id) {
            ensure!(
                size.is_power_of_two() && size <= MAX_CLUSTER.into(),
                "a cluster size must be a power of two up to {MAX_CLUSTER}"
            );
            return build(self, size as u32);
        }
        refuse_unless!(!self.index.keeps_origin, "the cluster size is open");
        let (size, undefined) = (self.value(id)?, self.b.undef(ty));
        ensure!(self.b[size].op == Op::Spec && self.b.ty(size).is_int(), "a cluster size must be an integer constant");
        let result = self.b.declare_var(undefined);
        for candidate in (0..=MAX_CLUSTER.ilog2()).map(|power| 1 << power) {
            let is_chosen = self.equals(size, candidate);
            self.b.begin_if(is_chosen);
            let value = build(self, candidate)?;
            self.b.set(result, value);
            self.b.end();
        }
        Ok(self.b.get(result))
    }
}

fn scan(operation: u32) -> Result<Scan> {
    match GroupOperation::from_u32(operation) {
        Some(GroupOperation::Reduce) => Ok(Scan::Reduce),
        Some(GroupOperation::InclusiveScan) => Ok(Scan::Inclusive),
        Some(GroupOperation::ExclusiveScan) => Ok(Scan::Exclusive),
        other => Err(unsupported("the group operation ", other, operation)),
    }
}
