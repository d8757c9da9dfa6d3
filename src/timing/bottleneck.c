#include "timing/bottleneck.h"

#include "base/bits.h"
#include "base/printable.h"

/* What is taken away from the instructions of the unit to blame. */
typedef enum relief {
    LATENCY,
    THROUGHPUT,
    EVERYTHING,
    BANDWIDTH,
} relief;

static relief relief_for(const wls_bottleneck *bottleneck)
{
    switch (bottleneck->cause) {
    case WLS_CAUSE_REGISTER:
    case WLS_CAUSE_HINT:
    case WLS_CAUSE_WAIT:
    case WLS_CAUSE_COUNTER_FULL:
    case WLS_CAUSE_DRAIN:
        return LATENCY;
    case WLS_CAUSE_BANDWIDTH:
        return BANDWIDTH;
    case WLS_CAUSE_UNIT:
        return wls_is_memory_unit(bottleneck->unit) ? THROUGHPUT : EVERYTHING;
    default:
        return EVERYTHING;
    }
}

static bool is_to_blame(const wls_bottleneck *bottleneck, const wls_cost *cost)
{
    if (bottleneck->cause == WLS_CAUSE_FETCH || bottleneck->cause == WLS_CAUSE_BANDWIDTH)
        return false;
    if (bottleneck->cause == WLS_CAUSE_BARRIER)
        return cost->kind == WLS_CLASS_BARRIER;
    if (bottleneck->cause == WLS_CAUSE_NOP)
        return cost->kind == WLS_CLASS_NOP || cost->kind == WLS_CLASS_SLEEP;
    return cost->unit == bottleneck->unit;
}

static void relieve(wls_timed *timed, relief kind)
{
    if (kind != THROUGHPUT) {
        timed->cost.latency = 0;
        for (unsigned i = 0; i < timed->raise_count; i++)
            timed->raises[i].clocks = 0;
    }
    if (kind != LATENCY) {
        timed->cost.use_count = 0;
        timed->cost.traffic.bytes = 0;
    }
    if (kind == EVERYTHING) {
        timed->cost.issue = timed->cost.taken_issue = 0;
        timed->cost.gap_count = 0;
        timed->cost.gate = WLS_GATE_NONE;
        timed->signals_barrier = timed->awaits_barrier = timed->waits_in_queue = false;
    }
}

/* Changes just the instructions on the route, and puts them back, so that the work for a loop does
 * not grow with the function around it. */
static uint64_t clocks_without(const wls_run *run, const wls_bottleneck *bottleneck,
                               wls_arena *scratch)
{
    typedef struct saved {
        wls_timed *place, timed;
    } saved;
    WLS_LIST(saved) changed = {0};
    wls_program program = *run->program;
    uint64_t *seen = wls_new_bits(scratch, program.instruction_count);
    for (uint32_t i = 0; i < run->route->length; i++) {
        uint32_t instruction = run->route->stops[i].instruction;
        wls_timed *timed = &program.instructions[instruction];
        if (wls_has_bit(seen, instruction) || !is_to_blame(bottleneck, &timed->cost))
            continue;
        wls_set_bit(seen, instruction);
        WLS_PUSH(scratch, &changed, (saved){timed, *timed});
        relieve(timed, relief_for(bottleneck));
    }
    wls_run again = *run;
    if (bottleneck->unit == WLS_UNIT_SMEM && relief_for(bottleneck) != THROUGHPUT)
        again.scenario.cold_miss = 0;
    if (bottleneck->cause == WLS_CAUSE_BANDWIDTH)
        memset(again.scenario.bandwidth, 0, sizeof again.scenario.bandwidth);
    if (bottleneck->cause == WLS_CAUSE_FETCH)
        program.code_bytes = 0;
    again.program = &program;
    again.dependencies = again.access_dependencies = NULL;
    wls_simulate(&again, scratch);
    uint64_t clocks = wls_run_clocks(&again);
    for (uint32_t i = 0; i < changed.count; i++)
        *changed.items[i].place = changed.items[i].timed;
    return clocks;
}

