/* What the files that prepare assembly for llvm-mc share: where they are in the source, and how
 * they write the marked text. See macro_source.h. */
#ifndef WLS_INPUT_TEXT_MACRO_WRITER_H
#define WLS_INPUT_TEXT_MACRO_WRITER_H

#include "base/map.h"
#include "input/text/assembly_lexer.h"
#include "input/text/macro_source.h"

/* Symbols of ours in the marked text. */
#define WLS_CALL_SYMBOL ".Lwaitless_call"   /* the mark of the outermost call */
#define WLS_DEPTH_SYMBOL ".Lwaitless_depth" /* of includes */

typedef struct wls_preparer {
    wls_arena *arena;
    const wls_input_options *options;
    const wls_macro_facts *facts;
    wls_macro_source *result;
    wls_error *error;
    bool with_marks;
    bool may_call; /* a macro may have been defined */
    wls_map source_of_path;
    uint64_t total_size;
    uint32_t counted_repeats; /* so far; number 0 stands for what is in no repeat */
    /* Of the file in hand. */
    uint16_t source;
    uint32_t line;
    wls_lexer lexer;
    uint32_t macro_depth, condition_depth;
    WLS_LIST(uint32_t) repeats; /* for each open one: the number of the innermost counted one */
    bool in_descriptor, in_empty_section;
} wls_preparer;

/* Each adds whole lines, which stand for the source's line in hand. */
void wls_emit(wls_preparer *state, wls_text text);
void wls_emitf(wls_preparer *state, const char *format, ...) WLS_PRINTF(2, 3);
void wls_emit_mark(wls_preparer *state, wls_mark_kind kind);

/* Adds a file to those that are to be prepared. */
wls_status wls_add_macro_file(wls_preparer *state, wls_source source, bool is_data);

#endif
