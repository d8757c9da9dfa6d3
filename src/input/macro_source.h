/* Prepares assembly for llvm-mc, so that the object it makes says where each word came from.
 *
 * llvm-mc's own line table gives a repeat's body the line of `.rept`, files an include under the
 * main file, and skips `.long`. Instead, we put a relocation that does nothing before each
 * statement. The assembler copies it wherever it copies the statement, and its addend is a mark. */
#ifndef WLS_INPUT_MACRO_SOURCE_H
#define WLS_INPUT_MACRO_SOURCE_H

#include "input/input.h"

typedef enum wls_mark_kind {
    WLS_MARK_STATEMENT, /* an instruction, or a call of a macro */
    WLS_MARK_WORDS,     /* .long and its kin */
    WLS_MARK_ALIGNMENT, /* whatever it makes depends on where it stands */
    WLS_MARK_DIRECTIVE,
} wls_mark_kind;

typedef struct wls_mark {
    uint32_t line;
    uint16_t source;
    uint8_t kind; /* wls_mark_kind */
    bool in_macro, in_repeat, in_inline_assembly;
} wls_mark;

/* An addend holds the statement's mark, and for one in a macro that of the outermost call too. */
enum {
    WLS_CALL_MARK_SHIFT = 32
};

/* The text that llvm-mc reads in place of one source. */
typedef struct wls_marked_file {
    wls_builder text;
    WLS_LIST(uint32_t) lines; /* for each of its lines, the source's */
} wls_marked_file;

typedef struct wls_macro_source {
    WLS_LIST(wls_source) sources;    /* the file, then those that it includes */
    WLS_LIST(wls_marked_file) files; /* one for each */
    WLS_LIST(wls_mark) marks;        /* mark 0 is no place */
    wls_text target;                 /* as written; empty if no file says */
    unsigned wave_size;              /* 0 if none says */
    bool names_code_object;          /* as in wls_assembly */
} wls_macro_source;

/* llvm-mc reads the first file on its standard input, and file N from descriptor N + 2. */
#define WLS_INCLUDE_PATH "/proc/self/fd/"
enum {
    WLS_INCLUDE_DESCRIPTOR_OFFSET = 2
};

/* What starts the message when a guard that we put in the text stops the assembler. */
#define WLS_LIMIT_MESSAGE "over the limit: "

/* Without `with_marks` the text is for expanding, and nothing that it says may be dropped. */
wls_status wls_prepare_macro_source(wls_arena *arena, const wls_source *source,
                                    const wls_input_options *options, bool with_marks,
                                    wls_macro_source *prepared, wls_error *error);

/* "." if the path has no directory. */
const char *wls_directory_of(wls_arena *arena, const char *path);

#endif