const char *wls_work_of(wls_unit unit)
{
    static const char *const names[WLS_UNIT_COUNT] = {
        [WLS_UNIT_MATRIX] = "matrix instructions",
        [WLS_UNIT_TRANS] = "transcendental instructions",
        [WLS_UNIT_VALU] = "vector ALU instructions",
        [WLS_UNIT_SALU] = "scalar ALU instructions",
        [WLS_UNIT_LDS] = "LDS accesses",
        [WLS_UNIT_VMEM] = "vector memory accesses",
        [WLS_UNIT_SMEM] = "scalar memory accesses",
        [WLS_UNIT_EXPORT] = "exports",
        [WLS_UNIT_BRANCH] = "branches",
        [WLS_UNIT_ISSUE] = "waits, hints and other control instructions",
    };
    return names[unit];
}

static void describe_cause(wls_builder *text, const wls_bottleneck *bottleneck)
{
    const char *work = wls_work_of(bottleneck->unit);
    if (bottleneck->cause == WLS_CAUSE_BARRIER)
        wls_appendf(text, "Barriers take");
    else if (bottleneck->cause == WLS_CAUSE_NOP)
        wls_appendf(text, "Idle instructions (s_nop, s_sleep) take");
    else if (bottleneck->cause == WLS_CAUSE_FETCH)
        wls_appendf(text, "Misses in the instruction cache take");
    else if (relief_for(bottleneck) == LATENCY)
        wls_appendf(text, "The latency of %s takes", work);
    else if (bottleneck->cause == WLS_CAUSE_PIPELINE)
        wls_appendf(text, "Pipeline delays after %s take", work);
    else
        wls_appendf(text, "Issuing %s takes", work);
}

static const char *describe(const wls_function *function, const wls_time_profile *profile,
                            bool steady, wls_arena *keep, wls_arena *scratch)
{
    static const char *const suppositions[] = {
        [LATENCY] = "with no such latency",
        [THROUGHPUT] = "if it were never busy",
        [EVERYTHING] = "if they took no time",
        [BANDWIDTH] = "with no such limit",
    };
    const wls_bottleneck *bottleneck = &profile->bottleneck;
    wls_builder text = {.arena = scratch};
    if (bottleneck->cause == WLS_CAUSE_BANDWIDTH) {
        wls_appendf(&text, "Accesses use %.0f%% of the compute unit's share of memory bandwidth",
                    100 * wls_bandwidth_use(profile));
    } else if (bottleneck->cause == WLS_CAUSE_UNIT) {
        wls_appendf(&text, "The unit that runs %s is busy %.0f%% of the time",
                    wls_work_of(bottleneck->unit), 100 * profile->use[bottleneck->unit]);
    } else {
        describe_cause(&text, bottleneck);
        wls_appendf(&text, " %.0f%% of the critical path", 100 * bottleneck->share);
    }
    if (bottleneck->instruction != WLS_NONE && bottleneck->cause != WLS_CAUSE_ISSUE)
        wls_appendf(&text, ", most of all at %s",
                    wls_place_name(scratch, function, bottleneck->instruction));
    double gain = (double)(profile->clocks - bottleneck->without);
    wls_appendf(&text, "; %s, %s would take %.0f clocks, %.0f%% fewer.",
                suppositions[relief_for(bottleneck)], steady ? "a trip" : "the whole",
                (double)bottleneck->without / profile->trips,
                profile->clocks ? 100 * gain / (double)profile->clocks : 0);
    return wls_printable(keep, wls_text_of(wls_built(&text)));
}

void wls_explain_bottleneck(const wls_function *function, wls_run *run, wls_arena *keep,
                            wls_arena *scratch, wls_time_profile *profile)
{
    /* With several waves, a shortcut can happen to make the order worse. */
    uint64_t without = clocks_without(run, &profile->bottleneck, scratch);
    profile->bottleneck.without = WLS_MIN(without, profile->clocks);
    profile->bottleneck.sentence = describe(function, profile, run->route->trips, keep, scratch);
}
