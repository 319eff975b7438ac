//! What sets one chip apart from another: first what it can do, then where it goes wrong.

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Features: u128 {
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
        /// Waves of 32 lanes beside those of 64, on SIMDs that are 32 lanes wide.
        const WAVE32 = 1 << 20;
        /// A workgroup may spread over two compute units, each with a first-level cache of its own.
        const WGP_MODE = 1 << 21;
        /// An operand code that reads as zero and drops what is written to it.
        const NULL_REGISTER = 1 << 22;
        /// A literal may follow a VOP3 or VOP3P instruction.
        const LONG_LITERALS = 1 << 23;
        /// 1/(2 pi) is an inline constant.
        const INVERSE_TWO_PI = 1 << 24;
        /// `v_fma_f32` runs at full rate.
        const FAST_FMA = 1 << 25;
        /// Stores have a counter of their own, instead of counting with loads.
        const STORE_COUNTER = 1 << 26;
        /// Vertex shaders run as primitive (NGG) shaders, which can give a primitive attributes of its own.
        const PRIMITIVE_SHADERS = 1 << 27;
        /// An SGPR can tell a compute wave its index in the workgroup.
        const WAVE_INDEX = 1 << 28;
        /// A short VALU instruction can take its first source from another lane of its row.
        const DPP = 1 << 29;
        /// DPP has `row_share` and `row_xmask`, and `v_permlane*` reaches the next row.
        const ROW_XOR_DPP = 1 << 30;
        /// DPP has `row_bcast` and shifts of the whole wave.
        const WAVE_DPP = 1 << 31;
        /// `ds_bpermute_b32` reaches all 64 lanes.
        const WAVE_PERMUTE = 1 << 32;
        /// A buffer instruction can take a 64-bit address from VGPRs.
        const ADDR64 = 1 << 33;
        /// A scalar load adds both a register and a constant to its base.
        const TWO_SCALAR_OFFSETS = 1 << 34;
        /// A scratch instruction needs no address register.
        const SCRATCH_WITHOUT_ADDRESS = 1 << 35;
        /// A buffer's bounds check counts the scalar offset.
        const BOUNDED_SCALAR_OFFSET = 1 << 36;
        /// Descriptors have one format field, and image instructions name their dimension.
        const UNIFIED_FORMATS = 1 << 37;
        /// An export of red and alpha has them side by side.
        const PACKED_RED_ALPHA = 1 << 38;
        /// The viewport index is exported in the upper half of the layer.
        const PACKED_VIEWPORT = 1 << 39;
        /// A pixel wave that has nothing to export and kills nothing may end without an export.
        const OPTIONAL_PIXEL_EXPORT = 1 << 40;
        /// The chip can replay an access after a page fault, which code must allow for or rule out.
        const XNACK = 1 << 41;
        /// The chip may have error correction on, which an ELF file must say that it allows.
        const SRAM_ECC = 1 << 42;
        /// Samples, LDS and scalar loads each have a counter of their own, and every counter its own wait.
        const SPLIT_COUNTERS = 1 << 43;
        /// An access names the scope in which it is coherent, in place of `glc` and `dlc`.
        const CACHE_SCOPES = 1 << 44;
        /// Workgroup ids arrive in trap registers.
        const IDS_IN_TRAP_REGISTERS = 1 << 45;
        /// An image descriptor has wider extents and five bits for a level.
        const WIDE_IMAGES = 1 << 46;
        /// A primitive shader starts with five VGPRs, and a primitive has nine bits for each vertex.
        const SHORT_PRIMITIVES = 1 << 47;
        /// A primitive shader can be launched a workgroup at a time, and a compute queue can feed it such launches.
        const MESH_SHADERS = 1 << 56;
        /// Such a workgroup gets its id in SGPRs, and a wave can export any row of its vertices and primitives.
        const ROW_EXPORTS = 1 << 57;
        /// One run of a pixel shader can serve two or four pixels.
        const SHADING_RATES = 1 << 58;
        /// An exported shading rate has its vertical part in the low bits, and a primitive's layer has 13 bits.
        const WIDE_PRIMITIVE_PAYLOAD = 1 << 59;
        /// The shader before a tessellation control or a geometry shader runs in the same waves as that one.
        const MERGED_STAGES = 1 << 50;
        /// A workgroup of patches can have 16 KiB of the patch ring, not 32.
        const SMALL_PATCH_BLOCKS = 1 << 51;
        /// With one shader engine, a workgroup of patches can span two instances, and its ids do not start again.
        const PATCH_ID_BUG = 1 << 52;
        /// WMMA spreads a factor over the wave instead of repeating it every 16 lanes, and packs 16-bit sums in pairs.
        const DENSE_MATRICES = 1 << 60;

        /// A `v_permlane` straight after a `v_cmpx` sees the old EXEC.
        const CMPX_PERMLANE_HAZARD = 1 << 64;
        /// A VALU instruction that reads a transcendental's result too soon gets the old value.
        const TRANS_USE_HAZARD = 1 << 65;
        /// In wave64, forwarding goes wrong for two sources written on either side of a scalar write of EXEC.
        const PARTIAL_FORWARDING_HAZARD = 1 << 66;
        /// In wave64, an SGPR that the VALU read as a mask and the SALU then wrote may be read stale.
        const MASK_WRITE_HAZARD = 1 << 67;
        /// `lds_param_load` writes its register without regard to VALU, memory or LDS instructions that still use it.
        const PARAM_LOAD_HAZARD = 1 << 68;
        /// `v_mad_u64_u32` and `v_mad_i64_i32` go wrong if the result overlaps a source.
        const MAD64_OVERLAP_BUG = 1 << 69;
        /// A wave32 compute shader needs 16 SGPRs preloaded, user and system ones together.
        const USER_SGPR_INIT_BUG = 1 << 70;
        /// `image_msaa_load` applies the descriptor's channel selection wrongly.
        const MSAA_LOAD_SELECT_BUG = 1 << 71;
        /// Attribute stores must have finished before the last position export.
        const ATTRIBUTE_STORE_ORDER_BUG = 1 << 72;
        /// `s_getpc_b64` does not extend the sign of the 48-bit address.
        const SHORT_PC_BUG = 1 << 95;
        /// A fragment of several pixels reads a wrong depth, and cannot export depth or stencil.
        const COARSE_DEPTH_BUG = 1 << 110;
        /// The chip has a mode in which it takes two quads at once, which does not work and must be turned off.
        const DUAL_QUAD_BUG = 1 << 115;
        /// LDS accesses are bounded by M0.
        const LDS_LIMIT_IN_M0 = 1 << 73;
        /// An LDS access is out of bounds if its address is, before its offset is added.
        const LDS_OFFSET_BUG = 1 << 74;
        /// `v_sin` and `v_cos` work only within 256 turns of zero.
        const NARROW_TRIG_RANGE = 1 << 75;
        /// `v_min` and `v_max` pass denormals through in every mode.
        const UNFLUSHED_MIN_MAX = 1 << 76;
        /// A one-dimensional image is laid out, and addressed, as a two-dimensional one.
        const NO_1D_IMAGES = 1 << 77;
        /// An image descriptor has the last layer apart from the depth.
        const LAST_LAYER_FIELD = 1 << 78;
        /// A descriptor with a stride still counts its size in bytes.
        const RECORDS_IN_BYTES = 1 << 79;
        /// A gather from an integer image picks its texels as if it did not filter.
        const INTEGER_GATHER_BUG = 1 << 80;
        /// A negative layer of a cube array is clamped after the face is added, which picks another face.
        const CUBE_LAYER_BUG = 1 << 81;
        /// The two-bit alpha of a signed 2:10:10:10 vertex attribute is fetched as unsigned.
        const UNSIGNED_ALPHA_BUG = 1 << 82;
        /// A depth export is dropped unless its first channel is on.
        const DEPTH_EXPORT_MASK_BUG = 1 << 83;
        /// A vector memory store holds its data registers until `expcnt` says otherwise.
        const STORE_DATA_HAZARD = 1 << 84;
        /// VCCZ is wrong after half of VCC is written, and before gfx8 also while a scalar load is in flight.
        const VCCZ_BUG = 1 << 85;
        /// The SIMD does not stall for some pairs of instructions, which must lie a few instructions apart.
        const WAIT_STATES = 1 << 86;
        /// A scalar load is among those, and so is a lane read of an interpolated value.
        const SCALAR_LOAD_WAIT_STATES = 1 << 87;
        /// One unit may overwrite an SGPR or EXEC before another has read it.
        const SCALAR_OVERWRITE_HAZARD = 1 << 88;
        /// LDS and vector memory accesses on either side of a branch may overtake each other.
        const LDS_BRANCH_HAZARD = 1 << 89;
        /// A non-sequential image instruction must not be in a clause, nor follow `v_writelane_b32`.
        const NSA_BUG = 1 << 90;
        /// A branch over 63 dwords goes wrong.
        const BRANCH_3F_BUG = 1 << 91;
        /// Waves can starve each other of export space unless they lower their priority after exporting.
        const EXPORT_PRIORITY_BUG = 1 << 92;
        /// A sample that does not filter may write its registers before an earlier sample does.
        const UNORDERED_SAMPLES = 1 << 93;
        /// An SGPR that the VALU has read, and that is then written, may be read stale.
        const SGPR_READ_HAZARD = 1 << 94;
    }
}
