/* Sources: clang's ClangOffloadBundler.rst ("Bundled Binary File Layout", "Bundle Entry ID",
 * "Compression and Decompression"), and LLVM's Object/OffloadBinary.h. */
#include "input/containers/bundle.h"

#include "input/input_limits.h"

#include <inttypes.h>

enum {
    MAGIC_SIZE = sizeof WLS_BUNDLE_MAGIC - 1,
    BUNDLE_HEADER_SIZE = MAGIC_SIZE + 8, /* then for each entry: offset, size, name size, name */
    ENTRY_HEADER_SIZE = 24,
    LARGEST_TABLE =
        BUNDLE_HEADER_SIZE + WLS_MAX_BUNDLE_ENTRIES * (ENTRY_HEADER_SIZE + WLS_MAX_BUNDLE_NAME),
};

bool wls_is_bundle(wls_bytes bytes)
{
    return wls_bytes_start_with(bytes, WLS_BUNDLE_MAGIC) ||
           wls_bytes_start_with(bytes, WLS_OFFLOAD_BINARY_MAGIC) ||
           (wls_bytes_start_with(bytes, WLS_PACKED_BUNDLE_MAGIC) && bytes.size > 5 &&
            bytes.data[5] == 0);
}

/* That is the name of its first entry, or zstd's own magic number. */
bool wls_is_plainly_bundle(wls_bytes bytes)
{
    const size_t first_name = BUNDLE_HEADER_SIZE + ENTRY_HEADER_SIZE, longest_header = 32;
    wls_text start = {(const char *)bytes.data, WLS_MIN(bytes.size, longest_header + 4)};
    if (wls_bytes_start_with(bytes, WLS_PACKED_BUNDLE_MAGIC))
        return wls_text_contains(start, "\x28\xb5\x2f\xfd");
    return bytes.size > first_name && bytes.data[first_name - 1] == 0 &&
           (wls_bytes_start_with(wls_bytes_after(bytes, first_name), "host-") ||
            wls_bytes_start_with(wls_bytes_after(bytes, first_name), "hip"));
}

/* Names of AMD's triples have changed and may again, so it is the others that are listed. */
static bool is_for_another_machine(wls_text id)
{
    static const char *const machines[] = {"nvptx", "x86_64", "aarch64", "powerpc", "ppc64"};
    for (size_t i = 0; i < WLS_COUNT_OF(machines); i++)
        if (wls_text_contains(id, machines[i]))
            return true;
    return wls_text_starts_with(id, "host-");
}

void wls_add_bundle_entry(const wls_search *search, wls_text id, wls_part part)
{
    if (is_for_another_machine(id))
        return;
    const char *name = wls_string(search->arena, id), *processor = strstr(name, "-gfx");
    part.target_name = processor ? processor + 1 : strstr(name, "spirv") ? "amdgcnspirv" : NULL;
    wls_add_part(search, part);
}

static wls_status damaged(wls_error *error, const char *what)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the offload bundle is damaged or cut short: %s",
                    what);
}

/* ---- Bundles ---- */

/* Adds a part like `whole` for each entry of the table, whose contents must lie within `whole`.
 * Sets `end` to where the last of them ends. */
static wls_status read_table(const wls_search *search, wls_bytes table, wls_part whole,
                             uint64_t *end)
{
    if (table.size < BUNDLE_HEADER_SIZE || !wls_bytes_start_with(table, WLS_BUNDLE_MAGIC))
        return damaged(search->error, "it has no header");
    uint64_t count = wls_read64(table.data + MAGIC_SIZE);
    if (count > WLS_MAX_BUNDLE_ENTRIES)
        return wls_fail(search->error, WLS_ERR_LIMIT,
                        "the offload bundle claims %" PRIu64 " entries, and the limit is %d", count,
                        WLS_MAX_BUNDLE_ENTRIES);
    uint64_t at = BUNDLE_HEADER_SIZE;
    *end = at;
    for (uint64_t i = 0; i < count; i++) {
        wls_bytes header, id;
        if (!wls_slice(table, at, ENTRY_HEADER_SIZE, &header) ||
            !wls_slice(table, at + ENTRY_HEADER_SIZE, wls_read64(header.data + 16), &id) ||
            id.size > WLS_MAX_BUNDLE_NAME)
            return damaged(search->error, "its list of entries is not valid");
        at += ENTRY_HEADER_SIZE + id.size;
        *end = WLS_MAX(*end, at);
        wls_part part = whole;
        part.offset = wls_read64(header.data);
        part.size = wls_read64(header.data + 8);
        if (part.size == 0) /* the host's entry, whose offset may lie past the end */
            continue;
        if (part.offset > whole.size || part.size > whole.size - part.offset)
            return wls_fail(search->error, WLS_ERR_MALFORMED,
                            "the offload bundle is damaged or cut short: an entry claims %" PRIu64
                            " bytes at offset %" PRIu64 ", but there are only %" PRIu64 " in all",
                            part.size, part.offset, whole.size);
        *end = WLS_MAX(*end, part.offset + part.size);
        if (!part.packed)
            part.bytes = (wls_bytes){whole.bytes.data + part.offset, part.size};
        wls_add_bundle_entry(search, wls_bytes_as_text(id), part);
    }
    return WLS_OK;
}

