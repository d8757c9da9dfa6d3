/* Finds the LLVM that is installed: the one that WAITLESS_LLVM names, else the newest of the
 * distribution's, else ROCm's. Both calls fail with WLS_ERR_NEEDS_LLVM, and say what to install. */
#ifndef WLS_INPUT_LLVM_H
#define WLS_INPUT_LLVM_H

#include "base/text.h"

/* The path of llvm-mc. */
wls_status wls_find_assembler(wls_arena *arena, const char **path, wls_error *error);

/* A dlopen() handle for libLLVM. It stays loaded: LLVM cannot be unloaded safely. */
wls_status wls_load_llvm(wls_arena *arena, void **library, wls_error *error);

/* LLVM's name for a wave size, as a target feature. */
static inline const char *wls_wave_feature(unsigned wave_size)
{
    return wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
}

#endif
