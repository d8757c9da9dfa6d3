/* Errors are values: a status to return, and a sentence for the user. */
#ifndef WLS_BASE_ERROR_H
#define WLS_BASE_ERROR_H

#include "base/common.h"

typedef enum wls_status {
    WLS_OK,
    WLS_ERR_NO_MEMORY,
    WLS_ERR_USAGE,       /* an option is wrong or missing */
    WLS_ERR_IO,          /* a file could not be read or written */
    WLS_ERR_MALFORMED,   /* the input breaks the rules of its format */
    WLS_ERR_UNSUPPORTED, /* valid input that we cannot handle, such as another target */
    WLS_ERR_LIMIT,       /* past a stated limit on size, depth or time */
    WLS_ERR_NEEDS_LLVM,  /* this form of input needs LLVM, and none was found */
    WLS_ERR_NO_CODE,     /* the file holds no AMD GPU code */
} wls_status;

typedef struct wls_error {
    char message[1024]; /* lower case, no full stop; starts with "file:line: " where one is known */
    uint32_t line;      /* that line, if it is in the file that was opened; else 0 */
} wls_error;

void wls_set_error(wls_error *error, const char *format, ...) WLS_PRINTF(2, 3);
/* Puts the formatted text in front of the message that is there. */
void wls_prefix_error(wls_error *error, const char *format, ...) WLS_PRINTF(2, 3);

/* Puts "file:line: " in front, for a line of the file that was opened. */
void wls_place_error(wls_error *error, const char *file, uint32_t line);

/* Sets the message and yields the status: `return wls_fail(error, WLS_ERR_IO, "...")`. */
#define wls_fail(error, status, ...) (wls_set_error(error, __VA_ARGS__), (status))

#define WLS_TRY(call)                                                                              \
    do {                                                                                           \
        wls_status tried_status = (call);                                                          \
        if (tried_status != WLS_OK)                                                                \
            return tried_status;                                                                   \
    } while (0)

#endif
