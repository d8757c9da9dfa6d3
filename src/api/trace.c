/* Trace metrics of one function, and what-if queries on them. */
#include "api/model.h"

#include "report/trace.h"

#include <stdio.h>

struct waitless_traces {
    wls_arena arena;
    wls_traced traced;
    waitless_block_metrics metrics;
    uint64_t clocks[3][WLS_UNIT_COUNT]; /* that `metrics` points to */
};

static const char *keep_string(wls_arena *arena, const char *string)
{
    return wls_printable(arena, wls_text_of(string));
}

typedef struct trace_request {
    const waitless_module *module;
    size_t function;
    const waitless_model *model;
    waitless_strategy strategy;
    unsigned waves;
    waitless_traces *traces;
} trace_request;

static wls_status start_traces(waitless_context *context, const trace_request *request,
                               const wls_cfg *cfg)
{
    static const wls_model_options built_in;
    wls_traced *traced = &request->traces->traced;
    WLS_TRY(wls_choose_model(&cfg->function->target,
                             request->model ? &request->model->options : &built_in,
                             &context->scratch, &traced->model, &context->error));
    wls_trace_function(traced, cfg, (wls_strategy)request->strategy, request->waves,
                       &context->scratch);
    return WLS_OK;
}

static wls_status trace_function(waitless_context *context, void *arguments)
{
    trace_request *request = arguments;
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    if (request->strategy > WAITLESS_LOCAL || request->waves < 1 ||
        request->waves > WLS_MOST_SIMD_WAVES)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "the strategy or the number of waves is out of range");
    waitless_traces *traces = request->traces = wls_new_object(sizeof *traces);
    const char *name = origin.module->function_names[origin.function_index];
    traces->traced = (wls_traced){
        .arena = &traces->arena,
        .check_options = {.flat_is_global = context->check.flat_is_global},
        .file = keep_string(&traces->arena, origin.module->file),
        .name = keep_string(&traces->arena, name),
        .demangled = keep_string(&traces->arena, wls_demangle(&context->scratch, name)),
        .target = wls_target_name(&traces->arena, &origin.module->target),
        .only_block = WLS_NONE,
        .asked_block = WLS_NONE,
    };
    wls_cfg cfg;
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status == WLS_OK)
        return start_traces(context, request, &cfg);
    traces->traced.gap = keep_string(&traces->arena, context->error.message);
    return status == WLS_ERR_NO_MEMORY ? status : WLS_OK;
}

waitless_status waitless_trace(waitless_context *context, const waitless_module *module,
                               size_t function, const waitless_model *model,
                               waitless_strategy strategy, unsigned waves, waitless_traces **traces)
{
    trace_request request = {module, function, model, strategy, waves, NULL};
    waitless_status status = wls_call(context, trace_function, &request);
    *traces = wls_object_unless_failed(status, request.traces);
    return status;
}

void waitless_traces_free(waitless_traces *traces)
{
    wls_free_object(traces);
}

wls_traced *wls_traced_of(waitless_traces *traces)
{
    return &traces->traced;
}

const char *waitless_traces_gap(const waitless_traces *traces)
{
    return traces->traced.gap;
}

size_t waitless_block_count(const waitless_traces *traces)
{
    return traces->traced.cfg.block_count;
}

static size_t public_block(uint32_t block)
{
    return block == WLS_NONE ? WAITLESS_NO_BLOCK : block;
}

void waitless_block_place(const waitless_traces *traces, size_t block, size_t instruction,
                          uint32_t *line, uint64_t *address)
{
    const wls_traced *traced = &traces->traced;
    bool exists =
        block < traced->cfg.block_count && instruction < traced->traces.blocks[block].code.count;
    *line = exists ? traced->rows[block][instruction].line : 0;
    *address = exists ? traced->rows[block][instruction].address : WAITLESS_NO_ADDRESS;
}

size_t waitless_find_block(const waitless_traces *traces, const char *label)
{
    char place[32];
    (void)snprintf(place, sizeof place, "line %s", label);
    uint32_t block = wls_map_get(&traces->traced.block_named, wls_text_of(label));
    return public_block(
        block != WLS_NONE ? block : wls_map_get(&traces->traced.block_named, wls_text_of(place)));
}

