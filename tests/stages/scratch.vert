// draw: Patches 48 3
// Every stage has scratch memory and constant data, and so has each half of a merged one.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"
#include "churn.glsl"

layout(location = 0) out int number;

void main() {
    number = churn(gl_VertexIndex, 1);
}
