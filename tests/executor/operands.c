#include "executor/operands.h"

#include "base/hash.h"

#include <ctype.h>

wave_registers *new_wave_registers(wls_arena *arena, const wls_target *target)
{
    wave_registers *wave = WLS_NEW(arena, wave_registers);
    wave->target = target;
    wave->scalars[WLS_EXEC_LO] = UINT32_MAX;
    wave->scalars[WLS_EXEC_HI] = target->wave_size == 64 ? UINT32_MAX : 0;
    return wave;
}

/* The text has no NUL, so the C library cannot be given it. */
static int64_t number_at(const char *at, const char *end)
{
    char digits[32] = "";
    memcpy(digits, at, WLS_MIN((size_t)(end - at), sizeof digits - 1));
    return (int64_t)strtoull(digits, NULL, 0);
}

static uint64_t named_value(wls_text name)
{
    if (name.size && (isdigit((unsigned char)name.data[0]) || name.data[0] == '-'))
        return (uint64_t)number_at(name.data, name.data + name.size);
    if (wls_text_starts_with(name, "lit64("))
        return (uint64_t)number_at(name.data + strlen("lit64("), name.data + name.size);
    if (wls_text_is(name, "src_shared_base"))
        return (uint64_t)SHARED_APERTURE << 32;
    return wls_hash(name.data, name.size);
}

uint64_t operand_value(const wave_registers *wave, const wls_operation *operation,
                       const wls_operand *operand, unsigned lane)
{
    if (!operand)
        return 0;
    if (operand->kind == WLS_OPERAND_REGISTERS) {
        unsigned first = operand->registers.first;
        uint64_t high = operand->registers.count > 1 ? register_value(wave, first + 1, lane) : 0;
        return high << 32 | register_value(wave, first, lane);
    }
    if (operand->kind == WLS_OPERAND_CONSTANT)
        return (uint64_t)(int64_t)operand->value;
    if (operand->kind == WLS_OPERAND_SPECIAL && operand->value == WLS_SPECIAL_NULL)
        return 0;
    if (operand->kind == WLS_OPERAND_SPECIAL && operand->value == WLS_SPECIAL_VCCZ)
        return lane_mask(wave, WLS_VCC_LO) == 0;
    if (operand->kind == WLS_OPERAND_SPECIAL && operand->value == WLS_SPECIAL_EXECZ)
        return lane_mask(wave, WLS_EXEC_LO) == 0;
    return named_value(wls_operand_text(operation, operand));
}

static const char *end_of(const wls_operation *operation)
{
    wls_text text = wls_operation_text(operation);
    return text.data + text.size;
}

const char *modifier_text(const wls_operation *operation, const char *name)
{
    wls_text text = wls_operation_text(operation);
    for (size_t i = 1; i < text.size; i++)
        if (wls_is_blank(text.data[i - 1]) && wls_text_starts_with(wls_text_after(text, i), name))
            return text.data + i + strlen(name);
    return NULL;
}

int64_t modifier_value(const wls_operation *operation, const char *name, int64_t otherwise)
{
    const char *at = modifier_text(operation, name);
    return at ? number_at(at, end_of(operation)) : otherwise;
}

uint64_t modifier_list(const wls_operation *operation, const char *name, unsigned bits,
                       uint64_t otherwise)
{
    const char *at = modifier_text(operation, name);
    if (!at)
        return otherwise;
    uint64_t entries = 0;
    for (unsigned shift = 0; *at != ']'; at++)
        if (isdigit((unsigned char)*at)) {
            entries |= (uint64_t)(*at - '0') << shift;
            shift += bits;
        }
    return entries;
}

uint64_t hash_of_modifiers(const wls_operation *operation)
{
    const char *at = NULL, *end = end_of(operation);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        wls_text text = wls_operand_text(operation, &operation->operands[i]);
        if (text.size && (!at || text.data + text.size > at))
            at = text.data + text.size;
    }
    uint64_t hash = 0;
    for (; at && at < end; at++)
        if (isalnum((unsigned char)*at))
            hash = stir(hash, (uint8_t)*at);
    return hash;
}
