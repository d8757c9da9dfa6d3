/* A lane whose mask is not known is taken to run for some input, as a branch that is not known is
 * taken to go both ways. Two such lanes need not run for the same input, so they collide only in a
 * scenario (or, within one wave, under one mask), and only if no mask is there to pick a single
 * wave. A mask that is unknown only because its arithmetic is not modelled proves nothing. */
#include "check/workgroup/judge.h"

#include "check/workgroup/strides.h"

static bool is_one_wave(const wls_encounter *e)
{
    return e->own == NULL;
}

static bool shares_base(const wls_group *group, const wls_encounter *e, const wls_site *first)
{
    uint32_t base = first->bytes.base;
    if (base != e->site->bytes.base || (base && (e->open->flags & WLS_OPEN_STALE)))
        return false;
    /* Waves that run a barrier apart may be on different trips of a loop. */
    return !base || is_one_wave(e) ||
           (group->graph.values->symbols.items[base].is_group_uniform &&
            (e->is_aligned || !first->birth));
}

/* The waves of the second access that one wave of the first meets. */
static uint32_t partners(const wls_group *group, const wls_encounter *e, const uint32_t *meeting,
                         unsigned wave)
{
    uint32_t itself = UINT32_C(1) << wave;
    return meeting[wave] & e->waves[1] & (wls_pairs_wave_with_itself(group, e) ? itself : ~itself);
}

/* Finds the pair that the smallest group has. */
static bool find_waves(const wls_group *group, const wls_encounter *e, const uint32_t *meeting,
                       unsigned found[2])
{
    unsigned least = WLS_MOST_WAVES;
    for (uint32_t left = e->waves[0]; left && wls_first_wave(left) < least; left &= left - 1) {
        unsigned wave = wls_first_wave(left);
        uint32_t others = partners(group, e, meeting, wave);
        if (others && WLS_MAX(wave, wls_first_wave(others)) < least) {
            found[0] = wave;
            found[1] = wls_first_wave(others);
            least = WLS_MAX(found[0], found[1]);
        }
    }
    return least < WLS_MOST_WAVES;
}

static bool has_same_mask(const wls_site *a, const wls_site *b)
{
    return memcmp(a->footprint.exec, b->footprint.exec, sizeof a->footprint.exec) == 0;
}

static bool meets_itself(wls_group *group, const wls_site *site)
{
    if (!(site->use & WLS_WRITES_LDS) || (site->use & WLS_LDS_ATOMIC))
        return false;
    const wls_meeting *meeting = wls_meeting_of(&group->sets, &site->bytes, &site->bytes, true);
    for (unsigned wave = 0; wave < group->graph.values->waves; wave++)
        if (meeting->waves[WLS_MAY_MEET][wave] & ~(UINT32_C(1) << wave))
            return true;
    return false;
}

/* Whether lanes touch the bytes that they themselves transfer. Then any symbol that the two share
 * drops out, even one that differs from lane to lane. */
static bool lanes_meet_themselves(const wls_group *group, const wls_site *a, const wls_site *b,
                                  unsigned wave)
{
    const wls_lane_values *values = group->graph.values;
    const wls_lds_footprint *first = &a->footprint, *second = &b->footprint;
    if (first->address.base != second->address.base ||
        first->address.spread != second->address.spread || first->is_anywhere ||
        second->is_anywhere || first->is_tile || second->is_tile)
        return false;
    wls_lane_set firsts = wls_lanes_of_mask(values, first->exec, wave);
    wls_lane_set seconds = wls_lanes_of_mask(values, second->exec, wave);
    uint64_t lanes = has_same_mask(a, b)
                         ? firsts.possible
                         : (firsts.sure & seconds.possible) | (firsts.possible & seconds.sure);
    for (; lanes; lanes &= lanes - 1) {
        unsigned item = wave * values->lanes + (unsigned)__builtin_ctzll(lanes);
        int64_t apart = (int32_t)(wls_lane_number(values, second->address, item) -
                                  wls_lane_number(values, first->address, item));
        const int64_t distances[] = {apart, apart + second->second, apart - first->second};
        for (unsigned i = 0; i < WLS_COUNT_OF(distances); i++)
            if (distances[i] < first->sure_bytes && -distances[i] < second->sure_bytes)
                return true;
    }
    return false;
}

