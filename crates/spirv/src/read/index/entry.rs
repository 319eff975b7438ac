//! An entry point's stage and execution modes.

use super::Index;
use super::ids::allows_everything;
use crate::binary::{self, Instruction, Result};
use crate::opcodes::{FLOAT_CONTROLS, MODES};
use crate::read::limits::unsupported;
use spirv::{ExecutionMode, ExecutionModel, FPFastMathMode};
use wavesmith_ir::{Domain, EntryPoint, FloatControls, Length, Modes, Primitive, Spacing, Stage, Winding};

pub struct Entry<'w> {
    /// Still without its inputs and outputs.
    pub contract: EntryPoint,
    pub function: u32,
    /// The ids of its variables.
    pub interface: &'w [u32],
    /// Its default fast-math mode forbids something.
    pub exact: bool,
}

impl Index {
    pub fn entry_point<'w>(&mut self, words: &[u32], inst: Instruction<'w>) -> Result<Entry<'w>> {
        let (model, id, (name, after)) = (inst.word(1)?, inst.word(2)?, inst.string(3)?);
        let is_nv = matches!(ExecutionModel::from_u32(model), Some(ExecutionModel::TaskNV | ExecutionModel::MeshNV));
        let stage = binary::stage(model)
            .filter(|stage| !(stage.is_ray_tracing() || is_nv) || self.keeps_origin)
            .ok_or_else(|| unsupported("the stage ", ExecutionModel::from_u32(model), model))?;
        let contract = EntryPoint::new(name, stage);
        let mut entry =
            Entry { contract, function: self.function_named(id)?, interface: inst.rest(after), exact: false };
        entry.contract.workgroup_size[0] = if stage.has_workgroups() { Length::Runtime } else { Length::Fixed(1) };
        self.work.charge(self.modes.len() + self.module_variables)?;
        for &at in &self.modes {
            let mode = Instruction::at(words, at);
            if mode.rest(1).first() == Some(&id) {
                self.apply_mode(mode, &mut entry).map_err(|fault| fault.at(at))?;
            }
        }
        if let (true, Some(size)) = (stage.has_workgroups(), self.workgroup_size) {
            for axis in 0..3 {
                let part = self.constant_part(size, axis)?;
                entry.contract.workgroup_size[axis as usize] = self.length_of(part)?;
            }
        }
        let size = entry.contract.workgroup_size;
        ensure!(!size.contains(&Length::Runtime), "a compute shader has no workgroup size");
        ensure!(!size.contains(&Length::Fixed(0)), "a workgroup size is zero");
        let is_open = size.iter().any(|size| size.fixed().is_none());
        ensure!(is_open || entry.contract.workgroup_invocations().is_some(), "the workgroup size overflows");
        if !self.keeps_origin {
            check_primitive_modes(&mut entry.contract)?;
        }
        Ok(entry)
    }

    fn apply_mode(&self, inst: Instruction, entry: &mut Entry) -> Result<()> {
        use ExecutionMode::*;
        let (number, contract) = (inst.word(2)?, &mut entry.contract);
        if !self.keeps_origin && apply_primitive_mode(inst, contract)? {
            return Ok(());
        }
        let mut control = |width, control| {
            let Some(index) = [16, 32, 64].iter().position(|&known| known == width) else {
                bail!("there are no floats of {width} bits")
            };
            contract.float_controls[index] |= control;
            Ok(())
        };
        match ExecutionMode::from_u32(number) {
            Some(OriginUpperLeft | DepthReplacing | StencilRefReplacingEXT) => {}
            // The size that counts may be a built-in constant, which replaces these.
            Some(LocalSize | LocalSizeId) if self.workgroup_size.is_some() => {}
            Some(mode @ (LocalSize | LocalSizeId)) if contract.stage.has_workgroups() => {
                for (axis, size) in contract.workgroup_size.iter_mut().enumerate() {
                    let word = inst.word(3 + axis)?;
                    *size = if mode == LocalSize {
                        Length::Fixed(word)
                    } else {
                        self.length_of(self.constant_named(word)?)?
                    };
                }
            }
            Some(Xfb) if self.keeps_origin => contract.modes |= Modes::TRANSFORM_FEEDBACK,
            Some(FPFastMathDefault) => {
                let (ty, mode) = (self[self.type_named(inst.word(3)?)?].ir, self.literal(inst.word(4)?)?);
                let careless = FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF | FPFastMathMode::NSZ;
                if !FPFastMathMode::from_bits_retain(mode).contains(careless) {
                    control(ty.bits(), FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE)?;
                }
                entry.exact |= !allows_everything(mode);
            }
            known => match (
                MODES.iter().find(|row| Some(row.0) == known),
                FLOAT_CONTROLS.iter().find(|row| Some(row.0) == known),
            ) {
                (Some(mode), _) => contract.modes |= mode.1,
                (_, Some(row)) => control(inst.word(3)?, row.1)?,
                _ if self.keeps_origin => {}
                _ => return Err(unsupported("the execution mode ", known, number)),
            },
        }
        Ok(())
    }
}

