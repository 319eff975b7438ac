//! The two copies of a shader that a cut leaves. Each is the whole shader with a few values replaced, and dead code
//! removal does the rest. Neither is simplified, so both compute just what the original did.

use super::crossing::Crossing;
use super::rate::Rates;
use wavesmith_ir::{
    Body, Builder, Builtin, Derivative, Draft, EntryPoint, Error, ImageArgs, ImageOperand, Modes, Op, Phase, Rebuilder,
    Rewrite, Sampling, Scalar, Slot, Type, Value, Var,
};

/// Copies an instruction with what is known of it. A mark of a coarse value becomes that value.
pub(super) fn copy(r: &mut Rebuilder, source: Value) -> Value {
    if r.source[source].op == Op::Coarse {
        return r.get(r.source[source].arg(0));
    }
    let copy = r.copy(source);
    r.b.assume(copy, r.source.facts(source));
    copy
}

/// For each instruction, its place among the values that cross.
pub(super) fn places(body: &Body, crossing: &Crossing) -> Vec<Option<u32>> {
    let mut places = vec![None; body.len()];
    (0..).zip(&crossing.values).for_each(|(place, (value, _))| places[value.index()] = Some(place));
    places
}

/// Computes what crosses, and decides visibility as the original does, as far as it can.
pub(super) struct Early<'a> {
    /// For each node.
    pub is_late: &'a [bool],
    pub places: Vec<Option<u32>>,
    /// One for each value that crosses.
    pub vars: Vec<Var>,
    /// The pixels that an invocation stands for.
    pub block: [u32; 2],
    /// The new index of each output that stays.
    pub outputs: Vec<Option<u32>>,
}

/// The entry point of an early phase, and the new index of each output that it keeps.
pub(super) fn early_entry(rates: &Rates, is_late: &[bool], phase: Phase) -> (EntryPoint, Vec<Option<u32>>) {
    let (before, body) = (&rates.function.entry, &rates.function.body);
    let mut entry = EntryPoint { phase, outputs: Vec::new(), ..before.clone() };
    let mut numbers = vec![None; before.outputs.len()];
    for (value, inst) in body.iter().filter(|(_, inst)| inst.op == Op::Output) {
        let output = &before.outputs[inst.imm() as usize];
        let decides = match output.slot {
            Slot::Location { .. } => false,
            Slot::SampleMask => phase != Phase::Coarse,
            _ => true,
        };
        if decides && !is_late[value.index()] {
            numbers[inst.imm() as usize] = Some(entry.outputs.len() as u32);
            entry.outputs.push(output.clone());
        }
    }
    (entry, numbers)
}

/// Removes all that would have a shader run for each sample.
pub(super) fn run_once_for_each_pixel(b: &mut Builder) {
    b.entry.modes.remove(Modes::SAMPLE_SHADING);
    b.entry
        .inputs
        .iter_mut()
        .filter(|input| input.sampling == Sampling::Sample)
        .for_each(|input| input.sampling = Sampling::Center);
}

impl Early<'_> {
    /// A value that is only computed in some branches crosses as zero from the others.
    pub fn declare_vars(&mut self, b: &mut Builder, body: &Body, crossing: &Crossing) {
        for &(value, _) in &crossing.values {
            let zero = b.bits(body.ty(value), 0);
            self.vars.push(b.declare_var(zero));
        }
    }

    fn keep(&self, r: &mut Rebuilder, source: Value, copy: Value) -> Value {
        if let Some(place) = self.places[source.index()] {
            r.b.set(self.vars[place as usize], copy);
        }
        copy
    }

    /// A block is wider than a pixel, so it has another centre, and its neighbours are further away.
    fn scaled(&self, r: &mut Rebuilder, source: Value) -> Option<Value> {
        let (inst, [width, height]) = (r.source[source], self.block.map(f64::from));
        match inst.op {
            _ if self.block == [1, 1] => None,
            Op::Builtin if Builtin::from_imm(inst.imm()) == Builtin::FragCoord => {
                let (coordinate, factors) =
                    (r.copy(source), [width, height, 1.0, 1.0].map(|factor| r.b.float(Type::F32, factor)));
                let factors = r.b.construct(inst.ty, &factors);
                Some(r.b.binary(Op::FMul, coordinate, factors))
            }
            Op::Derivative => {
                let is_across =
                    matches!(Derivative::from_imm(inst.imm()), Derivative::X | Derivative::FineX | Derivative::CoarseX);
                let slope = r.copy(source);
                Some(r.b.with_float(Op::FMul, slope, 1.0 / if is_across { width } else { height }))
            }
            Op::SampleImplicit => {
                let args: Vec<Value> = r.source.args(source).iter().map(|&arg| r.get(arg)).collect();
                let mut operands = ImageArgs::unpack(&args, inst.imm());
                let op = if width == height {
                    lower_level(r.b, &mut operands, width)
                } else {
                    give_gradients(r.b, &mut operands, [width, height])
                };
                Some(r.b.image(op, inst.ty, &operands, inst.imm() >> 16, inst.flags))
            }
            _ => None,
        }
    }
}

