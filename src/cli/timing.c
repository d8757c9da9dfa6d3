#include "timing.h"

#include <stdlib.h>
#include <string.h>

uint64_t *number_for(invocation *call, waitless_analysis_option option)
{
    return &((timing_settings *)call->settings)->numbers[option];
}

bool apply_waves(invocation *call, const char *value)
{
    return parse_number("--waves", value, 1, WAITLESS_MOST_WAVES, number_for(call, WAITLESS_WAVES));
}

bool apply_iterations(invocation *call, const char *value)
{
    return parse_number("--iterations", value, 1, WAITLESS_MOST_TRIPS,
                        number_for(call, WAITLESS_ITERATIONS));
}

bool apply_trips(invocation *call, const char *value)
{
    timing_settings *settings = call->settings;
    if (!strchr(value, '=')) {
        complain("--trips takes LABEL=N, not `%s`; --iterations N sets every loop", value);
        return false;
    }
    if (settings->trip_count == MOST_TRIP_COUNTS) {
        complain("--trips can be given at most %d times", MOST_TRIP_COUNTS);
        return false;
    }
    settings->trip_counts[settings->trip_count++] = value;
    return true;
}

bool apply_route(invocation *call, const char *value)
{
    int shortest = 0;
    bool known =
        parse_choice("--route", value, (const char *[]){"longest", "shortest", NULL}, &shortest);
    *number_for(call, WAITLESS_SHORTEST_PATH) = (uint64_t)shortest;
    return known;
}

static bool set_trips(invocation *call, waitless_analysis *analysis, const char *setting)
{
    const char *equals = strrchr(setting, '=');
    char *label = allocated(strndup(setting, (size_t)(equals - setting)));
    uint64_t trips;
    bool done = parse_number("--trips", equals + 1, 1, WAITLESS_MOST_TRIPS, &trips) &&
                succeeded(call->context,
                          waitless_analysis_set_trips(call->context, analysis, label, trips));
    free(label);
    return done;
}

waitless_analysis *make_analysis(invocation *call, const waitless_model *model)
{
    const timing_settings *settings = call->settings;
    waitless_analysis *analysis;
    bool ready = succeeded(call->context, waitless_analysis_new(call->context, model, &analysis));
    for (size_t i = 0; ready && i < settings->trip_count; i++)
        ready = set_trips(call, analysis, settings->trip_counts[i]);
    for (waitless_analysis_option i = 0; ready && i <= WAITLESS_VIEWS; i++)
        ready = succeeded(call->context,
                          waitless_analysis_set(call->context, analysis, i, settings->numbers[i]));
    if (ready)
        return analysis;
    waitless_analysis_free(analysis);
    return NULL;
}
