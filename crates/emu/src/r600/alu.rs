//! Runs ALU clauses. Each bundle reads all its sources, then computes, then writes.

use std::array::from_fn;
use std::collections::VecDeque;

use wavesmith_r600_isa::register::{DB_SHADER_CONTROL, DX10_CLAMP, KILL_ENABLE};
use wavesmith_r600_isa::{
    Alu, AluOp, Bundle, Class, Generation, Locks, Operand, Predicate, Scale, Source, TRANSCENDENTAL,
};

use super::arithmetic::{bits, clamp, comparison, float, function};
use super::bindings::bound;
use super::control::Stop;
use super::transfer::atomic;
use super::wave::{Clause, Context, Lanes, ONE, Wave, junk_lanes};
use super::{Bound, illegal, unsupported};
use crate::junk::junk;
use crate::texture::Face;
use crate::{Cause, Fault, Lds, set_bits};

/// The three sources of each slot.
type Inputs = [[Lanes; 3]; 5];

/// One bundle as it runs.
struct Issue<'a, 'b> {
    wave: &'a mut Wave,
    context: &'a mut Context<'b>,
    code: Bound<'a>,
    locks: &'a Locks,
    bundle: &'a Bundle,
}

impl Wave {
    /// Starts the clause of the control instruction at `index`, or goes on with it after a barrier.
    pub fn run_alu_clause(&mut self, context: &mut Context, code: Bound, index: usize) -> Result<Stop, Fault> {
        let program = &code.shader.program;
        let (control, locks) = (&program.control[index], program.locks_of(index));
        let lanes = self.lanes_for(control);
        let fresh = || Clause {
            position: 0,
            lanes,
            survivors: !0,
            predicate: 0,
            address: junk_lanes(0),
            previous: from_fn(junk_lanes),
            queue: VecDeque::new(),
        };
        let start = self.clause.get_or_insert_with(|| Box::new(fresh())).position;
        let mut inputs = [[[0; 64]; 3]; 5];
        for (position, (address, bundle)) in program.placed_bundles(control).enumerate().skip(start) {
            self.steps += 1;
            let issued = Issue { wave: self, context, code, locks: &locks, bundle }.run(&mut inputs);
            issued.map_err(|cause| self.fault(address, bundle, cause))?;
            if bundle.instructions().any(|(_, alu)| alu.op == AluOp::GROUP_BARRIER) {
                self.clause().position = position + 1;
                return Ok(Stop::Barrier);
            }
        }
        self.stack.active &= self.clause().survivors;
        self.clause = None;
        Ok(Stop::End)
    }

    fn clause(&mut self) -> &mut Clause {
        self.clause.as_mut().expect("an ALU clause is open")
    }
}

impl Issue<'_, '_> {
    fn run(&mut self, inputs: &mut Inputs) -> Result<(), Cause> {
        let (bundle, clause) = (self.bundle, self.wave.clause());
        let (all, predicate) = (clause.lanes, clause.predicate);
        let lanes_of = |alu: &Alu| match alu.predicate {
            Predicate::Always => all,
            Predicate::IfClear => all & !predicate,
            Predicate::IfSet => all & predicate,
        };
        for (slot, alu) in bundle.instructions() {
            if alu.is_relative() && alu.index_mode != 0 {
                return unsupported("an index other than the address register's x");
            }
            for (input, source) in inputs[slot].iter_mut().zip(alu.used_sources()) {
                *input = self.read(source)?;
                let (kept, flipped) = (!(u32::from(source.absolute) << 31), u32::from(source.negate) << 31);
                input.iter_mut().for_each(|value| *value = *value & kept ^ flipped);
            }
        }
        if bundle.sources().any(|source| source.operand == Operand::QueuePop) {
            self.wave.clause().queue.pop_front();
        }
        // A slot may add what the next one gave.
        let mut results = self.wave.clause().previous;
        for (slot, alu) in bundle.instructions().rev().filter(|(_, alu)| !alu.op.is_lds()) {
            results[slot] = self.compute(slot, alu, lanes_of(alu), inputs, &results)?;
        }
        for (slot, alu) in bundle.instructions() {
            self.act(alu, lanes_of(alu), &inputs[slot])?;
            self.write(slot, alu, lanes_of(alu), results[slot])?;
        }
        Ok(())
    }

