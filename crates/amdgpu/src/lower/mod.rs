//! Lowering: one rebuild of optimised scalar IR that leaves only what [`crate::intrinsic`] lists.
//!
//! Everything is emitted through the simplifying builder, so a lowering states the general case and lets constants
//! and ranges trim it. Most instructions are native already and are just copied.

mod access;
mod atomic;
mod barrier;
mod builtin;
mod convert;
mod descriptor;
mod divide;
mod emit;
mod export;
mod float;
mod fragment_input;
mod fragment_output;
mod geometry;
mod image;
mod integer;
mod matrix;
mod mesh;
mod missing;
mod native;
mod ngg;
mod plan;
mod pointer;
mod query;
mod record;
mod rings;
mod sample;
mod shading_rate;
mod subgroup;
mod survey;
mod task;
mod tessellation;
mod varying;
mod vertex_input;
mod vertex_output;

pub(crate) use native::check;
pub(crate) use plan::Plan;

use crate::Options;
use crate::abi::{Abi, Behaviour, HardwareStage, Home, LaunchRegisters, Layout};
use crate::backend::{Program, StageError};
use crate::intrinsic::Intrinsics;
use pointer::Pointer;
use survey::Survey;
use wavesmith_amdgpu_isa::{Chip, Wave};
use wavesmith_ir::{
    Body, Builder, Builtin, Class, Error, Flags, Function, ImageArgs, Label, Op, Rebuilder, Rewrite, Stage, Value, Var,
    Workspace,
};
use wavesmith_opt::{Placement, Products};

/// Lowered code, and what was settled on the way.
pub(crate) struct Lowered {
    pub function: Function,
    pub behaviour: Behaviour,
    /// Per lane.
    pub scratch_bytes: u32,
}

/// What lowering keeps from one shader to the next.
#[derive(Default)]
pub(crate) struct Lowerer {
    pub intrinsics: Intrinsics,
    /// Of the earlier shader of a merged stage, and of the last or only one.
    surveys: [Survey; 2],
    pointers: Vec<Pointer>,
    products: Products,
    placement: Placement,
}

/// What has been done so far for a global variable.
#[derive(Clone, Copy)]
struct Variable {
    home: Option<Home>,
    /// Its offset in LDS, scratch memory or the constant data.
    offset: Option<u32>,
    /// A buffer descriptor that was made at the start of the shader.
    descriptor: Option<Value>,
}

/// The state of one lowering.
struct Context<'s> {
    chip: &'static Chip,
    wave: Wave,
    options: &'s Options,
    plan: &'s Plan,
    source: &'s Body,
    survey: &'s Survey,
    intrinsics: &'s mut Intrinsics,
    layout: &'s mut Layout,
    launch: &'s mut LaunchRegisters,
    /// A source pointer's replacement is an index into this.
    pointers: &'s mut Vec<Pointer>,
    products: &'s Products,
    placement: &'s Placement,
    variables: Vec<Variable>,
    behaviour: Behaviour,
    scratch_bytes: u32,
    /// How many descriptor sets the hardware stage uses.
    sets: u32,
    /// How many more push constants can have a user SGPR.
    spare_user_sgprs: u32,
    /// The value of each of the entry point's outputs.
    outputs: Vec<Option<Value>>,
    /// For perspective and linear interpolation: the derivatives of `i` and `j` along X and Y.
    barycentric_slopes: [[[Value; 2]; 2]; 2],
    /// The block that terminated lanes leave, if they must come back as helpers for the exports.
    rejoin: Option<Label>,
    /// The descriptor through which a geometry shader stores for its copy shader.
    geometry_ring: Option<Value>,
    /// How many vertices a geometry shader emits, if that is a constant.
    emitted: Option<u32>,
    /// The descriptor of the workgroup's task payload.
    payload: Option<Value>,
    mesh: mesh::Mesh,
}

/// The builder and the context together. Each module adds its lowerings as methods.
struct Lowering<'l, 'a, 's> {
    b: &'l mut Builder<'a>,
    cx: &'l mut Context<'s>,
    /// The precision flags of what is being emitted.
    precision: Flags,
}

