/* Ages follow the rule of docs/waits.md: a wait for N proves an event done if N younger ones of its
 * ordered class have issued, and so does a counter that they have filled. */
#include "check/workgroup/open_accesses.h"

enum {
    TELLING_FLAGS = WLS_OPEN_STALE | WLS_OPEN_OWN_BLOCK
};

uint32_t wls_age_of_open(const wls_wave_state *wave, const wls_open_access *access)
{
    const wls_site *site = &wave->group->sites[access->site];
    if (access->flags & WLS_OPEN_DONE)
        return WLS_NONE;
    if (!wls_is_ordered(site->order))
        return 0;
    uint32_t age = (uint32_t)(wave->issued[site->order] - access->issued);
    return age < wave->group->capacities[site->counter] ? age : WLS_NONE;
}

void wls_wait_for_open(wls_wave_state *wave, const wls_wait *wait, unsigned flags)
{
    for (uint32_t i = 0; i < wave->open->count; i++) {
        wls_open_access *access = &wave->open->items[i];
        if ((access->flags & (flags | WLS_OPEN_DONE)) != flags)
            continue;
        wls_counter_id counter = wave->group->sites[access->site].counter;
        if (wls_waits_for(wait, counter) && wls_age_of_open(wave, access) >= wait->count[counter])
            access->flags |= WLS_OPEN_DONE;
    }
}

void wls_finish_turn(wls_wave_state *wave)
{
    for (uint32_t i = 0; i < wave->open->count; i++) {
        wls_open_access *access = &wave->open->items[i];
        uint32_t age = wls_age_of_open(wave, access);
        access->issued = age == WLS_NONE ? -UINT8_MAX : -(int32_t)age;
        access->flags |= age == WLS_NONE ? WLS_OPEN_DONE : 0;
    }
    memset(wave->issued, 0, sizeof wave->issued);
}

void wls_signal_open(wls_wave_state *wave, uint32_t instruction, unsigned barrier)
{
    for (uint32_t i = 0; i < wave->open->count; i++) {
        wls_open_access *access = &wave->open->items[i];
        uint32_t age = wls_age_of_open(wave, access);
        if (age == WLS_NONE) {
            access->signalled |= 1u << barrier;
        } else {
            access->signal = instruction;
            access->signal_number = (uint8_t)barrier;
            access->age_at_signal = (uint8_t)age;
        }
    }
}

static bool stays_open(wls_open_access *access, unsigned barrier)
{
    if (access->signal != WLS_NONE && access->signal_number == barrier) {
        access->barrier = access->signal;
        access->age_at_barrier = access->age_at_signal;
        access->signal = WLS_NONE;
        access->flags &= (uint8_t)~WLS_OPEN_EXCUSED;
    }
    return !(access->signalled >> barrier & 1);
}

void wls_close_accesses(wls_open_accesses *open, unsigned barrier)
{
    WLS_KEEP_OPEN(open, access, stays_open(access, barrier));
}

void wls_count_trip(wls_open_accesses *open)
{
    for (uint32_t i = 0; i < open->count; i++) {
        uint8_t *trips = &open->items[i].trips_since;
        /* Once the count is in doubt its size is of no use, and the search settles the sooner. */
        *trips = (uint8_t)(wls_trips_are_exact(*trips) ? *trips << 1 : WLS_MANY_TRIPS);
    }
}

void wls_copy_open(wls_arena *arena, wls_open_accesses *into, const wls_open_accesses *from)
{
    if (into->capacity < from->count) {
        into->capacity = WLS_MAX(from->count, 2 * into->capacity);
        into->items = WLS_NEW_RAW(arena, wls_open_access, into->capacity);
    }
    into->count = from->count;
    if (from->count)
        memcpy(into->items, from->items, from->count * sizeof *from->items);
}

static bool are_alike(const wls_open_access *a, const wls_open_access *b)
{
    return a->barrier == b->barrier && a->signal == b->signal &&
           !((a->flags ^ b->flags) & TELLING_FLAGS);
}

/* Makes `into` stand for both, and says whether that changed it. */
static bool merge(wls_open_access *into, const wls_open_access *other)
{
    wls_open_access old = *into;
    into->signalled &= other->signalled;
    into->issued = WLS_MAX(old.issued, other->issued);
    into->age_at_barrier = WLS_MIN(old.age_at_barrier, other->age_at_barrier);
    into->age_at_signal = WLS_MIN(old.age_at_signal, other->age_at_signal);
    into->result |= other->result;
    into->flags &= other->flags;
    into->trips_since |= other->trips_since;
    bool changed = into->signalled != old.signalled || into->issued != old.issued ||
                   into->age_at_barrier != old.age_at_barrier ||
                   into->age_at_signal != old.age_at_signal || into->result != old.result ||
                   into->flags != old.flags || into->trips_since != old.trips_since;
    if (changed)
        into->came_by = other->came_by;
    return changed;
}

static void add_to_index(wls_arena *arena, wls_open_index *index, uint32_t site)
{
    WLS_PUSH(arena, &index->earlier, index->last_of_site[site]);
    index->last_of_site[site] = index->earlier.count;
}

bool wls_join_open(wls_arena *arena, wls_open_index *index, wls_open_accesses *into,
                   const wls_open_accesses *from)
{
    if (into->capacity == 0)
        *into =
            (wls_open_accesses){WLS_NEW_RAW(arena, wls_open_access, from->count), 0, from->count};
    index->earlier.count = 0;
    for (uint32_t i = 0; i < into->count; i++)
        add_to_index(arena, index, into->items[i].site);
    bool changed = false;
    for (uint32_t i = 0; i < from->count; i++) {
        const wls_open_access *access = &from->items[i];
        uint32_t found = index->last_of_site[access->site];
        while (found && !are_alike(&into->items[found - 1], access))
            found = index->earlier.items[found - 1];
        changed |= !found || merge(&into->items[found - 1], access);
        if (!found) {
            WLS_PUSH(arena, into, *access);
            add_to_index(arena, index, access->site);
        }
    }
    for (uint32_t i = 0; i < into->count; i++)
        index->last_of_site[into->items[i].site] = 0;
    return changed;
}
