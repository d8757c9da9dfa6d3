/* Says in words what is in flight before each instruction. It shows the code as it is: no missing
 * wait is taken as made. */
#include "check/waits/check_waits.h"

#include "check/waits/faults.h"
#include "ir/dataflow.h"

#include <stdlib.h>

/* Of each counter's records, so that a line stays readable and the output linear. */
enum {
    MOST_SHOWN = 16
};

typedef struct showing {
    const wls_pass *pass;
    wls_tracker *tracker;
    wls_wait_state *states;
} showing;

static void transfer(void *context, uint32_t block)
{
    showing *show = context;
    const wls_block *span = &show->pass->cfg->blocks[block];
    wls_tracker_load(show->tracker, &show->states[block]);
    for (uint32_t instruction = span->first; instruction < span->end; instruction++)
        wls_tracker_step(show->tracker, instruction);
}

static bool join(void *context, const wls_edge *edge)
{
    showing *show = context;
    return wls_tracker_join(show->tracker, &show->states[edge->to], edge);
}

static int youngest_first(const void *left, const void *right)
{
    const wls_pending_event *a = left, *b = right;
    if (a->wary_age != b->wary_age)
        return WLS_ORDER(a->wary_age, b->wary_age);
    if (a->instruction != b->instruction)
        return WLS_ORDER(b->instruction, a->instruction);
    return WLS_ORDER(wls_record_key(a), wls_record_key(b));
}

/* "v3 (load, line 12, age 1)" */
static void describe_record(const showing *show, const wls_pending_event *record, wls_builder *text)
{
    wls_arena *scratch = show->pass->scratch;
    if (record->kind == WLS_EVENT_CALLER) {
        wls_appendf(text, "anything (%s)", wls_event_name(record->kind));
        return;
    }
    if (record->registers.count)
        wls_appendf(text, "%s%s (%s, ", record->use & WLS_READ ? "source " : "",
                    wls_registers_name(scratch, record->registers), wls_event_name(record->kind));
    else
        wls_appendf(text, "%s (", wls_event_name(record->kind));
    wls_appendf(text, "%s, ",
                wls_place_name(scratch, show->tracker->function, record->instruction));
    if (record->age == WLS_PRESUMED_DONE)
        wls_appendf(text, "presumed done)");
    else if (wls_is_ordered(wls_order_of(show->tracker, record)))
        wls_appendf(text, "age %u)", record->age);
    else
        wls_appendf(text, "any order)");
}

static const char *describe_state(const showing *show)
{
    const wls_tracker *tracker = show->tracker;
    wls_arena *scratch = show->pass->scratch;
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_builder text = {.arena = scratch};
    for (unsigned left = tracker->busy; left;) {
        wls_counter_id counter = wls_take_counter(&left);
        const wls_timeline *timeline = &tracker->timelines[counter];
        wls_pending_event *records =
            WLS_COPY(scratch, wls_pending_event, timeline->items, timeline->count);
        qsort(records, timeline->count, sizeof *records, youngest_first);
        wls_appendf(&text, "%s%s <= %u", text.size ? "; " : "",
                    wls_counter_name(&tracker->function->target, counter),
                    wls_counter_outstanding(&tracker->counters.of[counter]));
        for (uint32_t i = 0; i < WLS_MIN(timeline->count, MOST_SHOWN); i++) {
            wls_appendf(&text, i ? ", " : ": ");
            describe_record(show, &records[i], &text);
        }
        if (timeline->count > MOST_SHOWN)
            wls_appendf(&text, ", and %u older", timeline->count - MOST_SHOWN);
    }
    const char *kept = wls_string(show->pass->keep, (wls_text){text.data, text.size});
    wls_arena_restore(scratch, mark);
    return kept;
}

wls_status wls_describe_wait_states(const wls_pass *pass, const char **states)
{
    const wls_cfg *cfg = pass->cfg;
    wls_tracker_options options = wls_check_tracking(pass);
    options.bounds = true;
    showing show = {pass, wls_new_tracker(pass->scratch, cfg, &options),
                    WLS_NEW_ARRAY(pass->scratch, wls_wait_state, cfg->block_count)};
    wls_tracker_enter(show.tracker);
    wls_tracker_join(show.tracker, &show.states[0], NULL);
    wls_dataflow problem = {
        .name = "wait states", .context = &show, .transfer = transfer, .join = join};
    WLS_TRY(wls_solve(cfg, &problem, pass->scratch, pass->error));

    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *span = &cfg->blocks[cfg->order[rank]];
        wls_tracker_load(show.tracker, &show.states[cfg->order[rank]]);
        for (uint32_t instruction = span->first; instruction < span->end; instruction++) {
            if (show.tracker->busy)
                states[instruction] = describe_state(&show);
            wls_tracker_step(show.tracker, instruction);
        }
    }
    return WLS_OK;
}
