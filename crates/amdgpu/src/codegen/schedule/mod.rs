//! Orders each block's instructions to hide latency, as far as that costs no wave: loads go up, then the arithmetic
//! that would wait goes down.

mod defer;
mod hoist;

use super::liveness::Liveness;
use super::mir::{Inst, Kind, Program};
use wavesmith_amdgpu_isa::Family;

/// Loads of one kind share a counter and a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Scalar,
    Vector,
    Lds,
    Attribute,
}

impl Queue {
    #[inline]
    fn of(inst: &Inst) -> Option<Self> {
        let Kind::Machine(op) = inst.kind else { return None };
        match op.family() {
            Family::Smem => Some(Self::Scalar),
            Family::Ds => Some(Self::Lds),
            Family::Ldsdir => Some(Self::Attribute),
            family => family.is_vmem().then_some(Self::Vector),
        }
    }

    /// How many instructions are worth putting between a load and its first use.
    fn reach(self) -> usize {
        match self {
            Self::Vector => 80,
            Self::Scalar => 48,
            Self::Lds | Self::Attribute => 20,
        }
    }
}

/// Left free by bank, so that the allocator seldom has to move values to make room for a group.
const SLACK: [u32; 2] = [16, 3];

#[derive(Default)]
pub struct Scheduler {
    hoister: hoist::Hoister,
    deferrer: defer::Deferrer,
}

impl Scheduler {
    /// `budget` is by bank.
    pub fn run(&mut self, program: &mut Program, liveness: &mut Liveness, budget: [u32; 2]) {
        let budget = [0, 1].map(|bank| budget[bank].saturating_sub(SLACK[bank]));
        self.hoister.run(program, &mut liveness.pressure, budget);
        self.deferrer.run(program, &liveness.pressure, budget);
        liveness.mark_deaths(program);
    }
}
