//! What a caller chooses about a compilation.

use std::path::{Path, PathBuf};

use crate::{Abi, Chip, Error, PipelineState, SpecValue, Stage, Wave, amdgpu, point_out_unseen, read_text};

/// Start from the defaults and change what you need.
///
/// ```
/// use wavesmith::{Chip, Options, SpecValue, Wave};
///
/// let options = Options {
///     gpu: Chip::find("navi21").unwrap(),
///     wave: Some(Wave::W32),
///     specs: vec![(0, SpecValue::Int(256))],
///     ..Options::default()
/// };
/// assert_eq!(options.gpu.name, "gfx1030");
/// ```
#[derive(Clone, PartialEq, Debug)]
pub struct Options {
    /// gfx1100 by default.
    pub gpu: &'static Chip,
    /// By default 64, or 32 for a workgroup of up to 32 invocations.
    pub wave: Option<Wave>,
    /// For compute shaders; HSA by default. Graphics stages have only the Vulkan ABI.
    pub abi: Abi,
    /// Compiles only the entry points of this name.
    pub entry: Option<String>,
    /// Compiles only the entry points of this stage, and gives the stage of a source whose name does not.
    pub stage: Option<Stage>,
    /// Specialisation constants, by `SpecId` or by WGSL's `@id`. An id that a shader lacks is ignored.
    pub specs: Vec<(u32, SpecValue)>,
    pub state: PipelineState,
    /// Gives only the last stage before rasterisation, with only what a depth or shadow pass needs of it.
    /// [`Compiler::findings`](crate::Compiler::findings) then says what that is.
    pub position_only: bool,
    /// Preprocessor macros: each name with its value.
    pub defines: Vec<(String, String)>,
    /// Searched for headers, in order, after the folder of the file that includes them.
    pub include_folders: Vec<PathBuf>,
    /// The newest SPIR-V 1.x, from 0 to 6, that a front end makes and [`Compiler::optimize`](crate::Compiler::optimize)
    /// gives.
    pub spirv_version: u8,
    /// Records the warnings in each shader's [`Annotations`](crate::Annotations).
    pub warn: bool,
    /// Records each instruction's source line and live registers as well. The code stays the same.
    pub annotate: bool,
    /// Runs the IR verifier after each pass, and the checker on the register allocation.
    pub verify: bool,
    /// Records what [`Compiler::pass_times`](crate::Compiler::pass_times) gives.
    pub time_passes: bool,
    /// Records what [`Compiler::pass_dumps`](crate::Compiler::pass_dumps) gives.
    pub dump_passes: bool,
    /// Allocates with very few registers, so that tests reach the spiller.
    pub force_spills: bool,
}

impl Default for Options {
    fn default() -> Self {
        let amdgpu::Options { chip, wave, abi, state, .. } = amdgpu::Options::default();
        Self {
            gpu: chip,
            wave,
            abi,
            entry: None,
            stage: None,
            specs: Vec::new(),
            state,
            position_only: false,
            defines: Vec::new(),
            include_folders: Vec::new(),
            spirv_version: 6,
            warn: false,
            annotate: false,
            verify: false,
            time_passes: false,
            dump_passes: false,
            force_spills: false,
        }
    }
}

impl Options {
    /// The wave size that an entry point gets.
    pub fn wave_for(&self, entry: &crate::ir::EntryPoint) -> Wave {
        self.for_backend().wave_for(entry)
    }

    pub(crate) fn for_backend(&self) -> amdgpu::Options {
        let &Self { gpu, wave, abi, verify, force_spills, warn, annotate, .. } = self;
        amdgpu::Options { chip: gpu, wave, abi, state: self.state.clone(), verify, force_spills, warn, annotate }
    }
}

/// Reads pipeline state from a TOML file.
pub fn read_state(path: &Path) -> Result<PipelineState, Error> {
    parse_state(&read_text(path)?, path)
}

/// Reads pipeline state from TOML text, which `path` names in errors.
///
/// ```
/// assert_eq!(wavesmith::parse_state("samples = 4", "state".as_ref())?.samples, 4);
/// assert!(wavesmith::parse_state("samples = 3", "state".as_ref()).is_err());
/// # Ok::<(), wavesmith::Error>(())
/// ```
pub fn parse_state(text: &str, path: &Path) -> Result<PipelineState, Error> {
    let state: PipelineState = toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        let place = line.map(|line| format!("{}:{line}", path.display()));
        point_out_unseen(Error { message: error.message().to_owned(), place }, text, path)
    })?;
    state.check()?;
    Ok(state)
}
