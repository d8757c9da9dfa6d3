/* s_clause asks that the next few memory instructions issue with no other wave's between them. A
 * wait may not stand in a clause, so one that gains an instruction ends there.
 *
 * s_delay_alu says how far back the producers of up to two later instructions are, so that the
 * wave can yield instead of stalling. It changes speed alone, so one that cannot be edited stays.
 *
 * Fields: LLVM's SIInsertHardClauses.cpp and AMDGPUInsertDelayAlu.cpp. */
#include "rewrite/hints.h"

enum {
    CLAUSE_LENGTH_MASK = 0x3f, /* holds the length less one */
    DELAY_MASK = 0xf,
    SKIP_SHIFT = 4,
    SKIP_MASK = 0x7,
    SECOND_DELAY_SHIFT = 7,
    FARTHEST_VALU = 4,   /* delays 1 to 4 count vector ALU instructions back */
    PRODUCER_REACH = 64, /* how far back to look for them */
};

static const char *const delay_names[] = {
    "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",    "VALU_DEP_3",        "VALU_DEP_4",
    "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1",
    "SALU_CYCLE_2",  "SALU_CYCLE_3",
};
static const char *const skip_names[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};

static const wls_reason reason = {.purpose = WLS_FOR_HINT};

uint32_t wls_clause_length(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_CLAUSE
               ? (wls_immediate_field(operation) & CLAUSE_LENGTH_MASK) + 1
               : 0;
}

static uint32_t count_in(const wls_additions *additions, wls_traits traits)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < additions->count; i++)
        count += wls_has(additions->items[i].operation, traits);
    return count;
}

/* The additions with any of those traits between an instruction and the one before it. */
static uint32_t added_before(const wls_edits *edits, uint32_t index, wls_traits traits)
{
    const wls_edit *previous = edits->at[index - 1], *own = edits->at[index];
    return (previous ? count_in(&previous->after, traits) : 0) +
           (own ? count_in(&own->before, traits) : 0);
}

static void adjust_clause(const wls_editor *editor, wls_edits *edits, uint32_t index)
{
    const wls_function *function = edits->draft->cfg.function;
    const wls_operation *clause = wls_operation_at(function, index);
    uint32_t length = wls_clause_length(clause), kept = 0;
    bool disturbed = false;
    for (uint32_t i = index + 1; i <= index + length && i < function->instruction_count; i++) {
        if (added_before(edits, i, WLS_IS_ALU)) {
            disturbed = true;
            break;
        }
        if (wls_edited_operation(edits, i))
            kept++;
        else
            disturbed = true;
    }
    if (!disturbed)
        return;
    const wls_operation *shorter = NULL;
    if (kept > 1) {
        uint32_t field = (wls_immediate_field(clause) & ~(uint32_t)CLAUSE_LENGTH_MASK) | (kept - 1);
        shorter = wls_spell(editor, wls_text_of(wls_format(editor->keep, "s_clause 0x%x", field)));
    }
    wls_replace(edits, index, shorter, &reason);
}

/* A delay for the instruction `consumer`, once the vector instructions of the batch are there. */
static uint32_t adjusted_delay(const wls_edits *edits, uint32_t consumer, uint32_t delay)
{
    if (delay > FARTHEST_VALU)
        return delay;
    uint32_t passed = 0, added = 0;
    for (uint32_t i = consumer; passed < delay && i > 0 && consumer - i < PRODUCER_REACH; i--) {
        added += added_before(edits, i, WLS_IS_VALU);
        passed += wls_has(wls_operation_at(edits->draft->cfg.function, i - 1), WLS_IS_VALU);
    }
    return delay + added <= FARTHEST_VALU ? delay + added : 0;
}

static const char *delay_text(wls_arena *arena, uint32_t first, uint32_t skip, uint32_t second)
{
    wls_builder text = {.arena = arena};
    wls_appendf(&text, "s_delay_alu instid0(%s)", delay_names[first]);
    if (second && skip)
        wls_appendf(&text, " | instskip(%s)", skip_names[skip]);
    if (second)
        wls_appendf(&text, " | instid1(%s)", delay_names[second]);
    return wls_built(&text);
}

static void adjust_delay(const wls_editor *editor, wls_edits *edits, uint32_t index)
{
    const wls_function *function = edits->draft->cfg.function;
    uint32_t field = wls_immediate_field(wls_operation_at(function, index));
    uint32_t first = field & DELAY_MASK, skip = field >> SKIP_SHIFT & SKIP_MASK;
    uint32_t second = field >> SECOND_DELAY_SHIFT;
    uint32_t last = index + 1 + skip;
    if (first >= WLS_COUNT_OF(delay_names) || second >= WLS_COUNT_OF(delay_names) ||
        skip >= WLS_COUNT_OF(skip_names) || last >= function->instruction_count)
        return;

    uint32_t new_first = adjusted_delay(edits, index + 1, first);
    uint32_t new_second = adjusted_delay(edits, last, second);
    uint32_t new_skip = 0;
    for (uint32_t i = index + 1; i <= last; i++)
        new_skip +=
            added_before(edits, i, WLS_IS_ALU) + (i < last && wls_edited_operation(edits, i));
    if (new_skip >= WLS_COUNT_OF(skip_names))
        new_second = 0;
    if (new_first == first && new_second == second && (new_skip == skip || !second))
        return;
    if (wls_obstacle_to(editor, edits->draft, index, WLS_ITSELF) == WLS_NO_OBSTACLE)
        wls_replace(edits, index,
                    wls_spell(editor, wls_text_of(delay_text(editor->keep, new_first, new_skip,
                                                             new_second))),
                    &reason);
}

void wls_adjust_hints(const wls_editor *editor, wls_edits *edits)
{
    const wls_function *function = edits->draft->cfg.function;
    /* Clauses first, since removing one changes the count that a delay skips. */
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->mnemonic == WLS_OP_S_CLAUSE)
            adjust_clause(editor, edits, i);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->mnemonic == WLS_OP_S_DELAY_ALU)
            adjust_delay(editor, edits, i);
}
