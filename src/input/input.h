/* Opens GPU code in any form. An input (a file) holds modules, and a module holds functions.
 *
 * A text file is one module; a bundle or host library has one for each code object. Inputs and
 * modules never change once open, so threads may share them. Each lives in the arena that it was
 * opened with, and a module must not outlive its input. */
#ifndef WLS_INPUT_INPUT_H
#define WLS_INPUT_INPUT_H

#include "ir/launch.h"

/* Whether assembly lists instructions as they lie in memory, or as they ran (from a trace). */
typedef enum wls_text_order {
    WLS_LAYOUT_ORDER,
    WLS_EXECUTED_ORDER,
    WLS_EXECUTED_IF_UNLABELLED,
} wls_text_order;

typedef struct wls_input_options {
    /* For input that does not say; in a bundle it selects. No processor: not given. */
    wls_target target;
    wls_target port;    /* the chip to read all code as if it were for; likewise */
    unsigned wave_size; /* 0: not given */
    wls_text_order order;
    WLS_LIST(const char *) include_directories;
    WLS_LIST(const char *) symbols; /* "NAME=N" */
    wls_launch_options launch;
    bool is_on_disk; /* the text is a file's, so it may include the files near it */
} wls_input_options;

/* With the strings too. */
void wls_copy_input_options(wls_arena *arena, const wls_input_options *options,
                            wls_input_options *copy);

typedef struct wls_input wls_input;
typedef struct wls_module wls_module;

/* What one thread keeps from function to function, such as the encodings it has decoded. All
 * zeros is empty; to release it, free the arena. */
typedef struct wls_loader {
    wls_arena arena;
    struct wls_decoders *decoders;
    bool keeps_operations;  /* the functions loaded so far are still in use */
    bool takes_stand_ins;   /* a statement that we cannot read gets one, and is no failure */
    const wls_target *port; /* that of the module being loaded */
    unsigned thread_count;  /* of loaders in use at once, which share one budget; 0 means 1 */
} wls_loader;

/* A line of the program that the code was compiled from. */
typedef struct wls_source_line {
    const char *file;
    uint32_t line;
    uint32_t column;                          /* 0 if unknown */
    const struct wls_source_line *inlined_at; /* the call of the function that it is in, or NULL */
} wls_source_line;

typedef enum wls_input_form {
    WLS_FORM_ASSEMBLY,
    WLS_FORM_MACROS, /* any assembly that had to go through llvm-mc */
    WLS_FORM_LISTING,
    WLS_FORM_BINARY,
} wls_input_form;

/* What an instruction says of a place in the code. */
typedef struct wls_lead {
    const wls_instruction *holder; /* has the place as an operand; NULL if only `address` says */
    /* The place itself. With a symbol that is added to the program counter, the counter. */
    uint64_t address;
} wls_lead;

typedef struct wls_code_place {
    uint32_t function;
    bool is_kernel; /* that function has a descriptor */
    bool is_in_bytes;
    uint64_t offset; /* from its start, in bytes or in instructions */
} wls_code_place;

struct wls_module {
    wls_input_form form;
    const wls_source *source; /* the file that was opened, and then any that it includes */
    uint32_t source_count;    /* 0 means 1 */
    const char *file;
    const char *part; /* which of the file's modules this is, for people; NULL if it has one */
    wls_target target;
    const wls_target *port; /* the chip that its functions are read for instead, or NULL */
    const wls_launch_options *launch_options;
    const char *note; /* something to tell the user once, such as "gfx941 is read as gfx942" */
    uint32_t function_count; /* at least 1, except in a library */
    const char *const *function_names;
    const struct wls_code_object *object; /* of a binary, or what llvm-mc made; else NULL */
    /* Builds one function, with indirect jumps left open. It lasts until the arena is released or
     * the loader is next used without `keeps_operations`. On failure the message is why it cannot
     * be analysed. */
    wls_status (*load)(const wls_module *module, uint32_t index, wls_loader *loader,
                       wls_arena *arena, wls_function *function, wls_error *error);
    /* Where a lead from the function `index` goes. False if not to this module's code. */
    bool (*find_code)(const wls_module *module, uint32_t index, wls_lead lead,
                      wls_code_place *place);
    /* From debug information; or, for an instruction with WLS_IN_MACRO, the line in the body of
     * the macro. False if there is none. May be NULL. */
    bool (*find_source_line)(const wls_module *module, uint32_t index,
                             const wls_instruction *instruction, wls_arena *arena,
                             wls_source_line *found);
};

/* The input keeps what it needs of the options, but the caller keeps `bytes` alive. Messages
 * start with the name. */
wls_status wls_open_memory(wls_arena *arena, const char *name, wls_bytes bytes,
                           const wls_input_options *options, const wls_input **input,
                           wls_error *error);
/* A path of "-" is standard input. */
wls_status wls_open_file(wls_arena *arena, const char *path, const wls_input_options *options,
                         const wls_input **input, wls_error *error);

/* Plain assembly is told from that with macros only on opening: both give WLS_FORM_ASSEMBLY. */
wls_input_form wls_form_of_input(const wls_input *input);
/* Whether it holds programs, as a bundle or library does, rather than being one. */
bool wls_input_is_container(const wls_input *input);
/* Whether it is a code object, or is one offload bundle and nothing else. */
bool wls_can_replace_object(const wls_input *input);
/* The bytes of such an input, which has one module, with `object` for that module's; or as they
 * are, if that is NULL. */
wls_status wls_replace_object(wls_arena *arena, const wls_input *input, const wls_bytes *object,
                              wls_bytes *result, wls_error *error);
const wls_input_options *wls_options_of_input(const wls_input *input);
/* At least 1. */
uint32_t wls_module_count(const wls_input *input);
wls_status wls_open_module(wls_arena *arena, const wls_input *input, uint32_t index,
                           const wls_module **module, wls_error *error);

/* Loads a function, gives it the module's launch, and ports it if that was asked for. */
wls_status wls_load_function(const wls_module *module, uint32_t index, wls_loader *loader,
                             wls_arena *arena, wls_function *function, wls_error *error);

/* Opens other text as the input's own would be, with its name and options. `assembles` sends even
 * plain text through llvm-mc. The caller keeps `text` alive. */
wls_status wls_reopen_text(wls_arena *arena, const wls_input *input, wls_text text, bool assembles,
                           const wls_module **module, wls_error *error);

/* The module's text as plain assembly that makes the same object: macros and includes expanded,
 * `.long` words decoded, and numeric branches given labels. Fails for a listing or a binary. */
wls_status wls_expand_source(wls_arena *arena, const wls_module *module, wls_text *expanded,
                             wls_error *error);

/* A bit for each instruction of a loaded function that the assembler made to align the next; or
 * NULL if there is none. */
const uint64_t *wls_find_padding(wls_arena *arena, const wls_module *module, uint32_t index,
                                 const wls_function *function);

/* Whether a sweep of a directory should open this file: it is named like assembly, or is a binary
 * that holds AMD GPU code. */
bool wls_recognise_file(const char *path);

/* The C++ name for a symbol, or the symbol itself. */
const char *wls_demangle(wls_arena *arena, const char *symbol);

#endif
