//! What atomic instructions compute, in LDS and in memory alike.

use super::{low_mask, sign_extend};
use crate::Mode;
use crate::float::Float;

/// The old value, the instruction's data, and its second data where it has one.
type Integer = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy)]
enum Operation {
    Integer(Integer),
    Signed(fn(i64, i64) -> i64),
    FloatAdd,
    FloatMin,
    FloatMax,
    FloatCompareSwap,
}

#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    operation: Operation,
    /// 4 or 8.
    pub bytes: usize,
}

impl Atomic {
    /// From the words of a mnemonic, such as `max` and `i32`.
    pub fn new(name: &str, ty: &str) -> Option<Self> {
        let operation = match (name, ty.get(..1)?) {
            ("add", "f") => Operation::FloatAdd,
            ("min", "f") => Operation::FloatMin,
            ("max", "f") => Operation::FloatMax,
            ("cmpswap", "f") => Operation::FloatCompareSwap,
            ("min", "i") => Operation::Signed(i64::min),
            ("max", "i") => Operation::Signed(i64::max),
            _ => Operation::Integer(integer(name)?),
        };
        Some(Self { operation, bytes: if ty.ends_with("64") { 8 } else { 4 } })
    }

    /// In memory, though not in LDS, this flushes denormals whatever the mode.
    pub fn is_float_add(self) -> bool {
        matches!(self.operation, Operation::FloatAdd)
    }

    /// The new value. A compare-and-swap stores `data` if the old value equals `second`.
    pub fn apply(self, old: u64, data: u64, second: u64, mode: Mode) -> u64 {
        let bits = 8 * self.bytes as u32;
        let new = match self.operation {
            Operation::Integer(operation) => operation(old, data, second),
            Operation::Signed(operation) => operation(sign_extend(old, bits), sign_extend(data, bits)) as u64,
            _ if bits == 32 => self.apply_float::<f32>([old, data, second], mode),
            _ => self.apply_float::<f64>([old, data, second], mode),
        };
        new & low_mask(bits)
    }

    fn apply_float<F: Float>(self, raw: [u64; 3], mode: Mode) -> u64 {
        let flush = |value: F, flushes: bool| if flushes { value.flushed() } else { value };
        let [old, data, second] = raw.map(|bits| flush(F::from_raw(bits), mode.flushes_inputs(F::BITS)));
        let order = data.wide().total_cmp(&old.wide());
        let takes_data = match self.operation {
            Operation::FloatAdd => return flush(old + data, mode.flushes_results(F::BITS)).raw(),
            Operation::FloatCompareSwap => old == second,
            _ if old.is_signalling() => return old.quieted().raw(),
            _ if data.is_signalling() => return data.quieted().raw(),
            _ if old.is_nan() || data.is_nan() => old.is_nan(),
            Operation::FloatMin => order.is_lt(),
            _ => order.is_gt(),
        };
        raw[usize::from(takes_data)]
    }
}

fn integer(name: &str) -> Option<Integer> {
    Some(match name {
        "swap" => |_, data, _| data,
        "cmpswap" => |old, data, expected| if old == expected { data } else { old },
        "add" => |old, data, _| old.wrapping_add(data),
        "sub" => |old, data, _| old.wrapping_sub(data),
        "rsub" => |old, data, _| data.wrapping_sub(old),
        "csub" => |old, data, _| old.saturating_sub(data),
        "min" => |old, data, _| old.min(data),
        "max" => |old, data, _| old.max(data),
        "and" => |old, data, _| old & data,
        "or" => |old, data, _| old | data,
        "xor" => |old, data, _| old ^ data,
        "mskor" => |old, mask, bits| old & !mask | bits,
        "inc" => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        "dec" => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        "wrap" => |old, data, second| if old >= data { old - data } else { old + second },
        _ => return None,
    })
}
