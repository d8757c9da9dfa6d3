/* `analyze` for people: first what `check` found, then a short summary of each function. */
#include "report/analysis.h"

#include "report/analysis_views.h"
#include "timing/bottleneck.h"
#include "timing/noise.h"

enum {
    MOST_FAULTS = 5,
    MOST_BLOCKS = 8,
    MOST_LOOPS = 8, /* the costliest; with the listing, all are shown */
    MOST_WAITS = 3,
    MOST_CONFLICTS = 3,
    MOST_MEASURED = 5,
    MOST_LINKS = 5,
};

static const char *place_name(wls_writer *writer, const wls_row *row)
{
    return wls_format(writer->scratch, "%s%s", row->line ? "line " : "",
                      wls_row_place(writer, row));
}

static const char *name_of(const char *function)
{
    return function[0] ? function : "the fragment";
}

static void write_heading(wls_writer *writer, const char *indent, const char *heading)
{
    wls_writef(writer, "%s", indent);
    wls_write_styled(writer, WLS_BLUE, "%-*s", 15 - (int)strlen(indent), heading);
}

static void end_with_text(wls_writer *writer, const wls_row *row)
{
    wls_write_styled(writer, WLS_DIM, "%s", row->text);
    wls_writef(writer, "\n");
}

/* Picks the largest few of some items. */
typedef struct ranking {
    uint32_t limit, count;
    uint32_t items[MOST_LOOPS];
    double sizes[MOST_LOOPS];
} ranking;

static void offer(ranking *best, uint32_t item, double size)
{
    if (best->count == best->limit) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < best->count; i++)
            least = best->sizes[i] <= best->sizes[least] ? i : least;
        if (size <= best->sizes[least])
            return;
        /* Those that stay keep the order in which they were offered. */
        for (best->count--; least < best->count; least++) {
            best->items[least] = best->items[least + 1];
            best->sizes[least] = best->sizes[least + 1];
        }
    }
    best->items[best->count] = item;
    best->sizes[best->count++] = size;
}

/* ---- What was found, and assumed --------------------------------------------------------- */

static void write_faults(wls_writer *writer, const wls_analysis *result)
{
    wls_write_styled(writer, WLS_RED, "error");
    wls_write_styled(
        writer, WLS_BOLD,
        ": check finds %u error%s in %s (%s), so its clocks are those of broken code\n",
        result->error_count, wls_plural(result->error_count), name_of(result->name), result->file);
    uint32_t shown = 0;
    for (const wls_kept_finding *at = result->faults; at < result->faults + result->fault_count;
         at++)
        if (at->is_error && shown++ < MOST_FAULTS)
            wls_writef(writer, "  %s: %s [%s]\n", at->place, at->message ? at->message : "",
                       at->rule);
    if (shown > MOST_FAULTS)
        wls_writef(writer, "  and %u more: see `waitless check`\n", shown - MOST_FAULTS);
    wls_writef(writer, "\n");
}

static void write_occupancy(wls_writer *writer, const wls_analysis *result)
{
    const wls_occupancy *occupancy = &result->occupancy;
    write_heading(writer, "  ", "waves");
    wls_writef(writer, "%u on the SIMD%s; occupancy is %u, ", result->waves,
               result->has_turnover ? ", replaced as they end" : "", occupancy->waves);
    const char *counted = occupancy->counted ? " (counted in the code)" : "";
    if (occupancy->limit == WLS_LIMITED_BY_VGPRS)
        wls_writef(writer, "limited by %u VGPRs%s", occupancy->vgprs, counted);
    else if (occupancy->limit == WLS_LIMITED_BY_SGPRS)
        wls_writef(writer, "limited by %u SGPRs%s", occupancy->sgprs, counted);
    else if (occupancy->limit == WLS_LIMITED_BY_LDS)
        wls_writef(writer, "limited by %u bytes of LDS", occupancy->lds_bytes);
    else if (occupancy->limit == WLS_LIMITED_BY_WORKGROUPS)
        wls_writef(writer, "limited by the workgroup's size");
    else
        wls_writef(writer, "the hardware's limit");
    if (occupancy->to_free)
        wls_writef(writer, "; free %u for another wave", occupancy->to_free);
    wls_writef(writer, "\n");
}

