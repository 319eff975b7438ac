#version 460
// Matrices in both orders, the three block layouts, whole-struct copies between them, and runtime array lengths.
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
struct Frame { mat3x2 basis; vec3 origin; float weights[2]; };
layout(binding = 0, std140, row_major) uniform Rows { Frame frames[2]; mat4 transform; };
layout(binding = 1, std430) buffer Columns { uint pick; Frame copies[]; };
layout(binding = 2, scalar, row_major) buffer Turned { mat2x4 turned[]; };
layout(binding = 3) writeonly buffer Results { vec4 results[]; };
layout(push_constant) uniform Push { layout(offset = 16) vec4 corners[2]; };

void main() {
    uint id = gl_GlobalInvocationID.x, choice = pick + id;
    copies[id] = frames[choice & 1];
    copies[id].basis[choice % 3][choice & 1] = transform[choice & 3][id & 3];
    turned[id][choice & 1] = transform[id & 3];
    turned[id][1 - (choice & 1)].z = corners[choice & 1][id & 3];
    results[id] = vec4(copies[id].basis[1], copies.length(), turned.length());
}
