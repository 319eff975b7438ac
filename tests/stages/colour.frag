// The fragment shader of every test that has none of its own. It shows which way a triangle faces.
#version 460

layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(colour.rgb, gl_FrontFacing ? 1.0 : 0.5);
}
