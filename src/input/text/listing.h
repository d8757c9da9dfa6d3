/* The output of `llvm-objdump -d`, the Radeon GPU Analyzer or rocgdb, which no assembler accepts.
 * Reading it needs no LLVM. */
#ifndef WLS_INPUT_TEXT_LISTING_H
#define WLS_INPUT_TEXT_LISTING_H

#include "input/input.h"

/* By its headings. Assembly that was copied from a listing, comments and all, is not one. */
bool wls_is_listing(wls_text text);
/* Whether it starts with llvm-objdump's own heading, and that names AMD GPU code. */
bool wls_is_amdgpu_listing(wls_text text);

wls_status wls_open_listing(wls_arena *arena, const wls_source *source,
                            const wls_input_options *options, const wls_module **module,
                            wls_error *error);

#endif
