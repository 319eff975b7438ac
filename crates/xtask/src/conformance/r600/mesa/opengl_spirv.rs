//! Turns SPIR-V for Vulkan into SPIR-V that OpenGL takes.
//!
//! Push constants become a uniform block. Each resource is named for its binding, since the driver renumbers
//! resources, and prints their names.

use spirv::{Decoration, Op, StorageClass};

/// The binding of the block that push constants become.
pub const PUSH_CONSTANTS: u32 = 60;
pub const NAME_PREFIX: &str = "binding_";

fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

/// Also gives the size of a workgroup.
pub fn convert(bytes: &[u8]) -> (Vec<u32>, [u32; 3]) {
    const LOCAL_SIZE: u32 = spirv::ExecutionMode::LocalSize as u32;
    const BINDING: u32 = Decoration::Binding as u32;
    const PUSH: u32 = StorageClass::PushConstant as u32;
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (header, mut rest) = words.split_at(5);
    let (mut kept, mut bindings, mut decorations, mut size) = (Vec::new(), Vec::new(), Vec::new(), [1; 3]);
    while let Some(&first) = rest.first() {
        let mut operands = rest.split_off(..(first >> 16) as usize).expect("glslang's output is whole")[1..].to_vec();
        let op = Op::from_u32(first & 0xffff).expect("glslang's opcodes are known");
        match (op, &mut operands[..]) {
            (Op::Name, _) => continue,
            (Op::ExecutionMode, &mut [_, LOCAL_SIZE, x, y, z]) => size = [x, y, z],
            (Op::Decorate, &mut [id, BINDING, binding]) => bindings.push((id, binding)),
            (Op::TypePointer, [_, class @ PUSH, _]) => *class = StorageClass::Uniform as u32,
            (Op::Variable, [_, id, class @ PUSH]) => {
                *class = StorageClass::Uniform as u32;
                bindings.push((*id, PUSH_CONSTANTS));
                decorations.push(instruction(Op::Decorate, &[*id, BINDING, PUSH_CONSTANTS]));
            }
            _ => {}
        }
        kept.push((op, instruction(op, &operands)));
    }
    let names = bindings.into_iter().map(|(id, binding)| {
        let mut name = format!("{NAME_PREFIX}{binding}").into_bytes();
        name.resize((name.len() + 1).next_multiple_of(4), 0);
        let packed = name.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        instruction(Op::Name, &Vec::from_iter([id].into_iter().chain(packed)))
    });
    let at =
        kept.iter().position(|(op, _)| matches!(op, Op::Decorate | Op::MemberDecorate | Op::TypeVoid)).unwrap_or(0);
    let mut instructions: Vec<_> = kept.into_iter().map(|(_, words)| words).collect();
    instructions.splice(at..at, names.chain(decorations));
    ([header, &instructions.concat()].concat(), size)
}
