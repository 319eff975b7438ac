//! Compares each expansion with `libm`, or with its definition, with and without simplification.

use crate::eval::{from_f64, to_f64};
use crate::testing::{Expression, input};
use crate::{Builder, Op, Scalar, Type, Value, Workspace};

const fn vector(lanes: u32) -> Type {
    Type::vector(Scalar::F32, lanes)
}

fn operand(b: &mut Builder, ty: Type, next: &mut u32) -> Value {
    if ty.is_scalar() {
        *next += 1;
        return input(b, ty, *next - 1);
    }
    let part = b.decls.types.part(ty, 0).expect("a composite");
    b.construct_with(ty, |b, _| operand(b, part, next))
}

fn expansions(op: Op, ty: Type, operands: &[Type]) -> [Expression; 2] {
    [false, true].map(|simplify| {
        Expression::new(&mut Workspace::default(), simplify, |b| {
            let mut next = 0;
            let args: Vec<Value> = operands.iter().map(|&ty| operand(b, ty, &mut next)).collect();
            b.emit(op, ty, &args)
        })
    })
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|&value| from_f64(Scalar::F32, value)).collect()
}

fn check_bits(op: Op, ty: Type, operands: &[Type], inputs: &[u64], expected: &[u64]) {
    for expression in expansions(op, ty, operands) {
        assert_eq!(expression.eval(inputs).as_deref(), Some(expected), "{op:?} of {inputs:x?}");
    }
}

fn check(op: Op, ty: Type, operands: &[Type], inputs: &[f64], expected: &[f64]) {
    for expression in expansions(op, ty, operands) {
        let actual: Vec<f64> =
            expression.eval(&bits(inputs)).unwrap().iter().map(|&bits| to_f64(Scalar::F32, bits)).collect();
        let is_close = |(actual, expected): (&f64, &f64)| (actual - expected).abs() <= 1e-5 * expected.abs().max(0.1);
        assert!(actual.len() == expected.len() && actual.iter().zip(expected).all(is_close), "{op:?}: {actual:?}");
    }
}

#[test]
fn functions_of_one_float_match_libm() {
    // The error is relative, down to the last figure: Vulkan allows these an absolute error near their zeros.
    type Case = (Op, fn(f64) -> f64, f64, f64, f64);
    let cases: [Case; 14] = [
        (Op::Asin, libm::asin, -1.0, 1.0, 0.0),
        (Op::Acos, libm::acos, -1.0, 1.0, 0.0),
        (Op::Atan, libm::atan, -300.0, 300.0, 0.0),
        (Op::Tan, libm::tan, -1.5, 1.5, 0.0),
        (Op::Exp, libm::exp, -10.0, 10.0, 0.0),
        (Op::Log, libm::log, 0.01, 900.0, 0.1),
        (Op::Sinh, libm::sinh, -10.0, 10.0, 0.1),
        (Op::Cosh, libm::cosh, -10.0, 10.0, 0.0),
        (Op::Tanh, libm::tanh, -200.0, 200.0, 0.1),
        (Op::Asinh, libm::asinh, -500.0, 500.0, 0.1),
        (Op::Acosh, libm::acosh, 1.0, 500.0, 0.1),
        (Op::Atanh, libm::atanh, -0.99, 0.99, 0.1),
        (Op::Radians, f64::to_radians, -400.0, 400.0, 0.1),
        (Op::FSign, |x| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)), -2.0, 2.0, 0.0),
    ];
    for (op, reference, low, high, least) in cases {
        for (ty, tolerance) in [(Scalar::F32, 1e-5), (Scalar::F16, if op == Op::Exp { 2e-2 } else { 2e-3 })] {
            for expression in expansions(op, Type::of(ty), &[Type::of(ty)]) {
                for step in -200..=200 {
                    let x = from_f64(ty, (low + high + (high - low) * (f64::from(step) / 200.0).powi(3)) / 2.0);
                    let (actual, expected) = (to_f64(ty, expression.eval(&[x]).unwrap()[0]), reference(to_f64(ty, x)));
                    let allowed = tolerance * expected.abs().max(least);
                    assert!((actual - expected).abs() <= allowed, "{op:?}({}) {ty:?} is {actual}", to_f64(ty, x));
                }
            }
        }
    }
}

#[test]
fn atan2_is_right_in_every_octant_and_at_every_scale() {
    for scale in [1e-30, 1.0, 3e38] {
        for step in -31..=32 {
            let (y, x) = libm::sincos(f64::from(step) * std::f64::consts::PI / 32.0);
            check(Op::Atan2, Type::F32, &[Type::F32; 2], &[y * scale, x * scale], &[libm::atan2(y, x)]);
        }
    }
    check(Op::Atan2, Type::F32, &[Type::F32; 2], &[0.0, 0.0], &[0.0]);
}

