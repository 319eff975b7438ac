//! Position-only shaders and linked pipelines, for machine code and SPIR-V alike.

use wavesmith_ir::{EntryPoint, Modes, Module, Port, Slot, Stage, Target};
use wavesmith_opt::link::Offer;
use wavesmith_opt::{Editor, variant};
use wavesmith_spirv::{entry_points, ports};

use crate::{Compiler, Error, Needs, Optimized, Options, Shader, SpirvOptions, Uses};

/// The stages before rasterisation, in the order in which a pipeline runs them.
const EARLY_STAGES: [Stage; 6] = [
    Stage::Vertex,
    Stage::TessellationControl,
    Stage::TessellationEvaluation,
    Stage::Geometry,
    Stage::Task,
    Stage::Mesh,
];

/// What there is to tell about one module of a position-only or linked compilation.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Findings {
    pub warnings: Vec<Error>,
    /// For each entry point, if [`Options::position_only`] was set.
    pub needs: Vec<Needs>,
}

/// Why a pipeline cannot be linked.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{error}")]
pub struct LinkError {
    /// The index of the module that the error is about.
    pub module: usize,
    pub error: Error,
}

pub(crate) fn blame(module: usize) -> impl Fn(Error) -> LinkError {
    move |error| LinkError { module, error }
}

/// Whether the rasteriser can follow this stage.
pub const fn can_precede_rasterisation(stage: Stage) -> bool {
    matches!(stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry | Stage::Mesh)
}

/// An entry point among the modules of a pipeline.
#[derive(Clone, Copy)]
struct Place {
    module: usize,
    function: usize,
}

/// What the code is being made for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Machine,
    Spirv(&'a SpirvOptions),
}

impl Goal<'_> {
    pub(crate) fn target(self, entry: &EntryPoint, options: &Options) -> Target {
        match self {
            Self::Machine => Target::machine(options.wave_for(entry).lanes()),
            Self::Spirv(output) => output.target(),
        }
    }
}

impl Compiler {
    /// The warnings and needs of the last compilation, for each of its modules.
    pub fn findings(&self) -> &[Findings] {
        &self.findings
    }

    /// Compiles the stages of one pipeline together, and gives the shaders of each module. See
    /// [`generate_pipeline`](Self::generate_pipeline) for which those are.
    ///
    /// With [`Options::position_only`] this gives a depth pass, which may have no fragment shader. Where a module has
    /// several entry points of one stage, [`Options::entry`] lists the pipeline's, with commas between them.
    pub fn compile_linked(&mut self, modules: &[&[u32]], options: &Options) -> Result<Vec<Vec<Shader>>, LinkError> {
        let linked = self.linked_ir(modules, options)?;
        let mut options = options.clone();
        options.state.varyings = None;
        self.generate_pipeline(linked, &options)
    }

    /// The IR that [`compile_linked`](Self::compile_linked) would hand to the back end.
    pub fn linked_ir(&mut self, modules: &[&[u32]], options: &Options) -> Result<Vec<Module>, LinkError> {
        self.link(modules, options, Goal::Machine)
    }

    /// Like [`compile_linked`](Self::compile_linked), but gives SPIR-V. A module that held only a fragment shader which
    /// a depth pass can do without gives `None`.
    pub fn optimize_linked(
        &mut self,
        modules: &[&[u32]],
        options: &Options,
        output: &SpirvOptions,
    ) -> Result<Vec<Option<Optimized>>, LinkError> {
        let linked = self.link(modules, options, Goal::Spirv(output))?;
        let write = |(index, module): (usize, Module)| {
            let words = (!module.functions.is_empty()).then(|| self.write_spirv(module, output)).transpose();
            Ok(words.map_err(blame(index))?.map(|words| Optimized { words, warnings: Vec::new() }))
        };
        linked.into_iter().enumerate().map(write).collect()
    }

    /// The optimised IR of one module, or of its position-only variant.
    pub(crate) fn variant(&mut self, spirv: &[u32], options: &Options, goal: Goal) -> Result<Module, Error> {
        self.begin(options);
        self.findings = vec![Findings::default()];
        if !options.position_only {
            return self.read_optimized(spirv, options, goal);
        }
        let options = &Options { stage: Some(last_stage(spirv, options)?), ..options.clone() };
        let mut modules = [self.read_optimized(spirv, options, goal)?];
        for function in 0..modules[0].functions.len() {
            let place = Place { module: 0, function };
            let full = Uses::of(&modules[0].decls, &modules[0].functions[function]);
            self.edit("position only", &mut modules, place, options, goal, |editor, ports| {
                editor.keep_position(ports)
            })?;
            self.finish_variant(&mut modules, place, full, options, goal)?;
            let entry = &modules[0].functions[function].entry;
            if entry.memory_interface.is_empty() && entry.outputs.iter().all(|output| output.slot != Slot::Position) {
                let message = "the shader writes no position; if a later stage does, link the pipeline instead";
                self.findings[0].warnings.push(Error::new(message));
            }
        }
        let [module] = modules;
        Ok(module)
    }

