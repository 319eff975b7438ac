#version 460
// Compute shaders whose results do not depend on the device. Each `defined(name)` is one; `loose` widens the
// tolerance of its floats. A case runs twice: on inputs that differ between lanes, then on uniform ones.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 128) in;

// The integers include edge values. The floats lie between -8 and 8.
struct Inputs { uvec4 u, v, w; vec4 x, y, z; };
layout(binding = 0) readonly buffer In { Inputs inputs[]; };
layout(binding = 0) readonly buffer Bytes { int8_t bytes[]; };
layout(binding = 0) readonly buffer Shorts { uint16_t shorts[]; };
layout(binding = 1) buffer Integers { uvec4 integers[]; };
layout(binding = 1) buffer IntegerBytes { uint8_t integerBytes[]; };
layout(binding = 1) buffer IntegerShorts { uint16_t integerShorts[]; };
layout(binding = 2) writeonly buffer Floats { vec4 floats[]; };
layout(binding = 3) buffer Totals { uint totals[8]; int signedTotals[4]; uint64_t wideTotals[4]; };
layout(binding = 4) uniform Table { uvec4 table[64]; };
layout(push_constant) uniform Push { uvec4 pushed[4]; };

shared uint words[256];
shared int signedWords[8];
shared uint64_t wideWords[8];
shared vec4 vectors[128];
shared uint8_t sharedBytes[128];
shared int16_t sharedShorts[128];

const uint SLOTS = 32;
uint slot = gl_GlobalInvocationID.x * SLOTS;
uint me = gl_LocalInvocationIndex;
uint lane = gl_SubgroupInvocationID;

void put(uvec4 value) { integers[slot++] = value; }
void put(ivec4 value) { put(uvec4(value)); }
void put(bvec4 value) { put(uvec4(value)); }
void put(u16vec4 value) { put(uvec4(value)); }
void put(i16vec4 value) { put(ivec4(value)); }
void put(u8vec4 value) { put(uvec4(value)); }
void put(i8vec4 value) { put(ivec4(value)); }
void put(uint a, uint b, uint c, uint d) { put(uvec4(a, b, c, d)); }
void put(u64vec2 value) { put(uvec4(unpack32(value.x), unpack32(value.y))); }
void put(i64vec2 value) { put(u64vec2(value)); }
void put(vec4 value) { floats[slot++] = value; }
void put(f16vec4 value) { put(vec4(value)); }
void put(dvec2 value) { put(vec4(value, value - dvec2(vec2(value)))); }
void putBits(vec4 value) { put(floatBitsToUint(value)); }
void putBits(dvec2 value) { put(doubleBitsToUint64(value)); }

