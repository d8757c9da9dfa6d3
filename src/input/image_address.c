#include "input/image_address.h"

#include "input/bytes.h"

const wls_operation *wls_widen_image_address(wls_arena *arena, const wls_target *target,
                                             const wls_operation *operation)
{
    if (operation->encoding != WLS_IMAGE || !wls_target_in(target, WLS_GCN))
        return operation;
    /* With a16 one register holds two coordinates; image_get_resinfo takes none. */
    const wls_operand *address = wls_find_operand(operation, WLS_ROLE_ADDRESS);
    if (!address || address->kind != WLS_OPERAND_REGISTERS ||
        operation->mnemonic == WLS_OP_IMAGE_GET_RESINFO ||
        wls_text_contains(wls_operation_text(operation), " a16") ||
        address->registers.first + address->registers.count >= WLS_VGPR0 + 256)
        return operation;
    wls_operation *wider = wls_copy_operation(arena, operation);
    wider->operands[address - operation->operands].registers.count++;
    wider->operands[address - operation->operands].use |= WLS_MAY_BE_LONGER;
    return wider;
}

wls_registers wls_rest_of_image_address(const wls_operation *operation, const wls_operand *address)
{
    /* A third coordinate and a level; and the slopes, along two axes, of two more coordinates. */
    const unsigned usual = 2, slopes = 4;
    wls_text text = wls_operation_text(operation);
    bool has_slopes = wls_text_contains(text, "_d") || wls_text_contains(text, "_cd");
    unsigned first = address->registers.first + address->registers.count;
    return (wls_registers){(uint16_t)first, (uint16_t)WLS_MIN(usual + (has_slopes ? slopes : 0),
                                                              WLS_VGPR0 + 256 - first)};
}
