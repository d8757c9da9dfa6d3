/* The launch: how a kernel is started. It comes from the user's options, then from the descriptor
 * and the metadata; what none of them says stays unknown.
 *
 * wls_entry_state_of() is cheap. The others parse the module's metadata when they are first called,
 * which costs as much as a whole check, so ask only for a function that needs the answer. */
#ifndef WLS_IR_LAUNCH_H
#define WLS_IR_LAUNCH_H

#include "ir/function.h"

enum {
    WLS_MOST_WORKITEMS = 1024, /* in a workgroup, on every chip */
    WLS_PACKED_ID_BITS = 10,
    /* gfx12 has the wave's number in bits 29:25 of ttmp8 (LLVM's lowerWaveID). */
    WLS_WAVE_NUMBER_REGISTER = WLS_TTMP0 + 8,
    WLS_WAVE_NUMBER_SHIFT = 25,
};

/* ---- What the user gave ---- */

typedef struct wls_given_argument {
    const char *name; /* NULL if it is given by its offset */
    uint32_t offset;
    uint64_t value;
} wls_given_argument;

/* All zeros gives nothing. */
typedef struct wls_launch_options {
    uint32_t workgroup_size[3]; /* all 0, or all at least 1 */
    bool has_lds_bytes;
    uint32_t lds_bytes; /* added to the kernel's own */
    WLS_LIST(wls_given_argument) arguments;
} wls_launch_options;

/* ---- Registers at the first instruction ---- */

/* A run of SGPRs, counted from s0. */
typedef struct wls_entry_sgprs {
    uint8_t first, count; /* a count of 0: the value does not arrive in SGPRs */
} wls_entry_sgprs;

typedef struct wls_entry_state {
    /* There is a descriptor. Without one, nothing is known of the SGPRs or of the allocation. */
    bool is_known;
    wls_entry_sgprs sgprs[WLS_ENTRY_VALUE_COUNT];
    uint32_t preload_offset; /* in bytes: the argument that the first preloaded SGPR holds */
    uint8_t user_sgprs;      /* those below this number are the same in every wave */
    uint8_t set_sgprs;       /* those from this number on hold nothing */
    /* gfx12 on: the workgroup's x is in ttmp9, and y and z are the halves of ttmp7. */
    bool workgroup_ids_in_ttmps;
    /* How many of a work-item's x, y and z arrive: in v0, v1 and v2, or packed into v0 from bit 0.
     * With no descriptor, as many as --workgroup-size has; so 0 if nothing says. */
    uint8_t workitem_ids;
    bool ids_are_packed;
    /* How many the wave owns, from v0, a0 and s0, after the hardware's rounding up; VCC and its kin
     * are not among the SGPRs. Text and its object give the same. `vgprs` or `sgprs` is 0 if it is
     * unknown, and `agprs` is known when `vgprs` is. */
    uint32_t allocated_vgprs, allocated_agprs, allocated_sgprs;
} wls_entry_state;

wls_entry_state wls_entry_state_of(const wls_function *function);

/* The counts that the file states, as exactly as it does; 0 where it does not. */
typedef struct wls_register_counts {
    uint32_t vgprs; /* AGPRs included where the two share a file */
    uint32_t agprs;
    uint32_t sgprs; /* VCC and the other reserved ones included */
} wls_register_counts;

wls_register_counts wls_register_counts_of(const wls_function *function);

/* ---- The workgroup ---- */

typedef enum wls_size_origin {
    WLS_SIZE_UNKNOWN,
    WLS_SIZE_MAXIMUM,  /* the metadata gives only the most work-items, so the shape is unknown */
    WLS_SIZE_REQUIRED, /* by the metadata */
    WLS_SIZE_GIVEN,    /* by the user */
} wls_size_origin;

typedef struct wls_workgroup {
    wls_size_origin origin;
    uint32_t size[3];        /* x, y, z. A maximum is all in x. All 0 if unknown. */
    uint32_t workitems;      /* their product, at most WLS_MOST_WORKITEMS */
    bool maximum_is_default; /* it is what compilers write when the program says nothing */
    uint32_t lds_bytes;      /* the kernel's own, and any that the user gave */
    /* That is the whole. Otherwise the host may add more at launch, and the file need not say. */
    bool lds_is_known;
} wls_workgroup;

wls_workgroup wls_workgroup_of(const wls_function *function);

/* ---- Arguments ---- */

typedef enum wls_argument_kind {
    WLS_ARGUMENT_VALUE,
    WLS_ARGUMENT_POINTER,     /* to global memory */
    WLS_ARGUMENT_LDS_POINTER, /* to LDS that the host adds at launch */
    WLS_ARGUMENT_HANDLE,      /* an image, sampler, pipe or queue */
    /* Hidden ones, which the runtime fills in. */
    WLS_ARGUMENT_GROUP_SIZE,    /* this and the next three have a `dimension` */
    WLS_ARGUMENT_GROUP_COUNT,   /* of whole workgroups */
    WLS_ARGUMENT_REMAINDER,     /* the size of a last, smaller workgroup */
    WLS_ARGUMENT_GLOBAL_OFFSET, /* of work-item ids */
    WLS_ARGUMENT_ADDED_LDS,     /* in bytes */
    WLS_ARGUMENT_OTHER_HIDDEN,
} wls_argument_kind;

typedef struct wls_argument {
    wls_text name;         /* a hidden one's is its kind, as "hidden_group_size_x"; may be empty */
    uint32_t offset, size; /* in bytes, from the kernarg pointer */
    wls_argument_kind kind;
    uint8_t dimension; /* 0 for x */
    bool has_value;    /* it was given, or follows from an exact size or the given LDS */
    uint64_t value;    /* cut to its size, which is then at most 8 */
} wls_argument;

typedef struct wls_launch {
    wls_entry_state entry;
    wls_workgroup workgroup;
    /* Those of the metadata, then any that were given at other offsets. One of those may lie within
     * a structure that is passed by value. */
    const wls_argument *arguments;
    uint32_t argument_count;
} wls_launch;

const wls_launch *wls_launch_of(const wls_function *function, wls_arena *arena);

/* The argument that holds that byte, one with a value first; or NULL. */
const wls_argument *wls_argument_at(const wls_launch *launch, uint64_t offset);
/* The 4 bytes at that offset from the kernarg pointer. False unless all of them are known. */
bool wls_argument_word(const wls_launch *launch, uint64_t offset, uint32_t *word);

/* The dispatch packet holds the workgroup's size too, as three 16-bit numbers from this offset.
 * Source: the HSA runtime specification, hsa_kernel_dispatch_packet_t. */
enum {
    WLS_DISPATCH_SIZE_OFFSET = 4
};

#endif
