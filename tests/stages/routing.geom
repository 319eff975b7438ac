// draw: Triangles 48
// Layers, primitive indices, clip distances, a flat varying and a constant one.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(triangles, invocations = 3) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in int number[];
layout(location = 1) in vec4 tint[];
layout(location = 0) flat out int first;
layout(location = 1) out vec2 weights[2];
layout(location = 3) out float scale;
out float gl_ClipDistance[1];

void main() {
    for (int at = 0; at < 4; at++) {
        gl_Position = at_pixel(gl_PrimitiveIDIn, vec2(at & 1, at >> 1) * 30.0, 0.25 + 0.125 * tint[at % 3].g);
        gl_ClipDistance[0] = at % 2 == 0 ? 1.0 : -0.5;
        gl_Layer = gl_InvocationID;
        gl_PrimitiveID = 7 * gl_PrimitiveIDIn + gl_InvocationID;
        first = number[(at + gl_InvocationID) % 3];
        weights[number[0] & 1] = tint[at % 3].rg;
        weights[~number[0] & 1] = vec2(0.25);
        scale = 0.5;
        EmitVertex();
    }
}