static bool is_unused(wls_judge *judge, const wls_encounter *e, const wls_site *first)
{
    if (first->use == WLS_READS_LDS)
        return e->open_block == WLS_NONE
                   ? e->open->result != WLS_RESULT_USED
                   : !wls_may_be_used(&judge->results, first, e->open_block,
                                      e->open->flags & WLS_OPEN_OWN_BLOCK, e->open->result);
    return e->site->use == WLS_READS_LDS &&
           !wls_may_be_used(&judge->results, e->site, e->site->block, true,
                            wls_new_result(judge->group, e->site));
}

/* A wide read may bring more than is wanted, and then only the rest can race. */
static bool meets_only_unused_parts(wls_judge *judge, const wls_encounter *e, const wls_site *first,
                                    bool same_base)
{
    wls_group *group = judge->group;
    const wls_site *read = first->use == WLS_READS_LDS ? first : e->site;
    if (read->use != WLS_READS_LDS || wls_new_result(group, read) == WLS_RESULT_USED)
        return false;
    for (unsigned nth = 0; nth < read->result.count; nth++) {
        wls_lds_footprint part;
        if (!wls_part_of_read(wls_operation_at(group->function, read->instruction),
                              &read->footprint, nth, &part))
            return false;
        if (!wls_may_be_used(&judge->results, read, read->block, true,
                             (wls_result_state)(1u << nth)))
            continue;
        wls_byte_set bytes = wls_place_footprint(&group->sets, &part);
        const wls_meeting *meeting =
            wls_meeting_of(&group->sets, read == first ? &bytes : &first->bytes,
                           read == first ? &e->site->bytes : &bytes, same_base);
        if (find_waves(group, e, meeting->waves[WLS_MAY_MEET], (unsigned[2]){0}))
            return false;
    }
    return true;
}

static bool are_apart_by_stride(wls_group *group, const wls_encounter *e, const wls_site *first)
{
    uint32_t meeting[WLS_MOST_WAVES];
    return wls_meet_modulo_stride(group, first, e->site, meeting) &&
           !find_waves(group, e, meeting, (unsigned[2]){0});
}

static bool is_plain_write(const wls_site *site)
{
    return (site->use & (WLS_WRITES_LDS | WLS_LDS_ATOMIC)) == WLS_WRITES_LDS;
}

static bool is_exact(const wls_site *site)
{
    return !site->footprint.address.spread && !site->footprint.is_anywhere;
}

/* Whether the open access was on the same trip of its loops as one of the other wave. */
static bool is_same_trip(const wls_encounter *e, unsigned trips_since)
{
    return e->is_aligned && e->open->trips_since == trips_since && wls_trips_are_exact(trips_since);
}

static wls_likeness compare_own_copy(wls_judge *judge, const wls_encounter *e,
                                     const wls_site *write, const unsigned waves[2])
{
    wls_group *group = judge->group;
    wls_likeness best = WLS_OTHER_VALUES;
    for (uint32_t i = e->own->count; best != WLS_SAME_VALUES && i-- > 0;) {
        const wls_site *own = &group->sites[e->own->items[i].site];
        if (!is_plain_write(own) || !is_exact(own) || own->bytes.base != write->bytes.base ||
            (e->own->items[i].flags & WLS_OPEN_STALE) ||
            !wls_may_touch(&write->bytes, &own->bytes, true))
            continue;
        const wls_meeting *meeting = wls_meeting_of(&group->sets, &write->bytes, &own->bytes, true);
        if (!(meeting->waves[WLS_MAY_MEET][waves[0]] >> waves[1] & 1))
            continue;
        wls_likeness likeness =
            wls_stores_it_too(&judge->values, (const wls_site *[]){write, own}, waves,
                              is_same_trip(e, e->own->items[i].trips_since));
        best = WLS_MIN(best, likeness);
    }
    return best;
}

