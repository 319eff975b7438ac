//! How the stages before the rasteriser share out their work and their memory: what each hands on, how many patches
//! or primitives make a workgroup, and where each record lies. All of it is settled before any of them is lowered.

use super::record::{Channel, Record, lds_stride};
use super::survey::Survey;
use crate::Options;
use crate::abi::{GeometryLayout, HardwareStage, Layout, TessellationLayout};
use crate::backend::{ApiStage, StageError};
use wavesmith_amdgpu_isa::{Chip, Features, Wave};
use wavesmith_ir::{Builtin, Domain, Error, Function, Op, Primitive, PrimitiveModes, Stage, Value};

const MAX_PATCH_SIZE: u32 = 32;
const MAX_INVOCATIONS: u32 = 32;
/// What a workgroup takes of LDS unless one patch or primitive needs more, so that others can run beside it.
const FAIR_LDS_BYTES: u32 = 32 << 10;
/// The threads of a merged workgroup, and so the vertices that a primitive shader can export.
const MAX_THREADS: u32 = 256;

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) patches: Option<Patches>,
    pub(super) primitives: Option<Primitives>,
}

/// A workgroup of patches is one wave, so its shaders need no barriers.
///
/// LDS has each input vertex, and then for each patch the outputs that the control shader reads back. The patch ring
/// has for each patch those that the evaluation shader reads.
pub(super) struct Patches {
    pub layout: TessellationLayout,
    pub inputs: Record,
    pub kept: PatchRecords,
    pub passed: PatchRecords,
}

/// The records of a patch's vertices, and after them its own.
pub(super) struct PatchRecords {
    pub vertex: Record,
    pub patch: Record,
    /// From one vertex to the next, and to the patch's own record.
    pub vertex_bytes: u32,
    pub patch_start: u32,
}

impl PatchRecords {
    fn new([vertex, patch]: [Record; 2], vertices: u32, stride: impl Fn(u32) -> u32) -> Self {
        let vertex_bytes = 4 * stride(vertex.dwords());
        Self { vertex, patch, vertex_bytes, patch_start: vertices * vertex_bytes }
    }

    /// A vertex's, or with none the patch's own.
    pub fn record(&self, vertex: Option<Value>) -> &Record {
        if vertex.is_some() { &self.vertex } else { &self.patch }
    }

    pub fn bytes(&self) -> u32 {
        self.patch_start + 4 * self.patch.dwords()
    }
}

impl Patches {
    pub fn input_bytes(&self) -> u32 {
        4 * lds_stride(self.inputs.dwords())
    }

    pub fn kept_start(&self) -> u32 {
        self.layout.patches_per_group * self.layout.input_vertices * self.input_bytes()
    }

    pub fn lds_bytes(&self) -> u32 {
        self.kept_start() + self.layout.patches_per_group * self.kept.bytes()
    }
}

/// Where stages are merged, LDS has each input vertex. A primitive shader's then has each vertex that may be emitted,
/// and last how many each invocation did emit.
pub(super) struct Primitives {
    pub layout: GeometryLayout,
    pub inputs: Record,
    pub outputs: Record,
}

impl Primitives {
    pub fn input_bytes(&self) -> u32 {
        4 * lds_stride(self.inputs.dwords())
    }

    /// A vertex of a strip is followed by its place there.
    pub fn output_bytes(&self) -> u32 {
        4 * lds_stride(self.outputs.dwords() + u32::from(self.layout.output != Primitive::Points))
    }

    pub fn outputs_start(&self) -> u32 {
        self.layout.primitives_per_group * self.layout.input.vertices() * self.input_bytes()
    }

    pub fn counts_start(&self) -> u32 {
        self.outputs_start() + self.layout.exported_vertices() * self.output_bytes()
    }

    pub fn lds_bytes(&self) -> u32 {
        if self.layout.copy_shader { self.outputs_start() } else { self.counts_start() + 4 * self.layout.threads() }
    }
}

/// A stage, and what its code does.
struct Surveyed<'a> {
    function: &'a Function,
    survey: Survey,
}

impl Surveyed<'_> {
    fn touched(&self, ops: &[Op]) -> [Record; 2] {
        Record::touched(self.function, &self.survey, ops)
    }

    fn inputs(&self) -> [Record; 2] {
        self.touched(&[Op::Input, Op::LoadInput])
    }
}

