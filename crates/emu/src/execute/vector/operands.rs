//! What happens to a value on its way into the vector ALU and out of it.

use half::f16;
use wavesmith_amdgpu_isa::{Dpp, Operand};

use super::kernel::{Denormals, Extent, LANE_BITS, Value, Values};
use crate::execute::lanes::dpp_source;
use crate::execute::source::{Kind, Scalar};
use crate::execute::vgpr;
use crate::float::Float;
use crate::{Lanes, Mode, Wave};

/// A byte or a word of a register, or all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Part {
    shift: u32,
    bits: u32,
}

impl Part {
    pub const WHOLE: Self = Self { shift: 0, bits: 32 };

    pub fn half(is_high: bool) -> Self {
        Self { shift: if is_high { 16 } else { 0 }, bits: 16 }
    }

    pub fn sdwa(select: u8) -> Option<Self> {
        match select {
            0..=3 => Some(Self { shift: 8 * u32::from(select), bits: 8 }),
            4 | 5 => Some(Self::half(select == 5)),
            6 => Some(Self::WHOLE),
            _ => None,
        }
    }

    /// The value in the low `bits`, extended.
    #[inline]
    fn extend(self, value: u32, signed: bool) -> u32 {
        let rest = 32 - self.bits;
        if signed { ((value << rest) as i32 >> rest) as u32 } else { value << rest >> rest }
    }
}

/// Which lane each lane reads.
pub(super) struct Gather {
    from: [Option<u8>; 64],
    fetch_inactive: bool,
    /// A lane with nothing to read takes zero, rather than sitting the instruction out.
    zero_fill: bool,
    /// The lanes that may write.
    enabled: u64,
}

impl Gather {
    pub fn dpp(dpp: Dpp) -> Option<Self> {
        dpp_source(dpp, 0)?;
        let is_enabled = |lane: &u32| dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 == 1;
        Some(Self {
            from: std::array::from_fn(|lane| dpp_source(dpp, lane).flatten().map(|from| from as u8)),
            fetch_inactive: dpp.fetch_inactive,
            zero_fill: dpp.zero_fill,
            enabled: (0..64).filter(is_enabled).map(|lane| 1 << lane).sum(),
        })
    }

    pub fn dpp8([low, middle, high]: [u8; 3], fetch_inactive: bool) -> Self {
        let selects = u32::from_le_bytes([low, middle, high, 0]) as usize;
        let from = std::array::from_fn(|lane| Some((lane & !7 | selects >> (lane % 8 * 3) & 7) as u8));
        Self { from, fetch_inactive, zero_fill: true, enabled: u64::MAX }
    }

    /// One lane of each quad, on or off.
    pub fn quad(member: u8) -> Self {
        let from = std::array::from_fn(|lane| Some(lane as u8 & !3 | member));
        Self { from, fetch_inactive: true, zero_fill: true, enabled: u64::MAX }
    }

    /// Returns the lanes that may write.
    fn apply(&self, values: &mut Lanes, exec: u64) -> u64 {
        let source = *values;
        let readable = if self.fetch_inactive { u64::MAX } else { exec };
        let mut starved = 0;
        for lane in crate::set_bits(exec) {
            let from = self.from[lane].filter(|from| readable >> from & 1 == 1);
            values[lane] = from.map_or(0, |from| source[usize::from(from % 64)]);
            starved |= u64::from(from.is_none()) << lane;
        }
        self.enabled & if self.zero_fill { u64::MAX } else { !starved }
    }
}

enum Origin {
    Vector(usize),
    Scalar(Scalar),
}

/// How to get a plain 32-bit source without copying it.
enum Shortcut {
    None,
    Register(usize),
    UnlessDenormal(usize),
    Constant(Box<Lanes>),
}

pub(super) struct Source {
    origin: Origin,
    kind: Kind,
    denormals: Denormals,
    pub gather: Option<Gather>,
    pub part: Part,
    pub extends_sign: bool,
    /// For a pair of 16-bit values, whether each comes from the high half.
    pub halves: Option<[bool; 2]>,
    /// Sign bits to clear, and then to flip.
    pub cleared: u32,
    pub flipped: u32,
    /// Converts a 16-bit float to 32 bits.
    pub widens: bool,
    shortcut: Shortcut,
}

impl Source {
    pub fn new(operand: Operand, kind: Kind, literal: u32, denormals: Denormals) -> Option<Self> {
        let origin = match vgpr(operand) {
            Some(register) => Origin::Vector(register),
            None => Origin::Scalar(Scalar::new(operand, kind, literal)?),
        };
        Some(Self {
            origin,
            kind,
            denormals,
            gather: None,
            part: Part::WHOLE,
            extends_sign: false,
            halves: None,
            cleared: 0,
            flipped: 0,
            widens: false,
            shortcut: Shortcut::None,
        })
    }

