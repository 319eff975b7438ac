//! Types. Scalars, vectors and matrices are spelled in the bits of a [`Type`]; the rest are interned in [`Types`].
//!
//! Integers have no sign: operations have, and so have the declarations where the outside world can tell.

use crate::ImageType;
use crate::layout::Summary;
use hashbrown::HashMap;

named_enum! {
    Scalar { Bool = "bool", I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64", F16 = "f16", F32 = "f32", F64 = "f64", }
}

impl Scalar {
    pub const fn bits(self) -> u32 {
        [1, 8, 16, 32, 64, 16, 32, 64][self as usize]
    }

    /// All the bits that a value of this type has.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub const fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    pub const fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            8 => Some(Self::I8),
            16 => Some(Self::I16),
            32 => Some(Self::I32),
            64 => Some(Self::I64),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(u32);

impl Type {
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const I64: Self = Self::of(Scalar::I64);
    pub const F16: Self = Self::of(Scalar::F16);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const F64: Self = Self::of(Scalar::F64);
    pub const VOID: Self = Self(512);
    const FIRST_DEFINED: u32 = 513;
    /// Shaders stop at four components; back ends use more for descriptors and addresses.
    pub const MAX_LANES: u32 = 16;

    pub const fn of(scalar: Scalar) -> Self {
        Self(scalar as u32)
    }

    /// One lane makes a scalar.
    pub const fn vector(scalar: Scalar, lanes: u32) -> Self {
        Self(scalar as u32 | (lanes - 1) << 3)
    }

    pub const fn matrix(column: Self, columns: u32) -> Self {
        Self(column.0 | (columns - 1) << 7)
    }

    /// A scalar, a vector or a matrix.
    pub const fn is_numeric(self) -> bool {
        self.0 < Self::VOID.0
    }

    pub const fn is_scalar(self) -> bool {
        self.0 < 8
    }

    pub const fn is_vector(self) -> bool {
        self.0 >= 8 && self.0 < 128
    }

    pub const fn is_matrix(self) -> bool {
        self.0 >= 128 && self.is_numeric()
    }

    pub const fn is_float(self) -> bool {
        self.is_numeric() && self.scalar().is_float()
    }

    pub const fn is_int(self) -> bool {
        self.is_numeric() && self.scalar().is_int()
    }

    /// The component of a numeric type.
    pub const fn scalar(self) -> Scalar {
        Scalar::from_imm(self.0 & 7)
    }

    /// The width of a numeric type's component.
    pub const fn bits(self) -> u32 {
        self.scalar().bits()
    }

    /// The components of a vector or of a matrix's column; 1 for a scalar.
    pub const fn lanes(self) -> u32 {
        (self.0 >> 3 & 15) + 1
    }

    pub const fn columns(self) -> u32 {
        (self.0 >> 7 & 3) + 1
    }

    pub const fn column(self) -> Self {
        Self(self.0 & 127)
    }

    /// The same shape with another component.
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self(self.0 & !7 | scalar as u32)
    }

    /// Distinct and small, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

named_enum! {
    /// Where memory lives.
    Space {
        /// One copy for each invocation.
        Private = "private",
        /// Private memory that holds its initialiser for good.
        Constant = "constant",
        Workgroup = "workgroup",
        Uniform = "uniform",
        Storage = "storage",
        PushConstant = "push",
        /// Reached through a 64-bit address.
        Physical = "physical",
        /// Images and samplers.
        Handle = "handle",
        /// These two are accessed only where a variable is not made of [`Varying`](crate::Varying)s.
        Input = "input",
        Output = "output",
        /// Any other that the outside world can see, such as a ray's payload.
        Opaque = "opaque",
        /// What a task shader's workgroup leaves for the mesh shaders that it launches.
        Payload = "payload",
    }
}

/// An array length or a workgroup size.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Length {
    Fixed(u32),
    /// An index into [`Declarations::specs`](crate::Declarations::specs).
    Spec(u32),
    Runtime,
}

impl Length {
    pub const fn fixed(self) -> Option<u32> {
        if let Self::Fixed(length) = self { Some(length) } else { None }
    }
}

/// How the matrices in a struct member lie in memory. A stride of 0 means that no layout was given.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct MatrixLayout {
    pub stride: u32,
    pub row_major: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Member {
    pub ty: Type,
    pub offset: Option<u32>,
    pub matrix: MatrixLayout,
}

/// A type that is not numeric. Offsets and strides count only in memory that has an explicit layout.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeDef {
    Array {
        element: Type,
        length: Length,
        stride: Option<u32>,
    },
    /// `block` marks the outermost struct of a buffer or of an interface.
    Struct {
        members: Vec<Member>,
        block: bool,
    },
    /// `matrix` is handed down from the nearest member, so a pointer to a row-major column knows its stride.
    ///
    /// Pointers are never stored or merged. A physical one is held as an `i64`, and made by `FromAddress`.
    Pointer {
        space: Space,
        pointee: Type,
        matrix: MatrixLayout,
    },
    Image(ImageType),
    Sampler,
    /// An image and a sampler in one descriptor.
    SampledImage(ImageType),
    /// A type that is not modelled, by its id in the [`Origin`](crate::Origin). A pointer to it may pick a `part`.
    Opaque {
        id: u32,
        part: Option<Type>,
    },
}

