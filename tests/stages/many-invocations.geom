// draw: Points 3
// One primitive may become more vertices than a workgroup of a primitive shader can export.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(points, invocations = 5) in;
layout(triangle_strip, max_vertices = 64) out;
layout(location = 0) in int number[];
layout(location = 0) out vec4 colour;

void main() {
    int tile = 5 * number[0] + gl_InvocationID;
    for (int at = 0; at < 64 - 4 * tile; at++) {
        gl_Position = at_pixel(tile, vec2(at / 4 % 4, at / 16) * 8.0 + vec2(at & 1, at >> 1 & 1) * 6.0, 0.5);
        colour = shade(at / 4 + tile);
        EmitVertex();
        if (at % 4 == 3) {
            EndPrimitive();
        }
    }
}
