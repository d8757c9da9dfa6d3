/* Source: clang's ClangOffloadBundler.rst, "Bundled Binary File Layout" and "Bundle Entry ID". */
#include "input/container.h"

#include "input/elf_file.h"
#include "input/input_limits.h"
#include "input/mapping.h"

#include <inttypes.h>
#include <stdlib.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define ARCHIVE_MAGIC "!<arch>\n"
#define WINDOWS_MAGIC "MZ\x90"

enum {
    MAGIC_SIZE = sizeof BUNDLE_MAGIC - 1,
    BUNDLE_HEADER_SIZE = MAGIC_SIZE + 8, /* then for each entry: offset, size, name size, name */
    ENTRY_HEADER_SIZE = 24,
    LARGEST_TABLE =
        BUNDLE_HEADER_SIZE + WLS_MAX_BUNDLE_ENTRIES * (ENTRY_HEADER_SIZE + WLS_MAX_BUNDLE_NAME),
};

typedef struct search {
    wls_arena *arena;
    wls_parts *parts;
    bool saw_bitcode;
    wls_error *error;
} search;

static bool is_bundle(wls_bytes bytes)
{
    return wls_bytes_start_with(bytes, BUNDLE_MAGIC) ||
           (wls_bytes_start_with(bytes, WLS_PACKED_MAGIC) && bytes.size > 5 && bytes.data[5] == 0);
}

bool wls_is_container(wls_bytes bytes)
{
    return is_bundle(bytes) || wls_bytes_start_with(bytes, ARCHIVE_MAGIC) ||
           wls_bytes_start_with(bytes, WINDOWS_MAGIC) ||
           (wls_is_elf(bytes) && !wls_is_code_object(bytes));
}

static bool is_bitcode(wls_bytes bytes)
{
    return wls_bytes_start_with(bytes, "BC\xc0\xde");
}

/* ---- Bundles ---- */

/* "gfx90a:xnack-" from "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"; NULL for another machine's. */
static const char *target_of_entry(wls_arena *arena, wls_text id)
{
    const char *name = wls_string(arena, id);
    const char *triple = strstr(name, "-amdgcn-");
    if (!triple)
        return NULL;
    const char *processor = strstr(triple, "-gfx");
    return processor ? processor + 1 : triple + 1;
}

static wls_status damaged_bundle(wls_error *error, const char *what)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the offload bundle is damaged or cut short: %s",
                    what);
}

/* Adds a part for each entry of the table, whose contents must lie within `limit` bytes. Sets
 * `end` to where the last of them ends. */
static wls_status read_table(search *state, wls_bytes table, uint64_t limit, uint64_t *end)
{
    if (table.size < BUNDLE_HEADER_SIZE || !wls_bytes_start_with(table, BUNDLE_MAGIC))
        return damaged_bundle(state->error, "it has no header");
    uint64_t count = wls_read64(table.data + MAGIC_SIZE);
    if (count > WLS_MAX_BUNDLE_ENTRIES)
        return wls_fail(state->error, WLS_ERR_LIMIT,
                        "the offload bundle claims %" PRIu64 " entries, and the limit is %d", count,
                        WLS_MAX_BUNDLE_ENTRIES);
    uint64_t at = BUNDLE_HEADER_SIZE;
    *end = at;
    for (uint64_t i = 0; i < count; i++) {
        wls_bytes header, id;
        if (!wls_slice(table, at, ENTRY_HEADER_SIZE, &header) ||
            !wls_slice(table, at + ENTRY_HEADER_SIZE, wls_read64(header.data + 16), &id) ||
            id.size > WLS_MAX_BUNDLE_NAME)
            return damaged_bundle(state->error, "its list of entries is not valid");
        at += ENTRY_HEADER_SIZE + id.size;
        wls_part part = {.target_name = target_of_entry(state->arena, wls_bytes_as_text(id)),
                         .bundle = state->parts->bundle_count + 1,
                         .offset = wls_read64(header.data),
                         .size = wls_read64(header.data + 8)};
        if (part.size == 0) /* the host's entry, whose offset may lie past the end */
            continue;
        if (part.offset > limit || part.size > limit - part.offset)
            return wls_fail(state->error, WLS_ERR_MALFORMED,
                            "the offload bundle is damaged or cut short: an entry claims %" PRIu64
                            " bytes at offset %" PRIu64 ", but there are only %" PRIu64 " in all",
                            part.size, part.offset, limit);
        *end = WLS_MAX(*end, part.offset + part.size);
        if (part.target_name)
            WLS_PUSH(state->arena, &state->parts->list, part);
    }
    return WLS_OK;
}

