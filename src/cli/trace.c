/* `waitless trace` */
#include "functions.h"
#include "model.h"
#include "output.h"
#include "page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Repeated options, joined: labels by commas, instructions by line feeds. */
typedef struct change_settings {
    char *labels, *instructions;
} change_settings;

typedef struct trace_settings {
    model_settings model;
    int strategy;
    uint64_t waves;
    const char *block, *path;
    bool in_detail;
    change_settings added, removed;
} trace_settings;

static trace_settings *settings_of(const invocation *call)
{
    return call->settings;
}

static bool apply_strategy(invocation *call, const char *value)
{
    return parse_choice("--strategy", value, (const char *[]){"fewest", "local", NULL},
                        &settings_of(call)->strategy);
}

static bool apply_waves(invocation *call, const char *value)
{
    return parse_number("--waves", value, 1, WAITLESS_MOST_WAVES, &settings_of(call)->waves);
}

static bool apply_block(invocation *call, const char *value)
{
    settings_of(call)->block = value;
    return true;
}

static bool apply_path(invocation *call, const char *value)
{
    settings_of(call)->path = value;
    return true;
}

static bool apply_details(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->in_detail = true;
    return true;
}

static bool join(char **list, const char *separator, const char *value)
{
    char *old = *list;
    if (asprintf(list, "%s%s%s", old ? old : "", old ? separator : "", value) < 0)
        allocated(NULL);
    free(old);
    return true;
}

static bool apply_add_block(invocation *call, const char *value)
{
    return join(&settings_of(call)->added.labels, ",", value);
}

static bool apply_remove_block(invocation *call, const char *value)
{
    return join(&settings_of(call)->removed.labels, ",", value);
}

static bool apply_add(invocation *call, const char *value)
{
    return join(&settings_of(call)->added.instructions, "\n", value);
}

static bool apply_remove(invocation *call, const char *value)
{
    return join(&settings_of(call)->removed.instructions, "\n", value);
}

/* What one function gave. */
typedef struct traced {
    waitless_traces *traces; /* NULL if the settings do not apply to it */
    char *missing;           /* a label that it lacks, or NULL */
} traced;

typedef struct gathered {
    const trace_settings *settings;
    const waitless_model *model;
    waitless_traces **functions;
    size_t count;
    bool has_applied;
    char *missing; /* the last label that a function lacked */
} gathered;

/* The caller frees `blocks`. Returns false if a label is not in this function. */
static bool find_blocks(traced *function, const char *labels, waitless_trace_change *found)
{
    size_t *blocks = allocated(calloc(labels ? strlen(labels) + 1 : 1, sizeof *blocks));
    found->blocks = blocks;
    while (labels) {
        labels += strspn(labels, " ");
        char *label = allocated(strndup(labels, strcspn(labels, ",")));
        blocks[found->block_count] = waitless_find_block(function->traces, label);
        if (blocks[found->block_count++] == WAITLESS_NO_BLOCK) {
            function->missing = label;
            return false;
        }
        labels = labels[strlen(label)] ? labels + strlen(label) + 1 : NULL;
        free(label);
    }
    return true;
}

static bool asks_what_if(const trace_settings *settings)
{
    return settings->added.labels || settings->added.instructions || settings->removed.labels ||
           settings->removed.instructions;
}

static waitless_status apply_settings(waitless_context *context, const trace_settings *settings,
                                      traced *function)
{
    waitless_traces *traces = function->traces;
    waitless_trace_change path = {0}, centre = {0};
    waitless_trace_change added = {.instructions = settings->added.instructions};
    waitless_trace_change removed = {.instructions = settings->removed.instructions};
    bool applies = find_blocks(function, settings->path, &path) &&
                   find_blocks(function, settings->block, &centre) &&
                   find_blocks(function, settings->added.labels, &added) &&
                   find_blocks(function, settings->removed.labels, &removed);
    waitless_status status = WAITLESS_OK;
    if (applies) {
        size_t block = settings->block ? centre.blocks[0] : settings->path ? path.blocks[0] : 0;
        const waitless_block_metrics *metrics;
        uint64_t length;
        if (settings->path)
            status = waitless_traces_follow(context, traces, path.blocks, path.block_count);
        if (settings->block && status == WAITLESS_OK)
            status = waitless_measure_block(context, traces, block, &metrics);
        if (asks_what_if(settings) && status == WAITLESS_OK)
            status = waitless_what_if(context, traces, block, &added, &removed, &length, NULL);
        waitless_traces_show(traces, settings->block ? block : WAITLESS_NO_BLOCK,
                             settings->in_detail || (settings->block && !asks_what_if(settings)));
    }
    const waitless_trace_change *lists[] = {&path, &centre, &added, &removed};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free((void *)lists[i]->blocks);
    return status;
}

static unsigned waves_of(const trace_settings *settings)
{
    return settings->waves ? (unsigned)settings->waves : 1;
}

static waitless_status trace_function(waitless_context *context, const waitless_module *module,
                                      size_t index, const void *subject, void **result)
{
    const gathered *all = subject;
    traced *function = *result = allocated(calloc(1, sizeof *function));
    waitless_status status = waitless_trace(context, module, index, all->model,
                                            (waitless_strategy)all->settings->strategy,
                                            waves_of(all->settings), &function->traces);
    if (status == WAITLESS_OK && !waitless_traces_gap(function->traces))
        status = apply_settings(context, all->settings, function);
    if (status != WAITLESS_OK || function->missing) {
        waitless_traces_free(function->traces);
        function->traces = NULL;
    }
    return status;
}

