//! From allocated instructions to code words: waits, hazards, hints, branches and encoding, in one walk.
//!
//! The walk carries what is in flight along the layout order and encodes as it goes. Each branch merges that state
//! into its target's. If a backward branch tells its target something new, the walk cuts the code there and resumes
//! from the target, so waits are exact around loops. A look at a loop's last instructions beforehand makes that rare.
//! A budget keeps it linear: past it the walk starts again, and every loop begins by waiting for everything.

mod adapt;
mod branches;
mod hazards;
mod hints;
mod register_set;
mod stalls;
#[cfg(test)]
mod tests;
mod waits;

use wavesmith_amdgpu_isa::{
    Chip, Dependency, EncodeError, Family, Features, Fields, Flags, Inst, Op, Operand, Wave, encode, message,
};

pub use adapt::{Adapter, SCRATCH_DESCRIPTOR, allocatable_sgprs};
use branches::Branches;
use hazards::{Hazards, Watch};
use hints::Hints;
use stalls::Stalls;
use waits::{Counters, Wait};

/// A program with physical registers, whose last instruction does not fall through.
///
/// `Fields::Label(n)` in a branch means instruction `labels[n]`. SCC is dead at every target, and `s[104:105]` are
/// kept free for long branches. An `s_waitcnt` or `s_waitcnt_vscnt` in it is a request, which is merged with the waits
/// that registers need and dropped where nothing can be outstanding.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub insts: Vec<Inst>,
    pub labels: Vec<u32>,
    /// The pair that is kept free in place of `s[104:105]`.
    pub spare: Option<Operand>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Waits for everything after each instruction, which tells a missing wait from other faults.
    pub force_waits: bool,
}

/// How many of a loop's last instructions are walked first, for what its backward branch will bring.
const PREVIEW: usize = 24;

/// Keeps its buffers from one program to the next.
#[derive(Default)]
pub struct Finisher {
    /// For each instruction, its place in `joins` if it is a branch target.
    join_at: Vec<Option<u32>>,
    /// May hold more than the program has, for their buffers.
    joins: Vec<Join>,
    state: State,
    hints: Hints,
    branches: Branches,
    ends: Vec<u32>,
}

#[derive(Default)]
struct Join {
    state: State,
    /// The instruction after the last backward branch to it, if there is one.
    loop_end: Option<usize>,
    is_previewed: bool,
    /// In dwords.
    offset: usize,
}

/// All that may be in flight at one point, whichever path led there.
#[derive(Default)]
struct State {
    counters: Counters,
    hazards: Hazards,
    stalls: Stalls,
}

impl State {
    fn clear(&mut self) {
        self.counters.clear();
        (self.hazards, self.stalls) = Default::default();
    }

    /// Adds another path's state, and says whether that changed anything.
    fn merge(&mut self, other: &Self) -> bool {
        self.counters.merge(&other.counters) | self.hazards.merge(&other.hazards) | self.stalls.merge(&other.stalls)
    }
}

/// What the walk needs to know of the whole program.
#[derive(Clone, Copy, Default)]
struct Survey {
    joins: usize,
    /// The last `s_endpgm`. Only out-of-line stubs follow it.
    end: usize,
    /// From this instruction on, no parameter load can be reached.
    param_loads_end: usize,
    releases_vgprs: bool,
    has_requests: bool,
}

impl Finisher {
    /// The program's code, without padding. An error means that `assembly` holds an illegal instruction.
    pub fn run(
        &mut self,
        chip: &Chip,
        wave: Wave,
        assembly: &Assembly,
        options: Options,
    ) -> Result<Vec<u32>, EncodeError> {
        let survey = self.survey(chip, wave, assembly);
        let watch = Watch::new(chip, wave);
        let code = Vec::with_capacity(2 * assembly.insts.len() + 8);
        self.branches.reset(assembly.spare.unwrap_or(adapt::SPARE));
        let mut walk = Walk {
            chip,
            wave,
            assembly,
            options,
            survey,
            watch,
            drains_loops: false,
            request: Wait::NONE,
            position: 0,
            code,
            kept: self,
        };
        loop {
            if !walk.program()? {
                walk.drains_loops = true;
            } else if walk.kept.branches.resolve(chip, &mut walk.code, |join| walk.kept.joins[join].offset) {
                return Ok(walk.code);
            }
        }
    }

