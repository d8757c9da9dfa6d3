#include "report/finding_text.h"

#include "report/record.h"

#include <inttypes.h>

/* A longer path is shown by its two ends. */
enum {
    MOST_STEPS = 8,
    MOST_STEPS_IN_BRIEF = 2,
};

const char *wls_short_place(wls_arena *arena, const waitless_place *place)
{
    return place->line ? wls_format(arena, "%u", place->line)
                       : wls_format(arena, "0x%" PRIx64, place->address);
}

const char *wls_subject_name(wls_arena *arena, const wls_subject *subject)
{
    const char *name =
        subject->name[0] ? wls_format(arena, "`%s`", subject->demangled) : "code with no label";
    return wls_format(arena, "%s (%s)", name, subject->part ? subject->part : subject->target);
}

typedef struct finding_layout {
    wls_writer *writer;
    const wls_reported_finding *record;
    int margin;            /* the width of the line numbers */
    wls_remarks *gathered; /* if not NULL, remarks go here and not to the writer */
} finding_layout;

static finding_layout lay_out(wls_writer *writer, const wls_reported_finding *record)
{
    finding_layout page = {writer, record, 3, NULL};
    for (wls_quote_role role = 0; role < WLS_QUOTE_COUNT; role++) {
        const wls_quote *quote = record->quotes[role];
        int width = quote ? (int)strlen(wls_short_place(writer->scratch, &quote->place)) : 0;
        page.margin = WLS_MAX(page.margin, width);
    }
    return page;
}

static void write_margin(const finding_layout *page, const char *label, char rule)
{
    wls_write_styled(page->writer, WLS_BLUE, "%*s %c", page->margin + 1, label, rule);
}

static void write_quote(const finding_layout *page, const wls_quote *quote, const char *label,
                        wls_style style, char mark)
{
    wls_writer *writer = page->writer;
    const waitless_place *place = &quote->place;
    write_margin(page, label, '|');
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
                     place->note ? " " : "", place->note ? place->note : "");
    wls_writef(writer, "\n");
}

void wls_write_quote_text(wls_writer *writer, const wls_quote *quote, const char *label, int margin,
                          bool is_culprit)
{
    write_quote(&(finding_layout){.writer = writer, .margin = margin}, quote, label,
                is_culprit ? WLS_RED : WLS_BLUE, is_culprit ? '^' : '-');
}

static void write_quotes(const finding_layout *page, wls_style consumer_style)
{
    const char *file = page->record->finding.consumer->file;
    for (wls_quote_role role = 0; role < WLS_QUOTE_COUNT; role++) {
        const wls_quote *quote = page->record->quotes[role];
        if (!quote)
            continue;
        if (strcmp(quote->place.file, file) != 0) {
            file = quote->place.file;
            write_margin(page, "", ':');
            wls_writef(page->writer, " in %s\n", file);
        }
        bool is_consumer = role == WLS_QUOTE_CONSUMER;
        write_quote(page, quote, wls_short_place(page->writer->scratch, &quote->place),
                    is_consumer ? consumer_style : WLS_BLUE, is_consumer ? '^' : '-');
    }
}

static void write_remark(const finding_layout *page, const char *label, const char *text)
{
    if (page->gathered) {
        WLS_PUSH(page->writer->scratch, page->gathered, (wls_remark){label, text});
        return;
    }
    write_margin(page, "", '=');
    wls_write_styled(page->writer, WLS_BOLD, " %s:", label);
    wls_writef(page->writer, " %s\n", text);
}

void wls_write_remark(wls_writer *writer, const wls_reported_finding *record, const char *label,
                      const char *text)
{
    finding_layout page = lay_out(writer, record);
    write_remark(&page, label, text);
}

static const char *describe_step(wls_arena *arena, const waitless_step *step)
{
    return wls_format(arena, "`%s` at %s%s is %s%s%s", step->branch->instruction,
                      step->branch->line ? "line " : "", wls_short_place(arena, step->branch),
                      step->taken ? "taken" : "not taken", step->condition ? ", which needs " : "",
                      step->condition ? step->condition : "");
}

static void write_path(const finding_layout *page, unsigned most_steps)
{
    const waitless_finding *finding = &page->record->finding;
    wls_arena *arena = page->writer->scratch;
    unsigned count = 0, index = 0;
    for (const waitless_step *step = finding->path; step; step = step->next)
        count++;
    unsigned skipped = count > most_steps + 1 ? count - most_steps : 0;
    unsigned first_skipped = most_steps / 2;
    for (const waitless_step *step = finding->path; step; step = step->next, index++) {
        if (index < first_skipped || index >= first_skipped + skipped)
            write_remark(page, "path", describe_step(arena, step));
        else if (index == first_skipped)
            write_remark(page, "path", wls_format(arena, "... %u more branches ...", skipped));
    }
    if (finding->paths_merged)
        write_remark(page, "note",
                     "there were too many paths to tell apart, so this one may be unable to run");
}

