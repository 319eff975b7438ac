// Inputs, modes and instructions that we do not model, among some that we do.
#version 460
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_nonuniform_qualifier : require
layout(pixel_interlock_ordered) in;
layout(set = 0, binding = 0) uniform texture2D pages[];
layout(set = 0, binding = 1) uniform sampler linear;
layout(set = 0, binding = 2, r32i) coherent uniform iimage2D counts;
layout(location = 0) pervertexEXT in vec2 corners[];
layout(location = 1) flat in int page;
layout(location = 2) sample in float unused;
layout(location = 0) out vec4 colour;

void main() {
    vec2 uv = corners[0] * gl_BaryCoordEXT.x + corners[1] * gl_BaryCoordEXT.y + corners[2] * gl_BaryCoordEXT.z;
    int residency = sparseTextureARB(nonuniformEXT(sampler2D(pages[page], linear)), uv, colour);
    if (!sparseTexelsResidentARB(residency) && !gl_HelperInvocation)
        debugPrintfEXT("page %d is missing at %u", page, clockRealtime2x32EXT().x);
    beginInvocationInterlockARB();
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    imageStore(counts, pixel, imageLoad(counts, pixel) + gl_ShadingRateEXT);
    endInvocationInterlockARB();
    colour.a += fwidth(uv.x) + float(imageAtomicMin(counts, ivec2(0), -page));
}
