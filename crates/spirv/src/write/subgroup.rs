//! Subgroup operations.

use super::FunctionWriter;
use super::sections::Id;
use crate::opcodes;
use spirv::{Capability, GroupOperation, Op as Spv};
use wavesmith_ir::{Op, Reduction, Scalar, Scan, Scope, Type, Value};

impl FunctionWriter<'_, '_> {
    /// `None` for an operation of another kind.
    pub(super) fn subgroup(&mut self, value: Value, args: &[Id]) -> Option<Id> {
        let inst = self.body[value];
        self.module.out.require(capability(inst.op)?);
        if let Some(opcode) = opcodes::to_unscoped(inst.op) {
            return Some(self.compute(opcode, inst.ty, args));
        }
        let mut operands = [&[self.scope(Scope::Subgroup)], args].concat();
        match inst.op {
            Op::Reduce => return self.reduce(Reduction::from_imm(inst.imm()), inst.ty, operands),
            Op::BallotBitCount => operands.insert(1, group_operation(Scan::from_imm(inst.imm())) as u32),
            Op::QuadSwap => operands.push(self.module.u32(inst.imm() - 1)),
            Op::Rotate if inst.imm() != 0 => operands.push(self.module.u32(inst.imm())),
            _ => {}
        }
        Some(self.compute(opcodes::to_subgroup(inst.op)?, inst.ty, &operands))
    }

    fn reduce(&mut self, Reduction { op, scan, cluster }: Reduction, ty: Type, mut operands: Vec<u32>) -> Option<Id> {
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
        Some(self.compute(opcode, ty, &operands))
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
