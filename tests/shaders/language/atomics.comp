#version 460
// Atomics of every kind on buffers, workgroup memory and images, arranged so that their order does not matter.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Totals { uint words[7]; int signedWords[2]; float floats[2]; uint64_t wide[2]; int64_t signedWide; };
layout(binding = 1) coherent buffer Own { uvec4 own[]; };
layout(binding = 2, r32i) uniform iimage2D counts;
layout(binding = 3, r32ui) uniform uimageBuffer cells;
shared uint sharedWord;
shared uint64_t sharedWide;
shared float sharedFloat;

void main() {
    uint id = gl_GlobalInvocationID.x, x = own[id].x;
    if (gl_LocalInvocationIndex == 0) { sharedWord = 0; sharedWide = 0; sharedFloat = 0; }
    barrier();
    atomicAdd(words[0], x); atomicMin(words[1], x); atomicMax(words[2], x);
    atomicAnd(words[3], ~(1u << (x & 31))); atomicOr(words[4], x & 0x101); atomicXor(words[5], x);
    atomicMin(signedWords[0], int(x)); atomicMax(signedWords[1], int(x));
    atomicMin(floats[0], float(x & 255)); atomicMax(floats[1], float(x & 255));
    atomicAdd(wide[0], uint64_t(x) << 16); atomicMax(wide[1], uint64_t(x) << 24); atomicMin(signedWide, -int64_t(x));
    own[id].x = atomicExchange(own[id].y, x) + atomicCompSwap(own[id].z, own[id].z & ~1u, 7);
    atomicAdd(sharedWord, x); atomicAdd(sharedWide, uint64_t(x) << 8); atomicAdd(sharedFloat, float(x & 15));
    imageAtomicMin(counts, ivec2(x & 3, x >> 2 & 3), -int(x & 255));
    imageAtomicAdd(cells, int(x & 7), 3u);
    memoryBarrierBuffer(); memoryBarrierImage(); groupMemoryBarrier();
    barrier();
    own[id].w = sharedWord + uint(sharedWide >> 20) + uint(sharedFloat);
}
