/* A diff's page. A diff keeps no code, so its functions are read again for their listings. */
#include "api/diff.h"
#include "api/page.h"

#include <stdlib.h>

typedef struct diff_page {
    waitless_context *context;
    waitless_page *page;
    const waitless_analysis *timing;
    const waitless_input *inputs[WLS_VERSIONS];
    waitless_module *modules[WLS_VERSIONS]; /* the last that was needed of each */
} diff_page;

static int compare_indexes(const void *a, const void *b)
{
    return WLS_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* `function` is the module's own index. With a `reason` it is only named. */
static waitless_status add_version(diff_page *state, unsigned version, uint32_t index,
                                   uint32_t function, const char *reason)
{
    waitless_context *context = state->context;
    if (!state->modules[version] || state->modules[version]->index != index) {
        waitless_module_free(state->modules[version]);
        waitless_status status =
            waitless_open_module(context, state->inputs[version], index, &state->modules[version]);
        if (status != WAITLESS_OK)
            return status;
    }
    const waitless_module *module = state->modules[version];
    const uint32_t *found = module->selected.count
                                ? bsearch(&function, module->selected.items, module->selected.count,
                                          sizeof function, compare_indexes)
                                : NULL;
    if (!found)
        return wls_fail(&context->error, WAITLESS_BAD_USAGE, "the diff is of other inputs");
    size_t number = (size_t)(found - module->selected.items);
    if (reason)
        return waitless_page_add_name(context, state->page, module, number, reason);
    waitless_analysis *analysis;
    waitless_status status = state->timing
                                 ? waitless_analysis_branch(context, state->timing, &analysis)
                                 : waitless_analysis_new(context, NULL, &analysis);
    if (status == WAITLESS_OK)
        status = waitless_page_add(context, state->page, module, number, analysis, NULL);
    waitless_analysis_free(analysis);
    return status;
}

/* Makes the last entry a part of the one before it. */
static wls_status attach_old_version(waitless_context *context, void *argument)
{
    (void)context;
    waitless_page *page = argument;
    wls_page_entry *old = &page->page.entries.items[--page->page.entries.count];
    old[-1].old = WLS_COPY(&page->arena, wls_page_entry, old, 1);
    return WLS_OK;
}

static waitless_status add_compared(diff_page *state, const wls_compared_function *compared,
                                    bool is_alone)
{
    const waitless_function_diff *diff = &compared->diff;
    bool is_dull = diff->unchanged && !diff->new_finding_count && !is_alone;
    unsigned version = strcmp(diff->verdict, "removed") == 0 ? WLS_ORIGINAL : WLS_EDITED;
    waitless_status status =
        add_version(state, version, compared->subject.module, compared->subject.function,
                    is_dull ? "no listing: it was not edited" : NULL);
    if (status != WAITLESS_OK)
        return status;
    wls_page *page = &state->page->page;
    page->entries.items[page->entries.count - 1].compared = compared;
    if (is_dull || compared->old_module == WLS_NONE)
        return WAITLESS_OK;
    status = add_version(state, WLS_ORIGINAL, compared->old_module, compared->old_function, NULL);
    return status == WAITLESS_OK ? wls_call(state->context, attach_old_version, state->page)
                                 : status;
}

waitless_status waitless_diff_write_page(waitless_context *context, const waitless_diff *diff,
                                         const waitless_input *old_input,
                                         const waitless_input *new_input,
                                         const waitless_analysis *timing, waitless_sink *sink,
                                         void *user)
{
    const wls_comparisons *all = &diff->all;
    diff_page state = {.context = context, .timing = timing, .inputs = {old_input, new_input}};
    waitless_status status = waitless_page_new(context, &state.page);
    for (uint32_t i = 0; i < all->functions.count && status == WAITLESS_OK; i++)
        status = add_compared(&state, all->functions.items[i], all->functions.count == 1);
    if (status == WAITLESS_OK) {
        state.page->page.comparisons = all;
        status = wls_write_whole_page(context, state.page, all->report, sink, user);
    }
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        waitless_module_free(state.modules[version]);
    waitless_page_free(state.page);
    return status;
}
