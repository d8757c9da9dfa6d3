/* Findings for a terminal. The first line has the shape that editors know from compilers. */
#include "report/formats.h"

#include <inttypes.h>

enum {
    MOST_STEPS_SHOWN = 8, /* a longer path is shown by its two ends */
    PLACES_IN_A_LINE = 10,
};

static const char *short_place(wls_arena *arena, const waitless_place *place)
{
    return place->line ? wls_format(arena, "%u", place->line)
                       : wls_format(arena, "0x%" PRIx64, place->address);
}

static const char *subject_name(wls_arena *arena, const wls_subject *subject)
{
    const char *name =
        subject->name[0] ? wls_format(arena, "`%s`", subject->demangled) : "code with no label";
    return wls_format(arena, "%s (%s)", name, subject->part ? subject->part : subject->target);
}

typedef struct layout {
    wls_writer *writer;
    const wls_record *record;
    int margin; /* the width of the line numbers */
} layout;

static void write_margin(const layout *page, const char *label, char rule)
{
    wls_write_styled(page->writer, WLS_BLUE, "%*s %c", page->margin + 1, label, rule);
}

static void write_quote(const layout *page, const wls_quote *quote, wls_style style, char mark)
{
    wls_writer *writer = page->writer;
    if (strcmp(quote->place.file, page->record->consumer->place.file) != 0) {
        write_margin(page, "", ':');
        wls_writef(writer, " in %s\n", quote->place.file);
    }
    write_margin(page, short_place(writer->scratch, &quote->place), '|');
    if (quote->source_line)
        wls_writef(writer, " %s\n", quote->source_line);
    if (quote->source_line && quote->expansion)
        write_margin(page, "", '>');
    if (quote->expansion)
        wls_writef(writer, " %s\n", quote->expansion);

    char *marks = WLS_NEW_ARRAY(writer->scratch, char, (size_t)quote->caret_width + 1);
    memset(marks, mark, quote->caret_width);
    write_margin(page, "", '|');
    wls_write_styled(writer, style, " %*s%s%s%s", (int)quote->caret_column, "", marks,
                     quote->note ? " " : "", quote->note ? quote->note : "");
    wls_writef(writer, "\n");
}

static void write_remark(const layout *page, const char *label, const char *text)
{
    write_margin(page, "", '=');
    wls_write_styled(page->writer, WLS_BOLD, " %s:", label);
    wls_writef(page->writer, " %s\n", text);
}

static void write_path(const layout *page)
{
    const wls_record *record = page->record;
    wls_arena *arena = page->writer->scratch;
    for (uint32_t i = 0; i < record->step_count; i++) {
        if (i == MOST_STEPS_SHOWN / 2 && record->step_count > MOST_STEPS_SHOWN + 1) {
            uint32_t skipped = record->step_count - MOST_STEPS_SHOWN;
            write_remark(page, "path", wls_format(arena, "... %u more branches ...", skipped));
            i += skipped;
        }
        const wls_shown_step *step = &record->steps[i];
        write_remark(page, "path",
                     wls_format(arena, "`%s` at %s%s is %s%s%s", step->place.instruction,
                                step->place.line ? "line " : "", short_place(arena, &step->place),
                                step->taken ? "taken" : "not taken",
                                step->condition ? ", which needs " : "",
                                step->condition ? step->condition : ""));
    }
    if (record->paths_merged)
        write_remark(page, "note",
                     "there were too many paths to tell apart, so this one may be unable to run");
}

const char *wls_advice(wls_arena *arena, const wls_record *record)
{
    if (!record->finding.needs)
        return NULL;
    if (record->cure_kind == WLS_CURE_OPERAND)
        return wls_format(arena, "give it `%s`", record->finding.needs);
    wls_builder advice = {.arena = arena};
    wls_text rest = wls_text_of(record->finding.needs);
    for (wls_text line; wls_next_line(&rest, &line);)
        wls_appendf(&advice, "%s`%.*s`",
                    !advice.size ? "insert "
                    : rest.size  ? ", "
                                 : " and ",
                    WLS_SHOW(line));
    wls_appendf(&advice, record->cure_goes_after ? " after it" : " before it");
    return wls_built(&advice);
}

