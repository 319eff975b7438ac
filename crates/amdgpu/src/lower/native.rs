//! Which instructions the code generator takes as they are: the table in [`crate::intrinsic`], as a function.

use wavesmith_ir::{Body, Class, Declarations, Error, Function, Inst, Op, Reduction, Target, Type};

#[inline]
pub(super) fn is_native(body: &Body, inst: &Inst) -> bool {
    use Op::*;
    let (ty, operand) = (inst.ty, || body.ty(inst.arg(0)));
    match inst.op {
        FAdd | FSub | FMul | Fma | FNeg | FAbs | FMin | FMax | Saturate | Floor | Ceil | Trunc | RoundEven | Fract
        | FrexpMantissa | FEq | FNe | FLt | FLe | FEqUnordered | FNeUnordered | FLtUnordered | FLeUnordered
        | Construct | Extract | Select | Bitcast | Join | HighHalf | Terminate | Demote | IsHelper => true,
        Reciprocal | Sqrt | InverseSqrt | Exp2 | Log2 | Derivative => ty != Type::F64,
        Ldexp | FrexpExponent => operand() != Type::F16,
        IAdd | ISub | Shl | LShr | AShr => matches!(ty, Type::I32 | Type::I64),
        IEq | INe | ULt | ULe | SLt | SLe => matches!(operand(), Type::I32 | Type::I64),
        And | Or | Xor | Not => matches!(ty, Type::I32 | Type::BOOL),
        IMul | UMulHigh | SMulHigh | IAbs | UMin | UMax | SMin | SMax | BitCount | BitReverse | FindLsb => {
            operand() == Type::I32
        }
        UBitExtract | SBitExtract => ty == Type::I32 && body.facts(inst.arg(2)).max < 32,
        ZeroExtend | SignExtend => ty == Type::I32,
        Truncate => ty == Type::I32 || operand() == Type::I32,
        FConvert => ty == Type::F32 || operand() == Type::F32,
        UToF | SToF => operand() == Type::I32 && ty != Type::F16,
        FToU | FToS => ty == Type::I32 && operand() != Type::F16,
        _ => false,
    }
}

/// Checks that lowered code without dead code is well formed and holds nothing else.
pub(crate) fn check(decls: &Declarations, function: &Function, target: Target) -> Result<(), Error> {
    use Op::*;
    wavesmith_ir::verify(decls, function, target).map_err(|error| Error::new(format!("after lowering: {error}")))?;
    let body = &function.body;
    let is_allowed = |inst: &Inst| match inst.op {
        Nop | Const | Undef | TargetPure | TargetRead | TargetLanes | TargetEffect => true,
        Construct => inst.ty.is_vector() && inst.ty.bits() == 32,
        Broadcast | BroadcastFirst | Shuffle => (8..=32).contains(&inst.ty.bits()),
        Reduce => matches!(inst.ty, Type::I32 | Type::F16 | Type::F32) && Reduction::from_imm(inst.imm()).cluster != 1,
        op => op.class() == Class::Control || is_native(body, inst),
    };
    match body.iter().find(|(_, inst)| !is_allowed(inst)) {
        Some((value, inst)) => {
            Err(Error::new(format!("internal error: lowering left `{}` at %{}", inst.op.name(), value.0)))
        }
        None => Ok(()),
    }
}
