//! Prints a function. Code that fails the verifier prints too, since that is when its text is wanted most.

use super::implied_type;
use super::print_declarations::{Names, flag_names, list, modes};
use super::spelling::{self, Field};
use crate::{
    Body, EntryPoint, Facts, Flags, Function, ImageOperand, Inst, Location, Op, Stage, Type, Types, Unroll, Value,
    Varying,
};
use std::fmt::{self, Formatter};

struct Printer<'a> {
    names: &'a Names<'a>,
    /// Inferring a pointer's type may add to these.
    types: Types,
    entry: &'a EntryPoint,
    body: &'a Body,
    /// Of each value and each label.
    numbers: Vec<u32>,
    /// The inputs are written as parameters.
    has_parameters: bool,
    /// The values of the outputs, if they are written as a `return`.
    returned: Vec<Value>,
}

pub(super) fn print(out: &mut Formatter, names: &Names, Function { entry, body }: &Function) -> fmt::Result {
    let is_plain = |varyings: &[Varying]| (0..).zip(varyings).all(|(at, one)| *one == Varying::plain(one.ty, at));
    let outputs: Vec<_> = body.iter().map(|(_, inst)| inst).filter(|inst| inst.op == Op::Output).collect();
    let returns = is_plain(&entry.outputs) && outputs.iter().map(|inst| inst.imm() as usize).eq(0..entry.outputs.len());
    let mut printer = Printer {
        names,
        types: names.decls.types.clone(),
        entry,
        body,
        numbers: (0..body.len() as u32).collect(),
        has_parameters: is_plain(&entry.inputs),
        returned: outputs.iter().filter(|_| returns).map(|inst| inst.arg(0)).collect(),
    };
    if !out.alternate() {
        printer.renumber();
    }
    printer.header(out)?;
    printer.statements(out)?;
    if !printer.returned.is_empty() {
        writeln!(out, "    return {}", list(&printer.returned, |&value| printer.operand(value)))?;
    }
    writeln!(out, "}}")
}

