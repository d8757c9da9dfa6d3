/* `waitless list` */
#include "output.h"
#include "sweep.h"

static waitless_status write_list(invocation *call, void *report, waitless_sink *sink, void *user)
{
    return waitless_report_write_list(call->context, report, call->format, sink, user);
}

static int run_list(invocation *call)
{
    waitless_report *report =
        !may_write_report(call, call->output_path) ? NULL : sweep(call, waitless_list);
    bool written = report && write_output(call, call->output_path, write_list, report);
    int status = written ? waitless_report_verdict(report) : EXIT_TROUBLE;
    waitless_report_free(report);
    return status;
}

const command list_command = {
    .name = "list",
    .arguments = "PATH...",
    .summary = "show the kernels and functions in a file",
    .examples = "  waitless list kernels.hsaco\n"
                "  waitless list --target gfx90a --kernel '*gemv*' librocblas.so\n",
    .shared_options = TAKES_INPUT | TAKES_OUTPUT,
    .formats = 1u << WAITLESS_FORMAT_TEXT | 1u << WAITLESS_FORMAT_JSON,
    .least_paths = 1,
    .most_paths = SIZE_MAX,
    .run = run_list,
};
