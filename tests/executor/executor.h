/* A second opinion on waits, which shares no logic with the analysis.
 *
 * The executor runs a function along concrete paths. Every operation in flight sits in an explicit
 * queue and stays there for as long as the hardware may keep it. A fault is an instruction that
 * needs an operation which is still queued. The executor never repairs one: it reports them all.
 * It knows nothing of hazards or of LDS addresses. */
#ifndef TESTS_EXECUTOR_EXECUTOR_H
#define TESTS_EXECUTOR_EXECUTOR_H

#include "ir/function.h"

typedef enum fault_kind {
    FAULT_READ,   /* of a result that may not have arrived */
    FAULT_WRITE,  /* of a register that a late result would overwrite */
    FAULT_SOURCE, /* a write of a register that an earlier instruction has yet to read */
    FAULT_ENTRY,  /* a use of a register before the caller's operations are done */
    FAULT_DRAIN,  /* a return, an old barrier or the like, which needs an empty counter */
} fault_kind;

typedef struct fault {
    fault_kind kind;
    uint32_t producer; /* instruction; WLS_NONE for the caller */
    uint32_t consumer;
    wls_counter_id counter;
} fault;

/* Each distinct fault once. */
typedef WLS_LIST(fault) fault_list;

typedef WLS_LIST(uint32_t) instruction_list;

/* All zeros gives the lenient rules, by which `check` reports errors. */
typedef struct executor_rules {
    wls_setting flat_is_global; /* unspecified: only where there are no global_* instructions */
    /* NULL, or for each instruction a wait that is taken to stand just before it. */
    const wls_wait *added_waits;
    /* For execute_all_paths(), and both may be NULL. It looks only for the faults of `producers`,
     * and lists at each wait instruction the producers whose search it changes. */
    const instruction_list *producers;
    instruction_list *waited_for;
} executor_rules;

/* The faults on every path through the graph, whether it can run or not. Exact, loops included. */
fault_list execute_all_paths(wls_arena *arena, const wls_function *function, executor_rules rules);

typedef enum branch_choice {
    /* By a coin. The Nth conditional branch goes the same way in any program with that seed. */
    BRANCH_AT_RANDOM,
    /* By computing scalar values from seeded arguments and memory, so the path can really run.
     * The walk stops at a branch on a value that the executor cannot compute. */
    BRANCH_BY_VALUES,
} branch_choice;

/* Called as each instruction issues, before its own wait or events. `bounds[counter]` is the most
 * that the counter can hold there, which is its capacity if nothing is known. */
typedef void observer(void *data, const wls_function *function, uint32_t instruction,
                      const uint8_t *bounds);

typedef struct walk {
    branch_choice choice;
    uint64_t seed;
    uint32_t branch_limit; /* stop at the branch or jump after this many; 0 means 200 */
    observer *observe;     /* may be NULL */
    void *data;
} walk;

/* The faults on one path. */
fault_list execute_path(wls_arena *arena, const wls_function *function, executor_rules rules,
                        walk path);

/* False for plain ALU work, direct branches, nops and waits: no other wave can tell when they ran.
 */
bool is_observable(const wls_operation *operation);

/* "line 9 reads the result of line 4 (vmcnt)", a line for each fault. */
const char *describe_faults(wls_arena *arena, const wls_function *function, fault_list faults);

#endif
