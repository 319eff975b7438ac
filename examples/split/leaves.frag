#version 450
// Glossy leaves under eight lamps. Only their serrated outline is worth finding for each sample.

layout(location = 0) sample in vec2 edgeUv;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 position;
layout(location = 3) flat in float hue;
layout(location = 0) out vec4 colour;

const int LAMPS = 8;

float highlight(vec3 normal, vec3 toEye, vec3 toLamp, float roughness) {
    vec3 halfway = normalize(toEye + toLamp);
    float alpha2 = pow(roughness, 4.0), cosine = max(dot(normal, halfway), 0.0);
    float spread = cosine * cosine * (alpha2 - 1.0) + 1.0;
    float fresnel = 0.04 + 0.96 * pow(1.0 - max(dot(halfway, toEye), 0.0), 5.0);
    return alpha2 / (12.566 * spread * spread) * fresnel;
}

void main() {
    float halfWidth = (1.0 - edgeUv.x * edgeUv.x) * (0.88 + 0.12 * fract(7.0 * edgeUv.x));
    if (abs(edgeUv.y) > halfWidth) {
        discard;
    }

    float veins = sin(22.0 * (uv.x - 0.6 * abs(uv.y)));
    vec3 normal = normalize(vec3(0.4 * uv + 0.12 * veins, -1.0));
    vec3 albedo = mix(vec3(0.15, 0.5, 0.1), vec3(0.75, 0.5, 0.1), hue) * (0.9 + 0.1 * veins);
    vec3 toEye = normalize(vec3(0.0, 0.0, -2.0) - position);
    vec3 light = 0.1 * albedo;
    for (int i = 0; i < LAMPS; i++) {
        float angle = 0.785 * float(i);
        vec3 toLamp = vec3(1.2 * cos(angle), 1.2 * sin(angle), -0.8) - position;
        float falloff = 0.6 / dot(toLamp, toLamp);
        toLamp = normalize(toLamp);
        vec3 lamp = 0.75 + 0.25 * cos(angle + vec3(0.0, 2.1, 4.2));
        light += lamp * falloff * max(dot(normal, toLamp), 0.0) * (albedo + 3.0 * highlight(normal, toEye, toLamp, 0.45));
    }
    colour = vec4(sqrt(light), 1.0);
}
