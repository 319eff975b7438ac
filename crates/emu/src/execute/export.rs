//! Exports, which the wave keeps for the stage that launched it.

use wavesmith_amdgpu_isa::{Fields, Inst};

use super::vgpr;
use crate::{Cause, Context, Export, M0, Stage, Wave};

/// Exports of one kind finish in order, and those of each row end with one that is marked `done`.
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

fn last_export(wave: &Wave, kind: ExportKind, row: Option<u32>) -> Option<&Export> {
    wave.exports.iter().rfind(|export| ExportKind::of(export.target) == kind && export.row == row)
}

pub(super) fn execute(cx: &mut Context, inst: &Inst) -> Result<(), Cause> {
    let wave = &mut *cx.wave;
    let Fields::Export { target, enable, compressed, done, valid_mask, row } = inst.fields else {
        return Err(Cause::Illegal("an export lacks its target".into()));
    };
    let (kind, row) = (ExportKind::of(target), row.then_some(wave.sgprs[M0] & 255));
    if row.is_some() && !wave.exports_rows {
        return Err(Cause::Illegal("only a mesh shader that is launched with its ids exports to rows".into()));
    }
    let suits = match wave.setup.stage {
        Stage::Compute | Stage::Local | Stage::Hull | Stage::Export | Stage::Geometry => false,
        Stage::Pixel => kind == ExportKind::Pixel,
        Stage::Vertex => matches!(kind, ExportKind::Position | ExportKind::Parameter),
        Stage::Primitive => kind != ExportKind::Pixel,
    };
    if !suits {
        return Err(Cause::Illegal("this stage has no such export target".into()));
    }
    if kind != ExportKind::Parameter && last_export(wave, kind, row).is_some_and(|export| export.done) {
        return Err(Cause::Illegal("an export follows the final one".into()));
    }
    let data = std::array::from_fn(|index| vgpr(inst.source(index)).map_or([0; 64], |source| wave.vgprs[source]));
    wave.exports.push(Export { target, enable, compressed, done, valid_mask, row, exec: wave.exec(), data });
    Ok(())
}

pub(crate) fn check_final_exports(wave: &Wave) -> Result<(), Cause> {
    let is_open = |export: &Export| {
        let kind = ExportKind::of(export.target);
        kind != ExportKind::Parameter && last_export(wave, kind, export.row).is_some_and(|last| !last.done)
    };
    if wave.exports.iter().any(is_open) || (wave.must_export_pixels && wave.exports.is_empty()) {
        return Err(Cause::NoFinalExport);
    }
    Ok(())
}
