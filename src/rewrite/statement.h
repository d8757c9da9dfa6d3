/* Finds instructions in the text that the user wrote, and says which of them can be edited. */
#ifndef WLS_REWRITE_STATEMENT_H
#define WLS_REWRITE_STATEMENT_H

#include "base/map.h"
#include "rewrite/draft.h"

/* What stands in the way of an edit. */
typedef enum wls_obstacle {
    WLS_NO_OBSTACLE,
    WLS_WITHIN_MACRO,
    WLS_WITHIN_INCLUDE,
    WLS_WITHIN_WORDS,
    WLS_SYMBOLIC,       /* rewriting the instruction would lose a symbol or a comment within it */
    WLS_FIXED_DISTANCE, /* it would change a distance that cannot be adjusted */
    WLS_OBSTACLE_COUNT,
} wls_obstacle;

/* Start one as `{.arena = arena, .text = text}`; the rest is built when it is first needed. */
typedef struct wls_lines {
    wls_arena *arena;
    wls_text text;
    WLS_LIST(const char *) starts;
    wls_map labels;
    bool has_labels;
    uint64_t *repeated; /* a bit for each line in the body of a repeat */
} wls_lines;

/* One source line. */
typedef struct wls_statement {
    wls_text line;            /* without a byte order mark or line end */
    wls_text ending;          /* "\n" or "\r\n"; empty on a last line that has none */
    wls_text text;            /* what follows the labels, up to the first comment */
    const char *open_comment; /* a block comment that goes on past the line, or NULL */
} wls_statement;

/* For an instruction that comes from the function's first source. */
wls_statement wls_find_statement(wls_lines *lines, const wls_instruction *instruction);

/* An instruction's statement, symbols and all; empty unless it has a line of its own. */
wls_text wls_written_text(wls_lines *lines, const wls_function *function, uint32_t index);
/* Whether the text has a label of that name. */
bool wls_defines_label(wls_lines *lines, wls_text name);

/* The instruction as the user wrote it, where the assembler may have turned a label into a number.
 * NULL unless it has a line of its own that can be read without knowing any symbol. */
const wls_operation *wls_written_operation(wls_lines *lines, const wls_function *function,
                                           uint32_t index, wls_arena *arena);

/* Whether the text lets an instruction be changed (WLS_ITSELF), or have another put beside it. */
wls_obstacle wls_text_obstacle(wls_lines *lines, const wls_function *function, uint32_t index,
                               wls_side side, wls_arena *scratch);

#endif
