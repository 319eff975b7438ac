//! The choice of encoding, once registers are known: the shortest form of one instruction, and dual-issue pairs.

use crate::layout::{dual, short};
use crate::{Chip, Family, Features, Fields, Flags, Inst, Modifiers, Op, Operand, Type};

impl Inst {
    /// Rewrites the instruction into the shortest form that does the same, results, SCC and masks included.
    /// A VALU instruction may arrive in either form; it leaves long exactly if it has to.
    #[inline]
    pub fn shorten(&mut self, chip: &Chip) {
        match self.op.row().family_on(chip.generation) {
            Family::Vop1 | Family::Vop2 | Family::Vopc => self.shorten_vector(chip),
            Family::Vop3 => self.shorten_fma(chip),
            Family::Vop3p if self.op == Op::v_dot4_i32_i8 && chip.supports(Op::v_dot4c_i32_i8) => self.shorten_dot(),
            Family::Sop1 | Family::Sop2 | Family::Sopc if self.has_literal() => self.shorten_scalar(chip),
            _ => {}
        }
    }

    /// Exchanges the first two sources, with their modifiers, if some opcode then gives the same result.
    pub fn swap_sources(&mut self) -> bool {
        let (Some(op), Fields::None | Fields::Alu(_)) = (self.op.swapped(), self.fields) else { return false };
        self.op = op;
        self.src_mut().swap(0, 1);
        if let Fields::Alu(Modifiers { neg, abs, opsel, opsel_hi, .. }) = &mut self.fields {
            for mask in [neg, abs, opsel, opsel_hi] {
                *mask = *mask & !3 | (*mask & 1) << 1 | (*mask & 2) >> 1;
            }
        }
        true
    }

    fn shorten_vector(&mut self, chip: &Chip) {
        if self.op.is_short_only(chip.generation) || matches!(self.fields, Fields::Sdwa(..) | Fields::Dual(_)) {
            self.long = false;
            return;
        }
        if self.op == Op::v_mov_b32 && self.fields == Fields::None && self.has_literal() {
            self.shorten_constant(
                [Op::v_bfrev_b32, Op::v_not_b32].into_iter().zip([self.literal.reverse_bits(), !self.literal]),
            );
        }
        if self.modifiers().neg != 0 {
            self.absorb_negation();
        }
        let row = self.op.row();
        let is_vcc = |ty: Type, operand: Operand| ty != Type::Mask || operand.code() == Operand::VCC.code();
        self.long = !(is_vcc(row.results_on(chip.generation)[0], self.dst[0])
            && is_vcc(row.dst[1], self.dst[1])
            && is_vcc(row.src[2], self.source(2))
            && self.modifiers_fit_short_form(chip)
            && (row.family == Family::Vop1 || self.vgpr_to_second_place()));
    }

    fn vgpr_to_second_place(&mut self) -> bool {
        self.source(1).is_vgpr() || self.source(0).is_vgpr() && self.swap_sources()
    }

    /// Turns an addition with one negated source into a subtraction.
    fn absorb_negation(&mut self) {
        let mut modifiers = self.modifiers();
        self.op = match (self.op, modifiers.neg) {
            (Op::v_add_f32, 1) => Op::v_subrev_f32,
            (Op::v_add_f32, 2) => Op::v_sub_f32,
            (Op::v_add_f16, 1) => Op::v_subrev_f16,
            (Op::v_add_f16, 2) => Op::v_sub_f16,
            (Op::v_sub_f32, 2) => Op::v_add_f32,
            (Op::v_sub_f16, 2) => Op::v_add_f16,
            _ => return,
        };
        modifiers.neg = 0;
        self.set_modifiers(modifiers);
    }

    fn modifiers_fit_short_form(&self, chip: &Chip) -> bool {
        let (row, modifiers) = (self.op.row(), self.modifiers());
        let has_signs = modifiers.neg | modifiers.abs != 0 && !matches!(self.fields, Fields::Dpp(..));
        if has_signs || modifiers.omod != 0 || modifiers.clamp {
            return false;
        }
        if !chip.has(Features::TRUE16) {
            return modifiers.opsel == 0;
        }
        let fits = |index: usize, operand: Operand, ty: Type| match ty.is_half() && operand.is_vgpr() {
            true => operand.code() & short::HIGH_HALF == 0,
            false => modifiers.opsel >> index & 1 == 0,
        };
        fits(3, self.dst[0], row.dst[0]) && (0..3).all(|index| fits(index, self.source(index), row.src[index]))
    }