#[derive(Clone, Default, Debug)]
pub struct Types {
    defs: Vec<TypeDef>,
    summaries: Vec<Summary>,
    known: HashMap<TypeDef, Type>,
}

impl Types {
    pub fn intern(&mut self, def: TypeDef) -> Type {
        if let Some(&ty) = self.known.get(&def) {
            return ty;
        }
        let ty = Type(Type::FIRST_DEFINED + self.defs.len() as u32);
        self.summaries.push(self.summarise(&def));
        self.defs.push(def.clone());
        self.known.insert(def, ty);
        ty
    }

    pub(crate) fn interned_summary(&self, ty: Type) -> Option<Summary> {
        self.summaries.get(ty.0.checked_sub(Type::FIRST_DEFINED)? as usize).copied()
    }

    /// `None` for numeric types and void.
    pub fn def(&self, ty: Type) -> Option<&TypeDef> {
        self.defs.get(ty.0.checked_sub(Type::FIRST_DEFINED)? as usize)
    }

    /// Every interned type, each after those that it is made of.
    pub fn iter(&self) -> impl Iterator<Item = (Type, &TypeDef)> {
        (Type::FIRST_DEFINED..).map(Type).zip(&self.defs)
    }

    pub fn pointer(&mut self, space: Space, pointee: Type) -> Type {
        self.intern(TypeDef::Pointer { space, pointee, matrix: MatrixLayout::default() })
    }

    pub fn pointee(&self, pointer: Type) -> Option<(Space, Type)> {
        match self.def(pointer)? {
            &TypeDef::Pointer { space, pointee, .. } => Some((space, pointee)),
            _ => None,
        }
    }

    /// The number of components, columns, elements or members, where it is fixed.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.def(ty) {
            None if ty.is_vector() => Some(ty.lanes()),
            None if ty.is_matrix() => Some(ty.columns()),
            Some(TypeDef::Array { length, .. }) => length.fixed(),
            Some(TypeDef::Struct { members, .. }) => Some(members.len() as u32),
            _ => None,
        }
    }

    /// The type of a composite's part. Only a struct checks `index`.
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        match self.def(ty) {
            None if ty.is_vector() => Some(Type::of(ty.scalar())),
            None if ty.is_matrix() => Some(ty.column()),
            Some(TypeDef::Array { element, .. }) => Some(*element),
            Some(TypeDef::Opaque { part, .. }) => *part,
            Some(TypeDef::Struct { members, .. }) => members.get(index as usize).map(|member| member.ty),
            _ => None,
        }
    }

    /// The type of a pointer to a part of what `pointer` points at.
    pub fn part_pointer(&mut self, pointer: Type, index: u32) -> Option<Type> {
        let &TypeDef::Pointer { space, pointee, mut matrix } = self.def(pointer)? else { return None };
        let part = self.part(pointee, index)?;
        if part.is_scalar() {
            matrix = MatrixLayout::default();
        } else if let Some(TypeDef::Struct { members, .. }) = self.def(pointee) {
            matrix = members[index as usize].matrix;
        }
        Some(self.intern(TypeDef::Pointer { space, pointee: part, matrix }))
    }
}
