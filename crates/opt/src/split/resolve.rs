//! The reverse of a split: one shader that runs for each pixel, loops over the samples and writes their mean.
//!
//! What is the same for all samples comes before the loop. The loop takes every sample, covered or not, so that a quad
//! stays together and derivatives stay defined. For the same reason a discard only clears a flag.

use super::phases::{self, Early, Late};
use super::{Plan, Rate, Rates};
use crate::Editor;
use wavesmith_ir::{
    Builder, Builtin, Derivative, Draft, Error, Function, Interpolation, Op, Phase, Rebuilder, Rewrite,
    SAMPLE_POSITIONS, Sampling, Scalar, Slot, Target, Type, Unroll, Value, Var, Varying,
};

/// One turn of the loop.
struct Turn {
    late: Late,
    /// As they were declared.
    inputs: Vec<Varying>,
    samples: u32,
    sample: Value,
    /// The sample's bit.
    bit: Value,
    is_alive: Var,
    outputs: Vec<Option<Value>>,
}

impl Rates<'_> {
    fn check_resolvable(&self) -> Result<(), Error> {
        let (body, mut terminates) = (&self.function.body, None);
        for (value, inst) in body.iter() {
            let is_late = self.rate(value) == Rate::Sample;
            let problem = match inst.op {
                Op::Builtin if Builtin::from_imm(inst.imm()) <= Builtin::SampleMask => continue,
                Op::Terminate if is_late => {
                    terminates.get_or_insert(value);
                    continue;
                }
                Op::End if body[inst.opener()].op == Op::Loop && self.rate(inst.opener()) == Rate::Sample => {
                    let Some(discard) = terminates else { continue };
                    return Err(self.blame(discard, |name| {
                        format!("{name} may be what keeps a later loop from running for ever")
                    }));
                }
                Op::Output if is_late => match &self.function.entry.outputs[inst.imm() as usize] {
                    output if is_colour(output) || output.slot == Slot::SampleMask => continue,
                    _ => "differs between samples, and has no mean",
                },
                _ => match self.tie(value) {
                    Some(problem) => problem,
                    None => continue,
                },
            };
            return Err(self.blame(value, |name| format!("the samples cannot be resolved in a loop: {name} {problem}")));
        }
        Ok(())
    }
}

fn is_colour(output: &Varying) -> bool {
    matches!(output.slot, Slot::Location { .. }) && output.ty.is_float()
}

impl Editor<'_> {
    /// Makes a shader that runs for each of 2, 4 or 8 samples, at the standard positions, run once for each pixel.
    pub fn loop_over_samples(&mut self, samples: u32) -> Result<(), Error> {
        let rates = Rates::of(self.decls, self.function);
        rates.check_resolvable()?;
        let Plan { crossing, is_late, .. } = rates.plan_pixel(None);
        let body = &self.function.body;
        let has_mask = self.function.entry.outputs.iter().any(|output| output.slot == Slot::SampleMask);
        let masks = has_mask
            || body.iter().any(|(value, inst)| is_late[value.index()] && matches!(inst.op, Op::Terminate | Op::Demote));
        let Function { entry, body } = self.take();
        let (inputs, count) = (entry.inputs.clone(), entry.outputs.len());
        let mut b = Builder::new(self.workspace, self.decls, entry, Target { simplify: false, ..self.target });
        b.entry.phase = Phase::Pixel;
        phases::run_once_for_each_pixel(&mut b);

        let places = phases::places(&body, &crossing);
        let mut early =
            Early { is_late: &is_late, places, vars: Vec::new(), block: [1, 1], outputs: vec![None; count] };
        early.declare_vars(&mut b, &body, &crossing);
        Rebuilder::new(&mut b, &body).run(&mut early)?;
        if b.is_reachable() {
            let late = Late { crossed: early.vars.iter().map(|&var| b.get(var)).collect(), places: early.places };
            let (yes, none) = (b.bool(true), Value::NONE);
            let is_alive = b.declare_var(yes);
            let mut turn =
                Turn { late, inputs, samples, sample: none, bit: none, is_alive, outputs: vec![None; count] };
            turn.take_all(&mut b, &body, masks)?;
        }
        *self.function = b.finish();
        self.workspace.recycle(body);
        self.optimize();
        self.prune();
        Ok(())
    }
}

