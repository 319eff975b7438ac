//! The machine IR: hardware instructions on temporaries, in basic blocks.
//!
//! Every temporary is one dword. An operand is a group of consecutive temporaries that must sit in consecutive
//! registers, so the parts of a load or a descriptor live and die on their own, and any temporary fits any register of
//! its bank. Merges are parallel copies at the ends of their edges; only those and lane masks are assigned twice.
//!
//! There are two control-flow graphs. The wave follows the linear one, and so do scalar registers. A lane follows the
//! logical one, and so do vector registers, since an instruction leaves the lanes that are off alone.

use std::ops::Range;
use wavesmith_amdgpu_isa::{Fields, Flags, Op, Operand, Type};
use wavesmith_ir::Value;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Bank {
    Scalar,
    Vector,
}

impl Bank {
    pub const BOTH: [Self; 2] = [Self::Scalar, Self::Vector];

    /// Whether a group of `dwords` may start at a register, or at a place in a larger group.
    #[inline]
    pub fn is_aligned(self, first: u16, dwords: u16) -> bool {
        self == Self::Vector || first & [0, 0, 1, 3][usize::from(dwords.min(3))] == 0
    }
}

/// An index, with the bank in its top bit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Temp(u32);

impl Temp {
    pub const NONE: Self = Self(u32::MAX);

    pub const fn index(self) -> usize {
        (self.0 & u32::MAX >> 1) as usize
    }

    pub const fn bank(self) -> Bank {
        if self.0 >> 31 == 0 { Bank::Scalar } else { Bank::Vector }
    }

    /// Wraps, so that a load whose first components were dropped can still be indexed from where they would be.
    pub const fn offset(self, dwords: i32) -> Self {
        Self(self.0.wrapping_add(dwords as u32))
    }
}

/// The temporaries that were made together, and would rather stay side by side.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// How many come before this one.
    pub position: u8,
    pub dwords: u8,
}

/// An operand, as instruction selection handles it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Temps(Temp, u8),
    Const(u64),
    /// Any bits will do.
    Undefined,
    /// A register that is not allocated, or no operand at all.
    Fixed(Operand),
    /// A VGPR that is set aside, so that lanes which are off may be written.
    Reserved(u8),
}

impl Place {
    pub const NONE: Self = Self::Fixed(Operand::NONE);

    pub const fn bank(self) -> Option<Bank> {
        match self {
            Self::Temps(temp, _) => Some(temp.bank()),
            Self::Reserved(_) => Some(Bank::Vector),
            _ => None,
        }
    }

    pub const fn is_vector(self) -> bool {
        matches!(self.bank(), Some(Bank::Vector))
    }

    pub const fn slice(self, first: u32, dwords: u8) -> Self {
        match self {
            Self::Temps(temp, _) => Self::Temps(temp.offset(first as i32), dwords),
            Self::Const(bits) if dwords == 1 => Self::Const((bits >> (32 * first)) as u32 as u64),
            Self::Fixed(operand) => Self::Fixed(operand.dword(first as u8).sized(dwords)),
            other => other,
        }
    }

