/* Assembly that is not plain: llvm-mc makes an object of it, which we read like any other. */
#ifndef WLS_INPUT_TEXT_MACRO_MODULE_H
#define WLS_INPUT_TEXT_MACRO_MODULE_H

#include "base/map.h"
#include "input/binary/code_object.h"
#include "input/text/macro_assembly.h"

typedef struct wls_macro_module {
    wls_module module; /* first, so that its callbacks can find the rest */
    const wls_input_options *options;
    wls_macro_assembly assembly;
    wls_code_object object;
    const uint64_t *repeated_marks; /* a bit for each mark that was copied more than once */
    wls_map image_addresses;        /* see written_images.h */
} wls_macro_module;

/* The source and the options must last as long as the module. */
wls_status wls_open_macro_module(wls_arena *arena, const wls_source *source,
                                 const wls_input_options *options, wls_macro_module *module,
                                 wls_error *error);

/* The mark that a relocation carries, or NULL if it is an ordinary one. */
const wls_mark *wls_mark_in(const wls_macro_module *module, const wls_relocation *relocation);

/* The lines that made the code at that offset: the one that a finding names, which for a macro is
 * the outermost call, and the statement's own. */
void wls_marks_at(const wls_macro_module *module, uint32_t section, uint64_t offset,
                  const wls_mark **place, const wls_mark **own);

#endif
