//! Machine code for the stages of one graphics pipeline, which the hardware may run two to a wave.

use wavesmith_amdgpu::{ApiStage, BETWEEN_STAGES};
use wavesmith_ir::{Module, Slot, Stage};

use crate::variant::blame;
use crate::{Compiler, Error, LinkError, Options, Shader};

impl Compiler {
    /// Compiles a pipeline from the IR that [`optimized_ir`](Self::optimized_ir) or [`linked_ir`](Self::linked_ir) gave
    /// for its stages, and connects the fragment shader to the stage before it.
    ///
    /// Each module gets a shader for each hardware stage that ends with one of its entry points. So from gfx9 the shader
    /// before a tessellation control or a geometry shader gets none, and a geometry shader with a copy shader gets two.
    pub fn generate_pipeline(
        &mut self,
        mut modules: Vec<Module>,
        options: &Options,
    ) -> Result<Vec<Vec<Shader>>, LinkError> {
        let entries = || modules.iter().flat_map(|module| &module.functions).map(|function| &function.entry);
        let mut options = options.clone();
        let fragments = || entries().filter(|entry| entry.stage == Stage::Fragment);
        let mut inputs = fragments().flat_map(|entry| &entry.inputs).map(|input| input.slot);
        options.state.primitive_id = inputs.clone().any(|slot| slot == Slot::PrimitiveId);
        if fragments().next().is_some() {
            options.state.distances = inputs.any(|slot| matches!(slot, Slot::ClipDistance(_) | Slot::CullDistance(_)));
        }
        let mut shaders = vec![Vec::new(); modules.len()];
        if entries().any(|entry| BETWEEN_STAGES.contains(&entry.stage)) {
            self.generate_early_stages(&mut modules, &options, &mut shaders)?;
        }
        for (index, module) in modules.into_iter().enumerate() {
            shaders[index].extend(self.generate(module, &options).map_err(blame(index))?);
        }
        let last = shaders.iter().flatten().find(|shader| shader.layout.hardware_stage.feeds_rasteriser());
        let Some(last) = last.map(|shader| shader.layout.clone()) else { return Ok(shaders) };
        for (index, shaders) in shaders.iter_mut().enumerate() {
            let mut fragments = shaders.iter_mut().filter(|shader| shader.stage == Stage::Fragment);
            fragments.try_for_each(|fragment| fragment.connect(&last)).map_err(blame(index))?;
        }
        Ok(shaders)
    }

    /// Takes the stages before the rasteriser out of `modules`, and adds to each one's `shaders`.
    fn generate_early_stages(
        &mut self,
        modules: &mut [Module],
        options: &Options,
        shaders: &mut [Vec<Shader>],
    ) -> Result<(), LinkError> {
        use Stage::{Geometry, TessellationControl as Control, TessellationEvaluation as Evaluation, Vertex};
        let mut early = Vec::new();
        for (index, module) in modules.iter_mut().enumerate() {
            let is_early = |stage| stage == Vertex || BETWEEN_STAGES.contains(&stage);
            let functions = module.functions.extract_if(.., |function| is_early(function.entry.stage));
            early.extend(functions.map(|function| (index, function)));
        }
        early.sort_by_key(|(_, function)| function.entry.stage);
        let order: Vec<Stage> = early.iter().map(|(_, function)| function.entry.stage).collect();
        if !matches!(
            order[..],
            [Vertex, Geometry] | [Vertex, Control, Evaluation] | [Vertex, Control, Evaluation, Geometry]
        ) {
            let message =
                "machine code for a pipeline needs one vertex shader, and both tessellation shaders or neither";
            return Err(blame(early[0].0)(Error::new(message)));
        }
        let module_of = |stage| early[order.binary_search(&stage).expect("it is one of the stages")].0;
        let stages: Vec<ApiStage> =
            early.iter().map(|(index, function)| ApiStage { decls: &modules[*index].decls, function }).collect();
        let compiled = self.backend.compile_early_stages(&mut self.workspace, &stages, &options.for_backend());
        for shader in compiled.map_err(|blamed| blame(module_of(blamed.stage))(blamed.error))? {
            shaders[module_of(shader.stage)].push(shader);
        }
        self.workspace.stopwatch.lap("back end");
        Ok(())
    }
}
