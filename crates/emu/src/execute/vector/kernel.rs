//! Turns the meaning of an opcode for one lane, a closure, into a loop over the wave.
//!
//! The closure's Rust types say how the operands are read: their width, and whether they are floats.

use half::f16;

use crate::execute::source::Kind;
use crate::float::{Exact, Float};
use crate::{Lanes, Mode, Rounding};

/// Half a wave64, which is also how the hardware issues it.
pub(super) type Half = [u32; 32];

/// The low and the high dwords of an operand.
pub(super) type Values = [Lanes; 2];

/// Working space for one opcode.
#[repr(align(64))]
pub(crate) struct Pass {
    /// Holds the sources that cannot be read in place.
    pub(super) sources: [Values; 3],
    pub(super) result: Values,
}

impl Default for Pass {
    fn default() -> Self {
        Self { sources: [[[0; 64]; 2]; 3], result: [[0; 64]; 2] }
    }
}

/// How much of a wave to work on. Loops of a fixed 32 lanes compile to straight vector code.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    has_upper_half: bool,
}

impl Extent {
    #[inline]
    pub fn of(exec: u64) -> Self {
        Self { has_upper_half: exec >> 32 != 0 }
    }

    #[inline]
    pub fn halves(self, lanes: &Lanes) -> &[Half] {
        &lanes.as_chunks().0[..1 + usize::from(self.has_upper_half)]
    }

    #[inline]
    pub fn halves_mut(self, lanes: &mut Lanes) -> &mut [Half] {
        &mut lanes.as_chunks_mut().0[..1 + usize::from(self.has_upper_half)]
    }

    #[inline]
    pub fn update(self, lanes: &mut Lanes, change: impl Fn(u32) -> u32) {
        for half in self.halves_mut(lanes) {
            half.iter_mut().for_each(|value| *value = change(*value));
        }
    }

    #[inline]
    pub fn copy(self, from: &Lanes, to: &mut Lanes) {
        to[..32].copy_from_slice(&from[..32]);
        if self.has_upper_half {
            to[32..].copy_from_slice(&from[32..]);
        }
    }
}

pub(super) struct Inputs<'a> {
    pub sources: [[&'a Lanes; 2]; 3],
    /// Carries or conditions.
    pub flags: u64,
    pub extent: Extent,
    pub mode: Mode,
}

/// Bit `n` for lane `n`: a table vectorises where a variable shift does not.
pub(super) const LANE_BITS: Half = {
    let mut bits = [1; 32];
    let mut lane = 1;
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub index: u32,
    pub flag: bool,
    pub mode: Mode,
}

pub(super) trait Value: Copy + 'static {
    const KIND: Kind;
    fn load(low: u32, high: u32) -> Self;
    fn store(self) -> u64;
}

macro_rules! values {
    ($($ty:ty: $kind:ident, |$bits:ident| $load:expr, |$value:ident| $store:expr;)*) => {$(
        impl Value for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn load(low: u32, high: u32) -> Self {
                let $bits = u64::from(low) | u64::from(high) << 32;
                $load
            }

            #[inline]
            fn store(self) -> u64 {
                let $value = self;
                $store
            }
        }
    )*};
}

values! {
    (): Absent, |_bits| (), |_value| 0;
    u16: B16, |bits| bits as u16, |value| value.into();
    i16: B16, |bits| bits as i16, |value| (value as u16).into();
    u32: B32, |bits| bits as u32, |value| value.into();
    i32: B32, |bits| bits as i32, |value| (value as u32).into();
    u64: U64, |bits| bits, |value| value;
    i64: I64, |bits| bits as i64, |value| value as u64;
    f16: F16, |bits| Self::from_raw(bits), |value| value.raw();
    f32: F32, |bits| Self::from_raw(bits), |value| value.raw();
    f64: F64, |bits| Self::from_raw(bits), |value| value.raw();
    [f16; 2]: F16Pair, |bits| [f16::from_raw(bits), f16::from_raw(bits >> 16)], |pair| pair[0].raw() | pair[1].raw() << 16;
}

/// Returns the flags that go out.
type Run = Box<dyn Fn(&Inputs, &mut Values) -> u64 + Send + Sync>;

/// What an opcode does with denormal operands and results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Denormals {
    ByMode,
    KeepsInputs,
    Flushes,
}

