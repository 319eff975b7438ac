//! The two parts of an HSA code object that describe its kernel: the descriptor that the command processor reads, and
//! the MessagePack note that the runtime reads. Both follow code object version 5.

use serde::Serialize;
use wavesmith_amdgpu_isa::register::{Registers, compute_pgm_rsrc1, compute_pgm_rsrc2, compute_pgm_rsrc3};
use wavesmith_amdgpu_isa::{Features, Wave};

use crate::Shader;
use crate::abi::{KernelArgument, KernelValue, UserSgpr};

/// What a kernel's name ends with in the symbol of its descriptor.
pub const DESCRIPTOR_SUFFIX: &str = ".kd";

/// The dwords of a kernel descriptor.
pub type Descriptor = [u32; 16];

const LDS_BYTES: usize = 0;
const SCRATCH_BYTES: usize = 1;
const ARGUMENT_BYTES: usize = 2;
const ENTRY_OFFSET: usize = 4;
const REGISTERS: [(usize, u32); 3] =
    [(12, compute_pgm_rsrc1::ADDRESS), (13, compute_pgm_rsrc2::ADDRESS), (11, compute_pgm_rsrc3::ADDRESS)];
const PROPERTIES: usize = 14;

const HAS_SCRATCH_DESCRIPTOR: u32 = 1 << 0;
const HAS_ARGUMENT_POINTER: u32 = 1 << 3;
const HAS_SCRATCH_POINTER: u32 = 1 << 5;
const IS_WAVE32: u32 = 1 << 10;

/// `entry_offset` is the distance in bytes from the descriptor to the code.
pub fn descriptor(shader: &Shader, entry_offset: u32) -> Descriptor {
    let layout = &shader.layout;
    let mut words = Descriptor::default();
    words[LDS_BYTES] = layout.lds_bytes;
    words[SCRATCH_BYTES] = scratch_bytes_per_lane(shader);
    words[ARGUMENT_BYTES] = layout.kernel_argument_bytes;
    words[ENTRY_OFFSET] = entry_offset;
    // The command processor fills this field in from the dispatch packet.
    let mut registers = shader.registers.clone();
    registers.set(compute_pgm_rsrc2::LDS_SIZE, 0u32);
    for (index, address) in REGISTERS {
        words[index] = registers.word(address);
    }
    let properties = [
        (HAS_SCRATCH_DESCRIPTOR, layout.user_sgprs.contains(&UserSgpr::ScratchDescriptor(0))),
        (HAS_ARGUMENT_POINTER, layout.user_sgprs.contains(&UserSgpr::KernelArguments(0))),
        (HAS_SCRATCH_POINTER, layout.user_sgprs.contains(&UserSgpr::Scratch(0))),
        (IS_WAVE32, shader.wave == Wave::W32),
    ];
    words[PROPERTIES] = properties.iter().filter(|property| property.1).map(|property| property.0).sum();
    words
}

/// The wave size and the program registers in any compiler's descriptor.
pub fn read_descriptor(words: &Descriptor) -> (Wave, Registers) {
    let mut registers = Registers::default();
    for (index, address) in REGISTERS {
        registers.set_word(address, words[index]);
    }
    (if words[PROPERTIES] & IS_WAVE32 != 0 { Wave::W32 } else { Wave::W64 }, registers)
}

fn scratch_bytes_per_lane(shader: &Shader) -> u32 {
    shader.layout.scratch_bytes_per_wave / shader.wave.lanes()
}

#[derive(Serialize)]
struct Metadata<'a> {
    #[serde(rename = "amdhsa.kernels")]
    kernels: [Kernel<'a>; 1],
    #[serde(rename = "amdhsa.target")]
    target: String,
    #[serde(rename = "amdhsa.version")]
    version: [u32; 2],
}

#[derive(Serialize)]
struct Kernel<'a> {
    #[serde(rename = ".args")]
    arguments: Vec<Argument>,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_bytes: u32,
    #[serde(rename = ".kernarg_segment_align")]
    argument_alignment: u32,
    #[serde(rename = ".kernarg_segment_size")]
    argument_bytes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    workgroup_threads: u32,
    #[serde(rename = ".name")]
    name: &'a str,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_bytes: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    workgroup_size: [u32; 3],
    #[serde(rename = ".sgpr_count")]
    sgprs: u32,
    #[serde(rename = ".sgpr_spill_count")]
    sgpr_spills: u32,
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".uniform_work_group_size")]
    has_only_whole_workgroups: u32,
    #[serde(rename = ".uses_dynamic_stack")]
    uses_dynamic_stack: bool,
    #[serde(rename = ".vgpr_count")]
    vgprs: u32,
    #[serde(rename = ".vgpr_spill_count")]
    vgpr_spills: u32,
    #[serde(rename = ".wavefront_size")]
    wave: u32,
    #[serde(rename = ".workgroup_processor_mode", skip_serializing_if = "Option::is_none")]
    wgp_mode: Option<u32>,
}

#[derive(Serialize)]
struct Argument {
    #[serde(rename = ".address_space", skip_serializing_if = "Option::is_none")]
    address_space: Option<&'static str>,
    #[serde(rename = ".name", skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: &'static str,
}

fn argument(&KernelArgument { offset, bytes, value }: &KernelArgument) -> Argument {
    const POINTER: &str = "global_buffer";
    const COUNTS: [&str; 3] = ["hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z"];
    let (name, kind) = match value {
        KernelValue::BufferAddress { set, binding } => (Some(format!("buffer_{set}_{binding}")), POINTER),
        KernelValue::BufferSize { set, binding } => (Some(format!("buffer_{set}_{binding}_bytes")), "by_value"),
        KernelValue::Set { set } => (Some(format!("set_{set}")), POINTER),
        KernelValue::PushConstants => (Some("push_constants".to_owned()), "by_value"),
        KernelValue::WorkgroupCount { axis } => (None, COUNTS[axis as usize]),
    };
    Argument { address_space: (kind == POINTER).then_some("global"), name, offset, size: bytes, kind }
}

/// The contents of the metadata note, for a kernel whose symbol is `name`.
pub fn metadata(shader: &Shader, name: &str) -> Vec<u8> {
    let (layout, usage) = (&shader.layout, &shader.usage);
    let kernel = Kernel {
        arguments: layout.kernel_arguments.iter().map(argument).collect(),
        lds_bytes: layout.lds_bytes,
        argument_alignment: 16,
        argument_bytes: layout.kernel_argument_bytes,
        workgroup_threads: layout.workgroup_size.iter().product(),
        name,
        scratch_bytes: scratch_bytes_per_lane(shader),
        workgroup_size: layout.workgroup_size,
        sgprs: shader.counted_sgprs(),
        sgpr_spills: usage.sgpr_spills,
        symbol: format!("{name}{DESCRIPTOR_SUFFIX}"),
        has_only_whole_workgroups: 1,
        uses_dynamic_stack: false,
        vgprs: usage.vgprs,
        vgpr_spills: usage.vgpr_spills,
        wave: shader.wave.lanes(),
        wgp_mode: shader.chip.has(Features::WGP_MODE).then(|| shader.registers.get(compute_pgm_rsrc1::WGP_MODE)),
    };
    let xnack = if shader.chip.has(Features::XNACK) { ":xnack-" } else { "" };
    let target = format!("amdgcn-amd-amdhsa--{}{xnack}", shader.chip.name);
    rmp_serde::to_vec_named(&Metadata { kernels: [kernel], target, version: [1, 2] })
        .expect("plain data always serialises")
}
