/* Which queues an instruction joins. A queue is a run of events that complete in issue order. */
#ifndef TESTS_EXECUTOR_EVENTS_H
#define TESTS_EXECUTOR_EVENTS_H

#include "executor/executor.h"

typedef enum queue_id {
    /* An operation is finished once it has left these. */
    QUEUE_UNORDERED, /* not a queue: only a wait for zero proves anything */
    QUEUE_LOAD,
    QUEUE_SAMPLE,
    QUEUE_BVH,
    QUEUE_STORE,
    QUEUE_SCRATCH_STORE,
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_MESSAGE,
    QUEUE_REPLY,
    QUEUE_LDS_DIRECT,
    QUEUE_ASYNC_IN,
    QUEUE_ASYNC_OUT,
    QUEUE_TENSOR_IN,
    QUEUE_TENSOR_OUT,
    /* These hold the instruction's vector sources and EXEC. */
    QUEUE_GDS_SOURCES,
    QUEUE_COLOUR,
    QUEUE_DEPTH,
    QUEUE_POSITION,
    QUEUE_PRIMITIVE,
    QUEUE_DUAL_SOURCE,
    QUEUE_PARAMETER,
    /* These hold every source, in case the access has to be replayed. */
    QUEUE_VECTOR_TRANSLATION,
    QUEUE_SCALAR_TRANSLATION, /* unordered too */
    /* Expert scheduling: these hold vector sources, */
    QUEUE_LDS_SOURCES,
    QUEUE_FLAT_SOURCES,
    QUEUE_BUFFER_SOURCES,
    /* and these the VGPRs that a vector ALU instruction writes. */
    QUEUE_PLAIN_ALU,
    QUEUE_TRANSCENDENTAL,
    QUEUE_DOUBLE,
    QUEUE_MATRIX,
    QUEUE_COUNT,
    QUEUE_NONE = QUEUE_COUNT, /* marks an event that has just completed */
} queue_id;

#define QUEUE_BIT(queue) (UINT32_C(1) << (queue))
#define QUEUES_BETWEEN(first, last) ((QUEUE_BIT(last) << 1) - QUEUE_BIT(first))
#define RESULT_QUEUES QUEUES_BETWEEN(QUEUE_UNORDERED, QUEUE_TENSOR_OUT)
#define EXPORT_QUEUES QUEUES_BETWEEN(QUEUE_GDS_SOURCES, QUEUE_PARAMETER)
#define TRANSLATION_QUEUES QUEUES_BETWEEN(QUEUE_VECTOR_TRANSLATION, QUEUE_SCALAR_TRANSLATION)
#define SOURCE_QUEUES QUEUES_BETWEEN(QUEUE_LDS_SOURCES, QUEUE_BUFFER_SOURCES)
#define ALU_QUEUES QUEUES_BETWEEN(QUEUE_PLAIN_ALU, QUEUE_MATRIX)
#define UNORDERED_QUEUES (QUEUE_BIT(QUEUE_UNORDERED) | QUEUE_BIT(QUEUE_SCALAR_TRANSLATION))

/* What the rules depend on, beside the instruction. */
typedef struct hardware {
    const wls_target *target;
    bool flat_is_global;
    bool memory_ordered;
    uint8_t capacity[WLS_COUNTER_COUNT]; /* 0 for a counter that the chip lacks */
} hardware;

typedef struct raised_events {
    struct {
        wls_counter_id counter;
        queue_id queue;
    } list[4];
    unsigned count;
    uint8_t most_added[WLS_COUNTER_COUNT]; /* with the increments that only some sources claim */
} raised_events;

hardware describe_hardware(const wls_function *function, executor_rules rules);
raised_events events_of(const hardware *chip, const wls_operation *operation, bool expert_mode);
/* Whether `later` may write a register that `earlier` has yet to write, with no wait on the
 * counter. */
bool may_overwrite(const hardware *chip, wls_counter_id counter, const wls_operation *earlier,
                   const wls_operand *result, const wls_operation *later,
                   const wls_operand *written);

#endif
