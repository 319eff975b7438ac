#version 460
// For the tests that have no fragment shader of their own.
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 result;

void main() {
    result = colour;
}
