/* Fails each of our allocations in a whole session in turn, and a sample of Jansson's. The linker
 * sends the library's malloc and calloc here; under AddressSanitizer a leak fails the test too. */
#include "api/session.h"
#include "support/unit.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static long allocations_before_failure = -1;

static bool should_fail(void)
{
    if (allocations_before_failure < 0)
        return false;
    return allocations_before_failure-- == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size)
{
    return should_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return should_fail() ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static waitless_status open_and_run(waitless_context *context, uint64_t *digest)
{
    waitless_input *input = NULL;
    waitless_module *module = NULL;
    waitless_status status =
        waitless_open_memory(context, "k.s", session_source, strlen(session_source), &input);
    if (status == WAITLESS_OK)
        status = waitless_open_module(context, input, 0, &module);
    if (status == WAITLESS_OK)
        status = run_session(context, input, module, digest);
    waitless_module_free(module);
    waitless_input_free(input);
    return status;
}

TEST(a_failed_allocation_is_reported_and_the_context_still_works)
{
    json_set_alloc_funcs(__wrap_malloc, free);
    waitless_context *context = waitless_context_new();
    uint64_t expected = 0, digest = 0;
    assert_int_equal(open_and_run(context, &expected), WAITLESS_OK);
    waitless_context_free(context);

    long failures = 0;
    for (bool has_failed = true; has_failed; failures++) {
        context = waitless_context_new();
        allocations_before_failure = failures;
        waitless_status status = open_and_run(context, &digest);
        has_failed = allocations_before_failure < 0;
        allocations_before_failure = -1;
        if (status != WAITLESS_OK) {
            assert_int_equal(status, WAITLESS_NO_MEMORY);
            assert_int_equal(open_and_run(context, &digest), WAITLESS_OK);
        }
        if (digest != expected)
            fail_msg("the output differs after allocation %ld failed", failures);
        waitless_context_free(context);
    }
    assert_true(failures > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_and_the_context_still_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
