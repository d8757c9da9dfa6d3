#include "input/recognise.h"

#include "input/binary/elf_file.h"
#include "input/containers/container.h"
#include "input/file_names.h"
#include "input/mapping.h"
#include "input/text/listing.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

enum {
    HEAD_BYTES = 64 << 10 /* how much of a file says what kind it is */
};

/* ---- Text ---- */

static bool starts_with_any(wls_text text, const char *const *prefixes)
{
    while (*prefixes && !wls_text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static wls_text take_name(wls_text *rest)
{
    size_t size = 0;
    while (size < rest->size && (isalnum((uint8_t)rest->data[size]) ||
                                 (rest->data[size] && strchr("_.$", rest->data[size]))))
        size++;
    wls_text name = {rest->data, size};
    *rest = wls_text_after(*rest, size);
    return name;
}

/* Drops blank lines, comments and labels. */
static wls_text first_statement(wls_text text)
{
    static const char *const line_comments[] = {";", "//", "#", NULL};
    for (wls_text ignored; text.size;) {
        wls_text rest = text;
        if (isspace((uint8_t)text.data[0])) {
            text = wls_text_after(text, 1);
        } else if (starts_with_any(text, line_comments)) {
            wls_next_line(&text, &ignored);
        } else if (wls_text_starts_with(text, "/*")) {
            const char *end = wls_text_find(text, "*/");
            text = wls_text_after(text, end ? (size_t)(end + 2 - text.data) : text.size);
        } else if (take_name(&rest).size && wls_text_starts_with(rest, ":")) {
            text = wls_text_after(rest, 1);
        } else {
            break;
        }
    }
    return text;
}

/* Whether its first statement is a directive, an assignment or an instruction. */
static bool starts_like_assembly(wls_text text)
{
    static const char *const starts[] = {".",     "s_",       "v_",     "ds_",     "buffer_",
                                         "flat_", "scratch_", "image_", "global_", NULL};
    if (wls_text_starts_with(text, WLS_BYTE_ORDER_MARK))
        text = wls_text_after(text, strlen(WLS_BYTE_ORDER_MARK));
    wls_text rest = first_statement(text), name = take_name(&rest);
    bool ends_cleanly = rest.size == 0 || isspace((uint8_t)rest.data[0]);
    rest = wls_text_trim(rest);
    if (name.size && wls_text_starts_with(rest, "="))
        return true;
    /* Some of our reports start with a name, and then a chip in brackets. */
    return ends_cleanly && starts_with_any(name, starts) && !wls_text_starts_with(rest, "(");
}

/* Whether a line starts as only a line of AMD GPU assembly does. */
static bool has_gpu_line(wls_text text)
{
    static const char *const starts[] = {".amdgcn_target", ".amdhsa_kernel", "s_endpgm",
                                         "s_setpc_b64",    "s_set_pc_i64",   NULL};
    for (wls_text line; wls_next_line(&text, &line);)
        if (starts_with_any(wls_text_trim(line), starts))
            return true;
    return false;
}

static wls_text head_of(wls_bytes bytes)
{
    return (wls_text){(const char *)bytes.data, WLS_MIN(bytes.size, HEAD_BYTES)};
}

/* ---- Files ---- */

typedef struct inspection {
    const char *path;
    bool (*ask)(wls_arena *arena, const char *path);
    wls_arena arena;
    bool answer;
} inspection;

static wls_status run_inspection(void *argument)
{
    inspection *file = argument;
    file->answer = file->ask(&file->arena, file->path);
    return WLS_OK;
}

/* Yes is the safe answer to both questions, so it stands if memory runs out. */
static bool inspect(const char *path, bool (*ask)(wls_arena *arena, const char *path))
{
    inspection file = {.path = path, .ask = ask, .answer = true};
    wls_error ignored;
    (void)wls_protect(run_inspection, &file, &ignored);
    wls_arena_free(&file.arena);
    return file.answer;
}

static bool holds_code(wls_arena *arena, const char *path)
{
    static const char *const quoting_formats[] = {"--- ", "diff ", "{", "<", "digraph ", NULL};
    wls_bytes bytes;
    if (!wls_map_path(arena, path, 1, &bytes))
        return false;
    wls_text head = head_of(bytes);
    /* No report has a NUL byte, and every object, library and archive has. */
    if (wls_is_named_like_gpu_code(wls_text_of(path)) ||
        wls_is_named_like_other_source(wls_text_of(path)) || memchr(head.data, '\0', head.size))
        return true;
    return wls_text_starts_with(head, "#!") || starts_like_assembly(head) ||
           wls_is_amdgpu_listing(head) ||
           (!starts_with_any(head, quoting_formats) && has_gpu_line(wls_bytes_as_text(bytes)));
}

bool wls_holds_code(const char *path)
{
    return inspect(path, holds_code);
}

static bool may_hold_gpu_code(wls_arena *arena, const char *path)
{
    const size_t longest_magic = 8;
    wls_text name = wls_text_of(path);
    wls_bytes bytes;
    struct stat facts;
    if (wls_is_named_like_gpu_code(name))
        return true;
    /* What cannot be read may be anything, but a link that leads nowhere is nothing. */
    if (!wls_map_path(arena, path, 0, &bytes))
        return stat(path, &facts) == 0 ? S_ISREG(facts.st_mode) : errno != ENOENT;
    if (wls_is_code_object(bytes) ||
        (bytes.size < longest_magic && wls_is_named_like_host_binary(name)))
        return true;
    if (wls_is_container(bytes)) {
        wls_parts parts;
        wls_error error;
        wls_search search = {arena, &parts, &error, path, .is_mapped = true};
        return wls_find_parts(&search, bytes, true) != WLS_ERR_NO_CODE;
    }
    wls_text head = head_of(bytes);
    if (memchr(head.data, '\0', head.size))
        return wls_is_named_like_host_binary(name);
    return wls_is_amdgpu_listing(head) ||
           (!wls_is_named_like_other_source(name) && !wls_is_named_like_leftover(name) &&
            starts_like_assembly(head) && has_gpu_line(wls_bytes_as_text(bytes)));
}

bool wls_recognise_file(const char *path)
{
    return inspect(path, may_hold_gpu_code);
}
