#include "progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BEFORE_FIRST_DRAW 0.3
#define SECONDS_BETWEEN_DRAWS 0.1

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

progress start_progress(void)
{
    return (progress){.is_enabled = isatty(STDERR_FILENO),
                      .next_draw = now() + SECONDS_BEFORE_FIRST_DRAW};
}

void show_progress(progress *bar, double share, size_t functions)
{
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (!bar->is_enabled || now() < bar->next_draw)
        return;
    bar->next_draw = now() + SECONDS_BETWEEN_DRAWS;
    bar->is_shown = true;
    (void)fprintf(stderr, "\r[%-*.*s] %3.0f%%  %zu functions", width, (int)(share * width), full,
                  share * 100, functions);
}

void erase_progress(progress *bar)
{
    if (bar->is_shown)
        (void)fputs("\r\033[K", stderr);
    bar->is_shown = false;
}
