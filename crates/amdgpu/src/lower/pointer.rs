//! Pointers become byte offsets, with the constant part kept apart for the instruction's own offset field.
//! Variables get their place in LDS, scratch memory or the constant data when they are first used.

use super::{Context, Lowering};
use wavesmith_ir::{Builder, Error, Flags, Global, Op, Scalar, Space, Type, TypeDef, Types, Value};

const MAX_CONSTANT_BYTES: u32 = 1 << 24;
/// Constant offsets stay below this, so that adding two never wraps.
const MAX_CONSTANT_OFFSET: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub space: Space,
    pub global: u32,
    /// The address of a physical pointer; otherwise the index into an array of descriptors, if any.
    pub base: Option<Value>,
    /// Lanes may have different indices.
    pub non_uniform: bool,
    /// The next `Element` picks among descriptors, rather than among bytes.
    picks_descriptor: bool,
    pub offset: Option<Value>,
    /// To be added to `offset` with wrapping, since an index such as `i + 1` may come from a negative `i`.
    pub bias: u32,
    pub constant: u32,
}

impl Pointer {
    const fn new(space: Space, global: u32, base: Option<Value>) -> Self {
        Self { space, global, base, non_uniform: false, picks_descriptor: false, offset: None, bias: 0, constant: 0 }
    }
}

fn is_array(types: &Types, ty: Type) -> bool {
    matches!(types.def(ty), Some(TypeDef::Array { .. }))
}

/// Calls `scalar` with the offset and the type of each scalar of a value in the natural layout.
fn visit_scalars(types: &Types, ty: Type, start: u32, scalar: &mut impl FnMut(u32, Scalar)) {
    if ty.is_scalar() {
        return scalar(start, ty.scalar());
    }
    if types.natural_size(ty) == Some(0) {
        return;
    }
    let mut end = start;
    for part in (0..types.part_count(ty).unwrap_or(0)).filter_map(|index| types.part(ty, index)) {
        let offset = end.next_multiple_of(types.natural_align(part));
        visit_scalars(types, part, offset, scalar);
        end = offset + types.natural_size(part).unwrap_or(0);
    }
}

impl Context<'_> {
    fn remember(&mut self, pointer: Pointer) -> Value {
        self.pointers.push(pointer);
        Value(self.pointers.len() as u32 - 1)
    }

    pub fn root_pointer(&mut self, b: &Builder, index: u32) -> Result<Value, Error> {
        let (types, global) = (&b.decls.types, &b.decls.globals[index as usize]);
        let mut pointer = Pointer::new(global.space, index, None);
        match global.space {
            Space::Uniform | Space::Storage | Space::Handle => pointer.picks_descriptor = is_array(types, global.ty),
            Space::Private | Space::Workgroup | Space::Constant => {
                let known = self.variables[index as usize].offset;
                pointer.constant = known.map_or_else(|| self.allocate(types, global), Ok)?;
                self.variables[index as usize].offset = Some(pointer.constant);
            }
            _ => {}
        }
        Ok(self.remember(pointer))
    }

    fn allocate(&mut self, types: &Types, global: &Global) -> Result<u32, Error> {
        let mut constant_bytes = 4 * self.layout.constant_data.words.len() as u32;
        let (end, limit, memory) = match global.space {
            Space::Workgroup if !matches!(self.layout.stage, "compute" | "task" | "mesh") => {
                return Err(Error::new("only compute, task and mesh shaders have workgroup memory"));
            }
            Space::Workgroup => (&mut self.layout.lds_bytes, self.chip.lds_bytes, "workgroup memory"),
            Space::Private => {
                (&mut self.scratch_bytes, self.chip.max_scratch_bytes(self.wave), "private memory for each invocation")
            }
            _ => (&mut constant_bytes, MAX_CONSTANT_BYTES, "constant tables"),
        };
        let size = types.natural_size(global.ty).unwrap_or(u32::MAX);
        // Wide accesses need up to 16 bytes of alignment, and a variable whose size is not a multiple gains little.
        let offset = end.next_multiple_of(1 << size.trailing_zeros().clamp(2, 4));
        if offset.saturating_add(size) > limit {
            return Err(Error::new(format!(
                "the shader needs more than the {limit} bytes of {memory} that it can have"
            )));
        }
        *end = (offset + size).next_multiple_of(4);
        if global.space == Space::Constant {
            let (words, mut values) = (&mut self.layout.constant_data.words, global.initializer.iter());
            words.resize(constant_bytes as usize / 4, 0);
            visit_scalars(types, global.ty, offset, &mut |at, scalar| {
                let (bits, word) = (values.next().copied().unwrap_or(0), at as usize / 4);
                words[word] |= (bits as u32) << (8 * (at % 4));
                if scalar.bits() == 64 {
                    words[word + 1] = (bits >> 32) as u32;
                }
            });
        }
        Ok(offset)
    }
}

