//! Stand-ins for instructions that older chips lack, so that the rest of selection can ask for any of them.

use super::Selector;
use super::operands::Source;
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use crate::intrinsic::raw_buffer_kind;
use wavesmith_amdgpu_isa::{Family, Features, Fields, Flags, MemoryFlags, Modifiers, Op as M, Operand, Type};
use wavesmith_ir::{FloatControls, Op, Scalar};

/// `(inner, outer)` for an instruction that is `outer(inner(a, b), c)`, or the complement of `inner(a, b)`.
fn two_steps(op: M) -> Option<(Op, Op)> {
    Some(match op {
        M::v_add3_u32 => (Op::IAdd, Op::IAdd),
        M::v_lshl_add_u32 => (Op::Shl, Op::IAdd),
        M::v_add_lshl_u32 => (Op::IAdd, Op::Shl),
        M::v_xad_u32 => (Op::Xor, Op::IAdd),
        M::v_or3_b32 => (Op::Or, Op::Or),
        M::v_lshl_or_b32 => (Op::Shl, Op::Or),
        M::v_and_or_b32 => (Op::And, Op::Or),
        M::v_xor3_b32 | M::v_xnor_b32 => (Op::Xor, Op::Xor),
        _ => return None,
    })
}

/// The same operation on `f32`, for one on `f16`.
fn in_single_precision(op: M) -> Option<M> {
    let stem = op.row().name.strip_suffix("_f16")?;
    M::ALL.iter().copied().find(|other| other.row().name.strip_suffix("_f32") == Some(stem))
}

