#include "input/process.h"

#include "input/input_limits.h"
#include "input/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void wls_isolate_child(const int *kept, int count)
{
    /* In two steps, because one descriptor's new number may be another's old one. */
    int moved[count];
    for (int i = 0; i < count; i++)
        moved[i] = kept[i] < count ? fcntl(kept[i], F_DUPFD, count) : kept[i];
    for (int i = 0; i < count; i++)
        dup2(moved[i], i);
    closefrom(count);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

int wls_reap_child(pid_t child)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

wls_status wls_new_memory_file(wls_arena *arena, wls_text contents, int *descriptor,
                               wls_error *error)
{
    *descriptor = memfd_create("waitless", MFD_CLOEXEC);
    if (*descriptor < 0)
        return wls_fail(error, WLS_ERR_IO, "cannot make a file for llvm-mc: %m");
    wls_close_later(arena, *descriptor);
    for (size_t done = 0; done < contents.size;) {
        ssize_t count =
            pwrite(*descriptor, contents.data + done, contents.size - done, (off_t)done);
        if (count <= 0)
            return wls_fail(error, WLS_ERR_IO, "cannot write a file for llvm-mc: %m");
        done += (size_t)count;
    }
    return WLS_OK;
}

static unsigned allowed_seconds(void)
{
    const char *setting = getenv("WAITLESS_ASSEMBLER_SECONDS");
    unsigned long seconds = setting ? strtoul(setting, NULL, 10) : 0;
    return seconds ? (unsigned)WLS_MIN(seconds, 86400) : WLS_ASSEMBLER_SECONDS;
}

enum {
    CANNOT_EXECUTE = 127,
    /* Waiting, as for an include that is a pipe, uses no CPU time. */
    CLOCK_SECONDS_PER_CPU_SECOND = 12,
};

static _Noreturn void become_assembler(const wls_command *command, const int *descriptors,
                                       unsigned seconds)
{
    wls_isolate_child(descriptors, command->input_count + 2);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_DATA, &(struct rlimit){WLS_ASSEMBLER_MEMORY, WLS_ASSEMBLER_MEMORY});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){WLS_ASSEMBLER_OUTPUT, WLS_ASSEMBLER_OUTPUT});
    alarm(seconds * CLOCK_SECONDS_PER_CPU_SECOND);
    /* Out of memory, LLVM would otherwise start llvm-symbolizer for a stack trace. */
    char *environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", NULL, NULL};
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0)
            environment[1] = *entry;
    execve(command->arguments[0], (char *const *)command->arguments, environment);
    _exit(CANNOT_EXECUTE);
}

static wls_status judge(const wls_command *command, int status, const wls_outcome *outcome,
                        wls_error *error)
{
    int killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (killed_by == SIGKILL || killed_by == SIGXCPU || killed_by == SIGALRM)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "expanding it takes llvm-mc more than the limit of %u s; if it has no "
                        "runaway macro or repeat, raise WAITLESS_ASSEMBLER_SECONDS",
                        allowed_seconds());
    if (killed_by == SIGXFSZ || outcome->output.size >= WLS_ASSEMBLER_OUTPUT)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "it expands to more than the limit of %" PRIu64 " MiB",
                        WLS_ASSEMBLER_OUTPUT / WLS_MIB);
    if (killed_by && (wls_text_contains(outcome->messages, "out of memory") ||
                      wls_text_contains(outcome->messages, "bad_alloc")))
        return wls_fail(error, WLS_ERR_LIMIT,
                        "expanding it takes llvm-mc more than the limit of %" PRIu64
                        " MiB of memory",
                        WLS_ASSEMBLER_MEMORY / WLS_MIB);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_EXECUTE)
        return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                        "%s does not start; reinstall it, or set WAITLESS_LLVM to another LLVM",
                        command->arguments[0]);
    return WLS_OK;
}

wls_status wls_run_assembler(wls_arena *arena, const wls_command *command, wls_outcome *outcome,
                             wls_error *error)
{
    int *descriptors = WLS_NEW_ARRAY(arena, int, (size_t)command->input_count + 2);
    for (int i = 0; i < command->input_count; i++)
        descriptors[i ? i + 2 : 0] = command->inputs[i];
    WLS_TRY(wls_new_memory_file(arena, (wls_text){0}, &descriptors[STDOUT_FILENO], error));
    WLS_TRY(wls_new_memory_file(arena, (wls_text){0}, &descriptors[STDERR_FILENO], error));
    lseek(descriptors[STDIN_FILENO], 0, SEEK_SET); /* an earlier run may have read it */
    unsigned seconds = allowed_seconds();
    pid_t child = fork();
    if (child == 0)
        become_assembler(command, descriptors, seconds);
    if (child < 0)
        return wls_fail(error, WLS_ERR_IO, "cannot start llvm-mc: %m");
    int status = wls_reap_child(child);

    wls_bytes output, messages;
    if (!wls_map_descriptor(arena, descriptors[STDOUT_FILENO], &output) ||
        !wls_map_descriptor(arena, descriptors[STDERR_FILENO], &messages))
        return wls_fail(error, WLS_ERR_IO, "cannot read llvm-mc's output: %m");
    *outcome = (wls_outcome){status == 0, output, wls_bytes_as_text(messages)};
    return judge(command, status, outcome, error);
}
