#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(location = 0) in vec4 colour;
#ifdef ON_LAVAPIPE
// After tessellation it gives a fragment shader a PrimitiveId of 0.
layout(location = 1) flat in int id;
#else
#define id gl_PrimitiveID
#endif
layout(location = 0) out vec4 result;

void main() {
    result = vec4(colour.rgb, shade(id).r);
}
