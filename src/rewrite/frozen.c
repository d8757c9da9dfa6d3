#include "rewrite/frozen.h"

void wls_start_frozen_lines(wls_arena *arena, const wls_module_map *map, wls_frozen_lines *frozen)
{
    frozen->slot_count = wls_slot_of(map->outline.line_count + 1, WLS_BEFORE);
    frozen->obstacles = WLS_NEW_ARRAY(arena, uint8_t, frozen->slot_count);
    for (uint32_t slot = 0; slot < frozen->slot_count; slot++)
        if (map->is_unbounded || (map->outline.facts[slot / 2] & WLS_LINE_IS_COUNTED))
            frozen->obstacles[slot] = WLS_FIXED_DISTANCE;
}

void wls_freeze_lines(wls_frozen_lines *frozen, const wls_line_spans *spans, wls_obstacle why,
                      wls_arena *scratch)
{
    /* +1 where a span starts and -1 where it ends, to stay linear. */
    int32_t *steps = WLS_NEW_ARRAY(scratch, int32_t, (size_t)frozen->slot_count + 1), depth = 0;
    for (uint32_t i = 0; i < spans->count; i++) {
        steps[WLS_MIN(spans->items[i].first, frozen->slot_count)]++;
        steps[WLS_MIN(spans->items[i].end, frozen->slot_count)]--;
    }
    for (uint32_t slot = 0; slot < frozen->slot_count; slot++) {
        depth += steps[slot];
        if (depth && !frozen->obstacles[slot])
            frozen->obstacles[slot] = (uint8_t)why;
    }
}
