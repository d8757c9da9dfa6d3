#include "fuzz/exercise.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

int discard(void *user, const char *data, size_t size)
{
    (void)user;
    (void)data;
    (void)size;
    return 0;
}

static int append(void *stream, const char *data, size_t size)
{
    return fwrite(data, 1, size, stream) != size;
}

static void require_valid_json(waitless_context *context, waitless_report *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    require(stream);
    require(waitless_report_write(context, report, WAITLESS_FORMAT_JSON, append, stream) ==
            WAITLESS_OK);
    require(fclose(stream) == 0);
    /* An address may be too large for Jansson's integers. */
    json_t *parsed = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, NULL);
    require(parsed);
    json_decref(parsed);
    free(text);
}

bool exercise_check(waitless_context *context, const uint8_t *data, size_t size)
{
    waitless_input *input;
    waitless_report *report;
    if (waitless_open_memory(context, "fuzz", data, size, &input) != WAITLESS_OK)
        return false;
    require(waitless_report_new(context, &report) == WAITLESS_OK);
    require(waitless_check_input(context, input, report) == WAITLESS_OK);
    waitless_input_free(input); /* the report must not need it */
    require(waitless_report_verdict(report) || waitless_report_summary(report)->instructions);
    require_valid_json(context, report);
    require(waitless_report_write(context, report, WAITLESS_FORMAT_TEXT, discard, NULL) ==
            WAITLESS_OK);
    bool has_code = waitless_report_summary(report)->functions > 0;
    waitless_report_free(report);
    return has_code;
}

static void compare(waitless_context *context, const waitless_input *old, const waitless_fix *fix)
{
    size_t size;
    const char *text = waitless_fix_text(fix, &size);
    waitless_input *new;
    waitless_diff *diff;
    require(waitless_open_memory(context, "fixed", text, size, &new) == WAITLESS_OK);
    require(waitless_diff_inputs(context, old, new, NULL, WAITLESS_DIFF_NO_TIMING, &diff) ==
            WAITLESS_OK);
    require(waitless_diff_write(context, diff, WAITLESS_FORMAT_TEXT, discard, NULL) == WAITLESS_OK);
    waitless_diff_free(diff);
    waitless_input_free(new);
}

void exercise_fix(waitless_context *context, const uint8_t *data, size_t size, unsigned flags)
{
    waitless_input *input;
    waitless_fix *fix;
    require(waitless_open_memory(context, "fuzz", data, size, &input) == WAITLESS_OK);
    if (waitless_fix_input(context, input, flags, &fix) == WAITLESS_OK) {
        require(waitless_report_summary(waitless_fix_report(fix))->unreadable == 0);
        require(waitless_fix_write_diff(context, fix, discard, NULL) == WAITLESS_OK);
        require(waitless_fix_write_summary(context, fix, SIZE_MAX, discard, NULL) == WAITLESS_OK);
        compare(context, input, fix);
        waitless_fix_free(fix);
    }
    waitless_input_free(input);
}

void exercise_timing(waitless_context *context, const uint8_t *data, size_t size)
{
    waitless_input *input;
    waitless_module *module;
    waitless_analysis *analysis;
    waitless_traces *traces;
    require(waitless_open_memory(context, "fuzz", data, size, &input) == WAITLESS_OK);
    require(waitless_open_module(context, input, 0, &module) == WAITLESS_OK);
    require(waitless_analysis_new(context, NULL, &analysis) == WAITLESS_OK);
    waitless_analyze(context, module, WAITLESS_ALL_FUNCTIONS, analysis);
    waitless_analysis_write(context, analysis, WAITLESS_FORMAT_JSON, discard, NULL);
    if (waitless_trace(context, module, 0, NULL, WAITLESS_FEWEST_INSTRUCTIONS, 1, &traces) ==
        WAITLESS_OK) {
        waitless_traces_write(context, &traces, 1, WAITLESS_FORMAT_TEXT, discard, NULL);
        waitless_traces_free(traces);
    }
    waitless_analysis_free(analysis);
    waitless_module_free(module);
    waitless_input_free(input);
}

waitless_context *context_without_llvm(void)
{
    require(setenv("WAITLESS_LLVM", "/nonexistent", 1) == 0);
    waitless_context *context = waitless_context_new();
    require(context);
    return context;
}

const char *file_holding(const uint8_t *data, size_t size)
{
    static int descriptor = -1;
    static char path[64];
    if (descriptor < 0) {
        descriptor = memfd_create("fuzz", MFD_CLOEXEC);
        require(descriptor >= 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

void analyze_text(waitless_context *context, waitless_analysis *analysis, const char *text)
{
    waitless_input *input;
    waitless_module *module;
    waitless_open_memory(context, "k.s", text, strlen(text), &input);
    waitless_open_module(context, input, 0, &module);
    waitless_analyze(context, module, 0, analysis);
    waitless_analysis_write(context, analysis, WAITLESS_FORMAT_TEXT, discard, NULL);
    waitless_module_free(module);
    waitless_input_free(input);
}
