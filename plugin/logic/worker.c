#include "plugin/logic/worker.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "plugin/logic/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// The files that can be asked for: one for each BfFileRole, and one to inspect.
enum {
    INSPECTED = BF_FILE_COUNT,
    FILE_REQUESTS
};

// Bits; the lowest are for the files.
enum {
    GATHERED_FILES = (1 << FILE_REQUESTS) - 1,
    GATHERED_SETTINGS = 1 << FILE_REQUESTS,
    GATHERED_PLAN = GATHERED_SETTINGS << 1,
};

typedef struct {
    BfExchange exchange;
    struct {
        bool is_preset;
        char name[BF_TEXT_SIZE];
    } slots[BF_EXCHANGE_SLOTS];
} FileRequests;

struct BfWorker {
    BfExchange report_exchange;
    BfExchange picture_exchange;
    BfExchange settings_exchange;
    uint32_t gathered; // the audio thread's own

    // From the audio thread.
    _Atomic uint32_t asked;  // submissions so far
    _Atomic uint32_t served; // how many of them are done
    _Atomic uint32_t block;
    _Atomic int worker_priority;
    _Atomic uint32_t export_number;
    _Atomic float head[3]; // yaw, pitch, roll
    _Atomic BfMoment moment;
    _Atomic bool is_watched;

    _Atomic uint64_t time;
    BfThreadsClient client;

    // Under the mutex, as is the far end of each exchange.
    pthread_mutex_t mutex;
    BfFilterState filter;
    uint32_t drawn_serial;
    BfReport report;

    BfSettings settings[BF_EXCHANGE_SLOTS];
    FileRequests files[FILE_REQUESTS];
    BfReport reports[BF_EXCHANGE_SLOTS];
    BfPicture pictures[BF_EXCHANGE_SLOTS];
};

static void publish_report(BfWorker* worker)
{
    bf_report_update(&worker->report, &worker->filter);
    bf_report_copy(&worker->reports[worker->report_exchange.writing], &worker->report);
    bf_exchange_publish(&worker->report_exchange);
}

static void publish_picture(BfWorker* worker)
{
    if (atomic_load(&worker->is_watched) && worker->drawn_serial != worker->filter.serial) {
        worker->drawn_serial = worker->filter.serial;
        bf_filter_draw(&worker->filter, &worker->pictures[worker->picture_exchange.writing]);
        bf_exchange_publish(&worker->picture_exchange);
    }
}

static void take_plan(BfWorker* worker)
{
    worker->filter.setup.block = atomic_load(&worker->block);
    worker->filter.setup.worker_priority = atomic_load(&worker->worker_priority);
    const BfHead head = {atomic_load(&worker->head[0]), atomic_load(&worker->head[1]),
                         atomic_load(&worker->head[2])};
    bf_builder_turn(worker->filter.builder, head, NULL); // if memory is short, next time
}

// Fills `origin`, which is all zeros, and returns it if there is a request.
static BfOrigin* take_file(FileRequests* requests, BfOrigin* origin)
{
    if (!bf_exchange_take(&requests->exchange)) {
        return NULL;
    }
    const uint32_t slot = requests->exchange.reading;
    memcpy(origin->file.path, requests->slots[slot].name, BF_TEXT_SIZE);
    origin->is_preset = requests->slots[slot].is_preset && origin->file.path[0];
    return origin;
}

static void take_changes(BfWorker* worker)
{
    BfFilterState* filter = &worker->filter;
    BfReport* report = &worker->report;
    BfOrigin origins[FILE_REQUESTS] = {0};
    BfOrigin* choices[FILE_REQUESTS];
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        choices[file] = take_file(&worker->files[file], &origins[file]);
    }
    const BfSettings settings = bf_exchange_take(&worker->settings_exchange)
                                    ? worker->settings[worker->settings_exchange.reading]
                                    : filter->project.settings;
    if (bf_filter_change(filter, choices, &settings, atomic_load(&worker->moment))) {
        ++report->edits;
    } else if (choices[BF_FILE_FIRST] || choices[BF_FILE_SECOND]) {
        // The host's file button shows what was chosen until it is told otherwise.
        ++report->revisions[choices[BF_FILE_FIRST] ? BF_TEXT_IR : BF_TEXT_SECOND];
        ++report->revisions[BF_TEXT_ERROR];
    }
    if (choices[INSPECTED]) {
        const char* path = choices[INSPECTED]->file.path;
        report->facts.inspected = bf_inspect_file(path, &settings, &filter->setup);
        memcpy(report->texts[BF_TEXT_INSPECT], path, BF_TEXT_SIZE);
        ++report->revisions[BF_TEXT_INSPECT];
    }
}

