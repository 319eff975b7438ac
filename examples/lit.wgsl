// A textured, lit mesh: two entry points in one module.

struct Scene {
    transform: mat4x4f,
    light: vec3f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
}

@id(0) override ambient = 0.1;

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(2) var trilinear: sampler;

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Varyings {
    return Varyings(scene.transform * vec4f(position, 1.0), normal, uv);
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let color = textureSample(albedo, trilinear, in.uv);
    let light = max(dot(normalize(in.normal), scene.light), 0.0) + ambient;
    return vec4f(color.rgb * light, color.a);
}