void run(uvec4 u, uvec4 v, uvec4 w, vec4 x, vec4 y, vec4 z) {
    ivec4 i = ivec4(u), j = ivec4(v), k = ivec4(w);
    u16vec4 su = u16vec4(u), sv = u16vec4(v >> 16);
    i16vec4 si = i16vec4(su), sj = i16vec4(sv);
    u8vec4 bu = unpack8(u.x), bv = unpack8(v.x);
    u64vec2 lu = u64vec2(pack64(u.xy), pack64(u.zw)), lv = u64vec2(pack64(v.xy), pack64(v.zw));
    i64vec2 li = i64vec2(lu), lj = i64vec2(lv);
    // Eighths, so that 16-bit sums and products are exact.
    f16vec4 hx = f16vec4(floor(x * 4.0) / 8.0), hy = f16vec4(floor(y * 4.0) / 8.0);
    dvec2 dx = dvec2(x.xy) + dvec2(x.zw) / 1048576.0, dy = dvec2(y.xy);
    vec4 positive = abs(x) + 0.125;
    uvec4 carry, low;
#if defined(add_subtract)
    put(u + v); put(u - v); put(u + v + w); put(-i); put(abs(i)); put(sign(i));
    put((u << 3) + v); put((u + v) << 2); put((u ^ v) + w);
#elif defined(carries)
    put(uaddCarry(u, v, carry)); put(carry); put(usubBorrow(u, v, carry)); put(carry);
    put(u + uvec4(lessThan(v, w))); put(u - uvec4(equal(v & 1, w & 1)));
#elif defined(saturating)
    put(min(u, ~v) + v); put(max(u, v) - v); put(max(u, v) - min(u, v));
#elif defined(multiply)
    put(u * v); put(u * v + w); put(u * 40); put((u & 0xffffff) * (v >> 8)); put((i >> 8) * (j >> 8) + k);
    put((u & 0xffff) * (v >> 16) + w);
#elif defined(multiply_high)
    ivec4 high, bottom;
    umulExtended(u, v, carry, low); put(carry); put(low); imulExtended(i, j, high, bottom); put(high);
#elif defined(divide)
    put(u / max(v >> (w & 31), 1)); put(u % max(v >> (w & 31), 1)); put((i >> 1) / (j >> (w & 31) | 1));
#elif defined(divide_by_constants)
    put(u / 7); put(u % 10); put(i / 3); put(i / -16); put(u / 0x80000001u);
#elif defined(logic)
    put(u & v | w); put(u | v | w); put(u ^ v ^ w); put(~(u ^ v)); put(u & ~v); put(u | ~v); put(u & v | ~u & w);
    put(~(u & v)); put(u << 5 | v);
#elif defined(shifts)
    put(u << (v & 31)); put(u >> (v & 31)); put(i >> (v & 31)); put(u << 7 | u >> 25); put(u >> 8 | v << 24);
#elif defined(bit_fields)
    int start = j.x & 15, width = k.x & 15;
    put(bitfieldExtract(u, start, width)); put(bitfieldExtract(i, start, width));
    put(bitfieldInsert(u, v, start, width)); put(bitfieldExtract(i, 8, 8)); put(bitfieldExtract(u, 16, 16));
#elif defined(bit_searches)
    put(bitCount(u) + j); put(findLSB(u)); put(findMSB(u >> (v & 31))); put(findMSB(i >> (v & 31)));
    put(bitfieldReverse(u));
#elif defined(integer_order)
    put(min(u, v)); put(max(i, j)); put(min(min(i, j), k)); put(max(max(u, v), w)); put(clamp(i, -9, 1000));
    put(min(max(u, v), w)); put(max(min(i, j), k));
#elif defined(integer_comparisons)
    put(lessThan(u, v)); put(lessThan(i, j)); put(greaterThanEqual(u, v)); put(equal(u & 3, v & 3));
    put(mix(u, v, lessThanEqual(j, k))); put(notEqual(u & uvec4(1) << (v & 31), uvec4(0)));
#elif defined(booleans)
    bool a = u.x < v.x, b = x.x > y.x, c = (w.x & 1) == 0;
    put(bvec4(a && b, a || c, a != b, a ? b : c)); put(bvec4(any(lessThan(x, y)), all(lessThan(u, v)), !a, b == c));
#elif defined(sub_dword_operands)
    put((u & 0xff) + (v >> 24)); put((u >> 16) ^ (v >> 8 & 0xff)); put(vec4(u >> 16 & 0xff));
    put(vec4(i << 24 >> 24)); put(u << 16 | v & 0xffff); put(max(i >> 16, j << 16 >> 16));
#elif defined(arithmetic_8)
    put(bu + bv); put(bu * bv); put(bu >> (bv & uint8_t(7))); put(min(i8vec4(bu), i8vec4(bv)));
    put(bu / (bv | uint8_t(1))); put(lessThan(i8vec4(bu), i8vec4(bv))); put(uvec4(pack32(bu.wzxy - bv)));
#elif defined(arithmetic_16)
    put(su + sv); put(su - sv); put(su * sv + su); put(si * sj); put(abs(si)); put(sign(si)); put(su / (sv | 1us));
#elif defined(shifts_16)
    put(su << (sv & 15us)); put(su >> (sv & 15us)); put(si >> (sv & 15us)); put(su & sv | ~su.yzwx);
#elif defined(order_16)
    put(min(su, sv)); put(max(si, sj)); put(clamp(si, -5s, 300s)); put(lessThan(si, sj)); put(lessThan(su, sv));
    put(mix(su, sv, lessThan(x, y)));
#elif defined(packed_16)
    u16vec2 a = unpack16(u.x), b = unpack16(v.x);
    put(pack32(a + b.yx), pack32(a * b + uint16_t(3)), pack32(max(a.yy, b)), pack32(a - u16vec2(1, 2)));
    put(pack32(a << 3us), pack32(i16vec2(a) >> i16vec2(1, 9)), pack32(min(i16vec2(a), -1s)), pack32(a + 0x3c00us));
#elif defined(arithmetic_64)
    put(lu + lv); put(lu - lv); put(lu * lv); put(-li); put(abs(li)); put(u64vec2(u.xy) * u64vec2(v.xy) + lv);
    put(i64vec2(i.xy) * i64vec2(j.xy));
#elif defined(divide_64)
    put(lu / (lv >> (w.xy & 63) | 1ul)); put(lu % (lv >> 20 | 1ul)); put(li / 1000l);
#elif defined(shifts_64)
    put(lu << (w.xy & 63)); put(lu >> (w.xy & 63)); put(li >> (w.xy & 63)); put(lu & lv ^ ~lu.yx);
#elif defined(order_64)
    put(min(lu, lv)); put(max(li, lj)); put(bvec4(lessThan(lu, lv), greaterThan(li, lj)));
    put(bvec4(equal(lu & 3ul, lv & 3ul), notEqual(li, i64vec2(0))));
#elif defined(float_arithmetic)
    put(x + y); put(x - y); put(x * y); put(fma(x, y, z)); put(x * 3.7 + y); put(x * y + 1.25); put(x / positive.yzwx);
#elif defined(exact_float_arithmetic)
    precise vec4 sum = x + y, product = x * y, both = product + z;
    putBits(sum); putBits(product); putBits(both);
#elif defined(float_modifiers)
    put(-abs(x) * y); put((x + y) * 2.0); put(x * y * 0.5); put((x - z) * 4.0); put(clamp(x * y, 0.0, 1.0));
    put(mix(-x, abs(y), lessThan(z, x)));
#elif defined(float_order)
    put(min(x, y)); put(max(max(x, y), z)); put(clamp(x, -1.5, 2.0)); put(min(max(x, y), z)); put(sign(x));
    put(step(x, y));
#elif defined(float_comparisons)
    vec4 any = uintBitsToFloat(u | 0x00800000);
    put(lessThan(x, y)); put(greaterThanEqual(floor(x), floor(y))); put(notEqual(floor(x), floor(y)));
    put(isnan(any)); put(isinf(any));
#elif defined(float_rounding)
    vec4 halves = floor(x * 2.0) * 0.5, whole;
    put(floor(x)); put(ceil(x)); put(trunc(x)); put(roundEven(halves)); put(fract(x)); put(modf(y, whole)); put(whole);
#elif defined(exponents)
    ivec4 exponent;
    putBits(frexp(x, exponent)); put(exponent); putBits(ldexp(x, j >> 27));
#elif defined(roots)
    put(sqrt(positive)); put(inversesqrt(positive)); put(1.0 / positive); put(normalize(positive));
    put(vec4(length(x)));
#elif defined(logarithms) // loose
    put(exp2(x)); put(exp(x)); put(log2(positive)); put(log(positive)); put(pow(positive, y * 0.25));
#elif defined(trigonometry) // loose
    put(sin(x)); put(cos(x)); put(tan(x / 8.0)); put(atan(x, positive)); put(asin(x / 8.0)); put(tanh(x));
#elif defined(geometry) // loose
    put(vec4(cross(x.xyz, y.xyz), dot(x, y))); put(reflect(x, normalize(y))); put(smoothstep(-4.0, 4.0, x));
    put(mix(x, y, z));
#elif defined(matrices) // loose
    mat4 m = mat4(x, y, z, x.wzyx) / 4.0;
    put(m * y); put(z * m); put((m * transpose(m))[w.x & 3]); put(vec4(determinant(mat3(m))));
#elif defined(conversions)
    putBits(vec4(u)); putBits(vec4(i)); put(ivec4(x * 1e6)); put(uvec4(positive * 5e8)); put(vec4(lessThan(x, y)));
    put(ivec4(floor(x)));
#elif defined(conversions_64)
    put(vec4(lu, li)); put(i64vec2(x.xy * 1e12)); putBits(dvec2(i.xy)); putBits(dvec2(u.xy));
    put(ivec4(dx * 1e8, uvec2(abs(dy))));
    put(vec4(dx, dvec2(li)));
#elif defined(conversions_16)
    put(f16vec4(si >> 6s)); put(f16vec4(su >> 6us)); put(i16vec4(hx * 8.0hf)); put(u16vec4(abs(hx))); put(i8vec4(x));
    put(vec4(bu)); put(vec4(si));
#elif defined(packing)
    vec4 coarse = vec4(hx) / 3.0 + 0.001;
    put(packUnorm4x8(coarse), packSnorm4x8(coarse), packUnorm2x16(vec2(hx.xy) / 3.1), packHalf2x16(vec2(hx.xy)));
    put(unpackUnorm4x8(u.x)); put(unpackSnorm4x8(u.y)); put(vec4(unpackUnorm2x16(u.z), unpackSnorm2x16(u.w)));
    put(vec4(unpackHalf2x16(u.x & 0xbfffbfff | 0x04000400), 0.0, 0.0));
#elif defined(half_arithmetic)
    put(hx + hy); put(hx - hy.yxwz); put(hx * hy); put(fma(hx, hy, hx.wzyx)); put(-abs(hx) * 2.0hf);
    put(clamp(hx * hy, 0.0hf, 1.0hf));
#elif defined(half_order)
    put(min(hx, hy)); put(max(max(hx, hy), hx.yzwx)); put(lessThan(hx, hy)); put(sign(hx)); put(floor(hx));
    put(fract(hx));
    put(mix(hx, hy, lessThan(u, v)));
#elif defined(half_functions) // loose
    f16vec4 above = abs(hx) + 1.0hf;
    put(sqrt(above)); put(inversesqrt(above)); put(hy / above); put(exp2(hx)); put(log2(above)); put(sin(hx * 0.25hf));
#elif defined(mixed_precision) // loose
    put(vec4(hx) * y + z); put(vec4(hx) + vec4(hy)); put(f16vec4(x * y + vec4(hx))); put(f16vec4(x));
#elif defined(doubles)
    putBits(dx + dy); putBits(dx * dy); put(fma(dx, dy, -dx)); putBits(min(dx, dy)); putBits(floor(dx));
    putBits(fract(dx));
    put(bvec4(lessThan(dx, dy), equal(trunc(dx), ceil(dy)))); put(roundEven(dx)); putBits(sign(dx));
#elif defined(double_functions)
    ivec2 exponent;
    put(vec4(dx / (abs(dy) + 1.0), sqrt(abs(dx)))); put(vec4(inversesqrt(abs(dx) + 1.0), frexp(dx, exponent)));
    put(exponent.xyxy);
#elif defined(branches)
    uvec4 r = u;
    if (x.x > 0.0) { r += v; if (y.x > 0.0) put(r * 3); else put(w); } else if (z.x > 2.0) { put(r ^ w); r = v; }
    else slot++;
    put(r);
#elif defined(switches)
    uint r = 1;
    switch (u.x % 7) { case 0: r += v.x; case 1: r *= 3; break; case 4: r = w.x; case 5: r ^= v.y; default: r += 9; }
    put(r, 0, 0, 0);
#elif defined(loops)
    uint r = 0, n = 0;
    for (; n < (u.x & 15); n++) { if ((v.x >> n & 1) == 1) continue; r = r * 31 + w[n & 3]; if (r % 11 == 0) break; }
    put(r, n, 0, 0);
#elif defined(nested_loops)
    uint r = v.x;
    for (uint a = 0; a < (u.x & 7); a++) { for (uint b = a; b < (u.y & 7); b++) { r += a * b; if (r % 13 == 0) {
        put(r, a, b, 1); return; } } }
    put(r, 0, 0, 2);
#elif defined(small_array)
    uint a[6] = uint[](u.x, u.y, u.z, v.x, v.y, v.z);
    a[w.x % 6] += 5; put(a[w.y % 6], a[w.z % 6], a[0], a[5]);
#elif defined(scratch_array)
    uvec4 a[80];
    [[dont_unroll]] for (uint n = 0; n < 80; n++) a[n] = u * n + v;
    a[w.x % 80].y = 7; put(a[w.y % 80]); put(a[w.x % 80]);
#elif defined(scratch_bytes)
    uint8_t a[300]; int16_t b[300];
    [[dont_unroll]] for (uint n = 0; n < 300; n++) { a[n] = uint8_t(u.x * n >> 3); b[n] = int16_t(v.x * n); }
    put(a[w.x % 300], uint(b[w.y % 300]), a[w.z % 300], uint(b[299]));
#elif defined(constant_table)
    const uint primes[40] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71,
        73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 1000003);
    put(primes[u.x % 40], primes[u.y % 40], primes[u.z % 40], primes[u.w % 40]);
