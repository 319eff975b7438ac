//! Instruction selection: one walk over the IR, in order.
//!
//! An instruction looks through its operands to combine with them, and leaves it to dead code removal to drop those
//! that every user absorbed. Values that are usually absorbed (negations, scalar comparisons, vectors put together for
//! an operand) are lazy: they are made by the first user that cannot do without, and reused while that is in scope.

mod atomics;
mod boolean;
mod control;
mod float;
mod fragment;
mod half;
mod integer;
mod lanes;
mod matrix;
mod memory;
mod operands;
mod resource;
mod substitute;

use super::Settings;
use super::analysis::{Analysis, Code, Spread};
use super::mir::{Bank, Kind, Place, Program, Traits, reset};
use crate::intrinsic::Intrinsic;
use wavesmith_amdgpu_isa::{Chip, Fields, Modifiers, Op as M, Operand, Wave};
use wavesmith_ir::{Error, Op, Stage, Type, Value};

/// The buffers of a [`Selector`].
#[derive(Default)]
pub struct State {
    /// Where each value is; `None` while it is lazy.
    places: Vec<Option<Place>>,
    /// For a 16-bit value that was made in the upper half of a register: that register. It is lazy otherwise.
    uppers: Vec<Option<Place>>,
    /// The lazy values that have been made, in order.
    made: Vec<Value>,
    /// For each value made by one vector instruction: that instruction.
    producers: Vec<u32>,
    chunks: Vec<Option<Place>>,
    frames: Vec<control::Frame>,
    stores: Vec<memory::PendingStore>,
    half_stores: Vec<memory::PendingHalf>,
    recent: operands::Recent,
    copy_defs: Vec<Place>,
    copy_uses: Vec<Place>,
    /// The value of the last copy that was planned.
    last_copied: Option<Value>,
}

pub struct Selector<'a> {
    code: Code<'a>,
    analysis: &'a Analysis,
    chip: &'static Chip,
    wave: Wave,
    program: &'a mut Program,
    state: &'a mut State,
    /// The boolean that SCC holds.
    scc: Option<Value>,
    /// SCC says whether this word is not zero.
    scc_result: Option<Place>,
    /// Comparisons from this instruction on were made with the lanes that are active now.
    exec_since: u32,
    /// Whether a block is open. If not, the code here is never reached.
    in_block: bool,
    /// Outside masked constructs, every lane of the wave is on.
    is_full: bool,
    fragment: fragment::Fragment,
}

pub fn select(
    code: Code,
    analysis: &Analysis,
    settings: &Settings,
    state: &mut State,
    program: &mut Program,
) -> Result<(), Error> {
    program.clear();
    reset(&mut state.places, code.len(), None);
    reset(&mut state.uppers, code.len(), None);
    reset(&mut state.producers, code.len(), u32::MAX);
    reset(&mut state.chunks, analysis.loads.chunks.len(), None);
    state.made.clear();
    state.frames.clear();
    state.stores.clear();
    state.half_stores.clear();
    let (chip, wave) = (settings.chip, settings.wave);
    let fragment = fragment::Fragment::default();
    let entry = &code.function.entry;
    let is_full = entry.stage == Stage::Compute
        && entry.workgroup_invocations().is_some_and(|count| count.is_multiple_of(wave.lanes()));
    Selector {
        code,
        analysis,
        chip,
        wave,
        program,
        state,
        scc: None,
        scc_result: None,
        exec_since: 0,
        in_block: false,
        is_full,
        fragment,
    }
    .run()
}

