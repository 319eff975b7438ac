// draw: Patches 512 32
// The largest patches, with so much in each that few make a workgroup. The fragment shader reads their index.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(location = 0) out vec4 tints[12];

void main() {
    for (int at = 0; at < 12; at++) {
        tints[at] = shade(gl_VertexIndex + 3 * at);
    }
}
