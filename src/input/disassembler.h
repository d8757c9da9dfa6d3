/* LLVM's disassembler, in a process of its own.
 *
 * It crashes on about one random word in 20,000, and may print. In a child process, such a word
 * is just one more that does not decode. */
#ifndef WLS_INPUT_DISASSEMBLER_H
#define WLS_INPUT_DISASSEMBLER_H

#include "input/encoding.h"

enum {
    WLS_DISASSEMBLER_BATCH = 2048
};

typedef struct wls_disassembler wls_disassembler;

/* Loads LLVM. Releasing the arena ends the child process. */
wls_status wls_new_disassembler(wls_arena *arena, wls_disassembler **disassembler,
                                wls_error *error);

/* Sets texts[i] to the instruction that is exactly encodings[i], or to nothing if there is none.
 * After a word that crashes LLVM, the rest get nothing too. The texts last until the next call. */
wls_status wls_disassemble(wls_disassembler *disassembler, const wls_target *target,
                           const wls_bytes *encodings, uint32_t count, wls_text *texts,
                           wls_error *error);

#endif
