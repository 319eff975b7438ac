#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(vertices = 1) out;

void main() {
    gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);
    gl_TessLevelInner = float[](1.0, 1.0);
}
