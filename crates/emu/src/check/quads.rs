//! Which lanes of a pixel wave hold values that a derivative may use.
//!
//! A lane of a VGPR is *bad* until it is written, and when it is computed from a bad one. A write that skips a
//! lane usually leaves it good, since the two sides of a branch fill one register in turn. But a write under an
//! *exact* mask, one that descends from the coverage with no `s_wqm` on the way, spoils the helper lanes.

use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, Op, Operand};

use super::footprint::{EXEC_BITS, Footprint};
use crate::execute::{stem_and_type, vgpr};
use crate::junk::junk;
use crate::wave::whole_quads;
use crate::{Cause, EXEC, Wave};

/// When a scalar result is an exact mask.
#[derive(Clone, Copy)]
enum Exactness {
    Never,
    /// If any of these registers is, as for `and`.
    Any(u128),
    /// If all of them are, as for `or`.
    All(u128),
}

/// What one instruction does to the state below.
pub(crate) struct QuadEffect {
    exactness: Exactness,
    saves_exec: bool,
    /// A VGPR that it reads across the quad.
    derivative: Option<usize>,
    /// The VGPRs that a mask chooses between, and the mask.
    select: Option<([Option<usize>; 2], usize)>,
    crosses_lanes: bool,
}

impl QuadEffect {
    pub fn new(inst: &Inst) -> Self {
        let (stem, _) = stem_and_type(inst.op);
        let saves_exec = stem.ends_with("_saveexec");
        let second = if inst.op.has(Flags::WRITES_EXEC) { Operand::EXEC } else { inst.source(1) };
        let sources = [inst.source(0), second];
        let bits = |operands: &[Operand]| {
            let registers = operands.iter().filter(|operand| operand.is_scalar_register());
            registers.fold(0, |all, operand| all | 1 << operand.code())
        };
        let is_register_or_zero = |&operand: &Operand| operand.is_scalar_register() || operand.int_value() == Some(0);
        let exactness = match stem.trim_end_matches("_saveexec").trim_end_matches("_wrexec") {
            _ if inst.op.family() == Family::Vopc => Exactness::Any(1 << EXEC),
            _ if !inst.op.family().is_salu() => Exactness::Never,
            "mov" | "and" => Exactness::Any(bits(&sources)),
            "and_not1" => Exactness::Any(bits(&sources[..1])),
            "and_not0" => Exactness::Any(bits(&sources[1..])),
            "or" | "xor" | "cselect" if sources.iter().all(is_register_or_zero) && bits(&sources) != 0 => {
                Exactness::All(bits(&sources))
            }
            _ => Exactness::Never,
        };
        let reads_quad = match inst.fields {
            Fields::Dpp(_, dpp) => dpp.control <= 0xff,
            Fields::Lds { offset, .. } => inst.op == Op::ds_swizzle_b32 && (0x8000..0xc000).contains(&offset),
            _ => false,
        };
        let is_select = stem == "cndmask" && inst.source(2).is_scalar_register() && inst.dst[1].is_none();
        Self {
            exactness,
            saves_exec,
            derivative: vgpr(sources[0]).filter(|_| reads_quad),
            select: is_select.then(|| (sources.map(vgpr), inst.source(2).code().into())),
            crosses_lanes: inst.op.has(Flags::CROSSES_LANES) && inst.op.family() != Family::Vinterp
                || matches!(inst.op, Op::ds_swizzle_b32 | Op::ds_permute_b32 | Op::ds_bpermute_b32)
                || matches!(inst.fields, Fields::Dpp(..) | Fields::Dpp8 { .. }),
        }
    }
}

pub(crate) struct Change {
    written: u64,
    bad: u64,
}

pub(crate) struct Quads {
    covered: u64,
    /// By VGPR.
    bad: Vec<u64>,
    /// The scalar registers that hold exact masks.
    exact: u128,
}

impl Quads {
    /// For a wave that is about to start. What the launch has not written still holds junk.
    pub fn new(wave: &Wave) -> Self {
        let unwritten = |(register, lanes): (usize, &crate::Lanes)| {
            (0..64).map(|lane| u64::from(lanes[lane] == junk(register * 64 + lane)) << lane).sum()
        };
        Self { covered: wave.exec(), bad: wave.vgprs.iter().enumerate().map(unwritten).collect(), exact: EXEC_BITS }
    }

    pub fn check(&self, register: usize, exec: u64) -> Result<(), Cause> {
        // Where a pixel's own value is undefined, so is its derivative.
        let bad = self.bad[register];
        match bad & whole_quads(exec & self.covered & !bad) {
            0 => Ok(()),
            lanes => Err(Cause::LaneWasOff { register: register as u32, lane: lanes.trailing_zeros() }),
        }
    }

    /// Checks an instruction that is about to run, and works out what it will do to the lanes of its results.
    pub fn foresee(&self, effect: &QuadEffect, footprint: &Footprint, wave: &Wave) -> Result<Change, Cause> {
        let exec = wave.exec();
        if let Some(register) = effect.derivative {
            self.check(register, exec)?;
        }
        let written = if footprint.family == Family::Ldsdir { whole_quads(exec) } else { exec };
        let spoiled = if self.exec_is_exact() { whole_quads(exec) & !self.covered & !written } else { 0 };
        Ok(Change { written, bad: self.bad_sources(effect, footprint, wave) & written | spoiled })
    }

    fn exec_is_exact(&self) -> bool {
        self.exact >> EXEC & 1 == 1
    }

    pub fn apply(&mut self, effect: &QuadEffect, footprint: &Footprint, change: Change) {
        for register in footprint.writes.vgprs() {
            self.bad[register] = self.bad[register] & !change.written | change.bad;
        }
        let is_exact = match effect.exactness {
            Exactness::Never => false,
            Exactness::Any(sources) => self.exact & sources != 0,
            Exactness::All(sources) => self.exact & sources == sources,
        };
        let written = footprint.writes.scalar;
        let saved = if effect.saves_exec { written & !EXEC_BITS } else { 0 };
        let when = |condition: bool, registers: u128| if condition { registers } else { 0 };
        self.exact = self.exact & !written | when(is_exact, written & !saved) | when(self.exec_is_exact(), saved);
    }

    fn bad_sources(&self, effect: &QuadEffect, footprint: &Footprint, wave: &Wave) -> u64 {
        match effect.select {
            _ if effect.crosses_lanes => 0,
            Some((sources, mask)) => {
                let [off, on] = sources.map(|source| source.map_or(0, |register| self.bad[register]));
                off & !wave.mask(mask) | on & wave.mask(mask)
            }
            None => footprint.reads.vgprs().fold(0, |all, register| all | self.bad[register]),
        }
    }
}
