//! The main loop, and the marks that decide which lanes are active.

use super::subgroup::Run;
use super::{Lanes, each};
use crate::{Barrier, Class, Error, Inst, Op, Scope, Value};

/// Why a subgroup has stopped running.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Pause {
    Finished,
    Barrier,
    Yield,
}

/// A construct that is running.
pub(super) struct Frame {
    opener: Value,
    /// The mark that ends the current arm.
    arm_end: Value,
    /// The lanes that have taken one of its edges.
    arrived: Lanes,
    /// The lanes that wait for the second arm.
    deferred: Lanes,
}

impl Run<'_> {
    pub fn resume(&mut self) -> Result<Pause, Error> {
        let before = self.state.steps;
        let pause = self.run_until(before + self.program.variation.turn());
        self.shared.report.steps += self.state.steps - before;
        pause
    }

    fn run_until(&mut self, end_of_turn: u64) -> Result<Pause, Error> {
        let body = &self.program.function.body;
        loop {
            if self.state.active == 0 {
                self.state.next = self.state.frames.last().map_or(u32::MAX, |frame| frame.arm_end.0);
            }
            let value = Value(self.state.next);
            if value.index() >= body.len() || self.state.live == 0 {
                return Ok(Pause::Finished);
            }
            let inst = &body[value];
            self.state.next += 1;
            if inst.floats() || matches!(inst.op, Op::Nop | Op::Construct) {
                continue;
            }
            self.state.steps += 1;
            self.shared.report.reached += u32::from(!std::mem::replace(&mut self.shared.reached[value.index()], true));
            if self.state.steps > self.program.step_limit {
                return Err(self.fault(value, format!("the step limit of {} is reached", self.program.step_limit)));
            }
            self.execute(value, inst)?;
            self.check_facts(value)?;
            if inst.op == Op::Barrier && Barrier::from_imm(inst.imm()).execution >= Scope::Workgroup {
                return Ok(Pause::Barrier);
            }
            if self.state.steps >= end_of_turn {
                return Ok(Pause::Yield);
            }
        }
    }

    fn execute(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        use Op::*;
        match inst.op {
            Param | Result | Extract | Barrier => {}
            op if op.class() == Class::Control => self.mark(value, inst),
            Terminate | Demote => {
                let lanes = self.decide(value, inst.arg(0));
                self.state.live &= !lanes;
                self.state.active &= if inst.op == Terminate { !lanes } else { Lanes::MAX };
            }
            Member | Element | FromAddress | ToAddress | ArrayLength => self.pointer(value, inst)?,
            Offset => self.offset(value, inst),
            CooperativeMulAdd => self.multiply_matrices(value, inst)?,
            Load | Store | Atomic => self.access(value, inst)?,
            Builtin | Input | InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset | Output => {
                self.interface(value, inst);
            }
            LoadInput | LoadOutput => self.load_varying(value, inst),
            StoreOutput | EmitVertex | EndPrimitive | SetOutputCounts | EmitMeshTasks => {
                self.make_primitives(value, inst)?;
            }
            op if op.is_image() => self.image(value, inst)?,
            BallotBitExtract | BallotBitCount | BallotFindLsb | BallotFindMsb | InverseBallot => {
                self.ballot(value, inst)
            }
            op if op.class() == Class::Lanes => self.across_lanes(value, inst)?,
            _ => self.arithmetic(value, inst)?,
        }
        Ok(())
    }

    /// The active lanes in which the condition of `value` holds.
    fn decide(&mut self, value: Value, condition: Value) -> Lanes {
        let (holds, undefined) = self.lanes_where(condition);
        self.note_undefined_use(value, undefined);
        holds
    }

    fn mark(&mut self, value: Value, inst: &Inst) {
        let (body, active) = (&self.program.function.body, self.state.active);
        if inst.op.opens() {
            let mut frame = Frame { opener: value, arm_end: inst.end(), arrived: 0, deferred: 0 };
            match inst.op {
                Op::If => {
                    self.state.active = self.decide(value, inst.arg(0));
                    (frame.arm_end, frame.deferred) = (inst.else_mark(), active & !self.state.active);
                }
                Op::Loop => self.supply(value, 0),
                _ => {}
            }
            return self.state.frames.push(frame);
        }
        let opener = &body[inst.opener()];
        if inst.op == Op::End && opener.op == Op::Loop && active != 0 {
            self.state.next = inst.opener().0 + 1;
            return self.supply(inst.opener(), 1);
        }
        if let Some(edge) = inst.edge().filter(|_| active != 0) {
            self.supply(opener.end(), edge);
        }
        let frames = &mut self.state.frames;
        let frame = frames.iter_mut().rfind(|frame| frame.opener == inst.opener()).expect("verified structure");
        frame.arrived |= active;
        self.state.active = match inst.op {
            Op::Exit => 0,
            Op::Else => {
                frame.arm_end = opener.end();
                frame.deferred
            }
            _ => frames.pop().map_or(0, |frame| frame.arrived),
        };
    }

    /// In the active lanes, gives the parameters or results after `mark` one of their operands, all at once.
    fn supply(&mut self, mark: Value, operand: usize) {
        let (program, body) = (self.program, &self.program.function.body);
        let moves: Vec<_> =
            body.merges(mark).map(|merge| (program.register(merge), body.args(merge)[operand])).collect();
        let mut values = Vec::with_capacity(moves.len());
        for lane in each(self.state.active) {
            values.extend(moves.iter().map(|&(_, source)| self.read(source, lane)));
            for (&(target, _), value) in moves.iter().zip(values.drain(..)) {
                self.set(target, lane, value);
            }
        }
    }
}
