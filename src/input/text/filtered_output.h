/* Compiler Explorer shows a compiler's output with its C++ names demangled and most directives left
 * out. Data then seems to stand among the code, and the metadata loses the lines around it. */
#ifndef WLS_INPUT_TEXT_FILTERED_OUTPUT_H
#define WLS_INPUT_TEXT_FILTERED_OUTPUT_H

#include "input/text/assembly_lexer.h"

/* Whether only such output has this label in a section of code. */
bool wls_is_filtered_label(wls_piece label);

/* If the piece starts what is left of the metadata, passes over all of that and returns true. Sets
 * `target` if it names one. */
bool wls_skip_filtered_metadata(wls_lexer *lexer, wls_piece piece, wls_text *target);

#endif