static void serve_locked(BfWorker* worker)
{
    const uint32_t asked = atomic_load(&worker->asked);
    const uint32_t export_number = atomic_load(&worker->export_number);
    const bool begins_export = export_number && export_number != worker->filter.setup.export_number;
    worker->filter.setup.export_number = export_number;
    take_plan(worker);
    take_changes(worker);
    if (begins_export) {
        bf_filter_forget_reach(&worker->filter);
    }
    bf_filter_tend(&worker->filter);
    if (begins_export) {
        bf_filter_await_device(&worker->filter);
    }
    publish_report(worker);
    publish_picture(worker);
    atomic_store(&worker->served, asked);
    bf_futex_wake(&worker->served, 1);
}

static uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * BF_SECOND + (uint64_t)time.tv_nsec;
}

static void serve(void* context)
{
    BfWorker* worker = context;
    const uint64_t start = thread_time();
    pthread_mutex_lock(&worker->mutex);
    serve_locked(worker);
    pthread_mutex_unlock(&worker->mutex);
    atomic_fetch_add(&worker->time, thread_time() - start);
}

const BfProject* bf_worker_hold(BfWorker* worker, bool finishes)
{
    pthread_mutex_lock(&worker->mutex);
    if (finishes) {
        serve_locked(worker);
    }
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_origin_update(&worker->filter.project.origins[role]);
    }
    return &worker->filter.project;
}

void bf_worker_release(BfWorker* worker)
{
    pthread_mutex_unlock(&worker->mutex);
}

void bf_worker_restore(BfWorker* worker, BfProject* project, bool keeps_origins,
                       const BfError* refusal, bool is_live)
{
    pthread_mutex_lock(&worker->mutex);
    // The state is newer than any request that waits. The audio thread asks again for its
    // settings if the report shows others.
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_exchange_take(&worker->files[role].exchange);
    }
    bf_exchange_take(&worker->settings_exchange);
    take_plan(worker);
    bf_filter_restore(&worker->filter, project, keeps_origins, refusal,
                      is_live ? BF_HAND_OVER_FADE : BF_HAND_OVER_AT_ONCE);
    ++worker->report.restores;
    worker->report.restored_live = is_live;
    worker->report.restored = project->settings;
    publish_report(worker);
    publish_picture(worker);
    pthread_mutex_unlock(&worker->mutex);
}

static void destroy(BfWorker* worker)
{
    bf_filter_clear(&worker->filter);
    pthread_mutex_destroy(&worker->mutex);
    free(worker);
}

BfWorker* bf_worker_new(const BfSetup* setup)
{
    BfWorker* worker = calloc(1, sizeof *worker);
    if (!worker) {
        return NULL;
    }
    pthread_mutex_init(&worker->mutex, NULL);
    bf_exchange_init(&worker->report_exchange);
    bf_exchange_init(&worker->picture_exchange);
    bf_exchange_init(&worker->settings_exchange);
    // Pages in what the audio thread will write; a plain memset() of fresh zeros is optimised out.
    explicit_bzero(worker->settings, sizeof worker->settings);
    explicit_bzero(worker->files, sizeof worker->files);
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        bf_exchange_init(&worker->files[file].exchange);
    }
    atomic_init(&worker->block, setup->block);
    atomic_init(&worker->worker_priority, setup->worker_priority);
    worker->client = (BfThreadsClient){.serve = serve, .context = worker};

    BfFilterState* filter = &worker->filter;
    filter->setup = *setup;
    filter->builder =
        bf_builder_new(setup->rate, setup->variant->inputs, setup->variant->outputs, BF_ANY_DEVICE);
    if (!filter->builder || !bf_threads_join(&worker->client)) {
        destroy(worker);
        return NULL;
    }
    bf_filter_restore(filter, &(BfProject){.settings = bf_settings_initial()}, true, NULL,
                      BF_HAND_OVER_AT_ONCE);
    publish_report(worker);
    return worker;
}

void bf_worker_free(BfWorker* worker)
{
    if (worker) {
        bf_threads_leave(&worker->client);
        destroy(worker);
    }
}

