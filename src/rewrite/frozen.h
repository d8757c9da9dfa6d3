/* The lines of a file at which no bytes may come or go. */
#ifndef WLS_REWRITE_FROZEN_H
#define WLS_REWRITE_FROZEN_H

#include "analysis/entries.h"
#include "rewrite/statement.h"

/* Each line has two slots: one for its statement and what is put before it, and one for what is
 * put after it. */
static inline uint32_t wls_slot_of(uint32_t line, wls_side side)
{
    return 2 * line + (side == WLS_AFTER);
}

typedef struct wls_slot_span {
    uint32_t first, end;
} wls_slot_span;

typedef WLS_LIST(wls_slot_span) wls_line_spans;

/* What lies between the end of the statement on line `from` and the labels of that on line `to`. */
static inline wls_slot_span wls_span_between(uint32_t from, uint32_t to)
{
    uint32_t a = wls_slot_of(from, WLS_AFTER), b = wls_slot_of(to, WLS_BEFORE);
    return (wls_slot_span){WLS_MIN(a, b), WLS_MAX(a, b)};
}

typedef struct wls_frozen_lines {
    uint8_t *obstacles; /* a wls_obstacle for each slot */
    uint32_t slot_count;
} wls_frozen_lines;

/* With the lines that the map already says are counted. */
void wls_start_frozen_lines(wls_arena *arena, const wls_module_map *map, wls_frozen_lines *frozen);
/* The spans may go past the last slot. */
void wls_freeze_lines(wls_frozen_lines *frozen, const wls_line_spans *spans, wls_obstacle why,
                      wls_arena *scratch);

static inline wls_obstacle wls_frozen_at(const wls_frozen_lines *frozen, uint32_t line,
                                         wls_side side)
{
    uint32_t slot = wls_slot_of(line, side);
    return slot < frozen->slot_count ? frozen->obstacles[slot] : WLS_NO_OBSTACLE;
}

#endif
