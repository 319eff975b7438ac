//! The contract between lowering and code generation: the hardware's own operations, as IR instructions.
//!
//! Besides these and control flow, lowered code holds only:
//!
//! - For any scalar: `Const`, `Undef`, `Select`, `Bitcast`. For vectors of 32-bit values: `Construct`, `Extract`.
//! - For `bool`: `And`, `Or`, `Xor`, `Not`, `Terminate`, `Demote`, `IsHelper`.
//! - For `i8` and `i16`: `Truncate` from `i32`, and `ZeroExtend` and `SignExtend` to it. The upper bits of their
//!   registers are junk.
//! - For `i32`: arithmetic but division, logic, shifts, comparisons, minima, maxima, `BitCount`, `BitReverse`,
//!   `FindLsb`, and the bit extracts with a count below 32.
//! - For `i64`: `IAdd`, `ISub`, shifts, comparisons, `Join`, `HighHalf`, `Truncate` to `i32`.
//! - For floats: each primitive that is one instruction, meaning just what that instruction does. Not `FDiv`, `Sin`,
//!   `Cos` or `FConvertToZero`, nor `Ldexp` and `FrexpExponent` for `f16`.
//! - Conversions between `f32` and the other floats, and between `i32` and `f32` or `f64`.
//! - On up to 32 bits, but not `bool`: `Broadcast`, `BroadcastFirst`, `Shuffle`. On `i32`, `f16` and `f32`: `Reduce`,
//!   `Derivative`.

use hashbrown::HashMap;
use wavesmith_amdgpu_isa::{Chip, Features, MemoryFlags, Op as MachineOp};
use wavesmith_ir::AtomicOp;

/// Each says which of the IR's four target operations carries it, and what its operands are.
/// An operand that must be in scalar registers is read from the first active lane if it is not there.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Intrinsic {
    /// Pure: 32 bits that are in a register at launch.
    Argument(Argument),
    /// Pure: one instruction, with the IR's operands as its sources. `scalar` does the same on the scalar unit.
    /// A `bool` operand or result is a lane mask. Of two results only the first is kept.
    /// `neg` is the modifier of that name, with which a mixed dot product marks its signed sources.
    Alu { vector: MachineOp, scalar: Option<MachineOp>, clamp: bool, neg: u8 },

    /// Read: `(resource, offset, constant offset)`; see [`Memory`]. Gives 1 to 16 dwords (at most 4 unless it is
    /// read-only with uniform operands), or an 8- or 16-bit scalar. The code generator narrows and merges loads,
    /// and picks the scalar unit for `READ_ONLY` ones.
    Load(Memory, MemoryFlags),
    /// Effect: `(resource, offset, constant offset, data)`, of at most 4 dwords. Neighbours are merged.
    Store(Memory, MemoryFlags),
    /// Effect: `(resource, offset, constant offset, data, [comparator])`, on 32 or 64 bits. Not `Load` or `Store`,
    /// nor an operation that the chip lacks.
    Atomic(Memory, AtomicOp),
    /// Read or effect: `(descriptor, index, offset, scalar offset, [data])`, as one instruction, with `Undef` for
    /// an index or offset that is not used. An atomic returns the old value if its type is not void; the data of
    /// a compare-and-swap is the whole register range.
    Buffer { op: MachineOp, offset: u16, format: u8, flags: MemoryFlags },
    /// Pure, read, lanes (if it needs derivatives) or effect: `(descriptor, sampler, data, addresses...)`, with `Undef`
    /// for no sampler or data. Gives a component for each bit of `dmask`; atomics are as for `Buffer`.
    Image { op: MachineOp, dim: u8, dmask: u8, flags: MemoryFlags },

    /// Pure: `(primitive mask, i, j)`, giving an `f32`.
    Interpolate { attribute: u8, channel: u8 },
    /// Pure: `(primitive mask)`, giving the 32 bits of the provoking vertex.
    FlatInput { attribute: u8, channel: u8 },
    /// Effect: four values, `Undef` where off, and `[row]`: which wave's worth of a mesh shader's outputs they are.
    Export { target: u8, enable: u8, compressed: bool, done: bool, valid_mask: bool },

    /// Lanes: `(bool)`, giving an integer as wide as the wave, with zeros for inactive lanes.
    Ballot,
    /// Pure: `(uniform integer as wide as the wave)`, giving each lane its bit.
    InverseBallot,
    /// Lanes: `(value of up to 32 bits)`, from the lane that a DPP control names; 0 if there is none.
    Dpp(u16),
    /// Lanes: `(value of up to 32 bits)`, from the lane that a `ds_swizzle_b32` pattern names.
    Swizzle(u16),
    /// Lanes: `(value of up to 32 bits)`, from the same place in the other half of a wave64.
    OtherHalf,

    /// Lanes: one WMMA instruction. Its operands are the lane's part of each of the three matrices in turn, as floats or
    /// as words of integers. It gives a component for each register.
    MultiplyMatrices { op: MachineOp, clamp: bool, neg: u8 },

    /// Effect: turns every lane of the wave on. Only outside all constructs, before anything that differs by lane.
    EnableAllLanes,
    /// Effect: `([value for M0])`. An instruction with no operands but an immediate, if its family has one: a wait,
    /// a barrier, a cache invalidation, a message. No access to writable memory, and no export, moves across it.
    Control { op: MachineOp, imm: u16 },
}

/// The first export target of each kind.
pub mod target {
    pub const COLOR: u8 = 0;
    pub const DEPTH: u8 = 8;
    pub const NULL: u8 = 9;
    pub const POSITION: u8 = 12;
    pub const PRIMITIVE: u8 = 20;
    pub const DUAL_SOURCE: u8 = 21;
    pub const PARAMETER: u8 = 32;
}

/// A launch register, which the ABI names and later places.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Argument {
    pub id: u16,
    /// A VGPR, and so different in each lane.
    pub vector: bool,
}

/// Where an access goes. Its offset is an unsigned `i32`, and its constant offset a `Const` whose sum with the
/// offset does not wrap in a valid access. Accesses of a dword or more are dword-aligned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Memory {
    /// The resource is a raw buffer descriptor.
    Buffer,
    /// The resource is an `i64` address.
    Global,
    /// The resource is `Undef`.
    Lds,
    /// The resource is `Undef`.
    Scratch,
}

/// The last dword of a raw buffer descriptor: channels in order, the format `32_FLOAT`, and bounds checked on the byte
/// offset alone.
pub const fn raw_buffer_kind(chip: &Chip) -> u32 {
    let format = if chip.has(Features::UNIFIED_FORMATS) { 22 << 12 | 3 << 28 } else { 7 << 12 | 4 << 15 };
    0xfac | format | (chip.has(Features::RESOURCE_LEVEL) as u32) << 24
}

/// Gives each intrinsic the number that is its instruction's immediate.
#[derive(Default)]
pub struct Intrinsics {
    list: Vec<Intrinsic>,
    numbers: HashMap<Intrinsic, u32>,
}

impl Intrinsics {
    pub fn number(&mut self, intrinsic: Intrinsic) -> u32 {
        *self.numbers.entry(intrinsic).or_insert_with(|| {
            self.list.push(intrinsic);
            self.list.len() as u32 - 1
        })
    }

    pub fn get(&self, number: u32) -> Intrinsic {
        self.list[number as usize]
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.numbers.clear();
    }
}
