#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) perprimitiveEXT in vec2 tint;
layout(location = 1) in float shade;
layout(location = 3) perprimitiveEXT flat in uvec3 numbers;
layout(location = 4) flat in int corner;
layout(location = 0) out vec4 result;

void main() {
    uint mixed = numbers.x * 3 + numbers.y * 90 + numbers.z * 40 - corner * 5;
    result = vec4(tint.x * shade, tint.y, mixed % 256 / 255.0, gl_PrimitiveID % 256 / 255.0);
}
