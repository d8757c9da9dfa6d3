/* What the text of a source says about its lines, without assembling it.
 *
 * This sees what the readers do not: lines that will not parse, the arms of conditions that are
 * not taken, and data that names a label. A *statement* here is a line that may make bytes. */
#ifndef WLS_INPUT_TEXT_OUTLINE_H
#define WLS_INPUT_TEXT_OUTLINE_H

#include "base/map.h"
#include "ir/function.h"

/* Facts about one line of the first source. */
enum {
    WLS_LINE_IS_RUN_INTO = 1 << 0, /* the instruction written before it can fall through */
    WLS_LINE_IS_REPEATED = 1 << 1,
    /* It stands under other conditions than the statement or label before it, or it may make other
     * instructions when symbols have other values. */
    WLS_LINE_IS_CONDITIONAL = 1 << 2,
    WLS_LINE_IS_COUNTED = 1 << 3, /* a number that is added to a label may count its bytes */
    WLS_LINE_IS_IN_ARM = 1 << 4,  /* of a condition */
    WLS_LINE_COUNTS = 1 << 5,     /* a branch by a number, or an s_getpc to which one is added */
};

typedef enum wls_mention_kind {
    WLS_MENTION_DECLARATION, /* .globl, .type, or data such as a descriptor's entry offset */
    WLS_MENTION_BRANCH,
    WLS_MENTION_CALL,  /* s_call */
    WLS_MENTION_OTHER, /* another instruction, a macro's argument or an assignment */
} wls_mention_kind;

/* One use of a label's name. */
typedef struct wls_mention {
    uint32_t to;   /* the line of the statement after the label */
    uint32_t from; /* 0 in another source */
    wls_mention_kind kind;
    uint32_t most_padding; /* bytes of alignment between the label and that statement */
} wls_mention;

/* A line of data or alignment. */
typedef struct wls_filler {
    uint32_t line;
    uint32_t most_bytes; /* that it makes; large if that is not known */
    bool is_alignment;
} wls_filler;

typedef struct wls_outline {
    uint32_t line_count;
    uint8_t *facts;                 /* for each line, from 1 */
    WLS_LIST(wls_mention) mentions; /* by `to` */
    WLS_LIST(wls_filler) fillers;   /* by line */
    /* The first line of data that adds to a label of code something that is not known, or 0. */
    uint32_t unbounded_line;
    /* The first line that makes an address by counting bytes from a label or from the program
     * counter, or 0. */
    uint32_t counting_line;
} wls_outline;

void wls_outline_sources(wls_arena *keep, wls_arena *scratch, const wls_source *sources,
                         uint32_t source_count, wls_outline *outline);

#endif
