//! Building, taking apart and choosing between composites.

use super::FunctionWriter;
use super::folding::{self, Form};
use super::sections::{Id, Words};
use super::values::Typed;
use spirv::Op as Spv;
use wavesmith_ir::{Op, Scalar, Type, Value};

impl FunctionWriter<'_, '_> {
    pub(super) fn composite(&mut self, value: Value) -> Typed {
        let inst = self.body[value];
        match inst.op {
            Op::Extract => self.extract(value),
            Op::Construct if inst.ty.is_vector() => self.vector(value),
            // Its one user knows best what type it should have.
            Op::Construct if !inst.ty.is_numeric() && self.folding.uses[value.index()] == 1 => Typed::default(),
            Op::Construct => {
                let ty = self.module.ty(inst.ty);
                self.construct_by_parts(value, ty)
            }
            Op::ExtractDynamic => {
                let (whole, index) = (self.typed(inst.arg(0)), self.id(inst.arg(1)));
                self.compute_as(Spv::VectorExtractDynamic, self.module.out.part(whole.ty, 0), &[whole.id, index])
            }
            _ => {
                let whole = self.typed(inst.arg(0));
                let part = self.id_as(inst.arg(1), self.module.out.part(whole.ty, inst.imm()));
                if inst.op == Op::Insert {
                    return self.compute_as(Spv::CompositeInsert, whole.ty, &[part, whole.id, inst.imm()]);
                }
                let index = self.id(inst.arg(2));
                self.compute_as(Spv::VectorInsertDynamic, whole.ty, &[whole.id, part, index])
            }
        }
    }

    fn extract(&mut self, value: Value) -> Typed {
        let whole = self.typed(folding::root(self.body, value));
        let steps = folding::chain(self.body, value).map(|step| self.body[step].imm());
        let mut operands: Words = steps.chain([whole.id]).collect();
        operands.reverse();
        let ty = operands[1..].iter().fold(whole.ty, |ty, &index| self.module.out.part(ty, index));
        self.compute_as(Spv::CompositeExtract, ty, &operands)
    }

    pub(super) fn construct_by_parts(&mut self, value: Value, ty: Id) -> Typed {
        let parts = (0..).zip(self.body.args(value));
        let parts: Words = parts.map(|(at, &part)| self.id_as(part, self.module.out.part(ty, at))).collect();
        self.compute_as(Spv::CompositeConstruct, ty, &parts)
    }

    fn vector(&mut self, value: Value) -> Typed {
        let (body, ir) = (self.body, self.body.ty(value));
        match self.folding.form(value) {
            Form::Pieces => {
                let pieces: smallvec::SmallVec<Value, 4> = folding::pieces(body, value).collect();
                let ty = self.like(ir, &pieces);
                let pieces: Words = pieces.into_iter().map(|piece| self.with_sign_of(piece, ty)).collect();
                self.compute_as(Spv::CompositeConstruct, ty, &pieces)
            }
            Form::Inserts(base) => folding::replaced(body, value, base).fold(self.typed(base), |whole, (at, lane)| {
                let lane = self.with_sign_of(lane, whole.ty);
                self.compute_as(Spv::CompositeInsert, whole.ty, &[lane, whole.id, at])
            }),
            Form::Shuffle(first, second) => self.shuffle(value, first, second),
        }
    }

    fn shuffle(&mut self, value: Value, first: Value, second: Option<Value>) -> Typed {
        let (body, lanes) = (self.body, self.body.args(value));
        let (ty, split) = (self.like(body.ty(value), &[first]), body.ty(first).lanes());
        let mut operands = Words::from([self.with_sign_of(first, ty); 2]);
        if let Some(second) = second {
            operands[1] = self.with_sign_of(second, ty);
        } else if lanes.iter().any(|&lane| body[lane].op == Op::Const) {
            let mut bits = lanes.iter().map(|&lane| body.constant(lane).unwrap_or(0));
            operands[1] = self.module.initializer(body.ty(value), ty, &mut bits);
        }
        operands.extend((0..).zip(lanes).map(|(at, &lane)| match folding::component(body, lane) {
            Some((source, pick)) => pick + if source == first { 0 } else { split },
            None if body[lane].op == Op::Const => split + at,
            None => 0,
        }));
        self.compute_as(Spv::VectorShuffle, ty, &operands)
    }

    /// A number with the sign of the SPIR-V type `other`.
    pub(super) fn with_sign_of(&mut self, value: Value, other: Id) -> Id {
        let ty = self.module.numeric(self.body.ty(value), self.module.out.is_signed(other));
        self.id_as(value, ty)
    }

    pub(super) fn select(&mut self, value: Value) -> Typed {
        let (ir, args) = (self.body.ty(value), self.body.args(value));
        let (mut condition, ty) = (self.id(args[0]), self.like(ir, &args[1..]));
        let [yes, no] = [args[1], args[2]].map(|side| self.id_as(side, ty));
        let is_old = self.module.version < 4;
        if is_old && self.module.out.is(ty, Spv::TypeVector) && self.body.ty(args[0]).is_scalar() {
            let lanes = self.module.out.declaration(ty)[3];
            let spread = &[condition; Type::MAX_LANES as usize][..lanes as usize];
            condition = self.compute(Spv::CompositeConstruct, Type::vector(Scalar::Bool, lanes), spread).id;
        }
        // An opaque type has no count of scalars.
        if ir.is_scalar() || ir.is_vector() || (!is_old && self.module.decls.types.scalar_count(ir).is_some()) {
            return self.compute_as(Spv::Select, ty, &[condition, yes, no]);
        }
        let mut inside = None;
        let outside = self.guarded(condition, |this| inside = this.block);
        self.compute_as(Spv::Phi, ty, &[yes, inside.unwrap_or(0), no, outside])
    }
}