    pub const fn dword(self, index: u32) -> Self {
        self.slice(index, 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SlotKind {
    Temp,
    /// `code` says all, but for a literal's bits.
    Fixed,
    Reserved,
    Undefined,
}

/// One temporary of an operand, or a whole operand of another kind.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    payload: u32,
    /// The hardware's operand code: for a temporary, its register once it has one.
    pub code: u16,
    /// The operand's size, in its first slot; 0 in the others.
    pub dwords: u8,
    pub kind: SlotKind,
    /// A use after which, or a definition at which, the temporary is dead.
    pub dies: bool,
}

impl Slot {
    pub const fn of(temp: Temp, dwords: u8) -> Self {
        Self { payload: temp.0, code: 0, dwords, kind: SlotKind::Temp, dies: false }
    }

    const fn other(kind: SlotKind, operand: Operand, payload: u32) -> Self {
        Self { payload, code: operand.code(), dwords: operand.dwords(), kind, dies: false }
    }

    #[inline]
    pub fn temp(&self) -> Option<Temp> {
        (self.kind == SlotKind::Temp).then_some(Temp(self.payload))
    }

    /// The bits of a constant, or the number of a reserved VGPR.
    pub const fn payload(&self) -> u32 {
        self.payload
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Machine(Op),
    /// Defines the arguments, in the registers where they arrive.
    Launch,
    /// Copies each use to the definition of the same index, all at once.
    Copy,
    /// These two move a temporary to and from the spill slot in `Fields::Label`.
    Spill,
    Reload,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u16 {
        /// Only computes its results from its operands, so it may be moved or dropped.
        const PURE = 1 << 0;
        /// Nothing moves across it: it writes EXEC or M0, or a temporary that has a value already.
        const FENCE = 1 << 1;
        /// Reads memory that may be written. It stays behind every instruction with `WRITES`.
        const READS = 1 << 2;
        const WRITES = 1 << 3;
        /// Worth starting early.
        const SLOW = 1 << 4;
        /// Its result must take the registers of its data, which nothing else uses; see [`Program::tied_slot`].
        const TIED = 1 << 5;
        /// Its result must not overlap an operand.
        const EARLY_CLOBBER = 1 << 6;
        /// Helper lanes are turned off round it, by the mask that is its extra, first operand.
        const WITHOUT_HELPERS = 1 << 7;
        /// Just before it, EXEC is saved to [`SPARE_SGPRS`] and every lane is turned on.
        const STARTS_WHOLE_WAVE = 1 << 8;
        /// An AND with EXEC, for a branch, of a mask whose inactive lanes are known to be zero.
        const TESTS_CLEAN_MASK = 1 << 9;
        /// A later instruction reads the SCC that holds after this one.
        const SCC_LIVE = 1 << 10;
    }
}

/// A pair that is never allocated, for use within one short sequence.
pub const SPARE_SGPRS: Operand = Operand::sgpr(104, 2);

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub traits: Traits,
    pub fields: Fields,
    /// The IR instruction that it was made for, which has its source line.
    pub source: Value,
    first_slot: u32,
    def_count: u32,
    use_count: u32,
}

impl Inst {
    pub const fn defs(&self) -> Range<usize> {
        self.first_slot as usize..(self.first_slot + self.def_count) as usize
    }

    pub const fn uses(&self) -> Range<usize> {
        self.defs().end..self.defs().end + self.use_count as usize
    }

    /// Whether it is a machine instruction with any of `flags`.
    pub const fn has(&self, flags: Flags) -> bool {
        matches!(self.kind, Kind::Machine(op) if op.has(flags))
    }

    pub fn writes_scc(&self) -> bool {
        self.has(Flags::WRITES_SCC) || self.traits.intersects(Traits::WITHOUT_HELPERS | Traits::STARTS_WHOLE_WAVE)
    }
}

/// Names a block, perhaps before it has been started.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Block {
    pub insts: Range<usize>,
    /// The conditional branch that ends the block.
    pub branch: Option<Op>,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// By bank. The linear ones are where the block goes on, or none to end the program, and where its branch goes.
    /// They are labels until [`Program::resolve_labels`] makes them block indices.
    pub successors: [[Option<u32>; 2]; 2],
}

impl Block {
    pub fn successors(&self, bank: Bank) -> impl Iterator<Item = usize> + use<> {
        self.successors[bank as usize].into_iter().flatten().map(|block| block as usize)
    }
}

/// Blocks are in layout order, in which only loops go back.
#[derive(Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub slots: Vec<Slot>,
    pub temps: Vec<Family>,
    /// How many [`Place::Reserved`] registers it uses.
    pub reserved_vgprs: u32,
    pub uses_shared_vgprs: bool,
    /// The [`Inst::source`] of what is made next.
    pub source: Option<Value>,
    labels: Vec<u32>,
}

