#include "isa/identity.h"

static bool same_field(const wls_field *a, const wls_field *b)
{
    return a->id == b->id && a->value == b->value && !a->text == !b->text &&
           (!a->text || memcmp(a->text, b->text, a->value) == 0);
}

bool wls_same_wait(const wls_wait *a, const wls_wait *b)
{
    return a && b ? a->counters == b->counters && !memcmp(a->count, b->count, sizeof a->count)
                  : a == b;
}

static uint64_t selections(const wls_operation *operation)
{
    return (uint64_t)operation->offset1 << 32 | (uint32_t)operation->op_sel << 24 |
           (uint32_t)operation->op_sel_hi << 16 | (uint32_t)operation->format_a << 8 |
           operation->format_b;
}

static bool same_opcode_and_modifiers(const wls_operation *a, const wls_operation *b)
{
    if (a->mnemonic != b->mnemonic || a->second_mnemonic != b->second_mnemonic ||
        a->traits != b->traits || a->modifiers != b->modifiers || a->offset != b->offset ||
        selections(a) != selections(b) || a->field_count != b->field_count)
        return false;
    for (unsigned i = 0; i < a->field_count; i++)
        if (!same_field(&a->fields[i], &b->fields[i]))
            return false;
    return true;
}

static bool same_operands(const wls_operation *a, const wls_operation *b, bool with_numbers)
{
    if (a->operand_count != b->operand_count)
        return false;
    for (unsigned i = 0; i < a->operand_count; i++) {
        const wls_operand *x = &a->operands[i], *y = &b->operands[i];
        if (x->use != y->use || x->kind != y->kind || x->role != y->role)
            return false;
        bool same = x->kind == WLS_OPERAND_SYMBOL
                        ? wls_text_equal(wls_operand_text(a, x), wls_operand_text(b, y))
                    : x->kind == WLS_OPERAND_REGISTERS && !with_numbers
                        ? x->registers.count == y->registers.count
                        : x->value == y->value;
        if (!same)
            return false;
    }
    return true;
}

bool wls_same_but_for_registers(const wls_operation *a, const wls_operation *b)
{
    return a == b || (same_opcode_and_modifiers(a, b) && wls_same_wait(a->wait, b->wait) &&
                      same_operands(a, b, false));
}

bool wls_same_operation(const wls_operation *a, const wls_operation *b)
{
    return a == b || (wls_same_but_for_registers(a, b) && same_operands(a, b, true));
}
