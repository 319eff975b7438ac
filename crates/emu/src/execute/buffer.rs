//! Buffer descriptors, with their bounds checks and swizzling, and the untyped buffer instructions.

use wavesmith_amdgpu_isa::{Fields, Inst, MemoryFlags, Op, Operand};

use super::source::{Kind, Scalar};
use super::transfer::{Place, Transfer};
use super::{Action, action, nothing, vgpr};
use crate::descriptor::buffer_format;
use crate::{Generation, Wave};

/// The addressing of one run of a buffer instruction.
#[derive(Clone, Copy)]
pub struct BufferAccess {
    pub descriptor: [u32; 4],
    /// The size of the elements that are interleaved between indices, if the buffer is swizzled.
    element: Option<u32>,
    is_unbound: bool,
    generation: Generation,
    /// The first of two VGPRs that hold an address, before gfx8.
    address_vgprs: Option<usize>,
    index_vgpr: Option<usize>,
    offset_vgpr: Option<usize>,
    scalar_offset: u32,
    constant_offset: u32,
}

/// A lane's record, and its offset in bytes.
#[derive(Clone, Copy)]
struct Position {
    index: u32,
    offset: u32,
    /// What the address VGPRs add to the base.
    address: u64,
}

/// The address in a descriptor's first 48 bits, and its stride.
pub(super) fn base_and_stride(descriptor: [u32; 4]) -> (u64, u64) {
    (u64::from(descriptor[0]) | u64::from(descriptor[1] & 0xffff) << 32, (descriptor[1] >> 16 & 0x3fff).into())
}

impl BufferAccess {
    pub fn new(wave: &Wave, inst: &Inst) -> Self {
        let (offset, flags) = match inst.fields {
            Fields::Memory { offset, flags, .. } => (offset, flags),
            _ => (0, MemoryFlags::empty()),
        };
        let descriptor: [u32; 4] = wave.sgpr_range(inst.source(0).code().into());
        let generation = wave.setup.generation;
        let element = match descriptor[1] >> 30 {
            swizzle if generation >= Generation::Gfx11 => (swizzle > 0).then_some(2 << swizzle),
            swizzle if generation >= Generation::Gfx9 => (swizzle >= 2).then_some(4),
            swizzle => (swizzle >= 2).then_some(2 << (descriptor[3] >> 19 & 3)),
        };
        let has_index = flags.contains(MemoryFlags::IDXEN);
        let address = vgpr(inst.source(1));
        let has_format = inst.op.row().name.starts_with("tbuffer") || buffer_format(generation, descriptor[3]) != 0;
        Self {
            descriptor,
            // With no index there is nothing to interleave. Mesa counts on this: it leaves the upper bits of a
            // sign-extended address, the swizzle bits among them, in the descriptor of a shader's constants.
            element: element.filter(|_| has_index || adds_lane(descriptor)),
            is_unbound: !has_format && !adds_lane(descriptor) || descriptor[3] >> 30 != 0,
            generation,
            address_vgprs: address.filter(|_| flags.contains(MemoryFlags::ADDR64)),
            index_vgpr: address.filter(|_| has_index),
            offset_vgpr: address.filter(|_| flags.contains(MemoryFlags::OFFEN)).map(|v| v + usize::from(has_index)),
            scalar_offset: Scalar::new(inst.source(2), Kind::B32, 0).map_or(0, |offset| offset.read(wave) as u32),
            constant_offset: offset as u32,
        }
    }

    /// The address of `bytes` bytes at `byte_offset` within a lane's access. `None` if they are out of bounds.
    pub fn address(&self, wave: &Wave, lane: usize, byte_offset: u32, bytes: u32) -> Option<u64> {
        self.address_of(self.position(wave, lane).plus(byte_offset), bytes)
    }

    #[inline]
    fn position(&self, wave: &Wave, lane: usize) -> Position {
        let read = |register: Option<usize>| register.map_or(0, |register| wave.vgprs[register][lane]);
        Position {
            index: read(self.index_vgpr).wrapping_add(if adds_lane(self.descriptor) { lane as u32 } else { 0 }),
            offset: read(self.offset_vgpr).wrapping_add(self.constant_offset),
            address: u64::from(read(self.address_vgprs)) | u64::from(read(self.address_vgprs.map(|low| low + 1))) << 32,
        }
    }

    #[inline]
    fn address_of(&self, position: Position, bytes: u32) -> Option<u64> {
        let (base, stride) = base_and_stride(self.descriptor);
        let [index, offset, records, scalar_offset] =
            [position.index, position.offset, self.descriptor[2], self.scalar_offset].map(u64::from);
        let end = offset + u64::from(bytes);
        let is_inside = match self.descriptor[3] >> 28 & 3 {
            // GCN picks its check by itself, and leaves the scalar offset out of it.
            _ if self.generation.is_gcn() => match self.index_vgpr {
                _ if self.address_vgprs.is_some() => true,
                None if adds_lane(self.descriptor) => true,
                Some(_) if stride != 0 && self.generation != Generation::Gfx8 => index < records,
                _ => index * stride + end <= records,
            },
            1 => index < records,
            2 => records != 0,
            3 if self.element.is_none() || stride == 0 => end + scalar_offset <= records,
            _ => index < records && end <= stride,
        };
        let within = match self.element.map(u64::from) {
            None => index * stride + offset,
            Some(element) => {
                let group = 8 << (self.descriptor[3] >> 21 & 3);
                (index / group * stride + offset / element * element) * group
                    + index % group * element
                    + offset % element
            }
        };
        (is_inside && !self.is_unbound)
            .then_some((base + scalar_offset + within).wrapping_add(position.address) % (1 << 48))
    }

    #[inline]
    fn place(&self, position: Position, bytes: u32) -> Place {
        // Before gfx9 an access runs on from its first element into those of other lanes.
        let is_split = self.generation >= Generation::Gfx9;
        if is_split && self.element.is_some_and(|element| position.offset % element + bytes > element) {
            return Place::Scattered;
        }
        match self.address_of(position, bytes) {
            Some(address) => Place::Address(address),
            // Each dword is checked on its own.
            None if bytes > 4 => Place::Scattered,
            None => Place::Nowhere,
        }
    }
}

impl Position {
    fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

fn adds_lane(descriptor: [u32; 4]) -> bool {
    descriptor[3] & 1 << 23 != 0
}

pub(super) fn prepare(inst: &Inst) -> Option<Action> {
    if matches!(inst.op, Op::buffer_gl0_inv | Op::buffer_gl1_inv | Op::buffer_wbinvl1 | Op::buffer_wbinvl1_vol) {
        return nothing();
    }
    if matches!(inst.fields, Fields::Memory { flags, .. } if flags.contains(MemoryFlags::TFE)) {
        return None;
    }
    let transfer = Transfer::new(inst, inst.source(3), Operand::NONE)?;
    let inst = *inst;
    action(move |cx| {
        let access = &BufferAccess::new(cx.wave, &inst);
        cx.wave.active_lanes().try_for_each(|lane| {
            let position = access.position(cx.wave, lane);
            transfer.run(cx, lane, |offset, bytes| access.place(position.plus(offset), bytes))
        })
    })
}
