#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(location = 0) flat in int first;
layout(location = 1) in vec2 weights[2];
layout(location = 3) in float scale;
layout(location = 0) out vec4 result;

void main() {
    if (first % 11 == 3) {
        discard;
    }
    result = vec4(shade(first).r, shade(gl_PrimitiveID + gl_Layer).g, weights[0].x, weights[1].y * scale);
}