/* A read is harmless if every reader has itself written what the other wave's write gives. */
static wls_judgement_kind judge_read(wls_judge *judge, const wls_encounter *e,
                                     const wls_site *write, const uint32_t *meeting)
{
    /* The reader's open accesses are those of any path, and it may have gone by another. */
    wls_likeness worst = e->open->flags & WLS_OPEN_UNPARTED ? WLS_SAME_VALUES : WLS_UNKNOWN_VALUES;
    for (uint32_t firsts = e->waves[0]; firsts; firsts &= firsts - 1) {
        unsigned wave = wls_first_wave(firsts);
        for (uint32_t left = partners(judge->group, e, meeting, wave); left; left &= left - 1) {
            wls_likeness likeness =
                compare_own_copy(judge, e, write, (unsigned[]){wave, wls_first_wave(left)});
            if (likeness == WLS_OTHER_VALUES)
                return WLS_COLLIDES;
            worst = WLS_MAX(worst, likeness);
        }
    }
    return worst == WLS_SAME_VALUES ? WLS_HARMLESS : WLS_UNDECIDED;
}

/* Two writes. Those that may be meant to store the same need a proof that they do not. */
static wls_judgement_kind judge_writes(wls_judge *judge, const wls_encounter *e,
                                       const wls_site *first)
{
    const wls_site *second = e->site;
    if ((first->use ^ second->use) & WLS_LDS_TRANSFER)
        return WLS_COLLIDES;
    wls_likeness likeness = wls_compare_stored(&judge->values, (const wls_site *[]){first, second},
                                               e->waves, is_same_trip(e, WLS_THIS_TRIP));
    bool are_twins = wls_lane_values_equal(first->footprint.address, second->footprint.address) &&
                     e->open->barrier == WLS_NONE;
    if (likeness == WLS_SAME_VALUES)
        return WLS_HARMLESS;
    if (are_twins && first->instruction == second->instruction)
        return likeness == WLS_OTHER_VALUES ? WLS_COLLIDES_WITH_ITSELF : WLS_UNDECIDED;
    bool in_own_code = !(judge->group->waves_at[first->instruction] & e->waves[1]);
    return are_twins && in_own_code && (first->use & WLS_LDS_TRANSFER) ? WLS_UNDECIDED
                                                                       : WLS_COLLIDES;
}

static bool meet_in_a_scenario(wls_judge *judge, const wls_encounter *e, const wls_site *first,
                               wls_judgement *judgement)
{
    wls_group *group = judge->group;
    wls_byte_set a, b;
    for (unsigned scenario = 0; scenario < WLS_SCENARIO_COUNT; scenario++) {
        if (!wls_bytes_in_scenario(&judge->scenarios, scenario, first, &a) ||
            !wls_bytes_in_scenario(&judge->scenarios, scenario, e->site, &b))
            return false;
        if (!find_waves(group, e, wls_meeting_of(&group->sets, &a, &b, true)->waves[WLS_MEET],
                        judgement->waves))
            continue;
        judgement->has_byte = true;
        judgement->byte = wls_meeting_byte(&group->sets, &a, &b, WLS_MEET, judgement->waves[0],
                                           judgement->waves[1]);
        return true;
    }
    return false;
}

static bool has_computed_mask(const wls_group *group, const wls_site *site)
{
    return wls_has_computed_symbol(group->graph.values, site->footprint.exec[0]) ||
           wls_has_computed_symbol(group->graph.values, site->footprint.exec[1]);
}

