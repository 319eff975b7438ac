//! Runs the control program of a wave.

use wavesmith_r600_isa::{Control, ControlForm, ControlOp};

use super::wave::{Context, Wave};
use super::{Bound, illegal, unsupported};
use crate::{Cause, Fault};

/// Why a wave has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Barrier,
    End,
}

impl Wave {
    /// Goes on from where the wave stopped.
    pub fn run(&mut self, context: &mut Context) -> Result<Stop, Fault> {
        self.run_program(context, context.main)
    }

    fn run_program(&mut self, context: &mut Context, code: Bound) -> Result<Stop, Fault> {
        let is_main = std::ptr::eq(code.shader, context.main.shader);
        loop {
            let index = self.position;
            let control = &code.shader.program.control[index];
            if self.clause.is_none() {
                self.begin(context, control, is_main).map_err(|cause| self.fault(index, control, cause))?;
            }
            match (control.op.form(), context.fetch_shader) {
                (ControlForm::AluClause, _) if self.run_alu_clause(context, code, index)? == Stop::Barrier => {
                    return Ok(Stop::Barrier);
                }
                (ControlForm::FetchClause, _) => self.run_fetch_clause(context, code, control)?,
                (_, Some(fetch_shader)) if control.op == ControlOp::CALL_FS => {
                    self.position = 0;
                    self.run_program(context, fetch_shader)?;
                }
                _ => {}
            }
            let jumps = self.complete(context, code, control).map_err(|cause| self.fault(index, control, cause))?;
            self.position = if jumps { control.address as usize } else { index + 1 };
            if control.is_final() {
                let ended = if is_main { self.check_end(code.shader) } else { Ok(()) };
                return ended.map(|()| Stop::End).map_err(|cause| self.fault(index, control, cause));
            }
        }
    }

    /// What comes before an instruction's clause or call.
    fn begin(&mut self, context: &Context, control: &Control, is_main: bool) -> Result<(), Cause> {
        self.steps += 1;
        match control.op {
            _ if self.steps > context.machine.options.step_limit => Err(Cause::StepLimit(self.steps - 1)),
            _ if control.condition != 0 => unsupported("a condition on a boolean constant"),
            _ if control.alternate => unsupported("ALT_CONST"),
            _ if control.is_final() && (control.op == ControlOp::RETURN) == is_main => {
                illegal("a fetch shader must end in RETURN, and no other program may")
            }
            ControlOp::ALU_PUSH_BEFORE => self.stack.push(),
            ControlOp::CALL_FS if context.fetch_shader.is_none() || !is_main => {
                illegal("there is no fetch shader to call")
            }
            ControlOp::CALL_FS if control.ends_program => illegal("a program that ends on CALL_FS hangs the chip"),
            ControlOp::CALL_FS => self.stack.check_room(1),
            _ => Ok(()),
        }
    }

    /// The rest of an instruction. Returns whether it jumps.
    fn complete(&mut self, context: &Context, code: Bound, control: &Control) -> Result<bool, Cause> {
        use ControlOp::*;
        let lanes = self.lanes_for(control);
        match control.op {
            NOP | END | RETURN | CALL_FS | WAIT_ACK | TEX | VTX | VTX_TC | ALU | ALU_PUSH_BEFORE | ALU_EXTENDED => {}
            ALU_POP_AFTER => self.stack.pop(1)?,
            ALU_POP2_AFTER => self.stack.pop(2)?,
            POP => self.stack.pop(control.pop_count)?,
            PUSH if control.address as usize == self.position + 1 => self.stack.push()?,
            JUMP | ELSE => {
                if control.op == ELSE {
                    self.stack.invert()?;
                }
                if self.lanes_for(control) == 0 {
                    return self.stack.pop(control.pop_count).map(|()| true);
                }
            }
            LOOP_START_DX10 if lanes == 0 => return Ok(true),
            LOOP_START_DX10 => self.stack.start_loop(lanes)?,
            LOOP_END => return self.stack.end_loop(),
            LOOP_BREAK | LOOP_CONTINUE => return self.stack.leave_body(control.op == LOOP_BREAK),
            EXPORT | EXPORT_DONE => self.export(code.shader, control, lanes)?,
            MEM_SCRATCH => self.access_scratch(code.shader, &control.transfer, lanes)?,
            MEM_RAT | MEM_RAT_CACHELESS => self.write_target(context, &control.transfer, lanes)?,
            PUSH => return unsupported("a PUSH that can jump"),
            op => return unsupported(op),
        }
        Ok(false)
    }
}
