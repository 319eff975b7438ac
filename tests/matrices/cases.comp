#version 460
// Each case says the same thing twice: with cooperative matrices, and an element at a time. With PLAIN defined, the
// shader writes the inputs and runs the second form, which gives what the first must then make of those inputs.
// All sums are exact, so their order does not matter.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;

#define COUNT 2048
#define ARRAYS { float16_t halves[COUNT]; float floats[COUNT]; int8_t bytes[COUNT]; int ints[COUNT]; }
layout(binding = 1) buffer Outputs ARRAYS to;
// The values of the push constants `stride` and `steps`.
#define STRIDE 48
#define STEPS 3

uint mixed(uint at) { return (at * at + 7u * at + 1u) * 0x9e3779b9u; }
float H(uint at) { return float(int(mixed(at) >> 29) - 3); }
float F(uint at) { return float(int(mixed(at + 1u) >> 24) - 100) * 0.25; }
int S(uint at) { return int(mixed(at + 2u)) >> 24; }
int U(uint at) { return S(at) & 255; }
// Many are near enough to a limit for a product to cross it.
int I(uint at) { return (int(mixed(at + 3u)) >> 15) ^ int(min(at % 3u, 1u) << 31); }

#ifdef PLAIN
layout(binding = 0) buffer Inputs ARRAYS from;
#define SUM(type, term) type sum = type(0); for (uint k = 0; k < 16; k++) sum += term
void plain(uint r, uint c, uint at);

void main() {
    for (uint at = gl_LocalInvocationIndex; at < COUNT; at += 64) {
        from.halves[at] = float16_t(H(at));
        from.floats[at] = F(at);
        from.bytes[at] = int8_t(S(at));
        from.ints[at] = I(at);
        if (at < 256) plain(at / 16, at % 16, at);
    }
}
#else
layout(binding = 0) readonly buffer Inputs ARRAYS from;
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 0) readonly buffer Quads { uvec4 quads[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer FarInputs ARRAYS;
layout(buffer_reference, buffer_reference_align = 16) buffer FarOutputs ARRAYS;
layout(push_constant) uniform Constants { FarInputs far_from; FarOutputs far_to; uint stride; uint steps; };
#define A(type) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define B(type) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define C(type) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
#define LOAD(type, name, array, first, stride, order) type name; coopMatLoad(name, array, first, stride, order)
#define SHARE controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease)
void cooperative();

void main() {
    if (gl_SubgroupID == 0) cooperative();
}
#endif

#if defined(single_sums)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(16 * r + k) * H(256 + 16 * c + k));
    to.floats[at] = sum + F(at);
}
#else
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, 16, ROWS);
    LOAD(B(float16_t), b, from.halves, 256, 16, COLUMNS);
    LOAD(C(float), c, from.floats, 0, 16, ROWS);
    coopMatStore(coopMatMulAdd(a, b, c), to.floats, 0, 16, ROWS);
}
#endif

#elif defined(other_layouts)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(STRIDE * k + r) * H(8 + STRIDE * k + c));
    to.floats[4 + STRIDE * c + r] = sum + F(STRIDE * c + r);
}
#else
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, stride, COLUMNS);
    LOAD(B(float16_t), b, from.halves, 8, stride, ROWS);
    LOAD(C(float), c, from.floats, 0, stride, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, c), to.floats, 4, stride, COLUMNS);
}
#endif

#elif defined(half_sums)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(16 * r + k) * H(256 + 16 * k + c));
    to.halves[at] = float16_t(sum + H(512 + 16 * c + r));
    to.halves[256 + 16 * c + r] = float16_t(sum + 2.0);
    to.halves[512 + at] = float16_t(sum + 3.0);
}
#else
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, 16, ROWS);
    LOAD(B(float16_t), b, from.halves, 256, 16, ROWS);
    LOAD(C(float16_t), c, from.halves, 512, 16, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, c), to.halves, 0, 16, ROWS);
    coopMatStore(coopMatMulAdd(a, b, C(float16_t)(2.0)), to.halves, 256, 16, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, C(float16_t)(3.0)), to.halves, 512, 16, ROWS);
}
#endif

#elif defined(signs)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    { SUM(int, S(16 * r + k) * S(256 + 16 * c + k)); to.ints[at] = sum + I(at); }
    { SUM(int, S(16 * r + k) * U(16 * k + c)); to.ints[256 + at] = sum + I(at); }
    { SUM(int, U(16 * k + r) * S(256 + 16 * c + k)); to.ints[512 + 16 * c + r] = sum - 1; }
    { SUM(int, U(16 * k + r) * U(16 * k + c)); to.ints[768 + at] = sum + I(at); }
}
#else
void cooperative() {
    LOAD(A(int8_t), signed_a, from.bytes, 0, 16, ROWS);
    LOAD(B(int8_t), signed_b, from.bytes, 256, 16, COLUMNS);
    LOAD(A(uint8_t), unsigned_a, from.bytes, 0, 16, COLUMNS);
    LOAD(B(uint8_t), unsigned_b, from.bytes, 0, 16, ROWS);
    LOAD(C(int), c, from.ints, 0, 16, ROWS);
    coopMatStore(coopMatMulAdd(signed_a, signed_b, c), to.ints, 0, 16, ROWS);
    coopMatStore(coopMatMulAdd(signed_a, unsigned_b, c), to.ints, 256, 16, ROWS);
    coopMatStore(coopMatMulAdd(unsigned_a, signed_b, C(int)(-1)), to.ints, 512, 16, COLUMNS);
    coopMatStore(coopMatMulAdd(unsigned_a, unsigned_b, C(uint)(c)), to.ints, 768, 16, ROWS);
}
#endif