#elif defined(register_pressure)
    uvec4 a[72];
    [[unroll]] for (uint n = 0; n < 72; n++) a[n] = inputs[(u.x + n) & 255].v;
    [[dont_unroll]] for (uint pass = 0; pass <= (w.x & 1); pass++) {
        [[unroll]] for (uint n = 0; n < 72; n++) a[n] += a[(n + 29) % 72].yzwx; }
    [[unroll]] for (uint n = 1; n < 72; n++) a[0] = a[0] * 3 ^ a[n];
    put(a[0]);
#elif defined(narrow_loads)
    put(ivec4(bytes[u.x & 4095], bytes[(u.y & 4095) + 1], shorts[u.z & 2047], shorts[u.w & 2047]));
    put(uvec4(pack32(u16vec2(shorts[v.x & 2047], shorts[v.y & 2047]))));
#elif defined(narrow_stores)
    integerBytes[16 * slot + (u.x & 3)] = bu.z; integerBytes[16 * slot + 5] = uint8_t(v.x >> 16);
    integerShorts[8 * slot + 4 + (u.y & 1)] = sv.x; integerShorts[8 * slot + 7] = su.y; slot++;
#elif defined(uniforms)
    put(table[u.x & 63]); put(table[5] + table[6].wzyx); put(pushed[gl_WorkGroupID.x + 2]); put(pushed[1]);
    put(uvec4(inputs.length()));
