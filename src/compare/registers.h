/* What the registers of both versions hold, as the proof walks the segments.
 *
 * A register points to a cell, which says how it came by its value. The term is worked out only
 * when something reads it, and only for the lanes that the reader runs in; so dead values, and what
 * switched-off lanes happen to keep, never have to agree. */
#ifndef WLS_COMPARE_REGISTERS_H
#define WLS_COMPARE_REGISTERS_H

#include "compare/proof.h"

typedef enum wls_cell_kind {
    WLS_CELL_WRITE,   /* `value` in the lanes of `mask`, and `before` in the others */
    WLS_CELL_CLOBBER, /* what the call `value` made of `before` */
    WLS_CELL_MERGE,   /* whichever of the edges into `segment` was taken, but for loops' edges */
    WLS_CELL_LOOP,    /* `before` on entering the loop at `segment`, then what each trip leaves */
} wls_cell_kind;

/* NULL stands for the register's value at the function's entry. */
typedef struct wls_cell {
    uint8_t kind, version;
    uint16_t number;
    bool is_explained;
    uint32_t writer; /* instruction, or WLS_NONE */
    uint32_t segment;
    wls_term *value;
    wls_term *mask; /* NULL for all lanes */
    struct wls_cell *before;
    struct wls_reading *readings; /* earlier answers */
    struct wls_cell *previous;    /* the last that an instruction of this version wrote before it */
} wls_cell;

void wls_start_registers(wls_proof *proof);
/* Makes both versions' registers those at the top of the segment, which becomes the current one.
 * Segments must come in reverse post-order. */
void wls_enter_segment(wls_proof *proof, uint32_t segment);

/* At the current place in a segment: its bottom, once the walk has left it. */
wls_cell *wls_cell_in(const wls_proof *proof, uint32_t segment, unsigned version, unsigned number);
/* Wide in wave64. */
wls_term *wls_exec_in(wls_proof *proof, uint32_t segment, unsigned version);
wls_term *wls_entry_exec(wls_proof *proof);
/* A term that is right in the lanes of the mask `lanes`, or in all if that is NULL. */
wls_term *wls_read_cell(wls_proof *proof, wls_cell *cell, unsigned version, unsigned number,
                        wls_term *lanes);

/* Whichever value came into the segment. The first two words are free, and the rest are term ids.
 */
wls_term *wls_merge_term(wls_proof *proof, uint32_t segment, uint32_t *words, uint32_t size);

/* `cell` needs its kind, version, number, writer, value and mask. */
void wls_write_cell(wls_proof *proof, wls_cell cell);
/* The start of the list of what a version's instructions wrote, the latest first. */
const wls_cell *wls_last_write(const wls_proof *proof, unsigned version);

/* After the last segment, and in this order. The first reads what each trip leaves in the loop
 * variables, and checks their steps. The second checks that those which were taken to be equal stay
 * so. Each returns false if it had to change a guess for the next round. */
bool wls_confirm_steps(wls_proof *proof);
bool wls_confirm_classes(wls_proof *proof);

#endif
