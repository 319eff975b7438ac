//! Subgroup operations.

use super::FunctionWriter;
use super::sections::Words;
use super::values::Typed;
use crate::opcodes;
use spirv::{Capability, GroupOperation, Op as Spv};
use wavesmith_ir::{Op, Reduction, Scalar, Scan, Scope, Type, Value};

impl FunctionWriter<'_, '_> {
    /// `None` for an operation of another kind.
    pub(super) fn subgroup(&mut self, value: Value) -> Option<Typed> {
        let (inst, args) = (self.body[value], self.body.args(value));
        self.module.inherit(capability(inst.op)?);
        let carries = inst.op.is_componentwise();
        let ty = self.like(inst.ty, &args[..usize::from(carries)]);
        let operand = |(index, &arg)| if carries && index == 0 { self.id_as(arg, ty) } else { self.unsigned(arg) };
        let mut operands: Words = args.iter().enumerate().map(operand).collect();
        if let Some(opcode) = opcodes::to_unscoped(inst.op) {
            return Some(self.compute_as(opcode, ty, &operands));
        }
        operands.insert(0, self.scope(Scope::Subgroup));
        match inst.op {
            Op::BallotBitCount => operands.insert(1, group_operation(Scan::from_imm(inst.imm())) as u32),
            Op::QuadSwap => operands.push(self.module.u32(inst.imm() - 1)),
            Op::Rotate if inst.imm() != 0 => operands.push(self.module.u32(inst.imm())),
            _ => {}
        }
        let opcode = match inst.op {
            Op::Reduce => self.reduction(Reduction::from_imm(inst.imm()), inst.ty, &mut operands),
            op => opcodes::to_subgroup(op),
        };
        Some(self.compute_as(opcode?, ty, &operands))
    }

    fn reduction(&mut self, Reduction { op, scan, cluster }: Reduction, ty: Type, operands: &mut Words) -> Option<Spv> {
        let opcode = match (op, ty.scalar()) {
            (Op::And, Scalar::Bool) => Spv::GroupNonUniformLogicalAnd,
            (Op::Or, Scalar::Bool) => Spv::GroupNonUniformLogicalOr,
            (Op::Xor, Scalar::Bool) => Spv::GroupNonUniformLogicalXor,
            _ => opcodes::to_reduction(op)?,
        };
        operands.insert(1, if cluster == 0 { group_operation(scan) } else { GroupOperation::ClusteredReduce } as u32);
        if cluster != 0 {
            self.module.out.require(Capability::GroupNonUniformClustered);
            operands.push(self.module.u32(cluster.into()));
        }
        Some(opcode)
    }
}

fn group_operation(scan: Scan) -> GroupOperation {
    match scan {
        Scan::Reduce => GroupOperation::Reduce,
        Scan::Inclusive => GroupOperation::InclusiveScan,
        Scan::Exclusive => GroupOperation::ExclusiveScan,
    }
}

fn capability(op: Op) -> Option<Capability> {
    use Op::*;
    Some(match op {
        Elect => Capability::GroupNonUniform,
        VoteAll | VoteAny | VoteEqual => Capability::GroupNonUniformVote,
        QuadAll | QuadAny => Capability::QuadControlKHR,
        Broadcast | BroadcastFirst | Ballot | InverseBallot | BallotBitExtract | BallotBitCount | BallotFindLsb
        | BallotFindMsb => Capability::GroupNonUniformBallot,
        Shuffle | ShuffleXor => Capability::GroupNonUniformShuffle,
        ShuffleUp | ShuffleDown => Capability::GroupNonUniformShuffleRelative,
        Rotate => Capability::GroupNonUniformRotateKHR,
        QuadBroadcast | QuadSwap => Capability::GroupNonUniformQuad,
        Reduce => Capability::GroupNonUniformArithmetic,
        _ => return None,
    })
}
