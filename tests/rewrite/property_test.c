/* Fixes random programs and real kernels, and has the executor judge the results. */
#include "corpus/kernels.h"
#include "executor/executor.h"
#include "executor/random_program.h"
#include "rewrite/fixing.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"

#include "base/file.h"
#include "timing/noise.h"
#include "timing/predict.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WALKS = 6,
    KERNEL_ONE_IN = 3, /* the benchmark refills them all */
};

/* WAITLESS_SEEDS=N makes a longer run. */
static uint64_t seed_count(uint64_t usual)
{
    const char *setting = getenv("WAITLESS_SEEDS");
    return setting ? strtoull(setting, NULL, 10) : usual;
}

static void expect(bool holds, const char *what, const char *input, const fixed *output)
{
    if (holds)
        return;
    print_error("%s\n---- from:\n", what);
    fputs(input, stderr);
    fputs("---- to:\n", stderr);
    fputs(output->text, stderr);
    fail_msg("%s", output->summary);
}

static bool has_faults(wls_arena *arena, const char *text)
{
    loaded *program = load_assembly(NULL, text);
    bool any = false;
    for (uint32_t i = 0; i < program->module->function_count && !any; i++) {
        const wls_function *function = load_function(program, i).function;
        fault_list faults = execute_all_paths(arena, function, (executor_rules){0});
        any = faults.count > 0;
        if (any)
            print_error("%s", describe_faults(arena, function, faults));
    }
    unload(program);
    return any;
}

/* Fixes the text, and expects a clean result with no fault that a second run leaves alone. */
static fixed fix_soundly(wls_arena *arena, unsigned flags, const char *text)
{
    fixed result = fix_text(arena, NULL, flags, text);
    expect(result.verdict == 0, "errors remain", text, &result);
    expect(!strstr(result.summary, " was not tightened"), "it gave up", text, &result);
    expect(!has_faults(arena, result.text), "the executor finds a fault", text, &result);
    fixed again = fix_text(arena, NULL, flags, result.text);
    expect(strcmp(again.text, result.text) == 0, "a second run changes it", result.text, &again);
    return result;
}

/* ---- Bounds at observers ----------------------------------------------------------------- */

typedef struct sighting {
    const wls_operation *operation;
    uint8_t bounds[WLS_FIRST_DEPCTR];
} sighting;

typedef struct sightings {
    wls_arena *arena;
    bool of_everything;
    WLS_LIST(sighting) list;
} sightings;

static void sight(void *data, const wls_function *function, uint32_t instruction,
                  const uint8_t *bounds)
{
    sightings *seen = data;
    sighting one = {.operation = wls_operation_at(function, instruction)};
    memcpy(one.bounds, bounds, sizeof one.bounds);
    if (seen->of_everything || is_observable(one.operation))
        WLS_PUSH(seen->arena, &seen->list, one);
}

static sightings walk_through(wls_arena *arena, const loaded *program, uint64_t seed,
                              bool of_everything)
{
    sightings seen = {.arena = arena, .of_everything = of_everything};
    execute_path(arena, program->cfg.function, (executor_rules){0},
                 (walk){.seed = seed, .branch_limit = 60, .observe = sight, .data = &seen});
    return seen;
}

static bool keeps_bounds(wls_arena *arena, const char *old_text, const char *new_text)
{
    loaded *old = load_assembly(NULL, old_text), *new = load_assembly(NULL, new_text);
    bool kept = true;
    for (uint64_t seed = 0; seed < WALKS; seed++) {
        sightings before = walk_through(arena, old, seed, false),
                  after = walk_through(arena, new, seed, false);
        kept &= before.list.count == after.list.count;
        for (uint32_t i = 0; kept && i < before.list.count; i++) {
            kept =
                before.list.items[i].operation->mnemonic == after.list.items[i].operation->mnemonic;
            for (int counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
                kept &= after.list.items[i].bounds[counter] <= before.list.items[i].bounds[counter];
        }
    }
    unload(old);
    unload(new);
    return kept;
}

static uint64_t predicted_clocks(const char *text)
{
    loaded *program = load_assembly(NULL, text);
    uint64_t cycles, *elapsed = WLS_NEW_ARRAY(&program->arena, uint64_t,
                                              program->cfg.function->instruction_count);
    wls_error error;
    assert_int_equal(wls_predict_clocks(&program->cfg, 1, &program->arena, &program->scratch,
                                        &cycles, elapsed, &error),
                     WLS_OK);
    unload(program);
    return cycles;
}

/* ---- Random programs --------------------------------------------------------------------- */

static const char *program_for(wls_arena *arena, uint64_t seed, wait_density waits)
{
    return random_program(arena,
                          (program_shape){.chip = random_program_chips[seed % WLS_FAMILY_COUNT],
                                          .seed = seed,
                                          .waits = waits});
}

TEST(a_program_without_waits_is_filled_in)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < seed_count(260); seed++, wls_arena_reset(&arena))
        fix_soundly(&arena, seed % 2 ? REPAIR : BRACKETS, program_for(&arena, seed, NO_WAITS));
    wls_arena_free(&arena);
}

