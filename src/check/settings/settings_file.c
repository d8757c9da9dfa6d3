/* The reader follows libyaml's events with no tree between, so it stops at the first thing that
 * the format does not have, however deep that would nest. Each read_ function starts at the first
 * event of its value, and ends at the last. */
#include "check/settings/settings_file.h"

#include "base/suggest.h"
#include "input/options.h"
#include "isa/expression.h"

#include <libgen.h>
#include <limits.h>
#include <yaml.h>

enum {
    SETTINGS_VERSION = 1
};

typedef struct settings_reader {
    wls_arena *arena;
    wls_settings *settings;
    wls_error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t line;     /* of that event, from 1 */
    const char *key; /* whose value is being read */
    wls_settings_section *section;
} settings_reader;

typedef wls_status string_taker(settings_reader *reader, const char *string);

#define refuse(reader, ...) wls_fail((reader)->error, WLS_ERR_MALFORMED, __VA_ARGS__)

/* ---- YAML -------------------------------------------------------------------------------- */

static wls_status next_event(settings_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    bool parsed = yaml_parser_parse(&reader->parser, &reader->event);
    if (parser->error == YAML_MEMORY_ERROR)
        wls_out_of_memory();
    reader->line = 1 + (parsed ? reader->event.start_mark.line : parser->problem_mark.line);
    if (!parsed && parser->error == YAML_READER_ERROR)
        return refuse(reader, "not valid YAML: %s at byte %zu; save the file as UTF-8",
                      parser->problem, parser->problem_offset);
    if (!parsed)
        return refuse(reader, "not valid YAML: %s", parser->problem);
    if (reader->event.type == YAML_ALIAS_EVENT)
        return refuse(reader, "aliases are not read");
    return WLS_OK;
}

/* A key with nothing after it. */
static bool is_empty(const settings_reader *reader)
{
    return reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.length == 0;
}

static wls_status read_scalar(settings_reader *reader, const char **string)
{
    if (reader->event.type != YAML_SCALAR_EVENT || is_empty(reader))
        return refuse(reader, "`%s` needs a single value here", reader->key);
    wls_text text = {(const char *)reader->event.data.scalar.value,
                     reader->event.data.scalar.length};
    *string = wls_string(reader->arena, text);
    return WLS_OK;
}

static wls_status read_string(settings_reader *reader, string_taker *take)
{
    const char *string;
    WLS_TRY(read_scalar(reader, &string));
    return take(reader, string);
}

/* A list, or just one item. */
static wls_status read_strings(settings_reader *reader, string_taker *take)
{
    if (is_empty(reader))
        return WLS_OK;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return read_string(reader, take);
    for (;;) {
        WLS_TRY(next_event(reader));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return WLS_OK;
        WLS_TRY(read_string(reader, take));
    }
}

/* `NAME: VALUE` pairs, or `NAME=VALUE` strings as on the command line. `take` gets the latter. */
static wls_status read_definitions(settings_reader *reader, string_taker *take)
{
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return read_strings(reader, take);
    for (;;) {
        const char *name, *value;
        WLS_TRY(next_event(reader));
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return WLS_OK;
        WLS_TRY(read_scalar(reader, &name));
        WLS_TRY(next_event(reader));
        WLS_TRY(read_scalar(reader, &value));
        WLS_TRY(take(reader, wls_format(reader->arena, "%s=%s", name, value)));
    }
}

/* ---- Values ------------------------------------------------------------------------------ */

static wls_status parse_number(settings_reader *reader, wls_text text, uint32_t *number)
{
    int64_t value;
    if (wls_evaluate(text, NULL, &value) != WLS_EXPRESSION_KNOWN || value < 0 || value > INT32_MAX)
        return refuse(reader, "`%s` needs a whole number, not `%.*s`", reader->key, WLS_SHOW(text));
    *number = (uint32_t)value;
    return WLS_OK;
}

