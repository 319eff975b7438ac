//! The registers that a wave starts with. Lowering names them freely; only those that the code ends up using are
//! asked of the hardware and the host.

mod before_raster;
mod prologue;

use super::{Abi, HardwareStage, UserSgpr};
use crate::codegen::Launch;
use crate::intrinsic::Argument;
use wavesmith_amdgpu_isa::{Chip, Features, Inst, Op, Operand, Wave};
use wavesmith_ir::Stage;

/// What a launch register holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Preloaded {
    User(UserSgpr),
    /// A half of the address of the constant data, which the prologue works out.
    ConstantData(u32),
    /// Where this wave's scratch memory starts.
    ScratchOffset,

    WorkgroupId(u32),
    /// The wave's place in its workgroup.
    WorkgroupInfo,
    /// With packed ids, axis 0 has all three.
    LocalId(u32),

    PrimitiveMask,
    /// One of the registers of a pixel input.
    Pixel(PixelInput, u32),

    /// A half of the address of the driver's table of ring descriptors.
    RingTable(u32),
    /// The vertices and primitives of the whole NGG workgroup.
    GroupCounts,
    /// In a merged stage: how many lanes run each of the two shaders, the wave's id for messages, and its index.
    WaveCounts,
    /// Where the wave's or the workgroup's share of a ring starts.
    AttributeRingOffset,
    PatchRingOffset,
    FactorRingOffset,
    ExportRingOffset,
    GeometryRingOffset,
    /// What a geometry shader that is not merged puts in M0 for its messages.
    GeometryWaveId,
    /// Half each, in a mesh shader with row exports. Z is above the offset of the attribute ring.
    WorkgroupXy,
    /// An SGPR that the hardware fills, and that no code of ours reads.
    Ignored,

    /// A primitive, ready to export.
    Primitive,
    /// One of the registers that say where a geometry shader's input vertices are.
    VertexOffsets(u32),
    /// Of a vertex or a geometry shader.
    PrimitiveId,
    GeometryInvocation,
    VertexId,
    InstanceId,
    /// A vertex's place in a workgroup of patches, before gfx11.
    VertexInGroup,
    /// Of a tessellation control or evaluation shader.
    PatchId,
    /// The patch's place in its workgroup. In a control shader, the invocation follows from bit 8.
    PatchInGroup,
    TessCoord(u32),
}

/// The discriminants are the bits of `SPI_PS_INPUT_ENA`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum PixelInput {
    PerspectiveSample = 0,
    PerspectiveCenter = 1,
    PerspectiveCentroid = 2,
    LinearSample = 4,
    LinearCenter = 5,
    LinearCentroid = 6,
    PositionX = 8,
    PositionY = 9,
    PositionZ = 10,
    PositionW = 11,
    FrontFace = 12,
    Ancillary = 13,
    SampleCoverage = 14,
    /// The pixel's integer coordinates, 16 bits each.
    FixedPosition = 15,
}

impl PixelInput {
    const PERSPECTIVE: u32 = 0x07;
    /// These have two registers each.
    const BARYCENTRICS: u32 = 0x77;

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// The registers that these inputs fill.
    const fn registers(enabled: u32) -> u32 {
        enabled.count_ones() + (enabled & Self::BARYCENTRICS).count_ones()
    }
}

/// The first user SGPR of a merged stage.
const MERGED_USER_SGPRS: u32 = 8;
/// How many SGPRs a wave32 compute shader must start with, on chips that lose some otherwise.
const PADDED_SGPRS: usize = 16;

