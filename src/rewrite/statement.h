/* Finds instructions in the text that the user wrote, and says which of them can be edited. */
#ifndef WLS_REWRITE_STATEMENT_H
#define WLS_REWRITE_STATEMENT_H

#include "input/text/outline.h"
#include "rewrite/draft.h"

/* What stands in the way of an edit. */
typedef enum wls_obstacle {
    WLS_NO_OBSTACLE,
    WLS_WITHIN_MACRO,
    WLS_WITHIN_INCLUDE,
    WLS_WITHIN_WORDS,
    WLS_SYMBOLIC,       /* rewriting the instruction would lose a symbol or a comment within it */
    WLS_FIXED_DISTANCE, /* it would change a distance that cannot be adjusted */
    WLS_OUT_OF_REACH,   /* a branch over it could no longer reach its target */
    WLS_WITHIN_OTHER_FUNCTION,
    WLS_NEVER_A_BARRIER,
    WLS_OBSTACLE_COUNT,
} wls_obstacle;

typedef struct wls_lines {
    wls_text text;
    const wls_outline *outline;
    WLS_LIST(const char *) starts; /* of each line, and then the end of the text */
} wls_lines;

void wls_split_lines(wls_arena *arena, wls_text text, const wls_outline *outline, wls_lines *lines);

/* One source line. */
typedef struct wls_edited_statement {
    wls_text line;            /* without a byte order mark or line end */
    wls_text ending;          /* "\n" or "\r\n"; empty on a last line that has none */
    wls_text text;            /* what follows the labels, up to the first comment */
    const char *open_comment; /* a block comment that goes on past the line, or NULL */
} wls_edited_statement;

/* For an instruction that comes from the function's first source. */
wls_edited_statement wls_find_statement(const wls_lines *lines, const wls_instruction *instruction);

/* The instruction as the user wrote it, where the assembler may have turned a label into a number.
 * NULL unless it has a line of its own that can be read without knowing any symbol. */
const wls_operation *wls_written_operation(const wls_lines *lines, const wls_function *function,
                                           uint32_t index, wls_arena *arena);

/* Whether the text lets an instruction be changed (WLS_ITSELF), or have another put beside it. */
wls_obstacle wls_text_obstacle(const wls_lines *lines, const wls_function *function, uint32_t index,
                               wls_side side, wls_arena *scratch);

#endif
