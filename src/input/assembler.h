/* Runs llvm-mc on prepared assembly. */
#ifndef WLS_INPUT_ASSEMBLER_H
#define WLS_INPUT_ASSEMBLER_H

#include "input/bytes.h"
#include "input/macro_source.h"

/* What llvm-mc must be told and files seldom say. */
typedef struct wls_assembler_settings {
    wls_target target;
    bool wave_size_is_known;
    wls_setting true16; /* whether 16-bit operands are written v0.l */
} wls_assembler_settings;

/* Makes an object, or with `as_text` the expanded assembly. Where the settings leave something
 * open and the text assembles only one way, they are changed to say so. Messages start with the
 * user's file and line. */
wls_status wls_assemble(wls_arena *arena, const wls_macro_source *source,
                        const wls_input_options *options, wls_assembler_settings *settings,
                        bool as_text, wls_bytes *output, wls_error *error);

#endif
