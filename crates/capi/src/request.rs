//! From C's inputs and options to the compiler's, and the work on them.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::path::Path;

use wavesmith::{Abi, Chip, Compiler, Error, Language, LinkError, Source, SpecValue, SpirvOptions, Stage, Wave};

use crate::outcome::Outcome;

const POSITION_ONLY: u32 = 1 << 0;
const VULKAN_ABI: u32 = 1 << 1;
const SMALL: u32 = 1 << 2;
const STRIP_DEBUG: u32 = 1 << 3;
const PRESERVE_BINDINGS: u32 = 1 << 4;
const PRESERVE_INTERFACE: u32 = 1 << 5;
const FREEZE_SPECS: u32 = 1 << 6;
const FIRST_UNKNOWN_FLAG: u32 = 1 << 7;

#[repr(C)]
pub struct Input {
    data: *const u8,
    size: usize,
    name: *const c_char,
}

#[repr(C)]
struct Spec {
    id: u32,
    bits: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct Options {
    gpu: *const c_char,
    entry: *const c_char,
    stage: *const c_char,
    state: *const c_char,
    wave: u32,
    flags: u32,
    specs: *const Spec,
    spec_count: usize,
    defines: *const *const c_char,
    define_count: usize,
    include_folders: *const *const c_char,
    include_folder_count: usize,
}

pub struct Request<'a> {
    modules: Vec<Cow<'a, [u32]>>,
    options: wavesmith::Options,
    output: SpirvOptions,
}

impl<'a> Request<'a> {
    /// Every pointer must be null, or point to what the header says.
    pub unsafe fn read(inputs: *const Input, count: usize, given: Option<&Options>) -> Result<Self, Error> {
        let default = Options::default();
        let given = given.unwrap_or(&default);
        // SAFETY: that is the caller's promise.
        let (inputs, options) = unsafe { (list(inputs, count, "inputs")?, given.read()?) };
        if inputs.is_empty() {
            return Err(Error::new("there is no input"));
        }
        let modules = inputs.iter().enumerate().map(|(module, input)| {
            // SAFETY: as above.
            unsafe { input.spirv(&options) }
                .map_err(|error| if count > 1 { blame(LinkError { module, error }) } else { error })
        });
        let output = SpirvOptions {
            small: given.has(SMALL),
            strip_debug: given.has(STRIP_DEBUG),
            preserve_bindings: given.has(PRESERVE_BINDINGS),
            preserve_interface: given.has(PRESERVE_INTERFACE),
            freeze_specs: given.has(FREEZE_SPECS),
        };
        Ok(Self { modules: modules.collect::<Result<_, _>>()?, options, output })
    }

    pub fn compile(&self, compiler: &mut Compiler) -> Result<Outcome, Error> {
        let shaders = match &self.words()[..] {
            [module] => compiler.compile(module, &self.options)?,
            modules => compiler.compile_linked(modules, &self.options).map_err(blame)?.into_iter().flatten().collect(),
        };
        Ok(Outcome::of_code(shaders, compiler.findings()))
    }

    pub fn optimize(&self, compiler: &mut Compiler) -> Result<Outcome, Error> {
        let modules = match &self.words()[..] {
            [module] => vec![Some(compiler.optimize(module, &self.options, &self.output)?)],
            modules => compiler.optimize_linked(modules, &self.options, &self.output).map_err(blame)?,
        };
        Ok(Outcome::of_spirv(modules, compiler.findings()))
    }

    fn words(&self) -> Vec<&[u32]> {
        self.modules.iter().map(AsRef::as_ref).collect()
    }
}

fn blame(LinkError { module, error }: LinkError) -> Error {
    Error::new(format!("input {module}: {error}"))
}

impl Input {
    unsafe fn spirv(&self, options: &wavesmith::Options) -> Result<Cow<'_, [u32]>, Error> {
        // SAFETY: see `Request::read`.
        let (bytes, name) = unsafe { (list(self.data, self.size, "data")?, text(self.name, "name")?) };
        let path = Path::new(name.unwrap_or_default());
        match Language::of(path).unwrap_or(Language::Spirv) {
            Language::Spirv => wavesmith::spirv::words_from_bytes(bytes),
            language => {
                Ok(Source { path: path.into(), language, bytes: bytes.into() }.to_spirv(options)?.into_owned().into())
            }
        }
    }
}

impl Options {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    unsafe fn read(&self) -> Result<wavesmith::Options, Error> {
        // SAFETY: see `Request::read`.
        let (gpu, entry, stage, state, specs, defines, folders) = unsafe {
            (
                text(self.gpu, "gpu")?,
                text(self.entry, "entry")?,
                text(self.stage, "stage")?,
                text(self.state, "state")?,
                list(self.specs, self.spec_count, "specs")?,
                texts(self.defines, self.define_count, "defines")?,
                texts(self.include_folders, self.include_folder_count, "include_folders")?,
            )
        };
        let unknown = |what: &str, value: &dyn std::fmt::Debug| Error::new(format!("{value:?} is not a known {what}"));
        if self.flags >= FIRST_UNKNOWN_FLAG {
            return Err(unknown("set of flags", &self.flags));
        }
        let default = wavesmith::Options::default();
        let wave = Some(self.wave).filter(|&lanes| lanes != 0);
        let defines = defines.into_iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        Ok(wavesmith::Options {
            gpu: gpu.map_or(Ok(default.gpu), |name| Chip::find(name).ok_or_else(|| unknown("GPU", &name)))?,
            wave: wave.map(|lanes| Wave::from_lanes(lanes).ok_or_else(|| unknown("wave size", &lanes))).transpose()?,
            abi: if self.has(VULKAN_ABI) { Abi::Vulkan } else { Abi::Hsa },
            entry: entry.map(String::from),
            stage: stage.map(|name| Stage::from_name(name).ok_or_else(|| unknown("stage", &name))).transpose()?,
            specs: specs.iter().map(|spec| (spec.id, SpecValue::Bits(spec.bits))).collect(),
            state: state.map(|text| wavesmith::parse_state(text, "state".as_ref())).transpose()?.unwrap_or_default(),
            position_only: self.has(POSITION_ONLY),
            defines: defines.map(|(name, value)| (name.into(), value.into())).collect(),
            include_folders: folders.into_iter().map(Into::into).collect(),
            warn: true,
            ..default
        })
    }
}

/// `start` is null, or the first of `count` items.
unsafe fn list<'a, T>(start: *const T, count: usize, field: &str) -> Result<&'a [T], Error> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Error::new(format!("`{field}` is NULL, but its count is not 0"))),
        // SAFETY: that is the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// `start` is null, or a C string.
unsafe fn text<'a>(start: *const c_char, field: &str) -> Result<Option<&'a str>, Error> {
    // SAFETY: that is the caller's promise.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_str());
    text.transpose().map_err(|_| Error::new(format!("`{field}` is not UTF-8")))
}

unsafe fn texts<'a>(start: *const *const c_char, count: usize, field: &str) -> Result<Vec<&'a str>, Error> {
    // SAFETY: as for `list` and `text`.
    let each = unsafe { list(start, count, field) }?.iter().map(|&start| unsafe { text(start, field) });
    each.map(|text| text?.ok_or_else(|| Error::new(format!("`{field}` holds NULL")))).collect()
}
