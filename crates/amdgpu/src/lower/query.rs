//! Sizes, levels and samples, read from the descriptor. The scalar unit does that without a trip to memory.

use super::Lowering;
use wavesmith_ir::{Dimension, Op, Value};

/// A field of an image descriptor: its dword, lowest bit and width. Extents are stored less one.
type Field = (u32, u32, u32);

const WIDTH_LOW: Field = (1, 30, 2);
const WIDTH_HIGH: Field = (2, 0, 14);
const HEIGHT: Field = (2, 14, 16);
const FIRST_LEVEL: Field = (3, 12, 4);
/// For a multisampled image, the logarithm of the sample count.
const LAST_LEVEL: Field = (3, 16, 4);
/// For an array, the last layer.
const DEPTH: Field = (4, 0, 13);
const FIRST_LAYER: Field = (4, 16, 13);

impl Lowering<'_, '_, '_> {
    pub fn query(&mut self, source: Value, dimension: Dimension, descriptor: Value, level: Option<Value>) -> Value {
        match self.cx.source[source].op {
            Op::QueryLevels => self.span(descriptor, FIRST_LEVEL, LAST_LEVEL),
            Op::QuerySamples => {
                let (one, samples_log2) = (self.b.u32(1), self.field(descriptor, LAST_LEVEL));
                self.op(Op::Shl, one, samples_log2)
            }
            _ if dimension == Dimension::Buffer => self.b.extract(descriptor, 2),
            _ => self.used_parts(source, |this, axis| {
                if !dimension.is_arrayed() || axis + 1 < dimension.extents() {
                    return this.extent(descriptor, dimension, axis, level);
                }
                let layers = this.span(descriptor, FIRST_LAYER, DEPTH);
                this.op(Op::UDiv, layers, if dimension.is_cube() { 6 } else { 1 })
            }),
        }
    }

    fn extent(&mut self, descriptor: Value, dimension: Dimension, axis: u32, level: Option<Value>) -> Value {
        let last = match axis {
            0 if !dimension.is_cube() => {
                let [low, high] = [WIDTH_LOW, WIDTH_HIGH].map(|field| self.field(descriptor, field));
                self.multiply_add(high, 4, low)
            }
            2 => self.field(descriptor, DEPTH),
            _ => self.field(descriptor, HEIGHT),
        };
        let full = self.op(Op::IAdd, last, 1);
        if dimension.is_multisampled() {
            return full;
        }
        let first = self.field(descriptor, FIRST_LEVEL);
        let level = level.map_or(first, |level| self.op(Op::IAdd, first, level));
        let reduced = self.op(Op::LShr, full, level);
        self.op(Op::UMax, reduced, 1)
    }

    fn field(&mut self, descriptor: Value, (dword, offset, bits): Field) -> Value {
        let word = self.b.extract(descriptor, dword);
        self.bit_field(word, offset, bits)
    }

    /// How many there are from the first to the last.
    fn span(&mut self, descriptor: Value, first: Field, last: Field) -> Value {
        let [first, last] = [first, last].map(|field| self.field(descriptor, field));
        let others = self.op(Op::ISub, last, first);
        self.op(Op::IAdd, others, 1)
    }
}
