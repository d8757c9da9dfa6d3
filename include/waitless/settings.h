/* What a project says of its code: the weight of each rule, the files to leave out, and the options
 * in `.waitless.yaml`. */
#ifndef WAITLESS_SETTINGS_H
#define WAITLESS_SETTINGS_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "NAME=off", "NAME=warning" or "NAME=error", where NAME is a rule or a kind. */
WAITLESS_API waitless_status waitless_set_rule(waitless_context *context, const char *definition);

/* Off by default. When it is on, an input takes the options that the context leaves open from the
 * nearest `.waitless.yaml` above it. The name of an input in memory is taken as its path. */
WAITLESS_API void waitless_use_settings(waitless_context *context, bool use);

/* For a client that walks directories; opening a file never asks. A path is excluded if its
 * settings say so, or if one of these patterns matches a run of its parts. */
WAITLESS_API waitless_status waitless_add_exclusion(waitless_context *context, const char *glob);
WAITLESS_API waitless_status waitless_is_excluded(waitless_context *context, const char *path,
                                                  bool *excluded);

#ifdef __cplusplus
}
#endif

#endif
