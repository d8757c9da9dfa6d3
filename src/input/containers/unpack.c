#include "input/containers/unpack.h"

#include "input/input_limits.h"
#include "input/mapping.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <lzma.h>
#include <unistd.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    CHUNK_BYTES = 128 << 10,
    LARGEST_ZSTD_WINDOW_LOG = 31,
    ZLIB_OR_GZIP = 32, /* added to zlib's window bits */
};

/* A decompressor, at some point in its stream. */
typedef struct unpacker {
    wls_bytes rest;
    ZSTD_DCtx *zstd;
    z_stream *zlib;
    lzma_stream *xz;
    bool ended;
} unpacker;

static void release_zstd(void *context)
{
    ZSTD_freeDCtx(context);
}

static void release_zlib(void *stream)
{
    inflateEnd(stream);
}

static void release_xz(void *stream)
{
    lzma_end(stream);
}

static unpacker start_unpacking(wls_arena *arena, const wls_packed *packed)
{
    unpacker made = {.rest = packed->stream};
    if (packed->method == WLS_ZSTD) {
        made.zstd = ZSTD_createDCtx();
        if (!made.zstd)
            wls_out_of_memory();
        wls_arena_defer(arena, release_zstd, made.zstd);
        ZSTD_DCtx_setParameter(made.zstd, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_LOG);
    } else if (packed->method == WLS_XZ) {
        made.xz = WLS_NEW(arena, lzma_stream);
        if (lzma_stream_decoder(made.xz, WLS_MAX_XZ_MEMORY, 0) != LZMA_OK)
            wls_out_of_memory();
        wls_arena_defer(arena, release_xz, made.xz);
    } else {
        made.zlib = WLS_NEW(arena, z_stream);
        int window = packed->method == WLS_DEFLATE ? -MAX_WBITS : MAX_WBITS + ZLIB_OR_GZIP;
        if (inflateInit2(made.zlib, window) != Z_OK)
            wls_out_of_memory();
        wls_arena_defer(arena, release_zlib, made.zlib);
    }
    return made;
}

/* What one call of a decompressor did. */
typedef struct progress {
    size_t used, made;
    bool failed, ended;
} progress;

static progress step_zstd(const unpacker *state, uint8_t *output, size_t room)
{
    ZSTD_inBuffer from = {state->rest.data, state->rest.size, 0};
    ZSTD_outBuffer to = {output, room, 0};
    size_t result = ZSTD_decompressStream(state->zstd, &to, &from);
    return (progress){from.pos, to.pos, ZSTD_isError(result), result == 0};
}

static progress step_xz(const unpacker *state, uint8_t *output, size_t room)
{
    lzma_stream *stream = state->xz;
    stream->next_in = state->rest.data;
    stream->avail_in = state->rest.size;
    stream->next_out = output;
    stream->avail_out = room;
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    return (progress){state->rest.size - stream->avail_in, room - stream->avail_out,
                      result != LZMA_OK && result != LZMA_STREAM_END, result == LZMA_STREAM_END};
}

static progress step_zlib(const unpacker *state, uint8_t *output, size_t room)
{
    z_stream *stream = state->zlib;
    stream->next_in = state->rest.data;
    stream->avail_in = (uInt)WLS_MIN(state->rest.size, UINT_MAX);
    stream->next_out = output;
    stream->avail_out = (uInt)WLS_MIN(room, UINT_MAX);
    int result = inflate(stream, Z_NO_FLUSH);
    return (progress){(size_t)(stream->next_in - state->rest.data),
                      (size_t)(stream->next_out - output), result != Z_OK && result != Z_STREAM_END,
                      result == Z_STREAM_END};
}

