//! Splits addresses into a base and a constant, and groups neighbouring loads into chunks.
//!
//! Within straight-line code, loads from one base are narrowed to the components in use, sorted by offset and packed
//! greedily. A chunk is loaded where its first member was.

use super::{Code, Demand, Divergence, Spread};
use crate::codegen::mir::reset;
use crate::intrinsic::{Intrinsic, Memory};
use wavesmith_amdgpu_isa::{Features, MemoryFlags};
use wavesmith_ir::{Class, Flags, Op, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Address {
    pub memory: Memory,
    pub flags: MemoryFlags,
    pub resource: Value,
    pub base: Option<Value>,
    pub offset: u32,
}

impl Address {
    /// The address of a load, store or atomic.
    pub fn of(code: Code, divergence: &Divergence, access: Value, memory: Memory, flags: MemoryFlags) -> Self {
        let args = code.args(access);
        let offset = code.constant(args[2]).expect("a constant offset") as u32;
        let whole = Self { memory, flags, resource: args[0], base: Some(args[1]), offset };
        let inst = &code[args[1]];
        let plus = |bits: u64| offset.wrapping_add(bits as u32);
        match inst.op {
            Op::Const => Self { base: None, offset: plus(inst.bits()), ..whole },
            Op::IAdd | Op::Or => {
                let (base, Some(bits)) = (inst.arg(0), code.constant(inst.arg(1))) else { return whole };
                // The hardware adds an immediate to a VGPR address modulo 2^32, but to a scalar one without wrapping.
                let in_vgpr = divergence[access] != Spread::Scalar && divergence[base] != Spread::Scalar;
                let wrapping_limit = match memory {
                    Memory::Buffer if in_vgpr => 1 << 12,
                    Memory::Lds if !code.chip.has(Features::LDS_OFFSET_BUG) => 1 << 16,
                    _ => 0,
                };
                let folds = match inst.op {
                    Op::Or => code.facts(base).ones & bits as u32 == 0,
                    _ => inst.flags.contains(Flags::NO_WRAP) || bits + u64::from(offset) + 16 <= wrapping_limit,
                };
                if folds { Self { base: Some(base), offset: plus(bits), ..whole } } else { whole }
            }
            _ => whole,
        }
    }

    pub fn has_same_base(&self, other: &Self) -> bool {
        *self == Self { offset: self.offset, ..*other }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub address: Address,
    pub dwords: u8,
    /// The offset of a second run of as many dwords, which LDS can read in the same instruction.
    pub second: Option<u32>,
}

#[derive(Clone, Copy)]
struct Member {
    /// Equal for loads that may share a chunk.
    key: (u32, Value, Value, u32),
    /// Of the first component in use.
    address: Address,
    skipped: u8,
    dwords: u8,
    value: Value,
}

#[derive(Default)]
pub struct LoadPlan {
    pub chunks: Vec<Chunk>,
    /// For each load of whole dwords: its chunk, and where in that its first component would be.
    homes: Vec<(u32, i32)>,
    pending: Vec<Member>,
}

/// Loads further apart than this many instructions are not merged, since the later one's registers would idle.
const WINDOW: u32 = 160;

impl LoadPlan {
    pub fn home(&self, load: Value) -> (usize, i32) {
        let (chunk, position) = self.homes[load.index()];
        (chunk as usize, position)
    }

    pub fn run(&mut self, code: Code, demand: &Demand, divergence: &Divergence) {
        self.chunks.clear();
        reset(&mut self.homes, code.len(), (0, 0));
        let (mut effects, mut span) = (1, 0);
        for (value, inst) in code.iter().filter(|(_, inst)| !matches!(inst.op, Op::Nop | Op::Const | Op::Extract)) {
            span = if self.pending.is_empty() { 0 } else { span + 1 };
            if span > WINDOW || inst.op.class() == Class::Control || inst.op == Op::Terminate {
                self.flush(demand, divergence);
                span = 0;
            }
            effects += u32::from(inst.has_effect());
            let Some(Intrinsic::Load(memory, flags)) = code.intrinsic(value).filter(|_| inst.ty.bits() >= 32) else {
                continue;
            };
            let all = inst.ty.lanes() * inst.ty.bits() / 32;
            let used = u32::from(demand[value].components) & ((1 << all) - 1);
            let (skipped, end) = if used == 0 { (0, all) } else { (used.trailing_zeros(), used.ilog2() + 1) };
            let mut address = Address::of(code, divergence, value, memory, flags);
            address.offset = address.offset.wrapping_add(4 * skipped);
            let epoch = if inst.flags.contains(Flags::READ_ONLY) { 0 } else { effects };
            let key = (inst.imm(), address.resource, address.base.unwrap_or(Value::NONE), epoch);
            self.pending.push(Member { key, address, skipped: skipped as u8, dwords: (end - skipped) as u8, value });
            effects += u32::from(inst.has_effect());
        }
        self.flush(demand, divergence);
    }

    fn flush(&mut self, demand: &Demand, divergence: &Divergence) {
        self.pending.sort_unstable_by_key(|member| (member.key, member.address.offset, member.value));
        for members in self.pending.chunk_by(|a, b| a.key == b.key) {
            let mut rest = members;
            let mut unpaired: Option<usize> = None;
            while let [first, ..] = *rest {
                let (count, dwords) = pack(rest, demand, divergence[first.value] == Spread::Scalar);
                let chunk = Chunk { address: first.address, dwords, second: None };
                let (index, start) = match unpaired.filter(|&index| can_pair(&self.chunks[index], &chunk)) {
                    Some(index) => {
                        self.chunks[index].second = Some(first.address.offset);
                        unpaired = None;
                        (index, i32::from(dwords))
                    }
                    None => {
                        self.chunks.push(chunk);
                        (*unpaired.insert(self.chunks.len() - 1), 0)
                    }
                };
                for member in &rest[..count] {
                    let position = (member.address.offset - first.address.offset) as i32 / 4;
                    self.homes[member.value.index()] = (index as u32, start + position - i32::from(member.skipped));
                }
                rest = &rest[count..];
            }
        }
        self.pending.clear();
    }
}

/// How many of the sorted `members` go into the next chunk, and its size.
fn pack(members: &[Member], demand: &Demand, scalar: bool) -> (usize, u8) {
    let first = &members[0];
    let is_group = |member: &Member| scalar && member.dwords > 1 && demand[member.value].whole;
    let (most, widest_gap) = match first.address.memory {
        _ if scalar => (16, 3),
        Memory::Lds => (4, 0),
        _ => (4, 1),
    };
    if is_group(first)
        && first.address.memory == Memory::Global
        && let Some(count) = descriptors_in_one_load(members, is_group)
    {
        return (count, most as u8);
    }
    let mut dwords = u32::from(first.dwords);
    for (count, member) in members.iter().enumerate().skip(1) {
        let distance = member.address.offset - first.address.offset;
        let (start, end) = (distance / 4, distance / 4 + u32::from(member.dwords));
        // A descriptor must stay aligned, and within one of the power-of-two pieces that are loaded.
        let stays_whole = !(is_group(first) || is_group(member))
            || (member.dwords == first.dwords && start % u32::from(first.dwords) == 0 && start <= dwords);
        if !distance.is_multiple_of(4) || end > most || start > dwords + widest_gap || !stays_whole {
            return (count, dwords as u8);
        }
        dwords = dwords.max(end);
    }
    (members.len(), dwords as u8)
}

/// How many of the sorted `members` lie in the next 16 dwords, if they are descriptors that fill most of those and
/// the table is known to reach that far.
fn descriptors_in_one_load(members: &[Member], is_group: impl Fn(&Member) -> bool) -> Option<usize> {
    let distance = |member: &Member| member.address.offset - members[0].address.offset;
    let end = |member: &Member| distance(member) / 4 + u32::from(member.dwords);
    let inside = &members[..members.iter().take_while(|member| end(member) <= 16).count()];
    let is_worth = inside.len() > 1 && inside.iter().map(|member| u32::from(member.dwords)).sum::<u32>() >= 12;
    let are_aligned = inside.iter().all(|member| is_group(member) && distance(member) % 16 == 0);
    (is_worth && are_aligned && end(members.last()?) >= 16).then_some(inside.len())
}

/// The two-address LDS instructions count dwords in 8 bits each, or steps of 64 dwords.
fn can_pair(first: &Chunk, second: &Chunk) -> bool {
    let (a, b) = (first.address.offset, second.address.offset);
    let fits = (a / 1024 == b / 1024 && (a | b) % 4 == 0) || ((a | b) % 256 == 0 && b < 1 << 16);
    first.address.memory == Memory::Lds && first.dwords == 1 && second.dwords == 1 && fits
}