TEST(a_repair_loosens_nothing)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < seed_count(260); seed++, wls_arena_reset(&arena)) {
        const char *text = program_for(&arena, seed, SOME_WAITS);
        fixed repaired = fix_soundly(&arena, ALL_PATHS, text);
        /* This one cure adds observers of its own, so the two walks would not line up. */
        if (!strstr(repaired.summary, "export-priority"))
            expect(keeps_bounds(&arena, text, repaired.text), "a bound is looser", text, &repaired);
    }
    wls_arena_free(&arena);
}

TEST(a_strict_repair_settles)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < seed_count(130); seed++, wls_arena_reset(&arena))
        fix_soundly(&arena, ALL_PATHS | STRICT, program_for(&arena, seed, SOME_WAITS));
    wls_arena_free(&arena);
}

TEST(a_repair_of_feasible_paths_holds_when_the_program_runs)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < seed_count(260); seed++, wls_arena_reset(&arena)) {
        const char *text = program_for(&arena, seed, SOME_WAITS);
        fixed repaired = fix_text(&arena, NULL, REPAIR, text);
        expect(repaired.verdict == 0, "errors remain", text, &repaired);
        loaded *program = load_assembly(NULL, repaired.text);
        uint32_t faults = 0;
        for (uint64_t run = 0; run < WALKS; run++)
            faults += execute_path(&arena, program->cfg.function, (executor_rules){0},
                                   (walk){.choice = BRANCH_BY_VALUES, .seed = run})
                          .count;
        unload(program);
        expect(faults == 0, "the executor finds a fault", text, &repaired);
    }
    wls_arena_free(&arena);
}

TEST(tightening_loosens_no_bound_at_an_observer_and_costs_no_time)
{
    wls_arena arena = {0};
    uint64_t count = seed_count(130), changed = 0;
    for (uint64_t seed = 0; seed < count; seed++, wls_arena_reset(&arena)) {
        const char *text =
            fix_text(&arena, NULL, ALL_PATHS, program_for(&arena, seed, MANY_WAITS)).text;
        fixed tight = fix_soundly(&arena, ALL_PATHS | TIGHTEN | (seed % 4 ? 0 : BRACKETS), text);
        expect(keeps_bounds(&arena, text, tight.text), "a bound is looser", text, &tight);
        uint64_t before = predicted_clocks(text), after = predicted_clocks(tight.text);
        expect(after <= before || wls_is_noise(before, after), "it is slower", text, &tight);
        changed += strcmp(text, tight.text) != 0;
    }
    assert_true(changed > count / 2);
    wls_arena_free(&arena);
}

TEST(tightening_without_fences_still_guards_every_register)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < seed_count(130); seed++, wls_arena_reset(&arena))
        fix_soundly(&arena, ALL_PATHS | NO_FENCES, program_for(&arena, seed, MANY_WAITS));
    wls_arena_free(&arena);
}

/* ---- Merging ----------------------------------------------------------------------------- */

enum {
    SCALARS = 3, /* pairs: s[0:1], s[2:3] and vcc */
    LABELS = 4,
};

static const char *scalar_program(wls_arena *arena, uint64_t seed)
{
    static const char *const pairs[SCALARS] = {"s[0:1]", "s[2:3]", "vcc"};
    static const char *const fields[] = {"sa_sdst", "va_sdst", "va_vcc"};
    wls_builder text = {.arena = arena};
    wls_appendf(&text,
                ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\nkernel:\n v_cmp_eq_u32 vcc, v0, v1\n",
                seed % 2 ? "gfx1100" : "gfx1200");
    for (int label = 0; label < LABELS; label++) {
        wls_appendf(&text, ".L%d:\n", label);
        for (int i = 0; i < 8; i++) {
            const char *pair = pairs[random_below(&seed, SCALARS)];
            uint32_t kind = random_below(&seed, 12);
            if (kind < 2)
                wls_appendf(&text, " s_mov_b64 %s, 0\n", pair);
            else if (kind < 4)
                wls_appendf(&text, " v_cmp_eq_u32 %s, v0, v1\n", pair);
            else if (kind < 6)
                wls_appendf(&text, " v_cndmask_b32 v2, v0, v1, %s\n", pair);
            else if (kind < 11)
                wls_appendf(&text, " s_waitcnt_depctr depctr_%s(0)\n",
                            fields[random_below(&seed, 3)]);
            else
                wls_appendf(&text, " s_cbranch_execz .L%u\n", random_below(&seed, LABELS));
        }
    }
    wls_appendf(
        &text,
        " s_endpgm\n.amdhsa_kernel kernel\n .amdhsa_wavefront_size32 0\n.end_amdhsa_kernel\n");
    return wls_built(&text);
}

/* Along a path: for each read, a bit for each earlier write of its register, set if a wait on that
 * write's field lies between them. Waits are left out of the numbering. */
