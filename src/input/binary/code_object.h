/* An ELF code object, relocatable or linked, as a module. */
#ifndef WLS_INPUT_BINARY_CODE_OBJECT_H
#define WLS_INPUT_BINARY_CODE_OBJECT_H

#include "input/binary/code_layout.h"
#include "input/binary/debug_lines.h"

typedef struct wls_code_object {
    wls_module module; /* first, so that its callbacks can find the rest */
    wls_source source;
    wls_elf elf;
    wls_code_ranges ranges; /* one for each function */
    wls_descriptor shared;  /* what all the kernels agree on, for the functions that they call */
    bool wave_size_is_open; /* of those functions, so that each one's code must show it */
    wls_metadata *metadata;
    wls_debug_lines *debug_lines;
} wls_code_object;

/* Needs no LLVM until a function is loaded. Messages do not name the file. */
wls_status wls_open_code_object(wls_arena *arena, const char *name, wls_bytes bytes,
                                const wls_input_options *options, wls_code_object *object,
                                wls_error *error);

/* As the module's `load`, but a failure's place goes in `failed_at` (or WLS_NO_ADDRESS) instead of
 * the message. */
wls_status wls_load_machine_code(const wls_code_object *object, uint32_t index, wls_loader *loader,
                                 wls_arena *arena, wls_function *function, uint64_t *failed_at,
                                 wls_error *error);

#endif
