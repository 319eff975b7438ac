// draw: Patches 112 7
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

struct Pair {
    vec2 low;
    dvec3 wide;
};

layout(quads) in;
layout(location = 1) in Pair pair[];
#ifdef ON_LAVAPIPE
layout(location = 11) patch in float parts[4];
#else
layout(location = 11) patch in vec4 parts;
#endif
layout(location = 5) patch in int table[5];
layout(location = 0) out vec4 colour;

void main() {
    int id = gl_PrimitiveID;
    Pair picked = pair[id % gl_PatchVerticesIn];
    gl_Position = at_pixel(id, gl_TessCoord.xy * 28.0 + 2.0, 0.25 * gl_in[id % 5].gl_Position.z);
    colour.r = mix(picked.low.x, picked.low.y, gl_TessCoord.x);
    colour.g = float(picked.wide.x + picked.wide.y / 256.0 * picked.wide.z) * gl_TessCoord.y;
    colour.b = 0.5 * parts[id % 4] + 0.25 * shade(table[id % 5]).r + 0.05 * gl_TessLevelOuter[id % 4];
    colour.a = 1.0;
}
