//! Copies a function through a builder, which simplifies it again. A pass is a [`Rewrite`] that replaces some
//! instructions on the way.
//!
//! Parameters and results travel as builder variables, so the copy has only the edges and merges that it needs:
//! a constant condition leaves one arm, and a rewrite may build a loop's body any number of times.

mod early_exits;
mod moves;

pub use moves::Moves;

use crate::{Body, Builder, Draft, Error, Label, Op, Value, Var};

/// The hooks of a pass. Each gives `None` or `false` to have the original copied.
pub trait Rewrite {
    /// Builds the replacement of an instruction that is not a control mark, a constant or `Undef`.
    /// It may be anything that the rewrite's handling of the users expects; [`Value::NONE`] if they need nothing.
    fn instruction(&mut self, _: &mut Rebuilder, _source: Value) -> Result<Option<Value>, Error> {
        Ok(None)
    }

    /// Builds the replacement of a loop, whose results' variables are ready.
    fn whole_loop(&mut self, _: &mut Rebuilder, _opener: Value) -> Result<bool, Error> {
        Ok(false)
    }

    /// Adds the rewrite's own variables that a loop must carry.
    fn carried(&mut self, _: &Rebuilder, _opener: Value, _vars: &mut Vec<Var>) {}

    /// Called when the copy of a loop has its parameters and no body yet.
    fn entered_loop(&mut self, _: &mut Rebuilder, _opener: Value) {}

    /// Gives what stands for a construct's result, given its copy. A builder that simplifies may pass some results by.
    fn result(&mut self, _: &mut Rebuilder, _source: Value, copy: Value) -> Value {
        copy
    }
}

/// The plain copy.
impl Rewrite for () {}

/// A source construct that is being copied.
struct Open {
    opener: Value,
    label: Option<Label>,
    /// The variable of the first result; the others follow it.
    results: Option<Var>,
}

pub struct Rebuilder<'a, 'b> {
    pub b: &'b mut Builder<'a>,
    pub source: &'b Body,
    map: Vec<Value>,
    open: Vec<Open>,
    args: Vec<Value>,
    /// The source instructions that the builder's current location covers.
    located: std::ops::Range<Value>,
    moves: Option<&'b Moves>,
}

impl<'a, 'b> Rebuilder<'a, 'b> {
    pub fn new(b: &'b mut Builder<'a>, source: &'b Body) -> Self {
        let located = Value(0)..if source.locations.is_empty() { Value::NONE } else { Value(0) };
        Self {
            b,
            source,
            map: vec![Value::NONE; source.len()],
            open: Vec::new(),
            args: Vec::new(),
            located,
            moves: None,
        }
    }

    pub fn moving(self, moves: &'b Moves) -> Self {
        Self { moves: Some(moves), ..self }
    }

    /// Copies the whole body.
    pub fn run(&mut self, rewrite: &mut impl Rewrite) -> Result<(), Error> {
        self.copy_range(rewrite, Value(0), Value(self.source.len() as u32))
    }

    /// The copy of a source value that is in scope.
    #[inline]
    pub fn get(&mut self, source: Value) -> Value {
        match self.map[source.index()] {
            Value::NONE if self.source[source].floats() => self.copy_floating(source),
            value => value,
        }
    }

    pub fn set(&mut self, source: Value, value: Value) {
        self.map[source.index()] = value;
    }

    /// Floating values are copied on first use, since the arm that holds one may not be copied at all.
    fn copy_floating(&mut self, source: Value) -> Value {
        let inst = &self.source[source];
        let value = if inst.op == Op::Const { self.b.bits(inst.ty, inst.bits()) } else { self.copy(source) };
        self.set(source, value);
        value
    }

    /// Builds an instruction again from the copies of its operands.
    #[inline]
    pub fn copy(&mut self, source: Value) -> Value {
        let (inst, args) = (&self.source[source], self.source.args(source));
        let draft = Draft { op: inst.op, ty: inst.ty, args: &[], imm: inst.imm(), flags: inst.flags };
        if args.len() <= 4 {
            let mut copies = [Value::NONE; 4];
            for (copy, &arg) in copies.iter_mut().zip(args) {
                *copy = self.get(arg);
            }
            return self.b.build(Draft { args: &copies[..args.len()], ..draft });
        }
        let start = self.args.len();
        for &arg in args {
            let copy = self.get(arg);
            self.args.push(copy);
        }
        let value = self.b.build(Draft { args: &self.args[start..], ..draft });
        self.args.truncate(start);
        value
    }

