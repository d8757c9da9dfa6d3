/* The lane evaluator gives each wave's paths and addresses (group.c). Waves that go the same way
 * form a class. For each pair of classes, schedule.c lays out how two such waves get through the
 * barriers together, and races.c follows the open accesses along that. */
#include "check/workgroup/check_workgroup.h"

#include "base/bits.h"
#include "check/workgroup/allocation.h"
#include "check/workgroup/barriers.h"
#include "check/workgroup/describe.h"
#include "check/workgroup/races.h"

/* Both grow with the function, so that a large one is not refused for its size alone. */
enum {
    SPARE_TURNS = 1 << 14,
    TURNS_FOR_EACH_PAIR = 1 << 10, /* of classes */
    TURNS_FOR_EACH_INSTRUCTION = 4,
    SPARE_WORK = 1 << 23, /* in open accesses looked at */
    WORK_FOR_EACH_INSTRUCTION = 1 << 12,
};

typedef struct group_check {
    wls_group group;
    wls_choices choices;
    wls_conflicts conflicts;
    bool has_transfers, has_pairs;
    bool transfers_failed, pairs_failed; /* for lack of budget */
    uint32_t turns_left;
    uint64_t work_left;
    bool has_uneven_count;
} group_check;

static bool follow(group_check *c, uint32_t first_waves, uint32_t second_waves)
{
    wls_schedule schedule;
    wls_make_schedule(&c->choices, (uint32_t[]){first_waves, second_waves}, &c->turns_left,
                      &schedule);
    if (second_waves && first_waves != second_waves && !c->has_uneven_count)
        c->has_uneven_count = wls_check_counts(&schedule);
    return !(c->group.census.uses & WLS_WRITES_LDS) ||
           wls_find_races(&schedule, &c->conflicts, &c->work_left);
}

static void follow_pairs(group_check *c)
{
    const wls_group *group = &c->group;
    for (unsigned i = 0; i < group->class_count; i++)
        for (unsigned j = i; j < group->class_count && !c->pairs_failed; j++) {
            uint32_t waves = group->classes[i];
            bool is_one_wave = group->has_shape && i == j && !(waves & (waves - 1));
            if (!is_one_wave)
                c->pairs_failed = !follow(c, waves, group->classes[j]);
        }
}

static wls_status search(group_check *c, const uint64_t *sources)
{
    wls_group *group = &c->group;
    uint32_t size = group->function->instruction_count;
    wls_start_conflicts(&c->conflicts, group, sources);
    c->transfers_failed = c->pairs_failed = !wls_follow_group(group, sources);
    if (c->pairs_failed)
        return WLS_OK;
    c->turns_left = SPARE_TURNS +
                    TURNS_FOR_EACH_PAIR * group->class_count * (group->class_count - 1) / 2 +
                    TURNS_FOR_EACH_INSTRUCTION * WLS_MIN(size, 1u << 20);
    c->work_left = SPARE_WORK + (uint64_t)WORK_FOR_EACH_INSTRUCTION * size;
    WLS_TRY(wls_find_choices(group, &c->choices));
    for (unsigned i = 0; i < group->class_count && c->has_transfers; i++)
        c->transfers_failed |= !follow(c, group->classes[i], 0);
    if (c->has_pairs)
        follow_pairs(c);
    return WLS_OK;
}

static wls_status search_with_values(group_check *c)
{
    WLS_TRY(search(c, NULL));
    if (c->conflicts.judge.values.wanted)
        WLS_TRY(search(c, c->conflicts.judge.values.wanted));
    c->conflicts.is_cut_short = c->pairs_failed;
    return WLS_OK;
}

/* The fewest waves that any of the races needs; 0 if there is none. */
static unsigned fewest_racing_waves(const wls_conflicts *conflicts)
{
    unsigned fewest = 0;
    for (uint32_t i = 0; i < conflicts->list.count; i++) {
        const wls_conflict *conflict = &conflicts->list.items[i];
        unsigned needed = WLS_MAX(conflict->judgement.waves[0], conflict->judgement.waves[1]) + 1;
        if (conflict->rule < WLS_RACE_UNPROVED && (!fewest || needed < fewest))
            fewest = needed;
    }
    return fewest;
}

