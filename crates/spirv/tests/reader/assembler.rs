//! Just enough of an assembler: opcodes have no `Op`, `;` also ends an instruction, and strings hold no spaces.

use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use std::collections::HashMap;
use std::sync::LazyLock;

fn names<T: std::fmt::Debug>(from_u32: fn(u32) -> Option<T>) -> impl Iterator<Item = (String, u32)> {
    (0..7000).filter_map(move |number| Some((format!("{:?}", from_u32(number)?), number)))
}

static OPCODES: LazyLock<HashMap<String, u32>> = LazyLock::new(|| names(Op::from_u32).collect());
/// Where two kinds share a name, the later wins.
static ENUMERANTS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let modes =
        names(Capability::from_u32).chain(names(ExecutionMode::from_u32)).chain(names(ExecutionModel::from_u32));
    modes.chain(names(Decoration::from_u32)).chain(names(StorageClass::from_u32)).collect()
});

pub fn assemble(text: &str) -> Vec<u32> {
    let (mut words, mut ids) = (vec![spirv::MAGIC_NUMBER, 0x0001_0600, 0, 0, 0], HashMap::new());
    for line in text.split(['\n', ';']) {
        let mut tokens: Vec<&str> = line.split_whitespace().collect();
        if let [result, "=", op, ..] = tokens[..] {
            let is_untyped =
                op.starts_with("Type") || ["Label", "String", "ExtInstImport", "DecorationGroup"].contains(&op);
            tokens.drain(..2);
            tokens.insert(if is_untyped { 1 } else { 2 }, result);
        }
        let Some((&op, operands)) = tokens.split_first() else { continue };
        let start = words.len();
        words.push(OPCODES[op]);
        for &token in operands {
            if let Some(text) = token.strip_prefix('"') {
                let bytes = [text.trim_end_matches('"').as_bytes(), &[0; 4]].concat();
                words.extend(bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)));
            } else if token.starts_with('%') {
                let next = ids.len() as u32 + 1;
                words.push(*ids.entry(token).or_insert(next));
            } else {
                let number = token.parse().or_else(|_| token.parse().map(f32::to_bits));
                words.push(number.unwrap_or_else(|_| ENUMERANTS[token]));
            }
        }
        words[start] |= ((words.len() - start) as u32) << 16;
    }
    words[3] = ids.len() as u32 + 1;
    words
}
