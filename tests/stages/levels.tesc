// The control shader of every test that has none of its own. Each patch has other levels, and one is discarded.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(vertices = 4) out;
layout(location = 1) in vec4 tint[];
layout(location = 0) out vec4 corner[];
layout(location = 1) patch out float unread;

const float LEVELS[11] = {1.0, 2.0, 2.6, 3.0, 3.7, 4.4, 5.3, 6.0, 7.7, 9.2, 0.4};

void main() {
    int id = gl_PrimitiveID, own = gl_InvocationID;
    corner[gl_InvocationID] = tint[own % gl_PatchVerticesIn];
    gl_TessLevelOuter[own] = id == 0 ? 1.0 : id == 15 && own == 1 ? 0.0 : LEVELS[(id + 3 * own) % 11];
    if (own < 2) {
        gl_TessLevelInner[own] = LEVELS[id * (2 + own) % 11];
    }
    unread = float(id);
}
