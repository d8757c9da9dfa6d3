#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wls_set_error(wls_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->line = 0;
}

void wls_place_error(wls_error *error, const char *file, uint32_t line)
{
    wls_prefix_error(error, "%s:%u: ", file, line);
    error->line = line;
}

void wls_prefix_error(wls_error *error, const char *format, ...)
{
    wls_error old = *error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->message);
    int room = (int)(sizeof error->message - used - 1);
    (void)snprintf(error->message + used, sizeof error->message - used, "%.*s", room, old.message);
}