#elif defined(saturation)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(int64_t, S(16 * r + k) * U(256 + 16 * c + k));
    to.ints[at] = int(clamp(sum + I(at), -0x80000000l, 0x7fffffffl));
}
#else
void cooperative() {
    LOAD(A(int8_t), a, from.bytes, 0, 16, ROWS);
    LOAD(B(uint8_t), b, from.bytes, 256, 16, COLUMNS);
    LOAD(C(int), c, from.ints, 0, 16, ROWS);
    coopMatStore(coopMatMulAdd(a, b, c, gl_MatrixOperandsSaturatingAccumulation), to.ints, 0, 16, ROWS);
}
#endif

#elif defined(wide_pointees)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(8 + 24 * r + k) * H(16 + 40 * k + c));
    to.floats[at] = sum;
    to.halves[at] = float16_t(H(r));
}
#else
void cooperative() {
    LOAD(A(float16_t), a, words, 4, 12, ROWS);
    LOAD(B(float16_t), b, quads, 2, 5, ROWS);
    LOAD(C(float16_t), repeated, quads, 0, 0, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, C(float)(0.0)), to.floats, 0, 16, ROWS);
    coopMatStore(repeated, to.halves, 0, 16, ROWS);
}
#endif

#elif defined(physical_pointers)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(STRIDE * r + k) * H(16 + STRIDE * k + c));
    to.floats[STRIDE * r + c] = sum + F(16 * c + r);
    to.bytes[16 * c + r] = int8_t(S(32 * r + c));
}
#else
void cooperative() {
    LOAD(A(float16_t), a, far_from.halves, 0, stride, ROWS);
    LOAD(B(float16_t), b, far_from.halves, 16, stride, ROWS);
    LOAD(C(float), c, far_from.floats, 0, 16, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, c), far_to.floats, 0, stride, ROWS);
    LOAD(A(int8_t), copied, far_from.bytes, 0, 32, ROWS);
    coopMatStore(copied, far_to.bytes, 0, 16, COLUMNS);
}
#endif

#elif defined(workgroup_memory)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(16 * k + r) * H(256 + 16 * k + c));
    to.floats[16 * c + r] = sum + 1.0;
}
#else
shared f16vec4 factors[160];
shared float sums[320];
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, 16, ROWS);
    LOAD(B(float16_t), b, from.halves, 256, 16, ROWS);
    coopMatStore(a, factors, 0, 6, ROWS);
    coopMatStore(b, factors, 96, 4, COLUMNS);
    SHARE;
    coopMatLoad(a, factors, 0, 6, COLUMNS);
    coopMatLoad(b, factors, 96, 4, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, C(float)(1.0)), sums, 0, 20, COLUMNS);
    SHARE;
    LOAD(C(float), transposed, sums, 0, 20, ROWS);
    coopMatStore(transposed, to.floats, 0, 16, ROWS);
}
#endif

#elif defined(arithmetic)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    to.floats[at] = -(F(at) * F(256 + at)) / 4.0 + F(at) * 3.0 - 100.5;
    to.ints[at] = -(I(at) * I(256 + at)) + I(at) / 7 - I(256 + at) * STEPS;
    to.ints[256 + at] = int(uint(I(at)) / 5u);
    to.halves[at] = float16_t(H(at) * H(256 + at) - H(at) * 2.0 + 0.5);
    to.bytes[at] = int8_t(S(at) * 3 + S(256 + at));
}
#else
void cooperative() {
    LOAD(C(float), x, from.floats, 0, 16, ROWS);
    LOAD(C(float), y, from.floats, 256, 16, ROWS);
    coopMatStore(-(x * y) / C(float)(4.0) + x * 3.0 - C(float)(100.5), to.floats, 0, 16, ROWS);
    LOAD(C(int), i, from.ints, 0, 16, COLUMNS);
    LOAD(C(int), j, from.ints, 256, 16, COLUMNS);
    coopMatStore(-(i * j) + i / C(int)(7) - j * int(steps), to.ints, 0, 16, COLUMNS);
    coopMatStore(C(uint)(i) / C(uint)(5u), to.ints, 256, 16, COLUMNS);
    LOAD(A(float16_t), g, from.halves, 0, 16, ROWS);
    LOAD(A(float16_t), h, from.halves, 256, 16, ROWS);
    coopMatStore(g * h - g * 2.0hf + A(float16_t)(0.5), to.halves, 0, 16, ROWS);
    LOAD(B(int8_t), s, from.bytes, 0, 16, COLUMNS);
    LOAD(B(int8_t), t, from.bytes, 256, 16, COLUMNS);
    coopMatStore(s * int8_t(3) + t, to.bytes, 0, 16, COLUMNS);
}
#endif

