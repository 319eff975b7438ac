//! Constants and specialisation constants.

use super::declarations::Declarer;
use super::operation::opcode;
use super::sections::{Id, Sections};
use super::values::Typed;
use spirv::{Decoration, Op as Spv};
use wavesmith_ir::{Length, Spec, SpecKind, Type};

impl Declarer<'_> {
    /// Hands `declare` the opcode, among those for false, for true and for numbers, and the words of a scalar constant.
    fn literal(
        &mut self,
        ty: Id,
        bits: u64,
        ops: [Spv; 3],
        declare: fn(&mut Sections, Spv, Option<Id>, &[u32]) -> Id,
    ) -> Id {
        let (op, words) = match self.out.declaration(ty).get(2) {
            None => (ops[usize::from(bits != 0)], &[][..]),
            Some(64) => (ops[2], &[bits as u32, (bits >> 32) as u32][..]),
            Some(&width @ (8 | 16)) if self.out.is_signed(ty) => {
                (ops[2], &[((bits as i32) << (32 - width) >> (32 - width)) as u32][..])
            }
            Some(_) => (ops[2], &[bits as u32][..]),
        };
        declare(&mut self.out, op, Some(ty), words)
    }

    pub fn scalar_as(&mut self, ty: Id, bits: u64) -> Id {
        self.literal(ty, bits, [Spv::ConstantFalse, Spv::ConstantTrue, Spv::Constant], Sections::declare)
    }

    /// A new specialisation constant, still without its id.
    pub fn open_scalar(&mut self, ty: Id, default: u64) -> Id {
        self.literal(
            ty,
            default,
            [Spv::SpecConstantFalse, Spv::SpecConstantTrue, Spv::SpecConstant],
            Sections::declare_new,
        )
    }

    pub fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let ty = self.ty(ty);
        self.scalar_as(ty, bits)
    }

    pub fn u32(&mut self, value: u32) -> Id {
        if let Some(&id) = self.small_numbers.get(value as usize).filter(|&&id| id != 0) {
            return id;
        }
        let id = self.scalar(Type::I32, value.into());
        self.small_numbers.get_mut(value as usize).into_iter().for_each(|known| *known = id);
        id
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
                let id = self.open_scalar(ty, default);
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
