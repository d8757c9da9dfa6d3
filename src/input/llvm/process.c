#include "input/llvm/process.h"

#include "input/input_limits.h"
#include "input/llvm/confinement.h"
#include "input/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Waiting, as for an include that is a pipe, uses no CPU time. */
    CLOCK_SECONDS_PER_CPU_SECOND = 12,
};

static void keep_descriptors(const int *kept, int count)
{
    /* In two steps, because one descriptor's new number may be another's old one. */
    int moved[count];
    for (int i = 0; i < count; i++)
        moved[i] = kept[i] < count ? fcntl(kept[i], F_DUPFD, count) : kept[i];
    for (int i = 0; i < count; i++)
        dup2(moved[i], i);
    closefrom(count);
}

static void set_limit(int resource, rlim_t limit)
{
    setrlimit((__rlimit_resource_t)resource, &(struct rlimit){limit, limit});
}

/* This runs in the parent's memory, so it makes system calls and nothing else. */
static _Noreturn __attribute__((noinline, no_sanitize_address)) void
become_program(const wls_child_plan *plan, char *const *environment, pid_t parent)
{
    if (plan->confinement >= 0)
        wls_enter_confinement(plan->confinement);
    keep_descriptors(plan->descriptors, plan->descriptor_count);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_DATA, WLS_ASSEMBLER_MEMORY);
    set_limit(RLIMIT_FSIZE, WLS_ASSEMBLER_OUTPUT);
    if (plan->seconds) {
        set_limit(RLIMIT_CPU, plan->seconds);
        alarm(plan->seconds * CLOCK_SECONDS_PER_CPU_SECOND);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    if (getppid() == parent)
        execve(plan->arguments[0], (char *const *)plan->arguments, environment);
    _exit(WLS_CANNOT_EXECUTE);
}

pid_t wls_start_child(const wls_child_plan *plan)
{
    /* Out of memory, LLVM would otherwise start llvm-symbolizer for a stack trace. */
    char *environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", NULL, NULL};
    for (char **entry = environ; *entry; entry++)
        if (wls_text_starts_with(wls_text_of(*entry), "LD_LIBRARY_PATH="))
            environment[1] = *entry;
    /* fork() would run the host's fork handlers and copy its page tables, and posix_spawn() can set
     * no limits. None of the host's signal handlers may run before the child has reset them. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid();
    pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions,clang-analyzer-security.*)
    if (child == 0)
        become_program(plan, environment, parent); // NOLINT(clang-analyzer-unix.Vfork)
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}

bool wls_reap_child(pid_t child, int *status)
{
    *status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) == child;
}

unsigned wls_allowed_seconds(void)
{
    const char *setting = getenv("WAITLESS_ASSEMBLER_SECONDS");
    unsigned long seconds = setting ? strtoul(setting, NULL, 10) : 0;
    return seconds ? (unsigned)WLS_MIN(seconds, 86400) : WLS_ASSEMBLER_SECONDS;
}

wls_status wls_new_memory_file(wls_arena *arena, wls_text contents, int *descriptor,
                               wls_error *error)
{
    *descriptor = memfd_create("waitless", MFD_CLOEXEC);
    if (*descriptor < 0)
        return wls_fail(error, WLS_ERR_IO, "cannot make a file for LLVM: %m");
    wls_close_later(arena, *descriptor);
    if (!wls_write_whole(*descriptor, wls_text_as_bytes(contents)) ||
        lseek(*descriptor, 0, SEEK_SET) != 0)
        return wls_fail(error, WLS_ERR_IO, "cannot write a file for LLVM: %m");
    return WLS_OK;
}
