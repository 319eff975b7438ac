//! The options that several commands share, and the parsers of their values.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use wavesmith::{Chip, Options, SpecValue, Stage, Wave};

use crate::output::describe;
use crate::variant::VariantArgs;

pub const DEFAULT_GPU: &str = Chip::GFX1100.name;

/// How each input is compiled.
#[derive(clap::Args)]
pub struct ShaderArgs {
    /// The wave size [default: 64, or 32 for workgroups of up to 32]
    #[arg(long, value_name = "32|64", value_parser = parse_wave)]
    pub wave: Option<Wave>,
    /// Compile only this entry point; with --link, these, with commas between them [default: all]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Compile only this stage; also the stage of a source whose name gives none
    #[arg(long, value_name = "vertex|fragment|compute|...", value_parser = parse_stage)]
    pub stage: Option<Stage>,
    /// Set a specialisation constant to an integer, a float, true, false, or bits in hexadecimal
    #[arg(long = "spec", value_name = "ID=VALUE", value_parser = parse_spec)]
    pub specs: Vec<(u32, SpecValue)>,
    /// Take pipeline state from this file
    #[arg(long, value_name = "FILE.toml")]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub variant: VariantArgs,
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// Check the IR after each pass, and the register allocation
    #[arg(long)]
    pub verify: bool,
}

#[derive(clap::Args)]
pub struct Preprocessor {
    /// Define a preprocessor macro, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse_define)]
    defines: Vec<(String, String)>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Jobs {
    /// Use this many threads [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl ShaderArgs {
    pub fn options(&self, gpu: &'static Chip) -> Result<Options> {
        let read_state = |path: &PathBuf| wavesmith::read_state(path).map_err(|error| anyhow!(describe(path, &error)));
        Ok(Options {
            gpu,
            wave: self.wave,
            entry: self.entry.clone(),
            stage: self.stage,
            specs: last_of_each(&self.specs),
            state: self.state.as_ref().map(read_state).transpose()?.unwrap_or_default(),
            position_only: self.variant.position_only,
            verify: self.verify,
            ..self.preprocessor.options()
        })
    }
}

impl Preprocessor {
    pub fn options(&self) -> Options {
        Options {
            defines: last_of_each(&self.defines),
            include_folders: self.include_folders.clone(),
            ..Options::default()
        }
    }
}

fn last_of_each<K: PartialEq + Clone, V: Clone>(pairs: &[(K, V)]) -> Vec<(K, V)> {
    let is_last = |&(at, (key, _)): &(usize, &(K, V))| pairs[at + 1..].iter().all(|(later, _)| later != key);
    pairs.iter().enumerate().filter(is_last).map(|(_, pair)| pair.clone()).collect()
}

/// A wrong use of the command that clap cannot see.
pub fn misuse(message: &str) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}

pub fn parse_gpu(name: &str) -> Result<&'static Chip, &'static str> {
    Chip::find(name).ok_or("not a supported GPU; `wavesmith gpus` lists them")
}

/// What runs shaders.
#[derive(Clone, Copy)]
pub enum Processor {
    Gpu(&'static Chip),
    Interpreter,
}

pub fn parse_device(name: &str) -> Result<Processor, &'static str> {
    if name == "ir" { Ok(Processor::Interpreter) } else { parse_gpu(name).map(Processor::Gpu) }
}

pub fn parse_abi() -> impl TypedValueParser<Value = wavesmith::Abi> {
    use wavesmith::Abi::{Hsa, Vulkan};
    PossibleValuesParser::new([Hsa.name(), Vulkan.name()]).map(|name| if name == Hsa.name() { Hsa } else { Vulkan })
}

pub fn parse_wave(lanes: &str) -> Result<Wave, &'static str> {
    lanes.parse().ok().and_then(Wave::from_lanes).ok_or("expected 32 or 64")
}

fn parse_stage(name: &str) -> Result<Stage, &'static str> {
    let is_named = |stage: &Stage| name == stage.name() || name == stage.suffix();
    Stage::ALL
        .iter()
        .copied()
        .find(is_named)
        .ok_or("expected vertex, fragment, compute, or a GLSL file extension such as geom")
}

fn parse_spec(text: &str) -> Result<(u32, SpecValue), &'static str> {
    let (id, value) = text.split_once('=').ok_or("expected ID=VALUE")?;
    let id = id.parse().map_err(|_| "the id must be a number")?;
    let value = match value.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(SpecValue::Bits),
        None => (value.parse().ok().map(SpecValue::Bool))
            .or(value.parse().ok().map(SpecValue::Int))
            .or(value.parse().ok().map(SpecValue::Float)),
    };
    Ok((id, value.ok_or("the value must be an integer, a float, true, false, or bits such as 0x3f800000")?))
}

fn parse_define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if !name.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic()) || text.contains(['\n', '\r']) {
        return Err("expected NAME or NAME=VALUE, on one line");
    }
    Ok((name.to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_takes_the_kind_that_it_is_written_in() {
        assert_eq!(parse_spec("3=-7"), Ok((3, SpecValue::Int(-7))));
        assert_eq!(parse_spec("3=1e3"), Ok((3, SpecValue::Float(1000.0))));
        assert_eq!(parse_spec("3=true"), Ok((3, SpecValue::Bool(true))));
        assert_eq!(parse_spec("3=0x10"), Ok((3, SpecValue::Bits(16))));
        assert!(["3", "x=1", "3=1,5", "3=", "3=0xg"].iter().all(|text| parse_spec(text).is_err()));
    }
}
