/* A comparison for a terminal. Functions that were not edited are only counted. */
#include "report/comparison.h"

#include "report/finding_text.h"
#include "report/formats.h"

#include <inttypes.h>

enum {
    MOST_FINDINGS_SHOWN = 10 /* of one function */
};

const char *wls_comparison_heading(const waitless_function_diff *diff)
{
    return strcmp(diff->verdict, "unproved") == 0 ? "could not prove" : diff->verdict;
}

static void write_difference(wls_writer *writer, const wls_shown_difference *shown)
{
    wls_write_styled(writer, WLS_BOLD, "  %s\n", shown->difference.reason);
    const char *places[WLS_VERSIONS] = {0};
    int margin = 0;
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        if (!shown->quotes[version])
            continue;
        places[version] =
            wls_format(writer->scratch, "%s %s", version == WLS_ORIGINAL ? "old" : "new",
                       wls_short_place(writer->scratch, &shown->quotes[version]->place));
        margin = WLS_MAX(margin, (int)strlen(places[version]) + 3);
    }
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        if (places[version])
            wls_write_quote_text(writer, shown->quotes[version], places[version], margin,
                                 version == WLS_EDITED);
}

static void write_row(wls_writer *writer, const char *what, const char *old, const char *new)
{
    wls_writef(writer, "  %-34s %10s %10s", what, old, new);
}

