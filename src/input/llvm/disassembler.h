/* LLVM's disassembler, in a process of its own.
 *
 * It crashes on about one random word in 20,000, may print, and would clash with an LLVM that our
 * host has loaded. In a child process, such a word is just one more that does not decode. */
#ifndef WLS_INPUT_LLVM_DISASSEMBLER_H
#define WLS_INPUT_LLVM_DISASSEMBLER_H

#include "input/encoding.h"

enum {
    WLS_DISASSEMBLER_BATCH = 2048
};

typedef struct wls_disassembler wls_disassembler;

/* The process starts on first use, and ends when the arena is released. */
wls_disassembler *wls_new_disassembler(wls_arena *arena);

/* Sets texts[i] to the instruction that is exactly encodings[i], or to nothing if there is none.
 * After a word that crashes LLVM, the rest get nothing too. The texts last until the next call. */
wls_status wls_disassemble(wls_disassembler *state, const wls_target *target,
                           const wls_bytes *encodings, uint32_t count, wls_text *texts,
                           wls_error *error);

#endif
