/* The check against the executor, on random programs. RANDOM_PROGRAMS=N tries more of them. */
#include "base/hash.h"
#include "executor/agreement.h"
#include "executor/random_program.h"
#include "support/load.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t programs_per_family(void)
{
    const char *asked = getenv("RANDOM_PROGRAMS");
    return asked ? strtoull(asked, NULL, 10) : 300;
}

static verdict judge(wls_arena *arena, const char *text, wls_tracking tracking)
{
    loaded *program = load_assembly(NULL, text);
    verdict result = compare_with_executor(arena, &program->cfg, tracking);
    unload(program);
    return result;
}

/* Drops instructions, and then labels, for as long as the disagreement stays. */
static const char *reduce(wls_arena *arena, const char *text, wls_tracking tracking)
{
    for (size_t at = 0; text[at];) {
        int size = (int)strcspn(text + at, "\n");
        const char *line = text + at;
        const char *shorter = wls_format(arena, "%.*s%s", (int)at, text, line + size + 1);
        bool is_spare = line[0] == '\t' && line[1] != '.' && strncmp(line, "\ts_endpgm", 9) != 0;
        if (strncmp(line, ".L", 2) == 0)
            is_spare = !strstr(shorter, wls_format(arena, " %.*s\n", size - 1, line));
        if (is_spare && judge(arena, shorter, tracking).disagreement) {
            text = shorter;
            at = 0;
        } else {
            at += (size_t)size + 1;
        }
    }
    return text;
}

static bool agree_on(const char *chip, uint64_t seed, wls_tracking tracking, unsigned *clean)
{
    wls_arena arena = {0};
    program_shape shape = {
        .chip = chip,
        .seed = seed << 8 | (uint8_t)wls_hash(chip, strlen(chip)),
        .statements = (uint32_t)(4 + seed % 60),
        .waits = seed % 2 ? MANY_WAITS : SOME_WAITS,
    };
    const char *text = random_program(&arena, shape);
    verdict result = judge(&arena, text, tracking);
    *clean += result.errors == 0;
    if (result.disagreement) {
        text = reduce(&arena, text, tracking);
        fprintf(stderr, "%s, seed %u: %s%s\n", chip, (unsigned)seed,
                judge(&arena, text, tracking).disagreement, text);
    }
    wls_arena_free(&arena);
    return !result.disagreement;
}

static void assert_agreement(wls_tracking tracking)
{
    uint64_t count = programs_per_family();
    unsigned failed_families = 0, clean = 0;
    for (unsigned family = 0; family < WLS_FAMILY_COUNT; family++) {
        uint64_t seed = 0;
        while (seed < count && agree_on(random_program_chips[family], seed, tracking, &clean))
            seed++;
        failed_families += seed < count;
    }
    assert_int_equal(failed_families, 0);
    /* Both answers must be common, or the agreement would say little. */
    uint64_t total = count * WLS_FAMILY_COUNT;
    assert_in_range(clean, total / 20, total - total / 20);
}

TEST(events_find_exactly_what_the_executor_finds)
{
    assert_agreement(WLS_TRACK_EVENTS);
}

TEST(brackets_miss_nothing)
{
    assert_agreement(WLS_TRACK_BRACKETS);
}

/* The comparison must be able to fail, in both directions. */
TEST(a_miss_and_a_false_alarm_are_both_noticed)
{
#define EARLY_USE "ds_read_b32 v0, v1\nv_mov_b32 v2, v0"
    loaded *silenced = load_assembly("gfx900", EARLY_USE " ; waitless: ignore\n");
    assert_contains(
        compare_with_executor(&silenced->arena, &silenced->cfg, WLS_TRACK_EVENTS).disagreement,
        "only the executor finds: line 2 reads the result of line 1");
    unload(silenced);

    loaded *program = load_assembly("gfx900", EARLY_USE);
    executor_rules blind = {.producers = &(instruction_list){0}};
    assert_contains(
        compare_by_rules(&program->arena, &program->cfg, WLS_TRACK_EVENTS, blind).disagreement,
        "only the check finds: line 2");
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_find_exactly_what_the_executor_finds),
        cmocka_unit_test(brackets_miss_nothing),
        cmocka_unit_test(a_miss_and_a_false_alarm_are_both_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
