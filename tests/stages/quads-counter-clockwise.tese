// draw: Patches 80 5
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(quads, fractional_odd_spacing, ccw) in;
#include "domain.glsl"
