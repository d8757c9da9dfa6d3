/* Plain assembly: text whose instructions can be read without running the assembler. */
#ifndef WLS_INPUT_TEXT_ASSEMBLY_H
#define WLS_INPUT_TEXT_ASSEMBLY_H

#include "input/text/assembly_lines.h"
#include "input/text/symbols.h"

/* An instruction that has not been parsed yet. */
typedef struct wls_source_statement {
    const char *text;
    uint32_t line;
    uint16_t size;
    uint8_t origin;
} wls_source_statement;

/* A label in a code section. */
typedef struct wls_code_label {
    uint32_t symbol;
    uint32_t statement; /* the one after it */
    uint32_t line;
    uint32_t next_definition; /* numeric labels can be defined again; else WLS_NONE */
    bool before_data;         /* raw data stands between it and that statement */
    bool after_boundary;      /* the function before it was closed, or the section changed */
    bool after_size;          /* `.size` closed the function before it */
} wls_code_label;

/* Raw data in a code section, which may be machine words or mere padding. */
typedef struct wls_raw_data {
    uint32_t statement; /* the one after it */
    uint32_t line;
    bool after_size; /* it is words that only pad, with no instruction since a function's .size */
} wls_raw_data;

/* A statement in another section than the one before it. */
typedef struct wls_seam {
    uint32_t statement;
    bool after_size; /* `.size` stands between the two */
} wls_seam;

/* One whose value is not a known number. */
typedef struct wls_assignment {
    wls_text expression;
    uint32_t line;
    bool is_among_code;
} wls_assignment;

typedef struct wls_assembly {
    wls_arena *arena;
    wls_source source;
    wls_text target; /* as written; empty if the file does not say */
    uint32_t target_line;
    bool names_code_object; /* has a directive that LLVM puts in every file that it compiles */
    bool is_filtered;       /* see filtered_output.h */
    WLS_LIST(wls_source_statement) statements;
    WLS_LIST(wls_code_label) labels;
    wls_symbol_table symbols;
    wls_metadata *metadata; /* NULL if there is none */
    WLS_LIST(wls_raw_data) raw_data;
    WLS_LIST(wls_seam) seams;
    WLS_LIST(wls_assignment) assignments;
    wls_assembly_lines lines;
} wls_assembly;

/* Reads labels, statements and directives. WLS_ERR_NEEDS_LLVM means that the text is not plain,
 * and the message says why. */
wls_status wls_scan_assembly(wls_arena *arena, wls_source source, wls_assembly *assembly,
                             wls_error *error);

/* Parses the statements and divides them into functions. A statement that does not parse spoils
 * only its own function; WLS_ERR_NEEDS_LLVM is as above. */
wls_status wls_open_assembly(const wls_assembly *assembly, const wls_input_options *options,
                             const wls_module **module, wls_error *error);
/* For a module from that function: whether any statement did not parse. */
bool wls_has_unparsed_statement(const wls_module *module);

#endif