pub(super) struct Kernel {
    pub sources: [Kind; 3],
    pub result: Kind,
    pub reads_flags: bool,
    pub denormals: Denormals,
    run: Run,
    /// A slower loop that follows any rounding mode.
    directed: Option<Run>,
}

impl Kernel {
    #[inline]
    pub fn run(&self, inputs: &Inputs, result: &mut Values) -> u64 {
        let (bits, mode) = (self.result.bits(), inputs.mode);
        match &self.directed {
            Some(directed) if mode.rounding(bits) != Rounding::NearestEven || bits == 16 && mode.saturates_f16() => {
                directed(inputs, result)
            }
            _ => (self.run)(inputs, result),
        }
    }

    pub fn reading_flags(self) -> Self {
        Self { reads_flags: true, ..self }
    }

    pub fn with_denormals(self, denormals: Denormals) -> Self {
        Self { denormals, ..self }
    }

    /// Takes `directed` in place of this kernel under any mode but the default one.
    pub fn or_directed(self, directed: Kernel) -> Self {
        Self { directed: Some(directed.run), ..self }
    }
}

pub(super) trait Function: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Function for T {}

/// The general form: three sources and the lane in, a result and a flag out.
pub(super) fn flagged<A: Value, B: Value, C: Value, R: Value>(
    function: impl Fn(A, B, C, Lane) -> (R, bool) + Function,
) -> Kernel {
    let run = move |inputs: &Inputs, results: &mut Values| {
        let [a, b, c] = inputs.sources;
        let mut all_flags = 0;
        for half in 0..inputs.extent.halves(a[0]).len() {
            let (flags_in, mut flags) = ((inputs.flags >> (32 * half)) as u32, 0);
            for (i, bit) in (0..32).map(|lane| (32 * half + lane, LANE_BITS[lane])) {
                let lane = Lane { index: i as u32, flag: flags_in & bit != 0, mode: inputs.mode };
                let (result, flag) =
                    function(A::load(a[0][i], a[1][i]), B::load(b[0][i], b[1][i]), C::load(c[0][i], c[1][i]), lane);
                flags |= if flag { bit } else { 0 };
                if R::KIND != Kind::Absent {
                    results[0][i] = result.store() as u32;
                }
                if matches!(R::KIND, Kind::U64 | Kind::I64 | Kind::F64) {
                    results[1][i] = (result.store() >> 32) as u32;
                }
            }
            all_flags |= u64::from(flags) << (32 * half);
        }
        all_flags
    };
    Kernel {
        sources: [A::KIND, B::KIND, C::KIND],
        result: R::KIND,
        reads_flags: false,
        denormals: Denormals::ByMode,
        run: Box::new(run),
        directed: None,
    }
}

pub(super) fn lanewise<A: Value, B: Value, C: Value, R: Value>(f: impl Fn(A, B, C, Lane) -> R + Function) -> Kernel {
    flagged(move |a, b, c, lane| (f(a, b, c, lane), false))
}

pub(super) fn unary<A: Value, R: Value>(f: impl Fn(A) -> R + Function) -> Kernel {
    flagged(move |a, (), (), _| (f(a), false))
}

pub(super) fn binary<A: Value, B: Value, R: Value>(f: impl Fn(A, B) -> R + Function) -> Kernel {
    flagged(move |a, b, (), _| (f(a, b), false))
}

pub(super) fn ternary<A: Value, B: Value, C: Value, R: Value>(f: impl Fn(A, B, C) -> R + Function) -> Kernel {
    flagged(move |a, b, c, _| (f(a, b, c), false))
}

/// A kernel that rounds an exact value as the mode says.
pub(super) fn rounded<A: Value, B: Value, C: Value, R: Value + Float>(exact: fn(A, B, C) -> Exact) -> Kernel {
    lanewise(move |a, b, c, lane| round::<R>(exact(a, b, c), lane.mode))
}

pub(super) fn round<F: Float>(exact: Exact, mode: Mode) -> F {
    let result: F = exact.round(mode.rounding(F::BITS));
    let saturates = F::BITS == 16 && mode.saturates_f16() && exact.is_finite() && result.wide().is_infinite();
    F::from_raw(result.raw() - u64::from(saturates))
}
