/* Encodings that differ only in register numbers and offsets have one shape.
 *
 * We know where such fields lie, but not what any opcode does with them. So LLVM decodes two
 * samples of a shape, and if the results differ by just those numbers, we can make the operation
 * of any other encoding of that shape by arithmetic, ten times as fast as by decoding it. */
#ifndef WLS_INPUT_BINARY_SHAPE_H
#define WLS_INPUT_BINARY_SHAPE_H

#include "input/encoding.h"
#include "isa/operation.h"

typedef struct wls_shape wls_shape;

/* Sample 0 or 1 of the encoding's shape. Sample 0 is the same for all its encodings, and for no
 * others. False if the encoding has no field that may vary. */
bool wls_sample_shape(const wls_length_table *table, const wls_words *encoding, unsigned nth,
                      wls_words *sample);

/* From sample 0, and the operations of both samples. NULL if they differ in any other way. */
const wls_shape *wls_learn_shape(wls_arena *arena, const wls_length_table *table,
                                 const wls_words *sample, const wls_operation *first,
                                 const wls_operation *second);

/* NULL if a register is out of range or misaligned; then only LLVM can say what the words are. */
const wls_operation *wls_apply_shape(wls_arena *arena, const wls_shape *shape,
                                     const wls_words *encoding);

#endif
