//! Machine code, decoded and prepared the first time that a wave reaches each instruction.

use std::sync::OnceLock;

use wavesmith_amdgpu_isa::{self as isa, Inst};

use crate::check::{Footprint, QuadEffect, WaitEffect, check_operands};
use crate::execute::{self, Action};
use crate::{Cause, Setup};

/// An instruction, ready to run and to check.
pub(crate) struct Step {
    pub inst: Inst,
    pub bytes: u8,
    /// M0 decides its registers, so it is prepared anew each time.
    pub is_indexed: bool,
    /// So it is if its descriptor decides how many address registers it reads.
    pub lacks_dimension: bool,
    pub footprint: Footprint,
    pub waits: WaitEffect,
    pub quads: QuadEffect,
    pub action: Action,
}

impl Step {
    pub fn new(inst: Inst, bytes: u8, setup: &Setup) -> Result<Self, Cause> {
        check_operands(&inst, setup)?;
        let is_indexed = execute::is_indexed(inst.op);
        let plain = if is_indexed { execute::resolve_indexing(&inst, 0).unwrap_or(inst) } else { inst };
        let action =
            execute::prepare(&plain, setup.generation).ok_or_else(|| Cause::Unsupported("this instruction".into()))?;
        let action = execute::sharing_vgprs(action, &plain, setup);
        Ok(Self {
            inst,
            bytes,
            is_indexed,
            lacks_dimension: inst.op.family() == isa::Family::Mimg && setup.generation.is_gcn(),
            footprint: Footprint::new(&inst, setup),
            waits: WaitEffect::new(&inst, setup),
            quads: QuadEffect::new(&inst),
            action,
        })
    }
}

pub struct Program {
    pub setup: Setup,
    address: u64,
    entry: u32,
    words: Vec<u32>,
    /// By dword. Code may be mixed with data, so only what runs is decoded.
    steps: Vec<OnceLock<Box<Step>>>,
}

impl Program {
    /// Code that starts at its first byte. To let it read constants that follow it, put a copy of it in
    /// [`Memory`](crate::Memory) at `address`.
    pub fn new(setup: Setup, code: &[u8], address: u64) -> Self {
        let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Self { setup, address, entry: 0, steps: words.iter().map(|_| OnceLock::new()).collect(), words }
    }

    /// Starts at another byte of the code.
    pub fn with_entry(self, entry: u32) -> Self {
        Self { entry, ..self }
    }

    pub(crate) fn entry_address(&self) -> u64 {
        self.address + u64::from(self.entry)
    }

    #[inline]
    pub(crate) fn offset(&self, pc: u64) -> u32 {
        pc.wrapping_sub(self.address) as u32
    }

    pub(crate) fn contains(&self, pc: u64) -> bool {
        pc.is_multiple_of(4) && pc.wrapping_sub(self.address) / 4 < self.words.len() as u64
    }

    #[inline]
    pub(crate) fn step(&self, offset: u32) -> Result<&Step, Cause> {
        let slot = self.steps.get(offset as usize / 4);
        let slot = slot.ok_or_else(|| Cause::Illegal("the entry point is outside the code".into()))?;
        if let Some(step) = slot.get() {
            return Ok(step);
        }
        let (inst, dwords) = self.decode(offset)?;
        let step = Step::new(inst, 4 * dwords as u8, &self.setup)?;
        Ok(slot.get_or_init(|| Box::new(step)))
    }

    fn decode(&self, offset: u32) -> Result<(Inst, usize), Cause> {
        let wave = if self.setup.wave_size == 32 { isa::Wave::W32 } else { isa::Wave::W64 };
        let words = self.words.get(offset as usize / 4..).unwrap_or_default();
        isa::decode(self.setup.generation.chip(), wave, words).map_err(|error| Cause::Illegal(error.to_string()))
    }

    /// The instruction at an offset, as assembly.
    pub(crate) fn text(&self, offset: u32) -> String {
        match (self.decode(offset), self.words.get(offset as usize / 4)) {
            (Ok((inst, _)), _) => inst.display(self.setup.generation.chip()).to_string(),
            (Err(_), Some(word)) => format!(".long {word:#010x}"),
            (Err(_), None) => "no code".into(),
        }
    }
}
