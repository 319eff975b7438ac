//! Turns a program's statements into IR, in the SPIR-V form and with nothing simplified.

use crate::program::{Action, Array, Expression, OWN_WORDS, Program, Statement, Step, WORKGROUPS};
use wavesmith_ir::{
    Access, Atomic, AtomicOp, Barrier, Binding, Builder, Builtin, Declarations, Draft, EntryPoint, Flags, Global,
    Label, Length, MatrixLayout, Member, Modes, Module, Op, Scalar, Scope, Semantics, Space, Stage, Target, Type,
    TypeDef, Unroll, Value, Var, Workspace,
};

pub(crate) const INPUT: u32 = 0;
const OUTPUT: u32 = 1;
const SHARED: u32 = 2;
const FIRST_ARRAY: u32 = 3;

pub(crate) struct Emitter<'a> {
    pub b: Builder<'a>,
    program: &'a Program,
    pub variables: Vec<Var>,
    pub counters: Vec<Value>,
    labels: Vec<Label>,
}

impl Program {
    /// The module reads the buffer at binding 0 of set 0, and writes the one at binding 1.
    pub fn module(&self) -> Module {
        let (mut workspace, mut decls) = (Workspace::default(), self.declarations());
        let mut entry = EntryPoint::new("main", Stage::Compute);
        (entry.workgroup_size[0], entry.modes) = (Length::Fixed(self.workgroup_size), Modes::MAXIMAL_RECONVERGENCE);
        let b = Builder::new(&mut workspace, &mut decls, entry, Target { simplify: false, ..Target::SPIRV });
        let mut emitter = Emitter { b, program: self, variables: Vec::new(), counters: Vec::new(), labels: Vec::new() };
        emitter.whole();
        let functions = vec![emitter.b.finish()];
        Module { decls, functions }
    }

    fn declarations(&self) -> Declarations {
        let mut decls = Declarations::default();
        let words = decls.types.intern(TypeDef::Array { element: Type::I32, length: Length::Runtime, stride: Some(4) });
        let members = vec![Member { ty: words, offset: Some(0), matrix: MatrixLayout::default() }];
        let block = decls.types.intern(TypeDef::Struct { members, block: true });
        decls.globals.extend([INPUT, OUTPUT].map(|binding| Global {
            binding: Some(Binding { set: 0, binding }),
            writable: binding == OUTPUT,
            ..Global::new(Space::Storage, block)
        }));
        let private = self.arrays.iter().map(|array| (Space::Private, array.length, array.lanes));
        for (space, length, lanes) in [(Space::Workgroup, self.workgroup_size, 1)].into_iter().chain(private) {
            let (element, length) = (Type::vector(Scalar::I32, lanes), Length::Fixed(length));
            let ty = decls.types.intern(TypeDef::Array { element, length, stride: None });
            decls.globals.push(Global::new(space, ty));
        }
        decls
    }
}

