#include "input/text/written_images.h"

#include "input/text/spelling.h"

static bool mentions_images(const wls_macro_source *prepared)
{
    for (uint32_t i = 0; i < prepared->sources.count; i++)
        if (wls_text_contains(prepared->sources.items[i].text, "image_"))
            return true;
    return false;
}

static const wls_operand *image_address(const wls_operation *operation)
{
    const wls_operand *address =
        operation->encoding == WLS_IMAGE ? wls_find_operand(operation, WLS_ROLE_ADDRESS) : NULL;
    return address && address->kind == WLS_OPERAND_REGISTERS ? address : NULL;
}

wls_status wls_find_written_images(wls_arena *arena, const wls_macro_assembly *assembly,
                                   const wls_input_options *options, wls_map *counts,
                                   wls_error *error)
{
    wls_assembler_settings settings = assembly->settings;
    if (!wls_target_in(&settings.target, WLS_GCN) || !mentions_images(&assembly->prepared))
        return WLS_OK;
    wls_assembled printed;
    WLS_TRY(wls_assemble(arena, &assembly->prepared, options, &settings, true, &printed, error));
    wls_spelling read;
    const wls_operation *operation;
    for (wls_text rest = wls_bytes_as_text(printed.output), line; wls_next_line(&rest, &line);) {
        if (!wls_text_starts_with(wls_text_trim(line), "image_") ||
            !wls_read_encoded_line(arena, line, &read) ||
            wls_parse_operation(arena, &settings.target, read.text, &operation, NULL) != WLS_OK ||
            !image_address(operation))
            continue;
        uint32_t *most = wls_map_at(arena, counts, wls_bytes_as_text(read.bytes));
        uint32_t count = image_address(operation)->registers.count;
        *most = *most == WLS_NONE ? count : WLS_MAX(*most, count);
    }
    return WLS_OK;
}

void wls_restore_image_addresses(wls_arena *arena, const wls_map *counts, wls_bytes code,
                                 wls_function *function)
{
    for (uint32_t i = 0; counts->count && i < function->instruction_count; i++) {
        wls_instruction *instruction = &function->instructions[i];
        const wls_operand *address = image_address(instruction->operation);
        wls_text bytes = {(const char *)code.data + instruction->address, instruction->size};
        uint32_t count = address ? wls_map_get(counts, bytes) : WLS_NONE;
        if (count == WLS_NONE || count <= address->registers.count)
            continue;
        wls_operation *wider = wls_copy_operation(arena, instruction->operation);
        wider->operands[address - instruction->operation->operands].registers.count =
            (uint8_t)count;
        instruction->operation = wider;
    }
}
