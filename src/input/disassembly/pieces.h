/* Fills an outline with the pieces and marks of everything in the object. */
#ifndef WLS_INPUT_DISASSEMBLY_PIECES_H
#define WLS_INPUT_DISASSEMBLY_PIECES_H

#include "input/disassembly/outline.h"

/* A function that does not decode is no failure: it stays as words, and the outline says so. */
wls_status wls_outline_object(wls_arena *arena, const wls_code_object *object, wls_loader *loader,
                              wls_object_outline *outline, wls_error *error);

#endif
