//! gfx12's buffer, flat and image instructions, which take three dwords.

use super::{Packer, WRONG_FIELDS, register_bytes};
use crate::layout::wide::*;
use crate::{Family, Fields, Flags, MemoryFlags, Operand};

impl Packer<'_> {
    pub(super) fn wide(&mut self, code: &mut Vec<u32>) {
        let third = match self.inst.op.family() {
            Family::Mimg => self.wide_image(),
            Family::Mubuf | Family::Mtbuf => self.wide_buffer(),
            _ => self.wide_flat(),
        };
        self.push_both(code);
        code.push(third);
    }

    fn address_and_offset(&mut self, address: Operand, dwords: u8, offset: u32) -> u32 {
        let first_two = std::mem::take(&mut self.word);
        self.vgprs(ADDRESS, address, dwords);
        self.put_signed(OFFSET, offset);
        std::mem::replace(&mut self.word, first_two) as u32
    }

    fn wide_buffer(&mut self) -> u32 {
        let (inst, row, flags) = (self.inst, self.inst.op.row(), self.inst.memory_flags());
        let offset = self.access(&[POLICY, BUFFER_FLAGS]);
        // The format of an untyped access is not read. LLVM and Mesa both write 1.
        match (row.family, inst.fields) {
            (Family::Mtbuf, Fields::Memory { format, .. }) => self.put(FORMAT, format),
            _ => self.put(FORMAT, true),
        }
        self.range(DESCRIPTOR, inst.source(0), 0);
        let scalar = Some(inst.source(2)).filter(|&offset| offset != Operand::ZERO).unwrap_or(Operand::NONE);
        self.operand_or_null(SCALAR, scalar);
        let status = u8::from(flags.contains(MemoryFlags::TFE));
        self.data(inst.source(3), row.src[0].data_dwords(), row.dst[0].data_dwords() + status);
        self.address_and_offset(inst.source(1), flags.buffer_address_dwords(), offset)
    }

    fn wide_flat(&mut self) -> u32 {
        let (inst, row) = (self.inst, self.inst.op.row());
        let (vector, scalar, offset) = (inst.source(0), inst.source(1), self.access(&[POLICY]));
        self.require(row.family != Family::Flat || scalar.is_none(), "it takes no scalar address");
        self.operand_or_null(SCALAR, scalar);
        self.vgprs(STORED, inst.source(2), row.src[0].data_dwords());
        let result_dwords = self.result_dwords(row.dst[0].data_dwords());
        self.vgprs(RESULT, inst.dst[0], result_dwords);
        let vector_dwords = match row.family {
            _ if !inst.op.has(Flags::LOADS | Flags::STORES | Flags::ATOMIC) => 0,
            Family::Scratch => {
                self.put(HAS_VECTOR_ADDRESS, !vector.is_none());
                vector.dwords().min(1)
            }
            _ => inst.op.flat_address_dwords(!scalar.is_none()),
        };
        self.address_and_offset(vector, vector_dwords, offset)
    }

    fn wide_image(&mut self) -> u32 {
        let (inst, op) = (self.inst, self.inst.op);
        let (Fields::Image { dmask, dim, flags }, Some(addresses @ [_, ..])) = (inst.fields, inst.src().get(3..))
        else {
            self.fail(WRONG_FIELDS);
            return 0;
        };
        self.put(DMASK, dmask);
        self.put(DIM, dim);
        self.flags(&[POLICY, if op.goes_through_sampler() { SAMPLE_FLAGS } else { IMAGE_FLAGS }], flags);
        self.range(DESCRIPTOR, inst.source(0), 0);
        if op.has(Flags::SAMPLER) {
            self.range(SAMPLER, inst.source(1), 0);
        }
        let (stored, loaded) = op.image_stored_and_loaded(dmask, flags);
        self.data(inst.source(2), stored, loaded);
        self.check_image_address(dim, flags);
        self.require(addresses.len() <= self.chip.image_addresses(op), "it has too many addresses");
        // There is no sequential form: a lone range is named register by register, as far as there are fields.
        let mut named = [Operand::NONE; 5];
        let registers = addresses.iter().flat_map(|range| (0..range.dwords()).map(|index| range.dword(index)));
        named.iter_mut().take(self.chip.image_addresses(op)).zip(registers).for_each(|(slot, next)| *slot = next);
        self.put(FIFTH_ADDRESS, named[4].code() as u8);
        register_bytes(&named[..4])
    }
}
