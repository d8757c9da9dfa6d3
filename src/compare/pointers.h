/* Which pointer argument an address was computed from. */
#ifndef WLS_COMPARE_POINTERS_H
#define WLS_COMPARE_POINTERS_H

#include "compare/keys.h"

void wls_start_pointers(wls_proof *proof);

/* Whether it is a scalar load from the kernel's arguments, or its dispatch packet, at a constant
 * offset. Nothing writes those while the kernel runs. */
bool wls_reads_arguments(wls_proof *proof, const wls_instance *site, uint32_t *pointer,
                         uint32_t *offset);
/* The word at that offset from the pointer that arrives in that register. */
wls_term *wls_argument_value(wls_proof *proof, uint32_t pointer, uint32_t offset);

/* The low word of the one argument that the address high:low is an offset from; or NULL. A pointer
 * that a loop carries is assumed to stay within its argument, until that has been refuted. */
const wls_term *wls_argument_behind(wls_proof *proof, wls_term *low, wls_term *high);
/* Checks those assumptions, once every loop's back edges are known. False if one was refuted. */
bool wls_confirm_pointers(wls_proof *proof);

#endif
