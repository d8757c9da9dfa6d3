#include "timing/model_file.h"

#include "base/file.h"
#include "base/json.h"
#include "base/suggest.h"

enum {
    LARGEST_FILE = 1 << 20,
    LARGEST_CLASS_FIGURE = 10000, /* these are multiplied by sizes */
};

typedef struct range {
    uint32_t least, most;
} range;

/* What the simulator and the occupancy formulas can work with. */
static range range_of(unsigned figure)
{
    if (figure >= WLS_FIRST_UNIT_FIGURE && figure < WLS_FIRST_CLASS_FIGURE) {
        bool queue = (figure - WLS_FIRST_UNIT_FIGURE) % WLS_UNIT_FIELD_COUNT == WLS_QUEUE;
        return queue ? (range){0, WLS_LONGEST_QUEUE} : (range){1, WLS_MOST_COPIES};
    }
    switch (figure) {
    case WLS_ISSUE_INTERVAL:
    case WLS_WAVE64_PASSES:
    case WLS_SIMDS_PER_CACHE:
        return (range){1, 8};
    case WLS_MATRIX_OVERLAPS:
    case WLS_AGPRS_SHARE_FILE:
        return (range){0, 1};
    case WLS_WAVE_LIMIT:
        return (range){1, WLS_MOST_SIMD_WAVES};
    case WLS_VGPR_BANKS:
        return (range){0, WLS_MOST_VGPR_BANKS};
    case WLS_QUEUE_DWORDS:
    case WLS_LINES_IN_FLIGHT:
    case WLS_LOAD_PER_LINE:
    case WLS_STORE_PER_LINE:
    case WLS_BARRIER_PER_SKIPPED:
        return (range){0, LARGEST_CLASS_FIGURE};
    case WLS_BARRIER_SKEW:
    case WLS_MARGIN:
        return (range){0, 100};
    case WLS_LINE_BYTES:
    case WLS_FETCH_LINE_BYTES:
        return (range){16, 1024};
    case WLS_VGPR_GRANULE:
    case WLS_SIMDS_PER_POOL:
        return (range){1, WLS_LARGEST_FIGURE};
    case WLS_LDS_POOL:
        return (range){0, UINT32_MAX};
    default:
        return (range){0,
                       figure < WLS_FIRST_CLASS_FIGURE ? WLS_LARGEST_FIGURE : LARGEST_CLASS_FIGURE};
    }
}

static wls_status find_figure(const char *const *names, const char *name, unsigned *figure,
                              wls_error *error)
{
    for (*figure = 0; *figure < WLS_FIGURE_COUNT; ++*figure)
        if (strcmp(names[*figure], name) == 0)
            return WLS_OK;
    wls_suggestion suggestion = {.typed = wls_text_of(name)};
    for (unsigned i = 0; i < WLS_FIGURE_COUNT; i++)
        wls_offer_name(&suggestion, names[i]);
    if (suggestion.best)
        return wls_fail(error, WLS_ERR_MALFORMED, "no figure is named `%s`; did you mean `%s`?",
                        name, suggestion.best);
    return wls_fail(error, WLS_ERR_MALFORMED, "no figure is named `%s`", name);
}

/* An entry is a number, or an object as `waitless model` prints it. */
static wls_status read_figure(json_t *entry, const char *name, unsigned figure, wls_arena *arena,
                              wls_overrides *overrides, wls_error *error)
{
    json_int_t value = json_integer_value(entry);
    const char *basis = "assumed", *source = overrides->file;
    json_error_t problem;
    if (!json_is_integer(entry) &&
        json_unpack_ex(entry, &problem, JSON_STRICT, "{s:I, s?s, s?s}", "value", &value, "basis",
                       &basis, "source", &source))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "`%s` needs a whole number, or an object with one as its \"value\"", name);
    range allowed = range_of(figure);
    if (value < allowed.least || value > allowed.most)
        return wls_fail(error, WLS_ERR_MALFORMED, "`%s` must be from %u to %u", name, allowed.least,
                        allowed.most);
    if (figure == WLS_ISSUE_INTERVAL && (value & (value - 1)))
        return wls_fail(error, WLS_ERR_MALFORMED, "`%s` must be a power of two", name);
    bool measured = strcmp(basis, "measured") == 0;
    if (!measured && strcmp(basis, "assumed") != 0)
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "the basis of `%s` must be \"measured\" or \"assumed\"", name);

    wls_provenance origin = {wls_string(arena, wls_text_of(source)),
                             measured ? WLS_ALL_FAMILIES : 0};
    overrides->figures[figure] = (uint32_t)value;
    overrides->origins[figure] = WLS_COPY(arena, wls_provenance, &origin, 1);
    return WLS_OK;
}

