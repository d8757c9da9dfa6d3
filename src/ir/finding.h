/* What a check reports, in terms of one function's instructions. */
#ifndef WLS_IR_FINDING_H
#define WLS_IR_FINDING_H

#include "ir/cfg.h"

typedef enum wls_finding_kind {
    WLS_KIND_WAIT,
    WLS_KIND_HAZARD,
    WLS_KIND_RACE,  /* on LDS, between waves */
    WLS_KIND_FENCE, /* on global memory */
    WLS_KIND_LINT,  /* registers, allocations, the pairing of barriers */
    WLS_KIND_COUNT,
} wls_finding_kind;

typedef enum wls_severity {
    WLS_WARNING,
    WLS_ERROR,
} wls_severity;

/* What `explain` and the rule reference say of a rule. Several table rows may share a name. */
typedef struct wls_rule {
    const char *name; /* "valu-sgpr-vmem" */
    wls_finding_kind kind;
    wls_families families;
    const char *summary;     /* one line, lower case, no full stop */
    const char *explanation; /* sentences: what goes wrong, and the cure */
    const char *source;
} wls_rule;

typedef enum wls_cure_kind {
    WLS_CURE_NONE,    /* nothing that can be inserted helps */
    WLS_CURE_WAIT,    /* `wait`: counters, depctr fields or both */
    WLS_CURE_S_NOP,   /* `count` more wait states */
    WLS_CURE_V_NOP,   /* `count` v_nop instructions */
    WLS_CURE_INSERT,  /* the instructions in `text`, one a line */
    WLS_CURE_OPERAND, /* set the consumer's own modifier `text` (such as "wait_vdst") to `count` */
} wls_cure_kind;

typedef struct wls_cure {
    wls_cure_kind kind;
    bool after; /* goes straight after the consumer, not before it */
    unsigned count;
    unsigned whole_count; /* of wait states or VALUs, were there none between the two; or 0 */
    wls_wait wait;
    const char *text;
    /* It goes before instruction `place`, not beside the consumer. A race's wait, for one, belongs
     * before the barrier. */
    bool elsewhere;
    uint32_t place;
} wls_cure;

/* How soon the consumer can follow the producer. All zeros: not worked out. */
typedef struct wls_exposure {
    bool known;
    uint32_t least_clocks;  /* from issue to issue */
    uint32_t usual_latency; /* of the producer */
} wls_exposure;

/* A branch that the finding's path goes through. */
typedef struct wls_step {
    uint32_t branch; /* instruction */
    bool taken;
    const char *condition; /* what that needs, such as "s12 != 1"; or NULL */
} wls_step;

/* LDS bytes, from `start` to before `end`. */
typedef struct wls_byte_range {
    uint32_t start, end;
} wls_byte_range;

/* In order, and apart. */
typedef WLS_LIST(wls_byte_range) wls_byte_ranges;

/* Two waves that collide, and an LDS address at which they do. All zeros: not a race. */
typedef struct wls_collision {
    bool known;
    uint32_t first_wave;  /* runs the producer */
    uint32_t second_wave; /* runs the consumer */
    uint32_t byte;
    wls_byte_ranges touched[2]; /* by each, as far as that is known; left out under `terse` */
} wls_collision;

typedef struct wls_finding {
    const wls_rule *rule;
    wls_severity severity;
    uint32_t consumer; /* instruction */
    uint32_t producer; /* or WLS_NONE */
    /* If not NULL, `producer` is a call, and the real one is this instruction of its callee. */
    const wls_function *callee;
    uint32_t producer_in_callee;
    wls_registers registers; /* what the two share, for the carets; may be none */
    wls_cure cure;           /* the weakest that would do */

    /* The rest is left out under `terse`. Text is lower case with no full stop, and may be NULL
     * but for the message. The message names no line or address: the report shows them. */
    const char *message;       /* "v3 is read before its load is known to be done" */
    const char *consumer_note; /* under the consumer's carets */
    const char *producer_note;
    uint32_t wait; /* the wait or cure in between that is too weak, or WLS_NONE */
    const char *wait_note;
    const char *note;
    const char *help; /* what to do, where the cure does not say it or there is none */
    uint32_t barrier; /* that should have parted the two accesses, or WLS_NONE */
    const char *barrier_note;
    wls_collision waves;
    /* A path that shows the fault: indices of the edges, in the graph that was checked, from the
     * producer's block to the consumer's. None if the producer is earlier in the same block. */
    const uint32_t *path;
    uint32_t path_length;
    uint32_t consumer_block;

    /* Added by src/check, from the path. */
    const wls_step *steps;
    uint32_t step_count;
    bool paths_merged; /* the budget for telling paths apart ran out, so this one may not run */
    wls_exposure exposure;
} wls_finding;

typedef struct wls_findings {
    WLS_LIST(wls_finding) list;
    uint32_t unproved;     /* places that are neither proved safe nor proved wrong */
    uint32_t silenced;     /* findings that a comment took out of the list */
    uint32_t lds_accesses; /* LDS instructions */
    uint32_t lds_unproved; /* those of them whose order between waves was not decided */
    /* Set by src/check: the graph that the findings are from, which their paths and blocks refer
     * to. It is the function's own unless paths that cannot run were left out. */
    const wls_cfg *paths;
    /* Kept by src/check from one graph to the next. A bit for each instruction, set unless it is a
     * barrier at which an undecided write is in flight; NULL if nothing was decided. */
    uint64_t *decided_barriers;
    const struct wls_lds_search *lds_search; /* the last one, or NULL; see carry_over.h */
} wls_findings;

typedef enum wls_tracking {
    WLS_TRACK_EVENTS,
    WLS_TRACK_BRACKETS,
} wls_tracking;

/* All zeros is the default. */
typedef struct wls_check_options {
    wls_tracking tracking;
    bool all_paths;
    bool strict; /* also report what only some sources demand, and what cannot be proved safe */
    /* Whether flat_* accesses are taken never to reach LDS. Unspecified: only on gfx803, which
     * has no global_* instructions. */
    wls_setting flat_is_global;
    /* The findings are to be repaired, so a rule that is broken stays an error even where some
     * mechanism makes up for it. */
    bool repairing;
    bool skips_lds;   /* the order of LDS accesses is not in question: look for no race */
    bool skips_races; /* follow no workgroup, unless repairing; one wave's transfers still count */
    bool terse;       /* the caller wants only places and cures, quickly */
} wls_check_options;

/* What the check of one function works with. A pass appends at most one finding for each rule and
 * consumer in each block, in any order; src/check sorts them and drops repeats. */
typedef struct wls_pass {
    const wls_cfg *cfg;
    const wls_check_options *options;
    wls_arena *keep;    /* for findings */
    wls_arena *scratch; /* the caller restores it afterwards */
    wls_findings *findings;
    wls_error *error;
} wls_pass;

/* Appends a finding with no producer, wait, barrier or cure; the pointer holds until the next call.
 */
wls_finding *wls_add_finding(const wls_pass *pass, const wls_rule *rule, wls_severity severity,
                             uint32_t block, uint32_t consumer);

/* The cure in the target's spelling, one instruction a line; NULL for WLS_CURE_NONE. */
const char *wls_cure_text(wls_arena *arena, const wls_target *target, const wls_cure *cure);

#endif
