#include "executor/lds_watch.h"

/* An access to some bytes of a word. */
typedef struct touch {
    lds_access *access;
    uint8_t bytes;   /* a bit for each */
    uint8_t changed; /* those that a write gave a new value */
    uint8_t values[4];
} touch;

typedef WLS_LIST(touch) touch_list;

/* A race that could change a value if `read` turns out to be used. */
typedef struct open_race {
    uint32_t race;
    const lds_access *read;
} open_race;

struct lds_watch {
    touch_list *words;
    wls_map pairs;
    WLS_LIST(open_race) open;
};

void start_watching(running_group *group)
{
    group->watch = WLS_NEW(group->arena, struct lds_watch);
    group->run.witnessed = WLS_NEW_ARRAY(group->arena, uint32_t, group->witness_count);
}

static bool is_before(const lds_access *access, const running_wave *wave)
{
    if (access->wave == wave->number)
        return access->done_at != WLS_NONE;
    return access->done_at < wave->clock.signals[access->wave];
}

static bool is_before_all(const running_group *group, const lds_access *access)
{
    for (unsigned i = 0; i < group->run.wave_count; i++)
        if (!group->waves[i].ended && !is_before(access, &group->waves[i]))
            return false;
    return true;
}

static bool conflict(const lds_access *earlier, const lds_access *later)
{
    if ((!earlier->writes && !later->writes) || (earlier->is_atomic && later->is_atomic))
        return false;
    /* A wave's ds_ instructions run in order, and so do its transfers. */
    return earlier->wave != later->wave || earlier->is_transfer != later->is_transfer;
}

/* Whether the reader had itself written the value that the racing write gives. */
static bool has_own_copy(const touch_list *word, const lds_access *read, unsigned byte,
                         uint8_t value)
{
    for (uint32_t i = word->count; i-- > 0;) {
        const touch *own = &word->items[i];
        if (own->access->wave == read->wave && own->access->writes && (own->bytes >> byte & 1))
            return own->values[byte] == value &&
                   (!own->access->is_transfer || own->access->done_at != WLS_NONE);
    }
    return false;
}

static bool order_matters(const touch_list *word, const touch *earlier, const touch *later,
                          unsigned byte)
{
    if (earlier->access->is_atomic || later->access->is_atomic)
        return true;
    if (later->access->writes)
        return earlier->values[byte] != later->values[byte];
    return (earlier->changed >> byte & 1) &&
           !has_own_copy(word, later->access, byte, earlier->values[byte]);
}

static bool is_witness(const race_witness *witness, const lds_access *first,
                       const lds_access *second)
{
    return witness->first == first->instruction && witness->first_wave == first->wave &&
           witness->second == second->instruction && witness->second_wave == second->wave;
}

static uint32_t race_between(running_group *group, const lds_access *first,
                             const lds_access *second, uint32_t byte)
{
    uint32_t pair[2] = {WLS_MIN(first->instruction, second->instruction),
                        WLS_MAX(first->instruction, second->instruction)};
    uint32_t race = wls_map_get(&group->watch->pairs, (wls_text){(char *)pair, sizeof pair});
    if (race != WLS_NONE)
        return race;
    wls_text key = {(char *)WLS_COPY(group->arena, uint32_t, pair, 2), sizeof pair};
    race = *wls_map_at(group->arena, &group->watch->pairs, key) = group->run.races.count;
    WLS_PUSH(group->arena, &group->run.races,
             (observed_race){first->instruction, second->instruction, byte, first->wave,
                             second->wave, false});
    return race;
}

static void note_race(running_group *group, uint32_t address, const touch *earlier,
                      const touch *later)
{
    struct lds_watch *watch = group->watch;
    const lds_access *first = earlier->access, *second = later->access;
    unsigned shared = earlier->bytes & later->bytes;
    for (uint32_t i = 0; i < group->witness_count; i++) {
        const race_witness *witness = &group->witnesses[i];
        if (witness->byte / 4 == address / 4 && (shared >> witness->byte % 4 & 1))
            group->run.witnessed[i] +=
                is_witness(witness, first, second) || is_witness(witness, second, first);
    }
    uint32_t race = race_between(group, first, second, address + (unsigned)__builtin_ctz(shared));
    bool matters = false;
    for (unsigned byte = 0; byte < 4; byte++)
        matters |=
            (shared >> byte & 1) && order_matters(&watch->words[address / 4], earlier, later, byte);
    const lds_access *read = !first->writes ? first : !second->writes ? second : NULL;
    const open_race *last = watch->open.count ? &watch->open.items[watch->open.count - 1] : NULL;
    if (matters && (!read || read->is_used))
        group->run.races.items[race].harmful = true;
    else if (matters && (!last || last->race != race || last->read != read))
        WLS_PUSH(group->arena, &watch->open, (open_race){race, read});
}

/* Whether any race with the older touch is also one with the newer. */
static bool stands_for(const touch *newer, const touch *older)
{
    return newer->access->instruction == older->access->instruction &&
           newer->access->wave == older->access->wave && !(older->bytes & ~newer->bytes) &&
           (newer->access == older->access || !older->access->is_used);
}

static void watch_word(running_group *group, uint32_t address, touch now)
{
    touch_list *word = &group->watch->words[address / 4];
    const running_wave *wave = &group->waves[now.access->wave];
    for (uint32_t i = 0; i < word->count; i++) {
        const touch *earlier = &word->items[i];
        if ((earlier->bytes & now.bytes) && conflict(earlier->access, now.access) &&
            !is_before(earlier->access, wave))
            note_race(group, address, earlier, &now);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < word->count; i++) {
        if (stands_for(&now, &word->items[i]))
            now.changed |= word->items[i].changed;
        else if (!is_before_all(group, word->items[i].access))
            word->items[kept++] = word->items[i];
    }
    /* A loop with no barrier would pile them up. The oldest are the ones to lose. */
    enum {
        MOST_TOUCHES = 256
    };
    word->count = WLS_MIN(kept, MOST_TOUCHES);
    if (kept > MOST_TOUCHES)
        memmove(word->items, word->items + kept - MOST_TOUCHES, MOST_TOUCHES * sizeof(touch));
    WLS_PUSH(group->arena, word, now);
}

void watch_lds(running_group *group, lds_access *access, uint32_t address, unsigned size,
               const uint8_t *data)
{
    if (!group->watch->words)
        group->watch->words = WLS_NEW_ARRAY(group->arena, touch_list, LDS_SIZE / 4);
    for (uint32_t at = address; at < address + size;) {
        touch now = {.access = access};
        uint32_t word = at & ~3u;
        for (; at < address + size && at < word + 4; at++) {
            now.bytes |= (uint8_t)(1 << at % 4);
            now.values[at % 4] = access->writes ? data[at - address] : group->lds[at];
            now.changed |= (uint8_t)((now.values[at % 4] != group->lds[at]) << at % 4);
        }
        watch_word(group, word, now);
    }
}

void finish_watching(running_group *group)
{
    for (uint32_t i = 0; i < group->watch->open.count; i++) {
        const open_race *open = &group->watch->open.items[i];
        group->run.races.items[open->race].harmful |= open->read->is_used;
    }
}

const observed_race *find_observed_race(const group_run *run, uint32_t one, uint32_t other)
{
    for (uint32_t i = 0; i < run->races.count; i++) {
        const observed_race *race = &run->races.items[i];
        if ((race->first == one && race->second == other) ||
            (race->first == other && race->second == one))
            return race;
    }
    return NULL;
}