/* Version 1 had no mixed level: the default latency was DRAM's, so a file that set one set both. */
static void migrate_from_version_1(wls_overrides *overrides)
{
    if (overrides->origins[WLS_MEMORY_MIXED])
        return;
    overrides->figures[WLS_MEMORY_MIXED] = overrides->figures[WLS_MEMORY_DRAM];
    overrides->origins[WLS_MEMORY_MIXED] = overrides->origins[WLS_MEMORY_DRAM];
}

static wls_status read_document(json_t *document, wls_arena *arena, wls_overrides *overrides,
                                wls_error *error)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (version < 1 || version > WLS_MODEL_VERSION)
        return wls_fail(error, WLS_ERR_UNSUPPORTED, "a model file needs \"version\": 1 or %d",
                        WLS_MODEL_VERSION);
    const char *family = NULL;
    json_t *figures;
    json_error_t problem;
    if (json_unpack_ex(document, &problem, JSON_STRICT, "{s:I, s?s, s:o}", "version", &version,
                       "family", &family, "figures", &figures))
        return wls_fail(error, WLS_ERR_MALFORMED, "%s", problem.text);
    if (!json_is_object(figures))
        return wls_fail(error, WLS_ERR_MALFORMED, "\"figures\" must be an object");
    overrides->family = family ? wls_string(arena, wls_text_of(family)) : NULL;

    const char *names[WLS_FIGURE_COUNT];
    for (unsigned figure = 0; figure < WLS_FIGURE_COUNT; figure++)
        names[figure] = wls_figure_name(arena, figure);
    for (void *at = json_object_iter(figures); at; at = json_object_iter_next(figures, at)) {
        unsigned figure;
        WLS_TRY(find_figure(names, json_object_iter_key(at), &figure, error));
        WLS_TRY(read_figure(json_object_iter_value(at), names[figure], figure, arena, overrides,
                            error));
    }
    if (version == 1)
        migrate_from_version_1(overrides);
    return WLS_OK;
}

wls_status wls_read_model_file(const char *path, wls_arena *arena, wls_arena *scratch,
                               wls_overrides *overrides, wls_error *error)
{
    wls_text text;
    json_t *document;
    WLS_TRY(wls_read_file(scratch, path, LARGEST_FILE, &text, error));
    WLS_TRY(wls_parse_json(scratch, path, text, &document, error));
    wls_overrides read = {.file = wls_string(arena, wls_text_of(path))};
    wls_status status = read_document(document, arena, &read, error);
    if (status == WLS_OK)
        *overrides = read;
    else
        wls_prefix_error(error, "%s: ", path);
    return status;
}

wls_status wls_choose_model(const wls_target *target, const wls_model_options *options,
                            wls_arena *scratch, wls_model *model, wls_error *error)
{
    const wls_overrides *overrides = &options->overrides;
    wls_builtin_model(target, model);
    if (overrides->family) {
        const char *family = wls_families_name(scratch, model->family);
        if (strcmp(overrides->family, family) != 0)
            return wls_fail(error, WLS_ERR_USAGE,
                            "%s is a model of %s, but the code needs one of %s", overrides->file,
                            overrides->family, family);
    }
    for (unsigned figure = 0; figure < WLS_FIGURE_COUNT; figure++) {
        if (overrides->origins[figure]) {
            model->figures[figure] = overrides->figures[figure];
            model->origins[figure] = overrides->origins[figure];
        }
    }
    const uint32_t latencies[] = {
        [WLS_LEVEL_MIXED] = model->figures[WLS_MEMORY_MIXED],
        [WLS_LEVEL_DRAM] = model->figures[WLS_MEMORY_DRAM],
        [WLS_LEVEL_L2] = model->figures[WLS_MEMORY_L2],
        [WLS_LEVEL_L1] = model->figures[WLS_MEMORY_L1],
        [WLS_LEVEL_GIVEN] = options->memory_clocks,
    };
    model->level = options->memory;
    model->memory_latency = latencies[options->memory];
    return WLS_OK;
}

const char *wls_memory_level_name(wls_memory_level level)
{
    static const char *const names[] = {"mixed", "dram", "l2", "l1", "given"};
    return names[level];
}