    fn link(&mut self, spirv: &[&[u32]], options: &Options, goal: Goal) -> Result<Vec<Module>, LinkError> {
        self.begin(options);
        self.findings = vec![Findings::default(); spirv.len()];
        let mut modules = self.read_pipeline(spirv, options, goal)?;
        let (stages, fragment) = find_stages(&modules, options)?;
        let last = *stages.last().expect("a pipeline has a stage before rasterisation");
        let places: Vec<Place> = stages.iter().copied().chain(fragment).collect();
        let uses = |at: &Place| Uses::of(&modules[at.module].decls, &modules[at.module].functions[at.function]);
        let full: Vec<Uses> = places.iter().filter(|_| options.position_only).map(uses).collect();

        if options.position_only {
            modules[last.module].functions[last.function].entry.modes.remove(Modes::TRANSFORM_FEEDBACK);
        }
        match fragment {
            Some(fragment) => self.link_pair(&mut modules, last, fragment, options, goal)?,
            None if !options.position_only => {}
            None => self
                .edit("position only", &mut modules, last, options, goal, |editor, ports| editor.keep_position(ports))
                .map_err(blame(last.module))?,
        }
        // From the end, since what a stage reads depends on what it still writes.
        for &[earlier, later] in stages.array_windows().rev() {
            self.link_pair(&mut modules, earlier, later, options, goal)?;
        }
        for (&place, full) in places.iter().zip(full) {
            self.finish_variant(&mut modules, place, full, options, goal).map_err(blame(place.module))?;
        }
        if let Some(Place { module, function }) = fragment.filter(|_| options.position_only)
            && !variant::decides_depth(&modules[module].functions[function])
        {
            modules[module].functions.remove(function);
        }
        Ok(modules)
    }

    fn link_pair(
        &mut self,
        modules: &mut [Module],
        earlier: Place,
        later: Place,
        options: &Options,
        goal: Goal,
    ) -> Result<(), LinkError> {
        let (decls, function) = (&modules[earlier.module].decls, &modules[earlier.module].functions[earlier.function]);
        let offer = Offer::of(decls, function, &ports(decls, &function.entry)).map_err(blame(earlier.module))?;
        let (decls, function) = (&modules[later.module].decls, &modules[later.module].functions[later.function]);
        let warnings = offer.check(decls, function, &ports(decls, &function.entry)).map_err(blame(later.module))?;
        self.findings[later.module].warnings.extend(warnings);
        let packing = self.edit("link", modules, later, options, goal, |editor, ports| {
            editor.propagate_constants(&offer);
            if options.position_only && editor.function.entry.stage == Stage::Fragment {
                editor.keep_depth(options.state.alpha_to_coverage, ports);
            }
            editor.link_inputs(&offer, ports)
        });
        let packing = packing.map_err(blame(later.module))?;
        let outputs = |editor: &mut Editor, ports: &[Port]| editor.link_outputs(&packing, ports);
        self.edit("link", modules, earlier, options, goal, outputs).map_err(blame(earlier.module))
    }

    fn read_optimized(&mut self, spirv: &[u32], options: &Options, goal: Goal) -> Result<Module, Error> {
        match goal {
            Goal::Machine => self.optimized_for_machine(spirv, options),
            Goal::Spirv(output) => self.optimized_for_spirv(spirv, options, output, &[]),
        }
    }

    /// Reads and optimises the entry points that are named, or else all.
    fn read_pipeline(&mut self, spirv: &[&[u32]], options: &Options, goal: Goal) -> Result<Vec<Module>, LinkError> {
        let names: Vec<&str> = options.entry.iter().flat_map(|list| list.split(',')).collect();
        let (mut modules, mut unseen) = (Vec::new(), names.clone());
        let whole = Options { entry: None, stage: None, ..options.clone() };
        for (index, words) in spirv.iter().enumerate() {
            let mut module = self.read_optimized(words, &whole, goal).map_err(blame(index))?;
            let entries = module.functions.iter().map(|function| &function.entry);
            let named: Vec<Stage> =
                entries.filter(|entry| names.contains(&&*entry.name)).map(|entry| entry.stage).collect();
            unseen.retain(|&name| module.functions.iter().all(|function| function.entry.name != name));
            module
                .functions
                .retain(|function| names.contains(&&*function.entry.name) || !named.contains(&function.entry.stage));
            modules.push(module);
        }
        match unseen.first() {
            Some(name) => Err(blame(0)(Error::new(format!("no input has an entry point named `{name}`")))),
            None => Ok(modules),
        }
    }

