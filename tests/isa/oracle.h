/* Judges the instruction parser against what LLVM's MCInstrInfo says of the same text. */
#ifndef TESTS_ISA_ORACLE_H
#define TESTS_ISA_ORACLE_H

#include "isa/operation.h"

/* The fields of one line from tools/opcodes/probe.cpp. */
typedef struct llvm_report {
    char *text, *opcode, *flags, *memory, *size, *operands, *reads, *writes;
} llvm_report;

/* Against a shell pattern, with @(a|b) and the like. */
bool name_matches(const char *name, const char *pattern);

/* Cuts the line into fields. False if it reports an error, whose message is then in `opcode`. */
bool read_llvm_report(char *line, llvm_report *report);

/* Parses `text`, and says how the result differs from the report; NULL if it does not. */
const char *compare_with_llvm(wls_arena *arena, const wls_target *target, const char *text,
                              const llvm_report *report);

#endif
