//! Where the parts of a value lie in memory.
//!
//! Buffers and push constants have the explicit layout that their types declare. All other memory has the natural
//! one: each scalar is aligned to its own size and to nothing more, and a boolean takes four bytes. A query gives
//! `None` if a declaration or a length is missing, or if the answer is 4 GiB or more.

use crate::{Length, MatrixLayout, Member, Scalar, Space, Type, TypeDef, Types};

impl Scalar {
    /// The size in memory.
    pub const fn bytes(self) -> u32 {
        if matches!(self, Self::Bool) { 4 } else { self.bits() / 8 }
    }
}

impl Space {
    pub const fn is_writable(self) -> bool {
        matches!(
            self,
            Self::Private
                | Self::Workgroup
                | Self::Storage
                | Self::Physical
                | Self::Output
                | Self::Opaque
                | Self::Payload
        )
    }

    pub const fn has_explicit_layout(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::PushConstant | Self::Physical)
    }
}

/// What is worked out once for each type, so that no query walks a whole tree of types.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    is_data: bool,
    size: Option<u32>,
    align: u32,
    scalars: Option<u32>,
}

impl Types {
    /// Whether a value of this type can be loaded, stored and merged: it holds no pointer, handle or runtime array.
    pub fn is_data(&self, ty: Type) -> bool {
        self.summary(ty).is_data
    }

    pub fn natural_size(&self, ty: Type) -> Option<u32> {
        self.summary(ty).size
    }

    pub fn natural_align(&self, ty: Type) -> u32 {
        self.summary(ty).align
    }

    /// Where the last byte ends under the explicit layout. A runtime array counts as empty.
    pub fn explicit_size(&self, ty: Type, matrix: MatrixLayout) -> Option<u32> {
        let repeat = |count: u32, stride: u32, last: u32| match count.checked_sub(1) {
            Some(others) => others.checked_mul(stride)?.checked_add(last),
            None => Some(0),
        };
        match self.def(ty) {
            None if ty.is_matrix() && matrix.row_major => {
                repeat(ty.lanes(), matrix.stride, ty.columns() * ty.scalar().bytes())
            }
            None if ty.is_matrix() => repeat(ty.columns(), matrix.stride, ty.lanes() * ty.scalar().bytes()),
            None => self.natural_size(ty),
            Some(TypeDef::Array { length: Length::Runtime, .. }) => Some(0),
            Some(&TypeDef::Array { element, length, stride }) => {
                repeat(length.fixed()?, stride?, self.explicit_size(element, matrix)?)
            }
            Some(TypeDef::Struct { members, .. }) => match members.iter().max_by_key(|member| member.offset) {
                Some(last) => last.offset?.checked_add(self.explicit_size(last.ty, last.matrix)?),
                None => Some(0),
            },
            Some(_) => None,
        }
    }

    /// The bytes that [`Op::Member`](crate::Op::Member) adds to a pointer of this type.
    pub fn member_offset(&self, pointer: Type, index: u32) -> Option<u32> {
        let (space, pointee) = self.pointee(pointer)?;
        let TypeDef::Struct { members, .. } = self.def(pointee)? else { return None };
        let member = members.get(index as usize)?;
        if space.has_explicit_layout() {
            return member.offset;
        }
        let end = self.natural_end(members[..index as usize].iter().map(|member| member.ty))?;
        end.checked_next_multiple_of(self.natural_align(member.ty))
    }

    /// The bytes between the elements, columns or components behind a pointer of this type: what
    /// [`Op::Element`](crate::Op::Element) multiplies its index by. The components of a row-major column lie apart.
    pub fn element_stride(&self, pointer: Type) -> Option<u32> {
        let &TypeDef::Pointer { space, pointee, matrix } = self.def(pointer)? else { return None };
        match self.def(pointee) {
            _ if !space.has_explicit_layout() => self.natural_size(self.part(pointee, 0)?),
            Some(&TypeDef::Array { stride, .. }) => stride,
            None if pointee.is_matrix() == matrix.row_major => Some(pointee.scalar().bytes()),
            None => (matrix.stride != 0).then_some(matrix.stride),
            Some(_) => None,
        }
    }

    /// The offset and the stride of the array that ends the struct behind a pointer of this type.
    pub fn runtime_array(&self, pointer: Type) -> Option<(u32, u32)> {
        let TypeDef::Struct { members, .. } = self.def(self.pointee(pointer)?.1)? else { return None };
        let last = members.last()?;
        let &TypeDef::Array { stride, .. } = self.def(last.ty)? else { return None };
        Some((last.offset?, stride.filter(|&stride| stride != 0)?))
    }

