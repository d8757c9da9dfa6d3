/* The opcode table is complete and right: LLVM prints each of its opcodes and says what it reads
 * and writes, and the parser must agree. */
#include "base/map.h"
#include "isa/oracle.h"
#include "support/load.h"
#include "support/unit.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef WLS_LIST(char *) lines;

typedef struct chip {
    const char *name;
    unsigned wave_size;
    bool is_true16;
} chip;

/* One of each family, oldest first; both wave sizes and both 16-bit syntaxes are among them. */
static const chip chips[] = {
    {"gfx803", 64, false},  {"gfx900", 64, false}, {"gfx906", 64, false},  {"gfx908", 64, false},
    {"gfx90a", 64, false},  {"gfx942", 64, false}, {"gfx950", 64, false},  {"gfx1010", 64, false},
    {"gfx1030", 32, false}, {"gfx1100", 32, true}, {"gfx1150", 64, false}, {"gfx1200", 32, false},
    {"gfx1250", 32, true},
};

static wls_arena arena, scratch;
static char folder[] = "/tmp/waitless-opcodes-XXXXXX";
static lines samples[WLS_COUNT_OF(chips)];

static lines run_command(const char *command, const lines *input)
{
    FILE *file = fopen(wls_format(&arena, "%s/input", folder), "w");
    if (!file)
        abort();
    for (uint32_t i = 0; input && i < input->count; i++)
        fprintf(file, "%s\n", input->items[i]);
    assert_int_equal(fclose(file), 0);
    /* NOLINTNEXTLINE(bugprone-command-processor): made of constants and our own folder. */
    FILE *output = popen(wls_format(&arena, "(%s) < %s/input", command, folder), "r");
    if (!output)
        abort();
    lines result = {0};
    char line[2048];
    while (fgets(line, sizeof line, output))
        WLS_PUSH(&arena, &result, wls_string(&arena, wls_text_of(line)));
    assert_int_equal(pclose(output), 0);
    return result;
}

static lines run_probe(const char *command, chip on, const lines *input)
{
    lines result =
        run_command(wls_format(&arena, "%s/probe %s %s +wavefrontsize%u,%creal-true16", folder,
                               command, on.name, on.wave_size, on.is_true16 ? '+' : '-'),
                    input);
    if (input)
        assert_int_equal(result.count, input->count);
    return result;
}

static int build_probe(void **state)
{
    (void)state;
    if (!mkdtemp(folder))
        return -1;
    run_command(wls_format(&arena, "tools/opcodes/probe.sh %s/probe", folder), NULL);
    for (size_t i = 0; i < WLS_COUNT_OF(chips); i++)
        samples[i] = run_probe("samples", chips[i], NULL);
    return 0;
}

static int remove_probe(void **state)
{
    (void)state;
    run_command(wls_format(&arena, "rm -r %s", folder), NULL);
    wls_arena_free(&arena);
    wls_arena_free(&scratch);
    return 0;
}

static wls_target target_of(chip on)
{
    wls_target target;
    wls_error error;
    assert_int_equal(wls_parse_target(wls_text_of(on.name), &target, &error), WLS_OK);
    assert_int_equal(wls_set_wave_size(&target, on.wave_size, &error), WLS_OK);
    return target;
}

/* Compares each text that LLVM accepts with its report, and gives how many there were. */
static unsigned compare_all(chip on, const lines *texts, const lines *reports)
{
    wls_target target = target_of(on);
    unsigned compared = 0, wrong = 0;
    for (uint32_t i = 0; i < reports->count; i++) {
        wls_arena_reset(&scratch);
        llvm_report report;
        if (!read_llvm_report(wls_string(&scratch, wls_text_of(reports->items[i])), &report))
            continue;
        const char *fault = compare_with_llvm(&scratch, &target, texts->items[i], &report);
        compared++;
        if (fault && wrong++ < 20)
            print_error("%s: %s: %s\n", on.name, texts->items[i], fault);
    }
    assert_int_equal(wrong, 0);
    return compared;
}

/* The samples' texts, each changed in place; those that `retype` declines are left out. */
static lines texts_of(const lines *reports, bool (*retype)(char *text))
{
    lines texts = {0};
    for (uint32_t i = 0; i < reports->count; i++) {
        const char *line = reports->items[i];
        char *text = wls_string(&arena, (wls_text){line, strcspn(line, "\t")});
        if (!retype || retype(text))
            WLS_PUSH(&arena, &texts, text);
    }
    return texts;
}

TEST(every_opcode_has_the_reads_and_writes_of_llvm)
{
    for (size_t i = 0; i < WLS_COUNT_OF(chips); i++) {
        lines texts = texts_of(&samples[i], NULL);
        assert_true(compare_all(chips[i], &texts, &samples[i]) > 3000);
    }
}

