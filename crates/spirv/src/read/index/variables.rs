//! Variables, what planning learns about them, and the resources among them.

use super::{ConstantRef, Def, Holds, Index, Kind, NONE, Shape, Traits, TypeRef};
use crate::binary::{Instruction, Result};
use crate::read::limits::{MAX_VARIABLE_SIZE, unsupported};
use spirv::{Decoration, StorageClass};
use wavesmith_ir::{Binding, Declarations, Global, Space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    Never,
    /// Every store puts this constant in the whole variable.
    Only(ConstantRef),
    Freely,
}

/// An `OpVariable`, a parameter that is a pointer, or a value that escapes its construct.
#[derive(Clone, Copy)]
pub struct Variable {
    pub def: Def,
    pub class: StorageClass,
    pub ty: TypeRef,
    pub initializer: Option<ConstantRef>,
    /// The position of its `OpName`.
    pub name: Option<u32>,
    pub global: Option<u32>,
    pub used: bool,
    pub stored: Stored,
    /// It must stay in memory: an array in it has an index that is not constant, or something opaque reaches it.
    pub indexed: bool,
    /// The arm that begins its life with a whole store and holds every access, if there is one.
    pub scope: Option<u32>,
    /// The arm of its last read.
    pub last_read: u32,
    /// Its newest entry in the plan's list of stores.
    pub last_store: Option<u32>,
    /// Another variable that dies with the same construct.
    pub next_dying: u32,
}

impl Index {
    pub fn add_variable(&mut self, def: Def, class: StorageClass, ty: TypeRef) -> u32 {
        let variable = self.variables.len() as u32;
        self.ids[def].variable = Some(variable);
        self.variables.push(Variable {
            def,
            class,
            ty,
            initializer: None,
            name: None,
            global: None,
            used: false,
            stored: Stored::Never,
            indexed: false,
            scope: None,
            last_read: NONE,
            last_store: None,
            next_dying: NONE,
        });
        variable
    }

    pub fn declare_variable(&mut self, inst: Instruction, in_function: bool) -> Result<u32> {
        use StorageClass::*;
        let (class, ty) = self.pointee(self.type_named(inst.word(1)?)?)?;
        ensure!((class == Function) == in_function, "a variable of class {class:?} cannot be declared here");
        ensure!(inst.word(3)? == class as u32, "a variable's storage class is not that of its type");
        match class {
            UniformConstant | Uniform | StorageBuffer => {}
            PushConstant => {
                ensure!(self[ty].is_value(), "push constants cannot hold images, samplers or runtime arrays")
            }
            Function | Private | Workgroup | Input | Output => {
                refuse_unless!(
                    self[ty].is_value(),
                    "a {class:?} variable cannot hold images, samplers, pointers or runtime arrays"
                );
                ensure!(self[ty].size <= MAX_VARIABLE_SIZE, "a variable holds more than {MAX_VARIABLE_SIZE} scalars");
            }
            TaskPayloadWorkgroupEXT if !self.keeps_origin => {
                refuse_unless!(self[ty].is_value(), "a payload cannot hold images, samplers or runtime arrays");
                ensure!(self[ty].size <= MAX_VARIABLE_SIZE, "a variable holds more than {MAX_VARIABLE_SIZE} scalars");
            }
            RayPayloadKHR
            | IncomingRayPayloadKHR
            | CallableDataKHR
            | IncomingCallableDataKHR
            | HitAttributeKHR
            | ShaderRecordBufferKHR
            | TaskPayloadWorkgroupEXT
            | HitObjectAttributeNV
            | HitObjectAttributeEXT
                if self.keeps_origin => {}
            _ => return Err(unsupported("the storage class ", Some(class), class as u32)),
        }
        let initializer = inst.words.get(4).map(|&id| self.constant_named(id)).transpose()?;
        ensure!(
            initializer.is_none_or(|value| self[self[value].ty].ir == self[ty].ir),
            "the initialiser has the wrong type"
        );
        let def = self.ids.define(inst.word(2)?, Kind::Variable, inst.at)?;
        let variable = self.add_variable(def, class, ty);
        self.variables[variable as usize].initializer = initializer;
        Ok(variable)
    }