/* Under a compiler's default maximum, a race is an error only if two waves show it. Code that asks
 * for its group's size may do so only in a group of two. */
static wls_status report_races(group_check *c)
{
    if (!c->group.launch.maximum_is_default || fewest_racing_waves(&c->conflicts) <= 2) {
        wls_report_conflicts(&c->conflicts);
        return WLS_OK;
    }
    group_check small = {.group = c->group,
                         .has_transfers = c->has_transfers,
                         .has_pairs = true,
                         .has_uneven_count = true};
    small.group.launch.size[0] = small.group.launch.workitems =
        2u * c->group.function->target.wave_size;
    WLS_TRY(search_with_values(&small));
    wls_report_conflicts(fewest_racing_waves(&small.conflicts) ? &small.conflicts : &c->conflicts);
    return WLS_OK;
}

static void count_unproved(const group_check *c)
{
    const wls_group *group = &c->group;
    const wls_function *function = group->function;
    wls_findings *findings = group->pass->findings;
    for (uint32_t i = 0; c->has_transfers && c->transfers_failed && i < function->instruction_count;
         i++)
        findings->unproved += wls_has(wls_operation_at(function, i), WLS_IS_LDS_DMA);
    if (!group->is_launched || (c->has_pairs && c->pairs_failed))
        return;
    findings->lds_unproved = 0;
    uint64_t *decided = findings->decided_barriers =
        wls_new_bits(group->pass->keep, function->instruction_count);
    memset(decided, 0xff, WLS_WORDS_FOR(function->instruction_count) * sizeof *decided);
    if (!c->has_pairs)
        return;
    for (size_t word = 0; word < WLS_WORDS_FOR(function->instruction_count); word++)
        findings->lds_unproved += (uint32_t)__builtin_popcountll(c->conflicts.unproved[word]);
    for (uint32_t i = 0; i < c->conflicts.writes_at_barriers.count; i++) {
        const wls_write_at_barrier *pending = &c->conflicts.writes_at_barriers.items[i];
        if (wls_has_bit(c->conflicts.unproved, pending->write))
            wls_clear_bit(decided, pending->barrier);
    }
}

bool wls_writes_lds(const wls_pass *pass)
{
    return wls_take_lds_census(pass).uses & WLS_WRITES_LDS;
}

wls_status wls_check_workgroup(const wls_pass *pass, const wls_wait *const *given)
{
    const wls_function *function = pass->cfg->function;
    wls_lds_census census = wls_take_lds_census(pass);
    bool writes = census.uses & WLS_WRITES_LDS;
    pass->findings->decided_barriers = NULL;
    pass->findings->lds_accesses = census.accesses;
    pass->findings->lds_unproved = writes || function->callable ? census.accesses : 0;
    bool is_skipped = pass->options->skips_races && !pass->options->repairing;
    bool is_kernel = !is_skipped && !function->callable &&
                     (function->descriptor.present || function->launch_options);
    bool has_transfers = writes && (census.uses & WLS_LDS_TRANSFER);
    if (!has_transfers && !(is_kernel && (census.accesses || census.has_barrier)))
        return WLS_OK;

    group_check c = {.has_transfers = has_transfers};
    wls_group *group = &c.group;
    wls_start_group(group, pass, &census);
    group->given = given;
    group->is_launched &= !is_skipped;
    c.has_pairs = group->is_launched && group->launch.workitems > function->target.wave_size &&
                  (writes || (census.has_barrier && pass->cfg->edge_count));
    /* A guess that an access lies past the LDS is not worth following the lanes for by itself. */
    bool has_lint = group->is_launched &&
                    (census.has_split_barrier || (census.accesses && group->launch.lds_is_known) ||
                     (group->launch.lds_bytes && (has_transfers || c.has_pairs)));
    if (has_transfers || c.has_pairs || has_lint) {
        WLS_TRY(search_with_values(&c));
        WLS_TRY(report_races(&c));
    }
    if (has_lint && group->is_followed) {
        wls_check_allocation(group, &c.conflicts.judge.results);
        if (census.has_split_barrier)
            wls_check_pairing(group);
    }
    count_unproved(&c);
    return WLS_OK;
}