    fn read(&mut self, source: &Source) -> Result<Lanes, Cause> {
        let channel = usize::from(source.channel);
        Ok(match source.operand {
            Operand::Gpr(gpr) if source.relative => {
                let address = self.wave.clause().address;
                from_fn(|lane| self.wave.relative_gpr(gpr, address[lane]).map_or(junk(lane), |at| at[channel][lane]))
            }
            Operand::Gpr(gpr) => self.wave.gpr(gpr)?[channel],
            Operand::Cached { lock, index } => {
                let lock = self.locks.0[usize::from(lock)];
                if source.relative || lock.lines == 3 {
                    return unsupported("an index into the constant cache");
                }
                let number = self.wave.indexed(lock.buffer, lock.buffer_index)?;
                let (offset, mut bytes) =
                    (256 * u64::from(lock.line) + 16 * u64::from(index) + 4 * channel as u64, [0; 4]);
                let buffer = bound(&self.code.bindings.constants, "constant buffer", number)?;
                buffer.read(self.context.machine.memory, offset, &mut bytes)?;
                [u32::from_le_bytes(bytes); 64]
            }
            Operand::Literal => [self.bundle.literals[channel]; 64],
            Operand::PreviousVector => self.wave.clause().previous[channel],
            Operand::PreviousScalar => self.wave.clause().previous[TRANSCENDENTAL],
            Operand::Queue | Operand::QueuePop => self.wave.clause().queue[0],
            Operand::WAVE_ID => [self.wave.id; 64],
            Operand::SIMD_ID | Operand::ENGINE_ID => [0; 64],
            Operand::Special(selector) => return unsupported(format!("source {selector}")),
            // Interpolation looks a parameter up for itself.
            other => [other.inline_bits().unwrap_or_else(|| junk(0)); 64],
        })
    }

    /// A parameter's value at the first corner of each lane's primitive, and its change towards the other two.
    fn planes(&self, source: &Source, component: usize) -> Result<impl Fn(usize) -> [u32; 3], Cause> {
        let known = self.wave.parameters.first().map_or(0, Vec::len);
        match source.operand {
            Operand::Parameter(index) if usize::from(index) < known => {
                let parameters = &self.wave.parameters;
                Ok(move |lane: usize| parameters[lane / 4][usize::from(index)].map(|corner| corner[component]))
            }
            _ => illegal(format!("the source is not one of the {known} parameters declared")),
        }
    }

