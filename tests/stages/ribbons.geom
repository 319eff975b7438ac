#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec4 shown[];
layout(location = 1) in int tile[];
layout(location = 0) out vec4 colour;

void main() {
    for (int at = 0; at < 3; at++) {
        vec4 end = gl_in[at % 2].gl_Position;
        gl_Position = at_pixel(tile[0], end.xy + vec2(2, 2 * (at / 2)), end.z);
        colour = shown[at % 2];
        EmitVertex();
    }
}