impl Lowerer {
    /// Lowers the shaders of one hardware stage into one function, which has the last one's entry point and
    /// declarations. Fills in `layout` but for what depends on the registers that the code ends up using.
    pub fn run(
        &mut self,
        workspace: &mut Workspace,
        program: &mut Program,
        options: &Options,
        layout: &mut Layout,
        launch: &mut LaunchRegisters,
    ) -> Result<Lowered, StageError> {
        let Program { earlier, decls, function, plan, .. } = program;
        let blame = StageError::of(function);
        self.intrinsics.clear();
        let [earlier_survey, survey] = &mut self.surveys;
        survey.run(decls, &function.body);
        let mut users = vec![(&**decls, &*survey.globals)];
        if let Some((decls, function)) = earlier {
            earlier_survey.run(decls, &function.body);
            users.push((decls, &earlier_survey.globals));
        }
        let mut homes = layout.place_resources(&users, &options.state).map_err(blame)?;
        let sets = Home::count_sets(&homes, &users);
        if layout.abi == Abi::Hsa && survey.reads(Builtin::WorkgroupCount) {
            layout.add_workgroup_counts();
        }
        // The variants of a shader that makes positions part ways before this, and must agree on them.
        let flatten = matches!(layout.hardware_stage, HardwareStage::Ps | HardwareStage::Cs);
        let target = wavesmith_ir::Target { flatten, ..options.target_for(&function.entry) };
        let mut b = Builder::new(workspace, decls, function.entry.clone(), target);
        let (mut behaviour, mut scratch_bytes) = (Behaviour::default(), 0);
        let mut lower = |b: &mut Builder, function: &Function, survey: &Survey| {
            self.pointers.clear();
            self.products.plan(function);
            self.placement.plan(b.decls, function);
            behaviour.writes_memory |= survey.writes_memory;
            behaviour.kills |= survey.kills;
            let homes = homes.pop().expect("each shader has homes");
            let mut cx = Context {
                chip: options.chip,
                wave: options.wave_for(&function.entry),
                options,
                plan,
                source: &function.body,
                survey,
                intrinsics: &mut self.intrinsics,
                layout,
                launch,
                pointers: &mut self.pointers,
                products: &self.products,
                placement: &self.placement,
                variables: homes.into_iter().map(|home| Variable { home, offset: None, descriptor: None }).collect(),
                behaviour,
                scratch_bytes,
                sets,
                spare_user_sgprs: 0,
                outputs: vec![None; function.entry.outputs.len()],
                barycentric_slopes: [[[Value::NONE; 2]; 2]; 2],
                rejoin: None,
                geometry_ring: None,
                emitted: None,
                payload: None,
                mesh: mesh::Mesh::default(),
            };
            Lowering { b, cx: &mut cx, precision: Flags::empty() }.shader().map_err(StageError::of(function))?;
            (behaviour, scratch_bytes) = (cx.behaviour, cx.scratch_bytes);
            Ok(())
        };
        if let Some((decls, first)) = earlier {
            // Lowered code has no type that its declarations would have to define.
            std::mem::swap(b.decls, decls);
            let entry = std::mem::replace(&mut b.entry, first.entry.clone());
            lower(&mut b, first, earlier_survey)?;
            std::mem::swap(b.decls, decls);
            b.entry = entry;
            b.set_location(None);
        }
        lower(&mut b, function, survey)?;
        launch.uses_lds = layout.lds_bytes > 0;
        let data = &mut layout.constant_data;
        data.bytes_before_entry = (4 * data.words.len() as u32).next_multiple_of(256);
        launch.constant_distance = data.bytes_before_entry;
        Ok(Lowered { function: b.finish(), behaviour, scratch_bytes })
    }
}

impl Rewrite for Context<'_> {
    #[inline]
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let inst = &r.source[source];
        let is_missing = missing::is_missing(self.chip, &r.b.entry, inst.op, inst.ty, inst.flags);
        if native::is_native(r.source, inst) && !is_missing && !(inst.op == Op::Terminate && self.rejoin.is_some()) {
            // These are native thanks to their count's range, which lowering the count may have hidden.
            if matches!(inst.op, Op::UBitExtract | Op::SBitExtract) {
                let count = r.get(inst.arg(2));
                r.b.assume(count, r.source.facts(inst.arg(2)));
            }
            return Ok(self.products.rebuild(r, source));
        }
        self.replace(r, source).map(Some)
    }

    fn carried(&mut self, r: &Rebuilder, opener: Value, vars: &mut Vec<Var>) {
        self.mesh.carried(r.source, opener, vars);
    }
}

impl Context<'_> {
    fn replace(&mut self, r: &mut Rebuilder, source: Value) -> Result<Value, Error> {
        let (body, inst) = (r.source, &r.source[source]);
        let mut args = [Value::NONE; 14];
        let count = body.args(source).len();
        for (copy, &arg) in args.iter_mut().zip(body.args(source)) {
            *copy = if body[arg].op == Op::Address { self.root_pointer(r.b, body[arg].imm())? } else { r.get(arg) };
        }
        let args = &args[..count];
        let is_arithmetic = inst.op.class() == Class::Pure && inst.op.is_componentwise();
        if is_arithmetic && args.iter().all(|&arg| r.b.constant(arg).is_some()) {
            let folded = r.copy(source);
            if r.b.constant(folded).is_some() {
                return Ok(folded);
            }
        }
        Lowering { b: r.b, cx: self, precision: inst.flags & (Flags::EXACT | Flags::RELAXED) }.lower(source, args)
    }
}