static void write_pressure(wls_writer *writer, const char *indent, const wls_analysis *result,
                           const wls_pressure *pressure)
{
    write_heading(writer, indent, "registers");
    wls_writef(writer, "%u VGPR%s live at most (at %s), and %u SGPR%s", pressure->vgprs,
               wls_plural(pressure->vgprs),
               place_name(writer, &result->rows[pressure->instruction]), pressure->sgprs,
               wls_plural(pressure->sgprs));
    const wls_occupancy *occupancy = &result->occupancy;
    uint32_t allowed = occupancy->vgprs - occupancy->to_free;
    if (occupancy->limit == WLS_LIMITED_BY_VGPRS && occupancy->to_free) {
        if (pressure->vgprs > allowed)
            wls_writef(writer, "; free %u here for another wave", pressure->vgprs - allowed);
        else
            wls_writef(writer, "; that fits in the %u that allow another wave", allowed);
    }
    wls_writef(writer, "\n");
}

static void write_machine(wls_writer *writer, const wls_analysis *result)
{
    write_occupancy(writer, result);
    write_pressure(writer, "  ", result, &result->pressure);
    write_heading(writer, "  ", "memory");
    if (result->memory == WLS_LEVEL_MIXED)
        wls_writef(writer,
                   "an access is assumed to take %u clocks, between L2 and DRAM (--memory)\n",
                   result->memory_latency);
    else
        wls_writef(writer, "an access takes %u clocks (%s)\n", result->memory_latency,
                   wls_memory_level_name(result->memory));
    if (result->model_file || !result->measured) {
        write_heading(writer, "  ", "model");
        if (result->model_file)
            wls_writef(writer, "built in, with figures from %s\n", result->model_file);
        else
            wls_writef(writer, "no traces of this target are behind it\n");
    }
}

static void write_path(wls_writer *writer, const wls_analysis *result)
{
    write_heading(writer, "  ", "path");
    if (result->executed_order) {
        wls_writef(writer, "as listed: the text is taken to be in executed order");
    } else if (result->block_count == 1) {
        wls_writef(writer, "straight through");
    } else {
        wls_writef(writer, "the %s: ", result->shortest ? "shortest" : "longest");
        for (uint32_t i = 0; i < result->block_count; i++) {
            if (i < MOST_BLOCKS - 1 || i + 1 == result->block_count)
                wls_writef(writer, "%s%s", i ? ", " : "", result->blocks[i]);
            else if (i == MOST_BLOCKS - 1)
                wls_writef(writer, ", (%u more)", result->block_count - MOST_BLOCKS);
        }
    }
    if (result->iterations > 1)
        wls_writef(writer, "; %" PRIu64 " times over", result->iterations);
    if (result->calls)
        wls_writef(writer, "; the time inside %u call%s is left out", result->calls,
                   wls_plural(result->calls));
    wls_writef(writer, "\n");
}

/* ---- Profiles ---------------------------------------------------------------------------- */

static void write_causes(wls_writer *writer, const char *indent, const wls_time_profile *profile)
{
    write_heading(writer, indent, "clocks");
    const char *separator = "";
    for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++) {
        const uint64_t *clocks = profile->causes.clocks[cause];
        uint64_t sum = 0;
        unsigned main = 0;
        for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++) {
            sum += clocks[unit];
            main = clocks[unit] > clocks[main] ? unit : main;
        }
        if (sum == 0)
            continue;
        wls_writef(writer, "%s%.*f %s", separator, sum % profile->trips != 0,
                   wls_per_trip(profile, sum), wls_cause_name(cause));
        if (wls_counts_from_start(cause) && cause < WLS_CAUSE_DRAIN)
            wls_writef(writer, " (%s%s)", clocks[main] == sum ? "" : "mostly ",
                       wls_unit_name(main));
        separator = " + ";
    }
    wls_writef(writer, "\n");
}

