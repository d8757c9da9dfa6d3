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
    return wider;
}
