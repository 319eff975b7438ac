#version 460
// One fragment shader for each `defined` name. The words after it change the scene: see scene.rs.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_KHR_shader_subgroup_quad : require

layout(location = 0) in vec4 color;
layout(location = 1) in vec3 uvw;
layout(location = 2) flat in ivec4 ids;
layout(location = 3) noperspective in vec2 screen;
layout(location = 4) centroid in vec2 on_edge;
layout(location = 7) in vec4 constants;
#if defined(sample_input)
layout(location = 5) sample in vec2 at_sample;
#elif defined(half_inputs)
layout(location = 6) in HALVES halves;
#elif defined(early_tests)
layout(early_fragment_tests) in;
#elif defined(clip_distances)
in float gl_ClipDistance[5];
#elif defined(input_attachment)
layout(input_attachment_index = 0, binding = 22) uniform subpassInput attachment;
#elif defined(atomics_64_bit)
layout(binding = 23, r64ui) uniform u64image2D wide_counts;
#endif

#if defined(unsigned_target) || defined(unsigned_8_bit_target)
layout(location = 0) out uvec4 result;
#elif defined(signed_16_bit_target)
layout(location = 0) out ivec4 result;
#else
layout(location = 0) out vec4 result;
#endif
#if defined(dual_source) || defined(dual_source_discard)
layout(location = 0, index = 1) out vec4 second;
#elif defined(target_after_a_gap)
layout(location = 2) out vec4 second;
#endif

layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler1DArray lines;
layout(binding = 5) uniform sampler2DArray images;
layout(binding = 6) uniform samplerCubeArray cubes;
layout(binding = 7) uniform sampler2DShadow shadow;
layout(binding = 8) uniform sampler2DArrayShadow shadows;
layout(binding = 9) uniform samplerCubeShadow cube_shadow;
layout(binding = 10) uniform isampler2D integers;
layout(binding = 11) uniform sampler2DMS multisampled;
layout(binding = 12) uniform samplerBuffer table;
layout(binding = 13) uniform texture2D formats[8];
layout(binding = 14) uniform sampler samplers[6];
layout(binding = 15, rgba16f) uniform image2D stored;
layout(binding = 16, rgba8) uniform image3D stored_volume;
layout(binding = 17, rgba8_snorm) uniform imageCube stored_cube;
layout(binding = 18, r32ui) uniform uimage2D counts;
layout(binding = 19, r32i) uniform iimageBuffer stored_table;
layout(binding = 20) buffer Totals { uint totals[]; };
layout(binding = 21) uniform Palette { vec4 palette[8]; };
layout(push_constant) uniform Push { vec4 push[4]; };