impl Lowering<'_, '_, '_> {
    /// Lowers a shader with all that its stage does before and after it.
    fn shader(&mut self) -> Result<(), Error> {
        self.check_shading_rates()?;
        match self.b.entry.stage {
            Stage::Task => self.task_shader(),
            Stage::Mesh => self.mesh_shader(),
            Stage::Compute => self.body(),
            Stage::Fragment => self.fragment_shader(),
            Stage::Vertex | Stage::TessellationEvaluation => self.vertex_shader(),
            Stage::TessellationControl => self.control_shader(),
            Stage::Geometry if self.cx.layout.hardware_stage == HardwareStage::Vs => self.copy_shader(),
            Stage::Geometry => self.geometry_shader(),
            other => Err(Error::new(format!("the stage `{}` is not supported", other.name()))),
        }
    }

    /// Lowers the shader's own code.
    fn body(&mut self) -> Result<(), Error> {
        self.prepare_descriptors()?;
        Rebuilder::new(self.b, self.cx.source).moving(&self.cx.placement.moves).run(self.cx)
    }

    fn lower(&mut self, source: Value, args: &[Value]) -> Result<Value, Error> {
        use Op::*;
        let inst = &self.cx.source[source];
        let (op, ty, imm) = (inst.op, inst.ty, inst.imm());
        Ok(match op {
            Member | Element | Offset | FromAddress => self.derive_pointer(source, args)?,
            ToAddress => self.pointer_address(args[0]),
            ArrayLength => self.array_length(source, args[0])?,
            Load => self.load(source, args[0])?,
            Store => self.store(source, args[0], args[1])?,
            Atomic => self.atomic(source, args)?,
            Barrier => self.barrier(wavesmith_ir::Barrier::from_imm(imm)),
            Builtin => self.builtin(source)?,
            Input if self.b.entry.stage == Stage::Vertex => self.vertex_input(source)?,
            Input | LoadInput | LoadOutput | StoreOutput | EmitVertex | EndPrimitive | SetOutputCounts
                if let Some(replacement) = self.between_stages(source, args) =>
            {
                replacement
            }
            Input | InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                self.fragment_input(source, args)?
            }
            Output => {
                self.cx.outputs[imm as usize] = Some(args[0]);
                Value::NONE
            }
            EmitMeshTasks => self.emit_mesh_tasks(args),
            Terminate => self.terminate_until_exports(args[0]),
            _ if op.is_image() => self.image_operation(source, &ImageArgs::unpack(args, imm))?,
            Derivative => return Err(self.unsupported("a derivative of a 64-bit float")),
            BallotBitExtract | BallotBitCount | BallotFindLsb | BallotFindMsb => self.ballot_query(op, imm, args),
            CooperativeMulAdd => self.multiply_matrices(ty, imm, args)?,
            _ if op.class() == Class::Lanes => self.subgroup(op, imm, args),
            ZeroExtend | SignExtend | Truncate | FConvert | FConvertToZero | UToF | SToF | FToU | FToS => {
                self.convert(op, ty.scalar(), args[0])
            }
            _ if missing::is_missing(self.cx.chip, &self.b.entry, op, ty, inst.flags) => self.stand_in(op, ty, args),
            Dot4x8 => self.dot4x8(imm, args),
            _ if op.is_componentwise() && self.b.ty(args[0]).is_float() => self.float(op, args)?,
            _ if op.is_componentwise() => self.integer(op, args),
            _ => return Err(self.unsupported(&format!("the operation `{}`", op.name()))),
        })
    }

    /// The inputs and outputs of tessellation, geometry and mesh shaders. `None` in any other stage.
    fn between_stages(&mut self, source: Value, args: &[Value]) -> Option<Value> {
        use Stage::{Geometry, Mesh, TessellationControl, TessellationEvaluation};
        let imm = self.cx.source[source].imm();
        match (self.b.entry.stage, self.cx.source[source].op) {
            (TessellationControl | TessellationEvaluation, Op::Input | Op::LoadInput) => {
                return Some(self.tessellation_input(source, args.first().copied()));
            }
            (TessellationControl, Op::LoadOutput) => return Some(self.load_control_output(source, args[0])),
            (Mesh, Op::LoadOutput) => return Some(self.load_mesh_output(imm as usize, args[0])),
            (Geometry, Op::LoadInput) => return Some(self.geometry_input(source, args[0])),
            (TessellationControl, Op::StoreOutput) => self.store_control_output(source, args[0], args[1]),
            (Geometry, Op::StoreOutput) => self.store_geometry_output(source, args[0], args[1]),
            (Geometry, Op::EmitVertex) => self.emit_vertex(args[0], args[1]),
            (Geometry, Op::EndPrimitive) => self.end_primitive(),
            (Geometry, Op::SetOutputCounts) => self.count_vertices(args[0]),
            (Mesh, Op::StoreOutput) => self.store_mesh_output(imm, args[0], args[1]),
            (Mesh, Op::SetOutputCounts) => self.set_mesh_counts(args),
            _ => return None,
        }
        Some(Value::NONE)
    }

    fn unsupported(&self, what: &str) -> Error {
        Error::new(format!("{what} is not supported on {}", self.cx.chip.name))
    }
}
