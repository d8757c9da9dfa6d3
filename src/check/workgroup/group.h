/* A function as a workgroup runs it: the launch, each wave's paths, and along them only the *steps*
 * that bear on LDS, which are accesses, waits and barriers. All of this folder works on it. */
#ifndef WLS_CHECK_WORKGROUP_GROUP_H
#define WLS_CHECK_WORKGROUP_GROUP_H

#include "analysis/events.h"
#include "check/workgroup/byte_sets.h"
#include "ir/finding.h"
#include "ir/launch.h"

/* What a quick look at the instructions shows. */
typedef struct wls_lds_census {
    uint32_t accesses;
    unsigned uses;    /* of them all, as wls_lds_use_of() gives */
    bool counts_flat; /* flat accesses may reach LDS */
    bool has_barrier, has_split_barrier;
} wls_lds_census;

wls_lds_census wls_take_lds_census(const wls_pass *pass);

typedef enum wls_group_step_kind {
    WLS_STEP_ACCESS,
    WLS_STEP_WAIT,
    WLS_STEP_EVENTS, /* other work raises a counter, so that older accesses age */
    WLS_STEP_SIGNAL, /* s_barrier is a signal and then an await */
    WLS_STEP_AWAIT,
    WLS_STEP_JOIN, /* chooses the named barrier that later awaits are for */
    WLS_STEP_INIT,
    /* Code that may order waves in a way that is not modelled: a call, or a flag in LDS. */
    WLS_STEP_HANDSHAKE,
} wls_group_step_kind;

typedef struct wls_group_step {
    uint32_t instruction;
    uint8_t kind;
    uint8_t counter, order; /* of an access or events, as in wls_event */
    uint8_t count;          /* of events */
    uint32_t first_probe;
    uint32_t access; /* how many accesses its block has before it */
    const wls_wait *wait;
} wls_group_step;

typedef struct wls_group_steps {
    const wls_group_step *items;
    uint32_t count, access_count;
} wls_group_steps;

/* One access in one copy of its block, where it has one footprint. */
typedef struct wls_site {
    wls_byte_set bytes;
    uint8_t use, counter, order;
    bool may_be_skipped;
    wls_registers result; /* of a plain read */
    uint32_t instruction, block;
    uint32_t birth; /* of the symbols in its address; 0 unless a loop gives them new values */
    const wls_group_step *step;
    wls_lds_footprint footprint;
} wls_site;

/* Barriers are numbered from 1 if they are named. */
enum {
    WLS_GROUP_BARRIER = 0,
    WLS_MOST_NAMED_BARRIERS = 16,
    WLS_CLUSTER_BARRIER,
    WLS_OTHER_BARRIER,   /* none, or the trap handler's */
    WLS_UNKNOWN_BARRIER, /* M0 names it, and is not known */
};

typedef struct wls_group {
    const wls_pass *pass;
    const wls_function *function;
    wls_analyses *analyses;
    wls_arena *arena;
    wls_lds_census census;
    const wls_wait *const *given; /* see wls_check_workgroup() */

    wls_workgroup launch;
    bool is_launched;     /* it is a kernel, and not a fragment or a function that others call */
    bool is_whole_kernel; /* so is code with no descriptor that runs to an s_endpgm */
    /* Work-item ids are numbers. Otherwise they are symbols, and one wave stands for all. */
    bool has_shape;
    uint32_t waves;      /* a bit for each */
    uint32_t sure_waves; /* those that every launch has */

    uint8_t capacities[WLS_COUNTER_COUNT];

    bool is_followed; /* the rest is set */
    wls_lane_graph graph;
    wls_byte_sets sets;
    const wls_group_steps *steps; /* for each block of the pass's graph */
    wls_site *sites;
    uint32_t site_count;
    bool has_changing_symbols;  /* some site has a `birth` */
    const uint32_t *first_site; /* for each block of the lane graph */
    const uint32_t *waves_at;   /* for each instruction that starts or ends a block or is a step */
    const wls_probe *probes;
    uint32_t probe_count;

    /* Waves that go the same way wherever their number decides it. */
    uint32_t classes[WLS_MOST_WAVES];
    unsigned class_count;
} wls_group;

/* Sets what does not depend on the lanes. */
void wls_start_group(wls_group *group, const wls_pass *pass, const wls_lds_census *census);
/* Fills in the rest, or returns false if that is past the budget. `sources` has a bit for each
 * instruction whose other operands are wanted too, or is NULL. */
bool wls_follow_group(wls_group *group, const uint64_t *sources);

static inline const wls_group_steps *wls_steps_in(const wls_group *group, uint32_t block)
{
    return &group->steps[group->graph.blocks[block].original];
}

static inline unsigned wls_first_wave(uint32_t waves)
{
    return (unsigned)__builtin_ctz(waves);
}

/* Whether a term or a symbol of that birth may get a new value on each trip of a loop. */
bool wls_is_born_in_loop(const wls_group *group, uint32_t birth);

/* What a probed register holds at an instruction of a block of the lane graph, or NULL. */
const wls_lane_value *wls_reading_at(const wls_group *group, uint32_t block, uint32_t instruction,
                                     unsigned number);

typedef struct wls_barrier_name {
    unsigned number;
    unsigned members; /* that the instruction sets; 0 if it does not */
} wls_barrier_name;

/* The barrier that a step names in one wave. Any named one is 1 to an await. */
wls_barrier_name wls_barrier_of(const wls_group *group, uint32_t block, const wls_group_step *step,
                                unsigned wave);

/* Whether waves of a class that are in its block can leave by this edge of the lane graph. */
bool wls_may_follow(const wls_group *group, const wls_edge *edge, uint32_t waves);

#endif
