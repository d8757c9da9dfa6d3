/* What the files behind the public header share. */
#ifndef WLS_API_INTERNAL_H
#define WLS_API_INTERNAL_H

#include "base/file.h"
#include "check/check.h"
#include "check/settings/settings.h"
#include "report/report.h"
#include "report/writer.h"
#include "timing/region.h"

#include <waitless/waitless.h>

struct waitless_context {
    wls_arena settings; /* holds the strings in the options */
    wls_input_options input;
    wls_check_options check;
    wls_kernel_patterns kernel_patterns;
    wls_patterns exclusions;
    wls_rule_levels levels;
    wls_settings_cache settings_cache;
    unsigned jobs;
    bool uses_settings, show_state, colour;
    wls_arena keep, scratch; /* both are emptied at the end of each public call */
    wls_loader loader;
    wls_file_watcher watcher;
    wls_error error;
};

struct waitless_input {
    wls_arena arena;
    const char *name;
    const wls_input *input;
    wls_input_options options; /* that it was opened with */
    wls_file_settings settings;
};

struct waitless_module {
    wls_arena arena;
    const wls_module *module;
    const wls_input_options *options;
    const wls_file_settings *settings;
    wls_marked_regions *regions;
    uint32_t index;              /* within its input */
    WLS_LIST(uint32_t) selected; /* the module's index of each function that users can name */
};

struct waitless_report {
    wls_report report;
};

/* Runs the body of a public function. A failed allocation becomes a status, the message is made
 * safe to show, and the context's working arenas are emptied. */
waitless_status wls_call(waitless_context *context,
                         wls_status (*work)(waitless_context *context, void *arguments),
                         void *arguments);

/* wls_call() for a function that writes to the user's sink. */
typedef wls_status wls_write_work(waitless_context *context, wls_writer *writer,
                                  const void *subject);
waitless_status wls_call_to_write(waitless_context *context, wls_write_work *write,
                                  const void *subject, waitless_sink *sink, void *user);
/* A writer in the context's scratch arena, with the context's colour setting. */
wls_writer *wls_new_writer(waitless_context *context, waitless_sink *sink, void *user);

/* An object that lives in its own arena, which must be its first member. It is zeroed. The caller
 * stores the pointer at once, and on any later failure frees it with wls_free_object(). */
void *wls_new_object(size_t size);
/* The same outside wls_call(): NULL, with the context's error set, if memory runs out. */
void *wls_try_new_object(waitless_context *context, size_t size);
void wls_free_object(void *object);
/* The object; or NULL, having freed it, if the call that made it failed. */
void *wls_object_unless_failed(waitless_status status, void *object);

/* Turns a function number from the user into the module's own. */
wls_status wls_origin_of(waitless_context *context, const waitless_module *module, size_t function,
                         wls_origin *origin);
/* wls_prepare_function() for a function number from the user, in the context's arenas. */
wls_status wls_prepare_selected(waitless_context *context, const waitless_module *module,
                                size_t function, wls_cfg *cfg);
/* The launch and rule levels of a function, from the context and the module's settings. */
wls_function_settings wls_settings_of(waitless_context *context, const waitless_module *module,
                                      const wls_cfg *cfg);
/* wls_check_function() on a prepared function, with each rule at the level that the user chose. */
wls_status wls_check_selected(waitless_context *context, const waitless_module *module,
                              const wls_cfg *cfg, wls_findings *findings);

struct waitless_traces;
struct wls_traced *wls_traced_of(struct waitless_traces *traces);

#endif
