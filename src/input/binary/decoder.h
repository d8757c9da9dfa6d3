/* Machine words to instructions. Each distinct encoding goes through LLVM and the instruction
 * parser once, and the loader remembers the result. */
#ifndef WLS_INPUT_BINARY_DECODER_H
#define WLS_INPUT_BINARY_DECODER_H

#include "input/input.h"

typedef struct wls_decoded {
    wls_instruction *instructions; /* with operation, address and size; no target */
    uint32_t count;
    size_t size; /* of the code that they cover */
} wls_decoded;

/* Decodes `code`, which lies at `address`, until an instruction would start at or after `stop`.
 * WLS_ERR_UNSUPPORTED means a word that is no instruction, and leaves those before it in
 * `decoded`: past such a word, nobody knows where instructions start. The operations last until
 * the loader is next used. `following` is the code that will probably be asked for next, if any. */
wls_status wls_decode(wls_loader *loader, const wls_target *target, wls_bytes code,
                      wls_bytes following, size_t stop, uint64_t address, wls_arena *arena,
                      wls_decoded *decoded, wls_error *error);

#endif