static wls_status take_version(settings_reader *reader, const char *string)
{
    uint32_t version;
    WLS_TRY(parse_number(reader, wls_text_of(string), &version));
    if (version != SETTINGS_VERSION)
        return refuse(reader, "the file has version %u, and this waitless reads version %d",
                      version, SETTINGS_VERSION);
    return WLS_OK;
}

static wls_status take_target(settings_reader *reader, const char *string)
{
    return wls_parse_target(wls_text_of(string), &reader->section->input.target, reader->error);
}

static wls_status take_wave_size(settings_reader *reader, const char *string)
{
    uint32_t size;
    WLS_TRY(parse_number(reader, wls_text_of(string), &size));
    reader->section->input.wave_size = size;
    return size == 32 || size == 64 ? WLS_OK : refuse(reader, "a wave has 32 or 64 lanes");
}

/* Settings come with the code, so they must not open up files that the code could not read. */
static wls_status confine(settings_reader *reader, const char *path, const char *as_written,
                          const char **real)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return refuse(reader, "`%s` names `%s`, which cannot be reached", reader->key, as_written);
    *real = wls_string(reader->arena, wls_text_of(resolved));
    if (!wls_text_starts_with(wls_text_of(wls_format(reader->arena, "%s/", resolved)),
                              reader->settings->directory))
        return refuse(reader,
                      "`%s` names `%s`, which is outside this file's folder; give that on the "
                      "command line",
                      reader->key, as_written);
    return WLS_OK;
}

static char *full_path(settings_reader *reader, const char *path)
{
    return wls_format(reader->arena, "%s%s", path[0] == '/' ? "" : reader->settings->directory,
                      path);
}

static wls_status take_include(settings_reader *reader, const char *string)
{
    const char *real;
    WLS_TRY(confine(reader, full_path(reader, string), string, &real));
    WLS_PUSH(reader->arena, &reader->section->input.include_directories, real);
    return WLS_OK;
}

/* It may be yet to be written, and then only its folder can be followed. */
static wls_status take_baseline(settings_reader *reader, const char *string)
{
    const char *path = full_path(reader, string), *folder;
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return confine(reader, path, string, &reader->section->baseline);
    WLS_TRY(confine(reader, dirname(full_path(reader, string)), string, &folder));
    reader->section->baseline = wls_format(reader->arena, "%s%s", folder, strrchr(path, '/'));
    return WLS_OK;
}

static wls_status take_symbol(settings_reader *reader, const char *string)
{
    return wls_define_symbol(reader->arena, &reader->section->input, string, reader->error);
}

/* One dimension, or several with commas between them. */
static wls_status take_dimensions(settings_reader *reader, const char *string)
{
    uint32_t *size = reader->section->input.launch.workgroup_size;
    char *rest = wls_string(reader->arena, wls_text_of(string));
    while (rest) {
        uint32_t *dimension = &size[(size[0] != 0) + (size[1] != 0)];
        if (size[2])
            return refuse(reader, "a workgroup has at most three dimensions");
        WLS_TRY(parse_number(reader, wls_text_of(strsep(&rest, ",")), dimension));
        if (*dimension == 0)
            return refuse(reader, "no dimension of a workgroup can be 0");
    }
    return WLS_OK;
}

static wls_status read_workgroup_size(settings_reader *reader, string_taker *take)
{
    wls_launch_options *launch = &reader->section->input.launch;
    WLS_TRY(read_strings(reader, take));
    const uint32_t *given = launch->workgroup_size;
    uint32_t size[3] = {given[0], WLS_MAX(given[1], 1), WLS_MAX(given[2], 1)};
    return wls_set_workgroup_size(launch, size, reader->error);
}

static wls_status take_lds_bytes(settings_reader *reader, const char *string)
{
    uint32_t bytes;
    WLS_TRY(parse_number(reader, wls_text_of(string), &bytes));
    return wls_set_lds_bytes(&reader->section->input.launch, bytes, reader->error);
}

static wls_status take_argument(settings_reader *reader, const char *string)
{
    return wls_set_argument(reader->arena, &reader->section->input.launch, string, reader->error);
}

