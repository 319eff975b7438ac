//! Cooperative matrices. Each lane loads, stores and computes with the elements that are dealt to it.

use super::Translator;
use super::memory::qualify;
use super::places::Home;
use crate::binary::{Instruction, Result};
use crate::opcodes;
use crate::read::index::Deal;
use crate::read::limits::unsupported;
use spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands as Operands, CooperativeMatrixUse as Role, Op as Spv};
use wavesmith_ir::{Access, Builtin, DotMode, Flags, MATRIX_SIDE, MulAdd, Op, Scalar, Space, Stage, Type, Value};

/// Where a lane's elements lie in memory.
struct Pieces {
    pointers: Vec<Value>,
    /// What lies behind each pointer: an element, or a run of them as up to four words.
    ty: Type,
    /// The elements in one component of that.
    unit: Type,
    access: Access,
    flags: Flags,
}

impl Translator<'_, '_> {
    /// An instruction whose result is a matrix of the type `ty`. `None` if it means what it would for an array.
    pub(super) fn matrix_computation(
        &mut self,
        op: Spv,
        inst: Instruction,
        ty: Type,
        role: Role,
    ) -> Result<Option<Value>> {
        use Spv::*;
        let is_elementwise = matches!(op, SNegate | UConvert | SConvert | FConvert | Bitcast | MatrixTimesScalar)
            || opcodes::from_core(op).is_some_and(|op| op.is_componentwise() && op != Op::Select);
        let matrix = match op {
            CooperativeMatrixLoadKHR => self.load_matrix(inst, ty, role),
            CooperativeMatrixMulAddKHR => self.multiply_matrices(inst, ty, role),
            CompositeConstruct => self.replicate(inst, ty),
            _ if is_elementwise => self.elementwise(op, inst, ty, role),
            _ => return Ok(None),
        };
        matrix.map(Some)
    }

    pub(super) fn matrix_length(&mut self, inst: Instruction) -> Result<Value> {
        self.deal()?;
        Ok(self.b.u32(self.index.matrix_length(inst.word(3)?)?))
    }

    /// How matrices are dealt, if this entry point can have them.
    fn deal(&self) -> Result<Deal> {
        let (entry, lanes) = (&self.b.entry, self.b.target.min_subgroup_size);
        refuse_unless!(entry.stage == Stage::Compute, "cooperative matrices are supported only in compute shaders");
        let Some(deal) = self.index.deal.filter(|&deal| Some(deal) == Deal::for_target(self.b.target)) else {
            bail!("entry points with cooperative matrices must have one subgroup size, or be compiled one at a time")
        };
        let invocations = entry.workgroup_invocations().unwrap_or(0);
        ensure!(
            invocations.is_multiple_of(lanes),
            "cooperative matrices need whole subgroups, but {invocations} invocations are not a multiple of {lanes}"
        );
        Ok(deal)
    }

    /// The type of a matrix's elements, and how many a lane holds.
    fn share(&self, matrix: Type) -> (Scalar, u32) {
        let types = &self.b.decls.types;
        (types.part(matrix, 0).expect("an array").scalar(), types.part_count(matrix).expect("an array"))
    }

    fn matrix(&mut self, id: u32) -> Result<(Value, Role)> {
        let value = self.value(id)?;
        let ty = self.type_of(id)?;
        ensure!(self.b.ty(value) == self.index[ty].ir, "%{id} has the wrong type");
        Ok((value, self.index.matrix_role(ty)?))
    }

    fn matrix_as(&mut self, id: u32, role: Role) -> Result<Value> {
        let (matrix, found) = self.matrix(id)?;
        refuse_unless!(found == role, "a cooperative matrix cannot change its use from {found:?} to {role:?}");
        Ok(matrix)
    }

    fn elementwise(&mut self, op: Spv, inst: Instruction, ty: Type, role: Role) -> Result<Value> {
        let (scalar, count) = self.share(ty);
        let (first, element) = (self.matrix_as(inst.word(3)?, role)?, Type::of(scalar));
        self.assemble(ty, count, |this, index| {
            let a = this.b.extract(first, index);
            match op {
                Spv::UConvert => this.resize(Op::ZeroExtend, scalar, a),
                Spv::SConvert => this.resize(Op::SignExtend, scalar, a),
                Spv::FConvert => this.float_conversion(inst, a, element),
                Spv::Bitcast => this.bitcast(a, element),
                Spv::SNegate => {
                    let zero = this.b.bits(element, 0);
                    this.emit(Op::ISub, element, &[zero, a])
                }
                Spv::MatrixTimesScalar => {
                    let factor = this.operand(inst, 4)?;
                    this.emit(if scalar.is_float() { Op::FMul } else { Op::IMul }, element, &[a, factor])
                }
                _ => {
                    let op = opcodes::from_core(op).expect("the caller has looked it up");
                    let Some(&second) = inst.rest(4).first() else { return this.emit(op, element, &[a]) };
                    let second = this.matrix_as(second, role)?;
                    let b = this.b.extract(second, index);
                    this.emit(op, element, &[a, b])
                }
            }
        })
    }

