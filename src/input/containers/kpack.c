/* Source: ROCm/rocm-kpack (kpack.py and compression.py for the archive, loader.cpp for references).
 *
 * An archive has its magic, a version and the offset of its table of contents, which is
 * MessagePack. There `toc` maps "LIBRARY#N", the library's Nth bundle, to chips, and each chip to
 * the ordinal of its code object. */
#include "input/containers/kpack.h"

#include "base/file.h"
#include "base/map.h"
#include "input/binary/message_pack.h"
#include "input/mapping.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <zstd.h>

enum {
    HEADER_SIZE = 16,
    LARGEST_REFERENCE = 64 << 10, /* as in ROCm's loader */
    MOST_SEARCH_PATHS = 256,
};

typedef struct archive {
    const wls_metadata_node *contents;
    WLS_LIST(wls_bytes) objects; /* by ordinal */
    bool is_compressed;
} archive;

static wls_status damaged(wls_error *error, const char *what)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the .kpack archive is damaged or cut short: %s",
                    what);
}

/* Past any file's size if there is no such number. */
static uint64_t number_of(const wls_metadata_node *map, const char *key)
{
    const wls_metadata_node *item = wls_metadata_item(map, key);
    return item && item->kind == WLS_METADATA_NUMBER ? (uint64_t)item->number : UINT64_MAX;
}

/* Uncompressed objects are listed by offset and size. */
static bool index_blobs(wls_arena *arena, wls_bytes bytes, const wls_metadata_node *root,
                        archive *found)
{
    const wls_metadata_node *blobs = wls_metadata_item(root, "blobs");
    for (const wls_metadata_node *blob = blobs ? blobs->first : NULL; blob; blob = blob->next) {
        wls_bytes object;
        if (!wls_slice(bytes, number_of(blob, "offset"), number_of(blob, "size"), &object))
            return false;
        WLS_PUSH(arena, &found->objects, object);
    }
    return true;
}

/* Compressed ones follow their count, each as its size and one zstd frame. */
static bool index_frames(wls_arena *arena, wls_bytes bytes, const wls_metadata_node *root,
                         archive *found)
{
    wls_bytes rest, frame;
    if (!wls_slice(bytes, number_of(root, "zstd_offset"), number_of(root, "zstd_size"), &rest) ||
        rest.size < 4)
        return false;
    uint32_t count = wls_read32(rest.data);
    rest = wls_bytes_after(rest, 4);
    while (found->objects.count < count) {
        if (rest.size < 4 || !wls_slice(rest, 4, wls_read32(rest.data), &frame))
            return false;
        WLS_PUSH(arena, &found->objects, frame);
        rest = wls_bytes_after(rest, 4 + frame.size);
    }
    return true;
}

static wls_status open_archive(wls_arena *arena, wls_bytes bytes, archive *found, wls_error *error)
{
    if (bytes.size < HEADER_SIZE || !wls_bytes_start_with(bytes, WLS_KPACK_MAGIC))
        return damaged(error, "it has no header");
    if (wls_read32(bytes.data + 4) != 1)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "the .kpack archive has version %" PRIu32 ", and only 1 is supported",
                        wls_read32(bytes.data + 4));
    wls_bytes table = wls_bytes_after(bytes, WLS_MIN(wls_read64(bytes.data + 8), bytes.size));
    const wls_metadata_node *root = wls_parse_message_pack(arena, wls_bytes_as_text(table));
    wls_text scheme = wls_metadata_text(root, "compression_scheme");
    *found = (archive){.contents = wls_metadata_item(root, "toc"),
                       .is_compressed = wls_text_is(scheme, "zstd-per-kernel")};
    if (!found->contents || found->contents->kind != WLS_METADATA_MAP)
        return damaged(error, "it has no table of contents");
    if (!found->is_compressed && scheme.size && !wls_text_is(scheme, "none"))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "the .kpack archive is compressed by `%.*s`, and only zstd is supported",
                        (int)WLS_MIN(scheme.size, 64), scheme.data);
    if (!(found->is_compressed ? index_frames : index_blobs)(arena, bytes, root, found))
        return damaged(error, "a code object runs past its end");
    return WLS_OK;
}

static void add_object(const wls_search *search, const archive *from,
                       const wls_metadata_node *entry, wls_part part)
{
    uint64_t ordinal = number_of(entry, "ordinal");
    part.target_name = wls_string(search->arena, entry->key);
    if (ordinal >= from->objects.count) {
        part.failure = WLS_ERR_MALFORMED;
        part.reason = "the .kpack archive lists a code object that it does not hold";
    } else {
        part.bytes = from->objects.items[ordinal];
    }
    if (!part.failure && from->is_compressed) {
        part.size = ZSTD_getFrameContentSize(part.bytes.data, part.bytes.size);
        if (part.size == ZSTD_CONTENTSIZE_UNKNOWN || part.size == ZSTD_CONTENTSIZE_ERROR)
            part.size = number_of(entry, "original_size");
        wls_packed packed = {WLS_ZSTD, part.bytes, part.size};
        part.packed = WLS_COPY(search->arena, wls_packed, &packed, 1);
    }
    wls_add_part(search, part);
}

/* Early archives have no "#N". */
static wls_text library_of(wls_text key)
{
    const char *mark = key.size ? memrchr(key.data, '#', key.size) : NULL;
    return mark ? wls_text_between(key.data, mark) : key;
}

