//! The chips, as rows of features and sizes. Passes ask for a feature; only encodings ask for the generation.

use crate::{Features, Generation, Operand};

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
    /// A SIMD's scalar register file, and the step in which a wave is given some; none if every wave has them all.
    pub sgpr_file: Option<(u32, u32)>,
    /// The VGPRs that code can name.
    pub vgprs: u32,
    /// A SIMD's register file, in wave32 registers.
    pub vgpr_file: u32,
    /// The step in which a wave32 is given registers.
    vgpr_granule: u32,
    pub max_waves_per_simd: u32,
    pub simds_per_cu: u32,
    /// The most that one workgroup can have.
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

/// `features![A B]` is their union; `features![in SET, A B, without C]` starts from a set and takes some away.
macro_rules! features {
    ($($name:ident)*) => { Features::empty()$(.union(Features::$name))* };
    (in $base:expr, $($name:ident)* $(, without $($gone:ident)*)?) => {
        $base.union(features![$($name)*])$(.difference(features![$($gone)*]))?
    };
}

const GCN1: Chip = Chip {
    name: "gfx600",
    code_name: "tahiti",
    products: "Radeon HD 7950, 7970, R9 280",
    architecture: "GCN1",
    generation: Generation::Gfx6,
    features: features![
        COMPRESSED_EXPORTS VALID_MASK_EXPORTS ADDR64 LDS_LIMIT_IN_M0 LDS_OFFSET_BUG NARROW_TRIG_RANGE UNFLUSHED_MIN_MAX
        LAST_LAYER_FIELD INTEGER_GATHER_BUG CUBE_LAYER_BUG UNSIGNED_ALPHA_BUG DEPTH_EXPORT_MASK_BUG STORE_DATA_HAZARD
        VCCZ_BUG WAIT_STATES SCALAR_LOAD_WAIT_STATES
    ],
    elf_machine: 0x20,
    sgprs: 102,
    sgpr_file: Some((512, 8)),
    vgprs: 256,
    vgpr_file: 512,
    vgpr_granule: 8,
    max_waves_per_simd: 10,
    simds_per_cu: 4,
    lds_bytes: 32768,
    lds_field_granule: 256,
    lds_granule: 256,
    scratch_granule: 1024,
    max_image_addresses: 1,
    constant_bus: 1,
    instruction_cache_line: 64,
};

const GCN2: Chip = Chip {
    architecture: "GCN2",
    generation: Generation::Gfx7,
    features: features![
        in GCN1.features, , without LDS_OFFSET_BUG DEPTH_EXPORT_MASK_BUG STORE_DATA_HAZARD SCALAR_LOAD_WAIT_STATES
    ],
    lds_bytes: 65536,
    lds_field_granule: 512,
    lds_granule: 512,
    ..GCN1
};

/// Polaris, which has the instructions of GCN3 and two wave slots fewer.
const GCN4: Chip = Chip {
    architecture: "GCN4",
    generation: Generation::Gfx8,
    features: features![in GCN2.features, SDWA DPP WAVE_DPP WAVE_PERMUTE INVERSE_TWO_PI RECORDS_IN_BYTES, without ADDR64],
    sgpr_file: Some((800, 16)),
    max_waves_per_simd: 8,
    ..GCN2
};

const GCN5: Chip = Chip {
    architecture: "GCN5",
    generation: Generation::Gfx9,
    features: features![
        in GCN4.features, FAST_FMA TWO_SCALAR_OFFSETS PACKED_VIEWPORT XNACK NO_1D_IMAGES MERGED_STAGES,
        without LDS_LIMIT_IN_M0 NARROW_TRIG_RANGE UNFLUSHED_MIN_MAX LAST_LAYER_FIELD RECORDS_IN_BYTES
        INTEGER_GATHER_BUG CUBE_LAYER_BUG UNSIGNED_ALPHA_BUG
    ],
    max_waves_per_simd: 10,
    ..GCN4
};

const RDNA_FEATURES: Features = features![
    WAVE32 WGP_MODE NULL_REGISTER LONG_LITERALS INVERSE_TWO_PI FAST_FMA STORE_COUNTER DPP ROW_XOR_DPP
    TWO_SCALAR_OFFSETS BOUNDED_SCALAR_OFFSET UNIFIED_FORMATS PACKED_RED_ALPHA PACKED_VIEWPORT OPTIONAL_PIXEL_EXPORT
    MERGED_STAGES
];
const GFX10_FEATURES: Features =
    features![in RDNA_FEATURES, SDWA COMPRESSED_EXPORTS RESOURCE_LEVEL CACHE_BIT_PER_LEVEL VALID_MASK_EXPORTS];