    fn multiply_matrices(&mut self, inst: Instruction, ty: Type, role: Role) -> Result<Value> {
        ensure!(role == Role::MatrixAccumulatorKHR, "a product of cooperative matrices must be an accumulator");
        let (dealing, mut args) = (self.deal()?.dealing, [Value::NONE; 3]);
        for (at, role) in [Role::MatrixAKHR, Role::MatrixBKHR, role].into_iter().enumerate() {
            let matrix = self.matrix_as(inst.word(3 + at)?, role)?;
            let (scalar, count) = self.share(self.b.ty(matrix));
            args[at] = self.b.construct_with(Type::vector(scalar, count), |b, index| b.extract(matrix, index));
        }
        let ([left, right, addend], sum) = (args.map(|arg| self.b.ty(arg).scalar()), self.share(ty).0);
        let [a, b, c, d] = [left, right, addend, sum].map(Scalar::name);
        refuse_unless!(
            left == right && addend == sum && MulAdd::multiplies(left, sum),
            "the cooperative matrix product {a} * {b} + {c} -> {d} is not supported"
        );
        let (operands, mut mode) = (Operands::from_bits_retain(inst.get(6)), DotMode::empty());
        refuse_unless!(Operands::all().contains(operands), "a cooperative matrix operand is unknown");
        mode.set(DotMode::LEFT_SIGNED, operands.contains(Operands::MATRIX_A_SIGNED_COMPONENTS_KHR));
        mode.set(DotMode::RIGHT_SIGNED, operands.contains(Operands::MATRIX_B_SIGNED_COMPONENTS_KHR));
        mode.set(DotMode::SATURATE, operands.contains(Operands::SATURATING_ACCUMULATION_KHR));
        let signed_sum = Operands::MATRIX_C_SIGNED_COMPONENTS_KHR | Operands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
        refuse_unless!(
            !mode.contains(DotMode::SATURATE) || operands.contains(signed_sum),
            "a cooperative matrix product can saturate only as signed integers"
        );
        let sums = self.emit_with(Op::CooperativeMulAdd, self.b.ty(args[2]), &args, MulAdd { mode, dealing }.imm())?;
        Ok(self.b.construct_with(ty, |b, index| b.extract(sums, index)))
    }

    fn load_matrix(&mut self, inst: Instruction, ty: Type, role: Role) -> Result<Value> {
        let (pieces, mut elements) = (self.pieces(inst.word(3)?, inst.rest(4), ty, role)?, Vec::new());
        for &pointer in &pieces.pointers {
            let piece = self.b.load(pointer, pieces.access, pieces.flags);
            for index in 0..pieces.ty.lanes() {
                let word = self.b.lane(piece, index);
                let parts = self.bitcast(word, pieces.unit)?;
                elements.extend((0..pieces.unit.lanes()).map(|index| self.b.lane(parts, index)));
            }
        }
        Ok(self.b.construct(ty, &elements))
    }

    pub(super) fn store_matrix(&mut self, inst: Instruction) -> Result<()> {
        let (matrix, role) = self.matrix(inst.word(2)?)?;
        let Pieces { pointers, ty, unit, access, .. } =
            self.pieces(inst.words[1], inst.rest(3), self.b.ty(matrix), role)?;
        for (number, pointer) in (0..).zip(pointers) {
            let piece = self.vector_of(ty, |this, word| {
                let first = (number * ty.lanes() + word) * unit.lanes();
                let parts = this.vector_of(unit, |this, index| Ok(this.b.extract(matrix, first + index)))?;
                this.bitcast(parts, Type::of(ty.scalar()))
            })?;
            self.b.store(pointer, piece, access);
        }
        Ok(())
    }

    /// A scalar or a vector.
    fn vector_of(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Result<Value>) -> Result<Value> {
        if ty.is_scalar() { lane(self, 0) } else { self.assemble(ty, ty.lanes(), lane) }
    }

