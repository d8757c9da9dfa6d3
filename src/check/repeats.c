#include "check/repeats.h"

#include <stdlib.h>

/* One wait cures all that an instruction lacks, by whichever rule each path shows it. */
static bool is_missing_wait(const wls_finding *finding)
{
    return finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR &&
           finding->cure.kind == WLS_CURE_WAIT;
}

static int compare_causes(const wls_finding *a, const wls_finding *b)
{
    if (a->consumer != b->consumer)
        return WLS_ORDER(a->consumer, b->consumer);
    if (is_missing_wait(a) || is_missing_wait(b))
        return is_missing_wait(b) - is_missing_wait(a);
    /* An access may race past two barriers, each of which lacks a wait. */
    int order = strcmp(a->rule->name, b->rule->name);
    return order ? order : WLS_ORDER(a->barrier, b->barrier);
}

static unsigned strictness(const wls_cure *cure)
{
    if (cure->kind != WLS_CURE_WAIT)
        return cure->kind == WLS_CURE_OPERAND ? ~cure->count : cure->count;
    unsigned total = 0;
    for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        if (wls_waits_for(&cure->wait, counter))
            total += UINT8_MAX - cure->wait.count[counter];
    return total;
}

/* Among repeats, the one that explains the cure best comes first. */
static int compare_findings(const void *left, const void *right)
{
    const wls_finding *a = left, *b = right;
    int order = compare_causes(a, b);
    order = order ? order : WLS_ORDER(b->severity, a->severity);
    order = order ? order : WLS_ORDER(strictness(&b->cure), strictness(&a->cure));
    order = order ? order : WLS_ORDER(a->paths_merged, b->paths_merged);
    order = order ? order : WLS_ORDER(a->path_length, b->path_length);
    return order ? order : WLS_ORDER(a->consumer_block, b->consumer_block);
}

void wls_drop_repeats(wls_findings *findings)
{
    wls_finding *all = findings->list.items;
    if (findings->list.count == 0)
        return;
    qsort(all, findings->list.count, sizeof *all, compare_findings);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < findings->list.count; i++) {
        wls_finding *last = &all[kept - 1];
        if (compare_causes(last, &all[i]) != 0)
            all[kept++] = all[i];
        else if (last->cure.kind == WLS_CURE_WAIT && all[i].cure.kind == WLS_CURE_WAIT)
            wls_wait_combine(&last->cure.wait, &all[i].cure.wait);
    }
    findings->list.count = kept;
}
