#include "sweep.h"

#include "files.h"
#include "walk.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct sweeper {
    sweep_action *action;
    bool skips_non_gpu;
    waitless_report **reports; /* for each worker; NULL until it has something to report */
    atomic_bool ran_out_of_memory;
} sweeper;

static waitless_report *report_of(const sweeper *shared, unsigned worker, waitless_context *context)
{
    if (!shared->reports[worker])
        (void)waitless_report_new(context, &shared->reports[worker]);
    return allocated(shared->reports[worker]);
}

static void act(void *subject, const walk_step *step, const waitless_module *module)
{
    sweeper *shared = subject;
    waitless_report *report = report_of(shared, step->worker, step->context);
    if (shared->action(step->context, module, step->function, report) != WAITLESS_OK)
        shared->ran_out_of_memory = true;
}

static void record_failure(void *subject, const walk_step *step, waitless_status status)
{
    sweeper *shared = subject;
    waitless_report *report = report_of(shared, step->worker, step->context);
    if (status == WAITLESS_NO_CODE && shared->skips_non_gpu)
        complain("%s, so it is skipped", waitless_error(step->context));
    else if (waitless_report_failure(step->context, report, step->path, status) != WAITLESS_OK)
        shared->ran_out_of_memory = true;
}

static bool is_worth_reporting(const invocation *call, const sweeper *shared, size_t function_count,
                               waitless_report *report)
{
    const waitless_gap *gap;
    for (size_t i = 0; (gap = waitless_report_gap(report, i)); i++)
        if (!gap->function)
            complain("%s", gap->reason);
    if (shared->ran_out_of_memory) {
        complain("out of memory");
        return false;
    }
    return function_count || waitless_report_gap(report, 0) || call->skips_non_gpu ||
           complain_of_no_functions(call) != EXIT_TROUBLE;
}

waitless_report *sweep(invocation *call, sweep_action *action)
{
    sweeper shared = {action, call->skips_non_gpu,
                      allocated(calloc(call->jobs, sizeof(waitless_report *))), false};
    size_t function_count =
        walk_functions(call, &(walk_plan){act, record_failure, &shared, call->jobs, true});
    waitless_report *report = report_of(&shared, 0, call->context);
    for (unsigned i = 1; i < call->jobs; i++)
        if (shared.reports[i] &&
            waitless_report_merge(call->context, report, shared.reports[i]) != WAITLESS_OK)
            shared.ran_out_of_memory = true;
    free(shared.reports);
    if (is_worth_reporting(call, &shared, function_count, report))
        return report;
    waitless_report_free(report);
    return NULL;
}
