/* A progress bar on standard error, shown only on a terminal and only once work has taken a while.
 */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    bool is_enabled, is_shown;
    double next_draw; /* seconds on the monotonic clock */
} progress;

progress start_progress(void);
/* `share` runs from 0 to 1. */
void show_progress(progress *bar, double share, size_t functions);
void erase_progress(progress *bar);

#endif
