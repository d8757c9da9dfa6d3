#include "report/fix_summary.h"

#include <inttypes.h>

static const char *const purposes[WLS_PURPOSE_COUNT] = {
    [WLS_FOR_WAIT] = "a wait was missing",
    [WLS_FOR_LOOP] = "the loop that follows needs a wait, but only once",
    [WLS_FOR_HAZARD] = "a hazard had no cure",
    [WLS_FOR_SINKING] = "each part of a wait stands only where it is first needed",
    [WLS_FOR_NO_FENCES] = "with no fences, only registers need a wait",
    [WLS_FOR_MERGING] = "no scalar register is read before the next such wait",
    [WLS_FOR_SLACK] = "no rule needs so many wait states",
    [WLS_FOR_DISTANCE] = "the code that it measures has moved",
    [WLS_FOR_HINT] = "the instructions that it counts have changed",
};

static const char *const obstacles[WLS_OBSTACLE_COUNT] = {
    [WLS_WITHIN_MACRO] = "it belongs inside a macro or repeat",
    [WLS_WITHIN_INCLUDE] = "it belongs in an included file",
    [WLS_WITHIN_WORDS] = "it belongs among raw instruction words",
    [WLS_SYMBOLIC] = "the instruction is written with symbols",
    [WLS_FIXED_DISTANCE] =
        "it would move the target of a numeric branch, an s_getpc or argument preloading",
};

waitless_fix_totals wls_total_fix(const wls_fix *fix)
{
    waitless_fix_totals totals = {0};
    for (uint32_t i = 0; i < fix->function_count; i++) {
        const wls_function_fix *function = &fix->functions[i];
        for (uint32_t j = 0; j < function->patch.changes.count; j++) {
            const wls_change *change = &function->patch.changes.items[j];
            totals.added += !change->old_text;
            totals.removed += !change->new_text;
            totals.changed += change->old_text && change->new_text;
        }
        totals.refused += function->refusals.count;
    }
    return totals;
}

static const char *shown(const wls_writer *writer, const char *text)
{
    return wls_printable(writer->scratch, wls_text_of(text));
}

static void write_change(wls_writer *writer, const char *file, const wls_change *change)
{
    wls_write_styled(writer, WLS_BOLD, "%s:%" PRIu32 ": ", file, change->line);
    if (!change->old_text)
        wls_writef(writer, "added `%s` %s this line", shown(writer, change->new_text),
                   change->side == WLS_AFTER ? "after" : "before");
    else if (!change->new_text)
        wls_writef(writer, "removed `%s`", shown(writer, change->old_text));
    else
        wls_writef(writer, "changed `%s` to `%s`", shown(writer, change->old_text),
                   shown(writer, change->new_text));
    const wls_reason *reason = &change->reason;
    wls_writef(writer, ": %s", purposes[reason->purpose]);
    if (reason->rule && reason->producer_line)
        wls_writef(writer, " (%s, from line %" PRIu32 ")", reason->rule, reason->producer_line);
    else if (reason->rule)
        wls_writef(writer, " (%s)", reason->rule);
    wls_writef(writer, "\n");
}

static void write_changes(wls_writer *writer, const char *file, const wls_fix *fix, size_t most)
{
    uint64_t unlisted[WLS_PURPOSE_COUNT] = {0};
    size_t seen = 0;
    for (uint32_t i = 0; i < fix->function_count; i++) {
        const wls_patch *patch = &fix->functions[i].patch;
        for (uint32_t j = 0; j < patch->changes.count; j++) {
            if (seen++ < most)
                write_change(writer, file, &patch->changes.items[j]);
            else
                unlisted[patch->changes.items[j].reason.purpose]++;
        }
    }
    for (wls_purpose purpose = 0; purpose < WLS_PURPOSE_COUNT; purpose++)
        if (unlisted[purpose])
            wls_writef(writer, "%s: %" PRIu64 " more where %s\n", file, unlisted[purpose],
                       purposes[purpose]);
}

static void write_refusal(wls_writer *writer, const wls_refusal *refusal)
{
    wls_write_styled(writer, WLS_BOLD, "%s:%" PRIu32 ": ", shown(writer, refusal->file),
                     refusal->line);
    wls_write_styled(writer, WLS_RED, "cannot add ");
    wls_text rest = wls_text_of(refusal->needs), line;
    while (wls_next_line(&rest, &line))
        wls_writef(writer, "`%.*s`%s", WLS_SHOW(line), rest.size ? ", " : "");
    wls_writef(writer, ": %s\n", obstacles[refusal->obstacle]);
}

static void write_refusals(wls_writer *writer, const char *file, const wls_fix *fix, size_t most)
{
    size_t seen = 0;
    bool expanding_helps = false;
    for (uint32_t i = 0; i < fix->function_count; i++) {
        const wls_function_fix *function = &fix->functions[i];
        for (uint32_t j = 0; j < function->refusals.count; j++) {
            if (seen++ < most)
                write_refusal(writer, &function->refusals.items[j]);
            expanding_helps |= function->refusals.items[j].obstacle != WLS_FIXED_DISTANCE;
        }
        if (function->setback)
            wls_writef(writer, "%s: %s %s\n", file,
                       *function->name ? shown(writer, function->name) : "the code",
                       shown(writer, function->setback));
    }
    if (expanding_helps && !fix->is_expanded) {
        wls_write_styled(writer, WLS_GREEN, "help: ");
        wls_writef(
            writer,
            "--expand writes the expanded source, where each instruction has its own line\n");
    }
}

void wls_write_fix_summary(wls_writer *writer, const char *file, const wls_fix *fix,
                           size_t most_lines)
{
    file = shown(writer, file);
    write_changes(writer, file, fix, most_lines);
    write_refusals(writer, file, fix, most_lines);
    waitless_fix_totals totals = wls_total_fix(fix);
    if (totals.added || totals.changed || totals.removed)
        wls_writef(writer,
                   "%s: %" PRIu64 " instruction%s added, %" PRIu64 " changed, %" PRIu64 " removed",
                   file, totals.added, wls_plural(totals.added), totals.changed, totals.removed);
    else
        wls_writef(writer, "%s: no instruction changed", file);
    if (totals.refused)
        wls_writef(writer, "; %" PRIu64 " repair%s refused", totals.refused,
                   wls_plural(totals.refused));
    wls_writef(writer, "\n");
}
