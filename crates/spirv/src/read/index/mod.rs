//! The one walk over the whole module. Within functions it looks only for blocks, phis and calls.

mod constants;
mod cooperative;
mod entry;
mod ids;
mod origin;
mod types;
mod variables;

pub use constants::{ConstantRef, Form};
pub use cooperative::Deal;
pub use ids::{Def, Kind, NONE, Note, Operand, Traits};
pub use types::{Holds, Shape, TypeInfo, TypeRef};
pub use variables::{Stored, Variable};

use super::ReadOptions;
use super::limits::{Work, unsupported, unsupported_instruction};
use crate::binary::{self, HEADER_WORDS, Instruction, Result, instructions, is_terminator};
use crate::debug_info;
use spirv::{AddressingModel, Capability, MemoryModel, Op as Spv, SourceLanguage};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use wavesmith_ir::Declarations;

/// Positions are those of instructions in the module; ranges index the tables of [`Index`].
#[derive(Clone)]
pub struct Function {
    pub words: Range<u32>,
    pub parameters: Range<u32>,
    pub blocks: Range<u32>,
    pub calls: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub label: u32,
    /// The position after the label.
    pub start: u32,
    /// 0 if it heads no construct.
    pub merge: u32,
    pub terminator: u32,
    pub first_phi: u32,
    pub phi_count: u32,
}

#[derive(Default)]
pub struct Index {
    pub ids: ids::Ids,
    pub work: Work,
    /// The id of the instruction set that gives source lines, or 0.
    pub debug_set: u32,
    has_demote_extension: bool,
    /// What is not modelled is kept, rather than refused.
    pub keeps_origin: bool,
    pub has_opaque_types: bool,
    /// How cooperative matrices are to be declared, and whether any has been.
    pub deal: Option<Deal>,
    pub has_matrices: bool,
    /// A capability lets pointers or handles be used in ways that the reader takes for mistakes.
    pub has_free_pointers: bool,
    types: Vec<TypeInfo>,
    members: Vec<types::MemberInfo>,
    pub constants: Vec<constants::Constant>,
    constant_parts: Vec<ConstantRef>,
    /// Each specialisation constant, by its id.
    spec_constants: Vec<(u32, ConstantRef)>,
    /// The constant that is decorated as the workgroup size.
    workgroup_size: Option<ConstantRef>,
    /// The module's own come first; planning adds those of functions.
    pub variables: Vec<Variable>,
    pub module_variables: usize,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    /// These six hold the positions of instructions.
    pub parameters: Vec<u32>,
    pub phis: Vec<u32>,
    pub calls: Vec<u32>,
    pub entry_points: Vec<u32>,
    modes: Vec<u32>,
    names: Vec<u32>,
    local_names: OnceCell<HashMap<u32, u32>>,
}

impl Index {
    pub fn walk(&mut self, words: &[u32], options: &ReadOptions, decls: &mut Declarations) -> Result<()> {
        self.has_free_pointers = false;
        self.reset(binary::header(words)?)?;
        let mut rest = instructions(words, HEADER_WORDS);
        while let Some(inst) = rest.next() {
            let inst = inst?;
            match inst.op() {
                Some(Spv::Function) => self.function(inst, &mut rest),
                Some(op) => self.declaration(op, inst, options, decls),
                None => Err(unsupported_instruction(inst.words[0])),
            }
            .map_err(|fault| fault.at(inst.at))?;
        }
        self.module_variables = self.variables.len();
        self.declare_resources(words, decls)
    }

    fn reset(&mut self, bound: u32) -> Result<()> {
        (self.work, self.workgroup_size, self.debug_set) = (Work::default(), None, 0);
        (self.local_names, self.has_demote_extension) = (OnceCell::new(), false);
        (self.has_opaque_types, self.has_matrices) = (false, false);
        self.types.clear();
        self.members.clear();
        self.constants.clear();
        self.constant_parts.clear();
        self.spec_constants.clear();
        self.variables.clear();
        self.functions.clear();
        self.blocks.clear();
        let Self { parameters, phis, calls, entry_points, modes, names, .. } = self;
        [parameters, phis, calls, entry_points, modes, names].into_iter().for_each(Vec::clear);
        self.ids.reset(bound)
    }