impl Program {
    /// [`Place::Reserved`] numbers from this one on name the VGPRs that a wave64's halves share.
    pub const SHARED_VGPRS: u8 = 128;

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.insts.clear();
        self.slots.clear();
        self.temps.clear();
        self.labels.clear();
        self.source = None;
        (self.reserved_vgprs, self.uses_shared_vgprs) = (0, false);
    }

    #[inline]
    pub fn new_temps(&mut self, bank: Bank, dwords: u8) -> Place {
        let first = Temp(self.temps.len() as u32 | (bank as u32) << 31);
        self.temps.extend((0..dwords).map(|position| Family { position, dwords }));
        Place::Temps(first, dwords)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(u32::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn begin_block(&mut self, label: Label, loop_depth: u32) {
        self.labels[label.0 as usize] = self.blocks.len() as u32;
        self.blocks.push(Block {
            insts: self.insts.len()..self.insts.len(),
            branch: None,
            loop_depth,
            successors: [[None; 2]; 2],
        });
    }

    pub fn end_block(&mut self, next: Option<Label>, branch: Option<(Op, Label)>, logical: [Option<Label>; 2]) {
        let block = self.blocks.last_mut().expect("a block has been begun");
        block.insts.end = self.insts.len();
        block.branch = branch.map(|(op, _)| op);
        let linear = [next, branch.map(|(_, target)| target)];
        block.successors = [linear, logical].map(|labels| labels.map(|label| label.map(|label| label.0)));
    }

    pub fn resolve_labels(&mut self) {
        for target in self.blocks.iter_mut().flat_map(|block| block.successors.as_flattened_mut()).flatten() {
            *target = self.labels[*target as usize];
        }
    }

    /// Makes an instruction without placing it. Its constants must be inline or fit the one literal.
    #[inline(always)]
    pub fn make(&mut self, kind: Kind, defs: &[Place], uses: &[Place], fields: Fields, traits: Traits) -> Inst {
        let first_slot = self.slots.len() as u32;
        for place in defs {
            self.push_slots(place, Type::B32);
        }
        let def_count = self.slots.len() as u32 - first_slot;
        let types = match kind {
            Kind::Machine(op) if op.family().is_valu() || op.family().is_salu() => &op.row().src[..],
            _ => &[],
        };
        for (index, place) in uses.iter().enumerate() {
            self.push_slots(place, types.get(index).copied().unwrap_or(Type::B32));
        }
        Inst {
            kind,
            traits,
            fields,
            source: self.source.unwrap_or(Value::NONE),
            first_slot,
            def_count,
            use_count: self.slots.len() as u32 - first_slot - def_count,
        }
    }

    #[inline(always)]
    fn push_slots(&mut self, place: &Place, ty: Type) {
        match *place {
            Place::Temps(temp, 1) => self.slots.push(Slot::of(temp, 1)),
            _ => self.push_other_slots(place, ty),
        }
    }

    #[inline(never)]
    fn push_other_slots(&mut self, place: &Place, ty: Type) {
        let slot = match *place {
            Place::Temps(first, dwords) => {
                self.slots.push(Slot::of(first, dwords));
                return self.slots.extend((1..dwords).map(|index| Slot::of(first.offset(index.into()), 0)));
            }
            Place::Const(bits) => match Operand::constant(bits, ty) {
                Some(inline) => Slot::other(SlotKind::Fixed, inline, bits as u32),
                None => Slot::other(SlotKind::Fixed, Operand::LITERAL, ty.literal(bits).expect("a legal constant")),
            },
            Place::Undefined => Slot::other(SlotKind::Undefined, Operand::ZERO, 0),
            Place::Fixed(operand) => Slot::other(SlotKind::Fixed, operand, 0),
            Place::Reserved(index) => {
                if index >= Self::SHARED_VGPRS {
                    self.uses_shared_vgprs = true;
                } else {
                    self.reserved_vgprs = self.reserved_vgprs.max(u32::from(index) + 1);
                }
                Slot::other(SlotKind::Reserved, Operand::vgpr(0, 1), index.into())
            }
        };
        self.slots.push(slot);
    }

    /// Makes the last instruction take the register of `accumulator`, which nothing else may use.
    pub fn tie_last(&mut self, accumulator: Place) {
        self.push_slots(&accumulator, Type::B32);
        let inst = self.insts.last_mut().expect("an instruction");
        (inst.use_count, inst.traits) = (inst.use_count + 1, inst.traits | Traits::TIED);
    }

    /// The first slot of the operand that an instruction with [`Traits::TIED`] overwrites: an image's first vector
    /// operand, or else the last operand.
    pub fn tied_slot(&self, inst: &Inst) -> usize {
        let mut operands = inst.uses().filter(|&slot| {
            self.slots[slot].dwords > 0 && self.slots[slot].temp().map(Temp::bank) == Some(Bank::Vector)
        });
        if matches!(inst.fields, Fields::Image { .. }) { operands.next() } else { operands.next_back() }
            .expect("a vector operand")
    }

    #[inline]
    pub fn defs(&self, inst: &Inst) -> impl Iterator<Item = Temp> + Clone {
        self.slots[inst.defs()].iter().filter_map(Slot::temp)
    }

    #[inline]
    pub fn uses(&self, inst: &Inst) -> impl Iterator<Item = Temp> + Clone {
        self.slots[inst.uses()].iter().filter_map(Slot::temp)
    }
}

/// Empties a side table and gives it `len` copies of `value`, keeping its memory.
pub fn reset<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}
