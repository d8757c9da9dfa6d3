/* Simulating and proving are dear, so each load passes cheaper tests first: it is among those that
 * stall most, and the time that it could skip is more than noise. It is then timed at the farthest
 * place that its registers allow. Only if that gains is a proof sought, there and then nearer. */
#include "advice/advice.h"

#include "advice/moves.h"
#include "base/printable.h"
#include "check/check.h"
#include "compare/compare.h"
#include "timing/noise.h"
#include "timing/predict.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LOADS = 8, /* that are looked at */
    MOST_TRIALS = 4 /* of them, that are timed */
};

/* ---- The loads that stall most ----------------------------------------------------------- */

typedef struct late_load {
    uint64_t stall; /* of all the waits that it holds up */
    uint32_t load;
    uint32_t wait; /* the worst of them */
} late_load;

static int compare_stalls(const void *left, const void *right)
{
    const late_load *a = left, *b = right;
    return a->stall != b->stall ? WLS_ORDER(b->stall, a->stall) : WLS_ORDER(a->load, b->load);
}

static bool is_plain_load(const wls_operation *operation)
{
    return wls_has(operation, WLS_LOADS) && !wls_has(operation, WLS_STORES);
}

static bool is_gain(const wls_analysis *result, uint64_t saved)
{
    uint64_t clocks = result->profile.clocks;
    return !wls_is_noise(clocks, clocks - WLS_MIN(saved, clocks));
}

/* The worst first. */
static uint32_t find_late_loads(const wls_advisor *advisor, const wls_analysis *result,
                                late_load **worst)
{
    const wls_row *rows = result->rows;
    late_load *loads = WLS_NEW_ARRAY(advisor->scratch, late_load, result->row_count);
    for (uint32_t i = 0; i < result->row_count; i++) {
        const wls_tally *tally = &rows[i].tally;
        if (!tally->stall || tally->cause != WLS_CAUSE_WAIT)
            continue;
        late_load *late = &loads[tally->blocker];
        if (!late->stall || tally->stall > rows[late->wait].tally.stall)
            late->wait = i;
        late->load = tally->blocker;
        late->stall += tally->stall;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < result->row_count; i++)
        if (is_gain(result, loads[i].stall) &&
            is_plain_load(wls_operation_at(advisor->code->cfg->function, i)))
            loads[count++] = loads[i];
    qsort(loads, count, sizeof *loads, compare_stalls);
    *worst = loads;
    return WLS_MIN(count, MOST_LOADS);
}

/* A load can be issued sooner by no more than the time of what it passes. */
static uint64_t time_passed(const wls_analysis *result, uint32_t before, uint32_t load)
{
    uint64_t clocks = result->rows[load].tally.stall;
    for (const wls_row *row = &result->rows[before]; row < &result->rows[load]; row++)
        clocks += row->tally.stall + row->tally.executions * row->cost.issue;
    return clocks;
}

/* Where the waves keep some unit full, no order of their instructions can gain. */
static bool has_slack(const wls_analysis *result)
{
    double busiest = wls_bandwidth_use(&result->profile);
    for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++)
        busiest = WLS_MAX(busiest, result->profile.use[unit]);
    return is_gain(result, (uint64_t)((1 - busiest) * (double)result->profile.clocks));
}

/* ---- Trying a move ----------------------------------------------------------------------- */

/* 0 if it cannot be timed. */
static uint64_t clocks_of(const wls_advisor *advisor, const wls_cfg *cfg, uint32_t waves)
{
    wls_timed_code code = *advisor->code;
    code.cfg = cfg;
    wls_analysis_options options = *advisor->options;
    options.waves = waves;
    uint64_t clocks;
    wls_error ignored;
    wls_status status =
        wls_predict(&code, &options, advisor->keep, advisor->scratch, &clocks, NULL, &ignored);
    return status == WLS_OK ? clocks : 0;
}

static uint64_t real_gain(uint64_t old, uint64_t new)
{
    return new && new < old && !wls_is_noise(old, new) ? old - new : 0;
}

/* 0 unless the move gains more than noise. What only shifts the waves against each other gains
 * nothing for a wave that is alone, so that is tried first; it is also cheaper. */
static uint64_t gain_of(const wls_advisor *advisor, const wls_analysis *result, uint32_t load,
                        uint32_t before)
{
    if (!is_gain(result, time_passed(result, before, load)))
        return 0;
    wls_arena_mark mark = wls_arena_save(advisor->keep);
    const wls_cfg *old = advisor->code->cfg;
    const wls_cfg *new =
        wls_move_load(old->function, load, before, advisor->keep, advisor->scratch);
    uint64_t gain = 0;
    if (result->waves == 1 || real_gain(clocks_of(advisor, old, 1), clocks_of(advisor, new, 1)))
        gain = real_gain(result->profile.clocks, clocks_of(advisor, new, result->waves));
    wls_arena_restore(advisor->keep, mark);
    return gain;
}

static bool is_proved(const wls_advisor *advisor, uint32_t load, uint32_t before)
{
    wls_arena *keep = advisor->keep, *scratch = advisor->scratch;
    wls_arena_mark mark = wls_arena_save(keep);
    const wls_cfg *versions[WLS_VERSIONS] = {
        advisor->whole, wls_move_load(advisor->whole->function, advisor->offset + load,
                                      advisor->offset + before, keep, scratch)};
    wls_findings findings[WLS_VERSIONS] = {*advisor->findings};
    wls_compare_options options = {.check = *advisor->code->check_options};
    wls_comparison comparison = {0};
    wls_error ignored;
    if (wls_check_function(versions[WLS_EDITED], &options.check, keep, scratch,
                           &findings[WLS_EDITED], &ignored) == WLS_OK) {
        wls_apply_levels(advisor->levels, &findings[WLS_EDITED]);
        if (findings[WLS_EDITED].list.count <= findings[WLS_ORIGINAL].list.count)
            wls_compare_with_findings(versions, findings, &options, keep, scratch, &comparison);
    }
    wls_arena_restore(keep, mark);
    return comparison.verdict == WLS_VERDICT_SAME && comparison.new_findings.list.count == 0;
}

