//! Reductions and derivatives on GCN, which has no `v_permlane`, and before gfx8 no DPP.

use super::{Combine, OTHER, ROW_HALF_MIRROR, ROW_MIRROR, ROW_SHIFT_RIGHT, TOTAL, partial, quad};
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use crate::codegen::select::Selector;
use crate::codegen::select::operands::Source;
use wavesmith_amdgpu_isa::{Features, Fields, Modifiers, Op as M, Operand};
use wavesmith_ir::Scan;

const WAVE_SHIFT_RIGHT: u16 = 0x138;
/// The last lane of each row to the next row, and that of the second row to the last two.
const ROW_BROADCASTS: [(u16, u8); 2] = [(0x142, 0b1010), (0x143, 0b1100)];

const MOVED: Place = Place::Reserved(2);
const EXCLUSIVE: Place = Place::Reserved(3);

/// Each lane reads lane `(own & and | or) ^ xor` of its half of the wave.
const fn swizzle(and: u16, or: u16, xor: u16) -> Fields {
    Fields::Lds { offset: and | or << 5 | xor << 10, gds: false }
}

impl Selector<'_> {
    /// What a DPP control within a quad would read.
    pub(super) fn swizzle_quads(&mut self, data: Place, control: u16) -> Place {
        self.lane_result(M::ds_swizzle_b32, Bank::Vector, &[data], Fields::Lds { offset: 0x8000 | control, gds: false })
    }

    pub(super) fn swizzled_difference(&mut self, reversed_subtract: M, data: Place, lanes: [[u16; 4]; 2]) -> Place {
        let sources = lanes.map(|lanes| Source::from(self.swizzle_quads(data, quad(lanes))));
        self.valu_with(reversed_subtract, &sources, Modifiers::default())
    }

    /// A reduction over clusters of `size`, or a scan.
    pub(super) fn reduce_on_gcn(&mut self, mut combine: Combine, data: Place, scan: Scan, size: u32) -> Place {
        if !self.chip.supports(combine.op) {
            // DPP would need the carry to go to VCC.
            (combine.op, combine.takes_dpp) = (M::v_add_co_u32, false);
        }
        // The mask takes the constant bus.
        self.fixed(M::v_mov_b32, OTHER, &[data], Fields::None);
        self.begin_whole_wave(M::v_mov_b32, &[combine.identity]);
        self.fixed(M::v_cndmask_b32, TOTAL, &[TOTAL, OTHER, self.saved_exec()], Fields::None);
        let result = match (scan, self.chip.has(Features::DPP)) {
            (Scan::Reduce, _) => self.gcn_clusters(combine, size),
            (_, true) => self.scan_by_rows(combine, scan),
            (_, false) => self.scan_by_halves(combine, scan),
        };
        self.end_whole_wave();
        if scan == Scan::Reduce && size == 64 { self.read_lane(result, 63) } else { self.take_result(result) }
    }

    fn fold_into(&mut self, combine: Combine, total: Place, other: Place) {
        let defs = [total, Place::Fixed(Operand::NULL.sized(2))];
        let count = 1 + usize::from(combine.op == M::v_add_co_u32);
        self.push(Kind::Machine(combine.op), &defs[..count], &[other, total], Fields::None, Traits::FENCE);
    }

    fn fold_through_dpp(&mut self, combine: Combine, control: u16, rows: u8) {
        if combine.takes_dpp {
            return self.accumulate(combine, TOTAL, control, rows);
        }
        self.fixed(M::v_mov_b32, MOVED, &[combine.identity], Fields::None);
        self.fixed(M::v_mov_b32, MOVED, &[TOTAL], partial(control, rows));
        self.fold_into(combine, TOTAL, MOVED);
    }

    /// A whole wave's result is in its last lane.
    fn gcn_clusters(&mut self, combine: Combine, size: u32) -> Place {
        let has_dpp = self.chip.has(Features::DPP);
        let within_rows = [quad([1, 0, 3, 2]), quad([2, 3, 0, 1]), ROW_HALF_MIRROR, ROW_MIRROR];
        for step in 0..size.ilog2() as usize {
            match step {
                ..4 if has_dpp => self.fold_through_dpp(combine, within_rows[step], 15),
                _ if has_dpp && size == 64 => {
                    let (control, rows) = ROW_BROADCASTS[step - 4];
                    self.fold_through_dpp(combine, control, rows);
                }
                ..5 => {
                    self.fixed(M::ds_swizzle_b32, OTHER, &[TOTAL], swizzle(31, 0, 1 << step));
                    self.fold_into(combine, TOTAL, OTHER);
                }
                _ => {
                    let low_half = self.read_lane(TOTAL, 0);
                    self.fold_into(combine, TOTAL, low_half);
                }
            }
        }
        TOTAL
    }

    fn scan_by_rows(&mut self, combine: Combine, scan: Scan) -> Place {
        for (control, rows) in
            [1, 2, 4, 8].map(|distance| (ROW_SHIFT_RIGHT + distance, 15)).into_iter().chain(ROW_BROADCASTS)
        {
            self.fold_through_dpp(combine, control, rows);
        }
        if scan == Scan::Inclusive {
            return TOTAL;
        }
        self.fixed(M::v_mov_b32, OTHER, &[combine.identity], Fields::None);
        self.fixed(M::v_mov_b32, OTHER, &[TOTAL], partial(WAVE_SHIFT_RIGHT, 15));
        OTHER
    }

    /// Sklansky's scan: at each doubling, the upper half of a group takes in the last lane of the lower.
    fn scan_by_halves(&mut self, combine: Combine, scan: Scan) -> Place {
        let is_exclusive = scan == Scan::Exclusive;
        if is_exclusive {
            self.fixed(M::v_mov_b32, EXCLUSIVE, &[combine.identity], Fields::None);
        }
        for half in [1, 2, 4, 8, 16, 32] {
            if half < 32 {
                self.fixed(M::ds_swizzle_b32, OTHER, &[TOTAL], swizzle(32 - 2 * half, half - 1, 0));
            } else {
                let low_half = self.read_lane(TOTAL, 31);
                self.fixed(M::v_mov_b32, OTHER, &[low_half], Fields::None);
            }
            // The mask goes straight to EXEC: finding a pair for it could take a swap through the saved one.
            let upper_halves: u64 = (0..64).filter(|lane| lane & half != 0).map(|lane| 1 << lane).sum();
            for (index, word) in [(0, upper_halves & 0xffff_ffff), (1, upper_halves >> 32)] {
                let part = Place::Fixed(Operand::EXEC.sized(2).dword(index));
                self.fixed(M::s_mov_b32, part, &[Place::Const(word)], Fields::None);
            }
            self.fold_into(combine, TOTAL, OTHER);
            if is_exclusive {
                self.fold_into(combine, EXCLUSIVE, OTHER);
            }
            if half < 32 {
                self.fixed(M::s_mov_b64, self.exec(), &[Place::Const(u64::MAX)], Fields::None);
            }
        }
        if is_exclusive { EXCLUSIVE } else { TOTAL }
    }
}
