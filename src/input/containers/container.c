#include "input/containers/container.h"

#include "base/file.h"
#include "input/binary/elf_file.h"
#include "input/containers/archives.h"
#include "input/containers/bundle.h"
#include "input/containers/host_file.h"
#include "input/containers/kpack.h"
#include "input/file_names.h"
#include "input/input_limits.h"
#include "input/mapping.h"

#include <inttypes.h>

enum {
    TELLING_BYTES = 1024,               /* enough of a file's start to tell its format */
    MOST_UNPACKED_IN_MEMORY = 64 << 20, /* of all members; the rest go to temporary files */
};

/* ---- Formats ---- */

typedef enum format {
    UNKNOWN,
    CODE_OBJECT,
    BUNDLE,
    HOST_ELF,
    HOST_WINDOWS,
    AR,
    ZIP,
    AKS2,
    KPACK,
    /* The rest can only be named. */
    INTERMEDIATE_CODE,
    COMPRESSED,
    OTHER_ARCHIVE,
    THREAD_TRACE,
} format;

static const struct {
    const char *magic;
    format format;
    wls_compression method;
} magic_rows[] = {
    {ELFMAG, .format = HOST_ELF},
    {"MZ\x90", .format = HOST_WINDOWS},
    {"MZx", .format = HOST_WINDOWS}, /* as lld writes it */
    {WLS_AR_MAGIC, .format = AR},
    {WLS_THIN_AR_MAGIC, .format = AR},
    {WLS_ZIP_MAGIC, .format = ZIP},
    {WLS_AKS2_MAGIC, .format = AKS2},
    {WLS_KPACK_MAGIC, .format = KPACK},
    {"\x1f\x8b", COMPRESSED, WLS_ZLIB},
    {"\x28\xb5\x2f\xfd", COMPRESSED, WLS_ZSTD},
    {"\xfd\x37zXZ", COMPRESSED, WLS_XZ},
    {"BZh91AY&SY", .format = OTHER_ARCHIVE},
    {"\x04\x22\x4d\x18", .format = OTHER_ARCHIVE}, /* LZ4 */
    {"7z\xbc\xaf", .format = OTHER_ARCHIVE},
    {"\xed\xab\xee\xdb", .format = OTHER_ARCHIVE}, /* RPM */
};

static size_t find_magic_row(wls_bytes bytes)
{
    size_t row = 0;
    while (row < WLS_COUNT_OF(magic_rows) && !wls_bytes_start_with(bytes, magic_rows[row].magic))
        row++;
    return row;
}

static bool is_tar(wls_bytes bytes)
{
    const size_t magic_offset = 257;
    return bytes.size > magic_offset && bytes.data[magic_offset - 1] == 0 &&
           wls_bytes_start_with(wls_bytes_after(bytes, magic_offset), "ustar");
}

/* rocprofv3's code.json: {"code": [["s_load_dword ...", ...], ...]} */
static bool is_thread_trace(wls_text start)
{
    return wls_text_starts_with(start, "{") && wls_text_contains(start, "\"code\"") &&
           (wls_text_contains(start, "\"s_") || wls_text_contains(start, "\"v_") ||
            wls_text_contains(start, "\"; "));
}

static format format_of(wls_bytes bytes)
{
    if (wls_is_code_object(bytes))
        return CODE_OBJECT;
    if (wls_is_bundle(bytes))
        return BUNDLE;
    if (wls_describe_intermediate_code(bytes))
        return INTERMEDIATE_CODE;
    size_t row = find_magic_row(bytes);
    if (row < WLS_COUNT_OF(magic_rows))
        return magic_rows[row].format;
    if (is_tar(bytes))
        return OTHER_ARCHIVE;
    wls_text start = {(const char *)bytes.data, WLS_MIN(bytes.size, TELLING_BYTES)};
    return is_thread_trace(start) ? THREAD_TRACE : UNKNOWN;
}

bool wls_is_container(wls_bytes bytes)
{
    format kind = format_of(bytes);
    /* These magic numbers are letters, with which a label could start too. */
    if (kind == AKS2 || kind == KPACK || kind == HOST_WINDOWS)
        return memchr(bytes.data, 0, WLS_MIN(bytes.size, TELLING_BYTES)) != NULL;
    return kind != UNKNOWN && kind != CODE_OBJECT;
}

/* ---- What can only be named ---- */

