// Each kernel multiplies matrices with WMMA into `found`, and an element at a time into `expected`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define JOIN(a, b) a##b
#define JOINED(a, b) JOIN(a, b)
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define SHARE (256 / LANES)
#define LINE (int)(get_local_id(0) % 16)
#define TEAM (int)(get_local_id(0) / 16)

// ROW is the row of a lane's nth sum, and K the place of its nth factor along its line.
#ifdef __GFX12__
#define WMMA(name) JOINED(JOINED(__builtin_amdgcn_wmma_##name##_w, LANES), _gfx12)
#define FACTORS SHARE
#define ROW(n) (TEAM % 2 * 8 + TEAM / 2 * 4 + (n))
#define K(n) ROW(n)
#else
#define WMMA(name) JOINED(__builtin_amdgcn_wmma_##name##_w, LANES)
#define FACTORS 16
#define ROW(n) ((n) * (LANES / 16) + TEAM)
#define K(n) (n)
#endif

typedef VECTOR(half, FACTORS) Halves;
typedef VECTOR(float, SHARE) Singles;
#if FACTORS == 4
typedef int Words;
#else
typedef VECTOR(int, FACTORS / 4) Words;
#endif

static int noise(int matrix, int row, int column) {
    uint at = 256 * matrix + 16 * row + column;
    return (int)((at * at + 7 * at + 1) * 0x9e3779b9u);
}

static int small(int matrix, int row, int column) { return noise(matrix, row, column) >> 29; }

static int product(int row, int column) {
    int sum = 0;
    for (int k = 0; k < 16; k++) sum += small(0, row, k) * small(1, k, column);
    return sum;
}

static Halves factor(int matrix) {
    Halves line;
    for (int n = 0; n < FACTORS; n++) line[n] = matrix == 0 ? small(0, LINE, K(n)) : small(1, K(n), LINE);
    return line;
}

kernel void singles(global int *found, global int *expected) {
    Singles sums;
    for (int n = 0; n < SHARE; n++) sums[n] = small(2, ROW(n), LINE);
    sums = WMMA(f32_16x16x16_f16)(factor(0), factor(1), sums);
    sums += WMMA(f32_16x16x16_f16)(factor(0), -factor(1), (Singles)4.0f) * 3.0f;
    for (int n = 0; n < SHARE; n++) {
        found[16 * ROW(n) + LINE] = sums[n];
        expected[16 * ROW(n) + LINE] = small(2, ROW(n), LINE) + 12 - 2 * product(ROW(n), LINE);
    }
}

#ifdef __GFX12__
#define HALF_SUMS(a, b, c) WMMA(f16_16x16x16_f16)(a, b, c)
#define AT(n) (n)
typedef VECTOR(half, SHARE) HalfSums;
#else
// In the upper halves of their registers.
#define HALF_SUMS(a, b, c) WMMA(f16_16x16x16_f16)(a, b, c, true)
#define AT(n) (2 * (n) + 1)
typedef VECTOR(half, 2 * SHARE) HalfSums;
#endif

kernel void halves(global int *found, global int *expected) {
    HalfSums sums = 9;
    for (int n = 0; n < SHARE; n++) sums[AT(n)] = small(2, ROW(n), LINE);
    sums = HALF_SUMS(factor(0), factor(1), sums);
    for (int n = 0; n < SHARE; n++) {
        found[16 * ROW(n) + LINE] = sums[AT(n)];
        expected[16 * ROW(n) + LINE] = small(2, ROW(n), LINE) + product(ROW(n), LINE);
    }
}

// Signed times unsigned, saturating.
kernel void bytes(global int *found, global int *expected) {
    union { char bytes[FACTORS]; Words words; } a, b;
    for (int n = 0; n < FACTORS; n++) a.bytes[n] = noise(0, LINE, K(n)) >> 24, b.bytes[n] = noise(1, K(n), LINE) >> 24;
    VECTOR(int, SHARE) sums;
    for (int n = 0; n < SHARE; n++) sums[n] = noise(2, ROW(n), LINE) >> 14 ^ INT_MIN;
    sums = WMMA(i32_16x16x16_iu8)(true, a.words, false, b.words, sums, true);
    for (int n = 0; n < SHARE; n++) {
        int sum = 0;
        for (int k = 0; k < 16; k++) sum += (noise(0, ROW(n), k) >> 24) * (noise(1, k, LINE) >> 24 & 255);
        found[16 * ROW(n) + LINE] = sums[n];
        expected[16 * ROW(n) + LINE] = add_sat(sum, noise(2, ROW(n), LINE) >> 14 ^ INT_MIN);
    }
}

// A product is the next one's factor, so LLVM must keep them apart. On gfx11 only equal rows repeat every 16 lanes as
// a factor must, and a wave64's sums are too few registers for one.
kernel void chained(global int *found, global int *expected) {
#if defined(__GFX12__)
    Halves first = HALF_SUMS((Halves)1, factor(1), (HalfSums)0);
#elif LANES == 32
    Halves first = __builtin_amdgcn_wmma_f16_16x16x16_f16_tied_w32((Halves)1, factor(1), (HalfSums)0, true);
#else
    HalfSums part = __builtin_amdgcn_wmma_f16_16x16x16_f16_tied_w64((Halves)1, factor(1), (HalfSums)0, true);
    Halves first = (half16)(part, part);
#endif
    Singles sums = WMMA(f32_16x16x16_f16)((Halves)1, first, (Singles)0);
    for (int n = 0; n < SHARE; n++) {
        int sum = 0;
        for (int k = 0; k < 16; k++) sum += small(1, k, LINE);
        found[16 * ROW(n) + LINE] = sums[n];
        expected[16 * ROW(n) + LINE] = sum * (FACTORS == 16 ? 8 : 16);
    }
}