const SINCE_RDNA2: Features =
    features![PRIMITIVE_SHADERS WAVE_INDEX SCRATCH_WITHOUT_ADDRESS MESH_SHADERS SHADING_RATES];

const RDNA1: Chip = Chip {
    architecture: "RDNA1",
    generation: Generation::Gfx10,
    features: features![
        in GFX10_FEATURES, XNACK CMPX_PERMLANE_HAZARD SCALAR_OVERWRITE_HAZARD LDS_BRANCH_HAZARD NSA_BUG BRANCH_3F_BUG
        DUAL_QUAD_BUG
    ],
    sgprs: 106,
    sgpr_file: None,
    vgpr_file: 1024,
    max_waves_per_simd: 20,
    simds_per_cu: 2,
    // The encoding has room for 13, which are not stable.
    max_image_addresses: 5,
    constant_bus: 2,
    ..GCN5
};

const RDNA2: Chip = Chip {
    architecture: "RDNA2",
    generation: Generation::Gfx10_3,
    features: GFX10_FEATURES.union(SINCE_RDNA2),
    vgpr_granule: 16,
    max_waves_per_simd: 16,
    lds_granule: 1024,
    max_image_addresses: 13,
    ..RDNA1
};

const RDNA3: Chip = Chip {
    architecture: "RDNA3",
    generation: Generation::Gfx11,
    features: features![
        in RDNA_FEATURES.union(SINCE_RDNA2),
        TRUE16 LONG_DPP DUAL_ISSUE PARAM_LOADS ATTRIBUTE_RING ARCHITECTED_SCRATCH PACKED_LOCAL_IDS PARTIAL_NSA DELAY_ALU
        DEALLOC_VGPRS STORE_CLAUSES TRANS_UNIT INTERLEAVED_DUAL_SOURCE COVERAGE_ALPHA_WITH_DEPTH IMPLICIT_EXPORT_SPACE
        CMPX_PERMLANE_HAZARD TRANS_USE_HAZARD PARTIAL_FORWARDING_HAZARD MASK_WRITE_HAZARD PARAM_LOAD_HAZARD
        MAD64_OVERLAP_BUG MSAA_LOAD_SELECT_BUG ATTRIBUTE_STORE_ORDER_BUG ROW_EXPORTS WIDE_PRIMITIVE_PAYLOAD
    ],
    scratch_granule: 256,
    max_image_addresses: 5,
    instruction_cache_line: 128,
    ..RDNA2
};

const RDNA3_5: Chip = Chip {
    architecture: "RDNA3.5",
    generation: Generation::Gfx11_5,
    features: features![
        in RDNA3.features, EXPORT_PRIORITY_BUG UNORDERED_SAMPLES,
        without TRANS_USE_HAZARD MAD64_OVERLAP_BUG MSAA_LOAD_SELECT_BUG
    ],
    ..RDNA3
};

const RDNA4: Chip = Chip {
    architecture: "RDNA4",
    generation: Generation::Gfx12,
    features: features![
        in RDNA3_5.features,
        SPLIT_COUNTERS CACHE_SCOPES IDS_IN_TRAP_REGISTERS WIDE_IMAGES SHORT_PRIMITIVES SGPR_READ_HAZARD SHORT_PC_BUG
        DENSE_MATRICES,
        without PARTIAL_FORWARDING_HAZARD MASK_WRITE_HAZARD ATTRIBUTE_STORE_ORDER_BUG EXPORT_PRIORITY_BUG DEALLOC_VGPRS
        WAVE_INDEX
    ],
    ..RDNA3_5.with_large_register_file()
};

impl Chip {
    pub const GFX600: &Chip = &GCN1.with(Features::FAST_FMA);
    pub const GFX704: &Chip = &GCN2.named("gfx704", 0x26, "bonaire", "Radeon HD 7790, R7 260, 360");
    pub const GFX803: &Chip = &GCN4.named("gfx803", 0x2a, "polaris10", "Radeon RX 460 to 590");
    pub const GFX900: &Chip =
        &GCN5.named("gfx900", 0x2c, "vega10", "Radeon RX Vega 56, 64").with(Features::DUAL_QUAD_BUG);
    pub const GFX906: &Chip =
        &Chip { generation: Generation::Gfx906, ..GCN5.named("gfx906", 0x2f, "vega20", "Radeon VII") }
            .with(features![SRAM_ECC DUAL_QUAD_BUG]);
    pub const GFX1010: &Chip = &RDNA1.named("gfx1010", 0x33, "navi10", "Radeon RX 5600, 5700");
    pub const GFX1012: &Chip =
        &Chip { generation: Generation::Gfx1011, ..RDNA1.named("gfx1012", 0x35, "navi14", "Radeon RX 5300, 5500") };
    pub const GFX1030: &Chip =
        &RDNA2.named("gfx1030", 0x36, "navi21", "Radeon RX 6800, 6900, 6950").with(Features::COARSE_DEPTH_BUG);
    pub const GFX1100: &Chip = &RDNA3
        .named("gfx1100", 0x41, "navi31", "Radeon RX 7900")
        .with_large_register_file()
        .with(Features::USER_SGPR_INIT_BUG);
    pub const GFX1151: &Chip =
        &RDNA3_5.named("gfx1151", 0x4a, "strixhalo", "Radeon 8040S, 8050S, 8060S").with_large_register_file();
    pub const GFX1201: &Chip = &RDNA4.named("gfx1201", 0x4e, "navi48", "Radeon RX 9070");

