#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"
#include "churn.glsl"

layout(isolines) in;
layout(location = 0) in int passed[];
layout(location = 0) out ivec3 point;

void main() {
    int step = int(4.0 * gl_TessCoord.x + 0.5);
    point = ivec3(gl_PrimitiveID, step, churn(passed[step % 2] + step, 3));
}
