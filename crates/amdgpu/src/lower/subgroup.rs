//! Subgroup operations, from ballots, lane moves and the code generator's 32-bit reductions.

use super::Lowering;
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Features, Op as MachineOp, Wave};
use wavesmith_ir::{Draft, Flags, Op, Reduction, Scalar, Scan, Type, Unroll, Value, eval};

/// Where a lane gets its value from.
#[derive(Clone, Copy)]
pub(super) enum Move {
    FirstLane,
    /// The same lane for all.
    Lane(Value),
    OwnChoice(Value),
    Pattern(Intrinsic),
}

const ROW_XOR: u16 = 0x160;
const KEEP_LANE_BITS: u16 = 0x1f;

impl Move {
    /// Within each quad, from the lane that `source` gives for each of the four.
    fn in_quad(source: impl Fn(u32) -> u32) -> Self {
        Self::Pattern(Intrinsic::Dpp((0..4).map(|lane| (source(lane) as u16 & 3) << (2 * lane)).sum()))
    }

    /// From the lane whose index differs by `mask`, if a pattern says that.
    pub fn xor(mask: u32) -> Option<Self> {
        match mask {
            ..4 => Some(Self::in_quad(|lane| lane ^ mask)),
            4..16 => Some(Self::Pattern(Intrinsic::Dpp(ROW_XOR | mask as u16))),
            16..32 => Some(Self::Pattern(Intrinsic::Swizzle(KEEP_LANE_BITS | (mask as u16) << 10))),
            _ => None,
        }
    }
}

