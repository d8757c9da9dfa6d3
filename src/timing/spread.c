#include "timing/spread.h"

static void widen(wls_time_profile *profile, uint64_t clocks)
{
    profile->least = WLS_MIN(profile->least, clocks);
    profile->most = WLS_MAX(profile->most, clocks);
}

static void note_run(const wls_run *run, bool of_one_wave, wls_time_profile *profile)
{
    widen(profile, wls_run_clocks(run));
    if (of_one_wave)
        widen(profile, wls_issue_span(run, 0, run->route->length - 1));
}

void wls_find_spread(const wls_run *run, bool of_one_wave, wls_arena *scratch,
                     wls_time_profile *profile)
{
    const wls_model *model = run->program->model;
    bool is_steady = run->route->trips != 0;
    bool guesses = model->level != WLS_LEVEL_GIVEN &&
                   (profile->bytes || (run->cold && profile->use[WLS_UNIT_SMEM] > 0));
    profile->least = profile->most = profile->clocks;
    note_run(run, of_one_wave, profile);

    wls_run best = *run;
    best.dependencies = best.access_dependencies = NULL;
    wls_run worst = best;
    best.scenario = wls_scenario_of(model, WLS_BEST);
    worst.scenario = wls_scenario_of(model, WLS_WORST);
    /* In a loop, waves that came at different times may stay out of step. */
    if (is_steady && run->waves > run->group)
        best.stagger = profile->clocks / profile->trips * run->group / run->waves;
    if (guesses || best.stagger) {
        wls_simulate(&best, scratch);
        note_run(&best, of_one_wave, profile);
    }
    if (guesses || !is_steady) {
        wls_simulate(&worst, scratch);
        note_run(&worst, of_one_wave, profile);
    }
    double margin = model->figures[WLS_MARGIN] / 100.0;
    profile->least -= (uint64_t)((double)profile->least * margin);
    profile->most += (uint64_t)((double)profile->most * margin);
}