    fn compute(
        &self,
        slot: usize,
        alu: &Alu,
        lanes: u64,
        inputs: &Inputs,
        results: &[Lanes; 5],
    ) -> Result<Lanes, Cause> {
        use AluOp::*;
        let each = |value: &dyn Fn(usize) -> u32| {
            let mut result = results[slot];
            set_bits(lanes).for_each(|lane| result[lane] = value(lane));
            Ok(result)
        };
        let [a, b, _] = &inputs[slot];
        if let Some(holds) = comparison(alu.op) {
            let (yes, no) = match alu.op.class() {
                Class::Integer => (!0, 0),
                Class::Predicate => (0, ONE),
                _ => (ONE, 0),
            };
            return each(&|lane| if holds(a[lane], b[lane]) { yes } else { no });
        }
        let next = || match self.bundle.slots.get(slot + 1) {
            Some(Some(_)) if slot + 1 < TRANSCENDENTAL => Ok(&results[slot + 1]),
            _ => illegal(format!("{} adds what the next slot gives, and that is empty", alu.op)),
        };
        let below = |mask: u32, lane: usize| (mask & !u32::MAX.unbounded_shl(lane as u32)).count_ones();
        match (alu.op, function(self.code.shader.chip, alu.op)) {
            (DOT4 | DOT4_IEEE | MAX4, Some(term)) => each(&|lane| {
                let terms = inputs[..4].iter().map(|[a, b, _]| float(term(a[lane], b[lane], 0)));
                bits(if alu.op == MAX4 { terms.fold(f32::NAN, f32::max) } else { terms.sum() })
            }),
            (DOT | DOT_IEEE, Some(term)) => {
                let rest = next()?;
                each(&|lane| bits(float(term(a[lane], b[lane], 0)) + float(rest[lane])))
            }
            (_, Some(function)) => each(&|lane| function(a[lane], b[lane], inputs[slot][2][lane])),
            (CUBE, _) => each(&|lane| {
                let direction = [2, 3, 0].map(|slot| float(inputs[slot][0][lane]));
                let face = Face::of(direction);
                let [s, t, _] = face.local(direction);
                bits([t, s, 2.0 * direction[face.0 as usize / 2], face.0 as f32][slot])
            }),
            (MBCNT_32HI_INT, _) => each(&|lane| below(a[lane], lane.saturating_sub(32))),
            (MBCNT_32LO_ACCUM_PREV_INT, _) => {
                let rest = next()?;
                each(&|lane| below(a[lane], lane).wrapping_add(rest[lane]))
            }
            (INTERP_XY, _) if slot < 2 => self.interpolate(slot, alu, inputs, each),
            (INTERP_ZW, _) if slot >= 2 => self.interpolate(slot, alu, inputs, each),
            (INTERP_X, _) if slot == 0 => self.interpolate(slot, alu, inputs, each),
            (INTERP_Z, _) if slot == 2 => self.interpolate(slot, alu, inputs, each),
            (INTERP_XY | INTERP_ZW | INTERP_X | INTERP_Z, _) => each(&junk),
            (INTERP_LOAD_P0 | INTERP_LOAD_P10 | INTERP_LOAD_P20, _) => {
                let planes = self.planes(&alu.sources[0], alu.sources[0].channel.into())?;
                each(&|lane| planes(lane)[alu.op as usize - INTERP_LOAD_P0 as usize])
            }
            (op, None) => unsupported(op),
        }
    }

    /// The first slot of each pair has the weight of the third corner, and the other that of the second.
    fn interpolate(
        &self,
        slot: usize,
        alu: &Alu,
        inputs: &Inputs,
        each: impl Fn(&dyn Fn(usize) -> u32) -> Result<Lanes, Cause>,
    ) -> Result<Lanes, Cause> {
        let (planes, j, i) = (self.planes(&alu.sources[1], slot)?, &inputs[slot & 2][0], &inputs[slot | 1][0]);
        each(&|lane| {
            let [first, towards_second, towards_third] = planes(lane).map(float);
            bits(towards_third.mul_add(float(j[lane]), towards_second.mul_add(float(i[lane]), first)))
        })
    }

    /// What an instruction does besides giving a result.
    fn act(&mut self, alu: &Alu, lanes: u64, [a, b, c]: &[Lanes; 3]) -> Result<(), Cause> {
        let holding = || {
            let holds = comparison(alu.op).expect("predicates and kills compare");
            set_bits(lanes).filter(|&lane| holds(a[lane], b[lane])).fold(0u64, |mask, lane| mask | 1 << lane)
        };
        match alu.op.class() {
            Class::Predicate => {
                let (clause, passed) = (self.wave.clause(), holding());
                if alu.sets_predicate {
                    clause.predicate = clause.predicate & !lanes | passed;
                }
                if alu.sets_active {
                    clause.survivors &= !lanes | passed;
                }
            }
            Class::Kill if !self.code.shader.registers.is_set(DB_SHADER_CONTROL, KILL_ENABLE) => {
                return illegal("the shader kills lanes without KILL_ENABLE");
            }
            Class::Kill => self.wave.valid &= !holding(),
            Class::Lds | Class::LdsReturn => {
                let mut old = junk_lanes(0);
                for lane in set_bits(lanes) {
                    old[lane] = access_lds(self.context.lds, alu, [a[lane], b[lane], c[lane]])?;
                }
                self.wave.clause().queue.extend((alu.op.class() == Class::LdsReturn).then_some(old));
            }
            _ if matches!(alu.op, AluOp::SET_CF_IDX0 | AluOp::SET_CF_IDX1) => {
                let address = self.wave.clause().address;
                self.set_index(usize::from(alu.op == AluOp::SET_CF_IDX1), lanes, &address);
            }
            _ => {}
        }
        Ok(())
    }

