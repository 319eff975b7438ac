//! The steps of a plan: constructs, phis and calls.

use super::places::Home;
use super::primitives::Progress;
use super::{Call, Translator};
use crate::binary::{Instruction, Result};
use crate::read::index::{NONE, Operand, Traits};
use crate::read::limits::{MAX_CALL_DEPTH, MAX_INSTRUCTIONS, MAX_NESTING};
use crate::read::plan::{ArmState, Step, Test};
use spirv::Op as Spv;
use std::ops::Range;
use wavesmith_ir::{Op, Space, Type, Unroll, Value, Var};

impl<'a> Translator<'a, '_> {
    /// Builds a function's body, whose parameters have their operands, and gives what it returns.
    pub(super) fn inline(&mut self, function: u32, call: Call) -> Result<Operand> {
        let caller = std::mem::replace(&mut self.call, call);
        let steps = self.plan.functions[function as usize].steps.clone();
        let (mut next, mut arm) = (steps.start, NONE);
        while next < steps.end {
            next = match self.plan.steps[next as usize] {
                Step::Code { start, end } => self.code(start, end).map(|()| next + 1)?,
                step => self.step(step, next, &mut arm)?,
            };
            if next == steps.start + 1 {
                self.declare_escapes(function)?;
            }
            if !self.b.is_reachable() && arm != NONE {
                next = self.plan.arms[arm as usize].end;
            }
        }
        Ok(std::mem::replace(&mut self.call, caller).result)
    }

    fn code(&mut self, mut at: u32, end: u32) -> Result<()> {
        while at < end {
            let inst = Instruction::at(self.words, at);
            (self.at, at) = (at, inst.end());
            if inst.words[0] & 0xffff != Spv::FunctionCall as u32 {
                self.instruction(inst)?;
            } else if !self.function_call(inst)? {
                break;
            }
            ensure!(self.b.len() <= MAX_INSTRUCTIONS, "the shader grows past {MAX_INSTRUCTIONS} instructions");
        }
        Ok(())
    }

    /// Says whether the callee ever returns.
    fn function_call(&mut self, inst: Instruction) -> Result<bool> {
        let (function, location) = (self.index.function_named(inst.words[3])?, self.location);
        let call = self.pass_arguments(inst, function)?;
        let is_coarse = self.coarse.contains(&inst.words[3]);
        let result = if is_coarse { self.inline_coarse(function, call) } else { self.inline(function, call) }?;
        (self.at, self.location) = (inst.at, location);
        self.b.set_location(location);
        match result {
            _ if !self.b.is_reachable() => return Ok(false),
            Operand::Escaped(var) => self.define_value(inst, self.b.get(var))?,
            Operand::Place(_) => self.define(inst, result)?,
            _ => {}
        }
        Ok(true)
    }

    fn pass_arguments(&mut self, inst: Instruction, function: u32) -> Result<Call> {
        ensure!(self.call.depth < MAX_CALL_DEPTH, "calls are nested more than {MAX_CALL_DEPTH} deep");
        let number = self.buffers.next_call();
        for (parameter, &id) in self.index.functions[function as usize].parameters.clone().zip(inst.rest(4)) {
            let parameter = Instruction::at(self.words, self.index.parameters[parameter as usize]);
            let operand = self.copy_of(id, self.index.type_named(parameter.words[1])?)?;
            let def = self.index.ids.find(parameter.words[2]);
            self.qualify_parameter(operand, self.index.ids[def].traits);
            (self.index.ids[def].call, self.index.ids[def].operand) = (number, operand);
        }
        let ty = self.index.type_named(inst.words[1])?;
        let result =
            if self.index[ty].is_value() { Operand::Escaped(self.undefined_var(ty)?) } else { Operand::Nothing };
        Ok(Call { number, depth: self.call.depth + 1, result })
    }

    fn declare_escapes(&mut self, function: u32) -> Result<()> {
        for number in self.plan.functions[function as usize].variables.clone() {
            let (def, ty) = (self.index.variables[number as usize].def, self.index.variables[number as usize].ty);
            if self.index.ids[def].traits.contains(Traits::ESCAPES) {
                self.index.ids[def].operand = Operand::Escaped(self.undefined_var(ty)?);
                self.index.ids[def].call = self.call.number;
            }
        }
        Ok(())
    }

    /// Takes step number `number` within `arm`, and gives the number of the next.
    #[inline]
    fn step(&mut self, step: Step, number: u32, arm: &mut u32) -> Result<u32> {
        match step {
            Step::Block(inner) => {
                let is_needed = self.plan.arms[inner as usize].state != ArmState::Dissolved;
                self.plan.arms[inner as usize].label = is_needed.then(|| self.b.begin_block());
                self.enter(inner, is_needed, arm)?;
            }
            Step::Loop { arm: inner, header, unroll, first_store, end_store } => {
                self.begin_loop(inner, header, unroll, first_store..end_store)?;
                self.enter(inner, true, arm)?;
            }
            Step::If { arm: inner, test, negated, at } => {
                self.at = at;
                return self.begin_if(inner, test, negated, number, arm);
            }
            Step::Else(inner) => {
                *arm = inner;
                if !self.plan.arms[self.plan.arms[inner as usize].construct as usize].built {
                    return Ok(self.plan.arms[inner as usize].end);
                }
                self.b.begin_else();
            }
            Step::End(construct) => *arm = self.end(construct),
            Step::Exit(construct) => {
                self.index.work.charge(self.b.exit_cost())?;
                self.b.exit(self.plan.arms[construct as usize].label.expect("an exited construct is built"));
            }
            Step::DeclarePhis(block) => self.declare_phis(block)?,
            Step::SetPhi { block, phi, value } => {
                self.at = self.phi(block, phi).at;
                self.set_var(self.phi_var(block, phi), value)?;
            }
            Step::ReadPhis(block) => {
                for phi in 0..self.index.blocks[block as usize].phi_count {
                    self.define_value(self.phi(block, phi), self.b.get(self.phi_var(block, phi)))?;
                }
            }
            Step::Return { value, at } => {
                self.at = at;
                self.return_value(value, *arm)?;
            }
            Step::Kill { at } => {
                self.at = at;
                self.stop_lanes(Op::Terminate)?;
            }
            Step::Code { .. } => unreachable!("code is translated where calls can recurse on a small stack"),
        }
        Ok(number + 1)
    }

    fn enter(&mut self, inner: u32, built: bool, arm: &mut u32) -> Result<()> {
        ensure!(self.b.depth() <= MAX_NESTING, "control flow is nested more than {MAX_NESTING} deep");
        (self.plan.arms[inner as usize].built, *arm) = (built, inner);
        Ok(())
    }

    fn begin_if(&mut self, inner: u32, test: Test, negated: bool, number: u32, arm: &mut u32) -> Result<u32> {
        let mut condition = self.condition(test)?;
        if let Some(bits) = self.b.constant(condition) {
            self.enter(inner, false, arm)?;
            let end = self.plan.arms[inner as usize].end;
            return Ok(match self.plan.steps[end as usize] {
                _ if (bits != 0) != negated => number + 1,
                Step::Else(other) => {
                    *arm = other;
                    end + 1
                }
                _ => end,
            });
        }
        if negated {
            condition = self.b.unary(Op::Not, condition);
        }
        self.b.begin_if(condition);
        self.enter(inner, true, arm)?;
        Ok(number + 1)
    }

    fn condition(&mut self, test: Test) -> Result<Value> {
        match test {
            Test::Condition(id) => {
                let condition = self.value(id)?;
                ensure!(self.b.ty(condition) == Type::BOOL, "a condition must be a boolean");
                Ok(condition)
            }
            Test::Case { selector, first, end } => {
                let (selector, mut any) = (self.value(selector)?, None);
                self.index.work.charge((end - first) as usize)?;
                for &literal in &self.plan.literals[first as usize..end as usize] {
                    let literal = self.b.bits(self.b.ty(selector), literal);
                    let equal = self.b.compare(Op::IEq, selector, literal);
                    any = Some(any.map_or(equal, |any| self.b.binary(Op::Or, any, equal)));
                }
                Ok(any.unwrap_or_else(|| self.b.bool(false)))
            }
        }
    }

    fn begin_loop(&mut self, arm: u32, header: u32, unroll: Unroll, stores: Range<u32>) -> Result<()> {
        let mut carried = std::mem::take(&mut self.buffers.carried);
        carried.clear();
        carried.extend((0..self.index.blocks[header as usize].phi_count).map(|phi| self.phi_var(header, phi)));
        for store in stores.clone() {
            let variable = &self.index.variables[self.plan.stores[store as usize] as usize];
            let Some(place) = self.current_place(variable.def) else { continue };
            match place.home {
                Home::Register { var, .. } => carried.push(var),
                Home::Interface { first_leaf, whole, .. } => carried.extend(self.output_vars(first_leaf, whole)),
                _ => {}
            }
        }
        if let Progress::Emitted(counts) = self.progress {
            carried.extend(counts);
        }
        self.index.work.charge(stores.len() + carried.len())?;
        carried.sort_unstable();
        carried.dedup();
        self.plan.arms[arm as usize].label = Some(self.b.begin_loop(&carried, unroll));
        self.buffers.carried = carried;
        Ok(())
    }

    /// Ends a construct, and gives the arm that holds it.
    fn end(&mut self, construct: u32) -> u32 {
        let arm = self.plan.arms[construct as usize];
        let mut dying = arm.first_dying;
        while let Some(variable) = self.index.variables.get(dying as usize) {
            let definition = &self.index.ids[variable.def];
            match (definition.operand, self.current_place(variable.def).map(|place| place.home)) {
                (Operand::Escaped(var), _) | (_, Some(Home::Register { var, .. })) => self.b.retire(var),
                _ => {}
            }
            dying = variable.next_dying;
        }
        if let Some(header) = arm.header {
            (0..self.index.blocks[header as usize].phi_count).for_each(|phi| self.b.retire(self.phi_var(header, phi)));
        }
        if arm.built {
            self.b.end();
        }
        arm.parent
    }

    fn phi(&self, block: u32, phi: u32) -> Instruction<'a> {
        Instruction::at(self.words, self.index.phis[(self.index.blocks[block as usize].first_phi + phi) as usize])
    }

    fn phi_var(&self, block: u32, phi: u32) -> Var {
        self.plan.blocks[block as usize].phis.expect("phis are declared before any edge to them").offset(phi)
    }

    fn declare_phis(&mut self, block: u32) -> Result<()> {
        for phi in 0..self.index.blocks[block as usize].phi_count {
            let inst = self.phi(block, phi);
            self.at = inst.at;
            let var = self.undefined_var(self.index.type_named(inst.word(1)?)?)?;
            if phi == 0 {
                self.plan.blocks[block as usize].phis = Some(var);
            }
        }
        Ok(())
    }

    fn set_var(&mut self, var: Var, id: u32) -> Result<()> {
        let value = self.value(id)?;
        ensure!(self.b.ty(value) == self.b.ty(self.b.get(var)), "%{id} has the wrong type");
        self.b.set(var, value);
        Ok(())
    }

    fn return_value(&mut self, id: u32, arm: u32) -> Result<()> {
        if let Operand::Escaped(var) = self.call.result {
            return self.set_var(var, id);
        }
        let arm = &self.plan.arms[arm as usize];
        refuse_unless!(
            arm.parent == NONE && !arm.built,
            "a pointer or a handle can only be returned at a function's one end"
        );
        let place = self.place(id)?;
        let is_shared = |space| !matches!(space, Space::Private | Space::Constant);
        let may_leave = matches!(place.home, Home::Handle { .. })
            || matches!(place.home, Home::Memory { space, .. } if is_shared(space));
        refuse_unless!(may_leave, "returning a pointer to an invocation's own variable is not supported");
        self.call.result = self.add_place(place);
        Ok(())
    }

    /// `Terminate` or `Demote`, for every active lane.
    pub(super) fn stop_lanes(&mut self, op: Op) -> Result<()> {
        let always = self.b.bool(true);
        self.precision = Default::default();
        self.emit_in_stage(op, Type::VOID, &[always], 0).map(drop)
    }
}
