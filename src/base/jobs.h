/* Runs numbered jobs on several threads. */
#ifndef WLS_BASE_JOBS_H
#define WLS_BASE_JOBS_H

#include "base/error.h"

enum {
    WLS_MOST_WORKERS = 64
};

/* `worker` is below the number of workers, and no two jobs have the same one at once. */
typedef wls_status wls_job(void *shared, unsigned worker, uint32_t index, wls_error *error);

/* How many workers so many jobs get: at least 1. */
static inline unsigned wls_worker_count(unsigned threads, uint32_t job_count)
{
    return WLS_MAX(WLS_MIN(WLS_MIN(threads, job_count), (unsigned)WLS_MOST_WORKERS), 1u);
}

/* Runs jobs 0 to `count` - 1, each under wls_protect(), until one fails. The calling thread is
 * worker 0, and does it all if no other can be started. */
wls_status wls_run_jobs(unsigned workers, uint32_t count, wls_job *job, void *shared,
                        wls_error *error);

#endif
