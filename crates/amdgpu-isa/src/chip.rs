//! The chips, as rows of features and sizes. Passes ask for a feature; only encodings ask for the generation.

/// A set of encodings and opcode numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Generation {
    Gfx10,
    Gfx11,
}

impl Generation {
    pub const ALL: [Self; 2] = [Self::Gfx10, Self::Gfx11];
    pub(crate) const COUNT: usize = Self::ALL.len();
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Wave {
    W32,
    W64,
}

impl Wave {
    pub const ALL: [Self; 2] = [Self::W32, Self::W64];

    pub const fn from_lanes(lanes: u32) -> Option<Self> {
        match lanes {
            32 => Some(Self::W32),
            64 => Some(Self::W64),
            _ => None,
        }
    }

    pub const fn lanes(self) -> u32 {
        32 * self.mask_dwords() as u32
    }

    /// The SGPRs that a lane mask takes.
    pub const fn mask_dwords(self) -> u8 {
        match self {
            Self::W32 => 1,
            Self::W64 => 2,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Features: u64 {
        /// Sub-dword selection on VOP1, VOP2 and VOPC.
        const SDWA = 1 << 0;
        /// Short 16-bit forms name register halves, so they reach only v0-v127; long ones all take `opsel`.
        const TRUE16 = 1 << 1;
        /// DPP on VOP3 and VOP3P.
        const LONG_DPP = 1 << 2;
        /// Two VALU operations in one instruction, in wave32.
        const DUAL_ISSUE = 1 << 3;
        /// Attributes are loaded with `lds_param_load` and interpolated from registers.
        const PARAM_LOADS = 1 << 4;
        /// Vertex attributes are stored to a ring in memory instead of being exported.
        const ATTRIBUTE_RING = 1 << 5;
        /// The hardware sets up the scratch base, so no descriptor or wave offset arrives in SGPRs.
        const ARCHITECTED_SCRATCH = 1 << 6;
        /// Local ids arrive in v0, ten bits each.
        const PACKED_LOCAL_IDS = 1 << 7;
        /// The last address of a non-sequential image instruction may be a range.
        const PARTIAL_NSA = 1 << 8;
        /// Exports of 16-bit pairs set the `compr` bit.
        const COMPRESSED_EXPORTS = 1 << 9;
        /// The ALU does not switch waves on a dependency unless `s_delay_alu` announces it.
        const DELAY_ALU = 1 << 10;
        /// A wave may give its VGPRs back while its last stores drain.
        const DEALLOC_VGPRS = 1 << 11;
        /// Stores and atomics may form clauses, each kind apart from the others.
        const STORE_CLAUSES = 1 << 12;
        /// Transcendentals run beside the main ALU.
        const TRANS_UNIT = 1 << 13;
        /// Descriptors have a `RESOURCE_LEVEL` bit, which must be set.
        const RESOURCE_LEVEL = 1 << 14;
        /// `glc` and `dlc` each bypass one cache level, and a coherent store needs `glc` too.
        const CACHE_BIT_PER_LEVEL = 1 << 15;
        /// Exports have a valid-mask bit, and a null target for sending the mask alone.
        const VALID_MASK_EXPORTS = 1 << 16;
        /// The two sources of dual-source blending are exported interleaved across pairs of lanes.
        const INTERLEAVED_DUAL_SOURCE = 1 << 17;
        /// Where there is a depth export, alpha to coverage takes its alpha from that.
        const COVERAGE_ALPHA_WITH_DEPTH = 1 << 18;
        /// An NGG pass-through shader gets room for its exports without sending `GS_ALLOC_REQ`.
        const IMPLICIT_EXPORT_SPACE = 1 << 19;

        /// A `v_permlane` straight after a `v_cmpx` sees the old EXEC.
        const CMPX_PERMLANE_HAZARD = 1 << 32;
        /// A VALU instruction that reads a transcendental's result too soon gets the old value.
        const TRANS_USE_HAZARD = 1 << 33;
        /// In wave64, forwarding goes wrong for two sources written on either side of a scalar write of EXEC.
        const PARTIAL_FORWARDING_HAZARD = 1 << 34;
        /// In wave64, an SGPR that the VALU read as a mask and the SALU then wrote may be read stale.
        const MASK_WRITE_HAZARD = 1 << 35;
        /// `lds_param_load` writes its register without regard to VALU, memory or LDS instructions that still use it.
        const PARAM_LOAD_HAZARD = 1 << 36;
        /// `v_mad_u64_u32` and `v_mad_i64_i32` go wrong if the result overlaps a source.
        const MAD64_OVERLAP_BUG = 1 << 37;
        /// A wave32 compute shader needs 16 SGPRs preloaded, user and system ones together.
        const USER_SGPR_INIT_BUG = 1 << 38;
        /// `image_msaa_load` applies the descriptor's channel selection wrongly.
        const MSAA_LOAD_SELECT_BUG = 1 << 39;
        /// Attribute stores must have finished before the last position export.
        const ATTRIBUTE_STORE_ORDER_BUG = 1 << 40;
    }
}

#[derive(PartialEq, Eq, Debug)]
pub struct Chip {
    /// LLVM's name.
    pub name: &'static str,
    pub code_name: &'static str,
    pub products: &'static str,
    pub architecture: &'static str,
    pub generation: Generation,
    pub features: Features,
    /// `EF_AMDGPU_MACH` in an ELF header.
    pub elf_machine: u32,
    /// The SGPRs that code can name, without VCC.
    pub sgprs: u32,
    /// The VGPRs that code can name.
    pub vgprs: u32,
    /// A SIMD's register file, in wave32 registers.
    pub vgpr_file: u32,
    /// The step in which a wave32 is given registers.
    vgpr_granule: u32,
    pub max_waves_per_simd: u32,
    pub simds_per_cu: u32,
    /// The most that one workgroup can have, and a compute unit's share.
    pub lds_bytes: u32,
    /// The unit of the `LDS_SIZE` field.
    pub lds_field_granule: u32,
    /// The step in which a workgroup is given LDS.
    pub lds_granule: u32,
    /// The unit of a wave's scratch size.
    pub scratch_granule: u32,
    /// How many separate address operands an image instruction takes.
    pub max_image_addresses: u32,
    /// How many different SGPRs and literals a VALU instruction reads; 64-bit shifts read one.
    pub constant_bus: u32,
    pub instruction_cache_line: u32,
}

const RDNA2: Chip = Chip {
    name: "gfx1030",
    code_name: "navi21",
    products: "Radeon RX 6800, 6900, 6950",
    architecture: "RDNA2",
    generation: Generation::Gfx10,
    features: Features::SDWA
        .union(Features::COMPRESSED_EXPORTS)
        .union(Features::RESOURCE_LEVEL)
        .union(Features::CACHE_BIT_PER_LEVEL)
        .union(Features::VALID_MASK_EXPORTS),
    elf_machine: 0x36,
    sgprs: 106,
    vgprs: 256,
    vgpr_file: 1024,
    vgpr_granule: 16,
    max_waves_per_simd: 16,
    simds_per_cu: 2,
    lds_bytes: 65536,
    lds_field_granule: 512,
    lds_granule: 1024,
    scratch_granule: 1024,
    max_image_addresses: 13,
    constant_bus: 2,
    instruction_cache_line: 64,
};

const RDNA3_FEATURES: Features = Features::TRUE16
    .union(Features::LONG_DPP)
    .union(Features::DUAL_ISSUE)
    .union(Features::PARAM_LOADS)
    .union(Features::ATTRIBUTE_RING)
    .union(Features::ARCHITECTED_SCRATCH)
    .union(Features::PACKED_LOCAL_IDS)
    .union(Features::PARTIAL_NSA)
    .union(Features::DELAY_ALU)
    .union(Features::DEALLOC_VGPRS)
    .union(Features::STORE_CLAUSES)
    .union(Features::TRANS_UNIT)
    .union(Features::INTERLEAVED_DUAL_SOURCE)
    .union(Features::COVERAGE_ALPHA_WITH_DEPTH)
    .union(Features::IMPLICIT_EXPORT_SPACE)
    .union(Features::CMPX_PERMLANE_HAZARD)
    .union(Features::TRANS_USE_HAZARD)
    .union(Features::PARTIAL_FORWARDING_HAZARD)
    .union(Features::MASK_WRITE_HAZARD)
    .union(Features::PARAM_LOAD_HAZARD)
    .union(Features::MAD64_OVERLAP_BUG)
    .union(Features::MSAA_LOAD_SELECT_BUG)
    .union(Features::ATTRIBUTE_STORE_ORDER_BUG);

const RDNA3: Chip = Chip {
    architecture: "RDNA3",
    generation: Generation::Gfx11,
    features: RDNA3_FEATURES,
    scratch_granule: 256,
    max_image_addresses: 5,
    instruction_cache_line: 128,
    ..RDNA2
};

impl Chip {
    pub const GFX1030: &Chip = &RDNA2;
    pub const GFX1100: &Chip = &RDNA3
        .named("gfx1100", 0x41, "navi31", "Radeon RX 7900")
        .with_large_register_file()
        .with(Features::USER_SGPR_INIT_BUG);

    pub const ALL: &[&Chip] = &[
        Self::GFX1030,
        &RDNA2.named("gfx1031", 0x37, "navi22", "Radeon RX 6700, 6750"),
        &RDNA2.named("gfx1032", 0x38, "navi23", "Radeon RX 6600, 6650"),
        &RDNA2.named("gfx1033", 0x39, "vangogh", "Steam Deck"),
        &RDNA2.named("gfx1034", 0x3e, "navi24", "Radeon RX 6400, 6500"),
        &RDNA2.named("gfx1035", 0x3d, "rembrandt", "Radeon 660M, 680M"),
        &RDNA2.named("gfx1036", 0x45, "raphael", "Ryzen 7000 graphics, Radeon 610M"),
        Self::GFX1100,
        &RDNA3.named("gfx1101", 0x46, "navi32", "Radeon RX 7700, 7800").with_large_register_file(),
        &RDNA3.named("gfx1102", 0x47, "navi33", "Radeon RX 7600").with(Features::USER_SGPR_INIT_BUG),
        &RDNA3.named("gfx1103", 0x44, "phoenix", "Radeon 740M, 760M, 780M"),
    ];

    /// Looks a chip up by name or code name, in any case.
    pub fn find(name: &str) -> Option<&'static Chip> {
        let known_as = |chip: &&Chip| [chip.name, chip.code_name].iter().any(|own| own.eq_ignore_ascii_case(name));
        Self::ALL.iter().copied().find(known_as)
    }

    /// The chip that an ELF header's flags name.
    pub fn from_elf_flags(flags: u32) -> Option<&'static Chip> {
        Self::ALL.iter().copied().find(|chip| chip.elf_machine == flags & 0xff)
    }

    #[inline]
    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    #[inline]
    pub const fn supports(&self, op: crate::Op) -> bool {
        op.row().opcode(self.generation).is_some()
    }

    /// The step in which a wave is given VGPRs.
    pub const fn vgpr_granule(&self, wave: Wave) -> u32 {
        self.vgpr_granule / wave.mask_dwords() as u32
    }

    /// The most scratch memory that a lane can have. On every chip a wave's size field ends just below 8 MiB.
    pub const fn max_scratch_bytes(&self, wave: Wave) -> u32 {
        ((8 << 20) - self.scratch_granule) / wave.lanes()
    }

    /// The unit of the `VGPRS` field of RSRC1.
    pub const fn vgpr_field_granule(&self, wave: Wave) -> u32 {
        8 / wave.mask_dwords() as u32
    }

    const fn named(
        self,
        name: &'static str,
        elf_machine: u32,
        code_name: &'static str,
        products: &'static str,
    ) -> Self {
        Self { name, elf_machine, code_name, products, ..self }
    }

    const fn with(self, features: Features) -> Self {
        Self { features: self.features.union(features), ..self }
    }

    const fn with_large_register_file(self) -> Self {
        Self { vgpr_file: 1536, vgpr_granule: 24, ..self }
    }
}
