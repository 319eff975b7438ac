//! Decides where each variable lives, and gives it its first value.
//!
//! A variable is a builder variable unless it is large or has an array that is indexed dynamically. Then it is private
//! memory, or a constant table if nothing but one constant is ever put in it.

use super::Translator;
use super::places::{Home, MEMORY_TRAITS, Place};
use crate::binary::{Instruction, Result};
use crate::read::index::{ConstantRef, Def, Form, Holds, NONE, Shape, Stored, Traits, TypeRef, Variable};
use spirv::StorageClass;
use wavesmith_ir::{
    Access, Barrier, Builtin, Draft, Flags, Global, Length, Op, Scalar, Scope, Semantics, Space, Stage, Unroll, Value,
};

/// Each store to a part of a variable in registers takes time in proportion to the whole.
const MAX_REGISTER_SCALARS: u32 = 256;
/// More scalars than this are cleared by a loop.
const MAX_CLEARED_AT_ONCE: u32 = 64;

impl Translator<'_, '_> {
    /// Private variables are declared outside every construct. Other memory waits for its first use.
    pub(super) fn declare_module_variables(&mut self) -> Result<()> {
        let mut has_cleared = false;
        for number in 0..self.index.module_variables {
            let variable = self.index.variables[number];
            self.at = self.index.ids[variable.def].at;
            match (variable.class, variable.initializer) {
                _ if !variable.used => {}
                (StorageClass::Private, _) => self.declare_own(number)?,
                (StorageClass::Workgroup, Some(_)) if self.index.keeps_origin => {}
                (StorageClass::Workgroup, Some(initializer)) if self.b.entry.stage.has_workgroups() => {
                    ensure!(
                        matches!(self.index[initializer].form, Form::Null | Form::Bits(0)),
                        "workgroup memory can only start as zeros"
                    );
                    let place = self.first_use_of_memory(variable.def)?;
                    self.clear_together(place)?;
                    has_cleared = true;
                }
                _ => {}
            }
        }
        if has_cleared {
            let semantics = Semantics::ACQUIRE
                | Semantics::RELEASE
                | Semantics::WORKGROUP
                | Semantics::MAKE_AVAILABLE
                | Semantics::MAKE_VISIBLE;
            self.emit_barrier(Barrier { execution: Scope::Workgroup, memory: Scope::Workgroup, semantics });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn function_variable(&mut self, inst: Instruction) -> Result<()> {
        let number = self.index.ids.get(inst.words[2]).variable.expect("planning has declared it") as usize;
        if self.index.variables[number].used { self.declare_own(number) } else { Ok(()) }
    }

    /// A function's variable, or a private one.
    #[inline]
    fn declare_own(&mut self, number: usize) -> Result<()> {
        let variable = self.index.variables[number];
        let info = &self.index[variable.ty];
        if variable.indexed || info.size > MAX_REGISTER_SCALARS || info.holds.contains(Holds::OPEN_ARRAY) {
            return self.declare_in_memory(number);
        }
        let home = match (variable.scope, variable.initializer) {
            (Some(_), _) => Home::Unborn,
            (None, None) => Home::Register { var: self.undefined_var(variable.ty)?, path: NONE },
            (None, Some(initializer)) => {
                let value = self.constant(initializer)?;
                Home::Register { var: self.b.declare_var(value), path: NONE }
            }
        };
        self.set_place(variable.def, Place { ty: variable.ty, home }, self.call.number);
        Ok(())
    }

    fn declare_in_memory(&mut self, number: usize) -> Result<()> {
        let variable = self.index.variables[number];
        let initializer = variable.initializer.filter(|_| variable.scope.is_none());
        let only = match variable.stored {
            Stored::Never => initializer,
            Stored::Only(constant) if initializer.is_none_or(|initializer| initializer == constant) => Some(constant),
            _ => None,
        };
        let is_table = |&constant: &ConstantRef| {
            let (constant, info) = (&self.index[constant], &self.index[variable.ty]);
            !constant.open && self.index[constant.ty].ir == info.ir && !info.holds.contains(Holds::OPEN_ARRAY)
        };
        let table = only.filter(is_table);
        let (global, traits) = match table {
            Some(constant) => (self.table(constant, &variable)?, Traits::TABLE),
            None => (self.own_global(number, Space::Private), Traits::empty()),
        };
        let place = self.global_place(global, variable.ty, traits);
        self.set_place(variable.def, place, self.call.number);
        match initializer.filter(|_| table.is_none()) {
            Some(constant) if self.index[constant].form == Form::Null => self.clear(place, Access::PLAIN),
            Some(constant) => self.constant(constant).and_then(|value| self.write(place, value, Access::PLAIN)),
            None => Ok(()),
        }
    }

    fn table(&mut self, constant: ConstantRef, variable: &Variable) -> Result<u32> {
        if let Some(global) = self.index[constant].table {
            return Ok(global);
        }
        self.index.work.charge(self.index[variable.ty].size as usize)?;
        let mut global = self.index.global_for(self.words, variable, Space::Constant);
        self.index.flatten_constant(constant, &mut global.initializer);
        let global = self.b.declare_global(global);
        self.index.constants[constant.0 as usize].table = Some(global);
        Ok(global)
    }

    /// The one global of a variable that is not a resource, however often its function is inlined.
    pub(super) fn own_global(&mut self, number: usize, space: Space) -> u32 {
        let variable = self.index.variables[number];
        let global = variable
            .global
            .unwrap_or_else(|| self.b.declare_global(self.index.global_for(self.words, &variable, space)));
        *self.index.variables[number].global.insert(global)
    }

    pub(super) fn global_place(&mut self, global: u32, ty: TypeRef, traits: Traits) -> Place {
        let Global { space, .. } = self.b.decls.globals[global as usize];
        Place { ty, home: Home::Memory { pointer: self.b.address(global), space, traits } }
    }

    pub(super) fn set_place(&mut self, def: Def, place: Place, call: u32) {
        self.index.ids[def].operand = self.add_place(place);
        self.index.ids[def].call = call;
    }

    /// The place of a resource or a workgroup variable.
    pub(super) fn first_use_of_memory(&mut self, def: Def) -> Result<Place> {
        let number = self.index.ids[def].variable.expect("a variable") as usize;
        let variable = self.index.variables[number];
        let mut traits = self.index.ids[def].traits & MEMORY_TRAITS;
        let global = match (variable.class, variable.global) {
            (StorageClass::Input | StorageClass::Output, _) => {
                bail!("the entry point does not list a variable that it uses")
            }
            (StorageClass::Workgroup, _) => {
                ensure!(self.b.entry.stage.has_workgroups(), "this stage has no workgroup memory");
                self.own_global(number, Space::Workgroup)
            }
            (StorageClass::TaskPayloadWorkgroupEXT, _) if !self.index.keeps_origin => {
                ensure!(matches!(self.b.entry.stage, Stage::Task | Stage::Mesh), "this stage has no payload");
                ensure!(*self.payload.get_or_insert(number) == number, "an entry point uses two payloads");
                if self.b.entry.stage == Stage::Mesh {
                    traits = Traits::NON_WRITABLE;
                }
                self.own_global(number, Space::Payload)
            }
            (StorageClass::Function | StorageClass::Private, _) | (_, None) => {
                bail!("a variable is used outside its function")
            }
            (_, Some(global)) => global,
        };
        let place = self.global_place(global, variable.ty, traits);
        self.set_place(def, place, self.module_call);
        Ok(place)
    }

    /// Fills memory with zeros, in code whose size does not grow with that of an array.
    pub(super) fn clear(&mut self, place: Place, access: Access) -> Result<()> {
        let (Home::Memory { pointer, space, traits }, info) = (place.home, self.index[place.ty]) else {
            unreachable!("only memory is cleared")
        };
        self.check_writable(space)?;
        refuse_unless!(!info.holds.contains(Holds::OPAQUE), "clearing this type is not supported");
        if info.size <= MAX_CLEARED_AT_ONCE && !info.holds.contains(Holds::OPEN_ARRAY) {
            let ty = self.value_type(place.ty)?;
            let zero = self.zero(ty);
            return self.write(place, zero, access);
        }
        // A part is only known to be aligned as its type is.
        let access = Access { align_log2: 0, ..access };
        if let Shape::Array(..) = info.shape {
            let (first, step) = (self.b.u32(0), self.b.u32(1));
            return self.clear_elements(place, first, step, access);
        }
        for member in 0..self.index.members(place.ty).len() as u32 {
            let home = Home::Memory { pointer: self.b.member(pointer, member), space, traits };
            self.clear(Place { ty: self.index.part(place.ty, member)?.ty, home }, access)?;
        }
        Ok(())
    }

    fn clear_elements(&mut self, array: Place, first: Value, step: Value, access: Access) -> Result<()> {
        let (Home::Memory { pointer, space, traits }, Shape::Array(ty, length)) =
            (array.home, self.index[array.ty].shape)
        else {
            unreachable!("an array in memory is expected")
        };
        self.index.work.charge(64)?;
        let (length, counter) = (self.length(length)?, self.b.declare_var(first));
        let label = self.b.begin_loop(&[counter], Unroll::Free);
        let index = self.b.get(counter);
        let is_done = self.b.compare(Op::ULe, length, index);
        self.b.exit_if(is_done, label);
        let home = Home::Memory { pointer: self.b.element(pointer, index, Flags::empty()), space, traits };
        self.clear(Place { ty, home }, access)?;
        let next = self.b.binary(Op::IAdd, index, step);
        self.b.set(counter, next);
        self.b.retire(counter);
        self.b.end();
        Ok(())
    }

    /// Shares the clearing of workgroup memory among the invocations.
    fn clear_together(&mut self, place: Place) -> Result<()> {
        let invocation = self.b.builtin(Builtin::LocalIndex);
        let access = Access { non_private: true, ..Access::PLAIN };
        if let Shape::Array(..) = self.index[place.ty].shape {
            let mut invocations = self.b.u32(1);
            for size in self.b.entry.workgroup_size {
                let size = self.length(size)?;
                invocations = self.b.binary(Op::IMul, invocations, size);
            }
            return self.clear_elements(place, invocation, invocations, access);
        }
        let is_first = self.equals(invocation, 0);
        self.b.begin_if(is_first);
        self.clear(place, access)?;
        self.b.end();
        Ok(())
    }

    pub(super) fn length(&mut self, length: Length) -> Result<Value> {
        match length {
            Length::Fixed(length) => Ok(self.b.u32(length)),
            Length::Spec(spec) => {
                let value = self.b.build(Draft::new(Op::Spec, self.b.decls.specs[spec as usize].ty, &[]).imm(spec));
                self.resize(Op::ZeroExtend, Scalar::I32, value)
            }
            Length::Runtime => bail!("a runtime array cannot be stored whole"),
        }
    }
}
