#include "check/workgroup/conflicts.h"

#include "base/bits.h"
#include "isa/identity.h"

void wls_start_conflicts(wls_conflicts *conflicts, wls_group *group, const uint64_t *probed)
{
    *conflicts = (wls_conflicts){
        .judge = {group, {.group = group}, {.group = group, .probed = probed}, {.group = group}},
        .unproved = wls_new_bits(group->arena, group->function->instruction_count),
        .states = WLS_NEW(group->arena, wls_arena),
    };
    wls_free_later(group->arena, conflicts->states);
}

static unsigned last_wave(const wls_conflict *conflict)
{
    return WLS_MAX(conflict->judgement.waves[0], conflict->judgement.waves[1]);
}

static bool shows_better(const wls_group *group, const wls_conflict *conflict,
                         const wls_conflict *other)
{
    /* Where the group's size is open, the race that needs the fewest waves is the surest. */
    if (group->sure_waves != group->waves && last_wave(conflict) != last_wave(other))
        return last_wave(conflict) < last_wave(other);
    return conflict->is_in_own_code && conflict->distance < other->distance;
}

wls_conflict *wls_note_conflict(wls_conflicts *conflicts, const wls_conflict *conflict,
                                uint32_t place)
{
    const wls_group *group = conflicts->judge.group;
    uint32_t **numbers = &conflicts->by_place[conflict->rule];
    if (!*numbers)
        *numbers = WLS_NEW_ARRAY(group->arena, uint32_t, group->function->instruction_count);
    if (!(*numbers)[place]) {
        WLS_PUSH(group->arena, &conflicts->list, *conflict);
        (*numbers)[place] = conflicts->list.count;
        return &conflicts->list.items[conflicts->list.count - 1];
    }
    wls_conflict *kept = wls_conflict_at(conflicts, conflict->rule, place);
    wls_wait cure = kept->cure;
    wls_wait_combine(&cure, &conflict->cure);
    /* Of the accesses that one instruction meets, the one that sets the cure explains it best. */
    bool sets_cure = kept->second->instruction == conflict->second->instruction &&
                     !wls_same_wait(&cure, &kept->cure) && last_wave(conflict) <= last_wave(kept);
    bool replaces = conflict->is_past_guess != kept->is_past_guess
                        ? kept->is_past_guess
                        : sets_cure || shows_better(group, conflict, kept);
    if (replaces)
        *kept = *conflict;
    kept->cure = cure;
    return replaces ? kept : NULL;
}
