//! Splits a fragment shader into passes that any Vulkan GPU can draw. `docs/split.md` is the guide.

use serde::Serialize;
use wavesmith_ir::{Binding, Declarations, Function, Modes, Module, Op, Phase};
use wavesmith_opt::Editor;
use wavesmith_opt::split::{Earlier, Request};

use crate::{Compiler, Error, Options, SpirvOptions, Stage, UsedBinding, Uses};

const MAX_ATTACHMENTS: u32 = 8;

/// What a caller chooses about a split. The defaults are those of `wavesmith split`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct SplitOptions {
    /// The functions whose calls move to a coarse phase.
    pub coarse: Vec<String>,
    /// The width and height of the coarse phase's blocks: each 1, 2 or 4 pixels.
    pub rate: [u32; 2],
    /// For each pass, from 1 to 8. Every Vulkan device has 4, the default.
    pub max_attachments: u32,
    /// The descriptor set that holds the attachments. By default, the one after the shader's last.
    pub set: Option<u32>,
    /// Loops over this many samples (2, 4 or 8) in the pixel phase and writes their mean, instead of making a sample phase.
    pub resolve: Option<u32>,
    /// For tests: makes a coarse phase for blocks of one pixel at a cut that this seed picks, instead of at functions.
    pub random_cut: Option<u64>,
}

impl Default for SplitOptions {
    fn default() -> Self {
        Self { coarse: Vec::new(), rate: [2, 2], max_attachments: 4, set: None, resolve: None, random_cut: None }
    }
}

/// The passes that replace one draw. It serialises as `phases.json`.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Split {
    format: u32,
    pub entry: String,
    pub attachments: Vec<Attachment>,
    /// In the order in which they are drawn, each with the original's geometry. The last draws to the original's targets.
    pub passes: Vec<Pass>,
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

/// An image that one pass renders to, and that later ones fetch from as a sampled image.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Attachment {
    pub name: String,
    /// Vulkan's name, without `VK_FORMAT_`.
    pub format: &'static str,
    pub set: u32,
    pub binding: u32,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Pass {
    /// `coarse`, `depth`, `pixel` or `sample`.
    pub phase: &'static str,
    /// The name of its file.
    pub shader: String,
    #[serde(skip)]
    pub words: Vec<u32>,
    /// Its viewport is the target's divided by this, and so is the size of its attachments, rounded down to at least 1.
    pub size_divisor: [u32; 2],
    /// It has as many samples as the target, rather than one.
    pub multisampled: bool,
    pub depth: DepthBuffer,
    /// The names of its colour attachments, by location. The last pass has the original's instead.
    pub writes: Vec<String>,
    /// The names of the attachments that it fetches from.
    pub reads: Vec<String>,
    /// All that it uses, those attachments included.
    pub bindings: Vec<UsedBinding>,
    pub push_constants: bool,
}

/// The depth and stencil buffer of a pass.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthBuffer {
    /// One of its own, which starts as the target's does, with the original's tests.
    Own,
    /// That of the pass before, tested for equality and not written.
    Equal,
    /// The target's, with the original's tests.
    Target,
}

impl SplitOptions {
    fn check(&self) -> Result<(), Error> {
        let problem = if !self.rate.iter().all(|extent| matches!(extent, 1 | 2 | 4)) {
            "a coarse block is 1, 2 or 4 pixels wide and high"
        } else if !(1..=MAX_ATTACHMENTS).contains(&self.max_attachments) {
            "a pass can have from 1 to 8 attachments"
        } else if !matches!(self.resolve, None | Some(2 | 4 | 8)) {
            "a loop resolves 2, 4 or 8 samples"
        } else {
            return Ok(());
        };
        Err(Error::new(problem))
    }

    /// The first binding that is free in the attachments' set.
    fn first_binding(&self, decls: &Declarations) -> Result<Binding, Error> {
        let taken = || decls.globals.iter().filter_map(|global| global.binding);
        let after =
            |last: Option<u32>| last.map_or(Some(0), |last| last.checked_add(2 * MAX_ATTACHMENTS).map(|_| last + 1));
        let set = self.set.or_else(|| after(taken().map(|at| at.set).max()));
        let binding = after(taken().filter(|at| Some(at.set) == set).map(|at| at.binding).max());
        let free = set.zip(binding).map(|(set, binding)| Binding { set, binding });
        free.ok_or_else(|| Error::new("no binding is left for the attachments"))
    }
}

/// A pass that has yet to be written.
struct Draft {
    phase: &'static str,
    function: Function,
    block: Option<[u32; 2]>,
    depth: DepthBuffer,
    writes: Vec<String>,
}

/// What has been taken off a shader so far.
struct Phases {
    drafts: Vec<Draft>,
    attachments: Vec<Attachment>,
    warnings: Vec<Error>,
    request: Request,
}

impl Phases {
    fn add(&mut self, Earlier { function, attachments, depth_pass }: Earlier, block: Option<[u32; 2]>) {
        let (phase, mut writes) = (function.entry.phase.name(), Vec::new());
        for (index, channels) in attachments.into_iter().enumerate() {
            let format = ["R32_SFLOAT", "R32G32_SFLOAT", "R32G32B32A32_SFLOAT"][channels.ilog2() as usize];
            let Binding { set, binding } = self.request.binding;
            writes.push(format!("{phase}{index}"));
            self.attachments.push(Attachment { name: writes[index].clone(), format, set, binding });
            self.request.binding.binding += 1;
        }
        let depth = if depth_pass.is_some() { DepthBuffer::Equal } else { DepthBuffer::Own };
        let first = |function| Draft { phase: "depth", function, block, depth: DepthBuffer::Own, writes: Vec::new() };
        self.drafts.extend(depth_pass.map(first));
        self.drafts.push(Draft { phase, function, block, depth, writes });
    }

