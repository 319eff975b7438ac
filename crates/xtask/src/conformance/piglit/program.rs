//! A test's shaders, linked as OpenGL would link them, with the values of their uniforms.

use anyhow::{Context, Result, ensure};
use spirv::Decoration;
use wavesmith_emu::Memory;
use wavesmith_runner::{Buffer, Shader};

use super::reflect::{Kind, Module, Variable};
use super::source::{COUNTER_BLOCK, Test};

/// A resource of one stage. Its place in [`Program::slots`] is its binding.
pub struct Slot {
    stage: usize,
    pub variable: Variable,
    /// For each element, the texture unit, image unit or buffer binding point that it reads.
    pub units: Vec<u32>,
    /// For each element of a uniform block, its contents.
    pub buffers: Vec<Buffer>,
}

pub struct Program {
    pub modules: Vec<Module>,
    pub slots: Vec<Slot>,
}

impl Program {
    pub fn link(test: &Test, spirv: &[Vec<u8>], memory: &mut Memory) -> Result<Self> {
        let mut modules: Vec<Module> = spirv.iter().map(|bytes| Module::new(bytes)).collect();
        for stage in 1..modules.len() {
            let [earlier, later] = modules.get_disjoint_mut([stage - 1, stage])?;
            let outputs: Vec<_> =
                earlier.variables().into_iter().filter(|output| output.kind == Kind::Output).collect();
            for input in later.variables().iter().filter(|input| input.kind == Kind::Input) {
                let output = outputs.iter().find(|output| output.name == input.name);
                if let Some(location) = output.and_then(|output| earlier.decoration(output, Decoration::Location)) {
                    later.redecorate(input, Decoration::Location, location);
                }
            }
        }
        let mut slots = Vec::new();
        for (stage, module) in modules.iter_mut().enumerate() {
            for variable in module.variables().into_iter().filter(|at| !matches!(at.kind, Kind::Input | Kind::Output)) {
                let is_opaque = matches!(variable.kind, Kind::Sampler | Kind::Image);
                ensure!(!is_opaque || module.is_plain_2d(&variable), "a texture that is not 2D and of floats");
                module.redecorate(&variable, Decoration::Binding, slots.len() as u32);
                let counters =
                    variable.name.strip_prefix(COUNTER_BLOCK).and_then(|rest| rest.split('_').nth(1)?.parse().ok());
                let first = counters.or_else(|| test.declared_binding(&variable.name));
                let units =
                    (0..variable.count).map(|index| first.map_or(index * u32::from(!is_opaque), |at| at + index));
                let ends = module.scalars(&variable, "").into_iter().flatten().map(|(offset, size)| offset + size);
                let size = ends.max().unwrap_or(0).next_multiple_of(16);
                let blocks = (0..variable.count).filter(|_| variable.kind == Kind::UniformBlock);
                let buffers =
                    blocks.map(|_| Buffer { address: memory.allocate(&vec![0; size as usize]), size }).collect();
                slots.push(Slot { stage, units: units.collect(), variable, buffers });
            }
        }
        Ok(Self { modules, slots })
    }

    pub fn shader(&self, stage: usize) -> Shader {
        Shader::new(self.modules[stage].bytes())
    }

    /// The name of each vertex attribute, with its locations.
    pub fn attributes(&self) -> Vec<(String, std::ops::Range<u32>)> {
        let module = &self.modules[0];
        let attribute = |input: Variable| {
            let first = module.decoration(&input, Decoration::Location).filter(|_| input.kind == Kind::Input)?;
            Some((input.name.clone(), first..first + module.locations(&input)))
        };
        module.variables().into_iter().filter_map(attribute).collect()
    }

    /// Sets a uniform in every block that has it, or the unit of a sampler or an image. `element` picks from an
    /// array of blocks.
    pub fn set(&mut self, memory: &Memory, path: &str, element: usize, values: &[u64]) -> Result<()> {
        for slot in &mut self.slots {
            let inside =
                path.strip_prefix(&slot.variable.name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
            match (slot.variable.kind, inside) {
                (Kind::Sampler | Kind::Image, Some(index)) => {
                    let index = index.trim_matches(['[', ']']).parse().unwrap_or(0);
                    *slot.units.get_mut(index).context("no such element")? = values[0] as u32;
                }
                (Kind::UniformBlock, _) => {
                    let scalars = self.modules[slot.stage].scalars(&slot.variable, inside.unwrap_or(path));
                    let buffer = slot.buffers.get(element).unwrap_or(&slot.buffers[0]);
                    for ((offset, size), value) in scalars.into_iter().flatten().zip(values) {
                        memory.write(buffer.address + u64::from(offset), &value.to_le_bytes()[..size as usize])?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The bits of a number of a GLSL type. Floats in hexadecimal are bit patterns.
pub fn parse_value(ty: &str, text: &str) -> Result<u64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    if let Some(hex) = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        return Ok((sign * i128::from_str_radix(hex.trim_end_matches(['u', 'l']), 16)?) as u64);
    }
    Ok(match ty.as_bytes()[0] {
        b'd' => text.parse::<f64>()?.to_bits(),
        b'f' | b'v' | b'm' => {
            (text.trim_end_matches('f').parse::<f64>().or_else(|_| text.parse())? as f32).to_bits().into()
        }
        _ => text.trim_end_matches(['u', 'l', 'U', 'L']).parse::<i128>()? as u64,
    })
}
