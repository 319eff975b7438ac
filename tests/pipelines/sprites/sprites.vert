#version 450
layout(location = 0) in vec4 centre;
layout(location = 1) in vec4 tint;
layout(location = 0) out Sprite { vec4 centre; } sprite;
layout(location = 1) out vec4 colour;

void main() {
    sprite.centre = centre;
    colour = tint;
}
