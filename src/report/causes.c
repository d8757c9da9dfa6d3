#include "report/causes.h"

#include "report/record.h"

#include <ctype.h>

/* Whether a mnemonic goes on with a data type or a size, such as f32, dwordx4 or 16x16x32. */
static bool starts_with_type(const char *rest)
{
    static const char *const before_digits[] = {"", "b", "bf", "d", "f", "fp", "i", "iu", "u"};
    static const char *const words[] = {"dword", "byte",   "ubyte", "sbyte",
                                        "short", "ushort", "sshort"};
    wls_text text = wls_text_of(rest);
    for (size_t i = 0; i < WLS_COUNT_OF(before_digits); i++)
        if (wls_text_starts_with(text, before_digits[i]) &&
            isdigit((uint8_t)rest[strlen(before_digits[i])]))
            return true;
    for (size_t i = 0; i < WLS_COUNT_OF(words); i++)
        if (wls_text_starts_with(text, words[i]))
            return true;
    return false;
}

/* The mnemonic without its types and sizes: "ds_read" for ds_read_b128. */
static wls_text stem_of(const wls_function *function, uint32_t instruction)
{
    const char *name = wls_mnemonic_name(wls_operation_at(function, instruction)->mnemonic);
    const char *end = strchrnul(name, '_');
    while (*end && !starts_with_type(end + 1))
        end = strchrnul(end + 1, '_');
    return wls_text_between(name, end);
}

wls_reported_cause *wls_adopt_cause(wls_report *report, const wls_reported_cause *other)
{
    wls_arena *arena = &report->arena;
    uint32_t *index = wls_map_at(arena, &report->cause_of_key, wls_text_of(other->key));
    if (*index == WLS_NONE) {
        wls_reported_cause *cause = WLS_COPY(arena, wls_reported_cause, other, 1);
        WLS_PUSH(arena, &report->causes, cause);
        WLS_PUSH(arena, &report->known_causes, cause);
        *index = report->known_causes.count - 1;
    }
    return report->known_causes.items[*index];
}

wls_reported_cause *wls_cause_of(wls_report *report, const wls_function *function,
                                 const wls_finding *finding, wls_arena *scratch)
{
    wls_builder key = {.arena = scratch};
    wls_appendf(&key, "%s %d ", finding->rule->name, finding->severity);
    size_t shape_start = key.size;
    if (finding->producer != WLS_NONE) {
        wls_append(&key, stem_of(function, finding->producer));
        wls_append(&key, wls_text_of(", then "));
    }
    /* What a chip lacks is one opcode, types and all, and each needs its own rewrite. */
    uint16_t mnemonic = wls_operation_at(function, finding->consumer)->mnemonic;
    wls_append(&key, strcmp(finding->rule->name, "not-on-target") == 0
                         ? wls_text_of(wls_mnemonic_name(mnemonic))
                         : stem_of(function, finding->consumer));

    wls_text text = {key.data, key.size};
    uint32_t index = wls_map_get(&report->cause_of_key, text);
    if (index != WLS_NONE)
        return report->known_causes.items[index];
    const char *kept = wls_string(&report->arena, text);
    waitless_cause cause = {.rule = finding->rule->name,
                            .is_error = finding->severity == WLS_ERROR,
                            .shape = kept + shape_start};
    return wls_adopt_cause(report, &(wls_reported_cause){.cause = cause, .key = kept});
}

static int compare_causes(const void *left, const void *right)
{
    const wls_reported_cause *a = *(wls_reported_cause *const *)left;
    const wls_reported_cause *b = *(wls_reported_cause *const *)right;
    int order = WLS_ORDER(b->cause.findings != 0, a->cause.findings != 0);
    order = order ? order : WLS_ORDER(b->cause.is_error, a->cause.is_error);
    order = order ? order : WLS_ORDER(a->cover, b->cover);
    order = order ? order : WLS_ORDER(b->cause.findings, a->cause.findings);
    return order ? order : strcmp(a->key, b->key);
}

void wls_rank_causes(wls_report *report)
{
    for (uint32_t i = 0; i < report->causes.count; i++) {
        waitless_cause *cause = &report->causes.items[i]->cause;
        cause->findings = cause->files = 0;
    }
    report->cause_count = 0;
    for (uint32_t i = 0; i < report->records.count; i++) {
        const wls_reported_finding *record = &report->records.items[i];
        wls_reported_cause *group = record->cause;
        bool is_first = group->cause.findings++ == 0;
        double cover = wls_cover_of(&record->finding);
        report->cause_count += is_first;
        group->cover = is_first ? cover : WLS_MIN(group->cover, cover);
        group->cause.files += is_first || strcmp(group->last_file, record->subject->path) != 0;
        group->last_file = record->subject->path;
    }
    WLS_SORT(&report->causes, compare_causes);
    for (uint32_t i = 0; i < report->causes.count; i++)
        report->causes.items[i]->index = i;
}

void wls_choose_examples(wls_report *report)
{
    /* Backwards, so that the first of the most exposed is left standing. */
    for (uint32_t i = report->records.count; i-- > 0;) {
        wls_reported_finding *record = &report->records.items[i];
        record->finding.cause = record->cause->index;
        if (wls_cover_of(&record->finding) <= record->cause->cover)
            record->cause->cause.example = i;
    }
}
