// Invocations read each other's outputs, and write single components and elements that only they know.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

struct Pair {
    vec2 low;
    dvec3 wide;
};

layout(vertices = 5) out;
layout(location = 0) in int number[];
layout(location = 1) in vec4 tint[];
layout(location = 0) out vec4 own[];
layout(location = 1) out Pair pair[];
#ifdef ON_LAVAPIPE
// It writes a whole vector to change a component, and so loses what other invocations write.
layout(location = 11) patch out float parts[4];
#else
layout(location = 11) patch out vec4 parts;
#endif
layout(location = 5) patch out int table[5];
layout(location = 10) out float kept[];

void main() {
    int id = gl_InvocationID;
    own[gl_InvocationID] = tint[(id + number[0]) % gl_PatchVerticesIn];
    kept[gl_InvocationID] = 0.1 * float(id);
    gl_out[gl_InvocationID].gl_Position = gl_in[id].gl_Position;
    table[id] = number[id + 1];
    if (id < 4) {
        parts[id] = tint[id].b;
    }
    barrier();
    pair[gl_InvocationID].low = own[(id + 1) % 5].rg * parts[3 - id % 4];
    pair[gl_InvocationID].wide = dvec3(kept[4 - id], table[(id + 2) % 5], 0.5);
    gl_TessLevelOuter = float[](1.0, 2.0, 3.0, 4.0);
    gl_TessLevelInner = float[](2.0, 3.0);
}
