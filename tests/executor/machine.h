/* One wave: what it has in flight, and what each instruction does to that. */
#ifndef TESTS_EXECUTOR_MACHINE_H
#define TESTS_EXECUTOR_MACHINE_H

#include "base/map.h"
#include "executor/events.h"

typedef struct queued_event {
    uint32_t producer; /* instruction; WLS_NONE for whatever the caller left */
    uint32_t serial;   /* the same for all events of one issue, and rising */
    /* The queues of source locks that the operation has passed through once this event completes.
     */
    uint32_t passed;
    uint8_t counter, queue;
    bool released; /* holds nothing any more, but still takes up its place in the queue */
} queued_event;

/* Settings that instructions change. */
typedef struct wave_mode {
    bool expert;
    uint8_t indexed; /* s_set_gpr_idx_on: bits for src0, src1, src2 and dst */
} wave_mode;

typedef struct machine {
    const wls_function *function;
    executor_rules rules;
    hardware chip;
    wls_arena *arena;

    WLS_LIST(queued_event) pending; /* oldest first */
    wave_mode mode;
    uint32_t next_serial;
    uint8_t bounds[WLS_COUNTER_COUNT];

    /* To follow one operation: only serials below `watched_end` give faults, and later events are
     * kept only in `kept_queues`. */
    uint32_t watched_end, kept_queues;

    fault_list faults;
    wls_map faults_seen;
} machine;

/* Has nothing in flight, and watches everything. */
machine new_machine(wls_arena *arena, const wls_function *function, executor_rules rules);
/* Puts in flight what a caller may have left. */
void enter_from_caller(machine *wave);
void issue(machine *wave, uint32_t index);
/* Call after issue() when control does not fall through. */
void take_branch(machine *wave);

wave_mode mode_after(const wls_target *target, wave_mode mode, const wls_operation *operation);

typedef struct successors {
    bool falls_through;
    const wls_jump *jumps; /* may point at `only` */
    uint32_t jump_count;
    wls_jump only;
} successors;

/* A jump may lead to one past the last instruction, which ends the path. */
void find_successors(const wls_function *function, uint32_t index, successors *found);

#endif
