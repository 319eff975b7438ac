#version 450
// Alpha-tested leaves, with a normal map, a shadow and fog.

layout(location = 0) in vec2 uv;
layout(location = 1) in vec2 bumpUv;
layout(location = 2) in vec3 normal;
layout(location = 3) in vec4 tangent;
layout(location = 4) in vec4 tint;
layout(location = 5) in vec4 shadowPosition;
layout(location = 7) in float fog;
layout(location = 8) in float wetness;

layout(set = 0, binding = 1) uniform Sun {
    mat4 shadowFromWorld;
    vec3 direction;
    vec3 colour;
} sun;
layout(set = 1, binding = 0) uniform sampler2D albedoMap;
layout(set = 1, binding = 1) uniform sampler2D bumpMap;
layout(set = 1, binding = 2) uniform sampler2D shadowMap;

layout(location = 0) out vec4 colour;

void main() {
    vec3 bump = texture(bumpMap, bumpUv).xyz * 2.0 - 1.0;
    vec3 bitangent = cross(normal, tangent.xyz) * tangent.w;
    vec3 n = normalize(mat3(tangent.xyz, bitangent, normal) * bump);
    float lit = step(shadowPosition.z, texture(shadowMap, shadowPosition.xy * 0.5 + 0.5).r);
    float facing = dot(n, sun.direction);
    vec3 light = 0.2 + sun.colour * lit * (max(facing, 0.0) + 0.4 * max(-facing, 0.0));
    if (wetness > 0.0) {
        light += wetness * pow(max(reflect(-sun.direction, n).z, 0.0), 40.0);
    }

    vec4 leaf = texture(albedoMap, uv) * tint * vec4(light, 1.0);
    if (leaf.a < 0.5) {
        discard;
    }
    colour = vec4(mix(leaf.rgb, vec3(0.6, 0.7, 0.8), fog), 1.0);
}