fn lower_level(b: &mut Builder, operands: &mut ImageArgs, extent: f64) -> Op {
    let bias = &mut operands[ImageOperand::Bias];
    *bias = Some(match *bias {
        Some(bias) => b.with_float(Op::FSub, bias, extent.log2()),
        None => b.float(Type::F32, -extent.log2()),
    });
    Op::SampleImplicit
}

fn give_gradients(b: &mut Builder, operands: &mut ImageArgs, block: [f64; 2]) -> Op {
    let [image, coordinate] =
        [ImageOperand::Image, ImageOperand::Coordinate].map(|role| operands[role].expect("a sample has both"));
    let axes = b.decls.types.image_behind(b.ty(image)).expect("it is an image").dimension.axes();
    let ty = Type::vector(Scalar::F32, axes);
    let coordinate =
        if axes == 1 { b.lane(coordinate, 0) } else { b.construct_with(ty, |b, axis| b.extract(coordinate, axis)) };
    let blur = operands[ImageOperand::Bias].take().map(|bias| b.unary(Op::Exp2, bias));
    let gradients = [(ImageOperand::GradientX, Derivative::X), (ImageOperand::GradientY, Derivative::Y)];
    for ((role, axis), extent) in gradients.into_iter().zip(block) {
        let slope = b.build(Draft::new(Op::Derivative, ty, &[coordinate]).imm(axis as u32));
        let slope = b.with_float(Op::FMul, slope, 1.0 / extent);
        operands[role] = Some(blur.map_or(slope, |blur| b.binary(Op::Scale, slope, blur)));
    }
    Op::SampleExplicit
}

/// Nothing early depends on what is late. Late conditions become false, so that no branch keeps their operands alive.
fn placeholder(b: &mut Builder, ty: Type) -> Value {
    match ty {
        Type::VOID => Value::NONE,
        Type::BOOL => b.bool(false),
        _ => b.undef(ty),
    }
}

impl Rewrite for Early<'_> {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let inst = r.source[source];
        Ok(Some(match inst.op {
            Op::Output => match self.outputs[inst.imm() as usize] {
                Some(index) => {
                    let value = r.get(inst.arg(0));
                    r.b.build(Draft::new(Op::Output, Type::VOID, &[value]).imm(index))
                }
                None => Value::NONE,
            },
            _ if self.is_late[source.index()] && (inst.has_effect() || inst.ty == Type::BOOL) => {
                placeholder(r.b, inst.ty)
            }
            _ => {
                let copy = self.scaled(r, source).unwrap_or_else(|| copy(r, source));
                self.keep(r, source, copy)
            }
        }))
    }

    fn whole_loop(&mut self, _: &mut Rebuilder, opener: Value) -> Result<bool, Error> {
        Ok(self.is_late[opener.index()])
    }

    fn result(&mut self, r: &mut Rebuilder, source: Value, copy: Value) -> Value {
        if self.is_late[source.index()] { placeholder(r.b, r.source.ty(source)) } else { self.keep(r, source, copy) }
    }
}

/// The original, with what crosses taken from elsewhere.
pub(super) struct Late {
    pub places: Vec<Option<u32>>,
    pub crossed: Vec<Value>,
}

impl Late {
    pub fn crossed(&self, source: Value) -> Option<Value> {
        self.places[source.index()].map(|place| self.crossed[place as usize])
    }
}

impl Rewrite for Late {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        Ok(Some(self.crossed(source).unwrap_or_else(|| copy(r, source))))
    }

    fn result(&mut self, _: &mut Rebuilder, source: Value, copy: Value) -> Value {
        self.crossed(source).unwrap_or(copy)
    }
}
