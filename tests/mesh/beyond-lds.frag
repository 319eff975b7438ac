#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec4 colours[3];
layout(location = 3) perprimitiveEXT in vec4 tint;
layout(location = 0) out vec4 result;

void main() {
    result = (colours[0] + colours[1].yzxw + colours[2].zxyw + tint) / 4;
}