impl Plan {
    /// `stages` are a whole pipeline's in order, or one alone.
    pub fn new(stages: &[ApiStage], options: &Options) -> Result<Self, StageError> {
        let find = |stage| {
            let &ApiStage { decls, function } = stages.iter().find(|given| given.function.entry.stage == stage)?;
            let mut survey = Survey::default();
            survey.run(decls, &function.body);
            Some(Surveyed { function, survey })
        };
        let later = [Stage::TessellationControl, Stage::TessellationEvaluation, Stage::Geometry].map(find);
        let reads_id = later.iter().flatten().any(|stage| stage.survey.reads(Builtin::PrimitiveId));
        let [control, evaluation, geometry] = later;
        let patches = control.as_ref().or(evaluation.as_ref()).map(|first| {
            let planned = plan_patches(control.as_ref(), evaluation.as_ref(), reads_id, options);
            planned.map_err(StageError::of(first.function))
        });
        let patches = patches.transpose()?;
        let primitives = geometry.map(|geometry| {
            plan_primitives(&geometry, patches.is_some(), options).map_err(StageError::of(geometry.function))
        });
        Ok(Self { patches, primitives: primitives.transpose()? })
    }

    /// Fills in what the plan settles for the shader on a hardware stage.
    pub fn describe(&self, hardware: HardwareStage, chip: &Chip, layout: &mut Layout) {
        layout.hardware_stage = hardware;
        (layout.tessellation, layout.geometry) = (self.patches.as_ref().map(|patches| patches.layout), self.geometry());
        match (hardware, &self.patches, &self.primitives) {
            (HardwareStage::Ls | HardwareStage::Hs, Some(patches), _) => {
                (layout.workgroup_size[0], layout.lds_bytes) = (patches.layout.threads(), patches.lds_bytes());
            }
            (_, _, Some(primitives @ Primitives { layout: group, .. })) if hardware.is_merged(chip) => {
                layout.workgroup_size[0] = group.input_vertices().max(group.threads()).max(group.exported_vertices());
                layout.lds_bytes = primitives.lds_bytes();
            }
            (HardwareStage::Vs, _, Some(_)) => layout.stage = "geometry_copy",
            _ => {}
        }
    }

    pub fn geometry(&self) -> Option<GeometryLayout> {
        self.primitives.as_ref().map(|primitives| primitives.layout)
    }
}

fn plan_patches(
    control: Option<&Surveyed>,
    evaluation: Option<&Surveyed>,
    reads_id: bool,
    options: &Options,
) -> Result<Patches, Error> {
    let (chip, state) = (options.chip, &options.state);
    let modes = match [control, evaluation].map(|stage| stage.map(|stage| stage.function.entry.primitives)) {
        [Some(control), Some(evaluation)] => control.merged(evaluation)?,
        // What the missing stage would say is taken to be the most costly domain, and a patch that keeps its size.
        [own, other] => {
            let own = own.or(other).unwrap_or_default();
            let max_vertices = if own.max_vertices == 0 { state.patch_size.unwrap_or(3) } else { 0 };
            own.merged(PrimitiveModes { max_vertices, domain: own.domain.or(Some(Domain::Quads)), ..own })?
        }
    };
    let (input_vertices, output_vertices) = (state.patch_size.unwrap_or(modes.max_vertices), modes.max_vertices);
    if output_vertices > MAX_PATCH_SIZE {
        return Err(Error::new(format!("a patch can have {MAX_PATCH_SIZE} vertices, not {output_vertices}")));
    }
    let of_control = |op| control.map(|control| control.touched(&[op])).unwrap_or_default();
    let ([inputs, _], stored, [vertex, patch]) =
        (of_control(Op::LoadInput), of_control(Op::StoreOutput), of_control(Op::LoadOutput));
    let patch = patch.channels().chain(stored[1].channels().filter(|channel| channel.is_level())).collect();
    let kept = PatchRecords::new([vertex, patch], output_vertices, lds_stride);
    let passed = PatchRecords::new(evaluation.map_or(stored, Surveyed::inputs), output_vertices, |dwords| dwords);

    let lds_bytes = input_vertices * 4 * lds_stride(inputs.dwords()) + kept.bytes();
    let block_bytes = if chip.has(Features::SMALL_PATCH_BLOCKS) { 16 << 10 } else { 32 << 10 };
    for (needed, limit, memory) in [(lds_bytes, chip.lds_bytes, "LDS"), (passed.bytes(), block_bytes, "the patch ring")]
    {
        if needed > limit {
            let name = chip.name;
            return Err(Error::new(format!(
                "a patch needs {needed} bytes of {memory}, and can have {limit} on {name}"
            )));
        }
    }
    let entry = &control.or(evaluation).expect("there is a tessellation shader").function.entry;
    let is_alone = chip.has(Features::PATCH_ID_BUG) && (reads_id || state.primitive_id);
    let by_lanes = if is_alone { 1 } else { options.wave_for(entry).lanes() / input_vertices.max(output_vertices) };
    let patches = by_lanes.min(FAIR_LDS_BYTES / lds_bytes.max(1)).min(block_bytes / passed.bytes().max(1)).max(1);
    let merged = "merged modes are complete";
    let layout = TessellationLayout {
        input_vertices,
        output_vertices,
        domain: modes.domain.expect(merged),
        spacing: modes.spacing.expect(merged),
        winding: modes.winding.expect(merged),
        point_mode: modes.point_mode,
        patches_per_group: patches,
        patch_ring_bytes_per_group: patches * passed.bytes(),
    };
    Ok(Patches { layout, inputs, kept, passed })
}

