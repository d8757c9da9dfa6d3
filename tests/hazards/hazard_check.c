#include "hazards/hazard_check.h"

#include "support/unit.h"

wls_findings find_hazards(loaded *program, wls_check_options options)
{
    options.repairing = true; /* the distances as the rules state them */
    wls_findings findings = {0};
    wls_error error;
    wls_pass pass = {&program->cfg,     &options,  &program->arena,
                     &program->scratch, &findings, &error};
    assert_int_equal(wls_check_hazards(&pass), WLS_OK);
    return findings;
}

wls_findings find_hazard_cures(loaded *program, wls_hazard_level demand)
{
    wls_findings findings = {0};
    wls_error error;
    wls_check_options terse = {.terse = true};
    wls_pass pass = {&program->cfg, &terse, &program->arena, &program->scratch, &findings, &error};
    assert_int_equal(wls_find_hazard_cures(&pass, demand), WLS_OK);
    return findings;
}

uint32_t line_of(const loaded *program, uint32_t instruction)
{
    return program->cfg.function->instructions[instruction].line;
}

static void append_cure(wls_builder *text, const loaded *program, const wls_cure *cure)
{
    wls_appendf(text, "%s\n", wls_cure_text(text->arena, &program->cfg.function->target, cure));
}

static void append_cures(wls_builder *text, const loaded *program, const wls_findings *findings,
                         uint32_t line, bool after)
{
    wls_cure s_nops = {.kind = WLS_CURE_S_NOP}, v_nops = {.kind = WLS_CURE_V_NOP};
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_cure *cure = &findings->list.items[i].cure;
        if (line_of(program, findings->list.items[i].consumer) != line || cure->after != after)
            continue;
        if (cure->kind == WLS_CURE_S_NOP)
            s_nops.count = WLS_MAX(s_nops.count, cure->count);
        else if (cure->kind == WLS_CURE_V_NOP)
            v_nops.count = WLS_MAX(v_nops.count, cure->count);
        else if (cure->kind == WLS_CURE_WAIT || cure->kind == WLS_CURE_INSERT)
            append_cure(text, program, cure);
    }
    if (v_nops.count)
        append_cure(text, program, &v_nops);
    if (s_nops.count)
        append_cure(text, program, &s_nops);
}

const char *with_cures(loaded *program, const wls_findings *findings)
{
    wls_builder text = {.arena = &program->arena};
    wls_text rest = program->module->source->text, line;
    for (uint32_t number = 1; wls_next_line(&rest, &line); number++) {
        append_cures(&text, program, findings, number, false);
        wls_appendf(&text, "%.*s\n", WLS_SHOW(line));
        append_cures(&text, program, findings, number, true);
    }
    return wls_built(&text);
}

unsigned count_hazards(const char *target, wls_check_options options, const char *text)
{
    loaded *program = load_assembly(target, text);
    unsigned count = find_hazards(program, options).list.count;
    unload(program);
    return count;
}
