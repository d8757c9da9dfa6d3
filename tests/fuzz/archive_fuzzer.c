/* Archives: ar, ZIP, AOTriton's and .kpack. It has a corpus of its own, since a mutation seldom
 * gets from one format to another. Every member is unpacked and opened; none is decoded. */
#include "fuzz/exercise.h"
#include "input/containers/container.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!wls_is_container((wls_bytes){data, size}))
        return -1;
    waitless_context *context = context_without_llvm();
    if (size % 2 && waitless_set_target(context, "gfx900") != WAITLESS_OK)
        abort();
    exercise_check(context, data, size);
    waitless_context_free(context);
    return 0;
}
