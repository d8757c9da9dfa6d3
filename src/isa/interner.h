/* Parses each distinct line once, and each distinct shape of line once.
 *
 * Two lines in three repeat an earlier one, and share its operation. Most of the others differ from
 * an earlier one only in register numbers, offsets or a label: they have its shape, and their
 * operation is a copy with those filled in. */
#ifndef WLS_ISA_INTERNER_H
#define WLS_ISA_INTERNER_H

#include "isa/operation.h"

typedef struct wls_interner wls_interner;

/* For about that many lines. Operations come from `arena`. */
wls_interner *wls_new_interner(wls_arena *arena, uint32_t line_count);

/* As wls_parse_operation(), but the operation's text may be that of an earlier, equal line. */
wls_status wls_intern_operation(wls_interner *interner, const wls_target *target, wls_text text,
                                const wls_operation **operation, wls_error *error);

#endif
