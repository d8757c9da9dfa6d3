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

/* A bare number is the block that starts on that line, so that no quotes are needed. */
static size_t find_block(const waitless_traces *traces, const char *label)
{
    char place[32];
    (void)snprintf(place, sizeof place, "line %s", label);
    size_t block = waitless_find_block(traces, label);
    return block == WAITLESS_NO_BLOCK ? waitless_find_block(traces, place) : block;
}

typedef struct gathered {
    const waitless_model *model;
    waitless_traces **functions;
    size_t count;
    bool has_applied;
    char *missing; /* the last label that a function lacked */
} gathered;

/* The caller frees `blocks`. Returns false if a label is not in this function. */
static bool find_blocks(gathered *all, const waitless_traces *traces, const char *labels,
                        waitless_trace_change *found)
{
    size_t *blocks = allocated(calloc(labels ? strlen(labels) + 1 : 1, sizeof *blocks));
    found->blocks = blocks;
    while (labels) {
        labels += strspn(labels, " ");
        char *label = allocated(strndup(labels, strcspn(labels, ",")));
        blocks[found->block_count] = find_block(traces, label);
        if (blocks[found->block_count++] == WAITLESS_NO_BLOCK) {
            free(all->missing);
            all->missing = label;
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

/* `applies` is false for a function that lacks one of the labels. */
static waitless_status apply_settings(invocation *call, gathered *all, waitless_traces *traces,
                                      bool *applies)
{
    const trace_settings *settings = settings_of(call);
    waitless_trace_change path = {0}, centre = {0};
    waitless_trace_change added = {.instructions = settings->added.instructions};
    waitless_trace_change removed = {.instructions = settings->removed.instructions};
    *applies = find_blocks(all, traces, settings->path, &path) &&
               find_blocks(all, traces, settings->block, &centre) &&
               find_blocks(all, traces, settings->added.labels, &added) &&
               find_blocks(all, traces, settings->removed.labels, &removed);
    waitless_status status = WAITLESS_OK;
    if (*applies) {
        size_t block = settings->block ? centre.blocks[0] : settings->path ? path.blocks[0] : 0;
        const waitless_block_metrics *metrics;
        uint64_t length;
        if (settings->path)
            status = waitless_traces_follow(call->context, traces, path.blocks, path.block_count);
        if (settings->block && status == WAITLESS_OK)
            status = waitless_measure_block(call->context, traces, block, &metrics);
        if (asks_what_if(settings) && status == WAITLESS_OK)
            status =
                waitless_what_if(call->context, traces, block, &added, &removed, &length, NULL);
        waitless_traces_show(traces, settings->block ? block : WAITLESS_NO_BLOCK,
                             settings->in_detail || (settings->block && !asks_what_if(settings)));
    }
    const waitless_trace_change *lists[] = {&path, &centre, &added, &removed};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free((void *)lists[i]->blocks);
    return status;
}

/* Gives no traces for a function that the settings do not apply to. */
static waitless_status make_traces(invocation *call, const waitless_module *module, size_t function,
                                   void *subject, waitless_traces **traces)
{
    const trace_settings *settings = settings_of(call);
    gathered *all = subject;
    bool applies = true;
    waitless_status status = waitless_trace(
        call->context, module, function, all->model, (waitless_strategy)settings->strategy,
        settings->waves ? (unsigned)settings->waves : 1, traces);
    if (status == WAITLESS_OK && !waitless_traces_gap(*traces))
        status = apply_settings(call, all, *traces, &applies);
    if (status != WAITLESS_OK || !applies) {
        waitless_traces_free(*traces);
        *traces = NULL;
    }
    all->has_applied |= *traces != NULL;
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

static waitless_status trace_function(invocation *call, const waitless_module *module,
                                      size_t function, void *subject)
{
    gathered *all = subject;
    waitless_traces *traces;
    waitless_status status = make_traces(call, module, function, all, &traces);
    if (!traces)
        return status;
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
                                          .trace = make_traces,
                                          .subject = all,
                                          .finish = names_were_found});
    int status = visit_functions(call, trace_function, all);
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
    gathered all = {.model = model};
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
