// draw: TriangleStrip 9
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(triangles) in;
#include "marks.glsl"