#elif defined(builtins)
    put(uvec4(gl_GlobalInvocationID, me)); put(uvec4(gl_WorkGroupID, gl_NumWorkGroups.x));
    put(gl_SubgroupID * gl_SubgroupSize + lane, gl_NumSubgroups * gl_SubgroupSize, 0, 0);
#elif defined(buffer_atomics)
    atomicAdd(totals[0], u.x); atomicMax(totals[1 + (v.x & 1)], u.y); atomicXor(totals[3], u.z);
    atomicOr(totals[4], 1 << (u.w & 15));
    atomicMin(signedTotals[0], i.x); atomicMax(signedTotals[1], i.y); atomicAdd(totals[5], 1);
#elif defined(returning_atomics)
    put(u); memoryBarrierBuffer(); slot--;
    uvec4 old = uvec4(atomicExchange(integers[slot].x, v.x), atomicCompSwap(integers[slot].y, u.y & ~(w.x & 1), v.y),
        atomicAnd(integers[slot].z, v.z), atomicMin(integers[slot].w, v.w));
    slot++; put(old);
#elif defined(atomics_64)
    if (me < 8) wideWords[me] = 0;
    barrier(); atomicAdd(wideWords[u.x & 3], lu.y); atomicMax(wideWords[4], lv.x); barrier();
    put(u64vec2(wideWords[me & 3], wideWords[4])); atomicAdd(wideTotals[0], lu.x); atomicMax(wideTotals[1], lv.y);
