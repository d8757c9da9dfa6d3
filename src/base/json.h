/* Reads the JSON files that users keep. */
#ifndef WLS_BASE_JSON_H
#define WLS_BASE_JSON_H

#include "base/text.h"

#include <jansson.h>

/* The tree is released with the arena. Messages start with the name and the line. */
wls_status wls_parse_json(wls_arena *arena, const char *name, wls_text text, json_t **root,
                          wls_error *error);

#endif
