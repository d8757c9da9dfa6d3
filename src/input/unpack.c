/* Source: clang's ClangOffloadBundler.rst, "Compression and Decompression". */
#include "input/unpack.h"

#include "input/input_limits.h"

#include <inttypes.h>
#include <limits.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    METHOD_ZLIB = 0,
    METHOD_ZSTD = 1,
    SKIPPED_AT_ONCE = 128 << 10,
    LARGEST_WINDOW_LOG = 31,
};

/* One of the two decompressors, at some point in its stream. */
typedef struct unpacker {
    wls_bytes rest;
    ZSTD_DCtx *zstd;
    z_stream *zlib;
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

static unpacker start_unpacking(wls_arena *arena, const wls_packed *packed)
{
    unpacker made = {.rest = packed->stream};
    if (packed->zstd) {
        made.zstd = ZSTD_createDCtx();
        if (!made.zstd)
            wls_out_of_memory();
        wls_arena_defer(arena, release_zstd, made.zstd);
        ZSTD_DCtx_setParameter(made.zstd, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    } else {
        made.zlib = WLS_NEW(arena, z_stream);
        if (inflateInit(made.zlib) != Z_OK)
            wls_out_of_memory();
        wls_arena_defer(arena, release_zlib, made.zlib);
    }
    return made;
}

/* Unpacks up to `room` bytes. False if the stream is damaged, or has nothing more to give. */
static bool step(unpacker *state, uint8_t *output, size_t room, size_t *made)
{
    size_t used;
    if (state->ended)
        return false;
    if (state->zstd) {
        ZSTD_inBuffer from = {state->rest.data, state->rest.size, 0};
        ZSTD_outBuffer to = {output, room, 0};
        size_t result = ZSTD_decompressStream(state->zstd, &to, &from);
        if (ZSTD_isError(result))
            return false;
        state->ended = result == 0;
        used = from.pos;
        *made = to.pos;
    } else {
        z_stream *stream = state->zlib;
        stream->next_in = state->rest.data;
        stream->avail_in = (uInt)WLS_MIN(state->rest.size, UINT_MAX);
        stream->next_out = output;
        stream->avail_out = (uInt)WLS_MIN(room, UINT_MAX);
        int result = inflate(stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return false;
        state->ended = result == Z_STREAM_END;
        used = (size_t)(stream->next_in - state->rest.data);
        *made = (size_t)(stream->next_out - output);
    }
    state->rest = wls_bytes_after(state->rest, used);
    return used > 0 || *made > 0;
}

static bool fill(unpacker *state, uint8_t *output, size_t size)
{
    for (size_t done = 0, made; done < size; done += made)
        if (!step(state, output + done, size - done, &made))
            return false;
    return true;
}

static bool skip(wls_arena *arena, unpacker *state, uint64_t size)
{
    uint8_t *discard = WLS_NEW_RAW(arena, uint8_t, SKIPPED_AT_ONCE);
    for (uint64_t done = 0; done < size; done += SKIPPED_AT_ONCE)
        if (!fill(state, discard, WLS_MIN(size - done, SKIPPED_AT_ONCE)))
            return false;
    return true;
}

static wls_status damaged(wls_error *error)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the compressed bundle is damaged or cut short");
}

wls_status wls_unpack(wls_arena *arena, const wls_packed *packed, uint64_t offset, uint64_t size,
                      wls_bytes *part, wls_error *error)
{
    if (size > WLS_MAX_UNPACKED_OBJECT)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "a code object in the compressed bundle claims %" PRIu64
                        " bytes, and the limit is %" PRIu64 " MiB",
                        size, WLS_MAX_UNPACKED_OBJECT / WLS_MIB);
    uint8_t *output = WLS_NEW_RAW(arena, uint8_t, size);
    wls_arena_mark mark = wls_arena_save(arena);
    unpacker state = start_unpacking(arena, packed);
    bool whole = skip(arena, &state, offset) && fill(&state, output, size);
    wls_arena_restore(arena, mark);
    *part = (wls_bytes){output, size};
    return whole ? WLS_OK : damaged(error);
}

/* Version 1 does not store its own size, so we unpack it to find where the next bundle starts. */
static wls_status find_stream_end(wls_arena *arena, wls_packed *packed, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(arena);
    unpacker state = start_unpacking(arena, packed);
    bool whole = skip(arena, &state, packed->unpacked_size);
    wls_arena_restore(arena, mark);
    packed->stream.size -= state.ended ? state.rest.size : 0;
    return whole && state.ended ? WLS_OK : damaged(error);
}

wls_status wls_read_packed(wls_arena *arena, wls_bytes bytes, wls_packed *packed, wls_error *error)
{
    /* Magic, version and method; the total size (from version 2); the unpacked size; a hash. */
    static const size_t header_sizes[] = {[1] = 20, [2] = 24, [3] = 32};
    if (bytes.size < header_sizes[1])
        return damaged(error);
    unsigned version = wls_read16(bytes.data + 4), method = wls_read16(bytes.data + 6);
    if (version < 1 || version > 3 || (method != METHOD_ZLIB && method != METHOD_ZSTD))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "the compressed bundle has version %u and method %u; versions 1 to 3, with "
                        "zlib or zstd, are supported",
                        version, method);
    size_t header_size = header_sizes[version];
    if (bytes.size < header_size)
        return damaged(error);
    const uint8_t *sizes = bytes.data + 8;
    uint64_t total = version == 1   ? bytes.size
                     : version == 2 ? wls_read32(sizes)
                                    : wls_read64(sizes);
    packed->unpacked_size = version == 1   ? wls_read32(sizes)
                            : version == 2 ? wls_read32(sizes + 4)
                                           : wls_read64(sizes + 8);
    packed->zstd = method == METHOD_ZSTD;
    if (packed->unpacked_size > WLS_MAX_UNPACKED_BUNDLE)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "the compressed bundle claims to hold %" PRIu64
                        " bytes, and the limit is %" PRIu64 " MiB",
                        packed->unpacked_size, WLS_MAX_UNPACKED_BUNDLE / WLS_MIB);
    if (total < header_size || !wls_slice(bytes, header_size, total - header_size, &packed->stream))
        return damaged(error);
    return version == 1 ? find_stream_end(arena, packed, error) : WLS_OK;
}
