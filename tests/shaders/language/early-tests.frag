#version 460
// A shader with side effects and early tests; integer and 16-bit outputs; the fragment stage's subgroup operations.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
layout(early_fragment_tests) in;
layout(binding = 0) buffer Counter { uint fragments; };
layout(location = 0) out ivec2 signedOutput;
layout(location = 1) out f16vec4 halfOutput;
layout(location = 3) out uint rest[2];

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (!gl_HelperInvocation) atomicAdd(fragments, 1);
    signedOutput = -subgroupQuadSwapDiagonal(pixel);
    halfOutput = f16vec4(pixel, subgroupQuadAny(pixel.x == 3), subgroupQuadAll(pixel.y < 5));
    rest[pixel.x & 1] = 7;
    rest[~pixel.x & 1] = 9;
}
