//! What a scene must give on any device, and how exactly.
//!
//! The unoptimised IR is interpreted once plainly and several times with variations: other orders of invocations, other
//! undefined values, and inexact floats rounded other ways. An integer that they all agree on must match exactly. A float
//! may stray by a multiple of their spread. A number on which they differ widely comes from a race, from undefined
//! behaviour or from chaotic arithmetic, and is not checked.

use anyhow::{Result, bail};
use wavesmith::ir::interpret::{Options, Report};
use wavesmith::ir::{Scalar, Stage, eval};
use wavesmith_emu::format::Numeric;
use wavesmith_runner::{Interpreter, Work};

use super::scene::{Region, Scene, Shape};

/// For each subgroup.
const STEP_LIMIT: u64 = 60_000;
/// A float is not checked if its spread is more than this part of it.
const CHAOTIC: f64 = 0.01;
/// Floats that differ by less than this are equal.
const FLOOR: f64 = 1e-30;

/// The contents of each region of a scene.
pub type Contents = Vec<Vec<u8>>;

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The multiple of the spread.
    pub spreads: f64,
    /// A further part of the value itself.
    pub relative: f64,
    pub absolute: f64,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Number {
    Integer(u64),
    /// With the distance to the next value that its format holds.
    Float(f64, f64),
}

impl Number {
    fn is_finite(self) -> bool {
        !matches!(self, Self::Float(value, _) if !value.is_finite())
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Integer(bits) => write!(f, "{bits:#x}"),
            Self::Float(value, _) => write!(f, "{:e}", *value as f32),
        }
    }
}

fn float(value: f64, fraction_bits: i32, least_exponent: i32) -> Number {
    Number::Float(value, value.abs().max(2f64.powi(least_exponent)) * 2f64.powi(-fraction_bits))
}

impl Region {
    /// The bytes of each scalar or texel.
    fn elements(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let range = move |index: usize| match &self.shape {
            Shape::Buffer(cells) => cells.get(index).map(|cell| (cell.offset as usize, cell.ty.bytes() as usize)),
            Shape::Texels(format) => {
                Some((index * format.bytes(), format.bytes())).filter(|at| at.0 < self.bytes.len())
            }
        };
        (0..).map_while(range).map(|(start, length)| start..start + length)
    }

    fn decode(&self, element: usize, bytes: &[u8]) -> Vec<Number> {
        match &self.shape {
            Shape::Buffer(cells) => {
                let (ty, bits) =
                    (cells[element].ty, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                vec![match ty {
                    Scalar::F16 => float(eval::to_f64(ty, bits), 10, -14),
                    Scalar::F32 | Scalar::F64 => float(eval::to_f64(ty, bits), 23, -126),
                    _ => Number::Integer(bits),
                }]
            }
            Shape::Texels(format) => {
                let channel = |(word, width): (u32, u8)| match (f64::from(f32::from_bits(word)), format.numeric) {
                    _ if format.is_integer() => Number::Integer(word.into()),
                    (value, Numeric::Float) if width == 32 => float(value, 23, -126),
                    (value, Numeric::Float) => float(value, if width == 16 { 10 } else { i32::from(width) - 5 }, -14),
                    (value, _) => Number::Float(value, 2f64.powi(1 - i32::from(width))),
                };
                format.decode(bytes).into_iter().zip(format.widths).take(format.channels()).map(channel).collect()
            }
        }
    }
}

/// Runs the unoptimised IR.
pub fn interpret(scene: &Scene, subgroup_size: u32, variation: u64) -> Result<(Contents, Report)> {
    let mut job = scene.job.clone();
    if let (Work::Draw { draw, .. }, Stage::Vertex, 2..) = (&mut job.work, scene.stage, variation) {
        // Rasterisers snap and clip in their own ways, which moves edges a little.
        draw.viewport.origin = [0, 1].map(|bit| if variation >> bit & 1 == 0 { -1.0 / 256.0 } else { 1.0 / 256.0 });
    }
    let options = Options { subgroup_size, step_limit: STEP_LIMIT, variation };
    scene.play(|memory| Ok(Interpreter { options, optimize: false }.interpret(&job, memory)?))
}

#[derive(Clone)]
pub struct Expectation {
    pub reference: Contents,
    variants: Vec<Contents>,
    /// A device's results, if they are what is expected. The interpreter then says only how closely.
    pub baseline: Option<Contents>,
}

/// What is expected of one number.
struct Bound {
    value: Number,
    /// The interpreter's. Where a device gave another value, this one is right too.
    reference: Number,
    spread: f64,
}

impl Expectation {
    pub fn new(reference: Contents) -> Self {
        Self { reference, variants: Vec::new(), baseline: None }
    }

