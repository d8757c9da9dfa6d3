/* The instructions that use only registers, with a real value in every lane.
 *
 * This is the oracle for what the analyses say about values, so it shares nothing with them: an
 * opcode's meaning comes from its name, and its modifiers from its text. An opcode with no formula
 * writes a hash of its name, modifiers and inputs, so that equal work gives equal results. */
#ifndef TESTS_EXECUTOR_ALU_H
#define TESTS_EXECUTOR_ALU_H

#include "executor/operands.h"

/* Runs a scalar or vector ALU operation, or a ds_ permute or swizzle. True if what it wrote is what
 * hardware would write, and false if it is a hash or floating point. */
bool run_operation(wave_registers *wave, const wls_operation *operation);

/* The same in two steps, for an operation that runs often. */
typedef struct alu_step alu_step;
const alu_step *decode_alu_step(wls_arena *arena, const wls_operation *operation);
bool run_alu_step(wave_registers *wave, const alu_step *step);

#endif
