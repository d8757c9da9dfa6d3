#include "base/jobs.h"

#include "base/arena.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct queue {
    wls_job *job;
    void *shared;
    uint32_t count;
    atomic_uint_fast64_t next;
    atomic_flag has_failed;
    wls_status status; /* these two are set by the first to fail */
    wls_error *error;
} queue;

typedef struct job_thread {
    queue *jobs;
    unsigned number;
    pthread_t thread;
    wls_error *error;
} job_thread;

static wls_status take_jobs(void *argument)
{
    const job_thread *self = argument;
    queue *jobs = self->jobs;
    for (uint64_t index; (index = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        WLS_TRY(jobs->job(jobs->shared, self->number, (uint32_t)index, self->error));
    return WLS_OK;
}

static void *work(void *argument)
{
    wls_error error;
    job_thread self = {((job_thread *)argument)->jobs, ((job_thread *)argument)->number,
                       .error = &error};
    queue *jobs = self.jobs;
    wls_status status = wls_protect(take_jobs, &self, &error);
    if (status != WLS_OK && !atomic_flag_test_and_set(&jobs->has_failed)) {
        atomic_store(&jobs->next, jobs->count);
        jobs->status = status;
        *jobs->error = error;
    }
    return NULL;
}

wls_status wls_run_jobs(unsigned workers, uint32_t count, wls_job *job, void *shared,
                        wls_error *error)
{
    queue jobs = {job, shared, count, 0, ATOMIC_FLAG_INIT, WLS_OK, error};
    job_thread threads[WLS_MOST_WORKERS] = {{.jobs = &jobs}};
    unsigned started = 1;
    for (; started < wls_worker_count(workers, count); started++) {
        threads[started] = (job_thread){.jobs = &jobs, .number = started};
        if (pthread_create(&threads[started].thread, NULL, work, &threads[started]) != 0)
            break;
    }
    work(&threads[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    return jobs.status;
}
