#include "timing/analysed.h"

#include "support/unit.h"

#include <inttypes.h>

static loaded *latest;

wls_analysis_options on_waves(uint32_t waves)
{
    return (wls_analysis_options){.waves = waves,
                                  .machine = {.memory = WLS_LEVEL_GIVEN, .memory_clocks = 100}};
}

void override_figure(wls_analysis_options *options, unsigned figure, uint32_t value)
{
    static const wls_provenance test = {"a test", 0};
    options->machine.overrides.figures[figure] = value;
    options->machine.overrides.origins[figure] = &test;
}

int forget_analysis(void **state)
{
    (void)state;
    if (latest)
        unload(latest);
    latest = NULL;
    return 0;
}

const wls_analysis *analysed(const char *target, wls_analysis_options options, const char *text)
{
    forget_analysis(NULL);
    latest = load_assembly(target, text);
    wls_timed_code code = {latest->cfg.function, &latest->cfg, NULL, &DEFAULT_OPTIONS};
    wls_analysis *result;
    wls_error error;
    if (wls_analyze(&code, &(wls_findings){0}, &options, &latest->arena, &latest->scratch, &result,
                    &error) != WLS_OK)
        fail_msg("%s", error.message);
    return result;
}

void check_issues(const wls_analysis *result, const uint64_t *issues, size_t count,
                  const char *file, int line)
{
    assert_int_equal(result->row_count, count);
    for (size_t i = 0; i < count; i++)
        if (result->rows[i].tally.issue != issues[i])
            fail_msg("%s:%d: `%s` issues at %" PRIu64 ", not %" PRIu64, file, line,
                     result->rows[i].text, result->rows[i].tally.issue, issues[i]);
}
