// Every test is a draw of 3 x 2 x 2 workgroups, each of which has a tile of the picture to itself.
#extension GL_EXT_mesh_shader : require

uint flat_index(uvec3 id, uvec3 count) {
    return (id.z * count.y + id.y) * count.x + id.x;
}

// `at` runs from 0 to 1 across one of 4 x 4 tiles.
vec4 in_tile(uint tile, vec2 at) {
    return vec4((vec2(tile % 4, tile / 4) + at) * 0.5 - 1, 0.5, 1);
}

vec4 in_own_tile(vec2 at) {
    return in_tile(flat_index(gl_WorkGroupID, gl_NumWorkGroups), at);
}

// A vertex of a square grid that has `side` of them in a row. No edge of the grid runs through a pixel's centre.
vec2 grid_vertex(uint index, uint side) {
    return vec2(index % side, index / side) / (side - 1) * vec2(0.9375, 0.875) + vec2(0.0234375, 0.03515625);
}

uvec3 grid_triangle(uint index, uint side) {
    uint cell = index / 2, corner = cell / (side - 1) * side + cell % (side - 1);
    return index % 2 == 0 ? uvec3(corner, corner + 1, corner + side) : uvec3(corner + side + 1, corner + side, corner + 1);
}

vec4 hue(uint seed) {
    return vec4(seed * uvec3(37, 101, 59) % 256, 255) / 255;
}

// Lavapipe crashes on an output of under 32 bits, such as the flag that culls. It gets a triangle with no area instead.
#ifdef ON_LAVAPIPE
#define CULL_IF(index, condition) if (condition) gl_PrimitiveTriangleIndicesEXT[index] = uvec3(0)
#else
#define CULL_IF(index, condition) gl_MeshPrimitivesEXT[index].gl_CullPrimitiveEXT = condition
#endif