/* As the margin shows it: "line 12" or "0x1a4" */
static const char *place_name(wls_arena *arena, const waitless_place *place)
{
    return wls_format(arena, "%s%s", place->line ? "line " : "", wls_short_place(arena, place));
}

static void write_source(const finding_layout *page, const waitless_place *place)
{
    wls_builder text = {.arena = page->writer->scratch};
    const waitless_source *source = place->source;
    wls_appendf(&text, "%s comes from %s%s:%u", place_name(text.arena, place),
                place->in_macro ? "the macro at " : "", source->file, source->line);
    while ((source = source->inlined_at))
        wls_appendf(&text, ", inlined at %s:%u", source->file, source->line);
    write_remark(page, "source", wls_built(&text));
}

static void write_sources(const finding_layout *page)
{
    wls_arena *arena = page->writer->scratch;
    for (wls_quote_role role = 0; role < WLS_QUOTE_COUNT; role++) {
        const wls_quote *quote = page->record->quotes[role];
        if (quote && quote->place.source)
            write_source(page, &quote->place);
    }
    const waitless_finding *finding = &page->record->finding;
    bool producer = finding->producer && finding->producer->in_inline_assembly;
    bool consumer = finding->consumer->in_inline_assembly;
    if (!producer && !consumer)
        return;
    const char *first = place_name(arena, producer ? finding->producer : finding->consumer);
    write_remark(
        page, "note",
        wls_format(arena, "%s %s inline assembly, which the compiler does not look into", first,
                   producer && consumer
                       ? wls_format(arena, "and %s are", place_name(arena, finding->consumer))
                       : "is"));
}

static const char *describe_exposure(wls_arena *arena, const waitless_finding *finding)
{
    if (finding->waves && !finding->barrier)
        return wls_format(arena, "%s; it can go wrong once one wave is %u clock%s ahead of another",
                          finding->exposure, finding->least_clocks,
                          wls_plural(finding->least_clocks));
    bool is_hidden = finding->least_clocks >= finding->usual_latency;
    return wls_format(arena, "%s; this %s %u clock%s after an operation that usually takes %u%s",
                      finding->exposure, is_hidden ? "comes at least" : "can come just",
                      finding->least_clocks, wls_plural(finding->least_clocks),
                      finding->usual_latency,
                      is_hidden ? ", so it goes wrong only when that is slow" : "");
}

static void write_remarks(const finding_layout *page, bool brief)
{
    const waitless_finding *finding = &page->record->finding;
    wls_arena *arena = page->writer->scratch;
    write_path(page, brief ? MOST_STEPS_IN_BRIEF : MOST_STEPS);
    write_sources(page);
    if (finding->waves)
        write_remark(page, "where",
                     wls_format(arena, "both reach LDS byte 0x%x", finding->waves->byte));
    if (finding->note)
        write_remark(page, "note", finding->note);
    if (finding->exposure)
        write_remark(page, "exposure", describe_exposure(arena, finding));
    if (finding->help)
        write_remark(page, "help", finding->help);
}

wls_remarks wls_remarks_on(wls_writer *writer, const wls_reported_finding *record)
{
    wls_remarks remarks = {0};
    write_remarks(&(finding_layout){writer, record, 0, &remarks}, false);
    return remarks;
}

void wls_write_finding_text(wls_writer *writer, const wls_reported_finding *record, bool brief)
{
    wls_arena *arena = writer->scratch;
    wls_arena_mark mark = wls_arena_save(arena);
    const waitless_finding *finding = &record->finding;
    wls_style style = finding->is_error ? WLS_RED : WLS_YELLOW;
    wls_write_styled(writer, WLS_BOLD, "%s:%s: ", finding->consumer->file,
                     wls_short_place(arena, finding->consumer));
    wls_write_styled(writer, style, "%s: ", finding->is_error ? "error" : "warning");
    wls_write_styled(writer, WLS_BOLD, "%s", finding->message);
    wls_writef(writer, " [%s]\n", finding->rule);

    finding_layout page = lay_out(writer, record);
    write_margin(&page, "", ':');
    wls_writef(writer, " in %s\n", wls_subject_name(arena, record->subject));
    write_quotes(&page, style);
    write_remarks(&page, brief);
    wls_arena_restore(arena, mark);
}
