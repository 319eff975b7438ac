//! Answers the interpreter's questions from a job.

use wavesmith::Error;
use wavesmith::ir::interpret::{self, Components, Descriptor, ImageRequest, Interpolate};
use wavesmith::ir::{Builtin, Module, Op, OutputPart, Scalar, Space, Varying, eval};
use wavesmith_emu::Memory;
use wavesmith_emu::graphics::Vertex;

use super::graphics::{Fragments, Vertices};
use super::primitives::Primitives;
use super::varyings::{read, write};
use crate::{Job, Resource};

/// What the lanes of the running subgroup stand for.
pub(super) enum Invocations<'a> {
    Compute,
    Vertices(Vertices<'a>),
    Primitives(Primitives<'a>),
    Fragments(Fragments<'a>),
}

pub(super) struct Host<'a> {
    pub module: &'a Module,
    pub job: &'a Job,
    pub memory: &'a Memory,
    pub push_constants: u64,
    pub invocations: Invocations<'a>,
}

impl Host<'_> {
    /// What `view` finds in the resource behind a descriptor.
    pub fn resource<T>(&self, descriptor: Descriptor, kind: &str, view: fn(Resource) -> Option<T>) -> Result<T, Error> {
        let global = &self.module.decls.globals[descriptor.global as usize];
        let elements = global.binding.map_or(&[][..], |at| self.job.elements(at.set, at.binding));
        let found = elements.get(descriptor.element as usize).copied().and_then(view);
        found.ok_or_else(|| Error::new(crate::interface::unbound(global, kind, descriptor.element)))
    }
}

impl interpret::Host for Host<'_> {
    fn buffer(&self, descriptor: Descriptor) -> Result<(u64, u32), Error> {
        if self.module.decls.globals[descriptor.global as usize].space == Space::PushConstant {
            return Ok((self.push_constants, self.job.push_constants.len() as u32));
        }
        self.resource(descriptor, "buffer", Resource::buffer).map(|buffer| (buffer.address, buffer.size))
    }

    fn load(&self, address: u64, bytes: usize) -> Option<u64> {
        let mut loaded = [0; 8];
        self.memory.read(address, &mut loaded[..bytes]).ok().map(|()| u64::from_le_bytes(loaded))
    }

    fn store(&mut self, address: u64, bytes: usize, bits: u64) -> Option<()> {
        self.memory.write(address, &bits.to_le_bytes()[..bytes]).ok()
    }

    fn builtin(&self, builtin: Builtin, lane: usize) -> Components {
        let words = match &self.invocations {
            Invocations::Compute => [0; 4],
            Invocations::Vertices(vertices) => [vertices.builtin(builtin, lane); 4],
            Invocations::Primitives(primitives) => primitives.builtin(builtin, lane),
            Invocations::Fragments(fragments) => fragments.builtin(builtin, lane),
        };
        words.map(u64::from)
    }

    fn input(&self, index: u32, lane: usize, at: Interpolate) -> Components {
        let input = &self.module.functions[0].entry.inputs[index as usize];
        from_words(input.ty.scalar(), |word| match &self.invocations {
            Invocations::Compute => 0,
            Invocations::Vertices(vertices) => vertices.input(self.memory, input, word, lane),
            Invocations::Primitives(primitives) => {
                primitives.source(input, lane, 0).map_or(0, |patch| read(patch, input.slot, word))
            }
            Invocations::Fragments(fragments) => fragments.input(input, word, lane, at),
        })
    }

    fn output(&mut self, index: u32, lane: usize, value: Components) {
        let output = &self.module.functions[0].entry.outputs[index as usize];
        let components = &value[..output.ty.lanes() as usize];
        for (index, word) in to_words(output.ty.scalar(), output.signed, components).enumerate() {
            match &mut self.invocations {
                Invocations::Compute => {}
                Invocations::Vertices(vertices) => vertices.output(output.slot, index, lane, word),
                Invocations::Primitives(primitives) => {
                    write(
                        primitives.target(output, lane, 0).expect("an invocation has a vertex"),
                        output.slot,
                        index,
                        word,
                    );
                }
                Invocations::Fragments(fragments) => fragments.output(output.slot, index, lane, word),
            }
        }
    }

    fn vertex_input(&self, index: u32, lane: usize, vertex: u32) -> Option<Components> {
        let Invocations::Primitives(primitives) = &self.invocations else { return None };
        let input = &primitives.entry.inputs[index as usize];
        Some(components(primitives.source(input, lane, vertex)?, input))
    }

    fn load_output(&self, index: u32, lane: usize, owner: u32) -> Option<Components> {
        let Invocations::Primitives(primitives) = &self.invocations else { return None };
        let output = &primitives.entry.outputs[index as usize];
        Some(components(primitives.written(output, lane, owner)?, output))
    }

    fn store_output(&mut self, part: OutputPart, lane: usize, owner: u32, components: &[u64]) -> Result<(), Error> {
        let Invocations::Primitives(primitives) = &mut self.invocations else { return Ok(()) };
        let output = &primitives.entry.outputs[part.output as usize];
        let (target, first) = (primitives.target(output, lane, owner)?, part.lane * output.ty.bits().div_ceil(32));
        for (bits, word) in to_words(output.ty.scalar(), output.signed, components).zip(first as usize..) {
            write(target, output.slot, word, bits);
        }
        Ok(())
    }

    fn signal(&mut self, op: Op, lane: usize, operands: [u32; 3]) -> Result<(), Error> {
        let Invocations::Primitives(primitives) = &mut self.invocations else { return Ok(()) };
        primitives.signal(op, lane, operands)
    }

    fn image(&mut self, request: &ImageRequest, lane: usize) -> Result<Components, Error> {
        self.image_operation(request, lane)
    }
}

fn components(holder: &Vertex, varying: &Varying) -> Components {
    from_words(varying.ty.scalar(), |word| read(holder, varying.slot, word))
}

/// Fixed functions deal in 32-bit words: a narrower component is widened to one, and a wider one takes two.
pub(super) fn to_words(ty: Scalar, signed: bool, components: &[u64]) -> impl Iterator<Item = u32> {
    components.iter().flat_map(move |&bits| {
        let wide = match ty {
            Scalar::F16 => eval::from_f64(Scalar::F32, eval::to_f64(ty, bits)),
            _ if signed => eval::sign_extend(ty, bits) as u64,
            _ => bits,
        };
        [wide as u32, (wide >> 32) as u32].into_iter().take(ty.bits().div_ceil(32) as usize)
    })
}

pub(super) fn from_words(ty: Scalar, word: impl Fn(usize) -> u32) -> Components {
    std::array::from_fn(|index| match ty {
        Scalar::F16 => eval::from_f64(ty, f32::from_bits(word(index)).into()),
        Scalar::I64 | Scalar::F64 => u64::from(word(2 * index)) | u64::from(word(2 * index + 1)) << 32,
        _ => word(index).into(),
    })
}
