#include "report/record.h"

#include "base/printable.h"
#include "check/inline_cures.h"
#include "check/rules.h"
#include "check/suppression.h"

#include <strings.h>

const char *wls_quote_role_name(wls_quote_role role)
{
    static const char *const names[WLS_QUOTE_COUNT] = {"producer", "wait", "barrier", "consumer"};
    return names[role];
}

static const waitless_place *place_or_null(const wls_quote *quote)
{
    return quote ? &quote->place : NULL;
}

static const waitless_step *copy_path(wls_quoter *quoter, const wls_finding *finding)
{
    const waitless_step *first = NULL;
    for (uint32_t i = finding->step_count; i-- > 0;) {
        const wls_step *step = &finding->steps[i];
        waitless_step copy = {.branch = wls_place_of(quoter, step->branch),
                              .taken = step->taken,
                              .condition = wls_printable_or_null(quoter->keep, step->condition),
                              .next = first};
        first = WLS_COPY(quoter->keep, waitless_step, &copy, 1);
    }
    return first;
}

static const waitless_waves *copy_waves(wls_arena *arena, const wls_collision *collision)
{
    waitless_waves waves = {collision->first_wave, collision->second_wave, collision->byte};
    return collision->known ? WLS_COPY(arena, waitless_waves, &waves, 1) : NULL;
}

static const wls_byte_ranges *copy_touched(wls_arena *arena, const wls_collision *collision)
{
    wls_byte_ranges *both = WLS_COPY(arena, wls_byte_ranges, collision->touched, 2);
    for (wls_byte_ranges *ranges = both; ranges < both + 2; ranges++)
        if (ranges->count)
            ranges->items = WLS_COPY(arena, wls_byte_range, ranges->items, ranges->count);
    return both;
}

static const char *exposure_name(const waitless_finding *finding)
{
    double cover = wls_cover_of(finding);
    return cover < 0.5 ? "immediate" : cover < 1 ? "likely" : "latent";
}

/* "insert `s_nop 1` before it" */
static const char *describe_cure(wls_quoter *quoter, const waitless_finding *finding,
                                 const wls_cure *cure)
{
    wls_builder help = {.arena = quoter->lines.arena};
    if (cure->kind == WLS_CURE_OPERAND)
        return wls_format(help.arena, "give it `%s`", finding->needs);
    wls_text rest = wls_text_of(finding->needs);
    for (wls_text line; wls_next_line(&rest, &line);) {
        const char *separator = rest.size ? ", " : " and ";
        wls_appendf(&help, "%s`%.*s`", help.size ? separator : "insert ", WLS_SHOW(line));
    }
    if (cure->elsewhere)
        wls_appendf(&help, " before the `%s` at %s", finding->needs_before->instruction,
                    wls_place_name(help.arena, quoter->lines.function, cure->place));
    else
        wls_appendf(&help, cure->after ? " after it" : " before it");
    return wls_built(&help);
}

/* An object that has the lines of a source, and that source is not assembly. */
static bool is_compiled(const waitless_place *place)
{
    if (!place || place->line || !place->source)
        return false;
    const char *suffix = strrchr(place->source->file, '.');
    return !suffix || (strcasecmp(suffix, ".s") != 0 && strcasecmp(suffix, ".asm") != 0);
}

static const char *describe_cure_in_source(wls_quoter *quoter, const wls_finding *finding,
                                           const waitless_finding *copy)
{
    wls_arena *arena = quoter->lines.arena;
    const char *help = describe_cure(quoter, copy, &finding->cure);
    const char *in_source = is_compiled(copy->consumer)
                                ? wls_word_compiled_cure(arena, quoter->lines.function, finding)
                                : NULL;
    return in_source ? wls_format(arena, "%s. %s", help, in_source) : help;
}

static void add_cure(wls_quoter *quoter, const wls_finding *finding, waitless_finding *copy)
{
    const wls_cure *cure = &finding->cure;
    copy->needs = wls_cure_text(quoter->keep, &quoter->lines.function->target, cure);
    copy->needs_before = cure->elsewhere ? wls_place_of(quoter, cure->place) : NULL;
    const char *help = finding->help;
    if (!help && copy->needs)
        help = describe_cure_in_source(quoter, finding, copy);
    copy->help = wls_printable_or_null(quoter->keep, help);
}

/* Someone who has tried to silence this finding needs to hear why it is still there. */
static const char *note_of(wls_quoter *quoter, const wls_finding *finding)
{
    const char *mistake = wls_find_mistyped_comment(&quoter->lines, finding->consumer);
    if (mistake && finding->note)
        return wls_format(quoter->lines.arena, "%s; %s", finding->note, mistake);
    return mistake ? mistake : finding->note;
}

/* One in a callee keeps the call's index, since that is its place in this function. */
static const wls_quote *quote_producer(wls_quoter *quoter, const wls_finding *finding)
{
    if (!finding->callee)
        return wls_quote_of(quoter, finding->producer, finding->registers, true,
                            finding->producer_note);
    wls_quoter inner = *quoter;
    inner.lines.function = finding->callee;
    wls_quote quote = *wls_quote_of(&inner, finding->producer_in_callee, finding->registers, true,
                                    finding->producer_note);
    quote.index = finding->producer;
    return WLS_COPY(quoter->keep, wls_quote, &quote, 1);
}

wls_reported_finding wls_make_record(wls_quoter *quoter, const wls_subject *subject,
                                     const wls_finding *finding)
{
    wls_arena *keep = quoter->keep;
    wls_registers shared = finding->registers, none = {0};
    wls_reported_finding record = {.subject = subject, .rule = finding->rule};
    const wls_quote **quotes = record.quotes;
    quotes[WLS_QUOTE_PRODUCER] = quote_producer(quoter, finding);
    quotes[WLS_QUOTE_WAIT] = wls_quote_of(quoter, finding->wait, none, false, finding->wait_note);
    quotes[WLS_QUOTE_BARRIER] =
        wls_quote_of(quoter, finding->barrier, none, false, finding->barrier_note);
    quotes[WLS_QUOTE_CONSUMER] =
        wls_quote_of(quoter, finding->consumer, shared, false, finding->consumer_note);
    record.finding = (waitless_finding){
        .rule = finding->rule->name,
        .kind = wls_kind_name(finding->rule->kind),
        .is_hazard = finding->rule->kind == WLS_KIND_HAZARD,
        .is_error = finding->severity == WLS_ERROR,
        .function = subject->name,
        .demangled = subject->demangled,
        .target = subject->target,
        .part = subject->part,
        .message = wls_printable_or_null(keep, finding->message),
        .note = wls_printable_or_null(keep, note_of(quoter, finding)),
        .registers = shared.count ? wls_registers_name(keep, shared) : NULL,
        .producer = place_or_null(quotes[WLS_QUOTE_PRODUCER]),
        .wait = place_or_null(quotes[WLS_QUOTE_WAIT]),
        .barrier = place_or_null(quotes[WLS_QUOTE_BARRIER]),
        .consumer = place_or_null(quotes[WLS_QUOTE_CONSUMER]),
        .least_clocks = finding->exposure.least_clocks,
        .usual_latency = finding->exposure.usual_latency,
        .waves = copy_waves(keep, &finding->waves),
        .path = copy_path(quoter, finding),
        .paths_merged = finding->paths_merged,
    };
    if (finding->waves.known)
        record.touched = copy_touched(keep, &finding->waves);
    if (finding->exposure.known)
        record.finding.exposure = exposure_name(&record.finding);
    add_cure(quoter, finding, &record.finding);
    return record;
}
