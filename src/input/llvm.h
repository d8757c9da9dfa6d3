/* Finds the LLVM that is installed: the one that WAITLESS_LLVM names, else the newest of the
 * distribution's, else ROCm's, else one on the PATH. Both calls fail with WLS_ERR_NEEDS_LLVM, and
 * say what to install. */
#ifndef WLS_INPUT_LLVM_H
#define WLS_INPUT_LLVM_H

#include "isa/target.h"

/* The path of llvm-mc. */
wls_status wls_find_assembler(wls_arena *arena, const char **path, wls_error *error);

/* A dlopen() handle for libLLVM. It stays loaded: LLVM cannot be unloaded safely. */
wls_status wls_load_llvm(wls_arena *arena, void **library, wls_error *error);

/* Fails unless one or the other is there to decode machine code. */
wls_status wls_require_disassembler(wls_arena *arena, wls_error *error);

/* For when LLVM turns out to be older than the chip; llvm-mc then prints the warning. */
wls_status wls_fail_on_chip(const wls_target *target, wls_error *error);
#define WLS_UNKNOWN_CHIP_WARNING "is not a recognized processor"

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