    pub fn set_signs(&mut self, absolute: bool, negate: bool) {
        let sign = match self.kind {
            Kind::B16 | Kind::F16 => 0x8000,
            Kind::F16Pair => 0x8000_8000,
            _ => 0x8000_0000,
        };
        self.cleared = if absolute { sign } else { 0 };
        self.flipped = if negate { sign } else { 0 };
    }

    /// Readies the source once its public fields are set.
    pub fn finish(mut self) -> Self {
        let is_rearranged = self.gather.is_some() || self.part != Part::WHOLE || self.halves.is_some();
        let is_plain = !is_rearranged && self.cleared | self.flipped == 0 && !self.widens && self.kind.bits() == 32;
        self.shortcut = match self.origin {
            Origin::Vector(register) if is_plain && self.kind == Kind::F32 => Shortcut::UnlessDenormal(register),
            Origin::Vector(register) if is_plain => Shortcut::Register(register),
            Origin::Scalar(Scalar::Constant(value)) if is_plain => {
                let is_denormal = self.kind == Kind::F32 && f32::from_raw(value).is_subnormal();
                if is_denormal { Shortcut::None } else { Shortcut::Constant(Box::new([value as u32; 64])) }
            }
            _ => Shortcut::None,
        };
        self
    }

    #[inline]
    fn flushes(&self, mode: Mode, bits: u32) -> bool {
        self.denormals == Denormals::Flushes || self.denormals == Denormals::ByMode && mode.flushes_inputs(bits)
    }

    /// The values, in place if nothing changes them and else in `spare`. Lanes that get none leave `enabled`.
    #[inline(always)]
    pub fn fetch<'a>(
        &'a self,
        wave: &'a Wave,
        extent: Extent,
        spare: &'a mut Values,
        enabled: &mut u64,
    ) -> [&'a Lanes; 2] {
        let needs_flush = |index: usize| {
            *enabled & !wave.flushed_lanes[index % 256] != 0
                && self.flushes(wave.mode, 32)
                && has_denormal(&wave.vgprs[index], extent)
        };
        match self.shortcut {
            Shortcut::Register(index) => [&wave.vgprs[index]; 2],
            Shortcut::UnlessDenormal(index) if !needs_flush(index) => [&wave.vgprs[index]; 2],
            Shortcut::Constant(ref values) => [values; 2],
            _ => {
                *enabled &= self.compute(wave, extent, spare);
                spare.each_ref()
            }
        }
    }

    /// Returns the lanes that have a value.
    fn compute(&self, wave: &Wave, extent: Extent, values: &mut Values) -> u64 {
        let is_wide = self.kind.bits() == 64;
        for (dword, values) in values.iter_mut().enumerate().take(1 + usize::from(is_wide)) {
            match self.origin {
                Origin::Vector(first) => extent.copy(&wave.vgprs[first + dword], values),
                Origin::Scalar(scalar) => {
                    let value = (scalar.read(wave) >> (32 * dword)) as u32;
                    extent.update(values, |_| value);
                }
            }
        }
        let enabled = self.gather.as_ref().map_or(u64::MAX, |gather| gather.apply(&mut values[0], wave.exec()));
        if self.part != Part::WHOLE {
            extent.update(&mut values[0], |value| self.part.extend(value >> self.part.shift, self.extends_sign));
        }
        if let Some(halves) = self.halves {
            let [low, high] = halves.map(|is_high| Part::half(is_high).shift);
            extent.update(&mut values[0], |value| value >> low & 0xffff | value >> high << 16);
        }
        if self.cleared | self.flipped != 0 {
            extent.update(&mut values[usize::from(is_wide)], |value| value & !self.cleared ^ self.flipped);
        }
        if self.flushes(wave.mode, self.kind.bits()) {
            flush(self.kind, extent, values);
        }
        if self.widens {
            extent.update(&mut values[0], |value| f16::from_bits(value as u16).to_f32().to_bits());
        }
        enabled
    }
}

#[inline]
fn has_denormal(lanes: &Lanes, extent: Extent) -> bool {
    // Adding the largest integer takes zero to the top of the signed range, and denormals to the bottom.
    let is_denormal = |value: u32| (((value & 0x7fff_ffff) + 0x7fff_ffff) as i32) < i32::MIN + 0x7f_ffff;
    let mut any = 0;
    for half in extent.halves(lanes) {
        any = half.iter().fold(any, |any, &value| any | -i32::from(is_denormal(value)));
    }
    any != 0
}

