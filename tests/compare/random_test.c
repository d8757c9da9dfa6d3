#include "compare/dense_programs.h"
#include "compare/trials.h"
#include "corpus/kernels.h"
#include "executor/random_program.h"
#include "support/load.h"
#include "support/unit.h"

#include <stdio.h>

/* WAITLESS_PROGRAMS=N tries that many, where a test run takes a few. */
static unsigned count_programs(void)
{
    const char *given = getenv("WAITLESS_PROGRAMS");
    return given ? (unsigned)strtoul(given, NULL, 10) : 150;
}

TEST(no_edit_to_a_dense_program_is_wrongly_proved)
{
    trial_run run = {.seed = count_programs(), .edits_of_each_kind = 2, .ignores_errors = true};
    for (unsigned i = 0; i < count_programs(); i++) {
        wls_arena arena = {0};
        const char *text = dense_program(&arena, &run.seed);
        loaded *program = load_assembly(NULL, text);
        try_edits(&run, "dense", &program->cfg);
        if (total_of(&run, true).wrongly_proved || total_of(&run, false).wrongly_proved) {
            fprintf(stderr, "%s", text);
            fail();
        }
        unload(program);
        wls_arena_free(&arena);
    }
    edit_totals safe = total_of(&run, false), wild = total_of(&run, true);
    assert_int_equal(safe.differing, 0);
    assert_true(safe.proved * 100 >= safe.made * 98);
    /* The edits are of both sorts, so neither judge can pass by always saying the same. */
    assert_true(wild.proved > wild.made / 10);
    assert_true(wild.differing > wild.made / 50);
}

/* These have every chip's kinds of access, calls, and loops with several entries. */
TEST(no_edit_to_a_random_program_is_wrongly_proved)
{
    trial_run run = {.seed = 1, .edits_of_each_kind = 1, .ignores_errors = true};
    for (unsigned i = 0; i < count_programs() / 2; i++) {
        wls_arena arena = {0};
        program_shape shape = {.chip = random_program_chips[i % WLS_FAMILY_COUNT], .seed = i};
        loaded *program = load_assembly(NULL, random_program(&arena, shape));
        try_edits(&run, wls_format(&arena, "%s, seed %u", shape.chip, i), &program->cfg);
        unload(program);
        wls_arena_free(&arena);
    }
    edit_totals safe = total_of(&run, false), wild = total_of(&run, true);
    assert_int_equal(safe.wrongly_proved + wild.wrongly_proved, 0);
    assert_true(safe.proved > safe.made / 2 && wild.proved > 0);
}

TEST(safe_edits_to_our_kernels_are_proved_and_no_others)
{
    wls_arena arena = {0};
    trial_run run = {.seed = 1, .edits_of_each_kind = 1, .one_in = 4};
    for (const char **path = compiled_kernels(&arena); *path; path++)
        assert_true(try_edits_in_file(&run, *path));
    wls_arena_free(&arena);
    edit_totals safe = total_of(&run, false), wild = total_of(&run, true);
    assert_int_equal(safe.wrongly_proved + wild.wrongly_proved, 0);
    assert_true(safe.made > 200 && wild.differing > 0);
    assert_true(safe.proved * 100 >= (safe.made - safe.with_new_error) * 95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_edit_to_a_dense_program_is_wrongly_proved),
        cmocka_unit_test(no_edit_to_a_random_program_is_wrongly_proved),
        cmocka_unit_test(safe_edits_to_our_kernels_are_proved_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
