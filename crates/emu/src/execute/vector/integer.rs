//! Vector integer arithmetic and bit operations.

use super::kernel::{Kernel, Value, binary, flagged, lanewise, ternary, unary};

/// What 16- and 32-bit opcodes share, signed or not. `clamp` makes a sum saturate.
macro_rules! arithmetic {
    ($ty:ty, $stem:expr, $clamp:expr) => {
        match ($stem, $clamp) {
            ("add" | "add_nc", false) => Some(binary(<$ty>::wrapping_add)),
            ("add" | "add_nc", true) => Some(binary(<$ty>::saturating_add)),
            ("sub" | "sub_nc", false) => Some(binary(<$ty>::wrapping_sub)),
            ("sub" | "sub_nc", true) => Some(binary(<$ty>::saturating_sub)),
            ("subrev", false) => Some(binary(|a: $ty, b: $ty| b.wrapping_sub(a))),
            ("subrev", true) => Some(binary(|a: $ty, b: $ty| b.saturating_sub(a))),
            ("mad", _) => {
                let (least, most) = if $clamp { (<$ty>::MIN.into(), <$ty>::MAX.into()) } else { (i64::MIN, i64::MAX) };
                Some(ternary(move |a: $ty, b: $ty, c: $ty| {
                    i64::from(a).wrapping_mul(b.into()).wrapping_add(c.into()).clamp(least, most) as $ty
                }))
            }
            (stem, _) => ordering::<$ty>(stem),
        }
    };
}

macro_rules! bitwise {
    ($ty:ty, $stem:expr) => {
        match $stem {
            "mov" => Some(unary(|a: $ty| a)),
            "cndmask" => Some(lanewise(|a: $ty, b: $ty, (), lane| if lane.flag { b } else { a }).reading_flags()),
            "not" => Some(unary(|a: $ty| !a)),
            "and" => Some(binary(|a: $ty, b: $ty| a & b)),
            "or" => Some(binary(|a: $ty, b: $ty| a | b)),
            "xor" => Some(binary(|a: $ty, b: $ty| a ^ b)),
            "lshlrev" => Some(binary(|count: $ty, a: $ty| a.wrapping_shl(count.into()))),
            "lshrrev" => Some(binary(|count: $ty, a: $ty| a.wrapping_shr(count.into()))),
            _ => None,
        }
    };
}

pub(super) fn kernel(stem: &str, ty: &str, clamp: bool) -> Option<Kernel> {
    let shared = match ty {
        "i16" => arithmetic!(i16, stem, clamp),
        "u16" => arithmetic!(u16, stem, clamp),
        "i32" => arithmetic!(i32, stem, clamp),
        "u32" => arithmetic!(u32, stem, clamp),
        "b16" => bitwise!(u16, stem),
        "b32" => bitwise!(u32, stem),
        _ => None,
    };
    shared.or_else(|| sum(stem, clamp)).or_else(|| product(stem, ty, clamp)).or_else(|| bits(stem, ty))
}