pub(crate) struct LaunchRegisters {
    chip: &'static Chip,
    wave: Wave,
    hardware: HardwareStage,
    /// The first shader in the hardware stage.
    first: Stage,
    abi: Abi,
    /// Indexed by [`Argument::id`].
    named: Vec<Preloaded>,
    /// How far the constant data lies before the code.
    pub constant_distance: u32,
    pub user: Vec<UserSgpr>,
    /// The SGPRs that the hardware fills after the user's.
    pub system: Vec<Preloaded>,
    pub pixel_inputs: u32,
    /// How many local ids the hardware must supply.
    pub local_ids: u32,
    /// How many VGPRs the hardware must supply for a primitive or a patch, and how many for a vertex.
    pub primitive_vgprs: u32,
    pub vertex_vgprs: u32,
    /// The code reads or writes LDS, other than to interpolate.
    pub uses_lds: bool,
    /// The registers that the launch and the prologue write.
    pub sgprs: u32,
    pub vgprs: u32,
}

impl LaunchRegisters {
    pub fn new(chip: &'static Chip, wave: Wave, hardware: HardwareStage, first: Stage, abi: Abi) -> Self {
        Self {
            chip,
            wave,
            hardware,
            first,
            abi,
            named: Vec::new(),
            constant_distance: 0,
            user: Vec::new(),
            system: Vec::new(),
            pixel_inputs: 0,
            local_ids: 1,
            primitive_vgprs: 1,
            vertex_vgprs: 1,
            uses_lds: false,
            sgprs: 0,
            vgprs: 0,
        }
    }

    /// The user SGPRs that lowering can count on, whether or not the code turns out to need scratch memory.
    pub fn user_sgpr_budget(&self) -> u32 {
        let limit = if self.hardware == HardwareStage::Cs || self.chip.generation.is_gcn() { 16 } else { 32 };
        limit - if self.chip.has(Features::ARCHITECTED_SCRATCH) { 0 } else { 2 }
    }

    pub fn is_named(&self, register: Preloaded) -> bool {
        self.named.contains(&register)
    }

    /// How many push constants have a register so far.
    pub fn push_dwords(&self) -> u32 {
        self.named.iter().filter(|named| matches!(named, Preloaded::User(UserSgpr::PushDword(_)))).count() as u32
    }

    pub fn name(&mut self, register: Preloaded) -> Argument {
        let register = match register {
            Preloaded::RingTable(half) if !self.is_merged() => Preloaded::User(UserSgpr::RingTable(half)),
            // A register can have only one name.
            Preloaded::GeometryInvocation if self.chip.has(Features::SHORT_PRIMITIVES) => Preloaded::VertexOffsets(0),
            other => other,
        };
        let id = self.named.iter().position(|&named| named == register).unwrap_or_else(|| {
            self.named.push(register);
            self.named.len() - 1
        });
        Argument {
            id: id as u16,
            vector: matches!(register, Preloaded::LocalId(_) | Preloaded::Pixel(..))
                || self.input_vgpr(register).is_some(),
        }
    }

    fn enable(&mut self, used: &[Preloaded], sets_up_scratch: bool) {
        for &register in used {
            match register {
                Preloaded::User(UserSgpr::KernelArguments(_)) => {}
                Preloaded::User(user) => self.user.push(user),
                Preloaded::Pixel(input, _) => self.pixel_inputs |= input.bit(),
                Preloaded::LocalId(axis) => self.local_ids = self.local_ids.max(axis + 1),
                _ => {}
            }
        }
        if self.abi == Abi::Hsa {
            self.user.extend([0, 1].map(UserSgpr::KernelArguments));
        }
        if sets_up_scratch && self.is_given_scratch_descriptor() {
            self.user.extend([0, 1, 2, 3].map(UserSgpr::ScratchDescriptor));
        } else if sets_up_scratch {
            self.user.extend([0, 1].map(UserSgpr::Scratch));
        }
        // The command processor writes these itself, wherever it is told that they are.
        if matches!(self.first, Stage::Task | Stage::Mesh) {
            self.user.extend([0, 1, 2].map(UserSgpr::WorkgroupCount).into_iter().chain([UserSgpr::TaskRingEntry]));
        }
        self.user.sort_unstable();
        self.user.dedup();
        match self.hardware {
            HardwareStage::Cs => self.enable_compute(used, sets_up_scratch),
            HardwareStage::Ps => self.enable_fragment(sets_up_scratch),
            _ => self.enable_before_raster(used, sets_up_scratch),
        }
        self.sgprs = self.first_user_sgpr() + (self.user.len() + self.system.len()) as u32;
    }

