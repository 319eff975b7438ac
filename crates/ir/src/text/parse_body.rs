//! Parses a function. It fills the body directly, since a builder would improve on what a test wrote.

use super::implied_type;
use super::lexer::{LINE_END, flags};
use super::parse_declarations::Parser;
use super::spelling::{self, Field};
use crate::{
    Body, Class, Draft, EntryPoint, Error, Facts, Flags, Function, ImageOperand, Inst, Location, Op, Scalar, Stage,
    Type, Unroll, Value, Varying,
};
use hashbrown::HashMap;

impl Parser<'_> {
    /// Constants have no room among parameters and results, so a first reading finds them and a second puts them first.
    pub(super) fn function(&mut self) -> Result<Function, Error> {
        let start = self.lexer.position;
        let mut first = BodyParser::new(self);
        first.function()?;
        let constants = first.constant_positions;
        let mut second = BodyParser::new(self);
        for position in constants {
            second.parser.lexer.position = position;
            second.operand()?;
        }
        second.parser.lexer.position = start;
        second.function()?;
        Ok(Function { entry: second.entry, body: second.body })
    }
}

struct Open<'a> {
    opener: Value,
    label: &'a str,
    edges: u32,
    /// Each parameter, and where in the text its next value is.
    params: Vec<(Value, usize)>,
}

struct BodyParser<'p, 'a> {
    parser: &'p mut Parser<'a>,
    entry: EntryPoint,
    body: Body,
    values: HashMap<&'a str, Value>,
    constants: HashMap<(Op, Type, u64, Vec<Value>), Value>,
    constant_positions: Vec<usize>,
    open: Vec<Open<'a>>,
    reachable: bool,
}

impl<'p, 'a> BodyParser<'p, 'a> {
    fn new(parser: &'p mut Parser<'a>) -> Self {
        Self {
            parser,
            entry: EntryPoint::new("", Stage::Vertex),
            body: Body::default(),
            values: HashMap::new(),
            constants: HashMap::new(),
            constant_positions: Vec::new(),
            open: Vec::new(),
            reachable: true,
        }
    }

