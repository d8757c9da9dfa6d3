/* Code objects, decoded by LLVM. One context serves all inputs, since starting a decoder is slow.
 */
#include "fuzz/exercise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static waitless_context *context;
    if (!context)
        context = waitless_context_new();
    /* Text could start the assembler, which is not ours to test. */
    if (size < 4 || memcmp(data, "\177ELF", 4) != 0)
        return -1;
    exercise_check(context, data, size);
    return 0;
}
