//! Loads, stores and atomics on buffers, global memory, LDS and scratch.

use super::Selector;
use super::operands::Derived;
use crate::codegen::analysis::{Address, Chunk};
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use crate::intrinsic::Memory;
use wavesmith_amdgpu_isa::{Features, Fields, Flags as MachineFlags, MemoryFlags, Op as M};
use wavesmith_ir::{AtomicOp, Flags, Op, Value};

/// One dword of a store that waits for its neighbours.
#[derive(Clone, Copy)]
pub struct PendingStore {
    address: Address,
    data: Place,
    source: Value,
}

/// A 16-bit store that waits for the other half of its dword.
#[derive(Clone, Copy)]
pub struct PendingHalf {
    address: Address,
    store: Value,
}

/// By memory, then for 1 to 4 dwords, a byte, a short, a signed byte and a signed short.
#[rustfmt::skip]
const LOADS: [[M; 8]; 4] = [
    [M::buffer_load_b32, M::buffer_load_b64, M::buffer_load_b96, M::buffer_load_b128,
     M::buffer_load_u8, M::buffer_load_u16, M::buffer_load_i8, M::buffer_load_i16],
    [M::global_load_b32, M::global_load_b64, M::global_load_b96, M::global_load_b128,
     M::global_load_u8, M::global_load_u16, M::global_load_i8, M::global_load_i16],
    [M::ds_load_b32, M::ds_load_b64, M::ds_load_b96, M::ds_load_b128,
     M::ds_load_u8, M::ds_load_u16, M::ds_load_i8, M::ds_load_i16],
    [M::scratch_load_b32, M::scratch_load_b64, M::scratch_load_b96, M::scratch_load_b128,
     M::scratch_load_u8, M::scratch_load_u16, M::scratch_load_i8, M::scratch_load_i16],
];

#[rustfmt::skip]
const STORES: [[M; 6]; 4] = [
    [M::buffer_store_b32, M::buffer_store_b64, M::buffer_store_b96, M::buffer_store_b128,
     M::buffer_store_b8, M::buffer_store_b16],
    [M::global_store_b32, M::global_store_b64, M::global_store_b96, M::global_store_b128,
     M::global_store_b8, M::global_store_b16],
    [M::ds_store_b32, M::ds_store_b64, M::ds_store_b96, M::ds_store_b128,
     M::ds_store_b8, M::ds_store_b16],
    [M::scratch_store_b32, M::scratch_store_b64, M::scratch_store_b96, M::scratch_store_b128,
     M::scratch_store_b8, M::scratch_store_b16],
];

/// For a buffer and for global memory, then by the logarithm of the dword count.
const SCALAR_LOADS: [[M; 5]; 2] = [
    [M::s_buffer_load_b32, M::s_buffer_load_b64, M::s_buffer_load_b128, M::s_buffer_load_b256, M::s_buffer_load_b512],
    [M::s_load_b32, M::s_load_b64, M::s_load_b128, M::s_load_b256, M::s_load_b512],
];

/// How many stores may wait for their neighbours.
const MAX_PENDING_DWORDS: usize = 16;

/// An access's address operands, to which its data is added.
struct Operands {
    places: [Place; 5],
    count: usize,
    fields: Fields,
}

impl Operands {
    fn new(places: &[Place], fields: Fields) -> Self {
        Self { places: [Place::NONE; 5], count: 0, fields }.with(places)
    }

    fn with(mut self, places: &[Place]) -> Self {
        self.places[self.count..][..places.len()].copy_from_slice(places);
        self.count += places.len();
        self
    }

    fn uses(&self) -> &[Place] {
        &self.places[..self.count]
    }
}

impl Address {
    /// For a 16-bit access: that of the lower half of its dword.
    fn dword(self) -> Self {
        Self { offset: self.offset & !2, ..self }
    }

    fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Selector<'_> {
    fn address(&self, access: Value, memory: Memory, flags: MemoryFlags) -> Address {
        Address::of(self.code, &self.analysis.divergence, access, memory, flags)
    }

