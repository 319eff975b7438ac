//! Barriers, as waits, a meeting of the waves, and cache invalidations.
//!
//! The caches near the shader write through, so a store is available once it has been counted as done. A workgroup
//! may span the two compute units of a workgroup processor, each with its own first-level cache; the second level is
//! shared by a shader array, and the third by the device. On GCN a workgroup has one first-level cache, and the device
//! shares the second. A wave sees its own accesses in order.
//!
//! Barriers are written in gfx10's instructions, which [`crate::finish`] adapts to the chip.

use super::Lowering;
use wavesmith_amdgpu_isa::{Op as MachineOp, Waits};
use wavesmith_ir::{Barrier, Scope, Semantics, Stage, Value};

impl Lowering<'_, '_, '_> {
    pub fn barrier(&mut self, Barrier { execution, memory, semantics }: Barrier) -> Value {
        let one_wave = if self.waves_in_workgroup() == 1 { Scope::Workgroup } else { Scope::Subgroup };
        let orders_lds = semantics.contains(Semantics::WORKGROUP) && memory.min(Scope::Workgroup) > one_wave;
        // A task's payload, and some of a mesh shader's outputs, count as workgroup memory and lie outside.
        let writes_rings =
            self.cx.mesh.uses_output_ring() || (self.b.entry.stage == Stage::Task && self.cx.payload.is_some());
        let orders_outside = (orders_lds && writes_rings)
            || (semantics.intersects(Semantics::BUFFER | Semantics::IMAGE)
                && memory > one_wave
                && (self.cx.survey.writes_memory || memory > Scope::Workgroup));
        // Even a wait for nothing keeps the compiler from moving accesses across.
        let mut waits = Waits::NONE;
        if orders_lds {
            waits.lgkm = 0;
        }
        if orders_outside {
            waits.vm = 0;
        }
        self.control(MachineOp::s_waitcnt, waits.encode(self.cx.chip));
        if orders_outside {
            self.wait_for_stores();
        }
        if execution > one_wave {
            self.control(MachineOp::s_barrier, 0);
            self.count_barrier();
        }
        if orders_outside && semantics.intersects(Semantics::ACQUIRE | Semantics::MAKE_VISIBLE) {
            if memory > Scope::Workgroup {
                self.control(MachineOp::buffer_gl1_inv, 0);
            }
            self.control(MachineOp::buffer_gl0_inv, 0);
        }
        Value::NONE
    }

    pub fn wait_for_stores(&mut self) {
        self.control(MachineOp::s_waitcnt_vscnt, 0);
    }
}