/* The header has the magic, version and method; the total size (from version 2); the unpacked
 * size; and a hash. */
static wls_status read_packed_header(wls_arena *arena, wls_bytes bytes, wls_packed *packed,
                                     wls_error *error)
{
    static const size_t header_sizes[] = {[1] = 20, [2] = 24, [3] = 32};
    static const wls_compression methods[] = {WLS_ZLIB, WLS_ZSTD};
    if (bytes.size < header_sizes[1])
        return damaged(error, "it has no header");
    unsigned version = wls_read16(bytes.data + 4), method = wls_read16(bytes.data + 6);
    if (version < 1 || version > 3 || method >= WLS_COUNT_OF(methods))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "the compressed bundle has version %u and method %u; versions 1 to 3, with "
                        "zlib or zstd, are supported",
                        version, method);
    size_t header_size = header_sizes[version];
    if (bytes.size < header_size)
        return damaged(error, "it has no header");
    const uint8_t *sizes = bytes.data + 8;
    uint64_t total = version == 1   ? bytes.size
                     : version == 2 ? wls_read32(sizes)
                                    : wls_read64(sizes);
    packed->unpacked_size = version == 1   ? wls_read32(sizes)
                            : version == 2 ? wls_read32(sizes + 4)
                                           : wls_read64(sizes + 8);
    packed->method = methods[method];
    if (packed->unpacked_size > WLS_MAX_UNPACKED_CONTAINER)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "the compressed bundle claims to hold %" PRIu64
                        " bytes, and the limit is %" PRIu64 " MiB",
                        packed->unpacked_size, WLS_MAX_UNPACKED_CONTAINER / WLS_MIB);
    if (total < header_size || !wls_slice(bytes, header_size, total - header_size, &packed->stream))
        return damaged(error, "its compressed data runs past its end");
    return version == 1 ? wls_find_stream_end(arena, packed, error) : WLS_OK;
}

static wls_status read_packed_bundle(const wls_search *search, wls_bytes bytes, wls_part whole,
                                     uint64_t *end)
{
    wls_packed *packed = WLS_NEW(search->arena, wls_packed);
    wls_arena *scratch = WLS_NEW(search->arena, wls_arena);
    wls_free_later(search->arena, scratch);
    wls_bytes table;
    wls_status status = read_packed_header(scratch, bytes, packed, search->error);
    if (status == WLS_OK)
        status = wls_unpack(scratch, packed, 0, WLS_MIN(packed->unpacked_size, LARGEST_TABLE),
                            &table, search->error);
    whole.packed = packed;
    whole.bytes = packed->stream;
    whole.size = packed->unpacked_size;
    if (status == WLS_OK)
        status = read_table(search, table, whole, end);
    wls_arena_free(scratch);
    WLS_TRY(status);
    *end = (uint64_t)(packed->stream.data - bytes.data) + packed->stream.size;
    return WLS_OK;
}

/* ---- Offload binaries ---- */

enum {
    BINARY_HEADER_SIZE = 32, /* magic, version, size, the entry's offset and size */
    BINARY_ENTRY_SIZE = 40,  /* kinds, flags, offset and count of strings, image offset and size */
    STRING_PAIR_SIZE = 16,   /* the offsets of a key and its value */
};

static wls_text string_at(wls_bytes binary, uint64_t offset)
{
    wls_bytes rest = wls_bytes_after(binary, WLS_MIN(offset, binary.size));
    const char *start = (const char *)rest.data;
    return (wls_text){start, strnlen(start, WLS_MIN(rest.size, WLS_MAX_BUNDLE_NAME))};
}

static wls_text find_value(wls_bytes binary, wls_bytes pairs, const char *key)
{
    for (size_t at = 0; at < pairs.size; at += STRING_PAIR_SIZE)
        if (wls_text_is(string_at(binary, wls_read64(pairs.data + at)), key))
            return string_at(binary, wls_read64(pairs.data + at + 8));
    return wls_text_of("");
}