static void write_clocks(wls_writer *writer, const waitless_function_diff *diff, const char *what,
                         const double clocks[WLS_VERSIONS], bool is_noise)
{
    const char *shown[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        shown[version] =
            clocks[version] < 0 ? "-" : wls_format(writer->scratch, "%.0f", clocks[version]);
    write_row(writer, what, shown[WLS_ORIGINAL], shown[WLS_EDITED]);
    double old = clocks[WLS_ORIGINAL] / diff->old_cost->waves,
           new = clocks[WLS_EDITED] / diff->new_cost->waves;
    const char *basis = diff->old_cost->waves == diff->new_cost->waves ? "" : " for each wave";
    if (is_noise)
        wls_write_styled(writer, WLS_DIM, "  no change%s%s", basis,
                         old == new ? "" : " beyond noise");
    else if (old > 0 && new > 0)
        wls_write_styled(writer,
                         new > old    ? WLS_RED
                         : diff->same ? WLS_GREEN
                                      : WLS_YELLOW,
                         "  %.0f%% %s%s%s", 100 * (new < old ? old - new : new - old) / old,
                         new < old ? "fewer" : "more", basis,
                         new > old || diff->same ? "" : ", but not proved the same");
    wls_put(writer, "\n");
}

static void write_count(wls_writer *writer, const char *what, uint32_t old, uint32_t new)
{
    write_row(writer, what, wls_format(writer->scratch, "%u", old),
              wls_format(writer->scratch, "%u", new));
    wls_put(writer, "\n");
}

void wls_write_costs_text(wls_writer *writer, const waitless_function_diff *diff)
{
    const waitless_cost *old = diff->old_cost, *new = diff->new_cost;
    write_row(writer, "", "old", "new");
    wls_put(writer, "\n");
    write_clocks(writer, diff, "predicted clocks",
                 (double[]){(double)old->cycles, (double)new->cycles}, diff->is_noise);
    for (const waitless_loop_change *loop = diff->loops; loop; loop = loop->next) {
        const waitless_loop_cost *named = loop->new_loop ? loop->new_loop : loop->old_loop;
        write_clocks(writer, diff, wls_format(writer->scratch, "  one trip of %s", named->label),
                     (double[]){loop->old_loop ? loop->old_loop->cycles_per_iteration : -1,
                                loop->new_loop ? loop->new_loop->cycles_per_iteration : -1},
                     loop->is_noise);
    }
    write_count(writer, "VGPRs", old->vgprs, new->vgprs);
    write_count(writer, "SGPRs", old->sgprs, new->sgprs);
    if (old->lds_bytes != new->lds_bytes)
        write_count(writer, "bytes of LDS", old->lds_bytes, new->lds_bytes);
    write_count(writer, "occupancy (waves on a SIMD)", old->occupancy, new->occupancy);
}

static void write_findings(wls_writer *writer, const wls_report *report,
                           const waitless_function_diff *diff)
{
    size_t shown = 0;
    for (int errors = 1; errors >= 0; errors--) {
        for (size_t i = 0; i < diff->new_finding_count && shown < MOST_FINDINGS_SHOWN; i++) {
            const wls_reported_finding *record =
                &report->records.items[diff->first_new_finding + i];
            if (record->finding.is_error != errors)
                continue;
            wls_write_finding_text(writer, record, true);
            wls_put(writer, "\n");
            shown++;
        }
    }
    if (shown < diff->new_finding_count)
        wls_writef(writer,
                   "note: and %zu more new findings; `waitless check --all` shows every one\n\n",
                   diff->new_finding_count - shown);
}

void wls_write_comparison_text(wls_writer *writer, const wls_comparisons *all,
                               const wls_compared_function *function)
{
    const waitless_function_diff *diff = &function->diff;
    const waitless_place *place = diff->differences ? diff->differences->new_place : NULL;
    if (place)
        wls_write_styled(writer, WLS_BOLD, "%s:%s: ", place->file,
                         wls_short_place(writer->scratch, place));
    else
        wls_write_styled(writer, WLS_BOLD, "%s: ", function->subject.file);
    wls_write_styled(writer,
                     diff->same                              ? WLS_GREEN
                     : strcmp(diff->verdict, "differs") == 0 ? WLS_RED
                                                             : WLS_YELLOW,
                     "%s: ", wls_comparison_heading(diff));
    wls_writef(writer, "%s\n", wls_subject_name(writer->scratch, &function->subject));
    for (const waitless_difference *difference = diff->differences; difference;
         difference = difference->next)
        write_difference(writer, (const wls_shown_difference *)difference);
    for (size_t i = 0; i < diff->assumption_count; i++)
        wls_writef(writer, "  assuming: %s\n", diff->assumptions[i]);
    if (diff->old_cost && !diff->unchanged)
        wls_write_costs_text(writer, diff);
    if (diff->old_cost && !diff->unchanged &&
        (diff->old_cost->is_rough || diff->new_cost->is_rough))
        wls_writef(writer,
                   "  note: the clocks are from a quick simulation of %u wave%s; --full-timing "
                   "runs that of `analyze`\n",
                   diff->new_cost->waves, wls_plural(diff->new_cost->waves));
    wls_put(writer, "\n");
    write_findings(writer, all->report, diff);
}

void wls_write_comparisons_verdict(wls_writer *writer, const wls_comparisons *all)
{
    uint32_t count = all->functions.count, others = wls_count_not_same(all), unchanged = 0;
    for (uint32_t i = 0; i < count; i++)
        unchanged += all->functions.items[i]->diff.unchanged;
    if (others)
        wls_write_styled(writer, WLS_RED, "failed: ");
    else if (!wls_compared_everything(all))
        wls_write_styled(writer, WLS_YELLOW, "incomplete: ");
    else
        wls_write_styled(writer, WLS_GREEN, "passed: ");
    wls_writef(writer, "%u of %u function%s proved the same", count - others, count,
               wls_plural(count));
    if (unchanged)
        wls_writef(writer, " (%u not edited)", unchanged);
    const waitless_summary *summary = &all->report->summary;
    wls_writef(writer, "; %" PRIu64 " new error%s and %" PRIu64 " new warning%s", summary->errors,
               wls_plural(summary->errors), summary->warnings, wls_plural(summary->warnings));
    if (summary->not_analysed)
        wls_writef(writer, "; %" PRIu64 " not analysed", summary->not_analysed);
    wls_put(writer, "\n");
}

void wls_write_comparisons_text(wls_writer *writer, const wls_comparisons *all)
{
    for (uint32_t i = 0; i < all->functions.count && !writer->failed; i++) {
        wls_arena_mark mark = wls_arena_save(writer->scratch);
        const waitless_function_diff *diff = &all->functions.items[i]->diff;
        if (!diff->unchanged || diff->assumption_count || diff->new_finding_count)
            wls_write_comparison_text(writer, all, all->functions.items[i]);
        wls_arena_restore(writer->scratch, mark);
    }
    wls_write_gaps_text(writer, all->report);
    wls_write_comparisons_verdict(writer, all);
}
