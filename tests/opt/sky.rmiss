#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 colour; float distance; vec3 normal; int material; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    hit.colour = mix(vec3(1), vec3(0.4, 0.6, 1), 0.5 + 0.5 * gl_WorldRayDirectionEXT.y);
}
