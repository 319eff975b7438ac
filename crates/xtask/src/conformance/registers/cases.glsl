#version 460
// A case is a compute shader, or the two stages of a draw. After its name comes what it needs of the hardware, from
// which its twin in LLVM's IR is made: launch registers by name, bytes of LDS or of scratch memory, and float modes.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float64 : require
#extension GL_ARB_shader_stencil_export : require
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_ARB_conservative_depth : require
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer Data { uint count; float data[]; };

#define FLOAT_MODE(capability, mode, bits) \
    spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [capability], mode, bits);
// Too large for registers, and indexed by what no compiler knows.
#define PICKED(length) \
    float kept[length]; for (uint at = 0; at < count; at++) kept[at] = data[at]; float picked = kept[count / 2]

#ifdef COMPUTE
void compute();
void main() { compute(); }
#endif

#ifdef VERTEX
#define VARYING(at) layout(location = at) out
void vertex();
void main() { gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0.5, 1.0); vertex(); }
#endif

#ifdef FRAGMENT
#define VARYING(at) layout(location = at) in
layout(location = 0) out vec4 color;
#endif

#if defined(one_row) // compute workgroup.id.x workitem.id.x
layout(local_size_x = 64) in;
void compute() { data[gl_GlobalInvocationID.x] = 1.0; }

#elif defined(no_ids) // compute
layout(local_size_x = 1) in;
void compute() { count = 1; }

#elif defined(two_axes) // compute workgroup.id.y workitem.id.x workitem.id.y
layout(local_size_x = 16, local_size_y = 8) in;
void compute() { data[gl_LocalInvocationID.x] = float(gl_GlobalInvocationID.y); }

#elif defined(three_axes) // compute workgroup.id.x workgroup.id.y workgroup.id.z workitem.id.x workitem.id.y workitem.id.z
layout(local_size_x = 4, local_size_y = 4, local_size_z = 16) in;
void compute() { uvec3 id = gl_GlobalInvocationID; data[id.x] = float(id.y * id.z); }

#elif defined(unread_axes) // compute workitem.id.x
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
void compute() { data[gl_LocalInvocationID.x] = 1.0; }

#elif defined(wave_index) // compute
layout(local_size_x = 256) in;
void compute() { data[gl_SubgroupID] = 1.0; }

#elif defined(little_lds) // compute workitem.id.x lds=260
layout(local_size_x = 64) in;
shared float tile[65];
void compute() { tile[gl_LocalInvocationID.x] = data[0]; barrier(); data[1] = tile[count]; }

#elif defined(much_lds) // compute workitem.id.x lds=20100
layout(local_size_x = 128) in;
shared float tile[5025];
void compute() { tile[gl_LocalInvocationID.x] = data[0]; barrier(); data[1] = tile[count]; }

#elif defined(compute_scratch) // compute workitem.id.x scratch=1200
layout(local_size_x = 64) in;
void compute() { PICKED(300); data[gl_LocalInvocationID.x] = picked; }

#elif defined(many_registers) // compute workitem.id.x
layout(local_size_x = 64) in;
void compute() {
    float all[60];
    for (int at = 0; at < 30; at++) all[at] = data[at * 64 + gl_LocalInvocationID.x], all[at + 30] = 0.0;
    for (uint turn = 0; turn < count; turn++) for (int at = 0; at < 30; at++) all[at + 30] += all[at] * float(turn);
    for (int at = 0; at < 30; at++) data[at * 64 + gl_LocalInvocationID.x] = all[at + 30];
}

#elif defined(kept_denormals) // compute keeps_denormals
layout(local_size_x = 1) in;
FLOAT_MODE(4464, 4459, 32)
void compute() { data[0] *= data[1]; }

#elif defined(flushed_doubles) // compute flushes_doubles
layout(local_size_x = 1) in;
FLOAT_MODE(4465, 4460, 64)
void compute() { data[0] = float(double(data[0]) * double(data[1]) + 0.1lf); }

#elif defined(round_to_zero) // compute
layout(local_size_x = 1) in;
FLOAT_MODE(4468, 4462, 32)
void compute() { data[0] *= data[1]; }

#elif defined(constant_color) // draw
#ifdef VERTEX
void vertex() {}
#else
void main() { color = vec4(0.5); }
#endif

#elif defined(smooth_input) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; }
#endif

#elif defined(flat_input) // draw
VARYING(0) flat vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; }
#endif

#elif defined(centroid_input) // draw persp_centroid
VARYING(0) centroid vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; }
#endif

#elif defined(sample_input) // draw persp_sample
VARYING(0) sample vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; }
#endif