fn ordering<T: Value + Ord>(stem: &str) -> Option<Kernel> {
    Some(match stem {
        "min" => binary(T::min),
        "max" => binary(T::max),
        "min3" => ternary(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => ternary(|a: T, b: T, c: T| a.max(b).max(c)),
        "minmax" => ternary(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => ternary(|a: T, b: T, c: T| a.max(b).min(c)),
        "med3" => ternary(|a: T, b: T, c: T| a.max(b).min(c).max(a.min(b))),
        _ => return None,
    })
}

fn sum(stem: &str, clamp: bool) -> Option<Kernel> {
    let add = move |a: u32, b: u32, carry: bool| {
        let (sum, carry) = a.carrying_add(b, carry);
        (if clamp && carry { u32::MAX } else { sum }, carry)
    };
    let sub = move |a: u32, b: u32, borrow: bool| {
        let (difference, borrow) = a.borrowing_sub(b, borrow);
        (if clamp && borrow { 0 } else { difference }, borrow)
    };
    let accumulate = move |total: u32, c: u32| add(total, c, false).0;
    Some(match stem {
        "subrev_nc" => binary(move |a, b| sub(b, a, false).0),
        "add_co" => flagged(move |a, b, (), _| add(a, b, false)),
        "sub_co" => flagged(move |a, b, (), _| sub(a, b, false)),
        "subrev_co" => flagged(move |a, b, (), _| sub(b, a, false)),
        "add_co_ci" => flagged(move |a, b, (), lane| add(a, b, lane.flag)).reading_flags(),
        "sub_co_ci" => flagged(move |a, b, (), lane| sub(a, b, lane.flag)).reading_flags(),
        "subrev_co_ci" => flagged(move |a, b, (), lane| sub(b, a, lane.flag)).reading_flags(),
        "add3" => ternary(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad" => ternary(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "lshl_add" => ternary(|a: u32, count: u32, c: u32| a.wrapping_shl(count).wrapping_add(c)),
        "add_lshl" => ternary(|a: u32, b: u32, count: u32| a.wrapping_add(b).wrapping_shl(count)),
        "sad_hi" => ternary(move |a, b, c| accumulate(distances(a, b, 8, false) << 16, c)),
        "msad" => ternary(move |a, b, c| accumulate(distances(a, b, 8, true), c)),
        "lerp" => ternary(|a: u32, b: u32, c: u32| {
            let average = |shift: u32| ((a >> shift & 255) + (b >> shift & 255) + (c >> shift & 1)) >> 1 << shift;
            [0, 8, 16, 24].map(average).iter().sum::<u32>()
        }),
        _ => return None,
    })
}

/// The sum of the distances between packed fields. A masked sum skips the fields where `b` is zero.
fn distances(a: u32, b: u32, bits: u32, is_masked: bool) -> u32 {
    let fields =
        (0..32).step_by(bits as usize).map(|shift| [a, b].map(|value| value >> shift & u32::MAX >> (32 - bits)));
    fields.filter(|&[_, b]| !is_masked || b != 0).map(|[a, b]| a.abs_diff(b)).sum()
}

fn product(stem: &str, ty: &str, clamp: bool) -> Option<Kernel> {
    let i24 = |a: i32| i64::from(a << 8 >> 8);
    let u24 = |a: u32| u64::from(a & 0xff_ffff);
    let signed = move |exact: i64| if clamp { exact.clamp(i32::MIN.into(), i32::MAX.into()) } else { exact } as i32;
    let unsigned = move |exact: u64| if clamp { exact.min(u32::MAX.into()) } else { exact } as u32;
    Some(match (stem, ty) {
        ("mul_lo", "u16") if clamp => binary(u16::saturating_mul),
        ("mul_lo", "u16") => binary(u16::wrapping_mul),
        ("mul_lo", "u32" | "i32") => binary(u32::wrapping_mul),
        ("mul_hi", "u32") => binary(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        ("mul_hi", "i32") => binary(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        ("mul_i32", "i24") => binary(move |a, b| signed(i24(a) * i24(b))),
        ("mul_u32", "u24") => binary(move |a, b| unsigned(u24(a) * u24(b))),
        ("mul_hi_i32", "i24") => binary(move |a, b| ((i24(a) * i24(b)) >> 32) as i32),
        ("mul_hi_u32", "u24") => binary(move |a, b| ((u24(a) * u24(b)) >> 32) as u32),
        ("mad_i32", "i24") => ternary(move |a, b, c: i32| signed(i24(a) * i24(b) + i64::from(c))),
        ("mad_u32", "u24") => ternary(move |a, b, c: u32| unsigned(u24(a) * u24(b) + u64::from(c))),
        ("mad_i32", "i16") => ternary(move |a: i16, b: i16, c: i32| signed(i64::from(a) * i64::from(b) + i64::from(c))),
        ("mad_u32", "u16") => {
            ternary(move |a: u16, b: u16, c: u32| unsigned(u64::from(a) * u64::from(b) + u64::from(c)))
        }
        ("mad_u64", "u32") => flagged(move |a: u32, b: u32, c: u64, _| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        // The flag is bit 64 of the exact sum.
        ("mad_i64", "i32") => flagged(move |a: i32, b: i32, c: i64, _| {
            let product = i64::from(a) * i64::from(b);
            (if clamp { product.saturating_add(c) } else { product.wrapping_add(c) }, product.saturating_add(c) < 0)
        }),
        ("sad", "u8" | "u16" | "u32") => {
            let bits = ty[1..].parse().ok()?;
            ternary(move |a, b, c: u32| unsigned(u64::from(distances(a, b, bits, false)) + u64::from(c)))
        }
        _ => return None,
    })
}

fn bits(stem: &str, ty: &str) -> Option<Kernel> {
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let mask = |width: u32| 1u32.wrapping_shl(width) - 1;
    let found = |position: u32| if position == 32 { u32::MAX } else { position };
    let count_below = |bits: u32, lanes: u64, base: u32| (bits & lanes as u32).count_ones().wrapping_add(base);
    Some(match (stem, ty) {
        ("xnor", "b32") => binary(|a: u32, b: u32| !(a ^ b)),
        ("xor3", "b32") => ternary(|a: u32, b: u32, c: u32| a ^ b ^ c),
        ("or3", "b32") => ternary(|a: u32, b: u32, c: u32| a | b | c),
        ("and_or", "b32") => ternary(|a: u32, b: u32, c: u32| a & b | c),
        ("lshl_or", "b32") => ternary(|a: u32, count: u32, c: u32| a.wrapping_shl(count) | c),
        ("ashrrev", "i16") => binary(|count: u16, a: i16| a.wrapping_shr(count.into())),
        ("ashrrev", "i32") => binary(|count: u32, a: i32| a.wrapping_shr(count)),
        ("ashrrev", "i64") => binary(|count: u32, a: i64| a.wrapping_shr(count)),
        ("lshlrev", "b64") => binary(|count: u32, a: u64| a.wrapping_shl(count)),
        ("lshrrev", "b64") => binary(|count: u32, a: u64| a.wrapping_shr(count)),
        ("lshl", "b32") => binary(u32::wrapping_shl),
        ("lshr", "b32") => binary(u32::wrapping_shr),
        ("ashr", "i32") => binary(i32::wrapping_shr),
        ("lshl", "b64") => binary(u64::wrapping_shl),
        ("lshr", "b64") => binary(u64::wrapping_shr),
        ("ashr", "i64") => binary(i64::wrapping_shr),
        ("alignbit", "b32") => ternary(move |a, b, count: u32| (joined(a, b) >> (count & 31)) as u32),
        ("alignbyte", "b32") => ternary(move |a, b, count: u32| (joined(a, b) >> (count % 4 * 8)) as u32),
        ("bfe", "u32") => ternary(move |a: u32, start: u32, width: u32| a.wrapping_shr(start) & mask(width)),
        ("bfe", "i32") => ternary(|a: i32, start: u32, width: u32| match width % 32 {
            0 => 0,
            width => a.wrapping_shr(start) << (32 - width) >> (32 - width),
        }),
        ("bfi", "b32") => ternary(|mask: u32, ones: u32, zeros: u32| mask & ones | !mask & zeros),
        ("bfm", "b32") => binary(move |width: u32, start: u32| mask(width).wrapping_shl(start)),
        ("bfrev", "b32") => unary(u32::reverse_bits),
        ("clz_i32", "u32") => unary(move |a: u32| found(a.leading_zeros())),
        ("ctz_i32", "b32") => unary(move |a: u32| found(a.trailing_zeros())),
        ("cls", "i32") => unary(move |a: i32| found((a ^ a >> 31).leading_zeros())),
        ("bcnt_u32", "b32") => binary(move |a, base| count_below(a, u64::MAX, base)),
        ("mbcnt_lo_u32", "b32") => lanewise(move |a, base, (), lane| count_below(a, (1 << lane.index) - 1, base)),
        ("mbcnt_hi_u32", "b32") => {
            lanewise(move |a, base, (), lane| count_below(a, ((1 << lane.index) - 1) >> 32, base))
        }
        ("perm", "b32") => ternary(move |a, b, selects: u32| {
            u32::from_le_bytes(selects.to_le_bytes().map(|select| pick_byte(joined(a, b), select)))
        }),
        ("sat_pk_u8", "i16") => {
            unary(|a: u32| u16::from_le_bytes([a as i16, (a >> 16) as i16].map(|half| half.clamp(0, 255) as u8)))
        }
        _ => return None,
    })
}

/// One of the eight bytes, the sign of one of the four words, zero, or all ones.
fn pick_byte(bytes: u64, select: u8) -> u8 {
    match select {
        0..8 => (bytes >> (8 * select)) as u8,
        8..12 => ((bytes >> (16 * (select - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xff,
    }
}
