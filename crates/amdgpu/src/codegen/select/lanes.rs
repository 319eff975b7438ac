//! Operations across lanes.
//!
//! Reductions, and shuffles between the halves of a wave64, run with every lane on. They then touch no allocated VGPR
//! but to read their operand, since the lanes that were off may keep other values there.

mod gcn;

use super::boolean::{FALSE, TRUE};
use super::{Selector, Spread, float, integer};
use crate::codegen::mir::{Bank, Kind, Place, Program, SPARE_SGPRS, Traits};
use wavesmith_amdgpu_isa::{Dpp, Features, Fields, Modifiers, Op as M};
use wavesmith_ir::{Derivative, Op, Reduction, Scan, Type, Value, eval};

/// The DPP control that gives each lane of a quad the value of the lane named for it.
pub const fn quad(lanes: [u16; 4]) -> u16 {
    lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6
}

const OWN_LANE: u16 = quad([0, 1, 2, 3]);
const ROW_SHIFT_RIGHT: u16 = 0x110;
const ROW_MIRROR: u16 = 0x140;
const ROW_HALF_MIRROR: u16 = 0x141;

pub const fn dpp(control: u16) -> Dpp {
    Dpp { control, row_mask: 15, bank_mask: 15, zero_fill: true, fetch_inactive: false }
}

/// Writes only the given rows of 16 lanes, and of those only the lanes that have a source.
const fn partial(control: u16, row_mask: u8) -> Fields {
    let plain = Modifiers { neg: 0, abs: 0, opsel: 0, opsel_hi: 0, omod: 0, clamp: false };
    Fields::Dpp(plain, Dpp { row_mask, zero_fill: false, ..dpp(control) })
}

const TOTAL: Place = Place::Reserved(0);
const OTHER: Place = Place::Reserved(1);

/// The operation of a reduction.
#[derive(Clone, Copy)]
struct Combine {
    op: M,
    identity: Place,
    /// Has a short form that reaches every register, and so can read through DPP.
    takes_dpp: bool,
}