    /// `operands` are the layout, the stride and the memory operands.
    fn pieces(&mut self, pointer: u32, operands: &[u32], matrix: Type, role: Role) -> Result<Pieces> {
        let (deal, place) = (self.deal()?, self.place(pointer)?);
        let Home::Memory { mut pointer, space: space @ (Space::Workgroup | Space::Storage | Space::Physical), traits } =
            place.home
        else {
            bail!("a cooperative matrix must lie in a storage buffer, or in physical or workgroup memory")
        };
        let pointee = self.index[place.ty].ir;
        let is_numbers = (pointee.is_scalar() || pointee.is_vector()) && pointee.scalar() != Scalar::Bool;
        ensure!(is_numbers, "a cooperative matrix must lie in an array of numbers or of vectors");
        let &[layout, stride, ..] = operands else { bail!("the layout or the stride is missing") };
        let lines_are_contiguous = self.is_row_major(layout)? == (role == Role::MatrixAKHR);
        let stride = self.stride_in_bytes(stride, space, pointee)?;
        let (access, flags) =
            qualify(Access { align_log2: 0, ..self.given_access(&mut &operands[2..])? }, space, traits);

        let ((element, count), width) = (self.share(matrix), self.b.ty(stride).scalar());
        let (size, step) = (self.b.bits(Type::of(width), element.bytes().into()), deal.of(role).step(deal.teams));
        let (between_lines, along_line) = if lines_are_contiguous { (stride, size) } else { (size, stride) };
        let [line, first] = self.first_element(deal, role).map(|index| self.b.resize(Op::ZeroExtend, width, index));
        let start = [(line, between_lines), (first, along_line)].map(|(index, by)| self.b.binary(Op::IMul, index, by));
        let mut distance = self.b.binary(Op::IAdd, start[0], start[1]);

        // Vulkan has each row or column start at a multiple of 16 bytes, so a run is made of whole words.
        let words = (count * element.bytes() / 4).min(4);
        let (ty, unit) = match lines_are_contiguous && step == 1 && words > 0 && element.bits() <= 32 {
            true => (Type::vector(Scalar::I32, words), Type::vector(element, 4 / element.bytes())),
            false => (Type::of(element), Type::of(element)),
        };
        let (in_piece, pointer_type) = (ty.lanes() * unit.lanes(), self.b.decls.types.pointer(space, ty));
        let between_pieces = self.b.with_bits(Op::IMul, along_line, (step * in_piece).into());
        let pointers = (0..count / in_piece).map(|_| {
            pointer = self.b.emit(Op::Offset, pointer_type, &[pointer, distance]);
            distance = between_pieces;
            pointer
        });
        Ok(Pieces { pointers: pointers.collect(), ty, unit, access, flags })
    }

    fn is_row_major(&self, layout: u32) -> Result<bool> {
        let layout = self.index.literal(layout)?;
        match CooperativeMatrixLayout::from_u32(layout) {
            Some(CooperativeMatrixLayout::RowMajorKHR) => Ok(true),
            Some(CooperativeMatrixLayout::ColumnMajorKHR) => Ok(false),
            known => Err(unsupported("the cooperative matrix layout ", known, layout)),
        }
    }

    /// Only physical memory has room for a matrix whose offsets need more than 32 bits.
    fn stride_in_bytes(&mut self, stride: u32, space: Space, pointee: Type) -> Result<Value> {
        let stride = self.value(stride)?;
        ensure!(self.b.ty(stride).is_scalar(), "a stride must be a scalar");
        let is_short = space != Space::Physical || self.b.constant(stride).is_some_and(|stride| stride < 1 << 20);
        let stride = self.resize(Op::ZeroExtend, if is_short { Scalar::I32 } else { Scalar::I64 }, stride)?;
        Ok(self.b.with_bits(Op::IMul, stride, (pointee.lanes() * pointee.scalar().bytes()).into()))
    }

    /// The lane's line, and where along it the lane's first element lies.
    fn first_element(&mut self, deal: Deal, role: Role) -> [Value; 2] {
        let (b, dealing) = (&mut self.b, deal.of(role));
        let lane = b.builtin(Builtin::LaneId);
        let line = b.with_bits(Op::And, lane, (MATRIX_SIDE - 1).into());
        let (team, bits) = (b.with_bits(Op::LShr, lane, MATRIX_SIDE.ilog2().into()), 0..deal.teams.ilog2());
        if bits.clone().all(|bit| dealing.weight(bit) == dealing.weight(0) << bit) {
            return [line, b.with_bits(Op::IMul, team, dealing.weight(0).into())];
        }
        let first = bits.fold(b.u32(0), |first, bit| {
            let shifted = b.with_bits(Op::LShr, team, bit.into());
            let is_set = b.with_bits(Op::And, shifted, 1);
            let term = b.with_bits(Op::IMul, is_set, dealing.weight(bit).into());
            b.binary(Op::Or, first, term)
        });
        [line, first]
    }
}