    /// Names the module's variables, and gives each resource its global.
    pub(super) fn declare_resources(&mut self, words: &[u32], decls: &mut Declarations) -> Result<()> {
        for &at in &self.names {
            let inst = Instruction::at(words, at);
            if let [_, id, 1..=u32::MAX, ..] = *inst.words
                && let Some(variable) = self.ids.get(id).variable
            {
                self.variables[variable as usize].name = Some(at);
            }
        }
        for number in 0..self.variables.len() {
            let variable = self.variables[number];
            let resource = self.resource(words, &variable).map_err(|fault| fault.at(self.ids[variable.def].at))?;
            if let Some(global) = resource {
                self.variables[number].global = Some(decls.globals.len() as u32);
                decls.globals.push(global);
            }
        }
        Ok(())
    }

    pub fn global_for(&self, words: &[u32], variable: &Variable, space: Space) -> Global {
        let name = variable
            .name
            .or_else(|| self.local_name(words, variable))
            .and_then(|at| Instruction::at(words, at).string(2).ok());
        let is_kept = self.keeps_origin && space != Space::Constant;
        let origin = is_kept.then(|| words[self.ids[variable.def].at as usize + 2]);
        Global { name: name.unwrap_or_default().0, origin, ..Global::new(space, self[variable.ty].ir) }
    }

    /// Few variables of functions stay in memory, so their names are gathered only when one does.
    fn local_name(&self, words: &[u32], variable: &Variable) -> Option<u32> {
        let definition = Some(&self.ids[variable.def]).filter(|definition| definition.kind == Kind::Variable)?;
        let named = |&at: &u32| Some((*Instruction::at(words, at).words.get(1)?, at));
        let id = words.get(definition.at as usize + 2).filter(|_| variable.class == StorageClass::Function)?;
        self.local_names.get_or_init(|| self.names.iter().filter_map(named).collect()).get(id).copied()
    }

    fn resource(&self, words: &[u32], variable: &Variable) -> Result<Option<Global>> {
        let mut one = variable.ty;
        while let (Shape::Array(element, _), false) = (self[one].shape, variable.class == StorageClass::PushConstant) {
            one = element;
        }
        let space = match variable.class {
            StorageClass::UniformConstant => Space::Handle,
            StorageClass::Uniform if self.ids[self[one].def].traits.contains(Traits::BUFFER_BLOCK) => Space::Storage,
            StorageClass::Uniform => Space::Uniform,
            StorageClass::StorageBuffer => Space::Storage,
            StorageClass::PushConstant => Space::PushConstant,
            StorageClass::Function | StorageClass::Private | StorageClass::Workgroup => return Ok(None),
            StorageClass::Input | StorageClass::Output => return Ok(None),
            StorageClass::TaskPayloadWorkgroupEXT if !self.keeps_origin => return Ok(None),
            _ => return Ok(Some(self.global_for(words, variable, Space::Opaque))),
        };
        if space == Space::Handle {
            refuse_unless!(
                self[one].holds.contains(Holds::HANDLE),
                "uniforms outside a block are not supported, as in Vulkan"
            );
        } else {
            let is_block = self.ids[self[one].def].traits.intersects(Traits::BLOCK | Traits::BUFFER_BLOCK);
            ensure!(is_block && matches!(self[one].shape, Shape::Struct { .. }), "a buffer must be a block");
            ensure!(
                !self[one].holds.contains(Holds::NO_LAYOUT),
                "a buffer lacks an offset or a stride, or holds a boolean"
            );
        }
        let mut global = self.global_for(words, variable, space);
        let decoration = |decoration| self.ids.decoration(variable.def, decoration);
        if space != Space::PushConstant {
            let Some(binding) = decoration(Decoration::Binding) else { bail!("a resource has no binding") };
            global.binding = Some(Binding { set: decoration(Decoration::DescriptorSet).unwrap_or(0), binding });
        }
        let shared = self.members(one).iter().map(|member| member.traits).reduce(|a, b| a & b).unwrap_or_default();
        let traits = self.ids[variable.def].traits | shared;
        global.input_attachment = decoration(Decoration::InputAttachmentIndex);
        global.aliased = traits.contains(Traits::ALIASED);
        global.readable = !traits.contains(Traits::NON_READABLE);
        global.writable &= !traits.contains(Traits::NON_WRITABLE);
        Ok(Some(global))
    }
}
