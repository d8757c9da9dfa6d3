/* The work is a tree: the root's children are files, a file's are modules, and a module's are
 * functions. A thread takes the next child of the deepest node that has one, so a new module is
 * opened only when the open ones are running out, and memory stays near one module a thread. */
#include "walk.h"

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
    size_t file, module_index;
    waitless_input *input;
    waitless_module *module;
    size_t children, taken, finished;
    double share; /* of all the work, for each child */
} node;

typedef struct worker {
    struct walker *shared;
    waitless_context *context;
    pthread_t thread;
} worker;

/* The lock guards everything from `waiting` on, and the nodes' counts. */
typedef struct walker {
    const walk_plan *plan;
    file_list files;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    node *waiting[LEVEL_COUNT]; /* nodes with children that no thread has taken */
    worker *workers;
    unsigned started, most_workers, idle;
    bool is_done;
    double share_done;
    size_t functions_done;
    progress bar;
} walker;

static void *work(void *argument);

static node *deepest_waiting(const walker *shared)
{
    for (int at = MODULE; at >= ROOT; at--)
        /* A node leaves its list when its last child is taken, and is freed only after that. */
        if (shared->waiting[at])
            return shared->waiting[at]; // NOLINT(clang-analyzer-unix.Malloc)
    return NULL;
}

/* Threads start only when there is work for them, so a small file costs none. */
static void call_for_help(walker *shared, const worker *caller)
{
    if (shared->idle) {
        pthread_cond_signal(&shared->changed);
    } else if (shared->started < shared->most_workers) {
        worker *helper = &shared->workers[shared->started];
        *helper = (worker){.shared = shared,
                           .context = allocated(waitless_context_copy(caller->context))};
        if (pthread_create(&helper->thread, NULL, work, helper) == 0) {
            shared->started++;
            return;
        }
        waitless_context_free(helper->context);
        shared->most_workers = shared->started;
    }
}

/* Runs without the lock. Leaves `child` with no children if it is a function or did not open. */
static void open_child(const worker *self, const node *parent, size_t index, node *child)
{
    const walker *shared = self->shared;
    child->file = parent->level == ROOT ? index : parent->file;
    child->module_index = parent->level == INPUT ? index : parent->module_index;
    const listed_file *file = &shared->files.files[child->file];
    walk_step step = {(unsigned)(self - shared->workers),
                      self->context,
                      file->path,
                      child->file,
                      child->module_index,
                      parent->level == MODULE ? index : 0};
    waitless_status status = WAITLESS_OK;
    if (parent->level == MODULE) {
        shared->plan->visit(shared->plan->subject, &step, parent->module);
    } else if (parent->level == INPUT) {
        status = waitless_open_module(self->context, parent->input, index, &child->module);
        child->children = child->module ? waitless_function_count(child->module) : 0;
    } else {
        status = open_listed_file(self->context, file, &child->input);
        child->children = child->input ? waitless_module_count(child->input) : 0;
    }
    if (status != WAITLESS_OK)
        shared->plan->fail(shared->plan->subject, &step, status);
}

static void finish_child(walker *shared, node *parent)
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
    walker *shared = self->shared;
    size_t index = parent->taken++;
    if (parent->taken == parent->children)
        shared->waiting[parent->level] = parent->next;
    if (deepest_waiting(shared))
        call_for_help(shared, self);
    node child = {.parent = parent, .level = parent->level + 1};
    pthread_mutex_unlock(&shared->lock);
    open_child(self, parent, index, &child);
    pthread_mutex_lock(&shared->lock);
    if (child.children == 0) {
        waitless_module_free(child.module);
        waitless_input_free(child.input);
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
    walker *shared = self->shared;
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

size_t walk_functions(invocation *call, const walk_plan *plan)
{
    walker shared = {
        .plan = plan,
        .files = list_files(call),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .workers = allocated(calloc(plan->threads, sizeof(worker))),
        .started = 1,
        .most_workers = plan->threads,
        .bar = plan->shows_progress ? start_progress() : (progress){0},
    };
    node root = {.level = ROOT, .children = shared.files.count};
    root.share = root.children ? 1 / (double)root.children : 0;
    shared.waiting[ROOT] = root.children ? &root : NULL;
    shared.is_done = root.children == 0;
    (void)waitless_set_option(call->context, WAITLESS_THREADS, (int)plan->threads);
    shared.workers[0] = (worker){.shared = &shared, .context = call->context};
    work(&shared.workers[0]);
    for (unsigned i = 1; i < shared.started; i++) {
        pthread_join(shared.workers[i].thread, NULL);
        waitless_context_free(shared.workers[i].context);
    }
    erase_progress(&shared.bar);
    free(shared.workers);
    free_file_list(&shared.files);
    return shared.functions_done;
}