#[test]
fn constant_powers_match_libm() {
    for exponent in [-1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 2.2, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0] {
        let power = Expression::new(&mut Workspace::default(), true, |b| {
            let x = input(b, Type::F32, 0);
            b.with_float(Op::Pow, x, exponent)
        });
        let actual = to_f64(Scalar::F32, power.eval(&bits(&[1.75])).unwrap()[0]);
        assert!((actual / libm::pow(1.75, exponent) - 1.0).abs() < 1e-6, "{exponent}");
    }
}

#[test]
fn common_functions_follow_their_definitions() {
    let cases: [(Op, &[f64], f64); 13] = [
        (Op::FMod, &[-7.0, 3.0], 2.0),
        (Op::FRem, &[-7.0, 3.0], -1.0),
        (Op::FClamp, &[5.0, 1.0, 2.0], 2.0),
        (Op::Mix, &[2.0, 6.0, 0.25], 3.0),
        (Op::Mix, &[1e10, 1.0, 1.0], 1.0),
        (Op::Step, &[1.0, 1.0], 1.0),
        (Op::Step, &[1.0, 0.5], 0.0),
        (Op::SmoothStep, &[1.0, 5.0, 2.0], 0.15625),
        (Op::SmoothStep, &[1.0, 5.0, 9.0], 1.0),
        (Op::Pow, &[4.0, 1.5], 8.0),
        (Op::Degrees, &[std::f64::consts::PI], 180.0),
        (Op::QuantizeToF16, &[1.0004], 1.0),
        (Op::QuantizeToF16, &[5e-5], 0.0),
    ];
    for (op, inputs, expected) in cases {
        check(op, Type::F32, &vec![Type::F32; inputs.len()], inputs, &[expected]);
    }
    for (x, is_nan, is_inf) in [(f64::NAN, 1, 0), (f64::NEG_INFINITY, 0, 1), (3e38, 0, 0)] {
        check_bits(Op::IsNan, Type::BOOL, &[Type::F32], &bits(&[x]), &[is_nan]);
        check_bits(Op::IsInf, Type::BOOL, &[Type::F32], &bits(&[x]), &[is_inf]);
    }
}

#[test]
fn geometry_follows_its_definitions() {
    let (two, three) = (vector(2), vector(3));
    check(Op::Dot, Type::F32, &[three; 2], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[32.0]);
    check(Op::Distance, Type::F32, &[two; 2], &[1.0, 2.0, 4.0, 6.0], &[5.0]);
    check(Op::Length, Type::F32, &[Type::F32], &[-3.0], &[3.0]);
    check(Op::Normalize, two, &[two], &[3.0, -4.0], &[0.6, -0.8]);
    check(Op::Cross, three, &[three; 2], &[1.0, 2.0, 3.0, 4.0, 5.0, 7.0], &[-1.0, 5.0, -3.0]);
    check(Op::Reflect, two, &[two; 2], &[1.0, -2.0, 0.0, 1.0], &[1.0, 2.0]);
    check(Op::FaceForward, two, &[two; 3], &[1.0, 2.0, 1.0, 0.0, 1.0, 0.0], &[-1.0, -2.0]);
    check(Op::Refract, two, &[two, two, Type::F32], &[0.8, -0.6, 0.0, 1.0, 0.75], &[0.6, -0.8]);
    check(Op::Refract, two, &[two, two, Type::F32], &[0.8, -0.6, 0.0, 1.0, 1.5], &[0.0, 0.0]);
}