/* Bitcode has its triple and its symbols as plain strings, though nothing else. */
static bool is_host_bitcode(wls_bytes bytes)
{
    wls_text text = wls_bytes_as_text(bytes);
    return !wls_text_contains(text, "amdgcn") && !wls_text_contains(text, "amdgpu") &&
           !wls_text_contains(text, "__hip_") && !wls_text_contains(text, ".offloading") &&
           (wls_text_contains(text, "x86_64-") || wls_text_contains(text, "aarch64-") ||
            wls_text_contains(text, "nvptx"));
}

static wls_status name_compressed_file(const wls_search *search, wls_bytes bytes)
{
    wls_packed packed = {magic_rows[find_magic_row(bytes)].method, .stream = bytes};
    wls_bytes start = wls_unpack_start(search->arena, &packed, TELLING_BYTES);
    const char *name = search->member ? search->member : search->path ? search->path : "";
    const char *suffix = strrchr(name, '.');
    if (format_of(start) == UNKNOWN &&
        !(suffix && wls_is_named_like_gpu_code(wls_text_between(name, suffix))))
        return WLS_OK;
    return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                    "it is a compressed file that may hold GPU code; unpack it first");
}

/* ---- The search ---- */

typedef struct walk {
    bool wants_one;
    unsigned depth;
    uint64_t unpacked, in_memory; /* bytes of members so far */
} walk;

static void search_file(walk *state, const wls_search *search, wls_bytes bytes);

/* Sets whether the search's bytes are mapped. */
static wls_status unpack_whole(walk *state, wls_search *search, const wls_packed *packed,
                               wls_bytes *bytes)
{
    if (packed->unpacked_size > WLS_MAX_UNPACKED_CONTAINER - state->unpacked)
        return wls_fail(search->error, WLS_ERR_LIMIT,
                        "the archive claims to hold more than the limit of %" PRIu64 " MiB",
                        WLS_MAX_UNPACKED_CONTAINER / WLS_MIB);
    state->unpacked += packed->unpacked_size;
    search->is_mapped = state->in_memory + packed->unpacked_size > MOST_UNPACKED_IN_MEMORY;
    if (search->is_mapped)
        return wls_unpack_to_file(search->arena, packed, bytes, search->error);
    state->in_memory += packed->unpacked_size;
    return wls_unpack(search->arena, packed, 0, packed->unpacked_size, bytes, search->error);
}

/* Leaves `bytes` empty if the caller will open the file itself. */
static wls_status map_thin_member(wls_search *search, const char *archive, wls_text name,
                                  wls_bytes *bytes)
{
    if (!archive)
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "it is a member of a thin archive, and so lies outside this input");
    const char *slash = wls_text_starts_with(name, "/") ? NULL : strrchr(archive, '/');
    search->path = wls_format(search->arena, "%.*s%.*s", slash ? (int)(slash + 1 - archive) : 0,
                              archive, WLS_SHOW(name));
    search->is_mapped = true;
    if (wls_is_separate_input(search->path))
        search->parts->has_code_elsewhere = true;
    else if (!wls_map_path(search->arena, search->path, 0, bytes))
        return wls_fail(search->error, WLS_ERR_IO,
                        "the thin archive names a file that cannot be read");
    return WLS_OK;
}

/* Most members of a wheel are of no format that we know, and are not worth unpacking. */
static bool is_worth_unpacking(const wls_search *search, const wls_member *member)
{
    wls_bytes start = wls_unpack_start(search->arena, &member->contents, TELLING_BYTES);
    return format_of(start) != UNKNOWN || wls_is_named_like_gpu_code(member->name) ||
           start.size < WLS_MIN(member->contents.unpacked_size, TELLING_BYTES);
}

static wls_status read_member(walk *state, wls_search *search, const char *archive,
                              const wls_member *member, wls_bytes *bytes)
{
    switch (member->storage) {
    case WLS_STORED:
        *bytes = member->contents.stream;
        break;
    case WLS_IN_OWN_FILE:
        return map_thin_member(search, archive, member->name, bytes);
    case WLS_COMPRESSED:
        return is_worth_unpacking(search, member)
                   ? unpack_whole(state, search, &member->contents, bytes)
                   : WLS_OK;
    case WLS_ENCODED_OTHERWISE:
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "it is encrypted, or compressed in an unusual way; unpack it first");
    }
    return WLS_OK;
}