static uint64_t *waited_pairs(wls_arena *arena, const sightings *path, uint32_t *count)
{
    enum {
        MOST = 64
    };
    uint64_t *pairs = WLS_NEW_ARRAY(arena, uint64_t, MOST), waited = 0;
    uint64_t by_field[WLS_COUNTER_COUNT] = {0}, by_register[WLS_SCALAR_END] = {0};
    *count = 0;
    for (uint32_t i = 0; i < path->list.count && *count < MOST; i++) {
        const wls_operation *operation = path->list.items[i].operation;
        if (wls_has(operation, WLS_IS_WAIT)) {
            for (wls_counter_id field = 0; field < WLS_COUNTER_COUNT; field++)
                waited |= wls_waits_for_zero(operation->wait, field) ? by_field[field] : 0;
            continue;
        }
        const wls_operand *read = wls_find_operand(operation, WLS_ROLE_MASK);
        const wls_operand *written = wls_find_operand(operation, WLS_ROLE_DST);
        if (read) {
            pairs[*count] = by_register[read->registers.first] & waited;
        } else if (written) {
            wls_counter_id field = wls_has(operation, WLS_IS_SALU)          ? WLS_CNT_SA_SDST
                                   : written->registers.first == WLS_VCC_LO ? WLS_CNT_VA_VCC
                                                                            : WLS_CNT_VA_SDST;
            by_field[field] |= UINT64_C(1) << *count;
            by_register[written->registers.first] |= UINT64_C(1) << *count;
        }
        ++*count;
    }
    return pairs;
}

static bool keeps_waited_pairs(wls_arena *arena, const char *old_text, const char *new_text)
{
    loaded *old = load_assembly(NULL, old_text), *new = load_assembly(NULL, new_text);
    bool kept = true;
    for (uint64_t seed = 0; seed < (uint64_t)4 * WALKS; seed++) {
        sightings before = walk_through(arena, old, seed, true),
                  after = walk_through(arena, new, seed, true);
        uint32_t old_count, new_count;
        const uint64_t *old_pairs = waited_pairs(arena, &before, &old_count);
        const uint64_t *new_pairs = waited_pairs(arena, &after, &new_count);
        kept &= old_count == new_count && after.list.count <= before.list.count;
        for (uint32_t i = 0; i < old_count; i++)
            kept &= (old_pairs[i] & ~new_pairs[i]) == 0;
    }
    unload(old);
    unload(new);
    return kept;
}

TEST(merging_keeps_a_wait_between_each_write_and_read_that_had_one)
{
    wls_arena arena = {0};
    uint64_t count = seed_count(150), changed = 0;
    for (uint64_t seed = 0; seed < count; seed++, wls_arena_reset(&arena)) {
        const char *text = fix_text(&arena, NULL, ALL_PATHS, scalar_program(&arena, seed)).text;
        fixed tight = fix_soundly(&arena, ALL_PATHS | TIGHTEN, text);
        expect(keeps_waited_pairs(&arena, text, tight.text), "a pair lost its wait", text, &tight);
        changed += strcmp(text, tight.text) != 0;
    }
    assert_true(changed > count / 2);
    wls_arena_free(&arena);
}

/* ---- Compiled kernels -------------------------------------------------------------------- */

static const char *without_waits_or_cures(wls_arena *arena, wls_text text)
{
    wls_builder stripped = {.arena = arena};
    for (wls_text line; wls_next_line(&text, &line);) {
        wls_text statement = wls_text_trim(line);
        if (!wls_text_starts_with(statement, "s_wait") &&
            !wls_text_starts_with(statement, "s_nop") && !wls_text_starts_with(statement, "v_nop"))
            wls_appendf(&stripped, "%.*s\n", WLS_SHOW(line));
    }
    return wls_built(&stripped);
}

TEST(compiled_kernels_are_stripped_and_filled_in_again)
{
    wls_arena paths = {0}, arena = {0};
    uint64_t seed = 1;
    for (const char **path = compiled_kernels(&paths); *path; path++, wls_arena_reset(&arena)) {
        if (random_below(&seed, KERNEL_ONE_IN))
            continue;
        wls_text text;
        wls_error error;
        assert_int_equal(wls_read_file(&arena, *path, SIZE_MAX, &text, &error), WLS_OK);
        fix_soundly(&arena, REPAIR, without_waits_or_cures(&arena, text));
    }
    wls_arena_free(&arena);
    wls_arena_free(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_without_waits_is_filled_in),
        cmocka_unit_test(a_repair_loosens_nothing),
        cmocka_unit_test(a_strict_repair_settles),
        cmocka_unit_test(a_repair_of_feasible_paths_holds_when_the_program_runs),
        cmocka_unit_test(tightening_loosens_no_bound_at_an_observer_and_costs_no_time),
        cmocka_unit_test(tightening_without_fences_still_guards_every_register),
        cmocka_unit_test(merging_keeps_a_wait_between_each_write_and_read_that_had_one),
        cmocka_unit_test(compiled_kernels_are_stripped_and_filled_in_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
