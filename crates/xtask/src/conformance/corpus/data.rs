//! Seeded contents for buffers and images, of the types that the shader declares.

use wavesmith::ir::{Length, MatrixLayout, Scalar, Type, TypeDef, Types, eval};
use wavesmith_emu::format::Format;

/// What a runtime array adds to its buffer.
const RUNTIME_BYTES: u32 = 1 << 15;

/// A kind of input. No one kind takes every shader far, since integers may be sizes, indices, flags or packed data.
#[derive(Clone, Copy)]
pub struct Style {
    /// For integers that steer a shader: those in uniforms, push constants, attributes and images.
    parameters: &'static [u64],
    /// For the 32-bit integers in storage buffers. If there are none, any value will do.
    payload: &'static [u64],
    /// The least and the greatest float.
    floats: [f64; 2],
    /// Attributes belong to instances of a few vertices.
    pub is_instanced: bool,
    /// The words of an [untyped](is_untyped) uniform buffer are floats.
    pub float_words: bool,
}

const SMALL: &[u64] = &[0, 1, 2, 3, 4, 5, 6, 7];

pub const STYLES: [Style; 9] = [
    Style { parameters: &[0, 1, 2, 3], payload: SMALL, floats: [0.05, 1.0], is_instanced: false, float_words: true },
    Style { parameters: &[1], payload: &[], floats: [-1.0, 1.0], is_instanced: true, float_words: true },
    Style { parameters: &[0, 1], payload: &[0, 1, 2], floats: [-1.0, 1.0], is_instanced: false, float_words: true },
    Style {
        parameters: &[1, 2, 4, 8, 16],
        payload: SMALL,
        floats: [0.05, 1.0],
        is_instanced: true,
        float_words: false,
    },
    Style { parameters: &[16], payload: &[], floats: [0.05, 1.0], is_instanced: false, float_words: false },
    Style { parameters: &[0, 1, 32, 64], payload: &[], floats: [-1.0, 1.0], is_instanced: false, float_words: true },
    Style { parameters: &[1, 256], payload: SMALL, floats: [-1.0, 3.0], is_instanced: false, float_words: true },
    Style {
        parameters: &[0],
        payload: &[0, 0, 1, 17, 0x3f00_0000],
        floats: [0.05, 1.0],
        is_instanced: true,
        float_words: false,
    },
    Style { parameters: &[0, 1, 2], payload: &[1], floats: [1.0, 2.5], is_instanced: false, float_words: false },
];

/// A scalar in a buffer.
#[derive(Clone, Copy)]
pub struct Cell {
    pub offset: u32,
    pub ty: Scalar,
    /// Whether it is on the diagonal, if it is in a matrix.
    on_diagonal: Option<bool>,
}

/// The scalars of a block, by offset. Each byte of padding is one too.
pub fn cells(types: &Types, block: Type) -> Vec<Cell> {
    let mut declared = Vec::new();
    visit(types, block, 0, MatrixLayout::default(), &mut declared);
    declared.sort_by_key(|cell| cell.offset);
    let (mut cells, mut end) = (Vec::new(), 0);
    for cell in declared {
        cells.extend((end..cell.offset).map(|offset| Cell { offset, ty: Scalar::I8, on_diagonal: None }));
        cells.push(cell);
        end = cell.offset + cell.ty.bytes();
    }
    cells.extend((end..end.next_multiple_of(16)).map(|offset| Cell { offset, ty: Scalar::I8, on_diagonal: None }));
    cells
}

/// Whether a block is one array of integer vectors, which is how Tint declares every uniform buffer.
pub fn is_untyped(types: &Types, block: Type) -> bool {
    let element = types.part(block, 0).and_then(|array| types.part(array, 0));
    types.part_count(block) == Some(1) && element == Some(Type::vector(Scalar::I32, 4))
}

fn visit(types: &Types, ty: Type, start: u32, matrix: MatrixLayout, cells: &mut Vec<Cell>) {
    match types.def(ty) {
        Some(&TypeDef::Array { element, length, stride: Some(stride) }) => {
            let count = if let Length::Fixed(count) = length { count } else { (RUNTIME_BYTES / stride).max(1) };
            (0..count).for_each(|index| visit(types, element, start + index * stride, matrix, cells));
        }
        Some(TypeDef::Struct { members, .. }) => {
            for member in members {
                visit(types, member.ty, start + member.offset.unwrap_or(0), member.matrix, cells);
            }
        }
        Some(_) => {}
        None => {
            for (column, row) in (0..ty.columns()).flat_map(|column| (0..ty.lanes()).map(move |row| (column, row))) {
                let (major, minor) = if ty.is_matrix() && matrix.row_major { (row, column) } else { (column, row) };
                let offset = start + major * matrix.stride + minor * ty.scalar().bytes();
                cells.push(Cell { offset, ty: ty.scalar(), on_diagonal: ty.is_matrix().then_some(row == column) });
            }
        }
    }
}

pub struct Source {
    pub random: fastrand::Rng,
    pub style: Style,
    /// What 64-bit parameters point at, if the shader has physical pointers.
    pub pointee: Option<u64>,
}

impl Source {
    fn float(&mut self) -> f64 {
        let [least, greatest] = self.style.floats;
        least + self.random.f64() * (greatest - least)
    }

    fn integer(&mut self, choices: &[u64]) -> u64 {
        self.random.choice(choices).copied().unwrap_or_else(|| self.random.u64(..))
    }

    pub fn buffer(&mut self, cells: &[Cell], is_storage: bool) -> Vec<u8> {
        let mut bytes = vec![0; cells.last().map_or(16, |last| last.offset + last.ty.bytes()) as usize];
        for &Cell { offset, ty, on_diagonal } in cells {
            let bits = match (on_diagonal, self.pointee) {
                // Matrices are near the identity, so that what they transform stays in view.
                (Some(on), _) => eval::from_f64(ty, f64::from(u8::from(on)) + (self.random.f64() - 0.5) * 0.4),
                _ if ty.is_float() => eval::from_f64(ty, self.float()),
                (_, Some(address)) if ty == Scalar::I64 && !is_storage => address,
                _ if !is_storage => self.integer(self.style.parameters),
                _ if ty.bits() < 32 => self.random.u64(..),
                _ => self.integer(self.style.payload),
            };
            bytes[offset as usize..][..ty.bytes() as usize].copy_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        bytes
    }

    /// Texels or attributes.
    pub fn elements(&mut self, format: Format, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count * format.bytes()];
        for element in bytes.chunks_mut(format.bytes()) {
            let channel = |()| match format.is_integer() {
                true => self.integer(self.style.parameters) as u32,
                false => (self.float() as f32).to_bits(),
            };
            format.encode([(); 4].map(channel), element);
        }
        bytes
    }
}
