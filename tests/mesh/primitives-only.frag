#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 2) perprimitiveEXT in vec3 tint;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(tint, (1 + gl_Layer + gl_ViewportIndex) / 4.0);
}
