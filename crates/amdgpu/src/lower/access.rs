//! Loads and stores. Narrow components move together, in the widest pieces that their alignment allows.

use super::Lowering;
use super::descriptor::Wanted;
use super::pointer::Pointer;
use crate::abi::Preloaded;
use crate::intrinsic::{Intrinsic, Memory};
use wavesmith_amdgpu_isa::{Features, MemoryFlags, Op as MachineOp};
use wavesmith_ir::{Access, Error, Flags, FloatControls, Op, Scalar, Scope, Space, Type, Value};

/// Where an access goes, in the terms of [`Memory`].
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub memory: Memory,
    pub resource: Value,
    pub offset: Value,
    pub constant: u32,
    pub policy: MemoryFlags,
    pub flags: Flags,
}

impl Place {
    pub const fn after(self, bytes: u32) -> Self {
        Self { constant: self.constant + bytes, ..self }
    }
}

/// How a scalar or a vector lies in memory.
#[derive(Clone, Copy)]
struct Shape {
    ty: Type,
    /// From one component to the next.
    stride: u32,
    /// Of the first byte, up to 4.
    align: u32,
}

impl Shape {
    const fn is_dwords(self) -> bool {
        self.ty.bits() == 32 && self.stride == 4
    }

    /// The start and the size of the piece that holds a component of under 32 bits.
    fn piece(self, index: u32) -> (u32, u32) {
        let (bytes, at) = (self.ty.scalar().bytes(), index * self.stride);
        let fits = |&size: &u32| size <= self.align && at / size * size + size <= bytes * self.ty.lanes();
        let size = [4, 2].into_iter().find(fits).filter(|_| self.stride == bytes).unwrap_or(bytes).max(bytes);
        (at / size * size, size)
    }
}

const fn piece_type(bytes: u32) -> Type {
    Type::of(Scalar::int(8 * bytes).expect("1, 2 or 4 bytes"))
}

