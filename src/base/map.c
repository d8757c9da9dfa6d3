#include "base/map.h"

#include "base/hash.h"

typedef struct wls_map_slot {
    wls_text key;
    uint32_t hash; /* 0 in a free slot */
    uint32_t value;
} slot;

static inline uint32_t hash_key(wls_text key)
{
    return (uint32_t)wls_hash(key.data, key.size) | UINT32_C(1) << 31;
}

/* The key's slot, or the free one where it belongs. The map is never more than half full. */
static inline slot *find_slot(const wls_map *map, wls_text key, uint32_t hash)
{
    for (uint32_t probe = hash;; probe++) {
        slot *found = &map->slots[probe & (map->capacity - 1)];
        if (!found->hash || (found->hash == hash && wls_text_equal(found->key, key)))
            return found;
    }
}

static void grow(wls_arena *arena, wls_map *map)
{
    if (map->capacity > UINT32_MAX / 4)
        wls_out_of_memory();
    wls_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.slots = WLS_NEW_ARRAY(arena, slot, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        const slot *old = &map->slots[i];
        if (!old->hash)
            continue;
        uint32_t probe = old->hash;
        while (larger.slots[probe & (larger.capacity - 1)].hash)
            probe++;
        larger.slots[probe & (larger.capacity - 1)] = *old;
    }
    *map = larger;
}

uint32_t wls_map_get(const wls_map *map, wls_text key)
{
    if (map->count == 0)
        return WLS_NONE;
    const slot *found = find_slot(map, key, hash_key(key));
    return found->hash ? found->value : WLS_NONE;
}

static inline uint32_t *find_or_add(wls_arena *arena, wls_map *map, wls_text *key, bool copies)
{
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    uint32_t hash = hash_key(*key);
    slot *found = find_slot(map, *key, hash);
    if (!found->hash) {
        if (copies)
            key->data = wls_duplicate(arena, key->data, key->size, 1);
        *found = (slot){*key, hash, WLS_NONE};
        map->count++;
    }
    return &found->value;
}

uint32_t *wls_map_at(wls_arena *arena, wls_map *map, wls_text key)
{
    return find_or_add(arena, map, &key, false);
}

uint32_t *wls_map_add(wls_arena *arena, wls_map *map, wls_text *key)
{
    return find_or_add(arena, map, key, true);
}