    /// An address's base, plus the part of its offset that the instruction has no room for.
    fn base_plus(&mut self, base: Option<Value>, excess: u32) -> Place {
        let Some(base) = base.map(|base| self.place(base)) else { return Place::Const(excess.into()) };
        if excess == 0 {
            return base;
        }
        self.reuse(base, Derived::Plus(excess), |this| {
            let bank = base.bank().unwrap_or(Bank::Scalar);
            this.binary(Op::IAdd, bank, base, Place::Const(excess.into())).expect("an addition")
        })
    }

    /// An SGPR, or the inline zero.
    pub(super) fn scalar_offset(&mut self, place: Place) -> Place {
        if matches!(place, Place::Const(0..=64)) { place } else { self.move_to(place, 1, Bank::Scalar) }
    }

    fn operands(&mut self, op: M, address: Address) -> Operands {
        let room = *self.chip.offset_range(op).end() as u32;
        let (offset, excess) = (address.offset & room, address.offset & !room);
        let fields = |flags| Fields::Memory { offset: offset as i32, flags: address.flags | flags, format: 0 };
        let plain = fields(MemoryFlags::empty());
        if op.family() == wavesmith_amdgpu_isa::Family::Smem {
            // The oldest chips count the field in dwords, so it cannot hold what a misaligned member gives.
            let needs_register = address.base.is_some() || excess != 0 || offset % 4 != 0;
            let takes_one = !self.chip.has(Features::TWO_SCALAR_OFFSETS) && needs_register;
            let (offset, excess) = if takes_one { (0, address.offset) } else { (offset, excess) };
            let register = match self.base_plus(address.base, excess) {
                Place::Const(0) => Place::NONE,
                place => self.move_to(place, 1, Bank::Scalar),
            };
            let fields = Fields::Memory { offset: offset as i32, flags: MemoryFlags::empty(), format: 0 };
            return Operands::new(&[self.scalar(address.resource), register], fields);
        }
        match address.memory {
            Memory::Buffer => {
                let descriptor = self.scalar(address.resource);
                if !self.chip.has(Features::BOUNDED_SCALAR_OFFSET) && (address.base.is_some() || excess != 0) {
                    let whole = self.base_plus(address.base, excess);
                    let places = [descriptor, self.move_to(whole, 1, Bank::Vector), Place::Const(0)];
                    return Operands::new(&places, fields(MemoryFlags::OFFEN));
                }
                let in_vgpr = address.base.filter(|&base| !self.is_scalar(base));
                let rest = self.base_plus(address.base.filter(|_| in_vgpr.is_none()), excess);
                let rest = self.scalar_offset(rest);
                match in_vgpr {
                    Some(base) => Operands::new(&[descriptor, self.vector(base), rest], fields(MemoryFlags::OFFEN)),
                    None => Operands::new(&[descriptor, Place::NONE, rest], plain),
                }
            }
            Memory::Global => {
                let base = self.base_plus(address.base, excess);
                if self.is_scalar(address.resource) {
                    return Operands::new(&[self.move_to(base, 1, Bank::Vector), self.scalar(address.resource)], plain);
                }
                let pointer = if base == Place::Const(0) {
                    self.vector(address.resource)
                } else {
                    let [low, high] = [0, 1].map(|half| self.slice(address.resource, half, 1));
                    self.wide_sum(false, Bank::Vector, [[low, base], [high, Place::Const(0)]])
                };
                Operands::new(&[pointer, Place::NONE], plain)
            }
            Memory::Lds => self.lds_operands(address.base, excess, offset as u16),
            Memory::Scratch => match self.base_plus(address.base, excess) {
                Place::Const(0) => Operands::new(&[Place::NONE, Place::NONE], plain),
                base if base.is_vector() || !self.chip.supports(op) => {
                    Operands::new(&[self.move_to(base, 1, Bank::Vector), Place::NONE], plain)
                }
                base => Operands::new(&[Place::NONE, self.move_to(base, 1, Bank::Scalar)], plain),
            },
        }
    }

    fn lds_operands(&mut self, base: Option<Value>, excess: u32, offset: u16) -> Operands {
        let base = self.base_plus(base, excess);
        Operands::new(&[self.move_to(base, 1, Bank::Vector)], Fields::Lds { offset, gds: false })
    }

