/* The values that users give for reading and launching code, wherever they give them. Each function
 * checks its value, and keeps what it needs in the arena. */
#ifndef WLS_INPUT_OPTIONS_H
#define WLS_INPUT_OPTIONS_H

#include "input/input.h"

/* "NAME=N". It replaces an earlier value. */
wls_status wls_define_symbol(wls_arena *arena, wls_input_options *options, const char *definition,
                             wls_error *error);

wls_status wls_set_workgroup_size(wls_launch_options *launch, const uint32_t size[3],
                                  wls_error *error);
wls_status wls_set_lds_bytes(wls_launch_options *launch, uint32_t bytes, wls_error *error);
/* "NAME=N" or "OFFSET=N" */
wls_status wls_set_argument(wls_arena *arena, wls_launch_options *launch, const char *definition,
                            wls_error *error);

/* What `over` gives replaces what `options` had. The result shares the strings of both. */
void wls_overlay_launch(wls_arena *arena, wls_launch_options *launch,
                        const wls_launch_options *over);
/* The same for the target, the wave size, includes, symbols and the launch. */
void wls_overlay_input_options(wls_arena *arena, wls_input_options *options,
                               const wls_input_options *over);

#endif
