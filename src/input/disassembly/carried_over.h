/* Compares a code object with one that was made from its edited source, in all but instructions. */
#ifndef WLS_INPUT_DISASSEMBLY_CARRIED_OVER_H
#define WLS_INPUT_DISASSEMBLY_CARRIED_OVER_H

#include "input/disassembly/outline.h"

/* The first function, symbol, note, datum or address of `before` that `after` lacks or has
 * otherwise, in words; NULL if there is none. */
const char *wls_find_loss(const wls_object_outline *before, const wls_object_outline *after);

#endif
