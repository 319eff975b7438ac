//! Scalar arithmetic.

use wavesmith_amdgpu_isa::{Inst, Operand};

use super::source::{Kind, Scalar, write_scalar};
use super::{Action, infallible, low_mask, sign_extend, stem_and_type};
use crate::wave::whole_quads;

/// The inputs of one operation, zero-extended from `bits`.
#[derive(Clone, Copy)]
struct Inputs {
    a: u64,
    b: u64,
    scc: bool,
    bits: u32,
    signed: bool,
}

impl Inputs {
    /// Both inputs as numbers, signed if the opcode is.
    fn numbers(self) -> (i128, i128) {
        let number = |value: u64| if self.signed { sign_extend(value, self.bits).into() } else { value.into() };
        (number(self.a), number(self.b))
    }

    fn count(self) -> u32 {
        self.b as u32 % self.bits
    }

    /// The truncated result, with SCC set on carry, borrow or signed overflow.
    fn overflowing(self, exact: i128) -> Outcome {
        (exact as u64, Some(exact != if self.signed { (exact as i32).into() } else { (exact as u32).into() }))
    }

    /// The result, with SCC set unless it is zero.
    fn tested(self, result: u64) -> Outcome {
        (result, Some(result & low_mask(self.bits) != 0))
    }
}

/// A result, and the new SCC if it changes.
type Outcome = (u64, Option<bool>);
type Operation = fn(Inputs) -> Outcome;

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    let (stem, ty) = stem_and_type(inst.op);
    let signed = ty.starts_with('i');
    let bits = if ty.ends_with("64") { 64 } else { 32 };
    let kind = if bits == 32 {
        Kind::B32
    } else if signed {
        Kind::I64
    } else {
        Kind::U64
    };
    let read = |operand: Operand, kind| Scalar::new(operand, kind, inst.literal);
    let short = Scalar::Constant(if signed { inst.immediate() as i16 as u32 } else { inst.immediate().into() }.into());
    let (first, second, dst) = (inst.source(0), inst.source(1), inst.dst[0]);

    if let Some(logic) = stem.strip_suffix("_saveexec").or(stem.strip_suffix("_wrexec")) {
        return exec_logic(operation(logic)?, read(first, kind)?, dst, bits, stem.ends_with("_saveexec"));
    }
    let (stem, a, b) = match stem {
        "movk" => ("mov", short, short),
        "cmovk" => ("cselect", short, read(dst, kind)?),
        "cmov" => ("cselect", read(first, kind)?, read(dst, kind)?),
        "addk" | "mulk" => (&stem[..3], read(dst, kind)?, short),
        "bitset0" | "bitset1" => (stem, read(dst, kind)?, read(first, Kind::B32)?),
        "bfm" => (stem, read(first, Kind::B32)?, read(second, Kind::B32)?),
        "lshl" | "lshr" | "ashr" | "bfe" | "bitcmp0" | "bitcmp1" => {
            (stem, read(first, kind)?, read(second, Kind::B32)?)
        }
        "sext_i32" => (if ty == "i8" { "sext8" } else { "sext16" }, read(first, kind)?, short),
        _ if stem.starts_with("cmpk_") => (stem, read(first, kind)?, short),
        _ => (stem, read(first, kind)?, read(second, kind)?),
    };
    let operation = match stem.split_once('_') {
        Some(("cmp" | "cmpk", relation)) => comparison(relation)?,
        _ => operation(stem)?,
    };
    infallible(move |wave| {
        let (result, scc) = operation(Inputs { a: a.read(wave), b: b.read(wave), scc: wave.scc, bits, signed });
        write_scalar(wave, dst, result);
        wave.scc = scc.unwrap_or(wave.scc);
    })
}

/// Combines a source with EXEC into EXEC, and gives the destination either the old mask or the new one.
fn exec_logic(operation: Operation, source: Scalar, dst: Operand, bits: u32, saves: bool) -> Option<Action> {
    let exec = Operand::EXEC.sized((bits / 32) as u8);
    let old_exec = Scalar::new(exec, if bits == 64 { Kind::U64 } else { Kind::B32 }, 0)?;
    infallible(move |wave| {
        let old = old_exec.read(wave);
        let (new, scc) = operation(Inputs { a: source.read(wave), b: old, scc: false, bits, signed: false });
        write_scalar(wave, dst, if saves { old } else { new });
        write_scalar(wave, exec, new);
        wave.scc = scc == Some(true);
    })
}

fn comparison(relation: &str) -> Option<Operation> {
    Some(match relation {
        "eq" => |x| (0, Some(x.a == x.b)),
        "lg" => |x| (0, Some(x.a != x.b)),
        "lt" => |x| (0, Some(x.numbers().0 < x.numbers().1)),
        "le" => |x| (0, Some(x.numbers().0 <= x.numbers().1)),
        "gt" => |x| (0, Some(x.numbers().0 > x.numbers().1)),
        "ge" => |x| (0, Some(x.numbers().0 >= x.numbers().1)),
        _ => return None,
    })
}