/* Returns how many bytes it made: fewer than asked for if the stream ends or is damaged. */
static size_t fill(unpacker *state, uint8_t *output, size_t size)
{
    size_t done = 0;
    while (done < size && !state->ended) {
        progress step = (state->zstd ? step_zstd
                         : state->xz ? step_xz
                                     : step_zlib)(state, output + done, size - done);
        if (step.failed || step.used + step.made == 0)
            break;
        state->rest = wls_bytes_after(state->rest, step.used);
        state->ended = step.ended;
        done += step.made;
    }
    return done;
}

static wls_status damaged(wls_error *error)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the compressed data is damaged or cut short");
}

static wls_status fail_to_keep(wls_error *error)
{
    return wls_fail(error, WLS_ERR_IO, "cannot unpack it into a file under $TMPDIR: %m");
}

/* Unpacks the next `size` bytes into a file; or, if that is -1, passes over them. */
static wls_status pour(wls_arena *arena, unpacker *state, uint64_t size, int file, wls_error *error)
{
    uint8_t *chunk = size ? WLS_NEW_RAW(arena, uint8_t, CHUNK_BYTES) : NULL;
    for (uint64_t done = 0; done < size; done += CHUNK_BYTES) {
        size_t wanted = WLS_MIN(size - done, CHUNK_BYTES);
        if (fill(state, chunk, wanted) != wanted)
            return damaged(error);
        if (file >= 0 && !wls_write_whole(file, (wls_bytes){chunk, wanted}))
            return fail_to_keep(error);
    }
    return WLS_OK;
}

wls_status wls_unpack(wls_arena *arena, const wls_packed *packed, uint64_t offset, uint64_t size,
                      wls_bytes *piece, wls_error *error)
{
    if (size > WLS_MAX_UNPACKED_OBJECT)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "a compressed code object claims %" PRIu64
                        " bytes, and the limit is %" PRIu64 " MiB",
                        size, WLS_MAX_UNPACKED_OBJECT / WLS_MIB);
    uint8_t *output = WLS_NEW_RAW(arena, uint8_t, size);
    wls_arena_mark mark = wls_arena_save(arena);
    unpacker state = start_unpacking(arena, packed);
    wls_status status = pour(arena, &state, offset, -1, error);
    if (status == WLS_OK && fill(&state, output, size) != size)
        status = damaged(error);
    wls_arena_restore(arena, mark);
    *piece = (wls_bytes){output, size};
    return status;
}

wls_bytes wls_unpack_start(wls_arena *arena, const wls_packed *packed, size_t size)
{
    uint8_t *output = WLS_NEW_RAW(arena, uint8_t, size);
    wls_arena_mark mark = wls_arena_save(arena);
    unpacker state = start_unpacking(arena, packed);
    size_t made = fill(&state, output, size);
    wls_arena_restore(arena, mark);
    return (wls_bytes){output, made};
}

wls_status wls_unpack_to_file(wls_arena *arena, const wls_packed *packed, wls_bytes *whole,
                              wls_error *error)
{
    wls_arena *scratch = WLS_NEW(arena, wls_arena);
    wls_free_later(arena, scratch);
    const char *directory = getenv("TMPDIR");
    char *path =
        wls_format(scratch, "%s/waitless-XXXXXX", directory && *directory ? directory : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return fail_to_keep(error);
    unlink(path);
    wls_close_later(scratch, file);
    unpacker state = start_unpacking(scratch, packed);
    wls_status status = pour(scratch, &state, packed->unpacked_size, file, error);
    if (status == WLS_OK && !wls_map_descriptor(arena, file, whole))
        status = fail_to_keep(error);
    wls_arena_free(scratch);
    return status;
}

wls_status wls_find_stream_end(wls_arena *arena, wls_packed *packed, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(arena);
    unpacker state = start_unpacking(arena, packed);
    uint8_t extra;
    wls_status status = pour(arena, &state, packed->unpacked_size, -1, error);
    if (status == WLS_OK && (fill(&state, &extra, 1) != 0 || !state.ended))
        status = damaged(error);
    wls_arena_restore(arena, mark);
    packed->stream.size -= status == WLS_OK ? state.rest.size : 0;
    return status;
}
