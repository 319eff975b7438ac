#version 460
// Integers of every width, the operations with two results, bit fields and dot products.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
layout(local_size_x = 64) in;
struct Record { uvec4 a, b, results[6]; u64vec2 wide; i64vec2 signedWide; u16vec4 shorts; i8vec4 bytes; uint8_t byte; };
layout(binding = 0) buffer Data { Record records[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 a = records[id].a, b = records[id].b;
    uvec2 carry, borrow, high, low;
    ivec2 signedHigh, signedLow;
    records[id].results[0] = uvec4(uaddCarry(a.xy, b.xy, carry), usubBorrow(a.zw, b.zw, borrow));
    umulExtended(a.xy, b.xy, high, low);
    imulExtended(ivec2(a.zw), ivec2(b.zw), signedHigh, signedLow);
    records[id].results[1] = uvec4(carry + 2 * borrow + low, high ^ uvec2(signedHigh + signedLow));

    int offset = int(a.x & 15), count = int(b.x % 17);
    records[id].results[2] = bitfieldInsert(a, b, offset, count) + bitfieldExtract(b, offset, count)
        + uvec4(bitfieldExtract(ivec4(a), offset, count)) + bitfieldReverse(a);
    records[id].results[3] = uvec4(bitCount(a) + 64 * findLSB(b) + 4096 * findMSB(a) + 262144 * findMSB(ivec4(b)));
    records[id].results[4] = uvec4(clamp(ivec4(a), -9, 900) + sign(ivec4(b)) + abs(ivec4(a))) + clamp(b, 3u, 1u << 20);

    i8vec4 bytes = unpack8(int(a.x));
    records[id].results[5] = uvec4(
        dotPacked4x8EXT(a.x, b.x) + uint(dotPacked4x8EXT(int(a.y), b.y)),
        dotPacked4x8AccSatEXT(int(a.z), int(b.z), int(b.w)) + dotEXT(bytes, unpack8(int(b.x))),
        dotAccSatEXT(u16vec2(a.xy & 255), u16vec2(b.xy & 255), a.w),
        dotAccSatEXT(ivec3(a.xyz) >> 20, ivec3(b.xyz) >> 20, int(b.w)));

    u64vec2 wide = u64vec2(pack64(a.xy), pack64(b.xy));
    i64vec2 signedWide = i64vec2(wide.yx);
    records[id].wide = wide * wide.yx + wide / (uint64_t(b.z) | 1) + wide % (wide.yx | 1) + (wide << (a.zw & 63));
    records[id].signedWide = (signedWide >> uint8_t(b.w & 63)) + min(signedWide, -signedWide.yx) + signedWide / 1000;
    u16vec4 shorts = u16vec4(a);
    records[id].shorts = shorts * u16vec4(b) + (shorts >> 3us) + shorts / (u16vec4(b) | 1us) + u16vec4(i16vec4(bytes));
    records[id].bytes = max(bytes, i8vec4(b)) - (bytes >> int8_t(2)) * bytes.wzyx;
    records[id].byte = uint8_t(pack16(u8vec2(a.xy)) >> 4);
}