const char *waitless_resource_name(size_t resource)
{
    return resource < WLS_UNIT_COUNT ? wls_unit_name((wls_unit)resource) : NULL;
}

/* What the calls below ask about. */
typedef struct query {
    waitless_traces *traces;
    size_t block;
    const waitless_trace_change *given, *removed;
} query;

static wls_status require_block(waitless_context *context, const waitless_traces *traces,
                                size_t block)
{
    if (block < traces->traced.cfg.block_count)
        return WLS_OK;
    return wls_fail(&context->error, WLS_ERR_USAGE, "`%s` has no such block",
                    traces->traced.demangled);
}

static wls_status require_traced(waitless_context *context, const waitless_traces *traces,
                                 size_t block)
{
    WLS_TRY(require_block(context, traces, block));
    if (traces->traced.traces.blocks[block].is_traced)
        return WLS_OK;
    return wls_fail(&context->error, WLS_ERR_USAGE,
                    "`%s` is on no trace: it is unreachable, or off the named path",
                    traces->traced.labels[block]);
}

static wls_status follow(waitless_context *context, void *arguments)
{
    const query *asked = arguments;
    size_t count = asked->given->block_count;
    uint32_t *path = WLS_NEW_ARRAY(&context->scratch, uint32_t, count);
    if (count == 0 || count > UINT32_MAX)
        return wls_fail(&context->error, WLS_ERR_USAGE, "a path needs at least one block");
    for (size_t i = 0; i < count; i++) {
        WLS_TRY(require_block(context, asked->traces, asked->given->blocks[i]));
        path[i] = (uint32_t)asked->given->blocks[i];
    }
    wls_traced *traced = &asked->traces->traced;
    uint32_t wrong = wls_follow_path(&traced->traces, path, (uint32_t)count);
    if (wrong != WLS_NONE)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "`%s` cannot be block %u of the path: it is unreachable, is there twice, "
                        "or does not follow the one before",
                        traced->labels[path[wrong]], wrong + 1);
    traced->asked_block = WLS_NONE;
    return WLS_OK;
}

waitless_status waitless_traces_follow(waitless_context *context, waitless_traces *traces,
                                       const size_t *blocks, size_t count)
{
    return wls_call(
        context, follow,
        &(query){.traces = traces, .given = &(waitless_trace_change){blocks, count, NULL}});
}

static wls_status change_block(waitless_context *context, void *arguments)
{
    const query *asked = arguments;
    WLS_TRY(require_block(context, asked->traces, asked->block));
    return wls_replace_traced_block(&asked->traces->traced, (uint32_t)asked->block,
                                    asked->given->instructions, &context->scratch, &context->error);
}

waitless_status waitless_traces_change_block(waitless_context *context, waitless_traces *traces,
                                             size_t block, const char *instructions)
{
    return wls_call(
        context, change_block,
        &(query){traces, block, &(waitless_trace_change){.instructions = instructions}, NULL});
}

static wls_status measure_block(waitless_context *context, void *arguments)
{
    const query *asked = arguments;
    WLS_TRY(require_traced(context, asked->traces, asked->block));
    uint32_t block = (uint32_t)asked->block;
    wls_traces *traces = &asked->traces->traced.traces;
    const wls_usage *own = wls_block_usage(traces, block),
                    *above = wls_side_usage(traces, block, WLS_ABOVE);
    const wls_usage *parts[] = {own, above, wls_side_usage(traces, block, WLS_BELOW)};
    for (size_t part = 0; part < WLS_COUNT_OF(parts); part++)
        for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
            asked->traces->clocks[part][unit] = wls_unit_clocks(traces, parts[part], unit);
    wls_usage bottom = *above, whole = wls_trace_usage(traces, block);
    wls_add_usage(&bottom, own);
    asked->traces->metrics = (waitless_block_metrics){
        .label = asked->traces->traced.labels[block],
        .predecessor = public_block(traces->blocks[block].sides[WLS_ABOVE].neighbour),
        .successor = public_block(traces->blocks[block].sides[WLS_BELOW].neighbour),
        .critical_path = wls_critical_path(traces, block),
        .resource_depth = wls_resource_bound(traces, above),
        .resource_depth_bottom = wls_resource_bound(traces, &bottom),
        .resource_length = wls_resource_bound(traces, &whole),
        .limiting_resource = wls_unit_name(wls_limiting_unit(&whole)),
        .resource_uses = asked->traces->clocks[0],
        .resource_depths = asked->traces->clocks[1],
        .resource_heights = asked->traces->clocks[2],
        .instruction_count = traces->blocks[block].code.count,
        .depths = wls_instruction_times(traces, block, WLS_ABOVE),
        .heights = wls_instruction_times(traces, block, WLS_BELOW),
        .bound_by = wls_trace_bound_name(wls_critical_path(traces, block), traces, &whole),
        .instruction_depth = above->instructions,
        .instruction_height = whole.instructions - above->instructions,
    };
    return WLS_OK;
}

