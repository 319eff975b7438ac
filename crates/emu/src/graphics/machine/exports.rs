//! From a pixel wave's exports to fragments, as the export formats and `DB_SHADER_CONTROL` say.

use super::LoadedStage;
use super::register::{CB_SHADER_MASK, COL_FORMAT, DB_SHADER_CONTROL, Z_FORMAT};
use crate::descriptor::bits;
use crate::format::{Format, Numeric, Texel};
use crate::graphics::{Draw, Fragment};
use crate::{Cause, Export, Generation, Wave, set_bits};

const DEPTH_TARGET: u8 = 8;
const DUAL_SOURCE_TARGETS: [u8; 2] = [21, 22];

/// A value of `SPI_SHADER_COL_FORMAT` or `SPI_SHADER_Z_FORMAT`.
#[derive(Clone, Copy)]
enum Layout {
    /// The component that each register holds.
    Words(&'static [usize]),
    /// GCN's red and alpha, each in its own register.
    FirstAndLast,
    /// Two registers of two components each.
    Halves(Numeric),
}

impl Layout {
    fn new(code: u32, generation: Generation) -> Option<Self> {
        Some(match code {
            3 if generation.is_gcn() => Self::FirstAndLast,
            1 => Self::Words(&[0]),
            2 => Self::Words(&[0, 1]),
            3 => Self::Words(&[0, 3]),
            4 => Self::Halves(Numeric::Float),
            5 => Self::Halves(Numeric::Unorm),
            6 => Self::Halves(Numeric::Snorm),
            7 => Self::Halves(Numeric::Uint),
            8 => Self::Halves(Numeric::Sint),
            9 => Self::Words(&[0, 1, 2, 3]),
            _ => return None,
        })
    }

    /// A lane's components, and a mask of those that the export has.
    fn unpack(self, export: &Export, lane: usize) -> (Texel, u8) {
        let (mut texel, mut present) = ([0, 0, 0, 1f32.to_bits()], 0);
        match self {
            Self::Words(components) => {
                for (register, &component) in components.iter().enumerate() {
                    if export.enable >> register & 1 == 1 {
                        texel[component] = export.data[register][lane];
                        present |= 1 << component;
                    }
                }
            }
            Self::FirstAndLast => {
                return Self::Words(&[0, 1, 2, 3])
                    .unpack(&Export { enable: export.enable & 9, ..export.clone() }, lane);
            }
            Self::Halves(numeric) => {
                let bytes = [0, 1].map(|register| export.data[register][lane].to_le_bytes());
                texel = Format::new([16; 4], numeric).decode(bytes.as_flattened());
                // Compressed exports have two enable bits for each register.
                let second = if export.compressed { 4 } else { 2 };
                present = if export.enable & 1 == 0 { 0 } else { 3 } | if export.enable & second == 0 { 0 } else { 12 };
            }
        }
        (texel, present)
    }
}

/// The export to a target, checked against the format that the registers announce for it.
fn announced(wave: &Wave, target: u8, code: u32) -> Result<Option<(&Export, Layout)>, Cause> {
    let mut exports = wave.exports.iter().filter(|export| export.target == target && export.enable != 0);
    let Some(export) = exports.next() else { return Ok(None) };
    let illegal = |fault: &str| Cause::Illegal(format!("the export to target {target} {fault}"));
    let layout = Layout::new(code, wave.setup.generation).ok_or_else(|| illegal("has no format in the registers"))?;
    let is_compressed = matches!(layout, Layout::Halves(_)) && wave.setup.generation < Generation::Gfx11;
    if export.compressed != is_compressed {
        return Err(illegal("is packed otherwise than its format says"));
    }
    exports.next().map_or(Ok(Some((export, layout))), |_| Err(illegal("comes twice")))
}

pub(super) fn collect(
    stage: &LoadedStage,
    wave: &Wave,
    covered: u64,
    draw: &Draw,
    fragments: &mut [Fragment],
) -> Result<(), Cause> {
    let carries_mask = |export: &&Export| export.valid_mask || wave.setup.generation >= Generation::Gfx11;
    let alive = covered & wave.exports.iter().rfind(carries_mask).map_or(!0, |export| export.exec);
    if alive != covered && !stage.flag(DB_SHADER_CONTROL, 6) {
        return Err(Cause::Illegal("the shader kills pixels, and DB_SHADER_CONTROL does not say so".into()));
    }
    set_bits(covered & !alive).for_each(|lane| fragments[lane].sample_mask = 0);
    if alive != 0 {
        collect_depth(stage, wave, alive, fragments)?;
        collect_colors(stage, wave, alive, draw, fragments)?;
    }
    Ok(())
}

fn collect_depth(stage: &LoadedStage, wave: &Wave, alive: u64, fragments: &mut [Fragment]) -> Result<(), Cause> {
    let (has_depth, has_mask) = (stage.flag(DB_SHADER_CONTROL, 0), stage.flag(DB_SHADER_CONTROL, 8));
    let Some((export, layout)) = announced(wave, DEPTH_TARGET, stage.field(Z_FORMAT, 0, 4))? else {
        let missing = || Cause::Illegal("DB_SHADER_CONTROL announces a depth or mask export that never comes".into());
        return if has_depth || has_mask { Err(missing()) } else { Ok(()) };
    };
    if wave.setup.generation == Generation::Gfx6 && export.enable & 1 == 0 {
        return Err(Cause::Illegal("the depth export is dropped, since its first channel is off".into()));
    }
    for lane in set_bits(alive) {
        let ([depth, _, mask, _], _) = layout.unpack(export, lane);
        fragments[lane].depth = has_depth.then_some(f32::from_bits(depth));
        fragments[lane].sample_mask = if has_mask { mask } else { !0 };
    }
    Ok(())
}

/// Export targets and their formats are numbered with no gaps. `CB_SHADER_MASK` says which locations they are for.
fn collect_colors(
    stage: &LoadedStage,
    wave: &Wave,
    alive: u64,
    draw: &Draw,
    fragments: &mut [Fragment],
) -> Result<(), Cause> {
    let blend = draw.colors.first().and_then(|target| target.as_ref()?.blend);
    let interleaves = wave.setup.generation >= Generation::Gfx11 && blend.is_some_and(|blend| blend.is_dual_source());
    let masks = (0..8).map(|location| (location, bits(stage.register(CB_SHADER_MASK), 4 * location as u32, 4) as u8));
    for ((location, mask), target) in masks.filter(|&(_, mask)| mask != 0).zip(0..) {
        let code = stage.field(COL_FORMAT, 4 * u32::from(target), 4);
        // From gfx11 a shader sends both sources of the even pixels in one export, and those of the odd pixels in another.
        let targets = if interleaves && target < 2 { DUAL_SOURCE_TARGETS } else { [target; 2] };
        let exports = [announced(wave, targets[0], code)?, announced(wave, targets[1], code)?];
        for lane in set_bits(alive) {
            let Some((export, layout)) = exports[lane % 2].filter(|(export, _)| export.exec >> lane & 1 == 1) else {
                continue;
            };
            let (texel, present) =
                layout.unpack(export, if targets[0] == target { lane } else { lane & !1 | location });
            fragments[lane].colors[location] = texel;
            fragments[lane].written[location] = mask & present;
        }
    }
    Ok(())
}
