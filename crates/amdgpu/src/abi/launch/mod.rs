//! The registers that a wave starts with. Lowering names them freely; only those that the code ends up using are
//! asked of the hardware and the host.

mod prologue;

use super::{Abi, UserSgpr};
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
    /// The vertices and primitives of this wave, and its index.
    WaveCounts,
    AttributeRingOffset,
    /// A primitive, ready to export.
    Primitive,
    PrimitiveId,
    VertexId,
    InstanceId,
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

/// The first user SGPR of an NGG shader.
const NGG_USER_SGPRS: u32 = 8;
/// How many SGPRs a wave32 compute shader must start with, on chips that lose some otherwise.
const PADDED_SGPRS: usize = 16;

pub(crate) struct LaunchRegisters {
    chip: &'static Chip,
    wave: Wave,
    stage: Stage,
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
    pub uses_instance_id: bool,
    uses_primitive_id: bool,
    /// The code reads or writes LDS, other than to interpolate.
    pub uses_lds: bool,
    /// The registers that the launch and the prologue write.
    pub sgprs: u32,
    pub vgprs: u32,
}

impl LaunchRegisters {
    pub fn new(chip: &'static Chip, wave: Wave, stage: Stage, abi: Abi) -> Self {
        Self {
            chip,
            wave,
            stage,
            abi,
            named: Vec::new(),
            constant_distance: 0,
            user: Vec::new(),
            system: Vec::new(),
            pixel_inputs: 0,
            local_ids: 1,
            uses_instance_id: false,
            uses_primitive_id: false,
            uses_lds: false,
            sgprs: 0,
            vgprs: 0,
        }
    }

    /// The user SGPRs that lowering can count on, whether or not the code turns out to need scratch memory.
    pub fn user_sgpr_budget(&self) -> u32 {
        let limit = if self.stage == Stage::Compute || self.chip.generation.is_gcn() { 16 } else { 32 };
        limit - if self.chip.has(Features::ARCHITECTED_SCRATCH) { 0 } else { 2 }
    }

    pub fn is_named(&self, register: Preloaded) -> bool {
        self.named.contains(&register)
    }

    pub fn name(&mut self, register: Preloaded) -> Argument {
        use Preloaded::{InstanceId, LocalId, Pixel, Primitive, PrimitiveId, VertexId};
        let id = self.named.iter().position(|&named| named == register).unwrap_or_else(|| {
            self.named.push(register);
            self.named.len() - 1
        });
        Argument {
            id: id as u16,
            vector: matches!(register, LocalId(_) | Pixel(..) | Primitive | PrimitiveId | VertexId | InstanceId),
        }
    }

    fn enable(&mut self, used: &[Preloaded], sets_up_scratch: bool) {
        for &register in used {
            match register {
                Preloaded::User(UserSgpr::KernelArguments(_)) => {}
                Preloaded::User(user) => self.user.push(user),
                Preloaded::Pixel(input, _) => self.pixel_inputs |= input.bit(),
                Preloaded::LocalId(axis) => self.local_ids = self.local_ids.max(axis + 1),
                Preloaded::InstanceId => self.uses_instance_id = true,
                Preloaded::PrimitiveId => self.uses_primitive_id = true,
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
        self.user.sort_unstable();
        match self.stage {
            Stage::Compute => self.enable_compute(used, sets_up_scratch),
            Stage::Fragment => self.enable_fragment(sets_up_scratch),
            _ => self.enable_vertex(sets_up_scratch),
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

    fn enable_vertex(&mut self, sets_up_scratch: bool) {
        let [vertex, instance, primitive] = self.vertex_vgprs();
        let last = [(true, vertex), (self.uses_instance_id, instance), (self.uses_primitive_id, primitive)];
        self.vgprs = 1 + last.into_iter().filter_map(|(is_used, vgpr)| is_used.then_some(vgpr)).max().unwrap_or(0);
        self.system.extend((sets_up_scratch && !self.is_primitive_shader()).then_some(Preloaded::ScratchOffset));
    }

    /// Where a vertex shader finds its vertex, instance and primitive.
    pub fn vertex_vgprs(&self) -> [u32; 3] {
        match self.chip {
            chip if chip.has(Features::SHORT_PRIMITIVES) => [3, 4, 1],
            chip if chip.has(Features::PRIMITIVE_SHADERS) => [5, 8, 2],
            chip if chip.generation.is_gcn() => [0, 1, 2],
            _ => [0, 3, 2],
        }
    }

    fn is_primitive_shader(&self) -> bool {
        self.stage == Stage::Vertex && self.chip.has(Features::PRIMITIVE_SHADERS)
    }

    fn is_given_scratch_descriptor(&self) -> bool {
        self.abi == Abi::Hsa && !self.chip.supports(Op::scratch_load_b32)
    }

    fn first_user_sgpr(&self) -> u32 {
        if self.is_primitive_shader() { NGG_USER_SGPRS } else { 0 }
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
            Preloaded::RingTable(half) => sgpr(half),
            Preloaded::GroupCounts => sgpr(2),
            Preloaded::WaveCounts => sgpr(3),
            Preloaded::AttributeRingOffset | Preloaded::ScratchOffset if self.is_primitive_shader() => sgpr(5),
            Preloaded::Primitive => vgpr(0),
            Preloaded::VertexId => vgpr(self.vertex_vgprs()[0]),
            Preloaded::InstanceId => vgpr(self.vertex_vgprs()[1]),
            Preloaded::PrimitiveId => vgpr(self.vertex_vgprs()[2]),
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
        used.iter().map(|&register| self.register(register)).collect()
    }
}
