/* Compressed streams, by zlib, zstd or liblzma. */
#ifndef WLS_INPUT_CONTAINERS_UNPACK_H
#define WLS_INPUT_CONTAINERS_UNPACK_H

#include "input/bytes.h"

typedef enum wls_compression {
    WLS_ZLIB,    /* or gzip */
    WLS_DEFLATE, /* the same, with no header */
    WLS_ZSTD,
    WLS_XZ,
} wls_compression;

typedef struct wls_packed {
    wls_compression method;
    wls_bytes stream;
    uint64_t unpacked_size;
} wls_packed;

/* Unpacks one piece, and keeps nothing else: a bundle holds the same code for many targets, and
 * may be far larger than the memory that we allow ourselves. */
wls_status wls_unpack(wls_arena *arena, const wls_packed *packed, uint64_t offset, uint64_t size,
                      wls_bytes *piece, wls_error *error);

/* As much as there is of the first `size` bytes, whatever `unpacked_size` says. */
wls_bytes wls_unpack_start(wls_arena *arena, const wls_packed *packed, size_t size);

/* Unpacks all of it into a temporary file that has no name, and maps that. */
wls_status wls_unpack_to_file(wls_arena *arena, const wls_packed *packed, wls_bytes *whole,
                              wls_error *error);

/* For a stream that is followed by other bytes: cuts those off. */
wls_status wls_find_stream_end(wls_arena *arena, wls_packed *packed, wls_error *error);

#endif
