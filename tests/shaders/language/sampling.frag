#version 460
// Each dimension of sampled image, with every way to sample, compare, gather, fetch and query.
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler1DArray lines;
layout(binding = 2) uniform texture2D plane;
layout(binding = 3) uniform sampler filtering;
layout(binding = 4) uniform isampler2DArray planes;
layout(binding = 5) uniform sampler3D volume;
layout(binding = 6) uniform samplerCube cube;
layout(binding = 7) uniform samplerCubeArray cubes;
layout(binding = 8) uniform sampler2DShadow depth;
layout(binding = 9) uniform sampler2DArrayShadow depths;
layout(binding = 10) uniform samplerCubeArrayShadow depthCubes;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 sampled;
layout(location = 1) out vec4 compared;
layout(location = 2) out vec4 gathered;
layout(location = 3) out ivec4 queried;

vec4 blur(texture2D image, sampler how, vec2 at) {
    return textureOffset(sampler2D(image, how), at, ivec2(-2, 1)) + textureProj(sampler2D(image, how), vec3(at, 2), 0.5);
}

void main() {
    const ivec2 offsets[4] = { ivec2(0, 0), ivec2(-3, 1), ivec2(2, 2), ivec2(1, -1) };
    ivec2 pixel = ivec2(gl_FragCoord.xy) & 1;
    int last = textureQueryLevels(volume) - 1;
    sampled = texture(line, p.x) + textureLod(lines, p.xy, 1) + blur(plane, filtering, p.xy) + texture(cube, p.xyz)
        + textureGrad(volume, p.xyz, p.yzw / 8, p.zwx / 8) + textureLod(cubes, p, 0) + textureProjLod(volume, vec4(p.xyz, 4), 0)
        + textureGrad(cube, p.xyz, vec3(0.01), vec3(0.02)) + texelFetch(volume, ivec3(0), last) + texelFetch(line, pixel.x, 0);
    compared = vec4(texture(depth, p.xyz), textureProjLodOffset(depth, vec4(p.xyz, 2), 0, ivec2(1)),
        textureGrad(depths, p, p.xy / 8, p.zw / 8), texture(depthCubes, p, p.x));
    gathered = textureGather(sampler2D(plane, filtering), p.xy, 2) + textureGatherOffset(depth, p.xy, p.z, pixel)
        + textureGatherOffsets(sampler2D(plane, filtering), p.zw, offsets, 1) + textureGather(cubes, p)
        + textureQueryLod(sampler2D(plane, filtering), p.xy).x;
    queried = texelFetchOffset(planes, ivec3(pixel, 1), 0, ivec2(1, 0)) + textureSize(cubes, 0).xyzz
        + ivec4(textureSize(lines, 0), last, textureSize(volume, last).z);
}
