#include "corpus/kernels.h"

#include "base/text.h"
#include "support/unit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char **compiled_kernels(wls_arena *arena)
{
    /* NOLINTNEXTLINE(bugprone-command-processor): the command is a constant. */
    FILE *list = popen("python3 tests/support/kernels.py", "r");
    if (!list)
        abort();
    WLS_LIST(const char *) paths = {0};
    char line[PATH_MAX + 1];
    while (fgets(line, sizeof line, list))
        WLS_PUSH(arena, &paths, wls_string(arena, (wls_text){line, strcspn(line, "\n")}));
    assert_int_equal(pclose(list), 0);
    WLS_PUSH(arena, &paths, NULL);
    return paths.items;
}