impl Lowering<'_, '_, '_> {
    pub fn cache_policy(&self, access: Access, loads: bool) -> MemoryFlags {
        let mut policy = MemoryFlags::empty();
        let is_shared = access.coherent > Scope::Subgroup;
        if self.has(Features::CACHE_SCOPES) {
            policy.set(MemoryFlags::SCOPE_DEV, is_shared);
            // The lowest bit of the temporal hint.
            policy.set(MemoryFlags::GLC, access.non_temporal);
            return policy;
        }
        let by_level = self.has(Features::CACHE_BIT_PER_LEVEL);
        policy.set(MemoryFlags::GLC, is_shared && (loads || by_level || self.cx.chip.generation.is_gcn()));
        policy.set(MemoryFlags::DLC, is_shared && loads && by_level);
        policy.set(MemoryFlags::SLC, access.non_temporal);
        policy
    }

    /// The access of a load or a store. A volatile one must reach memory, and so must one to a payload, whose entry
    /// in the ring has held others before.
    pub fn access_of(&self, source: Value, imm: u32) -> Access {
        let (access, is_volatile) = (Access::from_imm(imm), self.cx.source[source].flags.contains(Flags::VOLATILE));
        let pointee =
            self.cx.source.args(source).first().and_then(|&at| self.b.decls.types.pointee(self.cx.source.ty(at)));
        let is_payload = matches!(pointee, Some((Space::Payload, _)));
        Access { coherent: if is_volatile || is_payload { Scope::Device } else { access.coherent }, ..access }
    }

    /// Emits an access that gives a `ty`. `policy` counts only for buffers and physical memory.
    pub fn at_place(
        &mut self,
        pointer: Pointer,
        ty: Type,
        policy: MemoryFlags,
        access: impl FnOnce(&mut Self, Place) -> Value,
    ) -> Value {
        let (offset, resource) = (self.variable_offset(&pointer), self.b.undef(Type::I32));
        let is_fixed = matches!(pointer.space, Space::Uniform | Space::PushConstant | Space::Constant);
        let flags = if is_fixed { Flags::READ_ONLY } else { Flags::empty() };
        let (memory, constant) = (Memory::Global, pointer.constant);
        let place = Place { memory, resource, offset, constant, policy: MemoryFlags::empty(), flags };
        let place = match pointer.space {
            Space::Workgroup => Place { memory: Memory::Lds, ..place },
            Space::Private => Place { memory: Memory::Scratch, ..place },
            Space::Physical => Place { resource: pointer.base.expect("it has an address"), policy, ..place },
            Space::Payload => Place {
                memory: Memory::Buffer,
                resource: self.cx.payload.expect("it is described at the start"),
                policy,
                ..place
            },
            Space::PushConstant => {
                let (resource, start) = self.push_constants();
                Place { resource, ..place.after(start) }
            }
            Space::Constant => Place { resource: self.preloaded_address(Preloaded::ConstantData), ..place },
            _ => {
                return self.with_descriptors([Wanted::buffer(pointer)], ty, false, |this, [resource]| {
                    access(this, Place { memory: Memory::Buffer, resource, policy, ..place })
                });
            }
        };
        access(self, place)
    }

    /// Element `index` of an array in LDS.
    pub fn in_lds(&mut self, index: Value, stride: u32, start: u32) -> Place {
        let (offset, resource) = (self.op(Op::IMul, index, stride), self.b.undef(Type::I32));
        let (policy, flags) = (MemoryFlags::empty(), Flags::empty());
        Place { memory: Memory::Lds, resource, offset, constant: start, policy, flags }
    }

    /// `data` is what follows the address among the intrinsic's operands.
    pub fn access(&mut self, intrinsic: Intrinsic, ty: Type, place: Place, data: &[Value]) -> Value {
        let mut args = [place.resource, place.offset, self.b.u32(place.constant), Value::NONE, Value::NONE];
        args[3..][..data.len()].copy_from_slice(data);
        match intrinsic {
            Intrinsic::Load(..) => self.intrinsic(Op::TargetRead, intrinsic, ty, &args[..3], place.flags),
            _ => self.effect(intrinsic, ty, &args[..3 + data.len()]),
        }
    }

    fn load_piece(&mut self, ty: Type, place: Place) -> Value {
        self.access(Intrinsic::Load(place.memory, place.policy), ty, place, &[])
    }

    fn store_piece(&mut self, place: Place, data: Value) {
        self.access(Intrinsic::Store(place.memory, place.policy), Type::VOID, place, &[data]);
    }

    /// Loads an aligned scalar in one access.
    pub fn load_scalar(&mut self, scalar: Scalar, place: Place) -> Value {
        match scalar.bits() {
            64 => {
                let words = self.load_piece(Type::vector(Scalar::I32, 2), place);
                let [low, high] = [0, 1].map(|index| self.b.extract(words, index));
                let bits = self.join(low, high);
                self.bitcast(scalar, bits)
            }
            1 => {
                let word = self.load_piece(Type::I32, place);
                self.narrowed(scalar, word)
            }
            _ => self.load_piece(Type::of(scalar), place),
        }
    }

    pub fn store_scalar(&mut self, place: Place, value: Value) {
        let data = match self.b.ty(value).bits() {
            64 => {
                let words = self.halves(value);
                self.vector(&words)
            }
            1 => self.word_of(value),
            _ => value,
        };
        self.store_piece(place, data);
    }

    fn shape(&mut self, source: Value, ty: Type, pointer: &Pointer) -> Result<Shape, Error> {
        let (inst, bytes) = (&self.cx.source[source], ty.scalar().bytes());
        let stride = if ty.is_vector() {
            self.b.decls.types.element_stride(self.cx.source.ty(inst.arg(0)))
        } else {
            Some(bytes)
        };
        let stride = stride.ok_or_else(|| Error::new("a matrix in memory lacks its stride"))?;
        let promised = if pointer.space == Space::Physical { 1 << Access::from_imm(inst.imm()).align_log2 } else { 0 };
        let variable = pointer.offset.map_or(0, |offset| self.b.facts(offset).ones);
        let low_bits = promised | variable | pointer.bias | pointer.constant | 4;
        Ok(Shape { ty, stride, align: 1 << low_bits.trailing_zeros() })
    }

    pub fn load(&mut self, source: Value, handle: Value) -> Result<Value, Error> {
        let (inst, mut pointer) = (&self.cx.source[source], self.pointer(handle));
        let (ty, scalar) = (inst.ty, inst.ty.scalar());
        let shape = self.shape(source, ty, &pointer)?;
        let end = pointer.constant.saturating_add(shape.stride.saturating_mul(ty.lanes() - 1));
        let is_direct = pointer.offset.is_none() && pointer.bias == 0;
        if pointer.space == Space::PushConstant && is_direct && end < self.cx.layout.push_constant_bytes {
            let at = |index| pointer.constant + index * shape.stride;
            return Ok(self.used_parts(source, |this, index| this.push_constant(scalar, at(index))));
        }
        if pointer.space == Space::Constant {
            self.keep_inside_constant_data(&mut pointer, ty);
        }
        let policy = self.cache_policy(self.access_of(source, inst.imm()), true);
        Ok(self.at_place(pointer, ty, policy, |this, mut place| {
            place.flags |= inst.flags & (Flags::READ_ONLY | Flags::VOLATILE);
            // The scalar cache could hold an earlier payload.
            if pointer.space == Space::Payload {
                place.flags -= Flags::READ_ONLY;
            }
            if shape.is_dwords() {
                return this.load_piece(ty, place);
            }
            this.used_parts(source, |this, index| {
                let at = index * shape.stride;
                let (start, size) = if scalar.bytes() < 4 { shape.piece(index) } else { (at, scalar.bytes()) };
                if size == scalar.bytes() {
                    return this.load_scalar(scalar, place.after(at));
                }
                let piece = this.load_piece(piece_type(size), place.after(start));
                this.field_of(piece, at - start, scalar)
            })
        }))
    }

    /// The scalar that starts at a byte of a wider integer.
    pub fn field_of(&mut self, piece: Value, byte: u32, scalar: Scalar) -> Value {
        let word = self.word_of(piece);
        let word = if byte == 0 { word } else { self.op(Op::LShr, word, 8 * byte) };
        self.narrowed(scalar, word)
    }

    fn push_constant(&mut self, scalar: Scalar, at: u32) -> Value {
        let word = self.push_dword(at / 4);
        if scalar.bits() < 64 {
            return self.field_of(word, at % 4, scalar);
        }
        let high = self.push_dword(at / 4 + 1);
        let bits = self.join(word, high);
        self.bitcast(scalar, bits)
    }

    /// No descriptor bounds the constant data, and an index past a table's end must not fault.
    fn keep_inside_constant_data(&mut self, pointer: &mut Pointer, ty: Type) {
        let (bytes, scalar_bytes) = (4 * self.cx.layout.constant_data.words.len() as u32, ty.scalar().bytes());
        pointer.constant = pointer.constant.min(bytes.saturating_sub(scalar_bytes * ty.lanes()));
        let room = (bytes - pointer.constant).saturating_sub(scalar_bytes * ty.lanes());
        let offset = self.variable_offset(pointer);
        let step = 1 << self.b.facts(offset).ones.trailing_zeros().clamp(scalar_bytes.ilog2().min(2), 2);
        (pointer.offset, pointer.bias) = (Some(self.op(Op::UMin, offset, room / step * step)), 0);
    }

    pub fn store(&mut self, source: Value, handle: Value, value: Value) -> Result<Value, Error> {
        let (pointer, ty) = (self.pointer(handle), self.b.ty(value));
        let shape = self.shape(source, ty, &pointer)?;
        let policy = self.cache_policy(self.access_of(source, self.cx.source[source].imm()), false);
        Ok(self.at_place(pointer, Type::VOID, policy, |this, place| {
            if shape.is_dwords() {
                this.store_piece(place, value);
                return Value::NONE;
            }
            let bytes = ty.scalar().bytes();
            for index in 0..ty.lanes() {
                let at = index * shape.stride;
                let (start, size) = if bytes < 4 { shape.piece(index) } else { (at, bytes) };
                if size == bytes {
                    let part = this.b.lane(value, index);
                    this.store_scalar(place.after(at), part);
                } else if start == at {
                    let word = this.pack(value, index, size / bytes);
                    let piece = this.narrowed(piece_type(size).scalar(), word);
                    this.store_piece(place.after(at), piece);
                }
            }
            Value::NONE
        }))
    }

    /// Puts `count` narrow components of a vector side by side in a word.
    pub fn pack(&mut self, vector: Value, first: u32, count: u32) -> Value {
        let ty = self.b.ty(vector);
        if ty.scalar() == Scalar::F16 {
            let pair = [first, first + 1].map(|index| self.b.extract(vector, index));
            return self.pack_halves(pair);
        }
        (0..count).fold(self.b.u32(0), |word, index| {
            let part = self.b.extract(vector, first + index);
            self.with_field(word, part, index * ty.bits())
        })
    }

    pub fn pack_halves(&mut self, pair: [Value; 2]) -> Value {
        // The instruction would flush a denormal along with the arithmetic.
        let flushes =
            [Scalar::F16, Scalar::F64].map(|of| self.b.entry.controls(of).contains(FloatControls::DENORM_FLUSH));
        let is_computed = |half: Value| !self.b[half].floats() && self.b[half].op != Op::Bitcast;
        if self.cx.chip.supports(MachineOp::v_pack_b32_f16)
            && flushes == [false; 2]
            && pair.into_iter().any(is_computed)
        {
            return self.alu(MachineOp::v_pack_b32_f16, Some(MachineOp::s_pack_ll_b32_b16), Type::I32, &pair);
        }
        let zero = self.b.u32(0);
        let low = self.with_field(zero, pair[0], 0);
        self.with_field(low, pair[1], 16)
    }

    fn with_field(&mut self, word: Value, part: Value, shift: u32) -> Value {
        let bits = self.as_integer(part);
        let is_top = shift + self.b.ty(part).bits() == 32;
        let field = if is_top { self.word_of(bits) } else { self.convert(Op::ZeroExtend, Scalar::I32, bits) };
        let field = self.op(Op::Shl, field, shift);
        self.op(Op::Or, word, field)
    }

    pub fn array_length(&mut self, source: Value, handle: Value) -> Result<Value, Error> {
        let (pointer, block) = (self.pointer(handle), self.cx.source.ty(self.cx.source[source].arg(0)));
        let types = &mut self.b.decls.types;
        let mut layout = || {
            let last = types.part_count(types.pointee(block)?.1)?.checked_sub(1)?;
            let array = types.part_pointer(block, last)?;
            Some((types.member_offset(block, last)?, types.element_stride(array).filter(|&stride| stride > 0)?))
        };
        let (start, stride) = layout().ok_or_else(|| Error::new("a runtime array lacks its offset or its stride"))?;
        Ok(self.with_descriptors([Wanted::buffer(pointer)], Type::I32, false, |this, [descriptor]| {
            let size = this.b.extract(descriptor, 2);
            let size = this.op(Op::UMax, size, start);
            let bytes = this.op(Op::ISub, size, start);
            this.op(Op::UDiv, bytes, stride)
        }))
    }
}