#[test]
fn matrices_multiply_by_columns() {
    let (wide, tall) = (Type::matrix(vector(2), 3), Type::matrix(vector(3), 2));
    let numbers: Vec<f64> = (1..=12).map(f64::from).collect();
    check(Op::MatrixProduct, vector(2), &[wide, vector(3)], &numbers, &[76.0, 100.0]);
    check(Op::MatrixProduct, vector(3), &[vector(2), wide], &numbers, &[11.0, 17.0, 23.0]);
    check(Op::MatrixProduct, Type::matrix(vector(2), 2), &[wide, tall], &numbers, &[76.0, 100.0, 103.0, 136.0]);
    check(Op::OuterProduct, wide, &[vector(2), vector(3)], &numbers, &[3.0, 6.0, 4.0, 8.0, 5.0, 10.0]);
    check(Op::Transpose, tall, &[wide], &numbers, &[1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
    check(Op::Scale, wide, &[wide, Type::F32], &numbers, &[7.0, 14.0, 21.0, 28.0, 35.0, 42.0]);
}

#[test]
fn inverses_undo_their_matrices() {
    let numbers = [2.0, 1.0, 3.0, 5.0, -1.0, 4.0, 2.0, 0.5, 7.0, 1.5, -2.0, 1.0, 3.0, 6.0, 1.0, -4.0];
    for (size, determinant) in [(2, 7.0), (3, -31.5), (4, 472.75)] {
        let ty = Type::matrix(vector(size), size);
        let inverse = expansions(Op::MatrixInverse, ty, &[ty])[1].eval(&bits(&numbers)).unwrap();
        let both: Vec<f64> = inverse.iter().map(|&bits| to_f64(Scalar::F32, bits)).chain(numbers).collect();
        let identity: Vec<f64> = (0..size * size).map(|at| f64::from(at % (size + 1) == 0)).collect();
        check(Op::MatrixProduct, ty, &[ty, ty], &both, &identity);
        check(Op::Determinant, Type::F32, &[ty], &numbers, &[determinant]);
    }
}

#[test]
fn packs_put_the_first_component_lowest() {
    let word = Type::I32;
    check_bits(Op::PackUnorm4x8, word, &[vector(4)], &bits(&[0.2, -1.0, 2.0, 0.5]), &[0x80ff_0033]);
    check_bits(Op::PackSnorm4x8, word, &[vector(4)], &bits(&[-2.0, 0.0, 1.0, -0.25]), &[0xe07f_0081]);
    check_bits(Op::PackUnorm2x16, word, &[vector(2)], &bits(&[0.2, 1.0]), &[0xffff_3333]);
    check_bits(Op::PackSnorm2x16, word, &[vector(2)], &bits(&[-1.0, 1.0]), &[0x7fff_8001]);
    check_bits(Op::PackHalf2x16, word, &[vector(2)], &bits(&[1.0, -2.0]), &[0xc000_3c00]);
    check_bits(Op::UnpackUnorm4x8, vector(4), &[word], &[0xff00_00ff], &bits(&[1.0, 0.0, 0.0, 1.0]));
    check_bits(Op::UnpackSnorm4x8, vector(4), &[word], &[0x7f00_8180], &bits(&[-1.0, -1.0, 0.0, 1.0]));
    check_bits(Op::UnpackUnorm2x16, vector(2), &[word], &[0xffff_0000], &bits(&[0.0, 1.0]));
    check_bits(Op::UnpackSnorm2x16, vector(2), &[word], &[0x8000_7fff], &bits(&[1.0, -1.0]));
    check_bits(Op::UnpackHalf2x16, vector(2), &[word], &[0xc000_3c00], &bits(&[1.0, -2.0]));
    let [bytes, shorts] = [Type::vector(Scalar::I8, 2), Type::vector(Scalar::I16, 4)];
    check_bits(Op::Repack, Type::F16, &[bytes], &[0x12, 0x34], &[0x3412]);
    check_bits(Op::Repack, bytes, &[Type::F16], &[0x3412], &[0x12, 0x34]);
    check_bits(Op::Repack, Type::F64, &[shorts], &[1, 2, 3, 0x4004], &[0x4004_0003_0002_0001]);
    check_bits(Op::Repack, shorts, &[Type::F64], &[0x4004_0003_0002_0001], &[1, 2, 3, 0x4004]);
}

#[test]
fn a_constant_unpacks_to_correctly_rounded_quotients() {
    let unpacked = Expression::new(&mut Workspace::default(), true, |b| {
        let word = b.u32(0xfe06_0703);
        b.emit(Op::UnpackUnorm4x8, vector(4), &[word])
    });
    assert_eq!(unpacked.eval(&[]), Some(bits(&[3.0, 7.0, 6.0, 254.0].map(|field| field / 255.0))));
}

#[test]
fn integer_functions_follow_their_definitions() {
    let (word, words, flags) = (Type::I32, Type::vector(Scalar::I32, 3), Type::vector(Scalar::Bool, 3));
    check_bits(Op::BitInsert, word, &[word; 4], &[0x1234_5678, 0xfab, 8, 8], &[0x1234_ab78]);
    check_bits(Op::BitInsert, word, &[word; 4], &[1, 0x8000_0002, 0, 32], &[0x8000_0002]);
    check_bits(Op::BitInsert, word, &[word; 4], &[1, 2, 32, 0], &[1]);
    check_bits(Op::ISign, word, &[word], &[0x8000_0000], &[0xffff_ffff]);
    check_bits(Op::UClamp, word, &[word; 3], &[0xffff_ffff, 1, 5], &[5]);
    check_bits(Op::SClamp, word, &[word; 3], &[0xffff_ffff, 1, 5], &[1]);
    check_bits(Op::ExtractDynamic, word, &[words, word], &[7, 8, 9, 2], &[9]);
    check_bits(Op::InsertDynamic, words, &[words, word, word], &[7, 8, 9, 5, 1], &[7, 5, 9]);
    check_bits(Op::Any, Type::BOOL, &[flags], &[0, 0, 1], &[1]);
    check_bits(Op::All, Type::BOOL, &[flags], &[1, 1, 0], &[0]);
}
