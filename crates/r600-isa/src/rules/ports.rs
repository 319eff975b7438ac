//! Read ports.
//!
//! A bundle reads registers in three cycles, and in each cycle one register for each channel. An instruction's bank
//! swizzle says in which cycle it reads each source. Constants have ports of their own, but the transcendental slot
//! loads them in its first cycles.

use crate::{Alu, Bundle, Chip, Class, Generation, Operand, Problem, TRANSCENDENTAL};

const VECTOR_CYCLES: &[[usize; 3]] = &[[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const SCALAR_CYCLES: &[[usize; 3]] = &[[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];
/// The swizzle that interpolation must have.
const VEC_210: u8 = 5;

/// For each cycle and channel, the register that is read, and whether it is relative.
#[derive(Clone, Copy, Default)]
struct Ports([[Option<(u8, bool)>; 4]; 3]);

fn swizzles(slot: usize, alu: &Alu) -> std::ops::Range<u8> {
    match alu.op.class() {
        Class::Interpolation => VEC_210..VEC_210 + 1,
        _ if slot == TRANSCENDENTAL => 0..SCALAR_CYCLES.len() as u8,
        _ => 0..VECTOR_CYCLES.len() as u8,
    }
}

fn is_constant(operand: Operand) -> bool {
    matches!(operand, Operand::Cached { .. } | Operand::Literal) || operand.inline_bits().is_some()
}

impl Ports {
    #[inline]
    fn with(mut self, slot: usize, alu: &Alu, swizzle: u8) -> Result<Self, Problem> {
        let (sources, is_scalar) = (alu.used_sources(), slot == TRANSCENDENTAL);
        let cycles = if is_scalar { SCALAR_CYCLES } else { VECTOR_CYCLES }[usize::from(swizzle)];
        let constants = if is_scalar { sources.iter().filter(|source| is_constant(source.operand)).count() } else { 0 };
        for (index, (source, cycle)) in sources.iter().zip(cycles).enumerate() {
            let takes_cycle =
                matches!(source.operand, Operand::Gpr(_) | Operand::PreviousVector | Operand::PreviousScalar);
            if constants > 2 || takes_cycle && cycle < constants {
                return Err(Problem::TranscendentalConstants);
            }
            let Operand::Gpr(gpr) = source.operand else { continue };
            let place = |at: usize| (sources[at].operand, sources[at].channel, sources[at].relative);
            if index == 1 && !is_scalar && place(0) == place(1) {
                continue;
            }
            let read = (gpr, source.relative);
            if *self.0[cycle][usize::from(source.channel % 4)].get_or_insert(read) != read {
                return Err(Problem::ReadPorts);
            }
        }
        Ok(self)
    }
}

impl Bundle {
    /// R600 reads four constants. Later chips read two halves of vectors: xy or zw.
    pub(super) fn check_constant_ports(&self, chip: &Chip) -> Result<(), Problem> {
        let (count, width) = if chip.generation == Generation::R600 { (4, 1) } else { (2, 2) };
        let mut ports = [None; 4];
        for source in self.sources().filter(|source| matches!(source.operand, Operand::Cached { .. })) {
            let read = (source.operand, source.channel / width);
            if !ports[..count].iter_mut().any(|port| *port.get_or_insert(read) == read) {
                return Err(Problem::ConstantPorts);
            }
        }
        Ok(())
    }

    pub(super) fn check_swizzles(&self) -> Result<(), Problem> {
        let reserve = |ports: Ports, (slot, alu): (usize, &Alu)| match swizzles(slot, alu).contains(&alu.swizzle) {
            true => ports.with(slot, alu, alu.swizzle),
            false => Err(Problem::BadSwizzle(alu.op)),
        };
        self.instructions().try_fold(Ports::default(), reserve).map(drop)
    }

    /// Checks every rule of a bundle, and sets bank swizzles that make it legal if there are any.
    pub fn choose_swizzles(&mut self, chip: &Chip) -> Result<(), Problem> {
        self.check_without_swizzles(chip)?;
        self.search(self.slots.len(), Ports::default())
    }

    /// Settles the slots below `end`, from the transcendental one down, since it has the fewest choices.
    fn search(&mut self, end: usize, ports: Ports) -> Result<(), Problem> {
        let Some((slot, mut alu)) = (0..end).rev().find_map(|slot| Some((slot, self.slots[slot]?))) else {
            return Ok(());
        };
        let (mut problem, mut tried) = (Problem::ReadPorts, None);
        for swizzle in swizzles(slot, &alu) {
            match ports.with(slot, &alu, swizzle) {
                // With few sources, swizzles in a row take the same ports.
                Ok(taken) if tried.replace(taken.0) == Some(taken.0) => {}
                Ok(taken) if self.search(slot, taken).is_ok() => {
                    alu.swizzle = swizzle;
                    self.slots[slot] = Some(alu);
                    return Ok(());
                }
                Ok(_) => problem = Problem::ReadPorts,
                Err(found) => problem = found,
            }
        }
        Err(problem)
    }
}
