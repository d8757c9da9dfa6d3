#include "corpus/kernels.h"
#include "corpus/mutation.h"
#include "support/unit.h"

TEST(check_and_executor_agree_on_every_mutant_of_our_kernels)
{
    wls_arena arena = {0};
    mutation_run run = {0};
    for (const char **path = compiled_kernels(&arena); *path; path++)
        mutate_file(&run, *path);
    wls_arena_free(&arena);
    assert_int_equal(run.disagreements, 0);
    /* Most waits guard a register, and some only order memory. */
    assert_in_range(run.faulty, run.tried / 2, run.tried - 1);
    assert_true(run.tried > 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(check_and_executor_agree_on_every_mutant_of_our_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