static void write_source_remark(const layout *page, const char *role, const wls_quote *quote)
{
    wls_arena *arena = page->writer->scratch;
    if (quote && quote->compiled_from.file)
        write_remark(page, "source",
                     wls_format(arena, "the %s comes from %s%s:%u", role,
                                quote->in_macro ? "the macro at " : "", quote->compiled_from.file,
                                quote->compiled_from.line));
    if (quote && quote->in_inline_assembly)
        write_remark(page, "note",
                     wls_format(arena,
                                "the %s is in inline assembly, which the compiler does not "
                                "look into",
                                role));
}

static void write_remarks(const layout *page)
{
    const wls_record *record = page->record;
    const waitless_finding *finding = &record->finding;
    wls_arena *arena = page->writer->scratch;
    write_path(page);
    write_source_remark(page, "producer", record->producer);
    write_source_remark(page, "consumer", record->consumer);
    if (record->note)
        write_remark(page, "note", record->note);
    if (record->has_exposure)
        write_remark(page, "exposure",
                     wls_format(arena,
                                "%s; as little as %u clock%s after an operation that usually "
                                "takes %u",
                                wls_exposure_name(finding), finding->least_clocks,
                                wls_plural(finding->least_clocks), finding->usual_latency));
    if (finding->needs)
        write_remark(page, "help", wls_advice(arena, record));
}

static int place_width(wls_arena *arena, const wls_quote *quote)
{
    return (int)strlen(short_place(arena, &quote->place));
}

