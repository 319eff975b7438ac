/* The C interface of the wavesmith shader compiler. Link with -lwavesmith_c.
 *
 * Strings are UTF-8 and end in NUL. Nothing that is passed in is kept after the call. All that a result gives out
 * belongs to it, and lasts until it is freed. A bug in the library comes back as an error, and never unwinds into C.
 *
 * There is no global state. A compiler serves one thread at a time; a result may be read from many.
 */
#ifndef WAVESMITH_H
#define WAVESMITH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps its buffers from one shader to the next, so keep one for each thread. */
typedef struct wavesmith_compiler wavesmith_compiler;
/* An error, or a list of outputs. */
typedef struct wavesmith_result wavesmith_result;

/* One SPIR-V module, at any alignment and in either byte order; or source text, if the library has its front end. */
typedef struct wavesmith_input {
    const void *data;
    size_t size; /* in bytes */
    /* A path, which need not exist. Its extension gives the language and stage, as in "sky.frag" or "lit.wgsl", and
     * headers are looked for beside it. With NULL or another extension, the input is SPIR-V. */
    const char *name;
} wavesmith_input;

/* A specialisation constant, with its bits as VkSpecializationInfo would hold them. */
typedef struct wavesmith_spec {
    uint32_t id;
    uint64_t bits;
} wavesmith_spec;

enum {
    /* Keep only what a depth or shadow pass needs. */
    WAVESMITH_POSITION_ONLY = 1 << 0,
    /* For wavesmith_compile: compute shaders use descriptor sets, not HSA kernel arguments. `wavesmith stats` does. */
    WAVESMITH_VULKAN_ABI = 1 << 1,
    /* For wavesmith_optimize: as -Os, --strip-debug, --preserve-bindings, --preserve-interface and --freeze-spec. */
    WAVESMITH_SMALL = 1 << 2,
    WAVESMITH_STRIP_DEBUG = 1 << 3,
    WAVESMITH_PRESERVE_BINDINGS = 1 << 4,
    WAVESMITH_PRESERVE_INTERFACE = 1 << 5,
    WAVESMITH_FREEZE_SPECS = 1 << 6
};

/* Zero or NULL is each field's default. */
typedef struct wavesmith_options {
    const char *gpu;   /* such as "gfx1030" or "navi21"; "gfx1100" by default */
    const char *entry; /* only the entry points of this name */
    const char *stage; /* only those of this stage: "vertex", "fragment", "compute"... */
    const char *state; /* pipeline state, as the text of a --state file */
    uint32_t wave;     /* 32 or 64 */
    uint32_t flags;
    const wavesmith_spec *specs;
    size_t spec_count;
    const char *const *defines; /* each "NAME" or "NAME=VALUE" */
    size_t define_count;
    const char *const *include_folders;
    size_t include_folder_count;
} wavesmith_options;

/* The names are those of `wavesmith stats --format json`. */
typedef struct wavesmith_statistics {
    uint64_t cycles;
    uint32_t wave, instructions, hints, code_bytes;
    uint32_t valu, salu, vmem, smem;
    uint32_t vgprs, sgprs, vgpr_spills, sgpr_spills;
    uint32_t scratch_bytes, lds_bytes, waves_per_simd;
    /* The next step in occupancy, and the savings that together reach it. All 0 if there is none. */
    uint32_t next_waves_per_simd, next_fewer_vgprs, next_fewer_sgprs, next_fewer_lds_bytes;
    const char *limited_by;
} wavesmith_statistics;

/* What can be asked of an output. */
enum {
    /* From wavesmith_compile: */
    WAVESMITH_ELF = 0,     /* for a compute shader under the HSA ABI, a code object */
    WAVESMITH_CODE = 1,    /* the machine code alone, padded for loading */
    WAVESMITH_LISTING = 2, /* assembly text */
    WAVESMITH_LAYOUT = 3,  /* the JSON that a host needs to launch the code */
    WAVESMITH_ENTRY = 4,   /* the entry point's name */
    WAVESMITH_STAGE = 5,   /* its stage's name */
    /* From wavesmith_optimize: */
    WAVESMITH_SPIRV = 6 /* empty for a fragment shader that a linked depth pass can do without */
};

const char *wavesmith_version(void);

wavesmith_compiler *wavesmith_compiler_new(void);
/* Takes NULL too. Results outlive their compiler. */
void wavesmith_compiler_free(wavesmith_compiler *compiler);

/* Gives an output of machine code for each entry point, in the order of the inputs. Several inputs are linked as the
 * stages of one pipeline. `options` may be NULL. The result is never NULL, and must be freed. */
wavesmith_result *wavesmith_compile(wavesmith_compiler *compiler, const wavesmith_input *inputs, size_t input_count,
                                    const wavesmith_options *options);
/* The same, but gives an output of optimised SPIR-V for each input. */
wavesmith_result *wavesmith_optimize(wavesmith_compiler *compiler, const wavesmith_input *inputs, size_t input_count,
                                     const wavesmith_options *options);

/* NULL if all went well; otherwise the cause, with its file and line if they are known. */
const char *wavesmith_result_error(const wavesmith_result *result);
/* NULL past the last warning. */
const char *wavesmith_result_warning(const wavesmith_result *result, size_t index);
/* The number of outputs, which is 0 after an error. */
size_t wavesmith_result_count(const wavesmith_result *result);
/* NULL if there is no such output, or it has no such form. The bytes are aligned to 4 and followed by a NUL, which
 * `size` leaves out, so they serve as SPIR-V words or as a string. `size` may be NULL. */
const void *wavesmith_result_bytes(const wavesmith_result *result, size_t index, uint32_t form, size_t *size);
/* NULL if there is no such output of machine code. */
const wavesmith_statistics *wavesmith_result_statistics(const wavesmith_result *result, size_t index);
/* Takes NULL too. */
void wavesmith_result_free(wavesmith_result *result);

#ifdef __cplusplus
}
#endif

#endif
