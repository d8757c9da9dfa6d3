/* How a JIT compiler uses libwaitless: it checks each kernel that it generates, in memory, before
 * assembling it. Build with: cc jit_client.c $(pkg-config --cflags --libs waitless) */
#include <waitless/waitless.h>

#include <stdio.h>

enum {
    LOADS = 4
};

/* Adds up LOADS values. `slack` loosens every wait, as an off-by-one in a generator would. */
static size_t generate_kernel(char *text, size_t capacity, int slack)
{
    FILE *stream = fmemopen(text, capacity, "w");
    if (!stream)
        return 0;
    (void)fprintf(stream, "sum:\n");
    for (int i = 0; i < LOADS; i++)
        (void)fprintf(stream, "  global_load_dword v%d, v0, s[0:1] offset:%d\n", 2 + i, 256 * i);
    for (int i = 0; i < LOADS; i++)
        (void)fprintf(stream, "  s_waitcnt vmcnt(%d)\n  v_add_f32 v1, v1, v%d\n",
                      LOADS - 1 - i + slack, 2 + i);
    (void)fprintf(stream, "  global_store_dword v0, v1, s[2:3]\n  s_endpgm\n");
    long size = ftell(stream);
    return fclose(stream) == 0 && size > 0 ? (size_t)size : 0;
}

/* Returns the command's exit status for this text: 0 only if all of it is clean. */
static int check_kernel(waitless_context *context, const char *text, size_t size)
{
    waitless_input *input = NULL;
    waitless_report *report = NULL;
    int verdict = 2;
    if (waitless_open_memory(context, "sum.s", text, size, &input) == WAITLESS_OK &&
        waitless_report_new(context, &report) == WAITLESS_OK &&
        waitless_check_input(context, input, report) == WAITLESS_OK) {
        const waitless_finding *finding;
        for (size_t i = 0; (finding = waitless_report_finding(report, i)); i++)
            printf("line %u needs %s\n", finding->consumer->line,
                   finding->needs ? finding->needs : "other code");
        const waitless_gap *gap;
        for (size_t i = 0; (gap = waitless_report_gap(report, i)); i++)
            printf("not analysed: %s\n", gap->reason);
        verdict = waitless_report_verdict(report);
    } else {
        printf("%s\n", waitless_error(context));
    }
    waitless_report_free(report);
    waitless_input_free(input);
    return verdict;
}

int main(void)
{
    /* One context serves every compile on this thread, and keeps its memory between them. */
    waitless_context *context = waitless_context_new();
    if (!context || waitless_set_target(context, "gfx942:xnack-") != WAITLESS_OK) {
        waitless_context_free(context);
        return 1;
    }
    for (int slack = 0; slack <= 1; slack++) {
        char text[1024];
        size_t size = generate_kernel(text, sizeof text, slack);
        int verdict = check_kernel(context, text, size);
        printf("slack %d: %s\n", slack, verdict == 0 ? "clean" : "not clean");
    }
    waitless_context_free(context);
    return 0;
}
