#version 460
// 16- and 64-bit floats: storage, arithmetic, the library and conversions.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
struct Record { uvec4 seed; dvec4 doubles[5]; f16vec4 halves[3]; i64vec2 wide; vec4 floats; };
layout(binding = 0) buffer Data { Record records[]; };
layout(push_constant) uniform Push { float16_t scale; uint8_t shift; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 seed = records[id].seed;
    dvec4 x = (dvec4(seed & 255) + 1) / 16, y = dvec4(ivec4(seed >> 8 & 255) - 128) / 32 + 1.0lf / 64, whole;
    ivec4 exponent;
    records[id].doubles[0] = x / y + sqrt(x) + inversesqrt(x) + fma(x, y, x) + mod(y, 0.75lf);
    records[id].doubles[1] = floor(y) + ceil(y) + trunc(y) + roundEven(y) + fract(y) + sign(y) + modf(y, whole) + whole;
    records[id].doubles[2] = frexp(y, exponent) + ldexp(x, exponent) + clamp(y, -x, x) + mix(x, y, 0.25lf) + step(x, y);
    records[id].doubles[3] = normalize(y) + dvec4(inverse(dmat2(x) + dmat2(40)) * y.xy, length(x), dot(x, y));
    records[id].doubles[4] = dvec4(packDouble2x32(unpackDouble2x32(x.x) + uvec2(0, 1)), int64_t(seed.x) << 20, seed.y, int(seed.z));
    records[id].wide = i64vec2(y.xy * 1e10lf) + i64vec2(u64vec2(x.zw)) + int(y.z) + uint(x.w);

    f16vec4 h = f16vec4(x), k = f16vec4(i16vec4(seed & 15) - 8s);
    records[id].halves[0] = h * k + max(h, k) - abs(k) + floor(h);
    records[id].halves[1] = sqrt(h) + exp2(k / 4.0hf) + sin(k / 8.0hf) + f16vec4(lessThan(h, k));
    records[id].halves[2] = f16vec4(unpackFloat2x16(packFloat2x16(h.xy) ^ 0x8000), scale, shift);
    records[id].floats = vec4(h) + vec4(y) + vec4(u16vec4(h)) + vec4(i8vec4(k));
}
