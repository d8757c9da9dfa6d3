/* Disassembly by running llvm-mc, for an LLVM that has no shared library, such as ROCm 6's. It
 * gives the same text, but starts a process for each batch. */
#ifndef WLS_INPUT_LLVM_DISASSEMBLER_PROGRAM_H
#define WLS_INPUT_LLVM_DISASSEMBLER_PROGRAM_H

#include "input/encoding.h"

/* As wls_disassemble(), with the texts in the arena. */
wls_status wls_disassemble_by_program(wls_arena *arena, const wls_target *target,
                                      const wls_bytes *encodings, uint32_t count, wls_text *texts,
                                      wls_error *error);

#endif
