#include "report/comparison.h"

#include "report/quote.h"
#include "timing/noise.h"

static const char *const verdict_names[] = {
    [WLS_VERDICT_UNPROVED] = "unproved",
    [WLS_VERDICT_DIFFERS] = "differs",
    [WLS_VERDICT_SAME] = "same",
    [WLS_VERDICT_UNDECIDED] = "undecided",
};

static wls_compared_function *add_function(wls_comparisons *all, wls_origin origin,
                                           const char *verdict)
{
    wls_arena *arena = &all->report->arena;
    wls_compared_function *added = WLS_NEW(arena, wls_compared_function);
    added->subject = *wls_new_subject(all->report, origin);
    added->old_module = added->old_function = WLS_NONE;
    added->diff = (waitless_function_diff){.name = added->subject.name,
                                           .demangled = added->subject.demangled,
                                           .target = added->subject.target,
                                           .part = added->subject.part,
                                           .verdict = verdict};
    WLS_PUSH(arena, &all->functions, added);
    return added;
}

void wls_report_lone_function(wls_comparisons *all, wls_origin origin, unsigned version)
{
    bool is_gone = version == WLS_ORIGINAL;
    wls_compared_function *added = add_function(all, origin, is_gone ? "removed" : "added");
    wls_shown_difference *shown = WLS_NEW(&all->report->arena, wls_shown_difference);
    shown->difference.reason = is_gone ? "the new version has no function of this name"
                                       : "the old version has no function of this name";
    added->diff.differences = &shown->difference;
}

static const waitless_difference *copy_differences(wls_quoter *quoters,
                                                   const wls_comparison *comparison)
{
    const waitless_difference *first = NULL;
    for (uint32_t i = comparison->differences.count; i-- > 0;) {
        const wls_difference *found = &comparison->differences.items[i];
        wls_shown_difference *shown = WLS_NEW(quoters->keep, wls_shown_difference);
        const wls_quote **quotes = shown->quotes;
        for (unsigned version = 0; version < WLS_VERSIONS; version++)
            quotes[version] = wls_quote_of(&quoters[version], found->at[version],
                                           found->registers[version], false, NULL);
        shown->difference =
            (waitless_difference){quotes[WLS_ORIGINAL] ? &quotes[WLS_ORIGINAL]->place : NULL,
                                  quotes[WLS_EDITED] ? &quotes[WLS_EDITED]->place : NULL,
                                  wls_printable_or_null(quoters->keep, found->reason), first};
        first = &shown->difference;
    }
    return first;
}

/* ---- Costs ------------------------------------------------------------------------------- */

static const waitless_cost *copy_cost(wls_arena *arena, const wls_speed *speed)
{
    const wls_occupancy *fit = &speed->occupancy;
    waitless_cost cost = {speed->clocks, speed->waves,   fit->waves,     fit->vgprs,
                          fit->sgprs,    fit->lds_bytes, speed->is_rough};
    return WLS_COPY(arena, waitless_cost, &cost, 1);
}

static const waitless_loop_cost *copy_loop(wls_quoter *quoter, const wls_loop_speed *loop)
{
    if (!loop)
        return NULL;
    waitless_loop_cost cost = {wls_printable_or_null(quoter->keep, loop->label),
                               wls_place_of(quoter, loop->header),
                               (double)loop->clocks / loop->trips};
    return WLS_COPY(quoter->keep, waitless_loop_cost, &cost, 1);
}

typedef struct loop_list {
    wls_quoter *quoters;
    const wls_speed *old, *new;
    const waitless_loop_change **end;
} loop_list;

static void add_loop(loop_list *list, const wls_loop_speed *old, const wls_loop_speed *new)
{
    waitless_loop_change *change = WLS_NEW(list->quoters->keep, waitless_loop_change);
    change->old_loop = copy_loop(&list->quoters[WLS_ORIGINAL], old);
    change->new_loop = copy_loop(&list->quoters[WLS_EDITED], new);
    change->is_noise = old && new &&
                       wls_is_noise(old->clocks * new->trips * list->new->waves,
                                    new->clocks * old->trips * list->old->waves);
    *list->end = change;
    list->end = &change->next;
}

/* Loops pair off in their order if there are as many as before, and else by their labels. */
static void pair_loops(loop_list *list, wls_arena *scratch)
{
    const wls_speed *old = list->old, *new = list->new;
    bool *is_paired = WLS_NEW_ARRAY(scratch, bool, old->loop_count);
    wls_map by_label = {0};
    for (uint32_t i = 0; i < old->loop_count; i++)
        *wls_map_at(scratch, &by_label, wls_text_of(old->loops[i].label)) = i;
    for (uint32_t i = 0; i < new->loop_count; i++) {
        uint32_t other = old->loop_count == new->loop_count
                             ? i
                             : wls_map_get(&by_label, wls_text_of(new->loops[i].label));
        add_loop(list, other == WLS_NONE ? NULL : &old->loops[other], &new->loops[i]);
        if (other != WLS_NONE)
            is_paired[other] = true;
    }
    for (uint32_t i = 0; i < old->loop_count; i++)
        if (!is_paired[i])
            add_loop(list, &old->loops[i], NULL);
}

void wls_report_comparison(wls_comparisons *all, const wls_compared_version versions[WLS_VERSIONS],
                           const wls_comparison *comparison, bool unchanged, wls_arena *scratch)
{
    wls_arena *arena = &all->report->arena;
    const wls_compared_version *old = &versions[WLS_ORIGINAL], *new = &versions[WLS_EDITED];
    wls_quoter quoters[] = {wls_start_quoting(old->origin, old->function, arena, scratch),
                            wls_start_quoting(new->origin, new->function, arena, scratch)};
    wls_report_findings(all->report, new->origin, new->function, &comparison->new_findings,
                        scratch);
    wls_compared_function *added =
        add_function(all, new->origin, verdict_names[comparison->verdict]);
    added->old_module = old->origin.module_index;
    added->old_function = old->origin.function_index;
    waitless_function_diff *diff = &added->diff;
    diff->same = comparison->verdict == WLS_VERDICT_SAME;
    diff->unchanged = unchanged && diff->same;
    diff->differences = copy_differences(quoters, comparison);
    diff->new_finding_count = comparison->new_findings.list.count;
    const char **assumptions = WLS_NEW_ARRAY(arena, const char *, comparison->assumptions.count);
    for (uint32_t i = 0; i < comparison->assumptions.count; i++)
        assumptions[i] = wls_printable_or_null(arena, comparison->assumptions.items[i]);
    diff->assumptions = assumptions;
    diff->assumption_count = comparison->assumptions.count;
    if (!old->speed || !new->speed)
        return;
    diff->old_cost = copy_cost(arena, old->speed);
    diff->new_cost = copy_cost(arena, new->speed);
    diff->is_noise = wls_is_noise(old->speed->clocks * new->speed->waves,
                                  new->speed->clocks * old->speed->waves);
    pair_loops(&(loop_list){quoters, old->speed, new->speed, &diff->loops}, scratch);
}

/* The functions came in the order of the new input, which is also the order of the findings. */
void wls_settle_comparisons(wls_comparisons *all)
{
    all->report->keeps_input_order = true;
    wls_settle_report(all->report);
    size_t count = 0;
    for (uint32_t i = 0; i < all->functions.count; i++) {
        all->functions.items[i]->diff.first_new_finding = count;
        count += all->functions.items[i]->diff.new_finding_count;
    }
}

uint32_t wls_count_not_same(const wls_comparisons *all)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < all->functions.count; i++)
        count += !all->functions.items[i]->diff.same;
    return count;
}