    /// The operands of a two-address LDS access that counts in units of `unit` bytes.
    fn lds_pair(&mut self, address: Address, second: u32, unit: u32) -> Operands {
        let page = 256 * unit;
        let excess = if address.offset / page == second / page { address.offset / page * page } else { address.offset };
        let [first, second] = [address.offset, second].map(|offset| ((offset - excess) / unit) as u16);
        self.lds_operands(address.base, excess, first | second << 8)
    }

    /// The largest power of two that is known to divide an address within its memory, up to 16.
    fn alignment(&self, address: Address) -> u32 {
        let ones = address.base.map_or(0, |base| self.code.facts(base).ones);
        1 << (ones | address.offset | 16).trailing_zeros()
    }

    /// How many of `dwords` one vector access takes, and whether as an LDS pair.
    fn piece(&self, address: Address, dwords: u8) -> (u8, bool) {
        match address.memory {
            Memory::Lds => {}
            // A buffer instruction does not follow a lane's dwords through scratch memory.
            Memory::Scratch if !self.chip.supports(M::scratch_load_b32) => return (1, false),
            _ if dwords == 3 && !self.chip.supports(M::buffer_load_b96) => return (2, false),
            _ => return (dwords.min(4), false),
        }
        // Pairs count from an aligned base.
        let pairs = |unit| address.offset.is_multiple_of(unit);
        match (self.alignment(address), dwords) {
            (16, 3..) if self.chip.supports(M::ds_load_b128) => (dwords.min(4), false),
            (8.., 4..) if pairs(8) => (4, true),
            (8.., 2..) => (2, false),
            (_, 2..) if pairs(4) => (2, true),
            _ => (1, false),
        }
    }

    pub(super) fn load(&mut self, value: Value, memory: Memory, flags: MemoryFlags) -> Place {
        let inst = self.code[value];
        let traits = if inst.flags.contains(Flags::VOLATILE) {
            Traits::WRITES
        } else if inst.flags.contains(Flags::READ_ONLY) {
            Traits::PURE | Traits::SLOW
        } else {
            Traits::PURE | Traits::SLOW | Traits::READS
        };
        if !inst.flags.contains(Flags::READ_ONLY) {
            self.flush_stores();
        }
        if inst.ty.bits() < 32 {
            let op =
                LOADS[memory as usize][3 + inst.ty.bits() as usize / 8 + 2 * usize::from(self.loads_signed(value))];
            let operands = self.operands(op, self.address(value, memory, flags));
            let result = self.program.new_temps(Bank::Vector, 1);
            self.push(Kind::Machine(op), &[result], operands.uses(), operands.fields, traits);
            return result;
        }
        let (index, position) = self.analysis.loads.home(value);
        let chunk = self.state.chunks[index]
            .unwrap_or_else(|| self.load_chunk(self.analysis.loads.chunks[index], self.bank(value), traits));
        self.state.chunks[index] = Some(chunk);
        chunk.slice(position as u32, self.dwords(inst.ty))
    }

    fn load_chunk(&mut self, Chunk { address, mut dwords, second }: Chunk, bank: Bank, traits: Traits) -> Place {
        if let Some(second) = second {
            let is_far = address.offset / 1024 != second / 1024;
            let (op, unit) = if is_far { (M::ds_load_2addr_stride64_b32, 256) } else { (M::ds_load_2addr_b32, 4) };
            let (operands, result) = (self.lds_pair(address, second, unit), self.program.new_temps(bank, 2));
            self.push(Kind::Machine(op), &[result], operands.uses(), operands.fields, traits);
            return result;
        }
        // Reading past the end is harmless only where a descriptor bounds it.
        if bank == Bank::Scalar
            && address.memory == Memory::Buffer
            && dwords.count_ones() > 1
            && dwords.next_power_of_two() - dwords <= 4
        {
            dwords = dwords.next_power_of_two();
        }
        let result = self.program.new_temps(bank, dwords);
        let mut done = 0;
        while done < dwords {
            let address = address.plus(4 * u32::from(done));
            let (size, is_pair) = if bank == Bank::Scalar {
                (1 << (dwords - done).ilog2(), false)
            } else {
                self.piece(address, dwords - done)
            };
            let op = match size {
                _ if bank == Bank::Scalar => SCALAR_LOADS[address.memory as usize][size.ilog2() as usize],
                2 if is_pair => M::ds_load_2addr_b32,
                4 if is_pair => M::ds_load_2addr_b64,
                _ => LOADS[address.memory as usize][usize::from(size) - 1],
            };
            let operands = self.piece_operands(op, address, size);
            self.push(Kind::Machine(op), &[result.slice(done.into(), size)], operands.uses(), operands.fields, traits);
            done += size;
        }
        result
    }

