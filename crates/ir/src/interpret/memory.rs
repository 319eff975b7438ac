//! Pointers, and the accesses through them.
//!
//! A buffer is bounded as by a descriptor, a scalar at a time: beyond its end loads give 0 and stores are dropped.
//! In the memory that the interpreter holds, every index must lie within its own array.

use super::program::Origin;
use super::subgroup::Run;
use super::{Descriptor, Variation, each, has};
use crate::eval::{self, Outcome};
use crate::{Atomic, AtomicOp, Error, Inst, Op, Scalar, Space, Type, Value};

/// The offset of a pointer that has left its array. No later offset brings it back.
const STRAY: u64 = 1 << 62;

pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Bytes that know whether they are defined.
#[derive(Default)]
pub(super) struct Cells {
    bytes: Vec<u8>,
    defined: Vec<bool>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn reset(&mut self, size: u32, variation: Variation) {
        self.bytes.clear();
        self.defined.clear();
        self.grow(size);
        self.bytes.fill(variation.junk(0, 0) as u8);
    }

    pub fn grow(&mut self, size: u32) {
        self.bytes.resize(size as usize, 0);
        self.defined.resize(size as usize, false);
    }

    fn load(&self, offset: usize, bytes: usize) -> Outcome {
        let defined = !self.defined[offset..][..bytes].contains(&false);
        Outcome { bits: little_endian(&self.bytes[offset..][..bytes]), defined }
    }

    pub fn store(&mut self, offset: usize, bytes: usize, bits: u64, defined: bool) {
        self.bytes[offset..][..bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]);
        self.defined[offset..][..bytes].fill(defined);
    }
}

/// Where one scalar of one lane is.
#[derive(Clone, Copy)]
enum Cell {
    Private(usize),
    Workgroup(usize),
    Payload(usize),
    Constant(usize),
    Host(u64),
    BeyondBuffer,
}