fn operation(stem: &str) -> Option<Operation> {
    Some(match stem {
        "mov" => |x| (x.a, None),
        "cselect" => |x| (if x.scc { x.a } else { x.b }, None),
        "add" => |x| x.overflowing(x.numbers().0 + x.numbers().1),
        "sub" => |x| x.overflowing(x.numbers().0 - x.numbers().1),
        "addc" => |x| x.overflowing(x.numbers().0 + x.numbers().1 + i128::from(x.scc)),
        "subb" => |x| x.overflowing(x.numbers().0 - x.numbers().1 - i128::from(x.scc)),
        "lshl1_add" => |x| x.overflowing(((x.a << 1) + x.b).into()),
        "lshl2_add" => |x| x.overflowing(((x.a << 2) + x.b).into()),
        "lshl3_add" => |x| x.overflowing(((x.a << 3) + x.b).into()),
        "lshl4_add" => |x| x.overflowing(((x.a << 4) + x.b).into()),
        "add_nc" => |x| (x.a.wrapping_add(x.b), None),
        "sub_nc" => |x| (x.a.wrapping_sub(x.b), None),
        "mul" => |x| (x.a.wrapping_mul(x.b), None),
        "mul_hi" => |x| (((x.numbers().0 * x.numbers().1) >> 32) as u64, None),
        "abs" => |x| x.tested((x.a as i32).unsigned_abs().into()),
        "absdiff" => |x| x.tested((x.a.wrapping_sub(x.b) as i32).unsigned_abs().into()),
        "min" => |x| pick(x, x.numbers().0 < x.numbers().1),
        "max" => |x| pick(x, x.numbers().0 > x.numbers().1),
        "not" => |x| x.tested(!x.a),
        "and" => |x| x.tested(x.a & x.b),
        "or" => |x| x.tested(x.a | x.b),
        "xor" => |x| x.tested(x.a ^ x.b),
        "nand" => |x| x.tested(!(x.a & x.b)),
        "nor" => |x| x.tested(!(x.a | x.b)),
        "xnor" => |x| x.tested(!(x.a ^ x.b)),
        "and_not0" => |x| x.tested(!x.a & x.b),
        "or_not0" => |x| x.tested(!x.a | x.b),
        "and_not1" => |x| x.tested(x.a & !x.b),
        "or_not1" => |x| x.tested(x.a | !x.b),
        "lshl" => |x| x.tested(x.a << x.count()),
        "lshr" | "ashr" => |x| x.tested((x.numbers().0 >> x.count()) as u64),
        "bfe" => extract_field,
        "bfm" => |x| (low_mask(x.a as u32 % x.bits) << x.count(), None),
        "bitset0" => |x| (x.a & !(1 << x.count()), None),
        "bitset1" => |x| (x.a | 1 << x.count(), None),
        "bitcmp0" => |x| (0, Some(x.a >> x.count() & 1 == 0)),
        "bitcmp1" => |x| (0, Some(x.a >> x.count() & 1 == 1)),
        "brev" => |x| (x.a.reverse_bits() >> (64 - x.bits), None),
        "bcnt0_i32" => |x| x.tested((x.bits - x.a.count_ones()).into()),
        "bcnt1_i32" => |x| x.tested(x.a.count_ones().into()),
        "ctz_i32" => |x| position(x, x.a.trailing_zeros()),
        "ff0_i32" => |x| position(x, x.a.trailing_ones()),
        "clz_i32" => |x| position(x, (x.a << (64 - x.bits)).leading_zeros()),
        "cls" | "cls_i32" => |x| {
            let magnitude = if x.numbers().0 < 0 { !x.a } else { x.a };
            position(x, (magnitude << (64 - x.bits)).leading_zeros())
        },
        "sext8" => |x| (x.a as i8 as u64, None),
        "sext16" => |x| (x.a as i16 as u64, None),
        "wqm" => |x| x.tested(whole_quads(x.a)),
        "quadmask" => |x| x.tested((0..16).map(|quad| u64::from(x.a >> (4 * quad) & 15 != 0) << quad).sum()),
        "bitreplicate_b64" => |x| ((0..32).map(|bit| ((x.a >> bit & 1) * 3) << (2 * bit)).sum(), None),
        "pack_ll_b32" => |x| (x.a & 0xffff | x.b << 16, None),
        "pack_lh_b32" => |x| (x.a & 0xffff | x.b & 0xffff_0000, None),
        "pack_hl_b32" => |x| (x.a >> 16 | x.b << 16, None),
        "pack_hh_b32" => |x| (x.a >> 16 | x.b & 0xffff_0000, None),
        _ => return None,
    })
}

fn pick(x: Inputs, first: bool) -> Outcome {
    (if first { x.a } else { x.b }, Some(first))
}

/// A bit position, or -1 where the search ran off the end.
fn position(x: Inputs, found: u32) -> Outcome {
    (if found < x.bits { found.into() } else { u64::MAX }, None)
}

fn extract_field(x: Inputs) -> Outcome {
    let width = (x.b as u32 >> 16 & 0x7f).min(64);
    let field = (x.numbers().0 >> x.count()) as u64 & low_mask(width);
    x.tested(if x.signed && width > 0 { sign_extend(field, width) as u64 } else { field })
}
