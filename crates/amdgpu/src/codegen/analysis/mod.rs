//! What instruction selection needs to know about the IR before it starts.

mod accesses;
mod demand;
mod divergence;

pub use accesses::{Address, Chunk, LoadPlan};
pub use demand::Demand;
pub use divergence::{Divergence, Spread};

use crate::intrinsic::{Intrinsic, Intrinsics};
use wavesmith_amdgpu_isa::Chip;
use wavesmith_ir::{Body, Function, Op, Value};

/// Lowered code, with the meaning of its target operations.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub function: &'a Function,
    pub intrinsics: &'a Intrinsics,
    pub chip: &'static Chip,
}

impl std::ops::Deref for Code<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.function.body
    }
}

impl<'a> Code<'a> {
    #[inline]
    pub fn args(&self, value: Value) -> &'a [Value] {
        self.function.body.args(value)
    }

    #[inline]
    pub fn intrinsic(&self, value: Value) -> Option<Intrinsic> {
        let inst = &self[value];
        matches!(inst.op, Op::TargetPure | Op::TargetRead | Op::TargetLanes | Op::TargetEffect)
            .then(|| self.intrinsics.get(inst.imm()))
    }
}

#[derive(Default)]
pub struct Analysis {
    pub demand: Demand,
    pub divergence: Divergence,
    pub loads: LoadPlan,
}

impl Analysis {
    pub fn run(&mut self, code: Code) {
        self.demand.run(code);
        self.divergence.run(code, &self.demand);
        self.loads.run(code, &self.demand, &self.divergence);
    }
}