#elif defined(shared_exchange)
    words[me] = u.x; words[me + 128] = u.y; vectors[me] = x; barrier();
    put(words[v.x & 255], words[(v.y & 127) + 1], words[v.y & 127], words[(v.y & 127) + 64]); put(vectors[127 - me]);
#elif defined(shared_narrow)
    sharedBytes[me] = bu.y; sharedShorts[me] = sj.x; barrier();
    put(sharedBytes[v.x & 127], uint(sharedShorts[v.y & 127]), uint(int8_t(sharedBytes[me ^ 1])), 0);
#elif defined(shared_atomics)
    words[me] = 0; if (me < 8) signedWords[me] = 0; barrier();
    atomicAdd(words[u.x & 7], v.x); atomicMax(words[8], u.y); atomicXor(words[9], u.z);
    atomicMin(signedWords[u.w & 7], j.x);
    barrier(); put(words[me & 15], uint(signedWords[me & 7]), 0, 0); barrier();
    words[me] = u.x; put(atomicCompSwap(words[me], u.x & ~(w.x & 1), v.x), atomicExchange(words[me], 3), words[me], 0);
#elif defined(shared_reduction)
    words[me] = u.x;
    for (uint step = 64; step > 0; step /= 2) { barrier(); if (me < step) words[me] += words[me + step]; }
    barrier(); put(words[0], words[1], 0, 0);
