#version 460
// The vertex shader of every case in cases.frag, which defines the same name here.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_ARB_shader_viewport_layer_array : require

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;     // B8G8R8A8_UNORM
layout(location = 2) in vec2 shift;    // R16G16_SNORM, for each instance
layout(location = 3) in ivec2 numbers; // R8G8_SINT

layout(binding = 0) uniform sampler2D image;

layout(location = 0) out vec4 color;
layout(location = 1) out vec3 uvw;
layout(location = 2) flat out ivec4 ids;
layout(location = 3) noperspective out vec2 screen;
layout(location = 4) out vec2 on_edge;
layout(location = 5) out vec2 at_sample;
layout(location = 7) out vec4 constants;
#if defined(half_inputs)
layout(location = 6) out HALVES halves;
#endif

void main() {
    gl_Position = position + vec4(0.05 * shift * position.w, 0, 0);
    color = tint;
    uvw = vec3(position.xy * 0.4 + 0.5, tint.b);
    ids = ivec4(numbers, gl_VertexIndex, gl_InstanceIndex);
    screen = tint.gr;
    on_edge = tint.rg * 4;
    at_sample = tint.ba * 4;
    constants = vec4(0, 0, 0, 1);
#if defined(point_coordinates)
    gl_PointSize = 2 + 2 * (gl_VertexIndex % 3);
#elif defined(clip_distances)
    gl_ClipDistance[0] = tint.r - 0.3;
    gl_ClipDistance[1] = position.y + 0.8;
    gl_ClipDistance[2] = 1;
    gl_ClipDistance[3] = 2;
    gl_ClipDistance[4] = 0.7 - position.x;
#elif defined(cull_distances)
    gl_ClipDistance[0] = 0.9 - tint.g;
    gl_CullDistance[0] = gl_VertexIndex - 5.5;
#elif defined(half_inputs)
    halves = HALVES(tint.abgr);
#elif defined(many_triangles)
    // Lavapipe clips to the viewport, which moves edges a little.
    gl_Position.xy *= 0.9;
#elif defined(layers)
    gl_Layer = gl_InstanceIndex & 1;
#elif defined(vertex_texture)
    color = textureLod(image, tint.rg, 1.5);
#elif defined(vertex_scratch)
    float many[300];
    for (int i = 0; i < 300; i++) many[i] = tint[i & 3] * i / 300;
    color.r = many[gl_VertexIndex * 37 % 300];
#endif
}
