// draw: Patches 48
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(triangles, equal_spacing, cw) in;
#include "domain.glsl"
