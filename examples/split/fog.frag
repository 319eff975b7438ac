#version 450
// Sunlit banks of fog over a paved square. The paving needs every pixel; the fog does not.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

const vec3 EYE = vec3(0.0, 1.6, 0.0);
const vec3 SUN = normalize(vec3(0.4, 0.3, 1.0));
const float FAR = 30.0;
const int STEPS = 32;

float density(vec3 p) {
    float banks = sin(0.7 * p.x + 1.3 * sin(0.5 * p.z)) * sin(0.6 * p.z + 0.9 * p.y);
    return 0.11 * exp(-0.45 * p.y) * (1.0 + 0.9 * banks);
}

// The light that is scattered towards the eye, and in alpha how much of the surface's gets through.
vec4 fog(vec3 direction, float range) {
    float stride = range / float(STEPS);
    float phase = 0.55 + 0.9 * pow(max(dot(direction, SUN), 0.0), 8.0);
    vec4 sum = vec4(0.0, 0.0, 0.0, 1.0);
    for (int i = 0; i < STEPS; i++) {
        vec3 p = EYE + direction * stride * (float(i) + 0.5);
        float through = exp(-density(p) * stride);
        float sunlight = exp(-4.0 * density(p + 1.5 * SUN));
        sum.rgb += sum.a * (1.0 - through) * (vec3(0.25, 0.3, 0.4) + vec3(0.9, 0.75, 0.5) * sunlight * phase);
        sum.a *= through;
    }
    return sum;
}

vec3 paving(vec2 p) {
    vec2 joint = abs(fract(p) - 0.5);
    float shade = fract(0.37 * floor(p.x) + 0.61 * floor(p.y));
    return mix(vec3(0.42, 0.3, 0.24) + 0.2 * shade, vec3(0.08), smoothstep(0.45, 0.48, max(joint.x, joint.y)));
}

void main() {
    vec3 direction = normalize(vec3(uv.x - 0.5, 0.35 - uv.y, 0.9));
    float range = EYE.y / max(-direction.y, EYE.y / FAR);
    vec3 surface = range < FAR ? paving(direction.xz * range) : vec3(0.35, 0.5, 0.8) - 0.5 * direction.y;
    vec4 scattered = fog(direction, range);
    colour = vec4(surface * scattered.a + scattered.rgb, 1.0);
}
