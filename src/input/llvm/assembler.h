/* Runs llvm-mc on prepared assembly. */
#ifndef WLS_INPUT_LLVM_ASSEMBLER_H
#define WLS_INPUT_LLVM_ASSEMBLER_H

#include "input/bytes.h"
#include "input/text/macro_source.h"

/* What llvm-mc must be told and files seldom say. */
typedef struct wls_assembler_settings {
    wls_target target;
    bool wave_size_is_known;
    wls_setting true16; /* whether 16-bit operands are written v0.l */
} wls_assembler_settings;

typedef struct wls_assembled {
    wls_bytes output; /* as text, it has what did assemble even after a failure */
    /* After a failure, what another try could mend: the probes that were reached, each from its
     * kind on, and the statements whose mnemonic LLVM does not know. */
    WLS_LIST(wls_text) probes, unknown_statements;
} wls_assembled;

/* Makes an object, or with `as_text` the expanded assembly. Where the settings leave something
 * open and the text assembles only one way, they are changed to say so. Messages start with the
 * user's file and line. */
wls_status wls_assemble(wls_arena *arena, const wls_macro_source *source,
                        const wls_input_options *options, wls_assembler_settings *settings,
                        bool as_text, wls_assembled *result, wls_error *error);

/* What `llvm-mc --show-encoding` prints for instructions, one a line. One that does not assemble is
 * left out, and is no failure. */
wls_status wls_show_encodings(wls_arena *arena, wls_text instructions,
                              const wls_assembler_settings *settings, wls_text *output,
                              wls_error *error);

#endif