impl Printer<'_> {
    /// Has no line of its own.
    fn is_hidden(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Nop | Op::Const | Op::Undef | Op::Spec | Op::Address => true,
            Op::Construct => inst.floats() && inst.ty.is_numeric(),
            Op::Input => self.has_parameters,
            Op::Output => !self.returned.is_empty(),
            _ => false,
        }
    }

    fn renumber(&mut self) {
        let (mut values, mut labels) = (0.., 0..);
        for (value, inst) in self.body.iter() {
            let numbers = match inst.op {
                Op::Block | Op::Loop => &mut labels,
                _ if inst.ty == Type::VOID || self.is_hidden(inst) => continue,
                _ => &mut values,
            };
            self.numbers[value.index()] = numbers.next().unwrap_or_default();
        }
    }

    fn header(&self, out: &mut Formatter) -> fmt::Result {
        let EntryPoint { name, stage, inputs, outputs, .. } = self.entry;
        let name = if spelling::is_identifier(name) { format!("@{name}") } else { spelling::quote(name) };
        write!(out, "func {name}")?;
        if self.has_parameters && !inputs.is_empty() {
            let parameter = |(index, input): (usize, &Varying)| format!("%in{index}: {}", self.names.ty(input.ty));
            write!(out, "({})", list(inputs.iter().enumerate(), parameter))?;
        }
        if *stage != Stage::Vertex || !self.has_parameters {
            write!(out, " {}", stage.name())?;
        }
        writeln!(out, "{} {{", modes(self.entry))?;
        for (index, input) in inputs.iter().enumerate().filter(|_| !self.has_parameters) {
            writeln!(out, "    in {index}: {}", self.names.varying(input))?;
        }
        for (index, output) in outputs.iter().enumerate().filter(|_| self.returned.is_empty()) {
            writeln!(out, "    out {index}: {}", self.names.varying(output))?;
        }
        Ok(())
    }

    fn statements(&mut self, out: &mut Formatter) -> fmt::Result {
        let (mut depth, mut location) = (1usize, None);
        let visible: Vec<_> = self.body.iter().filter(|(_, inst)| !self.is_hidden(inst)).collect();
        for (index, &(value, inst)) in visible.iter().enumerate() {
            let is_last_in_arm = || visible.get(index + 1).is_some_and(|(_, next)| next.op == Op::End);
            let line = match inst.op {
                Op::Else if is_last_in_arm() => continue,
                Op::Else => "} else {".into(),
                Op::End => "}".into(),
                Op::If => format!("if {} {{", self.operand(inst.arg(0))),
                Op::Loop if inst.unroll() != Unroll::Free => {
                    format!("loop {} {} {{", self.label(value), inst.unroll().name())
                }
                Op::Block | Op::Loop => format!("{} {} {{", inst.op.name(), self.label(value)),
                Op::Exit => format!("exit {}", self.label(inst.opener())),
                _ => self.instruction(value, inst),
            };
            depth = depth.saturating_sub(line.starts_with('}').into());
            let indent = "    ".repeat(depth);
            if !matches!(inst.op, Op::Else | Op::End | Op::Param | Op::Result) && self.body.location(value) != location
            {
                location = self.body.location(value);
                let place = location.map_or("none".into(), |Location { file, line }| format!("{file}:{line}"));
                writeln!(out, "{indent}at {place}")?;
            }
            writeln!(out, "{indent}{line}")?;
            depth += usize::from(line.ends_with('{'));
        }
        Ok(())
    }

    fn instruction(&mut self, value: Value, inst: &Inst) -> String {
        let args = self.body.args(value);
        let type_of = |arg: &Value| self.body.insts.get(arg.index()).map_or(Type::VOID, |arg| arg.ty);
        let types: Vec<_> = args.iter().map(type_of).collect();
        let mut line = match inst.ty {
            Type::VOID => String::new(),
            ty if implied_type(&mut self.types, self.entry, inst.op, &types, inst.imm()) == Some(ty) => {
                format!("{} = ", self.operand(value))
            }
            ty => format!("{}: {} = ", self.operand(value), self.names.ty(ty)),
        };
        line += inst.op.name();
        line += &flag_names(inst.flags - Flags::FLOATS, ".");
        line += &immediate(inst.op, if inst.op.is_image() { inst.imm() >> 16 } else { inst.imm() });
        let mut roles =
            ImageOperand::ALL.iter().filter(|&&role| inst.op.is_image() && inst.imm() >> role as u32 & 1 != 0);
        let operand =
            |&arg| roles.next().map(|role| format!("{}=", role.name())).unwrap_or_default() + &self.operand(arg);
        if !args.is_empty() {
            line += &format!(" {}", list(args, operand));
        }
        line + &facts(self.body.facts(value))
    }

    fn label(&self, opener: Value) -> String {
        self.numbers.get(opener.index()).map_or("^?".into(), |number| format!("^{number}"))
    }

    fn operand(&self, value: Value) -> String {
        let Some(inst) = self.body.insts.get(value.index()) else { return "%?".into() };
        match inst.op {
            Op::Const => {
                let literal = spelling::literal(inst.ty.scalar(), inst.bits());
                let is_implied = spelling::default_type(&literal) == inst.ty.scalar();
                if is_implied { literal } else { format!("{literal}:{}", inst.ty.scalar().name()) }
            }
            Op::Undef => format!("undef:{}", self.names.ty(inst.ty)),
            Op::Spec => format!("#{}", inst.imm()),
            Op::Address => self.names.global(inst.imm()),
            Op::Construct if self.is_hidden(inst) => {
                format!("{}({})", self.names.ty(inst.ty), list(self.body.args(value), |&part| self.operand(part)))
            }
            Op::Input if self.has_parameters => format!("%in{}", inst.imm()),
            _ if inst.ty == Type::VOID => format!("%void{}", value.0),
            _ => format!("%{}", self.numbers[value.index()]),
        }
    }
}

fn immediate(op: Op, imm: u32) -> String {
    let word = |field: &Field| match *field {
        Field::Name { shift, bits, name, optional } => {
            let index = (imm >> shift & ((1 << bits) - 1)) as usize;
            (index != 0 || !optional).then(|| name(index).unwrap_or("?").into())
        }
        Field::Flag(bit, name) => (imm >> bit & 1 != 0).then(|| name.into()),
        Field::Index(bits) => Some((imm & !(u32::MAX << bits)).to_string()),
        Field::Number(shift, "") => Some(spelling::unsigned((imm >> shift).into())),
        Field::Number(shift, label) => (imm >> shift != 0).then(|| format!("{label} {}", imm >> shift)),
    };
    let words: Vec<String> = spelling::fields(op).iter().filter_map(word).collect();
    if words.is_empty() { String::new() } else { format!("[{}]", words.join(" ")) }
}

fn facts(Facts { min, max, ones }: Facts) -> String {
    let mut text = String::new();
    if (min, max) != (0, u32::MAX) {
        text += &format!(" in [{}, {})", spelling::unsigned(min.into()), spelling::unsigned(u64::from(max) + 1));
    }
    if ones != Facts::between(min, max).ones {
        text += &format!(" bits {ones:#x}");
    }
    text
}