impl Run<'_> {
    fn pointee(&self, pointer: Value) -> (Space, Type) {
        self.program.decls.types.pointee(self.program.function.body.ty(pointer)).expect("verified types")
    }

    pub fn descriptor(&self, pointer: Value, lane: usize) -> Descriptor {
        let element = self.get(self.program.register(pointer) + 1, lane).bits as u32;
        Descriptor { global: self.program.origins[pointer.index()].global, element }
    }

    fn laid_out<T>(&self, value: Value, answer: Option<T>) -> Result<T, Error> {
        answer.ok_or_else(|| self.fault(value, "a type has no layout"))
    }

    pub fn pointer(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (types, base) = (&self.program.decls.types, inst.arg(0));
        let (base_type, target) = (self.program.function.body.ty(base), self.program.register(value));
        let offset = match inst.op {
            Op::Member => self.laid_out(value, types.member_offset(base_type, inst.imm()))?,
            Op::Element => return self.element(value, base, inst.arg(1)),
            Op::ArrayLength => return self.array_length(value, base),
            _ => 0,
        };
        for lane in each(self.state.active) {
            let start = self.read(base, lane);
            self.set(target, lane, Outcome { bits: start.bits.wrapping_add(offset.into()), ..start });
            if inst.op == Op::Member {
                self.set(target + 1, lane, self.get(self.program.register(base) + 1, lane));
            }
        }
        Ok(())
    }

    fn element(&mut self, value: Value, base: Value, index: Value) -> Result<(), Error> {
        let (program, body, (space, array)) = (self.program, &self.program.function.body, self.pointee(base));
        let Origin { is_descriptor, .. } = program.origins[base.index()];
        let length = program.decls.types.part_count(array).map_or(u64::MAX, u64::from);
        let stride = if is_descriptor { Some(0) } else { program.decls.types.element_stride(body.ty(base)) };
        let (stride, target) = (u64::from(self.laid_out(value, stride)?), program.register(value));
        for lane in each(self.state.active) {
            let (mut offset, mut element) = (self.read(base, lane), self.get(program.register(base) + 1, lane));
            let Outcome { bits, defined } = self.read(index, lane);
            offset.defined &= defined;
            match space {
                _ if is_descriptor => element.bits = element.bits.saturating_mul(length).saturating_add(bits),
                Space::Physical => {
                    let signed = eval::sign_extend(body.ty(index).scalar(), bits) as u64;
                    offset.bits = offset.bits.wrapping_add(signed.wrapping_mul(stride));
                }
                _ if !space.has_explicit_layout() && bits >= length => offset.bits = STRAY,
                _ => offset.bits = offset.bits.saturating_add(bits * stride).min(STRAY),
            }
            self.set(target, lane, offset);
            self.set(target + 1, lane, element);
        }
        Ok(())
    }

    pub fn offset(&mut self, value: Value, inst: &Inst) {
        let (program, (space, ty)) = (self.program, self.pointee(value));
        let Origin { global, base, .. } = program.origins[value.index()];
        let size = |ty| u64::from(program.decls.types.natural_size(ty).unwrap_or(0));
        let (target, distance_type) = (program.register(value), program.function.body.ty(inst.arg(1)).scalar());
        for lane in each(self.state.active) {
            let (start, distance) = (self.read(inst.arg(0), lane), self.read(inst.arg(1), lane));
            let bits = match (space, start.bits.saturating_add(distance.bits).min(STRAY)) {
                (Space::Physical, _) => start.bits.wrapping_add(eval::sign_extend(distance_type, distance.bits) as u64),
                (Space::Workgroup, at) => {
                    let end = u64::from(base) + size(program.decls.globals[global as usize].ty);
                    if at + size(ty) <= end { at } else { STRAY }
                }
                (_, at) => at,
            };
            self.set(target, lane, Outcome { bits, defined: start.defined && distance.defined });
            self.set(target + 1, lane, self.get(program.register(inst.arg(0)) + 1, lane));
        }
    }

    fn array_length(&mut self, value: Value, buffer: Value) -> Result<(), Error> {
        let (types, pointer) = (&self.program.decls.types, self.program.function.body.ty(buffer));
        let (start, stride) = self.laid_out(value, types.runtime_array(pointer))?;
        for lane in each(self.state.active) {
            let (_, size) =
                self.host.buffer(self.descriptor(buffer, lane)).map_err(|error| self.fault(value, error))?;
            self.write_all(value, lane, [(size.saturating_sub(start) / stride).into(); 4], true);
        }
        Ok(())
    }

    /// The scalar of `bytes` at `extra` bytes from where a lane's pointer points.
    fn cell(&self, value: Value, pointer: Value, lane: usize, extra: u64, bytes: u32) -> Result<Cell, Error> {
        let (space, _) = self.pointee(pointer);
        let offset = self.read(pointer, lane).bits.wrapping_add(extra);
        Ok(match space {
            Space::Physical => Cell::Host(offset),
            _ if space.has_explicit_layout() => {
                let buffer = self.host.buffer(self.descriptor(pointer, lane));
                let (address, size) = buffer.map_err(|error| self.fault(value, error))?;
                // A device may wrap an offset at 4 GiB, and so come back into the buffer.
                let offset = if self.program.variation.is_contrary() { u64::from(offset as u32) } else { offset };
                if offset + u64::from(bytes) <= size.into() { Cell::Host(address + offset) } else { Cell::BeyondBuffer }
            }
            _ if offset >= STRAY => {
                let name = &self.program.decls.globals[self.program.origins[pointer.index()].global as usize].name;
                let problem =
                    format!("lane {lane} has an index out of range in the {} variable `{name}`", space.name());
                return Err(self.fault(value, problem));
            }
            Space::Private => Cell::Private(lane * self.program.private_bytes as usize + offset as usize),
            Space::Workgroup => Cell::Workgroup(offset as usize),
            Space::Payload => Cell::Payload(offset as usize),
            Space::Constant => Cell::Constant(offset as usize),
            _ => return Err(self.fault(value, format!("{} memory cannot be accessed", space.name()))),
        })
    }

    fn unmapped(&self, value: Value, address: u64) -> Error {
        self.fault(value, format!("no allocation holds the address {address:#x}"))
    }

    fn load(&self, value: Value, cell: Cell, ty: Scalar) -> Result<Outcome, Error> {
        let bytes = ty.bytes() as usize;
        let loaded = match cell {
            Cell::Private(offset) => self.state.private.load(offset, bytes),
            Cell::Workgroup(offset) => self.shared.memory.load(offset, bytes),
            Cell::Payload(offset) => self.shared.payload.load(offset, bytes),
            Cell::Constant(offset) => self.program.constant_memory.load(offset, bytes),
            Cell::Host(at) => Outcome::defined(self.host.load(at, bytes).ok_or_else(|| self.unmapped(value, at))?),
            Cell::BeyondBuffer => Outcome::defined(0),
        };
        Ok(if ty == Scalar::Bool { Outcome { bits: (loaded.bits != 0).into(), ..loaded } } else { loaded })
    }

    fn store(&mut self, value: Value, cell: Cell, ty: Scalar, lane: usize, stored: Outcome) -> Result<(), Error> {
        let (bytes, Outcome { bits, defined }) = (ty.bytes() as usize, stored);
        match cell {
            Cell::Private(offset) => self.state.private.store(offset, bytes, bits, defined),
            Cell::Workgroup(offset) => self.shared.memory.store(offset, bytes, bits, defined),
            Cell::Payload(offset) => self.shared.payload.store(offset, bytes, bits, defined),
            Cell::Host(address) => {
                self.note_undefined_use(value, u128::from(!defined) << lane);
                let bits = if defined { bits } else { self.program.variation.junk(bits, address) };
                self.host.store(address, bytes, bits).ok_or_else(|| self.unmapped(value, address))?;
            }
            Cell::Constant(_) | Cell::BeyondBuffer => {}
        }
        Ok(())
    }

    /// The active lanes, in the order in which their effects happen.
    pub fn lanes_in_order(&self) -> impl Iterator<Item = usize> + use<> {
        let active = self.state.active;
        let all = self.program.variation.order(self.program.size as u32);
        all.map(|lane| lane as usize).filter(move |&lane| has(active, lane))
    }

    pub fn access(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (program, args) = (self.program, self.program.function.body.args(value));
        let (pointer, (space, ty)) = (args[0], self.pointee(args[0]));
        let stride = if ty.is_scalar() {
            Some(0)
        } else {
            program.decls.types.element_stride(program.function.body.ty(pointer))
        };
        let (stride, scalar) = (u64::from(self.laid_out(value, stride)?), ty.scalar());
        let atomic = (inst.op == Op::Atomic).then(|| Atomic::from_imm(inst.imm()).op);
        let writes = inst.op == Op::Store || atomic.is_some_and(|op| op != AtomicOp::Load);
        for lane in self.lanes_in_order() {
            if writes && space != Space::Private && !has(self.state.live, lane) {
                if inst.ty != Type::VOID {
                    self.set(program.register(value), lane, self.junk(value, lane, 0));
                }
                continue;
            }
            let aimed = self.read(pointer, lane).defined;
            self.note_undefined_use(value, u128::from(writes && !aimed) << lane);
            for index in 0..ty.lanes() as usize {
                let cell = self.cell(value, pointer, lane, index as u64 * stride, scalar.bytes())?;
                if inst.op == Op::Store {
                    self.store(value, cell, scalar, lane, self.get(program.component(args[1], index), lane))?;
                    continue;
                }
                let old = self.load(value, cell, scalar)?;
                if let Some(op) = atomic.filter(|_| writes) {
                    let [data, comparator] = [args[1], args[args.len() - 1]].map(|arg| self.read(arg, lane));
                    let replaces = matches!(op, AtomicOp::Store | AtomicOp::Exchange);
                    let defined = data.defined && comparator.defined && (old.defined || replaces);
                    let bits = eval::atomic(op, scalar, old.bits, data.bits, comparator.bits);
                    self.store(value, cell, scalar, lane, Outcome { bits, defined })?;
                }
                if inst.ty != Type::VOID {
                    let loaded = if aimed { old } else { self.junk(value, lane, old.bits) };
                    self.set(program.register(value) + index, lane, loaded);
                }
            }
        }
        Ok(())
    }
}
