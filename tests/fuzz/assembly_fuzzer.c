/* Plain assembly, through every check. The size picks the options, so that seeds stay plain files.
 */
#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_set_option(context, WAITLESS_STRICT, size % 2 == 0);
    waitless_set_option(context, WAITLESS_TRACKING, size % 3 == 0);
    waitless_set_option(context, WAITLESS_SHOW_STATE, size % 5 == 0);
    exercise_check(context, data, size);
    waitless_context_free(context);
    return 0;
}
