#version 460
// Arrays of descriptors, sized and not, with constant, uniform and non-uniform indices.
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 0, binding = 0) uniform sampler2D combined[4];
layout(set = 0, binding = 1) uniform sampler samplers[2];
layout(set = 0, binding = 2) uniform Tint { vec4 colours[2]; } tints[3];
layout(set = 0, binding = 3, r32ui) uniform uimage2D counters[2];
layout(set = 1, binding = 0) uniform texture2D textures[];
layout(set = 2, binding = 0) buffer Table { uint hits; vec4 rows[]; } tables[];
layout(push_constant) uniform Push { uint chosen; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    uint pick = uint(gl_FragCoord.x) + 3 * uint(gl_FragCoord.y);
    colour = texture(combined[2], uv) + texture(combined[chosen & 3], uv) + textureLod(combined[nonuniformEXT(pick & 3)], uv, 0)
        + textureLod(nonuniformEXT(sampler2D(textures[pick & 1], samplers[pick >> 1 & 1])), uv, 0)
        + tints[nonuniformEXT(pick % 3)].colours[pick & 1] + tables[nonuniformEXT(pick & 1)].rows[pick & 7]
        + tables[nonuniformEXT(pick >> 2 & 1)].rows.length();
    atomicAdd(tables[nonuniformEXT(pick & 1)].hits, 1);
    imageAtomicAdd(counters[nonuniformEXT(pick & 1)], ivec2(0), 1u);
}
