#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(quads) in;
layout(location = 0) in vec4 passed[][12];
layout(location = 0) out vec4 colour;
layout(location = 1) out int id;

void main() {
    id = gl_PrimitiveID;
    gl_Position = at_pixel(gl_PrimitiveID, gl_TessCoord.xy * 28.0 + 2.0, 0.5);
    colour = mix(passed[2 * gl_PrimitiveID][gl_PrimitiveID % 12], passed[30][11], gl_TessCoord.x);
}
