// draw: Patches 48
// Isolines, which a geometry shader turns into ribbons.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "tile.glsl"

layout(isolines) in;
layout(location = 0) in vec4 corner[];
layout(location = 0) out vec4 shown;
layout(location = 1) out int tile;

void main() {
    tile = gl_PrimitiveID;
    shown = mix(corner[0], corner[1], gl_TessCoord.x);
    gl_Position = vec4(floor(gl_TessCoord.xy * 28.0 + 0.437), 0.5 * shown.g, 1.0);
}
