#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"
#include "churn.glsl"

layout(vertices = 2) out;
layout(location = 0) in int number[];
layout(location = 0) out int passed[];

void main() {
    passed[gl_InvocationID] = churn(number[gl_InvocationID] + number[2], 2);
    gl_TessLevelOuter[gl_InvocationID] = 1.0 + 3.0 * float(gl_InvocationID);
}
