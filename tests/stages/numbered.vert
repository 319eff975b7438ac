// The vertex shader of every test that has none of its own. No later stage reads all that it writes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(location = 0) out int number;
layout(location = 1) out vec4 tint;
layout(location = 2) out vec3 unread;

void main() {
    number = gl_VertexIndex + 100 * gl_InstanceIndex;
    tint = shade(number);
    unread = sin(tint.rgb);
    gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1, 0.3 + 0.01 * float(gl_VertexIndex), 1.0);
}