    fn enable_compute(&mut self, used: &[Preloaded], sets_up_scratch: bool) {
        let optional = [0, 1, 2].map(Preloaded::WorkgroupId).into_iter().chain([Preloaded::WorkgroupInfo]);
        self.system.extend(optional.filter(|register| used.contains(register)));
        if self.chip.has(Features::USER_SGPR_INIT_BUG) && self.wave == Wave::W32 {
            self.user.resize(self.user.len().max(PADDED_SGPRS - self.system.len()), UserSgpr::Unused);
        }
        self.system.extend(sets_up_scratch.then_some(Preloaded::ScratchOffset));
        self.vgprs = if self.chip.has(Features::PACKED_LOCAL_IDS) { 1 } else { self.local_ids };
    }

    fn enable_fragment(&mut self, sets_up_scratch: bool) {
        self.system.push(Preloaded::PrimitiveMask);
        self.system.extend(sets_up_scratch.then_some(Preloaded::ScratchOffset));
        // The hardware hangs with no barycentrics at all, and makes W only along with perspective ones.
        let has_w = self.pixel_inputs & PixelInput::PositionW.bit() != 0;
        if self.pixel_inputs & if has_w { PixelInput::PERSPECTIVE } else { PixelInput::BARYCENTRICS } == 0 {
            self.pixel_inputs |= PixelInput::PerspectiveCenter.bit();
        }
        self.vgprs = PixelInput::registers(self.pixel_inputs);
    }

    fn is_given_scratch_descriptor(&self) -> bool {
        self.abi == Abi::Hsa && !self.chip.supports(Op::scratch_load_b32)
    }

    pub fn is_merged(&self) -> bool {
        self.hardware.is_merged(self.chip)
    }

    fn first_user_sgpr(&self) -> u32 {
        if self.is_merged() { MERGED_USER_SGPRS } else { 0 }
    }

    fn register(&self, register: Preloaded) -> Operand {
        let sgpr = |index: u32| Operand::sgpr(index as u8, 1);
        let vgpr = |index: u32| Operand::vgpr(index as u8, 1);
        let enabled = |position: Option<usize>| position.expect("a used register is enabled") as u32;
        match register {
            Preloaded::User(user) => {
                sgpr(self.first_user_sgpr() + enabled(self.user.iter().position(|&other| other == user)))
            }
            Preloaded::ConstantData(half) => sgpr(self.sgprs - 2 + half),
            Preloaded::LocalId(axis) => vgpr(axis),
            Preloaded::Pixel(input, index) => {
                vgpr(PixelInput::registers(self.pixel_inputs & (input.bit() - 1)) + index)
            }
            _ if let Some(index) = self.input_vgpr(register) => vgpr(index),
            _ if self.is_merged() => sgpr(self.merged_sgpr(register)),
            _ => sgpr(self.user.len() as u32 + enabled(self.system.iter().position(|&other| other == register))),
        }
    }
}

impl Launch for LaunchRegisters {
    fn place_arguments(&mut self, used: &[Argument], uses_scratch: bool, prologue: &mut Vec<Inst>) -> Vec<Operand> {
        let used: Vec<Preloaded> = used.iter().map(|argument| self.named[usize::from(argument.id)]).collect();
        let sets_up_scratch = uses_scratch && !self.chip.has(Features::ARCHITECTED_SCRATCH);
        self.enable(&used, sets_up_scratch);
        self.write_prologue(&used, sets_up_scratch, prologue);
        let places: Vec<Operand> = used.iter().map(|&register| self.register(register)).collect();
        debug_assert!(
            (0..places.len()).all(|at| !places[..at].contains(&places[at])),
            "two arguments share a register"
        );
        places
    }
}
