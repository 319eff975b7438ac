#version 460
// A shader with side effects and early tests; integer and array outputs; the fragment stage's subgroup operations.
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
layout(early_fragment_tests) in;
layout(binding = 0) buffer Counter { uint fragments; };
layout(location = 0) out ivec4 signedOutput;
layout(location = 1) out vec4 votes;
layout(location = 2) out uvec4 rest[2];

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (!gl_HelperInvocation) atomicAdd(fragments, 1);
    signedOutput = -subgroupQuadSwapDiagonal(pixel).xyyx;
    votes = vec4(pixel, subgroupQuadAny(pixel.x == 3), subgroupQuadAll(pixel.y < 5));
    rest[pixel.x & 1] = uvec4(7);
    rest[~pixel.x & 1] = uvec4(9);
}
