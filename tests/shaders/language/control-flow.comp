#version 460
// Exits that cross several constructs, in callees too, and fall-through into and out of the default.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint words[]; };

uint calls = 0;

uint search(uint seed, inout uint steps) {
    calls++;
    for (uint i = 0; i < 5; i++) {
        for (uint j = 0; j < 4; j++) {
            steps += j + 1;
            if ((seed >> (i + j) & 7) == 5) return i * 16 + j;
            if ((seed >> j & 3) == i) break;
            if ((seed & 1 << j) != 0) continue;
            steps ^= seed;
        }
    }
    return 255;
}

uint cases(uint selector, uint x) {
    switch (selector) {
    case 7: x += 3;
    case 1: case 9: if ((x & 1) == 0) break; x *= 5;
    default: x ^= 0x55; if (x % 3 == 0) return x + 1000;
    case 2: x += 11; break;
    case 3: return 77;
    case 4: case 5: x <<= 1;
    case 6: x -= 4;
    }
    return x;
}

void main() {
    uint id = gl_GlobalInvocationID.x, seed = words[id], steps = 0, sum = 0, previous = 1;
    for (uint round = 0; round < 6; round++) {
        uint kept;
        switch ((seed >> 2 * round) & 3) {
        case 0: continue;
        case 1:
            do {
                sum += search(seed + round, steps);
                if ((sum & 4) != 0) break;
                sum++;
            } while ((sum & 3) != 0 && calls < 20);
            break;
        default:
            kept = previous;
            previous = sum;
            sum = kept + cases(seed >> round & 15, sum);
        }
        while (true) {
            if (++steps % 4 == 0) break;
            else if (steps % 7 == 0) sum += 2;
        }
    }
    if (seed % 11 == 0) return;
    words[id] = sum + steps * 3 + calls * 7 + previous;
}
