//! Which values differ between lanes, which fit the scalar unit, and which constructs need an exec mask.
//!
//! A construct is masked if lanes can reach its end at different times: an if with a divergent condition, and a block
//! or loop with an exit from inside a masked construct. Its results are divergent. That is the only way for control
//! flow to make a value divergent, since no value leaves a construct but as a result.

use super::{Code, Demand};
use crate::codegen::mir::reset;
use crate::intrinsic::{Intrinsic, Memory};
use wavesmith_amdgpu_isa::Op as MachineOp;
use wavesmith_ir::{Flags, Op, Reduction, Scan, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Spread {
    /// In a scalar register. A boolean is all ones or all zeros.
    Scalar,
    /// The same in all active lanes, but made by the vector unit.
    Uniform,
    Divergent,
}

#[derive(Default)]
pub struct Divergence {
    /// For a construct's opener, `Divergent` means masked.
    spreads: Vec<Spread>,
    /// Some lanes are killed inside a masked construct.
    pub masked_kill: bool,
    /// The targets of the exits met so far that have not passed through a masked construct; `NONE` for a kill.
    exits: Vec<Value>,
    /// For each open construct, how many of those came before it.
    open: Vec<usize>,
}

impl std::ops::Index<Value> for Divergence {
    type Output = Spread;

    fn index(&self, value: Value) -> &Spread {
        &self.spreads[value.index()]
    }
}

/// After this many sweeps of a loop nest its parameters are all taken as divergent, which keeps the time linear.
const SWEEPS: u32 = 12;

impl Divergence {
    pub fn is_masked(&self, opener: Value) -> bool {
        self[opener] == Spread::Divergent
    }

    pub fn run(&mut self, code: Code, demand: &Demand) {
        reset(&mut self.spreads, code.len(), Spread::Scalar);
        self.masked_kill = false;
        self.exits.clear();
        let (mut at, mut nest, mut sweeps, mut changed) = (Value(0), None, 0, false);
        while at.index() < code.len() {
            let inst = &code[at];
            match inst.op {
                Op::Nop | Op::Else | Op::Const => {}
                Op::Block | Op::If | Op::Loop => {
                    self.open.push(self.exits.len());
                    if inst.op == Op::If && self[inst.arg(0)] == Spread::Divergent {
                        self.spreads[at.index()] = Spread::Divergent;
                    } else if inst.op == Op::Loop {
                        nest.get_or_insert(at);
                    }
                }
                Op::Exit => self.exits.push(inst.opener()),
                Op::Terminate | Op::Demote => self.exits.push(Value::NONE),
                Op::Param if sweeps >= SWEEPS => self.spreads[at.index()] = Spread::Divergent,
                Op::Param => self.spreads[at.index()] = self[at].max(self[inst.arg(0)]),
                Op::Result => {}
                Op::End => {
                    changed |= self.close(code, at);
                    if nest == Some(inst.opener()) {
                        if std::mem::take(&mut changed) {
                            (at, sweeps) = (inst.opener(), sweeps + 1);
                            continue;
                        }
                        (nest, sweeps) = (None, 0);
                    }
                }
                // It is read back at once, so that a division can go on in the scalar unit.
                Op::FToU if demand[at].multiplied && self[inst.arg(0)] != Spread::Divergent => {
                    self.spreads[at.index()] = Spread::Scalar;
                }
                _ => self.spreads[at.index()] = self.spread(code, at),
            }
            at = at.next();
        }
    }

    /// Says whether a loop's parameters have changed.
    fn close(&mut self, code: Code, end: Value) -> bool {
        let opener = code[end].opener();
        let masked = self.is_masked(opener);
        let first = self.open.pop().expect("an open construct");
        let mut kept = first;
        for index in first..self.exits.len() {
            match self.exits[index] {
                target if target == opener => {}
                Value::NONE if masked => self.masked_kill = true,
                target if masked => self.spreads[target.index()] = Spread::Divergent,
                target => (self.exits[kept], kept) = (target, kept + 1),
            }
        }
        self.exits.truncate(kept);
        for result in code.merges(end) {
            self.spreads[result.index()] = if masked { Spread::Divergent } else { self.widest(code.args(result)) };
        }
        let mut changed = false;
        for param in code.merges(opener) {
            let next = self[code[param].arg(1)];
            changed |= next > self[param];
            self.spreads[param.index()] = self[param].max(next);
        }
        changed
    }

    #[inline]
    fn widest(&self, values: &[Value]) -> Spread {
        values.iter().map(|&value| self[value]).max().unwrap_or(Spread::Scalar)
    }

    #[inline]
    fn spread(&self, code: Code, value: Value) -> Spread {
        let (inst, args) = (&code[value], code.args(value));
        let operands = self.widest(args);
        let on_vector_unit = operands.max(Spread::Uniform);
        match inst.op {
            Op::Broadcast | Op::BroadcastFirst => Spread::Scalar,
            Op::Reduce => match Reduction::from_imm(inst.imm()) {
                Reduction { scan: Scan::Reduce, cluster: 0, .. } => Spread::Scalar,
                _ => Spread::Divergent,
            },
            Op::Shuffle | Op::Derivative | Op::IsHelper => Spread::Divergent,
            Op::Undef | Op::Construct | Op::Extract | Op::Select | Op::Bitcast | Op::FNeg | Op::FAbs => operands,
            Op::TargetPure | Op::TargetRead | Op::TargetLanes | Op::TargetEffect => {
                intrinsic_spread(code, value, operands)
            }
            Op::ULt | Op::ULe | Op::SLt | Op::SLe if code.ty(args[0]) == Type::I64 => on_vector_unit,
            _ if inst.ty.is_float() || args.first().is_some_and(|&arg| code.ty(arg).is_float()) => on_vector_unit,
            _ => operands,
        }
    }
}

fn intrinsic_spread(code: Code, value: Value, operands: Spread) -> Spread {
    let inst = &code[value];
    let on_vector_unit = operands.max(Spread::Uniform);
    match code.intrinsics.get(inst.imm()) {
        Intrinsic::Argument(argument) if !argument.vector => Spread::Scalar,
        Intrinsic::Ballot => Spread::Scalar,
        Intrinsic::Alu { vector: MachineOp::v_mbcnt_lo_u32_b32 | MachineOp::v_mbcnt_hi_u32_b32, .. } => {
            Spread::Divergent
        }
        Intrinsic::Alu { scalar: Some(_), .. } => operands,
        Intrinsic::Load(Memory::Scratch, _) => Spread::Divergent,
        Intrinsic::Load(Memory::Buffer | Memory::Global, _)
            if operands != Spread::Divergent && inst.flags.contains(Flags::READ_ONLY) && inst.ty.bits() >= 32 =>
        {
            Spread::Scalar
        }
        Intrinsic::Alu { .. } | Intrinsic::Load(..) => on_vector_unit,
        Intrinsic::Buffer { .. } | Intrinsic::Image { .. } if inst.op != Op::TargetEffect => on_vector_unit,
        _ => Spread::Divergent,
    }
}
