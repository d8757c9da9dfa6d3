/* Every row of the semantics, in every form that its opcode has, against the executor's ALU.
 *
 * The instruction is lowered on symbols, so the simplifier is tested too. Its terms are evaluated
 * with the registers' real values, and must agree exactly; then with some of them left unknown, and
 * must not contradict. */
#include "analysis/formula_rows.h"
#include "analysis/lane_terms.h"
#include "executor/alu.h"
#include "isa/table.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    TRIES = 10, /* for each form on each target */
    SGPRS = 12,
    VGPRS = 8,
    MNEMONICS = 4096,
};

typedef struct bench {
    wls_arena *arena;
    const wls_target *target;
    wls_values *values;
    wave_registers *before, *after;
    uint64_t seed;
    wls_lane_terms *evaluator;
    bool hides_some;
    uint8_t asked[WLS_REGISTER_COUNT];
} bench;

static uint32_t random_word(uint64_t *seed)
{
    static const uint32_t edges[] = {0,      1,        31,         32,         63,
                                     0x8000, 0xffffff, 0x7fffffff, 0x80000000, UINT32_MAX};
    switch (random_below(seed, 4)) {
    case 0:
        return edges[random_below(seed, WLS_COUNT_OF(edges))];
    case 1:
        return random_below(seed, 70) | random_below(seed, 2) * random_below(seed, 40) << 16;
    default:
        return (uint32_t)random_next(seed);
    }
}

static void randomise(bench *b)
{
    for (unsigned number = 0; number < WLS_SCALAR_END; number++)
        b->before->scalars[number] = b->after->scalars[number] =
            number == WLS_SCC ? random_below(&b->seed, 2) : random_word(&b->seed);
    for (unsigned i = 0; i < 2 * VGPRS; i++) {
        unsigned number = (i < VGPRS ? WLS_VGPR0 : WLS_AGPR0) + i % VGPRS;
        for (unsigned lane = 0; lane < MOST_LANES; lane++)
            lanes_of(b->before, number)[lane] = lanes_of(b->after, number)[lane] =
                random_word(&b->seed);
    }
}

/* Operands */

static const char *random_registers(bench *b, char file, unsigned available, unsigned count)
{
    unsigned first = random_below(&b->seed, available / count) * count;
    return count == 1 ? wls_format(b->arena, "%c%u", file, first)
                      : wls_format(b->arena, "%c[%u:%u]", file, first, first + count - 1);
}

static const char *random_operand(bench *b, const wls_slot *slot)
{
    unsigned count = slot->widths ? (unsigned)__builtin_ctz(slot->widths) + 1 : 1;
    if ((slot->takes & WLS_TAKES_CONSTANT) && (!slot->widths || !random_below(&b->seed, 4)))
        return wls_format(b->arena, "%d",
                          (slot->takes & WLS_TAKES_LITERAL) && random_below(&b->seed, 2)
                              ? (int)(random_word(&b->seed) & 0x0f0f0f0f)
                              : (int)random_below(&b->seed, 80) - 16);
    if ((slot->takes & WLS_TAKES_HALF) && random_below(&b->seed, 4))
        return wls_format(b->arena, "v%u.%c", random_below(&b->seed, VGPRS),
                          "lh"[random_below(&b->seed, 2)]);
    if ((slot->takes & WLS_TAKES_VGPR) &&
        (!(slot->takes & WLS_TAKES_SGPR) || random_below(&b->seed, 4)))
        return random_registers(b, 'v', VGPRS, count);
    if (slot->takes & WLS_TAKES_SGPR)
        return random_registers(b, 's', SGPRS, count);
    if (slot->takes & WLS_TAKES_AGPR)
        return random_registers(b, 'a', VGPRS, count);
    return b->target->wave_size == 64 ? "vcc" : "vcc_lo";
}

