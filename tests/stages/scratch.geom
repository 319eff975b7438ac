#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"
#include "churn.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in ivec3 point[];
layout(location = 0) out vec4 colour;

void main() {
    for (int at = 0; at < 4; at++) {
        ivec3 end = point[at / 2];
        gl_Position = at_pixel(end.x, vec2(7 * end.y + 2, 28 * (at % 2) + 2), 0.5);
        colour = shade(churn(end.z + at % 2, 4));
        EmitVertex();
    }
}
