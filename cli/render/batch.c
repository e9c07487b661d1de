#include "cli/render/batch.h"

#include "cli/message.h"
#include "cli/render/report.h"
#include "dsp/base/thread.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    // How far the jobs that are done may get ahead of one that is not, and so cannot be reported.
    WINDOW = 1024,
};

typedef struct {
    CliJobs* jobs;

    pthread_mutex_t reading; // the jobs, which may block; and the next three
    bool has_ended;
    BfStatus status; // of reading them
    BfError error;

    pthread_mutex_t lock; // the rest
    pthread_cond_t has_room;
    CliReport report;
    uint64_t taken;
    uint64_t reported;
    struct {
        CliTrack* track;
        bool is_done;
    } window[WINDOW];
} Batch;

typedef struct {
    Batch* batch;
    CliRenderer renderer;
    pthread_t thread;
} Worker;

static bool wait_for_room(Batch* batch)
{
    pthread_mutex_lock(&batch->lock);
    while (batch->taken - batch->reported == WINDOW) {
        pthread_cond_wait(&batch->has_room, &batch->lock);
    }
    const bool goes_on = !batch->report.must_stop;
    pthread_mutex_unlock(&batch->lock);
    return goes_on;
}

// Null at the end.
static CliTrack* take_job(Batch* batch, uint64_t* index)
{
    pthread_mutex_lock(&batch->reading);
    CliTrack* track = NULL;
    if (!batch->has_ended && wait_for_room(batch)) {
        track = calloc(1, sizeof *track);
        if (track) {
            batch->status = cli_jobs_next(batch->jobs, &track->job, &batch->error);
        } else {
            batch->status = BF_FAIL_MEMORY(&batch->error);
        }
    }
    batch->has_ended = !track || !track->job.number;
    if (batch->has_ended) {
        free(track);
        track = NULL;
    } else {
        pthread_mutex_lock(&batch->lock);
        *index = batch->taken++;
        track->is_watched = *index == batch->reported;
        batch->window[*index % WINDOW].track = track;
        batch->window[*index % WINDOW].is_done = false;
        pthread_mutex_unlock(&batch->lock);
    }
    pthread_mutex_unlock(&batch->reading);
    return track;
}

static void report_in_order(Batch* batch, uint64_t index)
{
    pthread_mutex_lock(&batch->lock);
    batch->window[index % WINDOW].is_done = true;
    for (; batch->reported < batch->taken; ++batch->reported) {
        CliTrack* track = batch->window[batch->reported % WINDOW].track;
        if (!batch->window[batch->reported % WINDOW].is_done) {
            track->is_watched = true;
            break;
        }
        cli_report_track(&batch->report, track);
        cli_job_destroy(&track->job);
        free(track);
    }
    pthread_cond_signal(&batch->has_room);
    pthread_mutex_unlock(&batch->lock);
}

static void* work(void* context)
{
    Worker* worker = context;
    uint64_t index = 0;
    for (CliTrack* track = NULL; (track = take_job(worker->batch, &index));) {
        cli_render(&worker->renderer, track, 1);
        report_in_order(worker->batch, index);
    }
    return NULL;
}

static BfStatus run_gapless(Batch* batch, const CliRenderer* renderer, BfError* error)
{
    CliJobs* jobs = batch->jobs;
    if (jobs->lines.stream && !jobs->lines.can_rewind) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: --gapless needs its list from a file or a pipe",
                       jobs->lines.name);
    }
    CliTrack* tracks = calloc(jobs->count + 1, sizeof *tracks);
    if (!tracks) {
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = BF_OK;
    size_t count = 0;
    for (; count < jobs->count; ++count) {
        status = cli_jobs_next(jobs, &tracks[count].job, error);
        if (!tracks[count].job.number) {
            break;
        }
    }
    if (status == BF_OK) {
        tracks[0].is_watched = true;
        cli_render(renderer, tracks, count);
    }
    for (size_t i = 0; i < count; ++i) {
        cli_report_track(&batch->report, &tracks[i]);
        cli_job_destroy(&tracks[i].job);
    }
    free(tracks);
    return status;
}

// Files side by side use the cores better than threads within a file, and decoding, encoding and
// writing then use them too. A device is one, so it takes its files in turn.
static uint32_t worker_count(const CliRenderOptions* options, uint64_t jobs, uint32_t threads)
{
    if (options->is_gapless || cli_wants_opencl(&options->pass.filter)) {
        return 1;
    }
    return jobs && jobs < threads ? (uint32_t)jobs : threads;
}

int cli_run_jobs(const CliRenderOptions* options, CliJobs* jobs)
{
    const uint32_t given = (uint32_t)options->pass.filter.values.of[BINFOLD_PARAM_THREADS];
    const uint32_t threads = given ? given : bf_core_count();
    const uint32_t count = worker_count(options, jobs->count, threads);
    Batch batch = {
        .jobs = jobs,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_room = PTHREAD_COND_INITIALIZER,
        .report = {.options = options, .list_name = jobs->lines.name},
    };
    CliCache* cache = cli_cache_new(options);
    Worker workers[BF_MAX_THREADS] = {0};
    // The first is this thread. If the system refuses some of the others, the rest do their work.
    uint32_t started = 0;
    for (; cache && started < count; ++started) {
        Worker* worker = &workers[started];
        *worker = (Worker){.batch = &batch, .renderer = {options, cache, threads / count}};
        if (started && pthread_create(&worker->thread, NULL, work, worker)) {
            break;
        }
    }
    if (!started) {
        batch.status = BF_FAIL_MEMORY(&batch.error);
    } else if (options->is_gapless) {
        batch.status = run_gapless(&batch, &workers[0].renderer, &batch.error);
    } else {
        work(&workers[0]);
    }
    for (uint32_t w = 1; w < started; ++w) {
        pthread_join(workers[w].thread, NULL);
    }
    cli_cache_free(cache);
    const int exit_status = cli_report_end(&batch.report);
    return batch.status != BF_OK ? cli_exit_status(batch.status, &batch.error) : exit_status;
}
