/* A hash map from runs of bytes to 32-bit values. Keys are not copied and must outlive it. */
#ifndef WLS_BASE_MAP_H
#define WLS_BASE_MAP_H

#include "base/text.h"

/* All zeros is an empty map. */
typedef struct wls_map {
    struct wls_map_slot *slots;
    uint32_t count, capacity;
} wls_map;

/* The key's value, or WLS_NONE. */
uint32_t wls_map_get(const wls_map *map, wls_text key);
/* Where the key's value is kept, until the next call. A new key is added with WLS_NONE. */
uint32_t *wls_map_at(wls_arena *arena, wls_map *map, wls_text key);
/* The same for a key that will not last: a new one is copied, and `key` then points to the copy. */
uint32_t *wls_map_add(wls_arena *arena, wls_map *map, wls_text *key);

#endif