    #[inline]
    fn declaration(
        &mut self,
        op: Spv,
        inst: Instruction,
        options: &ReadOptions,
        decls: &mut Declarations,
    ) -> Result<()> {
        use Spv::*;
        match op {
            Name => self.names.push(inst.at),
            Extension => self.has_demote_extension |= inst.string(1)?.0 == "SPV_EXT_demote_to_helper_invocation",
            // glslang names the extension only for GLSL's own `demote`.
            Source => {
                let is_glsl = [SourceLanguage::GLSL, SourceLanguage::ESSL]
                    .map(|language| language as u32)
                    .contains(&inst.word(1)?);
                decls.demotes_are_discards = is_glsl && !self.has_demote_extension;
            }
            Nop | MemberName | SourceContinued | SourceExtension | ModuleProcessed | Line | NoLine | DecorateId
            | DecorateString | MemberDecorateString => {}
            Capability => self.capability(inst.word(1)?)?,
            MemoryModel => decls.vulkan_memory_model = uses_vulkan_model(inst)?,
            EntryPoint => self.entry_points.push(inst.at),
            ExecutionMode | ExecutionModeId => self.modes.push(inst.at),
            String => _ = self.ids.define(inst.word(1)?, Kind::String(NONE), inst.at)?,
            ExtInstImport => {
                let name = inst.string(2)?.0;
                self.ids.define(inst.word(1)?, self.instruction_set(&name), inst.at)?;
                self.debug_set = if name.starts_with(debug_info::SET) { inst.words[1] } else { self.debug_set };
            }
            ExtInst | ExtInstWithForwardRefsKHR if self.ids.get(inst.word(3)?).kind == Kind::IgnoredSet => {
                if inst.words[3] == self.debug_set && inst.word(4)? == debug_info::SOURCE {
                    self.ids.define(inst.words[2], Kind::Other, inst.at)?;
                }
            }
            Decorate => self.ids.decorate(inst, NONE, 2)?,
            MemberDecorate => self.ids.decorate(inst, inst.word(2)?, 3)?,
            DecorationGroup => {
                refuse_unless!(!self.keeps_origin, "decoration groups are not supported");
            }
            GroupDecorate | GroupMemberDecorate => {
                for target in inst.rest(2).chunks(if op == GroupDecorate { 1 } else { 2 }) {
                    let count = self.ids.apply_group(inst.words[1], target[0], *target.get(1).unwrap_or(&NONE))?;
                    self.work.charge(count * 16)?;
                }
            }
            TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeImage | TypeSampler
            | TypeSampledImage | TypeArray | TypeRuntimeArray | TypeStruct | TypePointer | TypeForwardPointer
            | TypeFunction => self.declare_type(op, inst, &mut decls.types)?,
            Undef
            | ConstantTrue
            | ConstantFalse
            | Constant
            | ConstantComposite
            | ConstantNull
            | SpecConstantTrue
            | SpecConstantFalse
            | SpecConstant
            | SpecConstantComposite
            | SpecConstantOp
            | ConstantCompositeReplicateEXT
            | SpecConstantCompositeReplicateEXT => {
                self.declare_constant(op, inst, options, decls)?;
            }
            Variable => _ = self.declare_variable(inst, false)?,
            TypeCooperativeMatrixKHR => self.declare_type(op, inst, &mut decls.types)?,
            TypeUntypedPointerKHR => return Err(unsupported_instruction(inst.words[0])),
            _ if self.keeps_origin && op.is_type() => self.declare_type(op, inst, &mut decls.types)?,
            _ => return Err(unsupported_instruction(inst.words[0])),
        }
        Ok(())
    }

