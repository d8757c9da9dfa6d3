#include "support/unit.h"

#include <string.h>

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("expected to find \"%s\" in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}
