// draw: TriangleStripAdjacency 15
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(triangles_adjacency) in;
#include "marks.glsl"
