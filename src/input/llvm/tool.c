#include "input/llvm/tool.h"

#include "input/input_limits.h"
#include "input/llvm/confinement.h"
#include "input/mapping.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *feature(wls_setting setting, const char *on, const char *off)
{
    return setting == WLS_ON ? on : setting == WLS_OFF ? off : "";
}

const char *wls_features_option(wls_arena *arena, const wls_target *target, wls_setting true16)
{
    return wls_format(arena, "-mattr=%s%s%s%s", wls_wave_feature(target->wave_size),
                      target->processor->has_xnack ? feature(target->xnack, ",+xnack", ",-xnack")
                                                   : "",
                      feature(target->sramecc, ",+sramecc", ",-sramecc"),
                      feature(true16, ",+real-true16", ",-real-true16"));
}

static wls_status judge(const char *program, int status, const wls_outcome *outcome,
                        wls_error *error)
{
    const char *name = strrchr(program, '/') + 1;
    int killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (killed_by == SIGKILL || killed_by == SIGXCPU || killed_by == SIGALRM)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "it takes %s more than the limit of %u s; if it has no runaway macro or "
                        "repeat, raise WAITLESS_ASSEMBLER_SECONDS",
                        name, wls_allowed_seconds());
    if (killed_by == SIGXFSZ || outcome->output.size >= WLS_ASSEMBLER_OUTPUT)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "it expands to more than the limit of %" PRIu64 " MiB",
                        WLS_ASSEMBLER_OUTPUT / WLS_MIB);
    if (killed_by && (wls_text_contains(outcome->messages, "out of memory") ||
                      wls_text_contains(outcome->messages, "bad_alloc")))
        return wls_fail(error, WLS_ERR_LIMIT,
                        "it takes %s more than the limit of %" PRIu64 " MiB of memory", name,
                        WLS_ASSEMBLER_MEMORY / WLS_MIB);
    if (WIFEXITED(status) && WEXITSTATUS(status) == WLS_CANNOT_EXECUTE)
        return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                        "%s does not start; reinstall it, or set WAITLESS_LLVM to another LLVM",
                        program);
    return WLS_OK;
}

static const char *const *with_program(wls_arena *arena, const char *program,
                                       const char *const *arguments)
{
    WLS_LIST(const char *) all = {0};
    WLS_PUSH(arena, &all, program);
    do
        WLS_PUSH(arena, &all, *arguments);
    while (*arguments++);
    return all.items;
}

static wls_status run_program(wls_arena *arena, const char *program, const wls_command *command,
                              int confinement, wls_outcome *outcome, wls_error *error)
{
    int *descriptors = WLS_NEW_ARRAY(arena, int, (size_t)command->input_count + 2);
    for (int i = 0; i < command->input_count; i++)
        descriptors[i ? i + 2 : 0] = command->inputs[i];
    WLS_TRY(wls_new_memory_file(arena, (wls_text){0}, &descriptors[STDOUT_FILENO], error));
    WLS_TRY(wls_new_memory_file(arena, (wls_text){0}, &descriptors[STDERR_FILENO], error));
    lseek(descriptors[STDIN_FILENO], 0, SEEK_SET); /* an earlier run may have read it */
    pid_t child = wls_start_child(
        &(wls_child_plan){with_program(arena, program, command->arguments), descriptors,
                          command->input_count + 2, wls_allowed_seconds(), confinement});
    if (child < 0)
        return wls_fail(error, WLS_ERR_IO, "cannot start %s: %m", program);
    int status;
    bool has_status = wls_reap_child(child, &status);

    wls_bytes output, messages;
    if (!wls_map_descriptor(arena, descriptors[STDOUT_FILENO], &output) ||
        !wls_map_descriptor(arena, descriptors[STDERR_FILENO], &messages))
        return wls_fail(error, WLS_ERR_IO, "cannot read the output of %s: %m", program);
    *outcome = (wls_outcome){status == 0, output, wls_bytes_as_text(messages)};
    if (!has_status)
        outcome->succeeded = output.size > 0 && !wls_text_contains(outcome->messages, "error:");
    return judge(program, status, outcome, error);
}

/* A program whose libraries lie elsewhere does not start in confinement, and has then read nothing.
 * One that was kept from a file reports an error. */
static wls_status run_confined(wls_arena *arena, const char *program, const wls_command *command,
                               wls_outcome *outcome, wls_error *error)
{
    int confinement =
        command->tool == WLS_LLVM_ASSEMBLER ? wls_new_confinement(arena, program) : -1;
    wls_status status = run_program(arena, program, command, confinement, outcome, error);
    bool failed_to_start =
        status == WLS_ERR_NEEDS_LLVM || (status == WLS_OK && !outcome->succeeded &&
                                         !wls_text_contains(outcome->messages, ": error: "));
    return confinement >= 0 && failed_to_start
               ? run_program(arena, program, command, -1, outcome, error)
               : status;
}

static bool lacks_chip(const wls_outcome *outcome)
{
    return wls_text_contains(outcome->messages, "is not a recognized processor") ||
           wls_text_contains(outcome->messages, "unable to get target");
}

wls_status wls_run_tool(wls_arena *arena, const wls_command *command, wls_outcome *outcome,
                        wls_error *error)
{
    wls_file_paths programs = wls_find_llvm(arena, command->tool);
    wls_status status = wls_fail_to_find(command->tool, error);
    for (uint32_t i = 0; i < programs.count && status == WLS_ERR_NEEDS_LLVM; i++) {
        status = run_confined(arena, programs.items[i], command, outcome, error);
        if (status == WLS_OK && lacks_chip(outcome))
            status = wls_fail_on_chip(command->target, error);
    }
    return status;
}
