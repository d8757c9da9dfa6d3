#include "report/baseline.h"

#include "base/file.h"
#include "base/json.h"
#include "report/json.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

enum {
    BASELINE_VERSION = 1,
    LARGEST_BASELINE = 256 << 20,
};

wls_status wls_start_baseline(wls_arena *arena, const char *path, wls_baseline *baseline,
                              wls_error *error)
{
    char directory[PATH_MAX];
    if (!realpath(dirname(wls_string(arena, wls_text_of(path))), directory))
        return wls_fail(error, WLS_ERR_IO, "%s: its directory cannot be reached", path);
    *baseline = (wls_baseline){
        .arena = arena,
        .path = wls_string(arena, wls_text_of(path)),
        .directory = wls_format(arena, "%s%s", directory, directory[1] ? "/" : ""),
        .edition = WLS_CURRENT_EDITION,
    };
    return WLS_OK;
}

static const char *relative_path(const wls_baseline *baseline, const char *file)
{
    char absolute[PATH_MAX];
    if (!realpath(file, absolute))
        return file;
    size_t shared = 0;
    for (size_t i = 0; absolute[i] && absolute[i] == baseline->directory[i]; i++)
        if (absolute[i] == '/')
            shared = i + 1;
    wls_builder relative = {.arena = baseline->arena};
    for (const char *at = baseline->directory + shared; (at = strchr(at, '/')); at++)
        wls_appendf(&relative, "../");
    wls_appendf(&relative, "%s", absolute + shared);
    return wls_built(&relative);
}

const char *wls_name_in_baseline(wls_baseline *baseline, const char *path)
{
    if (!baseline->last_path || strcmp(baseline->last_path, path) != 0) {
        baseline->last_relative =
            wls_printable(baseline->arena, wls_text_of(relative_path(baseline, path)));
        baseline->last_path = path;
    }
    return baseline->last_relative;
}

/* Lower case, with one space between words whatever blanks and commas were there. */
static const char *normalise(wls_arena *arena, const char *instruction)
{
    char *result = WLS_NEW_ARRAY(arena, char, strlen(instruction) + 1);
    size_t size = 0;
    for (; *instruction; instruction++) {
        if (*instruction != ' ' && *instruction != ',')
            result[size++] = (char)tolower((uint8_t)*instruction);
        else if (size && result[size - 1] != ' ')
            result[size++] = ' ';
    }
    return result;
}

wls_fingerprint wls_fingerprint_of(wls_baseline *baseline, const wls_reported_finding *record)
{
    const waitless_finding *finding = &record->finding;
    return (wls_fingerprint){
        .file = wls_name_in_baseline(baseline, record->subject->path),
        .target = finding->target,
        .function = finding->function,
        .rule = finding->rule,
        .consumer = normalise(baseline->arena, finding->consumer->instruction),
        .producer =
            finding->producer ? normalise(baseline->arena, finding->producer->instruction) : "",
    };
}

wls_text wls_fingerprint_key(wls_arena *arena, const wls_fingerprint *fingerprint)
{
    return wls_text_of(wls_format(arena, "%s\n%s\n%s\n%s\n%s\n%s", fingerprint->file,
                                  fingerprint->target, fingerprint->function, fingerprint->rule,
                                  fingerprint->consumer, fingerprint->producer));
}

wls_baseline_entry *wls_baseline_entry_for(wls_baseline *baseline, wls_fingerprint fingerprint)
{
    wls_arena *arena = baseline->arena;
    uint32_t *index =
        wls_map_at(arena, &baseline->entry_of_key, wls_fingerprint_key(arena, &fingerprint));
    if (*index == WLS_NONE) {
        WLS_PUSH(arena, &baseline->entries, (wls_baseline_entry){.fingerprint = fingerprint});
        *index = baseline->entries.count - 1;
    }
    return &baseline->entries.items[*index];
}

static void write_entry(wls_json *json, const wls_fingerprint *fingerprint, uint64_t count)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "file", fingerprint->file);
    wls_json_string(json, "target", fingerprint->target);
    wls_json_string(json, "function", fingerprint->function);
    wls_json_string(json, "rule", fingerprint->rule);
    wls_json_string(json, "consumer", fingerprint->consumer);
    wls_json_string(json, "producer", fingerprint->producer);
    wls_json_unsigned(json, "count", count);
    wls_json_end(json);
}

void wls_write_baseline(wls_writer *writer, const wls_baseline *baseline)
{
    wls_json json = {.writer = writer};
    wls_json_object_lines(&json, NULL);
    wls_json_unsigned(&json, "waitless_baseline", BASELINE_VERSION);
    wls_json_unsigned(&json, "rules_edition", baseline->edition);
    wls_json_lines(&json, "findings");
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        const wls_baseline_entry *entry = &baseline->entries.items[i];
        uint64_t count = entry->is_stale ? entry->matched : entry->count;
        if (count)
            write_entry(&json, &entry->fingerprint, count);
    }
    wls_json_end(&json);
    wls_json_finish(&json);
}

static wls_status read_entry(wls_baseline *baseline, json_t *item, wls_error *error)
{
    wls_fingerprint is;
    json_int_t count;
    json_error_t fault;
    if (json_unpack_ex(item, &fault, 0, "{ss ss ss ss ss ss sI}", "file", &is.file, "target",
                       &is.target, "function", &is.function, "rule", &is.rule, "consumer",
                       &is.consumer, "producer", &is.producer, "count", &count) != 0)
        return wls_fail(error, WLS_ERR_MALFORMED, "%s", fault.text);
    if (count < 0 || count > UINT32_MAX)
        return wls_fail(error, WLS_ERR_MALFORMED, "its count is out of range");
    const char **strings[] = {&is.file, &is.target,   &is.function,
                              &is.rule, &is.consumer, &is.producer};
    for (size_t i = 0; i < WLS_COUNT_OF(strings); i++)
        *strings[i] = wls_printable(baseline->arena, wls_text_of(*strings[i]));
    wls_baseline_entry_for(baseline, is)->count += (uint64_t)count;
    return WLS_OK;
}

wls_status wls_read_baseline(wls_baseline *baseline, wls_arena *scratch, wls_error *error)
{
    const char *name = baseline->path;
    wls_text text;
    json_t *root;
    if (strcmp(name, "-") != 0 && access(name, F_OK) != 0 && errno == ENOENT)
        return wls_fail(error, WLS_ERR_IO,
                        "%s: there is no such baseline; make it with `check --write-baseline`",
                        name);
    WLS_TRY(wls_read_file(scratch, name, LARGEST_BASELINE, &text, error));
    WLS_TRY(wls_parse_json(scratch, name, text, &root, error));
    json_t *version = json_object_get(root, "waitless_baseline");
    json_t *findings = json_object_get(root, "findings");
    if (json_is_integer(version) && json_integer_value(version) != BASELINE_VERSION)
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: the baseline has version %" JSON_INTEGER_FORMAT
                        ", and this waitless reads version %d",
                        name, json_integer_value(version), BASELINE_VERSION);
    if (!json_is_integer(version) || !json_is_array(findings))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: this is not a baseline; make one with `check --write-baseline`", name);
    if (json_integer_value(json_object_get(root, "rules_edition")) < WLS_CURRENT_EDITION)
        baseline->edition = WLS_EDITION_BEFORE_RACES;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        wls_status status = read_entry(baseline, json_array_get(findings, i), error);
        if (status != WLS_OK) {
            wls_prefix_error(error, "%s: finding %zu: ", name, i + 1);
            return status;
        }
    }
    return WLS_OK;
}
