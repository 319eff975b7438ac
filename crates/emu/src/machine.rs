//! Runs the waves of one workgroup: fetch, check, execute.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use wavesmith_amdgpu_isa::Op;

use crate::check::{Counters, Footprint, Hazards, Quads, Spacing};
use crate::program::Step;
use crate::wave::Status;
use crate::{Cause, Context, Fault, Generation, Lds, M0, Memory, Program, Stage, Wave, execute, set_bits};

/// How many instructions a wave runs before the others get a turn. It is long, so that a missing barrier shows,
/// and finite, so that a wave may spin on another.
const TURN: u64 = 1 << 15;

pub struct Options {
    /// A wave faults once it has run this many instructions.
    pub step_limit: u64,
    /// Whether a derivative of a lane that was off is a fault. Shaders that take derivatives in divergent control
    /// flow, which is undefined, need this off.
    pub checks_derivatives: bool,
    pub trace: Option<Trace>,
    /// Counts the instructions that all waves run, without the hints `s_delay_alu` and `s_clause`.
    pub executed: Option<AtomicU64>,
    /// Is shown each vertex of a draw, as its shader left it.
    pub vertex_sink: Option<std::sync::mpsc::Sender<crate::graphics::Vertex>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { step_limit: 10_000_000, checks_derivatives: true, trace: None, executed: None, vertex_sink: None }
    }
}

/// Follows one lane.
pub struct Trace {
    /// The global invocation of a dispatch, or the pixel of a draw.
    pub invocation: [u32; 3],
    /// Takes a line for each instruction, with the values that it wrote.
    pub sink: Box<dyn Fn(&str) + Send + Sync>,
}

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub memory: &'a Memory,
    pub options: &'a Options,
}

/// What the checks remember of one wave.
#[derive(Default)]
struct Checks {
    counters: Counters,
    hazards: Hazards,
    spacing: Spacing,
}

impl Machine<'_> {
    /// Runs waves that share LDS and barriers, from the program's entry to their ends.
    pub fn run(&self, program: &Program, waves: &mut [Wave], lds: &mut Lds) -> Result<(), Fault> {
        let mut checks: Vec<Checks> = waves.iter().map(|_| Checks::default()).collect();
        for (index, wave) in waves.iter_mut().enumerate() {
            wave.index = index;
            wave.pc = program.entry_address();
            let follows_quads = wave.setup.stage == Stage::Pixel && self.options.checks_derivatives;
            wave.quads = follows_quads.then(|| Box::new(Quads::new(wave)));
        }
        while waves.iter().any(|wave| wave.status != Status::Ended) {
            if waves.iter().all(|wave| wave.status != Status::Running) {
                pass_barrier(waves, &checks, lds);
            }
            for (wave, checks) in waves.iter_mut().zip(&mut checks) {
                self.take_turn(program, &mut Context { wave, lds, memory: self.memory }, checks)?;
            }
        }
        Ok(())
    }

    fn take_turn(&self, program: &Program, cx: &mut Context, checks: &mut Checks) -> Result<(), Fault> {
        let end = cx.wave.executed + TURN;
        while cx.wave.status == Status::Running && cx.wave.executed < end {
            let offset = program.offset(cx.wave.pc);
            self.step(program, offset, cx, checks).map_err(|cause| Fault {
                offset,
                instruction: program.text(offset),
                wave: cx.wave.name.clone(),
                cause,
            })?;
        }
        Ok(())
    }

    #[inline]
    fn step(&self, program: &Program, offset: u32, cx: &mut Context, checks: &mut Checks) -> Result<(), Cause> {
        if cx.wave.executed >= self.options.step_limit {
            return Err(Cause::StepLimit(self.options.step_limit));
        }
        let resolved;
        let mut step = program.step(offset)?;
        let is_shifted = cx.wave.indexes_vgprs && step.footprint.family.is_valu();
        if step.is_indexed | step.lacks_dimension | is_shifted {
            let inst = match step.inst {
                ref inst if step.lacks_dimension => Some(execute::resolve_dimension(inst, cx.wave)),
                ref inst if is_shifted => execute::resolve_index_mode(inst, cx.wave.sgprs[M0]),
                ref inst => execute::resolve_indexing(inst, cx.wave.sgprs[M0]),
            };
            let inst = inst.ok_or_else(|| Cause::Illegal("M0 indexes past the register file".into()))?;
            resolved = Step::new(inst, step.bytes, &program.setup)?;
            step = &resolved;
        }

        if let Some(executed) = &self.options.executed {
            executed.fetch_add(u64::from(!matches!(step.inst.op, Op::s_delay_alu | Op::s_clause)), Ordering::Relaxed);
        }
        let exec = cx.wave.exec();
        cx.wave.executed += 1;
        checks.counters.step(&step.waits, &step.footprint, offset, cx.wave)?;
        if program.setup.generation >= Generation::Gfx11 {
            checks.hazards.step(&step.inst, &step.footprint, &step.waits, cx.wave)?;
        }
        checks.spacing.step(&step.inst, &step.footprint, &step.waits, &program.setup)?;
        let change = cx.wave.quads.as_ref().map(|quads| quads.foresee(&step.quads, &step.footprint, cx.wave));
        let change = change.transpose()?;

        cx.wave.pc += u64::from(step.bytes);
        (step.action)(cx)?;

        if let (Some(quads), Some(change)) = (&mut cx.wave.quads, change) {
            quads.apply(&step.quads, &step.footprint, change);
        }
        if let (Some(lane), Some(trace)) = (cx.wave.traced_lane, &self.options.trace) {
            (trace.sink)(&trace_line(program, offset, &step.footprint, cx.wave, lane, exec));
        }
        if !program.contains(cx.wave.pc) && cx.wave.status != Status::Ended {
            return Err(Cause::Illegal(format!("the wave leaves its code, for address {:#x}", cx.wave.pc)));
        }
        Ok(())
    }
}

fn pass_barrier(waves: &mut [Wave], checks: &[Checks], lds: &mut Lds) {
    lds.log.unsettled.clear();
    for (wave, checks) in waves.iter_mut().zip(checks).filter(|(wave, _)| wave.status == Status::AtBarrier) {
        wave.status = Status::Running;
        lds.log.unsettled.extend(checks.counters.oldest_in_lds().map(|oldest| (wave.index, oldest..wave.executed)));
    }
}

/// The instruction, and then the registers that it wrote as this lane sees them.
fn trace_line(program: &Program, offset: u32, footprint: &Footprint, wave: &Wave, lane: usize, exec: u64) -> String {
    let mut line = format!("{offset:#06x}  {:<64}", program.text(offset));
    let written = footprint.writes;
    let sgprs = set_bits(written.scalar as u64).chain(set_bits((written.scalar >> 64) as u64).map(|bit| bit + 64));
    for sgpr in sgprs {
        let _ = write!(line, " {}={:#x}", crate::wave::scalar_name(sgpr), wave.sgprs[sgpr]);
    }
    if exec >> lane & 1 == 0 && (footprint.reads | written).has_vgprs() {
        line += " (lane off)";
    } else {
        for vgpr in written.vgprs() {
            let _ = write!(line, " v{vgpr}={:#x}", wave.vgprs[vgpr][lane]);
        }
    }
    line.trim_end().into()
}