void main() {
    vec2 uv = uvw.xy;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 direction = vec3(uv * 2 - 1, color.a - 0.45);
    // Gradients that pick levels 1 and 2.
    vec2 dx = vec2(0.125, 0), dy = vec2(0, 0.0625 * (1 + 3 * (pixel.x & 1)));

// Interpolation and built-in inputs.
#if defined(perspective)
    result = color;
#elif defined(linear)
    result = vec4(screen, uv);
#elif defined(flat_inputs)
    result = ids;
#elif defined(half_inputs) // loose
    result = halves;
#elif defined(constant_input)
    result = constants + color.r;
#elif defined(at_offset) // loose one_layer
    result = vec4(interpolateAtOffset(uvw, vec2(0.25, -0.375)).xy - uv, interpolateAtOffset(screen, vec2(-0.5, 0.125)) - screen) * 50;
#elif defined(frag_coord)
    result = gl_FragCoord;
#elif defined(front_facing)
    result = gl_FrontFacing ? color : -color;
#elif defined(primitive_id)
    result = vec4(gl_PrimitiveID, color.rgb);
#elif defined(clip_distances)
    result = vec4(gl_ClipDistance[0], gl_ClipDistance[1], gl_ClipDistance[3], gl_ClipDistance[4]);
#elif defined(cull_distances)
    result = color;
#elif defined(back_faces_culled) // cull
    result = color;
#elif defined(layers) // layers
    result = vec4(color.rgb, gl_Layer);
#elif defined(point_coordinates) // points
    result = vec4(gl_PointCoord, color.rg);
#elif defined(many_triangles) // mesh
    result = vec4(color.rg, ids.z, gl_PrimitiveID);
#elif defined(vertex_texture)
    result = color;
#elif defined(vertex_scratch)
    result = color;

// Multisampling.
#elif defined(coverage) // samples one_layer
    result = vec4(gl_SampleMaskIn[0], color.rgb);
#elif defined(centroid_input) // samples one_layer
    result = vec4(on_edge, interpolateAtCentroid(uvw).xy * 4);
#elif defined(centroid_and_centre) // samples one_layer
    result = vec4(on_edge, color.rg);
#elif defined(sample_input) // samples one_layer
    result = vec4(at_sample, gl_FragCoord.xy);
#elif defined(sample_id) // samples one_layer
    result = vec4(gl_SampleID, gl_SamplePosition, gl_SampleMaskIn[0]);
#elif defined(interpolated_at_sample) // samples loose one_layer
    result = vec4(interpolateAtSample(uvw, 1).xy, interpolateAtSample(uvw, pixel.x & 3).xy) * 50 - uv.xyxy * 50;
#elif defined(mask_output) // samples one_layer
    result = color;
    gl_SampleMask[0] = pixel.x;
#elif defined(depth_and_mask_output) // samples one_layer depth
    result = color;
    gl_FragDepth = color.g;
    gl_SampleMask[0] = pixel.y;

// Derivatives, helper lanes and discarding.
#elif defined(fine_derivatives)
    result = vec4(dFdxFine(uv), dFdyFine(uv)) * 8;
#elif defined(coarse_derivatives)
    result = vec4(dFdxCoarse(screen), dFdyCoarse(screen)) * 8;
#elif defined(quad_operations)
    result = vec4(subgroupQuadSwapHorizontal(color.r), subgroupQuadSwapDiagonal(uv), subgroupQuadBroadcast(color.g, 2));
#elif defined(helper_lanes) // one_layer
    float helper = float(gl_HelperInvocation);
    result = vec4(dFdxFine(helper), dFdyFine(helper), helper, 1);
#elif defined(discarding)
    if ((pixel.x ^ pixel.y) % 3 == 0) discard;
    result = color;
#elif defined(discarding_whole_waves)
    if (pixel.y < 16) discard;
    result = textureLod(image, uv, 0);
#elif defined(discarding_in_a_loop)
    result = color;
    for (int i = 0; i < pixel.x % 7; i++) {
        if (i * pixel.y == 12) discard;
        result += palette[i];
    }
#elif defined(derivative_after_demote) // one_layer
    if ((pixel.x + 2 * pixel.y) % 5 == 0) demote;
    result = vec4(dFdxFine(uv * uv) * 8, dFdyFine(float(helperInvocationEXT())), 1);
#elif defined(sample_after_demote) // loose
    if (pixel.x % 3 == 0) demote;
    result = texture(image, uv * 3);
#elif defined(helpers_do_not_store)
    if (pixel.x % 3 == 0) demote;
    atomicAdd(totals[pixel.y], 1);
    result = fwidthFine(color) * 8;

// Sampling.
#elif defined(sample_2d) // loose
    result = texture(image, uv * 3);
#elif defined(sample_dependent) // loose
    result = texture(image, texture(image, uv).rg);
#elif defined(sample_bias) // loose
    result = texture(image, uv, 2.25);
#elif defined(sample_projective) // loose
    result = textureProj(image, vec3(uv, 0.5 + color.r));
#elif defined(sample_level)
    result = textureLod(image, uv, color.r * 4);
#elif defined(sample_gradients)
    result = textureGrad(image, uv, dx, dy);
#elif defined(sample_offset)
    result = textureLodOffset(image, uv, 1, ivec2(-3, 2));
#elif defined(sample_gradients_offset)
    result = textureGradOffset(image, uv, dx, dy, ivec2(1, -2));
#elif defined(sample_halves) // loose
    result = f16vec4(textureLod(image, f16vec2(uv), 0.5hf)) * f16vec4(color);
#elif defined(sample_1d) // loose
    result = texture(line, uv.x * 3);
#elif defined(sample_1d_array)
    result = textureGrad(lines, vec2(uv.x, pixel.y % 5 - 1.3), dx.x, dy.y);
#elif defined(sample_2d_array)
    result = textureLod(images, vec3(uv, pixel.x % 7 * 0.5), 1.25);
#elif defined(sample_3d) // loose
    result = texture(volume, uvw * 2);
#elif defined(sample_3d_gradients_offset)
    result = textureGradOffset(volume, uvw, vec3(0, 0, 0.5), vec3(0.125, 0, 0), ivec3(1, 0, -1));
#elif defined(sample_cube)
    result = textureLod(cube, direction, 0.5);
#elif defined(sample_cube_implicit) // loose
    result = texture(cube, vec3(uv * 0.8 - 0.4, 1), 3.0);
#elif defined(sample_cube_gradients) // loose
    result = textureGrad(cube, vec3(uv * 0.5 - 0.25, -2).zxy, vec3(0, 1.5, 0), vec3(0.1, 0, 0.2));
#elif defined(sample_cube_array)
    result = textureLod(cubes, vec4(direction, pixel.x % 4 - 0.8), 1);
#elif defined(compare_2d)
    result = vec4(texture(shadow, uvw), textureLodOffset(shadow, uvw, 0, ivec2(1, 2)), 0, 1);
#elif defined(compare_array)
    result = vec4(textureGrad(shadows, vec4(uv, pixel.x & 1, uvw.z), dx, dy));
#elif defined(compare_cube)
    result = vec4(texture(cube_shadow, vec4(direction, color.r)));
#elif defined(gather)
    result = textureGather(image, uv, 2);
#elif defined(gather_offsets)
    result = textureGatherOffset(image, uv, pixel % 5 - 2, 1);
#elif defined(gather_compare)
    result = textureGather(shadows, vec3(uv, pixel.y & 1), color.r);
#elif defined(gather_cube)
    result = textureGather(cube, vec3(1, direction.x, direction.y * 0.5), 3);
#elif defined(gather_integers)
    result = textureGather(integers, uv);
#elif defined(sample_integers)
    result = texture(integers, uv * 2);
#elif defined(address_modes)
    result = textureLod(sampler2D(formats[0], samplers[nonuniformEXT(pixel.y % 6)]), uv * 4 - 2, 0);
#elif defined(texel_formats) // loose
    result = texelFetch(formats[nonuniformEXT(pixel.y % 8)], pixel % 8, 0);

// Fetches, queries, stores and atomics.
#elif defined(fetch)
    result = texelFetch(image, pixel % 4, pixel.x % 3) + texelFetchOffset(images, ivec3(pixel % 3, 1), 1, ivec2(1, 0));
#elif defined(fetch_1d_and_3d)
    result = texelFetch(lines, pixel % 3, 1) - texelFetch(volume, ivec3(pixel % 4, ids.z & 3), 0);
#elif defined(fetch_samples)
    result = texelFetch(multisampled, pixel % 4, pixel.x / 4 & 3);
#elif defined(fetch_buffer)
    result = texelFetch(table, pixel.x + pixel.y);
#elif defined(input_attachment)
    result = subpassLoad(attachment) * color;
#elif defined(query_sizes)
    result = vec4(textureSize(images, pixel.x % 3) + textureSize(volume, 1) * 32, textureSize(table));
#elif defined(query_more_sizes)
    result = vec4(textureSize(cubes, 1).yz, textureSize(lines, 0).y, imageSize(stored_cube).x + imageSize(stored_volume).z);
#elif defined(query_counts)
    result = vec4(textureQueryLevels(image), textureSamples(multisampled), textureSize(multisampled));
#elif defined(query_lod) // loose
    result = vec4(textureQueryLod(image, uv * 8), textureQueryLod(images, uv * 0.5)) / 8;
#elif defined(load_and_store) // one_layer
    result = imageLoad(stored, pixel);
    imageStore(stored, pixel, color);
#elif defined(store_3d_and_cube) // one_layer
    result = imageLoad(stored_volume, ivec3(pixel, 0)) + imageLoad(stored_cube, ivec3(pixel, 4));
    imageStore(stored_volume, ivec3(pixel, 1), color);
    imageStore(stored_cube, ivec3(pixel, pixel.x % 4), color - 0.5);
#elif defined(store_buffer) // one_layer
    result = imageLoad(stored_table, pixel.y * 32 + pixel.x) >> 24;
    imageStore(stored_table, pixel.y * 32 + pixel.x, ids.yxzw);
#elif defined(image_atomics)
    imageAtomicAdd(counts, ivec2(pixel.x, 0), pixel.y);
    imageAtomicMax(counts, ivec2(pixel.x, 1), pixel.y << 27);
    imageAtomicMin(stored_table, pixel.x, -pixel.y << 26);
    result = color;
#elif defined(returning_atomics) // one_layer
    uint old = imageAtomicXor(counts, pixel, 0xff);
    result = vec4(old & 0xfff, imageAtomicCompSwap(counts, pixel, old ^ 0xff ^ (pixel.x & 1), 7) & 0xfff, 0, 1);
#elif defined(atomics_64_bit) // one_layer
    uint64_t old = imageAtomicAdd(wide_counts, pixel, 0x1f0000000ul);
    result = vec4(uint(old) & 0xfff, uint(old >> 52), uint(imageLoad(wide_counts, pixel).w), 1);
#elif defined(uniforms)
    result = palette[pixel.x & 7] * push[1] + push[int(palette[0].x * 4)];
#elif defined(scratch)
    float many[300];
    for (int i = 0; i < 300; i++) many[i] = color[i & 3] * i / 300;
    result = vec4(many[pixel.x * pixel.y % 300]);

// Outputs.
#elif defined(depth_test) // depth
    result = color;
#elif defined(depth_output) // depth
    result = color;
    gl_FragDepth = color.r;
#elif defined(early_tests) // depth
    if (pixel.x % 2 == 0) discard;
    atomicAdd(totals[pixel.y], 1);
    result = color;
#elif defined(blending) // blend
    result = color;
#elif defined(dual_source) // dual
    result = color;
    second = uvw.xyzx;
#elif defined(dual_source_discard) // dual loose R8G8B8A8_UNORM
    if (pixel.x % 3 == 0) discard;
    result = color;
    second = screen.xyyx;
#elif defined(target_after_a_gap)
    result = color;
    second = uvw.xyzx;
#elif defined(unorm_target) // R8G8B8A8_UNORM
    result = color * 2 - 0.5;
#elif defined(srgb_target) // B8G8R8A8_SRGB blend loose
    result = color;
#elif defined(half_target) // R16G16B16A16_SFLOAT
    result = color;
#elif defined(unorm_16_bit_target) // R16G16B16A16_UNORM
    result = color;
#elif defined(snorm_16_bit_target) // R16G16B16A16_SNORM
    result = color - 0.5;
#elif defined(two_channel_target) // R32G32_SFLOAT
    result = color;
#elif defined(red_and_alpha_target) // R32_SFLOAT blend
    result = color;
#elif defined(unsigned_target) // R32G32B32A32_UINT
    result = uvec4(ids) * 0x01020304 + pixel.x;
#elif defined(unsigned_8_bit_target) // R8G8B8A8_UINT
    result = uvec4(pixel, ids.zw);
#elif defined(signed_16_bit_target) // R16G16B16A16_SINT
    result = ids * 100;
#endif
}