static wls_status take_rule(settings_reader *reader, const char *string)
{
    return wls_set_rule_level(reader->arena, &reader->section->levels, string, reader->error);
}

static wls_status take_exclusion(settings_reader *reader, const char *string)
{
    WLS_PUSH(reader->arena, &reader->settings->excluded, string);
    return WLS_OK;
}

static wls_status take_path(settings_reader *reader, const char *string)
{
    WLS_PUSH(reader->arena, &reader->section->paths, string);
    return WLS_OK;
}

static wls_status take_kernel(settings_reader *reader, const char *string)
{
    WLS_PUSH(reader->arena, &reader->section->kernels, string);
    return WLS_OK;
}

/* ---- Keys -------------------------------------------------------------------------------- */

/* Where a key may stand. */
enum {
    AT_TOP = 1 << 0,
    FOR_PATHS = 1 << 1,   /* in an override with no `kernels` */
    FOR_KERNELS = 1 << 2, /* in one with them */
    FOR_FILES = AT_TOP | FOR_PATHS,
    IN_OVERRIDE = FOR_PATHS | FOR_KERNELS,
    ANYWHERE = AT_TOP | IN_OVERRIDE,
};

static wls_status read_overrides(settings_reader *reader, string_taker *take);

static const struct settings_key {
    const char *name;
    unsigned places;
    wls_status (*read)(settings_reader *reader, string_taker *take);
    string_taker *take;
} keys[] = {
    {"version", AT_TOP, read_string, take_version},
    {"target", FOR_FILES, read_string, take_target},
    {"wave-size", FOR_FILES, read_string, take_wave_size},
    {"includes", FOR_FILES, read_strings, take_include},
    {"symbols", FOR_FILES, read_definitions, take_symbol},
    {"workgroup-size", ANYWHERE, read_workgroup_size, take_dimensions},
    {"lds-bytes", ANYWHERE, read_string, take_lds_bytes},
    {"args", ANYWHERE, read_definitions, take_argument},
    {"rules", ANYWHERE, read_definitions, take_rule},
    {"baseline", FOR_FILES, read_string, take_baseline},
    {"exclude", AT_TOP, read_strings, take_exclusion},
    {"overrides", AT_TOP, read_overrides, NULL},
    {"paths", IN_OVERRIDE, read_strings, take_path},
    {"kernels", IN_OVERRIDE, read_strings, take_kernel},
};

static wls_status find_key(settings_reader *reader, const char *name, unsigned place, size_t *index)
{
    wls_suggestion suggestion = {.typed = wls_text_of(name)};
    wls_builder allowed = {.arena = reader->arena};
    for (*index = 0; *index < WLS_COUNT_OF(keys); ++*index)
        if (strcmp(keys[*index].name, name) == 0)
            break;
    if (*index < WLS_COUNT_OF(keys) && (keys[*index].places & place))
        return WLS_OK;
    if (*index < WLS_COUNT_OF(keys))
        return refuse(reader, "`%s` belongs %s", name,
                      place == AT_TOP ? "in an item of `overrides`" : "at the top level");
    for (size_t i = 0; i < WLS_COUNT_OF(keys); i++) {
        if (!(keys[i].places & place))
            continue;
        wls_offer_name(&suggestion, keys[i].name);
        wls_appendf(&allowed, "%s%s", allowed.size ? ", " : "", keys[i].name);
    }
    if (suggestion.best)
        return refuse(reader, "unknown key `%s`; did you mean `%s`?", name, suggestion.best);
    return refuse(reader, "unknown key `%s`; the keys here are %s", name, wls_built(&allowed));
}

