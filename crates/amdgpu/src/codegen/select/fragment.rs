//! What only graphics stages have: helper lanes, kills, interpolation and exports.
//!
//! A fragment shader that needs whole quads starts with the helper lanes on, and turns them off for good at the first
//! point outside every construct after which none is needed. Until then a mask of the live lanes guards each effect.
//!
//! Derivatives after a `discard` are undefined, but shaders rely on them. So a terminated lane stays on as a helper
//! wherever nothing could tell.

use super::Selector;
use super::boolean::FALSE;
use super::lanes::quad;
use crate::codegen::mir::{Bank, Kind, Label, Place, Traits};
use crate::intrinsic::{Intrinsic, Memory, target};
use wavesmith_amdgpu_isa::{Dpp, Features, Fields, Modifiers, Op as M, Operand};
use wavesmith_ir::{Class, Op, Value};

#[derive(Default)]
pub struct Fragment {
    /// While the helper lanes are on: the last instruction that needs them.
    helpers_until: Option<Value>,
    /// The lanes that are neither helpers nor killed, if EXEC does not always say.
    live: Option<Place>,
    /// From this instruction on, a terminated lane can stay as a helper.
    lenient_from: u32,
    /// Some quads may have lanes that are off.
    has_terminated: bool,
    /// Where the wave goes once no lane lives.
    early_exit: Option<Label>,
    /// The last export is the depth export, so there are no colours.
    exports_only_depth: bool,
    /// What M0 holds.
    pub in_m0: Option<Value>,
}

