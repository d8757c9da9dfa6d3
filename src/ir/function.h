/* A function: its instructions in layout order, the same whatever form they were read from. */
#ifndef WLS_IR_FUNCTION_H
#define WLS_IR_FUNCTION_H

#include "ir/descriptor.h"
#include "ir/metadata.h"
#include "isa/operation.h"

#define WLS_NO_ADDRESS UINT64_MAX
#define WLS_PRELOAD_PROLOGUE_BYTES 256 /* see wls_preload_entry() */

/* A file that instructions came from. */
typedef struct wls_source {
    const char *name;
    wls_text text; /* all of it, as the user saved it; empty for a binary */
} wls_source;

/* How an instruction relates to its source line. With neither of the first two bits, the
 * operation's text is what the user wrote there. */
enum {
    WLS_EXPANDED = 1 << 0, /* by the assembler, from a macro, a repeat or symbolic operands */
    WLS_DECODED = 1 << 1,  /* from machine words */
    WLS_INLINE_ASSEMBLY = 1 << 2,
    WLS_OWN_LINE = 1 << 3, /* in a file with macros: its line made just this instruction, once */
    WLS_IN_MACRO = 1 << 4, /* its line is that of the outermost call */
    WLS_STAND_IN = 1 << 5, /* a no-op, in place of a statement that we cannot read */
    /* It belongs to another function, which this one branches or runs into. Such instructions
     * come after all the function's own. */
    WLS_BORROWED = 1 << 7,
};

/* Where a call or an indirect jump goes. */
typedef enum wls_flow {
    WLS_FLOW_OPEN,      /* not worked out yet, or not a call or jump */
    WLS_FLOW_LOCAL,     /* stays in this function: see `target`, else the function's `jumps` */
    WLS_FLOW_CALL,      /* to another function, which keeps the calling convention and returns */
    WLS_FLOW_TAIL_CALL, /* to another function, for good */
    WLS_FLOW_RETURN,
} wls_flow;

typedef struct wls_instruction {
    const wls_operation *operation;
    const char
        *written; /* where it starts in its source's text, if it stands there as it is; else NULL */
    uint64_t address; /* or WLS_NO_ADDRESS */
    uint32_t line;    /* from 1; 0 if there is none */
    /* Of a branch or s_call: the instruction it goes to, which may be one past the last.
     * WLS_NONE if it leaves the function, and for every other instruction. */
    uint32_t target;
    uint16_t source; /* index into the function's `sources` */
    uint8_t size;    /* in bytes; 0 if unknown */
    uint8_t origin;
    uint8_t flow; /* wls_flow */
} wls_instruction;

typedef struct wls_label {
    wls_text name;
    uint32_t instruction; /* the one after it; may be one past the last */
} wls_label;

/* One place that an indirect jump or call can reach. */
typedef struct wls_jump {
    uint32_t from, to;
} wls_jump;

/* A call or tail call, and one function of the same module that it may go to. */
typedef struct wls_call_site {
    uint32_t from;
    const struct wls_function *callee;
} wls_call_site;

typedef struct wls_function {
    const char *name; /* the symbol, not demangled; empty for a fragment with no label */
    wls_target target;
    wls_target written_for; /* if it is being ported to `target`; else it has no processor */
    wls_descriptor descriptor;
    /* Either may be NULL. Ask ir/launch.h, which puts them together with the descriptor. */
    wls_metadata *metadata;
    const struct wls_launch_options *launch_options;
    /* It is a call target or returns, so its caller may have left anything in flight. Otherwise
     * it is a kernel, and starts with nothing pending. */
    bool callable;
    bool has_inner_entry; /* an exported label in its midst, where other code may start */
    bool runs_on;         /* past its last instruction comes the module's next function */
    /* The instructions are listed as they ran, so the function is one block, whatever its
     * branches say. */
    bool executed_order;
    const wls_source *sources; /* the first is the file that was opened */
    uint32_t source_count;
    const struct wls_line_index *line_indexes; /* one for each source, or NULL */
    wls_instruction *instructions;
    uint32_t instruction_count; /* at least 1 */
    const wls_label *labels;    /* ordered by instruction */
    uint32_t label_count;
    const wls_jump *jumps; /* ordered by `from` */
    uint32_t jump_count;
    uint32_t entry; /* where it starts: 0, except while src/analysis/links.c is joining it */
    const wls_call_site *calls;
    uint32_t call_count;
} wls_function;

static inline const wls_operation *wls_operation_at(const wls_function *function, uint32_t index)
{
    return function->instructions[index].operation;
}

/* Whether the next instruction can run after this one. After a call it does, in the end. */
static inline bool wls_falls_through(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_CONDITIONAL) ||
           !wls_has(operation, WLS_IS_BRANCH | WLS_IS_JUMP | WLS_IS_END);
}

static inline bool wls_is_borrowed(const wls_function *function, uint32_t index)
{
    return function->instructions[index].origin & WLS_BORROWED;
}

/* How many instructions are not borrowed. */
uint32_t wls_own_instruction_count(const wls_function *function);
/* For qsort(). */
int wls_compare_jumps(const void *left, const void *right);
/* The first label on that instruction, or NULL. */
const wls_label *wls_label_at(const wls_function *function, uint32_t instruction);
/* The function's own instruction that starts at that address, or WLS_NONE. */
uint32_t wls_instruction_at_address(const wls_function *function, uint64_t address);
/* Where a kernel starts if firmware has preloaded its arguments. WLS_NONE if it does not ask for
 * that, or has no addresses. */
uint32_t wls_preload_entry(const wls_function *function);
/* For messages: "line 12", "0x1a40", or "line 3 of macros.inc". */
const char *wls_place_name(wls_arena *arena, const wls_function *function, uint32_t instruction);
/* Puts "file:line: " or "0x1a40: " before an error's message. */
void wls_locate_error(wls_error *error, const wls_function *function, uint32_t instruction);

#endif
