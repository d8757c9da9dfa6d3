/* Assembles text that is not plain, as many times as it takes to learn what only the assembler can
 * tell: see macro_source.h. Most text takes one run. */
#ifndef WLS_INPUT_TEXT_MACRO_ASSEMBLY_H
#define WLS_INPUT_TEXT_MACRO_ASSEMBLY_H

#include "input/llvm/assembler.h"

typedef struct wls_macro_assembly {
    wls_macro_facts facts;
    wls_macro_source prepared;
    wls_assembler_settings settings;
    bool is_inferred_wave64;
    wls_bytes object;
} wls_macro_assembly;

/* Messages start with the file's name. */
wls_status wls_assemble_macros(wls_arena *arena, const wls_source *source,
                               const wls_input_options *options, wls_macro_assembly *assembly,
                               wls_error *error);

#endif
