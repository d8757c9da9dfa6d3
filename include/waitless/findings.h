/* What a report holds. The members are those of the JSON output, which docs/usage.md describes.
 * Every string is safe to show on a terminal, and one that may be NULL says so. */
#ifndef WAITLESS_FINDINGS_H
#define WAITLESS_FINDINGS_H

#include "base.h"

typedef struct waitless_summary {
    uint64_t files;
    uint64_t functions, instructions; /* that were analysed */
    uint64_t errors, warnings;
    uint64_t unproved;     /* places that are neither proved safe nor proved wrong */
    uint64_t silenced;     /* findings hidden by a comment, a baseline or a rule that is off */
    uint64_t not_analysed; /* functions and files */
    uint64_t unreadable;   /* those of them that are damaged, missing or over a limit */
    uint64_t unreachable;  /* instructions that no path leads to, and so were not checked */
    uint64_t lds_accesses; /* LDS instructions */
    uint64_t lds_unproved; /* those of them whose order between waves was not decided */
    uint64_t stale;        /* entries of a baseline that no longer match */
} waitless_summary;

/* A line of the program that the code was compiled from, or of the body of a macro. */
typedef struct waitless_source {
    const char *file;
    uint32_t line;
    uint32_t column; /* 0 if unknown */
    /* If the line is in a function that was inlined: the call of that function. Else NULL. */
    const struct waitless_source *inlined_at;
} waitless_source;

#define WAITLESS_NO_ADDRESS UINT64_MAX

/* An instruction. */
typedef struct waitless_place {
    const char *file;
    uint32_t line;    /* 0 if there is none */
    uint64_t address; /* or WAITLESS_NO_ADDRESS */
    const char *instruction;
    /* The rest is given for the places that a finding points to, but not for those on its path. */
    uint32_t column;  /* where the instruction starts in its line, in characters from 1; or 0 */
    const char *note; /* its part in the finding, or NULL */
    const waitless_source *source; /* or NULL */
    bool in_macro;                 /* `source` is then the line in the macro's body */
    bool in_inline_assembly;
} waitless_place;

/* A branch on the way from a finding's producer to its consumer. */
typedef struct waitless_step {
    const waitless_place *branch;
    bool taken;
    const char *condition;            /* what that needs, such as "s12 != 1"; or NULL */
    const struct waitless_step *next; /* or NULL */
} waitless_step;

/* Two waves of a workgroup that collide, and an LDS address at which they do. */
typedef struct waitless_waves {
    uint32_t first;  /* runs the producer */
    uint32_t second; /* runs the consumer */
    uint32_t byte;
} waitless_waves;

typedef struct waitless_finding {
    const char *rule;
    bool is_hazard; /* its `kind` is "hazard" */
    bool is_error;  /* else a warning */
    const char *function;
    const char *message;
    const char *needs;              /* the cure, one instruction a line; NULL if there is none */
    const waitless_place *consumer; /* the instruction that comes too early */
    const waitless_place *producer; /* the one that it must wait for, or NULL */
    /* The least time from producer to consumer, and the time that the producer usually takes, in
     * clocks. Both are 0 where they do not apply. */
    uint32_t least_clocks, usual_latency;
    const char *kind; /* "wait", "hazard", "race", "fence" or "lint"; later versions may add more */
    const waitless_waves *waves; /* of a race; else NULL */
    const char *exposure;        /* "immediate", "likely", "latent" or NULL */
    size_t cause;                /* an index for waitless_report_cause() */
    const char *demangled, *target;
    const char *part;           /* which of the file's modules it is in; NULL if the file has one */
    const char *registers;      /* that producer and consumer share, or NULL */
    const char *note;           /* or NULL */
    const char *help;           /* what to do, in words; or NULL */
    const waitless_place *wait; /* between the two, but too weak; or NULL */
    const waitless_place *barrier;      /* that should have parted the two; or NULL */
    const waitless_place *needs_before; /* where the cure goes, if not by the consumer; or NULL */
    const waitless_step *path;          /* its first step, or NULL */
    bool paths_merged; /* there were too many paths to tell apart, so this one may never run */
} waitless_finding;

/* The findings that break one rule with the same kinds of instruction, in any place or file. */
typedef struct waitless_cause {
    const char *rule;
    bool is_error;
    const char *shape; /* "ds_read, then v_mfma" */
    uint64_t findings, files;
    size_t example; /* the most exposed of them: an index for waitless_report_finding() */
} waitless_cause;

/* Something that was not analysed. */
typedef struct waitless_gap {
    const char *file;
    const char *function; /* NULL if a whole file or module did not open */
    const char *reason;
    const char *target; /* or NULL */
    const char *part;   /* or NULL */
    uint32_t line;      /* that could not be analysed; 0 if none is to blame */
} waitless_gap;

/* What is in flight before an instruction. */
typedef struct waitless_state {
    const char *function;
    const waitless_place *place;
    const char *in_flight; /* NULL for nothing */
} waitless_state;

/* Findings that a baseline accepts, but that the code no longer has. */
typedef struct waitless_stale_entry {
    const char *baseline; /* its path */
    const char *file;     /* relative to the baseline */
    const char *target, *function, *rule, *consumer, *producer;
    uint64_t count;
} waitless_stale_entry;

#endif
