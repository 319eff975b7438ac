#version 460
// Every home that a variable can have: registers, private memory, a constant table and cleared workgroup memory.
#extension GL_EXT_null_initializer : require
layout(local_size_x = 32) in;
struct Item { uvec3 key; uint weights[3]; };
layout(binding = 0) buffer Data { uvec4 words[]; };
layout(binding = 1, std140) uniform Items { Item items[2]; };

const uint PRIMES[6] = { 2, 3, 5, 7, 11, 13 };
const uvec2 PAIRS[2][3] = { { uvec2(1, 2), uvec2(3, 4), uvec2(5, 6) }, { uvec2(7, 8), uvec2(9, 10), uvec2(11, 12) } };
uint history[4] = { 9, 8, 7, 6 };
shared uint counts[100] = {};
shared uvec2 total = {};

void bump(inout uint values[5], uint at, out uint old) {
    old = values[at];
    values[at] += PRIMES[at];
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 seed = words[id], lanes = seed;
    lanes[seed.x & 3] = lanes[seed.y & 3] + 1;

    mat3 grid = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9);
    grid[seed.x % 3][seed.y % 3] = 20;
    grid[seed.z % 3] += vec3(1, 2, 3);

    uint values[5] = { seed.x, 1, 2, 3, seed.w }, old, large[300] = {};
    for (uint i = 0; i < 3; i++) bump(values, seed[i] % 5, old);
    large[seed.x % 300] = 5;
    history[seed.w & 3] += old;

    Item item = items[seed.z & 1];
    item.weights[seed.w % 3] = item.key.y;

    atomicAdd(counts[seed.x % 100], 1);
    atomicAdd(total.y, 2);
    barrier();
    lanes += uvec4(grid[seed.w % 3] + grid[1], counts[seed.y % 100] + total.x + total.y);
    lanes.xy += PAIRS[seed.x & 1][seed.y % 3] + large[seed.y % 300] + large[seed.x % 300];
    words[id] = lanes + uvec4(values[seed.w % 5], history[seed.x & 3], item.weights[seed.x % 3], item.weights[0]);
}
