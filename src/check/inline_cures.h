/* Says how to cure a finding in the source, where one of its two instructions is inline assembly.
 */
#ifndef WLS_CHECK_INLINE_CURES_H
#define WLS_CHECK_INLINE_CURES_H

#include "ir/finding.h"

/* Sets the finding's `help`, if it is such a finding and has a cure. */
void wls_word_inline_cure(wls_arena *arena, const wls_function *function, wls_finding *finding);
/* For a compiled object, which does not say what came from inline assembly: a sentence that holds
 * if either instruction did. NULL if there is none. */
const char *wls_word_compiled_cure(wls_arena *arena, const wls_function *function,
                                   const wls_finding *finding);

#endif
