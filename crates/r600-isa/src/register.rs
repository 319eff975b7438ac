//! The registers that a driver writes to launch a program, with the fields that depend on the program.

use std::collections::BTreeMap;
use std::fmt;

use crate::Chip;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Field {
    pub name: &'static str,
    shift: u32,
    width: u32,
}

impl Field {
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    /// The field `index` places on in a run of like fields.
    pub const fn nth(self, index: u32) -> Self {
        Self { shift: self.shift + self.width * index, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Register {
    pub name: &'static str,
    /// The byte address before Evergreen, and from it on; zero where there is none.
    addresses: [u32; 2],
    /// The length of an array of registers.
    count: u32,
    fields: &'static [Field],
}

impl Register {
    /// `None` if the chip lacks it.
    pub fn address(self, chip: &Chip) -> Option<u32> {
        Some(self.addresses[usize::from(chip.is_evergreen_or_later())]).filter(|&address| address != 0)
    }

    /// A later register of an array. Panics beyond its end.
    pub fn at(self, index: u32) -> Self {
        assert!(index < self.count, "the array of registers is not that long");
        Self { addresses: self.addresses.map(|first| if first == 0 { 0 } else { first + 4 * index }), count: 1, ..self }
    }
}

macro_rules! fields {
    ($($name:ident $shift:literal $width:literal),* $(,)?) => {
        $(pub const $name: Field = Field { name: stringify!($name), shift: $shift, width: $width };)*
    };
}

fields! {
    NUM_GPRS 0 8, STACK_SIZE 8 8, DX10_CLAMP 21 1,
    EXPORT_Z 0 1, EXPORT_COLORS 1 4,
    Z_EXPORT_ENABLE 0 1, KILL_ENABLE 6 1, MASK_EXPORT_ENABLE 8 1, DEPTH_BEFORE_SHADER 15 1,
    LDS_DWORDS 0 14, ITEM_DWORDS 0 15,
    VS_EXPORT_COUNT 1 5,
    SEMANTIC 0 8, DEFAULT_VAL 8 2, FLAT_SHADE 10 1, SEL_CENTROID 11 1, SEL_LINEAR 12 1, PT_SPRITE_TEX 17 1,
    SEL_SAMPLE 18 1,
    NUM_INTERP 0 6, POSITION_ENA 8 1, POSITION_ADDR 10 5,
    FRONT_FACE_ENA 8 1, FRONT_FACE_ADDR 12 5, FIXED_PT_POSITION_ENA 24 1, FIXED_PT_POSITION_ADDR 25 5,
    PERSP_CENTER_ENA 0 2, PERSP_CENTROID_ENA 4 2, PERSP_SAMPLE_ENA 8 2,
    LINEAR_CENTER_ENA 16 2, LINEAR_CENTROID_ENA 20 2, LINEAR_SAMPLE_ENA 24 2,
    CLIP_DIST_ENA 0 8, CULL_DIST_ENA 8 8, USE_VTX_POINT_SIZE 16 1, USE_VTX_RENDER_TARGET_INDX 18 1,
    VS_OUT_MISC_VEC_ENA 21 1, VS_OUT_CCDIST0_VEC_ENA 22 1, VS_OUT_CCDIST1_VEC_ENA 23 1,
    OUTPUT_ENABLE 0 32,
}

macro_rules! registers {
    ($($name:ident $addresses:tt $count:literal $fields:expr;)*) => {
        $(pub const $name: Register =
            Register { name: stringify!($name), addresses: $addresses, count: $count, fields: &$fields };)*
        const ALL: &[Register] = &[$($name),*];
    };
}

const RESOURCES: [Field; 3] = [NUM_GPRS, STACK_SIZE, DX10_CLAMP];

registers! {
    SQ_PGM_RESOURCES_PS    [0x28850, 0x28844] 1  RESOURCES;
    SQ_PGM_RESOURCES_VS    [0x28868, 0x28860] 1  RESOURCES;
    SQ_PGM_RESOURCES_GS    [0x2887c, 0x28878] 1  RESOURCES;
    SQ_PGM_RESOURCES_ES    [0x28890, 0x28890] 1  RESOURCES;
    SQ_PGM_RESOURCES_LS    [0,       0x288d4] 1  RESOURCES;
    SQ_PGM_EXPORTS_PS      [0x28854, 0x2884c] 1  [EXPORT_Z, EXPORT_COLORS];
    SQ_LDS_ALLOC           [0,       0x288e8] 1  [LDS_DWORDS];
    SQ_VSTMP_RING_ITEMSIZE [0x288b8, 0x28910] 1  [ITEM_DWORDS];
    SQ_PSTMP_RING_ITEMSIZE [0x288bc, 0x28914] 1  [ITEM_DWORDS];
    SQ_LSTMP_RING_ITEMSIZE [0,       0x28830] 1  [ITEM_DWORDS];
    DB_SHADER_CONTROL      [0x2880c, 0x2880c] 1  [Z_EXPORT_ENABLE, KILL_ENABLE, MASK_EXPORT_ENABLE, DEPTH_BEFORE_SHADER];
    CB_SHADER_MASK         [0x2823c, 0x2823c] 1  [OUTPUT_ENABLE];
    SPI_VS_OUT_CONFIG      [0x286c4, 0x286c4] 1  [VS_EXPORT_COUNT];
    SPI_VS_OUT_ID          [0x28614, 0x2861c] 10 [];
    SPI_PS_INPUT_CNTL      [0x28644, 0x28644] 32
        [SEMANTIC, DEFAULT_VAL, FLAT_SHADE, SEL_CENTROID, SEL_LINEAR, PT_SPRITE_TEX, SEL_SAMPLE];
    SPI_PS_IN_CONTROL_0    [0x286cc, 0x286cc] 1  [NUM_INTERP, POSITION_ENA, POSITION_ADDR];
    SPI_PS_IN_CONTROL_1    [0x286d0, 0x286d0] 1
        [FRONT_FACE_ENA, FRONT_FACE_ADDR, FIXED_PT_POSITION_ENA, FIXED_PT_POSITION_ADDR];
    SPI_BARYC_CNTL         [0,       0x286e0] 1  BARYCENTRICS;
    PA_CL_VS_OUT_CNTL      [0x2881c, 0x2881c] 1
        [CLIP_DIST_ENA, CULL_DIST_ENA, USE_VTX_POINT_SIZE, USE_VTX_RENDER_TARGET_INDX, VS_OUT_MISC_VEC_ENA,
         VS_OUT_CCDIST0_VEC_ENA, VS_OUT_CCDIST1_VEC_ENA];
}

/// The pairs of weights that a pixel shader can ask for, in the order in which they fill its first registers.
pub const BARYCENTRICS: [Field; 6] =
    [PERSP_SAMPLE_ENA, PERSP_CENTER_ENA, PERSP_CENTROID_ENA, LINEAR_SAMPLE_ENA, LINEAR_CENTER_ENA, LINEAR_CENTROID_ENA];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    Vertex,
    Pixel,
    /// It runs as the LS stage, from Evergreen on.
    Compute,
}

impl Stage {
    /// The register with [`NUM_GPRS`] and [`STACK_SIZE`].
    pub const fn resources(self) -> Register {
        match self {
            Self::Vertex => SQ_PGM_RESOURCES_VS,
            Self::Pixel => SQ_PGM_RESOURCES_PS,
            Self::Compute => SQ_PGM_RESOURCES_LS,
        }
    }

    /// The register with a lane's share of scratch memory.
    pub const fn scratch(self) -> Register {
        match self {
            Self::Vertex => SQ_VSTMP_RING_ITEMSIZE,
            Self::Pixel => SQ_PSTMP_RING_ITEMSIZE,
            Self::Compute => SQ_LSTMP_RING_ITEMSIZE,
        }
    }
}

/// The values of a program's registers. Those never set are zero.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Registers {
    pub chip: &'static Chip,
    /// By byte address.
    pub values: BTreeMap<u32, u32>,
}

impl Registers {
    pub fn new(chip: &'static Chip) -> Self {
        Self { chip, values: BTreeMap::new() }
    }

