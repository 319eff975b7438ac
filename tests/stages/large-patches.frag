#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(colour.rgb, shade(gl_PrimitiveID).r);
}
