//! Vector comparisons.

use half::f16;

use super::kernel::{Denormals, Kernel, Value, flagged};
use crate::float::Float;

/// The relations in opcode order. The bits of an index accept less, equal, greater and unordered.
const RELATIONS: [&str; 16] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"];

pub(super) fn kernel(relation: &str, ty: &str) -> Option<Kernel> {
    if relation == "class" {
        return Some(match ty {
            "f16" => class::<f16>(),
            "f32" => class::<f32>(),
            _ => class::<f64>(),
        });
    }
    let accepted = RELATIONS.iter().position(|&name| name == if relation == "ne" { "lg" } else { relation })?;
    let kernel: fn(usize) -> Kernel = match ty {
        "f16" => compare::<f16>,
        "f32" => compare::<f32>,
        "f64" => compare::<f64>,
        "i16" => compare::<i16>,
        "u16" => compare::<u16>,
        "i32" => compare::<i32>,
        "u32" => compare::<u32>,
        "i64" => compare::<i64>,
        "u64" => compare::<u64>,
        _ => return None,
    };
    Some(kernel(accepted))
}

fn compare<T: Value + PartialOrd>(accepted: usize) -> Kernel {
    let [if_less, if_equal, if_greater, if_unordered] = [1, 2, 4, 8].map(|bit| accepted & bit != 0);
    flagged(move |a: T, b: T, (), _| {
        let (less, equal, greater) = (a < b, a == b, a > b);
        ((), less & if_less | equal & if_equal | greater & if_greater | !(less | equal | greater) & if_unordered)
    })
}

/// The mask's bits are the two kinds of NaN, then the classes from minus infinity to plus infinity.
fn class<F: Float + Value>() -> Kernel {
    let kernel = flagged(|value: F, mask: u16, (), _| {
        let size = match value.raw() & !F::SIGN {
            0 => 0,
            _ if value.biased_exponent() == 0 => 1,
            magnitude if magnitude < F::INFINITY => 2,
            _ => 3,
        };
        let class = match value.is_nan() {
            true => u32::from(!value.is_signalling()),
            false if value.has_sign() => 5 - size,
            false => 6 + size,
        };
        ((), mask >> class & 1 == 1)
    });
    kernel.with_denormals(Denormals::KeepsInputs)
}
