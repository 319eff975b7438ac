#version 460
#extension GL_EXT_mesh_shader : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifdef ON_LAVAPIPE
#define int16_t int
#endif
layout(location = 0, component = 0) in float red;
layout(location = 0, component = 2) in vec2 rest;
layout(location = 1) flat in u64vec2 wide;
layout(location = 2) perprimitiveEXT flat in int16_t narrow;
layout(location = 0) out vec4 result;

void main() {
    uvec2 halves = unpack32(wide.x + wide.y);
    result = vec4(red, rest, (halves.x + halves.y - 15 * narrow) / 255.0);
}
