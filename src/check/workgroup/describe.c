#include "check/workgroup/describe.h"

#include "check/workgroup/allocation.h"

typedef struct reporter {
    wls_group *group;
    wls_arena *keep;
    uint32_t fitting_waves; /* WLS_NONE until asked for */
    bool is_cut_short;
} reporter;

static const char *access_name(const wls_site *site)
{
    if (site->use & WLS_LDS_TRANSFER)
        return site->use & WLS_WRITES_LDS ? "load into LDS" : "store from LDS";
    return site->use & WLS_LDS_ATOMIC ? "atomic" : site->use & WLS_WRITES_LDS ? "write" : "read";
}

static const char *verb(const wls_site *site)
{
    return site->use & WLS_LDS_ATOMIC ? "updated" : site->use & WLS_WRITES_LDS ? "written" : "read";
}

/* ---- Severity ---- */

static bool is_unproved(const wls_conflict *conflict)
{
    return conflict->rule == WLS_RACE_UNPROVED || conflict->rule == WLS_TRANSFER_UNPROVED;
}

/* Why a race at the largest size may not be one at the real size; NULL if nothing says so. */
static const char *doubt_about_size(reporter *r, unsigned waves_needed)
{
    const wls_group *group = r->group;
    if (group->launch.origin >= WLS_SIZE_REQUIRED)
        return NULL;
    if (!group->census.has_barrier)
        return "the kernel has no barrier, so it may be meant for one wave";
    if (r->fitting_waves == WLS_NONE)
        r->fitting_waves = wls_fitting_waves(r->group);
    /* With no stated maximum, the LDS is the only sign of the size. */
    if (r->fitting_waves <
        (group->launch.origin == WLS_SIZE_MAXIMUM ? group->graph.values->waves : waves_needed))
        return "the largest group would reach past the kernel's LDS";
    if (group->launch.maximum_is_default && waves_needed > 2)
        return "the file does not say how large it is";
    return NULL;
}

/* Why the path between the two may be unable to run; NULL if nothing says so. */
static const char *doubt_about_path(const reporter *r, const wls_conflict *conflict, bool is_race)
{
    if (conflict->is_past_guess)
        return "a branch after the loop tests a number that could not be worked out; if that is a "
               "remainder of the loop's count, this path may be unable to run";
    /* Code with so many ways keeps its state in flags, and few of the ways can run. */
    if (is_race && r->is_cut_short && conflict->path_length > 0)
        return "the kernel has too many paths to follow them all, and this one may be unable to "
               "run";
    return NULL;
}

/* ---- One finding for each missing barrier ---- */

static uint64_t order_of(const wls_group *group, const wls_site *site)
{
    return (uint64_t)group->pass->cfg->blocks[group->graph.blocks[site->block].original].rank
               << 32 |
           site->instruction;
}

/* Whether a barrier before the second access of `other` would part this conflict too. Different
 * classes of waves first meet a missing barrier at different places. */
static bool is_parted_by(const wls_group *group, const wls_conflict *conflict,
                         const wls_conflict *other)
{
    if (other->rule != WLS_RACE_NO_BARRIER || other->is_in_own_code || other == conflict ||
        other->phase != conflict->phase || (other->is_past_guess && !conflict->is_past_guess))
        return false;
    uint64_t first = order_of(group, conflict->first), second = order_of(group, conflict->second);
    uint64_t barrier = order_of(group, other->second);
    if (first < second)
        return first < barrier && barrier < second;
    const wls_loops *loops = wls_loops_of(group->analyses);
    uint32_t loop = loops->innermost[group->graph.blocks[other->second->block].original];
    return barrier < second && loop != WLS_NONE &&
           wls_loop_holds(loops, loop, group->graph.blocks[conflict->first->block].original);
}

