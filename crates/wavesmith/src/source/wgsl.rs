//! WGSL, through naga.
//!
//! The SPIR-V keeps WGSL's meaning: workgroup memory starts as zero, integer division never traps, and an index into
//! an array that no descriptor bounds is clamped. Position is not flipped, since that is the viewport's job.

use std::path::Path;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, SourceLocation};

use crate::{Error, Options, SpecValue, Translation};

pub fn translate(text: &str, path: &Path, options: &Options) -> Result<Translation<'static>, Error> {
    let file = path.to_string_lossy();
    let located = |message: String, at: Option<SourceLocation>| Error {
        message,
        place: at.map(|at| format!("{file}:{}", at.line_number)),
    };
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let parts: Vec<_> = [error.message()].into_iter().chain(error.notes()).collect();
        located(parts.join("; "), error.location(text))
    })?;
    // The other entry points may use overrides that have no value.
    if let Some(name) = options.entry.as_ref().filter(|name| module.entry_points.iter().any(|e| e.name == **name)) {
        module.entry_points.retain(|entry| entry.name == *name);
    }
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        // Spans go from the function inwards.
        located(with_causes(error.as_inner()), error.spans().last().map(|(span, _)| span.location(text)))
    })?;
    let (module, info) = process_overrides(&module, &info, None, &overrides(&module, options))
        .map_err(|error| Error::new(with_causes(&error)))?;
    let writing = spv::Options {
        lang_version: (1, options.spirv_version.min(3)),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo { source_code: text, file_name: &file, language: spv::SourceLanguage::WGSL }),
        ..Default::default()
    };
    let spirv = spv::write_vec(&module, &info, &writing, None).map_err(|error| Error::new(with_causes(&error)))?;
    Ok(Translation { spirv: spirv.into(), headers: Vec::new() })
}

/// The values of the overrides that have an `@id`.
fn overrides(module: &Module, options: &Options) -> PipelineConstants {
    let value = |&(id, value): &(u32, SpecValue)| {
        let (_, declared) = module.overrides.iter().find(|(_, declared)| declared.id.map(u32::from) == Some(id))?;
        let number = match (value, module.types[declared.ty].inner.scalar()?) {
            (SpecValue::Bool(value), _) => f64::from(value),
            (SpecValue::Int(value), _) => value as f64,
            (SpecValue::Float(value), _) => value,
            (SpecValue::Bits(bits), naga::Scalar::I32) => f64::from(bits as i32),
            (SpecValue::Bits(bits), naga::Scalar::F16) => crate::ir::eval::to_f64(crate::ir::Scalar::F16, bits),
            (SpecValue::Bits(bits), naga::Scalar::F32) => f64::from(f32::from_bits(bits as u32)),
            (SpecValue::Bits(bits), naga::Scalar::F64) => f64::from_bits(bits),
            (SpecValue::Bits(bits), _) => bits as f64,
        };
        Some((id.to_string(), number))
    };
    options.specs.iter().filter_map(value).collect()
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
