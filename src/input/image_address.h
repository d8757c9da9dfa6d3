/* On gfx8 and gfx9, an image instruction's words do not say how many registers its address takes:
 * the image's descriptor does, at run time. Assembly says, but LLVM disassembles the fewest that
 * the opcode allows, and a load still in flight into the others would go unnoticed. */
#ifndef WLS_INPUT_IMAGE_ADDRESS_H
#define WLS_INPUT_IMAGE_ADDRESS_H

#include "isa/operation.h"

/* For an operation that was disassembled: the same, with the address of a two-dimensional image,
 * which nearly all are. Its text stays as it is. */
const wls_operation *wls_widen_image_address(wls_arena *arena, const wls_target *target,
                                             const wls_operation *operation);

/* The registers after such an address that an image of more dimensions would take too. */
wls_registers wls_rest_of_image_address(const wls_operation *operation, const wls_operand *address);

#endif
