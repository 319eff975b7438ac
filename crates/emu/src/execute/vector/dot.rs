//! Dot products of packed values.

use half::{bf16, f16};
use wavesmith_amdgpu_isa::{Family, Fields, Modifiers, Op, Operand};

use super::kernel::{Denormals, Kernel, ternary};
use super::operands::Source;
use crate::execute::{sign_extend, stem_and_type};
use crate::float::Float;

pub(super) fn kernel(op: Op, modifiers: Modifiers) -> Option<Kernel> {
    let halves = |a: [f16; 2], b: [f16; 2]| a[0].wide() * b[0].wide() + a[1].wide() * b[1].wide();
    let brain = |bits: u32| f64::from(f32::from_bits(bits << 16).flushed());
    let brains = move |a: u32, b: u32| brain(a) * brain(b) + brain(a >> 16) * brain(b >> 16);
    let by_neg = [modifiers.neg & 1 != 0, modifiers.neg & 2 != 0];
    let integers = |bits, signed, is_signed_sum| integer(bits, signed, is_signed_sum, modifiers.clamp);
    Some(match op {
        Op::v_dot2_f32_f16 | Op::v_dot2acc_f32_f16 => {
            ternary(move |a, b, c: f32| (halves(a, b) + c.wide()) as f32).with_denormals(Denormals::Flushes)
        }
        Op::v_dot2_f16_f16 => ternary(move |a, b, c: f16| f16::nearest(halves(a, b) + c.wide())),
        Op::v_dot2_f32_bf16 => ternary(move |a, b, c: f32| (brains(a, b) + c.wide()) as f32),
        Op::v_dot2_bf16_bf16 => {
            ternary(move |a, b, c: u16| bf16::from_f32(((brains(a, b) + brain(c.into())) as f32).flushed()).to_bits())
        }
        Op::v_dot2_i32_i16 => integers(16, [true; 2], true),
        Op::v_dot2_u32_u16 => integers(16, [false; 2], false),
        Op::v_dot4_i32_i8 | Op::v_dot4c_i32_i8 => integers(8, [true; 2], true),
        Op::v_dot4_u32_u8 => integers(8, [false; 2], false),
        Op::v_dot4_i32_iu8 => integers(8, by_neg, true),
        Op::v_dot8_i32_i4 => integers(4, [true; 2], true),
        Op::v_dot8_u32_u4 => integers(4, [false; 2], false),
        Op::v_dot8_i32_iu4 => integers(4, by_neg, true),
        _ => return None,
    })
}

fn integer(bits: u32, signed: [bool; 2], is_signed_sum: bool, clamp: bool) -> Kernel {
    let number = |value: u32, bits: u32, signed: bool| match signed {
        true => sign_extend(value.into(), bits),
        false => i64::from(value) & ((1 << bits) - 1),
    };
    let (least, most) = match (clamp, is_signed_sum) {
        (false, _) => (i64::MIN, i64::MAX),
        (true, true) => (i32::MIN.into(), i32::MAX.into()),
        (true, false) => (0, u32::MAX.into()),
    };
    ternary(move |a: u32, b: u32, c: u32| {
        let product = |shift| number(a >> shift, bits, signed[0]) * number(b >> shift, bits, signed[1]);
        let sum: i64 = (0..32).step_by(bits as usize).map(product).sum();
        (sum + number(c, 32, is_signed_sum)).clamp(least, most) as u32
    })
}

/// Applies the modifiers of a packed or short dot product to one of its sources.
pub(super) fn select_halves(
    source: &mut Source,
    op: Op,
    index: usize,
    operand: Operand,
    modifiers: Modifiers,
    fields: Fields,
) {
    let bit = |mask: u8| mask >> index & 1 == 1;
    let (stem, ty) = stem_and_type(op);
    let is_float = ty.ends_with("f16");
    if op.family() == Family::Vop2 {
        if is_float && operand.is_inline_constant() {
            source.halves = Some([false; 2]);
        }
        if is_float && matches!(fields, Fields::Dpp(..)) {
            source.set_signs(bit(modifiers.abs), bit(modifiers.neg));
        }
    } else if index == 2 {
        source.set_signs(is_float && bit(modifiers.abs), is_float && bit(modifiers.neg));
    } else if stem.starts_with("dot2") {
        source.halves = Some([bit(modifiers.opsel), bit(modifiers.opsel_hi)]);
        if is_float {
            source.flipped = u32::from(bit(modifiers.neg)) << 15 | u32::from(bit(modifiers.abs)) << 31;
        }
    }
}