    fn shorten_fma(&mut self, chip: &Chip) {
        let (accumulating, with_constants) = match self.op {
            Op::v_fma_f32 => (Op::v_fmac_f32, Some([Op::v_fmamk_f32, Op::v_fmaak_f32])),
            Op::v_fma_f16 => (Op::v_fmac_f16, Some([Op::v_fmamk_f16, Op::v_fmaak_f16])),
            Op::v_mad_f32 => (Op::v_mac_f32, Some([Op::v_madmk_f32, Op::v_madak_f32])),
            Op::v_fma_dx9_zero_f32 => (Op::v_fmac_dx9_zero_f32, None),
            _ => return,
        };
        if let (&[a, b, c], Fields::Dpp(..)) = (self.src(), self.fields)
            && self.op == Op::v_fma_f32
            && c == self.dst[0]
            && self.modifiers() == Modifiers::default()
        {
            return *self = Self::new(accumulating, &[c], &[a, b]).with(self.fields);
        }
        let (&[a, b, c], Fields::None | Fields::Alu(_)) = (self.src(), self.fields) else { return };
        if self.modifiers() != Modifiers::default() || !self.modifiers_fit_short_form(chip) {
            return;
        }
        let (other, vgpr) = if b.is_vgpr() { (a, b) } else { (b, a) };
        let (factor, literal) = if b.is_literal() { (a, b) } else { (b, a) };
        let (op, sources) = match with_constants {
            _ if vgpr.is_vgpr() && c == self.dst[0] => (accumulating, &[other, vgpr][..]),
            Some([_, add]) if vgpr.is_vgpr() && c.is_literal() => (add, &[other, vgpr, c][..]),
            Some([multiply, _]) if c.is_vgpr() && literal.is_literal() => (multiply, &[factor, literal, c][..]),
            _ => return,
        };
        if chip.supports(op) {
            *self = Self { literal: self.literal, ..Self::new(op, &[self.dst[0]], sources) };
        }
    }

    fn shorten_dot(&mut self) {
        let &[a, b, c] = self.src() else { return };
        let (other, vgpr) = if b.is_vgpr() { (a, b) } else { (b, a) };
        let is_plain =
            matches!(self.fields, Fields::Alu(own) if own == Modifiers { opsel_hi: 7, ..Modifiers::default() });
        if is_plain && vgpr.is_vgpr() && c == self.dst[0] {
            *self = Self { literal: self.literal, ..Self::new(Op::v_dot4c_i32_i8, &[c], &[other, vgpr]) };
        }
    }

    /// Replaces a move of the literal with the first opcode that makes it from an inline constant.
    fn shorten_constant(&mut self, ways: impl IntoIterator<Item = (Op, u32)>) {
        let inline = |(op, bits): (Op, u32)| Some((op, Operand::constant(bits.into(), Type::B32)?));
        if let Some((op, constant)) = ways.into_iter().find_map(inline) {
            *self = Self::new(op, &[self.dst[0]], &[constant]);
        }
    }

    fn shorten_scalar(&mut self, chip: &Chip) {
        let literal = self.literal;
        let (signed, unsigned) = (i16::try_from(literal as i32).is_ok(), u16::try_from(literal).is_ok());
        let with_immediate =
            |op, dst: &[Operand], src: &[Operand]| Self::new(op, dst, src).with(Fields::Imm(literal as u16));
        if self.op == Op::s_mov_b32 {
            let (start, width) = (literal.trailing_zeros(), literal.count_ones());
            match (Operand::int(width.into()), Operand::int(start.into())) {
                _ if signed => *self = with_immediate(Op::s_movk_i32, &[self.dst[0]], &[]),
                (Some(size), Some(offset)) if start + width + literal.leading_zeros() == 32 => {
                    *self = Self::new(Op::s_bfm_b32, &[self.dst[0]], &[size, offset]);
                }
                _ => self.shorten_constant([(Op::s_brev_b32, literal.reverse_bits())]),
            }
            return;
        }
        let mut inst = *self;
        if inst.src().len() != 2 || inst.source(0).is_literal() && !inst.swap_sources() {
            return;
        }
        let register = inst.source(0);
        let in_place = signed && register == inst.dst[0];
        *self = match inst.op {
            _ if !register.is_scalar_register() => return,
            // Not `s_add_u32`: its SCC is the carry, not the signed overflow.
            Op::s_add_i32 if in_place => with_immediate(Op::s_addk_i32, &[register], &[]),
            Op::s_mul_i32 if in_place => with_immediate(Op::s_mulk_i32, &[register], &[]),
            op => match compare_with_immediate(op, signed, unsigned).filter(|&op| chip.supports(op)) {
                Some(op) => with_immediate(op, &[], &[register]),
                None => return,
            },
        };
    }