static const char *random_modifiers(bench *b, const char *name, const wls_form *form)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    const char *text = "";
    if (strstr(name, "bitop"))
        return wls_format(b->arena, " bitop3:%u", random_below(&b->seed, 256));
    if (form->encoding == WLS_VOP3 && form->slot_count > 2 && strstr(name, "16") &&
        !strstr(name, "cndmask") && !random_below(&b->seed, 3))
        return wls_format(b->arena, " op_sel:[%u,%u,%u%s]", random_below(&b->seed, 2),
                          random_below(&b->seed, 2), random_below(&b->seed, 2),
                          form->slot_count > 3 ? ",1" : "");
    if (!(form->traits & WLS_IS_SDWA))
        return text;
    if (!(form->traits & WLS_IS_COMPARE))
        text = wls_format(b->arena, " dst_sel:%s dst_unused:UNUSED_%s",
                          parts[random_below(&b->seed, 6)],
                          random_below(&b->seed, 2) ? "PAD" : "PRESERVE");
    text = wls_format(b->arena, "%s src0_sel:%s", text, parts[random_below(&b->seed, 6)]);
    return form->slot_count < 3
               ? text
               : wls_format(b->arena, "%s src1_sel:%s", text, parts[random_below(&b->seed, 6)]);
}

static const char *random_instruction(bench *b, const char *name, const wls_form *form)
{
    const char *text =
        wls_format(b->arena, "%s%s", name, form->traits & WLS_IS_SDWA ? "_sdwa" : "");
    for (unsigned i = 0; i < form->slot_count; i++)
        text = wls_format(b->arena, "%s%s %s", text, i ? "," : "",
                          random_operand(b, &wls_slots[form->first_slot + i]));
    if (form->encoding == WLS_VOPD)
        text = wls_format(b->arena, "v_dual_mov_b32 v%u, v1 :: %s", VGPRS, text);
    return wls_format(b->arena, "%s%s", text, random_modifiers(b, name, form));
}

/* Comparing */

static wls_term *read_symbol(void *context, unsigned number, bool all_lanes)
{
    (void)all_lanes;
    bench *b = context;
    b->asked[number] = true;
    return wls_register_term(wls_terms_of(b->values),
                             (wls_term_form){.kind = WLS_TERM_ENTRY, .low = number, .high = 1}, 0,
                             wls_register_range(number));
}

static void bind_registers(bench *b)
{
    b->evaluator = wls_new_lane_terms(b->values, (uint32_t[3]){0}, b->arena);
    for (unsigned number = 0; number < WLS_REGISTER_COUNT; number++) {
        if (!b->asked[number] || (b->hides_some && random_below(&b->seed, 2)))
            continue;
        wls_lane_value value = wls_is_scalar(number)
                                   ? wls_lane_constant(b->before->scalars[number])
                                   : wls_tabulate(wls_lane_values_of(b->evaluator),
                                                  lanes_of(b->before, number), false);
        wls_bind_term(b->evaluator, read_symbol(b, number, true), value);
    }
}

static void compare(bench *b, const char *text, wls_term *term, unsigned number)
{
    bool is_writelane = strstr(text, "writelane"), is_permute = strstr(text, "v_perm");
    uint64_t lanes = wls_is_scalar(number) ? 1
                     : is_writelane        ? UINT64_MAX >> (64 - b->target->wave_size)
                                           : lane_mask(b->before, WLS_EXEC_LO);
    bind_registers(b);
    wls_lane_value value = wls_evaluate_lanes(b->evaluator, term, 0);
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        uint32_t expected = register_value(b->after, number, lane);
        wls_known_bits got = wls_lane_bits(wls_lane_values_of(b->evaluator), value, lane);
        if ((expected & ~got.unknown) != got.ones || !wls_range_holds(term->range, expected) ||
            (got.unknown && !b->hides_some &&
             !(is_permute && term->form.kind == WLS_TERM_FUNCTION)))
            fail_msg("%s `%s`: %s in lane %u is %#x, not %#x with %#x unknown",
                     b->target->processor->name, text,
                     wls_registers_name(b->arena, (wls_registers){(uint16_t)number, 1}), lane,
                     expected, got.ones, got.unknown);
    }
}

