//! Rewrites the operations that Vulkan's SPIR-V lacks, or defines for fewer operands than the IR does.

use wavesmith_ir::{
    Body, Builder, Declarations, Draft, Error, Flags, Function, Op, Rebuilder, Rewrite, Scalar, Target, Type, Value,
    Workspace,
};

/// Nothing is simplified on the way, since the rules would bring back what is taken out.
pub fn legalize(workspace: &mut Workspace, decls: &mut Declarations, function: Function) -> Result<Function, Error> {
    if function.body.iter().all(|(value, _)| is_legal(decls, &function.body, value)) {
        return Ok(function);
    }
    let mut b = Builder::new(workspace, decls, function.entry, Target { simplify: false, ..Target::SPIRV });
    Rebuilder::new(&mut b, &function.body).run(&mut Legalize)?;
    let legal = b.finish();
    workspace.recycle(function.body);
    Ok(legal)
}

struct Legalize;

impl Rewrite for Legalize {
    fn instruction(&mut self, rebuilder: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let (body, inst) = (rebuilder.source, rebuilder.source[source]);
        if is_legal(rebuilder.b.decls, body, source) {
            return Ok(None);
        }
        let mut args: Vec<Value> = body.args(source).iter().map(|&arg| rebuilder.get(arg)).collect();
        let b = &mut *rebuilder.b;
        if inst.op.is_componentwise() && inst.ty.is_vector() {
            let count = args.len();
            args[operands_by_lane(inst.op, count)].iter_mut().for_each(|arg| *arg = spread(b, *arg, inst.ty));
        }
        if needs_mask(b.decls, body, source) {
            args[1] = b.with_bits(Op::And, args[1], (inst.ty.bits() - 1).into());
        }
        let draft = Draft { op: inst.op, ty: inst.ty, args: &args, imm: inst.imm(), flags: inst.flags };
        Ok(Some(replacement(b, draft).unwrap_or_else(|| b.build(draft))))
    }
}

/// May be false for an instruction that then turns out to need nothing.
#[inline]
fn is_legal(decls: &Declarations, body: &Body, value: Value) -> bool {
    use Op::*;
    let (inst, args) = (&body[value], body.args(value));
    let is_spread = || args[operands_by_lane(inst.op, args.len())].iter().all(|&arg| body.ty(arg).is_vector());
    let is_written_so = match inst.op {
        Saturate | Reciprocal | Join | HighHalf | FConvertToZero => false,
        Scale | Dot | Any | All => !body.ty(args[0]).is_scalar(),
        Repack => body.ty(args[0]) != inst.ty,
        Derivative | UBitExtract | SBitExtract | BitInsert | BitCount | BitReverse | FindLsb | FindUMsb | FindSMsb => {
            body.ty(args[0]).bits() == 32
        }
        _ => !needs_mask(decls, body, value),
    };
    is_written_so && (!inst.ty.is_vector() || !inst.op.is_componentwise() || is_spread())
}

/// A shift's count that SPIR-V gave is in range, or has kept its own mask.
#[inline]
fn needs_mask(decls: &Declarations, body: &Body, value: Value) -> bool {
    let inst = &body[value];
    matches!(inst.op, Op::Shl | Op::LShr | Op::AShr)
        && decls.origin.is_none()
        && !is_below(body, inst.arg(1), inst.ty.bits())
}

/// The operands of a component-wise operation that SPIR-V wants as vectors.
fn operands_by_lane(op: Op, count: usize) -> std::ops::Range<usize> {
    use Op::*;
    match op {
        Select => 1..count,
        BitInsert => 0..2,
        UBitExtract | SBitExtract | Broadcast | Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | Rotate
        | QuadBroadcast => 0..1,
        _ => 0..count,
    }
}

/// A scalar in every component of a vector that has the shape of `like`.
fn spread(b: &mut Builder, value: Value, like: Type) -> Value {
    let ty = b.ty(value);
    if ty.is_scalar() && like.is_vector() {
        b.construct_with(like.with_scalar(ty.scalar()), |_, _| value)
    } else {
        value
    }
}

fn is_below(body: &Body, count: Value, limit: u32) -> bool {
    match body[count].op {
        Op::Construct => body.args(count).iter().all(|&lane| is_below(body, lane, limit)),
        Op::And if body.args(count).iter().any(|&arg| body[arg].floats() && is_below(body, arg, limit)) => true,
        _ => body.facts(count).max < limit,
    }
}