static void discard_traced(void *result)
{
    traced *function = result;
    if (!function)
        return;
    waitless_traces_free(function->traces);
    free(function->missing);
    free(function);
}

/* Notes whether the settings applied to the function, and frees all but its traces. */
static waitless_traces *unwrap(gathered *all, traced *function)
{
    waitless_traces *traces = function->traces;
    all->has_applied |= traces != NULL;
    if (function->missing) {
        free(all->missing);
        all->missing = function->missing;
    }
    free(function);
    return traces;
}

static waitless_status make_traces(invocation *call, const waitless_module *module, size_t function,
                                   void *all, waitless_traces **traces)
{
    void *result;
    waitless_status status = trace_function(call->context, module, function, all, &result);
    *traces = unwrap(all, result);
    return status;
}

static bool names_were_found(invocation *call, waitless_report *report, void *subject)
{
    (void)call;
    (void)report;
    const gathered *all = subject;
    if (all->missing && !all->has_applied)
        complain(
            "no function has a block `%s` and every other one named; `waitless trace` lists them",
            all->missing);
    return !all->missing || all->has_applied;
}

static waitless_status keep_traces(waitless_context *context, void *subject, void *result)
{
    (void)context;
    gathered *all = subject;
    waitless_traces *traces = unwrap(all, result);
    if (!traces)
        return WAITLESS_OK;
    all->functions =
        allocated(reallocarray(all->functions, all->count + 1, sizeof(waitless_traces *)));
    all->functions[all->count++] = traces;
    return WAITLESS_OK;
}

static waitless_status write_traces(invocation *call, void *subject, waitless_sink *sink,
                                    void *user)
{
    const gathered *all = subject;
    return waitless_traces_write(call->context, all->functions, all->count, call->format, sink,
                                 user);
}

static int trace_files(invocation *call, gathered *all)
{
    if (call->format == WAITLESS_FORMAT_HTML)
        return run_page(call, (page_plan){.model = all->model,
                                          .waves = waves_of(all->settings),
                                          .trace = make_traces,
                                          .subject = all,
                                          .finish = names_were_found});
    int status =
        collect_functions(call, &(collection){trace_function, keep_traces, discard_traced, all});
    if (status != EXIT_TROUBLE && !names_were_found(call, NULL, all))
        return EXIT_TROUBLE;
    if ((all->count || status != EXIT_TROUBLE) &&
        !write_output(call, call->output_path, write_traces, all))
        return EXIT_TROUBLE;
    for (size_t i = 0; i < all->count && status == EXIT_CLEAN; i++)
        if (waitless_traces_gap(all->functions[i]))
            status = EXIT_NOT_ANALYSED;
    return status;
}

static int run_trace(invocation *call)
{
    waitless_model *model = make_model(call);
    gathered all = {.settings = settings_of(call), .model = model};
    int status = model ? trace_files(call, &all) : EXIT_TROUBLE;
    for (size_t i = 0; i < all.count; i++)
        waitless_traces_free(all.functions[i]);
    free(all.functions);
    free(all.missing);
    waitless_model_free(model);
    return status;
}

static void free_settings(void *memory)
{
    trace_settings *settings = memory;
    free(settings->added.labels);
    free(settings->added.instructions);
    free(settings->removed.labels);
    free(settings->removed.instructions);
}

const command trace_command = {
    .name = "trace",
    .arguments = "FILE...",
    .summary = "give each block's path, and what bounds it, without simulating",
    .examples = "  waitless trace kernel.s\n"
                "  waitless trace kernel.s --block .LBB0_3\n"
                "  waitless trace kernel.s --add-block .Lelse --remove 's_cbranch_scc1 .Lelse'\n"
                "  waitless trace kernel.s --format dot | dot -Tsvg > graph.svg\n",
    .options =
        (const command_option[]){
            {"strategy", "fewest|local",
             "follow the fewest instructions (the default), or take each block alone",
             apply_strategy, 0},
            {"path", "LABEL,...",
             "follow these blocks; a number is the unlabelled block on that line", apply_path, 0},
            {"block", "LABEL", "show just this block, and ask what-if of its trace", apply_block,
             0},
            {"details", NULL, "show the units and instructions of every block", apply_details, 0},
            {"add-block", "LABEL", "what if the trace ran this block too?", apply_add_block, 0},
            {"remove-block", "LABEL", "what if it did not run this one?", apply_remove_block, 0},
            {"add", "INSTRUCTION", "what if it had this instruction too?", apply_add, 0},
            {"remove", "INSTRUCTION", "what if it lacked this one?", apply_remove, 0},
            {"waves", "N", "waves that share the units (1)", apply_waves, 0},
            MEMORY_OPTION,
            MODEL_FILE_OPTION,
            {0},
        },
    .shared_options = TAKES_INPUT | TAKES_CHECKS | TAKES_OUTPUT,
    .formats = 1u << WAITLESS_FORMAT_TEXT | 1u << WAITLESS_FORMAT_JSON |
               1u << WAITLESS_FORMAT_HTML | 1u << WAITLESS_FORMAT_DOT,
    .least_paths = 1,
    .most_paths = SIZE_MAX,
    .settings_size = sizeof(trace_settings),
    .free_settings = free_settings,
    .run = run_trace,
};