impl Selector<'_> {
    /// The best `a * b + c` on `f32`. On GCN only `v_mad_f32` has all the short forms, and on most of its chips it is
    /// quicker. It rounds twice, and flushes denormals in every mode.
    pub(super) fn single_multiply_add(&self) -> M {
        let keeps_denormals = self.code.function.entry.controls(Scalar::F32).contains(FloatControls::DENORM_PRESERVE);
        if self.chip.supports(M::v_fmaak_f32) || keeps_denormals { M::v_fma_f32 } else { M::v_mad_f32 }
    }

    /// A place for a mask that nothing reads. On GCN only a temporary can get VCC, and with it the short encoding.
    pub(super) fn unused_mask(&mut self) -> Place {
        match self.chip.has(Features::NULL_REGISTER) {
            true => Place::Fixed(Operand::NULL.sized(self.wave.mask_dwords())),
            false => self.program.new_temps(Bank::Scalar, self.wave.mask_dwords()),
        }
    }

    /// Whether a constant that is inline on most chips must come from a register here.
    pub(super) fn lacks_constant(&self, place: Place, ty: Type) -> bool {
        let Place::Const(bits) = place else { return false };
        let inline = Operand::constant(bits, ty).filter(|_| !self.chip.has(Features::INVERSE_TWO_PI));
        inline.is_some_and(|inline| inline == Operand::INVERSE_TWO_PI || ty.is_half())
    }

    /// `None` if there is no stand-in, which the encoder then reports.
    #[cold]
    pub(super) fn substitute_vector(
        &mut self,
        op: M,
        defs: &[Place],
        sources: &[Source],
        modifiers: Modifiers,
    ) -> Option<()> {
        let (other, reversed) = match op {
            M::v_add_nc_u32 => (M::v_add_co_u32, false),
            M::v_sub_nc_u32 => (M::v_sub_co_u32, false),
            M::v_subrev_nc_u32 => (M::v_subrev_co_u32, false),
            M::v_lshlrev_b64 => (M::v_lshl_b64, true),
            M::v_lshrrev_b64 => (M::v_lshr_b64, true),
            M::v_ashrrev_i64 => (M::v_ashr_i64, true),
            _ if let Some((inner, outer)) = two_steps(op) => {
                let first = self.binary(inner, Bank::Vector, sources[0].place, sources[1].place)?;
                let last = sources.get(2).map_or(Place::Const(u32::MAX.into()), |source| source.place);
                let operands = if outer == Op::Shl { [last, first] } else { [first, last] };
                self.valu_to(super::integer::binary_ops(outer)?[1], defs, &operands.map(Source::from), modifiers);
                return Some(());
            }
            _ => return self.through_single_precision(op, defs, sources, modifiers),
        };
        if reversed {
            self.valu_to(other, defs, &[sources[1], sources[0]], modifiers);
        } else {
            let carry = self.unused_mask();
            self.valu_to(other, &[defs[0], carry], sources, modifiers);
        }
        Some(())
    }

    /// An `f32` has more than twice the digits of an `f16`, so rounding twice changes no sum, product or root.
    fn through_single_precision(
        &mut self,
        op: M,
        defs: &[Place],
        sources: &[Source],
        modifiers: Modifiers,
    ) -> Option<()> {
        let single = in_single_precision(op)?;
        let mut widened = [Source::from(Place::NONE); 3];
        for ((wide, &source), ty) in widened.iter_mut().zip(sources).zip(op.row().src) {
            *wide = source;
            if ty == Type::F16 {
                wide.place = match source.place {
                    Place::Const(bits) => {
                        Place::Const((wavesmith_ir::eval::to_f64(Scalar::F16, bits) as f32).to_bits().into())
                    }
                    half => self.valu(M::v_cvt_f32_f16, [half]),
                };
            }
        }
        let (single, widened) =
            (if single == M::v_fma_f32 { self.single_multiply_add() } else { single }, &widened[..sources.len()]);
        if op.row().dst[0] != Type::F16 {
            self.valu_to(single, defs, widened, modifiers);
            return Some(());
        }
        let result = self.valu_with(single, widened, modifiers);
        self.valu_to(M::v_cvt_f16_f32, defs, &[result.into()], Modifiers::default());
        Some(())
    }

    #[cold]
    pub(super) fn substitute_scalar(
        &mut self,
        op: M,
        defs: &[Place],
        sources: &[Place],
        traits: Traits,
    ) -> Option<Place> {
        let &[a, b] = sources else { return None };
        let shifts = [M::s_lshl1_add_u32, M::s_lshl2_add_u32, M::s_lshl3_add_u32, M::s_lshl4_add_u32];
        let (last, operands) = match op {
            M::s_mul_hi_u32 | M::s_mul_hi_i32 => {
                let high = self.valu(if op == M::s_mul_hi_u32 { M::v_mul_hi_u32 } else { M::v_mul_hi_i32 }, [a, b]);
                self.push(Kind::Machine(M::v_readfirstlane_b32), defs, &[high], Fields::None, traits);
                return defs.first().copied();
            }
            M::s_pack_ll_b32_b16 => {
                let low = self.salu(M::s_and_b32, &[a, Place::Const(0xffff)]);
                (M::s_or_b32, [low, self.salu(M::s_lshl_b32, &[b, Place::Const(16)])])
            }
            M::s_cmp_eq_u64 | M::s_cmp_lg_u64 => {
                let difference = if b == Place::Const(0) { a } else { self.salu(M::s_xor_b64, &[a, b]) };
                let any = self.salu(M::s_or_b32, &[difference.dword(0), difference.dword(1)]);
                (if op == M::s_cmp_eq_u64 { M::s_cmp_eq_u32 } else { M::s_cmp_lg_u32 }, [any, Place::Const(0)])
            }
            _ => {
                let shift = shifts.iter().position(|&shifted| shifted == op)? as u64 + 1;
                (M::s_add_i32, [self.salu(M::s_lshl_b32, &[a, Place::Const(shift)]), b])
            }
        };
        Some(self.salu_to(last, defs, &operands, traits))
    }

    /// A global access before gfx9: through a descriptor that spans all memory, or else as a flat one.
    #[cold]
    pub(super) fn substitute_global(
        &mut self,
        op: M,
        defs: &[Place],
        uses: &[Place],
        fields: Fields,
        mut traits: Traits,
    ) -> Option<()> {
        let Fields::Memory { offset, mut flags, format } = fields else { return None };
        let (guard, rest) = uses.split_at(traits.contains(Traits::WITHOUT_HELPERS).into());
        let (&[mut address, base], data) = rest.split_first_chunk()?;
        if base == Place::NONE && !self.chip.has(Features::ADDR64) {
            if offset != 0 {
                let halves = [[address.dword(0), Place::Const(offset as u64)], [address.dword(1), Place::Const(0)]];
                address = self.wide_sum(false, Bank::Vector, halves);
            }
            let (flat, fields) = (op.in_family(Family::Flat)?, Fields::Memory { offset: 0, flags, format });
            self.push(Kind::Machine(flat), defs, &[guard, &[address, Place::NONE], data].concat(), fields, traits);
            return Some(());
        }
        flags |= if base == Place::NONE { MemoryFlags::ADDR64 } else { MemoryFlags::OFFEN };
        let [low, high] = match base {
            Place::NONE => [Place::Const(0); 2],
            _ => [base.dword(0), self.salu(M::s_and_b32, &[base.dword(1), Place::Const(0xffff)])],
        };
        let words = [low, high, Place::Const(u32::MAX.into()), Place::Const(raw_buffer_kind(self.chip).into())];
        let descriptor = self.collect(Bank::Scalar, 4, |_, index| words[index as usize]);
        let mut operands = [guard, &[descriptor, address, Place::Const(0)], data].concat();
        if let (true, [_], &[data @ Place::Temps(_, dwords)]) = (op.has(Flags::ATOMIC), defs, data) {
            // The old value comes back in the data's registers.
            *operands.last_mut()? = self.collect(Bank::Vector, dwords, |_, index| data.dword(index));
            traits |= Traits::TIED;
        }
        self.push(
            Kind::Machine(op.in_family(Family::Mubuf)?),
            defs,
            &operands,
            Fields::Memory { offset, flags, format },
            traits,
        );
        Some(())
    }
}