static bool is_repeat(const wls_conflicts *conflicts, const wls_conflict *conflict)
{
    enum {
        MOST_COMPARED = 1024
    };
    if (conflict->rule != WLS_RACE_NO_BARRIER || conflict->is_in_own_code)
        return false;
    for (uint32_t i = 0; i < WLS_MIN(conflicts->list.count, MOST_COMPARED); i++)
        if (is_parted_by(conflicts->judge.group, conflict, &conflicts->list.items[i]))
            return true;
    return false;
}

/* ---- Words ---- */

static void describe_overlap(const reporter *r, const wls_conflict *conflict, wls_finding *finding)
{
    const char *first = access_name(conflict->first);
    const char *counter = wls_counter_name(&r->group->function->target, conflict->first->counter);
    finding->message =
        conflict->rule == WLS_TRANSFER_UNPROVED
            ? wls_format(r->keep, "this LDS access cannot be proved apart from a %s in flight",
                         first)
            : wls_format(r->keep,
                         "these LDS bytes are accessed before their %s is known to be done", first);
    finding->producer_note = wls_format(r->keep, "this %s is counted on %s", first, counter);
    if (conflict->is_only_source)
        finding->note =
            "the addresses are not known, but nothing else has put anything in LDS for it to read";
    else if (!(conflict->first->use & WLS_LDS_TRANSFER))
        finding->note = "a transfer does not queue behind the wave's own LDS instructions, and can "
                        "overtake them";
}

static const char *barrier_help(const reporter *r, const wls_conflict *conflict)
{
    const wls_target *target = &r->group->function->target;
    const char *barrier = wls_target_in(target, WLS_GFX12)
                              ? "`s_barrier_signal -1` and `s_barrier_wait -1`"
                              : "`s_barrier`";
    const char *where = conflict->is_in_own_code ? "between the two, in the code of every wave"
                                                 : "between the two, where every wave reaches it";
    if (!conflict->cure.counters)
        return wls_format(r->keep, "put %s %s, after the wait for the first", barrier, where);
    char *wait = wls_format(r->keep, "%s", wls_wait_text(r->keep, target, &conflict->cure));
    for (char *end = wait; (end = strchr(end, '\n'));)
        *end = ';';
    return wls_format(r->keep, "put `%s` and then %s %s", wait, barrier, where);
}

static void describe_race(const reporter *r, const wls_conflict *conflict, wls_finding *finding)
{
    const wls_site *first = conflict->first, *second = conflict->second;
    const wls_collision *waves = &finding->waves;
    finding->consumer_note = wls_format(r->keep, "%s by wave %u", verb(second), waves->second_wave);
    finding->producer_note = wls_format(r->keep, "%s by wave %u", verb(first), waves->first_wave);
    if (second->bytes.base)
        finding->note = "the byte is counted from the start of an array whose place is not known";
    if (conflict->rule == WLS_RACE_IN_FLIGHT) {
        finding->message = wls_format(
            r->keep,
            "this %s races with another wave's %s, which is still in flight at the barrier",
            access_name(second), access_name(first));
        finding->barrier_note = "a barrier does not wait for memory";
    } else if (conflict->rule == WLS_RACE_NO_BARRIER) {
        finding->message =
            wls_format(r->keep, "this %s races with another wave's %s, as no barrier parts them",
                       access_name(second), access_name(first));
        finding->help = barrier_help(r, conflict);
    } else {
        finding->message = "two waves write different values to the same LDS bytes here";
        finding->consumer_note = wls_format(r->keep, "written by waves %u and %u",
                                            waves->first_wave, waves->second_wave);
        finding->producer_note = NULL;
        finding->help = "give each wave its own bytes, let only one wave write, or use an atomic";
    }
}

static void describe_undecided(const reporter *r, const wls_conflict *conflict,
                               wls_finding *finding)
{
    finding->message = wls_format(r->keep, "this %s cannot be proved apart from another wave's %s",
                                  access_name(conflict->second), access_name(conflict->first));
    finding->producer_note = conflict->barrier == WLS_NONE ? "no barrier comes after this" : NULL;
    finding->barrier_note = "it may be in flight here";
    if (!r->group->has_shape)
        finding->help =
            "the addresses depend on the workgroup's shape: give it with --workgroup-size";
}