impl Selector<'_> {
    pub(super) fn lanes(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        if inst.ty == Type::BOOL || inst.ty.bits() > 32 {
            return None;
        }
        let data = inst.arg(0);
        Some(match inst.op {
            Op::Reduce => self.reduce(value)?,
            Op::Derivative => self.derivative(data, Derivative::from_imm(inst.imm())),
            Op::Broadcast | Op::Shuffle if self.spread(data) == Spread::Divergent => {
                if inst.op == Op::Shuffle && self.spread(inst.arg(1)) == Spread::Divergent {
                    return Some(self.shuffle(data, inst.arg(1)));
                }
                let (data, lane) = (self.vector(data), self.place(inst.arg(1)));
                let lane = if let Place::Const(lane) = lane {
                    Place::Const(lane % 64)
                } else {
                    self.move_to(lane, 1, Bank::Scalar)
                };
                self.lane_result(M::v_readlane_b32, Bank::Scalar, &[data, lane], Fields::None)
            }
            _ => match self.place(data) {
                place if place.is_vector() => {
                    self.lane_result(M::v_readfirstlane_b32, Bank::Scalar, &[place], Fields::None)
                }
                place => place,
            },
        })
    }

    fn lane_result(&mut self, op: M, bank: Bank, uses: &[Place], fields: Fields) -> Place {
        let result = self.program.new_temps(bank, 1);
        self.push(Kind::Machine(op), &[result], uses, fields, Traits::PURE);
        result
    }

    pub(super) fn ballot(&mut self, condition: Value) -> Place {
        match self.place(condition) {
            mask if mask == FALSE || self.is_clean(condition) => mask,
            TRUE => self.salu(self.sized(M::s_mov_b32), &[self.exec()]),
            mask => self.salu(self.sized(M::s_and_b32), &[mask, self.exec()]),
        }
    }

    pub(super) fn dpp(&mut self, data: Value, control: u16) -> Place {
        let data = self.vector(data);
        if !self.chip.has(Features::DPP) {
            return self.swizzle_quads(data, control);
        }
        self.lane_result(M::v_mov_b32, Bank::Vector, &[data], Fields::Dpp(Modifiers::default(), dpp(control)))
    }

    pub(super) fn swizzle(&mut self, data: Value, pattern: u16) -> Place {
        let data = self.vector(data);
        self.lane_result(M::ds_swizzle_b32, Bank::Vector, &[data], Fields::Lds { offset: pattern, gds: false })
    }

    pub(super) fn other_half(&mut self, data: Value) -> Place {
        let data = self.vector(data);
        if self.chip.supports(M::v_permlane64_b32) {
            return self.lane_result(M::v_permlane64_b32, Bank::Vector, &[data], Fields::None);
        }
        self.exchange_halves(data);
        self.take_result(TOTAL)
    }

    /// Leaves in the total what the other half of the wave has, by way of the VGPRs that the halves share.
    fn exchange_halves(&mut self, data: Place) {
        let [low, high] = [0, 1].map(|index| Place::Reserved(Program::SHARED_VGPRS + index));
        for (to, from, rows) in [(low, data, 0b0011), (high, data, 0b1100), (TOTAL, high, 0b0011), (TOTAL, low, 0b1100)]
        {
            self.fixed(M::v_mov_b32, to, &[from], partial(OWN_LANE, rows));
        }
    }

    fn derivative(&mut self, data: Value, kind: Derivative) -> Place {
        let lanes = match kind {
            Derivative::FineX => [[0, 0, 2, 2], [1, 1, 3, 3]],
            Derivative::FineY => [[0, 1, 0, 1], [2, 3, 2, 3]],
            Derivative::X | Derivative::CoarseX => [[0; 4], [1; 4]],
            Derivative::Y | Derivative::CoarseY => [[0; 4], [2; 4]],
        };
        let [from, to] = lanes.map(|lanes| Fields::Dpp(Modifiers::default(), dpp(quad(lanes))));
        let subtract = if self.code.ty(data) == Type::F16 { M::v_subrev_f16 } else { M::v_subrev_f32 };
        let data = self.vector(data);
        if !self.chip.has(Features::DPP) {
            return self.swizzled_difference(subtract, data, lanes);
        }
        let differences = |this: &mut Self| this.lane_result(subtract, Bank::Vector, &[data, data], from);
        let differences = match kind {
            Derivative::FineX | Derivative::FineY => differences(self),
            _ => self.reuse(data, super::operands::Derived::QuadDifferences, differences),
        };
        self.lane_result(M::v_mov_b32, Bank::Vector, &[differences], to)
    }

    /// An instruction of a sequence that stays just as it is written.
    fn fixed(&mut self, op: M, def: Place, uses: &[Place], fields: Fields) {
        self.push(Kind::Machine(op), &[def], uses, fields, Traits::FENCE);
    }

    fn begin_whole_wave(&mut self, op: M, uses: &[Place]) {
        self.push(Kind::Machine(op), &[TOTAL], uses, Fields::None, Traits::FENCE | Traits::STARTS_WHOLE_WAVE);
    }

    fn saved_exec(&self) -> Place {
        Place::Fixed(SPARE_SGPRS.sized(self.wave.mask_dwords()))
    }

    fn end_whole_wave(&mut self) {
        self.fixed(self.sized(M::s_mov_b32), self.exec(), &[self.saved_exec()], Fields::None);
    }

    fn read_lane(&mut self, from: Place, lane: u32) -> Place {
        let result = self.program.new_temps(Bank::Scalar, 1);
        self.fixed(M::v_readlane_b32, result, &[from, Place::Const(lane.into())], Fields::None);
        result
    }

    fn take_result(&mut self, from: Place) -> Place {
        let result = self.program.new_temps(Bank::Vector, 1);
        self.fixed(M::v_mov_b32, result, &[from], Fields::None);
        result
    }

    /// `ds_bpermute_b32` stays within 32 lanes, so a wave64 also permutes a copy with its halves exchanged.
    fn shuffle(&mut self, data: Value, lane: Value) -> Place {
        let permute = Fields::Lds { offset: 0, gds: false };
        let (data, index) = (self.vector(data), self.place(lane));
        let address = self.valu(M::v_lshlrev_b32, [Place::Const(2), index]);
        let near = self.lane_result(M::ds_bpermute_b32, Bank::Vector, &[address, data], permute);
        if self.wave.lanes() == 32 || self.chip.has(Features::WAVE_PERMUTE) {
            return near;
        }
        self.fixed(M::v_mov_b32, OTHER, &[address], Fields::None);
        if self.chip.supports(M::v_permlane64_b32) {
            self.begin_whole_wave(M::v_permlane64_b32, &[data]);
        } else {
            self.begin_whole_wave(M::v_mov_b32, &[data]);
            self.exchange_halves(TOTAL);
        }
        self.fixed(M::ds_bpermute_b32, TOTAL, &[OTHER, TOTAL], permute);
        self.end_whole_wave();
        let wants_high = self.valu(M::v_cmp_lt_u32, [Place::Const(31), index]);
        let is_high = self.salu(M::s_bfm_b64, &[Place::Const(32), Place::Const(32)]);
        let crosses = self.salu(M::s_xor_b64, &[wants_high, is_high]);
        let result = self.program.new_temps(Bank::Vector, 1);
        self.fixed(M::v_cndmask_b32, result, &[near, TOTAL, crosses], Fields::None);
        result
    }

    fn reduce(&mut self, value: Value) -> Option<Place> {
        let inst = self.code[value];
        let Reduction { op, scan, cluster } = Reduction::from_imm(inst.imm());
        let machine_op = if inst.ty.is_float() { float::arithmetic(op, inst.ty)? } else { integer::binary_ops(op)?[1] };
        let identity = Place::Const(eval::identity(op, inst.ty.scalar())?);
        let combine = Combine {
            op: machine_op,
            identity,
            takes_dpp: machine_op.has_short_form(self.chip.generation) && inst.ty != Type::F16,
        };
        let data = self.vector(inst.arg(0));
        if !self.chip.has(Features::ROW_XOR_DPP) {
            return Some(self.reduce_on_gcn(combine, data, scan, if cluster == 0 { 64 } else { cluster.into() }));
        }
        self.begin_whole_wave(M::v_cndmask_b32, &[identity, data, self.saved_exec()]);
        let lanes = self.wave.lanes();
        if scan != Scan::Reduce {
            let result = self.scan(combine, scan);
            self.end_whole_wave();
            return Some(self.take_result(result));
        }
        let size = if cluster == 0 { lanes } else { lanes.min(cluster.into()) };
        for control in [quad([1, 0, 3, 2]), quad([2, 3, 0, 1]), ROW_HALF_MIRROR, ROW_MIRROR]
            .into_iter()
            .take(size.ilog2() as usize)
        {
            self.accumulate(combine, TOTAL, control, 15);
        }
        if size >= 32 {
            self.fixed(M::v_permlanex16_b32, OTHER, &[TOTAL, FALSE, FALSE], Fields::None);
            self.fixed(combine.op, TOTAL, &[OTHER, TOTAL], Fields::None);
        }
        if size == 64 {
            let low_half = self.read_lane(TOTAL, 0);
            self.fixed(combine.op, TOTAL, &[low_half, TOTAL], Fields::None);
        }
        self.end_whole_wave();
        Some(if size == lanes { self.read_lane(TOTAL, lanes - 1) } else { self.take_result(TOTAL) })
    }

    /// Combines the total with `from` of another lane, in the lanes that have such a source.
    fn accumulate(&mut self, combine: Combine, from: Place, control: u16, rows: u8) {
        if combine.takes_dpp {
            return self.fixed(combine.op, TOTAL, &[from, TOTAL], partial(control, rows));
        }
        let moved = Place::Reserved(2);
        self.fixed(M::v_mov_b32, moved, &[combine.identity], Fields::None);
        self.fixed(M::v_mov_b32, moved, &[from], partial(control, rows));
        self.fixed(combine.op, TOTAL, &[moved, TOTAL], Fields::None);
    }

    fn scan(&mut self, combine: Combine, scan: Scan) -> Place {
        for distance in [1, 2, 4, 8] {
            self.accumulate(combine, TOTAL, ROW_SHIFT_RIGHT + distance, 15);
        }
        const LAST_LANES: Place = Place::Const(u32::MAX as u64);
        self.fixed(M::v_permlanex16_b32, OTHER, &[TOTAL, LAST_LANES, LAST_LANES], Fields::None);
        self.accumulate(combine, OTHER, OWN_LANE, 0b1010);
        if self.wave.lanes() == 64 {
            let low_half = self.read_lane(TOTAL, 31);
            self.fixed(M::v_mov_b32, OTHER, &[low_half], Fields::None);
            self.accumulate(combine, OTHER, OWN_LANE, 0b1100);
        }
        if scan == Scan::Inclusive {
            return TOTAL;
        }
        self.fixed(M::v_mov_b32, OTHER, &[combine.identity], Fields::None);
        self.fixed(M::v_mov_b32, OTHER, &[TOTAL], partial(ROW_SHIFT_RIGHT + 1, 15));
        for row_start in (16..self.wave.lanes()).step_by(16) {
            let carried = self.read_lane(TOTAL, row_start - 1);
            self.fixed(M::v_writelane_b32, OTHER, &[carried, Place::Const(row_start.into())], Fields::None);
        }
        OTHER
    }
}
