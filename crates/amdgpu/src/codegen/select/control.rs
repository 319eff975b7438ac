//! Control flow: branches where lanes agree, and exec masks where they may not.
//!
//! A masked construct saves the lanes that entered it, and turns them on again at its end. Lanes that leave it for
//! good, by an exit further out or a kill, are taken out of that mask. Code never runs with no lanes on: wherever the
//! last one may have gone, a branch skips to the end of the innermost masked arm. Emission drops the skips over short,
//! harmless code.

use super::Selector;
use super::boolean::{FALSE, TRUE};
use crate::codegen::mir::{Bank, Kind, Label, Place, Traits};
use wavesmith_amdgpu_isa::{Fields, Op as M};
use wavesmith_ir::{Op, Type, Value};

/// An open construct.
#[derive(Clone, Copy)]
pub struct Frame {
    opener: Value,
    masked: bool,
    /// The lanes to turn on at the end, or to pick the second arm's from; `None` if nothing needs them.
    mask: Option<Place>,
    /// Nothing runs between its end and the end of the program or of an enclosing masked arm.
    is_tail: bool,
    /// Lanes have been taken out of `mask`.
    leaks: bool,
    /// Where the wave goes when the current arm has no lanes left.
    arm_end: Label,
    end: Label,
    /// A loop's first block, or the block of an if's second arm if it needs one.
    other: Option<Label>,
    /// The edge that needs no code, since the results were given its values beforehand.
    preset_edge: Option<usize>,
    /// Some block goes on at `end`.
    reached: bool,
    made: usize,
    /// Of the code inside it.
    loop_depth: u32,
    in_m0: Option<Value>,
}

