//! WMMA: the product of two matrices of 16 by 16 plus a third, each spread over all the lanes whatever EXEC says.
//!
//! The manuals do not say in which order or how precisely floats are added, so a sum is taken in double precision and
//! rounded once.

use half::f16;
use wavesmith_amdgpu_isa::{Inst, Op, Operand};

use super::source::{Kind, Scalar};
use super::{sign_extend, vgpr};
use crate::float::Float;
use crate::{Cause, Context, Generation, Lanes, Wave};

/// Where one element of a matrix is.
#[derive(Clone, Copy)]
struct Cell {
    lane: usize,
    /// From the operand's first.
    register: usize,
    shift: u32,
}

struct Layout {
    is_gfx12: bool,
    lanes: usize,
    factor_bits: usize,
    sum_bits: usize,
    /// On gfx11 a 16-bit sum has a register to itself, and `opsel` picks its half.
    sum_shift: u32,
}

const fn bit(number: usize, index: usize) -> usize {
    number >> index & 1
}

impl Layout {
    /// The `k`th element of a row of A, or of a column of B. On gfx11 the later lanes repeat it.
    fn factor(&self, line: usize, k: usize) -> Cell {
        let in_dword = 32 / self.factor_bits;
        let (sixteens, register) = match (self.is_gfx12, self.factor_bits, self.lanes) {
            (false, ..) => (0, k / in_dword),
            (true, 16, 32) => (bit(k, 2), 2 * bit(k, 3) + bit(k, 1)),
            (true, 16, _) => (k / 4, bit(k, 1)),
            (true, _, 32) => (bit(k, 3), bit(k, 2)),
            (true, ..) => (2 * bit(k, 2) + bit(k, 3), 0),
        };
        Cell { lane: 16 * sixteens + line, register, shift: (k % in_dword * self.factor_bits) as u32 }
    }

    /// An element of C or D.
    fn sum(&self, row: usize, column: usize) -> Cell {
        if !self.is_gfx12 {
            let at = 16 * row + column;
            return Cell { lane: at % self.lanes, register: at / self.lanes, shift: self.sum_shift };
        }
        let (sixteens, index) =
            if self.lanes == 32 { (bit(row, 3), row % 8) } else { (2 * bit(row, 2) + bit(row, 3), row % 4) };
        let at = index * self.sum_bits;
        Cell { lane: 16 * sixteens + column, register: at / 32, shift: at as u32 % 32 }
    }
}

/// Gives the first VGPRs of the two factors and of the result.
fn check_operands(inst: &Inst, wave: &Wave, layout: &Layout) -> Result<[usize; 3], Cause> {
    let illegal = |rule: &str| Err(Cause::Illegal(rule.into()));
    let ([a, b, c], d) = ([0, 1, 2].map(|index| inst.source(index)), inst.dst[0]);
    let ([Some(left), Some(right), Some(result)], true) = ([a, b, d].map(vgpr), c.is_vgpr() || c.is_inline_constant())
    else {
        return illegal("a matrix must be in VGPRs, unless it is an inline constant that is added");
    };
    if d.overlaps(a) || d.overlaps(b) || (d.overlaps(c) && d != c) {
        return illegal("a matrix product overlaps a factor, or a part of its addend");
    }
    let (modifiers, has_halves) = (inst.modifiers(), !layout.is_gfx12 && layout.sum_bits == 16);
    let is_misused = if layout.factor_bits == 8 { modifiers.neg & 4 | modifiers.abs != 0 } else { modifiers.clamp };
    if is_misused || modifiers.opsel & !(4 * u8::from(has_halves)) != 0 {
        return illegal("a matrix product has a modifier that means nothing for it");
    }
    let repeats = |lanes: &Lanes| (16..layout.lanes).all(|lane| lanes[lane] == lanes[lane % 16]);
    let registers = |factor: Operand| factor.codes().map(|code| &wave.vgprs[code - 256]);
    if !layout.is_gfx12 && !registers(a).chain(registers(b)).all(repeats) {
        return illegal("a factor of a matrix product is not the same in every 16 lanes");
    }
    Ok([left, right, result])
}

pub(super) fn execute(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let (wave, modifiers) = (&mut *cx.wave, inst.modifiers());
    let (factor_bits, sum_bits, kind) = match inst.op {
        Op::v_wmma_f32_16x16x16_f16 => (16, 32, Kind::F32),
        Op::v_wmma_f16_16x16x16_f16 => (16, 16, Kind::F16),
        _ => (8, 32, Kind::B32),
    };
    let (is_gfx12, lanes) = (wave.setup.generation == Generation::Gfx12, wave.setup.wave_size as usize);
    let layout = Layout { is_gfx12, lanes, factor_bits, sum_bits, sum_shift: 4 * u32::from(modifiers.opsel & 4) };
    let [left, right, result] = check_operands(inst, wave, &layout)?;
    let read = |wave: &Wave, first: usize, cell: Cell| wave.vgprs[first + cell.register][cell.lane] >> cell.shift;
    let half = |bits: u32| f16::from_bits(bits as u16).wide();
    let negated = |value: f64, mask: u8, source: usize| if mask >> source & 1 != 0 { -value } else { value };

    // A double holds these integers, and their sums, exactly.
    let [rows, columns]: [[[f64; 16]; 16]; 2] = [0, 1].map(|source| {
        let element = |line, k| {
            let bits = read(wave, [left, right][source], layout.factor(line, k));
            match kind {
                Kind::B32 if modifiers.neg >> source & 1 != 0 => sign_extend(bits.into(), 8) as f64,
                Kind::B32 => f64::from(bits as u8),
                _ => negated(half(bits), if k % 2 == 0 { modifiers.neg } else { modifiers.abs }, source),
            }
        };
        std::array::from_fn(|line| std::array::from_fn(|k| element(line, k)))
    });
    let constant = Scalar::new(inst.source(2), kind, 0).map_or(0, |constant| constant.read(wave) as u32);
    let signed = |value: f64| negated(if modifiers.abs & 4 != 0 { value.abs() } else { value }, modifiers.neg, 2);
    for (row, column) in (0..256).map(|at| (at / 16, at % 16)) {
        let cell = layout.sum(row, column);
        let addend = vgpr(inst.source(2)).map_or(constant, |first| read(wave, first, cell));
        let sum = |addend: f64| rows[row].iter().zip(columns[column]).fold(addend, |sum, (a, b)| sum + a * b);
        let (bits, mask) = match kind {
            Kind::F32 => ((sum(signed(f32::from_bits(addend).into())) as f32).to_bits(), u32::MAX),
            Kind::F16 => (f16::nearest(sum(signed(half(addend)))).to_bits().into(), 0xffff),
            _ if modifiers.clamp => (sum((addend as i32).into()) as i32 as u32, u32::MAX),
            _ => (sum((addend as i32).into()) as i64 as u32, u32::MAX),
        };
        let register = &mut wave.vgprs[result + cell.register][cell.lane];
        *register = *register & !(mask << cell.shift) | bits << cell.shift;
    }
    Ok(())
}
