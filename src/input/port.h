/* Reads a function as if it were for another chip. */
#ifndef WLS_INPUT_PORT_H
#define WLS_INPUT_PORT_H

#include "ir/function.h"

/* The settings of `written_for` carry over where `chip` gives none and can have them. */
wls_target wls_ported_target(const wls_target *written_for, const wls_target *chip);

/* For a function that has just been loaded. An instruction that the chip lacks keeps its old
 * operation, so that the others can still be checked. */
void wls_port_function(wls_arena *arena, const wls_target *chip, wls_function *function);

#endif
