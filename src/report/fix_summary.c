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
    [WLS_OUT_OF_REACH] = "a branch over it would no longer reach its target",
    [WLS_WITHIN_OTHER_FUNCTION] = "it belongs in another function",
    [WLS_NEVER_A_BARRIER] =
        "it is missing before this line, but only you can tell where every wave will reach it",
};

static uint64_t address_of(const wls_fix *fix, uint32_t line)
{
    return line < fix->addresses.count ? fix->addresses.items[line] : WAITLESS_NO_ADDRESS;
}

waitless_edit *wls_list_edits(wls_arena *arena, const wls_fix *fix)
{
    waitless_edit *edits = WLS_NEW_RAW(arena, waitless_edit, fix->patch.changes.count);
    for (uint32_t i = 0; i < fix->patch.changes.count; i++) {
        const wls_splice *splice = &fix->patch.splices.items[i];
        const wls_change *change = &fix->patch.changes.items[i];
        edits[i] = (waitless_edit){splice->offset,
                                   splice->size,
                                   splice->text.data,
                                   change->line,
                                   change->old_text,
                                   change->new_text,
                                   purposes[change->reason.purpose],
                                   change->reason.rule,
                                   address_of(fix, change->line)};
    }
    return edits;
}

bool wls_expanding_helps(const wls_fix *fix)
{
    bool helps = false;
    for (const wls_function_fix *at = fix->functions; at < fix->functions + fix->function_count;
         at++) {
        helps |= at->has_conditions;
        for (uint32_t i = 0; i < at->refusals.count; i++)
            helps |= at->refusals.items[i].obstacle <= WLS_SYMBOLIC;
    }
    return helps && !fix->is_expanded && !fix->is_object;
}

waitless_fix_totals wls_total_fix(const wls_fix *fix)
{
    waitless_fix_totals totals = {0};
    for (uint32_t i = 0; i < fix->patch.changes.count; i++) {
        const wls_change *change = &fix->patch.changes.items[i];
        totals.added += !change->old_text;
        totals.removed += !change->new_text;
        totals.changed += change->old_text && change->new_text;
    }
    for (uint32_t i = 0; i < fix->function_count; i++)
        totals.refused += fix->functions[i].refusals.count;
    return totals;
}

static const char *shown(const wls_writer *writer, const char *text)
{
    return wls_printable(writer->scratch, wls_text_of(text));
}

/* A line, or in a code object the address of that line of its source. */
static const char *place_of(const wls_writer *writer, const wls_fix *fix, uint32_t line)
{
    return fix->is_object ? wls_format(writer->scratch, "0x%" PRIx64, address_of(fix, line))
                          : wls_format(writer->scratch, "%" PRIu32, line);
}

static void write_change(wls_writer *writer, const char *file, const wls_fix *fix,
                         const wls_change *change)
{
    wls_write_styled(writer, WLS_BOLD, "%s:%s: ", file, place_of(writer, fix, change->line));
    if (!change->old_text)
        wls_writef(writer, "added `%s` %s this %s", shown(writer, change->new_text),
                   change->side == WLS_AFTER ? "after" : "before",
                   fix->is_object ? "instruction" : "line");
    else if (!change->new_text)
        wls_writef(writer, "removed `%s`", shown(writer, change->old_text));
    else
        wls_writef(writer, "changed `%s` to `%s`", shown(writer, change->old_text),
                   shown(writer, change->new_text));
    const wls_reason *reason = &change->reason;
    wls_writef(writer, ": %s", purposes[reason->purpose]);
    if (reason->rule && reason->producer_line)
        wls_writef(writer, " (%s, from %s%s)", reason->rule, fix->is_object ? "" : "line ",
                   place_of(writer, fix, reason->producer_line));
    else if (reason->rule)
        wls_writef(writer, " (%s)", reason->rule);
    wls_writef(writer, "\n");
}

static void write_changes(wls_writer *writer, const char *file, const wls_fix *fix, size_t most)
{
    uint64_t unlisted[WLS_PURPOSE_COUNT] = {0};
    for (uint32_t i = 0; i < fix->patch.changes.count; i++) {
        if (i < most)
            write_change(writer, file, fix, &fix->patch.changes.items[i]);
        else
            unlisted[fix->patch.changes.items[i].reason.purpose]++;
    }
    for (wls_purpose purpose = 0; purpose < WLS_PURPOSE_COUNT; purpose++)
        if (unlisted[purpose])
            wls_writef(writer, "%s: %" PRIu64 " more where %s\n", file, unlisted[purpose],
                       purposes[purpose]);
}

static void write_refusal(wls_writer *writer, const char *file, const wls_fix *fix,
                          const wls_refusal *refusal)
{
    wls_write_styled(writer, WLS_BOLD,
                     "%s:%s: ", fix->is_expanded ? file : shown(writer, refusal->file),
                     place_of(writer, fix, refusal->line));
    wls_write_styled(writer, WLS_RED, "cannot add %s",
                     refusal->obstacle == WLS_NEVER_A_BARRIER ? "a barrier" : "");
    wls_text rest = wls_text_of(refusal->needs), line;
    while (wls_next_line(&rest, &line))
        wls_writef(writer, "`%.*s`%s", WLS_SHOW(line), rest.size ? ", " : "");
    wls_writef(writer, ": %s\n", obstacles[refusal->obstacle]);
}

static void write_refusals(wls_writer *writer, const char *file, const wls_fix *fix, size_t most)
{
    size_t seen = 0;
    for (uint32_t i = 0; i < fix->function_count; i++) {
        const wls_function_fix *function = &fix->functions[i];
        for (uint32_t j = 0; j < function->refusals.count; j++)
            if (seen++ < most)
                write_refusal(writer, file, fix, &function->refusals.items[j]);
        if (function->setback)
            wls_writef(writer, "%s: %s %s\n", file,
                       *function->name ? shown(writer, function->name) : "the code",
                       shown(writer, function->setback));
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
