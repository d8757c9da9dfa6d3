/* What a file is, for those who must decide without opening it as an input: a sweep of a
 * directory, and a command that is about to replace the file. */
#ifndef WLS_INPUT_RECOGNISE_H
#define WLS_INPUT_RECOGNISE_H

#include <stdbool.h>

/* Whether a sweep should open the file: it holds AMD GPU code, or may hold some that cannot be
 * read, which must then be counted. */
bool wls_recognise_file(const char *path);

/* Whether the file is a program in any form or language, by its name or by its contents. */
bool wls_holds_code(const char *path);

#endif