    /// Adds these variations, except those that stop early. Fails if they all do.
    pub fn vary(&mut self, scene: &Scene, subgroup_size: u32, variations: std::ops::Range<u64>) -> Result<()> {
        let (finished, stopped): (Vec<_>, Vec<_>) =
            variations.map(|variation| interpret(scene, subgroup_size, variation)).partition(Result::is_ok);
        let runs = if finished.is_empty() { stopped } else { finished };
        runs.into_iter().try_for_each(|run| run.map(|(contents, _)| self.variants.push(contents)))
    }

    /// Calls `each` for every number in which `contents` is not as expected, with its bound if it is checked.
    fn differences(
        &self,
        scene: &Scene,
        contents: &[&[u8]],
        mut each: impl FnMut(&Region, usize, Number, Option<Bound>),
    ) {
        let expected = self.baseline.as_ref().unwrap_or(&self.reference);
        for (index, region) in scene.regions.iter().enumerate().filter(|(at, _)| contents[*at] != expected[*at]) {
            for (element, range) in region.elements().enumerate() {
                if contents[index][range.clone()] == expected[index][range.clone()] {
                    continue;
                }
                let decode = |bytes: &[u8]| region.decode(element, &bytes[range.clone()]);
                let variants: Vec<_> = self.variants.iter().map(|variant| decode(&variant[index])).collect();
                let reference = decode(&self.reference[index]);
                let pairs = decode(contents[index]).into_iter().zip(decode(&expected[index])).enumerate();
                for (channel, (found, value)) in pairs.filter(|(_, (found, value))| found != value) {
                    let spread = spread(reference[channel], variants.iter().map(|variant| variant[channel]));
                    let bound = spread.filter(|_| value.is_finite()).map(|spread| Bound {
                        value,
                        reference: reference[channel],
                        spread,
                    });
                    each(region, range.start + channel * range.len() / variants[0].len(), found, bound);
                }
            }
        }
    }

    /// How many numbers the job changes, and how many of those are checked.
    pub fn written(&self, scene: &Scene) -> (usize, usize) {
        let (mut all, mut checked) = (0, 0);
        let initial: Vec<_> = scene.regions.iter().map(|region| &region.bytes[..]).collect();
        self.differences(scene, &initial, |_, _, _, bound| {
            (all, checked) = (all + 1, checked + usize::from(bound.is_some()))
        });
        (all, checked)
    }

    /// Fails if a number in `contents` is out of its bound.
    pub fn check(&self, scene: &Scene, contents: &Contents, tolerance: Tolerance) -> Result<()> {
        let mut wrong = Vec::new();
        let contents: Vec<_> = contents.iter().map(Vec::as_slice).collect();
        self.differences(scene, &contents, |region, offset, found, bound| {
            if let Some(Bound { value, spread, .. }) = bound.filter(|bound| !bound.admits(found, tolerance)) {
                wrong.push(format!("{} has {found} at byte {offset}, not {value} (spread {spread:.1e})", region.name));
            }
        });
        if let Some(first) = wrong.first() {
            bail!("{} of {} numbers differ: {first}", wrong.len(), self.written(scene).1);
        }
        Ok(())
    }
}

/// How far the others are from `value`, unless that is too far for it to be checked.
fn spread(value: Number, mut others: impl Iterator<Item = Number>) -> Option<f64> {
    let Number::Float(center, step) = value else {
        return others.all(|other| other == value).then_some(0.0);
    };
    let distance = |other| if let Number::Float(other, _) = other { (other - center).abs() } else { f64::NAN };
    let spread = others.map(distance).max_by(f64::total_cmp).unwrap_or(0.0);
    (center.is_finite() && spread <= CHAOTIC * center.abs() + step).then_some(spread)
}

impl Bound {
    fn admits(&self, found: Number, Tolerance { spreads, relative, absolute }: Tolerance) -> bool {
        [self.value, self.reference].into_iter().any(|value| {
            let (Number::Float(center, step), Number::Float(found, _)) = (value, found) else { return value == found };
            (found - center).abs() <= spreads * self.spread + relative * center.abs() + absolute + step + FLOOR
        })
    }
}
