/* Lays the graphs of two versions over each other.
 *
 * A segment is straight-line code: it starts where paths meet or just after a fork, and runs to the
 * next such place. It may be empty, and may span blocks, so where the code is laid out and which
 * plain jumps connect it make no difference. The versions must have the same graph of segments. */
#ifndef WLS_COMPARE_SEGMENTS_H
#define WLS_COMPARE_SEGMENTS_H

#include "compare/compare.h"

typedef struct wls_segment_code {
    const uint32_t *instructions; /* in the order in which they run */
    uint32_t count;
    uint32_t first_block; /* that it starts at, or leads to if it is empty; or WLS_NONE */
    bool is_inverted;     /* the first way out is taken if the branch's flag is zero */
} wls_segment_code;

typedef enum wls_segment_end {
    WLS_ENDS_AT_MERGE,
    WLS_ENDS_AT_BRANCH, /* a conditional one */
    WLS_ENDS_AT_JUMP,   /* with several destinations; or at a kernel's two entries */
    WLS_ENDS_FUNCTION,  /* with its last instruction */
    WLS_ENDS_CODE,      /* control runs off the end */
} wls_segment_end;

typedef struct wls_segment {
    wls_segment_code code[WLS_VERSIONS];
    wls_segment_end end;
    uint32_t dominator; /* the immediate one; segment 0 is its own */
} wls_segment;

typedef struct wls_pairing {
    const wls_cfg *versions[WLS_VERSIONS];
    wls_cfg graph; /* its blocks are the segments, and have no instructions of their own */
    wls_segment *segments;
    const uint32_t *segment_of[WLS_VERSIONS]; /* each block; WLS_NONE if it is unreachable */
} wls_pairing;

/* False if the graphs do not match; `difference` then says where. */
bool wls_pair_graphs(const wls_cfg *const versions[WLS_VERSIONS],
                     const wls_compare_options *options, wls_arena *arena, wls_pairing *pairing,
                     wls_difference *difference);

static inline uint32_t wls_rank_of(const wls_pairing *pairing, uint32_t segment)
{
    return pairing->graph.blocks[segment].rank;
}

static inline bool wls_closes_loop(const wls_pairing *pairing, const wls_edge *edge)
{
    return wls_rank_of(pairing, edge->to) <= wls_rank_of(pairing, edge->from);
}

/* WLS_NONE if it is empty. */
static inline uint32_t wls_last_in(const wls_segment_code *code)
{
    return code->count ? code->instructions[code->count - 1] : WLS_NONE;
}

#endif