static void write_units(wls_writer *writer, const char *indent, const wls_time_profile *profile)
{
    write_heading(writer, indent, "busy");
    for (unsigned unit = 0; unit < WLS_UNIT_ISSUE; unit++)
        if (profile->use[unit] >= 0.005)
            wls_writef(writer, "%s %.0f%%, ", wls_unit_name(unit), 100 * profile->use[unit]);
    if (wls_bandwidth_use(profile) >= 0.005)
        wls_writef(writer, "bandwidth %.0f%%, ", 100 * wls_bandwidth_use(profile));
    wls_writef(writer, "issue %.0f%%\n", 100 * profile->use[WLS_UNIT_ISSUE]);
}

/* The costliest instructions of the critical path, unless it is nothing but issue slots. */
static void write_critical_path(wls_writer *writer, const char *indent, const wls_analysis *result,
                                const wls_time_profile *profile)
{
    ranking best = {.limit = MOST_LINKS};
    for (uint32_t i = 0; i < profile->path_length; i++)
        if (profile->path[i].cause != WLS_CAUSE_ISSUE &&
            profile->path[i].clocks * 50 > profile->clocks)
            offer(&best, i, (double)profile->path[i].clocks);
    for (uint32_t i = 0; i < best.count; i++) {
        const wls_critical *critical = &profile->path[best.items[i]];
        const wls_row *row = &result->rows[critical->instruction];
        write_heading(writer, indent, i ? "" : "critical");
        wls_writef(writer, "%s: %.0f clocks, %s%s  ", place_name(writer, row),
                   wls_per_trip(profile, critical->clocks), wls_cause_name(critical->cause),
                   critical->loop_carried ? ", loop-carried" : "");
        end_with_text(writer, row);
    }
}

static void write_profile(wls_writer *writer, const char *indent, const wls_analysis *result,
                          const wls_time_profile *profile)
{
    write_heading(writer, indent, "range");
    wls_writef(writer, "%.0f to %.0f clocks\n", wls_per_trip(profile, profile->least),
               wls_per_trip(profile, profile->most));
    write_heading(writer, indent, "bottleneck");
    wls_write_styled(writer, WLS_YELLOW, "%s", wls_bottleneck_name(profile));
    wls_writef(writer, ". %s\n", profile->bottleneck.sentence);
    write_causes(writer, indent, profile);
    write_units(writer, indent, profile);
    /* Where there are loops, theirs say more than the whole function's. */
    if (profile != &result->profile || result->loop_count == 0)
        write_critical_path(writer, indent, result, profile);
}

/* ---- The worst lines ----------------------------------------------------------------------- */

static void write_waits(wls_writer *writer, const wls_analysis *result)
{
    ranking best = {.limit = MOST_WAITS};
    for (uint32_t i = 0; i < result->row_count; i++)
        if (result->rows[i].tally.stall && result->rows[i].tally.cause == WLS_CAUSE_WAIT)
            offer(&best, i, (double)result->rows[i].tally.stall);
    for (uint32_t i = 0; i < best.count; i++) {
        const wls_row *row = &result->rows[best.items[i]];
        write_heading(writer, "  ", i ? "" : "waits");
        wls_writef(writer, "%s: %" PRIu64 " clocks for %s  ", place_name(writer, row),
                   row->tally.stall, place_name(writer, &result->rows[row->tally.blocker]));
        end_with_text(writer, row);
    }
}