impl Lowering<'_, '_, '_> {
    pub fn subgroup(&mut self, op: Op, imm: u32, args: &[Value]) -> Value {
        use Op::*;
        match op {
            Elect => {
                let active = self.active_lanes();
                let (first, one) = (self.lowest_lane(active), self.b.bits(self.mask_type(), 1));
                let mask = self.op(Shl, one, first);
                self.inverse_ballot(mask)
            }
            VoteAny | QuadAny => self.any_lane(op == QuadAny, args[0]),
            VoteAll | QuadAll => self.all_lanes(op == QuadAll, args[0]),
            VoteEqual => {
                let first = self.move_lanes(args[0], Move::FirstLane);
                let differs = match self.b.ty(first) {
                    Type::BOOL => self.op(Xor, args[0], first),
                    ty if ty.is_float() => self.compare(FNeUnordered, args[0], first),
                    Type::I64 => self.compare(INe, args[0], first),
                    _ => self.integer(INe, &[args[0], first]),
                };
                let any_differs = self.any_lane(false, differs);
                self.unary(Not, any_differs)
            }
            Ballot => {
                let mask = self.ballot(args[0]);
                self.spread_mask(mask)
            }
            InverseBallot => {
                let mask = self.gather_mask(args[0]);
                self.inverse_ballot(mask)
            }
            Reduce => self.reduce(Reduction::from_imm(imm), args[0]),
            _ => {
                let from = self.lane_move(op, imm, args[args.len() - 1]);
                self.move_lanes(args[0], from)
            }
        }
    }

    fn xor_move(&self, mask: u32) -> Option<Move> {
        let swaps_halves = mask == 32 && self.cx.wave == Wave::W64 && self.has(Features::ROW_XOR_DPP);
        if swaps_halves { Some(Move::Pattern(Intrinsic::OtherHalf)) } else { Move::xor(mask) }
    }

    /// Recognises a source lane that the shader has computed as `lane ^ mask` or `lane & !3 | index`.
    fn pattern_of(&mut self, source: Value) -> Option<Move> {
        let lane = self.lane_id();
        if let Some((_, mask)) = self.b.constant_operand_of(source, Op::Xor).filter(|&(base, _)| base == lane) {
            return self.xor_move(mask as u32);
        }
        let (base, index) = self.b.constant_operand_of(source, Op::Or).unwrap_or((source, 0));
        (index < 4 && base == self.op(Op::And, lane, !3)).then(|| Move::in_quad(|_| index as u32))
    }

    fn lane_move(&mut self, op: Op, imm: u32, operand: Value) -> Move {
        use Op::*;
        const ROW_ROTATE_RIGHT: u16 = 0x120;
        let constant = self.b.constant(operand).map(|bits| bits as u32);
        let pattern = match (op, constant) {
            (BroadcastFirst, _) => Some(Move::FirstLane),
            (Broadcast, _) | (Shuffle, Some(_)) => {
                Some(Move::Lane(constant.map_or(operand, |lane| self.b.u32(lane % self.cx.wave.lanes()))))
            }
            (Shuffle, None) => Some(self.pattern_of(operand).unwrap_or(Move::OwnChoice(operand))),
            (QuadSwap, _) => Move::xor(imm),
            (ShuffleXor, Some(mask)) => self.xor_move(mask),
            (QuadBroadcast, Some(lane)) => Some(Move::in_quad(|_| lane)),
            (Rotate, Some(delta)) if imm == 4 => Some(Move::in_quad(|lane| lane.wrapping_add(delta))),
            (Rotate, Some(delta @ 1..16)) if imm == 16 && self.has(Features::DPP) => {
                Some(Move::Pattern(Intrinsic::Dpp(ROW_ROTATE_RIGHT | (16 - delta) as u16)))
            }
            _ => None,
        };
        pattern.unwrap_or_else(|| {
            let (lane, lanes) = (self.lane_id(), self.cx.wave.lanes());
            let (source, cluster) = match op {
                ShuffleXor => (self.op(Xor, lane, operand), None),
                ShuffleUp => (self.op(ISub, lane, operand), None),
                ShuffleDown => (self.op(IAdd, lane, operand), None),
                QuadBroadcast => (operand, Some(4)),
                _ => (self.op(IAdd, lane, operand), Some(if imm == 0 { lanes } else { imm.min(lanes) })),
            };
            Move::OwnChoice(cluster.map_or(source, |size| {
                let (inside, start) = (self.op(And, source, size - 1), self.op(And, lane, !(size - 1)));
                self.op(Or, start, inside)
            }))
        })
    }

    /// Moves a scalar of any type.
    pub fn move_lanes(&mut self, value: Value, from: Move) -> Value {
        let ty = self.b.ty(value);
        if self.b[value].floats() {
            return value;
        }
        match (ty.bits(), from) {
            (1, _) => {
                let word = self.word_of(value);
                let moved = self.move_lanes(word, from);
                self.narrowed(Scalar::Bool, moved)
            }
            (64, _) => {
                let [low, high] = self.halves(value).map(|half| self.move_lanes(half, from));
                let moved = self.join(low, high);
                self.bitcast(ty.scalar(), moved)
            }
            (_, Move::FirstLane) => self.b.unary(Op::BroadcastFirst, value),
            (_, Move::Lane(lane)) => self.b.binary(Op::Broadcast, value, lane),
            (_, Move::OwnChoice(lane)) if !self.cx.chip.supports(MachineOp::ds_bpermute_b32) => {
                self.shuffle_source_by_source(value, lane)
            }
            (_, Move::Pattern(Intrinsic::Dpp(control @ ROW_XOR..))) if !self.has(Features::ROW_XOR_DPP) => {
                self.move_lanes(value, Move::Pattern(Intrinsic::Swizzle(KEEP_LANE_BITS | (control & 15) << 10)))
            }
            (_, Move::OwnChoice(lane)) => self.b.binary(Op::Shuffle, value, lane),
            (_, Move::Pattern(pattern)) => self.intrinsic(Op::TargetLanes, pattern, ty, &[value], Flags::empty()),
        }
    }

    /// Serves all the lanes that want one source at a time.
    fn shuffle_source_by_source(&mut self, value: Value, wanted: Value) -> Value {
        let undefined = self.b.undef(self.b.ty(value));
        self.visit_lanes(undefined, |this, lane, kept| {
            let source = this.move_lanes(wanted, Move::Lane(lane));
            let (found, is_served) =
                (this.move_lanes(value, Move::Lane(source)), this.compare(Op::IEq, wanted, source));
            (this.b.select(is_served, found, kept), is_served)
        })
    }

    pub fn mask_type(&self) -> Type {
        if self.cx.wave == Wave::W32 { Type::I32 } else { Type::I64 }
    }

    pub fn ballot(&mut self, condition: Value) -> Value {
        self.intrinsic(Op::TargetLanes, Intrinsic::Ballot, self.mask_type(), &[condition], Flags::empty())
    }

    pub fn active_lanes(&mut self) -> Value {
        let always = self.b.bool(true);
        self.ballot(always)
    }

    pub fn inverse_ballot(&mut self, mask: Value) -> Value {
        self.pure(Intrinsic::InverseBallot, Type::BOOL, &[mask])
    }

    /// An operation that only the scalar unit has, on what [`Self::ballot`] gave.
    fn on_ballot(&mut self, ops: [MachineOp; 2], ty: Type, ballot: Value) -> Value {
        let op = ops[usize::from(self.cx.wave == Wave::W64)];
        self.alu(op, Some(op), ty, &[ballot])
    }

    fn lowest_lane(&mut self, ballot: Value) -> Value {
        self.on_ballot([MachineOp::s_ctz_i32_b32, MachineOp::s_ctz_i32_b64], Type::I32, ballot)
    }

    fn any_lane(&mut self, in_quad: bool, condition: Value) -> Value {
        let mask = self.ballot(condition);
        if !in_quad {
            return self.compare(Op::INe, mask, 0);
        }
        let quads = self.on_ballot([MachineOp::s_wqm_b32, MachineOp::s_wqm_b64], self.mask_type(), mask);
        self.inverse_ballot(quads)
    }

    fn all_lanes(&mut self, in_quad: bool, condition: Value) -> Value {
        let fails = self.unary(Op::Not, condition);
        let any_fails = self.any_lane(in_quad, fails);
        self.unary(Op::Not, any_fails)
    }

    /// A lane mask as the four words that shaders see.
    pub fn spread_mask(&mut self, mask: Value) -> Value {
        let zero = self.b.u32(0);
        let [low, high] = if self.cx.wave == Wave::W32 { [mask, zero] } else { self.halves(mask) };
        self.vector(&[low, high, zero, zero])
    }

    fn gather_mask(&mut self, words: Value) -> Value {
        let [low, high] = [0, 1].map(|index| self.b.extract(words, index));
        if self.cx.wave == Wave::W32 { low } else { self.join(low, high) }
    }

    /// `addend` plus the bits of `mask` that belong to lower lanes.
    pub fn count_lower_lanes(&mut self, mask: Value, addend: Value) -> Value {
        let [low, high] = if self.cx.wave == Wave::W32 { [mask; 2] } else { self.halves(mask) };
        let mut count = self.alu(MachineOp::v_mbcnt_lo_u32_b32, None, Type::I32, &[low, addend]);
        if self.cx.wave == Wave::W64 {
            count = self.alu(MachineOp::v_mbcnt_hi_u32_b32, None, Type::I32, &[high, count]);
        }
        self.within(count, 0, self.b.facts(addend).max.saturating_add(self.cx.wave.lanes() - 1))
    }

    pub fn ballot_query(&mut self, op: Op, imm: u32, args: &[Value]) -> Value {
        let mask = self.gather_mask(args[0]);
        let bit = |this: &mut Self, lane: Value| {
            let shifted = this.op(Op::LShr, mask, lane);
            let word = this.convert(Op::Truncate, Scalar::I32, shifted);
            this.op(Op::And, word, 1)
        };
        match op {
            Op::BallotBitExtract => {
                let bit = bit(self, args[1]);
                self.narrowed(Scalar::Bool, bit)
            }
            Op::BallotFindLsb => self.integer(Op::FindLsb, &[mask]),
            Op::BallotFindMsb => self.integer(Op::FindUMsb, &[mask]),
            _ if Scan::from_imm(imm) == Scan::Reduce => self.integer(Op::BitCount, &[mask]),
            _ => {
                let lane = self.lane_id();
                let own = if Scan::from_imm(imm) == Scan::Inclusive { bit(self, lane) } else { self.b.u32(0) };
                self.count_lower_lanes(mask, own)
            }
        }
    }

    fn reduce(&mut self, mut reduction: Reduction, value: Value) -> Value {
        use Op::*;
        if u32::from(reduction.cluster) >= self.cx.wave.lanes() {
            reduction.cluster = 0;
        }
        let (ty, op) = (self.b.ty(value), reduction.op);
        let is_vote = reduction.scan == Scan::Reduce && matches!(reduction.cluster, 0 | 4);
        match ty {
            _ if reduction.cluster == 1 => value,
            Type::F16 if !self.cx.chip.supports(MachineOp::v_add_f16) => {
                let single = self.convert(FConvert, Scalar::F32, value);
                let reduced = self.reduce(reduction, single);
                self.convert(FConvert, Scalar::F16, reduced)
            }
            Type::I32 | Type::F16 | Type::F32 => self.b.build(Draft::new(Reduce, ty, &[value]).imm(reduction.imm())),
            Type::BOOL if is_vote && op == Or => self.any_lane(reduction.cluster == 4, value),
            Type::BOOL if is_vote && op == And => self.all_lanes(reduction.cluster == 4, value),
            Type::I64 if matches!(op, And | Or | Xor) => {
                let [low, high] = self.halves(value).map(|half| self.reduce(reduction, half));
                self.join(low, high)
            }
            Type::I64 | Type::F64 => self.reduce_lane_by_lane(reduction, value),
            _ => {
                // At the top of a word, a narrow integer has the word's order and the word's identities.
                let shift = if matches!(op, UMin | UMax | SMin | SMax) { 32 - ty.bits() } else { 0 };
                let word = self.word_of(value);
                let raised = self.op(Shl, word, shift);
                let reduced = self.reduce(reduction, raised);
                let lowered = self.op(LShr, reduced, shift);
                self.narrowed(ty.scalar(), lowered)
            }
        }
    }

    fn reduce_lane_by_lane(&mut self, Reduction { op, scan, cluster }: Reduction, value: Value) -> Value {
        let ty = self.b.ty(value);
        let identity = self.b.bits(ty, eval::identity(op, ty.scalar()).expect("a reduction has an identity"));
        let own_lane = self.lane_id();
        self.visit_lanes(identity, |this, lane, total| {
            let term = this.move_lanes(value, Move::Lane(lane));
            let sum = if ty.is_float() { this.op(op, total, term) } else { this.integer(op, &[total, term]) };
            let counts = match (scan, cluster) {
                (Scan::Inclusive, _) => this.compare(Op::ULe, lane, own_lane),
                (Scan::Exclusive, _) => this.compare(Op::ULt, lane, own_lane),
                (_, 0) => this.b.bool(true),
                _ => {
                    let distance = this.op(Op::Xor, lane, own_lane);
                    this.compare(Op::ULt, distance, u32::from(cluster))
                }
            };
            (this.b.select(counts, sum, total), this.compare(Op::IEq, lane, own_lane))
        })
    }

    /// A loop that all active lanes run together. `step` gets the lowest lane that is not done and the state, and
    /// gives the next state and which lanes it has dealt with: at least that one.
    pub fn visit_lanes(&mut self, first: Value, step: impl FnOnce(&mut Self, Value, Value) -> (Value, Value)) -> Value {
        let active = self.active_lanes();
        let vars = [self.b.declare_var(active), self.b.declare_var(first)];
        let label = self.b.begin_loop(&vars, Unroll::Never);
        let [pending, state] = vars.map(|var| self.b.get(var));
        let lane = self.integer(Op::FindLsb, &[pending]);
        let (state, is_done) = step(self, lane, state);
        let goes_on = self.unary(Op::Not, is_done);
        let others = self.ballot(goes_on);
        let pending = self.integer(Op::And, &[pending, others]);
        self.b.set(vars[0], pending);
        self.b.set(vars[1], state);
        let is_finished = self.compare(Op::IEq, pending, 0);
        self.b.exit_if(is_finished, label);
        self.b.end();
        self.b.get(vars[1])
    }
}