impl Lowering<'_, '_, '_> {
    pub fn pointer(&self, handle: Value) -> Pointer {
        self.cx.pointers[handle.index()]
    }

    pub fn derive_pointer(&mut self, source: Value, args: &[Value]) -> Result<Value, Error> {
        let inst = &self.cx.source[source];
        if inst.op == Op::FromAddress {
            return Ok(self.cx.remember(Pointer::new(Space::Physical, 0, Some(args[0]))));
        }
        let (mut pointer, outer) = (self.pointer(args[0]), self.cx.source.ty(inst.arg(0)));
        let types = &self.b.decls.types;
        let no_layout = || Error::new("a type in memory lacks its offsets or strides");
        if inst.op == Op::Member {
            let offset = types.member_offset(outer, inst.imm()).ok_or_else(no_layout)?;
            self.advance_by(&mut pointer, offset.into());
        } else if inst.op == Op::Offset {
            self.advance(&mut pointer, args[1], 1);
        } else if pointer.picks_descriptor {
            let (array, element) = (types.pointee(outer), types.pointee(inst.ty));
            let length = array.and_then(|(_, array)| types.part_count(array)).unwrap_or(1);
            pointer.picks_descriptor = element.is_some_and(|(_, element)| is_array(types, element));
            pointer.non_uniform |= inst.flags.contains(Flags::NON_UNIFORM);
            pointer.base = Some(pointer.base.map_or(args[1], |row| self.multiply_add(row, length, args[1])));
        } else {
            let stride = types.element_stride(outer).ok_or_else(no_layout)?;
            self.advance(&mut pointer, args[1], stride);
        }
        Ok(self.cx.remember(pointer))
    }

    fn advance_by(&mut self, pointer: &mut Pointer, bytes: u64) {
        match (u64::from(pointer.constant).checked_add(bytes), pointer.base) {
            (Some(sum @ ..MAX_CONSTANT_OFFSET), _) => pointer.constant = sum as u32,
            (_, Some(address)) if pointer.space == Space::Physical => {
                let bytes = self.b.bits(Type::I64, bytes);
                pointer.base = Some(self.op(Op::IAdd, address, bytes));
            }
            _ => pointer.bias = pointer.bias.wrapping_add(bytes as u32),
        }
    }

    fn advance(&mut self, pointer: &mut Pointer, mut index: Value, stride: u32) {
        let scalar = self.b.ty(index).scalar();
        if let Some(bits) = self.b.constant(index) {
            let bytes = wavesmith_ir::eval::sign_extend(scalar, bits).wrapping_mul(stride.into());
            return self.advance_by(pointer, bytes as u64);
        }
        if let (Space::Physical, Some(address)) = (pointer.space, pointer.base) {
            let reach = |value: Value| u64::from(self.b.facts(value).max);
            let furthest = reach(index) * u64::from(stride) + pointer.offset.map_or(0, reach);
            if scalar == Scalar::I64 || furthest >= MAX_CONSTANT_OFFSET {
                let (index, stride) = (self.convert(Op::SignExtend, Scalar::I64, index), self.join(stride, 0));
                let bytes = self.integer(Op::IMul, &[index, stride]);
                pointer.base = Some(self.op(Op::IAdd, address, bytes));
                return;
            }
        } else if let Some((rest, addend, may_wrap)) = self.constant_addend(index) {
            if may_wrap {
                pointer.bias = pointer.bias.wrapping_add(addend.wrapping_mul(stride));
            } else {
                self.advance_by(pointer, u64::from(addend) * u64::from(stride));
            }
            index = rest;
        }
        let bytes = self.op(Op::IMul, index, stride);
        pointer.offset = Some(pointer.offset.map_or(bytes, |offset| self.op(Op::IAdd, offset, bytes)));
    }

    /// Splits `rest + addend`, and says whether the sum may wrap.
    fn constant_addend(&self, index: Value) -> Option<(Value, u32, bool)> {
        let inst = self.b[index];
        if !matches!(inst.op, Op::IAdd | Op::Or) {
            return None;
        }
        let (rest, addend) = (inst.arg(0), self.b.constant(inst.arg(1))? as u32);
        let facts = self.b.facts(rest);
        if inst.op == Op::Or {
            return (facts.ones & addend == 0).then_some((rest, addend, false));
        }
        Some((rest, addend, !inst.flags.contains(Flags::NO_WRAP) && facts.max.checked_add(addend).is_none()))
    }

    /// The part of a pointer's offset that is not in its constant.
    pub fn variable_offset(&mut self, pointer: &Pointer) -> Value {
        match pointer.offset {
            Some(offset) if pointer.bias == 0 => offset,
            Some(offset) => self.op(Op::IAdd, offset, pointer.bias),
            None => self.b.u32(pointer.bias),
        }
    }

    pub fn pointer_address(&mut self, handle: Value) -> Value {
        let pointer = self.pointer(handle);
        let offset = self.variable_offset(&pointer);
        let offset = self.op(Op::IAdd, offset, pointer.constant);
        let offset = self.join(offset, 0);
        self.op(Op::IAdd, pointer.base.expect("a physical pointer has an address"), offset)
    }
}
