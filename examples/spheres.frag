#version 450
// Three spheres on a chequered floor, ray traced with shadows and two bounces.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

const vec4 SPHERES[3] = vec4[](vec4(-2.1, 0.8, 6.0, 0.8), vec4(0.0, 1.1, 6.5, 1.1), vec4(1.9, 0.6, 5.2, 0.6));
const vec3 TINTS[3] = vec3[](vec3(0.9, 0.2, 0.1), vec3(0.8, 0.8, 0.9), vec3(0.1, 0.4, 0.9));
const vec3 SUN = normalize(vec3(-0.5, 0.8, -0.4));
const int FLOOR = 3, SKY = 4;

int trace(vec3 origin, vec3 direction, out float nearest) {
    int hit = direction.y < 0.0 ? FLOOR : SKY;
    nearest = hit == FLOOR ? -origin.y / direction.y : 1e9;
    for (int i = 0; i < 3; i++) {
        vec3 toCentre = SPHERES[i].xyz - origin;
        float along = dot(toCentre, direction);
        float inside = along * along - dot(toCentre, toCentre) + SPHERES[i].w * SPHERES[i].w;
        if (inside > 0.0 && along > 0.0 && along - sqrt(inside) < nearest) {
            nearest = along - sqrt(inside);
            hit = i;
        }
    }
    return hit;
}

void main() {
    vec3 origin = vec3(0.0, 1.5, 0.0);
    vec3 direction = normalize(vec3(2.0 * uv.x - 1.0, 0.25 - 0.8 * uv.y, 1.6));
    vec3 light = vec3(0.0), weight = vec3(1.0);
    for (int bounce = 0; bounce < 3; bounce++) {
        float far, unused;
        int hit = trace(origin, direction, far);
        vec3 sky = mix(vec3(0.8, 0.85, 0.9), vec3(0.2, 0.4, 0.8), max(direction.y, 0.0));
        if (hit == SKY) {
            light += weight * sky;
            break;
        }
        origin += far * direction;
        vec3 normal = vec3(0.0, 1.0, 0.0), tint = vec3(0.15 + 0.5 * mod(floor(origin.x) + floor(origin.z), 2.0));
        if (hit != FLOOR) {
            normal = normalize(origin - SPHERES[hit].xyz);
            tint = TINTS[hit];
        }
        origin += 1e-3 * normal;
        float sun = trace(origin, SUN, unused) == SKY ? max(dot(normal, SUN), 0.0) : 0.0;
        float haze = 1.0 - exp(-0.002 * far * far);
        light += weight * mix(0.7 * tint * (0.15 + sun), sky, haze);
        weight *= 0.3 * (1.0 - haze);
        direction = reflect(direction, normal);
    }
    colour = vec4(sqrt(light), 1.0);
}