#elif defined(linear_inputs) // draw linear_center linear_centroid
VARYING(0) noperspective vec4 v;
VARYING(1) noperspective centroid vec4 w;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy, w = sin(gl_Position.xyxy + vec4(1, 2, 3, 4)); }
#else
void main() { color = v * w; }
#endif

#elif defined(many_inputs) // draw persp_center
VARYING(0) vec4 v[9];
#ifdef VERTEX
void vertex() { for (int at = 0; at < 9; at++) v[at] = sin(gl_Position.x * (vec4(1, 2, 3, 4) + 4.0 * at)); }
#else
void main() { color = v[0] * v[1] * v[2] * v[3] * v[4] * v[5] * v[6] * v[7] * v[8]; }
#endif

#elif defined(depth_and_w) // draw persp_center pos_z pos_w
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v * gl_FragCoord.z * gl_FragCoord.w; }
#endif

#elif defined(only_w) // draw pos_w
#ifdef VERTEX
void vertex() {}
#else
void main() { color = vec4(gl_FragCoord.w); }
#endif

#elif defined(position) // draw pos_x pos_y
#ifdef VERTEX
void vertex() {}
#else
void main() { color = gl_FragCoord.xyxy; }
#endif

#elif defined(facing) // draw persp_center front_face
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = gl_FrontFacing ? v : v * 0.5; }
#endif

#elif defined(sample_id) // draw ancillary
#ifdef VERTEX
void vertex() {}
#else
void main() { color = vec4(gl_SampleID); }
#endif

#elif defined(coverage) // draw sample_coverage
#ifdef VERTEX
void vertex() {}
#else
void main() { color = vec4(gl_SampleMaskIn[0]); }
#endif

#elif defined(kill) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { if (v.x > 0.5) discard; color = v; }
#endif

#elif defined(demote) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { if (v.x > 0.5) demote; color = dFdx(v); }
#endif

#elif defined(depth_export) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; gl_FragDepth = v.x; }
#endif

#elif defined(greater_depth) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
layout(depth_greater) out float gl_FragDepth;
void main() { color = v; gl_FragDepth = v.x; }
#endif

#elif defined(stencil_export) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; gl_FragStencilRefARB = int(v.x); }
#endif

#elif defined(mask_export) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; gl_SampleMask[0] = int(v.x); }
#endif

#elif defined(all_depth_exports) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; gl_FragDepth = v.x; gl_FragStencilRefARB = int(v.y); gl_SampleMask[0] = int(v.x); }
#endif

#elif defined(no_color) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { if (v.x > 0.5) discard; }
#endif

#elif defined(second_target) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
layout(location = 2) out vec4 wide;
void main() { color = v; wide = v.wzyx; }
#endif

#elif defined(stores) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
void main() { color = v; data[0] = v.x; }
#endif

#elif defined(early_stores) // draw persp_center
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
layout(early_fragment_tests) in;
void main() { color = v; data[0] = v.x; }
#endif

#elif defined(pixel_scratch) // draw pixel_scratch=1200
#ifdef VERTEX
void vertex() {}
#else
void main() { PICKED(300); color = vec4(picked); }
#endif

#elif defined(pixel_denormals) // draw persp_center pixel_keeps_denormals
VARYING(0) vec4 v;
#ifdef VERTEX
void vertex() { v = gl_Position.yxxy; }
#else
FLOAT_MODE(4464, 4459, 32)
void main() { color = v * v.x; }
#endif

#elif defined(vertex_scratch) // draw vertex_scratch=2000
#ifdef VERTEX
void vertex() { PICKED(500); gl_Position.z = picked; }
#else
void main() { color = vec4(0.5); }
#endif

#elif defined(instances) // draw
#ifdef VERTEX
void vertex() { gl_Position.z = float(gl_InstanceIndex); }
#else
void main() { color = vec4(0.5); }
#endif

#elif defined(distances) // draw
#ifdef VERTEX
void vertex() {
    gl_ClipDistance[4] = gl_ClipDistance[0] = gl_Position.x;
    gl_ClipDistance[1] = gl_ClipDistance[2] = gl_ClipDistance[3] = gl_CullDistance[0] = gl_Position.y;
}
#else
void main() { color = vec4(0.5); }
#endif

#elif defined(routing) // draw
#ifdef VERTEX
void vertex() { gl_Layer = gl_VertexIndex / 3; gl_ViewportIndex = gl_VertexIndex / 6; }
#else
void main() { color = vec4(0.5); }
#endif

#elif defined(points) // draw persp_center
#ifdef VERTEX
void vertex() { gl_PointSize = 2.0; }
#else
void main() { color = gl_PointCoord.xyxy; }
#endif

#elif defined(primitive_id) // draw
#ifdef VERTEX
void vertex() {}
#else
void main() { color = vec4(gl_PrimitiveID); }
#endif
#endif
