//! The instructions of tessellation, geometry, task and mesh shaders. The host holds their vertices and primitives.

use super::subgroup::Run;
use super::{Lanes, each};
use crate::{Error, Inst, Op, OutputPart, Value};

impl Run<'_> {
    /// What a vertex that does not exist holds is undefined.
    pub fn load_varying(&mut self, value: Value, inst: &Inst) {
        for lane in each(self.state.active) {
            let index = self.read(inst.arg(0), lane);
            let loaded = match inst.op {
                Op::LoadInput => self.host.vertex_input(inst.imm(), lane, index.bits as u32),
                _ => self.host.load_output(inst.imm(), lane, index.bits as u32),
            };
            let junk = || [self.junk(value, lane, 0).bits; 4];
            self.write_all(value, lane, loaded.unwrap_or_else(junk), index.defined && loaded.is_some());
        }
    }

    pub fn make_primitives(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let body = &self.program.function.body;
        for lane in self.lanes_in_order() {
            let (mut operands, mut defined) = ([[0; 4]; 3], true);
            for (operand, &arg) in operands.iter_mut().zip(body.args(value)) {
                let (components, is_defined) = self.read_all(arg, lane);
                (*operand, defined) = (components, defined && is_defined);
            }
            self.note_undefined_use(value, Lanes::from(!defined) << lane);
            let words = operands.map(|operand| operand[0] as u32);
            let done = if inst.op == Op::StoreOutput {
                let stored = &operands[1][..body.ty(inst.arg(1)).lanes() as usize];
                self.host.store_output(OutputPart::from_imm(inst.imm()), lane, words[0], stored)
            } else {
                self.host.signal(inst.op, lane, words)
            };
            done.map_err(|error| self.fault(value, error))?;
        }
        Ok(())
    }
}
