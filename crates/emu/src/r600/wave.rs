//! The state of one wave.

use std::collections::VecDeque;

use wavesmith_r600_isa::register::{ITEM_DWORDS, NUM_GPRS, STACK_SIZE};
use wavesmith_r600_isa::{CLAUSE_TEMPORARIES, Control, ControlForm, Select};

use super::stack::Stack;
use super::transfer::Exports;
use super::{Bound, Shader, illegal};
use crate::junk::junk;
use crate::{Cause, Fault, Lds, Machine, set_bits};

pub(super) type Lanes = [u32; 64];

pub(super) const ONE: u32 = 1f32.to_bits();

/// An input of a pixel shader at the first corner of a primitive, and its change towards each of the others.
pub(super) type Plane = [[u32; 4]; 3];

/// All that an instruction can reach beyond its wave.
pub(super) struct Context<'a> {
    pub machine: Machine<'a>,
    pub main: Bound<'a>,
    pub fetch_shader: Option<Bound<'a>>,
    pub lds: &'a mut Lds,
}

/// What lasts only as long as an ALU clause. A wave keeps it while it waits at a barrier.
pub(super) struct Clause {
    /// The next bundle.
    pub position: usize,
    pub lanes: u64,
    /// The lanes that stay active after it.
    pub survivors: u64,
    pub predicate: u64,
    pub address: Lanes,
    /// What each slot gave last.
    pub previous: [Lanes; 5],
    pub queue: VecDeque<Lanes>,
}

pub(super) struct Wave {
    pub name: String,
    /// Among the waves that run at once.
    pub id: u32,
    gprs: Vec<[Lanes; 4]>,
    temporaries: [[Lanes; 4]; 4],
    pub stack: Stack,
    /// The lanes that are neither helpers nor killed.
    pub valid: u64,
    /// The next control instruction.
    pub position: usize,
    pub clause: Option<Box<Clause>>,
    pub steps: u64,
    /// What is added to the numbers of resources.
    pub indices: [Option<u32>; 2],
    /// For each dword of a lane's scratch memory.
    pub scratch: Vec<Lanes>,
    pub first_instance: u32,
    /// For each quad, its primitive's parameters.
    pub parameters: Vec<Vec<Plane>>,
    pub exports: Exports,
}

pub(super) fn junk_lanes(row: usize) -> Lanes {
    std::array::from_fn(|lane| junk(64 * row + lane))
}

/// The first so many lanes.
pub(super) fn first_lanes(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

impl Wave {
    pub fn new(shader: &Shader, name: String, lanes: usize) -> Self {
        let resources = |field| shader.registers.get(shader.stage.resources(), field);
        let register = |gpr: usize| std::array::from_fn(|channel| junk_lanes(4 * gpr + channel));
        Self {
            name,
            id: 0,
            gprs: (0..resources(NUM_GPRS).min(CLAUSE_TEMPORARIES.start.into()) as usize).map(register).collect(),
            temporaries: [[[0; 64]; 4]; 4],
            stack: Stack::new(shader.chip, resources(STACK_SIZE), first_lanes(lanes)),
            valid: first_lanes(lanes),
            position: 0,
            clause: None,
            steps: 0,
            indices: [None; 2],
            scratch: (0..shader.registers.get(shader.stage.scratch(), ITEM_DWORDS) as usize).map(junk_lanes).collect(),
            first_instance: 0,
            parameters: Vec::new(),
            exports: Exports::default(),
        }
    }

    pub fn fault(&self, address: usize, instruction: impl ToString, cause: Cause) -> Fault {
        Fault { offset: 8 * address as u32, instruction: instruction.to_string(), wave: self.name.clone(), cause }
    }

    fn beyond<T>(&self, gpr: impl std::fmt::Display) -> Result<T, Cause> {
        illegal(format!("R{gpr} is beyond the {} GPRs declared", self.gprs.len()))
    }

    pub fn gpr(&self, gpr: u8) -> Result<&[Lanes; 4], Cause> {
        match self.gprs.get(usize::from(gpr)) {
            Some(register) => Ok(register),
            None if CLAUSE_TEMPORARIES.contains(&gpr) && self.clause.is_none() => {
                illegal(format!("R{gpr} is a clause temporary, and this is no ALU clause"))
            }
            None if CLAUSE_TEMPORARIES.contains(&gpr) => {
                Ok(&self.temporaries[usize::from(gpr - CLAUSE_TEMPORARIES.start)])
            }
            None => self.beyond(gpr),
        }
    }

    pub fn gpr_mut(&mut self, gpr: u8) -> Result<&mut [Lanes; 4], Cause> {
        self.gpr(gpr)?;
        let temporary = usize::from(gpr.wrapping_sub(CLAUSE_TEMPORARIES.start));
        Ok(if let Some(register) = self.gprs.get_mut(usize::from(gpr)) {
            register
        } else {
            &mut self.temporaries[temporary]
        })
    }

    /// The register at an index from another. Shaders may compute an index that is out of range and not use what
    /// they read there, so that is no fault.
    pub fn relative_gpr(&mut self, gpr: u8, index: u32) -> Option<&mut [Lanes; 4]> {
        self.gprs.get_mut(index.wrapping_add(gpr.into()) as usize)
    }

    /// Sets what the hardware puts in a register before the shader starts.
    pub fn set_input(&mut self, gpr: u32, first_channel: usize, lane: usize, values: &[u32]) -> Result<(), Cause> {
        let Some(register) = self.gprs.get_mut(gpr as usize) else { return self.beyond(gpr) };
        register[first_channel..].iter_mut().zip(values).for_each(|(channel, &value)| channel[lane] = value);
        Ok(())
    }

    /// Masked channels give junk.
    pub fn selected(&self, gpr: u8, selects: [Select; 4]) -> Result<[Lanes; 4], Cause> {
        let mut values = [[0; 64]; 4];
        for (index, (value, select)) in values.iter_mut().zip(selects).enumerate() {
            *value = match select {
                Select::Zero => [0; 64],
                Select::One => [ONE; 64],
                Select::Masked => junk_lanes(index),
                channel => self.gpr(gpr)?[channel as usize],
            };
        }
        Ok(values)
    }

    /// The lanes that a control instruction, or its clause, runs for.
    pub fn lanes_for(&self, control: &Control) -> u64 {
        let lanes = if control.valid_pixels { self.stack.active & self.valid } else { self.stack.active };
        let is_clause = matches!(control.op.form(), ControlForm::AluClause | ControlForm::FetchClause);
        if control.whole_quad && is_clause { whole_quads(lanes) } else { lanes }
    }

    /// A resource's number, with the index register that `mode` names added.
    pub fn indexed(&self, number: u8, mode: u8) -> Result<u32, Cause> {
        match (mode, self.indices.get(usize::from(mode).wrapping_sub(1))) {
            (0, _) => Ok(number.into()),
            (_, Some(&Some(index))) => Ok(index.wrapping_add(number.into())),
            _ => illegal("the index register has not been set"),
        }
    }
}

pub(super) fn whole_quads(lanes: u64) -> u64 {
    set_bits(lanes).fold(0, |quads, lane| quads | 15 << (lane & !3))
}