BfPlayer* bf_worker_player(const BfWorker* worker)
{
    return bf_builder_player(worker->filter.builder);
}

const BfExchange* bf_worker_reports(const BfWorker* worker)
{
    return &worker->report_exchange;
}

void bf_worker_ask_settings(BfWorker* worker, const BfSettings* settings)
{
    worker->settings[worker->settings_exchange.writing] = *settings;
    worker->gathered |= GATHERED_SETTINGS;
}

void bf_worker_note_settings(BfWorker* worker, const BfSettings* settings)
{
    worker->settings[worker->settings_exchange.writing] = *settings;
    bf_exchange_publish(&worker->settings_exchange);
}

void bf_worker_ask_file(BfWorker* worker, BfText kind, const char* name)
{
    const int file = kind == BF_TEXT_IR || kind == BF_TEXT_PRESET ? BF_FILE_FIRST
                     : kind == BF_TEXT_SECOND                     ? BF_FILE_SECOND
                     : kind == BF_TEXT_INSPECT                    ? INSPECTED
                                                                  : FILE_REQUESTS;
    if (file < FILE_REQUESTS) {
        FileRequests* requests = &worker->files[file];
        requests->slots[requests->exchange.writing].is_preset = kind == BF_TEXT_PRESET;
        memcpy(requests->slots[requests->exchange.writing].name, name, strlen(name) + 1);
        worker->gathered |= 1U << file;
    }
}

bool bf_worker_has_file(const BfWorker* worker)
{
    return worker->gathered & GATHERED_FILES;
}

void bf_worker_ask_export(BfWorker* worker, uint32_t number)
{
    atomic_store(&worker->export_number, number);
    worker->gathered |= GATHERED_PLAN;
}

// The worker takes the files first, so it never has one without the settings that came with it.
void bf_worker_submit(BfWorker* worker, BfMoment moment)
{
    if (!worker->gathered) {
        return;
    }
    atomic_store(&worker->moment, moment);
    if (worker->gathered & GATHERED_SETTINGS) {
        bf_exchange_publish(&worker->settings_exchange);
    }
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        if (worker->gathered & 1U << file) {
            bf_exchange_publish(&worker->files[file].exchange);
        }
    }
    worker->gathered = 0;
    atomic_fetch_add(&worker->asked, 1);
    bf_threads_call(&worker->client);
}

bool bf_worker_is_busy(const BfWorker* worker)
{
    return atomic_load(&worker->served) != atomic_load(&worker->asked);
}

void bf_worker_wait(BfWorker* worker)
{
    const uint32_t asked = atomic_load(&worker->asked);
    for (uint32_t served; (served = atomic_load(&worker->served)) != asked;) {
        bf_futex_wait(&worker->served, served, BF_FOREVER);
    }
}

void bf_worker_ask_plan(BfWorker* worker, uint32_t block, int worker_priority)
{
    atomic_store(&worker->block, block);
    atomic_store(&worker->worker_priority, worker_priority);
    worker->gathered |= GATHERED_PLAN;
}

void bf_worker_ask_head(BfWorker* worker, BfHead head, bool is_awaited)
{
    atomic_store(&worker->head[0], (float)head.yaw);
    atomic_store(&worker->head[1], (float)head.pitch);
    atomic_store(&worker->head[2], (float)head.roll);
    if (is_awaited) {
        worker->gathered |= GATHERED_PLAN;
    } else {
        bf_threads_call(&worker->client);
    }
}

void bf_worker_set_watched(BfWorker* worker, bool is_watched)
{
    if (!atomic_exchange(&worker->is_watched, is_watched) && is_watched) {
        bf_threads_call(&worker->client);
    }
}

void bf_worker_tend(BfWorker* worker, bool has_overflown)
{
    if (has_overflown || bf_builder_wants_service(worker->filter.builder)) {
        bf_threads_call(&worker->client);
    }
}

uint64_t bf_worker_take_time(BfWorker* worker)
{
    return atomic_exchange(&worker->time, 0);
}

const BfReport* bf_worker_take_report(BfWorker* worker)
{
    bf_exchange_take(&worker->report_exchange);
    return &worker->reports[worker->report_exchange.reading];
}

const BfPicture* bf_worker_take_picture(BfWorker* worker)
{
    const bool is_new = bf_exchange_take(&worker->picture_exchange);
    return is_new ? &worker->pictures[worker->picture_exchange.reading] : NULL;
}
