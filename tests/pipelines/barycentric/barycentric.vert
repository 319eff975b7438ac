#version 450
layout(location = 0) in vec4 place;
layout(location = 1) in vec3 tint;
layout(location = 0) out float unread;
layout(location = 2) out vec3 colour;
layout(location = 3) out float alpha;

void main() {
    unread = place.x;
    colour = tint;
    alpha = place.y;
    gl_Position = place;
}
