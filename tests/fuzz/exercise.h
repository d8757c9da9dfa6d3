/* What the fuzz targets share. They use the library as a client would. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <waitless/waitless.h>

/* libFuzzer calls this for each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Opens and checks the bytes, and writes the report as JSON and text. Aborts if the JSON does not
 * parse, or if the verdict is clean when nothing was analysed. Says whether anything was. */
bool exercise_check(waitless_context *context, const uint8_t *data, size_t size);

/* These two are for bytes in which something was analysed. The first compares the repaired code
 * with them, and aborts if it cannot be read. */
void exercise_fix(waitless_context *context, const uint8_t *data, size_t size, unsigned flags);
void exercise_timing(waitless_context *context, const uint8_t *data, size_t size);

/* A new context that finds no LLVM, so that only our own parsers run. */
waitless_context *context_without_llvm(void);

/* The path of a file in memory that holds the bytes, until the next call. */
const char *file_holding(const uint8_t *data, size_t size);

waitless_sink discard;

/* Times the first function of some assembly, and writes the result as text. */
void analyze_text(waitless_context *context, waitless_analysis *analysis, const char *text);

#endif