    fn piece_operands(&mut self, op: M, address: Address, dwords: u8) -> Operands {
        let unit = 2 * u32::from(dwords);
        if op.has(MachineFlags::TWO_ADDRESSES) {
            self.lds_pair(address, address.offset + unit, unit)
        } else {
            self.operands(op, address)
        }
    }

    pub(super) fn store(&mut self, value: Value, memory: Memory, flags: MemoryFlags) -> Place {
        let (address, data) = (self.address(value, memory, flags), self.code.args(value)[3]);
        let ty = self.code.ty(data);
        let bytes = 4 * u32::from(self.dwords(ty));
        let joins = |pending: &PendingStore| {
            let distance = pending.address.offset.wrapping_sub(address.offset);
            pending.address.has_same_base(&address) && distance % 4 == 0 && distance >= bytes
        };
        // Nothing says how a physical pointer is aligned.
        let is_in_known_dword = memory != Memory::Global && self.alignment(address.dword()) >= 4;
        if ty.bits() == 16 && is_in_known_dword && self.chip.supports(M::v_perm_b32) {
            self.store_half(PendingHalf { address, store: value });
            return Place::Undefined;
        }
        let is_full = self.state.stores.len() >= MAX_PENDING_DWORDS || !self.state.half_stores.is_empty();
        if ty.bits() < 32 || is_full || !self.state.stores.iter().all(joins) {
            self.flush_stores();
        }
        if ty.bits() < 32 {
            self.store_narrow(address, data);
            return Place::Undefined;
        }
        for dword in 0..bytes / 4 {
            let data = self.slice(data, dword, 1);
            self.state.stores.push(PendingStore { address: address.plus(4 * dword), data, source: value });
        }
        Place::Undefined
    }

    fn store_narrow(&mut self, address: Address, data: Value) {
        let op = STORES[address.memory as usize][3 + self.code.ty(data).bits() as usize / 8];
        let data = self.vector(data);
        let operands = self.operands(op, address).with(&[data]);
        self.push_write(op, &[], &operands, address.memory, Traits::empty());
    }

    fn store_half(&mut self, half: PendingHalf) {
        let (address, state) = (half.address, &*self.state);
        let clashes = |other: Address, own: Address| !other.has_same_base(&own) || other.offset == own.offset;
        if state.stores.len() + state.half_stores.len() >= MAX_PENDING_DWORDS
            || state.stores.iter().any(|other| clashes(other.address, address.dword()))
            || state.half_stores.iter().any(|other| clashes(other.address, address))
        {
            self.flush_stores();
        }
        let halves = &mut self.state.half_stores;
        let Some(index) = halves.iter().position(|other| other.address.dword() == address.dword()) else {
            return halves.push(half);
        };
        let mut pair = [halves.remove(index), half];
        pair.sort_by_key(|half| half.address.offset);
        let data = self.pack(pair.map(|half| self.code.args(half.store)[3]));
        self.state.stores.push(PendingStore { address: address.dword(), data, source: half.store });
    }

    #[inline]
    pub(super) fn flush_stores(&mut self) {
        if !self.state.stores.is_empty() || !self.state.half_stores.is_empty() {
            self.merge_stores();
        }
    }

