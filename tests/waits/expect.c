#include "waits/expect.h"

#include "check/memory_order.h"

#include <stdlib.h>

const char *const one_of_each_family[] = {"gfx803",  "gfx900",  "gfx906",  "gfx908",  "gfx90a",
                                          "gfx942",  "gfx950",  "gfx1010", "gfx1030", "gfx1100",
                                          "gfx1150", "gfx1200", "gfx1250", NULL};

static int by_consumer(const void *left, const void *right)
{
    const wls_finding *a = left, *b = right;
    return a->consumer != b->consumer ? WLS_ORDER(a->consumer, b->consumer)
                                      : strcmp(a->rule->name, b->rule->name);
}

wls_findings check_only_waits(loaded *program, wls_check_options options)
{
    options.repairing = true; /* the rules as they stand; tests/severity has the exceptions */
    wls_findings findings = {0};
    wls_error error;
    wls_pass pass = {&program->cfg,     &options,  &program->arena,
                     &program->scratch, &findings, &error};
    assert_int_equal(wls_check_memory_order(&pass), WLS_OK);
    /* A repair covers what is unproved too, but a check shows that only if it is strict. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings.list.count; i++)
        if (options.strict || strcmp(findings.list.items[i].rule->name, "lds-dma-unproved") != 0)
            findings.list.items[kept++] = findings.list.items[i];
    findings.list.count = kept;
    if (findings.list.count)
        qsort(findings.list.items, findings.list.count, sizeof(wls_finding), by_consumer);
    return findings;
}

uint32_t check_wait_findings(wls_check_options options, const char *target, const char *text,
                             const char *expected, const char *file, int line)
{
    loaded *program = load_assembly(target, text);
    const wls_function *function = program->cfg.function;
    wls_findings findings = check_only_waits(program, options);
    wls_builder found = {.arena = &program->arena};
    const char *last = "";
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        assert_non_null(finding->message);
        char *entry = wls_format(
            &program->arena, "%u %s: %s", function->instructions[finding->consumer].line,
            finding->rule->name, wls_cure_text(&program->arena, &function->target, &finding->cure));
        for (char *feed = strchr(entry, '\n'); feed; feed = strchr(feed, '\n'))
            *feed = ' ';
        if (strcmp(entry, last) != 0) /* a repeated block repeats its findings */
            wls_appendf(&found, "%s%s", i ? "; " : "", entry);
        last = entry;
    }
    if (strcmp(wls_built(&found), expected) != 0)
        print_error("on %s:\n%s", target, text);
    _assert_string_equal(wls_built(&found), expected, file, line);
    unload(program);
    return findings.unproved;
}

const char *repeated(const char *before, unsigned count, const char *line, const char *after)
{
    static wls_arena arena;
    wls_arena_reset(&arena);
    wls_builder text = {.arena = &arena};
    wls_append(&text, wls_text_of(before));
    for (unsigned i = 0; i < count; i++)
        wls_append(&text, wls_text_of(line));
    wls_append(&text, wls_text_of(after));
    return wls_built(&text);
}