    /// Whether it has a form that can be half of a dual-issue pair.
    pub fn may_pair(&self) -> bool {
        !self.long && self.fields == Fields::None && dual::opcode(self.op).is_some()
    }

    /// Joins two short wave32 instructions, `first` the earlier in program order, into a dual-issue pair.
    pub fn pair(first: &Inst, second: &Inst) -> Option<Inst> {
        if !first.may_pair() || !second.may_pair() || second.src().contains(&first.dst[0]) {
            return None;
        }
        let mut swapped = *second;
        let can_swap = second.source(0).is_vgpr() && swapped.swap_sources();
        let seconds = [Some(second), can_swap.then_some(&swapped)].into_iter().flatten();
        // Y never reads what X writes, so the pair is right whether or not X finishes first.
        let may_be_x = |inst: &Inst| !first.src().contains(&inst.dst[0]);
        let orders = seconds.flat_map(|second| [Some((first, second)), may_be_x(second).then_some((second, first))]);
        let (x, y) = orders.flatten().find(|(x, y)| Self::can_pair(x, y))?;
        let sources = [x, y].map(|half| [0, 1, 2].map(|index| half.source(index)));
        let pair = Self::new(x.op, &[x.dst[0], y.dst[0]], sources.as_flattened()).with(Fields::Dual(y.op));
        Some(Self { literal: if x.has_literal() { x.literal } else { y.literal }, origin: first.origin, ..pair })
    }

    /// The hardware's rules for the halves of a pair: opcodes, register banks and scalar reads.
    pub(crate) fn can_pair(x: &Inst, y: &Inst) -> bool {
        let clash =
            |a: Operand, b: Operand, banks: u16| a.is_vgpr() && b.is_vgpr() && a.code() % banks == b.code() % banks;
        let third = |half: &Inst| if half.op.has(Flags::ACCUMULATES) { half.dst[0] } else { half.source(2) };
        let is_own_scalar = |source: &&Operand| source.is_on_constant_bus() && !x.src().contains(source);
        let scalars = x.constant_bus_reads() + y.src().iter().filter(is_own_scalar).count() as u32;
        let reads_one_sgpr = |half: &Inst| half.src().iter().filter(|source| source.is_scalar_register()).count() <= 1;
        dual::opcode(x.op).is_some_and(|opcode| opcode <= dual::OPCODE[0].mask())
            && dual::opcode(y.op).is_some()
            && !clash(x.dst[0], y.dst[0], 2)
            && !clash(x.source(0), y.source(0), 4)
            && !clash(x.source(1), y.source(1), 4)
            && !clash(third(x), third(y), 2)
            && (!x.has_literal() || !y.has_literal() || x.literal == y.literal)
            && reads_one_sgpr(x)
            && reads_one_sgpr(y)
            && scalars <= 2
    }
}

/// The SOPK comparison for a literal that fits 16 bits as a signed number, as an unsigned one, or both.
fn compare_with_immediate(op: Op, signed: bool, unsigned: bool) -> Option<Op> {
    Some(match op {
        Op::s_cmp_eq_i32 | Op::s_cmp_eq_u32 if signed => Op::s_cmpk_eq_i32,
        Op::s_cmp_lg_i32 | Op::s_cmp_lg_u32 if signed => Op::s_cmpk_lg_i32,
        Op::s_cmp_eq_i32 | Op::s_cmp_eq_u32 if unsigned => Op::s_cmpk_eq_u32,
        Op::s_cmp_lg_i32 | Op::s_cmp_lg_u32 if unsigned => Op::s_cmpk_lg_u32,
        Op::s_cmp_gt_i32 if signed => Op::s_cmpk_gt_i32,
        Op::s_cmp_ge_i32 if signed => Op::s_cmpk_ge_i32,
        Op::s_cmp_lt_i32 if signed => Op::s_cmpk_lt_i32,
        Op::s_cmp_le_i32 if signed => Op::s_cmpk_le_i32,
        Op::s_cmp_gt_u32 if unsigned => Op::s_cmpk_gt_u32,
        Op::s_cmp_ge_u32 if unsigned => Op::s_cmpk_ge_u32,
        Op::s_cmp_lt_u32 if unsigned => Op::s_cmpk_lt_u32,
        Op::s_cmp_le_u32 if unsigned => Op::s_cmpk_le_u32,
        _ => return None,
    })
}