    fn function(&mut self) -> Result<(), Error> {
        let name = |name: &str| name.strip_prefix('@').map(String::from).or_else(|| spelling::unquote(name));
        self.entry.name = self.parser.lexer.read("the function's name", name)?;
        if self.parser.lexer.eat("(") {
            let parameters = self.parser.list(")", |parser| {
                let name = parser.lexer.name('%')?;
                parser.lexer.expect(":")?;
                Ok((name, parser.ty()?))
            })?;
            for (index, (name, ty)) in (0..).zip(parameters) {
                self.entry.inputs.push(Varying::plain(ty, index));
                let value = self.push(Draft::new(Op::Input, ty, &[]).imm(index));
                self.define(name, value)?;
            }
        }
        self.parser.modes(&mut self.entry)?;
        self.parser.lexer.expect(LINE_END)?;
        self.parser.varyings("in", &mut self.entry.inputs)?;
        self.parser.varyings("out", &mut self.entry.outputs)?;
        while !(self.open.is_empty() && self.parser.lexer.eat("}")) {
            self.statement()?;
            self.parser.lexer.expect(LINE_END)?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<(), Error> {
        let lexer = &mut self.parser.lexer;
        if lexer.eat("}") {
            return self.close_arm();
        }
        if lexer.eat("at") {
            let location = if lexer.eat("none") {
                None
            } else {
                let file = lexer.number()?;
                lexer.expect(":")?;
                Some(Location { file, line: lexer.number()? })
            };
            self.body.locations.push((Value(self.body.len() as u32), location));
        } else if lexer.eat("return") {
            for value in self.operands(Self::operand)? {
                let index = self.entry.outputs.len() as u32;
                self.entry.outputs.push(Varying::plain(self.body.ty(value), index));
                self.push(Draft::new(Op::Output, Type::VOID, &[value]).imm(index));
            }
        } else if lexer.eat("exit") {
            let find = |label| self.open.iter().rposition(|open| open.label == label);
            let target = lexer.read("the label of an enclosing block or loop", find)?;
            let edge = self.take_edge(target);
            self.push_mark(Op::Exit, [edge, Value(0), self.open[target].opener]);
            self.reachable = false;
        } else if let Some(op) = lexer.take(|word| Op::from_name(word).filter(|op| op.opens())) {
            self.open_construct(op)?;
        } else {
            self.instruction()?;
        }
        Ok(())
    }

    fn open_construct(&mut self, op: Op) -> Result<(), Error> {
        let (label, first_slot) = if op == Op::If {
            ("if", self.operand()?)
        } else {
            let label = self.parser.lexer.name('^')?;
            (label, Value(self.parser.lexer.take(Unroll::from_name).unwrap_or(Unroll::Free) as u32))
        };
        let opener = self.push_mark(op, [first_slot, Value::NONE, Value::NONE]);
        self.open.push(Open { opener, label, edges: 0, params: Vec::new() });
        self.parser.lexer.expect("{")
    }

    fn close_arm(&mut self) -> Result<(), Error> {
        let top = self.open.len() - 1;
        let opener = self.open[top].opener;
        if self.body[opener].op == Op::If && self.body[opener].else_mark() == Value::NONE {
            let edge = self.take_edge(top);
            self.body.insts[opener.index()].slots[1] = self.push_mark(Op::Else, [edge, Value(0), opener]);
            self.reachable = true;
            if self.parser.lexer.eat("else") {
                return self.parser.lexer.expect("{");
            }
        }
        let edge = match self.body[opener].op {
            Op::Loop if self.reachable => Value(0),
            _ => self.take_edge(top),
        };
        let Open { edges, params, .. } = self.open.remove(top);
        let resume = self.parser.lexer.position;
        for (param, position) in params {
            self.parser.lexer.position = position;
            self.body.insts[param.index()].slots[1] = self.operand()?;
        }
        self.parser.lexer.position = resume;
        self.body.insts[opener.index()].slots[2] = self.push_mark(Op::End, [edge, Value(edges), opener]);
        self.reachable = edges > 0;
        Ok(())
    }

    fn take_edge(&mut self, construct: usize) -> Value {
        if !self.reachable {
            return Value::NONE;
        }
        self.open[construct].edges += 1;
        Value(self.open[construct].edges - 1)
    }

    fn instruction(&mut self) -> Result<(), Error> {
        let name = self.parser.lexer.take(|name| name.starts_with('%').then_some(name));
        let ty = (name.is_some() && self.parser.lexer.eat(":")).then(|| self.parser.ty()).transpose()?;
        if name.is_some() {
            self.parser.lexer.expect("=")?;
        }
        let (op, flags) = self.parser.lexer.read("an operation", |word| {
            let mut parts = word.split('.');
            let is_statement = |op: &Op| match op {
                Op::Nop | Op::Const | Op::Undef | Op::Spec | Op::Address => false,
                _ => op.class() != Class::Control || matches!(op, Op::Param | Op::Result),
            };
            Some((Op::from_name(parts.next()?).filter(is_statement)?, flags(parts)?))
        })?;
        let (args, imm) = self.arguments(op)?;
        if let Some(arity) = op.arity().filter(|&arity| arity != args.len()) {
            return Err(self.parser.lexer.error(format!("`{}` takes {arity} operands", op.name())));
        }
        let types: Vec<_> = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let implied = || implied_type(&mut self.parser.decls.types, &self.entry, op, &types, imm);
        let Some(ty) = (if name.is_some() { ty.or_else(implied) } else { Some(Type::VOID) }) else {
            return Err(self.parser.lexer.error(format!("these operands of `{}` imply no result type", op.name())));
        };
        let value = self.push(Draft { op, ty, args: &args, imm, flags });
        self.facts(value)?;
        name.map_or(Ok(()), |name| self.define(name, value))
    }

    fn arguments(&mut self, op: Op) -> Result<(Vec<Value>, u32), Error> {
        let imm = self.immediate(op)?;
        if op == Op::Param {
            return Ok((self.param()?, 0));
        }
        if !op.is_image() {
            return Ok((self.operands(Self::operand)?, imm));
        }
        let mut operands = crate::ImageArgs::default();
        self.operands(|this| {
            let role = this.parser.lexer.read("an image operand's role", ImageOperand::from_name)?;
            this.parser.lexer.expect("=")?;
            operands[role] = Some(this.operand()?);
            Ok(())
        })?;
        Ok((operands.values().collect(), operands.presence() | imm << 16))
    }

    /// The next value is read when the loop ends, and until then the first stands for it.
    fn param(&mut self) -> Result<Vec<Value>, Error> {
        let first = self.operand()?;
        self.parser.lexer.expect(",")?;
        let position = self.parser.lexer.position;
        if self.parser.lexer.name('%').is_err() {
            self.operand()?;
        }
        let open = self.open.last_mut().ok_or_else(|| self.parser.lexer.error("a `param` is outside every loop"))?;
        open.params.push((Value(self.body.len() as u32), position));
        Ok(vec![first, first])
    }

    fn immediate(&mut self, op: Op) -> Result<u32, Error> {
        let lexer = &mut self.parser.lexer;
        let is_required = |field: &Field| {
            matches!(field, Field::Name { optional: false, .. } | Field::Index(_) | Field::Number(_, ""))
        };
        if lexer.peek() != "[" && !spelling::fields(op).iter().any(is_required) {
            return Ok(0);
        }
        lexer.expect("[")?;
        let mut imm = 0;
        for field in spelling::fields(op) {
            imm |= match *field {
                Field::Name { shift, bits, name, optional } => {
                    let index = lexer.read("a name", |word| (0..1 << bits).find(|&index| name(index) == Some(word)));
                    (if optional { index.unwrap_or(0) } else { index? } as u32) << shift
                }
                Field::Flag(bit, name) => u32::from(lexer.eat(name)) << bit,
                Field::Index(_) => lexer.number()?,
                Field::Number(shift, "") => lexer.number()? << shift,
                Field::Number(shift, label) => lexer.labelled(label)?.unwrap_or(0) << shift,
            };
        }
        lexer.expect("]")?;
        Ok(imm)
    }

    fn facts(&mut self, value: Value) -> Result<(), Error> {
        let (lexer, facts) = (&mut self.parser.lexer, &mut self.body.facts[value.index()]);
        if lexer.eat("in") {
            lexer.expect("[")?;
            let min = lexer.number()?;
            lexer.expect(",")?;
            let last = |end| u32::try_from(spelling::parse_literal(Scalar::I64, end)?.checked_sub(1)?).ok();
            *facts = Facts::between(min, lexer.read("the end of a range", last)?);
            lexer.expect(")")?;
        }
        facts.ones = lexer.labelled("bits")?.unwrap_or(facts.ones);
        Ok(())
    }

    fn operands<T>(&mut self, mut operand: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut operands = Vec::new();
        let mut more = !matches!(self.parser.lexer.peek(), LINE_END | "in" | "bits");
        while more {
            operands.push(operand(self)?);
            more = self.parser.lexer.eat(",");
        }
        Ok(operands)
    }

    fn operand(&mut self) -> Result<Value, Error> {
        let (parser, mut parts) = (&mut *self.parser, Vec::new());
        let token = parser.lexer.peek();
        if token.starts_with('%') {
            return parser.lexer.read("a value that has been defined", |name| self.values.get(name).copied());
        }
        self.constant_positions.push(parser.lexer.position);
        let (op, ty, bits) = if token.starts_with('@') {
            let index = parser.global_index()?;
            let global = &parser.decls.globals[index as usize];
            (Op::Address, parser.decls.types.pointer(global.space, global.ty), index.into())
        } else if token.starts_with('#') {
            let index = parser.spec_index()?;
            (Op::Spec, parser.decls.specs[index as usize].ty, index.into())
        } else if parser.lexer.eat("undef") {
            parser.lexer.expect(":")?;
            (Op::Undef, parser.ty()?, 0)
        } else if let Some(ty) = parser.lexer.take(spelling::parse_numeric_type) {
            parser.lexer.expect("(")?;
            parts = self.operands(Self::constant)?;
            self.parser.lexer.expect(")")?;
            (Op::Construct, ty, 0)
        } else {
            let (scalar, bits) = self.literal()?;
            (Op::Const, Type::of(scalar), bits)
        };
        Ok(self.intern((op, ty, bits, parts)))
    }

    fn constant(&mut self) -> Result<Value, Error> {
        if self.parser.lexer.peek().starts_with('%') {
            return Err(self.parser.lexer.error("only constants can be composed in place; use `construct`"));
        }
        self.operand()
    }

    fn literal(&mut self) -> Result<(Scalar, u64), Error> {
        let lexer = &mut self.parser.lexer;
        let text = lexer.read("an operand", |text| (!text.trim().is_empty()).then_some(text))?;
        let ty =
            if lexer.eat(":") { lexer.read("a scalar type", Scalar::from_name)? } else { spelling::default_type(text) };
        let bits = spelling::parse_literal(ty, text);
        Ok((ty, bits.ok_or_else(|| lexer.error(format!("`{text}` is not a number of type {}", ty.name())))?))
    }

    fn intern(&mut self, key: (Op, Type, u64, Vec<Value>)) -> Value {
        if let Some(&value) = self.constants.get(&key) {
            return value;
        }
        let (op, ty, bits, ref parts) = key;
        let value = self.push(Draft::new(op, ty, parts).flags(Flags::FLOATS).imm(bits as u32));
        if op == Op::Const {
            self.body.insts[value.index()].slots = [Value(bits as u32), Value((bits >> 32) as u32), Value(0)];
            if ty.is_int() && ty != Type::I64 {
                self.body.facts[value.index()] = Facts::exactly(bits as u32);
            }
        }
        *self.constants.entry(key).or_insert(value)
    }

    fn define(&mut self, name: &'a str, value: Value) -> Result<(), Error> {
        match self.values.insert(name, value) {
            Some(_) => Err(self.parser.lexer.error(format!("`{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    fn push(&mut self, mut draft: Draft) -> Value {
        if draft.op == Op::Construct && draft.args.iter().all(|&part| self.body[part].floats()) {
            draft.flags = Flags::FLOATS;
        }
        let inst = self.body.encode(&draft);
        self.body.push(inst, Facts::NONE)
    }

    fn push_mark(&mut self, op: Op, slots: [Value; 3]) -> Value {
        self.body.push(Inst::mark(op, slots), Facts::NONE)
    }
}
