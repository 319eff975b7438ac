//! Tells the ids of any instruction from its literals, by Khronos's grammar.

use crate::binary::{Instruction, Result};
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{MemoryAccess, Op as Spv};
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Word {
    ResultType,
    Result,
    Id,
    Literal,
}

pub type Kinds = smallvec::SmallVec<Word, 16>;

/// The library's own look-up is a linear search.
static OPERANDS: LazyLock<Vec<(u32, &[LogicalOperand])>> = LazyLock::new(|| {
    let mut rows: Vec<_> = INSTRUCTION_TABLE.iter().map(|row| (row.opcode as u32, row.operands)).collect();
    rows.sort_unstable_by_key(|row| row.0);
    rows
});

fn operands(opcode: u32) -> Result<&'static [LogicalOperand]> {
    let row = OPERANDS.binary_search_by_key(&opcode, |row| row.0);
    row.map(|row| OPERANDS[row].1).map_err(|_| refusal!("opcode {opcode} is unknown"))
}

/// What each word of an instruction is, after its first.
pub fn classify(inst: Instruction) -> Result<Kinds> {
    let mut kinds = Kinds::new();
    walk(operands(inst.words[0] & 0xffff)?, inst, &mut kinds)?;
    ensure!(kinds.len() < inst.words.len(), "an operand is missing");
    ensure!(kinds.len() + 1 == inst.words.len(), "there are too many operands");
    Ok(kinds)
}

fn walk(operands: &[LogicalOperand], inst: Instruction, kinds: &mut Kinds) -> Result<()> {
    for operand in operands {
        let is_left = |kinds: &Kinds| kinds.len() + 1 < inst.words.len();
        match operand.quantifier {
            OperandQuantifier::ZeroOrOne if !is_left(kinds) => {}
            OperandQuantifier::ZeroOrMore => {
                while is_left(kinds) {
                    take(operand.kind, inst, kinds)?;
                }
            }
            _ => take(operand.kind, inst, kinds)?,
        }
    }
    Ok(())
}

fn take(kind: OperandKind, inst: Instruction, kinds: &mut Kinds) -> Result<()> {
    use OperandKind::*;
    let (index, end) = (kinds.len() + 1, inst.words.len() - 1);
    let word = inst.word(index)?;
    let mut mask_and_ids = |ids: u32| {
        kinds.push(Word::Literal);
        kinds.extend(std::iter::repeat_n(Word::Id, ids as usize));
    };
    match kind {
        IdResultType => kinds.push(Word::ResultType),
        IdResult => kinds.push(Word::Result),
        IdRef | IdScope | IdMemorySemantics => kinds.push(Word::Id),
        PairIdRefIdRef => kinds.extend([Word::Id; 2]),
        PairIdRefLiteralInteger => kinds.extend([Word::Id, Word::Literal]),
        LiteralString => kinds.resize(inst.string(index)?.1 - 1, Word::Literal),
        LiteralContextDependentNumber => kinds.resize(end, Word::Literal),
        // These come last, and all their parameters are ids.
        ImageOperands | TensorOperands => mask_and_ids((end - index) as u32),
        TensorAddressingOperands => mask_and_ids(word.count_ones()),
        MemoryAccess => {
            let mask = self::MemoryAccess::from_bits_retain(word);
            let scopes = self::MemoryAccess::MAKE_POINTER_AVAILABLE | self::MemoryAccess::MAKE_POINTER_VISIBLE;
            refuse_unless!(word < 64, "the memory operands {word:#x} are not supported");
            kinds.extend(mask.contains(self::MemoryAccess::ALIGNED).then_some(Word::Literal));
            kinds.push(Word::Literal);
            kinds.extend(std::iter::repeat_n(Word::Id, (mask & scopes).bits().count_ones() as usize));
        }
        LiteralSpecConstantOpInteger => {
            ensure!(word != Spv::SpecConstantOp as u32, "a specialisation constant's operation is itself");
            kinds.push(Word::Literal);
            walk(operands(word)?.get(2..).unwrap_or_default(), inst, kinds)?;
        }
        _ => kinds.push(Word::Literal),
    }
    Ok(())
}