static wls_status read_plain_bundle(search *state, wls_bytes bytes, uint64_t *end)
{
    uint32_t first = state->parts->list.count;
    WLS_TRY(read_table(state, bytes, bytes.size, end));
    for (uint32_t i = first; i < state->parts->list.count; i++) {
        wls_part *part = &state->parts->list.items[i];
        part->bytes = (wls_bytes){bytes.data + part->offset, part->size};
    }
    return WLS_OK;
}

static wls_status read_packed_bundle(search *state, wls_bytes bytes, uint64_t *end)
{
    wls_packed *packed = WLS_NEW(state->arena, wls_packed);
    wls_arena *scratch = WLS_NEW(state->arena, wls_arena);
    wls_free_later(state->arena, scratch);
    uint32_t first = state->parts->list.count;
    wls_bytes table;
    wls_status status = wls_read_packed(scratch, bytes, packed, state->error);
    if (status == WLS_OK)
        status = wls_unpack(scratch, packed, 0, WLS_MIN(packed->unpacked_size, LARGEST_TABLE),
                            &table, state->error);
    if (status == WLS_OK)
        status = read_table(state, table, packed->unpacked_size, end);
    wls_arena_free(scratch);
    WLS_TRY(status);
    for (uint32_t i = first; i < state->parts->list.count; i++) {
        state->parts->list.items[i].packed = packed;
        state->parts->list.items[i].bytes = packed->stream;
    }
    *end = (uint64_t)(packed->stream.data - bytes.data) + packed->stream.size;
    return WLS_OK;
}

/* Reads the bundle at the start of `bytes`, and sets `size` to how far it goes. */
static wls_status read_bundle(search *state, wls_bytes bytes, uint64_t *size)
{
    uint32_t first = state->parts->list.count;
    wls_status status = wls_bytes_start_with(bytes, WLS_PACKED_MAGIC)
                            ? read_packed_bundle(state, bytes, size)
                            : read_plain_bundle(state, bytes, size);
    if (status == WLS_OK)
        state->parts->bundle_count++;
    else
        state->parts->list.count = first;
    return status;
}

/* A linker puts the bundles of all its inputs in one section, with zeros between them. */
static wls_status read_bundles(search *state, wls_bytes bytes)
{
    for (uint64_t size; bytes.size > 0; bytes = wls_bytes_after(bytes, size)) {
        size = 1;
        if (is_bundle(bytes))
            WLS_TRY(read_bundle(state, bytes, &size));
        else if (bytes.data[0] != 0 && bytes.data[0] != '\n')
            return damaged_bundle(state->error,
                                  "there are stray bytes where a bundle should start");
    }
    return WLS_OK;
}

/* ---- Code that is embedded as ordinary data ---- */

/* A code object has no field for its size, but LLVM's tools end one with its table of sections. */
static bool read_bare_object(search *state, wls_bytes bytes, uint64_t *size)
{
    wls_bytes sections;
    if (!wls_is_code_object(bytes) ||
        !wls_slice(bytes, wls_read64(bytes.data + offsetof(Elf64_Ehdr, e_shoff)),
                   wls_read16(bytes.data + offsetof(Elf64_Ehdr, e_shnum)) * sizeof(Elf64_Shdr),
                   &sections) ||
        sections.size == 0)
        return false;
    *size = (uint64_t)(sections.data - bytes.data) + sections.size;
    wls_target target;
    const char *name = "an unknown target";
    if (wls_read_elf_target(bytes, &target, state->error) == WLS_OK)
        name = wls_target_name(state->arena, &target);
    wls_part part = {name, ++state->parts->bundle_count, .bytes = {bytes.data, *size}};
    WLS_PUSH(state->arena, &state->parts->list, part);
    return true;
}