static bool same_or_both_null(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_hazard_warning(const wls_record *record)
{
    return record->finding.is_hazard && !record->finding.is_error;
}

/* An unrolled kernel repeats an idiom hundreds of times, and with it any doubt about that idiom.
 * So later warnings of its function that say the same are listed by place, and marked as shown. */
static void write_repeats(const layout *page, const wls_record *end, bool *shown)
{
    const wls_record *first = page->record;
    wls_builder places = {.arena = page->writer->scratch};
    unsigned count = 0;
    for (const wls_record *next = first + 1; next < end && next->subject == first->subject;
         next++) {
        if (!is_hazard_warning(next) || next->rule != first->rule ||
            !same_or_both_null(next->note, first->note) ||
            !same_or_both_null(next->finding.needs, first->finding.needs) ||
            strcmp(next->consumer->place.file, first->consumer->place.file) != 0)
            continue;
        shown[next - first] = true;
        wls_appendf(&places, "%s%s", places.size ? ", " : "",
                    short_place(places.arena, &next->consumer->place));
        if (++count % PLACES_IN_A_LINE == 0) {
            write_remark(page, "also at", wls_built(&places));
            places.size = 0;
        }
    }
    if (places.size)
        write_remark(page, "also at", wls_built(&places));
}

/* `shown` runs beside the records from this one to `end`. */
static void write_finding(wls_writer *writer, const wls_record *record, const wls_record *end,
                          bool *shown)
{
    wls_arena *arena = writer->scratch;
    wls_arena_mark mark = wls_arena_save(arena);
    const waitless_finding *finding = &record->finding;
    wls_style style = finding->is_error ? WLS_RED : WLS_YELLOW;
    wls_write_styled(writer, WLS_BOLD, "%s:%s: ", finding->consumer->file,
                     short_place(arena, finding->consumer));
    wls_write_styled(writer, style, "%s: ", finding->is_error ? "error" : "warning");
    wls_write_styled(writer, WLS_BOLD, "%s", finding->message);
    wls_writef(writer, " [%s]\n", finding->rule);

    layout page = {writer, record, WLS_MAX(3, place_width(arena, record->consumer))};
    if (record->producer)
        page.margin = WLS_MAX(page.margin, place_width(arena, record->producer));
    if (record->wait)
        page.margin = WLS_MAX(page.margin, place_width(arena, record->wait));
    write_margin(&page, "", ':');
    wls_writef(writer, " in %s\n", subject_name(arena, record->subject));
    if (record->producer)
        write_quote(&page, record->producer, WLS_BLUE, '-');
    if (record->wait)
        write_quote(&page, record->wait, WLS_BLUE, '-');
    write_quote(&page, record->consumer, style, '^');
    write_remarks(&page);
    if (is_hazard_warning(record))
        write_repeats(&page, end, shown);
    wls_writef(writer, "\n");
    wls_arena_restore(arena, mark);
}

static void write_states(wls_writer *writer, const wls_report *report)
{
    for (uint32_t i = 0; i < report->states.count; i++) {
        wls_arena_mark mark = wls_arena_save(writer->scratch);
        const wls_state *state = &report->states.items[i];
        if (state->index == 0)
            wls_write_styled(writer, WLS_BOLD, "%s: in flight before each line of %s\n",
                             state->subject->file, subject_name(writer->scratch, state->subject));
        wls_write_styled(writer, WLS_BLUE, "%7s |", short_place(writer->scratch, &state->place));
        wls_writef(writer, " %-*s", state->in_flight ? 56 : 0, state->place.instruction);
        if (state->in_flight)
            wls_write_styled(writer, WLS_DIM, " ; %s", state->in_flight);
        bool is_last = i + 1 == report->states.count || state[1].index == 0;
        wls_writef(writer, is_last ? "\n\n" : "\n");
        wls_arena_restore(writer->scratch, mark);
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
        wls_writef(writer, "%s\n  %s\n", subject_name(writer->scratch, gap->subject),
                   gap->gap.reason);
        wls_arena_restore(writer->scratch, mark);
    }
    for (uint32_t i = 0; i < report->notes.count; i++)
        wls_writef(writer, "note: %s\n", report->notes.items[i]);
}

static void write_count(wls_writer *writer, const char *before, uint64_t count, const char *noun)
{
    wls_writef(writer, "%s%" PRIu64 " %s%s", before, count, noun, wls_plural(count));
}

static void write_summary(wls_writer *writer, const wls_report *report)
{
    const waitless_summary *summary = &report->summary;
    if (summary->errors)
        wls_write_styled(writer, WLS_RED, "failed: ");
    else if (!wls_analysed_everything(report))
        wls_write_styled(writer, WLS_YELLOW, "incomplete: ");
    else
        wls_write_styled(writer, WLS_GREEN, "passed: ");
    write_count(writer, "", summary->errors, "error");
    write_count(writer, " and ", summary->warnings, "warning");
    write_count(writer, " in ", summary->functions, "function");
    write_count(writer, " (", summary->instructions, "instruction");
    write_count(writer, ", ", summary->files, "file");
    wls_writef(writer, ")");
    if (summary->not_analysed)
        wls_writef(writer, "; %" PRIu64 " not analysed", summary->not_analysed);
    if (summary->unproved)
        wls_writef(writer, "; %" PRIu64 " unproved (--strict lists them)", summary->unproved);
    if (summary->unreachable)
        write_count(writer, "; ", summary->unreachable, "unreachable instruction");
    if (summary->silenced)
        wls_writef(writer, "; %" PRIu64 " silenced", summary->silenced);
    wls_writef(writer, "\n");
}

void wls_write_report_text(wls_writer *writer, const wls_report *report)
{
    write_states(writer, report);
    const wls_record *records = report->records.items;
    bool *shown = WLS_NEW_ARRAY(writer->scratch, bool, report->records.count);
    for (uint32_t i = 0; i < report->records.count && !writer->failed; i++)
        if (!shown[i])
            write_finding(writer, &records[i], records + report->records.count, &shown[i]);
    wls_write_gaps_text(writer, report);
    write_summary(writer, report);
}