/* The index of the farthest place that is proved, or the count if none is. What stops a load at one
 * place nearly always stops it at all those beyond, so halving finds it. */
static uint32_t find_proved_place(const wls_advisor *advisor, uint32_t load,
                                  const wls_places *places)
{
    if (is_proved(advisor, load, places->before.items[0]))
        return 0;
    uint32_t refused = 0, proved = places->before.count;
    while (proved - refused > 1) {
        uint32_t middle = refused + (proved - refused) / 2;
        *(is_proved(advisor, load, places->before.items[middle]) ? &proved : &refused) = middle;
    }
    return proved;
}

static const char *describe(const wls_advisor *advisor, const wls_analysis *result,
                            const wls_advice *advice, const char *limit)
{
    const wls_function *function = advisor->code->cfg->function;
    wls_arena *arena = advisor->scratch;
    uint32_t distance = advice->load - advice->before;
    return wls_format(arena,
                      "Move the load at %s up %u instruction%s, to just before %s: the wait at %s "
                      "is shorter, and the whole gains %" PRIu64
                      " clocks (%.0f%%). No further: %s.",
                      wls_place_name(arena, function, advice->load), distance, wls_plural(distance),
                      wls_place_name(arena, function, advice->before),
                      wls_place_name(arena, function, advice->stalled), advice->gain,
                      100 * (double)advice->gain / (double)result->profile.clocks, limit);
}

/* The gain is 0 if there is nothing to advise. */
static wls_advice try_places(const wls_advisor *advisor, const wls_analysis *result,
                             const late_load *late, const wls_places *places)
{
    wls_advice advice = {late->load, places->before.items[0], late->wait, 0, NULL};
    advice.gain = gain_of(advisor, result, advice.load, advice.before);
    uint32_t place = advice.gain ? find_proved_place(advisor, advice.load, places) : 0;
    if (place == places->before.count)
        return (wls_advice){0};
    const char *limit = places->limit;
    if (place) {
        advice.before = places->before.items[place];
        advice.gain = gain_of(advisor, result, advice.load, advice.before);
        limit = wls_format(advisor->scratch, "passing %s is not proved safe",
                           wls_place_name(advisor->scratch, advisor->code->cfg->function,
                                          places->before.items[place - 1]));
    }
    advice.text = advice.gain ? describe(advisor, result, &advice, limit) : NULL;
    return advice;
}

/* A wait that the load passes may then wait for it too, so the farthest place need not be the best.
 * The other that is tried is just below the nearest such wait. */
static wls_advice advise_on(const wls_advisor *advisor, const wls_analysis *result,
                            const late_load *late, wls_places places)
{
    const wls_function *function = advisor->code->cfg->function;
    wls_advice farthest = try_places(advisor, result, late, &places);
    uint32_t top = farthest.gain ? farthest.before : places.before.items[0], wait = WLS_NONE;
    for (uint32_t i = top; i < late->load; i++) {
        const wls_wait *passed = wls_operation_at(function, i)->wait;
        if (passed && (passed->counters & result->rows[late->load].counters))
            wait = i;
    }
    if (wait == WLS_NONE)
        return farthest;
    for (; places.before.count && places.before.items[0] <= wait; places.before.count--)
        places.before.items++;
    places.limit = wls_format(advisor->scratch, "the wait at %s would hold for it",
                              wls_place_name(advisor->scratch, function, wait));
    wls_advice nearer =
        places.before.count ? try_places(advisor, result, late, &places) : (wls_advice){0};
    return nearer.gain >= farthest.gain ? nearer : farthest;
}

static int compare_gains(const void *left, const void *right)
{
    const wls_advice *a = left, *b = right;
    return a->gain != b->gain ? WLS_ORDER(b->gain, a->gain) : WLS_ORDER(a->load, b->load);
}

void wls_advise(const wls_advisor *advisor, wls_arena *arena, wls_analysis *result)
{
    if (result->error_count || !has_slack(result))
        return;
    wls_arena_mark mark = wls_arena_save(advisor->scratch);
    late_load *loads;
    uint32_t load_count = find_late_loads(advisor, result, &loads), trials = 0, count = 0;
    wls_advice found[MOST_TRIALS];
    for (const late_load *late = loads; late < loads + load_count && trials < MOST_TRIALS; late++) {
        wls_places places =
            wls_find_places(wls_analyses_of(advisor->code->cfg), late->load, advisor->scratch);
        if (!places.before.count ||
            !is_gain(result, time_passed(result, places.before.items[0], late->load)))
            continue;
        trials++;
        wls_advice advice = advise_on(advisor, result, late, places);
        if (advice.gain) {
            advice.text = wls_printable(arena, wls_text_of(advice.text));
            found[count++] = advice;
        }
    }
    wls_arena_restore(advisor->scratch, mark);
    qsort(found, count, sizeof *found, compare_gains);
    result->advice = WLS_COPY(arena, wls_advice, found, count);
    result->advice_count = count;
}
