//! Finds, in the module that the IR was read from, the instructions that the writer may copy.

use crate::binary::{HEADER_WORDS, Instruction, instructions};
use hashbrown::HashMap;
use spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op as Spv};
use wavesmith_ir::{Declarations, Origin, SpecKind, Type};

pub struct Source<'o> {
    pub origin: &'o Origin,
    /// Its capabilities, its extensions and its memory model.
    pub requirements: Vec<Instruction<'o>>,
    pub modes: Vec<Instruction<'o>>,
    /// What it says of its language, its text and its history.
    pub provenance: Vec<Instruction<'o>>,
    /// Names and decorations, in the order of their targets.
    annotations: Vec<Instruction<'o>>,
    /// The pointer types that were declared ahead.
    pub late_pointers: HashMap<u32, Instruction<'o>>,
    /// The default of each open specialisation constant, which the caller may have replaced.
    pub defaults: HashMap<u32, u64>,
    pub aggregates: HashMap<Type, u32>,
    /// The constant that is decorated as the workgroup size.
    pub workgroup_size: Option<u32>,
    pub first_function: u32,
    /// Without this, it stops lanes only with `OpKill`.
    pub terminates: bool,
    /// It has a minimum, a maximum or a clamp that is defined for NaN.
    pub minds_nan: bool,
}

impl<'o> Source<'o> {
    pub fn new(origin: &'o Origin, decls: &Declarations) -> Self {
        let defaults = origin.specs.iter().zip(&decls.specs).filter_map(|(source, spec)| match spec.kind {
            SpecKind::Open { default, .. } => Some((source.as_ref()?.0, default)),
            _ => None,
        });
        let mut source = Self {
            origin,
            requirements: Vec::new(),
            modes: Vec::new(),
            provenance: Vec::new(),
            annotations: Vec::new(),
            late_pointers: HashMap::new(),
            defaults: defaults.collect(),
            aggregates: origin.aggregates.iter().rev().copied().collect(),
            workgroup_size: None,
            first_function: u32::MAX,
            terminates: false,
            minds_nan: false,
        };
        instructions(&origin.words, HEADER_WORDS).map_while(Result::ok).for_each(|inst| source.note(inst));
        source.annotations.sort_by_key(|inst| inst.get(1));
        source
    }

    #[inline]
    fn note(&mut self, inst: Instruction<'o>) {
        use Spv::*;
        match inst.op().unwrap_or(Nop) {
            Capability | Extension | MemoryModel => self.requirements.push(inst),
            ExecutionMode | ExecutionModeId => self.modes.push(inst),
            Source | SourceContinued | SourceExtension | ModuleProcessed => self.provenance.push(inst),
            Name | MemberName | MemberDecorate | DecorateId | DecorateString | MemberDecorateString => {
                self.annotations.push(inst);
            }
            Decorate => {
                if inst.rest(2) == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32] {
                    let is_constant = |target: Instruction| target.op().is_some_and(Spv::is_constant);
                    self.workgroup_size = self.definition(inst.get(1)).is_some_and(is_constant).then(|| inst.get(1));
                }
                self.annotations.push(inst);
            }
            TypePointer if self.definition(inst.get(1)).is_some_and(|first| first.at != inst.at) => {
                self.late_pointers.insert(inst.get(1), inst);
            }
            Function => self.first_function = self.first_function.min(inst.at),
            TerminateInvocation => self.terminates = true,
            ExtInst => self.minds_nan |= (Glsl::NMin as u32..=Glsl::NClamp as u32).contains(&inst.get(4)),
            _ => {}
        }
    }

    /// The minor version.
    pub fn version(&self) -> u8 {
        (self.origin.words[1] >> 8) as u8
    }

    pub fn instruction(&self, at: u32) -> Instruction<'o> {
        Instruction::at(&self.origin.words, at)
    }

    pub fn definition(&self, id: u32) -> Option<Instruction<'o>> {
        self.origin.definitions.get(id as usize).filter(|&&at| at != 0).map(|&at| self.instruction(at))
    }

    pub fn annotations(&self, id: u32) -> &[Instruction<'o>] {
        let rest = &self.annotations[self.annotations.partition_point(|inst| inst.get(1) < id)..];
        &rest[..rest.partition_point(|inst| inst.get(1) == id)]
    }

    /// The decorations of an id and of its members, each with its operands.
    pub fn decorations(&self, id: u32) -> impl Iterator<Item = &'o [u32]> {
        self.annotations(id).iter().filter_map(|&inst| decoration_of(inst))
    }

    pub fn frozen(&self, id: u32) -> Option<u64> {
        let frozen = &self.origin.frozen;
        frozen.binary_search_by_key(&id, |row| row.0).ok().map(|row| frozen[row].1)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.requirements.iter().any(|inst| inst.op() == Some(Spv::Capability) && inst.get(1) == capability as u32)
    }

    /// The variables that an entry point lists.
    pub fn interface(&self, entry: u32) -> &'o [u32] {
        let inst = self.instruction(self.origin.entries[entry as usize].0);
        inst.rest(inst.string(3).map_or(inst.words.len(), |name| name.1))
    }
}

/// The decoration that an instruction gives, with its operands. `None` for a name.
pub fn decoration_of(inst: Instruction<'_>) -> Option<&[u32]> {
    match inst.op()? {
        Spv::Name | Spv::MemberName => None,
        Spv::MemberDecorate | Spv::MemberDecorateString => Some(inst.rest(3)),
        _ => Some(inst.rest(2)),
    }
}