static bool is_sure(wls_judge *judge, const wls_encounter *e, const wls_site *first,
                    const wls_meeting *meeting, wls_judgement *judgement)
{
    wls_group *group = judge->group;
    const wls_site *second = e->site;
    judgement->certainty = WLS_MEET;
    if (!find_waves(group, e, meeting->waves[WLS_MEET], judgement->waves)) {
        judgement->certainty = WLS_MEET_IF_BOTH;
        if (!find_waves(group, e, meeting->waves[WLS_MEET_IF_BOTH], judgement->waves))
            return false;
        if (wls_pairs_wave_with_itself(group, e) ? !has_same_mask(first, second)
                                                 : !meet_in_a_scenario(judge, e, first, judgement))
            return false;
    }
    if (is_one_wave(e))
        return true;
    if (has_computed_mask(group, first) || has_computed_mask(group, second))
        return false;
    bool may_pick_one = judgement->certainty != WLS_MEET || e->is_guarded ||
                        first->may_be_skipped || second->may_be_skipped;
    return group->has_shape &&
           !(may_pick_one && (meets_itself(group, first) || meets_itself(group, second)));
}

/* The group may be smaller than its limit, so only the first wave to get here is sure to exist. */
static bool is_sure_in_one_wave(wls_judge *judge, const wls_encounter *e, const wls_site *first,
                                const wls_meeting *meeting, wls_judgement *judgement)
{
    const wls_group *group = judge->group;
    unsigned earliest = wls_first_wave(group->waves_at[e->site->instruction]);
    if (is_sure(judge, e, first, meeting, judgement) &&
        ((group->sure_waves >> judgement->waves[0] & 1) || judgement->waves[0] == earliest))
        return true;
    return (e->waves[0] >> earliest & 1) && !(e->open->flags & WLS_OPEN_STALE) &&
           lanes_meet_themselves(group, first, e->site, earliest);
}

wls_judgement wls_judge_encounter(wls_judge *judge, const wls_encounter *e)
{
    wls_group *group = judge->group;
    const wls_site *first = &group->sites[e->open->site], *second = e->site;
    wls_judgement judgement = {.kind = WLS_HARMLESS, .certainty = WLS_MAY_MEET};
    bool same_base = shares_base(group, e, first);
    if (!wls_may_touch(&first->bytes, &second->bytes, same_base))
        return judgement;
    const wls_meeting *meeting =
        wls_meeting_of(&group->sets, &first->bytes, &second->bytes, same_base);
    if (!find_waves(group, e, meeting->waves[WLS_MAY_MEET], judgement.waves) ||
        is_unused(judge, e, first))
        return judgement;

    bool is_doubtful = e->is_doubtful || (e->open->flags & WLS_OPEN_DOUBTFUL);
    judgement.kind = WLS_COLLIDES;
    if (is_one_wave(e)) {
        is_doubtful = is_doubtful || !is_sure_in_one_wave(judge, e, first, meeting, &judgement);
    } else {
        bool has_values = group->has_shape && same_base && is_plain_write(first) && is_exact(first);
        if (has_values && is_plain_write(second) && is_exact(second))
            judgement.kind = judge_writes(judge, e, first);
        else if (has_values && !(second->use & WLS_WRITES_LDS))
            judgement.kind = judge_read(judge, e, first, meeting->waves[WLS_MAY_MEET]);
        is_doubtful = is_doubtful || judgement.kind == WLS_HARMLESS ||
                      !is_sure(judge, e, first, meeting, &judgement);
    }
    if (judgement.kind != WLS_HARMLESS && is_doubtful)
        judgement.kind = are_apart_by_stride(group, e, first) ? WLS_HARMLESS : WLS_UNDECIDED;
    else if (judgement.kind == WLS_COLLIDES && meets_only_unused_parts(judge, e, first, same_base))
        judgement.kind = WLS_HARMLESS;
    return judgement;
}
