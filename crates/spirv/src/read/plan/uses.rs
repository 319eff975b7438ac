//! Learns how ids and variables are used, in the order in which they will be translated.
//!
//! Where an operand's kind is not worth knowing it is taken for an id. A literal that is mistaken for one can only
//! make a value travel in a variable that it did not need.

use super::{ArmState, Planner};
use crate::binary::{Instruction, Result};
use crate::read::index::{Def, Holds, Kind, NONE, Shape, Stored, Traits};
use spirv::{GlslStd450Op as Glsl, Op as Spv, StorageClass};

impl Planner<'_> {
    pub(super) fn parameters(&mut self) -> Result<()> {
        for parameter in self.source.parameters.clone() {
            let inst = Instruction::at(self.words, self.index.parameters[parameter as usize]);
            let (ty, def) = (self.index.type_named(inst.word(1)?)?, self.define(inst)?);
            if self.index[ty].holds.contains(Holds::NO_DATA) {
                let (class, pointee) = self.index.pointee(ty)?;
                let variable = self.index.add_variable(def, class, pointee);
                self.index.variables[variable as usize].used = true;
            }
        }
        Ok(())
    }

    pub(super) fn scan(&mut self, mut at: u32, end: u32) -> Result<()> {
        while at < end {
            let inst = Instruction::at(self.words, at);
            self.at = at;
            self.instruction(inst)?;
            at = inst.end();
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, inst: Instruction) -> Result<()> {
        match inst.op().unwrap_or(Spv::Nop) {
            Spv::Line => {}
            Spv::Variable => {
                ensure!(self.arm == self.root, "a variable must be declared in its function's first block");
                self.index.declare_variable(inst, true)?;
            }
            Spv::Load => {
                let pointer = self.note_use(inst.word(3)?)?;
                self.read(pointer);
                self.define_place(inst)?;
            }
            Spv::Store => {
                let (pointer, value) = (self.note_use(inst.word(1)?)?, self.note_use(inst.word(2)?)?);
                let is_whole = self.index.ids[pointer].kind == Kind::Variable;
                match self.index.ids[value].kind {
                    Kind::Constant(constant) if is_whole => self.write(pointer, true, Stored::Only(constant)),
                    _ => self.write(pointer, is_whole, Stored::Freely),
                }
            }
            Spv::CopyMemory => {
                let (target, source) = (self.note_use(inst.word(1)?)?, self.note_use(inst.word(2)?)?);
                self.read(source);
                self.write(target, self.index.ids[target].kind == Kind::Variable, Stored::Freely);
            }
            Spv::AccessChain | Spv::InBoundsAccessChain | Spv::CopyObject => self.access_chain(inst)?,
            Spv::SampledImage | Spv::Image | Spv::ImageTexelPointer => {
                self.note_uses(inst.rest(3))?;
                self.define_place(inst)?;
            }
            Spv::FunctionCall => self.call(inst)?,
            Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR => self.extended(inst)?,
            Spv::Phi => _ = self.define(inst)?,
            Spv::CompositeExtract => {
                self.note_use(inst.word(3)?)?;
                self.define(inst)?;
            }
            Spv::CompositeInsert | Spv::VectorShuffle => {
                self.note_uses(&[inst.word(3)?, inst.word(4)?])?;
                self.define(inst)?;
            }
            // Only an instruction with a result begins with a type.
            _ if inst.words.len() > 2 && matches!(self.index.ids.get(inst.words[1]).kind, Kind::Type(_)) => {
                self.note_any_uses(inst.rest(3))?;
                self.define(inst)?;
            }
            _ => self.note_any_uses(inst.rest(1))?,
        }
        Ok(())
    }

    /// Notes the operands of an instruction that may be opaque, and so do anything with a variable that it is given.
    #[inline]
    fn note_any_uses(&mut self, ids: &[u32]) -> Result<()> {
        for &id in ids {
            let def = self.note_use(id)?;
            if self.index.keeps_origin
                && let Some(variable) = self.pointed_at(def).filter(|&variable| self.is_own(variable))
            {
                self.index.variables[variable as usize].indexed = true;
                self.read(def);
                self.write(def, false, Stored::Freely);
            }
        }
        Ok(())
    }

    fn is_own(&self, variable: u32) -> bool {
        matches!(self.index.variables[variable as usize].class, StorageClass::Function | StorageClass::Private)
    }

    #[inline(always)]
    fn define(&mut self, inst: Instruction) -> Result<Def> {
        let def = self.index.ids.define(inst.word(2)?, Kind::Local, inst.at)?;
        self.index.ids[def].arm = self.arm;
        Ok(def)
    }

    /// Defines what may be a pointer or a handle.
    #[inline]
    fn define_place(&mut self, inst: Instruction) -> Result<Def> {
        let def = self.define(inst)?;
        if self.index.ids[def].traits.contains(Traits::NON_UNIFORM) {
            self.spread_non_uniform(def)?;
        }
        Ok(def)
    }

    /// Producers put `NonUniform` anywhere between the index and the access. This takes it back to the access chain.
    fn spread_non_uniform(&mut self, def: Def) -> Result<()> {
        let mut pending = vec![def];
        while let Some(def) = pending.pop() {
            self.index.ids[def].traits |= Traits::NON_UNIFORM;
            let inst = Instruction::at(self.words, self.index.ids[def].at);
            let count = if inst.op() == Some(Spv::SampledImage) { 2 } else { usize::from(makes_place(inst)) };
            let ids = &self.index.ids;
            let sources = inst.rest(3).iter().take(count).map(|&id| ids.find(id));
            let is_new = |&def: &Def| ids[def].kind == Kind::Local && !ids[def].traits.contains(Traits::NON_UNIFORM);
            pending.extend(sources.filter(is_new));
            self.index.work.charge(1)?;
        }
        Ok(())
    }

    #[inline]
    fn note_uses(&mut self, ids: &[u32]) -> Result<()> {
        ids.iter().try_for_each(|&id| self.note_use(id).map(drop))
    }

    #[inline(always)]
    pub(super) fn note_use(&mut self, id: u32) -> Result<Def> {
        let def = self.index.ids.find(id);
        let definition = &self.index.ids[def];
        if definition.kind == Kind::Local && definition.arm != self.arm && !self.is_in_scope(definition.arm) {
            self.note_escape(def)?;
        }
        Ok(def)
    }

    /// Whether what an arm defines can be used here.
    #[inline]
    fn is_in_scope(&self, mut arm: u32) -> bool {
        while let Some(found) = self.plan.arms.get(arm as usize) {
            if found.state != ArmState::Dissolved {
                return found.state == ArmState::Open;
            }
            arm = found.parent;
        }
        false
    }

    /// A value travels in a variable. A pointer or a handle is made again, so its operands are used here too.
    #[cold]
    fn note_escape(&mut self, def: Def) -> Result<()> {
        let (mut next, mut pending) = (Some(def), Vec::new());
        while let Some(def) = next.take().or_else(|| pending.pop()) {
            let definition = self.index.ids[def];
            if definition.kind != Kind::Local || definition.arm < self.root || self.is_in_scope(definition.arm) {
                continue;
            }
            let inst = Instruction::at(self.words, definition.at);
            self.index.work.charge(inst.words.len())?;
            let ty = self.index.type_named(inst.words[1])?;
            if self.index[ty].is_value() && !is_access_chain(inst) {
                if !definition.traits.contains(Traits::ESCAPES) {
                    self.index.ids[def].traits |= Traits::ESCAPES;
                    self.index.add_variable(def, StorageClass::Function, ty);
                }
                self.read(def);
            } else if makes_place(inst) {
                self.index.ids[def].traits |= Traits::REMADE;
                let operands = inst.rest(3).iter().map(|&id| self.index.ids.find(id));
                pending.extend(operands.filter(|&operand| self.index.ids[operand].at < definition.at));
            }
        }
        Ok(())
    }

    fn access_chain(&mut self, inst: Instruction) -> Result<()> {
        let base = self.note_use(inst.word(3)?)?;
        self.note_uses(inst.rest(4))?;
        let def = self.define_place(inst)?;
        let Some(variable) = self.pointed_at(base) else { return Ok(()) };
        self.index.ids[def].variable = Some(variable);
        self.touch(variable, false);
        let is_own = self.is_own(variable);
        if self.index[self.index.variables[variable as usize].ty].holds.contains(Holds::OPAQUE) {
            self.index.variables[variable as usize].indexed = true;
        } else if is_own && inst.rest(4).iter().any(|&id| self.index.known_bits(id).is_none()) {
            let base_type = self.index.type_named(self.words[self.index.ids[base].at as usize + 1])?;
            let mut ty = self.index.pointee(base_type)?.1;
            for &id in inst.rest(4) {
                let known = self.index.known_bits(id);
                if known.is_none() && matches!(self.index[ty].shape, Shape::Array(..)) {
                    self.index.variables[variable as usize].indexed = true;
                }
                ty = self.index.part(ty, known.unwrap_or(0) as u32)?.ty;
            }
        }
        Ok(())
    }

    fn extended(&mut self, inst: Instruction) -> Result<()> {
        if self.index.ids.get(inst.word(3)?).kind == Kind::IgnoredSet {
            return Ok(());
        }
        if self.index.ids.get(inst.words[3]).kind != Kind::GlslSet {
            self.note_any_uses(inst.rest(5))?;
            return self.define(inst).map(drop);
        }
        self.note_uses(inst.rest(5))?;
        let operand = |index| inst.word(index).map(|id| self.index.ids.find(id));
        match Glsl::from_u32(inst.word(4)?) {
            Some(Glsl::Modf | Glsl::Frexp) => self.write(operand(6)?, false, Stored::Freely),
            Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset) => {
                self.read(operand(5)?);
            }
            _ => {}
        }
        self.define(inst).map(drop)
    }

    /// Does to the arguments, and to the module's variables, what the callee does.
    fn call(&mut self, inst: Instruction) -> Result<()> {
        let callee = self.index.function_named(inst.word(3)?)? as usize;
        let parameters = self.index.functions[callee].parameters.clone();
        ensure!(parameters.len() == inst.rest(4).len(), "a call has the wrong number of arguments");
        for (parameter, &id) in parameters.zip(inst.rest(4)) {
            let argument = self.note_use(id)?;
            let parameter = *self.index.ids.get(self.words[self.index.parameters[parameter as usize] as usize + 2]);
            if parameter.traits.contains(Traits::NON_UNIFORM) && self.index.ids[argument].kind == Kind::Local {
                self.spread_non_uniform(argument)?;
            }
            let (Some(inner), Some(outer)) = (parameter.variable, self.pointed_at(argument)) else { continue };
            let inner = self.index.variables[inner as usize];
            self.index.variables[outer as usize].indexed |= inner.indexed;
            self.read(argument);
            if inner.stored != Stored::Never {
                self.write(argument, false, Stored::Freely);
            }
        }
        let stores = self.plan.functions[callee].stores.clone();
        self.index.work.charge(stores.len())?;
        for store in stores {
            let variable = self.plan.stores[store as usize];
            if (variable as usize) < self.index.module_variables {
                self.list_store(variable);
            }
        }
        self.define(inst).map(drop)
    }

    #[inline]
    fn pointed_at(&self, pointer: Def) -> Option<u32> {
        let definition = &self.index.ids[pointer];
        definition.variable.filter(|_| !definition.traits.contains(Traits::ESCAPES))
    }

    /// Keeps track of whether a variable's life is a whole store and the rest of that store's arm.
    #[inline]
    fn touch(&mut self, number: u32, is_whole_store: bool) {
        let variable = self.index.variables[number as usize];
        let scope = match variable.scope {
            None if !variable.used && is_whole_store && number >= self.first_variable => Some(self.arm),
            scope => scope.filter(|&arm| arm == self.arm || self.is_in_scope(arm)),
        };
        let variable = &mut self.index.variables[number as usize];
        (variable.used, variable.scope) = (true, scope);
    }

    #[inline]
    fn read(&mut self, pointer: Def) {
        if let Some(variable) = self.index.ids[pointer].variable {
            self.touch(variable, false);
            self.index.variables[variable as usize].last_read = self.arm;
        }
    }

    #[inline]
    fn write(&mut self, pointer: Def, is_whole: bool, what: Stored) {
        let Some(variable) = self.pointed_at(pointer) else { return };
        self.touch(variable, is_whole);
        let stored = &mut self.index.variables[variable as usize].stored;
        *stored = if *stored == Stored::Never || *stored == what { what } else { Stored::Freely };
        self.list_store(variable);
    }

    #[inline]
    fn list_store(&mut self, variable: u32) {
        let last_store = &mut self.index.variables[variable as usize].last_store;
        if *last_store < Some(self.fresh_stores) {
            *last_store = Some(self.plan.stores.len() as u32);
            self.plan.stores.push(variable);
        }
    }

    /// Gives each of the function's own variables to the construct after which nothing reads it: the one round its
    /// last read, or the outermost loop that could bring that read round again.
    pub(super) fn find_deaths(&mut self) -> Result<()> {
        for number in self.first_variable as usize..self.index.variables.len() {
            let variable = &mut self.index.variables[number];
            let definition = &self.index.ids[variable.def];
            let escapes = definition.traits.contains(Traits::ESCAPES);
            if variable.last_read == NONE || !(escapes || definition.kind == Kind::Variable) {
                continue;
            }
            let (born, mut arm, mut last) =
                (variable.scope.unwrap_or(self.root), variable.last_read, variable.last_read);
            let mut steps = 0;
            // Arms are numbered as they open, so the ones that do not hold the declaration have higher numbers.
            while arm > born && !escapes {
                if self.plan.arms[arm as usize].header.is_some() {
                    last = arm;
                }
                (arm, steps) = (self.plan.arms[arm as usize].parent, steps + 1);
            }
            if last > born {
                let construct = self.plan.arms[last as usize].construct as usize;
                variable.next_dying = std::mem::replace(&mut self.plan.arms[construct].first_dying, number as u32);
            }
            self.index.work.charge(steps)?;
        }
        Ok(())
    }
}

fn is_access_chain(inst: Instruction) -> bool {
    matches!(inst.op(), Some(Spv::AccessChain | Spv::InBoundsAccessChain))
}

/// Whether a pointer or a handle that the instruction gives depends on its operands alone.
fn makes_place(inst: Instruction) -> bool {
    use Spv::*;
    is_access_chain(inst) || matches!(inst.op(), Some(Load | CopyObject | SampledImage | Image | ImageTexelPointer))
}
