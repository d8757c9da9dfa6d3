#include "functions.h"

#include "files.h"
#include "output.h"
#include "walk.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* How the steps so far went. They are told to it in order. */
typedef struct tally {
    int status;
    bool has_failed; /* on a function, which ends its module */
    size_t failed_file, failed_module;
} tally;

static bool is_abandoned(const tally *so_far, const walk_step *step)
{
    return so_far->has_failed && so_far->failed_file == step->file &&
           so_far->failed_module == step->module;
}

static void abandon_module(tally *so_far, const walk_step *step)
{
    *so_far = (tally){EXIT_TROUBLE, true, step->file, step->module};
}

static void count_unopened(tally *so_far, waitless_status status)
{
    bool is_trouble = status != WAITLESS_NO_CODE && status != WAITLESS_UNSUPPORTED;
    so_far->status =
        is_trouble || so_far->status == EXIT_TROUBLE ? EXIT_TROUBLE : EXIT_NOT_ANALYSED;
}

static int final_status(const invocation *call, const tally *all, size_t function_count)
{
    return function_count || all->status != EXIT_CLEAN ? all->status
                                                       : complain_of_no_functions(call);
}

/* ---- On one thread ----------------------------------------------------------------------- */

typedef struct tour {
    invocation *call;
    function_visitor *visit;
    void *subject;
    tally so_far;
} tour;

static void visit_function(void *subject, const walk_step *step, const waitless_module *module)
{
    tour *state = subject;
    if (!is_abandoned(&state->so_far, step) &&
        !succeeded(step->context,
                   state->visit(state->call, module, step->function, state->subject)))
        abandon_module(&state->so_far, step);
}

static void complain_of_unopened(void *subject, const walk_step *step, waitless_status status)
{
    tour *state = subject;
    complain("%s", waitless_error(step->context));
    if (state->call->failures)
        (void)waitless_report_failure(step->context, state->call->failures, step->path, status);
    count_unopened(&state->so_far, status);
}

int visit_functions(invocation *call, function_visitor *visit, void *subject)
{
    if (!may_write_report(call, call->output_path))
        return EXIT_TROUBLE;
    tour state = {call, visit, subject, {0}};
    size_t count =
        walk_functions(call, &(walk_plan){visit_function, complain_of_unopened, &state, 1, false});
    return final_status(call, &state.so_far, count);
}

/* ---- On several -------------------------------------------------------------------------- */

typedef struct outcome {
    walk_step step;
    bool is_function;
    waitless_status status;
    char *message; /* of a failure */
    void *result;
} outcome;

typedef struct collector {
    const collection *plan;
    pthread_mutex_t lock; /* guards the rest */
    outcome *outcomes;
    size_t count, capacity;
} collector;

static void record(collector *all, outcome made)
{
    if (made.status != WAITLESS_OK)
        made.message = allocated(strdup(waitless_error(made.step.context)));
    pthread_mutex_lock(&all->lock);
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 1;
        all->outcomes = allocated(reallocarray(all->outcomes, all->capacity, sizeof made));
    }
    all->outcomes[all->count++] = made;
    pthread_mutex_unlock(&all->lock);
}

static void make_result(void *subject, const walk_step *step, const waitless_module *module)
{
    const collection *plan = ((collector *)subject)->plan;
    outcome made = {.step = *step, .is_function = true};
    made.status = plan->make(step->context, module, step->function, plan->subject, &made.result);
    record(subject, made);
}

static void record_unopened(void *subject, const walk_step *step, waitless_status status)
{
    record(subject, (outcome){.step = *step, .status = status});
}

static int compare_outcomes(const void *left, const void *right)
{
    const walk_step *a = &((const outcome *)left)->step, *b = &((const outcome *)right)->step;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static void take_outcome(const invocation *call, const collection *plan, const outcome *next,
                         tally *so_far)
{
    if (is_abandoned(so_far, &next->step)) {
        plan->discard(next->result);
    } else if (next->status == WAITLESS_OK) {
        if (!succeeded(call->context, plan->take(call->context, plan->subject, next->result)))
            abandon_module(so_far, &next->step);
    } else {
        complain("%s", next->message);
        plan->discard(next->result);
        if (next->is_function)
            abandon_module(so_far, &next->step);
        else
            count_unopened(so_far, next->status);
    }
}

int collect_functions(invocation *call, const collection *plan)
{
    if (!may_write_report(call, call->output_path))
        return EXIT_TROUBLE;
    collector all = {.plan = plan, .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t count =
        walk_functions(call, &(walk_plan){make_result, record_unopened, &all, call->jobs, true});
    if (all.count)
        qsort(all.outcomes, all.count, sizeof *all.outcomes, compare_outcomes);
    tally so_far = {0};
    for (size_t i = 0; i < all.count; i++) {
        take_outcome(call, plan, &all.outcomes[i], &so_far);
        free(all.outcomes[i].message);
    }
    free(all.outcomes);
    return final_status(call, &so_far, count);
}
