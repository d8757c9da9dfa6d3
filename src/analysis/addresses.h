/* Follows code addresses through scalar registers, for jumps.c.
 *
 * A register holds a set of atoms. Only the low half of an address is computed, as an offset from
 * the function's start; the high half is just known to be one. */
#ifndef WLS_ANALYSIS_ADDRESSES_H
#define WLS_ANALYSIS_ADDRESSES_H

#include "analysis/terms.h"
#include "ir/function.h"

typedef enum wls_atom_kind {
    WLS_ATOM_UNKNOWN,
    WLS_ATOM_LOST,     /* computed from the program counter, in a way that was not followed */
    WLS_ATOM_UNSIZED,  /* bytes away from the program counter, in text that gives no sizes */
    WLS_ATOM_HIGH,     /* the high half of the program counter */
    WLS_ATOM_ENTRY,    /* what register `value` held when the function began */
    WLS_ATOM_CONSTANT, /* `value` */
    WLS_ATOM_DISTANCE, /* a constant that was computed from labels */
    /* These three are fixed addresses outside the function. */
    WLS_ATOM_FAR,    /* `value` bytes from its start */
    WLS_ATOM_NAMED,  /* of the symbol in instruction `value` */
    WLS_ATOM_LINKED, /* loaded from there, as from the global offset table; or from some FAR one */
    WLS_ATOM_CODE,   /* `value` bytes into the function */
} wls_atom_kind;

typedef struct wls_atom {
    uint32_t kind, value;
} wls_atom;

/* Sorted, never empty, and made once each, so that equal sets have equal indices. */
typedef struct wls_atom_set {
    const wls_atom *atoms;
    uint32_t count;
} wls_atom_set;

enum {
    WLS_RETURN_ADDRESS = 30, /* s[30:31], in LLVM's calling convention (AMDGPUUsage) */
    WLS_ADDRESS_REGISTERS = WLS_SCC + 1,
    WLS_SPILL_LANES = 128, /* VGPR lanes that are followed; compilers park SGPRs there */
};

/* An address that an instruction computes or loads from. */
typedef struct wls_taken_address {
    uint32_t instruction;
    int32_t offset; /* from the function's start */
    bool is_loose;  /* something that is not known may yet be added to it */
} wls_taken_address;

typedef struct wls_address_survey {
    WLS_LIST(wls_taken_address) taken; /* in no order, and with repeats */
    uint32_t unbounded; /* an instruction whose address could lead anywhere, or WLS_NONE */
} wls_address_survey;

typedef struct wls_addresses {
    const wls_function *function;
    wls_arena *arena;
    uint32_t *offsets; /* of each instruction, and of the end; made when first needed */
    wls_map labels;    /* name to instruction; likewise */
    WLS_LIST(wls_atom_set) sets;
    wls_map set_indices;
    wls_terms terms;    /* for folding numbers; likewise */
    wls_atom *gathered; /* room to build one set */
    struct {
        uint16_t vgpr, lane;
    } lanes[WLS_SPILL_LANES];
    uint32_t lane_count;
    wls_registers spill_vgprs;  /* a range that holds all of theirs */
    uint64_t work;              /* atoms handled so far */
    wls_address_survey *survey; /* NULL unless one is being made */
    bool escaped;               /* an address within the function went where it is not followed */
} wls_addresses;

/* A state is an array of set indices: the scalar registers, then the lanes. */
static inline uint32_t wls_address_slots(const wls_addresses *addresses)
{
    return WLS_ADDRESS_REGISTERS + addresses->lane_count;
}

/* Returns the state at the function's entry. */
uint32_t *wls_start_addresses(wls_addresses *addresses, const wls_function *function,
                              wls_arena *arena);
/* Applies an instruction other than a call or jump. */
void wls_apply_to_addresses(wls_addresses *addresses, uint32_t *state, uint32_t instruction);
/* Adds `from` to `into`, and says whether that changed it. */
bool wls_join_addresses(wls_addresses *addresses, uint32_t *into, const uint32_t *from);
/* Whether each register holds the same code addresses in both, if any. */
bool wls_hold_same_code(wls_addresses *addresses, const uint32_t *a, const uint32_t *b);
/* Puts the address of `instruction` in a pair of registers. */
void wls_set_code_address(wls_addresses *addresses, uint32_t *state, wls_registers pair,
                          uint32_t instruction);
/* Where s_add_pc_i64 goes. */
wls_atom_set wls_relative_target(wls_addresses *addresses, const uint32_t *state,
                                 uint32_t instruction);
/* The instruction that a WLS_ATOM_CODE points at, which may be one past the last; or WLS_NONE. */
uint32_t wls_instruction_of_atom(const wls_addresses *addresses, wls_atom atom);

static inline wls_atom_set wls_atoms_in(const wls_addresses *addresses, const uint32_t *state,
                                        unsigned number)
{
    return addresses->sets.items[number < WLS_ADDRESS_REGISTERS ? state[number] : 0];
}

static inline bool wls_is_outside(wls_atom atom)
{
    return atom.kind >= WLS_ATOM_FAR && atom.kind <= WLS_ATOM_LINKED;
}

/* Whether every atom is of that kind. */
static inline bool wls_atoms_are(wls_atom_set set, wls_atom_kind kind)
{
    return set.atoms[0].kind == kind && set.atoms[set.count - 1].kind == kind;
}

#endif
