// draw: Patches 48
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(quads, fractional_odd_spacing, point_mode) in;
#define POINTS
#include "domain.glsl"
