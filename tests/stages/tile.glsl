// The picture has 128 pixels a side, in 16 tiles of 32.

vec4 at_pixel(int tile, vec2 pixel, float depth) {
    return vec4((vec2(tile % 4, tile / 4 % 4) * 32.0 + pixel) / 64.0 - 1.0, depth, 1.0);
}

vec4 shade(int number) {
    return vec4(vec3((number * ivec3(53, 101, 29) + 40) % 256) / 255.0, 1.0);
}