    /// Where each scalar of a type that has a natural size lies, in the order of an initialiser.
    pub fn natural_offsets(&self, ty: Type) -> Vec<(u32, Scalar)> {
        fn visit(types: &Types, ty: Type, start: u32, scalars: &mut Vec<(u32, Scalar)>) -> u32 {
            let (start, size) = (start.next_multiple_of(types.natural_align(ty)), types.natural_size(ty).unwrap_or(0));
            if ty.is_scalar() {
                scalars.push((start, ty.scalar()));
            } else if size > 0 {
                let parts = (0..types.part_count(ty).unwrap_or(0)).filter_map(|index| types.part(ty, index));
                parts.fold(start, |end, part| visit(types, part, end, scalars));
            }
            start + size
        }
        let mut scalars = Vec::new();
        visit(self, ty, 0, &mut scalars);
        scalars
    }

    /// How many scalars a value of this type is made of, if that is fixed.
    pub fn scalar_count(&self, ty: Type) -> Option<u32> {
        self.summary(ty).scalars
    }

    /// How many of them lie before one of its parts.
    pub fn scalars_before(&self, ty: Type, part: u32) -> Option<u32> {
        match self.def(ty) {
            _ if part >= self.part_count(ty)? => None,
            Some(TypeDef::Struct { members, .. }) => self.scalars_in(&members[..part as usize]),
            _ => self.scalar_count(self.part(ty, 0)?)?.checked_mul(part),
        }
    }

    fn scalars_in(&self, members: &[Member]) -> Option<u32> {
        members.iter().try_fold(0u32, |sum, member| sum.checked_add(self.scalar_count(member.ty)?))
    }

    fn natural_end(&self, mut members: impl Iterator<Item = Type>) -> Option<u32> {
        members.try_fold(0u32, |end, ty| {
            end.checked_next_multiple_of(self.natural_align(ty))?.checked_add(self.natural_size(ty)?)
        })
    }

    fn summary(&self, ty: Type) -> Summary {
        if ty.is_numeric() {
            let (align, scalars) = (ty.scalar().bytes(), ty.lanes() * ty.columns());
            return Summary { is_data: true, size: Some(align * scalars), align, scalars: Some(scalars) };
        }
        self.interned_summary(ty).unwrap_or(Summary { is_data: false, size: None, align: 1, scalars: None })
    }

    pub(crate) fn summarise(&self, def: &TypeDef) -> Summary {
        match def {
            &TypeDef::Array { element, length, .. } => Summary {
                is_data: self.is_data(element) && length != Length::Runtime,
                size: self.natural_size(element).and_then(|size| size.checked_mul(length.fixed()?)),
                align: self.natural_align(element),
                scalars: self.scalar_count(element).and_then(|count| count.checked_mul(length.fixed()?)),
            },
            TypeDef::Struct { members, .. } => {
                let mut types = members.iter().map(|member| member.ty);
                let align = types.clone().map(|ty| self.natural_align(ty)).max().unwrap_or(1);
                let size = self.natural_end(types.clone()).and_then(|end| end.checked_next_multiple_of(align));
                Summary { is_data: types.all(|ty| self.is_data(ty)), size, align, scalars: self.scalars_in(members) }
            }
            TypeDef::Opaque { .. } => Summary { is_data: true, ..self.summary(Type::VOID) },
            _ => self.summary(Type::VOID),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{MatrixLayout, Module, Scalar, Space};

    #[test]
    fn the_space_picks_the_layout() {
        let text = "block $0 { i8 offset 0, f32x3x2 offset 16 stride 8 row_major, bool offset 48 }\nuniform @it: $0";
        let mut decls = text.parse::<Module>().unwrap().decls;
        let (types, ty) = (&mut decls.types, decls.globals[0].ty);
        let strides = [Space::Uniform, Space::Private].map(|space| {
            let whole = types.pointer(space, ty);
            let matrix = types.part_pointer(whole, 1).unwrap();
            let column = types.part_pointer(matrix, 0).unwrap();
            [types.member_offset(whole, 1), types.element_stride(matrix), types.element_stride(column)]
        });
        assert_eq!(strides, [[16, 4, 8].map(Some), [4, 12, 4].map(Some)]);
        assert_eq!((types.natural_size(ty), types.explicit_size(ty, MatrixLayout::default())), (Some(32), Some(52)));
        assert_eq!(types.natural_offsets(ty)[..3], [(0, Scalar::I8), (4, Scalar::F32), (8, Scalar::F32)]);
    }
}
