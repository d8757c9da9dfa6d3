/* Usage: bench_hazards weaken ONE_IN FILE...
 *        bench_hazards time RUNS FILE...
 *
 * `weaken` takes a seeded sample of the compiler's hazard cures, weakens them one at a time, and
 * prints for each its place, its kind, and what the check then says: "error", "warning", "strict"
 * (only what LLVM alone demands is broken) or "nothing", and the rule.
 * `time` prints the instructions checked and the CPU seconds of the hazard pass alone. */
#include "check/check.h"
#include "check/hazards/check_hazards.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct bench {
    wls_arena arena, scratch;
    const char *path;
    uint32_t number; /* ONE_IN or RUNS */
    uint64_t seed;
    uint64_t instructions;
    double seconds;
} bench;

static void require(wls_status status, const wls_error *error)
{
    if (status != WLS_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(2);
    }
}

static wls_findings find(bench *run, const wls_cfg *cfg, wls_hazard_level demand)
{
    wls_findings findings = {0};
    wls_error error;
    wls_check_options options = {0};
    wls_pass pass = {cfg, &options, &run->arena, &run->scratch, &findings, &error};
    wls_arena_mark mark = wls_arena_save(&run->scratch);
    require(demand == WLS_DEMAND_USUAL ? wls_check_hazards(&pass)
                                       : wls_find_hazard_cures(&pass, demand),
            &error);
    wls_arena_restore(&run->scratch, mark);
    return findings;
}

static void time_function(bench *run, const wls_cfg *cfg)
{
    clock_t start = clock();
    for (uint32_t i = 0; i < run->number; i++)
        find(run, cfg, WLS_DEMAND_USUAL);
    run->seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
    run->instructions += (uint64_t)cfg->function->instruction_count * run->number;
}

/* The function with another operation at one place, or with nothing there. */
static wls_cfg change(bench *run, const wls_function *original, uint32_t at,
                      const wls_operation *operation)
{
    wls_function *function = WLS_COPY(&run->arena, wls_function, original, 1);
    wls_instruction *code =
        WLS_COPY(&run->arena, wls_instruction, original->instructions, original->instruction_count);
    wls_jump *jumps = WLS_COPY(&run->arena, wls_jump, original->jumps, original->jump_count);
    function->instructions = code;
    function->jumps = jumps;
    function->label_count = 0;
    code[at].operation = operation;
    if (!operation) {
        memmove(&code[at], &code[at + 1], (--function->instruction_count - at) * sizeof *code);
        for (uint32_t i = 0; i < function->instruction_count; i++)
            code[i].target -= code[i].target != WLS_NONE && code[i].target > at;
        for (uint32_t i = 0; i < function->jump_count; i++) {
            jumps[i].from -= jumps[i].from > at;
            jumps[i].to -= jumps[i].to > at;
        }
    }
    wls_cfg cfg;
    wls_build_cfg(function, &run->arena, &run->scratch, &cfg);
    return cfg;
}

static uint32_t line_of(const wls_cfg *cfg, const wls_finding *finding)
{
    return cfg->function->instructions[finding->consumer].line;
}

/* A finding that the original code did not have, or had with less to cure. */
static const wls_finding *find_new(bench *run, const wls_cfg *original, const wls_cfg *weakened,
                                   wls_hazard_level demand)
{
    wls_findings after = find(run, weakened, demand);
    wls_findings before = after.list.count ? find(run, original, demand) : after;
    for (uint32_t i = 0; i < after.list.count; i++) {
        const wls_finding *finding = &after.list.items[i];
        bool is_old = false;
        for (uint32_t j = 0; j < before.list.count; j++)
            is_old |= line_of(original, &before.list.items[j]) == line_of(weakened, finding) &&
                      before.list.items[j].cure.count >= finding->cure.count;
        if (!is_old)
            return finding;
    }
    return NULL;
}

