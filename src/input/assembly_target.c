#include "input/assembly_target.h"

#include "input/assembly_lexer.h"
#include "isa/expression.h"

wls_status wls_choose_text_target(wls_text stated, unsigned wave_size,
                                  const wls_input_options *options, wls_target *target,
                                  wls_error *error)
{
    *target = options->target;
    if (stated.size) {
        WLS_TRY(wls_parse_target(stated, target, error));
        if (options->target.processor == target->processor && target->xnack == WLS_UNSPECIFIED)
            target->xnack = options->target.xnack;
    }
    if (!target->processor)
        return wls_fail(error, WLS_ERR_USAGE,
                        "the file has no `.amdgcn_target` line; name the chip with --target, as in "
                        "--target gfx942");
    wave_size = wave_size ? wave_size : options->wave_size;
    return wave_size ? wls_set_wave_size(target, wave_size, error) : WLS_OK;
}

bool wls_shows_wave64(wls_arena *arena, const wls_target *target, wls_text instruction)
{
    wls_target wide = *target;
    wls_error ignored;
    const wls_operation *operation;
    return target->wave_size == 32 && wls_set_wave_size(&wide, 64, &ignored) == WLS_OK &&
           wls_parse_operation(arena, &wide, instruction, &operation, NULL) == WLS_OK;
}

wls_text wls_old_target_name(wls_arena *arena, wls_text operands)
{
    int64_t numbers[3];
    for (size_t i = 0; i < WLS_COUNT_OF(numbers); i++) {
        if (wls_evaluate(wls_take_operand(&operands), NULL, &numbers[i]) != WLS_EXPRESSION_KNOWN)
            return wls_text_of("");
    }
    return wls_text_of(wls_format(arena, "gfx%u%x%x", (unsigned)numbers[0], (unsigned)numbers[1],
                                  (unsigned)numbers[2]));
}

wls_text wls_yaml_value(wls_text text)
{
    text = wls_text_trim(text);
    if (wls_text_starts_with(text, "'") || wls_text_starts_with(text, "\""))
        text = wls_text_after(text, 1);
    wls_text value = {text.data, 0};
    while (value.size < text.size && !strchr("'\" \t#;,", text.data[value.size]))
        value.size++;
    return value;
}
