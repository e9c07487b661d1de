#include "plugin/logic/worker.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "plugin/logic/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    GATHERED_SETTINGS = 1,
    GATHERED_ORIGIN = 2,
    GATHERED_DEVICE = 4,
    GATHERED_PLAN = 8,
};

struct BfWorker {
    BfExchange report_exchange;
    BfExchange picture_exchange;
    BfExchange settings_exchange;
    BfExchange origin_exchange;

    uint32_t gathered; // the audio thread's own

    // From the audio thread.
    _Atomic uint32_t asked;  // submissions so far
    _Atomic uint32_t served; // how many of them are done
    _Atomic uint32_t block;
    _Atomic int worker_priority;
    _Atomic bool is_opening;
    _Atomic bool wants_device;
    _Atomic bool is_watched;

    BfThreadsClient client;

    // Under the mutex, as is the far end of each exchange.
    pthread_mutex_t mutex;
    BfFilterState filter;
    uint32_t drawn_serial;
    BfReport report;

    BfSettings settings[BF_EXCHANGE_SLOTS];
    BfOrigin origins[BF_EXCHANGE_SLOTS];
    BfReport reports[BF_EXCHANGE_SLOTS];
    BfPicture pictures[BF_EXCHANGE_SLOTS];
};

static void publish_report(BfWorker* worker)
{
    bf_report_update(&worker->report, &worker->filter);
    worker->reports[worker->report_exchange.writing] = worker->report;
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
}

static void take_changes(BfWorker* worker)
{
    const bool has_origin = bf_exchange_take(&worker->origin_exchange);
    const bool has_settings = bf_exchange_take(&worker->settings_exchange);
    if (!has_origin && !has_settings) {
        return;
    }
    const BfOrigin* origin = has_origin ? &worker->origins[worker->origin_exchange.reading] : NULL;
    const BfSettings settings =
        has_settings ? worker->settings[worker->settings_exchange.reading] : worker->filter.wanted;
    if (bf_filter_change(&worker->filter, origin, &settings, atomic_load(&worker->is_opening))) {
        ++worker->report.edits;
    } else if (origin) {
        // The host's file button shows what was chosen until it is told otherwise.
        ++worker->report.revisions[BF_TEXT_IR];
        ++worker->report.revisions[BF_TEXT_ERROR];
    }
}

static void serve_locked(BfWorker* worker)
{
    const uint32_t asked = atomic_load(&worker->asked);
    const bool wants_device = atomic_exchange(&worker->wants_device, false);
    take_plan(worker);
    take_changes(worker);
    bf_filter_tend(&worker->filter);
    if (wants_device) {
        bf_filter_await_device(&worker->filter);
    }
    publish_report(worker);
    publish_picture(worker);
    atomic_store(&worker->served, asked);
    bf_futex_wake(&worker->served, 1);
}

static void serve(void* context)
{
    BfWorker* worker = context;
    pthread_mutex_lock(&worker->mutex);
    serve_locked(worker);
    pthread_mutex_unlock(&worker->mutex);
}

static void copy_out(BfWorker* worker, BfSnapshot* snapshot)
{
    bf_filter_mend_origin(&worker->filter);
    snapshot->is_lost = worker->filter.is_refused && !worker->filter.origin.name[0];
    snapshot->origin = worker->filter.origin;
    snapshot->settings = worker->filter.wanted;
}

void bf_worker_save(BfWorker* worker, BfSnapshot* snapshot)
{
    pthread_mutex_lock(&worker->mutex);
    serve_locked(worker);
    copy_out(worker, snapshot);
    pthread_mutex_unlock(&worker->mutex);
}

void bf_worker_peek(BfWorker* worker, BfSnapshot* snapshot)
{
    pthread_mutex_lock(&worker->mutex);
    copy_out(worker, snapshot);
    pthread_mutex_unlock(&worker->mutex);
}

void bf_worker_restore(BfWorker* worker, const BfSnapshot* snapshot, const BfError* refusal,
                       bool is_live)
{
    const BfHandOver how = is_live ? BF_HAND_OVER_FADE : BF_HAND_OVER_AT_ONCE;
    pthread_mutex_lock(&worker->mutex);
    // The state is newer than any request that waits. The audio thread asks again for its
    // settings if the report shows others.
    bf_exchange_take(&worker->origin_exchange);
    bf_exchange_take(&worker->settings_exchange);
    take_plan(worker);
    if (refusal) {
        bf_filter_refuse(&worker->filter, &snapshot->origin, refusal, how);
    } else {
        bf_filter_restore(&worker->filter, &snapshot->origin, &snapshot->settings, how);
    }
    ++worker->report.restores;
    worker->report.restored_live = is_live;
    publish_report(worker);
    publish_picture(worker);
    pthread_mutex_unlock(&worker->mutex);
}

static void release(BfWorker* worker)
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
    bf_exchange_init(&worker->origin_exchange);
    // Pages in what the audio thread will write; a plain memset() of fresh zeros is optimised out.
    explicit_bzero(worker->settings, sizeof worker->settings);
    explicit_bzero(worker->origins, sizeof worker->origins);
    atomic_init(&worker->block, setup->block);
    atomic_init(&worker->worker_priority, setup->worker_priority);
    worker->client = (BfThreadsClient){.serve = serve, .context = worker};

    BfFilterState* filter = &worker->filter;
    filter->setup = *setup;
    filter->builder =
        bf_builder_new(setup->rate, setup->variant->inputs, setup->variant->outputs, BF_ANY_DEVICE);
    if (!filter->builder || !bf_threads_join(&worker->client)) {
        release(worker);
        return NULL;
    }
    const BfSettings settings = bf_settings_initial();
    bf_filter_restore(filter, &(BfOrigin){0}, &settings, BF_HAND_OVER_AT_ONCE);
    publish_report(worker);
    return worker;
}

void bf_worker_free(BfWorker* worker)
{
    if (worker) {
        bf_threads_leave(&worker->client);
        release(worker);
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

void bf_worker_ask_origin(BfWorker* worker, bool is_preset, const char* name)
{
    BfOrigin* origin = &worker->origins[worker->origin_exchange.writing];
    origin->is_preset = is_preset;
    memcpy(origin->name, name, strlen(name) + 1);
    worker->gathered |= GATHERED_ORIGIN;
}

void bf_worker_ask_device(BfWorker* worker)
{
    worker->gathered |= GATHERED_DEVICE;
}

// The worker takes the origin first, so it never has one without the settings that came with it.
void bf_worker_submit(BfWorker* worker, bool is_opening)
{
    if (!worker->gathered) {
        return;
    }
    atomic_store(&worker->is_opening, is_opening);
    if (worker->gathered & GATHERED_SETTINGS) {
        bf_exchange_publish(&worker->settings_exchange);
    }
    if (worker->gathered & GATHERED_ORIGIN) {
        bf_exchange_publish(&worker->origin_exchange);
    }
    if (worker->gathered & GATHERED_DEVICE) {
        atomic_store(&worker->wants_device, true);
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

void bf_worker_set_watched(BfWorker* worker, bool is_watched)
{
    if (!atomic_exchange(&worker->is_watched, is_watched) && is_watched) {
        bf_threads_call(&worker->client);
    }
}

void bf_worker_tend(BfWorker* worker)
{
    if (bf_builder_wants_service(worker->filter.builder)) {
        bf_threads_call(&worker->client);
    }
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