/// Gives whether it is such a mode.
fn apply_primitive_mode(inst: Instruction, entry: &mut EntryPoint) -> Result<bool> {
    use ExecutionMode::*;
    let tessellates = matches!(entry.stage, Stage::TessellationControl | Stage::TessellationEvaluation);
    let (modes, is_geometry) = (&mut entry.primitives, entry.stage == Stage::Geometry);
    let makes_primitives = is_geometry || entry.stage == Stage::Mesh;
    let Some(mode) = ExecutionMode::from_u32(inst.word(2)?) else { return Ok(false) };
    match mode {
        InputPoints if is_geometry => modes.input = Some(Primitive::Points),
        InputLines if is_geometry => modes.input = Some(Primitive::Lines),
        InputLinesAdjacency if is_geometry => modes.input = Some(Primitive::LinesAdjacency),
        Triangles if is_geometry => modes.input = Some(Primitive::Triangles),
        InputTrianglesAdjacency if is_geometry => modes.input = Some(Primitive::TrianglesAdjacency),
        Invocations if is_geometry => modes.invocations = inst.word(3)?,
        OutputPoints if makes_primitives => modes.output = Some(Primitive::Points),
        OutputLineStrip | OutputLinesEXT if makes_primitives => modes.output = Some(Primitive::Lines),
        OutputTriangleStrip | OutputTrianglesEXT if makes_primitives => modes.output = Some(Primitive::Triangles),
        OutputVertices if makes_primitives || tessellates => modes.max_vertices = inst.word(3)?,
        OutputPrimitivesEXT if entry.stage == Stage::Mesh => modes.max_primitives = inst.word(3)?,
        _ if !tessellates => return Ok(false),
        Isolines => modes.domain = Some(Domain::Isolines),
        Triangles => modes.domain = Some(Domain::Triangles),
        Quads => modes.domain = Some(Domain::Quads),
        SpacingEqual => modes.spacing = Some(Spacing::Equal),
        SpacingFractionalOdd => modes.spacing = Some(Spacing::FractionalOdd),
        SpacingFractionalEven => modes.spacing = Some(Spacing::FractionalEven),
        VertexOrderCw => modes.winding = Some(Winding::Clockwise),
        VertexOrderCcw => modes.winding = Some(Winding::CounterClockwise),
        PointMode => modes.point_mode = true,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The limits are past those of every device. A back end has its own.
fn check_primitive_modes(entry: &mut EntryPoint) -> Result<()> {
    const MAX_COUNT: u32 = 4096;
    let (modes, stage) = (&mut entry.primitives, entry.stage);
    if stage == Stage::Geometry {
        ensure!(modes.input.is_some(), "a geometry shader does not declare its input primitive");
        modes.invocations = modes.invocations.max(1);
    }
    ensure!(
        modes.output.is_some() || !matches!(stage, Stage::Geometry | Stage::Mesh),
        "a {} shader does not declare its output primitive",
        stage.name()
    );
    refuse_unless!(
        modes.max_vertices.max(modes.max_primitives).max(modes.invocations) <= MAX_COUNT,
        "more than {MAX_COUNT} output vertices, output primitives or invocations are not supported"
    );
    Ok(())
}