    /// Copies the whole constructs and instructions in `start..end`, as far as they can be reached.
    pub fn copy_range(&mut self, rewrite: &mut impl Rewrite, start: Value, end: Value) -> Result<(), Error> {
        let mut at = start;
        self.copy_moved(rewrite, Value(start.0.wrapping_sub(1)))?;
        while at < end && self.b.is_reachable() {
            let inst = &self.source[at];
            match inst.op {
                Op::Nop | Op::Param | Op::Result => {}
                _ if inst.floats() || self.moves.is_some_and(|moves| moves.is_moved(at)) => {}
                Op::Block | Op::If | Op::Loop => {
                    self.locate(at);
                    self.copy_construct(rewrite, at)?;
                    at = inst.end();
                    self.copy_moved(rewrite, at)?;
                }
                Op::Exit => {
                    let target = self.open.iter().rposition(|open| open.opener == inst.opener());
                    let target = target.expect("an exit is inside its construct");
                    self.supply_results(target, inst.edge());
                    self.b.exit(self.open[target].label.expect("a block or a loop"));
                }
                _ => {
                    self.copy_instruction(rewrite, at)?;
                    self.copy_moved(rewrite, at)?;
                }
            }
            at = at.next();
        }
        Ok(())
    }

    #[inline]
    fn copy_instruction(&mut self, rewrite: &mut impl Rewrite, at: Value) -> Result<(), Error> {
        self.locate(at);
        let replacement = rewrite.instruction(self, at);
        let replacement = replacement.map_err(|error| error.at(self.b.decls, self.source.location(at)))?;
        self.map[at.index()] = replacement.unwrap_or_else(|| self.copy(at));
        Ok(())
    }

    /// Copies what was moved to just after an instruction.
    #[inline]
    fn copy_moved(&mut self, rewrite: &mut impl Rewrite, mut after: Value) -> Result<(), Error> {
        while let Some(moved) = self.moves.and_then(|moves| moves.next(after)).filter(|_| self.b.is_reachable()) {
            self.copy_instruction(rewrite, moved)?;
            after = moved;
        }
        Ok(())
    }

    /// Makes the exits from the innermost source construct, a loop that a rewrite is replacing, leave `label`.
    pub fn redirect_exits(&mut self, label: Label) {
        self.open.last_mut().expect("a loop is being copied").label = Some(label);
    }

    fn copy_construct(&mut self, rewrite: &mut impl Rewrite, opener: Value) -> Result<(), Error> {
        let (source, inst) = (self.source, &self.source[opener]);
        let mut results = None;
        for result in source.merges(inst.end()) {
            let undefined = self.b.undef(source.ty(result));
            results.get_or_insert(self.b.declare_var(undefined));
        }
        self.open.push(Open { opener, label: None, results });
        match inst.op {
            Op::If => self.copy_if(rewrite, opener)?,
            Op::Loop if rewrite.whole_loop(self, opener)? => {}
            Op::Loop => self.copy_loop(rewrite, opener, false)?,
            _ if self.copy_as_chain(rewrite, opener)? => {}
            _ => {
                let label = self.b.begin_block();
                self.redirect_exits(label);
                self.copy_arm(rewrite, opener, inst.end())?;
                self.b.end();
            }
        }
        self.open.pop();
        let Some(first) = results else { return Ok(()) };
        for (index, result) in (0..).zip(source.merges(inst.end())) {
            let value = rewrite.result(self, result, self.b.get(first.offset(index)));
            self.set(result, value);
        }
        Ok(())
    }

    fn copy_if(&mut self, rewrite: &mut impl Rewrite, opener: Value) -> Result<(), Error> {
        let inst = &self.source[opener];
        let arms = [(opener, inst.else_mark()), (inst.else_mark(), inst.end())];
        // The builder and the back ends do best when the arm that exits, or the only arm with work, comes first.
        let exits = |(_, end): (Value, Value)| self.source[end].edge().is_none();
        let is_empty = |(start, end): (Value, Value)| {
            (start.0 + 1..end.0).all(|at| self.source[Value(at)].op == Op::Nop || self.source[Value(at)].floats())
        };
        let swaps = !exits(arms[0]) && (exits(arms[1]) || (is_empty(arms[0]) && !is_empty(arms[1])));
        self.copy_arms(opener, swaps && self.b.target.simplify, |this, arm| {
            this.copy_arm(rewrite, arms[arm].0, arms[arm].1)
        })
    }