static size_t find_magic(wls_bytes bytes, size_t from, const char *magic)
{
    const uint8_t *found = memmem(bytes.data + from, bytes.size - from, magic, strlen(magic));
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

bool wls_mentions_bundle(wls_bytes bytes)
{
    return find_magic(bytes, 0, BUNDLE_MAGIC) < bytes.size ||
           find_magic(bytes, 0, WLS_PACKED_MAGIC) < bytes.size;
}

/* Whether a bundle's magic number is followed by what only a bundle has: the name of its first
 * entry, or zstd's own magic number. */
static bool is_plainly_bundle(wls_bytes bytes)
{
    wls_bytes start = {bytes.data, WLS_MIN(bytes.size, 64)};
    if (wls_bytes_start_with(bytes, WLS_PACKED_MAGIC))
        return find_magic(start, 0, "\x28\xb5\x2f\xfd") < WLS_MIN(start.size, 33);
    return start.size == 64 && start.data[BUNDLE_HEADER_SIZE + ENTRY_HEADER_SIZE - 1] == 0 &&
           find_magic(start, 0, "host-") == BUNDLE_HEADER_SIZE + ENTRY_HEADER_SIZE;
}

/* Reads what is at a magic number, and sets `size` to how much to pass over. Here a magic number
 * may be chance, or a string in a program that reads bundles, so most failures are no error. */
static wls_status read_embedded(search *state, wls_bytes bytes, uint64_t *size)
{
    if (read_bare_object(state, bytes, size))
        return WLS_OK;
    state->saw_bitcode |= wls_bytes_start_with(bytes, BUNDLE_MAGIC "hip-amdgcn");
    wls_status status = is_bundle(bytes) ? read_bundle(state, bytes, size) : WLS_ERR_NO_CODE;
    if (status == WLS_OK || is_plainly_bundle(bytes))
        return status;
    *size = 1;
    return WLS_OK;
}

static wls_status scan_data(search *state, wls_bytes bytes)
{
    static const char *const magics[] = {ELFMAG "\2\1\1", BUNDLE_MAGIC, WLS_PACKED_MAGIC};
    size_t next[WLS_COUNT_OF(magics)];
    for (size_t i = 0; i < WLS_COUNT_OF(magics); i++)
        next[i] = find_magic(bytes, 0, magics[i]);
    for (;;) {
        size_t at = WLS_MIN(next[0], WLS_MIN(next[1], next[2]));
        if (at == bytes.size)
            return WLS_OK;
        uint64_t size;
        WLS_TRY(read_embedded(state, wls_bytes_after(bytes, at), &size));
        for (size_t i = 0; i < WLS_COUNT_OF(magics); i++)
            if (next[i] < at + size)
                next[i] = find_magic(bytes, at + size, magics[i]);
    }
}

static wls_status read_host_section(search *state, const wls_section *section)
{
    if (strcmp(section->name, ".hip_fatbin") == 0)
        return read_bundles(state, section->bytes);
    /* An object compiled with -fgpu-rdc has a section for each target, and OpenMP has its own. */
    bool offloaded = wls_text_starts_with(wls_text_of(section->name), BUNDLE_MAGIC) ||
                     strcmp(section->name, ".llvm.offloading") == 0;
    bool data = (section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
                section->header.sh_type == SHT_PROGBITS;
    if (offloaded)
        state->saw_bitcode |= find_magic(section->bytes, 0, "BC\xc0\xde") < section->bytes.size;
    return (offloaded || data) && section->bytes.size > 0 ? scan_data(state, section->bytes)
                                                          : WLS_OK;
}

static wls_status read_host_file(search *state, wls_bytes bytes)
{
    wls_elf elf;
    WLS_TRY(wls_open_elf(state->arena, bytes, &elf, state->error));
    for (uint32_t i = 0; i < elf.section_count; i++)
        WLS_TRY(read_host_section(state, &elf.sections[i]));
    return WLS_OK;
}

#define BITCODE_MESSAGE                                                                            \
    "its GPU code is LLVM bitcode, which has no waits yet; check the linked program or library"

wls_status wls_find_parts(wls_arena *arena, wls_bytes bytes, wls_parts *parts, wls_error *error)
{
    *parts = (wls_parts){0};
    search state = {.arena = arena, .parts = parts, .error = error};
    if (is_bundle(bytes))
        WLS_TRY(read_bundles(&state, bytes));
    else if (wls_is_elf(bytes))
        WLS_TRY(read_host_file(&state, bytes));
    else
        WLS_TRY(scan_data(&state, bytes));
    if (parts->list.count > 0)
        return WLS_OK;
    if (state.saw_bitcode)
        return wls_fail(error, WLS_ERR_UNSUPPORTED, BITCODE_MESSAGE);
    return wls_fail(error, WLS_ERR_NO_CODE, "there is no AMD GPU code in this file");
}

/* ---- Choosing and reading parts ---- */

typedef enum match {
    NO_MATCH,
    GENERIC_MATCH,
    EXACT_MATCH,
} match;

static bool settings_agree(wls_setting a, wls_setting b)
{
    return a == WLS_UNSPECIFIED || b == WLS_UNSPECIFIED || a == b;
}

static match match_part(const wls_part *part, const wls_target *wanted)
{
    wls_target target;
    wls_error ignored;
    if (wls_parse_target(wls_text_of(part->target_name), &target, &ignored) != WLS_OK ||
        !settings_agree(target.xnack, wanted->xnack) ||
        !settings_agree(target.sramecc, wanted->sramecc))
        return NO_MATCH;
    if (target.processor == wanted->processor)
        return EXACT_MATCH;
    bool generic = strstr(target.processor->name, "-generic") != NULL;
    return generic && wls_target_in(wanted, target.processor->families) ? GENERIC_MATCH : NO_MATCH;
}

static int compare_parts(const void *left, const void *right)
{
    const wls_part *a = left, *b = right;
    int order = strverscmp(a->target_name, b->target_name);
    if (order != 0)
        return order;
    return a->bundle != b->bundle ? WLS_ORDER(a->bundle, b->bundle)
                                  : WLS_ORDER(a->offset, b->offset);
}

static wls_status fail_to_select(wls_arena *arena, const wls_parts *parts, const wls_target *wanted,
                                 wls_error *error)
{
    wls_builder names = {.arena = arena};
    const wls_part *items = parts->list.items;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (i == 0 || strcmp(items[i].target_name, items[i - 1].target_name) != 0)
            wls_appendf(&names, "%s%s", i ? ", " : "", items[i].target_name);
    return wls_fail(error, WLS_ERR_USAGE, "there is no code for %s in this file, which has %s",
                    wls_target_name(arena, wanted), wls_built(&names));
}

wls_status wls_select_parts(wls_arena *arena, wls_parts *parts, const wls_target *wanted,
                            wls_error *error)
{
    wls_part *items = parts->list.items;
    qsort(items, parts->list.count, sizeof *items, compare_parts);
    if (!wanted->processor)
        return WLS_OK;
    /* As the runtime does, take generic code only from a bundle that has nothing better. */
    match *best = WLS_NEW_ARRAY(arena, match, parts->bundle_count + 1);
    for (uint32_t i = 0; i < parts->list.count; i++)
        best[items[i].bundle] = WLS_MAX(best[items[i].bundle], match_part(&items[i], wanted));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < parts->list.count; i++)
        if (best[items[i].bundle] != NO_MATCH &&
            match_part(&items[i], wanted) == best[items[i].bundle])
            items[kept++] = items[i];
    if (kept == 0)
        return fail_to_select(arena, parts, wanted, error);
    parts->list.count = kept;
    return WLS_OK;
}

wls_status wls_read_part(wls_arena *arena, const wls_part *part, wls_bytes *object,
                         wls_error *error)
{
    *object = part->bytes;
    if (part->packed)
        WLS_TRY(wls_unpack(arena, part->packed, part->offset, part->size, object, error));
    if (is_bitcode(*object))
        return wls_fail(error, WLS_ERR_UNSUPPORTED, BITCODE_MESSAGE);
    if (!wls_is_code_object(*object))
        return damaged_bundle(error, "an entry is not a code object");
    return WLS_OK;
}
