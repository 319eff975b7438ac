//! Value numbering: a chained hash table whose newest entries are dropped when their arm ends.

use super::{Builder, Draft};
use crate::{Class, Facts, Flags, Inst, Op, Type, Value};

const NO_ENTRY: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    hash: u32,
    /// The next older entry of the same bucket.
    older: u32,
}

#[derive(Default)]
struct Table {
    buckets: Vec<u32>,
    entries: Vec<Entry>,
}

impl Table {
    fn reset(&mut self, buckets: usize) {
        self.entries.clear();
        self.buckets.clear();
        self.buckets.resize(buckets, NO_ENTRY);
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    /// The newest value from `oldest` on that `matches`.
    #[inline]
    fn find(&self, hash: u32, oldest: Value, matches: impl Fn(Value) -> bool) -> Option<Value> {
        let mut at = self.buckets[self.bucket(hash)];
        while let Some(entry) = self.entries.get(at as usize).filter(|entry| entry.value >= oldest) {
            if entry.hash == hash && matches(entry.value) {
                return Some(entry.value);
            }
            at = entry.older;
        }
        None
    }

    #[inline]
    fn insert(&mut self, hash: u32, value: Value) {
        if self.entries.len() * 2 >= self.buckets.len() {
            self.grow();
        }
        let bucket = self.bucket(hash);
        let older = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push(Entry { value, hash, older });
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets.fill(NO_ENTRY);
        self.buckets.resize(self.buckets.len() * 4, NO_ENTRY);
        for index in 0..self.entries.len() {
            let bucket = self.bucket(self.entries[index].hash);
            self.entries[index].older = std::mem::replace(&mut self.buckets[bucket], index as u32);
        }
    }
}

#[derive(Default)]
pub(super) struct Numbering {
    scoped: Table,
    floating: Table,
}

impl Numbering {
    pub fn reset(&mut self) {
        self.scoped.reset(1024);
        self.floating.reset(256);
    }

    /// Takes the values from `start` on out of scope.
    pub fn forget_from(&mut self, start: Value) {
        let table = &mut self.scoped;
        while let Some(entry) = table.entries.pop_if(|entry| entry.value >= start) {
            let bucket = table.bucket(entry.hash);
            table.buckets[bucket] = entry.older;
        }
    }
}

#[inline]
fn hash(op: Op, ty: Type, imm: u32, args: &[Value]) -> u32 {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let seed = (op as u64 | (ty.index() as u64) << 8).wrapping_add(u64::from(imm) << 24).wrapping_mul(SPREAD);
    let mixed = args.iter().fold(seed, |hash, arg| (hash.rotate_left(29) ^ u64::from(arg.0)).wrapping_mul(SPREAD));
    (mixed >> 32) as u32
}

impl Builder<'_> {
    pub(super) fn intern_constant(&mut self, op: Op, ty: Type, bits: u64) -> Value {
        let slots = [Value(bits as u32), Value((bits >> 32) as u32), Value(0)];
        let inst = Inst { op, flags: Flags::FLOATS, ty, slots };
        let hash = hash(inst.op, inst.ty, 0, &inst.slots[..2]);
        if let Some(value) = self.state.numbering.floating.find(hash, Value(0), |value| self[value] == inst) {
            return value;
        }
        let known = inst.op == Op::Const && matches!(inst.ty, Type::I32 | Type::I16 | Type::I8);
        let value = self.push(inst, if known { Facts::exactly(inst.bits() as u32) } else { Facts::NONE });
        self.state.numbering.floating.insert(hash, value);
        value
    }

    /// Finds or appends a pure operation with a fixed number of operands, which compares and hashes as a whole.
    #[inline]
    pub(crate) fn number_pure(&mut self, draft: &Draft) -> Value {
        let inst = self.body.encode(draft);
        let hash = hash(inst.op, inst.ty, inst.slots[2].0, &inst.slots[..2]);
        if let Some(value) = self.state.numbering.scoped.find(hash, Value(0), |value| self[value] == inst) {
            return value;
        }
        let value = self.push_encoded(inst, draft);
        self.state.numbering.scoped.insert(hash, value);
        value
    }

    /// Finds `draft` among the values that can stand for it, or appends it.
    #[inline]
    pub(super) fn number(&mut self, draft: &Draft, class: Class) -> Value {
        let oldest = match class {
            Class::Read if !draft.flags.contains(Flags::READ_ONLY) => self.state.control.memory_since,
            Class::Lanes => self.state.control.lanes_since,
            _ => Value(0),
        };
        let hash = hash(draft.op, draft.ty, draft.imm, draft.args);
        let floats = draft.flags.contains(Flags::FLOATS);
        let numbering = &self.state.numbering;
        let found = if floats { &numbering.floating } else { &numbering.scoped }.find(hash, oldest, |value| {
            let inst = &self[value];
            (inst.op, inst.ty, inst.flags, inst.imm()) == (draft.op, draft.ty, draft.flags, draft.imm)
                && self.args(value).iter().eq(draft.args)
        });
        found.unwrap_or_else(|| {
            let value = self.push_draft(draft);
            let numbering = &mut self.state.numbering;
            if floats { &mut numbering.floating } else { &mut numbering.scoped }.insert(hash, value);
            value
        })
    }
}
