/* Compressed offload bundles ("CCOB"), which clang writes under --offload-compress. */
#ifndef WLS_INPUT_UNPACK_H
#define WLS_INPUT_UNPACK_H

#include "input/bytes.h"

#define WLS_PACKED_MAGIC "CCOB"

typedef struct wls_packed {
    wls_bytes stream;
    uint64_t unpacked_size;
    bool zstd; /* else zlib */
} wls_packed;

/* Reads the header at the start of `bytes`, which may go on past the bundle. */
wls_status wls_read_packed(wls_arena *arena, wls_bytes bytes, wls_packed *packed, wls_error *error);

/* Unpacks one part, which must lie within `unpacked_size`, and keeps nothing else: a bundle holds
 * the same code for many targets, and may be far larger than the memory that we allow ourselves. */
wls_status wls_unpack(wls_arena *arena, const wls_packed *packed, uint64_t offset, uint64_t size,
                      wls_bytes *part, wls_error *error);

#endif