impl Selector<'_> {
    pub(super) fn begin_fragment(&mut self) {
        // At the start M0 holds no load back, and frees its source for the upper half of a pointer.
        if let Some(interpolation) = self.analysis.demand.last_interpolation {
            let mask = self.code.args(interpolation)[0];
            self.intrinsic(mask);
            self.set_m0(mask);
        }
        self.fragment.helpers_until = self.analysis.demand.helpers_until(self.chip);
        if self.fragment.helpers_until.is_some() || self.analysis.divergence.masked_kill {
            self.fragment.live = Some(self.salu(self.sized(M::s_mov_b32), &[self.exec()]));
        }
        if let Some(last) = self.fragment.helpers_until {
            self.set_exec(self.sized(M::s_wqm_b32), &[self.exec()]);
            if self.analysis.demand.terminates {
                self.fragment.lenient_from = self.last_strict_instruction(last);
            }
        }
    }

    /// Whether a lane that should have stopped could hang or fault here, or be seen by the others.
    fn is_strict(&self, value: Value) -> bool {
        let inst = &self.code[value];
        match self.code.intrinsic(value) {
            Some(Intrinsic::Load(Memory::Global | Memory::Scratch, _) | Intrinsic::Store(Memory::Scratch, _)) => {
                !self.is_scalar(value)
            }
            Some(intrinsic) => intrinsic == Intrinsic::Ballot,
            None if inst.op == Op::End => self.code[inst.opener()].op == Op::Loop,
            None => inst.op.class() == Class::Lanes && !matches!(inst.op, Op::Derivative | Op::IsHelper),
        }
    }

    /// The last strict instruction that runs while the helper lanes are on.
    fn last_strict_instruction(&self, helpers_until: Value) -> u32 {
        let (mut depth, mut last) = (0, 0);
        for (value, inst) in self.code.iter() {
            if value > helpers_until && depth == 0 {
                break;
            }
            depth += i32::from(matches!(inst.op, Op::Block | Op::If | Op::Loop)) - i32::from(inst.op == Op::End);
            last = if self.is_strict(value) { value.0 } else { last };
        }
        last
    }

    #[inline]
    pub(super) fn drop_helpers_before(&mut self, value: Value) {
        if self.fragment.helpers_until.is_some_and(|last| last < value) && self.state.frames.is_empty() && self.in_block
        {
            self.drop_helpers_at(value);
        }
    }

    /// Waits for an instruction that tells helpers apart, so that the switch does not hold loads back.
    fn drop_helpers_at(&mut self, value: Value) {
        let op = self.code[value].op;
        if (matches!(op.class(), Class::Pure | Class::Read) || op == Op::Result) && !self.is_strict(value) {
            return;
        }
        self.flush_stores();
        self.fragment.helpers_until = None;
        // Only exports are left, and the hardware takes none from a pixel that is not covered.
        let is_export = matches!(self.code.intrinsic(value), Some(Intrinsic::Export { target: ..=target::DEPTH, .. }));
        if is_export && self.fragment.early_exit.is_none() {
            return self.fragment.live = None;
        }
        let live = self.fragment.live.expect("the live lanes are tracked");
        self.set_exec(self.sized(M::s_mov_b32), &[live]);
        self.fragment.live = self.fragment.live.filter(|_| self.analysis.divergence.masked_kill);
    }

    pub(super) fn end_fragment(&mut self) {
        let Some(label) = self.fragment.early_exit else { return };
        self.begin_block(label);
        self.set_exec(self.sized(M::s_mov_b32), &[FALSE]);
        // Without a null target, an export with no channels does its job, to a target that has export memory.
        let stand_in = if self.fragment.exports_only_depth { target::DEPTH } else { target::COLOR };
        let target = if self.chip.has(Features::VALID_MASK_EXPORTS) { target::NULL } else { stand_in };
        let fields = Fields::Export { target, enable: 0, compressed: false, done: true, valid_mask: true, row: false };
        self.push(Kind::Machine(M::exp), &[], &[Place::NONE; 4], fields, Traits::WRITES);
        self.end_block(None, None, [None; 2]);
    }

    /// An instruction with an effect that helper lanes must not have.
    pub(super) fn push_effect(&mut self, op: M, defs: &[Place], uses: &[Place], fields: Fields, traits: Traits) {
        let traits = traits | Traits::WRITES;
        let Some(live) = self.fragment.live.filter(|_| self.fragment.helpers_until.is_some()) else {
            return self.push(Kind::Machine(op), defs, uses, fields, traits);
        };
        let guarded: Vec<Place> = std::iter::once(live).chain(uses.iter().copied()).collect();
        self.push(Kind::Machine(op), defs, &guarded, fields, traits | Traits::WITHOUT_HELPERS);
    }

    pub(super) fn is_helper(&mut self) -> Place {
        match self.fragment.live.filter(|_| self.fragment.helpers_until.is_some()) {
            Some(live) => self.salu(self.sized(M::s_not_b32), &[live]),
            None => FALSE,
        }
    }

    pub(super) fn kill(&mut self, value: Value) {
        let inst = self.code[value];
        let (and_not, exec) = (self.sized(M::s_and_not1_b32), self.exec());
        let early_exit = *self.fragment.early_exit.get_or_insert_with(|| self.program.new_label());
        let mut lanes = self.place(inst.arg(0));
        let Some(live) = self.fragment.live else {
            self.set_exec(and_not, &[exec, lanes]);
            return self.side_exit(M::s_cbranch_scc0, early_exit);
        };
        let is_masked = self.in_masked_construct();
        if is_masked {
            lanes = self.ballot(inst.arg(0));
        }
        self.salu_to(and_not, &[live], &[live, lanes], Traits::FENCE);
        self.side_exit(M::s_cbranch_scc0, early_exit);
        if (inst.op == Op::Terminate && value.0 < self.fragment.lenient_from) || self.fragment.helpers_until.is_none() {
            self.fragment.has_terminated = true;
            self.remove_lanes(0..self.state.frames.len(), lanes);
            self.set_exec(and_not, &[exec, lanes]);
            self.skip_arm(false);
        }
    }

    fn set_m0(&mut self, value: Value) {
        if self.fragment.in_m0.replace(value) != Some(value) {
            let value = self.place(value);
            self.salu_to(M::s_mov_b32, &[Place::Fixed(Operand::M0)], &[value], Traits::FENCE);
        }
    }

    /// Takes the primitive mask and, unless the input is flat, the barycentric coordinates.
    pub(super) fn interpolate(&mut self, args: &[Value], index: u8, channel: u8) -> Place {
        self.set_m0(args[0]);
        let weights = args.get(1..3).map(|weights| [self.vector(weights[0]), self.vector(weights[1])]);
        let [partial, result] = [(); 2].map(|()| self.program.new_temps(Bank::Vector, 1));
        let push = |this: &mut Self, op, def, uses: &[Place], fields, traits| {
            this.push(Kind::Machine(op), &[def], uses, fields, traits)
        };
        if !self.chip.has(Features::PARAM_LOADS) {
            let fields = Fields::Attribute { index, channel, high: false, wait: 0 };
            if let Some([i, j]) = weights {
                push(self, M::v_interp_p1_f32, partial, &[i], fields, Traits::PURE);
                push(self, M::v_interp_p2_attr_f32, result, &[j, partial], fields, Traits::PURE | Traits::TIED);
            } else {
                const PROVOKING_VERTEX: Place = Place::Const(2);
                push(self, M::v_interp_mov_f32, result, &[PROVOKING_VERTEX], fields, Traits::PURE);
            }
            return result;
        }
        // The load writes whole quads. Lanes that are off may hold other values in any allocated register.
        let whole_quads = !self.in_masked_construct() && !self.may_have_terminated();
        let (vertices, traits) = match whole_quads {
            true => (self.program.new_temps(Bank::Vector, 1), Traits::PURE),
            false => (Place::Reserved(channel & 1), Traits::empty()),
        };
        let slow = if whole_quads { Traits::SLOW } else { Traits::empty() };
        let attribute = Fields::Attribute { index, channel, high: false, wait: 15 };
        push(self, M::lds_param_load, vertices, &[], attribute, traits | slow);
        let modifiers = Modifiers::default();
        if let Some([i, j]) = weights {
            let fields = Fields::Interpolate { modifiers, wait_exp: 7 };
            push(self, M::v_interp_p10_f32, partial, &[vertices, i, vertices], fields, traits);
            push(self, M::v_interp_p2_f32, result, &[vertices, j, partial], fields, traits);
        } else {
            let dpp = Dpp { fetch_inactive: true, ..super::lanes::dpp(quad([0; 4])) };
            push(self, M::v_mov_b32, result, &[vertices], Fields::Dpp(modifiers, dpp), traits);
        }
        result
    }

    /// Inside a loop, a kill further on may have run already.
    fn may_have_terminated(&self) -> bool {
        self.fragment.has_terminated || (!self.state.frames.is_empty() && self.analysis.demand.terminates)
    }

    pub(super) fn export(&mut self, args: &[Value], fields: Fields) -> Place {
        let sources: [Place; 4] = std::array::from_fn(|index| {
            let Fields::Export { enable, compressed, .. } = fields else { return Place::NONE };
            let bits = if compressed { 3 << (2 * index) } else { 1 << index };
            if u32::from(enable) & bits == 0 { Place::NONE } else { self.vector(args[index]) }
        });
        self.fragment.exports_only_depth = matches!(fields, Fields::Export { target: target::DEPTH, .. });
        if let Some(&row) = args.get(4) {
            self.set_m0(row);
        }
        self.push_effect(M::exp, &[], &sources, fields, Traits::empty());
        if matches!(fields, Fields::Export { row: true, done: true, .. }) {
            self.fragment.in_m0 = None;
        }
        Place::Undefined
    }
}