impl Emitter<'_> {
    fn whole(&mut self) {
        let program = self.program;
        for first in &program.variables {
            let value = self.expression(first);
            self.variables.push(self.b.declare_var(value));
        }
        for (global, array) in (FIRST_ARRAY..).zip(&program.arrays) {
            self.fill(global, array);
        }
        self.statements(&program.body);
        let slot = self.b.u32(0);
        let pointer = self.own_word(slot);
        let mut hash = self.b.load(pointer, Access::PLAIN, Flags::empty());
        for index in 0..self.variables.len() {
            let word = self.digest(self.b.get(self.variables[index]));
            let spread = self.b.with_bits(Op::IMul, hash, 0x0100_0193);
            hash = self.b.binary(Op::Xor, spread, word);
        }
        self.b.store(pointer, hash, Access::PLAIN);
    }

    fn fill(&mut self, global: u32, array: &Array) {
        let base = if array.starts_constant { self.b.u32(global) } else { self.b.builtin(Builtin::LocalIndex) };
        let whole = self.b.address(global);
        for index in 0..array.length {
            let word = |b: &mut Builder, lane: u32| b.with_bits(Op::IAdd, base, (index * 37 + lane * 1000).into());
            let ty = Type::vector(Scalar::I32, array.lanes);
            let value = if ty.is_scalar() { word(&mut self.b, 0) } else { self.b.construct_with(ty, word) };
            let pointer = self.b.part_pointer(whole, index);
            self.b.store(pointer, value, Access::PLAIN);
        }
    }

    fn element(&mut self, whole: Value, index: Value, length: u32) -> Value {
        let index = self.b.with_bits(Op::URem, index, length.into());
        self.b.element(whole, index, Flags::empty())
    }

    pub fn array_word(&mut self, array: usize, index: Value) -> Value {
        let Array { length, lanes, .. } = self.program.arrays[array];
        let whole = self.b.address(FIRST_ARRAY + array as u32);
        let element = self.element(whole, index, length);
        if lanes == 1 { element } else { self.element(element, index, lanes) }
    }

    /// Points at one of `count` words from `first` on.
    pub fn buffer_word(&mut self, buffer: u32, first: Value, index: Value, count: u32) -> Value {
        let block = self.b.address(buffer);
        let (words, wrapped) = (self.b.member(block, 0), self.b.with_bits(Op::And, index, (count - 1).into()));
        let index = self.b.binary(Op::IAdd, first, wrapped);
        self.b.element(words, index, Flags::empty())
    }

    pub fn own_word(&mut self, index: Value) -> Value {
        let id = self.builtin(Builtin::GlobalId);
        let first = self.b.with_bits(Op::IMul, id, OWN_WORDS.into());
        self.buffer_word(OUTPUT, first, index, OWN_WORDS)
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.b.is_reachable() {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let operands: Vec<Value> =
            statement.operands.iter().map(|operand: &Expression| self.expression(operand)).collect();
        match statement.action {
            Action::Assign(variable) => self.b.set(self.variables[variable], operands[0]),
            Action::StoreArray(array) => {
                let pointer = self.array_word(array, operands[0]);
                self.b.store(pointer, operands[1], Access::PLAIN);
            }
            Action::StoreOutput => {
                let pointer = self.own_word(operands[0]);
                self.b.store(pointer, operands[1], Access::PLAIN);
            }
            Action::AtomicAdd => {
                let first = self.b.u32(WORKGROUPS * self.program.workgroup_size * OWN_WORDS);
                let args = [self.buffer_word(OUTPUT, first, operands[0], OWN_WORDS), operands[1]];
                let atomic = Atomic { op: AtomicOp::Add, scope: Scope::Device, volatile: false };
                self.b.build(Draft::new(Op::Atomic, Type::I32, &args).imm(atomic.imm()));
            }
            Action::Exchange(variable) => self.exchange(self.variables[variable], operands[0], operands[1]),
            Action::If => {
                self.b.begin_if(operands[0]);
                self.statements(&statement.bodies[0]);
                self.b.begin_else();
                self.statements(&statement.bodies[1]);
                self.b.end();
            }
            Action::Block => self.block(&statement.bodies[0]),
            Action::Loop { step, tests_first, unroll } => {
                let bounds = [operands[0], operands[1]].map(|bound| self.b.with_bits(Op::And, bound, 7));
                self.repeat(&statement.bodies[0], bounds, step, tests_first, unroll);
            }
            Action::Exit(_) if self.labels.is_empty() => {}
            Action::Exit(levels) => self.b.exit(self.labels[self.labels.len() - 1 - levels % self.labels.len()]),
        }
    }

    fn block(&mut self, body: &[Statement]) {
        self.labels.push(self.b.begin_block());
        self.statements(body);
        self.labels.pop();
        self.b.end();
    }

    fn repeat(
        &mut self,
        body: &[Statement],
        [start, limit]: [Value; 2],
        step: Step,
        tests_first: bool,
        unroll: Unroll,
    ) {
        let first = if matches!(step, Step::Up { .. }) { self.b.with_bits(Op::And, start, 3) } else { limit };
        let counter = self.b.declare_var(first);
        let carried: Vec<Var> = self.variables.iter().copied().chain([counter]).collect();
        let label = self.b.begin_loop(&carried, unroll);
        let test = |b: &mut Builder, count: Value| {
            let goes_on = match step {
                Step::Up { signed, .. } => b.compare(if signed { Op::SLt } else { Op::ULt }, count, limit),
                Step::Down | Step::Halve => {
                    let zero = b.u32(0);
                    b.compare(Op::SLt, zero, count)
                }
            };
            b.begin_if(goes_on);
            b.begin_else();
            b.exit(label);
            b.end();
        };
        let count = self.b.get(counter);
        if tests_first {
            test(&mut self.b, count);
        }
        self.labels.push(label);
        self.counters.push(count);
        self.block(body);
        self.counters.pop();
        self.labels.pop();
        if self.b.is_reachable() {
            let next = match step {
                Step::Up { by, .. } => self.b.with_bits(Op::IAdd, count, by.into()),
                Step::Down => self.b.with_bits(Op::ISub, count, 1),
                Step::Halve => self.b.with_bits(Op::LShr, count, 1),
            };
            if !tests_first {
                test(&mut self.b, next);
            }
            self.b.set(counter, next);
        }
        self.b.end();
    }

    fn exchange(&mut self, variable: Var, other: Value, word: Value) {
        let semantics = Semantics::ACQUIRE | Semantics::RELEASE | Semantics::WORKGROUP;
        let barrier = Barrier { execution: Scope::Workgroup, memory: Scope::Workgroup, semantics };
        let barrier = Draft::new(Op::Barrier, Type::VOID, &[]).imm(barrier.imm());
        let (shared, own) = (self.b.address(SHARED), self.b.builtin(Builtin::LocalIndex));
        let [own, other] = [own, other].map(|index| self.element(shared, index, self.program.workgroup_size));
        self.b.store(own, word, Access::PLAIN);
        self.b.build(barrier);
        let word = self.b.load(other, Access::PLAIN, Flags::empty());
        self.b.build(barrier);
        let value = self.convert(word, self.b.ty(self.b.get(variable)).scalar(), false);
        self.b.set(variable, value);
    }
}
