#version 460
// Specialisation constants of each type, in expressions, array lengths and the workgroup size.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0, local_size_x = 16, local_size_y = 2) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FLIP = true;
layout(constant_id = 3) const float SCALE = 1.5;
layout(constant_id = 4) const uint64_t WIDE = 0x100000007ul;
layout(constant_id = 5) const int16_t NARROW = -5s;
layout(constant_id = 6) const double PRECISE = 0.25lf;
layout(binding = 0) buffer Data { ivec4 words[]; };

const int LENGTH = (COUNT << 1) + (FLIP ? -COUNT / 2 : COUNT % 2);
const ivec3 STEPS = ivec3(COUNT, 2, ~COUNT).zyx * 3;
const bool SAME = FLIP && COUNT >= 3 || !FLIP;
shared int partial[gl_WorkGroupSize.x * gl_WorkGroupSize.y];

void main() {
    uint local = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * partial.length() + local;
    int values[LENGTH];
    for (int i = 0; i < LENGTH; i++) values[i] = words[id][i & 3] + STEPS[i % 3];
    partial[local] = values[local % LENGTH];
    barrier();
    words[id] = ivec4(partial[local ^ 1], SAME ? int(NARROW) : 1, int(WIDE) + int(WIDE >> 32), SCALE * 4 + float(PRECISE * 8));
}