    /// For each instruction of the last run: its code, with the waits and hints before it, starts below this dword.
    pub fn ends(&self) -> &[u32] {
        &self.ends
    }

    fn survey(&mut self, chip: &Chip, wave: Wave, assembly: &Assembly) -> Survey {
        let mut survey = Survey::default();
        let mut stores = false;
        self.join_at.clear();
        self.join_at.resize(assembly.insts.len(), None);
        for (index, inst) in assembly.insts.iter().enumerate() {
            if let Fields::Label(label) = inst.fields {
                let target = assembly.labels[label as usize] as usize;
                let join = *self.join_at[target].get_or_insert(survey.joins as u32) as usize;
                if join == survey.joins {
                    survey.joins += 1;
                    self.joins.resize_with(self.joins.len().max(survey.joins), Join::default);
                    self.joins[join].loop_end = None;
                }
                if target <= index {
                    self.joins[join].loop_end = Some(index + 1);
                }
                survey.param_loads_end =
                    if target < survey.param_loads_end { index + 1 } else { survey.param_loads_end };
            }
            survey.end = if inst.op == Op::s_endpgm { index } else { survey.end };
            survey.param_loads_end =
                if inst.op.family() == Family::Ldsdir { index + 1 } else { survey.param_loads_end };
            survey.has_requests |= matches!(inst.op, Op::s_waitcnt | Op::s_waitcnt_vscnt);
            stores |= inst.op.has(Flags::STORES | Flags::ATOMIC);
        }
        // Releasing registers early pays only if they are what keeps another wave from starting.
        let first_costly = Operand::vgpr(0, 1).code() + chip.vgprs_for_waves(wave, chip.max_waves_per_simd) as u16;
        let is_costly = |inst: &Inst| inst.dst[0].code() + u16::from(inst.dst[0].dwords()) > first_costly;
        survey.releases_vgprs = chip.has(Features::DEALLOC_VGPRS) && stores && assembly.insts.iter().any(is_costly);
        survey
    }
}

struct Walk<'a> {
    chip: &'a Chip,
    wave: Wave,
    assembly: &'a Assembly,
    options: Options,
    survey: Survey,
    watch: Watch,
    /// Loops start by waiting for everything, so that backward branches need not be looked at.
    drains_loops: bool,
    /// The program's own waits since the last instruction.
    request: Wait,
    /// The instruction that is being emitted.
    position: usize,
    code: Vec<u32>,
    kept: &'a mut Finisher,
}

