/* Statuses, output, and the other things that every part of the library uses. */
#ifndef WAITLESS_BASE_H
#define WAITLESS_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAITLESS_API __attribute__((visibility("default")))

typedef enum waitless_status {
    WAITLESS_OK = 0,
    WAITLESS_NO_MEMORY = 1,
    WAITLESS_BAD_USAGE = 2,   /* an option or argument is wrong or missing */
    WAITLESS_IO_ERROR = 3,    /* a file could not be read, or a sink failed */
    WAITLESS_MALFORMED = 4,   /* the input breaks the rules of its format */
    WAITLESS_UNSUPPORTED = 5, /* valid input that cannot be handled, such as another target */
    WAITLESS_OVER_LIMIT = 6,  /* past a stated limit on size, depth or time */
    WAITLESS_NEEDS_LLVM = 7,  /* this form of input needs LLVM, and none was found */
    WAITLESS_NO_CODE = 8,     /* the input holds no AMD GPU code */
} waitless_status;

/* "0.1.0" */
WAITLESS_API const char *waitless_version(void);

/* Receives output piece by piece. Returns 0, or anything else to fail the call. */
typedef int waitless_sink(void *user, const char *data, size_t size);

typedef enum waitless_format {
    WAITLESS_FORMAT_TEXT = 0,
    WAITLESS_FORMAT_JSON = 1,
    WAITLESS_FORMAT_SARIF = 2,
    WAITLESS_FORMAT_HTML = 3,
    WAITLESS_FORMAT_DOT = 4,
} waitless_format;

/* The name nearest to a mistyped one, or NULL if none is near. */
WAITLESS_API const char *waitless_suggest(const char *typed, const char *const *names,
                                          size_t count);
/* Copies text, such as a function's name, in the form that is safe to show on a terminal. */
WAITLESS_API void waitless_printable(char *buffer, size_t capacity, const char *text);

#ifdef __cplusplus
}
#endif

#endif
