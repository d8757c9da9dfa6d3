/* Finds the LLVMs that are installed: the one that WAITLESS_LLVM names; or else the distribution's,
 * newest first, then ROCm's, then those on the PATH. Nothing is loaded or started to do so. */
#ifndef WLS_INPUT_LLVM_LLVM_H
#define WLS_INPUT_LLVM_LLVM_H

#include "isa/target.h"

typedef enum wls_llvm_piece {
    WLS_LLVM_LIBRARY,   /* libLLVM, for its disassembler */
    WLS_LLVM_ASSEMBLER, /* llvm-mc */
    WLS_LLVM_LINKER,    /* ld.lld */
} wls_llvm_piece;

typedef WLS_LIST(const char *) wls_file_paths;

/* Every copy of the piece, best first. An old one may not know a chip that a later one does. */
wls_file_paths wls_find_llvm(wls_arena *arena, wls_llvm_piece piece);

/* These fail with WLS_ERR_NEEDS_LLVM, and say what to install. */
wls_status wls_fail_to_find(wls_llvm_piece piece, wls_error *error);
wls_status wls_fail_on_chip(const wls_target *target, wls_error *error);
/* Only unless there is a library or an llvm-mc to decode machine code. */
wls_status wls_require_disassembler(wls_arena *arena, wls_error *error);

/* Where a 16-bit operand can be either half of a register, which LLVM has two syntaxes for. */
#define WLS_TRUE16_FAMILIES (WLS_GFX11 | WLS_GFX12)

/* LLVM prints a comment beside an operand that the words do not encode properly. */
static inline bool wls_has_bad_operand(wls_text disassembly)
{
    return memchr(disassembly.data, '*', disassembly.size) != NULL;
}

/* LLVM's name for a wave size, as a target feature. */
static inline const char *wls_wave_feature(unsigned wave_size)
{
    return wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
}

#endif
