#include "check/hazards/clause.h"

#include "check/hazards/profile.h"

enum {
    FARTHEST_MEMBER_NAMED = 64, /* keeps the search for the clashing member from being quadratic */
};

static void add_member(wls_clause *clause, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind != WLS_OPERAND_REGISTERS)
            continue;
        clause->has_result |= (operand->use & WLS_WRITE) != 0;
        for (unsigned n = 0; n < operand->registers.count; n++) {
            unsigned number = operand->registers.first + n;
            if (operand->use & WLS_READ)
                wls_set_bit(clause->read, number);
            if (operand->use & WLS_WRITE)
                wls_set_bit(clause->written, number);
            clause->clashes |=
                wls_has_bit(clause->read, number) && wls_has_bit(clause->written, number);
        }
    }
}

static wls_clash find_clash(const wls_function *function, uint32_t first, uint32_t next)
{
    const wls_operation *joining = wls_operation_at(function, next);
    uint32_t farthest = next - WLS_MIN(next - first, (uint32_t)FARTHEST_MEMBER_NAMED);
    for (uint32_t at = next; at-- > farthest;) {
        const wls_operation *member = wls_operation_at(function, at);
        const wls_operation *pairs[][2] = {
            {joining, member}, {member, joining}, {member, member}, {joining, joining}};
        for (size_t i = 0; i < WLS_COUNT_OF(pairs) && wls_has(member, WLS_IS_MEMORY); i++) {
            wls_registers shared = wls_written_and_read(pairs[i][0], pairs[i][1]);
            if (shared.count)
                return (wls_clash){at, shared};
        }
    }
    return (wls_clash){.member = first};
}

bool wls_clashes_with_clause(wls_clause *clause, const wls_function *function, uint32_t first,
                             uint32_t next, wls_clash *clash)
{
    if (clause->first != first || clause->end > next)
        *clause = (wls_clause){.first = first, .end = first};
    for (; clause->end < next; clause->end++)
        add_member(clause, wls_operation_at(function, clause->end));
    if (!clause->has_result)
        return false;

    const wls_operation *joining = wls_operation_at(function, next);
    add_member(clause, joining);
    clause->end++;
    if (clause->clashes)
        *clash = find_clash(function, first, next);
    else if (wls_has(joining, WLS_STORES))
        *clash = (wls_clash){.member = first};
    else
        return false;
    return true;
}
