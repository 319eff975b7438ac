// draw: LineStrip 9
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(lines) in;
#include "marks.glsl"