    /// Runs a pass that changes one entry point in place.
    fn edit<T>(
        &mut self,
        pass: &'static str,
        modules: &mut [Module],
        place: Place,
        options: &Options,
        goal: Goal,
        change: impl FnOnce(&mut Editor, &[Port]) -> T,
    ) -> Result<T, Error> {
        let Module { decls, functions } = &mut modules[place.module];
        let function = &mut functions[place.function];
        let target = goal.target(&function.entry, options);
        let (optimizer, workspace) = (&mut self.optimizer, &mut self.workspace);
        let ports = ports(decls, &function.entry);
        let result = change(&mut Editor { optimizer, workspace, decls, function, target }, &ports);
        self.end_pass(pass, decls, function, target, options)?;
        Ok(result)
    }

    /// Drops the attributes that a variant no longer reads, and notes what it needs.
    fn finish_variant(
        &mut self,
        modules: &mut [Module],
        place: Place,
        full: Uses,
        options: &Options,
        goal: Goal,
    ) -> Result<(), Error> {
        let keeps_inputs = matches!(goal, Goal::Spirv(output) if output.preserve_interface);
        if modules[place.module].functions[place.function].entry.stage == Stage::Vertex && !keeps_inputs {
            self.edit("drop attributes", modules, place, options, goal, |editor, _| editor.drop_unread_inputs())?;
        }
        let Module { decls, functions } = &modules[place.module];
        let (function, findings) = (&functions[place.function], &mut self.findings[place.module]);
        let needs = Needs::of(decls, function, full);
        if let Some(write) = variant::first_side_effect(decls, &function.body).filter(|_| needs.needed) {
            let message = format!("the {} shader's writes to memory now happen in both passes", needs.stage);
            findings.warnings.push(Error::new(message).at(decls, function.body.location(write)));
        }
        findings.needs.push(needs);
        Ok(())
    }
}

/// The stage of a lone module that gets a position-only variant.
fn last_stage(spirv: &[u32], options: &Options) -> Result<Stage, Error> {
    let entries = entry_points(spirv)?;
    let named = entries.iter().filter(|entry| options.entry.as_ref().is_none_or(|name| entry.name == *name));
    let stages =
        named.filter_map(|entry| entry.stage).filter(|&stage| options.stage.is_none_or(|chosen| chosen == stage));
    let mut stages: Vec<Stage> = stages.filter(|&stage| can_precede_rasterisation(stage)).collect();
    stages.sort();
    stages.dedup();
    match (&stages[..], &options.entry) {
        (&[stage], _) => Ok(stage),
        ([], entry) => Err(Error::new(format!(
            "a position-only variant needs a vertex, tessellation evaluation, geometry or mesh shader{}; a fragment \
             shader gets a depth variant only when it is linked",
            entry.as_ref().map(|name| format!(" named `{name}`")).unwrap_or_default()
        ))),
        ([first, second, ..], _) => Err(Error::new(format!(
            "the module has {} and {} shaders: choose the stage that comes last before rasterisation, or link them",
            first.name(),
            second.name()
        ))),
    }
}

/// The stages before rasterisation, in order, and the fragment shader. Entry points of other stages are left alone.
fn find_stages(modules: &[Module], options: &Options) -> Result<(Vec<Place>, Option<Place>), LinkError> {
    let entry = |at: Place| &modules[at.module].functions[at.function].entry;
    let places = modules.iter().enumerate().flat_map(|(module, Module { functions, .. })| {
        (0..functions.len()).map(move |function| Place { module, function })
    });
    let only = |stage: Stage| {
        let mut found = places.clone().filter(|&at| entry(at).stage == stage);
        let only = found.next();
        let Some((first, second)) = only.zip(found.next()) else { return Ok(only) };
        let advice = if first.module == second.module { "; name the entry points to link" } else { "" };
        let message =
            format!("a pipeline has one {} shader, and `{}` is a second{advice}", stage.name(), entry(second).name);
        Err(blame(second.module)(Error::new(message)))
    };
    let stages = EARLY_STAGES.map(only).into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
    let fragment = only(Stage::Fragment)?;
    let used = |index: &usize| stages.iter().chain(&fragment).any(|at| at.module == *index);
    if let Some(index) = (0..modules.len()).find(|index| !used(index)) {
        return Err(blame(index)(Error::new("only the stages of a graphics pipeline can be linked")));
    }
    let has = |stage| stages.iter().any(|&at| entry(at).stage == stage);
    let problem = match stages.last().map(|&at| entry(at).stage) {
        Some(Stage::Mesh) if entry(stages[0]).stage < Stage::Task => "a mesh shader can follow only a task shader",
        last if !last.is_some_and(can_precede_rasterisation) => {
            "linking needs a vertex, tessellation evaluation, geometry or mesh shader"
        }
        _ if has(Stage::TessellationControl) != has(Stage::TessellationEvaluation) && stages.len() > 1 => {
            "tessellation needs both its control and its evaluation shader"
        }
        _ if fragment.is_none() && stages.len() == 1 && !options.position_only => "linking needs a fragment shader",
        _ => return Ok((stages, fragment)),
    };
    Err(blame(stages.last().or(fragment.as_ref()).map_or(0, |at| at.module))(Error::new(problem)))
}
