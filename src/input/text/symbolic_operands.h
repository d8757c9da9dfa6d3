/* Operands that name a symbol of the file, where only the assembler reads them rightly. */
#ifndef WLS_INPUT_TEXT_SYMBOLIC_OPERANDS_H
#define WLS_INPUT_TEXT_SYMBOLIC_OPERANDS_H

#include "input/text/assembly.h"

/* The first statement that uses a symbol which stands for a number, or one that our parser would
 * take for a register, as `M0`; else WLS_NONE. */
uint32_t wls_find_symbolic_statement(const wls_assembly *assembly, const wls_input_options *options,
                                     const wls_target *target);

/* Compiler Explorer demangles a callee in an operand too: `scale(float*, int)@rel32@lo+4`. Gives
 * the statement with that name in quotes, or nothing if it has no such operand. */
wls_text wls_quote_demangled_operand(wls_arena *arena, wls_text statement);

#endif