/* LLVM's own table is no judge of this, since some of its encodings lack the flag. */
TEST(a_transcendental_is_one_in_every_encoding)
{
    for (size_t i = 0; i < WLS_COUNT_OF(chips); i++) {
        wls_target target = target_of(chips[i]);
        lines texts = texts_of(&samples[i], NULL);
        for (uint32_t j = 0; j < texts.count; j++) {
            const char *text = texts.items[j];
            const wls_operation *operation;
            wls_arena_reset(&scratch);
            assert_int_equal(
                wls_parse_operation(&scratch, &target, wls_text_of(text), &operation, NULL),
                WLS_OK);
            if (wls_has(operation, WLS_IS_TRANS) !=
                name_matches(text, "v_?(s_)@(exp|log|rcp|rsq|sqrt|sin|cos|tanh)_*"))
                fail_msg("%s: %s", chips[i].name, text);
        }
    }
}

static bool shout_without_commas(char *text)
{
    int depth = 0;
    for (; *text; text++) {
        depth += (*text == '[' || *text == '(') - (*text == ']' || *text == ')');
        *text = (char)(*text == ',' && depth == 0 ? '\t' : toupper(*text));
    }
    return true;
}

TEST(case_and_commas_change_nothing)
{
    for (size_t i = 0; i < WLS_COUNT_OF(chips); i++) {
        lines texts = texts_of(&samples[i], shout_without_commas);
        assert_int_equal(compare_all(chips[i], &texts, &samples[i]), texts.count);
    }
}

static bool cut(char *text, const char *part)
{
    char *found = strstr(text, part);
    if (found)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
    return found != NULL;
}

static bool drop_suffix(char *text)
{
    bool had_size = cut(text, "_e32") || cut(text, "_e64");
    return cut(text, "_dpp") || cut(text, "_sdwa") || had_size;
}

static bool drop_vcc(char *text)
{
    bool had_result = cut(text, " vcc_lo,") || cut(text, " vcc,");
    return cut(text, ", vcc_lo") || cut(text, ", vcc") || had_result;
}

static unsigned compare_assembled(chip on, lines texts)
{
    lines reports = run_probe("assemble", on, &texts);
    return compare_all(on, &texts, &reports);
}

TEST(what_is_left_out_is_filled_in_as_llvm_does)
{
    for (size_t i = 0; i < WLS_COUNT_OF(chips); i++) {
        assert_true(compare_assembled(chips[i], texts_of(&samples[i], drop_suffix)) > 500);
        assert_true(compare_assembled(chips[i], texts_of(&samples[i], drop_vcc)) > 50);
    }
}

static bool is_no_image(char *text)
{
    return strncmp(text, "image_", 6) != 0 || strstr(text, "dmask");
}

/* Aliases are the names that instructions had on earlier chips. */
TEST(older_spellings_mean_what_they_do_to_llvm)
{
    for (size_t i = 1; i < WLS_COUNT_OF(chips); i++)
        assert_true(compare_assembled(chips[i], texts_of(&samples[i - 1], is_no_image)) > 500);
}

static wls_status parse_bare(const wls_target *target, const char *mnemonic)
{
    const wls_operation *operation;
    wls_arena_reset(&scratch);
    return wls_parse_operation(&scratch, target, wls_text_of(mnemonic), &operation, NULL);
}

TEST(each_processor_has_the_mnemonics_that_llvm_gives_it)
{
    lines names = {0};
    for (wls_mnemonic mnemonic = 1; mnemonic < WLS_MNEMONIC_COUNT; mnemonic++)
        if (!name_matches(wls_mnemonic_name(mnemonic), "v_dual_*") && /* some cannot come first */
            !name_matches(wls_mnemonic_name(mnemonic), "v_pk_*_[fu]64") && /* after LLVM 22 */
            mnemonic != WLS_OP_V_WMMA_F64_16X16X4_F64)
            WLS_PUSH(&arena, &names, (char *)wls_mnemonic_name(mnemonic));
    const wls_processor *processor;
    for (size_t index = 0; (processor = wls_processor_at(index)); index++) {
        if (strncmp(processor->name, "gfx117", 6) == 0 || strstr(processor->name, "11-7"))
            continue; /* LLVM 22 has no chip with their instructions */
        chip on = {processor->llvm_name, processor->families & WLS_GCN ? 64 : 32,
                   processor->families & (WLS_GFX11 | WLS_GFX12)};
        wls_target target = target_of((chip){processor->name, on.wave_size, false});
        lines reports = run_probe("assemble", on, &names);
        for (uint32_t i = 0; i < names.count; i++) {
            bool llvm_has = !strstr(reports.items[i], "instruction not supported") &&
                            !strstr(reports.items[i], "invalid instruction");
            if (llvm_has != (parse_bare(&target, names.items[i]) != WLS_ERR_UNSUPPORTED))
                fail_msg("%s %s %s", processor->name, llvm_has ? "has" : "lacks", names.items[i]);
        }
    }
}