#elif defined(conversions)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, H(16 * r + k) * float(S(16 * k + c)));
    to.floats[at] = sum + H(256 + at);
    to.halves[at] = float16_t(F(at));
    to.ints[at] = int(F(at));
    to.floats[256 + at] = float(S(at));
}
#else
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, 16, ROWS);
    LOAD(B(int8_t), b, from.bytes, 0, 16, ROWS);
    LOAD(C(float16_t), c, from.halves, 256, 16, ROWS);
    coopMatStore(coopMatMulAdd(a, B(float16_t)(b), C(float)(c)), to.floats, 0, 16, ROWS);
    LOAD(C(float), x, from.floats, 0, 16, ROWS);
    coopMatStore(C(float16_t)(x), to.halves, 0, 16, ROWS);
    coopMatStore(C(int)(x), to.ints, 0, 16, ROWS);
    coopMatStore(B(float)(B(int)(b)), to.floats, 256, 16, ROWS);
}
#endif

#elif defined(elements)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    SUM(float, abs(H(16 * r + k)) * 2.0 * float(STEPS));
    to.floats[at] = max(sum + F(at), 150.0);
}
#else
void cooperative() {
    LOAD(A(float16_t), a, from.halves, 0, 16, ROWS);
    LOAD(C(float), c, from.floats, 0, 16, ROWS);
    for (int index = 0; index < a.length(); index++) a[index] = abs(a[index]) * 2.0hf;
    c = coopMatMulAdd(a, B(float16_t)(float16_t(steps)), c);
    // No compiler knows how many times this runs.
    for (int index = int(steps) - STEPS; index < c.length(); index++) c[index] = max(c[index], 150.0);
    coopMatStore(c, to.floats, 0, 16, ROWS);
}
#endif

#elif defined(loops_and_branches)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    float total = 0.0;
    for (uint step = 0; step < STEPS; step++) {
        SUM(float, (step == 1 ? H(16 * k + r) : H(256 * step + 16 * r + k)) * H(1024 + 256 * step + 16 * c + k));
        total += sum;
    }
    to.floats[at] = total + 0.25;
    to.halves[at] = float16_t(total + 0.5);
}
#else
void cooperative() {
    C(float) single = C(float)(0.25);
    C(float16_t) narrow = C(float16_t)(0.5);
    for (uint step = 0; step < steps; step++) {
        A(float16_t) a;
        if (step == 1) coopMatLoad(a, from.halves, 0, 16, COLUMNS);
        else coopMatLoad(a, from.halves, 256 * step, 16, ROWS);
        LOAD(B(float16_t), b, from.halves, 1024 + 256 * step, 16, COLUMNS);
        // Every lane agrees, but no compiler knows that.
        if (gl_LocalInvocationIndex < 64 * steps) single = coopMatMulAdd(a, b, single);
        if (gl_LocalInvocationIndex > 64 * steps) narrow = coopMatMulAdd(a, b, C(float16_t)(single));
        else narrow = coopMatMulAdd(a, b, narrow);
    }
    coopMatStore(single, to.floats, 0, 16, ROWS);
    coopMatStore(narrow, to.halves, 0, 16, ROWS);
}
#endif

#elif defined(arrays)
#ifdef PLAIN
void plain(uint r, uint c, uint at) {
    for (uint tile = 0; tile < 4; tile++) {
        SUM(float, H(256 * (tile / 2) + 16 * r + k) * H(512 + 256 * (tile % 2) + 16 * c + k));
        to.floats[256 * tile + at] = sum + float(tile) + 0.5;
    }
}
#else
struct Factors { A(float16_t) left[2]; B(float16_t) right[2]; };
void accumulate(inout C(float) sum, A(float16_t) a, B(float16_t) b) { sum = coopMatMulAdd(a, b, sum); }
void cooperative() {
    Factors factors;
    C(float) sums[4];
    for (uint side = 0; side < 2; side++) {
        coopMatLoad(factors.left[side], from.halves, 256 * side, 16, ROWS);
        coopMatLoad(factors.right[side], from.halves, 512 + 256 * side, 16, COLUMNS);
    }
    for (uint tile = 0; tile < 4; tile++) sums[tile] = C(float)(float(tile) + 0.5);
    for (uint tile = 0; tile <= steps; tile++) accumulate(sums[tile], factors.left[tile / 2], factors.right[tile % 2]);
    for (uint tile = 0; tile < 4; tile++) coopMatStore(sums[tile], to.floats, 256 * tile, 16, ROWS);
}
#endif
#endif