static void search_member(walk *state, const wls_search *outer, const wls_member *member)
{
    wls_arena_mark mark = wls_arena_save(outer->arena);
    wls_parts before = *outer->parts;
    uint64_t in_memory_before = state->in_memory;
    wls_search search = *outer;
    search.path = NULL;
    search.member = wls_format(search.arena, "%s%s%.*s", outer->member ? outer->member : "",
                               outer->member ? "/" : "", WLS_SHOW(member->name));
    wls_bytes bytes = {0};
    wls_status status = read_member(state, &search, outer->path, member, &bytes);
    if (status != WLS_OK)
        wls_add_failure(&search, status);
    else if (bytes.size > 0)
        search_file(state, &search, bytes);
    if (search.is_mapped && bytes.size > 0)
        wls_release_pages(bytes);
    if (search.parts->list.count == before.list.count) {
        search.parts->list = before.list;
        state->in_memory = in_memory_before;
        wls_arena_restore(search.arena, mark);
    }
}

static wls_status list_members(walk *state, wls_search *search, format kind, wls_bytes bytes,
                               wls_members *members)
{
    if (kind != AKS2)
        return (kind == AR ? wls_list_ar : wls_list_zip)(search->arena, bytes, members,
                                                         search->error);
    wls_packed stream;
    wls_bytes unpacked;
    WLS_TRY(wls_find_aks2_stream(bytes, &stream, search->error));
    WLS_TRY(unpack_whole(state, search, &stream, &unpacked));
    return wls_list_aks2(search->arena, bytes, unpacked, members, search->error);
}

static wls_status search_archive(walk *state, wls_search search, format kind, wls_bytes bytes)
{
    if (state->depth == WLS_MAX_ARCHIVE_DEPTH)
        return wls_fail(search.error, WLS_ERR_LIMIT,
                        "archives lie within each other more than the limit of %d deep",
                        WLS_MAX_ARCHIVE_DEPTH);
    wls_members members = {0};
    wls_status status = list_members(state, &search, kind, bytes, &members);
    if (status != WLS_OK)
        wls_add_failure(&search, status);
    state->depth++;
    for (uint32_t i = 0; i < members.count && !(state->wants_one && search.parts->list.count); i++)
        search_member(state, &search, &members.items[i]);
    state->depth--;
    return WLS_OK;
}

static wls_status search_by_format(walk *state, const wls_search *search, wls_bytes bytes)
{
    format kind = format_of(bytes);
    switch (kind) {
    case CODE_OBJECT:
        wls_add_part(search, (wls_part){.bundle = wls_new_bundle(search), .bytes = bytes});
        return WLS_OK;
    case BUNDLE:
        return wls_read_bundles(search, bytes);
    case HOST_ELF:
        return wls_search_host_elf(search, bytes);
    case AR:
    case ZIP:
    case AKS2:
        return search_archive(state, *search, kind, bytes);
    case KPACK:
        return wls_read_kpack(search, bytes);
    case INTERMEDIATE_CODE:
        if (!is_host_bitcode(bytes))
            wls_add_part(search, (wls_part){.bytes = bytes});
        return WLS_OK;
    case COMPRESSED:
        return name_compressed_file(search, bytes);
    case OTHER_ARCHIVE:
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "it is a kind of archive that is not read; unpack it first");
    case THREAD_TRACE:
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "it is the code.json of a thread trace, which lacks the kernels' "
                        "descriptors; use the code object that the profiler saved with it");
    case UNKNOWN:
    case HOST_WINDOWS:
        break;
    }
    if (search->member && wls_is_named_like_gpu_code(wls_text_of(search->member)))
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "only machine code is read from an archive; unpack it first");
    return wls_search_data(search, bytes);
}

static void search_file(walk *state, const wls_search *search, wls_bytes bytes)
{
    wls_status status = search_by_format(state, search, bytes);
    if (status != WLS_OK)
        wls_add_failure(search, status);
}

wls_status wls_find_parts(const wls_search *search, wls_bytes bytes, bool wants_one)
{
    wls_parts *parts = search->parts;
    *parts = (wls_parts){0};
    search_file(&(walk){.wants_one = wants_one}, search, bytes);
    wls_settle_kpack_references(search->arena, parts);
    if (parts->list.count == 0 && !parts->has_code_elsewhere)
        return wls_fail(search->error, WLS_ERR_NO_CODE, "there is no AMD GPU code in this file");
    return WLS_OK;
}
