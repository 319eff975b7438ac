/* Uses every field, flag and form of the header, so that it cannot drift from the library, which must have its GLSL
 * front end. The one argument is a folder that holds `factor.h`. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include <wavesmith.h>

static const char kernel[] = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
                             "#include <factor.h>\nlayout(local_size_x = 256) in;\n"
                             "layout(constant_id = 3) const float bias = 1.0;\nshared float tile[8000];\n"
                             "layout(binding = 0) buffer B { float x; uint at; };\n"
                             "layout(binding = 1) buffer Unused { float y; };\n"
                             "void main() { float own[100]; own[at] = x; tile[at] = own[at + 1]; barrier();\n"
                             "  [[unroll]] for (int i = 0; i < 4; i++) x = sin(tile[at + i] * x) * FACTOR * SCALE + bias; }";
static const char vertex[] = "#version 450\nlayout(location = 0) in vec4 at;\nlayout(location = 0) out vec4 tint;\n"
                             "layout(location = 1) in vec4 unused;\nvoid main() { gl_Position = at; tint = sin(at); }";
static const char fragment[] = "#version 450\nlayout(location = 0) in vec4 tint;\nlayout(location = 0) out vec4 colour;\n"
                               "void main() { colour = tint; }";

static wavesmith_compiler *compiler;

static int holds(const wavesmith_result *result, size_t index, uint32_t form, const char *part) {
    return strstr(wavesmith_result_bytes(result, index, form, NULL), part) != NULL;
}

static void expect_error(wavesmith_result *result, const char *part) {
    assert(strstr(wavesmith_result_error(result), part) && wavesmith_result_count(result) == 0);
    assert(!wavesmith_result_bytes(result, 0, WAVESMITH_ELF, NULL) && !wavesmith_result_statistics(result, 0));
    wavesmith_result_free(result);
}

static size_t optimized_size(const wavesmith_input *input, wavesmith_options options, uint32_t flags) {
    size_t size;
    options.flags = flags;
    wavesmith_result *result = wavesmith_optimize(compiler, input, 1, &options);
    const uint32_t *words = wavesmith_result_bytes(result, 0, WAVESMITH_SPIRV, &size);
    assert(words[0] == 0x07230203 && !wavesmith_result_statistics(result, 0));
    const wavesmith_input again = {words, size, NULL};
    wavesmith_result *compiled = wavesmith_compile(compiler, &again, 1, NULL);
    assert(wavesmith_result_count(compiled) == 1);
    wavesmith_result_free(compiled);
    wavesmith_result_free(result);
    return size;
}

static void test_kernel(const char *folder) {
    const wavesmith_input input = {kernel, strlen(kernel), "a.glsl"};
    const wavesmith_spec spec = {3, 0x449a5000};
    const char *define = "SCALE=2.0";
    const wavesmith_options options = {"navi21", "main", "compute", NULL, 32, WAVESMITH_VULKAN_ABI, &spec, 1, &define, 1,
                                       &folder, 1};
    wavesmith_result *result = wavesmith_compile(compiler, &input, 1, &options);
    assert(!wavesmith_result_error(result) && wavesmith_result_count(result) == 1);
    assert(strstr(wavesmith_result_warning(result, 0), "a.glsl:9: `own`") && !wavesmith_result_warning(result, 1));
    assert(holds(result, 0, WAVESMITH_ELF, "\177ELF") && holds(result, 0, WAVESMITH_LAYOUT, "\"abi\": \"vulkan\""));
    assert(holds(result, 0, WAVESMITH_ENTRY, "main") && holds(result, 0, WAVESMITH_STAGE, "compute"));
    assert(holds(result, 0, WAVESMITH_LISTING, "0x449a5000") && !wavesmith_result_bytes(result, 0, WAVESMITH_SPIRV, NULL));

    const wavesmith_statistics *cost = wavesmith_result_statistics(result, 0);
    char heading[400];
    size_t size;
    (void)snprintf(heading, sizeof heading,
                   "gfx1030, wave%u, vulkan ABI\n; %u instructions (%u hints) in %u bytes: %u VALU, %u SALU, %u VMEM, "
                   "%u SMEM; about %u cycles\n; %u VGPRs, %u SGPRs, %u spills, %u bytes of scratch, %u of LDS; "
                   "%u waves per SIMD, limited by %s; %u waves with %u LDS bytes fewer",
                   cost->wave, cost->instructions, cost->hints, cost->code_bytes, cost->valu, cost->salu, cost->vmem,
                   cost->smem, (unsigned)cost->cycles, cost->vgprs, cost->sgprs, cost->vgpr_spills + cost->sgpr_spills,
                   cost->scratch_bytes, cost->lds_bytes, cost->waves_per_simd, cost->limited_by,
                   cost->next_waves_per_simd, cost->next_fewer_lds_bytes);
    assert(holds(result, 0, WAVESMITH_LISTING, heading) && cost->next_fewer_vgprs + cost->next_fewer_sgprs == 0);
    assert(wavesmith_result_bytes(result, 0, WAVESMITH_CODE, &size) && size > cost->code_bytes);
    wavesmith_result_free(result);

    const size_t plain = optimized_size(&input, options, 0);
    assert(optimized_size(&input, options, WAVESMITH_SMALL) < plain);
    assert(optimized_size(&input, options, WAVESMITH_STRIP_DEBUG) < plain);
    assert(optimized_size(&input, options, WAVESMITH_FREEZE_SPECS) < plain);
    assert(optimized_size(&input, options, WAVESMITH_PRESERVE_BINDINGS) > plain);
}

static void test_pipeline(void) {
    const wavesmith_input stages[] = {{vertex, strlen(vertex), "a.vert"}, {fragment, strlen(fragment), "a.frag"}};
    wavesmith_options options = {.state = "[[attachments]]\nlocation = 0\nformat = 'R32G32B32A32_SFLOAT'"};
    wavesmith_result *full = wavesmith_compile(compiler, stages, 2, &options);
    assert(holds(full, 0, WAVESMITH_LISTING, "v_sin") && !holds(full, 1, WAVESMITH_LISTING, "f16"));
    options.flags = WAVESMITH_POSITION_ONLY;
    wavesmith_result *depth = wavesmith_compile(compiler, stages, 2, &options);
    assert(wavesmith_result_count(depth) == 1 && !holds(depth, 0, WAVESMITH_LISTING, "v_sin"));
    wavesmith_result *modules = wavesmith_optimize(compiler, stages, 2, &options);
    size_t size;
    assert(wavesmith_result_bytes(modules, 1, WAVESMITH_SPIRV, &size) && size == 0);
    wavesmith_result_free(modules);
    wavesmith_result_free(depth);
    wavesmith_result_free(full);
    assert(optimized_size(stages, options, WAVESMITH_PRESERVE_INTERFACE) > optimized_size(stages, options, 0));
}

static void test_errors(void) {
    const wavesmith_input inputs[] = {{vertex, strlen(vertex), "a.vert"}, {"text", 4, NULL}, {NULL, 4, NULL}};
    expect_error(wavesmith_compile(compiler, inputs, 2, NULL), "input 1: not SPIR-V");
    expect_error(wavesmith_optimize(compiler, inputs + 2, 1, NULL), "`data` is NULL");
    expect_error(wavesmith_compile(compiler, NULL, 0, NULL), "no input");
    expect_error(wavesmith_compile(NULL, inputs, 1, NULL), "the compiler is NULL");
    expect_error(wavesmith_compile(compiler, inputs, 1, &(wavesmith_options){.gpu = "gfx1"}), "not a known GPU");
    expect_error(wavesmith_compile(compiler, inputs, 1, &(wavesmith_options){.entry = "\xff"}), "not UTF-8");
    expect_error(wavesmith_compile(compiler, inputs, 1, &(wavesmith_options){.wave = 48}), "not a known wave size");
    expect_error(wavesmith_compile(compiler, inputs, 1, &(wavesmith_options){.flags = 1 << 7}), "flags");
    expect_error(wavesmith_compile(compiler, inputs, 1, &(wavesmith_options){.state = "\nx = 1"}), "state:2: unknown");
    expect_error(NULL, "NULL");
}

int main(int argc, char **argv) {
    assert(argc == 2 && strchr(wavesmith_version(), '.'));
    compiler = wavesmith_compiler_new();
    test_errors();
    test_kernel(argv[1]);
    test_pipeline();
    wavesmith_compiler_free(compiler);
    wavesmith_compiler_free(NULL);
    return 0;
}
