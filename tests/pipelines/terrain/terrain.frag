#version 450
in Surface { layout(location = 1) vec3 colour; layout(location = 4) flat int kind; } surface;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(surface.colour, surface.kind);
}