static void try_weaker(bench *run, const wls_cfg *cfg, uint32_t at, const char *kind,
                       const wls_operation *operation)
{
    if (random_below(&run->seed, run->number) != 0)
        return;
    wls_arena_mark mark = wls_arena_save(&run->arena);
    wls_cfg weakened = change(run, cfg->function, at, operation);
    const wls_finding *finding = find_new(run, cfg, &weakened, WLS_DEMAND_USUAL);
    const char *outcome = finding && finding->severity == WLS_ERROR ? "error" : "warning";
    if (!finding) {
        finding = find_new(run, cfg, &weakened, WLS_DEMAND_LLVM);
        outcome = finding ? "strict" : "nothing";
    }
    printf("%s\t%u\t%s\t%s\t%s\n", run->path, cfg->function->instructions[at].line, kind, outcome,
           finding ? finding->rule->name : "");
    wls_arena_restore(&run->arena, mark);
}

static const wls_operation *parse(bench *run, const wls_target *target, const char *text)
{
    const wls_operation *operation;
    wls_error error;
    require(wls_parse_operation(&run->arena, target, wls_text_of(text), &operation, &error),
            &error);
    return operation;
}

/* Drops each depctr field in turn. */
static void weaken_wait(bench *run, const wls_cfg *cfg, uint32_t at, const wls_wait *wait)
{
    const wls_target *target = &cfg->function->target;
    for (wls_counter_id field = WLS_FIRST_DEPCTR; field < WLS_COUNTER_COUNT; field++) {
        if (!wls_waits_for(wait, field))
            continue;
        wls_wait rest = *wait;
        rest.counters &= ~(1u << field);
        try_weaker(run, cfg, at, wls_counter_name(target, field),
                   rest.counters ? parse(run, target, wls_wait_text(&run->arena, target, &rest))
                                 : NULL);
    }
}

static void weaken_function(bench *run, const wls_cfg *cfg)
{
    const wls_target *target = &cfg->function->target;
    for (uint32_t at = 0; at + 1 < cfg->function->instruction_count; at++) {
        const wls_operation *operation = wls_operation_at(cfg->function, at);
        unsigned states = wls_wait_states(target, operation);
        if (cfg->function->instructions[at].origin & WLS_INLINE_ASSEMBLY)
            continue;
        if (states > 1)
            try_weaker(run, cfg, at, "s_nop",
                       parse(run, target, wls_format(&run->arena, "s_nop %u", states - 2)));
        else if (operation->mnemonic == WLS_OP_S_NOP || operation->mnemonic == WLS_OP_V_NOP)
            try_weaker(run, cfg, at, wls_mnemonic_name(operation->mnemonic), NULL);
        else if (wls_text_is(wls_operation_text(operation), "s_mov_b32 null, 0"))
            try_weaker(run, cfg, at, "s_mov_b32 null", NULL);
        else if (operation->mnemonic == WLS_OP_S_WAITCNT_DEPCTR ||
                 operation->mnemonic == WLS_OP_S_WAIT_ALU)
            weaken_wait(run, cfg, at, operation->wait);
    }
}

static void for_each_function(bench *run, void (*visit)(bench *, const wls_cfg *))
{
    wls_loader loader = {0};
    const wls_input *input;
    const wls_module *module;
    wls_error error;
    require(wls_open_file(&run->arena, run->path, &(wls_input_options){0}, &input, &error), &error);
    require(wls_open_module(&run->arena, input, 0, &module, &error), &error);
    for (uint32_t i = 0; i < module->function_count; i++) {
        wls_arena_mark mark = wls_arena_save(&run->arena);
        wls_cfg cfg;
        require(wls_prepare_function(module, i, &loader, &run->arena, &run->scratch, &cfg, &error),
                &error);
        visit(run, &cfg);
        wls_arena_restore(&run->arena, mark);
        wls_arena_reset(&run->scratch);
    }
    wls_arena_free(&loader.arena);
    wls_arena_reset(&run->arena);
}

int main(int argc, char **argv)
{
    bool times = argc > 3 && strcmp(argv[1], "time") == 0;
    bench run = {.seed = 1, .number = argc > 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0};
    if (run.number == 0 || (!times && strcmp(argv[1], "weaken") != 0)) {
        fprintf(stderr, "usage: %s weaken ONE_IN FILE... | time RUNS FILE...\n", argv[0]);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        run.path = argv[i];
        for_each_function(&run, times ? time_function : weaken_function);
    }
    if (times)
        printf("%llu %f\n", (unsigned long long)run.instructions, run.seconds);
    wls_arena_free(&run.scratch);
    wls_arena_free(&run.arena);
    return 0;
}