    /// An index register takes the value of the first lane.
    fn set_index(&mut self, index: usize, lanes: u64, values: &Lanes) {
        self.wave.indices[index] = Some(set_bits(lanes).next().map_or(0, |lane| values[lane]));
    }

    fn write(&mut self, slot: usize, alu: &Alu, lanes: u64, mut result: Lanes) -> Result<(), Cause> {
        let shader = self.code.shader;
        if alu.scale != Scale::One {
            result = result.map(|value| bits(float(value) * [1.0, 2.0, 4.0, 0.5][alu.scale as usize]));
        }
        if alu.clamp {
            let drops_nan = shader.registers.is_set(shader.stage.resources(), DX10_CLAMP);
            result = result.map(|value| clamp(value, drops_nan));
        }
        let merge = |into: &mut Lanes| set_bits(lanes).for_each(|lane| into[lane] = result[lane]);
        merge(&mut self.wave.clause().previous[slot]);
        let channel = usize::from(alu.channel);
        match (alu.op.class(), shader.chip.generation, alu.gpr) {
            (Class::Address, Generation::Cayman, 2 | 3) => self.set_index(usize::from(alu.gpr - 2), lanes, &result),
            (Class::Address, Generation::Cayman, 1 | 4..) => return unsupported("this destination of MOVA_INT"),
            (Class::Address, ..) => merge(&mut self.wave.clause().address),
            _ if !alu.writes => {}
            _ if alu.relative => {
                for lane in set_bits(lanes) {
                    let index = self.wave.clause().address[lane];
                    if let Some(register) = self.wave.relative_gpr(alu.gpr, index) {
                        register[channel][lane] = result[lane];
                    }
                }
            }
            // The hardware drops a write beyond the declared registers. Mesa sends results there that only the next
            // bundle reads. Reading such a register is a fault.
            _ => self.wave.gpr_mut(alu.gpr).into_iter().for_each(|register| merge(&mut register[channel])),
        }
        Ok(())
    }
}

/// Returns what the instruction would put in the queue.
fn access_lds(lds: &mut Lds, alu: &Alu, [address, first, second]: [u32; 3]) -> Result<u32, Cause> {
    use AluOp::*;
    let size = match alu.op {
        LDS_BYTE_WRITE | LDS_BYTE_READ_RET | LDS_UBYTE_READ_RET => 1,
        LDS_SHORT_WRITE | LDS_SHORT_READ_RET | LDS_USHORT_READ_RET => 2,
        _ => 4,
    };
    if !address.is_multiple_of(size as u32) {
        return Err(Cause::Misaligned { address: address.into(), alignment: size as u32 });
    }
    let mut bytes = [0; 4];
    lds.read(address, &mut bytes[..size])?;
    let old = u32::from_le_bytes(bytes);
    let new = match alu.op {
        LDS_READ_RET | LDS_UBYTE_READ_RET | LDS_USHORT_READ_RET => return Ok(old),
        LDS_BYTE_READ_RET => return Ok(old as i8 as u32),
        LDS_SHORT_READ_RET => return Ok(old as i16 as u32),
        LDS_WRITE | LDS_BYTE_WRITE | LDS_SHORT_WRITE => first,
        LDS_WRITE_REL => lds.write_u32(address.wrapping_add(4 * u32::from(alu.lds_offset)), second).map(|()| first)?,
        LDS_CMP_STORE | LDS_CMP_XCHG_RET => atomic("CMPXCHG_INT")?(old, second, first),
        op => atomic(op.name().trim_start_matches("LDS_").trim_end_matches("_RET"))?(old, first, second),
    };
    lds.write(address, &new.to_le_bytes()[..size]).map(|()| old)
}
