#version 460
// 16- and 64-bit varyings, and 16-bit outputs.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in f16vec2 halves;
layout(location = 1) flat in i16vec3 shorts;
layout(location = 2) flat in dvec2 doubles;
layout(location = 0) out f16vec4 colour;
layout(location = 1) out i16vec4 numbers;

void main() {
    colour = f16vec4(halves, doubles.yx);
    numbers = shorts.zyxx - 3s;
}
