#version 450
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 tint;
layout(location = 2) in float spare;
layout(location = 0) out vec3 place;
layout(location = 1) out vec3 colour;
layout(location = 2) out float unread;

void main() {
    place = corner;
    colour = sqrt(tint);
    unread = spare;
}