static wls_status read_offload_binary(const wls_search *search, wls_bytes bytes, wls_part part,
                                      uint64_t *end)
{
    wls_bytes binary, entry, pairs;
    if (bytes.size < BINARY_HEADER_SIZE)
        return damaged(search->error, "it has no header");
    if (wls_read32(bytes.data + 4) != 1)
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "the offload binary has version %" PRIu32 ", and only 1 is supported",
                        wls_read32(bytes.data + 4));
    *end = wls_read64(bytes.data + 8);
    if (!wls_slice(bytes, 0, *end, &binary) ||
        !wls_slice(binary, wls_read64(bytes.data + 16), BINARY_ENTRY_SIZE, &entry) ||
        wls_read64(entry.data + 16) > WLS_MAX_BUNDLE_ENTRIES ||
        !wls_slice(binary, wls_read64(entry.data + 8),
                   wls_read64(entry.data + 16) * STRING_PAIR_SIZE, &pairs) ||
        !wls_slice(binary, wls_read64(entry.data + 24), wls_read64(entry.data + 32), &part.bytes))
        return damaged(search->error, "an entry runs past its end");
    wls_text triple = find_value(binary, pairs, "triple"), chip = find_value(binary, pairs, "arch");
    const char *id = wls_format(search->arena, "%.*s-%.*s", WLS_SHOW(triple), WLS_SHOW(chip));
    wls_add_bundle_entry(search, wls_text_of(id), part);
    return WLS_OK;
}

/* ---- Any of them ---- */

wls_status wls_read_bundle(const wls_search *search, wls_bytes bytes, uint64_t *size)
{
    wls_parts *parts = search->parts;
    uint32_t count_before = parts->list.count;
    wls_part whole = {.bundle = parts->bundle_count + 1, .bytes = bytes, .size = bytes.size};
    wls_status status;
    if (wls_bytes_start_with(bytes, WLS_PACKED_BUNDLE_MAGIC))
        status = read_packed_bundle(search, bytes, whole, size);
    else if (wls_bytes_start_with(bytes, WLS_OFFLOAD_BINARY_MAGIC))
        status = read_offload_binary(search, bytes, whole, size);
    else
        status = read_table(search, bytes, whole, size);
    if (status == WLS_OK)
        parts->bundle_count++;
    else
        parts->list.count = count_before;
    return status;
}

wls_status wls_read_bundles(const wls_search *search, wls_bytes bytes)
{
    for (uint64_t size; bytes.size > 0; bytes = wls_bytes_after(bytes, size)) {
        size = 1;
        if (wls_is_bundle(bytes))
            WLS_TRY(wls_read_bundle(search, bytes, &size));
        else if (bytes.data[0] != 0 && bytes.data[0] != '\n')
            return damaged(search->error, "there are stray bytes where a bundle should start");
    }
    return WLS_OK;
}

/* ---- Writing ---- */

static void write64(uint8_t *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, sizeof value);
}

wls_status wls_replace_in_bundle(wls_arena *arena, wls_bytes bytes, const wls_part *part,
                                 wls_bytes object, wls_bytes *result, wls_error *error)
{
    const uint64_t alignment = 4096; /* the most that bundlers give an entry */
    if (part->packed)
        WLS_TRY(wls_unpack(arena, part->packed, 0, part->packed->unpacked_size, &bytes, error));
    uint64_t end = part->offset + part->size,
             growth = object.size - WLS_MIN(object.size, part->size);
    if (end < bytes.size)
        growth = (growth + alignment - 1) / alignment * alignment;
    uint8_t *made = WLS_NEW_ARRAY(arena, uint8_t, bytes.size + growth);
    memcpy(made, bytes.data, part->offset);
    memcpy(made + part->offset, object.data, object.size);
    memcpy(made + end + growth, bytes.data + end, bytes.size - end);
    /* Reading has checked the table. */
    uint64_t at = BUNDLE_HEADER_SIZE;
    for (uint64_t left = wls_read64(bytes.data + MAGIC_SIZE); left > 0; left--) {
        uint64_t offset = wls_read64(bytes.data + at), size = wls_read64(bytes.data + at + 8);
        uint64_t next = at + ENTRY_HEADER_SIZE + wls_read64(bytes.data + at + 16);
        bool is_replaced = offset == part->offset && size == part->size;
        if (next > part->offset ||
            (!is_replaced && size > 0 && offset < end && offset + size > part->offset))
            return damaged(error, "its entries overlap");
        write64(made + at, offset >= end ? offset + growth : offset);
        write64(made + at + 8, is_replaced ? object.size : size);
        at = next;
    }
    *result = (wls_bytes){made, bytes.size + growth};
    return WLS_OK;
}
