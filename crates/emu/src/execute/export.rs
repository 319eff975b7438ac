//! Exports, which the wave keeps for the stage that launched it.

use wavesmith_amdgpu_isa::{Fields, Inst};

use super::vgpr;
use crate::{Cause, Context, Export, Stage, Wave};

/// Exports of one kind finish in order, and end with one that is marked `done`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ExportKind {
    Pixel,
    Position,
    Primitive,
    Parameter,
}

impl ExportKind {
    pub fn of(target: u8) -> Self {
        match target {
            12..=16 => Self::Position,
            20 => Self::Primitive,
            32.. => Self::Parameter,
            _ => Self::Pixel,
        }
    }
}

fn last_export(wave: &Wave, kind: ExportKind) -> Option<&Export> {
    wave.exports.iter().rfind(|export| ExportKind::of(export.target) == kind)
}

pub(super) fn execute(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let wave = &mut *cx.wave;
    let Fields::Export { target, enable, compressed, done, valid_mask, row: false } = inst.fields else {
        return Err(Cause::Unsupported("an export to a row".into()));
    };
    let kind = ExportKind::of(target);
    let suits = match wave.setup.stage {
        Stage::Compute => false,
        Stage::Pixel => kind == ExportKind::Pixel,
        Stage::Vertex => matches!(kind, ExportKind::Position | ExportKind::Parameter),
        Stage::Geometry => kind != ExportKind::Pixel,
    };
    if !suits {
        return Err(Cause::Illegal("this stage has no such export target".into()));
    }
    if kind != ExportKind::Parameter && last_export(wave, kind).is_some_and(|export| export.done) {
        return Err(Cause::Illegal("an export follows the final one".into()));
    }
    let data = std::array::from_fn(|index| vgpr(inst.source(index)).map_or([0; 64], |source| wave.vgprs[source]));
    wave.exports.push(Export { target, enable, compressed, done, valid_mask, exec: wave.exec(), data });
    Ok(())
}

pub(crate) fn check_final_exports(wave: &Wave) -> Result<(), Cause> {
    let is_open = |kind, required: bool| last_export(wave, kind).map_or(required, |export| !export.done);
    if is_open(ExportKind::Pixel, wave.must_export_pixels)
        || is_open(ExportKind::Position, false)
        || is_open(ExportKind::Primitive, false)
    {
        return Err(Cause::NoFinalExport);
    }
    Ok(())
}
