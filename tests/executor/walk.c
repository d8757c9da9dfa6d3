/* Walks one path with everything in flight at once. */
#include "executor/machine.h"
#include "executor/registers.h"
#include "support/random.h"

enum {
    DEFAULT_BRANCH_LIMIT = 200
};

/* Which jump is taken; `jump_count` for falling through; WLS_NONE if that cannot be told. */
static uint32_t choose(walk *path, const register_file *values, const wls_operation *operation,
                       const successors *next)
{
    if (!wls_has(operation, WLS_IS_CONDITIONAL) && next->jump_count < 2)
        return 0;
    if (path->choice == BRANCH_AT_RANDOM)
        return random_below(&path->seed, WLS_MAX(next->jump_count + next->falls_through, 2));
    bool taken;
    return decide_branch(values, operation, &taken) ? !taken : WLS_NONE;
}

fault_list execute_path(wls_arena *arena, const wls_function *function, executor_rules rules,
                        walk path)
{
    machine wave = new_machine(arena, function, rules);
    if (function->callable)
        enter_from_caller(&wave);
    register_file *values = NULL;
    if (path.choice == BRANCH_BY_VALUES)
        values = new_register_file(arena, &function->target, path.seed);
    uint32_t branches_left = path.branch_limit ? path.branch_limit : DEFAULT_BRANCH_LIMIT;
    for (uint32_t at = 0; at < function->instruction_count;) {
        const wls_operation *operation = wls_operation_at(function, at);
        if (path.observe)
            path.observe(path.data, function, at, wave.bounds);
        issue(&wave, at);
        if (values)
            compute(values, &function->instructions[at]);
        if (!wls_has(operation, WLS_IS_CONTROL)) {
            at++;
            continue;
        }
        successors next;
        find_successors(function, at, &next);
        uint32_t way = branches_left-- ? choose(&path, values, operation, &next) : WLS_NONE;
        bool leaves = wls_has(operation, WLS_IS_CONDITIONAL) && way == 0;
        if (way < next.jump_count) {
            take_branch(&wave);
            at = next.jumps[way].to;
        } else if (way != WLS_NONE && next.falls_through && !leaves) {
            at++;
        } else {
            break;
        }
    }
    return wave.faults;
}
