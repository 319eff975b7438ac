#version 460
// 16- and 64-bit attributes, and 16-bit outputs.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 position;
layout(location = 1) in f16vec2 small;
layout(location = 2) in dvec3 large;
layout(location = 0) out f16vec2 halves;
layout(location = 1) flat out i16vec3 shorts;
layout(location = 2) out vec2 narrowed;

void main() {
    gl_Position = position;
    halves = small * 2.0hf;
    shorts = i16vec3(-gl_VertexIndex, 7, gl_InstanceIndex);
    narrowed = vec2(large.zx + large.y);
}