    pub fn get(&self, register: Register, field: Field) -> u32 {
        let value = register.address(self.chip).and_then(|address| self.values.get(&address));
        value.map_or(0, |value| value >> field.shift & field.max())
    }

    pub fn is_set(&self, register: Register, field: Field) -> bool {
        self.get(register, field) != 0
    }

    /// Panics if the chip lacks the register, or the value does not fit.
    pub fn set(&mut self, register: Register, field: Field, value: u32) {
        assert!(value <= field.max(), "the value does not fit {}", field.name);
        let word = self.values.entry(register.address(self.chip).expect("the chip has the register")).or_default();
        *word = *word & !(field.max() << field.shift) | value << field.shift;
    }
}

/// A comment for each register, with the fields that are not zero.
impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (&address, &value) in &self.values {
            let mut all = ALL.iter().flat_map(|&register| (0..register.count).map(move |index| (register, index)));
            match all.find(|(register, index)| register.at(*index).address(self.chip) == Some(address)) {
                Some((register, index)) => {
                    write!(f, "; {}", register.name)?;
                    if register.count > 1 {
                        write!(f, "_{index}")?;
                    }
                    write!(f, " = {value:#x}")?;
                    let fields = register.fields.iter().map(|&field| (field.name, self.get(register.at(index), field)));
                    fields.filter(|field| field.1 != 0).try_for_each(|(name, value)| write!(f, " {name}={value}"))?;
                    writeln!(f)?;
                }
                None => writeln!(f, "; register {address:#x} = {value:#x}")?,
            }
        }
        Ok(())
    }
}

/// Whether a register at this address opens the registers of a new function in an object file.
pub(crate) fn is_resources(chip: &Chip, address: u32) -> bool {
    ALL.iter().any(|register| register.fields == RESOURCES && register.address(chip) == Some(address))
}
