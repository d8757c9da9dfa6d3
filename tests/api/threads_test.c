/* Threads with a context each share one input and module. `make test-threads` runs this under
 * ThreadSanitizer. */
#include "api/session.h"
#include "support/unit.h"

#include <pthread.h>
#include <string.h>

enum {
    THREADS = 4,
    ROUNDS = 10,
};

typedef struct shared {
    waitless_context *context;
    waitless_input *input;
    waitless_module *module;
    uint64_t digest;
} shared;

/* Returns its argument if every round gave the expected output. */
static void *repeat_session(void *argument)
{
    const shared *work = argument;
    waitless_context *context = waitless_context_copy(work->context);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t digest;
        if (run_session(context, work->input, work->module, &digest) != WAITLESS_OK ||
            digest != work->digest)
            argument = NULL;
    }
    waitless_context_free(context);
    return argument;
}

TEST(threads_get_the_results_that_one_thread_gets)
{
    shared work = {.context = waitless_context_new()};
    assert_int_equal(waitless_open_memory(work.context, "k.s", session_source,
                                          strlen(session_source), &work.input),
                     WAITLESS_OK);
    assert_int_equal(waitless_open_module(work.context, work.input, 0, &work.module), WAITLESS_OK);
    assert_int_equal(run_session(work.context, work.input, work.module, &work.digest), WAITLESS_OK);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, repeat_session, &work), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    waitless_module_free(work.module);
    waitless_input_free(work.input);
    waitless_context_free(work.context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_get_the_results_that_one_thread_gets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
