/* The race check against the workgroup executor, on seeded kernels. */
#include "executor/race_agreement.h"
#include "races/random_group.h"
#include "support/load.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    KERNELS = 210, /* WAITLESS_SEEDS=N makes a longer run */
    RUNS = 4,
    RUNS_FOR_A_WITNESS = 100,
};

typedef struct tally {
    unsigned racy, reported, proved, witnesses, wrong;
} tally;

static const observed_race *meet_harmful_race(wls_arena *arena, const wls_function *function)
{
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        group_launch launch = seeded_launch(arena, function, seed);
        group_run run = run_workgroup(arena, function, &launch);
        for (uint32_t i = 0; i < run.races.count; i++)
            if (run.races.items[i].harmful)
                return &run.races.items[i];
    }
    return NULL;
}

static const char *compare(wls_arena *arena, const wls_function *function, tally *counts)
{
    wls_findings findings = check_for_races(arena, function);
    bool is_reported = false;
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        /* The check goes on as if a register's missing wait were there. */
        is_reported |= finding->rule->kind == WLS_KIND_RACE ||
                       (finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR);
        if (!finding->waves.known)
            continue;
        counts->witnesses++;
        if (confirm_race(arena, function, finding, RUNS_FOR_A_WITNESS, WITNESS_MET) < WITNESS_MET)
            return wls_format(
                arena, "no run meets %s at %s (wave %u) after %s (wave %u), byte %#x",
                finding->rule->name, wls_place_name(arena, function, finding->consumer),
                finding->waves.second_wave,
                finding->producer == WLS_NONE ? "itself"
                                              : wls_place_name(arena, function, finding->producer),
                finding->waves.first_wave, finding->waves.byte);
    }
    const observed_race *race = meet_harmful_race(arena, function);
    bool is_proved = !is_reported && !findings.lds_unproved && !findings.unproved;
    counts->racy += race != NULL;
    counts->reported += race && is_reported;
    counts->proved += is_proved;
    if (!race || !is_proved)
        return NULL;
    return wls_format(arena, "proved, but %s (wave %u) races with %s (wave %u) at byte %#x",
                      wls_place_name(arena, function, race->first), race->first_wave,
                      wls_place_name(arena, function, race->second), race->second_wave, race->byte);
}

TEST(no_race_is_proved_away_and_every_witness_collides)
{
    const char *setting = getenv("WAITLESS_SEEDS");
    uint64_t count = setting ? strtoull(setting, NULL, 10) : KERNELS;
    tally counts = {0};
    for (uint64_t seed = 0; seed < count; seed++) {
        wls_arena arena = {0};
        const char *text = random_group_kernel(&arena, seed);
        loaded *program = load_assembly(NULL, text);
        const char *fault = compare(&arena, program->cfg.function, &counts);
        if (fault)
            fprintf(stderr, "seed %u: %s\n%s", (unsigned)seed, fault, text);
        counts.wrong += fault != NULL;
        unload(program);
        wls_arena_free(&arena);
    }
    print_message("%u kernels: %u proved; %u race, and %u of those are reported; %u witnesses\n",
                  (unsigned)count, counts.proved, counts.racy, counts.reported, counts.witnesses);
    assert_int_equal(counts.wrong, 0);
    assert_true(counts.proved > count / 5);
    assert_true(counts.racy > count / 5);
    assert_true(counts.reported > counts.racy * 2 / 3); /* some addresses are loaded */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_race_is_proved_away_and_every_witness_collides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
