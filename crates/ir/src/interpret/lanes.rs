//! The operations that look at other lanes. Helper lanes take part in them; reading an inactive lane is undefined.

use super::interface::words;
use super::program::unsupported;
use super::subgroup::Run;
use super::{Lanes, each, first_lanes, has};
use crate::eval::{self, Operation, Outcome};
use crate::{Derivative, Error, Inst, Op, Reduction, Scalar, Scan, Value};

/// The aligned group of `size` lanes that holds `lane`.
fn cluster(lane: usize, size: usize) -> Lanes {
    first_lanes(size as u32) << (lane & !(size - 1))
}

/// The lanes that a scan covers for `lane`.
fn scanned(scan: Scan, lane: usize) -> Lanes {
    match scan {
        Scan::Reduce => Lanes::MAX,
        Scan::Inclusive => first_lanes(lane as u32 + 1),
        Scan::Exclusive => first_lanes(lane as u32),
    }
}

impl Run<'_> {
    pub fn across_lanes(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        if matches!(inst.op, Op::VoteAll | Op::VoteAny | Op::QuadAll | Op::QuadAny | Op::Ballot) {
            self.vote(value, inst);
            return Ok(());
        }
        let mut previous = None;
        for lane in each(self.state.active) {
            let result = match inst.op {
                Op::IsHelper => Outcome::defined((!has(self.state.live, lane)).into()),
                Op::Elect => Outcome::defined((lane == self.first_active()).into()),
                Op::VoteEqual => previous.map_or_else(|| self.all_equal(inst.arg(0)), Ok)?,
                Op::Derivative => self.derivative(value, inst, lane)?,
                Op::Reduce => {
                    let Reduction { scan, cluster, .. } = Reduction::from_imm(inst.imm());
                    let known = previous.filter(|_| scan == Scan::Reduce && cluster == 0);
                    known.map_or_else(|| self.reduce(value, inst, lane), Ok)?
                }
                _ => self.shuffle(value, inst, lane)?,
            };
            self.set(self.program.register(value), lane, result);
            previous = Some(result);
        }
        Ok(())
    }

    fn first_active(&self) -> usize {
        self.state.active.trailing_zeros() as usize
    }

    fn vote(&mut self, value: Value, inst: &Inst) {
        let ((holds, undefined), active) = (self.lanes_where(inst.arg(0)), self.state.active);
        for lane in each(active) {
            let voters = if matches!(inst.op, Op::QuadAll | Op::QuadAny) { active & cluster(lane, 4) } else { active };
            let result = match inst.op {
                Op::Ballot => words(holds),
                Op::VoteAll | Op::QuadAll => [(voters & !holds == 0).into(); 4],
                _ => [(voters & holds != 0).into(); 4],
            };
            self.write_all(value, lane, result, voters & undefined == 0);
        }
    }

    fn all_equal(&self, operand: Value) -> Result<Outcome, Error> {
        let ty = self.program.function.body.ty(operand).scalar();
        let equal = Operation::new(if ty.is_float() { Op::FEq } else { Op::IEq }, Scalar::Bool, ty);
        let first = self.read(operand, self.first_active()).bits;
        each(self.state.active).map(|lane| self.read(operand, lane)).try_fold(Outcome::defined(1), |all, own| {
            let same = self.compute(&equal, [first, own.bits, 0])?.bits;
            Ok(Outcome { bits: all.bits & same, defined: all.defined && own.defined })
        })
    }

    /// What `lane` finds when it reads the operand of `value` in the lane `source`.
    fn read_lane(&self, value: Value, lane: usize, source: u64) -> Outcome {
        let operand = self.program.function.body[value].arg(0);
        let found = self.read(operand, source as usize % self.program.size);
        let is_active = source < self.program.size as u64 && has(self.state.active, source as usize);
        if is_active { found } else { self.junk(value, lane, found.bits) }
    }

    fn shuffle(&self, value: Value, inst: &Inst, lane: usize) -> Result<Outcome, Error> {
        let selector = if inst.op.arity() == Some(2) { self.read(inst.arg(1), lane) } else { Outcome::defined(0) };
        let (own, index) = (lane as u64, selector.bits);
        let source = match inst.op {
            Op::Broadcast | Op::Shuffle => index,
            Op::BroadcastFirst => self.first_active() as u64,
            Op::ShuffleXor => own ^ index,
            Op::ShuffleUp => own.wrapping_sub(index),
            Op::ShuffleDown => own + index,
            Op::Rotate => {
                let within = self.cluster_size(inst.imm()) as u64 - 1;
                own & !within | (own + index) & within
            }
            Op::QuadBroadcast if index < 4 => own & !3 | index,
            Op::QuadBroadcast => u64::MAX,
            Op::QuadSwap => own ^ u64::from(inst.imm()),
            op => return Err(unsupported(op)),
        };
        let found = self.read_lane(value, lane, source);
        let must_be_uniform = matches!(inst.op, Op::Broadcast | Op::Rotate);
        if must_be_uniform && each(self.state.active).any(|other| self.read(inst.arg(1), other).bits != index) {
            return Ok(self.junk(value, lane, found.bits));
        }
        Ok(Outcome { defined: found.defined && selector.defined, ..found })
    }

    fn cluster_size(&self, declared: u32) -> usize {
        if declared == 0 { self.program.size } else { self.program.size.min(declared as usize) }
    }

    fn combine(&self, operation: &Operation, a: Outcome, b: Outcome) -> Result<Outcome, Error> {
        Ok(Outcome { bits: self.compute(operation, [a.bits, b.bits, 0])?.bits, defined: a.defined && b.defined })
    }

    /// A derivative that may be either fine or coarse is coarse.
    fn derivative(&self, value: Value, inst: &Inst, lane: usize) -> Result<Outcome, Error> {
        let (start, step) = match Derivative::from_imm(inst.imm()) {
            Derivative::FineX => (lane & !1, 1),
            Derivative::FineY => (lane & !2, 2),
            Derivative::X if self.program.variation.is_contrary() => (lane & !1, 1),
            Derivative::Y if self.program.variation.is_contrary() => (lane & !2, 2),
            Derivative::X | Derivative::CoarseX => (lane & !3, 1),
            Derivative::Y | Derivative::CoarseY => (lane & !3, 2),
        };
        let [from, to] = [start, start + step].map(|source| self.read_lane(value, lane, source as u64));
        self.combine(&self.operation(Op::FSub, value, value), to, from)
    }

    fn reduce(&self, value: Value, inst: &Inst, lane: usize) -> Result<Outcome, Error> {
        let Reduction { op, scan, cluster: size } = Reduction::from_imm(inst.imm());
        let lanes = self.state.active & scanned(scan, lane) & cluster(lane, self.cluster_size(size.into()));
        let operation = self.operation(op, value, value);
        let mut terms =
            self.lanes_in_order().filter(|&other| has(lanes, other)).map(|other| self.read(inst.arg(0), other));
        match terms.next() {
            Some(first) => terms.try_fold(first, |total, term| self.combine(&operation, total, term)),
            None => Ok(Outcome::defined(eval::identity(op, operation.result).expect("verified types"))),
        }
    }

    /// The operations on a ballot, which ignore the bits beyond the subgroup.
    pub fn ballot(&mut self, value: Value, inst: &Inst) {
        for lane in each(self.state.active) {
            let (words, mut defined) = self.read_all(inst.arg(0), lane);
            let all = words.iter().rev().fold(0, |lanes, &word| lanes << 32 | Lanes::from(word));
            let lanes = all & first_lanes(self.program.size as u32);
            let result = match inst.op {
                Op::InverseBallot => Some(has(lanes, lane).into()),
                Op::BallotBitExtract => {
                    let index = self.read(inst.arg(1), lane);
                    defined &= index.defined;
                    (index.bits < self.program.size as u64).then(|| has(lanes, index.bits as usize).into())
                }
                Op::BallotBitCount => Some((lanes & scanned(Scan::from_imm(inst.imm()), lane)).count_ones()),
                Op::BallotFindLsb => (lanes != 0).then(|| lanes.trailing_zeros()),
                _ => lanes.checked_ilog2(),
            };
            let result =
                result.map_or_else(|| self.junk(value, lane, u64::MAX), |bits| Outcome { bits: bits.into(), defined });
            self.set(self.program.register(value), lane, result);
        }
    }
}