static void write_conflicts(wls_writer *writer, const wls_analysis *result)
{
    ranking best = {.limit = MOST_CONFLICTS};
    uint64_t register_clocks = 0;
    for (uint32_t i = 0; i < result->row_count; i++) {
        const wls_row *row = &result->rows[i];
        uint64_t clocks = row->tally.executions * row->cost.bank_clocks;
        if (row->cost.unit != WLS_UNIT_LDS)
            register_clocks += clocks;
        else if (row->tally.executions && row->cost.bank_conflict > 1)
            offer(&best, i, (double)clocks);
    }
    for (uint32_t i = 0; i < best.count; i++) {
        const wls_row *row = &result->rows[best.items[i]];
        write_heading(writer, "  ", i ? "" : "banks");
        wls_writef(writer, "%s: a %.3g-way conflict in LDS  ", place_name(writer, row),
                   row->cost.bank_conflict);
        end_with_text(writer, row);
    }
    if (register_clocks &&
        !wls_is_noise(result->profile.clocks,
                      result->profile.clocks + register_clocks * result->waves)) {
        write_heading(writer, "  ", best.count ? "" : "banks");
        wls_writef(writer, "conflicts between registers add %" PRIu64 " clocks to each wave\n",
                   register_clocks);
    }
}

/* The lines that lost most on the GPU. */
static void write_measured(wls_writer *writer, const wls_analysis *result)
{
    ranking best = {.limit = MOST_MEASURED};
    for (uint32_t i = 0; i < result->row_count; i++) {
        const wls_row *row = &result->rows[i];
        if (row->measured_stall > 0 && row->is_selected)
            offer(&best, i, row->measured_stall * (double)row->measured_executions);
    }
    for (uint32_t i = 0; i < best.count; i++) {
        const wls_row *row = &result->rows[best.items[i]];
        write_heading(writer, "  ", i ? "" : "measured");
        wls_writef(writer, "%s: stalls for %.0f clocks each time, predicted %.0f  ",
                   place_name(writer, row), row->measured_stall, wls_mean_stall(row));
        end_with_text(writer, row);
    }
}

static void write_advice(wls_writer *writer, const wls_analysis *result)
{
    for (uint32_t i = 0; i < result->advice_count; i++) {
        write_heading(writer, "  ", i ? "" : "advice");
        wls_write_styled(writer, WLS_GREEN, "%s", result->advice[i].text);
        wls_writef(writer, "\n");
    }
}

/* ---- Loops ------------------------------------------------------------------------------- */

static void write_mix(wls_writer *writer, const wls_mix *mix)
{
    static const char *const words[WLS_MIX_PART_COUNT] = {
        [WLS_FOR_ARITHMETIC] = "useful arithmetic",
        [WLS_FOR_ADDRESSES] = "address arithmetic",
        [WLS_FOR_COPIES] = "copies and spills",
        [WLS_FOR_MEMORY] = "memory",
        [WLS_FOR_CONTROL] = "control",
    };
    write_heading(writer, "    ", "mix");
    for (wls_mix_part purpose = 0; purpose < WLS_MIX_PART_COUNT; purpose++)
        wls_writef(writer, "%s%" PRIu64 " %s", purpose ? ", " : "", mix->counts[purpose],
                   words[purpose]);
    wls_writef(writer, "\n");
}

static void write_loop(wls_writer *writer, const wls_analysis *result, const wls_loop_timing *loop,
                       bool in_full)
{
    static const char *const origins[] = {[WLS_TRIPS_ASSUMED] = " assumed",
                                          [WLS_TRIPS_GIVEN] = "",
                                          [WLS_TRIPS_COUNTED] = " by the code"};
    const wls_time_profile *profile = &loop->profile;
    const wls_row *header = &result->rows[loop->header];
    const char *place = place_name(writer, header);
    wls_write_styled(writer, WLS_BOLD, "  loop %s%s: %.*f clocks per iteration",
                     strcmp(place, loop->label) == 0 ? "at " : "", loop->label,
                     profile->clocks % profile->trips != 0, wls_per_trip(profile, profile->clocks));
    if (header->tally.executions)
        wls_writef(writer, ", %" PRIu64 " trip%s%s", loop->trips, wls_plural(loop->trips),
                   origins[loop->origin]);
    else
        wls_writef(writer, ", not on the path");
    if (in_full) {
        wls_writef(writer, "\n");
        write_profile(writer, "    ", result, profile);
        write_mix(writer, &loop->mix);
        write_pressure(writer, "    ", result, &loop->pressure);
    } else {
        wls_writef(writer, ", bound by %s\n", wls_bottleneck_name(profile));
    }
}

