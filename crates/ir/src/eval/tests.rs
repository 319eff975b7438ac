use super::*;
use Scalar::*;

fn value(op: Op, result: Scalar, operand: Scalar, args: &[u64]) -> Option<u64> {
    let args = std::array::from_fn(|index| args.get(index).copied().unwrap_or(0));
    let outcome = Operation::new(op, result, operand).eval(args).unwrap();
    outcome.defined.then_some(outcome.bits)
}

fn single(value: f32) -> u64 {
    value.to_bits().into()
}

#[test]
fn remainders_take_the_stated_sign() {
    let byte = |op, a: i8, b: i8| value(op, I8, I8, &[a as u8 as u64, b as u8 as u64]).map(|bits| bits as i8);
    assert_eq!([Op::SDiv, Op::SRem, Op::SMod].map(|op| byte(op, -7, 3)), [Some(-2), Some(-1), Some(2)]);
    assert_eq!([Op::SDiv, Op::SRem, Op::SMod].map(|op| byte(op, 7, -3)), [Some(-2), Some(1), Some(-2)]);
    assert_eq!([byte(Op::UDiv, 1, 0), byte(Op::SDiv, -128, -1)], [None, None]);
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    let field = |op, offset, count| value(op, I32, I32, &[0x8000_00f0, offset, count]);
    assert_eq!(field(Op::SBitExtract, 4, 4), Some(0xffff_ffff));
    assert_eq!(field(Op::UBitExtract, 0, 32), Some(0x8000_00f0));
    assert_eq!([field(Op::SBitExtract, 32, 0), field(Op::UBitExtract, 30, 3)], [Some(0), None]);
    assert_eq!(
        [0xffff, 0xfff0, 0].map(|bits| value(Op::FindSMsb, I32, I16, &[bits])),
        [0xffff_ffff, 3, 0xffff_ffff].map(Some)
    );
}

#[test]
fn results_are_rounded_once() {
    // Each is just above a tie that a first rounding to a wider type would make exact.
    assert_eq!(from_f64(F16, 1.0 + 2f64.powi(-11) + 2f64.powi(-40)), 0x3c01);
    assert_eq!(value(Op::UToF, F32, I64, &[(1 << 63) + (1 << 39) + 1]), Some(0x5f00_0001));
    let (a, b, c) = (1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-12), 2f32.powi(-80));
    assert_eq!(value(Op::Fma, F32, F32, &[a, b, c].map(single)), Some(0x3f80_1001));
}

#[test]
fn float_controls_apply() {
    let under = |control, op, ty, a, b| {
        Operation { controls: [control; 3], ..Operation::new(op, ty, ty) }.eval([a, b, 0]).unwrap().bits
    };
    let to_zero = FloatControls::ROUND_TO_ZERO;
    assert_eq!(under(to_zero, Op::FSub, F32, single(1.0), single(1e-30)), 0x3f7f_ffff);
    assert_eq!(under(to_zero, Op::FSub, F64, 1f64.to_bits(), 1e-30f64.to_bits()), 1f64.to_bits() - 1);
    assert_eq!(under(to_zero, Op::FMul, F64, f64::MAX.to_bits(), 2f64.to_bits()), f64::MAX.to_bits());
    assert_eq!(under(FloatControls::DENORM_FLUSH, Op::FAdd, F32, 1, 1), 0);
    assert_eq!(under(FloatControls::empty(), Op::FAdd, F32, 1, 1), 2);
    assert_eq!(value(Op::FConvertToZero, F16, F32, &[single(1e9)]), Some(0x7bff));
}

#[test]
fn edges_of_the_float_operations() {
    let float = |op, args: &[f32]| value(op, F32, F32, &args.iter().copied().map(single).collect::<Vec<_>>());
    assert_eq!(float(Op::FMin, &[f32::NAN, 2.0]), Some(single(2.0)));
    assert_eq!(float(Op::Saturate, &[f32::NAN]), Some(0));
    assert_eq!(float(Op::Fract, &[-1e-20]), Some(0x3f7f_ffff));
    assert_eq!(float(Op::FSub, &[f32::INFINITY; 2]), Some(0x7fc0_0000));
    assert_eq!([-0.9, -1.0, 256.0].map(|x| value(Op::FToU, I8, F32, &[single(x)])), [Some(0), None, None]);
}
