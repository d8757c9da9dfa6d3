/* llvm-objdump listings, which name no target. */
#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_set_target(context, size % 2 ? "gfx942" : "gfx1100");
    exercise_check(context, data, size);
    waitless_context_free(context);
    return 0;
}