    /// Builds the if at `opener` around the copies of its arms, or just the arm that a constant condition picks.
    fn copy_arms(
        &mut self,
        opener: Value,
        swaps: bool,
        mut copy: impl FnMut(&mut Self, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let condition = self.get(self.source[opener].arg(0));
        if let Some(bits) = self.b.constant(condition) {
            return copy(self, usize::from(bits == 0));
        }
        let condition = if swaps { self.b.unary(Op::Not, condition) } else { condition };
        self.b.begin_if(condition);
        copy(self, usize::from(swaps))?;
        self.b.begin_else();
        copy(self, usize::from(!swaps))?;
        self.b.end();
        Ok(())
    }

    /// Copies the innermost source construct, a loop. If it `resumes`, its first iterations have just been copied.
    pub fn copy_loop(&mut self, rewrite: &mut impl Rewrite, opener: Value, resumes: bool) -> Result<(), Error> {
        let (source, inst) = (self.source, &self.source[opener]);
        let changes = |&param: &Value| ![param, source[param].arg(0)].contains(&source[param].arg(1));
        let mut vars = Vec::new();
        self.set_params(opener, resumes);
        for param in source.merges(opener).filter(changes) {
            let first = self.get(param);
            vars.push(self.b.declare_var(first));
        }
        rewrite.carried(self, opener, &mut vars);
        let repeats = source[inst.end()].edge().is_some();
        let label = if repeats { self.b.begin_loop(&vars, inst.unroll()) } else { self.b.begin_block() };
        self.redirect_exits(label);
        for (param, &var) in source.merges(opener).filter(changes).zip(&vars) {
            let value = self.b.get(var);
            self.b.assume(value, source.facts(param));
            self.set(param, value);
        }
        rewrite.entered_loop(self, opener);
        // The variables would otherwise become results on every exit.
        for (param, &var) in source.merges(opener).filter(changes).zip(&vars) {
            let undefined = self.b.undef(source.ty(param));
            self.b.set(var, undefined);
        }
        self.copy_range(rewrite, opener.next(), inst.end())?;
        if self.b.is_reachable() {
            for (param, &var) in source.merges(opener).filter(changes).zip(&vars) {
                let next = self.get(source[param].arg(1));
                self.b.set(var, next);
            }
        }
        self.b.end();
        Ok(())
    }

    /// Gives a loop's parameters their first values, or those that the iteration which was just copied leaves.
    pub fn set_params(&mut self, opener: Value, repeats: bool) {
        let (source, start) = (self.source, self.args.len());
        for param in source.merges(opener) {
            let value = self.get(source[param].arg(repeats.into()));
            self.args.push(value);
        }
        source.merges(opener).zip(self.args.drain(start..)).for_each(|(param, value)| self.map[param.index()] = value);
    }

    /// Copies what lies between two marks of the innermost construct.
    fn copy_arm(&mut self, rewrite: &mut impl Rewrite, start: Value, end: Value) -> Result<(), Error> {
        self.copy_range(rewrite, start.next(), end)?;
        if self.b.is_reachable() {
            self.supply_results(self.open.len() - 1, self.source[end].edge());
        }
        Ok(())
    }

    fn supply_results(&mut self, construct: usize, edge: Option<usize>) {
        let Open { opener, results, .. } = self.open[construct];
        let (Some(first), Some(edge), source) = (results, edge, self.source) else { return };
        for (index, result) in (0..).zip(source.merges(source[opener].end())) {
            let value = self.get(source.args(result)[edge]);
            self.b.set(first.offset(index), value);
        }
    }

    #[inline]
    fn locate(&mut self, at: Value) {
        if self.located.contains(&at) {
            return;
        }
        let locations = &self.source.locations;
        let after = locations.partition_point(|&(start, _)| start <= at);
        let (start, location) = locations[..after].last().copied().unwrap_or((Value(0), None));
        self.located = start..locations.get(after).map_or(Value::NONE, |next| next.0);
        self.b.set_location(location);
    }
}