    fn take_coarse(&mut self, editor: &mut Editor, split: &SplitOptions) -> Result<(), Error> {
        if !split.coarse.is_empty() {
            match editor.split_coarse(self.request, split.rate)? {
                Some(coarse) => self.add(coarse, Some(split.rate)),
                None => {
                    self.warn("there is no coarse phase: no call that is made gives a value that varies and is used")
                }
            }
        } else if let Some(coarse) = split.random_cut.and_then(|seed| editor.split_at_random(self.request, seed)) {
            self.add(coarse, Some([1, 1]));
        }
        Ok(())
    }

    fn take_pixel(&mut self, editor: &mut Editor) {
        match editor.split_pixel(self.request) {
            Ok(Some(pixel)) => self.add(pixel, None),
            Ok(None) => self.warn(
                "there is no pixel phase: nothing that the samples share is worth passing on and fits the attachments",
            ),
            Err(error) => {
                self.warnings.push(Error { message: format!("there is no pixel phase: {}", error.message), ..error })
            }
        }
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(Error::new(message));
    }
}

impl Compiler {
    /// Splits the module's fragment shader, or the one that [`Options::entry`] names.
    pub fn split(
        &mut self,
        spirv: &[u32],
        options: &Options,
        output: &SpirvOptions,
        split: &SplitOptions,
    ) -> Result<Split, Error> {
        split.check()?;
        self.begin(options);
        let (options, target) = (&Options { stage: Some(Stage::Fragment), ..options.clone() }, output.target());
        let coarse = wavesmith_spirv::functions_named(spirv, &split.coarse)?;
        let Module { mut decls, functions } = self.optimized_for_spirv(spirv, options, output, &coarse)?;
        let Ok([mut function]) = <[Function; 1]>::try_from(functions) else {
            return Err(Error::new("the module has several fragment shaders: name the entry point to split"));
        };
        if options.state.alpha_to_coverage || options.state.sample_shading {
            return Err(Error::new(
                "a pipeline whose state has alpha to coverage or forces sample shading cannot be split",
            ));
        }

        let request = Request { attachments: split.max_attachments, binding: split.first_binding(&decls)? };
        let mut phases = Phases { drafts: Vec::new(), attachments: Vec::new(), warnings: Vec::new(), request };
        let runs_for_each_sample = function.entry.modes.contains(Modes::SAMPLE_SHADING);
        let (optimizer, workspace) = (&mut self.optimizer, &mut self.workspace);
        let editor = &mut Editor { optimizer, workspace, decls: &mut decls, function: &mut function, target };
        phases.take_coarse(editor, split)?;
        match (runs_for_each_sample, split.resolve) {
            (true, None) => phases.take_pixel(editor),
            (true, Some(samples)) => editor.loop_over_samples(samples)?,
            (false, Some(_)) => phases.warn("there is nothing to resolve: the shader runs once for each pixel already"),
            (false, None) if split.coarse.is_empty() && split.random_cut.is_none() => {
                phases.warn("there is nothing to split: the shader runs once for each pixel, and no function is named as coarse");
            }
            (false, None) => {}
        }
        function.entry.phase =
            if runs_for_each_sample && split.resolve.is_none() { Phase::Sample } else { Phase::Pixel };
        let (entry, phase) = (function.entry.name.clone(), function.entry.phase.name());
        phases.drafts.push(Draft { phase, function, block: None, depth: DepthBuffer::Target, writes: Vec::new() });

        let Phases { drafts, attachments, warnings, .. } = phases;
        let write = |draft: Draft| {
            self.end_pass("split", &decls, &draft.function, target, options)?;
            self.write_pass(decls.clone(), draft, &attachments, output)
        };
        Ok(Split {
            format: 1,
            entry,
            passes: drafts.into_iter().map(write).collect::<Result<_, _>>()?,
            attachments,
            warnings,
        })
    }

    fn write_pass(
        &mut self,
        decls: Declarations,
        draft: Draft,
        attachments: &[Attachment],
        output: &SpirvOptions,
    ) -> Result<Pass, Error> {
        let Draft { phase, function, block, depth, writes } = draft;
        debug_assert!(function.body.iter().all(|(_, inst)| inst.op != Op::Coarse));
        let Uses { bindings, push_constants, .. } = Uses::of(&decls, &function);
        let is_read =
            |image: &&Attachment| bindings.iter().any(|at| (at.set, at.binding) == (image.set, image.binding));
        Ok(Pass {
            phase,
            shader: format!("{phase}.frag.spv"),
            words: self.write_spirv(Module { decls, functions: vec![function] }, output)?,
            size_divisor: block.unwrap_or([1, 1]),
            multisampled: block.is_none(),
            depth,
            writes,
            reads: attachments.iter().filter(is_read).map(|image| image.name.clone()).collect(),
            bindings,
            push_constants,
        })
    }
}
