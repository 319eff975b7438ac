//! gfx12's buffer, flat and image instructions, which take three dwords.

use super::Reader;
use crate::layout::wide::*;
use crate::{Family, Fields, Flags, Inst, MemoryFlags, Op, Operand};

impl Reader<'_> {
    pub(super) fn wide(&mut self, op: Op) -> Inst {
        let third = self.next_dword();
        if op.family() == Family::Mimg {
            return self.wide_image(op, third);
        }
        let (row, offset) = (op.row(), third as i32 >> OFFSET.shift);
        let address = |dwords| self.sized(256 + ADDRESS.get(third.into()), dwords);
        if matches!(row.family, Family::Mubuf | Family::Mtbuf) {
            let flags = self.flags(POLICY) | self.flags(BUFFER_FLAGS);
            let sources = [
                self.sized(self.get(DESCRIPTOR), 4),
                address(flags.buffer_address_dwords()),
                self.sized(self.get(SCALAR), 1),
                self.vgprs(RESULT, row.src[0].data_dwords()),
            ];
            let loaded = row.dst[0].data_dwords() + u8::from(flags.contains(MemoryFlags::TFE));
            let format = if row.family == Family::Mtbuf { self.byte(FORMAT) } else { 0 };
            return Inst::new(op, &self.returned(RESULT, op, flags, loaded), &sources).with(Fields::Memory {
                offset,
                flags,
                format,
            });
        }
        let flags = self.flags(POLICY);
        let fields = Fields::Memory { offset, flags, format: 0 };
        let (scalar, vector_dwords) = match row.family {
            _ if !op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) => return Inst::new(op, &[], &[]).with(fields),
            Family::Flat => (Operand::NONE, 2),
            Family::Scratch => (self.unless_null(SCALAR, 1), self.byte(HAS_VECTOR_ADDRESS)),
            _ => (self.unless_null(SCALAR, 2), op.flat_address_dwords(!self.unless_null(SCALAR, 2).is_none())),
        };
        let sources = [address(vector_dwords), scalar, self.vgprs(STORED, row.src[0].data_dwords())];
        Inst::new(op, &self.returned(RESULT, op, flags, row.dst[0].data_dwords()), &sources).with(fields)
    }

    fn wide_image(&self, op: Op, third: u32) -> Inst {
        let flags = self.flags(POLICY) | self.flags(if op.goes_through_sampler() { SAMPLE_FLAGS } else { IMAGE_FLAGS });
        let (dmask, dim) = (self.byte(DMASK), self.byte(DIM));
        let (stored, loaded) = op.image_stored_and_loaded(dmask, flags);
        let sources = [
            self.sized(self.get(DESCRIPTOR), if flags.contains(MemoryFlags::R128) { 4 } else { 8 }),
            self.sized(self.get(SAMPLER), if op.has(Flags::SAMPLER) { 4 } else { 0 }),
            self.vgprs(RESULT, stored),
        ];
        let mut inst = Inst::new(op, &self.returned(RESULT, op, flags, loaded), &sources);
        let [a, b, c, d] = third.to_le_bytes();
        let registers = [a, b, c, d, self.byte(FIFTH_ADDRESS)];
        inst.push_addresses(&registers[..self.chip.image_addresses(op)], op.image_address_dwords(dim, flags));
        inst.with(Fields::Image { dmask, dim, flags })
    }
}
