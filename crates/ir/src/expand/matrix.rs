//! Matrix products, determinants and inverses.

use super::geometry::{dot, sum_of_products};
use crate::{Builder, Draft, Op, Scalar, Type, Value};

pub(super) fn expand(b: &mut Builder, draft: Draft) -> Option<Value> {
    Some(match (draft.op, draft.args) {
        (Op::MatrixProduct, &[left, right]) if b.ty(right).is_vector() => transform(b, left, right),
        (Op::MatrixProduct, &[left, right]) => b.construct_with(draft.ty, |b, index| {
            let column = b.extract(right, index);
            if draft.ty.is_vector() { dot(b, left, column) } else { transform(b, left, column) }
        }),
        (Op::OuterProduct, &[column, row]) => b.construct_with(draft.ty, |b, index| {
            let factor = b.extract(row, index);
            b.mul(column, factor)
        }),
        (Op::Transpose, &[matrix]) => tabulate(b, draft.ty, |b, column, row| cell(b, matrix, row, column)),
        // In 16 bits, the products overflow or cancel long before the result does.
        (Op::Determinant | Op::MatrixInverse, &[matrix]) if draft.ty.scalar() == Scalar::F16 => {
            let wide = convert(b, matrix, Scalar::F32);
            let result = b.emit(draft.op, draft.ty.with_scalar(Scalar::F32), &[wide]);
            convert(b, result, Scalar::F16)
        }
        (Op::Determinant, &[matrix]) => minor(b, matrix, every_line(b.ty(matrix)), every_line(b.ty(matrix))),
        (Op::MatrixInverse, &[matrix]) => inverse(b, matrix),
        _ => return None,
    })
}

/// A float or a matrix of them, at another width.
fn convert(b: &mut Builder, value: Value, to: Scalar) -> Value {
    if !b.ty(value).is_matrix() {
        return b.convert(Op::FConvert, to, value);
    }
    tabulate(b, b.ty(value).with_scalar(to), |b, column, row| {
        let cell = cell(b, value, column, row);
        b.convert(Op::FConvert, to, cell)
    })
}

fn cell(b: &mut Builder, matrix: Value, column: u32, row: u32) -> Value {
    let column = b.extract(matrix, column);
    b.extract(column, row)
}

fn tabulate(b: &mut Builder, ty: Type, cell: impl Fn(&mut Builder, u32, u32) -> Value) -> Value {
    b.construct_with(ty, |b, column| b.construct_with(ty.column(), |b, row| cell(b, column, row)))
}

fn transform(b: &mut Builder, matrix: Value, vector: Value) -> Value {
    let ty = b.ty(matrix);
    b.construct_with(ty.column(), |b, row| {
        sum_of_products(b, ty.columns(), |b, column| [cell(b, matrix, column, row), b.extract(vector, column)])
    })
}

/// A bit for each column of a square matrix, and so for each row.
fn every_line(ty: Type) -> u32 {
    (1 << ty.columns()) - 1
}

/// The determinant of the chosen columns and rows, by cofactors. It expands along a column from the half of a 4x4
/// matrix that has fewer left, so that an inverse needs only twelve different 2x2 minors.
fn minor(b: &mut Builder, matrix: Value, columns: u32, rows: u32) -> Value {
    let column = if columns & 3 == 3 && columns != 15 { columns.ilog2() } else { columns.trailing_zeros() };
    if columns.is_power_of_two() {
        return cell(b, matrix, column, rows.trailing_zeros());
    }
    let mut is_negative = (columns & ((1 << column) - 1)).count_ones() % 2 == 1;
    let mut sum = None;
    for row in (0..4).filter(|row| rows >> row & 1 != 0) {
        let cell = cell(b, matrix, column, row);
        let factor = if is_negative { b.unary(Op::FNeg, cell) } else { cell };
        let rest = minor(b, matrix, columns ^ 1 << column, rows ^ 1 << row);
        sum = Some(if let Some(sum) = sum { b.mul_add(factor, rest, sum) } else { b.mul(factor, rest) });
        is_negative = !is_negative;
    }
    sum.expect("as many rows as columns")
}

fn inverse(b: &mut Builder, matrix: Value) -> Value {
    let ty = b.ty(matrix);
    let every = every_line(ty);
    let determinant = minor(b, matrix, every, every);
    let reciprocal = b.unary(Op::Reciprocal, determinant);
    let factors = [reciprocal, b.unary(Op::FNeg, reciprocal)];
    tabulate(b, ty, |b, column, row| {
        let minor = minor(b, matrix, every ^ 1 << row, every ^ 1 << column);
        b.mul(minor, factors[(column + row) as usize % 2])
    })
}
