/* Cuts assembly text into labels and statements, dropping comments of every style. */
#ifndef WLS_INPUT_TEXT_ASSEMBLY_LEXER_H
#define WLS_INPUT_TEXT_ASSEMBLY_LEXER_H

#include "ir/function.h"

typedef enum wls_piece_kind {
    WLS_PIECE_END,
    WLS_PIECE_LABEL,     /* the name, without quotes or colon */
    WLS_PIECE_STATEMENT, /* an instruction, directive or assignment, trimmed */
    WLS_PIECE_HASH_LINE, /* a line that starts with `#`, which the assembler takes as a comment */
    WLS_PIECE_OPEN_COMMENT, /* a block comment that never ends */
} wls_piece_kind;

typedef struct wls_piece {
    wls_piece_kind kind;
    uint32_t line;
    wls_text text;      /* points into the file, unless a block comment had to be cut out of it */
    bool is_assignment; /* a statement of the form `name = value` */
} wls_piece;

typedef struct wls_lexer {
    wls_arena *arena;
    wls_text rest;
    uint32_t line;
    bool in_inline_assembly; /* between a compiler's ;;#ASMSTART and ;;#ASMEND */
} wls_lexer;

/* Refuses what the lexer cannot read: other encodings, and too much. Messages name the source. */
wls_status wls_check_is_text(const wls_source *source, wls_error *error);

/* Passes over a byte-order mark. */
wls_lexer wls_start_lexer(wls_arena *arena, wls_text text);
wls_piece wls_next_piece(wls_lexer *lexer);
/* Takes the raw lines before the one that starts with `end_word`, for blocks that are not assembly.
 * Returns false, and takes nothing, if there is no such line. */
bool wls_take_block(wls_lexer *lexer, const char *end_word, wls_text *block);

/* Takes a symbol, bare or in quotes, off the front of `rest`, with the blanks after it. The result
 * is empty if there is none. */
wls_text wls_take_symbol(wls_text *rest);
/* The same, passing over the operators and blanks before it. */
wls_text wls_next_symbol(wls_text *rest);
/* Takes a directive's next operand and its comma off the front of `rest`. The operand may be empty.
 * Both it and `rest` are trimmed. */
wls_text wls_take_operand(wls_text *rest);

/* In any case. A pattern that ends in `*` is a prefix. */
bool wls_directive_matches(wls_text name, const char *pattern);

/* Fails on a comment that never ends, and on a `#` line that is meant for the C preprocessor. */
wls_status wls_check_comment(wls_piece piece, wls_error *error);

#endif
