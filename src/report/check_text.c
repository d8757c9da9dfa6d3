/* A report for a terminal. A short one shows each finding, and a long one each cause. */
#include "report/formats.h"

#include "report/finding_text.h"

#include <inttypes.h>

enum {
    MOST_FINDINGS_IN_SHORT_REPORT = 20,
    MOST_STALE_ENTRIES_SHOWN = 10,
    PLACES_IN_A_LINE = 10,
};

static const char *count_of(wls_arena *arena, uint64_t count, const char *noun)
{
    return wls_format(arena, "%" PRIu64 " %s%s", count, noun, wls_plural(count));
}

/* ---- Every finding ----------------------------------------------------------------------- */

static bool same_or_both_null(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool repeats(const wls_reported_finding *later, const wls_reported_finding *first)
{
    const waitless_finding *a = &later->finding, *b = &first->finding;
    return later->subject == first->subject && later->rule == first->rule && a->is_hazard &&
           !a->is_error && !b->is_error && same_or_both_null(a->note, b->note) &&
           same_or_both_null(a->needs, b->needs) &&
           strcmp(a->consumer->file, b->consumer->file) == 0;
}

/* An unrolled kernel repeats an idiom, and with it any doubt about that idiom. So later hazard
 * warnings of its function that say the same are listed by place, and marked as shown. */
static void write_repeats(wls_writer *writer, const wls_report *report, uint32_t first, bool *shown)
{
    const wls_reported_finding *records = report->records.items;
    wls_builder places = {.arena = writer->scratch};
    unsigned count = 0;
    for (uint32_t i = first + 1; i < report->records.count; i++) {
        if (!repeats(&records[i], &records[first]))
            continue;
        shown[i] = true;
        wls_appendf(&places, "%s%s", places.size ? ", " : "",
                    wls_short_place(places.arena, records[i].finding.consumer));
        if (++count % PLACES_IN_A_LINE == 0) {
            wls_write_remark(writer, &records[first], "also at", wls_built(&places));
            places.size = 0;
        }
    }
    if (places.size)
        wls_write_remark(writer, &records[first], "also at", wls_built(&places));
}

static void write_short_report(wls_writer *writer, const wls_report *report)
{
    bool shown[MOST_FINDINGS_IN_SHORT_REPORT] = {0};
    for (uint32_t i = 0; i < report->records.count; i++) {
        if (shown[i])
            continue;
        wls_write_finding_text(writer, &report->records.items[i], false);
        write_repeats(writer, report, i, shown);
        wls_put(writer, "\n");
    }
}

static void write_chosen_findings(wls_writer *writer, const wls_report *report)
{
    for (uint32_t i = 0; i < report->records.count && !writer->failed; i++) {
        const wls_reported_finding *record = &report->records.items[i];
        if (report->shows_one_cause && record->finding.cause != report->shown_cause)
            continue;
        wls_write_finding_text(writer, record, false);
        wls_put(writer, "\n");
    }
}

/* ---- Every cause ------------------------------------------------------------------------- */

static void write_table_of_causes(wls_writer *writer, const wls_report *report)
{
    int width = (int)strlen("rule");
    for (uint32_t i = 0; i < report->cause_count; i++)
        width = WLS_MAX(width, (int)strlen(report->causes.items[i]->cause.rule));
    wls_write_styled(writer, WLS_BOLD, "%u findings have %s, worst first:\n\n",
                     report->records.count,
                     count_of(writer->scratch, report->cause_count, "cause"));
    wls_write_styled(writer, WLS_DIM, "cause  severity  exposure   findings  files  %-*s  %s\n",
                     width, "rule", "instructions");
    bool has_exposure = false;
    for (uint32_t i = 0; i < report->cause_count; i++) {
        const waitless_cause *cause = &report->causes.items[i]->cause;
        const char *exposure = report->records.items[cause->example].finding.exposure;
        has_exposure |= exposure != NULL;
        wls_writef(writer, "%5u  ", i + 1);
        wls_write_styled(writer, cause->is_error ? WLS_RED : WLS_YELLOW, "%-8s",
                         wls_severity_name(cause->is_error));
        wls_writef(writer, "  %-9s %9" PRIu64 " %6" PRIu64 "  %-*s  %s\n",
                   exposure ? exposure : "-", cause->findings, cause->files, width, cause->rule,
                   cause->shape);
    }
    if (has_exposure)
        wls_write_styled(writer, WLS_DIM,
                         "\nExposure is how readily a missing wait shows: at once (immediate), "
                         "often (likely),\nor only when memory is slow (latent).\n");
    wls_put(writer, "\n");
}

static void write_causes(wls_writer *writer, const wls_report *report)
{
    wls_arena *arena = writer->scratch;
    write_table_of_causes(writer, report);
    for (uint32_t i = 0; i < report->cause_count && !writer->failed; i++) {
        const waitless_cause *cause = &report->causes.items[i]->cause;
        const wls_reported_finding *example = &report->records.items[cause->example];
        wls_write_finding_text(writer, example, true);
        wls_write_remark(writer, example, wls_format(arena, "cause %u", i + 1),
                         wls_format(arena, "%s in %s", count_of(arena, cause->findings, "finding"),
                                    count_of(arena, cause->files, "file")));
        wls_put(writer, "\n");
    }
    if (report->cause_count < report->records.count)
        wls_put(writer, "note: that is one example of each cause; `waitless check --cause N` shows "
                        "every finding of one, and --all shows them all\n");
}

/* ---- The rest ---------------------------------------------------------------------------- */

static void write_states(wls_writer *writer, const wls_report *report)
{
    wls_arena *arena = writer->scratch;
    for (uint32_t i = 0; i < report->states.count; i++) {
        wls_arena_mark mark = wls_arena_save(arena);
        const wls_state_dump *dump = &report->states.items[i];
        const waitless_state *state = &dump->state;
        if (dump->index == 0)
            wls_write_styled(writer, WLS_BOLD, "%s: in flight before each line of %s\n",
                             dump->subject->file, wls_subject_name(arena, dump->subject));
        wls_write_styled(writer, WLS_BLUE, "%7s |", wls_short_place(arena, state->place));
        wls_writef(writer, " %-*s", state->in_flight ? 56 : 0, state->place->instruction);
        if (state->in_flight)
            wls_write_styled(writer, WLS_DIM, " ; %s", state->in_flight);
        bool is_last = i + 1 == report->states.count || dump[1].index == 0;
        wls_put(writer, is_last ? "\n\n" : "\n");
        wls_arena_restore(arena, mark);
    }
}

void wls_write_gaps_text(wls_writer *writer, const wls_report *report)
{
    for (uint32_t i = 0; i < report->gaps.count; i++) {
        const wls_gap *gap = &report->gaps.items[i];
        if (!gap->gap.function)
            continue; /* a file that did not open is the caller's error to show */
        wls_arena_mark mark = wls_arena_save(writer->scratch);
        wls_write_styled(writer, WLS_BOLD, "%s: ", gap->gap.file);
        wls_write_styled(writer, WLS_YELLOW, "not analysed: ");
        wls_writef(writer, "%s\n  %s\n", wls_subject_name(writer->scratch, gap->subject),
                   gap->gap.reason);
        wls_arena_restore(writer->scratch, mark);
    }
    for (uint32_t i = 0; i < report->notes.list.count; i++)
        wls_writef(writer, "note: %s\n", report->notes.list.items[i]);
}

void wls_write_stale_text(wls_writer *writer, const wls_report *report)
{
    uint32_t count = report->stale_entries.count;
    uint32_t shown = report->shows_all ? count : WLS_MIN(count, MOST_STALE_ENTRIES_SHOWN);
    for (uint32_t i = 0; i < shown; i++) {
        const waitless_stale_entry *entry = &report->stale_entries.items[i];
        wls_write_styled(writer, WLS_BOLD, "%s: ", entry->baseline);
        wls_writef(writer, "stale entry: `%s` in %s no longer matches [%s]\n", entry->consumer,
                   entry->file, entry->rule);
    }
    if (shown < count)
        wls_writef(writer, "note: and %u more; --all lists them\n", count - shown);
}

static void write_totals(wls_writer *writer, const wls_report *report)
{
    const waitless_summary *summary = &report->summary;
    wls_arena *arena = writer->scratch;
    wls_writef(writer, "%s and %s in %s (%s, %s)", count_of(arena, summary->errors, "error"),
               count_of(arena, summary->warnings, "warning"),
               count_of(arena, summary->functions, "function"),
               count_of(arena, summary->instructions, "instruction"),
               count_of(arena, summary->files, "file"));
    for (uint32_t i = 0; i < report->targets.list.count; i++)
        wls_writef(writer, "%s%s", i ? ", " : " for ", report->targets.list.items[i]);
}

void wls_write_verdict_text(wls_writer *writer, const wls_report *report)
{
    const waitless_summary *summary = &report->summary;
    if (summary->errors)
        wls_write_styled(writer, WLS_RED, "failed: ");
    else if (!wls_analysed_everything(report))
        wls_write_styled(writer, WLS_YELLOW, "incomplete: ");
    else
        wls_write_styled(writer, WLS_GREEN, "passed: ");
    write_totals(writer, report);
    if (report->unused_target)
        wls_writef(writer, "; --target was not used%s",
                   summary->files > 1 ? " where a file names its own" : "");
    if (summary->not_analysed)
        wls_writef(writer, "; %" PRIu64 " not analysed", summary->not_analysed);
    if (summary->unproved)
        wls_writef(writer,
                   "; %" PRIu64 " unproved, which may or may not be safe (--strict lists them)",
                   summary->unproved);
    if (summary->lds_unproved)
        wls_writef(writer, "; %" PRIu64 " of %" PRIu64 " LDS accesses not proved free of races",
                   summary->lds_unproved, summary->lds_accesses);
    if (summary->unreachable)
        wls_writef(writer, "; %s",
                   count_of(writer->scratch, summary->unreachable, "unreachable instruction"));
    if (summary->silenced)
        wls_writef(writer, "; %" PRIu64 " silenced", summary->silenced);
    if (summary->stale)
        wls_writef(writer, "; %" PRIu64 " stale in the baseline", summary->stale);
    wls_put(writer, "\n");
}

void wls_write_report_text(wls_writer *writer, const wls_report *report)
{
    write_states(writer, report);
    if (report->shows_all || report->shows_one_cause)
        write_chosen_findings(writer, report);
    else if (report->records.count <= MOST_FINDINGS_IN_SHORT_REPORT)
        write_short_report(writer, report);
    else
        write_causes(writer, report);
    wls_write_gaps_text(writer, report);
    wls_write_stale_text(writer, report);
    wls_write_verdict_text(writer, report);
}
