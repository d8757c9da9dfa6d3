/* All that leads to a place in a code object's code, read from its words and tables. Nothing is
 * decoded, so a function that cannot be analysed counts too. */
#ifndef WLS_INPUT_BINARY_REFERENCES_H
#define WLS_INPUT_BINARY_REFERENCES_H

#include "input/input.h"

typedef enum wls_reference_kind {
    WLS_REFERENCE_BRANCH,     /* or s_call, whose offset is in its word */
    WLS_REFERENCE_SUM,        /* with the program counter; analysis/entries.c adds these */
    WLS_REFERENCE_RUNNING_ON, /* from the end of a function */
    WLS_REFERENCE_RELOCATION, /* in code */
    WLS_REFERENCE_SYMBOL,     /* one that is exported, or that data holds */
} wls_reference_kind;

/* Offsets are within the section. */
typedef struct wls_reference {
    uint32_t section;
    wls_reference_kind kind;
    uint64_t from; /* WLS_NO_ADDRESS if it is not in that section's code */
    uint64_t to;
} wls_reference;

typedef WLS_LIST(wls_reference) wls_references;

/* Appends them, and gives a bit for each function that reads the program counter. */
wls_status wls_find_references(wls_arena *arena, const struct wls_code_object *object,
                               wls_references *references, const uint64_t **reads_pc,
                               wls_error *error);

typedef enum wls_reference_order {
    WLS_BY_DESTINATION,
    WLS_BY_ORIGIN,
} wls_reference_order;

/* Drops repeats too. */
void wls_sort_references(wls_references *references, wls_reference_order order);
/* The first at or after that place, in a list that has that order; it may be one past the last. */
const wls_reference *wls_first_reference(const wls_references *references,
                                         wls_reference_order order, uint32_t section,
                                         uint64_t offset);

#endif
