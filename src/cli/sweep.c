/* The work is a tree: the root's children are files, a file's are modules, and a module's are
 * functions. A thread takes the next child of the deepest node that has one, so a new module is
 * opened only when the open ones are running out, and memory stays near one module a thread. */
#include "sweep.h"

#include "files.h"
#include "progress.h"

#include <pthread.h>
#include <stdlib.h>

typedef enum level {
    ROOT,
    INPUT,
    MODULE,
    LEVEL_COUNT,
} level;

typedef struct node {
    struct node *parent, *next;
    level level;
    const char *path;
    waitless_input *input;
    waitless_module *module;
    size_t children, taken, finished;
    double share; /* of all the work, for each child */
} node;

typedef struct worker {
    struct sweeper *shared;
    waitless_context *context;
    waitless_report *report;
    pthread_t thread;
} worker;

/* The lock guards everything from `waiting` on, and the nodes' counts. */
typedef struct sweeper {
    sweep_action *action;
    file_list files;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    node *waiting[LEVEL_COUNT]; /* nodes with children that no thread has taken */
    worker *workers;
    unsigned started, most_workers, idle;
    bool is_done, ran_out_of_memory;
    double share_done;
    size_t functions_done;
    progress bar;
} sweeper;

static void *work(void *argument);

static worker new_worker(sweeper *shared, const waitless_context *model)
{
    worker made = {.shared = shared, .context = allocated(waitless_context_copy(model))};
    (void)waitless_report_new(made.context, &made.report);
    allocated(made.report);
    return made;
}

static node *deepest_waiting(const sweeper *shared)
{
    for (int at = MODULE; at >= ROOT; at--)
        if (shared->waiting[at])
            return shared->waiting[at];
    return NULL;
}

/* Threads start only when there is work for them, so a small file costs none. */
static void call_for_help(sweeper *shared, const worker *caller)
{
    if (shared->idle) {
        pthread_cond_signal(&shared->changed);
    } else if (shared->started < shared->most_workers) {
        worker *helper = &shared->workers[shared->started];
        *helper = new_worker(shared, caller->context);
        if (pthread_create(&helper->thread, NULL, work, helper) == 0) {
            shared->started++;
            return;
        }
        waitless_report_free(helper->report);
        waitless_context_free(helper->context);
        shared->most_workers = shared->started;
    }
}

/* Runs without the lock. Leaves `child` with no children if it is a function or did not open. */
static waitless_status open_child(worker *self, const node *parent, size_t index, node *child)
{
    waitless_context *context = self->context;
    waitless_status status = WAITLESS_OK;
    if (parent->level == MODULE)
        return self->shared->action(context, parent->module, index, self->report);
    if (parent->level == INPUT) {
        child->path = parent->path;
        status = waitless_open_module(context, parent->input, index, &child->module);
        child->children = child->module ? waitless_function_count(child->module) : 0;
    } else if (is_wanted(&self->shared->files.files[index])) {
        child->path = self->shared->files.files[index].path;
        status = waitless_open_file(context, child->path, &child->input);
        child->children = child->input ? waitless_module_count(child->input) : 0;
    }
    return status == WAITLESS_OK
               ? status
               : waitless_report_failure(context, self->report, child->path, status);
}

static void finish_child(sweeper *shared, node *parent)
{
    shared->share_done += parent->share;
    shared->functions_done += parent->level == MODULE;
    show_progress(&shared->bar, shared->share_done, shared->functions_done);
    while (++parent->finished == parent->children) {
        node *done = parent;
        if (done->level == ROOT) {
            shared->is_done = true;
            pthread_cond_broadcast(&shared->changed);
            return;
        }
        parent = done->parent;
        waitless_module_free(done->module);
        waitless_input_free(done->input);
        free(done);
    }
}

/* Called with the lock, which it lets go of meanwhile. */
static void do_next_child(worker *self, node *parent)
{
    sweeper *shared = self->shared;
    size_t index = parent->taken++;
    if (parent->taken == parent->children)
        shared->waiting[parent->level] = parent->next;
    if (deepest_waiting(shared))
        call_for_help(shared, self);
    node child = {.parent = parent, .level = parent->level + 1};
    pthread_mutex_unlock(&shared->lock);
    waitless_status status = open_child(self, parent, index, &child);
    pthread_mutex_lock(&shared->lock);
    shared->ran_out_of_memory |= status != WAITLESS_OK;
    if (child.children == 0) {
        waitless_module_free(child.module);
        finish_child(shared, parent);
        return;
    }
    child.share = parent->share / (double)child.children;
    child.next = shared->waiting[child.level];
    shared->waiting[child.level] = allocated(malloc(sizeof child));
    *shared->waiting[child.level] = child;
}

static void *work(void *argument)
{
    worker *self = argument;
    sweeper *shared = self->shared;
    pthread_mutex_lock(&shared->lock);
    while (!shared->is_done) {
        node *parent = deepest_waiting(shared);
        if (parent) {
            do_next_child(self, parent);
        } else {
            shared->idle++;
            pthread_cond_wait(&shared->changed, &shared->lock);
            shared->idle--;
        }
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static waitless_report *gather_reports(sweeper *shared)
{
    worker *first = &shared->workers[0];
    for (unsigned i = 1; i < shared->started; i++)
        pthread_join(shared->workers[i].thread, NULL);
    for (unsigned i = 1; i < shared->started; i++) {
        shared->ran_out_of_memory |=
            waitless_report_merge(first->context, first->report, shared->workers[i].report) !=
            WAITLESS_OK;
        waitless_context_free(shared->workers[i].context);
    }
    waitless_context_free(first->context);
    return first->report;
}

static bool is_worth_reporting(const invocation *call, const sweeper *shared,
                               waitless_report *report)
{
    const waitless_gap *gap;
    for (size_t i = 0; (gap = waitless_report_gap(report, i)); i++)
        if (!gap->function)
            complain("%s", gap->reason);
    if (shared->ran_out_of_memory) {
        complain("out of memory");
        return false;
    }
    return shared->functions_done || waitless_report_gap(report, 0) ||
           complain_of_no_functions(call) != EXIT_TROUBLE;
}

waitless_report *sweep(invocation *call, sweep_action *action)
{
    sweeper shared = {
        .action = action,
        .files = list_files(call),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .workers = allocated(calloc(call->jobs, sizeof(worker))),
        .started = 1,
        .most_workers = call->jobs,
        .bar = start_progress(),
    };
    node root = {.level = ROOT, .children = shared.files.count};
    root.share = root.children ? 1 / (double)root.children : 0;
    shared.waiting[ROOT] = &root;
    shared.is_done = root.children == 0;
    (void)waitless_set_option(call->context, WAITLESS_THREADS, (int)call->jobs);
    shared.workers[0] = new_worker(&shared, call->context);
    work(&shared.workers[0]);
    waitless_report *report = gather_reports(&shared);
    erase_progress(&shared.bar);
    free(shared.workers);
    free_file_list(&shared.files);
    if (is_worth_reporting(call, &shared, report))
        return report;
    waitless_report_free(report);
    return NULL;
}
