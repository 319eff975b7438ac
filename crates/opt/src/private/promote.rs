//! Rewrites the accesses to the private variables that leave memory.

use super::{Fate, Variable, is_in_memory, plan};
use wavesmith_ir::{Access, Body, Builder, Declarations, Flags, Op, Rebuilder, Target, Type, Value, Var};

pub struct Promotion {
    variables: Vec<Variable>,
    /// For each variable, the builder's variable for its first scalar. The others follow it.
    firsts: Vec<Option<Var>>,
    /// Every access to rewrite, in order, with the indices of its variable and of its entry there.
    accesses: Vec<(Value, usize, usize)>,
    path: Vec<Index>,
}

/// One step from a variable towards the part that an access touches.
#[derive(Clone, Copy)]
enum Index {
    Fixed(u32),
    Varying(Value),
}

/// A part of a promoted variable.
#[derive(Clone, Copy)]
struct Place {
    first: Var,
    ty: Type,
}

impl Promotion {
    pub fn plan(decls: &mut Declarations, body: &Body, target: Target, is_final: bool) -> Self {
        let variables = plan(decls, body, target, is_final);
        let mut accesses = Vec::new();
        for (number, variable) in variables.iter().enumerate() {
            let in_memory = if let Fate::Values { in_memory } = &variable.fate { &in_memory[..] } else { &[] };
            let moved =
                variable.accesses.iter().enumerate().filter(|(_, access)| !is_in_memory(in_memory, &access.scalars));
            accesses.extend(moved.map(|(index, access)| (access.at, number, index)));
        }
        accesses.sort_unstable();
        Self { variables, firsts: Vec::new(), accesses, path: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// Must come before any code.
    pub fn declare_variables(&mut self, b: &mut Builder) {
        for variable in &self.variables {
            let mut first = None;
            if matches!(variable.fate, Fate::Values { .. }) {
                declare(b, b.decls.globals[variable.global].ty, &mut first);
            }
            self.firsts.push(first);
        }
    }

    /// Adds the scalars that the loop at `opener` may write.
    pub fn carried(&self, source: &Body, opener: Value, vars: &mut Vec<Var>) {
        let [start, end] =
            [opener, source[opener].end()].map(|mark| self.accesses.partition_point(|entry| entry.0 < mark));
        let stores = self.accesses[start..end].iter().filter(|entry| source[entry.0].op == Op::Store);
        let mut written = Vec::new();
        for &(_, number, index) in stores {
            let (scalars, first) = (self.variables[number].accesses[index].scalars.clone(), self.firsts[number]);
            written.extend(first.iter().flat_map(|first| scalars.clone().map(|scalar| first.offset(scalar))));
        }
        written.sort_unstable();
        written.dedup();
        vars.append(&mut written);
    }

    /// Replaces a load or a store, if it is one of those planned.
    pub fn access(&mut self, r: &mut Rebuilder, at: Value) -> Option<Value> {
        let (_, number, _) = self.accesses[self.accesses.binary_search_by_key(&at, |entry| entry.0).ok()?];
        let (inst, variable) = (&r.source[at], &self.variables[number]);
        if let Fate::Table(table) = variable.fate {
            return Some(if inst.op == Op::Store {
                Value::NONE
            } else {
                let pointer = into_table(r, inst.arg(0), table);
                r.b.load(pointer, Access::PLAIN, Flags::READ_ONLY)
            });
        }
        self.path.clear();
        trace(r, inst.arg(0), &mut self.path);
        let place =
            Place { first: self.firsts[number].expect("it has scalars"), ty: r.b.decls.globals[variable.global].ty };
        if inst.op == Op::Load {
            return Some(place.load(r.b, &self.path));
        }
        let (value, always) = (r.get(inst.arg(1)), r.b.bool(true));
        place.store(r.b, &self.path, value, always);
        Some(Value::NONE)
    }
}

fn declare(b: &mut Builder, ty: Type, first: &mut Option<Var>) {
    let Some(count) = b.decls.types.part_count(ty) else {
        let undefined = b.undef(ty);
        first.get_or_insert(b.declare_var(undefined));
        return;
    };
    for index in 0..count {
        declare(b, b.decls.types.part(ty, index).expect("a composite"), first);
    }
}

fn into_table(r: &mut Rebuilder, pointer: Value, table: u32) -> Value {
    let inst = &r.source[pointer];
    if inst.op == Op::Address {
        return r.b.address(table);
    }
    let whole = into_table(r, inst.arg(0), table);
    if inst.op == Op::Member {
        return r.b.member(whole, inst.imm());
    }
    let index = r.get(inst.arg(1));
    r.b.element(whole, index, Flags::empty())
}

fn trace(r: &mut Rebuilder, pointer: Value, path: &mut Vec<Index>) {
    let inst = &r.source[pointer];
    if inst.op == Op::Address {
        return;
    }
    trace(r, inst.arg(0), path);
    path.push(if inst.op == Op::Member {
        Index::Fixed(inst.imm())
    } else {
        let index = r.get(inst.arg(1));
        r.b.constant(index).map_or(Index::Varying(index), |index| Index::Fixed(index as u32))
    });
}

impl Place {
    fn part_count(self, b: &Builder) -> u32 {
        b.decls.types.part_count(self.ty).expect("a composite of a fixed size")
    }

    /// An index out of range may touch anything in the variable, and takes the last part.
    fn part(self, b: &Builder, index: u32) -> Self {
        let (types, index) = (&b.decls.types, index.min(self.part_count(b) - 1));
        let first = self.first.offset(types.scalars_before(self.ty, index).expect("a fixed size"));
        Self { first, ty: types.part(self.ty, index).expect("a composite") }
    }

    fn load(self, b: &mut Builder, path: &[Index]) -> Value {
        match *path {
            [] if self.ty.is_scalar() => b.get(self.first),
            [] => b.construct_with(self.ty, |b, index| self.part(b, index).load(b, &[])),
            [Index::Fixed(index), ref rest @ ..] => self.part(b, index).load(b, rest),
            [Index::Varying(index), ref rest @ ..] => {
                let count = self.part_count(b).min(b.facts(index).max.saturating_add(1));
                self.pick(b, index, 0..count, rest)
            }
        }
    }

    /// Loads from the part that `index` picks. Halving by its bits shares each test among many selects.
    fn pick(self, b: &mut Builder, index: Value, parts: std::ops::Range<u32>, path: &[Index]) -> Value {
        let Some(level) = (parts.len() as u32 - 1).checked_ilog2() else {
            return self.part(b, parts.start).load(b, path);
        };
        let middle = parts.start + (1 << level);
        let is_low = if self.part_count(b) <= 4 {
            let middle = b.u32(middle);
            b.compare(Op::ULt, index, middle)
        } else {
            let (bit, zero) = (b.with_bits(Op::And, index, 1 << level), b.u32(0));
            b.compare(Op::IEq, bit, zero)
        };
        let [low, high] = [parts.start..middle, middle..parts.end].map(|half| self.pick(b, index, half, path));
        b.select(is_low, low, high)
    }

    fn store(self, b: &mut Builder, path: &[Index], value: Value, condition: Value) {
        match *path {
            [] if self.ty.is_scalar() => {
                let new = b.select(condition, value, b.get(self.first));
                b.set(self.first, new);
            }
            [] => (0..self.part_count(b)).for_each(|index| {
                let part = b.extract(value, index);
                self.part(b, index).store(b, &[], part, condition);
            }),
            [Index::Fixed(index), ref rest @ ..] => self.part(b, index).store(b, rest, value, condition),
            [Index::Varying(index), ref rest @ ..] => (0..self.part_count(b)).for_each(|part| {
                let number = b.u32(part);
                let is_picked = b.compare(Op::IEq, index, number);
                let condition = b.binary(Op::And, condition, is_picked);
                self.part(b, part).store(b, rest, value, condition);
            }),
        }
    }
}
