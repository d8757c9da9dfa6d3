#include "input/llvm/confinement.h"

#include "input/mapping.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A path that is not there needs no rule. */
static void allow(int rules, const char *path)
{
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE,
                                              open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

int wls_new_confinement(wls_arena *arena, const char *program)
{
    static const char *const system_paths[] = {"/lib", "/lib64", "/usr/lib", "/usr/lib64",
                                               "/etc/ld.so.cache"};
    char real_path[PATH_MAX];
    struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE};
    int rules = realpath(program, real_path)
                    ? (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)
                    : -1;
    if (rules < 0)
        return -1;
    wls_close_later(arena, rules);
    for (size_t i = 0; i < WLS_COUNT_OF(system_paths); i++)
        allow(rules, system_paths[i]);
    allow(rules, real_path);
    *strrchr(real_path, '/') = '\0';
    allow(rules, wls_format(arena, "%s/../lib", real_path));
    return rules;
}

__attribute__((no_sanitize_address)) void wls_enter_confinement(int rules)
{
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, rules, 0);
}
