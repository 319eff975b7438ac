// It may store 8 and 16 bits but not compute with them, so what folds to such a constant must not become one.
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { f16vec4 halves; int16_t shorts[2]; uint8_t bytes[4]; int8_t signed_byte; int words[]; };

float twice(float x) { return 2.0 * x; }
int minus(int x) { return -x; }

void main() {
    words[0] = int(shorts[1]) + int(uint(bytes[1]) & 15u) + int(vec4(halves).y);
    if (uint(bytes[2]) == 7u) shorts[1] = int16_t(words[1] + 1);
    halves = f16vec4(vec4(twice(0.25), 1, 2, 3));
    shorts[0] = int16_t(minus(3));
    bytes[0] = uint8_t(uint(minus(-200)));
    signed_byte = int8_t(int(uint(bytes[3])));
}
