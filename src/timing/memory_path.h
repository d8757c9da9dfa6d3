/* The way from a SIMD to memory and back, as far as it holds accesses up.
 *
 *   wave -> queue -> address unit -> vector cache -> L2 or DRAM
 *
 * The queue holds the addresses and data of instructions that wait for the address unit. The cache
 * keeps room for each line that is on its way, so only so many can be. Beyond it, a compute unit
 * has a share of the chip's bandwidth. The share limits only the average, since other compute units
 * are idle at other times: a short burst is not slowed. The SIMDs of a compute unit are taken to
 * run the same code, so each has an equal part of the cache and of the share. */
#ifndef WLS_TIMING_MEMORY_PATH_H
#define WLS_TIMING_MEMORY_PATH_H

#include "timing/scenario.h"

/* A time, and the simulator's record that it is due to. */
typedef struct wls_instant {
    uint64_t time;
    uint32_t record;
} wls_instant;

/* Places that are taken and given back in the same order. With none, there is always room. */
typedef struct wls_fifo {
    wls_instant *freed; /* when each place is free again */
    uint32_t size, oldest;
} wls_fifo;

static inline wls_fifo wls_new_fifo(wls_arena *arena, uint32_t size)
{
    return (wls_fifo){size ? WLS_NEW_ARRAY(arena, wls_instant, size) : NULL, size, 0};
}

/* When it is no longer full. Anything may then enter, so small items cannot starve a large one. */
static inline wls_instant wls_room_in(const wls_fifo *fifo)
{
    return fifo->size ? fifo->freed[fifo->oldest] : (wls_instant){0};
}

static inline void wls_occupy(wls_fifo *fifo, uint32_t count, wls_instant until)
{
    for (count = WLS_MIN(count, fifo->size); count > 0; count--) {
        fifo->freed[fifo->oldest] = until;
        fifo->oldest = fifo->oldest + 1 == fifo->size ? 0 : fifo->oldest + 1;
    }
}

/* Loads and stores travel in opposite directions, so each have one of these. */
typedef struct wls_channel {
    wls_fifo lines;
    uint64_t booked; /* the share of bandwidth is used up until then */
} wls_channel;

typedef struct wls_memory_path {
    const wls_model *model;
    const wls_scenario *scenario;
    wls_fifo queue; /* of dwords for each lane */
    wls_channel channels[2];
} wls_memory_path;

wls_memory_path wls_new_memory_path(const wls_model *model, const wls_scenario *scenario,
                                    wls_arena *arena);

static inline wls_instant wls_room_in_cache(const wls_memory_path *path, const wls_traffic *traffic)
{
    return wls_room_in(&path->channels[traffic->is_store].lines);
}

/* Sends an access that leaves the queue at `start` and, with nothing in its way, would be done at
 * `done`. Returns when it is. */
uint64_t wls_send(wls_memory_path *path, const wls_traffic *traffic, wls_instant start,
                  uint64_t done);

/* The clocks of its SIMD's share of bandwidth that an access uses. */
uint32_t wls_transfer_clocks(const wls_model *model, const wls_scenario *scenario,
                             const wls_traffic *traffic);

#endif