/* The summary gives the costliest loop in full, and a line to each of the next few. */
static void write_loops(wls_writer *writer, const wls_analysis *result, bool all_in_full)
{
    ranking best = {.limit = MOST_LOOPS}, costliest = {.limit = 1};
    for (uint32_t i = 0; i < result->loop_count; i++) {
        const wls_loop_timing *loop = &result->loops[i];
        double runs = (double)WLS_MAX(result->rows[loop->header].tally.executions, 1);
        double clocks = runs * wls_per_trip(&loop->profile, loop->profile.clocks);
        if (all_in_full)
            write_loop(writer, result, loop, true);
        offer(&best, i, clocks);
        if (i + 1 == result->loop_count || result->loops[i + 1].depth <= loop->depth)
            offer(&costliest, i, clocks);
    }
    for (uint32_t i = 0; i < best.count && !all_in_full; i++)
        write_loop(writer, result, &result->loops[best.items[i]],
                   best.items[i] == costliest.items[0]);
    if (result->loop_count > best.count && !all_in_full)
        wls_writef(writer, "  and %u more loops: see --view listing\n",
                   result->loop_count - best.count);
}

void wls_write_loop_text(wls_writer *writer, const wls_analysis *result,
                         const wls_loop_timing *loop)
{
    write_loop(writer, result, loop, true);
}

void wls_write_summary_text(wls_writer *writer, const wls_analysis *result)
{
    wls_write_styled(writer, WLS_BOLD, "%s%s%s: %" PRIu64 " clocks",
                     result->name[0] ? result->name : result->file, result->region ? ", " : "",
                     result->region ? result->region : "", result->profile.clocks);
    wls_writef(writer, " on %s for %u wave%s of %" PRIu64 " instructions\n",
               result->target.processor->name, result->waves, wls_plural(result->waves),
               result->profile.instructions);
    write_machine(writer, result);
    write_path(writer, result);
    write_profile(writer, "  ", result, &result->profile);
    write_waits(writer, result);
    write_conflicts(writer, result);
    write_measured(writer, result);
    write_advice(writer, result);
}

void wls_write_timings_text(wls_writer *writer, const wls_timings *all)
{
    for (uint32_t i = 0; i < all->results.count; i++) {
        const wls_analysis *result = all->results.items[i];
        const wls_analysis *previous = i ? all->results.items[i - 1] : NULL;
        /* The regions of one function have the same faults. */
        bool repeats = previous && result->region && strcmp(previous->name, result->name) == 0 &&
                       strcmp(previous->file, result->file) == 0;
        if (result->error_count && !repeats)
            write_faults(writer, result);
    }
    for (uint32_t i = 0; i < all->results.count && !writer->failed; i++) {
        const wls_analysis *result = all->results.items[i];
        wls_arena_mark before = wls_arena_save(writer->scratch);
        wls_writef(writer, "%s", i ? "\n" : "");
        wls_write_summary_text(writer, result);
        write_loops(writer, result, all->shows_listing);
        if (all->shows_listing)
            wls_write_analysis_listing(writer, result);
        if (result->moments)
            wls_write_analysis_timeline(writer, result);
        wls_arena_restore(writer->scratch, before);
    }
    for (uint32_t i = 0; i < all->gaps.count; i++) {
        const waitless_gap *gap = all->gaps.items[i];
        wls_write_styled(writer, WLS_YELLOW, "not analysed");
        wls_writef(writer, ": %s (%s): %s\n", name_of(gap->function), gap->file, gap->reason);
    }
}
