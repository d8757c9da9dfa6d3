#include "support/load.h"

#include "check/rules.h"
#include "support/unit.h"

static void require(wls_status status, const wls_error *error)
{
    if (status != WLS_OK)
        fail_msg("%s", error->message);
}

static wls_input_options options_for(const char *target)
{
    wls_input_options options = {0};
    wls_error error;
    if (!target)
        return options;
    require(wls_parse_target((wls_text){target, strcspn(target, " ")}, &options.target, &error),
            &error);
    options.wave_size = strstr(target, " wave64") ? 64 : strstr(target, " wave32") ? 32 : 0;
    return options;
}

loaded *load_assembly(const char *target, const char *text)
{
    loaded *program = calloc(1, sizeof *program);
    assert_non_null(program);
    wls_input_options options = options_for(target);
    wls_bytes copy = {(const uint8_t *)wls_string(&program->arena, wls_text_of(text)),
                      strlen(text)};
    const wls_input *input;
    wls_error error;
    require(wls_open_memory(&program->arena, "test.s", copy, &options, &input, &error), &error);
    require(wls_open_module(&program->arena, input, 0, &program->module, &error), &error);
    program->cfg = load_function(program, 0);
    return program;
}

wls_cfg load_function(loaded *program, uint32_t index)
{
    wls_cfg cfg;
    wls_error error;
    assert_true(index < program->module->function_count);
    require(wls_prepare_function(program->module, index, &program->loader, &program->arena,
                                 &program->scratch, &cfg, &error),
            &error);
    return cfg;
}

wls_findings check_loaded(loaded *program, wls_check_options options)
{
    wls_findings findings;
    wls_error error;
    require(wls_check_function(&program->cfg, &options, &program->arena, &program->scratch,
                               &findings, &error),
            &error);
    return findings;
}

void unload(loaded *program)
{
    wls_arena_free(&program->scratch);
    wls_arena_free(&program->loader.arena);
    wls_arena_free(&program->arena);
    free(program);
}

typedef struct mark {
    uint32_t line;
    wls_text name;
    bool is_met;
} mark;

typedef WLS_LIST(mark) mark_list;

static mark_list read_marks(wls_arena *arena, wls_text text)
{
    mark_list marks = {0};
    wls_text line;
    for (uint32_t number = 1; wls_next_line(&text, &line); number++) {
        const char *names = strstr(wls_string(arena, line), "expect:");
        for (names = names ? names + strlen("expect:") : ""; *(names += strspn(names, " ,\r"));) {
            wls_text name = {names, strcspn(names, " ,\r")};
            WLS_PUSH(arena, &marks, (mark){number, name, false});
            names += name.size;
        }
    }
    return marks;
}

static bool meet_marks(mark_list *marks, uint32_t line, const wls_rule *rule)
{
    bool is_expected = false;
    for (uint32_t i = 0; i < marks->count; i++) {
        mark *at = &marks->items[i];
        if (at->line == line &&
            (wls_text_is(at->name, rule->name) || wls_text_is(at->name, wls_kind_name(rule->kind))))
            at->is_met = is_expected = true;
    }
    return is_expected;
}

void check_marked_findings(const char *target, wls_check_options options, const char *text,
                           const char *file, int line)
{
    loaded *program = load_assembly(target, text);
    mark_list marks = read_marks(&program->arena, wls_text_of(text));
    unsigned differences = 0;
    for (uint32_t index = 0; index < program->module->function_count; index++) {
        program->cfg = load_function(program, index);
        wls_findings findings = check_loaded(program, options);
        for (uint32_t i = 0; i < findings.list.count; i++) {
            const wls_finding *finding = &findings.list.items[i];
            uint32_t at = program->cfg.function->instructions[finding->consumer].line;
            if (meet_marks(&marks, at, finding->rule))
                continue;
            print_error("line %u: unexpected %s: %s\n", at, finding->rule->name,
                        finding->message ? finding->message : "");
            differences++;
        }
    }
    for (uint32_t i = 0; i < marks.count; i++) {
        if (!marks.items[i].is_met)
            print_error("line %u: missing %.*s\n", marks.items[i].line,
                        WLS_SHOW(marks.items[i].name));
        differences += !marks.items[i].is_met;
    }
    unload(program);
    if (differences) {
        print_error("on %s:\n%s\n", target ? target : "the text's target", text);
        _fail(file, line);
    }
}
