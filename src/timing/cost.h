/* What one instruction costs under a model, in terms that hold no knowledge of any target.
 *
 * An instruction *issues* when its wave lets go of it, and *starts* when its unit takes it. The
 * two differ only where the unit has a queue. */
#ifndef WLS_TIMING_COST_H
#define WLS_TIMING_COST_H

#include "isa/operation.h"
#include "timing/model.h"

/* Some instructions delay a whole kind of later ones in their wave, dependent or not. Each
 * instruction has to pass one gate, and can close others for a while. */
typedef enum wls_gate {
    WLS_GATE_NONE,
    WLS_GATE_SCALAR,
    WLS_GATE_M0, /* scalar instructions that write M0 */
    WLS_GATE_VECTOR,
    WLS_GATE_EXCLUSIVE, /* vector instructions that cannot run beside the matrix unit */
    WLS_GATE_MEMORY,    /* LDS and vector memory */
    WLS_GATE_BRANCH,
    WLS_GATE_COUNT,
} wls_gate;

typedef struct wls_use {
    uint32_t clocks; /* 0: the unit must be free, but is not held */
    uint8_t unit;    /* wls_unit */
} wls_use;

typedef struct wls_closure {
    uint32_t clocks; /* from this instruction's start, or from a memory access's issue */
    uint8_t gate;    /* wls_gate */
} wls_closure;

/* Whether other workgroups use the same data at about the same time, so that it is in L2. */
typedef enum wls_reuse {
    WLS_STREAMED,
    WLS_MAYBE_REUSED,
    WLS_REUSED,
    WLS_RESIDENT, /* by every workgroup, or by the wave itself: it never has to be fetched */
    WLS_REUSE_COUNT,
} wls_reuse;

/* What a vector memory access asks of the memory path. */
typedef struct wls_traffic {
    uint16_t bytes;      /* of the whole wave; 0 for any other instruction */
    uint16_t lines;      /* of the cache that it touches; 0 if nothing is known of them */
    uint8_t dwords_sent; /* by each lane: its address, and any data */
    uint8_t reuse;       /* wls_reuse */
    bool is_store;
    bool is_scattered; /* over more lines than its bytes need */
} wls_traffic;

/* Stores go no further than L2. */
static inline bool wls_ends_in_l2(const wls_traffic *traffic)
{
    return traffic->is_store || traffic->reuse == WLS_RESIDENT;
}

typedef struct wls_cost {
    uint32_t issue;       /* until the wave can issue again: its use of WLS_UNIT_ISSUE */
    uint32_t taken_issue; /* the same, if it is a branch that is taken */
    uint32_t latency;     /* from its start to its result, or to the end of a memory access */
    wls_use uses[2];      /* it issues to the first, and starts when all are free */
    wls_closure gaps[4];
    wls_traffic traffic;
    uint32_t bank_clocks; /* what conflicts between banks, of registers or of LDS, add */
    /* An LDS access's clocks in the banks over its least; 0 if its addresses are not known. */
    float bank_conflict;
    uint8_t use_count, gap_count;
    uint8_t kind; /* wls_class */
    uint8_t unit; /* the wls_unit that its time is charged to; WLS_UNIT_ISSUE for waits and nops */
    uint8_t gate; /* wls_gate */
} wls_cost;

void wls_cost_of(const wls_model *model, const wls_target *target, const wls_operation *operation,
                 wls_cost *cost);

/* Notes that a vector memory access finds its data in L2. */
void wls_make_resident(const wls_model *model, wls_cost *cost);

/* How much sooner (or, if negative, later) than its latency an operand can use the result of an
 * instruction that is charged to `unit`. */
typedef struct wls_advance {
    int32_t clocks;
    uint8_t unit;
} wls_advance;

wls_advance wls_read_advance(const wls_model *model, const wls_cost *reader,
                             const wls_operation *operation, const wls_operand *operand);

static inline bool wls_is_memory_unit(unsigned unit)
{
    return unit >= WLS_UNIT_LDS && unit <= WLS_UNIT_EXPORT;
}

#endif
