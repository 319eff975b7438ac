//! How each value is used: how often, which of its components, and whether position depends on it.
//! Also how far into a fragment shader the helper lanes are needed.

use super::Code;
use crate::codegen::mir::reset;
use crate::intrinsic::{Argument, Intrinsic};
use wavesmith_amdgpu_isa::{Chip, Features, Flags as MachineFlags};
use wavesmith_ir::{Class, Modes, Op, Stage, Value};

#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// Saturates.
    pub count: u8,
    /// Something other than a float addition or subtraction uses it.
    pub beyond_sums: bool,
    /// Something other than those, a multiplication or a fused multiply-add uses it.
    pub beyond_products: bool,
    /// Used as it is, rather than by `Extract`.
    pub whole: bool,
    pub sign_extended: bool,
    /// It is the addend of a fused multiply-add.
    pub accumulated: bool,
    /// An integer multiplication uses it, which is slow on the vector unit.
    pub multiplied: bool,
    /// Its bits must be the same in every variant of the shader.
    pub feeds_position: bool,
    pub components: u16,
}

#[derive(Default)]
pub struct Demand {
    uses: Vec<Uses>,
    /// Each once.
    pub arguments: Vec<Argument>,
    pub terminates: bool,
    last_quad_operation: Option<Value>,
    pub last_interpolation: Option<Value>,
}

impl std::ops::Index<Value> for Demand {
    type Output = Uses;

    fn index(&self, value: Value) -> &Uses {
        &self.uses[value.index()]
    }
}

const POSITION_EXPORTS: std::ops::Range<u8> = 12..16;

impl Demand {
    pub fn run(&mut self, code: Code) {
        reset(&mut self.uses, code.len(), Uses::default());
        self.arguments.clear();
        (self.terminates, self.last_quad_operation, self.last_interpolation) = (false, None, None);
        for (value, inst) in code.iter().rev().filter(|(_, inst)| inst.op != Op::Nop) {
            let is_sum = match inst.op {
                Op::FAdd | Op::FSub => true,
                Op::FNeg => !self[value].beyond_sums,
                _ => false,
            };
            let is_product = match inst.op {
                Op::FAdd | Op::FSub | Op::FMul | Op::Fma => true,
                Op::FNeg | Op::FAbs => !self[value].beyond_products,
                _ => false,
            };
            for arg in code.args(value) {
                let uses = &mut self.uses[arg.index()];
                uses.count = uses.count.saturating_add(1);
                uses.beyond_sums |= !is_sum;
                uses.beyond_products |= !is_product;
                uses.sign_extended |= inst.op == Op::SignExtend;
                uses.multiplied |= matches!(inst.op, Op::IMul | Op::UMulHigh);
                uses.whole |= inst.op != Op::Extract;
                uses.components |= if inst.op == Op::Extract { 1 << inst.imm() } else { u16::MAX };
            }
            if inst.op == Op::Fma {
                self.uses[inst.arg(2).index()].accumulated = true;
            }
            if inst.op.class() != Class::Pure || inst.op == Op::TargetPure {
                self.note_special(code, value);
            }
        }
        if !matches!(code.function.entry.stage, Stage::Fragment | Stage::Compute | Stage::Task) {
            self.mark_position(code);
        }
    }

    /// The last instruction that needs whole quads.
    pub fn helpers_until(&self, chip: &Chip) -> Option<Value> {
        self.last_quad_operation.max(self.last_interpolation.filter(|_| chip.has(Features::PARAM_LOADS)))
    }

    fn note_special(&mut self, code: Code, value: Value) {
        let entry = &code.function.entry;
        self.terminates |= code[value].op == Op::Terminate;
        let needs_quads = match code.intrinsic(value) {
            Some(Intrinsic::Argument(argument)) if !self.arguments.contains(&argument) => {
                return self.arguments.push(argument);
            }
            Some(Intrinsic::Interpolate { .. } | Intrinsic::FlatInput { .. }) => {
                self.last_interpolation.get_or_insert(value);
                false
            }
            Some(Intrinsic::Image { op, .. }) => op.has(MachineFlags::DERIVATIVES),
            Some(Intrinsic::Dpp(_) | Intrinsic::Swizzle(_) | Intrinsic::OtherHalf) => true,
            _ if matches!(code[value].op, Op::Derivative | Op::Shuffle) => true,
            _ => code[value].op.class() == Class::Lanes && entry.modes.contains(Modes::MAXIMAL_RECONVERGENCE),
        };
        if needs_quads && entry.stage == Stage::Fragment {
            self.last_quad_operation.get_or_insert(value);
        }
    }

    /// Any branch and any write to memory but the attribute ring is taken to feed position.
    fn mark_position(&mut self, code: Code) {
        for (value, inst) in code.iter().rev() {
            let is_root = match code.intrinsic(value) {
                Some(Intrinsic::Export { target, .. }) => POSITION_EXPORTS.contains(&target),
                Some(Intrinsic::Store(..) | Intrinsic::Atomic(..)) => true,
                // The rings between stages have no index.
                Some(Intrinsic::Buffer { .. }) => inst.has_effect() && code[code.args(value)[1]].op == Op::Undef,
                _ => inst.op == Op::If,
            };
            if is_root || self[value].feeds_position {
                code.args(value).iter().for_each(|arg| self.uses[arg.index()].feeds_position = true);
            }
            // What a loop carries is only met after all that makes it, so it is taken to feed position too.
            if inst.op == Op::End {
                for param in code.merges(inst.opener()) {
                    self.uses[code[param].arg(1).index()].feeds_position = true;
                }
            }
        }
    }
}
