//! The tree of a generated program.

use wavesmith_ir::{Builtin, Op, Reduction, Scalar, Unroll};

pub const WORKGROUPS: u32 = 2;
pub const INPUT_WORDS: u32 = 256;
/// Each invocation has this many words of the output to itself. After all those come as many for atomics.
pub const OWN_WORDS: u32 = 8;

#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) seed: u64,
    pub(crate) workgroup_size: u32,
    /// The first value of each variable. All the last values reach the output.
    pub(crate) variables: Vec<Expression>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) body: Vec<Statement>,
}

/// A private array of words or of vectors of them.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub length: u32,
    pub lanes: u32,
    pub starts_constant: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub action: Action,
    pub operands: Vec<Expression>,
    pub bodies: Vec<Vec<Statement>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// `(value)`.
    Assign(usize),
    /// `(index, word)`.
    StoreArray(usize),
    /// `(index, word)`, among the invocation's own words.
    StoreOutput,
    /// `(index, word)`.
    AtomicAdd,
    /// `(invocation, word)`: every invocation offers a word through workgroup memory, and a variable gets the one from
    /// another. Only outside all constructs.
    Exchange(usize),
    /// `(condition)`, with two bodies.
    If,
    Block,
    /// `(start, limit)`, both cut down to a few bits.
    Loop {
        step: Step,
        tests_first: bool,
        unroll: Unroll,
    },
    /// Leaves the block or loop this many levels out. A loop counts twice: its inner level is `continue`.
    Exit(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Up { by: u32, signed: bool },
    Down,
    Halve,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: Kind,
    pub ty: Scalar,
    pub operands: Vec<Expression>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Bits, or for a float its whole value.
    Constant(i64),
    Variable(usize),
    /// Of the loop this many levels out.
    Counter(usize),
    Builtin(Builtin),
    /// These three take an index.
    Input,
    Output,
    Array(usize),
    /// An operation, with its operands made safe.
    Operation(Op),
    /// Between any two types; the flag asks for the signed way.
    Convert(bool),
    /// Of floats, in this many components.
    Dot(u32),
    Reduce(Reduction),
}

impl Expression {
    pub fn leaf(kind: Kind, ty: Scalar) -> Self {
        Self { kind, ty, operands: Vec::new() }
    }
}