/* Adds the objects of one library, or of all if it is NULL. */
static wls_status add_objects(const wls_search *search, wls_bytes bytes, const char *library)
{
    archive from;
    WLS_TRY(open_archive(search->arena, bytes, &from, search->error));
    for (const wls_metadata_node *item = from.contents->first; item; item = item->next) {
        if (library && !wls_text_is(library_of(item->key), library))
            continue;
        if (item->kind != WLS_METADATA_MAP)
            return damaged(search->error, "its table of contents is not valid");
        wls_part part = {.member = wls_string(search->arena, item->key),
                         .library = wls_string(search->arena, library_of(item->key)),
                         .bundle = wls_new_bundle(search)};
        for (const wls_metadata_node *entry = item->first; entry; entry = entry->next)
            add_object(search, &from, entry, part);
    }
    return WLS_OK;
}

wls_status wls_read_kpack(const wls_search *search, wls_bytes bytes)
{
    return add_objects(search, bytes, NULL);
}

/* ---- References ---- */

static void append_literally(wls_builder *pattern, wls_text text)
{
    for (size_t i = 0; i < text.size; i++)
        wls_appendf(pattern, "%s%c", strchr("*?[\\", text.data[i]) ? "\\" : "", text.data[i]);
}

/* A search path is relative to the library. It has a placeholder for the chip; or, from early
 * tools, names a manifest NAME.kpm that lies beside the archives. */
static const char *pattern_of(wls_arena *arena, const char *library_path, wls_text path)
{
    static const char placeholder[] = "@GFXARCH@", manifest[] = ".kpm";
    wls_builder pattern = {.arena = arena};
    char real[PATH_MAX];
    if (!wls_text_starts_with(path, "/") && realpath(library_path, real))
        append_literally(&pattern, wls_text_between(real, strrchr(real, '/') + 1));
    const char *end = path.data + path.size;
    const char *chip = wls_text_find(path, placeholder);
    if (chip) {
        append_literally(&pattern, wls_text_between(path.data, chip));
        wls_append(&pattern, wls_text_of("*"));
        append_literally(&pattern, wls_text_between(chip + strlen(placeholder), end));
    } else if (path.size > strlen(manifest) &&
               wls_text_is(wls_text_between(end - strlen(manifest), end), manifest)) {
        append_literally(&pattern, wls_text_between(path.data, end - strlen(manifest)));
        wls_append(&pattern, wls_text_of("*.kpack"));
    } else {
        append_literally(&pattern, path);
    }
    return wls_built(&pattern);
}

/* Returns whether the archive has code of the library's, or may have. */
static bool search_archive(wls_search search, const char *path, const char *library)
{
    wls_bytes bytes;
    uint32_t count_before = search.parts->list.count;
    search.is_mapped = true;
    wls_status status = wls_fail(search.error, WLS_ERR_IO, "it cannot be read");
    if (wls_map_path(search.arena, path, 0, &bytes))
        status = add_objects(&search, bytes, library);
    if (status != WLS_OK) {
        wls_prefix_error(search.error, "%s: ", path);
        wls_add_failure(&search, status);
    }
    bool has_code = search.parts->list.count > count_before;
    if (has_code && wls_is_separate_input(path)) {
        search.parts->list.count = count_before;
        search.parts->has_code_elsewhere = true;
    }
    return has_code;
}

static void release_matches(void *matches)
{
    globfree(matches);
}

static bool search_archives(const wls_search *search, const wls_metadata_node *paths,
                            const char *library)
{
    bool found = false;
    for (const wls_metadata_node *path = paths->first; path; path = path->next) {
        if (path->kind != WLS_METADATA_STRING || path->text.size == 0)
            continue;
        glob_t *matches = WLS_NEW(search->arena, glob_t);
        glob(pattern_of(search->arena, search->path, path->text), 0, NULL, matches);
        wls_arena_defer(search->arena, release_matches, matches);
        for (size_t i = 0; i < matches->gl_pathc; i++)
            found |= search_archive(*search, matches->gl_pathv[i], library);
    }
    return found;
}

wls_status wls_follow_kpack_reference(const wls_search *search, wls_bytes reference)
{
    reference.size = WLS_MIN(reference.size, LARGEST_REFERENCE);
    const wls_metadata_node *root =
        wls_parse_message_pack(search->arena, wls_bytes_as_text(reference));
    const wls_metadata_node *paths = wls_metadata_item(root, "kpack_search_paths");
    wls_text name = wls_metadata_text(root, "kernel_name");
    if (!paths || !paths->first || paths->count > MOST_SEARCH_PATHS || name.size == 0)
        return wls_fail(search->error, WLS_ERR_MALFORMED,
                        "its reference to a .kpack archive is damaged");
    const char *library = wls_string(search->arena, name);
    if (search->path && search_archives(search, paths, library))
        return WLS_OK;
    const char *reason = wls_format(
        search->arena, "its GPU code was moved to the archive `%s`, which %s",
        wls_string(search->arena, paths->first->text),
        search->path
            ? "is missing or lacks it; install ROCm's package for your chip"
            : "is not in this input; check the archive, or the library where it is installed");
    wls_add_part(search,
                 (wls_part){.library = library, .failure = WLS_ERR_UNSUPPORTED, .reason = reason});
    return WLS_OK;
}

void wls_settle_kpack_references(wls_arena *arena, wls_parts *parts)
{
    wls_map held = {0};
    wls_part *items = parts->list.items;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (items[i].library && items[i].bundle)
            *wls_map_at(arena, &held, wls_text_of(items[i].library)) = i;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (!items[i].library || items[i].bundle ||
            wls_map_get(&held, wls_text_of(items[i].library)) == WLS_NONE)
            items[kept++] = items[i];
    parts->list.count = kept;
}