impl Walk<'_> {
    /// Encodes the whole program, unless its loops need more revisits than the budget allows.
    fn program(&mut self) -> Result<bool, EncodeError> {
        let insts = &self.assembly.insts;
        for join in &mut self.kept.joins[..self.survey.joins] {
            join.state.clear();
            join.is_previewed = self.drains_loops;
            // Where nothing asks which counters are above zero, a loop need not be revisited for that.
            if join.loop_end.is_some() && !self.survey.has_requests && !self.survey.releases_vgprs {
                join.state.counters.assume_everything(self.chip);
            }
        }
        self.cut(0);
        let mut budget = 4 * insts.len() + 1024;
        let mut stale: Option<usize> = None;
        let mut index = 0;
        while index < insts.len() {
            if let Some(join) = self.kept.join_at[index] {
                self.preview(join as usize, index)?;
            }
            if let Some(target) = self.step(index)? {
                stale = Some(stale.map_or(target, |earlier| earlier.min(target)));
            }
            self.kept.ends.truncate(index);
            self.kept.ends.push(self.code.len() as u32);
            index += 1;
            // Stubs return to the middle of the program, so they share one revisit.
            if let Some(target) = stale.take_if(|_| index <= self.survey.end || index == insts.len()) {
                let Some(left) = budget.checked_sub(index - target) else { return Ok(false) };
                (budget, index) = (left, target);
                self.cut(self.kept.joins[self.join(target)].offset);
            }
        }
        Ok(true)
    }

    /// Walks the end of a long loop that starts at `head`, and throws the code away. What that adds to the states of
    /// joins can only add waits, and is mostly what the whole loop would bring.
    fn preview(&mut self, join: usize, head: usize) -> Result<(), EncodeError> {
        let Join { loop_end, is_previewed, .. } = &mut self.kept.joins[join];
        let Some(end) = loop_end.filter(|&end| end - head > 2 * PREVIEW && !std::mem::replace(is_previewed, true))
        else {
            return Ok(());
        };
        self.arrive(join)?;
        let offset = self.kept.joins[join].offset;
        self.cut(offset);
        (end - PREVIEW..end).try_for_each(|index| self.step(index).map(drop))?;
        self.cut(offset);
        Ok(())
    }

    /// Emits one instruction of the program. Gives a branch's target if the code there was made for less than it brings.
    #[inline]
    fn step(&mut self, index: usize) -> Result<Option<usize>, EncodeError> {
        if let Some(join) = self.kept.join_at[index] {
            self.arrive(join as usize)?;
        }
        let inst = &self.assembly.insts[index];
        self.position = index;
        if let Fields::Label(label) = inst.fields {
            return self.branch(index, label);
        }
        let watch = if index < self.survey.param_loads_end { self.watch } else { self.watch.without_param_loads() };
        self.instruction(inst, watch).map(|()| None)
    }

    fn join(&self, target: usize) -> usize {
        self.kept.join_at[target].expect("the survey found every branch target") as usize
    }

    /// Drops the code from `offset` on, with all that was known at its end.
    fn cut(&mut self, offset: usize) {
        self.code.truncate(offset);
        self.kept.branches.cut(offset);
        self.kept.state.clear();
        self.kept.hints.forget();
        self.request = Wait::NONE;
    }

    fn arrive(&mut self, join: usize) -> Result<(), EncodeError> {
        self.wait(Wait::NONE)?;
        let Finisher { joins, state, hints, .. } = &mut *self.kept;
        let join = &mut joins[join];
        join.offset = self.code.len();
        join.state.merge(state);
        state.counters.copy_from(&join.state.counters);
        (state.hazards, state.stalls) = (join.state.hazards, join.state.stalls);
        hints.forget();
        if self.drains_loops && join.loop_end.is_some() {
            self.kept.state.counters.assume_everything(self.chip);
            self.wait(Wait::ALL)?;
            self.wait_for_alu(0)?;
            self.kept.state.hazards.assume_what_waits_leave();
            self.kept.state.stalls.assume_everything();
        }
        Ok(())
    }

    fn branch(&mut self, index: usize, label: u32) -> Result<Option<usize>, EncodeError> {
        let inst = &self.assembly.insts[index];
        let target = self.assembly.labels[label as usize] as usize;
        let join = self.join(target);
        self.wait(self.kept.state.counters.needed_by(self.chip, inst, &inst.footprint()))?;
        self.kept.hints.interrupt();
        self.mind_stalls(inst)?;
        self.kept.branches.emit(self.chip, inst.op, index, join, target <= index, &mut self.code)?;
        let changed = self.kept.joins[join].state.merge(&self.kept.state);
        if inst.op == Op::s_branch {
            self.kept.state.clear();
        }
        Ok((changed && target <= index && !self.drains_loops).then_some(target))
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst, watch: Watch) -> Result<(), EncodeError> {
        match inst.op {
            Op::s_waitcnt | Op::s_waitcnt_vscnt => self.request = self.request.and(Wait::requested(self.chip, inst)),
            Op::s_endpgm => self.end(inst)?,
            Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64 => self.other(*inst, watch)?,
            op if op.family().is_valu() || op.family().is_salu() => self.alu(inst, watch)?,
            _ => self.other(*inst, watch)?,
        }
        if self.options.force_waits && inst.op != Op::s_endpgm {
            self.wait(Wait::ALL)?;
            self.wait_for_alu(0)?;
        }
        Ok(())
    }

    /// What the arithmetic just ahead will wait for. One wait for it all costs a few cycles at most.
    fn needed_soon(&self) -> Wait {
        const AHEAD: usize = 6;
        let is_alu = |inst: &&Inst| inst.op.family().is_valu() || inst.op.family().is_salu();
        let ahead = self.assembly.insts[self.position + 1..].iter().take(AHEAD).take_while(is_alu);
        let ahead = ahead.filter(|inst| !matches!(inst.fields, Fields::Interpolate { .. }));
        ahead.fold(Wait::NONE, |wait, inst| {
            wait.and(self.kept.state.counters.needed_by(self.chip, inst, &inst.footprint()))
        })
    }

    /// Emits an ALU instruction with the waits and hints that it needs.
    fn alu(&mut self, inst: &Inst, watch: Watch) -> Result<(), EncodeError> {
        if let Some(spacer) = self.kept.state.hazards.spacer(inst) {
            self.alu(&spacer, watch)?;
        }
        let footprint = inst.footprint();
        let mut wait = self.kept.state.counters.needed_by(self.chip, inst, &footprint);
        let inst = match inst.fields {
            Fields::Interpolate { modifiers, .. } => {
                &inst.with(Fields::Interpolate { modifiers, wait_exp: self.kept.state.counters.take_exp(&mut wait) })
            }
            _ => inst,
        };
        if wait != Wait::NONE {
            wait = wait.and(self.needed_soon());
        }
        self.wait(wait)?;
        if watch.any() {
            let is_vector = inst.op.family().is_valu();
            self.wait_for_alu(self.kept.state.hazards.needed_by_alu(is_vector, &footprint))?;
            let hazards = &mut self.kept.state.hazards;
            if is_vector { hazards.record_valu(inst, &footprint, watch) } else { hazards.record_salu(&footprint) }
        }
        self.mind_stalls(inst)?;
        self.kept.hints.announce_alu(self.chip, self.wave, inst, &footprint, &mut self.code)?;
        encode(self.chip, inst, &mut self.code)
    }

    /// The same for a memory, export or program control instruction.
    fn other(&mut self, mut inst: Inst, watch: Watch) -> Result<(), EncodeError> {
        self.wait(self.kept.state.counters.needed_by(self.chip, &inst, &inst.footprint()))?;
        if let Fields::Attribute { wait, .. } = &mut inst.fields {
            let dependencies;
            (dependencies, *wait) = self.kept.state.hazards.needed_by_param_load(inst.dst[0]);
            self.wait_for_alu(dependencies)?;
        }
        self.kept.state.hazards.record_other(&inst, &inst.footprint(), watch);
        self.mind_stalls(&inst)?;
        self.kept.state.counters.record(self.chip, &inst);
        self.kept.hints.announce_other(self.chip, &inst, &mut self.code)?;
        encode(self.chip, &inst, &mut self.code)
    }

    /// Waits for `needed` and for what the program has asked, as far as anything can be outstanding.
    #[inline]
    fn wait(&mut self, needed: Wait) -> Result<(), EncodeError> {
        if needed == Wait::NONE && self.request == Wait::NONE { Ok(()) } else { self.emit_wait(needed) }
    }

    #[inline(never)]
    fn emit_wait(&mut self, needed: Wait) -> Result<(), EncodeError> {
        let wait = self.kept.state.counters.apply(needed.and(std::mem::replace(&mut self.request, Wait::NONE)));
        wait.instructions(self.chip).try_for_each(|inst| self.plain(&inst))
    }

    #[inline]
    fn wait_for_alu(&mut self, dependencies: u16) -> Result<(), EncodeError> {
        if dependencies == Dependency::NONE || !self.watch.any() {
            return Ok(());
        }
        self.kept.state.hazards.apply(dependencies);
        self.plain(&Inst::control(Op::s_waitcnt_depctr, dependencies))
    }

    /// Emits what must lie between `inst` and those before it, and notes `inst`.
    #[inline]
    fn mind_stalls(&mut self, inst: &Inst) -> Result<(), EncodeError> {
        if self.chip.features.intersects(stalls::ANY) {
            while let Some(cure) = self.kept.state.stalls.cure(self.chip, inst) {
                self.plain(&cure)?;
            }
            self.kept.state.stalls.record(self.chip, inst);
        }
        Ok(())
    }

    /// Emits an instruction that touches no register.
    fn plain(&mut self, inst: &Inst) -> Result<(), EncodeError> {
        if self.chip.features.intersects(stalls::ANY) {
            self.kept.state.stalls.record(self.chip, inst);
        }
        self.kept.hints.pass(inst);
        encode(self.chip, inst, &mut self.code)
    }

    fn end(&mut self, inst: &Inst) -> Result<(), EncodeError> {
        self.wait(Wait::NONE)?;
        if self.survey.releases_vgprs && self.kept.state.counters.only_stores_remain() {
            // The message must not follow other work directly.
            self.plain(&Inst::control(Op::s_nop, 0))?;
            self.plain(&Inst::control(Op::s_sendmsg, message::DEALLOC_VGPRS))?;
        }
        self.kept.state.clear();
        self.plain(inst)
    }
}
