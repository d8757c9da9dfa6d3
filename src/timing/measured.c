/* The file is {"code": [[ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle]]},
 * as its "header" says. A row whose ISA is "; name" starts a function. */
#include "timing/measured.h"

#include "base/file.h"
#include "base/json.h"
#include "timing/placement.h"

#include <glob.h>
#include <sys/stat.h>

enum {
    LARGEST_FILE = 1 << 28,
    COLUMN_TEXT = 0,
    COLUMN_ADDRESS = 5,
    COLUMN_HITS = 6,
    COLUMN_STALL = 8,
};

/* ---- Reading ----------------------------------------------------------------------------- */

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void release_glob(void *found)
{
    globfree(found);
}

static wls_status find_file(const char *folder, wls_arena *arena, const char **file,
                            wls_error *error)
{
    wls_builder escaped = {.arena = arena};
    for (const char *at = folder; *at; at++)
        wls_appendf(&escaped, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    const char *own = wls_format(arena, "%s/code.json", wls_built(&escaped));
    const char *below = wls_format(arena, "%s/ui_output_*/code.json", wls_built(&escaped));
    glob_t *found = WLS_NEW(arena, glob_t);
    wls_arena_defer(arena, release_glob, found);
    if (glob(own, 0, NULL, found) != 0 && glob(below, 0, NULL, found) != 0)
        return wls_fail(error, WLS_ERR_IO,
                        "%s holds no code.json; give a ui_output_* folder of `rocprofv3 --att`",
                        folder);
    if (found->gl_pathc > 1)
        return wls_fail(error, WLS_ERR_USAGE, "%s holds %zu traces; choose one, such as %s", folder,
                        found->gl_pathc, found->gl_pathv[0]);
    *file = found->gl_pathv[0];
    return WLS_OK;
}

static bool read_count(const json_t *row, size_t column, uint64_t *count)
{
    const json_t *cell = json_array_get(row, column);
    double value = json_number_value(cell);
    if (!json_is_number(cell) || value < 0 || value >= 0x1p63)
        return false;
    *count = (uint64_t)value;
    return true;
}

static bool read_row(const json_t *row, wls_arena *arena, wls_measurements *all)
{
    const char *string = json_string_value(json_array_get(row, COLUMN_TEXT));
    if (!string)
        return false;
    wls_text text = wls_text_trim(wls_text_of(string));
    bool is_heading = wls_text_starts_with(text, ";");
    if (is_heading || all->functions.count == 0) {
        wls_text name = is_heading ? wls_text_trim(wls_text_after(text, 1)) : wls_text_of("");
        WLS_PUSH(arena, &all->functions, (wls_measured_function){.name = wls_string(arena, name)});
    }
    if (is_heading)
        return true;
    wls_measurement read = {.text = wls_string(arena, text)};
    if (!read_count(row, COLUMN_ADDRESS, &read.address) ||
        !read_count(row, COLUMN_HITS, &read.hits) || !read_count(row, COLUMN_STALL, &read.stall))
        return false;
    WLS_PUSH(arena, &all->functions.items[all->functions.count - 1].rows, read);
    return true;
}

wls_status wls_read_measurements(const char *path, wls_arena *arena, wls_arena *scratch,
                                 wls_measurements *measurements, wls_error *error)
{
    if (is_folder(path))
        WLS_TRY(find_file(path, scratch, &path, error));
    wls_text text;
    json_t *document;
    WLS_TRY(wls_read_file(scratch, path, LARGEST_FILE, &text, error));
    WLS_TRY(wls_parse_json(scratch, path, text, &document, error));
    const json_t *rows = json_object_get(document, "code");
    if (json_array_size(rows) == 0)
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: no instructions under \"code\"; did the trace catch any wave?", path);
    wls_measurements read = {.file = wls_string(arena, wls_text_of(path))};
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!read_row(json_array_get(rows, i), arena, &read))
            return wls_fail(error, WLS_ERR_MALFORMED,
                            "%s: row %zu of \"code\" is not [ISA, _, LineNumber, Source, Codeobj, "
                            "Vaddr, Hit, Latency, Stall, Idle]",
                            path, i + 1);
    *measurements = read;
    return WLS_OK;
}

/* ---- Matching ---------------------------------------------------------------------------- */

/* Only opcodes and registers are compared: a trace has numbers where source has symbols. */
static bool looks_same(const wls_operation *a, const wls_operation *b)
{
    if (a->mnemonic != b->mnemonic || a->operand_count != b->operand_count)
        return false;
    for (unsigned i = 0; i < a->operand_count; i++) {
        const wls_operand *first = &a->operands[i], *second = &b->operands[i];
        if (first->kind == WLS_OPERAND_REGISTERS && second->kind == WLS_OPERAND_REGISTERS &&
            first->registers.first != second->registers.first)
            return false;
    }
    return true;
}

/* A trace may leave out code that never ran, which shows as a gap between its addresses. */
static uint32_t skip_gap(const wls_function *function, uint32_t previous, uint64_t bytes)
{
    uint32_t next = previous + 1;
    for (uint64_t passed = wls_likely_size(&function->instructions[previous]);
         passed < bytes && next < function->instruction_count; next++)
        passed += wls_likely_size(&function->instructions[next]);
    return next;
}

static bool match_rows(const wls_measured_function *traced, const wls_function *function,
                       wls_arena *arena, const wls_measurement **matches)
{
    const wls_measurement *previous = NULL;
    uint32_t next = 0, count = function->instruction_count;
    for (uint32_t i = 0; i < traced->rows.count; i++) {
        const wls_measurement *row = &traced->rows.items[i];
        const wls_operation *operation;
        bool parses = wls_parse_operation(arena, &function->target, wls_text_of(row->text),
                                          &operation, NULL) == WLS_OK;
        uint32_t at = next;
        if (previous && traced->rows.count < count && row->address > previous->address)
            at = skip_gap(function, next - 1, row->address - previous->address);
        /* Sizes in source text are not always settled, so the gap may have been none. */
        if (parses && !(at < count && looks_same(operation, wls_operation_at(function, at))))
            at = next;
        if (parses && at < count && looks_same(operation, wls_operation_at(function, at))) {
            matches[at] = previous = row;
            next = at + 1;
        } else if (row->hits && !(parses && operation->mnemonic == WLS_OP_S_NOP)) {
            return false; /* only padding is in the object and not in the source */
        }
    }
    return previous != NULL;
}

const wls_measurement **wls_match_measurements(const wls_measurements *measurements,
                                               const wls_function *function, wls_arena *arena)
{
    for (uint32_t i = 0; i < measurements->functions.count; i++) {
        const wls_measured_function *traced = &measurements->functions.items[i];
        if (traced->name[0] && function->name[0] && strcmp(traced->name, function->name) != 0)
            continue;
        wls_arena_mark before = wls_arena_save(arena);
        const wls_measurement **matches =
            WLS_NEW_ARRAY(arena, const wls_measurement *, function->instruction_count);
        if (match_rows(traced, function, arena, matches))
            return matches;
        wls_arena_restore(arena, before);
    }
    return NULL;
}