#[inline]
fn update_floats<F: Float + Value>(extent: Extent, [low, high]: &mut Values, change: impl Fn(F) -> F) {
    if F::BITS < 64 {
        return extent.update(low, |value| change(F::load(value, 0)).raw() as u32);
    }
    for (low, high) in extent.halves_mut(low).as_flattened_mut().iter_mut().zip(high) {
        let bits = change(F::load(*low, *high)).raw();
        (*low, *high) = (bits as u32, (bits >> 32) as u32);
    }
}

#[inline]
fn flush(kind: Kind, extent: Extent, values: &mut Values) {
    match kind {
        Kind::F16 => update_floats(extent, values, f16::flushed),
        Kind::F32 if has_denormal(&values[0], extent) => update_floats(extent, values, f32::flushed),
        Kind::F64 => update_floats(extent, values, f64::flushed),
        _ => {}
    }
}

/// What becomes of the bits of a register outside the part that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unused {
    Zero,
    Sign,
    Keep,
}

pub(super) struct Destination {
    pub register: usize,
    pub kind: Kind,
    pub part: Part,
    pub unused: Unused,
    pub omod: u8,
    pub clamp: bool,
    pub always_flushes: bool,
}

impl Destination {
    #[inline(always)]
    pub fn write(&self, wave: &mut Wave, enabled: u64, values: &mut Values) {
        let extent = Extent::of(enabled);
        let flushes = self.always_flushes || wave.mode.flushes_results(self.kind.bits());
        if self.kind.is_float() {
            self.finish_floats(wave.mode, flushes, extent, values);
        }
        let mut kept = 0;
        if self.part != Part::WHOLE {
            let place = |value| self.part.extend(value, self.unused == Unused::Sign) << self.part.shift;
            extent.update(&mut values[0], place);
            if self.unused == Unused::Keep {
                kept = !place(u32::MAX);
            }
        }
        let count = if self.kind.bits() == 64 { 2 } else { 1 };
        let flushed = if flushes && self.kind == Kind::F32 && self.part == Part::WHOLE { enabled } else { 0 };
        wave.flushed_lanes[self.register..][..count].iter_mut().for_each(|lanes| *lanes = *lanes & !enabled | flushed);
        for (register, values) in wave.vgprs[self.register..][..count].iter_mut().zip(values) {
            if kept == 0 && (enabled == u64::MAX || enabled == u32::MAX.into()) {
                extent.copy(values, register);
                continue;
            }
            let halves = extent.halves_mut(register).iter_mut().zip(extent.halves(values));
            for ((old, new), enabled) in halves.zip([enabled as u32, (enabled >> 32) as u32]) {
                for lane in 0..32 {
                    let kept = if enabled & LANE_BITS[lane] == 0 { u32::MAX } else { kept };
                    old[lane] = old[lane] & kept | new[lane] & !kept;
                }
            }
        }
    }

    /// The result as a scalar register takes it.
    pub fn first_lane(&self, mode: Mode, values: &mut Values) -> u32 {
        if self.kind.is_float() {
            self.finish_floats(
                mode,
                self.always_flushes || mode.flushes_results(self.kind.bits()),
                Extent::of(1),
                values,
            );
        }
        self.part.extend(values[0][0], false)
    }

    #[inline]
    fn finish_floats(&self, mode: Mode, flushes: bool, extent: Extent, values: &mut Values) {
        // The output modifier is ignored in IEEE mode, and where denormal results are kept.
        let omod = if flushes && !mode.is_ieee() { self.omod } else { 0 };
        if omod != 0 || self.clamp {
            match self.kind {
                Kind::F16 => self.scale_and_clamp::<f16>(omod, mode, extent, values),
                Kind::F32 => self.scale_and_clamp::<f32>(omod, mode, extent, values),
                _ => self.scale_and_clamp::<f64>(omod, mode, extent, values),
            }
        }
        if flushes {
            flush(self.kind, extent, values);
        }
    }

    fn scale_and_clamp<F: Float + Value>(&self, omod: u8, mode: Mode, extent: Extent, values: &mut Values) {
        let [zero, one] = [0.0, 1.0].map(F::nearest);
        if omod != 0 {
            let factor = F::nearest([1.0, 2.0, 4.0, 0.5][usize::from(omod & 3)]);
            update_floats(extent, values, |value: F| (value * factor).flushed() + zero);
        }
        if self.clamp {
            let keeps_nan = !mode.clamps_nan_to_zero();
            update_floats(extent, values, |value: F| match value {
                _ if value > one => one,
                _ if value > zero || keeps_nan && value.is_nan() => value,
                _ => zero,
            });
        }
    }
}
