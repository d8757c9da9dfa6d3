/* Concrete register values, for deciding branches as a real run would.
 *
 * Arguments and memory hold seeded values, mostly small so that comparisons go both ways. A VGPR
 * is known only while all its lanes agree. What an instruction outside the common integer ones
 * writes becomes unknown: nothing is ever guessed. */
#ifndef TESTS_EXECUTOR_REGISTERS_H
#define TESTS_EXECUTOR_REGISTERS_H

#include "ir/function.h"

typedef struct register_file register_file;

register_file *new_register_file(wls_arena *arena, const wls_target *target, uint64_t seed);
void compute(register_file *file, const wls_instruction *instruction);
/* False if the condition is unknown. */
bool decide_branch(const register_file *file, const wls_operation *branch, bool *taken);

#endif
