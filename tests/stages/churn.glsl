// An array that is too long for registers, and a table that is too long for selects.

const int TABLE[24] = int[](3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4);

int churn(int seed, int length) {
    int values[160];
    for (int at = 0; at < 100 + seed % 7 + length; at++) {
        values[at] = seed + at * TABLE[(seed + at) % 24];
    }
    return values[seed % 100] + values[(7 * seed + length) % 100];
}
