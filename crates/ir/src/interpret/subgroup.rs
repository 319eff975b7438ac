//! A subgroup's registers, and the instructions that work on each lane by itself.

use super::control::Frame;
use super::memory::Cells;
use super::program::{Program, Register, unsupported};
use super::{Components, Host, Lanes, Shared, each, has};
use crate::eval::{Operation, Outcome};
use crate::{Error, Facts, Flags, Inst, Op, Value};

#[derive(Default)]
pub(super) struct Subgroup {
    /// By register, then by lane.
    bits: Vec<u64>,
    /// For each register, the lanes whose value is undefined.
    undefined: Vec<Lanes>,
    /// The private memory of one lane after another.
    pub private: Cells,
    pub frames: Vec<Frame>,
    pub next: u32,
    pub steps: u64,
    /// Within the workgroup.
    pub index: u32,
    pub active: Lanes,
    /// The lanes that are neither helpers nor terminated.
    pub live: Lanes,
}

impl Subgroup {
    pub fn new(program: &Program) -> Self {
        let mut bits = vec![0; program.register_count * program.size];
        let mut undefined = vec![0; program.register_count];
        for &(register, ty, value) in &program.constants {
            let junk = program.variation.junk(0, register as u64) & ty.mask();
            bits[register * program.size..][..program.size].fill(value.unwrap_or(junk));
            undefined[register] = if value.is_some() { 0 } else { Lanes::MAX };
        }
        Self { bits, undefined, ..Self::default() }
    }

    pub fn restart(&mut self, program: &Program, index: u32, lanes: Lanes, helpers: Lanes) {
        self.private.reset(program.private_bytes * program.size as u32, program.variation);
        self.frames.clear();
        (self.next, self.steps, self.index, self.active, self.live) = (0, 0, index, lanes, lanes & !helpers);
    }
}

/// A subgroup as it runs.
pub(super) struct Run<'a> {
    pub program: &'a Program,
    pub shared: &'a mut Shared,
    pub host: &'a mut dyn Host,
    pub state: &'a mut Subgroup,
}

