//! Arithmetic and conversions at every width, on edge values, against the IR's evaluator.

use super::{Row, TARGETS, assert_none, kernel, run_kernel};
use wavesmith::ir::Op::{self, *};
use wavesmith::ir::Scalar::{self, *};
use wavesmith::ir::eval::{Operation, from_f64, to_f64};

const INTEGERS: [Scalar; 4] = [I8, I16, I32, I64];
const FLOATS: [Scalar; 3] = [F16, F32, F64];

fn edges(scalar: Scalar) -> Vec<u64> {
    if scalar.is_float() {
        // The last few lie just beside a halfway point of a narrower type, where rounding twice goes wrong.
        let magnitudes =
            [0.0, 1.0, 0.3, 1.5, 3.0, 127.9, 60000.0, 4e9, 9e18, 1e-7, 1e-30, 1e300, 5e-324, f64::INFINITY];
        let near_halfway = [1.0 + 0.5f64.powi(11) + 0.5f64.powi(40), 1.0 + 0.5f64.powi(23) - 0.5f64.powi(50)];
        let values = magnitudes.into_iter().chain(near_halfway).flat_map(|value| [value, -value]).chain([f64::NAN]);
        return values.map(|value| from_f64(scalar, value)).collect();
    }
    let (mask, top) = (scalar.mask(), 1 << (scalar.bits() - 1));
    let wide = [0xffff_ffff, 1 << 32, (1 << 60) + (1 << 36) + 1, 0xfedc_ba98_7654_3211, 0x1234_5678_9abc_def0];
    let common = [0, 1, 2, 3, 7, 100, top - 1, top, top + 1, mask - 6, mask];
    common.into_iter().chain(wide).map(|bits| bits & mask).collect()
}

/// Every combination, with junk above each operand's bits.
fn rows(operands: &[Scalar], values: &[Vec<u64>]) -> Vec<Row> {
    let mut rows = vec![[0; 4]];
    for (index, (scalar, values)) in operands.iter().zip(values).enumerate() {
        let with = |row: Row, value: u64| {
            std::array::from_fn(|at| if at == index { value | 0xa5c3_96f1_e78b_d2b4 & !scalar.mask() } else { row[at] })
        };
        rows = rows.iter().flat_map(|&row| values.iter().map(move |&value| with(row, value))).collect();
    }
    rows
}

struct Case {
    operation: Operation,
    /// What follows the operation's name in the text form.
    immediate: &'static str,
    operands: Vec<Scalar>,
    values: Vec<Vec<u64>>,
    /// The error allowed in a float, relative to its size or to 1.
    tolerance: f64,
}

impl Case {
    fn new(op: Op, result: Scalar, operands: &[Scalar]) -> Self {
        let (operation, values) =
            (Operation::new(op, result, operands[0]), operands.iter().map(|&of| edges(of)).collect());
        Self { operation, immediate: "", operands: operands.to_vec(), values, tolerance: 0.0 }
    }

    fn with_values(mut self, operand: usize, values: impl IntoIterator<Item = u64>) -> Self {
        self.values[operand] = values.into_iter().collect();
        self
    }

    fn accepts(&self, expected: u64, found: u64) -> bool {
        let result = self.operation.result;
        let [wanted, got] = [expected, found].map(|bits| to_f64(result, bits));
        let scale = if matches!(self.operation.op, Sin | Cos) { 1.0 } else { wanted.abs() };
        let is_close = self.tolerance > 0.0 && (wanted - got).abs() <= self.tolerance * scale;
        expected == found || (result.is_float() && (is_close || (wanted.is_nan() && got.is_nan())))
    }

    /// Runs with divergent operands on `target`, and with a sample of uniform ones on the next.
    fn failures(&self, target: usize) -> impl Iterator<Item = String> {
        let Operation { op, result, .. } = self.operation;
        let names = ["%a", "%b", "%c"][..self.operands.len()].join(", ");
        let body = format!("%result: {} = {}{} {names}", result.name(), op.name(), self.immediate);
        let all = rows(&self.operands, &self.values);
        let sample: Vec<Row> = all.iter().copied().step_by((all.len() / 24) | 1).collect();
        [(64, all, target), (1, sample, target + 1)].into_iter().filter_map(move |(invocations, rows, target)| {
            let target = TARGETS[target % TARGETS.len()];
            let found = run_kernel(&kernel(invocations, &self.operands, result, &body), target, &rows);
            let wrong = |(row, found): (&Row, u64)| {
                let args = std::array::from_fn(|at| self.operands.get(at).map_or(0, |scalar| row[at] & scalar.mask()));
                let expected = self.operation.eval(args).filter(|outcome| outcome.defined)?.bits;
                (!self.accepts(expected, found)).then(|| format!("{args:x?} gives {found:x}, not {expected:x}"))
            };
            let problem = found.map_or_else(Some, |found| rows.iter().zip(found).find_map(wrong))?;
            Some(format!(
                "`{body}` of {:?} by {invocations} on {} {:?}: {problem}",
                self.operands, target.0.name, target.1
            ))
        })
    }
}

