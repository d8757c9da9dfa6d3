/* Runs several waves along one route, on one SIMD, and records when each instruction issued and
 * what it had to wait for. */
#ifndef WLS_TIMING_SIMULATE_H
#define WLS_TIMING_SIMULATE_H

#include "timing/program.h"
#include "timing/route.h"
#include "timing/scenario.h"

/* Why time passed. */
typedef enum wls_cause {
    /* The previous instruction of the wave was still issuing. */
    WLS_CAUSE_ISSUE,
    WLS_CAUSE_NOP,    /* and it was an s_nop or s_sleep */
    WLS_CAUSE_BRANCH, /* and it was a taken branch */
    WLS_CAUSE_FETCH,  /* the next was not in the instruction cache */
    WLS_CAUSE_BARRIER,
    /* These count from the start of an earlier instruction. */
    WLS_CAUSE_REGISTER,
    WLS_CAUSE_HINT, /* s_delay_alu */
    WLS_CAUSE_WAIT,
    WLS_CAUSE_COUNTER_FULL,
    WLS_CAUSE_UNIT,     /* it was busy, or its queue was full */
    WLS_CAUSE_PIPELINE, /* a closed gate: see wls_gate */
    /* Only at the end of a run. */
    WLS_CAUSE_DRAIN,       /* the first wave's last instructions are still in their units */
    WLS_CAUSE_OTHER_WAVES, /* the first wave is done, and the others are not */
    WLS_CAUSE_BANDWIDTH,   /* only of a bottleneck: accesses use up the share of L2 or DRAM */
    WLS_CAUSE_COUNT,
} wls_cause;

static inline bool wls_counts_from_start(wls_cause cause)
{
    return cause >= WLS_CAUSE_REGISTER;
}

/* One execution of one instruction by one wave. */
typedef struct wls_execution {
    uint64_t issue, start, done;
    /* The records that decided those two times. WLS_NONE: nothing held up the issue, or the start
     * came with the issue. */
    uint32_t issue_after, start_after;
    uint32_t instruction;
    uint8_t issue_cause, start_cause; /* wls_cause */
} wls_execution;

/* A value that was not ready when its instruction could otherwise have started. */
typedef struct wls_dependency {
    uint32_t cycles;   /* by how much; 0 if there is no dependency */
    uint32_t producer; /* instruction */
    uint16_t number;   /* of the register */
    bool is_false;     /* a partial write, which needs nothing of the old value */
} wls_dependency;

/* Set the fields down to `dependencies`, and call wls_simulate(). */
typedef struct wls_run {
    const wls_program *program;
    const wls_route *route;
    uint32_t waves;
    uint32_t group; /* this many waves in a row meet at each barrier */
    bool cold;      /* the route starts a kernel, so the scalar cache is empty */
    /* Each group is replaced as it ends, as in a launch of many workgroups. The waves that are
     * reported then come after some rounds of others, and are followed by more. `waves` must be a
     * multiple of `group`. */
    bool has_turnover;
    uint64_t stagger; /* clocks from the start of one group to that of the next */
    wls_scenario scenario;
    /* Optional, and zeroed: for each access and for each instruction, the costliest dependency
     * that the first wave met. Between registers, the one that is ready last wins, then the one
     * with the oldest producer, then the lowest; operand order plays no part. */
    wls_dependency *access_dependencies, *dependencies;

    /* Wave after wave, each with one record for each stop; then the waves before and after them. A
     * second run uses the same memory. */
    wls_execution *records;
    /* Where the records start of the wave that results are about. That is the first wave; but with
     * turnover, where luck decides much of one wave's life, it is the mean of those reported. */
    uint32_t typical;
} wls_run;

void wls_simulate(wls_run *run, wls_arena *arena);

/* Clocks for which an instruction keeps its wave from issuing the next. */
static inline uint32_t wls_issue_clocks(const wls_cost *cost, const wls_stop *stop)
{
    return stop->taken ? cost->taken_issue : cost->issue;
}

static inline wls_cause wls_issue_cause(const wls_cost *cost, const wls_stop *stop)
{
    if (cost->kind == WLS_CLASS_NOP || cost->kind == WLS_CLASS_SLEEP)
        return WLS_CAUSE_NOP;
    return stop->taken ? WLS_CAUSE_BRANCH : WLS_CAUSE_ISSUE;
}

#endif
