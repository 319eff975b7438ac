//! The buffers that the cases in `cases.comp` work on. The tests and `cargo xtask` both include this file.

use wavesmith_runner::emu::Memory;
use wavesmith_runner::{Binding, Buffer, Job, Resource, Shader, Work};

pub const CASES: &str = include_str!("cases.comp");

/// Of the inputs, and of the outputs: 2,048 each of halves, floats, bytes and integers.
const BYTES: usize = 2048 * 11;
const STRIDE: u32 = 48;
const STEPS: u32 = 3;

pub fn names() -> impl Iterator<Item = &'static str> {
    CASES.lines().filter_map(|line| line.split_once("if defined(")?.1.strip_suffix(')'))
}

/// A case's plain form, and its cooperative one.
pub fn sources(name: &str) -> [String; 2] {
    ["#define PLAIN\n", ""].map(|form| CASES.replacen('\n', &format!("\n{form}#define {name}\n"), 1))
}

/// The inputs and the outputs.
#[derive(Clone)]
pub struct Contents([Vec<u8>; 2]);

impl Default for Contents {
    fn default() -> Self {
        Self([vec![0; BYTES], vec![0; BYTES]])
    }
}

impl Contents {
    /// What a shader leaves of these inputs and of cleared outputs.
    pub fn after<E>(&self, shader: &Shader, run: impl FnOnce(&Job, &mut Memory) -> Result<(), E>) -> Result<Self, E> {
        let mut memory = Memory::new();
        let addresses = [&self.0[0][..], &[0; BYTES]].map(|bytes| memory.allocate(bytes));
        let buffers = addresses.map(|address| Resource::StorageBuffer(Buffer { address, size: BYTES as u32 }));
        let bindings = (0..).zip(buffers).map(|(binding, buffer)| Binding { set: 0, binding, elements: vec![buffer] });
        let push_constants = [addresses.map(u64::to_le_bytes).concat(), [STRIDE, STEPS].map(u32::to_le_bytes).concat()];
        let work = Work::Dispatch { shader: shader.clone(), groups: [1; 3] };
        run(&Job { work, bindings: bindings.collect(), push_constants: push_constants.concat() }, &mut memory)?;
        Ok(Self(addresses.map(|address| memory.read_vec(address, BYTES).expect("it was allocated"))))
    }

    /// What is wrong with these outputs, if anything.
    pub fn fault(&self, expected: &Self) -> Option<String> {
        let [found, expected] = [self, expected].map(|contents| contents.0[1].as_chunks::<4>().0);
        if expected.iter().all(|&word| word == [0; 4]) {
            return Some("nothing is expected".into());
        }
        let at = found.iter().zip(expected).position(|(found, expected)| found != expected)?;
        let [found, expected] = [found[at], expected[at]].map(u32::from_le_bytes);
        Some(format!("word {at} of the outputs is {found:#x}, not {expected:#x}"))
    }
}
