// draw: Points 16
// Strips whose lengths only the input tells, some too short to draw, from two invocations; one returns early.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(points, invocations = 2) in;
layout(triangle_strip, max_vertices = 16) out;
layout(location = 0) in int number[];
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 unread;

void strip(int length, int top) {
    for (int at = 0; at < length; at++) {
        gl_Position = at_pixel(number[0], vec2(2 + 7 * (at / 2), top + 6 * (at % 2)), 0.1 * float(at));
        colour = shade(number[0] + at);
        unread = colour * colour;
        EmitVertex();
    }
    EndPrimitive();
}

void main() {
    strip(number[0] % 9, 16 * gl_InvocationID);
    if (number[0] % 5 == gl_InvocationID) {
        return;
    }
    strip(7 - number[0] % 7, 16 * gl_InvocationID + 8);
}
