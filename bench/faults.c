/* Usage: bench_faults FILE...
 * Runs the executor along every path of the files' functions, and prints how many faults it finds.
 */
#include "executor/executor.h"
#include "support/load.h"

#include "base/file.h"

#include <stdio.h>

static unsigned count_faults(wls_arena *arena, const char *path, const char *text)
{
    loaded *program = load_assembly(NULL, text);
    unsigned count = 0;
    for (uint32_t i = 0; i < program->module->function_count; i++) {
        const wls_function *function = load_function(program, i).function;
        fault_list faults = execute_all_paths(arena, function, (executor_rules){0});
        if (faults.count)
            (void)fprintf(stderr, "%s:\n%s", path, describe_faults(arena, function, faults));
        count += faults.count;
    }
    unload(program);
    return count;
}

int main(int argc, char **argv)
{
    wls_arena arena = {0};
    unsigned count = 0;
    for (int i = 1; i < argc; i++, wls_arena_reset(&arena)) {
        wls_text text;
        wls_error error;
        if (wls_read_file(&arena, argv[i], SIZE_MAX, &text, &error) != WLS_OK) {
            (void)fprintf(stderr, "%s\n", error.message);
            return 2;
        }
        count += count_faults(&arena, argv[i], wls_string(&arena, text));
    }
    wls_arena_free(&arena);
    printf("%u\n", count);
    return 0;
}
