// Matrices of an open size that are carried round a loop, chosen between, kept in an array and indexed.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint SIZE = 16;
layout(set = 0, binding = 0) readonly buffer Factors { float16_t factors[]; };
layout(set = 0, binding = 1) buffer Sums { float sums[]; };
layout(push_constant) uniform Shape { uint steps; };
#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, SIZE, SIZE, use>
#define Sum Matrix(float, gl_MatrixUseAccumulator)

void main() {
    Sum sum = Sum(0.0), parts[2];
    parts[0] = Sum(1.0);
    parts[1] = Sum(2.0);
    for (uint step = 0; step < steps; step++) {
        Matrix(float16_t, gl_MatrixUseA) a;
        Matrix(float16_t, gl_MatrixUseB) b;
        coopMatLoad(a, factors, step * SIZE * SIZE, SIZE, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, factors, 0, SIZE, gl_CooperativeMatrixLayoutColumnMajor);
        sum = coopMatMulAdd(a, b, sum);
        parts[step & 1] += sum * 0.5;
    }
    Sum chosen = sum;
    if (steps > 4) chosen = Sum(3.0);
    Sum clipped = chosen + parts[0] - parts[1];
    for (int index = 0; index < clipped.length(); index++) clipped[index] = max(clipped[index], 0.0);
    coopMatStore(clipped, sums, 0, SIZE, gl_CooperativeMatrixLayoutRowMajor);
}
