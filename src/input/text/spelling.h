/* LLVM does not print every bit of every instruction, so its spelling of some words assembles to
 * other words, or not at all. This finds out which, by asking the assembler. */
#ifndef WLS_INPUT_TEXT_SPELLING_H
#define WLS_INPUT_TEXT_SPELLING_H

#include "input/llvm/assembler.h"

typedef struct wls_spelling {
    wls_text text;
    wls_bytes bytes;
    bool is_faithful; /* the text assembles to those bytes */
} wls_spelling;

/* Sets `is_faithful` in each, with one run of the assembler. */
wls_status wls_try_spellings(wls_arena *arena, const wls_assembler_settings *settings,
                             wls_spelling *spellings, uint32_t count, wls_error *error);

/* Reads an instruction's line from `llvm-mc --show-encoding`; false if it is another line. The
 * bytes are empty if some of them depend on a symbol. */
bool wls_read_encoded_line(wls_arena *arena, wls_text line, wls_spelling *spelling);

/* LLVM prints the long form of `v_nop` and its like just as it prints the short one. This adds the
 * suffix that tells them apart. */
wls_text wls_with_size_suffix(wls_arena *arena, wls_text instruction, size_t size);

#endif