fn replacement(b: &mut Builder, draft: Draft) -> Option<Value> {
    use Op::*;
    let (&x, ty) = (draft.args.first()?, draft.ty);
    let operand = b.ty(x);
    let is_odd_width = operand.is_numeric() && operand.bits() != 32;
    Some(match draft.op {
        Saturate => {
            let args = [x, b.float(ty, 0.0), b.float(ty, 1.0)];
            b.build(Draft { op: FClamp, args: &args, ..draft })
        }
        Reciprocal => {
            let args = [b.float(ty, 1.0), x];
            b.build(Draft { op: FDiv, args: &args, ..draft })
        }
        Scale | Dot if operand.is_scalar() => b.build(Draft { op: FMul, ..draft }),
        Any | All if operand.is_scalar() => x,
        Repack if operand == ty => x,
        Join => join(b, x, draft.args[1]),
        HighHalf => halves(b, x)[1],
        FConvertToZero => convert_to_zero(b, x, ty.scalar()),
        Derivative if is_odd_width => {
            let args = [b.convert(FConvert, Scalar::F32, x)];
            let slope = b.build(Draft { ty: ty.with_scalar(Scalar::F32), args: &args, ..draft });
            b.convert(FConvert, ty.scalar(), slope)
        }
        UBitExtract | SBitExtract | BitInsert if is_odd_width => bit_field(b, draft),
        BitCount | BitReverse | FindLsb | FindUMsb | FindSMsb if operand.scalar() == Scalar::I64 => {
            wide_bits(b, draft.op, x)
        }
        BitCount | BitReverse | FindLsb | FindUMsb | FindSMsb if is_odd_width => narrow_bits(b, draft.op, x),
        _ => return None,
    })
}

fn join(b: &mut Builder, low: Value, high: Value) -> Value {
    let [low, high] = [low, high].map(|half| b.convert(Op::ZeroExtend, Scalar::I64, half));
    let high = b.with_bits(Op::Shl, high, 32);
    b.binary(Op::Or, low, high)
}

fn halves(b: &mut Builder, x: Value) -> [Value; 2] {
    [x, b.with_bits(Op::LShr, x, 32)].map(|half| b.convert(Op::Truncate, Scalar::I32, half))
}

/// Steps back by one unit wherever the plain conversion has rounded away from zero.
fn convert_to_zero(b: &mut Builder, x: Value, to: Scalar) -> Value {
    let (from, rounded) = (b.ty(x), b.convert(Op::FConvert, to, x));
    if to.bits() > from.bits() {
        return rounded;
    }
    let back = b.build(Draft::new(Op::FConvert, from, &[rounded]).flags(Flags::EXACT));
    let [before, after] = [x, back].map(|value| b.unary(Op::FAbs, value));
    let has_grown = b.compare(Op::FLt, before, after);
    let bits = b.convert(Op::Bitcast, Scalar::int(to.bits()).expect("a float's width"), rounded);
    let smaller = b.with_bits(Op::ISub, bits, 1);
    let bits = b.select(has_grown, smaller, bits);
    b.convert(Op::Bitcast, to, bits)
}

fn bit_field(b: &mut Builder, draft: Draft) -> Value {
    let (&[base, .., offset, count], ty) = (draft.args, draft.ty) else {
        unreachable!("a field has an offset and a count")
    };
    let (width, nothing) = (b.u32(ty.bits()), b.u32(0));
    let (spare, is_empty) = (b.binary(Op::ISub, width, count), b.compare(Op::IEq, count, nothing));
    let above = b.binary(Op::ISub, spare, offset);
    let [offset, spare, above] = [offset, spare, above].map(|shift| spread(b, shift, ty));
    if draft.op != Op::BitInsert {
        let top = b.binary(Op::Shl, base, above);
        let (field, zero) =
            (b.binary(if draft.op == Op::SBitExtract { Op::AShr } else { Op::LShr }, top, spare), b.bits(ty, 0));
        return b.select(is_empty, zero, field);
    }
    let ones = b.bits(ty, u64::MAX);
    let mask = b.binary(Op::LShr, ones, spare);
    let [mask, field] = [mask, draft.args[1]].map(|value| b.binary(Op::Shl, value, offset));
    let difference = b.binary(Op::Xor, base, field);
    let change = b.binary(Op::And, difference, mask);
    let merged = b.binary(Op::Xor, base, change);
    b.select(is_empty, base, merged)
}

fn narrow_bits(b: &mut Builder, op: Op, x: Value) -> Value {
    let ty = b.ty(x);
    let wide = b.convert(if op == Op::FindSMsb { Op::SignExtend } else { Op::ZeroExtend }, Scalar::I32, x);
    let result = b.unary(op, wide);
    if op != Op::BitReverse {
        return result;
    }
    let reversed = b.with_bits(Op::LShr, result, (32 - ty.bits()).into());
    b.convert(Op::Truncate, ty.scalar(), reversed)
}

fn wide_bits(b: &mut Builder, op: Op, x: Value) -> Value {
    if op == Op::FindSMsb {
        let sign = b.with_bits(Op::AShr, x, 63);
        let magnitude = b.binary(Op::Xor, x, sign);
        return wide_bits(b, Op::FindUMsb, magnitude);
    }
    let [low, high] = halves(b, x).map(|half| b.unary(op, half));
    match op {
        Op::BitCount => b.binary(Op::IAdd, low, high),
        Op::BitReverse => join(b, high, low),
        // Finding nothing gives -1, which stays -1 here and loses either comparison.
        _ => {
            let high = b.with_bits(Op::Or, high, 32);
            b.binary(if op == Op::FindLsb { Op::UMin } else { Op::SMax }, low, high)
        }
    }
}
