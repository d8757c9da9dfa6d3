#include "input/containers/archives.h"

#include <ar.h>
#include <ctype.h>

static wls_status damaged(wls_error *error, const char *what)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the archive is damaged or cut short: %s", what);
}

/* ---- ar, with the GNU and BSD ways of holding long names; libelf reads no thin archive ---- */

static uint64_t leading_number(wls_text text)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.size && isdigit((uint8_t)text.data[i]); i++)
        number = number * 10 + (uint64_t)(text.data[i] - '0');
    return number;
}

static wls_text before_any(wls_text text, const char *ends)
{
    size_t size = 0;
    while (size < text.size && !strchr(ends, text.data[size]))
        size++;
    return (wls_text){text.data, size};
}

/* From the header's field. A BSD name is taken off the front of the contents. */
static wls_text full_name(wls_text field, wls_text long_names, wls_bytes *contents)
{
    const size_t longest = 4096;
    wls_text name = field;
    if (wls_text_starts_with(field, "#1/")) {
        size_t size = WLS_MIN(leading_number(wls_text_after(field, 3)), contents->size);
        name = (wls_text){(const char *)contents->data, size};
        *contents = wls_bytes_after(*contents, size);
    } else if (wls_text_starts_with(field, "/")) {
        uint64_t offset = leading_number(wls_text_after(field, 1));
        name = wls_text_after(long_names, WLS_MIN(offset, long_names.size));
    }
    name = before_any((wls_text){name.data, WLS_MIN(name.size, longest)}, "\n");
    name.size -= name.size && name.data[name.size - 1] == '/';
    return name;
}

wls_status wls_list_ar(wls_arena *arena, wls_bytes bytes, wls_members *members, wls_error *error)
{
    bool is_thin = wls_bytes_start_with(bytes, WLS_THIN_AR_MAGIC);
    wls_text long_names = wls_text_of("");
    for (uint64_t at = SARMAG; at < bytes.size; at += at % 2) {
        wls_bytes fields, contents = {bytes.data, 0};
        if (!wls_slice(bytes, at, sizeof(struct ar_hdr), &fields))
            return damaged(error, "it ends within a member's header");
        const struct ar_hdr *header = (const struct ar_hdr *)fields.data;
        wls_text name = wls_text_trim((wls_text){header->ar_name, sizeof header->ar_name});
        uint64_t size = leading_number((wls_text){header->ar_size, sizeof header->ar_size});
        bool is_table =
            wls_text_starts_with(name, "/") && (name.size == 1 || !isdigit((uint8_t)name.data[1]));
        at += sizeof *header;
        if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 ||
            ((!is_thin || is_table) && !wls_slice(bytes, at, size, &contents)))
            return damaged(error, "a member runs past its end");
        at += contents.size;
        if (wls_text_is(name, "//"))
            long_names = wls_bytes_as_text(contents);
        if (is_table)
            continue;
        name = full_name(name, long_names, &contents);
        WLS_PUSH(arena, members,
                 (wls_member){name, is_thin ? WLS_IN_OWN_FILE : WLS_STORED, {.stream = contents}});
    }
    return WLS_OK;
}

/* ---- ZIP, from PKWARE's APPNOTE.TXT ---- */

enum {
    ZIP_END_SIZE = 22,
    ZIP64_LOCATOR_SIZE = 20,
    ZIP64_END_SIZE = 56,
    ZIP_ENTRY_SIZE = 46,
    ZIP_LOCAL_HEADER_SIZE = 30,
    ZIP64_EXTRA = 1,
};

static bool find_record(wls_bytes bytes, uint64_t offset, size_t size, const char *magic,
                        wls_bytes *record)
{
    return wls_slice(bytes, offset, size, record) && wls_bytes_start_with(*record, magic);
}

/* The record that locates it comes last, but for a comment. */
static bool find_zip_directory(wls_bytes bytes, wls_bytes *directory)
{
    wls_bytes end, locator;
    size_t back = ZIP_END_SIZE;
    for (; !find_record(bytes, bytes.size - back, ZIP_END_SIZE, "PK\5\6", &end); back++)
        if (back >= WLS_MIN(bytes.size, ZIP_END_SIZE + UINT16_MAX))
            return false;
    if (!find_record(bytes, bytes.size - back - ZIP64_LOCATOR_SIZE, ZIP64_LOCATOR_SIZE, "PK\6\7",
                     &locator))
        return wls_slice(bytes, wls_read32(end.data + 16), wls_read32(end.data + 12), directory);
    return find_record(bytes, wls_read64(locator.data + 8), ZIP64_END_SIZE, "PK\6\6", &end) &&
           wls_slice(bytes, wls_read64(end.data + 48), wls_read64(end.data + 40), directory);
}

/* Of the unpacked size, the packed size and the offset, each that is all ones is in an extra
 * field instead. */
