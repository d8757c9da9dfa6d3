/* Every limit on input. Each is well above the largest real file that we know of, and
 * docs/inputs.md lists them for users. */
#ifndef WLS_INPUT_INPUT_LIMITS_H
#define WLS_INPUT_INPUT_LIMITS_H

#include <stdint.h>

#define WLS_MIB (UINT64_C(1) << 20)

#define WLS_MAX_TEXT_BYTES (1024 * WLS_MIB)
#define WLS_MAX_STREAM_BYTES (2048 * WLS_MIB) /* from a pipe, which cannot be mapped */
#define WLS_MAX_FUNCTION_BYTES (64 * WLS_MIB) /* of machine code */

#define WLS_MAX_BUNDLE_ENTRIES 256
#define WLS_MAX_BUNDLE_NAME 1024
#define WLS_MAX_ARCHIVE_DEPTH 4
#define WLS_MAX_XZ_MEMORY (128 * WLS_MIB)
#define WLS_MAX_UNPACKED_CONTAINER (16384 * WLS_MIB) /* a bundle, or all members of an archive */
#define WLS_MAX_UNPACKED_OBJECT (2048 * WLS_MIB)

#define WLS_MAX_MACRO_TEXT                                                                         \
    (128 * WLS_MIB) /* a file and its includes, if llvm-mc must read them                          \
                     */
#define WLS_MAX_INCLUDED_FILES 200
#define WLS_MAX_INCLUDE_DEPTH 64
#define WLS_MAX_REPEATS 2000000
#define WLS_MAX_FILL (64 * WLS_MIB) /* the count of one .fill, .zero, .space or .skip */
#define WLS_ASSEMBLER_SECONDS 10    /* unless WAITLESS_ASSEMBLER_SECONDS says otherwise */
#define WLS_ASSEMBLER_MEMORY (2048 * WLS_MIB)
#define WLS_ASSEMBLER_OUTPUT (256 * WLS_MIB)

#endif
