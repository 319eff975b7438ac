#version 460
// All of GLSL.std.450 that works on floats, on operands that lie well within each function's domain.
layout(local_size_x = 64) in;
struct Record { uvec4 seed; vec4 results[18]; uvec4 packed; };
layout(binding = 0) buffer Data { Record records[]; };

void main() {
    uint id = gl_GlobalInvocationID.x, next = 0;
#define PUT(value) records[id].results[next++] = vec4(value)
    uvec4 seed = records[id].seed;
    vec4 x = (vec4(seed & 63) + 8.25) / 80, y = (vec4(seed >> 6 & 63) + 0.5) / 8 - 4, whole;
    ivec4 exponent;
    PUT(round(y) + roundEven(y * 8) + trunc(y) + floor(y) + ceil(y) + fract(y) + sign(y) + abs(y));
    PUT(radians(y) + degrees(x) + sin(y) + cos(y) + tan(x));
    PUT(16 + asin(x) + 2 * acos(x) + atan(y) + atan(y, x - 1));
    PUT(sinh(y) + cosh(y) + tanh(y) + asinh(y) + acosh(x + 1) + atanh(x));
    PUT(pow(x, y) + exp(y) + log(x) + exp2(y) + log2(x) + sqrt(x) + inversesqrt(x));
    PUT(modf(y, whole) * 8 + whole + mod(y, 0.75));
    PUT(frexp(y, exponent) + vec4(exponent) + ldexp(x, ivec4(seed & 7) - 3));
    PUT(min(x, y) + max(x, y.wzyx) + clamp(y, -x, x) + mix(x, y, x) + step(x, y) + smoothstep(-x, x, y) + fma(x, y, x));
    PUT(vec4(length(y), distance(x, y), dot(x, y), length(y.x)));
    PUT(normalize(y) + vec4(cross(x.xyz, y.xyz), 0) + faceforward(x, y, x) + reflect(y, normalize(x)));
    PUT(refract(normalize(y), normalize(x), 0.75));

    mat4 m = outerProduct(x, y) / 8 + mat4(4);
    PUT(vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), 0));
    PUT(inverse(m) * y + vec4(x.xyz * inverse(mat3(m)), 0) + vec4(inverse(mat2(m))));
    PUT((mat2x4(m) * transpose(mat2x4(m)) + matrixCompMult(m, m))[2]);

    precise vec4 exact = x * y + x.yzwx;
    PUT(mix(exact, -exact, isnan(y)) + vec4(isinf(y)) + float(any(lessThan(x, y))) + float(all(notEqual(x, y))));
    PUT(unpackUnorm4x8(seed.x) + unpackSnorm4x8(seed.y));
    PUT(vec4(unpackUnorm2x16(seed.z), unpackSnorm2x16(seed.w)));
    PUT(vec4(unpackHalf2x16(seed.x & 0x3fff3fff | 0x04000400), ivec2(y.xy)));
    records[id].packed = uvec4(packUnorm4x8(x) ^ packSnorm4x8(y), packUnorm2x16(y.xy), packSnorm2x16(y.zw), packHalf2x16(y.xy));
}
