#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(vertices = 31) out;
layout(location = 0) in vec4 tints[][12];
layout(location = 0) out vec4 passed[][12];

void main() {
    for (int at = 0; at < 12; at++) {
        passed[gl_InvocationID][at] = tints[31 - gl_InvocationID][11 - at];
    }
    if (gl_InvocationID == 30) {
        gl_TessLevelOuter = float[](gl_PrimitiveID == 5 ? 0.0 : 9.0, 9.0, 9.0, 9.0);
        gl_TessLevelInner = float[](12.0, 12.0);
    }
}
