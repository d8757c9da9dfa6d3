#include "check/waits/timeline.h"

bool wls_merge_records(wls_pending_event *into, const wls_pending_event *other)
{
    wls_pending_event merged = *into;
    bool younger = wls_is_younger(other, into);
    if (younger)
        merged = *other;
    merged.wary_age = WLS_MIN(into->wary_age, other->wary_age);
    merged.flags = into->flags | other->flags;
    if (merged.doubt == WLS_DOUBT_NONE)
        merged.doubt = into->doubt | other->doubt;
    bool changed = younger || merged.wary_age != into->wary_age || merged.flags != into->flags;
    for (size_t i = 0; i < WLS_COUNT_OF(merged.followers); i++) {
        merged.followers[i] = WLS_MIN(into->followers[i], other->followers[i]);
        changed |= merged.followers[i] != into->followers[i];
    }
    *into = merged;
    return changed;
}

/* How many records have this key or a lower one. */
static uint32_t place_after(const wls_timeline *timeline, uint64_t key)
{
    uint32_t low = 0, high = timeline->count;
    /* Registers are mostly loaded in rising order. */
    if (high == 0 || wls_record_key(&timeline->items[high - 1]) <= key)
        return high;
    for (high--; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (wls_record_key(&timeline->items[middle]) > key)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void wls_add_record(wls_arena *arena, wls_timeline *timeline, const wls_pending_event *record)
{
    uint64_t key = wls_record_key(record);
    uint32_t place = place_after(timeline, key);
    if (place > 0 && wls_record_key(&timeline->items[place - 1]) == key) {
        wls_pending_event merged = *record; /* so that it wins a tie, being the later */
        wls_merge_records(&merged, &timeline->items[place - 1]);
        timeline->items[place - 1] = merged;
        return;
    }
    WLS_PUSH(arena, timeline, *record);
    memmove(&timeline->items[place + 1], &timeline->items[place],
            (timeline->count - 1 - place) * sizeof(wls_pending_event));
    timeline->items[place] = *record;
}
