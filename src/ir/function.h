/* A function: its instructions in layout order, the same whatever form they were read from. */
#ifndef WLS_IR_FUNCTION_H
#define WLS_IR_FUNCTION_H

#include "isa/operation.h"

#define WLS_NO_ADDRESS UINT64_MAX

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

/* What the kernel descriptor and the metadata say. A count is 0 where they do not. */
typedef struct wls_descriptor {
    bool present;
    bool memory_ordered;     /* loads and samples return in order with each other (gfx10, gfx11) */
    bool split_groups;       /* tgsplit: a workgroup may span compute units, and has no LDS */
    bool cu_mode;            /* RDNA: a workgroup stays on one compute unit of the pair */
    bool has_workitem_y;     /* the hardware also hands over a second work-item id */
    bool preloads_arguments; /* firmware that can do so enters the kernel 256 bytes further on */
    uint32_t vgprs;          /* AGPRs included where the two share a file */
    uint32_t agprs;
    uint32_t sgprs; /* VCC and the other reserved ones included */
    uint32_t lds_bytes;
    uint32_t workgroup_size; /* the most work-items */
} wls_descriptor;

typedef struct wls_function {
    const char *name; /* the symbol, not demangled; empty for a fragment with no label */
    wls_target target;
    wls_descriptor descriptor;
    /* It is a call target or returns, so its caller may have left anything in flight. Otherwise
     * it is a kernel, and starts with nothing pending. */
    bool callable;
    /* The instructions are listed as they ran, so the function is one block, whatever its
     * branches say. */
    bool executed_order;
    const wls_source *sources; /* the first is the file that was opened */
    uint32_t source_count;
    wls_instruction *instructions;
    uint32_t instruction_count; /* at least 1 */
    const wls_label *labels;    /* ordered by instruction */
    uint32_t label_count;
    const wls_jump *jumps; /* ordered by `from` */
    uint32_t jump_count;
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

/* The first label on that instruction, or NULL. */
const wls_label *wls_label_at(const wls_function *function, uint32_t instruction);
/* The instruction that starts at that address, or WLS_NONE. */
uint32_t wls_instruction_at_address(const wls_function *function, uint64_t address);
/* Where a kernel starts if firmware has preloaded its arguments. WLS_NONE if it does not ask for
 * that, or has no addresses. */
uint32_t wls_preload_entry(const wls_function *function);
/* For messages: "line 12", "0x1a40", or "line 3 of macros.inc". */
const char *wls_place_name(wls_arena *arena, const wls_function *function, uint32_t instruction);
/* Puts "file:line: " or "0x1a40: " before an error's message. */
void wls_locate_error(wls_error *error, const wls_function *function, uint32_t instruction);

#endif
