#include "input/text/unknown_instruction.h"

#include "input/port.h"

bool wls_looks_like_mnemonic(wls_text word)
{
    static const char *const prefixes[] = {"v_",       "s_",      "ds_",      "global_",
                                           "flat_",    "buffer_", "tbuffer_", "image_",
                                           "scratch_", "lds_",    "tensor_",  "cluster_"};
    for (size_t i = 0; i < WLS_COUNT_OF(prefixes); i++)
        if (wls_text_starts_with(word, prefixes[i]))
            return true;
    return false;
}

const char *wls_stand_in_for(wls_text statement)
{
    return wls_text_starts_with(statement, "v_") ? "v_nop" : "s_nop 0";
}

wls_status wls_put_stand_in(const wls_loader *loader, wls_arena *arena, wls_function *function,
                            uint32_t index, wls_text statement, wls_error *error)
{
    wls_instruction *instruction = &function->instructions[index];
    if (loader->port) {
        wls_target ported = wls_ported_target(&function->target, loader->port);
        if (wls_parse_operation(arena, &ported, statement, &instruction->operation, NULL) == WLS_OK)
            return WLS_OK;
    }
    if (loader->takes_stand_ins) {
        instruction->origin |= WLS_STAND_IN;
        return wls_parse_operation(arena, &function->target,
                                   wls_text_of(wls_stand_in_for(statement)),
                                   &instruction->operation, error);
    }
    const wls_operation *operation;
    if (wls_parse_operation(arena, &function->target, statement, &operation, error) == WLS_OK)
        wls_set_error(error, "`%.*s` does not fit the wave size, or is unknown to this llvm-mc",
                      WLS_SHOW(statement));
    wls_locate_error(error, function, index);
    return WLS_ERR_UNSUPPORTED;
}
