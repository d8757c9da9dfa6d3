/* Names for what terms cannot express: a function that we know nothing of, applied to terms.
 *
 * An application is made once for each key, a list of words that says which function and which
 * arguments. Both versions share one table, so equal keys give both of them the same terms. */
#ifndef WLS_COMPARE_APPLICATIONS_H
#define WLS_COMPARE_APPLICATIONS_H

#include "analysis/terms.h"
#include "ir/cfg.h"

/* The first word of a key. What follows is term ids, unless it says otherwise. */
typedef enum wls_key_kind {
    WLS_KEY_OPERATION,    /* an opcode with its modifiers, and its operands */
    WLS_KEY_OCCURRENCE,   /* an operation's application, a segment, and which time it runs there */
    WLS_KEY_MERGE,        /* a segment, and the value along each edge into it: a phi */
    WLS_KEY_LOOP,         /* a segment, the value on entry, a class, and whether it is a vector */
    WLS_KEY_BACK_EDGES,   /* a loop's term, and the value along each edge that closes the loop */
    WLS_KEY_TRIPS,        /* a segment: how often its loop has closed since it was entered */
    WLS_KEY_WINDOW,       /* a register's number, for what it holds before a window */
    WLS_KEY_ONE_LANE,     /* a term that picks one lane of another */
    WLS_KEY_CLOBBER,      /* a call's occurrence, a register's number, and its value before */
    WLS_KEY_ADDRESS,      /* a segment, and which reading of the program counter there */
    WLS_KEY_DESTINATION,  /* what a sum on the program counter leads to */
    WLS_KEY_HIGH_ADDRESS, /* a destination, and the high half of the program counter */
    WLS_KEY_ARGUMENT, /* the register that points at the arguments, and an offset; or just a term */
    WLS_KEY_EXIT,     /* all that decides how control leaves a segment */
    WLS_KEY_SUM,      /* a linear form */
} wls_key_kind;

typedef struct wls_application {
    const uint32_t *key;
    uint32_t key_size, number;
    wls_term **results; /* NULL until the first user fills them in */
    bool is_commuted;   /* the first user had its two sources in the other order */
    /* Guesses about a loop variable that an earlier round refuted. */
    uint8_t escapes;      /* as a mask: a bit for each half that can gain lanes outside EXEC */
    bool changes_pointer; /* as an address: it does not stay within one argument */
    bool is_compared, has_changed; /* of a destination: the data there */
    bool is_written;               /* of a pointer argument: some store may go through it */
    /* These hold only in the round whose number is in `round`. */
    uint32_t round, uses;
    void *details; /* a loop variable's class, or an operation's accesses to memory */
} wls_application;

typedef struct wls_applications {
    wls_terms *terms;
    wls_map by_key;
    WLS_LIST(wls_application *) all;
    WLS_LIST(uint32_t) key; /* that is being made */
    uint32_t round;
    uint32_t birth;       /* of the results that are made now; see wls_birth_at_top() */
    const wls_cfg *graph; /* of the segments */
} wls_applications;

static inline void wls_add_word(wls_applications *table, uint32_t word)
{
    WLS_PUSH(table->terms->arena, &table->key, word);
}

static inline void wls_start_key(wls_applications *table, wls_key_kind kind)
{
    table->key.count = 0;
    wls_add_word(table, kind);
}

void wls_add_text(wls_applications *table, wls_text text);
/* Finds or adds the key that was just made. */
wls_application *wls_apply(wls_applications *table);
/* The same, for a key of a few words. */
#define WLS_APPLY(table, ...)                                                                      \
    wls_apply_words(table, (const uint32_t[]){__VA_ARGS__},                                        \
                    sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
wls_application *wls_apply_words(wls_applications *table, const uint32_t *words, size_t count);

/* A term that equals no other, as far as we know. It varies if its lanes may differ. */
wls_term *wls_result_term(wls_applications *table, const wls_application *application, uint32_t nth,
                          bool varies);
/* For v_readfirstlane: the same value, with the range that all the lanes have. */
wls_term *wls_one_lane_term(wls_applications *table, const wls_term *picked);
/* The application that such a term comes from; NULL for any other term. */
wls_application *wls_application_of(const wls_applications *table, const wls_term *term);

static inline wls_term *wls_term_in_key(const wls_applications *table,
                                        const wls_application *application, uint32_t word)
{
    return table->terms->all.items[application->key[word]];
}

#endif
