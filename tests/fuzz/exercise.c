#include "fuzz/exercise.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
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
    json_t *parsed = json_loadb(text, size, 0, NULL);
    require(parsed);
    json_decref(parsed);
    free(text);
}

void exercise_check(waitless_context *context, const uint8_t *data, size_t size)
{
    waitless_input *input;
    waitless_report *report;
    if (waitless_open_memory(context, "fuzz", data, size, &input) != WAITLESS_OK)
        return;
    require(waitless_report_new(context, &report) == WAITLESS_OK);
    require(waitless_check_input(context, input, report) == WAITLESS_OK);
    waitless_input_free(input); /* the report must not need it */
    require(waitless_report_verdict(report) || waitless_report_summary(report)->instructions);
    require_valid_json(context, report);
    require(waitless_report_write(context, report, WAITLESS_FORMAT_TEXT, discard, NULL) ==
            WAITLESS_OK);
    waitless_report_free(report);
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