waitless_status waitless_measure_block(waitless_context *context, waitless_traces *traces,
                                       size_t block, const waitless_block_metrics **metrics)
{
    waitless_status status = wls_call(context, measure_block, &(query){traces, block, NULL, NULL});
    *metrics = status == WAITLESS_OK ? &traces->metrics : NULL;
    return status;
}

static wls_status usage_of_change(waitless_context *context, waitless_traces *traces,
                                  const waitless_trace_change *change, wls_usage *usage)
{
    *usage = (wls_usage){0};
    if (!change)
        return WLS_OK;
    WLS_TRY(wls_usage_of_text(&traces->traced, change->instructions, &context->scratch, usage,
                              &context->error));
    for (size_t i = 0; i < change->block_count; i++) {
        WLS_TRY(require_block(context, traces, change->blocks[i]));
        wls_add_usage(usage, wls_block_usage(&traces->traced.traces, (uint32_t)change->blocks[i]));
    }
    return WLS_OK;
}

static wls_status ask_what_if(waitless_context *context, void *arguments)
{
    const query *asked = arguments;
    wls_usage added, removed;
    WLS_TRY(require_traced(context, asked->traces, asked->block));
    WLS_TRY(usage_of_change(context, asked->traces, asked->given, &added));
    WLS_TRY(usage_of_change(context, asked->traces, asked->removed, &removed));
    wls_ask_what_if(&asked->traces->traced, (uint32_t)asked->block, &added, &removed);
    return WLS_OK;
}

waitless_status waitless_what_if(waitless_context *context, waitless_traces *traces, size_t block,
                                 const waitless_trace_change *added,
                                 const waitless_trace_change *removed, uint64_t *resource_length,
                                 const char **limiting_resource)
{
    waitless_status status =
        wls_call(context, ask_what_if, &(query){traces, block, added, removed});
    if (status != WAITLESS_OK)
        return status;
    *resource_length = wls_resource_bound(&traces->traced.traces, &traces->traced.answer);
    if (limiting_resource)
        *limiting_resource = wls_unit_name(wls_limiting_unit(&traces->traced.answer));
    return status;
}

void waitless_traces_show(waitless_traces *traces, size_t block, bool in_detail)
{
    traces->traced.only_block = block < traces->traced.cfg.block_count ? (uint32_t)block : WLS_NONE;
    traces->traced.shows_instructions = in_detail;
}

typedef struct write_request {
    waitless_traces *const *traces;
    size_t count;
    waitless_format format;
} write_request;

static wls_status write_traces(waitless_context *context, wls_writer *writer, const void *subject)
{
    const write_request *request = subject;
    wls_traced **functions = WLS_NEW_ARRAY(&context->keep, wls_traced *, request->count);
    for (size_t i = 0; i < request->count; i++)
        functions[i] = &request->traces[i]->traced;
    if (request->format == WAITLESS_FORMAT_TEXT)
        wls_write_traces_text(writer, functions, request->count);
    else if (request->format == WAITLESS_FORMAT_JSON)
        wls_write_traces_json(writer, functions, request->count);
    else if (request->format == WAITLESS_FORMAT_DOT)
        wls_write_traces_dot(writer, functions, request->count);
    else
        return wls_fail(&context->error, WLS_ERR_USAGE, "traces cannot be written in that format");
    return WLS_OK;
}

waitless_status waitless_traces_write(waitless_context *context, waitless_traces *const *traces,
                                      size_t count, waitless_format format, waitless_sink *sink,
                                      void *user)
{
    return wls_call_to_write(context, write_traces, &(write_request){traces, count, format}, sink,
                             user);
}
