#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec4 colours[2];
layout(location = 2) in mat2 turn;
layout(location = 4) perprimitiveEXT in float weights[3];
layout(location = 0) out vec4 result;

void main() {
    result = (colours[0] * weights[0] + colours[1] * weights[1] + vec4(turn[0], turn[1]) * weights[2]) / 2;
}
