//! Sizes, levels and samples, read from the descriptor. The scalar unit does that without a trip to memory.

use super::Lowering;
use wavesmith_amdgpu_isa::Features;
use wavesmith_ir::{Dimension, Op, Value};

/// A field of an image descriptor: its dword, lowest bit and width. Extents are stored less one.
type Field = (u32, u32, u32);

struct Fields {
    /// The lowest bits, where they lie apart, and the others.
    width: (Option<Field>, Field),
    height: Field,
    depth: Field,
    /// The first and the last.
    levels: [Field; 2],
    layers: [Field; 2],
    samples_log2: Field,
}

const GFX6: Fields = Fields {
    width: (None, (2, 0, 14)),
    height: (2, 14, 14),
    depth: (4, 0, 13),
    levels: [(3, 12, 4), (3, 16, 4)],
    layers: [(5, 0, 13), (5, 13, 13)],
    samples_log2: (3, 16, 4),
};
const GFX9: Fields = Fields { layers: [(5, 0, 13), GFX6.depth], ..GFX6 };
const GFX10: Fields =
    Fields { width: (Some((1, 30, 2)), (2, 0, 14)), height: (2, 14, 16), layers: [(4, 16, 13), GFX6.depth], ..GFX6 };
const GFX12: Fields = Fields {
    depth: (4, 0, 14),
    levels: [(1, 25, 5), (3, 15, 5)],
    layers: [(4, 16, 14), (4, 0, 14)],
    samples_log2: (1, 12, 5),
    ..GFX10
};

const STRIDE: Field = (1, 16, 14);

impl Lowering<'_, '_, '_> {
    fn fields(&self) -> &'static Fields {
        match self.cx.chip {
            chip if chip.has(Features::WIDE_IMAGES) => &GFX12,
            chip if chip.has(Features::UNIFIED_FORMATS) => &GFX10,
            chip if chip.has(Features::LAST_LAYER_FIELD) => &GFX6,
            _ => &GFX9,
        }
    }

    pub fn query(&mut self, source: Value, dimension: Dimension, descriptor: Value, level: Option<Value>) -> Value {
        match self.cx.source[source].op {
            Op::QueryLevels => self.span(descriptor, self.fields().levels),
            Op::QuerySamples => {
                let (one, samples_log2) = (self.b.u32(1), self.field(descriptor, self.fields().samples_log2));
                self.op(Op::Shl, one, samples_log2)
            }
            _ if dimension == Dimension::Buffer && self.has(Features::RECORDS_IN_BYTES) => {
                let (bytes, stride) = (self.b.extract(descriptor, 2), self.field(descriptor, STRIDE));
                let stride = self.op(Op::UMax, stride, 1);
                self.divide(Op::UDiv, bytes, stride)
            }
            _ if dimension == Dimension::Buffer => self.b.extract(descriptor, 2),
            _ => self.used_parts(source, |this, axis| {
                if !dimension.is_arrayed() || axis + 1 < dimension.extents() {
                    return this.extent(descriptor, dimension, axis, level);
                }
                let layers = this.span(descriptor, this.fields().layers);
                this.op(Op::UDiv, layers, if dimension.is_cube() { 6 } else { 1 })
            }),
        }
    }

    pub fn extent(&mut self, descriptor: Value, dimension: Dimension, axis: u32, level: Option<Value>) -> Value {
        let last = match axis {
            0 if !dimension.is_cube() => {
                let (low, high) = self.fields().width;
                let (low, high) = (low.map(|low| self.field(descriptor, low)), self.field(descriptor, high));
                low.map_or(high, |low| self.multiply_add(high, 4, low))
            }
            2 => self.field(descriptor, self.fields().depth),
            _ => self.field(descriptor, self.fields().height),
        };
        let full = self.op(Op::IAdd, last, 1);
        if dimension.is_multisampled() {
            return full;
        }
        let first = self.field(descriptor, self.fields().levels[0]);
        let level = level.map_or(first, |level| self.op(Op::IAdd, first, level));
        let reduced = self.op(Op::LShr, full, level);
        self.op(Op::UMax, reduced, 1)
    }

    fn field(&mut self, descriptor: Value, (dword, offset, bits): Field) -> Value {
        let word = self.b.extract(descriptor, dword);
        self.bit_field(word, offset, bits)
    }

    /// How many there are from the first to the last.
    fn span(&mut self, descriptor: Value, ends: [Field; 2]) -> Value {
        let [first, last] = ends.map(|field| self.field(descriptor, field));
        let others = self.op(Op::ISub, last, first);
        self.op(Op::IAdd, others, 1)
    }
}
