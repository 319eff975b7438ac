//! Finding operands, putting them where an instruction can read them, and appending instructions.

use super::Selector;
use crate::codegen::mir::{Bank, Kind, Place, Traits};
use wavesmith_amdgpu_isa::{Family, Fields, Modifiers, Op as M, Operand, Type as MachineType};
use wavesmith_ir::{Op, Value};

/// How a place was derived from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derived {
    In(Bank),
    Plus(u32),
    /// This many copies side by side.
    Repeated(Bank, u8),
    /// Each lane's value less that of its quad's first lane.
    QuadDifferences,
    /// As the lower half of a word, with this as the upper.
    Below(Place),
}

/// The last few copies and sums made in this block. Older ones are made again rather than kept in a register.
#[derive(Default)]
pub struct Recent {
    entries: [Option<(Place, Derived, Place)>; 8],
    next: usize,
    /// The elements of each matrix that has been a factor, and where they lie together.
    pub factors: Vec<(Vec<Value>, Place)>,
}

impl Recent {
    pub fn clear(&mut self) {
        self.entries = [None; 8];
        self.factors.clear();
    }
}

/// A vector instruction's operand, with its input modifiers.
#[derive(Clone, Copy)]
pub struct Source {
    pub place: Place,
    pub neg: bool,
    pub abs: bool,
    /// A 16-bit operand is the upper half of its register.
    pub upper: bool,
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        Self { place, neg: false, abs: false, upper: false }
    }
}

/// Whether a scalar instruction on words leaves in SCC whether its result is not zero.
fn tests_result(op: M) -> bool {
    use M::*;
    matches!(op, s_and_b32 | s_or_b32 | s_xor_b32 | s_and_not1_b32 | s_lshl_b32 | s_lshr_b32 | s_ashr_i32 | s_bfe_u32)
}

