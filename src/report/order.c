/* Puts a report in an order that does not depend on which thread added what. */
#include "report/causes.h"
#include "report/record.h"

static int compare_subjects(const wls_subject *a, const wls_subject *b)
{
    int order = a->path == b->path ? 0 : strcmp(a->path, b->path);
    order = order ? order : WLS_ORDER(a->name != NULL, b->name != NULL);
    order = order ? order : WLS_ORDER(a->module, b->module);
    return order ? order : WLS_ORDER(a->function, b->function);
}

static int compare_by_position(const void *left, const void *right)
{
    const wls_reported_finding *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    order = order ? order
                  : WLS_ORDER(a->quotes[WLS_QUOTE_CONSUMER]->index,
                              b->quotes[WLS_QUOTE_CONSUMER]->index);
    return order ? order : strcmp(a->finding.rule, b->finding.rule);
}

static int compare_by_exposure(const void *left, const void *right)
{
    const waitless_finding *a = &((const wls_reported_finding *)left)->finding;
    const waitless_finding *b = &((const wls_reported_finding *)right)->finding;
    int order = WLS_ORDER(b->is_error, a->is_error);
    order = order ? order : WLS_ORDER(wls_cover_of(a), wls_cover_of(b));
    return order ? order : compare_by_position(left, right);
}

static int compare_gaps(const void *left, const void *right)
{
    const wls_gap *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    return order ? order : strcmp(a->gap.reason, b->gap.reason);
}

static int compare_states(const void *left, const void *right)
{
    const wls_state_dump *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    return order ? order : WLS_ORDER(a->index, b->index);
}

static int compare_listed(const void *left, const void *right)
{
    return compare_subjects(((const wls_listed *)left)->subject,
                            ((const wls_listed *)right)->subject);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void wls_settle_report(wls_report *report)
{
    if (report->is_settled)
        return;
    WLS_SORT(&report->records, compare_by_position);
    wls_rank_causes(report);
    if (!report->keeps_input_order)
        WLS_SORT(&report->records, compare_by_exposure);
    wls_choose_examples(report);
    WLS_SORT(&report->gaps, compare_gaps);
    WLS_SORT(&report->states, compare_states);
    WLS_SORT(&report->listed, compare_listed);
    WLS_SORT(&report->notes.list, compare_strings);
    WLS_SORT(&report->targets.list, compare_strings);
    report->is_settled = true;
}
