#include "cli/render/batch.h"

#include "cli/audio/target.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/render/render.h"
#include "dsp/base/thread.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// --- What render says of each file, and of a batch at its end.

// Start with `options` and `list_name`, and the rest zero.
typedef struct {
    const CliRenderOptions* options;
    const char* list_name; // or null
    uint64_t files;
    uint64_t written;
    uint64_t skipped;
    uint64_t failed;
    bool must_stop;
    int exit_status; // of the last failure
} CliReport;

static CliJson begin_json(const CliReport* report, const CliJob* job, const char* failure)
{
    const bool is_taken = job->output && cli_is_standard_output(job->output);
    CliJson json = {.stream = is_taken ? stderr : stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "input", job->input);
    cli_json_string(&json, "output", job->output);
    cli_json_string(&json, "error", failure);
    if (report->list_name) {
        cli_json_count(&json, "line", job->number);
    }
    return json;
}

static bool is_about(const char* message, const char* path)
{
    const size_t length = path ? strlen(path) : 0;
    return length && strncmp(message, path, length) == 0 && message[length] == ':';
}

static void report_failure(CliReport* report, const CliTrack* track)
{
    const CliRenderOptions* options = report->options;
    const CliJob* job = &track->job;
    BfError error = job->error;
    if ((options->list || options->folder) && job->input && job->input[0] &&
        !is_about(error.message, job->input) && !is_about(error.message, job->output)) {
        bf_error_set(&error, "%s: %s", job->input, error.message);
    }
    if (options->pass.json) {
        CliJson json = begin_json(report, job, error.message);
        cli_json_end_object(&json);
    }
    if (report->list_name) {
        bf_error_set(&error, "%s: line %" PRIu64 ": %s", report->list_name, job->number,
                     error.message);
    }
    report->exit_status = cli_exit_status(job->status, &error);
    report->must_stop |= track->must_stop;
    ++report->failed;
}

static const char* output_name(const CliTrack* track)
{
    return strcmp(track->job.output, "-") == 0 ? "standard output" : track->job.output;
}

static void warn(const CliReport* report, const CliTrack* track)
{
    cli_pass_warn(&track->facts, &track->input);
    const char* name = output_name(track);
    const bool is_gapless = report->options->is_gapless;
    if (track->lowered_db > 0 && (!is_gapless || report->written == 1)) {
        cli_warn("%s is lowered by %.2f dB, so that it does not clip; --ceiling keeps the level "
                 "with a limiter",
                 is_gapless ? "the album" : name, track->lowered_db);
    }
    if (track->limited && cli_has_ceiling(&report->options->pass)) {
        cli_warn("%s: the ceiling held down %" PRIu64 " frame%s", name, track->limited,
                 bf_plural(track->limited));
    } else if (track->limited) {
        cli_warn("%s: a limiter held %" PRIu64 " frame%s down to full scale, since a stream cannot "
                 "be rendered again; lower --wet and --dry, or write floats",
                 name, track->limited, bf_plural(track->limited));
    }
    if (track->clipped) {
        cli_warn("%s: %" PRIu64
                 " sample%s would clip in a player, since lossy coding raises peaks; "
                 "set a lower --ceiling",
                 name, track->clipped, bf_plural(track->clipped));
    }
    cli_tags_warn(&track->lost_tags, name);
}

static void report_success(const CliReport* report, const CliTrack* track)
{
    const CliRenderOptions* options = report->options;
    const double length = (double)track->frames / track->input.rate;
    const double speed = length / track->seconds;
    warn(report, track);
    if (options->pass.json) {
        CliJson json = begin_json(report, &track->job, NULL);
        cli_pass_describe(&track->facts, &track->input, &json);
        cli_json_count(&json, "frames", track->frames);
        cli_json_string(&json, "format", track->format.name);
        cli_json_number(&json, "peak_db", cli_decibels(track->peak));
        cli_json_number(&json, "lowered_db", track->lowered_db);
        cli_json_count(&json, "clipped_samples", track->clipped);
        cli_json_count(&json, "limited_frames", track->limited);
        cli_json_number(&json, "wall_seconds", track->seconds);
        cli_json_number(&json, "speed", speed);
        if (options->keeps_loudness) {
            cli_json_number(&json, "loudness_gain_db", track->gain_db);
        }
        cli_json_end_object(&json);
    } else if (!options->pass.quiet) {
        char gain[sizeof ", gain +1000.0 dB"] = "";
        if (options->keeps_loudness) {
            snprintf(gain, sizeof gain, ", gain %+.1f dB", track->gain_db);
        }
        cli_line(stderr, "%s: %.1f s on %s, %.*fx real time%s, peak %+.1f dBFS", output_name(track),
                 length, track->facts.engine.device, speed < 10 ? 2 : 0, speed, gain,
                 cli_decibels(track->peak));
    }
}

static void report_track(CliReport* report, const CliTrack* track)
{
    cli_clear_status();
    ++report->files;
    if (track->job.status != BF_OK) {
        // Which files had begun beside the one that stops the run is a matter of chance.
        if (!report->must_stop) {
            report_failure(report, track);
        }
    } else if (track->is_written) {
        ++report->written;
        report_success(report, track);
    } else if (track->is_skipped) {
        ++report->skipped;
        if (report->options->pass.json) {
            CliJson json = begin_json(report, &track->job, NULL);
            cli_json_bool(&json, "skipped", true);
            cli_json_end_object(&json);
        }
    }
}

// Returns the exit status.
static int report_end(const CliReport* report)
{
    const CliRenderOptions* options = report->options;
    if (report->skipped && !options->pass.quiet && !options->pass.json) {
        cli_say("skipped %" PRIu64 " output%s that %s already there", report->skipped,
                bf_plural(report->skipped), report->skipped == 1 ? "was" : "were");
    }
    if (!report->failed || report->must_stop || (report->files == 1 && !options->list)) {
        return report->exit_status;
    }
    if (options->is_gapless) {
        cli_say("a gapless batch stops at a failure: %" PRIu64 " of %" PRIu64 " files were written",
                report->written, report->files);
    } else {
        cli_say("%" PRIu64 " of %" PRIu64 " files failed", report->failed, report->files);
    }
    return CLI_FAILED;
}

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
        report_track(&batch->report, track);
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
        report_track(&batch->report, &tracks[i]);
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
    // Each file takes the buffers that the last gave up, so they are not handed back to the system.
    if (jobs->count != 1) {
        mallopt(M_MMAP_THRESHOLD, 4 << 20);
        mallopt(M_TRIM_THRESHOLD, 16 << 20);
    }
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
    const int exit_status = report_end(&batch.report);
    return batch.status != BF_OK ? cli_exit_status(batch.status, &batch.error) : exit_status;
}
