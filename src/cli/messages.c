/* Complaints, and the checks of option values that lead to them. */
#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void complain(const char *format, ...)
{
    char message[4096], printable[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    waitless_printable(printable, sizeof printable, message);
    (void)fprintf(stderr, "waitless: %s\n", printable);
}

void complain_of_unknown(const char *what, const char *prefix, const char *typed,
                         const char *const *names, size_t count, const char *advice)
{
    const char *nearest = waitless_suggest(typed, names, count);
    if (nearest)
        complain("unknown %s `%s%s`; did you mean `%s%s`?", what, prefix, typed, prefix, nearest);
    else
        complain("unknown %s `%s%s`; %s", what, prefix, typed, advice);
}

bool succeeded(const waitless_context *context, waitless_status status)
{
    if (status != WAITLESS_OK)
        complain("%s", waitless_error(context));
    return status == WAITLESS_OK;
}

void *allocated(void *memory)
{
    if (memory)
        return memory;
    complain("out of memory");
    _Exit(EXIT_TROUBLE);
}

bool parse_number(const char *option, const char *value, uint64_t least, uint64_t most,
                  uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(value, &end, 10);
    if (isdigit((unsigned char)value[0]) && !*end && !errno && *number >= least && *number <= most)
        return true;
    complain("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not `%s`", option, least,
             most, value);
    return false;
}

bool parse_choice(const char *option, const char *value, const char *const *choices, int *index)
{
    char listed[256] = "";
    size_t count = 0;
    for (; choices[count]; count++) {
        if (strcasecmp(value, choices[count]) == 0) {
            *index = (int)count;
            return true;
        }
        size_t used = strlen(listed);
        const char *separator = count == 0 ? "" : choices[count + 1] ? ", " : " or ";
        (void)snprintf(listed + used, sizeof listed - used, "%s%s", separator, choices[count]);
    }
    const char *nearest = waitless_suggest(value, choices, count);
    if (nearest)
        complain("%s takes %s, not `%s`; did you mean `%s`?", option, listed, value, nearest);
    else
        complain("%s takes %s, not `%s`", option, listed, value);
    return false;
}
