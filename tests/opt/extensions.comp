// Workgroup blocks that alias, derivatives in a compute shader and older subgroup operations.
#version 460
#extension GL_EXT_shared_memory_block : require
#extension GL_KHR_compute_shader_derivatives : require
#extension GL_ARB_shader_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 8, local_size_y = 8, derivative_group_quadsKHR) in;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) buffer Result { float results[]; };
shared Floats { float floats[64]; };
shared Words { uint words[64]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    floats[lane] = dFdx(texture(picture, vec2(gl_LocalInvocationID.xy) / 8.0).r);
    barrier();
    float sum = subgroupClusteredAdd(float(words[63 - lane] >> 23), 4);
    results[lane] = readFirstInvocationARB(sum);
}
