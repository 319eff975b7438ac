#version 450
layout(location = 5) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    gl_FragDepth = uv.x;
    colour = uv.xyxy;
}