static uint32_t byte_of(wls_group *group, const wls_conflict *conflict)
{
    const wls_judgement *judgement = &conflict->judgement;
    return judgement->has_byte
               ? judgement->byte
               : wls_meeting_byte(&group->sets, &conflict->first->bytes, &conflict->second->bytes,
                                  judgement->certainty, judgement->waves[0], judgement->waves[1]);
}

static void report(reporter *r, const wls_conflict *conflict)
{
    wls_group *group = r->group;
    const wls_rule *rule = wls_group_rule_at(conflict->rule);
    bool is_undecided = is_unproved(conflict);
    bool is_race = rule->kind == WLS_KIND_RACE && !is_undecided;
    const unsigned *waves = conflict->judgement.waves;
    const char *doubt = is_race ? doubt_about_size(r, WLS_MAX(waves[0], waves[1]) + 1) : NULL;
    const char *may_not_run = is_undecided ? NULL : doubt_about_path(r, conflict, is_race);
    wls_finding *finding = wls_add_finding(
        group->pass, rule, is_undecided || doubt || may_not_run ? WLS_WARNING : WLS_ERROR,
        group->graph.blocks[conflict->second->block].original, conflict->second->instruction);
    finding->producer =
        conflict->rule == WLS_RACE_ONE_WRITE ? WLS_NONE : conflict->first->instruction;
    finding->barrier = conflict->barrier;
    if (rule->kind == WLS_KIND_WAIT || conflict->barrier != WLS_NONE)
        finding->cure = (wls_cure){.kind = WLS_CURE_WAIT,
                                   .wait = conflict->cure,
                                   .elsewhere = conflict->barrier != WLS_NONE,
                                   .place = conflict->barrier};
    if (is_race)
        finding->waves = (wls_collision){.known = true,
                                         .first_wave = waves[0],
                                         .second_wave = waves[1],
                                         .byte = byte_of(group, conflict)};
    /* Even a terse finding has its path, which tells whether it stands on another graph. */
    finding->path = WLS_COPY(r->keep, uint32_t, conflict->path, conflict->path_length);
    finding->path_length = conflict->path_length;
    if (group->pass->options->terse)
        return;
    const wls_site *sites[] = {conflict->first, conflict->second};
    for (unsigned i = 0; i < WLS_COUNT_OF(sites) && is_race; i++)
        finding->waves.touched[i] =
            wls_bytes_of_wave(&group->sets, &sites[i]->bytes, waves[i], r->keep);
    if (rule->kind == WLS_KIND_WAIT)
        describe_overlap(r, conflict, finding);
    else if (is_undecided)
        describe_undecided(r, conflict, finding);
    else
        describe_race(r, conflict, finding);
    if (may_not_run)
        finding->note = may_not_run;
    if (doubt)
        finding->note =
            wls_format(r->keep,
                       "this needs a workgroup of at least %u work-items, and %s; "
                       "give its size with --workgroup-size",
                       WLS_MAX(waves[0], waves[1]) * group->function->target.wave_size + 1, doubt);
}

void wls_report_conflicts(wls_conflicts *conflicts)
{
    wls_group *group = conflicts->judge.group;
    const wls_check_options *options = group->pass->options;
    reporter r = {group, group->pass->keep, WLS_NONE, conflicts->is_cut_short};
    for (uint32_t i = 0; i < conflicts->list.count; i++) {
        const wls_conflict *conflict = &conflicts->list.items[i];
        bool has_cure = conflict->rule == WLS_TRANSFER_UNPROVED || conflict->barrier != WLS_NONE;
        group->pass->findings->unproved += conflict->rule == WLS_TRANSFER_UNPROVED;
        if (is_unproved(conflict) ? options->strict || (options->repairing && has_cure)
                                  : !is_repeat(conflicts, conflict))
            report(&r, conflict);
    }
}