    fn instruction_set(&self, name: &str) -> Kind {
        match name {
            "GLSL.std.450" => Kind::GlslSet,
            "NonSemantic.DebugPrintf" | "NonSemantic.DebugBreak" if self.keeps_origin => Kind::Other,
            "DebugInfo" | "OpenCL.DebugInfo.100" => Kind::IgnoredSet,
            _ if name.starts_with("NonSemantic.") => Kind::IgnoredSet,
            _ => Kind::Other,
        }
    }

    /// Most features are refused where they are used. A few change the meaning of what is otherwise supported.
    fn capability(&mut self, number: u32) -> Result<()> {
        use Capability::*;
        match Capability::from_u32(number) {
            Some(WorkgroupMemoryExplicitLayoutKHR) if self.keeps_origin => {}
            known @ Some(Kernel | WorkgroupMemoryExplicitLayoutKHR) => {
                return Err(unsupported("the capability ", known, number));
            }
            Some(VariablePointers | VariablePointersStorageBuffer | BindlessTextureNV | DescriptorHeapEXT) | None => {
                self.has_free_pointers = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn function<'w>(
        &mut self,
        head: Instruction,
        rest: &mut impl Iterator<Item = Result<Instruction<'w>>>,
    ) -> Result<()> {
        self.ids.define(head.word(2)?, Kind::Function(self.functions.len() as u32), head.at)?;
        let lengths = |index: &Self| [index.parameters.len(), index.blocks.len(), index.calls.len()];
        let starts = lengths(self);
        let mut open: Option<Block> = None;
        for inst in rest {
            let inst = inst?;
            let Some(op) = inst.op() else { continue };
            match (op, &mut open) {
                (Spv::FunctionCall, _) => self.calls.push(inst.at),
                (Spv::FunctionParameter, None) => self.parameters.push(inst.at),
                (Spv::Phi, Some(block)) => {
                    self.phis.push(inst.at);
                    block.phi_count += 1;
                }
                (Spv::LoopMerge | Spv::SelectionMerge, Some(block)) => block.merge = inst.at,
                (op, Some(block)) if is_terminator(op) => {
                    self.blocks.push(Block { terminator: inst.at, ..*block });
                    open = None;
                }
                (Spv::Label | Spv::FunctionEnd, Some(_)) => return Err(fault!("a block has no end").at(inst.at)),
                (Spv::Label, None) => open = Some(self.block(inst).map_err(|fault| fault.at(inst.at))?),
                (Spv::FunctionEnd, None) => {
                    let ends = lengths(self);
                    let [parameters, blocks, calls] = [0, 1, 2].map(|table| starts[table] as u32..ends[table] as u32);
                    self.functions.push(Function { words: head.at..inst.at, parameters, blocks, calls });
                    return Ok(());
                }
                _ => {}
            }
        }
        bail!("the module is truncated within a function")
    }

    fn block(&mut self, inst: Instruction) -> Result<Block> {
        let label = inst.word(1)?;
        self.ids.define(label, Kind::Block(self.blocks.len() as u32), inst.at)?;
        Ok(Block { label, start: inst.end(), merge: 0, terminator: 0, first_phi: self.phis.len() as u32, phi_count: 0 })
    }

    pub fn function_named(&self, id: u32) -> Result<u32> {
        let Kind::Function(function) = self.ids.get(id).kind else {
            bail!("%{id} is not a function; is the module truncated?")
        };
        Ok(function)
    }
}

fn uses_vulkan_model(inst: Instruction) -> Result<bool> {
    match AddressingModel::from_u32(inst.word(1)?) {
        Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64) => {}
        other => return Err(unsupported("the addressing model ", other, inst.words[1])),
    }
    Ok(inst.word(2)? == MemoryModel::Vulkan as u32)
}
