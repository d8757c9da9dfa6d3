/* What the parts of the workgroup executor share. */
#ifndef TESTS_EXECUTOR_GROUP_STATE_H
#define TESTS_EXECUTOR_GROUP_STATE_H

#include "base/map.h"
#include "executor/alu.h"
#include "executor/events.h"
#include "executor/workgroup.h"

enum {
    LDS_SIZE = 512 * 1024, /* more than any chip has */
    BARRIER_COUNT = 17,    /* the workgroup's, then the named ones */
};

/* For each wave, how many of its barrier signals are known to have happened. */
typedef struct vector_clock {
    uint32_t signals[MOST_GROUP_WAVES];
} vector_clock;

/* One run of an instruction that touches LDS. */
typedef struct lds_access {
    uint32_t instruction;
    uint32_t done_at; /* its wave's signals when a wait proved it done; WLS_NONE until then */
    uint8_t wave;
    bool writes, is_atomic, is_transfer;
    bool is_used; /* something has read what it loaded */
} lds_access;

typedef struct counted_event {
    queue_id queue;
    lds_access *access; /* or NULL */
} counted_event;

typedef struct running_wave {
    wave_registers *registers;
    uint8_t number;
    uint32_t at, steps;
    bool ended, stopped;
    vector_clock clock;
    WLS_LIST(counted_event) counters[WLS_FIRST_DEPCTR];
    WLS_LIST(uint32_t) returns;
    unsigned joined;                /* the named barrier that it waits on */
    uint32_t passed[BARRIER_COUNT]; /* completions that it has waited for */
    uint32_t arrived_for;           /* 1 + the workgroup barrier's completion that it last joined */
    lds_access *loaded[WLS_REGISTER_COUNT]; /* the LDS read whose result a register holds */
} running_wave;

typedef struct group_barrier {
    unsigned members, arrivals;
    vector_clock gathered;
    WLS_LIST(vector_clock) completions;
} group_barrier;

typedef struct running_group {
    wls_arena *arena;
    const wls_function *function;
    const group_launch *launch;
    hardware chip;
    running_wave *waves;
    group_barrier barriers[BARRIER_COUNT];
    const alu_step **steps; /* by instruction, decoded on first use */

    wls_map lines; /* of global and private memory that have been written */
    WLS_LIST(struct memory_line *) line_list;
    uint8_t *lds;

    struct lds_watch *watch;
    const race_witness *witnesses;
    uint32_t witness_count;
    group_run run;
} running_group;

#endif
