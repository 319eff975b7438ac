//! Compute shaders of any size, each of which strains one part of the compiler.

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op, StorageClass,
};

/// Gives a module of about so many instructions.
type Shape = fn(usize) -> Vec<u32>;
type Module = fn() -> Vec<u32>;

pub const GROWING: [(&str, Shape); 6] = [
    ("straight-line code", straight),
    ("many branches", branches),
    ("deep nesting", |size| nests(size, 400)),
    ("many variables", variables),
    ("long call chains", |size| calls(size, 100, 1)),
    ("heavy spilling", spills),
];

pub const EXCESSIVE: [(&str, Module); 4] = [
    ("size", || straight(4_000_000)),
    ("nesting", || nests(1, 100_000)),
    ("call depth", || calls(1, 100_000, 1)),
    ("growth by inlining", || calls(1, 60, 2)),
];

// The ids that every module has.
const MAIN: u32 = 1;
const VOID: u32 = 2;
const BOOL: u32 = 3;
const WORD: u32 = 4;
const WORDS: u32 = 5;
const BLOCK: u32 = 6;
const BLOCK_POINTER: u32 = 7;
const WORD_POINTER: u32 = 8;
const INPUT_POINTER: u32 = 9;
const LOCAL_POINTER: u32 = 10;
const MAIN_TYPE: u32 = 11;
const HELPER_TYPE: u32 = 12;
const BUFFER: u32 = 13;
const LANE: u32 = 14;
/// The constants from 0 on.
const NUMBERS: std::ops::Range<u32> = 15..15 + 61;

fn number(seed: usize) -> u32 {
    NUMBERS.start + (seed % NUMBERS.len()) as u32
}

struct Writer {
    words: Vec<u32>,
    bound: u32,
    count: usize,
}

impl Writer {
    fn new() -> Self {
        let mut this = Self { words: vec![spirv::MAGIC_NUMBER, 0x0001_0500, 0, 0, 0], bound: NUMBERS.end, count: 0 };
        let (storage, input) = (StorageClass::StorageBuffer as u32, StorageClass::Input as u32);
        let head: [(Op, &[u32]); 23] = [
            (Op::Capability, &[Capability::Shader as u32]),
            (Op::MemoryModel, &[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]),
            (Op::EntryPoint, &[ExecutionModel::GLCompute as u32, MAIN, u32::from_le_bytes(*b"main"), 0, BUFFER, LANE]),
            (Op::ExecutionMode, &[MAIN, ExecutionMode::LocalSize as u32, 64, 1, 1]),
            (Op::Decorate, &[WORDS, Decoration::ArrayStride as u32, 4]),
            (Op::Decorate, &[BLOCK, Decoration::Block as u32]),
            (Op::MemberDecorate, &[BLOCK, 0, Decoration::Offset as u32, 0]),
            (Op::Decorate, &[BUFFER, Decoration::DescriptorSet as u32, 0]),
            (Op::Decorate, &[BUFFER, Decoration::Binding as u32, 0]),
            (Op::Decorate, &[LANE, Decoration::BuiltIn as u32, BuiltIn::LocalInvocationIndex as u32]),
            (Op::TypeVoid, &[VOID]),
            (Op::TypeBool, &[BOOL]),
            (Op::TypeInt, &[WORD, 32, 0]),
            (Op::TypeRuntimeArray, &[WORDS, WORD]),
            (Op::TypeStruct, &[BLOCK, WORDS]),
            (Op::TypePointer, &[BLOCK_POINTER, storage, BLOCK]),
            (Op::TypePointer, &[WORD_POINTER, storage, WORD]),
            (Op::TypePointer, &[INPUT_POINTER, input, WORD]),
            (Op::TypePointer, &[LOCAL_POINTER, StorageClass::Function as u32, WORD]),
            (Op::TypeFunction, &[MAIN_TYPE, VOID]),
            (Op::TypeFunction, &[HELPER_TYPE, WORD, WORD]),
            (Op::Variable, &[BLOCK_POINTER, BUFFER, storage]),
            (Op::Variable, &[INPUT_POINTER, LANE, input]),
        ];
        head.into_iter().for_each(|(op, operands)| this.push(op, operands));
        NUMBERS.for_each(|id| this.push(Op::Constant, &[WORD, id, id - NUMBERS.start]));
        this
    }

    fn push(&mut self, op: Op, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
        self.count += 1;
    }

    fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.push(op, &[&[ty, id], operands].concat());
        id
    }

    fn label(&mut self) {
        let id = self.id();
        self.push(Op::Label, &[id]);
    }

    /// Starts `main` with some variables, and gives them and the lane's index.
    fn begin_main(&mut self, variables: usize) -> (Vec<u32>, u32) {
        self.push(Op::Function, &[VOID, MAIN, 0, MAIN_TYPE]);
        self.label();
        let declare = |_| self.value(Op::Variable, LOCAL_POINTER, &[StorageClass::Function as u32]);
        ((0..variables).map(declare).collect(), self.value(Op::Load, WORD, &[LANE]))
    }

    fn finish(mut self, result: u32) -> Vec<u32> {
        self.store(result, result);
        self.push(Op::Return, &[]);
        self.push(Op::FunctionEnd, &[]);
        self.words[3] = self.bound;
        self.words
    }

    fn load(&mut self, index: u32) -> u32 {
        let pointer = self.value(Op::AccessChain, WORD_POINTER, &[BUFFER, number(0), index]);
        self.value(Op::Load, WORD, &[pointer])
    }

    fn store(&mut self, index: u32, value: u32) {
        let pointer = self.value(Op::AccessChain, WORD_POINTER, &[BUFFER, number(0), index]);
        self.push(Op::Store, &[pointer, value]);
    }

    /// Arithmetic that no rule shortens.
    fn stir(&mut self, a: u32, b: u32) -> u32 {
        let product = self.value(Op::IMul, WORD, &[a, b]);
        let sum = self.value(Op::IAdd, WORD, &[product, number(self.count)]);
        self.value(Op::BitwiseXor, WORD, &[sum, a])
    }

    /// Opens an if on which lanes disagree, and gives the label of its end.
    fn begin_if(&mut self, tested: u32) -> u32 {
        let condition = self.value(Op::UGreaterThan, BOOL, &[tested, number(self.count)]);
        let [arm, end] = [self.id(), self.id()];
        self.push(Op::SelectionMerge, &[end, 0]);
        self.push(Op::BranchConditional, &[condition, arm, end]);
        self.push(Op::Label, &[arm]);
        end
    }

    fn end_if(&mut self, end: u32) {
        self.push(Op::Branch, &[end]);
        self.push(Op::Label, &[end]);
    }
}

fn straight(size: usize) -> Vec<u32> {
    let mut w = Writer::new();
    let (_, lane) = w.begin_main(0);
    let mut values = [lane; 8];
    for step in 0..size * 8 / 26 {
        let other = if step % 8 == 0 { w.load(values[7]) } else { values[(step + 7) % 8] };
        values[step % 8] = w.stir(values[step % 8], other);
    }
    w.finish(values[7])
}

fn branches(size: usize) -> Vec<u32> {
    let mut w = Writer::new();
    let (variables, lane) = w.begin_main(1);
    let mut value = lane;
    w.push(Op::Store, &[variables[0], lane]);
    while w.count < size {
        let end = w.begin_if(value);
        let loaded = w.load(value);
        let changed = w.stir(loaded, lane);
        w.push(Op::Store, &[variables[0], changed]);
        w.end_if(end);
        value = w.value(Op::Load, WORD, &[variables[0]]);
    }
    w.finish(value)
}

/// Nests of ifs, one after another. Every eighth level may return.
fn nests(size: usize, depth: usize) -> Vec<u32> {
    let mut w = Writer::new();
    let (_, lane) = w.begin_main(0);
    loop {
        let (mut value, mut ends) = (w.load(lane), Vec::new());
        for level in 0..depth {
            ends.push(w.begin_if(value));
            value = w.stir(value, lane);
            if level % 8 == 7 {
                let end = w.begin_if(value);
                w.push(Op::Return, &[]);
                w.push(Op::Label, &[end]);
                value = w.stir(value, lane);
            }
        }
        w.store(lane, value);
        for end in ends.into_iter().rev() {
            w.end_if(end);
        }
        if w.count + 5 * depth >= size {
            return w.finish(lane);
        }
    }
}

/// Each variable is set, changed in a branch, and read a few branches later.
fn variables(size: usize) -> Vec<u32> {
    let mut w = Writer::new();
    let (variables, lane) = w.begin_main(size / 12);
    let mut value = lane;
    for (index, group) in variables.chunks(4).enumerate() {
        group.iter().for_each(|&variable| w.push(Op::Store, &[variable, value]));
        let end = w.begin_if(value);
        for &variable in group {
            value = if variable == group[0] { value } else { w.value(Op::Load, WORD, &[variable]) };
            let changed = w.stir(value, lane);
            let changed = w.value(Op::IAdd, WORD, &[changed, number(variable as usize)]);
            w.push(Op::Store, &[variable, changed]);
        }
        w.store(lane, value);
        w.end_if(end);
        value = variables[4 * index.saturating_sub(4)..].iter().take(4).fold(lane, |sum, &variable| {
            let read = w.value(Op::Load, WORD, &[variable]);
            w.value(Op::BitwiseXor, WORD, &[sum, read])
        });
    }
    w.finish(value)
}

/// Chains of functions, each of which calls the one before it `fanout` times.
fn calls(size: usize, depth: usize, fanout: usize) -> Vec<u32> {
    let (mut w, mut heads) = (Writer::new(), Vec::new());
    while heads.is_empty() || w.count < size {
        let head = (0..depth).fold(None, |callee, _| {
            let function = w.value(Op::Function, WORD, &[0, HELPER_TYPE]);
            let argument = w.value(Op::FunctionParameter, WORD, &[]);
            w.label();
            let mut value = w.stir(argument, argument);
            for callee in std::iter::repeat_n(callee, fanout).flatten() {
                value = w.value(Op::FunctionCall, WORD, &[callee, value]);
            }
            w.push(Op::ReturnValue, &[value]);
            w.push(Op::FunctionEnd, &[]);
            Some(function)
        });
        heads.extend(head);
    }
    let (_, lane) = w.begin_main(0);
    let value = heads.into_iter().fold(lane, |value, head| w.value(Op::FunctionCall, WORD, &[head, value]));
    w.finish(value)
}

/// Makes more values than there are registers, and uses them in the opposite order.
fn spills(size: usize) -> Vec<u32> {
    let mut w = Writer::new();
    let (_, lane) = w.begin_main(0);
    let mut value = lane;
    while w.count < size {
        let mut values = vec![value];
        for _ in 0..600 {
            value = w.stir(value, lane);
            values.push(value);
        }
        value = values.into_iter().rev().fold(value, |sum, earlier| w.stir(sum, earlier));
    }
    w.finish(value)
}
