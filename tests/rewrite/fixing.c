#include "rewrite/fixing.h"

#include "base/text.h"
#include "support/unit.h"

static int gather(void *builder, const char *data, size_t size)
{
    wls_append(builder, (wls_text){data, size});
    return 0;
}

static void expect_success(const waitless_context *context, waitless_status status)
{
    if (status != WAITLESS_OK)
        fail_msg("%s", waitless_error(context));
}

fixed fix_text(wls_arena *arena, const char *target, unsigned flags, const char *text)
{
    waitless_context *context = waitless_context_new();
    if (target)
        expect_success(context, waitless_set_target(context, target));
    /* The samples read registers that nothing has written, which is not for `fix` to mend. */
    expect_success(context, waitless_set_rule(context, "lint=off"));
    waitless_set_option(context, WAITLESS_STRICT, (flags & STRICT) != 0);
    waitless_set_option(context, WAITLESS_TRACKING, (flags & BRACKETS) != 0);
    waitless_set_option(context, WAITLESS_ALL_PATHS, (flags & ALL_PATHS) != 0);
    waitless_set_option(context, WAITLESS_WAVE_SIZE, flags & WAVE64 ? 64 : 0);
    /* No edit of ours cures these, and random programs are full of them. */
    expect_success(context, waitless_set_rule(context, "lds-race-missing-barrier=off"));
    expect_success(context, waitless_set_rule(context, "lds-race-same-address=off"));

    waitless_input *input;
    waitless_fix *fix;
    expect_success(context, waitless_open_memory(context, "test.s", text, strlen(text), &input));
    expect_success(context, waitless_fix_input(context, input, flags & (STRICT - 1), &fix));
    waitless_input_free(input);
    wls_builder summary = {.arena = arena};
    expect_success(context, waitless_fix_write_summary(context, fix, SIZE_MAX, gather, &summary));
    fixed result = {wls_string(arena, wls_text_of(waitless_fix_text(fix, NULL))),
                    wls_built(&summary), waitless_report_verdict(waitless_fix_report(fix)),
                    *waitless_fix_count(fix)};
    waitless_fix_free(fix);
    waitless_context_free(context);
    return result;
}

static const char *one_side(wls_arena *arena, const char *marked, char own, char other)
{
    wls_builder text = {.arena = arena};
    while (*marked) {
        const char *end = strchrnul(marked, '\n');
        end += *end == '\n';
        if (*marked != other)
            wls_append(&text, wls_text_between(marked + (*marked == own), end));
        marked = end;
    }
    return wls_built(&text);
}

void check_fix(const char *target, unsigned flags, const char *marked, int verdict,
               const char *file, int line)
{
    wls_arena arena = {0};
    fixed result = fix_text(&arena, target, flags, one_side(&arena, marked, '-', '+'));
    const char *expected = one_side(&arena, marked, '+', '-');
    fixed again = fix_text(&arena, target, flags, result.text);
    bool right = strcmp(result.text, expected) == 0 && result.verdict == verdict;
    bool settled = strcmp(again.text, result.text) == 0;
    if (!right)
        print_error("status %d, with:\n%s\n%s", result.verdict, result.text, result.summary);
    if (!settled)
        print_error("a second run changed it:\n%s", again.summary);
    wls_arena_free(&arena);
    if (!right || !settled)
        _fail(file, line);
}
