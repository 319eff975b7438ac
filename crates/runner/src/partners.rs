//! Shaders that only copy their inputs to their outputs, so that a lone vertex or fragment shader can be drawn with.
//! They are assembled here word by word, and so owe nothing to the compiler that they help to test.

use std::collections::HashMap;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use wavesmith::ir::{EntryPoint, Scalar, Slot, Type, Varying};

use crate::{Shader, reflect};

impl Shader {
    /// A vertex shader that gives a fragment shader each input from the attribute of the same location.
    /// Its position is the attribute at the [`free_location`](reflect::free_location).
    pub fn feeding(fragment: &EntryPoint) -> Self {
        let mut module = Assembler::default();
        let position = Varying::plain(Type::vector(Scalar::F32, 4), 0);
        module.copy(&position, Port::Location(reflect::free_location(fragment), 0), Port::BuiltIn(BuiltIn::Position));
        for input in &fragment.inputs {
            if let Slot::Location { location, component, .. } = input.slot {
                module.copy(input, Port::Location(location, component), Port::Location(location, component));
            }
        }
        module.finish(ExecutionModel::Vertex)
    }

    /// A fragment shader that does nothing, for a depth pass that has none.
    pub fn idle() -> Self {
        Assembler::default().finish(ExecutionModel::Fragment)
    }

    /// A fragment shader that writes `FragCoord` to location 0, and to each later one what the provoking vertex gave
    /// for the next of `locations`.
    pub fn showing(vertex: &EntryPoint, locations: &[u32]) -> Self {
        let mut module = Assembler::default();
        let coordinate = Varying::plain(Type::vector(Scalar::F32, 4), 0);
        module.copy(&coordinate, Port::BuiltIn(BuiltIn::FragCoord), Port::Location(0, 0));
        for output in &vertex.outputs {
            if let Slot::Location { location, component, .. } = output.slot
                && let Some(index) = locations.iter().position(|&shown| shown == location)
            {
                let input = module.copy(
                    output,
                    Port::Location(location, component),
                    Port::Location(index as u32 + 1, component),
                );
                emit(&mut module.decorations, Op::Decorate, &[input, Decoration::Flat as u32]);
            }
        }
        module.finish(ExecutionModel::Fragment)
    }
}

#[derive(Clone, Copy)]
enum Port {
    /// With a component.
    Location(u32, u32),
    BuiltIn(BuiltIn),
}

/// The sections of a module.
#[derive(Default)]
struct Assembler {
    ids: u32,
    types: HashMap<(Op, Vec<u32>), u32>,
    capabilities: Vec<Capability>,
    interface: Vec<u32>,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    code: Vec<u32>,
}

fn emit(section: &mut Vec<u32>, op: Op, operands: &[u32]) {
    section.push((operands.len() as u32 + 1) << 16 | op as u32);
    section.extend(operands);
}

impl Assembler {
    fn id(&mut self) -> u32 {
        self.ids += 1;
        self.ids
    }

    fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        let fresh = self.id();
        *self.types.entry((op, operands.to_vec())).or_insert_with(|| {
            emit(&mut self.declarations, op, &[&[fresh], operands].concat());
            fresh
        })
    }

    fn variable(&mut self, class: StorageClass, ty: u32, port: Port) -> u32 {
        let (pointer, id) = (self.ty(Op::TypePointer, &[class as u32, ty]), self.id());
        emit(&mut self.declarations, Op::Variable, &[pointer, id, class as u32]);
        let decorations = match port {
            Port::Location(location, component) => {
                vec![(Decoration::Location, location), (Decoration::Component, component)]
            }
            Port::BuiltIn(builtin) => vec![(Decoration::BuiltIn, builtin as u32)],
        };
        for (decoration, value) in decorations {
            emit(&mut self.decorations, Op::Decorate, &[id, decoration as u32, value]);
        }
        self.interface.push(id);
        id
    }

    /// Copies a value of the type of `like`, and gives the input variable.
    fn copy(&mut self, like: &Varying, from: Port, to: Port) -> u32 {
        let mut ty = match like.ty.is_float() {
            true => self.ty(Op::TypeFloat, &[like.ty.bits()]),
            false => self.ty(Op::TypeInt, &[like.ty.bits(), like.signed.into()]),
        };
        if like.ty.is_vector() {
            ty = self.ty(Op::TypeVector, &[ty, like.ty.lanes()]);
        }
        self.capabilities.extend(match like.ty.scalar() {
            Scalar::F16 | Scalar::I16 => Some(Capability::StorageInputOutput16),
            Scalar::F64 => Some(Capability::Float64),
            Scalar::I64 => Some(Capability::Int64),
            _ => None,
        });
        let (input, output) =
            (self.variable(StorageClass::Input, ty, from), self.variable(StorageClass::Output, ty, to));
        let value = self.id();
        emit(&mut self.code, Op::Load, &[ty, value, input]);
        emit(&mut self.code, Op::Store, &[output, value]);
        input
    }

    fn finish(mut self, model: ExecutionModel) -> Shader {
        const VERSION_1_3: u32 = 0x1_0300;
        let void = self.ty(Op::TypeVoid, &[]);
        let (signature, main, label) = (self.ty(Op::TypeFunction, &[void]), self.id(), self.id());
        let mut words = vec![spirv::MAGIC_NUMBER, VERSION_1_3, 0, self.id(), 0];
        for capability in [Capability::Shader].into_iter().chain(self.capabilities) {
            emit(&mut words, Op::Capability, &[capability as u32]);
        }
        emit(
            &mut words,
            Op::MemoryModel,
            &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32],
        );
        let entry = [model as u32, main, u32::from_le_bytes(*b"main"), 0];
        emit(&mut words, Op::EntryPoint, &[&entry[..], &self.interface].concat());
        if model == ExecutionModel::Fragment {
            emit(&mut words, Op::ExecutionMode, &[main, ExecutionMode::OriginUpperLeft as u32]);
        }
        words.extend(self.decorations.into_iter().chain(self.declarations));
        emit(&mut words, Op::Function, &[void, main, 0, signature]);
        emit(&mut words, Op::Label, &[label]);
        words.extend(self.code);
        emit(&mut words, Op::Return, &[]);
        emit(&mut words, Op::FunctionEnd, &[]);
        Shader::from_words(&words)
    }
}
