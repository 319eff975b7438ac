//! Reads RADV's record of one compiled stage. The byte offsets are those of `radv_shader_binary_legacy`, and the
//! structures inside it, in one release on x86-64.

use anyhow::{Context, Result, bail, ensure};
use wavesmith_amdgpu_isa::register::Registers;
use wavesmith_emu::{Generation, Setup, Stage, set_bits};

pub const MESA: &str = "Mesa 25.0.7";

const INPUT_ENA: usize = 28;
const INPUT_ADDR: usize = 32;
const SCRATCH_BYTES: usize = 40;
const RSRC1: usize = 44;
const RSRC2: usize = 48;
const RSRC3: usize = 52;
const INLINE_PUSH_MASK: usize = 56;
const WAVE_SIZE: usize = 75;
const SET_SGPRS: usize = 80;
const USER_SGPRS: usize = 144;
const IS_NGG: usize = 200;
const IS_PASSTHROUGH: usize = 201;
const PARAMETER_OF_SLOT: usize = 216;
const VERTEX_PARAMETERS: usize = 282;
const STAGE: usize = 308;
const NEEDS_DRAW_ID: usize = 400;
const HAS_ATTRIBUTE_DESCRIPTORS: usize = 426;
const VERTEX_BUFFER_MASK: usize = 428;
const USES_SAMPLE_SHADING: usize = 712;
const READS_POINT_COORD: usize = 721;
const READS_PRIMITIVE_ID: usize = 722;
const READS_VIEWPORT: usize = 723;
const DISTANCE_MASK: usize = 724;
const INPUT_MASK: usize = 728;
const PRIMITIVE_INPUT_MASK: usize = 732;
const F32_MASK: usize = 736;
const EXPLICIT_MASK: usize = 740;
const STRICT_MASK: usize = 744;
const F16_MASK: usize = 748;
const F16_HIGH_MASK: usize = 752;
const COLOR_FORMATS: usize = 796;
const CB_SHADER_MASK: usize = 800;
const USES_GRID_SIZE: usize = 812;
const WORKGROUP_SIZE: usize = 820;
const RSRC1_ADDRESS: usize = 996;
const DB_SHADER_CONTROL: usize = 1092;
const PS_IN_CONTROL: usize = 1100;
const Z_FORMAT: usize = 1104;
const VS_OUT_CNTL: usize = 1152;
const VS_OUT_CONFIG: usize = 1156;
const POS_FORMAT: usize = 1160;
const TOTAL_SIZE: usize = 1168;
const CODE_SIZE: usize = 1176;
const STATISTICS_SIZE: usize = 1192;
const DATA: usize = 1200;

const GS_OUT_CONFIG_PS: u32 = 0xb0c4;

/// Mesa's numbers for varyings.
const DISTANCES_SLOT: usize = 17;
const PRIMITIVE_ID_SLOT: usize = 21;
const VIEWPORT_SLOT: usize = 23;
const LOCATION_SLOT: usize = 32;

pub const VERTEX: u32 = 0;
pub const FRAGMENT: u32 = 4;
pub const COMPUTE: u32 = 5;
pub const TASK: u32 = 6;
pub const MESH: u32 = 7;

/// What a user SGPR holds. Pointers have 32 bits.
#[derive(Clone, Copy)]
pub enum UserSgpr {
    /// A half of the ring table's address; in compute shaders, of the scratch descriptor.
    Rings(usize),
    /// The same half, in a task shader.
    TaskRings(usize),
    TaskRingEntry,
    Set(usize),
    SetTable,
    PushConstants,
    PushDword(usize),
    Groups(usize),
    /// Before gfx10.3, a half of the address of those three counts.
    GroupsAddress(usize),
    VertexBuffers,
    BaseInstance,
    PrimitiveState,
    /// Where an evaluation shader finds a patch in the ring.
    PatchLayout,
    PixelState,
    /// The base vertex, the draw and the view.
    Zero,
}

/// Registers at their addresses before gfx12, moved to the generation's own.
fn placed(generation: Generation, registers: impl IntoIterator<Item = (u32, u32)>) -> Vec<(u32, u32)> {
    Registers::from_hardware(Generation::Gfx10, registers).for_hardware(generation)
}

