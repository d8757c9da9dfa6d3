/* Contexts and their options. */
#include "api/internal.h"

#include "base/suggest.h"
#include "input/options.h"

const char *waitless_version(void)
{
    return WLS_VERSION;
}

waitless_context *waitless_context_new(void)
{
    return calloc(1, sizeof(waitless_context));
}

static wls_status add_kernel_pattern(waitless_context *context, void *glob)
{
    wls_add_kernel_pattern(&context->settings, &context->kernel_patterns, glob);
    return WLS_OK;
}

static wls_status copy_options(waitless_context *copy, void *original)
{
    const waitless_context *context = original;
    wls_copy_input_options(&copy->settings, &context->input, &copy->input);
    copy->check = context->check;
    copy->show_state = context->show_state;
    copy->colour = context->colour;
    copy->watcher = context->watcher;
    copy->loader.thread_count = context->loader.thread_count;
    copy->uses_settings = context->uses_settings;
    wls_overlay_levels(&copy->settings, &copy->levels, &context->levels);
    for (uint32_t i = 0; i < context->exclusions.count; i++)
        WLS_PUSH(&copy->settings, &copy->exclusions,
                 wls_string(&copy->settings, wls_text_of(context->exclusions.items[i])));
    wls_share_kernel_patterns(&copy->settings, &context->kernel_patterns, &copy->kernel_patterns);
    return WLS_OK;
}

waitless_context *waitless_context_copy(const waitless_context *context)
{
    waitless_context *copy = waitless_context_new();
    if (copy && wls_call(copy, copy_options, (void *)context) != WAITLESS_OK) {
        waitless_context_free(copy);
        return NULL;
    }
    return copy;
}

void waitless_context_free(waitless_context *context)
{
    if (!context)
        return;
    wls_arena_free(&context->keep);
    wls_arena_free(&context->scratch);
    wls_arena_free(&context->loader.arena);
    wls_empty_settings_cache(&context->settings_cache);
    wls_free_object(context);
}

const char *waitless_error(const waitless_context *context)
{
    return context->error.message;
}

static bool is_allowed(waitless_option option, int value)
{
    if (option == WAITLESS_WAVE_SIZE)
        return value == 0 || value == 32 || value == 64;
    if (option == WAITLESS_THREADS || option == WAITLESS_JOBS)
        return value >= 0;
    bool has_three = option == WAITLESS_FLAT || option == WAITLESS_TEXT_ORDER;
    return value >= 0 && value <= (has_three ? 2 : 1);
}

waitless_status waitless_set_option(waitless_context *context, waitless_option option, int value)
{
    static const wls_setting flat_is_global[] = {
        [WAITLESS_FLAT_BY_TARGET] = WLS_UNSPECIFIED,
        [WAITLESS_FLAT_GENERIC] = WLS_OFF,
        [WAITLESS_FLAT_GLOBAL] = WLS_ON,
    };
    if (!is_allowed(option, value))
        return wls_fail(&context->error, WAITLESS_BAD_USAGE, "option %d cannot be %d", option,
                        value);
    switch (option) {
    case WAITLESS_WAVE_SIZE:
        context->input.wave_size = (unsigned)value;
        return WAITLESS_OK;
    case WAITLESS_TRACKING:
        context->check.tracking = (wls_tracking)value;
        return WAITLESS_OK;
    case WAITLESS_ALL_PATHS:
        context->check.all_paths = value;
        return WAITLESS_OK;
    case WAITLESS_NO_RACES:
        context->check.skips_races = value;
        return WAITLESS_OK;
    case WAITLESS_STRICT:
        context->check.strict = value;
        return WAITLESS_OK;
    case WAITLESS_FLAT:
        context->check.flat_is_global = flat_is_global[value];
        return WAITLESS_OK;
    case WAITLESS_SHOW_STATE:
        context->show_state = value;
        return WAITLESS_OK;
    case WAITLESS_THREADS:
        context->loader.thread_count = (unsigned)value;
        return WAITLESS_OK;
    case WAITLESS_JOBS:
        context->jobs = (unsigned)value;
        return WAITLESS_OK;
    case WAITLESS_COLOUR:
        context->colour = value;
        return WAITLESS_OK;
    case WAITLESS_TEXT_ORDER:
        context->input.order = (wls_text_order)value;
        return WAITLESS_OK;
    }
    return wls_fail(&context->error, WAITLESS_BAD_USAGE, "there is no option %d", option);
}

static wls_status set_target(waitless_context *context, void *name)
{
    wls_target target;
    WLS_TRY(wls_parse_target(wls_text_of(name), &target, &context->error));
    context->input.target = target;
    return WLS_OK;
}

static wls_status set_port(waitless_context *context, void *name)
{
    wls_target target = {0};
    if (name)
        WLS_TRY(wls_parse_target(wls_text_of(name), &target, &context->error));
    context->input.port = target;
    return WLS_OK;
}

waitless_status waitless_set_as_target(waitless_context *context, const char *target)
{
    return wls_call(context, set_port, (void *)target);
}

waitless_status waitless_set_target(waitless_context *context, const char *target)
{
    return wls_call(context, set_target, (void *)target);
}

static wls_status add_include_directory(waitless_context *context, void *path)
{
    WLS_PUSH(&context->settings, &context->input.include_directories,
             wls_string(&context->settings, wls_text_of(path)));
    return WLS_OK;
}

waitless_status waitless_add_include_directory(waitless_context *context, const char *path)
{
    return wls_call(context, add_include_directory, (void *)path);
}

static wls_status define_symbol(waitless_context *context, void *definition)
{
    return wls_define_symbol(&context->settings, &context->input, definition, &context->error);
}

waitless_status waitless_define_symbol(waitless_context *context, const char *definition)
{
    return wls_call(context, define_symbol, (void *)definition);
}

waitless_status waitless_add_kernel_pattern(waitless_context *context, const char *glob)
{
    return wls_call(context, add_kernel_pattern, (void *)glob);
}

static wls_status confirm_kernel_patterns(waitless_context *context, void *arguments)
{
    (void)arguments;
    return wls_confirm_kernel_patterns(&context->kernel_patterns, &context->scratch,
                                       &context->error);
}

waitless_status waitless_confirm_kernel_patterns(waitless_context *context)
{
    return wls_call(context, confirm_kernel_patterns, NULL);
}

const char *waitless_suggest(const char *typed, const char *const *names, size_t count)
{
    wls_suggestion suggestion = {.typed = wls_text_of(typed)};
    for (size_t i = 0; i < count; i++)
        wls_offer_name(&suggestion, names[i]);
    return suggestion.best;
}

void waitless_printable(char *buffer, size_t capacity, const char *text)
{
    if (capacity)
        wls_copy_printable(buffer, capacity, wls_text_of(text));
}