impl Turn {
    /// Builds the loop and the outputs. A colour's variable holds its sum, and any other output's its value.
    fn take_all(&mut self, b: &mut Builder, body: &wavesmith_ir::Body, masks: bool) -> Result<(), Error> {
        let types: Vec<Type> = b.entry.outputs.iter().map(|output| output.ty).chain([Type::I32; 2]).collect();
        let zeros: Vec<Value> = types.iter().map(|&ty| b.bits(ty, 0)).collect();
        let vars: Vec<Var> = zeros.iter().map(|&zero| b.declare_var(zero)).collect();
        let &[ref sums @ .., counter, kept] = &vars[..] else { unreachable!("the last two were just added") };
        let (coverage, one, count) = (b.builtin(Builtin::SampleMask), b.u32(1), b.u32(self.samples));

        let label = b.begin_loop(&vars, Unroll::Free);
        self.sample = b.get(counter);
        let is_done = b.compare(Op::ULe, count, self.sample);
        b.exit_if(is_done, label);
        self.bit = b.binary(Op::Shl, one, self.sample);
        Rebuilder::new(b, body).run(self)?;
        if b.is_reachable() {
            let mut bit = b.binary(Op::And, coverage, self.bit);
            if let Some(mask) = b
                .entry
                .outputs
                .iter()
                .position(|output| output.slot == Slot::SampleMask)
                .and_then(|at| self.outputs[at])
            {
                bit = b.binary(Op::And, bit, mask);
            }
            let (is_alive, zero) = (b.get(self.is_alive), b.u32(0));
            let bit = b.select(is_alive, bit, zero);
            let counts = b.compare(Op::INe, bit, zero);
            for (index, value) in self.outputs.iter().enumerate().filter_map(|(index, value)| Some((index, (*value)?)))
            {
                let (sum, share) = (b.get(sums[index]), b.select(counts, value, zeros[index]));
                let next = if is_colour(&b.entry.outputs[index]) { b.binary(Op::FAdd, sum, share) } else { value };
                b.set(sums[index], next);
            }
            let next = [b.binary(Op::Or, b.get(kept), bit), b.binary(Op::IAdd, self.sample, one)];
            b.set(kept, next[0]);
            b.set(counter, next[1]);
        }
        b.end();

        let kept = b.get(kept);
        let count = b.unary(Op::BitCount, kept);
        let count = b.binary(Op::UMax, count, one);
        for (index, &sum) in sums.iter().enumerate().filter(|&(index, _)| self.outputs[index].is_some()) {
            let (output, sum) = (b.entry.outputs[index].clone(), b.get(sum));
            let value = if is_colour(&output) {
                let count = b.convert(Op::UToF, output.ty.scalar(), count);
                b.binary(Op::FDiv, sum, count)
            } else if output.slot == Slot::SampleMask {
                kept
            } else {
                sum
            };
            b.build(Draft::new(Op::Output, Type::VOID, &[value]).imm(index as u32));
        }
        if masks && b.entry.outputs.iter().all(|output| output.slot != Slot::SampleMask) {
            let index = b.entry.outputs.len() as u32;
            b.entry.outputs.push(Varying { slot: Slot::SampleMask, ..Varying::plain(Type::I32, 0) });
            b.build(Draft::new(Op::Output, Type::VOID, &[kept]).imm(index));
        }
        Ok(())
    }

    /// Within the pixel, from 0 to 1.
    fn position(&self, b: &mut Builder, axis: usize) -> Value {
        let (digits, shift) =
            (b.u32(SAMPLE_POSITIONS[self.samples.ilog2() as usize - 1][axis]), b.with_bits(Op::Shl, self.sample, 2));
        let digits = b.binary(Op::LShr, digits, shift);
        let sixteenths = b.with_bits(Op::And, digits, 15);
        let sixteenths = b.convert(Op::UToF, Scalar::F32, sixteenths);
        b.with_float(Op::FMul, sixteenths, 1.0 / 16.0)
    }

    /// All four components are linear on the screen.
    fn coordinate(&self, b: &mut Builder) -> Value {
        let centre = b.builtin(Builtin::FragCoord);
        let offsets = [0, 1].map(|axis| {
            let position = self.position(b, axis);
            b.with_float(Op::FSub, position, 0.5)
        });
        b.construct_with(b.ty(centre), |b, lane| {
            let part = b.extract(centre, lane);
            if let Some(&offset) = offsets.get(lane as usize) {
                return b.binary(Op::FAdd, part, offset);
            }
            [Derivative::X, Derivative::Y].into_iter().zip(offsets).fold(part, |sum, (axis, offset)| {
                let slope = b.build(Draft::new(Op::Derivative, Type::F32, &[part]).imm(axis as u32));
                b.emit(Op::Fma, Type::F32, &[slope, offset, sum])
            })
        })
    }

    fn is_at_sample(&self, op: Op, input: u32) -> bool {
        let input = &self.inputs[input as usize];
        let is_interpolated = input.interpolation != Interpolation::Flat && matches!(input.slot, Slot::Location { .. });
        is_interpolated && (op == Op::InterpolateAtCentroid || input.sampling != Sampling::Center)
    }
}

impl Rewrite for Turn {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let inst = r.source[source];
        Ok(Some(match inst.op {
            _ if let Some(crossed) = self.late.crossed(source) => crossed,
            Op::Output => {
                self.outputs[inst.imm() as usize] = Some(r.get(inst.arg(0)));
                Value::NONE
            }
            Op::Terminate | Op::Demote => {
                let stops = r.get(inst.arg(0));
                let goes_on = r.b.unary(Op::Not, stops);
                let is_alive = r.b.binary(Op::And, r.b.get(self.is_alive), goes_on);
                r.b.set(self.is_alive, is_alive);
                Value::NONE
            }
            Op::Input | Op::InterpolateAtCentroid if self.is_at_sample(inst.op, inst.imm()) => {
                r.b.build(Draft::new(Op::InterpolateAtSample, inst.ty, &[self.sample]).imm(inst.imm()))
            }
            Op::Builtin => match Builtin::from_imm(inst.imm()) {
                Builtin::SampleId => self.sample,
                Builtin::SamplePosition => r.b.construct_with(inst.ty, |b, axis| self.position(b, axis as usize)),
                Builtin::FragCoord => self.coordinate(r.b),
                Builtin::SampleMask => {
                    let coverage = r.copy(source);
                    r.b.binary(Op::And, coverage, self.bit)
                }
                _ => r.copy(source),
            },
            _ => phases::copy(r, source),
        }))
    }

    fn carried(&mut self, _: &Rebuilder, _: Value, vars: &mut Vec<Var>) {
        vars.push(self.is_alive);
    }

    fn result(&mut self, r: &mut Rebuilder, source: Value, copy: Value) -> Value {
        self.late.result(r, source, copy)
    }
}