fn plan_primitives(geometry: &Surveyed, is_tessellated: bool, options: &Options) -> Result<Primitives, Error> {
    let (chip, entry) = (options.chip, &geometry.function.entry);
    let PrimitiveModes { input: Some(input), output: Some(output), max_vertices, invocations, .. } = entry.primitives
    else {
        return Err(Error::new("a geometry shader must declare the primitives that it takes and makes"));
    };
    let (max_vertices, invocations) = (max_vertices.max(1), invocations.max(1));
    if max_vertices > MAX_THREADS || invocations > MAX_INVOCATIONS {
        let limits = format!("{MAX_INVOCATIONS} invocations of {MAX_THREADS} vertices");
        return Err(Error::new(format!("a geometry shader can have {limits}, not {invocations} of {max_vertices}")));
    }
    let overflows = max_vertices * invocations > MAX_THREADS;
    // Before gfx11 a primitive shader can hang if it follows the tessellator and has a workgroup for each invocation.
    let hangs = overflows && is_tessellated && !chip.has(Features::ATTRIBUTE_RING);
    let copy_shader = hangs || !chip.has(Features::PRIMITIVE_SHADERS);
    if copy_shader && options.wave_for(entry) == Wave::W32 {
        return Err(Error::new(format!("this geometry shader cannot run in wave32 on {}", chip.name)));
    }
    let is_wanted = |channel: &Channel| match (channel, &options.state.varyings) {
        (&Channel::Located(at), Some(wanted)) => wanted.iter().any(|&location| u64::from(location) == at / 4),
        _ => true,
    };
    let ([inputs, _], [stored, _]) = (geometry.inputs(), geometry.touched(&[Op::StoreOutput]));
    let outputs: Record = stored.channels().filter(is_wanted).collect();
    let layout = GeometryLayout {
        input,
        output,
        max_vertices,
        invocations,
        copy_shader,
        group_per_invocation: overflows && !copy_shader,
        primitives_per_group: 1,
        input_dwords: inputs.dwords(),
        output_dwords: outputs.dwords(),
    };
    let mut planned = Primitives { layout, inputs, outputs };
    // The stride of the ring's descriptor has 14 bits, and a lane's inputs must fit LDS.
    if (copy_shader && max_vertices * layout.output_dwords >= 1 << 12) || planned.lds_bytes() > chip.lds_bytes {
        return Err(Error::new(format!(
            "the geometry shader's vertices need more memory than it can have on {}",
            chip.name
        )));
    }
    let by_threads = match copy_shader {
        true if invocations > 1 || input.vertices() > 3 => {
            (127 / invocations).min((MAX_THREADS - 1) / input.vertices())
        }
        true => 64,
        false => (MAX_THREADS / (max_vertices * invocations)).min(128 / input.vertices()),
    };
    let by_memory = if chip.has(Features::MERGED_STAGES) { FAIR_LDS_BYTES / planned.lds_bytes().max(1) } else { 64 };
    planned.layout.primitives_per_group = by_threads.min(by_memory).max(1);
    Ok(planned)
}
