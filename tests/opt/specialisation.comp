// Open constants as lengths, sizes and vectors, with signs that differ, and workgroup memory that starts as zeros.
#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x_id = 0, local_size_x = 4) in;
layout(constant_id = 1) const int TAPS = 3;
layout(constant_id = 2) const bool NEGATE = false;
layout(constant_id = 3) const float GAIN = 1.5;
layout(constant_id = 4) const uint UNUSED = 9;
const ivec2 SPAN = ivec2(-TAPS, TAPS) * 2;
struct Sample { int weight; float value; };
layout(set = 0, binding = 0) buffer Data { Sample kept; Sample samples[]; };
layout(set = 0, binding = 1) uniform Unused { float unused; };
shared int totals[gl_WorkGroupSize.x * 2] = {};

void main() {
    Sample window[2 * TAPS + 1];
    for (int tap = 0; tap < window.length(); tap++) window[tap] = samples[gl_GlobalInvocationID.x + tap];
    Sample best = kept;
    for (int tap = 0; tap < window.length(); tap++)
        if (window[tap].weight > best.weight + SPAN.x) best = window[tap];
    atomicAdd(totals[gl_LocalInvocationIndex / 2], best.weight / TAPS);
    barrier();
    samples[gl_GlobalInvocationID.x] = Sample(totals[0] * SPAN.y, NEGATE ? -best.value : best.value * GAIN);
}
