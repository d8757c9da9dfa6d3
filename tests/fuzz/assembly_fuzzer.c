/* Assembly, through every command. The size picks the options, so that seeds stay plain files. Text
 * that needs the assembler is followed as far as our own rewriting of it. */
#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    waitless_context *context = context_without_llvm();
    waitless_set_option(context, WAITLESS_STRICT, size % 2 == 0);
    waitless_set_option(context, WAITLESS_TRACKING, size % 3 == 0);
    waitless_set_option(context, WAITLESS_SHOW_STATE, size % 5 == 0);
    /* With a launch, even a fragment is searched for races. */
    if (size % 7 < 4)
        waitless_set_workgroup_size(context, 64 << size % 7, 1, 1);
    if (exercise_check(context, data, size)) {
        exercise_fix(context, data, size, size % 11 < 5 ? WAITLESS_FIX_TIGHTEN : 0);
        if (size % 13 < 3)
            exercise_timing(context, data, size);
    }
    waitless_context_free(context);
    return 0;
}
