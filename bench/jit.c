/* jit FILE: prints the least CPU time, in seconds, that the library takes to check a kernel from
 * memory, first with a new context each time and then with one that is kept. */
#include <waitless/waitless.h>

#include <stdio.h>
#include <time.h>

enum {
    ROUNDS = 300,
    LARGEST_KERNEL = 1 << 20,
};

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool is_clean(waitless_context *context, const char *text, size_t size)
{
    waitless_input *input = NULL;
    waitless_report *report = NULL;
    bool clean = waitless_open_memory(context, "kernel.s", text, size, &input) == WAITLESS_OK &&
                 waitless_report_new(context, &report) == WAITLESS_OK &&
                 waitless_check_input(context, input, report) == WAITLESS_OK &&
                 waitless_report_verdict(report) == 0;
    waitless_report_free(report);
    waitless_input_free(input);
    return clean;
}

/* `kept` may be NULL. */
static bool print_least_time(waitless_context *kept, const char *text, size_t size)
{
    double least = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        waitless_context *own = kept ? NULL : waitless_context_new();
        bool clean = (kept || own) && is_clean(kept ? kept : own, text, size);
        waitless_context_free(own);
        double taken = cpu_seconds() - start;
        if (!clean)
            return false;
        least = taken < least ? taken : least;
    }
    return printf("%f\n", least) > 0;
}

int main(int count, char **arguments)
{
    static char text[LARGEST_KERNEL];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(text, 1, sizeof text, file);
    (void)fclose(file);
    waitless_context *context = waitless_context_new();
    bool measured =
        context && print_least_time(NULL, text, size) && print_least_time(context, text, size);
    waitless_context_free(context);
    return measured ? 0 : 1;
}
