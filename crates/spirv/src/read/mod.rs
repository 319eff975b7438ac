//! The reader, in three steps.
//!
//! 1. [`index`] walks the module once. It declares types, constants and resources, and finds each function's blocks.
//! 2. [`plan`] turns each function that an entry point reaches into a list of structured steps, and learns which
//!    variables each loop stores, where each variable dies, and which ids are used outside their construct.
//! 3. [`translate`] follows the steps through the IR's builder, once for each call, so every call is inlined.

mod index;
mod limits;
mod plan;
mod translate;

use crate::binary::{self, Instruction, Result};
use index::{Deal, Index};
use plan::Plan;
use std::sync::Arc;
use wavesmith_ir::{Builder, Declarations, EntryPoint, Error, Function, Module, Origin, Stage, Target, Workspace};

/// A value for a specialisation constant. It must suit the constant's type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SpecValue {
    Bool(bool),
    /// Also suits a float, and a boolean if it is 0 or 1.
    Int(i128),
    Float(f64),
    /// The bits as Vulkan's `VkSpecializationInfo` would hold them. Suits any type.
    Bits(u64),
}

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    /// Reads only the entry points of this name.
    pub entry: Option<&'a str>,
    /// Reads only the entry points of this stage.
    pub stage: Option<Stage>,
    /// Values by `SpecId`. As in Vulkan, an id that the module lacks is ignored.
    pub specs: &'a [(u32, SpecValue)],
    /// Leaves specialisation constants open, with `specs` as their defaults. Not for the scalar form.
    pub open_specs: bool,
    /// The ids of the functions whose calls get their results marked as [`Coarse`](wavesmith_ir::Op::Coarse).
    pub coarse: &'a [u32],
    pub target: Target,
    /// Replaces `target` for each entry point, knowing its stage and modes but not yet its inputs and outputs.
    pub target_for: Option<&'a dyn Fn(&EntryPoint) -> Target>,
}

impl ReadOptions<'_> {
    /// Every entry point, with specialisation constants at their defaults.
    pub const fn new(target: Target) -> Self {
        Self { entry: None, stage: None, specs: &[], open_specs: false, coarse: &[], target, target_for: None }
    }

    fn target_of(&self, entry: &EntryPoint) -> Target {
        self.target_for.map_or(self.target, |choose| choose(entry))
    }
}

/// Reads modules, and keeps its buffers from one to the next.
#[derive(Default)]
pub struct Reader {
    index: Index,
    plan: Plan,
    buffers: translate::Buffers,
    met_unsupported: bool,
}

impl Reader {
    /// Gives one function for each entry point that `options` selects, of which there must be one at least.
    pub fn read(&mut self, words: &[u32], options: &ReadOptions, workspace: &mut Workspace) -> Result<Module, Error> {
        self.index.keeps_origin = false;
        self.read_module(words, options, workspace).map_err(|fault| fault.into_error(words))
    }

    /// Reads a module that is to be written as SPIR-V again. It may be of any stage, and what the IR does not model is
    /// kept by way of its [`Origin`].
    pub fn read_with_origin(
        &mut self,
        words: &[u32],
        options: &ReadOptions,
        workspace: &mut Workspace,
    ) -> Result<Module, Error> {
        (self.index.keeps_origin, self.met_unsupported) = (true, false);
        let mut module = self.read_module(words, options, workspace).map_err(|fault| {
            self.met_unsupported = fault.is_unsupported || self.index.has_free_pointers;
            fault.into_error(words)
        })?;
        let declared = |function: &Function| self.index.entry_points[function.entry.origin.unwrap_or(0) as usize];
        let mut entries = Vec::new();
        for function in &mut module.functions {
            let at = declared(function);
            function.entry.origin = Some(entries.len() as u32);
            entries.push((at, function.entry.clone()));
        }
        module.decls.origin = Some(Arc::new(Origin { entries, ..self.index.origin(words, &module.decls) }));
        Ok(module)
    }

    /// Whether the last [`read_with_origin`](Self::read_with_origin) failed on something that may well be valid, so that
    /// the module can be [copied](crate::copy) instead.
    pub fn met_unsupported(&self) -> bool {
        self.met_unsupported
    }

    /// The types of cooperative matrices depend on the target, and that on the workgroup size, which may be declared
    /// after them. So a module that has some is walked twice.
    fn declarations(&mut self, words: &[u32], options: &ReadOptions) -> Result<Declarations> {
        let walk = |index: &mut Index, deal| {
            let mut decls = Declarations::default();
            index.deal = deal;
            index.walk(words, options, &mut decls).map(|()| decls)
        };
        let decls = walk(&mut self.index, Some(Deal::PROVISIONAL))?;
        if !self.index.has_matrices {
            return Ok(decls);
        }
        let entry_points = self.index.entry_points.iter().map(|&at| Instruction::at(words, at));
        let selected = entry_points.filter(|&inst| is_selected(inst, options).unwrap_or(false));
        let first = selected.min_by_key(|inst| binary::stage(inst.get(1)) != Some(Stage::Compute));
        let Some(inst) = first else { return Ok(decls) };
        let entry = self.index.entry_point(words, inst).map_err(|fault| fault.at(inst.at))?;
        walk(&mut self.index, Deal::for_target(options.target_of(&entry.contract)))
    }

    fn read_module(&mut self, words: &[u32], options: &ReadOptions, workspace: &mut Workspace) -> Result<Module> {
        let (mut decls, mut functions) = (self.declarations(words, options)?, Vec::new());
        self.plan.clear();
        self.buffers.begin_module();
        for number in 0..self.index.entry_points.len() {
            let inst = Instruction::at(words, self.index.entry_points[number]);
            if is_selected(inst, options).map_err(|fault| fault.at(inst.at))? {
                let (index, plan) = (&mut self.index, &mut self.plan);
                let mut entry = index.entry_point(words, inst).map_err(|fault| fault.at(inst.at))?;
                entry.contract.origin = index.keeps_origin.then_some(number as u32);
                plan.add_with_callees(words, index, entry.function, 0)?;
                let target = options.target_of(&entry.contract);
                ensure!(
                    !(options.open_specs && target.scalar),
                    "machine code cannot leave specialisation constants open"
                );
                let builder = Builder::new(workspace, &mut decls, entry.contract, target);
                let translator =
                    translate::Translator::new(builder, words, index, plan, &mut self.buffers, options.coarse);
                functions.push(translator.run(entry.function, entry.interface, entry.exact)?);
            }
        }
        if functions.is_empty() {
            return Err(nothing_selected(words, options));
        }
        Ok(Module { decls, functions })
    }
}

fn is_selected(entry_point: Instruction, options: &ReadOptions) -> Result<bool> {
    let has_stage = options.stage.is_none() || binary::stage(entry_point.word(1)?) == options.stage;
    Ok(has_stage && (options.entry.is_none() || options.entry == Some(&entry_point.string(3)?.0)))
}

#[cold]
fn nothing_selected(words: &[u32], options: &ReadOptions) -> Box<binary::Fault> {
    let Ok(present) = binary::entry_points(words) else { return fault!("the module has no entry point") };
    let describe = |entry: &binary::EntryPointInfo| {
        format!("`{}` ({})", entry.name, entry.stage.map_or("unsupported stage", Stage::name))
    };
    fault!(
        "there is no {}entry point{}; the module has {}",
        options.stage.map(|stage| format!("{} ", stage.name())).unwrap_or_default(),
        options.entry.map(|name| format!(" named `{name}`")).unwrap_or_default(),
        present.iter().map(describe).collect::<Vec<_>>().join(", ")
    )
}
