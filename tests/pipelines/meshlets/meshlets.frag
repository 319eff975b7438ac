#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec3 normal;
layout(location = 2) perprimitiveEXT flat in uint material;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(normal, material);
}