impl Selector<'_> {
    #[inline]
    pub(super) fn push(&mut self, kind: Kind, defs: &[Place], uses: &[Place], fields: Fields, traits: Traits) {
        if let Kind::Machine(op) = kind
            && op.family() == Family::Global
            && !self.chip.supports(op)
            && self.substitute_global(op, defs, uses, fields, traits).is_some()
        {
            return;
        }
        let inst = self.program.make(kind, defs, uses, fields, traits);
        if inst.writes_scc() {
            (self.scc, self.scc_result) = (None, None);
        }
        self.program.insts.push(inst);
    }

    /// Where a value is, in whichever bank.
    #[inline(always)]
    pub(super) fn place(&mut self, value: Value) -> Place {
        self.state.places[value.index()].unwrap_or_else(|| self.make_lazy(value))
    }

    #[inline(never)]
    fn make_lazy(&mut self, value: Value) -> Place {
        let place = match self.code[value].op {
            _ if let Some(word) = self.state.uppers[value.index()] => {
                self.valu(M::v_lshrrev_b32, [Place::Const(16), word])
            }
            // A result may be given a constant that comes later in the stream.
            Op::Const | Op::Undef => return self.constant(value),
            Op::Construct | Op::Join | Op::Bitcast => self.gather(value, self.bank(value)),
            Op::FNeg | Op::FAbs => self.change_sign(value),
            _ => self.mask_of_comparison(value),
        };
        self.state.made.push(value);
        *self.state.places[value.index()].insert(place)
    }

    /// Forgets the lazy values made since there were `count`.
    pub(super) fn forget_made(&mut self, count: usize) {
        for value in self.state.made.drain(count..) {
            self.state.places[value.index()] = None;
        }
    }

    /// Some dwords of a value, without putting the value together if that can be helped.
    pub(super) fn slice(&mut self, value: Value, first: u32, dwords: u8) -> Place {
        match self.code[value].op {
            Op::Construct | Op::Join if dwords == 1 => self.place(self.code.args(value)[first as usize]),
            Op::Bitcast => self.slice(self.code[value].arg(0), first, dwords),
            _ => self.place(value).slice(first, dwords),
        }
    }

    #[inline]
    pub(super) fn vector(&mut self, value: Value) -> Place {
        self.in_bank(value, Bank::Vector)
    }

    pub(super) fn scalar(&mut self, value: Value) -> Place {
        self.in_bank(value, Bank::Scalar)
    }

    #[inline]
    fn in_bank(&mut self, value: Value, bank: Bank) -> Place {
        let is_gathered = matches!(self.code[value].op, Op::Construct | Op::Join);
        if is_gathered && self.bank(value) != bank {
            return self.gather(value, bank);
        }
        let place = self.place(value);
        self.move_to(place, self.dwords(self.code.ty(value)), bank)
    }

    #[inline]
    pub(super) fn move_to(&mut self, place: Place, dwords: u8, bank: Bank) -> Place {
        if place.bank() == Some(bank) {
            return place;
        }
        let make = |this: &mut Self| {
            if place.is_vector() && dwords == 1 {
                let result = this.program.new_temps(bank, 1);
                this.push(Kind::Machine(M::v_readfirstlane_b32), &[result], &[place], Fields::None, Traits::PURE);
                return result;
            }
            this.collect(bank, dwords, |_, index| place.dword(index))
        };
        if dwords == 1 { self.reuse(place, Derived::In(bank), make) } else { make(self) }
    }

    pub(super) fn reuse(&mut self, from: Place, how: Derived, make: impl FnOnce(&mut Self) -> Place) -> Place {
        let mut entries = self.state.recent.entries.iter().flatten();
        if let Some(&(.., place)) = entries.find(|entry| entry.0 == from && entry.1 == how) {
            return place;
        }
        let place = make(self);
        let recent = &mut self.state.recent;
        recent.next = (recent.next + 1) % recent.entries.len();
        recent.entries[recent.next] = Some((from, how, place));
        place
    }

    fn gather(&mut self, value: Value, bank: Bank) -> Place {
        self.group(bank, self.dwords(self.code.ty(value)), |this, index| this.slice(value, index, 1))
    }

    /// The given dwords side by side: where they are, if they were made that way.
    pub(super) fn group(&mut self, bank: Bank, dwords: u8, mut part: impl FnMut(&mut Self, u32) -> Place) -> Place {
        let mut parts = [Place::Undefined; 16];
        for index in 0..dwords {
            parts[usize::from(index)] = part(self, index.into());
        }
        if let Place::Temps(first, _) = parts[0] {
            let family = self.program.temps[first.index()];
            let whole = Place::Temps(first, dwords);
            let fits =
                family.position + dwords <= family.dwords && bank.is_aligned(family.position.into(), dwords.into());
            if first.bank() == bank && fits && (0..dwords).all(|at| parts[usize::from(at)] == whole.dword(at.into())) {
                return whole;
            }
        }
        let collect = |this: &mut Self| this.collect(bank, dwords, |_, index| parts[index as usize]);
        match parts[0] {
            place if dwords == 1 => self.move_to(place, 1, bank),
            place if parts[..dwords.into()].iter().all(|&part| part == place) => {
                self.reuse(place, Derived::Repeated(bank, dwords), collect)
            }
            _ => collect(self),
        }
    }

    /// Copies dwords to new temporaries.
    pub(super) fn collect(&mut self, bank: Bank, dwords: u8, mut part: impl FnMut(&mut Self, u32) -> Place) -> Place {
        let mut parts = [Place::Undefined; 16];
        for index in 0..dwords {
            let place = part(self, index.into());
            let needs_read = bank == Bank::Scalar && place.is_vector();
            parts[usize::from(index)] = if needs_read { self.move_to(place, 1, bank) } else { place };
        }
        let result = self.program.new_temps(bank, dwords);
        self.push(Kind::Copy, &[result], &parts[..dwords.into()], Fields::None, Traits::PURE);
        result
    }

    /// Whether a constant operand needs the instruction's literal: `Some(None)` if not even that can hold it.
    fn literal_for(place: Place, ty: MachineType) -> Option<Option<u32>> {
        match place {
            Place::Const(bits) if Operand::constant(bits, ty).is_none() => Some(ty.literal(bits)),
            _ => None,
        }
    }

    /// A scalar instruction that gives new temporaries, if it has a result.
    pub(super) fn salu(&mut self, op: M, sources: &[Place]) -> Place {
        match op.row().dst[0].dwords(self.wave) {
            0 => self.salu_to(op, &[], sources, Traits::PURE),
            dwords => {
                let result = self.program.new_temps(Bank::Scalar, dwords);
                self.salu_to(op, &[result], sources, Traits::PURE)
            }
        }
    }

    pub(super) fn salu_to(&mut self, op: M, defs: &[Place], sources: &[Place], traits: Traits) -> Place {
        if !self.chip.supports(op)
            && let Some(result) = self.substitute_scalar(op, defs, sources, traits)
        {
            return result;
        }
        let (mut uses, mut literal) = ([Place::NONE; 2], None);
        for ((slot, &place), ty) in uses.iter_mut().zip(sources).zip(op.row().src) {
            let fits =
                Self::literal_for(place, ty).is_none_or(|bits| bits.is_some() && *literal.get_or_insert(bits) == bits);
            let is_legal = fits && !place.is_vector();
            *slot = if is_legal { place } else { self.move_to(place, ty.dwords(self.wave), Bank::Scalar) };
        }
        self.push(Kind::Machine(op), defs, &uses[..sources.len()], Fields::None, traits);
        if traits == Traits::PURE && tests_result(op) {
            self.scc_result = defs.first().copied();
        }
        defs.first().copied().unwrap_or(Place::Undefined)
    }

    /// A scalar instruction whose result goes to EXEC.
    pub(super) fn set_exec(&mut self, op: M, sources: &[Place]) {
        self.salu_to(op, &[self.exec()], sources, Traits::FENCE);
        self.exec_since = self.program.insts.len() as u32;
    }

    /// A vector instruction on plain operands.
    #[inline]
    pub(super) fn valu<const N: usize>(&mut self, op: M, places: [Place; N]) -> Place {
        self.valu_with(op, &places.map(Source::from), Modifiers::default())
    }

    #[inline]
    pub(super) fn valu_with(&mut self, op: M, sources: &[Source], modifiers: Modifiers) -> Place {
        let [first, second] = op.row().dst.map(|ty| ty.dwords(self.wave));
        let result = self.program.new_temps(if op.has_scalar_result() { Bank::Scalar } else { Bank::Vector }, first);
        if second == 0 {
            self.valu_to(op, std::slice::from_ref(&result), sources, modifiers);
        } else {
            let defs = [result, self.unused_mask()];
            self.valu_to(op, &defs, sources, modifiers);
        }
        result
    }

    /// Moves to VGPRs the operands that the constant bus has no room for.
    pub(super) fn valu_to(&mut self, op: M, defs: &[Place], sources: &[Source], mut modifiers: Modifiers) {
        if !self.chip.supports(op) && self.substitute_vector(op, defs, sources, modifiers).is_some() {
            return;
        }
        let types = op.row().src;
        let mut uses = [Place::NONE; 3];
        let (mut room, mut literal) = (self.chip.constant_bus_limit(op), None);
        // Backwards, since a mask comes last and cannot be moved.
        for (index, source) in sources.iter().enumerate().rev() {
            let (mut place, ty) = (source.place, types[index]);
            modifiers.neg |= u8::from(source.neg) << index;
            modifiers.abs |= u8::from(source.abs) << index;
            modifiers.opsel |= u8::from(source.upper) << index;
            if ty == MachineType::Mask {
                place = self.move_to(place, self.wave.mask_dwords(), Bank::Scalar);
            }
            if self.lacks_constant(place, ty) {
                place = self.move_to(place, ty.dwords(self.wave), Bank::Scalar);
            }
            // The hardware takes any literal here, but LLVM's assembler and disassembler know only 16-bit ones.
            let is_mixed = matches!(op, M::v_fma_mix_f32 | M::v_fma_mixlo_f16 | M::v_fma_mixhi_f16);
            if is_mixed && Self::literal_for(place, ty).flatten().is_some_and(|bits| bits > 0xffff) {
                place = self.move_to(place, 1, Bank::Scalar);
            }
            let (reads, fits) = match Self::literal_for(place, ty) {
                Some(bits) => (literal != Some(bits), bits.is_some() && literal.is_none_or(|known| known == bits)),
                None => (place.bank() == Some(Bank::Scalar) && !uses.contains(&place), true),
            };
            if !fits || (reads && room == 0) {
                place = self.move_to(place, ty.dwords(self.wave), Bank::Vector);
            } else if reads {
                room -= 1;
                literal = literal.or(Self::literal_for(place, ty));
            }
            uses[index] = place;
        }
        let fields = if modifiers == Modifiers::default() { Fields::None } else { Fields::Alu(modifiers) };
        let overlap_bug = matches!(op, M::v_mad_u64_u32 | M::v_mad_i64_i32);
        let traits = if overlap_bug { Traits::PURE | Traits::EARLY_CLOBBER } else { Traits::PURE };
        self.push(Kind::Machine(op), defs, &uses[..sources.len()], fields, traits);
    }

    /// An [`Intrinsic::Alu`](crate::intrinsic::Intrinsic::Alu).
    pub(super) fn alu(&mut self, value: Value, vector: M, scalar: Option<M>, modifiers: Modifiers) -> Place {
        let args = self.code.args(value);
        if vector == M::v_pack_b32_f16 && !self.is_scalar(value) && args.iter().all(|&arg| self.peel(arg).0 == arg) {
            return self.pack([args[0], args[1]]);
        }
        let is_packed = vector.family() == Family::Vop3p;
        let mut sources = [Source::from(Place::NONE); 3];
        for ((source, &arg), ty) in sources.iter_mut().zip(args).zip(vector.row().src) {
            let has_modifiers = ty.is_float() && !is_packed && !self.is_scalar(value);
            *source = if has_modifiers { self.float_source(arg) } else { self.place(arg).into() };
        }
        match scalar {
            Some(op) if self.is_scalar(value) => self.salu(op, &sources.map(|source| source.place)[..args.len()]),
            _ => {
                let modifiers = Modifiers { opsel_hi: if is_packed { 7 } else { 0 }, ..modifiers };
                self.valu_with(vector, &sources[..args.len()], modifiers)
            }
        }
    }
}
