// draw: Patches 8 4
// The same after the tessellator, where gfx10.3 must fall back on a copy shader.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(points, invocations = 9) in;
layout(triangle_strip, max_vertices = 32) out;
layout(location = 0) in int tile[];
layout(location = 0) out vec4 colour;

void main() {
    for (int at = 0; at < 32; at++) {
        vec2 square = vec2(4 * (at / 4), 3 * gl_InvocationID);
        gl_Position = at_pixel(tile[0], square + vec2(at & 1, at >> 1 & 1) * 2.0, 0.5);
        colour = shade(at / 4 + 8 * gl_InvocationID + tile[0]);
        EmitVertex();
        if (at % 4 == 3) {
            EndPrimitive();
        }
    }
}