#elif defined(subgroup_reductions)
    words[me] = 0; barrier();
    uvec4 r = uvec4(subgroupAdd(u.x), subgroupMax(u.y), subgroupXor(u.z), subgroupOr(1u << (u.w & 31) & v.x & w.x));
    if (subgroupElect()) { atomicAdd(words[0], r.x); atomicMax(words[1], r.y); atomicXor(words[2], r.z);
        atomicOr(words[3], r.w); }
    barrier(); put(words[0], words[1], words[2], words[3]);
#elif defined(divergent_reductions)
    words[me] = 0; barrier();
    if (x.x > 1.0) { uint sum = uint(subgroupAdd(floor(positive.y))) + subgroupAdd(u.x);
        if (subgroupElect()) atomicAdd(words[0], sum); }
    barrier(); put(words[0], 0, 0, 0);
#elif defined(subgroup_scans)
    uint inclusive = subgroupInclusiveAdd(u.x), exclusive = subgroupExclusiveMax(v.x), sum = 0, most = 0;
    if (lane == gl_SubgroupSize - 1) { words[gl_SubgroupID] = inclusive;
        words[32 + gl_SubgroupID] = max(exclusive, v.x); }
    barrier();
    for (uint n = 0; n < gl_SubgroupID; n++) { sum += words[n]; most = max(most, words[32 + n]); }
    put(sum + inclusive, max(most, exclusive), 0, 0);
#elif defined(subgroup_ballots)
    uvec4 ballot = subgroupBallot(x.x > 0.0);
    words[gl_SubgroupID] = subgroupBallotBitCount(ballot); barrier();
    uint before = subgroupBallotExclusiveBitCount(ballot);
    for (uint n = 0; n < gl_SubgroupID; n++) before += words[n];
    put(before, uint(subgroupInverseBallot(ballot)), uint(subgroupBallotBitExtract(ballot, lane ^ 1)),
        uint(subgroupAllEqual(pushed[0].x)));
#elif defined(subgroup_clusters)
    put(subgroupClusteredAdd(u.x, 2), subgroupClusteredMin(u.y, 4), subgroupClusteredMul(u.z | 1, 8),
        subgroupClusteredAnd(u.w | v.w, 4));
    put(subgroupClusteredMax(x, 8)); put(subgroupClusteredMin(i, 8)); put(subgroupClusteredOr(lessThan(x, y - 4.0), 4));
#elif defined(subgroup_shuffles)
    put(subgroupShuffle(u, lane & ~7u | v.x & 7)); put(subgroupShuffleXor(u, 1)); put(subgroupShuffleXor(u, 7));
    put(subgroupShuffleXor(u, v.y & 7)); uvec4 up = subgroupShuffleUp(u, 3), down = subgroupShuffleDown(u, 2);
    put(lane % 8 >= 3 ? up : v); put(lane % 8 < 6 ? down : v);
#elif defined(wide_shuffles)
    words[me] = u.x; barrier();
    uint from = v.x % gl_SubgroupSize, first = me - lane, far = gl_SubgroupSize / 2;
    put(subgroupShuffle(u.x, from) - words[first + from], subgroupShuffleXor(u.x, far) - words[me ^ far],
        subgroupShuffleXor(u.x, far / 2) - words[me ^ far / 2], subgroupBroadcastFirst(u.x) - words[first] + u.y);
#elif defined(subgroup_quads)
    put(subgroupQuadBroadcast(u, 2)); put(subgroupQuadSwapHorizontal(x) - x); put(subgroupQuadSwapVertical(u) + v);
    put(subgroupQuadSwapDiagonal(lessThan(x, y)));
#endif
}

void run(Inputs given) { run(given.u, given.v, given.w, given.x, given.y, given.z); }

void main() {
    run(inputs[gl_GlobalInvocationID.x]);
    barrier();
    slot = gl_GlobalInvocationID.x * SLOTS + SLOTS / 2;
    run(inputs[gl_WorkGroupID.x * 37 + 1]);
}