/* `given` gets a bit for each of the keys. */
static wls_status read_section(settings_reader *reader, unsigned place,
                               wls_settings_section *section, unsigned *given)
{
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return refuse(reader, "expected keys and values, such as `%s`",
                      place == AT_TOP ? "target: gfx942" : "paths: [old]");
    for (*given = 0;;) {
        size_t index;
        WLS_TRY(next_event(reader));
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return WLS_OK;
        if (reader->event.type != YAML_SCALAR_EVENT)
            return refuse(reader, "a key must be a plain word");
        WLS_TRY(find_key(reader, (const char *)reader->event.data.scalar.value, place, &index));
        const struct settings_key *key = &keys[index];
        if (*given >> index & 1)
            return refuse(reader, "`%s` is given twice", key->name);
        *given |= 1u << index;
        reader->key = key->name;
        reader->section = section;
        WLS_TRY(next_event(reader));
        WLS_TRY(key->read(reader, key->take));
    }
}

static wls_status read_override(settings_reader *reader)
{
    wls_settings_section *section = WLS_NEW(reader->arena, wls_settings_section);
    size_t first_line = reader->line;
    unsigned given;
    WLS_TRY(read_section(reader, IN_OVERRIDE, section, &given));
    reader->line = first_line;
    if (!section->paths.count && !section->kernels.count)
        return refuse(reader, "an override needs `paths`, `kernels` or both");
    for (size_t i = 0; i < WLS_COUNT_OF(keys) && section->kernels.count; i++)
        if ((given >> i & 1) && !(keys[i].places & FOR_KERNELS))
            return refuse(reader, "`%s` holds for a whole file, so it cannot go with `kernels`",
                          keys[i].name);
    WLS_PUSH(reader->arena, &reader->settings->sections, *section);
    return WLS_OK;
}

static wls_status read_overrides(settings_reader *reader, string_taker *take)
{
    (void)take;
    if (is_empty(reader))
        return WLS_OK;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return refuse(reader, "`overrides` needs a list; start each item with `- `");
    for (;;) {
        WLS_TRY(next_event(reader));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return WLS_OK;
        WLS_TRY(read_override(reader));
    }
}

static wls_status read_stream(settings_reader *reader, wls_settings_section *top)
{
    unsigned given = 0;
    for (;;) {
        WLS_TRY(next_event(reader));
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return WLS_OK;
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
            type == YAML_DOCUMENT_END_EVENT || is_empty(reader))
            continue;
        if (given)
            return refuse(reader, "a second document starts here; join the two");
        WLS_TRY(read_section(reader, AT_TOP, top, &given));
    }
}

/* libyaml's messages name none of the slips that people make most. */
static const char *hint_for(wls_text text, size_t line_number)
{
    static const char no_break_space[] = "\xc2\xa0";
    if (wls_text_find(text, no_break_space))
        return "; the file has a no-break space, which YAML does not take for a blank";
    wls_text line = {"", 0};
    while (line_number > 0 && wls_next_line(&text, &line))
        line_number--;
    if (wls_text_starts_with(line, "```"))
        return "; remove the Markdown fence";
    if (memchr(line.data, '\t', line.size))
        return "; indent with spaces, not tabs";
    return memchr(line.data, '*', line.size) ? "; quote a pattern that starts with `*`" : "";
}

static void release_parser(void *resource)
{
    settings_reader *reader = resource;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

wls_status wls_parse_settings(wls_arena *arena, wls_text text, wls_settings *settings,
                              wls_error *error)
{
    settings_reader *reader = WLS_NEW(arena, settings_reader);
    *reader = (settings_reader){.arena = arena, .settings = settings, .error = error};
    if (!yaml_parser_initialize(&reader->parser))
        wls_out_of_memory();
    wls_arena_defer(arena, release_parser, reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text.data, text.size);

    wls_settings_section *top = WLS_NEW(arena, wls_settings_section);
    WLS_PUSH(arena, &settings->sections, *top);
    if (read_stream(reader, top) != WLS_OK) {
        wls_error cause = *error;
        return wls_fail(error, WLS_ERR_MALFORMED, "%s:%zu: %s%s", settings->path, reader->line,
                        cause.message, hint_for(text, reader->line));
    }
    settings->sections.items[0] = *top;
    return WLS_OK;
}
