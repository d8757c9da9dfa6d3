#include "check/baseline.h"

#include "base/json.h"
#include "base/printable.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>

wls_status wls_start_baseline(wls_arena *arena, const char *path, wls_baseline *baseline,
                              wls_error *error)
{
    char directory[PATH_MAX];
    if (!realpath(dirname(wls_string(arena, wls_text_of(path))), directory))
        return wls_fail(error, WLS_ERR_IO, "%s: its directory cannot be reached", path);
    *baseline = (wls_baseline){
        .arena = arena,
        .directory = wls_format(arena, "%s%s", directory, directory[1] ? "/" : ""),
    };
    return WLS_OK;
}

/* A name that is no file's, such as that of a buffer, stays as it is. */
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
    return wls_printable(baseline->arena, wls_text_of(wls_built(&relative)));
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

static wls_identity as_stored(wls_baseline *baseline, wls_identity finding)
{
    if (!baseline->last_file || strcmp(baseline->last_file, finding.file) != 0) {
        baseline->last_relative = relative_path(baseline, finding.file);
        baseline->last_file = finding.file;
    }
    finding.file = baseline->last_relative;
    finding.consumer = normalise(baseline->arena, finding.consumer);
    finding.producer = normalise(baseline->arena, finding.producer);
    return finding;
}

static wls_baseline_entry *entry_for(wls_baseline *baseline, wls_identity stored)
{
    const char *key =
        wls_format(baseline->arena, "%s\n%s\n%s\n%s\n%s\n%s", stored.file, stored.target,
                   stored.function, stored.rule, stored.consumer, stored.producer);
    uint32_t *index = wls_map_at(baseline->arena, &baseline->index, wls_text_of(key));
    if (*index == WLS_NONE) {
        WLS_PUSH(baseline->arena, &baseline->entries, (wls_baseline_entry){.identity = stored});
        *index = baseline->entries.count - 1;
    }
    return &baseline->entries.items[*index];
}

void wls_accept_finding(wls_baseline *baseline, wls_identity finding)
{
    entry_for(baseline, as_stored(baseline, finding))->count++;
}

bool wls_take_accepted(wls_baseline *baseline, wls_identity finding)
{
    wls_baseline_entry *entry = entry_for(baseline, as_stored(baseline, finding));
    if (entry->count == 0)
        return false;
    entry->count--;
    return true;
}

json_t *wls_baseline_entry_json(const wls_baseline_entry *entry)
{
    const wls_identity *is = &entry->identity;
    return json_pack("{ss ss ss ss ss ss sI}", "file", is->file, "target", is->target, "function",
                     is->function, "rule", is->rule, "consumer", is->consumer, "producer",
                     is->producer, "count", (json_int_t)entry->count);
}

static wls_status read_entry(wls_baseline *baseline, json_t *item, wls_error *error)
{
    wls_identity is;
    json_int_t count;
    json_error_t fault;
    if (json_unpack_ex(item, &fault, 0, "{ss ss ss ss ss ss sI}", "file", &is.file, "target",
                       &is.target, "function", &is.function, "rule", &is.rule, "consumer",
                       &is.consumer, "producer", &is.producer, "count", &count) != 0)
        return wls_fail(error, WLS_ERR_MALFORMED, "%s", fault.text);
    if (count < 0 || count > UINT32_MAX)
        return wls_fail(error, WLS_ERR_MALFORMED, "its count is out of range");
    entry_for(baseline, is)->count += (uint64_t)count;
    return WLS_OK;
}

wls_status wls_parse_baseline(wls_baseline *baseline, const char *name, wls_text text,
                              wls_error *error)
{
    json_t *root;
    WLS_TRY(wls_parse_json(baseline->arena, name, text, &root, error));
    json_t *version = json_object_get(root, "waitless_baseline");
    json_t *findings = json_object_get(root, "findings");
    if (json_is_integer(version) && json_integer_value(version) != WLS_BASELINE_VERSION)
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: the baseline has version %" JSON_INTEGER_FORMAT
                        ", and this waitless reads version %d",
                        name, json_integer_value(version), WLS_BASELINE_VERSION);
    if (!json_is_integer(version) || !json_is_array(findings))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: this is not a baseline; make one with `check --write-baseline`", name);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        wls_status status = read_entry(baseline, json_array_get(findings, i), error);
        if (status != WLS_OK) {
            wls_prefix_error(error, "%s: finding %zu: ", name, i + 1);
            return status;
        }
    }
    return WLS_OK;
}
