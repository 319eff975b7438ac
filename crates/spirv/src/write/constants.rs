//! Constants and specialisation constants.

use super::declarations::Declarer;
use super::operation::opcode;
use super::sections::Id;
use super::values::Typed;
use spirv::{Decoration, Op as Spv};
use wavesmith_ir::{Length, Spec, SpecKind, Type};

impl Declarer<'_> {
    /// The opcode, among those for false, for true and for numbers, and the words of a scalar constant.
    pub fn literal(&self, ty: Id, bits: u64, ops: [Spv; 3]) -> (Spv, Vec<u32>) {
        match self.out.declaration(ty).get(2) {
            None => (ops[usize::from(bits != 0)], Vec::new()),
            Some(64) => (ops[2], vec![bits as u32, (bits >> 32) as u32]),
            Some(&width @ (8 | 16)) if self.out.is_signed(ty) => {
                (ops[2], vec![((bits as i32) << (32 - width) >> (32 - width)) as u32])
            }
            Some(_) => (ops[2], vec![bits as u32]),
        }
    }

    pub fn scalar_as(&mut self, ty: Id, bits: u64) -> Id {
        let (op, words) = self.literal(ty, bits, [Spv::ConstantFalse, Spv::ConstantTrue, Spv::Constant]);
        self.out.declare(op, Some(ty), &words)
    }

    pub fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let ty = self.ty(ty);
        self.scalar_as(ty, bits)
    }

    pub fn u32(&mut self, value: u32) -> Id {
        let ty = self.ty(Type::I32);
        self.out.declare(Spv::Constant, Some(ty), &[value])
    }

    pub fn undefined(&mut self, ty: Id) -> Id {
        self.out.declare(Spv::Undef, Some(ty), &[])
    }

    pub fn composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        let is_open = parts.iter().any(|&part| self.out.is_open(part));
        self.out.declare(if is_open { Spv::SpecConstantComposite } else { Spv::ConstantComposite }, Some(ty), parts)
    }

    pub fn initializer(&mut self, ir: Type, ty: Id, scalars: &mut impl Iterator<Item = u64>) -> Id {
        let types = &self.decls.types;
        let Some(count) = types.part_count(ir) else {
            if self.out.is(ty, Spv::TypePointer) || self.is_storage_only(ir) {
                return self.out.fail("a constant table holds a type that has no constants");
            }
            return self.scalar_as(ty, scalars.next().unwrap_or(0));
        };
        let parts = (0..count).filter_map(|index| Some((types.part(ir, index)?, index)));
        let parts: Vec<Id> =
            parts.map(|(part, index)| self.initializer(part, self.out.part(ty, index), scalars)).collect();
        self.composite(ty, &parts)
    }

    pub fn length(&mut self, length: Length) -> Option<Id> {
        match length {
            Length::Fixed(length) => Some(self.u32(length)),
            Length::Spec(spec) => Some(self.spec(spec).id),
            Length::Runtime => None,
        }
    }

    pub fn spec(&mut self, index: u32) -> Typed {
        let id = self.specs[index as usize].unwrap_or_else(|| {
            let spec = &self.decls.specs[index as usize];
            match self.source.and_then(|source| source.origin.specs.get(index as usize).copied().flatten()) {
                Some((id, lane)) => self.original_spec(id, lane),
                None => self.new_spec(spec),
            }
        });
        self.specs[index as usize] = Some(id);
        Typed { id, ty: self.out.declaration(id).get(1).copied().unwrap_or(0) }
    }

    fn original_spec(&mut self, id: u32, lane: Option<u32>) -> Id {
        let whole = self.import(id);
        let (Some(lane), &[_, vector, ..]) = (lane, self.out.declaration(whole)) else { return whole };
        let ty = self.out.part(vector, 0);
        self.out.declare(Spv::SpecConstantOp, Some(ty), &[Spv::CompositeExtract as u32, whole, lane])
    }

    fn new_spec(&mut self, &Spec { ty: ir, ref kind }: &Spec) -> Id {
        let ty = self.ty(ir);
        match *kind {
            SpecKind::Literal(bits) => self.scalar_as(ty, bits),
            SpecKind::Opaque => self.out.fail("an opaque constant has lost its origin"),
            SpecKind::Open { id: spec_id, default } => {
                let (op, words) =
                    self.literal(ty, default, [Spv::SpecConstantFalse, Spv::SpecConstantTrue, Spv::SpecConstant]);
                let id = self.out.declare_new(op, Some(ty), &words);
                self.out.decorate(id, Decoration::SpecId, &[spec_id]);
                id
            }
            SpecKind::Derived { op, ref args } => {
                let Some(opcode) = opcode(op, ir) else {
                    return self.out.fail(format!("a specialisation constant cannot be computed with `{}`", op.name()));
                };
                let operands: Vec<u32> =
                    [opcode as u32].into_iter().chain(args.iter().map(|&arg| self.spec(arg).id)).collect();
                self.out.declare(Spv::SpecConstantOp, Some(ty), &operands)
            }
        }
    }
}