    fn merge_stores(&mut self) {
        for PendingHalf { address, store } in std::mem::take(&mut self.state.half_stores) {
            let current = self.program.source.replace(store);
            self.store_narrow(address, self.code.args(store)[3]);
            self.program.source = current;
        }
        let mut stores = std::mem::take(&mut self.state.stores);
        stores.sort_unstable_by_key(|store| store.address.offset);
        let (mut rest, current) = (&stores[..], self.program.source);
        while let [first, ..] = *rest {
            self.program.source = Some(first.source);
            let follows =
                |&(index, store): &(usize, &PendingStore)| store.address == first.address.plus(4 * index as u32);
            let run = rest.iter().enumerate().take(4).take_while(follows).count() as u8;
            let (size, is_pair) = self.piece(first.address, run);
            let near = |second: &&PendingStore| {
                second.address.offset / 1024 == first.address.offset / 1024 && first.address.offset % 4 == 0
            };
            let data = |this: &mut Self, start: u8, dwords| {
                this.group(Bank::Vector, dwords, |_, at| rest[usize::from(start) + at as usize].data)
            };
            let memory = first.address.memory;
            let (op, operands, taken) = match rest.get(1).filter(near) {
                Some(second) if memory == Memory::Lds && size == 1 => {
                    let halves = [data(self, 0, 1), data(self, 1, 1)];
                    (M::ds_store_2addr_b32, self.lds_pair(first.address, second.address.offset, 4).with(&halves), 2)
                }
                _ if is_pair => {
                    let op = if size == 2 { M::ds_store_2addr_b32 } else { M::ds_store_2addr_b64 };
                    let halves = [data(self, 0, size / 2), data(self, size / 2, size / 2)];
                    (op, self.piece_operands(op, first.address, size).with(&halves), size)
                }
                _ => {
                    let (op, whole) = (STORES[memory as usize][usize::from(size) - 1], data(self, 0, size));
                    (op, self.operands(op, first.address).with(&[whole]), size)
                }
            };
            self.push_write(op, &[], &operands, memory, Traits::empty());
            rest = &rest[usize::from(taken)..];
        }
        stores.clear();
        (self.state.stores, self.program.source) = (stores, current);
    }

    /// Helper lanes write their own scratch memory, and no other.
    fn push_write(&mut self, op: M, defs: &[Place], operands: &Operands, memory: Memory, traits: Traits) {
        if memory == Memory::Scratch {
            self.push(Kind::Machine(op), defs, operands.uses(), operands.fields, traits | Traits::WRITES);
        } else {
            self.push_effect(op, defs, operands.uses(), operands.fields, traits);
        }
    }

    pub(super) fn atomic(&mut self, value: Value, memory: Memory, kind: AtomicOp) -> Option<Place> {
        let args = &self.code.args(value)[3..];
        let dwords = self.dwords(self.code.ty(args[0]));
        // LDS has no exchange without a result.
        let returns = self.analysis.demand[value].count > 0 || (memory, kind) == (Memory::Lds, AtomicOp::Exchange);
        let op = super::atomics::atomic_op(self.chip, memory, kind, dwords, returns)?;
        let flags = if returns { MemoryFlags::GLC } else { MemoryFlags::empty() };
        let mut operands = self.operands(op, self.address(value, memory, flags));
        let is_tied = returns && memory == Memory::Buffer;
        let all = dwords * args.len() as u8;
        let part =
            |this: &mut Self, at: u32| this.slice(args[(at / u32::from(dwords)) as usize], at % u32::from(dwords), 1);
        operands = match *args {
            [data, comparator] if memory == Memory::Lds => {
                let pair = [self.vector(data), self.vector(comparator)];
                operands.with(&if self.chip.supports(M::ds_cmpstore_b32) { pair } else { [pair[1], pair[0]] })
            }
            _ if is_tied => operands.with(&[self.collect(Bank::Vector, all, part)]),
            _ => operands.with(&[self.group(Bank::Vector, all, part)]),
        };
        let result = returns.then(|| self.program.new_temps(Bank::Vector, dwords));
        self.push_write(op, result.as_slice(), &operands, memory, if is_tied { Traits::TIED } else { Traits::empty() });
        Some(result.unwrap_or(Place::Undefined))
    }
}
