#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(quads, point_mode) in;
layout(location = 0) out int tile;

void main() {
    tile = 4 * gl_PrimitiveID + int(gl_TessCoord.x + 2.0 * gl_TessCoord.y);
}
