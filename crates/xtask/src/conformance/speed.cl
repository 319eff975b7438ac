// Arithmetic of the kinds that shaders are made of, with no memory access in the loop.

kernel void floats(global float *out, uint rounds) {
    float4 x = (float4)(0.1f, 0.2f, 0.3f, 0.4f) + 1e-4f * get_global_id(0);
    for (uint i = 0; i < rounds; i++) {
        float4 y = x * x.yzwx + 0.25f;
        y = y * (1.0f - x.zwxy);
        x = (float4)(y.x < y.y ? y.x : y.z, __builtin_fmaxf(y.y, x.w), y.z - x.x * y.w, y.w + x.y) * 0.5f;
    }
    out[get_global_id(0)] = x.x + x.y + x.z + x.w;
}

kernel void integers(global uint *out, uint rounds) {
    uint a = get_global_id(0), b = 0x9e3779b9;
    for (uint i = 0; i < rounds; i++) {
        a = a * 747796405u + b;
        b ^= (a >> ((a >> 28) + 4)) | (a << 7);
        a = a < b ? a + i : min(a, b & 0xffffff);
    }
    out[get_global_id(0)] = a ^ b;
}