static void widen_zip_numbers(wls_bytes extras, uint64_t numbers[3])
{
    wls_bytes field;
    for (; extras.size >= 4 && wls_slice(extras, 4, wls_read16(extras.data + 2), &field);
         extras = wls_bytes_after(extras, 4 + field.size)) {
        for (size_t i = 0, at = 0; i < 3 && wls_read16(extras.data) == ZIP64_EXTRA; i++) {
            if (numbers[i] == UINT32_MAX && at + 8 <= field.size) {
                numbers[i] = wls_read64(field.data + at);
                at += 8;
            }
        }
    }
}

static void set_zip_storage(const uint8_t *entry, wls_member *member)
{
    const unsigned stored = 0, deflate = 8, zstd = 93;
    unsigned method = wls_read16(entry + 10);
    bool is_encrypted = wls_read16(entry + 8) & 1;
    member->contents.method = method == zstd ? WLS_ZSTD : WLS_DEFLATE;
    if (is_encrypted || (method != stored && method != deflate && method != zstd))
        member->storage = WLS_ENCODED_OTHERWISE;
    else
        member->storage = method == stored ? WLS_STORED : WLS_COMPRESSED;
}

/* Takes the entry off the front of the directory. */
static bool read_zip_entry(wls_bytes bytes, wls_bytes *directory, wls_member *member)
{
    wls_bytes entry, name, extras, local;
    if (!find_record(*directory, 0, ZIP_ENTRY_SIZE, "PK\1\2", &entry) ||
        !wls_slice(*directory, ZIP_ENTRY_SIZE, wls_read16(entry.data + 28), &name) ||
        !wls_slice(*directory, ZIP_ENTRY_SIZE + name.size, wls_read16(entry.data + 30), &extras))
        return false;
    size_t size = ZIP_ENTRY_SIZE + name.size + extras.size + wls_read16(entry.data + 32);
    *directory = wls_bytes_after(*directory, WLS_MIN(size, directory->size));
    uint64_t numbers[] = {wls_read32(entry.data + 24), wls_read32(entry.data + 20),
                          wls_read32(entry.data + 42)};
    widen_zip_numbers(extras, numbers);
    *member = (wls_member){.name = wls_bytes_as_text(name), .contents.unpacked_size = numbers[0]};
    set_zip_storage(entry.data, member);
    return find_record(bytes, numbers[2], ZIP_LOCAL_HEADER_SIZE, WLS_ZIP_MAGIC, &local) &&
           wls_slice(bytes,
                     numbers[2] + ZIP_LOCAL_HEADER_SIZE + wls_read16(local.data + 26) +
                         wls_read16(local.data + 28),
                     numbers[1], &member->contents.stream);
}

wls_status wls_list_zip(wls_arena *arena, wls_bytes bytes, wls_members *members, wls_error *error)
{
    wls_bytes directory;
    if (!find_zip_directory(bytes, &directory))
        return damaged(error, "its directory is missing");
    /* This bounds the work, which many members over the same bytes would multiply. */
    for (uint64_t total = 0; directory.size > 0;) {
        wls_member member;
        if (!read_zip_entry(bytes, &directory, &member))
            return damaged(error, "a member runs past its end");
        total += member.contents.stream.size;
        if (total > bytes.size)
            return damaged(error, "its members overlap");
        WLS_PUSH(arena, members, member);
    }
    return WLS_OK;
}

/* ---- AKS2, from ROCm/aotriton's aks2.py ---- */

enum {
    AKS2_HEADER_SIZE = 16, /* magic, unpacked size, count of objects, size of the directory */
    AKS2_ENTRY_SIZE = 20,  /* LDS bytes, threads, offset, size, size of the name; then the name */
};

wls_status wls_find_aks2_stream(wls_bytes bytes, wls_packed *stream, wls_error *error)
{
    if (bytes.size < AKS2_HEADER_SIZE)
        return damaged(error, "it has no header");
    *stream =
        (wls_packed){WLS_XZ, wls_bytes_after(bytes, AKS2_HEADER_SIZE), wls_read32(bytes.data + 4)};
    return WLS_OK;
}

wls_status wls_list_aks2(wls_arena *arena, wls_bytes bytes, wls_bytes unpacked,
                         wls_members *members, wls_error *error)
{
    wls_bytes directory, name, object;
    if (!wls_slice(unpacked, 0, wls_read32(bytes.data + 12), &directory))
        return damaged(error, "its directory is missing");
    wls_bytes objects = wls_bytes_after(unpacked, directory.size);
    for (uint32_t left = wls_read32(bytes.data + 8); left > 0; left--) {
        if (directory.size < AKS2_ENTRY_SIZE ||
            !wls_slice(directory, AKS2_ENTRY_SIZE, wls_read32(directory.data + 16), &name) ||
            !wls_slice(objects, wls_read32(directory.data + 8), wls_read32(directory.data + 12),
                       &object))
            return damaged(error, "a member runs past its end");
        directory = wls_bytes_after(directory, AKS2_ENTRY_SIZE + name.size);
        /* An empty one stands for a kernel that did not compile. */
        if (object.size > 0)
            WLS_PUSH(arena, members,
                     (wls_member){
                         before_any(wls_bytes_as_text(name), ""), WLS_STORED, {.stream = object}});
    }
    return WLS_OK;
}