impl Selector<'_> {
    pub(super) fn begin_block(&mut self, label: Label) {
        self.program.begin_block(label, self.state.frames.last().map_or(0, |frame| frame.loop_depth));
        self.state.recent.clear();
        (self.scc, self.scc_result) = (None, None);
        (self.in_block, self.exec_since) = (true, self.program.insts.len() as u32);
    }

    pub(super) fn end_block(&mut self, next: Option<Label>, branch: Option<(M, Label)>, logical: [Option<Label>; 2]) {
        self.program.end_block(next, branch, logical);
        self.in_block = false;
    }

    /// The wave may branch, and the lanes that are on go on either way.
    pub(super) fn side_exit(&mut self, op: M, target: Label) {
        let next = self.program.new_label();
        self.end_block(Some(next), Some((op, target)), [Some(next), None]);
        self.begin_block(next);
    }

    pub(super) fn control(&mut self, value: Value) {
        let inst = self.code[value];
        match inst.op {
            Op::If => self.begin_if(value),
            Op::Else => self.begin_else(value),
            Op::End => self.end(value),
            Op::Exit => self.exit(value),
            Op::Terminate | Op::Demote => self.kill(value),
            _ => self.begin_block_or_loop(value),
        }
    }

    pub(super) fn in_masked_construct(&self) -> bool {
        self.state.frames.iter().any(|frame| frame.masked)
    }

    /// The active lanes, if they are a constant. No lane leaves the outermost masked construct but by its end.
    fn known_lanes(&self) -> Option<Place> {
        (self.is_full && !self.in_masked_construct()).then_some(TRUE)
    }

    /// The next instruction after `mark` that takes any code.
    fn next_work(&self, mark: Value) -> Option<Value> {
        (mark.0 + 1..self.code.len() as u32)
            .map(Value)
            .find(|&at| self.code[at].op != Op::Nop && !self.code[at].floats())
    }

    fn has_empty_else(&self, opener: Value) -> bool {
        self.next_work(self.code[opener].else_mark()) == Some(self.code[opener].end())
    }

    fn is_tail(&self, opener: Value) -> bool {
        let Some(next) = self.next_work(self.code[opener].end()) else { return true };
        let Some(outer) = self.state.frames.last().filter(|_| matches!(self.code[next].op, Op::Else | Op::End)) else {
            return false;
        };
        let inst = &self.code[outer.opener];
        let inverts = outer.masked && self.code[next].op == Op::Else && !self.has_empty_else(outer.opener);
        let has_results = self.code.merges(inst.end()).next().is_some();
        (outer.masked || outer.is_tail)
            && inst.op != Op::Loop
            && !inverts
            && !has_results
            && self.code[next].edge().is_some()
    }

    fn new_frame(&mut self, opener: Value) -> Frame {
        let masked = self.analysis.divergence.is_masked(opener);
        let end = self.program.new_label();
        self.house_merges(self.code[opener].end());
        for result in self.code.function.body.merges(self.code[opener].end()) {
            if masked && self.code.ty(result) == Type::BOOL {
                let first = self.first_mask(opener, result);
                self.plan_copy(result, first);
            }
        }
        Frame {
            opener,
            masked,
            mask: None,
            is_tail: self.is_tail(opener),
            leaks: false,
            arm_end: end,
            end,
            other: None,
            preset_edge: None,
            reached: false,
            made: 0,
            loop_depth: self.state.frames.last().map_or(0, |outer| outer.loop_depth)
                + u32::from(self.code[opener].op == Op::Loop),
            in_m0: self.fragment.in_m0,
        }
    }

    fn open(&mut self, frame: Frame) {
        self.state.frames.push(Frame { made: self.state.made.len(), ..frame });
    }

    /// Gives temporaries to the parameters or the results that follow `mark`.
    fn house_merges(&mut self, mark: Value) {
        let mut previous = None;
        for merge in self.code.function.body.merges(mark) {
            if let Some(lower) = previous.take().filter(|&lower| self.may_share_register([lower, merge])) {
                self.state.uppers[merge.index()] = self.state.places[lower.index()];
            } else {
                let home = self.program.new_temps(self.bank(merge), self.dwords(self.code.ty(merge)));
                (self.state.places[merge.index()], previous) = (Some(home), Some(merge));
            }
        }
    }

    fn begin_block_or_loop(&mut self, opener: Value) {
        let mut frame = self.new_frame(opener);
        self.house_merges(opener);
        for param in self.code.function.body.merges(opener) {
            self.plan_copy(param, Some(self.code[param].arg(0)));
        }
        self.copy_planned();
        if frame.masked && !frame.is_tail {
            frame.mask =
                Some(self.known_lanes().unwrap_or_else(|| self.salu(self.sized(M::s_mov_b32), &[self.exec()])));
        }
        frame.other = (self.code[opener].op == Op::Loop).then(|| self.program.new_label());
        self.open(frame);
        if let Some(header) = frame.other {
            self.end_block(Some(header), None, [Some(header), None]);
            self.begin_block(header);
        }
    }

    fn begin_if(&mut self, opener: Value) {
        let mut frame = self.new_frame(opener);
        let inst = self.code[opener];
        let mut has_else = !self.has_empty_else(opener);
        if let (false, Some(edge)) = (has_else, self.code[inst.end()].edge()) {
            has_else = !self.preset_results(&mut frame, edge);
        }
        self.copy_planned();
        let first = self.program.new_label();
        frame.other = has_else.then(|| self.program.new_label());
        let second = frame.other.unwrap_or(frame.end);
        let branch = if frame.masked {
            let condition = self.place(inst.arg(0));
            let needs_mask = !frame.is_tail || has_else;
            frame.mask = self.known_lanes().filter(|_| needs_mask);
            if !needs_mask || frame.mask.is_some() {
                self.set_exec(self.sized(M::s_and_b32), &[condition, self.exec()]);
            } else {
                let saved = self.program.new_temps(Bank::Scalar, self.wave.mask_dwords());
                frame.mask =
                    Some(self.salu_to(self.sized(M::s_and_saveexec_b32), &[saved], &[condition], Traits::FENCE));
            }
            if has_else {
                frame.arm_end = self.program.new_label();
            }
            (M::s_cbranch_execz, frame.arm_end)
        } else {
            (if self.test(inst.arg(0)) { M::s_cbranch_scc0 } else { M::s_cbranch_scc1 }, second)
        };
        frame.reached = !has_else;
        self.end_block(Some(first), Some(branch), [Some(first), Some(second)]);
        self.open(frame);
        self.begin_block(first);
    }

    /// Gives an if's results the values of its empty second arm beforehand, unless that would cost a move.
    fn preset_results(&mut self, frame: &mut Frame, edge: usize) -> bool {
        let (code, opener, masked) = (self.code, frame.opener, frame.masked);
        let results = code.function.body.merges(code[opener].end());
        let is_merged_mask = |result: Value| masked && code.ty(result) == Type::BOOL;
        let is_free = |result: Value| match code.args(result)[edge] {
            value if is_merged_mask(result) => self.first_mask(opener, result) == Some(value),
            value => {
                code[value].floats() || self.bank(value) != self.bank(result) || self.analysis.demand[value].count == 1
            }
        };
        if !results.clone().all(is_free) {
            return false;
        }
        for result in results.filter(|&result| !is_merged_mask(result)) {
            self.plan_copy(result, Some(code.args(result)[edge]));
        }
        frame.preset_edge = Some(edge);
        true
    }

    fn begin_else(&mut self, mark: Value) {
        let frame = self.end_arm(mark);
        let Some(second) = frame.other else { return };
        if frame.masked {
            self.begin_block(frame.arm_end);
            self.invert(frame);
            self.end_block(Some(second), Some((M::s_cbranch_execz, frame.end)), [None; 2]);
            let frame = self.state.frames.last_mut().expect("an open if");
            (frame.arm_end, frame.reached) = (frame.end, true);
        }
        self.begin_block(second);
    }

    /// Turns on the lanes of an if that did not take its first arm.
    fn invert(&mut self, frame: Frame) {
        if let Some(mask) = frame.mask {
            self.set_exec(self.sized(M::s_and_not1_b32), &[mask, self.exec()]);
        }
    }

    /// Ends the code before an `Else` or `End`, and gives the construct's frame.
    fn end_arm(&mut self, mark: Value) -> Frame {
        let depth = self.state.frames.len() - 1;
        let frame = self.state.frames[depth];
        match (self.in_block, self.code[mark].edge()) {
            (true, Some(_)) if self.code[frame.opener].op == Op::Loop => {
                for param in self.code.function.body.merges(frame.opener) {
                    let next = self.code[param].arg(1);
                    if next != param {
                        self.plan_copy(param, Some(next));
                    }
                }
                self.copy_planned();
                self.end_block(frame.other, None, [frame.other, None]);
            }
            (true, Some(edge)) => self.take_edge(depth, depth, edge),
            _ => {}
        }
        self.forget_made(frame.made);
        self.fragment.in_m0 = frame.in_m0;
        self.state.frames[depth]
    }

    fn exit(&mut self, exit: Value) {
        let inst = self.code[exit];
        let target = self.state.frames.iter().rposition(|frame| frame.opener == inst.opener()).expect("an open target");
        let innermost = self.state.frames[target..].iter().rposition(|frame| frame.masked);
        self.take_edge(target, target + innermost.unwrap_or(0), inst.edge().expect("an exit is an edge"));
    }

    /// The active lanes go to the end of the construct at depth `target`, and the wave to the end of the arm at `wave`.
    fn take_edge(&mut self, target: usize, wave: usize, edge: usize) {
        let frame = self.state.frames[target];
        if frame.preset_edge != Some(edge) {
            for result in self.code.function.body.merges(self.code[frame.opener].end()) {
                let value = self.code.args(result)[edge];
                if frame.masked && self.code.ty(result) == Type::BOOL {
                    self.merge_mask(frame.opener, result, value);
                } else {
                    self.plan_copy(result, Some(value));
                }
            }
            self.copy_planned();
        }
        // An if that is left from its first arm finds its other lanes without its mask being changed.
        let arm = self.state.frames[wave];
        let is_first_arm = self.code[arm.opener].op == Op::If && (arm.arm_end != arm.end || arm.other.is_none());
        let only_way_out =
            is_first_arm && arm.other.is_none() && self.code[self.code[arm.opener].else_mark()].edge().is_none();
        if target < wave {
            self.state.frames[wave].leaks = true;
            self.remove_lanes(target + 1..wave + usize::from(!only_way_out), self.exec());
        }
        self.state.frames[wave].reached = true;
        self.end_block(Some(arm.arm_end), None, [Some(frame.end), None]);
    }

    /// Takes lanes out of the masks of the constructs at some depths.
    pub(super) fn remove_lanes(&mut self, depths: std::ops::Range<usize>, lanes: Place) {
        for depth in depths {
            self.state.frames[depth].leaks = true;
            if let Some(mask) = self.state.frames[depth].mask {
                self.salu_to(self.sized(M::s_and_not1_b32), &[mask], &[mask, lanes], Traits::FENCE);
            }
        }
    }

    /// Skips the rest of the innermost masked arm: always, or if no lane is on.
    pub(super) fn skip_arm(&mut self, always: bool) {
        let label = self.state.frames.iter_mut().rfind(|frame| frame.masked).map(|frame| {
            frame.reached = true;
            frame.arm_end
        });
        match label {
            _ if always => self.end_block(label, None, [None; 2]),
            Some(label) => self.side_exit(M::s_cbranch_execz, label),
            None => {}
        }
    }

    fn end(&mut self, mark: Value) {
        let frame = self.end_arm(mark);
        self.state.frames.pop();
        let (inst, has_edges) = (self.code[frame.opener], self.code[mark].edge_count() > 0);
        if !frame.reached && !has_edges {
            return;
        }
        self.begin_block(frame.end);
        if !has_edges {
            return self.skip_arm(true);
        }
        if frame.is_tail || !frame.masked {
            return;
        }
        if inst.op == Op::If && frame.other.is_none() && self.code[inst.else_mark()].edge().is_none() {
            self.invert(frame);
        } else if let Some(mask) = frame.mask {
            self.set_exec(self.sized(M::s_mov_b32), &[mask]);
        }
        if frame.leaks {
            self.skip_arm(false);
        }
    }

    /// What a masked construct's boolean result starts as: a value that is known before the construct, if an edge has one.
    fn first_mask(&self, opener: Value, result: Value) -> Option<Value> {
        self.code.args(result).iter().rev().copied().find(|&value| value < opener || self.code[value].floats())
    }

    /// Gives a boolean result the bits of the active lanes. Each lane takes one edge, so its bit is as it started.
    fn merge_mask(&mut self, opener: Value, result: Value, value: Value) {
        let first = self.first_mask(opener, result);
        if first == Some(value) || self.code[value].op == Op::Undef {
            return;
        }
        let start = first.and_then(|first| self.code.constant(first));
        let (home, exec, place) = (self.place(result), self.exec(), self.place(value));
        let update = |this: &mut Self, op, lanes| this.salu_to(this.sized(op), &[home], &[home, lanes], Traits::FENCE);
        if place == TRUE || place == FALSE {
            update(self, if place == TRUE { M::s_or_b32 } else { M::s_and_not1_b32 }, exec);
        } else if start == Some(1) {
            let cleared = self.salu(self.sized(M::s_and_not1_b32), &[exec, place]);
            update(self, M::s_and_not1_b32, cleared);
        } else {
            let set = if self.is_clean(value) { place } else { self.salu(self.sized(M::s_and_b32), &[place, exec]) };
            if first.is_some() && start.is_none() {
                update(self, M::s_and_not1_b32, exec);
            }
            update(self, M::s_or_b32, set);
        }
    }

    /// Adds to the next parallel copy. With no value, a mask is cleared.
    fn plan_copy(&mut self, merge: Value, value: Option<Value>) {
        let previous = std::mem::replace(&mut self.state.last_copied, value);
        if let Some((lower, upper)) = previous.zip(value).filter(|_| self.state.uppers[merge.index()].is_some()) {
            let word = self.pack([lower, upper]);
            return *self.state.copy_uses.last_mut().expect("the lower half comes just before") = word;
        }
        let home = self.place(merge);
        for dword in 0..self.dwords(self.code.ty(merge)).into() {
            let source = value.map_or(FALSE, |value| self.slice(value, dword, 1));
            self.state.copy_defs.push(home.dword(dword));
            self.state.copy_uses.push(source);
        }
    }

    fn copy_planned(&mut self) {
        if !self.state.copy_defs.is_empty() {
            let inst = self.program.make(
                Kind::Copy,
                &self.state.copy_defs,
                &self.state.copy_uses,
                Fields::None,
                Traits::FENCE,
            );
            self.program.insts.push(inst);
            self.state.copy_defs.clear();
            self.state.copy_uses.clear();
        }
    }
}
