#version 450
// A 16-bit value times a 32-bit constant is one mixed-precision instruction, whose listing must still assemble.
#extension GL_EXT_shader_16bit_storage : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Halves { float16_t halves[]; };
layout(binding = 1) writeonly buffer Results { float results[]; };

void main() {
    results[gl_GlobalInvocationID.x] = float(halves[gl_GlobalInvocationID.x]) * 0.70710678;
}