impl Selector<'_> {
    fn run(&mut self) -> Result<(), Error> {
        let entry = self.program.new_label();
        self.begin_block(entry);
        self.launch();
        self.begin_fragment();
        for (value, inst) in self.code.function.body.iter() {
            if inst.op == Op::Nop {
                continue;
            }
            self.program.source = Some(value);
            self.drop_helpers_before(value);
            if self.instruction(value).is_none() {
                let (op, ty) =
                    (inst.op.name(), self.code.args(value).first().map_or(inst.ty, |&arg| self.code.ty(arg)));
                let ty = if ty.is_numeric() { ty.scalar().name() } else { "this type" };
                return Err(Error::new(format!("`{op}` on {ty} is not supported on {}", self.chip.name)));
            }
        }
        if self.in_block {
            self.flush_stores();
            self.end_block(None, None, [None; 2]);
        }
        self.end_fragment();
        self.program.resolve_labels();
        Ok(())
    }

    fn launch(&mut self) {
        let mut defs = std::mem::take(&mut self.state.copy_defs);
        for argument in &self.analysis.demand.arguments {
            defs.push(self.program.new_temps(if argument.vector { Bank::Vector } else { Bank::Scalar }, 1));
        }
        self.push(Kind::Launch, &defs, &[], Fields::None, Traits::FENCE);
        defs.clear();
        self.state.copy_defs = defs;
    }

    /// `None` if the lowering left something that it should not have.
    fn instruction(&mut self, value: Value) -> Option<()> {
        let inst = self.code[value];
        let (op, ty, first) = (inst.op, inst.ty, inst.arg(0));
        let place = match op {
            _ if ty == Type::F16 && self.state.uppers[value.index()].is_some() => return Some(()),
            _ if ty == Type::F16
                && let Some(word) = self.pair_up(value) =>
            {
                word
            }
            Op::Const | Op::Undef => self.constant(value),
            Op::Block | Op::If | Op::Else | Op::Loop | Op::End | Op::Exit | Op::Terminate | Op::Demote => {
                self.flush_stores();
                self.control(value);
                return Some(());
            }
            Op::Param | Op::Result | Op::Construct | Op::Join | Op::FNeg | Op::FAbs => return Some(()),
            Op::Extract => {
                let dwords = self.dwords(ty);
                self.slice(first, inst.imm() * u32::from(dwords), dwords)
            }
            Op::Truncate => self.slice(first, 0, 1),
            Op::HighHalf => self.slice(first, 1, 1),
            Op::Bitcast if self.dwords(ty) == 2 && self.state.places[first.index()].is_none() => return Some(()),
            Op::Bitcast => self.place(first),
            Op::TargetPure | Op::TargetRead | Op::TargetLanes | Op::TargetEffect => return self.intrinsic(value),
            Op::IsHelper => self.is_helper(),
            Op::Broadcast | Op::BroadcastFirst | Op::Shuffle | Op::Reduce | Op::Derivative => self.lanes(value)?,
            _ if self.is_scalar_comparison(value) => return Some(()),
            _ if ty == Type::BOOL => self.boolean(value)?,
            Op::Select => self.select(value),
            _ if ty.is_float() || self.code.args(value).first().is_some_and(|&arg| self.code.ty(arg).is_float()) => {
                self.float(value)?
            }
            _ => self.integer(value)?,
        };
        self.state.places[value.index()] = Some(place);
        Some(())
    }

    fn intrinsic(&mut self, value: Value) -> Option<()> {
        let args = self.code.args(value);
        let intrinsic = self.code.intrinsic(value)?;
        if self.code[value].op != Op::TargetPure && !matches!(intrinsic, Intrinsic::Store(..) | Intrinsic::Load(..)) {
            self.flush_stores();
        }
        let place = match intrinsic {
            Intrinsic::Argument(argument) => {
                let index = self.analysis.demand.arguments.iter().position(|&known| known == argument)?;
                Place::Temps(self.program.defs(&self.program.insts[0]).nth(index)?, 1)
            }
            Intrinsic::Alu { vector, scalar, clamp, neg } => {
                self.alu(value, vector, scalar, Modifiers { clamp, neg, ..Modifiers::default() })
            }
            Intrinsic::Load(memory, flags) => self.load(value, memory, flags),
            Intrinsic::Store(memory, flags) => self.store(value, memory, flags),
            Intrinsic::Atomic(memory, op) => self.atomic(value, memory, op)?,
            Intrinsic::Buffer { op, offset, format, flags } => self.buffer(value, op, offset, format, flags),
            Intrinsic::Image { op, dim, dmask, flags } => self.image(value, op, dim, dmask, flags),
            Intrinsic::Interpolate { attribute, channel } => self.interpolate(args, attribute, channel),
            Intrinsic::FlatInput { attribute, channel } => self.interpolate(args, attribute, channel),
            Intrinsic::Export { target, enable, compressed, done, valid_mask } => {
                self.export(args, Fields::Export { target, enable, compressed, done, valid_mask, row: args.len() > 4 })
            }
            Intrinsic::Ballot => self.ballot(args[0]),
            Intrinsic::InverseBallot => self.scalar(args[0]),
            Intrinsic::Dpp(_) | Intrinsic::Swizzle(_) | Intrinsic::OtherHalf => {
                let moved = match intrinsic {
                    Intrinsic::Dpp(control) => self.dpp(args[0], control),
                    Intrinsic::Swizzle(pattern) => self.swizzle(args[0], pattern),
                    _ => self.other_half(args[0]),
                };
                self.share_lane_move(value, moved);
                moved
            }
            Intrinsic::MultiplyMatrices { op, clamp, neg } => {
                self.multiply_matrices(args, op, Modifiers { clamp, neg, opsel_hi: 7, ..Modifiers::default() })
            }
            Intrinsic::EnableAllLanes => {
                self.set_exec(self.sized(M::s_mov_b32), &[Place::Const(u64::MAX)]);
                self.state.recent.clear();
                self.is_full = true;
                Place::Undefined
            }
            Intrinsic::Control { op, imm } => self.program_control(args, op, imm),
        };
        self.state.places[value.index()] = Some(place);
        Some(())
    }

    fn constant(&self, value: Value) -> Place {
        match self.code.constant(value) {
            Some(bits) if self.code.ty(value) == Type::BOOL => Place::Const(bits.wrapping_neg()),
            Some(bits) => Place::Const(bits),
            None => Place::Undefined,
        }
    }

    fn spread(&self, value: Value) -> Spread {
        self.analysis.divergence[value]
    }

    fn is_scalar(&self, value: Value) -> bool {
        self.spread(value) == Spread::Scalar
    }

    /// The bank of a value that is merged or selected.
    fn bank(&self, value: Value) -> Bank {
        if self.is_scalar(value) || self.code.ty(value) == Type::BOOL { Bank::Scalar } else { Bank::Vector }
    }

    fn dwords(&self, ty: Type) -> u8 {
        if ty == Type::BOOL { self.wave.mask_dwords() } else { (ty.lanes() * ty.bits().div_ceil(32)) as u8 }
    }

    /// The operands of `value`, if it is an `op` with no other user.
    fn sole(&self, value: Value, op: Op) -> Option<[Value; 2]> {
        let inst = &self.code[value];
        (inst.op == op && self.analysis.demand[value].count == 1).then(|| [inst.arg(0), inst.arg(1)])
    }

    fn exec(&self) -> Place {
        Place::Fixed(Operand::EXEC.sized(self.wave.mask_dwords()))
    }

    /// The form of a 32-bit scalar opcode that is as wide as a lane mask.
    fn sized(&self, op: M) -> M {
        super::mask_op(op, self.wave)
    }
}
