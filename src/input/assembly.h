/* Plain assembly: text whose instructions can be read without running the assembler. */
#ifndef WLS_INPUT_ASSEMBLY_H
#define WLS_INPUT_ASSEMBLY_H

#include "input/assembly_lines.h"

/* An instruction that has not been parsed yet. */
typedef struct wls_statement {
    const char *text;
    uint32_t line;
    uint16_t size;
    uint8_t origin;
} wls_statement;

/* What the file says of one name, wherever it says it. */
typedef struct wls_symbol {
    wls_text name;
    uint32_t label; /* its latest definition, or WLS_NONE */
    bool is_function, is_object, is_global;
    bool has_value;
    int64_t value;
    unsigned wave_size; /* 0: not said */
    wls_descriptor descriptor;
} wls_symbol;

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
    bool after_size; /* no instruction lies between a function's .size and this */
} wls_raw_data;

typedef struct wls_assembly {
    wls_arena *arena;
    wls_source source;
    wls_text target; /* as written; empty if the file does not say */
    uint32_t target_line;
    bool names_code_object; /* has a directive that LLVM puts in every file that it compiles */
    WLS_LIST(wls_statement) statements;
    WLS_LIST(wls_code_label) labels;
    WLS_LIST(wls_symbol) symbols;
    wls_map symbol_index;
    WLS_LIST(wls_raw_data) raw_data;
    /* Statements in another section than the one before them, with no `.size` between the two. */
    WLS_LIST(uint32_t) seams;
    wls_assembly_lines lines;
} wls_assembly;

/* Reads labels, statements and directives. WLS_ERR_NEEDS_LLVM means that the text is not plain,
 * and the message says why. */
wls_status wls_scan_assembly(wls_arena *arena, wls_source source, wls_assembly *assembly,
                             wls_error *error);

/* Adds the symbol if it is new. The pointer holds until the next call. */
wls_symbol *wls_symbol_named(wls_assembly *assembly, wls_text name);
/* Evaluates an expression with the values that symbols have so far. */
bool wls_assembly_value(wls_assembly *assembly, wls_text expression, int64_t *value);

/* Parses the statements and divides them into functions. A statement that does not parse spoils
 * only its own function; WLS_ERR_NEEDS_LLVM is as above. */
wls_status wls_open_assembly(const wls_assembly *assembly, const wls_input_options *options,
                             const wls_module **module, wls_error *error);

#endif