/// The cases take turns on the targets, since few lowerings of arithmetic depend on one.
fn check(cases: impl IntoIterator<Item = Case>) {
    let cases = Vec::from_iter(cases);
    assert_none(cases.iter().enumerate().flat_map(|(index, case)| case.failures(index + index / 4)));
}

fn each<const N: usize>(ops: &[Op], scalars: [Scalar; N], case: impl Fn(Op, Scalar) -> Case) -> Vec<Case> {
    ops.iter().flat_map(|&op| scalars.map(|scalar| case(op, scalar))).collect()
}

#[test]
fn integer_arithmetic() {
    let ops = [IAdd, ISub, IMul, UMulHigh, SMulHigh, UMin, UMax, SMin, SMax, And, Or, Xor];
    check(each(&ops, INTEGERS, |op, of| Case::new(op, of, &[of, of])));
    check(each(&[IAbs, Not, BitReverse], INTEGERS, |op, of| Case::new(op, of, &[of])));
    check(each(&[IEq, INe, ULt, ULe, SLt, SLe], INTEGERS, |op, of| Case::new(op, Bool, &[of, of])));
}

#[test]
fn integer_division() {
    check(each(&[UDiv, SDiv, URem, SRem, SMod], INTEGERS, |op, of| Case::new(op, of, &[of, of])));
    let spread =
        |seed: u64| (0..32).map(move |index: u64| (index + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (2 * index));
    check(each(&[UDiv, URem], [I32, I64], |op, of| {
        let fitted = |seed| spread(seed).map(|bits| bits & of.mask());
        Case::new(op, of, &[of, of]).with_values(0, fitted(1)).with_values(1, fitted(99))
    }));
}

#[test]
fn shifts_searches_and_fields() {
    let counts = [0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64];
    check(each(&[Shl, LShr, AShr], INTEGERS, |op, of| Case::new(op, of, &[of, I32]).with_values(1, counts)));
    check(each(&[BitCount, FindLsb, FindUMsb, FindSMsb], INTEGERS, |op, of| Case::new(op, I32, &[of])));
    check(each(&[UBitExtract, SBitExtract], INTEGERS, |op, of| {
        let width = u64::from(of.bits());
        Case::new(op, of, &[of, I32, I32])
            .with_values(1, [0, 3, width - 1, width])
            .with_values(2, [0, 1, width - 3, width])
    }));
}

#[test]
fn conversions() {
    let mut cases = Vec::new();
    for (from, to) in INTEGERS.into_iter().flat_map(|from| INTEGERS.map(|to| (from, to))).filter(|(from, to)| from < to)
    {
        cases.extend([
            Case::new(ZeroExtend, to, &[from]),
            Case::new(SignExtend, to, &[from]),
            Case::new(Truncate, from, &[to]),
        ]);
    }
    for float in FLOATS {
        cases.extend(each(&[UToF, SToF], INTEGERS, |op, integer| Case::new(op, float, &[integer])));
        cases.extend(each(&[FToU, FToS], INTEGERS, |op, integer| Case::new(op, integer, &[float])));
        let resizes = each(&[FConvert, FConvertToZero], FLOATS, |op, to| Case::new(op, to, &[float]));
        cases.extend(resizes.into_iter().filter(|case| case.operation.result != float));
    }
    check(cases);
}

#[test]
fn float_functions() {
    check([Case::new(FDiv, F64, &[F64, F64]), Case::new(Sqrt, F64, &[F64]), Case::new(Reciprocal, F64, &[F64])]);
    check([Case { tolerance: 2.0 * f64::EPSILON, ..Case::new(InverseSqrt, F64, &[F64]) }]);
    check(each(&[FrexpExponent], FLOATS, |op, of| Case::new(op, I32, &[of])));
    let exponents = [0, 1, -1, 20, -20, 70000, -70000].map(|exponent: i32| u64::from(exponent as u32));
    check(each(&[Ldexp], FLOATS, |op, of| Case::new(op, of, &[of, I32]).with_values(1, exponents)));
    check(each(&[Sin, Cos], [F16, F32], |op, of| {
        let angles = (-12..=12).map(|step| from_f64(of, f64::from(step) / 4.0));
        let tolerance = 0.5f64.powi(if of == F16 { 7 } else { 11 });
        Case { tolerance, ..Case::new(op, of, &[of]).with_values(0, angles) }
    }));
}

#[test]
fn packed_dot_products() {
    const MODES: [&str; 8] = [
        "",
        "[left_signed]",
        "[right_signed]",
        "[left_signed right_signed]",
        "[saturate]",
        "[left_signed saturate]",
        "[right_signed saturate]",
        "[left_signed right_signed saturate]",
    ];
    let bytes = [0, 0x8080_8080, 0x7f7f_7f7f, 0xffff_ffff, 0x01ff_807f];
    for (imm, immediate) in (0..).zip(MODES) {
        let case = Case::new(Dot4x8, I32, &[I32; 3]).with_values(0, bytes).with_values(1, bytes);
        let case = Case { operation: Operation { imm, ..case.operation }, immediate, ..case };
        assert_none([0, 2].into_iter().flat_map(|target| case.failures(target)));
    }
}
