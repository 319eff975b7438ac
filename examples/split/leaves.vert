#version 450
// Six vertices for each of five cards, which overlap and cut through each other.

layout(location = 0) out vec2 edgeUv;
layout(location = 1) out vec2 uv;
layout(location = 2) out vec3 position;
layout(location = 3) flat out float hue;

void main() {
    int card = gl_VertexIndex / 6, corner = gl_VertexIndex % 6;
    uv = vec2(0x32 >> corner & 1, 0x2c >> corner & 1) * 2.0 - 1.0;
    edgeUv = uv;
    hue = fract(0.38 * float(card));
    float angle = 1.1 * float(card) + 0.3;
    vec2 along = vec2(cos(angle), sin(angle));
    position = vec3(0.7 * uv.x * along + 0.4 * uv.y * vec2(-along.y, along.x) + 0.25 * along, 0.3 + 0.3 * hue + 0.2 * uv.x);
    gl_Position = vec4(position, 1.0);
}
