/* Assembly that is not plain: llvm-mc makes an object of it, which we read like any other. */
#ifndef WLS_INPUT_MACRO_MODULE_H
#define WLS_INPUT_MACRO_MODULE_H

#include "input/assembler.h"
#include "input/code_object.h"

typedef struct wls_macro_module {
    wls_module module; /* first, so that its callbacks can find the rest */
    const wls_input_options *options;
    wls_macro_source prepared;
    wls_assembler_settings settings;
    wls_code_object object;
    const uint64_t *repeated_marks; /* a bit for each mark that was copied more than once */
} wls_macro_module;

/* The source and the options must last as long as the module. */
wls_status wls_open_macro_module(wls_arena *arena, const wls_source *source,
                                 const wls_input_options *options, wls_macro_module *module,
                                 wls_error *error);

/* The mark that a relocation carries, or NULL if it is an ordinary one. */
const wls_mark *wls_mark_in(const wls_macro_module *module, const wls_relocation *relocation);

#endif