#[derive(Clone, Copy)]
pub struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    pub fn all(records: &'a [Vec<u8>]) -> Result<Vec<Self>> {
        let check = |record: Self| {
            let is_whole = |size| size == record.0.len() as u32;
            let parts = || DATA as u32 + record.word(STATISTICS_SIZE) + record.word(CODE_SIZE);
            ensure!(record.0.len() > DATA && is_whole(record.word(TOTAL_SIZE)) && is_whole(parts()), "unknown record");
            Ok(record)
        };
        records.iter().map(|bytes| check(Self(bytes))).collect()
    }

    pub fn find(records: &'a [Vec<u8>], stage: u32) -> Result<Self> {
        let found = Self::all(records)?.into_iter().find(|record| record.stage() == stage);
        found.with_context(|| format!("RADV made no code for stage {stage}"))
    }

    pub fn stage(self) -> u32 {
        self.word(STAGE)
    }

    pub fn is_ngg(self) -> bool {
        self.flag(IS_NGG)
    }

    /// The address of its hardware stage's `PGM_RSRC1`. Later stages have lower ones.
    pub fn first_register(self) -> u32 {
        self.word(RSRC1_ADDRESS)
    }

    pub fn word(self, at: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.0[at + index]))
    }

    pub fn flag(self, at: usize) -> bool {
        self.0[at] != 0
    }

    /// The instructions, and the constant data after them.
    pub fn code(self) -> &'a [u8] {
        &self.0[DATA + self.word(STATISTICS_SIZE) as usize..]
    }

    pub fn wave_size(self) -> u32 {
        self.0[WAVE_SIZE].into()
    }

    pub fn resources(self) -> [u32; 3] {
        [RSRC1, RSRC2, RSRC3].map(|at| self.word(at))
    }

    pub fn is_on_compute_stage(self) -> bool {
        [COMPUTE, TASK].contains(&self.word(STAGE))
    }

    pub fn compute_setup(self, generation: Generation) -> Setup {
        let ([rsrc1, _, rsrc3], wave_size) = (self.resources(), self.wave_size());
        let (shared_vgpr_blocks, scratch_bytes_per_wave) = (rsrc3 & 15, self.scratch_bytes_per_wave());
        Setup { generation, stage: Stage::Compute, wave_size, rsrc1, shared_vgpr_blocks, scratch_bytes_per_wave }
    }

    pub fn scratch_bytes_per_wave(self) -> u32 {
        self.word(SCRATCH_BYTES)
    }

    pub fn workgroup_size(self) -> [u32; 3] {
        [0, 4, 8].map(|axis| self.word(WORKGROUP_SIZE + axis))
    }

    pub fn uses_sample_shading(self) -> bool {
        self.flag(USES_SAMPLE_SHADING)
    }

    /// The locations or, if the flag is off, the bindings that the vertex buffer table has descriptors for.
    pub fn vertex_buffers(self) -> (impl Iterator<Item = usize>, bool) {
        (set_bits(self.word(VERTEX_BUFFER_MASK).into()), self.flag(HAS_ATTRIBUTE_DESCRIPTORS))
    }

    pub fn user_sgprs(self) -> Result<Vec<UserSgpr>> {
        use UserSgpr::*;
        let mut sgprs = [Zero; 32].to_vec();
        // A merged stage has the ring table apart, and what it lists here takes these places.
        sgprs[..2].copy_from_slice(&[Rings(0), Rings(1)]);
        let place = |at: usize| usize::from(self.0[at])..usize::from(self.0[at]) + usize::from(self.0[at + 1]);
        for set in 0..32 {
            place(SET_SGPRS + 2 * set).for_each(|sgpr| sgprs[sgpr] = Set(set));
        }
        let inline = u64::from(self.word(INLINE_PUSH_MASK)) | u64::from(self.word(INLINE_PUSH_MASK + 4)) << 32;
        for kind in 1..26 {
            for (index, sgpr) in place(USER_SGPRS + 2 * kind).enumerate() {
                sgprs[sgpr] = match kind {
                    1 => PushConstants,
                    2 => PushDword(set_bits(inline).nth(index).unwrap_or(0)),
                    3 => SetTable,
                    11 => PrimitiveState,
                    18 if self.word(STAGE) == COMPUTE && place(USER_SGPRS + 2 * kind).len() == 2 => {
                        GroupsAddress(index)
                    }
                    15 => TaskRingEntry,
                    18 if self.is_on_compute_stage() => Groups(index),
                    19 if self.word(STAGE) == MESH && index < 3 && self.flag(USES_GRID_SIZE) => Groups(index),
                    23 => TaskRings(index),
                    18 => VertexBuffers,
                    19 if index == 1 + usize::from(self.flag(NEEDS_DRAW_ID)) => BaseInstance,
                    4 | 19 | 24 => Zero,
                    21 => PatchLayout,
                    22 => PixelState,
                    _ => bail!("RADV wants a user SGPR of kind {kind}"),
                };
            }
        }
        Ok(sgprs)
    }

    fn scratch_register(self, generation: Generation) -> (u32, u32) {
        (0x286e8, self.scratch_bytes_per_wave().div_ceil(Setup::scratch_granule(generation)) << 12)
    }

    pub fn compute_registers(self, generation: Generation) -> Registers {
        let resources = [0xb848, 0xb84c, 0xb8a0].into_iter().zip(self.resources());
        let threads = (0xb81c..).step_by(4).zip(self.workgroup_size());
        Registers::from_hardware(
            generation,
            resources.chain(threads).chain([(0xb860, self.scratch_register(generation).1)]),
        )
    }

    pub fn vertex_registers(self, generation: Generation) -> Vec<(u32, u32)> {
        let (is_ngg, passes_through) = (self.flag(IS_NGG), u32::from(self.flag(IS_PASSTHROUGH)));
        let needs_no_message = passes_through & u32::from(generation >= Generation::Gfx11);
        let wave32 = u32::from(self.wave_size() == 32) << if is_ngg { 22 } else { 23 };
        let stages = u32::from(is_ngg) << 13 | wave32 | passes_through << 25 | needs_no_message << 26;
        let rsrc1 = self.first_register();
        let out_config = if generation == Generation::Gfx12 { GS_OUT_CONFIG_PS } else { 0x286c4 };
        let kept = [
            (rsrc1, RSRC1),
            (rsrc1 + 4, RSRC2),
            (out_config, VS_OUT_CONFIG),
            (0x2870c, POS_FORMAT),
            (0x2881c, VS_OUT_CNTL),
        ];
        let kept = kept.into_iter().map(|(register, at)| (register, self.word(at)));
        let primitive_id = (0x28a84, (self.0[PARAMETER_OF_SLOT + PRIMITIVE_ID_SLOT] < 32).into());
        placed(generation, kept.chain([(0x28b54, stages), primitive_id, self.scratch_register(generation)]))
    }

    pub fn pixel_registers(self, generation: Generation, vertex: Self, per_sample: bool) -> Vec<(u32, u32)> {
        let kept = [
            (0xb028, RSRC1),
            (0xb02c, RSRC2),
            (0x2823c, CB_SHADER_MASK),
            (0x286cc, INPUT_ENA),
            (0x286d0, INPUT_ADDR),
            (0x28710, Z_FORMAT),
            (0x2880c, DB_SHADER_CONTROL),
        ];
        let mut registers = kept.map(|(register, at)| (register, self.word(at))).to_vec();
        let formats = (0..8).rev().map(|location| self.word(COLOR_FORMATS) >> (4 * location) & 15);
        let formats = formats.filter(|&format| format != 0).fold(0, |all, format| all << 4 | format);
        let mut inputs = self.input_controls(vertex);
        let mut control = self.word(PS_IN_CONTROL);
        if generation == Generation::Gfx10_3 {
            // The attributes of primitives come last, and have a count in place of a bit.
            let of_primitives = inputs.iter().filter(|&&input| input & 1 << 12 != 0).count() as u32;
            control |= (inputs.len() as u32 - of_primitives) | of_primitives << 9;
            inputs.iter_mut().for_each(|input| *input &= !(1 << 12));
        }
        registers.extend((generation == Generation::Gfx12).then_some((GS_OUT_CONFIG_PS, (inputs.len() as u32) << 11)));
        registers.extend((0x28644..).step_by(4).zip(inputs));
        registers.extend([(0x286d8, control), (0x286e0, u32::from(per_sample) << 17), (0x28714, formats)]);
        registers.push(self.scratch_register(generation));
        placed(generation, registers)
    }

    /// `SPI_PS_INPUT_CNTL` for each input of a fragment shader.
    fn input_controls(self, vertex: Self) -> Vec<u32> {
        const SPECIAL: u32 = 1 << 5;
        const FLAT: u32 = 1 << 10;
        let control = |slot: usize, mode: u32| match u32::from(vertex.0[PARAMETER_OF_SLOT + slot]) {
            parameter @ ..32 if parameter >= vertex.0[VERTEX_PARAMETERS].into() => parameter | 1 << 12,
            parameter @ ..32 => parameter | mode,
            constant @ 64..68 => SPECIAL | (constant - 64) << 8,
            _ => SPECIAL,
        };
        let mut inputs = Vec::new();
        inputs.extend(self.flag(READS_POINT_COORD).then_some(SPECIAL | 1 << 17));
        let groups = (0..2).filter(|group| self.0[DISTANCE_MASK] >> (4 * group) & 15 != 0);
        inputs.extend(groups.map(|group| control(DISTANCES_SLOT + group, 0)));
        let modes = [
            (EXPLICIT_MASK, SPECIAL | FLAT),
            (STRICT_MASK, SPECIAL | FLAT),
            (F16_HIGH_MASK, 1 << 19 | 3 << 24),
            (F16_MASK, 1 << 19 | 1 << 24),
            (F32_MASK, 0),
        ];
        for location in set_bits(self.word(INPUT_MASK).into()) {
            let mode = modes.iter().find(|mode| self.word(mode.0) >> inputs.len() & 1 == 1).map_or(FLAT, |mode| mode.1);
            inputs.push(control(LOCATION_SLOT + location, mode));
        }
        inputs.extend(self.flag(READS_VIEWPORT).then(|| control(VIEWPORT_SLOT, FLAT)));
        inputs.extend(self.flag(READS_PRIMITIVE_ID).then(|| control(PRIMITIVE_ID_SLOT, FLAT)));
        inputs.extend(set_bits(self.word(PRIMITIVE_INPUT_MASK).into()).map(|at| control(LOCATION_SLOT + at, FLAT)));
        inputs
    }
}
