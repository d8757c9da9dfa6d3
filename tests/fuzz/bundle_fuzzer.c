/* Offload bundles, plain and compressed, and host objects that embed them. */
#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    exercise_check(context, data, size);
    waitless_context_free(context);
    return 0;
}
