#version 450
// Leaves that sway in the wind. Like most engines' vertex shaders, it serves several materials, and so writes more
// than any one of them reads.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec4 colour; // The tint, and in alpha how far the leaf has faded in.
layout(location = 5) in float stiffness;

layout(set = 0, binding = 0) uniform View {
    mat4 clipFromWorld;
    mat4 previousClipFromWorld;
    vec3 eye;
    float fogDensity;
} view;
layout(set = 0, binding = 1) uniform Sun {
    mat4 shadowFromWorld;
    vec3 direction;
    vec3 colour;
} sun;
layout(push_constant) uniform Plant {
    mat4 worldFromModel;
    vec3 wind;
    float time;
} plant;

layout(location = 0) out vec2 albedoUv;
layout(location = 1) out vec2 bumpUv;
layout(location = 2) out vec3 worldNormal;
layout(location = 3) out vec4 worldTangent;
layout(location = 4) out vec4 tint;
layout(location = 5) out vec4 shadowPosition;
layout(location = 6) out vec4 previousClip;
layout(location = 7) out float fog;
layout(location = 8) out float wetness;

void main() {
    vec3 world = (plant.worldFromModel * vec4(position, 1.0)).xyz;
    float phase = plant.time + dot(world.xz, vec2(0.7, 0.9));
    world += plant.wind * (sin(phase) + 0.3 * sin(2.7 * phase)) * (1.0 - stiffness);
    gl_Position = view.clipFromWorld * vec4(world, 1.0);

    albedoUv = uv;
    bumpUv = uv;
    worldNormal = normalize(mat3(plant.worldFromModel) * normal);
    worldTangent = vec4(normalize(mat3(plant.worldFromModel) * tangent.xyz), tangent.w);
    tint = colour;
    shadowPosition = sun.shadowFromWorld * vec4(world, 1.0);
    previousClip = view.previousClipFromWorld * vec4(world, 1.0);
    fog = 1.0 - exp(-view.fogDensity * distance(world, view.eye));
    wetness = 0.0;
}
