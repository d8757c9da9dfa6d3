/* Keeps llvm-mc from reading the user's files. We hand it every include ourselves, and stand macros
 * in the way of its own `.include`; but a macro can be purged, so the kernel has the last word. */
#ifndef WLS_INPUT_LLVM_CONFINEMENT_H
#define WLS_INPUT_LLVM_CONFINEMENT_H

#include "base/arena.h"

/* Rules that let a process read only `program`, its libraries and the descriptors that it is given.
 * They are a descriptor, which is closed with the arena; or -1 if Linux's Landlock is not on. */
int wls_new_confinement(wls_arena *arena, const char *program);

/* Puts the calling process under those rules. It makes system calls and nothing else. */
void wls_enter_confinement(int rules);

#endif