/* Says whether anything was compared. */
static bool try_instruction(bench *b, const char *text)
{
    const wls_operation *operation;
    if (wls_parse_operation(b->arena, b->target, wls_text_of(text), &operation, NULL) != WLS_OK)
        return false;
    randomise(b);
    /* With no lane running, the evaluator does not say which lane is the first. */
    b->after->scalars[WLS_EXEC_LO] = b->before->scalars[WLS_EXEC_LO] |=
        1u << random_below(&b->seed, 32);
    if (!run_operation(b->after, operation))
        return false;
    bool has_compared = false;
    wls_register_reader reader = {wls_terms_of(b->values), b->target->wave_size, b, read_symbol};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        for (unsigned number = operand->registers.first;
             (operand->use & WLS_WRITE) && wls_registers_hold(operand->registers, number);
             number++) {
            memset(b->asked, 0, sizeof b->asked);
            wls_term *term = wls_lower_operation(&reader, operation, number);
            for (int hides = 0; term && hides < 2; hides++) {
                b->hides_some = hides;
                compare(b, text, term, number);
                has_compared = true;
            }
        }
    }
    return has_compared;
}

static bench new_bench(loaded *program, uint64_t seed)
{
    bench b = {&program->arena, &program->cfg.function->target,
               wls_values_of(wls_analyses_of(&program->cfg)), .seed = seed};
    b.before = new_wave_registers(b.arena, b.target);
    b.after = new_wave_registers(b.arena, b.target);
    return b;
}

static bool try_form(const char *target, const char *name, const wls_form *form, uint64_t seed)
{
    loaded *program = load_assembly(target, "s_endpgm\n");
    bench b = new_bench(program, seed);
    bool has_compared = false;
    for (unsigned i = 0; i < TRIES; i++)
        has_compared |= try_instruction(&b, random_instruction(&b, name, form));
    unload(program);
    return has_compared;
}

TEST(every_row_agrees_with_the_executor)
{
    static const char *const targets[] = {"gfx803",         "gfx900",  "gfx950", "gfx1030",
                                          "gfx1100 wave64", "gfx1200", "gfx1250"};
    bool is_tested[MNEMONICS] = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(targets); i++) {
        loaded *program = load_assembly(targets[i], "s_endpgm\n");
        wls_isas isa = wls_target_isa(&program->cfg.function->target);
        unload(program);
        for (unsigned mnemonic = 0; mnemonic < MNEMONICS; mnemonic++) {
            wls_opcode opcode;
            const char *name = wls_formula_row_of(mnemonic) ? wls_mnemonic_name(mnemonic) : "";
            if (!wls_find_opcode(wls_text_of(name), isa, &opcode) || opcode.mnemonic != mnemonic)
                continue;
            for (const wls_choice *choice = opcode.choices; choice < opcode.choices_end; choice++)
                if ((choice->isas & isa) && !(wls_forms[choice->form].traits & WLS_IS_DPP))
                    is_tested[mnemonic] |= try_form(targets[i], name, &wls_forms[choice->form],
                                                    mnemonic * 1000003u + choice->form + i);
        }
    }
    unsigned untested = 0;
    for (unsigned mnemonic = 0; mnemonic < MNEMONICS; mnemonic++) {
        const wls_formula_row *row = wls_formula_row_of(mnemonic);
        if (row && row->first != WLS_DO_GET_PC && !is_tested[mnemonic]) {
            print_error("%s was never compared\n", wls_mnemonic_name(mnemonic));
            untested++;
        }
    }
    assert_int_equal(untested, 0);
}

TEST(pairs_of_copies_and_negative_factors_agree_too)
{
    static const struct {
        const char *target, *text;
    } cases[] = {
        {"gfx950", "v_swap_b32 v0, v1"},
        {"gfx950", "v_pk_mov_b32 v[0:1], v[0:1], s[2:3] op_sel:[1,0]"},
        {"gfx950", "v_pk_mov_b32 v[0:1], s[2:3], s[2:3] op_sel:[0,1]"},
        {"gfx950", "v_pk_mov_b32 v[0:1], 0, -1"},
        {"gfx1030", "v_mad_u64_u32 v[0:1], null, 0xfffff400, s3, v[2:3]"},
        {"gfx1030", "v_mad_i64_i32 v[0:1], null, v4, 0xfffff400, v[2:3]"},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(cases); i++) {
        loaded *program = load_assembly(cases[i].target, "s_endpgm\n");
        bench b = new_bench(program, i);
        assert_true(try_instruction(&b, cases[i].text));
        unload(program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_agrees_with_the_executor),
        cmocka_unit_test(pairs_of_copies_and_negative_factors_agree_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
