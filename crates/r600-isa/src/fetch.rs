//! One fetch instruction, and its 128 bits.

use crate::bits::{Packer, Unpacker, Walk, coded};
use crate::{Chip, FetchForm, FetchOp, Generation, Problem};

/// What a channel of a fetch or an export takes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Select {
    X,
    Y,
    Z,
    W,
    Zero,
    One,
    /// Nothing: a destination keeps its value.
    Masked = 7,
}
coded!(Select: X Y Z W Zero One Masked);

impl Select {
    pub const IN_ORDER: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    pub const fn channel(self) -> Option<usize> {
        if (self as usize) < 4 { Some(self as usize) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct TextureFields {
    pub sampler: u8,
    /// 1 or 2 adds that index register to the sampler's number.
    pub sampler_index: u8,
    /// From Evergreen on: the component of a gather; 1 makes gradients fine, and `LD` read a sample map.
    pub mode: u8,
    /// In sixteenths of a level.
    pub bias: i8,
    /// For each coordinate, whether it runs from 0 to 1 rather than counting texels.
    pub normalized: [bool; 4],
    /// In half texels.
    pub offsets: [i8; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct VertexFields {
    /// What is added to the index: 0 the base vertex, 1 the first instance, 2 nothing.
    pub base: u8,
    /// In bytes.
    pub offset: u16,
    /// The format is the resource's, not that of the next four fields.
    pub uses_resource_format: bool,
    /// The widths of the channels, and whether they are floats: `FMT_*`.
    pub data_format: u8,
    /// 0 normalised, 1 integer, 2 scaled.
    pub number_format: u8,
    pub signed: bool,
    /// Signed normalised numbers have no zero, rather than two ways to say -1.
    pub has_no_zero: bool,
    pub endian_swap: u8,
    pub ignores_stride: bool,
    /// Before Cayman: starts a group of fetches that share one read of `mega_fetch_count + 1` bytes.
    pub mega_fetch: bool,
    pub mega_fetch_count: u8,
}

/// With the format of [`VertexFields`].
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct ScratchFields {
    /// In elements.
    pub base: u16,
    pub array_size: u16,
    /// The dwords of an element, less one.
    pub element_size: u8,
    /// The elements read, less one.
    pub burst: u8,
    pub indexed: bool,
    pub uncached: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Fetch {
    pub op: FetchOp,
    pub resource: u8,
    /// 1 or 2 adds that index register to the resource's number.
    pub resource_index: u8,
    pub source: u8,
    pub source_relative: bool,
    /// Vertex fetches take only the first.
    pub source_select: [Select; 4],
    pub gpr: u8,
    pub relative: bool,
    pub select: [Select; 4],
    pub whole_quad: bool,
    /// Takes the resources of the stage that shares this one's registers.
    pub alternate: bool,
    pub texture: TextureFields,
    pub vertex: VertexFields,
    pub scratch: ScratchFields,
}

impl Fetch {
    pub fn new(op: FetchOp, gpr: u8, source: u8, resource: u8) -> Self {
        Self {
            op,
            resource,
            resource_index: 0,
            source,
            source_relative: false,
            source_select: Select::IN_ORDER,
            gpr,
            relative: false,
            select: Select::IN_ORDER,
            whole_quad: false,
            alternate: false,
            texture: TextureFields::default(),
            vertex: VertexFields::default(),
            scratch: ScratchFields::default(),
        }
    }

    fn walk(&mut self, chip: &Chip, mut opcode: u8, bits: &mut impl Walk) {
        let (form, vertex) = (self.op.form(), &mut self.vertex);
        bits.field(&mut opcode, 0, 5);
        bits.flag(&mut self.whole_quad, 7);
        bits.field(&mut self.source, 16, 7);
        bits.flag(&mut self.source_relative, 23);
        bits.field(&mut self.gpr, 32, 7);
        bits.flag(&mut self.relative, 39);
        bits.each(&mut self.select, 41, 3);
        if form != FetchForm::Texture {
            bits.field(&mut self.source_select[0], 24, 2);
            bits.field(&mut vertex.data_format, 54, 6);
            bits.field(&mut vertex.number_format, 60, 2);
            bits.flag(&mut vertex.signed, 62);
            bits.flag(&mut vertex.has_no_zero, 63);
            bits.field(&mut vertex.endian_swap, 80, 2);
        }
        // A field of no bits takes only zero, so what a chip lacks is refused rather than dropped.
        let if_evergreen = |width| if chip.is_evergreen_or_later() { width } else { 0 };
        match form {
            FetchForm::Vertex => {
                bits.field(&mut vertex.base, 5, 2);
                bits.field(&mut self.resource, 8, 8);
                bits.flag(&mut vertex.uses_resource_format, 53);
                bits.field(&mut vertex.offset, 64, 16);
                bits.flag(&mut vertex.ignores_stride, 82);
                bits.flag(&mut self.alternate, 84);
                bits.field(&mut self.resource_index, 85, if_evergreen(2));
                if chip.generation != Generation::Cayman {
                    bits.field(&mut vertex.mega_fetch_count, 26, 6);
                    bits.flag(&mut vertex.mega_fetch, 83);
                }
            }
            FetchForm::Scratch => {
                let scratch = &mut self.scratch;
                bits.field(&mut scratch.element_size, 5, 2);
                bits.flag(&mut scratch.uncached, 11);
                bits.flag(&mut scratch.indexed, 12);
                bits.field(&mut self.source_select[1], 13, 2);
                bits.field(&mut scratch.burst, 26, 4);
                bits.field(&mut scratch.base, 64, 13);
                bits.field(&mut scratch.array_size, 84, 12);
            }
            FetchForm::Texture => {
                let texture = &mut self.texture;
                bits.field(&mut texture.mode, 5, if_evergreen(2));
                bits.field(&mut self.resource, 8, 8);
                bits.flag(&mut self.alternate, 24);
                bits.field(&mut self.resource_index, 25, if_evergreen(2));
                bits.field(&mut texture.sampler_index, 27, if_evergreen(2));
                bits.signed(&mut texture.bias, 53, 7);
                bits.each(&mut texture.normalized, 60, 1);
                texture.offsets.iter_mut().zip([64, 69, 74]).for_each(|(offset, low)| bits.signed(offset, low, 5));
                bits.field(&mut texture.sampler, 79, 5);
                bits.each(&mut self.source_select, 84, 3);
            }
        }
    }

    pub(crate) fn encode(mut self, chip: &Chip) -> Result<[u64; 2], Problem> {
        let mut packer = Packer::default();
        self.walk(chip, self.op.opcode(chip.generation).ok_or(Problem::UnknownOpcode)?, &mut packer);
        packer.finish().map(|bits| [bits as u64, (bits >> 64) as u64])
    }

    pub(crate) fn decode(chip: &Chip, [low, high]: [u64; 2]) -> Result<Self, Problem> {
        let opcode = low as u8 & 31;
        let op = FetchOp::ALL.iter().find(|op| op.opcode(chip.generation) == Some(opcode));
        let mut fetch = Self::new(*op.ok_or(Problem::UnknownOpcode)?, 0, 0, 0);
        let mut unpacker = Unpacker::new(u128::from(high) << 64 | u128::from(low));
        fetch.walk(chip, opcode, &mut unpacker);
        unpacker.finish().map(|()| fetch)
    }
}