impl Run<'_> {
    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> Outcome {
        let bits = self.state.bits[register * self.program.size + lane];
        Outcome { bits, defined: !has(self.state.undefined[register], lane) }
    }

    #[inline]
    pub fn read(&self, value: Value, lane: usize) -> Outcome {
        self.get(self.program.register(value), lane)
    }

    /// The components of a scalar or a vector, and whether they are all defined.
    pub fn read_all(&self, value: Value, lane: usize) -> (Components, bool) {
        let (mut components, mut defined) = ([0; 4], true);
        let count = self.program.function.body.ty(value).lanes() as usize;
        for (index, bits) in components.iter_mut().enumerate().take(count) {
            let component = self.get(self.program.component(value, index), lane);
            (*bits, defined) = (component.bits, defined && component.defined);
        }
        (components, defined)
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, Outcome { bits, defined }: Outcome) {
        self.state.bits[register * self.program.size + lane] = bits;
        let undefined = &mut self.state.undefined[register];
        if !defined || *undefined != 0 {
            *undefined = *undefined & !(1 << lane) | Lanes::from(!defined) << lane;
        }
    }

    pub fn write_all(&mut self, value: Value, lane: usize, components: Components, defined: bool) {
        let ty = self.program.function.body.ty(value);
        for (index, bits) in components.into_iter().enumerate().take(ty.lanes() as usize) {
            let bits = bits & ty.scalar().mask();
            self.set(self.program.register(value) + index, lane, Outcome { bits, defined });
        }
    }

    /// A value that this instruction leaves undefined, and that is `plain` in a run with no variation.
    pub fn junk(&self, value: Value, lane: usize, plain: u64) -> Outcome {
        let bits = self.program.variation.junk(plain, u64::from(value.0) << 8 | lane as u64);
        Outcome { bits: bits & self.program.function.body.ty(value).scalar().mask(), defined: false }
    }

    /// The active lanes in which a boolean is true, and those in which it is undefined.
    pub fn lanes_where(&self, condition: Value) -> (Lanes, Lanes) {
        let (register, active) = (self.program.register(condition), self.state.active);
        let bits = &self.state.bits[register * self.program.size..];
        let holds = each(active).fold(0, |lanes, lane| lanes | Lanes::from(bits[lane]) << lane);
        (holds, self.state.undefined[register] & active)
    }

    /// An error that names the instruction and where it comes from.
    pub fn fault(&self, value: Value, problem: impl std::fmt::Display) -> Error {
        let body = &self.program.function.body;
        Error::new(format!("{problem} (at %{}, `{}`)", value.0, body[value].op.name()))
            .at(&self.program.decls, body.location(value))
    }

    pub fn note_undefined_use(&mut self, value: Value, lanes: Lanes) {
        if lanes & self.state.live != 0 && self.shared.report.undefined_use.is_none() {
            self.shared.report.undefined_use = Some(self.fault(value, "an undefined value is used"));
        }
    }

    pub fn operation(&self, op: Op, value: Value, operand: Value) -> Operation {
        let body = &self.program.function.body;
        let (result, operand) = (body.ty(value).scalar(), body.ty(operand).scalar());
        Operation { op, result, operand, imm: body[value].imm(), controls: self.program.controls }
    }

    #[inline]
    pub fn compute(&self, operation: &Operation, args: [u64; 3]) -> Result<Outcome, Error> {
        let mut outcome = operation.eval(args).ok_or_else(|| unsupported(operation.op))?;
        if self.program.variation.is_on() {
            outcome.bits = self.program.variation.vary(operation, args, outcome.bits);
        }
        Ok(outcome)
    }

    pub fn arithmetic(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (program, args) = (self.program, self.program.function.body.args(value));
        let (Some(&first), true) = (args.first(), inst.op < Op::Opaque) else { return Err(unsupported(inst.op)) };
        let operation = self.operation(inst.op, value, first);
        let sources = [0, 1, 2].map(|index| program.register(args.get(index).copied().unwrap_or(first)));
        let [a, b, c] = sources.map(|source| self.state.undefined[source]);
        let mut undefined = match inst.op {
            Op::Select if b | c != 0 => {
                let (holds, _) = self.lanes_where(first);
                a | holds & b | !holds & c
            }
            _ => a | b | c,
        };
        let target = program.register(value);
        for lane in each(self.state.active) {
            let args = sources.map(|source| self.state.bits[source * program.size + lane]);
            let mut outcome = self.compute(&operation, args)?;
            if !outcome.defined {
                (outcome, undefined) = (self.junk(value, lane, outcome.bits), undefined | 1 << lane);
            }
            if inst.flags.contains(Flags::NO_WRAP) && !has(undefined, lane) && operation.wraps(args[0], args[1]) {
                return Err(self.fault(value, format!("{} and {} overflow in spite of `no_wrap`", args[0], args[1])));
            }
            self.state.bits[target * program.size + lane] = outcome.bits;
        }
        self.state.undefined[target] =
            self.state.undefined[target] & !self.state.active | undefined & self.state.active;
        Ok(())
    }

    pub fn check_facts(&self, value: Value) -> Result<(), Error> {
        let facts @ Facts { min, max, ones } = self.program.function.body.facts(value);
        if facts == Facts::NONE {
            return Ok(());
        }
        let register = self.program.register(value);
        let mut values =
            each(self.state.active & !self.state.undefined[register]).map(|lane| self.get(register, lane).bits);
        match values.find(|&bits| bits < min.into() || bits > max.into() || bits & !u64::from(ones) != 0) {
            Some(bits) => Err(self.fault(value, format!("{bits} breaks the facts: {min} to {max}, bits {ones:#x}"))),
            None => Ok(()),
        }
    }
}