    /// One chip of each [`Generation`], in that order.
    #[rustfmt::skip]
    pub const OF_EACH_GENERATION: [&Chip; Generation::COUNT] = [
        Self::GFX600, Self::GFX704, Self::GFX803, Self::GFX900, Self::GFX906, Self::GFX1010, Self::GFX1012,
        Self::GFX1030, Self::GFX1100, Self::GFX1151, Self::GFX1201,
    ];

    pub const ALL: &[&Chip] = &[
        Self::GFX600,
        &GCN1.named("gfx601", 0x21, "pitcairn", "Radeon HD 7700, 7800, R9 270").with(Features::PATCH_ID_BUG),
        &GCN2.named("gfx702", 0x24, "hawaii", "Radeon R9 290, 390").with(features![FAST_FMA SMALL_PATCH_BLOCKS]),
        Self::GFX704,
        Self::GFX803,
        Self::GFX900,
        &GCN5.named("gfx902", 0x2d, "raven", "Ryzen 2000 and 3000 graphics"),
        Self::GFX906,
        &GCN5.named("gfx90c", 0x32, "renoir", "Ryzen 4000 and 5000 graphics"),
        Self::GFX1010,
        Self::GFX1012,
        Self::GFX1030,
        &RDNA2.named("gfx1031", 0x37, "navi22", "Radeon RX 6700, 6750").with(Features::COARSE_DEPTH_BUG),
        &RDNA2.named("gfx1032", 0x38, "navi23", "Radeon RX 6600, 6650"),
        &RDNA2.named("gfx1033", 0x39, "vangogh", "Steam Deck").with(Features::COARSE_DEPTH_BUG),
        &RDNA2.named("gfx1034", 0x3e, "navi24", "Radeon RX 6400, 6500"),
        &RDNA2.named("gfx1035", 0x3d, "rembrandt", "Radeon 660M, 680M"),
        &RDNA2.named("gfx1036", 0x45, "raphael", "Ryzen 7000 graphics, Radeon 610M"),
        Self::GFX1100,
        &RDNA3.named("gfx1101", 0x46, "navi32", "Radeon RX 7700, 7800").with_large_register_file(),
        &RDNA3.named("gfx1102", 0x47, "navi33", "Radeon RX 7600").with(Features::USER_SGPR_INIT_BUG),
        &RDNA3.named("gfx1103", 0x44, "phoenix", "Radeon 740M, 760M, 780M"),
        &RDNA3_5.named("gfx1150", 0x43, "strixpoint", "Radeon 880M, 890M"),
        Self::GFX1151,
        &RDNA3_5.named("gfx1152", 0x55, "krackan", "Radeon 840M, 860M"),
        &RDNA4.named("gfx1200", 0x48, "navi44", "Radeon RX 9060"),
        Self::GFX1201,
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

    /// The wave sizes that it runs.
    pub const fn waves(&self) -> &'static [Wave] {
        if self.has(Features::WAVE32) { &Wave::ALL } else { &[Wave::W64] }
    }

    /// The compute units over which one workgroup may spread.
    pub const fn workgroup_units(&self) -> u32 {
        if self.has(Features::WGP_MODE) { 2 } else { 1 }
    }

    /// The SGPR pair that flat and scratch instructions take the wave's scratch memory from, where it is one.
    pub const fn flat_scratch(&self) -> Option<Operand> {
        match self.generation {
            Generation::Gfx7 => Some(Operand::sgpr(104, 2)),
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx906 => Some(Operand::sgpr(102, 2)),
            _ => None,
        }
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

impl Generation {
    /// A chip with this generation's instructions.
    pub const fn chip(self) -> &'static Chip {
        Chip::OF_EACH_GENERATION[self as usize]
    }
}
