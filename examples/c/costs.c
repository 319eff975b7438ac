/* Prints what each entry point of a SPIR-V file costs, and writes the first one's ELF file.
 *
 *   cargo build --release --package wavesmith-capi
 *   cc examples/c/costs.c -Icrates/capi/include -Ltarget/release -lwavesmith_c -o costs
 *   LD_LIBRARY_PATH=target/release ./costs shader.spv gfx1100 shader.elf
 */
#include <stdio.h>
#include <stdlib.h>

#include <wavesmith.h>

enum { MAX_BYTES = 16 << 20 };

static int save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    const int is_whole = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_whole;
}

static int report(const wavesmith_result *result, const char *output) {
    if (wavesmith_result_error(result)) {
        (void)fprintf(stderr, "error: %s\n", wavesmith_result_error(result));
        return EXIT_FAILURE;
    }
    for (size_t i = 0; wavesmith_result_warning(result, i); i++) {
        (void)fprintf(stderr, "warning: %s\n", wavesmith_result_warning(result, i));
    }
    for (size_t i = 0; i < wavesmith_result_count(result); i++) {
        const char *entry = wavesmith_result_bytes(result, i, WAVESMITH_ENTRY, NULL);
        const wavesmith_statistics *cost = wavesmith_result_statistics(result, i);
        printf("%s: %u instructions, %u VGPRs, %u waves per SIMD, limited by %s\n", entry, cost->instructions,
               cost->vgprs, cost->waves_per_simd, cost->limited_by);
    }
    size_t size = 0;
    const void *elf = wavesmith_result_bytes(result, 0, WAVESMITH_ELF, &size);
    if (save(output, elf, size)) return EXIT_SUCCESS;
    perror(output);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    static char spirv[MAX_BYTES];
    if (argc != 4) {
        (void)fprintf(stderr, "usage: costs INPUT.spv GPU OUTPUT.elf\n");
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return EXIT_FAILURE;
    }
    const wavesmith_input input = {.data = spirv, .size = fread(spirv, 1, sizeof spirv, file)};
    const wavesmith_options options = {.gpu = argv[2]};
    (void)fclose(file);

    wavesmith_compiler *compiler = wavesmith_compiler_new();
    wavesmith_result *result = wavesmith_compile(compiler, &input, 1, &options);
    const int status = report(result, argv[3]);
    wavesmith_result_free(result);
    wavesmith_compiler_free(compiler);
    return status;
}
