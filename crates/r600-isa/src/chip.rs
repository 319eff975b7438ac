//! The chips, as rows of features and sizes.

/// The four encodings. Northern Islands chips other than Cayman and Aruba have Evergreen's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Generation {
    R600,
    R700,
    Evergreen,
    Cayman,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Features: u8 {
        /// Without one, vertex fetches go through the texture cache.
        const VERTEX_CACHE = 1;
        /// 64-bit floats, and from Evergreen on `FMA`.
        const DOUBLES = 1 << 1;
        /// `ALU_PUSH_BEFORE` goes wrong when its push lands at the end of a row of the stack, or just past it.
        const PUSH_AT_ROW_END_BUG = 1 << 2;
        /// `ALU_PUSH_BEFORE` goes wrong after a break or a continue in nested loops.
        const PUSH_IN_NESTED_LOOP_BUG = 1 << 3;
        /// The bundle after a relative write reads the register's old value.
        const LATE_RELATIVE_WRITE_BUG = 1 << 4;
    }
}

#[derive(PartialEq, Eq, Debug)]
pub struct Chip {
    /// The code name, which is also Mesa's name.
    pub name: &'static str,
    pub products: &'static str,
    pub generation: Generation,
    /// The lanes of a wave.
    pub lanes: u32,
    /// `EF_AMDGPU_MACH` in an ELF header. Siblings share one.
    pub elf_machine: u32,
    pub features: Features,
}

macro_rules! chips {
    ($($name:ident $generation:ident $lanes:literal $machine:literal $products:literal [$($feature:ident)*])*) => {
        &[$(&Chip {
            name: stringify!($name),
            products: $products,
            generation: Generation::$generation,
            lanes: $lanes,
            elf_machine: $machine,
            features: Features::empty()$(.union(Features::$feature))*,
        }),*]
    };
}

impl Chip {
    /// Of siblings, the one that LLVM names comes first.
    pub const ALL: &[&Self] = chips! {
        r600    R600      64 0x01 "Radeon HD 2900"       [VERTEX_CACHE LATE_RELATIVE_WRITE_BUG]
        rv630   R600      32 0x02 "Radeon HD 2600"       [VERTEX_CACHE LATE_RELATIVE_WRITE_BUG]
        rv635   R600      32 0x02 "Radeon HD 3650"       [VERTEX_CACHE LATE_RELATIVE_WRITE_BUG]
        rs880   R600      16 0x03 "Radeon HD 4200"       []
        rs780   R600      16 0x03 "Radeon HD 3200"       []
        rv610   R600      16 0x03 "Radeon HD 2400"       [LATE_RELATIVE_WRITE_BUG]
        rv620   R600      16 0x03 "Radeon HD 3450"       [LATE_RELATIVE_WRITE_BUG]
        rv670   R600      64 0x04 "Radeon HD 3870"       [VERTEX_CACHE DOUBLES]
        rv710   R700      32 0x05 "Radeon HD 4350"       []
        rv730   R700      32 0x06 "Radeon HD 4670"       [VERTEX_CACHE]
        rv770   R700      64 0x07 "Radeon HD 4870"       [VERTEX_CACHE DOUBLES LATE_RELATIVE_WRITE_BUG]
        rv740   R700      64 0x07 "Radeon HD 4770"       [VERTEX_CACHE DOUBLES]
        cedar   Evergreen 32 0x08 "Radeon HD 5450"       [PUSH_AT_ROW_END_BUG]
        palm    Evergreen 32 0x08 "Radeon HD 6310"       [PUSH_AT_ROW_END_BUG]
        cypress Evergreen 64 0x09 "Radeon HD 5870"       [VERTEX_CACHE DOUBLES]
        hemlock Evergreen 64 0x09 "Radeon HD 5970"       [VERTEX_CACHE DOUBLES]
        juniper Evergreen 64 0x0a "Radeon HD 5770"       [VERTEX_CACHE]
        redwood Evergreen 64 0x0b "Radeon HD 5670"       [VERTEX_CACHE PUSH_AT_ROW_END_BUG]
        sumo    Evergreen 64 0x0c "Radeon HD 6550D"      [PUSH_AT_ROW_END_BUG]
        sumo2   Evergreen 64 0x0c "Radeon HD 6410D"      [PUSH_AT_ROW_END_BUG]
        barts   Evergreen 64 0x0d "Radeon HD 6870"       [VERTEX_CACHE PUSH_AT_ROW_END_BUG]
        caicos  Evergreen 64 0x0e "Radeon HD 6450"       [PUSH_AT_ROW_END_BUG]
        turks   Evergreen 64 0x10 "Radeon HD 6670"       [VERTEX_CACHE PUSH_AT_ROW_END_BUG]
        cayman  Cayman    64 0x0f "Radeon HD 6970"       [DOUBLES PUSH_IN_NESTED_LOOP_BUG]
        aruba   Cayman    64 0x0f "Radeon HD 7660D"      [DOUBLES PUSH_IN_NESTED_LOOP_BUG]
    };
    pub const RV670: &Self = Self::ALL[7];
    pub const RV770: &Self = Self::ALL[10];
    pub const CYPRESS: &Self = Self::ALL[14];
    pub const BARTS: &Self = Self::ALL[20];
    pub const CAYMAN: &Self = Self::ALL[23];
    /// One chip of each encoding, and Barts for its stack bug.
    pub const REPRESENTATIVES: [&Self; 5] = [Self::RV670, Self::RV770, Self::CYPRESS, Self::BARTS, Self::CAYMAN];

    pub fn from_name(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|chip| chip.name.eq_ignore_ascii_case(name))
    }

    pub fn from_elf_flags(flags: u32) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|chip| chip.elf_machine == flags & 0xff)
    }

    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Compute shaders, LDS, interpolation in the shader and random-access targets all came with Evergreen.
    pub const fn is_evergreen_or_later(&self) -> bool {
        self.generation as u8 >= Generation::Evergreen as u8
    }

    /// The instructions that a bundle can hold.
    pub const fn slots(&self) -> usize {
        if matches!(self.generation, Generation::Cayman) { 4 } else { 5 }
    }

    /// The most instructions in a fetch clause.
    pub const fn fetch_clause_limit(&self) -> usize {
        if matches!(self.generation, Generation::R600) { 8 } else { 16 }
    }

    /// The most LDS that a workgroup can have.
    pub const fn lds_bytes(&self) -> u32 {
        if self.is_evergreen_or_later() { 32 << 10 } else { 0 }
    }
}

impl std::fmt::Display for Chip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
