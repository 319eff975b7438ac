//! Sends each instruction of a block to its translation.

use super::Translator;
use crate::binary::{Instruction, Result};
use crate::read::index::{Def, Kind, NONE, Traits};
use crate::read::limits::unsupported_instruction;
use crate::{debug_info, opcodes};
use spirv::Op as Spv;
use wavesmith_ir::{Flags, Location, Op, Type, Value};

impl Translator<'_, '_> {
    #[inline]
    pub(super) fn instruction(&mut self, inst: Instruction) -> Result<()> {
        let Some(op) = inst.op() else { return Err(unsupported_instruction(inst.words[0])) };
        if self.index.keeps_origin && self.is_better_kept(op, inst) {
            return self.opaque(inst);
        }
        match self.modelled(op, inst) {
            Err(fault) if fault.is_unsupported && self.index.keeps_origin => {
                self.opaque(inst).map_err(|other| if other.is_unsupported { fault } else { other })
            }
            result => result,
        }
    }

    #[inline]
    fn modelled(&mut self, op: Spv, inst: Instruction) -> Result<()> {
        use Spv::*;
        match op {
            Load => self.load(inst),
            Store => self.store(inst),
            AccessChain | InBoundsAccessChain => self.access_chain(inst),
            Variable => self.function_variable(inst),
            Phi | Nop | LoopMerge | SelectionMerge | LifetimeStart | LifetimeStop | AssumeTrueKHR => Ok(()),
            Line => self.line(Some((inst.word(1)?, inst.word(2)?))),
            NoLine => self.line(None),
            CopyMemory => self.copy_memory(inst),
            CopyObject | ExpectKHR => self.copy_object(inst),
            SampledImage | Image | ImageTexelPointer => self.handle(op, inst),
            CooperativeMatrixStoreKHR if self.index.has_matrices => self.store_matrix(inst),
            ImageWrite => self.image_write(inst),
            ControlBarrier | MemoryBarrier => self.barrier(op, inst),
            AtomicStore => self.atomic(op, inst, Type::VOID).map(drop),
            DemoteToHelperInvocation => self.stop_lanes(Op::Demote),
            EmitVertex | EmitStreamVertex | EndPrimitive | EndStreamPrimitive | SetMeshOutputsEXT
            | EmitMeshTasksEXT => self.primitive_instruction(op, inst),
            ExtInst if inst.word(3)? == self.index.debug_set => self.debug_line(inst),
            ExtInst | ExtInstWithForwardRefsKHR if self.index.ids.get(inst.word(3)?).kind == Kind::IgnoredSet => Ok(()),
            _ => {
                let def = self.index.ids.find(inst.rest(2).first().copied().unwrap_or(0));
                let (Ok(source), true) =
                    (self.index.type_named(inst.word(1).unwrap_or(0)), self.index.ids[def].at == inst.at)
                else {
                    return Err(unsupported_instruction(inst.words[0]));
                };
                let ty = self.value_type(source)?;
                self.set_precision(def);
                let role = self.index[source].matrix_role;
                let value = match role {
                    Some(role) if let Some(matrix) = self.matrix_computation(op, inst, ty, role)? => matrix,
                    _ => self.computation(op, inst, ty)?,
                };
                self.set_value(def, ty, value)
            }
        }
    }

    #[inline]
    fn set_precision(&mut self, def: Def) {
        let traits = self.index.ids[def].traits;
        self.precision = self.default_precision;
        self.precision |= if traits.contains(Traits::EXACT) { Flags::EXACT } else { Flags::empty() };
        self.precision.set(Flags::RELAXED, traits.contains(Traits::RELAXED));
    }

    /// An instruction whose result is a value.
    #[inline]
    fn computation(&mut self, op: Spv, inst: Instruction, ty: Type) -> Result<Value> {
        use Spv::*;
        if let Some(op) = opcodes::from_core(op) {
            let (args, count) = self.operands(inst.rest(3))?;
            return self.emit(op, ty, &args[..count]);
        }
        match op {
            CompositeExtract => self.composite_extract(inst),
            CompositeConstruct => self.composite_construct(inst, ty),
            CompositeConstructReplicateEXT => self.replicate(inst, ty),
            CompositeInsert => self.composite_insert(inst),
            VectorShuffle => self.vector_shuffle(inst, ty),
            CopyLogical => self.operand(inst, 3).and_then(|value| self.copy_logical(value, ty)),
            ExtInst => self.extended(inst, ty),
            Undef => Ok(self.b.undef(ty)),
            CooperativeMatrixLengthKHR if self.index.has_matrices => self.matrix_length(inst),
            ArrayLength => self.array_length(inst, ty),
            PtrAccessChain | InBoundsPtrAccessChain => self.pointer_access_chain(inst),
            ImageSampleImplicitLod
            | ImageSampleExplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjExplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageSampleProjDrefExplicitLod
            | ImageGather
            | ImageDrefGather => self.sample(op, inst, ty),
            ImageFetch | ImageRead => self.image_read(op, inst, ty),
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLod | ImageQueryLevels | ImageQuerySamples => {
                self.image_query(op, inst, ty)
            }
            IsHelperInvocationEXT => self.emit_in_stage(Op::IsHelper, ty, &[], 0),
            _ if opcodes::from_atomic(op).is_some() => self.atomic(op, inst, ty),
            _ => match self.arithmetic(op, inst, ty)? {
                Some(value) => Ok(value),
                None => self.subgroup(op, inst, ty),
            },
        }
    }

    fn debug_line(&mut self, inst: Instruction) -> Result<()> {
        ensure!(self.index.debug_set != 0, "%0 is not an instruction set");
        match *inst.rest(4) {
            [debug_info::LINE, source, first, ..] => {
                let source = self.index.ids.get(source);
                let file = (source.kind == Kind::Other).then(|| Instruction::at(self.words, source.at).word(5).ok());
                self.line(file.flatten().zip(self.index.known_bits(first).map(|line| line as u32)))
            }
            [debug_info::NO_LINE] => self.line(None),
            _ => Ok(()),
        }
    }

    /// Takes the id of a file's name, and a line in it.
    fn line(&mut self, place: Option<(u32, u32)>) -> Result<()> {
        self.location = None;
        if let Some((name, line)) = place {
            let def = self.index.ids.find(name);
            let definition = &mut self.index.ids[def];
            let Kind::String(file) = &mut definition.kind else { bail!("a source file must be named by a string") };
            if *file == NONE {
                *file = self.b.decls.files.len() as u32;
                self.b.decls.files.push(Instruction::at(self.words, definition.at).string(2)?.0);
            }
            self.location = Some(Location { file: *file, line });
        }
        self.b.set_location(self.location);
        Ok(())
    }
}
