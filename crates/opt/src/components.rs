//! Which parts of each composite matter, and the removal of what only the others need.
//!
//! Dead code removal sees whole values, so in the vector form `(vec4(light, 1) * texel).a` keeps the lighting alive.

use wavesmith_ir::{Body, Class, Declarations, Draft, Error, Op, Rebuilder, Rewrite, Type, Value};

const ALL: u32 = u32::MAX;
/// After this many sweeps, all that a loop carries is taken to matter.
const SWEEPS: usize = 4;

/// For each value, a bit for each part that an effect or a branch depends on.
pub struct Components {
    masks: Vec<u32>,
}

impl Components {
    pub fn of(decls: &Declarations, body: &Body) -> Self {
        let mut this = Self { masks: vec![0; body.len()] };
        if (0..SWEEPS).all(|_| this.sweep(decls, body)) {
            for (_, param) in body.iter().filter(|(_, inst)| inst.op == Op::Param) {
                this.masks[param.arg(1).index()] = ALL;
            }
            this.sweep(decls, body);
        }
        this
    }

    /// Gives whether a value that the sweep had passed gained a part.
    fn sweep(&mut self, decls: &Declarations, body: &Body) -> bool {
        let mut is_late = false;
        for (value, inst) in body.iter().rev() {
            let mask = if inst.has_effect() || inst.op == Op::If { ALL } else { self.masks[value.index()] };
            for (position, &arg) in body.args(value).iter().enumerate().filter(|_| mask != 0) {
                let (wanted, known) = (wanted(decls, body, value, position, mask), &mut self.masks[arg.index()]);
                is_late |= arg > value && wanted & !*known != 0;
                *known |= wanted;
            }
        }
        is_late
    }

    /// A scalar has part 0 alone.
    pub fn is_used(&self, value: Value, part: u32) -> bool {
        part >= u32::BITS || self.masks[value.index()] >> part & 1 != 0
    }

    /// For each of the `count` inputs of the entry point, a bit for each component that is read.
    pub fn of_inputs(&self, body: &Body, count: usize) -> Vec<u32> {
        let mut read = vec![0; count];
        for (value, inst) in body.iter().filter(|(_, inst)| reads_input(inst.op)) {
            read[inst.imm() as usize] |= self.masks[value.index()] & ((1 << inst.ty.lanes()) - 1);
        }
        read
    }

    /// Whether a composite is made from a computed operand that does not matter.
    pub(crate) fn has_waste(&self, decls: &Declarations, body: &Body) -> bool {
        body.iter().any(|(value, _)| (0..body.args(value).len()).any(|at| self.is_waste(decls, body, value, at)))
    }

    fn is_waste(&self, decls: &Declarations, body: &Body, value: Value, position: usize) -> bool {
        matches!(body[value].op, Op::Construct | Op::Insert)
            && self.masks[value.index()] != 0
            && !body[body.args(value)[position]].floats()
            && wanted(decls, body, value, position, self.masks[value.index()]) == 0
    }
}

pub(crate) const fn reads_input(op: Op) -> bool {
    matches!(
        op,
        Op::Input | Op::LoadInput | Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset
    )
}

/// The parts of an operand that the parts `mask` of its user depend on.
#[inline]
fn wanted(decls: &Declarations, body: &Body, user: Value, position: usize, mask: u32) -> u32 {
    let inst = &body[user];
    let operand = || body.ty(body.args(user)[position]);
    let is_tracked = |ty: Type| decls.types.part_count(ty).is_some_and(|count| count <= u32::BITS);
    let whole_if = |part: u32| if mask >> part & 1 != 0 { ALL } else { 0 };
    match inst.op {
        Op::Extract if is_tracked(operand()) => 1 << inst.imm(),
        _ if inst.ty.is_scalar() => ALL,
        Op::Construct if is_tracked(inst.ty) => whole_if(position as u32),
        Op::Insert if is_tracked(inst.ty) && position == 0 => mask & !(1 << inst.imm()) & all_parts(decls, inst.ty),
        Op::Insert if is_tracked(inst.ty) => whole_if(inst.imm()),
        Op::Param | Op::Result => mask,
        // One bad component makes the whole of these undefined.
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod | Op::FToU | Op::FToS => ALL,
        op if op == Op::Scale || op == Op::Derivative || (op.is_componentwise() && op.class() == Class::Pure) => {
            if inst.ty.is_vector() && operand().is_vector() { mask } else { ALL }
        }
        _ => ALL,
    }
}

fn all_parts(decls: &Declarations, ty: Type) -> u32 {
    decls.types.part_count(ty).and_then(|count| 1u32.checked_shl(count)).map_or(ALL, |past| past - 1)
}

/// Leaves undefined the parts that do not matter. It is meant for a builder that does not simplify, so that all else
/// stays exactly as it was.
impl Rewrite for Components {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let (body, inst) = (r.source, &r.source[source]);
        let mut args = Vec::new();
        for (position, &arg) in body.args(source).iter().enumerate() {
            let is_waste = self.is_waste(r.b.decls, body, source, position);
            if is_waste && inst.op == Op::Insert && position == 1 {
                return Ok(Some(args[0]));
            }
            args.push(if is_waste { r.b.undef(body.ty(arg)) } else { r.get(arg) });
        }
        let copy = r.b.build(Draft::new(inst.op, inst.ty, &args).imm(inst.imm()).flags(inst.flags));
        r.b.assume(copy, body.facts(source));
        Ok(Some(copy))
    }
}