/* The samples above are of opcodes that the probe could assemble. It must have missed none. */
TEST(every_mnemonic_of_llvm_is_in_the_table)
{
    wls_map known = {0};
    for (wls_mnemonic mnemonic = 1; mnemonic < WLS_MNEMONIC_COUNT; mnemonic++)
        *wls_map_at(&arena, &known, wls_text_of(wls_mnemonic_name(mnemonic))) = mnemonic;
    lines opcodes = run_probe("names", chips[0], NULL);
    unsigned compared = 0;
    for (uint32_t i = 0; i < opcodes.count; i++) {
        char *mnemonic = opcodes.items[i];
        const char *opcode = strsep(&mnemonic, "\t");
        cut(mnemonic, "\n");
        drop_suffix(mnemonic);
        if (!*mnemonic || name_matches(opcode, "*_@(si|ci|gfx6|gfx7|pad_s_nop_*)"))
            continue;
        compared++;
        if (wls_map_get(&known, wls_text_of(mnemonic)) == WLS_NONE)
            fail_msg("%s (%s) is missing", mnemonic, opcode);
    }
    assert_true(compared > 30000);
}

/* After a high VGPR, llvm-objdump gives its real number in a comment. */
static void assert_numbered_as_listed(const wls_operation *operation, wls_text listed)
{
    const char *at = wls_string(&scratch, listed);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind != WLS_OPERAND_REGISTERS || !wls_is_vector(operand->registers.first))
            continue;
        wls_text name = wls_operand_text(operation, operand);
        at = strstr(at, wls_format(&scratch, " %.*s", WLS_SHOW(name)));
        assert_non_null(at);
        const char *after = at + 1 + name.size + strspn(at + 1 + name.size, ".l");
        const char *real = strncmp(after, " /*", 3) == 0 ? after : at;
        if (strtol(real + strcspn(real, "0123456789"), NULL, 10) !=
            operand->registers.first - WLS_VGPR0)
            fail_msg("%.*s: operand %u is %s", WLS_SHOW(listed), i,
                     wls_registers_name(&scratch, operand->registers));
        at += name.size;
    }
}

static bool is_vector_instruction(char *text)
{
    return !name_matches(text, "@(s|tensor)_*");
}

TEST(high_vgprs_are_numbered_as_llvm_objdump_does)
{
    lines texts = texts_of(&samples[WLS_COUNT_OF(chips) - 1], is_vector_instruction);
    wls_builder source = {.arena = &arena};
    for (int mode = 0; mode < 2; mode++) { /* each field differs from the others, and from 0 */
        wls_appendf(&source, "s_set_vgpr_msb %s\n", mode ? "0x39" : "0xe4");
        for (uint32_t i = 0; i < texts.count; i++)
            wls_appendf(&source, "%s\n", texts.items[i]);
    }
    lines whole = {0};
    WLS_PUSH(&arena, &whole, wls_built(&source));
    lines listing =
        run_command("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1250 -mattr=+real-true16 "
                    "-filetype=obj | llvm-objdump-22 -d --mattr=+real-true16 - | grep //",
                    &whole);
    loaded *program = load_assembly("gfx1250", wls_built(&source));
    const wls_function *function = program->cfg.function;
    assert_int_equal(listing.count, function->instruction_count);
    for (uint32_t i = 0; i < listing.count; i++) {
        wls_arena_reset(&scratch);
        assert_numbered_as_listed(wls_operation_at(function, i), wls_text_of(listing.items[i]));
    }
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_has_the_reads_and_writes_of_llvm),
        cmocka_unit_test(a_transcendental_is_one_in_every_encoding),
        cmocka_unit_test(case_and_commas_change_nothing),
        cmocka_unit_test(what_is_left_out_is_filled_in_as_llvm_does),
        cmocka_unit_test(older_spellings_mean_what_they_do_to_llvm),
        cmocka_unit_test(each_processor_has_the_mnemonics_that_llvm_gives_it),
        cmocka_unit_test(every_mnemonic_of_llvm_is_in_the_table),
        cmocka_unit_test(high_vgprs_are_numbered_as_llvm_objdump_does),
    };
    return cmocka_run_group_tests(tests, build_probe, remove_probe);
}
