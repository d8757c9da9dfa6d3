/* Runs a whole workgroup with real values, and watches LDS for races. It shares no logic with the
 * analyses, so it can judge them.
 *
 * Each wave runs until it blocks at a barrier. Results arrive at issue, so a missing wait does not
 * change a value; but an LDS access counts as in flight until a wait of its own wave proves it
 * done, and two accesses race unless that and a barrier order them. Memory that nothing has written
 * holds a function of its address and the seed. */
#ifndef TESTS_EXECUTOR_WORKGROUP_H
#define TESTS_EXECUTOR_WORKGROUP_H

#include "ir/function.h"

enum {
    MOST_GROUP_WAVES = 32
};

/* A 32-bit word that is set before the run. */
typedef struct preset_word {
    uint64_t place; /* a scalar register's number, or an address in global memory */
    uint32_t value;
} preset_word;

/* All zeros is one full wave. SGPRs that are not preset hold seeded values. */
typedef struct group_launch {
    uint32_t size[3];   /* work-items; 0 counts as 1, and in x as one wave */
    uint32_t lds_bytes; /* accesses past it read 0 or are dropped; 0: there is no end */
    uint64_t seed;
    uint32_t step_limit; /* instructions for each wave; 0 means 100,000 */
    /* What scalar loads find is mostly small counts and powers of two, so that loops end and
     * comparisons go both ways. What vector loads find is random, unless this is set. */
    bool modest_vector_data;
    bool records_effects;
    WLS_LIST(preset_word) registers, memory;
} group_launch;

typedef enum group_effect_kind {
    GROUP_STORE,
    GROUP_ATOMIC,
    GROUP_MESSAGE, /* exports, GDS, cache operations and calls too: `data[0]` is a hash of inputs */
    GROUP_BARRIER, /* `data[0]` is a hash of the opcode and the barrier */
} group_effect_kind;

typedef enum address_space {
    SPACE_GLOBAL,
    SPACE_LDS,
    SPACE_PRIVATE,
} address_space;

/* Something that another wave could see. Stores and atomics give one for each lane and address. */
typedef struct group_effect {
    uint64_t address;
    uint32_t data[4]; /* of an atomic: its operands */
    uint32_t opcode;  /* a hash of an atomic's operation; 0 for the rest */
    uint32_t instruction;
    uint8_t kind, space, wave, lane, size;
} group_effect;

/* Two accesses of one byte, not both reads nor both atomics, which nothing orders. The waves are
 * equal where a transfer and another access of one wave overlap in time. */
typedef struct observed_race {
    uint32_t first, second; /* instructions, as they happened to run */
    uint32_t byte;
    uint8_t first_wave, second_wave;
    /* In some instance the order could change a value, and a read's result is used. */
    bool harmful;
} observed_race;

typedef enum group_ending {
    GROUP_FINISHED,
    GROUP_OUT_OF_STEPS,
    GROUP_DEADLOCKED,
    GROUP_LOST, /* at a jump or branch that the executor cannot follow */
} group_ending;

/* To ask whether two given accesses ever collide at one byte. */
typedef struct race_witness {
    uint32_t first, second, byte;
    uint8_t first_wave, second_wave;
} race_witness;

typedef struct group_run {
    group_ending ending;
    unsigned wave_count;
    WLS_LIST(group_effect) effects;     /* each wave's are in the order of issue */
    WLS_LIST(observed_race) races;      /* one for each pair of instructions */
    uint32_t signals[MOST_GROUP_WAVES]; /* arrivals at the workgroup's barrier */
    uint32_t first_overrun;             /* the first instruction to pass `lds_bytes`, or WLS_NONE */
    uint64_t *reached;                  /* a bit for each instruction that some wave ran */
    uint32_t *witnessed;                /* for each witness given, how often it was met */
} group_run;

group_run run_workgroup(wls_arena *arena, const wls_function *function, const group_launch *launch);
/* The same, and counts the times that each witness races, in either order. */
group_run run_with_witnesses(wls_arena *arena, const wls_function *function,
                             const group_launch *launch, const race_witness *witnesses,
                             uint32_t witness_count);

/* The race between two instructions, in either order, or NULL. */
const observed_race *find_observed_race(const group_run *run, uint32_t one, uint32_t other);

/* A launch that fits the kernel's descriptor, metadata and options: its size (256 work-items if
 * nothing says), its entry SGPRs, and for each pointer argument memory of its own. */
group_launch seeded_launch(wls_arena *arena, const wls_function *function, uint64_t seed);

#endif
