#version 450
// Hills from above, with contour lines. Ambient occlusion looks for the horizon in eight directions.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

const int DIRECTIONS = 8;
const int STEPS = 5;

float height(vec2 p) {
    return 0.5 * sin(1.3 * p.x + sin(0.9 * p.y)) * cos(1.1 * p.y) + 0.15 * sin(2.9 * p.x - 2.3 * p.y);
}

// The share of the sky that is seen from the ground at p.
float occlusion(vec2 p, float ground) {
    float hidden = 0.0;
    for (int i = 0; i < DIRECTIONS; i++) {
        float angle = 6.2831853 * float(i) / float(DIRECTIONS);
        vec2 direction = vec2(cos(angle), sin(angle));
        float slope = 0.0;
        for (int j = 1; j <= STEPS; j++) {
            float reach = 0.3 * float(j);
            slope = max(slope, (height(p + direction * reach) - ground) / reach);
        }
        hidden += slope * inversesqrt(1.0 + slope * slope);
    }
    return 1.0 - 1.5 * hidden / float(DIRECTIONS);
}

void main() {
    vec2 p = 8.0 * uv;
    float ground = height(p);
    vec3 normal = normalize(vec3(ground - height(p + vec2(0.01, 0.0)), ground - height(p + vec2(0.0, 0.01)), 0.01));
    float contour = smoothstep(0.0, 0.08, abs(fract(6.0 * ground) - 0.5));
    vec3 albedo = mix(vec3(0.3, 0.5, 0.2), vec3(0.8, 0.7, 0.55), ground + 0.5) * (0.6 + 0.4 * contour);
    float sun = max(dot(normal, vec3(-0.48, -0.6, 0.64)), 0.0);
    colour = vec4(albedo * (0.5 * sun + 0.7 * occlusion(p, ground)), 1.0);
}
