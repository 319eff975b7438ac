#version 460
// Loads, stores and sizes of each dimension of storage image, and of texel buffers.
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, r32f) uniform image1D line;
layout(binding = 1, rg32ui) uniform uimage1DArray lines;
layout(binding = 2, rgba8) uniform image2D plane;
layout(binding = 3, rgba16i) uniform iimage2DArray planes;
layout(binding = 4, rgba16f) uniform image3D volume;
layout(binding = 5, rgba32f) uniform imageCube cube;
layout(binding = 6, r32ui) uniform uimageCubeArray cubes;
layout(binding = 7, rgba32i) uniform iimageBuffer texels;
layout(binding = 8) uniform samplerBuffer table;
layout(binding = 9) writeonly uniform image2D unformatted;

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    ivec2 at = ivec2(gl_LocalInvocationID);
    int index = int(gl_LocalInvocationIndex);
    if (at.y == 0) imageStore(line, at.x, imageLoad(line, at.x) + imageSize(line));
    imageStore(lines, at, imageLoad(lines, at).yxzw + imageSize(lines).xyxy);
    imageStore(plane, at, imageLoad(plane, at).wzyx);
    imageStore(planes, ivec3(at, 1), imageLoad(planes, ivec3(at, 0)) / 2 - imageSize(planes).xyzz);
    imageStore(volume, ivec3(at, 1), imageLoad(volume, ivec3(at, 0)));
    imageStore(cube, ivec3(at, 5), imageLoad(cube, ivec3(at, 2)) + vec4(imageSize(cube), imageSize(volume).yz));
    imageStore(cubes, ivec3(at, 7), imageLoad(cubes, ivec3(at, 3)) + imageSize(cubes).z);
    imageStore(texels, index, imageLoad(texels, index) + imageSize(texels) + textureSize(table));
    imageStore(unformatted, at, texelFetch(table, index));
}
