#include "plugin/loader.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct BfWorker {
    BfExchange report_exchange;
    BfExchange picture_exchange;
    BfExchange settings_exchange;
    BfExchange origin_exchange;

    // From the audio thread.
    _Atomic uint32_t asked;  // requests so far
    _Atomic uint32_t served; // how many of them are done
    _Atomic uint32_t block;
    _Atomic int worker_priority;
    _Atomic bool is_opening;
    _Atomic bool wants_device;
    _Atomic bool is_watched;

    const LV2_Worker_Schedule* schedule;
    _Atomic uint32_t calls; // to the loader's own thread
    _Atomic bool is_closing;
    pthread_t thread;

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

static void publish_report(BfWorker* loader)
{
    bf_report_update(&loader->report, &loader->filter);
    loader->reports[loader->report_exchange.writing] = loader->report;
    bf_exchange_publish(&loader->report_exchange);
}

static void publish_picture(BfWorker* loader)
{
    if (atomic_load(&loader->is_watched) && loader->drawn_serial != loader->filter.serial) {
        loader->drawn_serial = loader->filter.serial;
        bf_filter_draw(&loader->filter, &loader->pictures[loader->picture_exchange.writing]);
        bf_exchange_publish(&loader->picture_exchange);
    }
}

static void take_plan(BfWorker* loader)
{
    loader->filter.block = atomic_load(&loader->block);
    loader->filter.worker_priority = atomic_load(&loader->worker_priority);
}

static void take_changes(BfWorker* loader)
{
    const bool has_origin = bf_exchange_take(&loader->origin_exchange);
    const bool has_settings = bf_exchange_take(&loader->settings_exchange);
    if (!has_origin && !has_settings) {
        return;
    }
    const BfOrigin* origin = has_origin ? &loader->origins[loader->origin_exchange.reading] : NULL;
    const BfSettings settings =
        has_settings ? loader->settings[loader->settings_exchange.reading] : loader->filter.wanted;
    const bool is_opening = atomic_load(&loader->is_opening);
    if (bf_filter_change(&loader->filter, origin, &settings, is_opening)) {
        ++loader->report.edits;
    } else if (origin) {
        // The host's file button shows what was chosen until it is told otherwise.
        ++loader->report.revisions[BF_TEXT_IR];
        ++loader->report.revisions[BF_TEXT_ERROR];
    }
}

static void serve_locked(BfWorker* loader)
{
    const uint32_t asked = atomic_load(&loader->asked);
    take_plan(loader);
    take_changes(loader);
    bf_filter_tend(&loader->filter);
    if (atomic_exchange(&loader->wants_device, false)) {
        bf_filter_await_device(&loader->filter);
    }
    publish_report(loader);
    atomic_store(&loader->served, asked);
    bf_futex_wake(&loader->served, 1);
}

void bf_loader_serve(BfWorker* loader)
{
    pthread_mutex_lock(&loader->mutex);
    serve_locked(loader);
    publish_picture(loader);
    pthread_mutex_unlock(&loader->mutex);
}

static void copy_out(BfWorker* loader, BfSnapshot* snapshot)
{
    bf_filter_mend_origin(&loader->filter);
    snapshot->is_lost = loader->filter.is_refused && !loader->filter.origin.name[0];
    snapshot->origin = loader->filter.origin;
    snapshot->settings = loader->filter.wanted;
}

void bf_loader_save(BfWorker* loader, BfSnapshot* snapshot)
{
    pthread_mutex_lock(&loader->mutex);
    serve_locked(loader);
    copy_out(loader, snapshot);
    pthread_mutex_unlock(&loader->mutex);
}

void bf_loader_peek(BfWorker* loader, BfSnapshot* snapshot)
{
    pthread_mutex_lock(&loader->mutex);
    copy_out(loader, snapshot);
    pthread_mutex_unlock(&loader->mutex);
}

void bf_loader_restore(BfWorker* loader, const BfSnapshot* snapshot, const BfError* refusal,
                       bool is_live)
{
    const BfHandOver how = is_live ? BF_HAND_OVER_FADE : BF_HAND_OVER_AT_ONCE;
    pthread_mutex_lock(&loader->mutex);
    // The state is newer than any request that waits. The audio thread asks again for its ports'
    // settings if the report shows others.
    bf_exchange_take(&loader->origin_exchange);
    bf_exchange_take(&loader->settings_exchange);
    take_plan(loader);
    if (refusal) {
        bf_filter_refuse(&loader->filter, &snapshot->origin, refusal, how);
    } else {
        bf_filter_restore(&loader->filter, &snapshot->origin, &snapshot->settings, how);
    }
    ++loader->report.restores;
    loader->report.restored_live = is_live;
    publish_report(loader);
    publish_picture(loader);
    pthread_mutex_unlock(&loader->mutex);
}

static void* stand_by(void* argument)
{
    BfWorker* loader = argument;
    uint32_t answered = 0;
    for (;;) {
        const uint32_t calls = atomic_load(&loader->calls);
        if (atomic_load(&loader->is_closing)) {
            return NULL;
        }
        if (calls == answered) {
            bf_futex_wait(&loader->calls, calls, BF_FOREVER);
        } else {
            answered = calls;
            bf_loader_serve(loader);
        }
    }
}

static void call_thread(BfWorker* loader)
{
    atomic_fetch_add(&loader->calls, 1);
    bf_futex_wake(&loader->calls, 1);
}

static void release(BfWorker* loader)
{
    bf_filter_clear(&loader->filter);
    pthread_mutex_destroy(&loader->mutex);
    free(loader);
}

BfWorker* bf_loader_new(const BfLoaderSetup* setup)
{
    BfWorker* loader = calloc(1, sizeof *loader);
    if (!loader) {
        return NULL;
    }
    pthread_mutex_init(&loader->mutex, NULL);
    bf_exchange_init(&loader->report_exchange);
    bf_exchange_init(&loader->picture_exchange);
    bf_exchange_init(&loader->settings_exchange);
    bf_exchange_init(&loader->origin_exchange);
    // Pages in what the audio thread will write; a plain memset() of fresh zeros is optimised out.
    explicit_bzero(loader->settings, sizeof loader->settings);
    explicit_bzero(loader->origins, sizeof loader->origins);
    loader->schedule = setup->schedule;
    bf_loader_ask_plan(loader, setup->block, setup->worker_priority);

    BfFilterState* filter = &loader->filter;
    filter->variant = setup->variant;
    filter->rate = setup->rate;
    filter->logger = setup->logger;
    filter->builder =
        bf_builder_new(setup->rate, setup->variant->inputs, setup->variant->outputs, BF_ANY_DEVICE);
    if (!filter->builder || bf_thread_start(&loader->thread, NULL, stand_by, loader) != 0) {
        release(loader);
        return NULL;
    }
    const BfSettings settings = bf_settings_initial();
    take_plan(loader);
    bf_filter_restore(filter, &(BfOrigin){0}, &settings, BF_HAND_OVER_AT_ONCE);
    publish_report(loader);
    return loader;
}

void bf_loader_free(BfWorker* loader)
{
    if (loader) {
        atomic_store(&loader->is_closing, true);
        call_thread(loader);
        pthread_join(loader->thread, NULL);
        release(loader);
    }
}

BfPlayer* bf_loader_player(const BfWorker* loader)
{
    return bf_builder_player(loader->filter.builder);
}

const BfExchange* bf_loader_reports(const BfWorker* loader)
{
    return &loader->report_exchange;
}

void bf_loader_set_opening(BfWorker* loader, bool is_opening)
{
    atomic_store(&loader->is_opening, is_opening);
}

void bf_loader_ask_settings(BfWorker* loader, const BfSettings* settings)
{
    loader->settings[loader->settings_exchange.writing] = *settings;
    bf_exchange_publish(&loader->settings_exchange);
    atomic_fetch_add(&loader->asked, 1);
}

void bf_loader_ask_origin(BfWorker* loader, bool is_preset, const char* name)
{
    BfOrigin* origin = &loader->origins[loader->origin_exchange.writing];
    origin->is_preset = is_preset;
    memcpy(origin->name, name, strlen(name) + 1);
    bf_exchange_publish(&loader->origin_exchange);
    atomic_fetch_add(&loader->asked, 1);
}

void bf_loader_ask_device(BfWorker* loader)
{
    atomic_store(&loader->wants_device, true);
    atomic_fetch_add(&loader->asked, 1);
}

bool bf_loader_is_busy(const BfWorker* loader)
{
    return atomic_load(&loader->served) != atomic_load(&loader->asked);
}

void bf_loader_ask_plan(BfWorker* loader, uint32_t block, int worker_priority)
{
    atomic_store(&loader->block, block);
    atomic_store(&loader->worker_priority, worker_priority);
}

void bf_loader_ask_pictures(BfWorker* loader, bool is_watched)
{
    atomic_store(&loader->is_watched, is_watched);
}

bool bf_loader_wants_tending(const BfWorker* loader)
{
    return bf_builder_wants_service(loader->filter.builder);
}

// A job carries nothing, so one that finds the work done costs little, and one that a full queue
// refuses can go to the other thread.
void bf_loader_wake(BfWorker* loader)
{
    const uint32_t nothing = 0;
    const LV2_Worker_Schedule* schedule = loader->schedule;
    if (!schedule ||
        schedule->schedule_work(schedule->handle, sizeof nothing, &nothing) != LV2_WORKER_SUCCESS) {
        call_thread(loader);
    }
}

void bf_loader_wait(BfWorker* loader)
{
    const uint32_t asked = atomic_load(&loader->asked);
    call_thread(loader);
    for (uint32_t served; (served = atomic_load(&loader->served)) != asked;) {
        bf_futex_wait(&loader->served, served, BF_FOREVER);
    }
}

const BfReport* bf_loader_take_report(BfWorker* loader)
{
    bf_exchange_take(&loader->report_exchange);
    return &loader->reports[loader->report_exchange.reading];
}

const BfPicture* bf_loader_take_picture(BfWorker* loader)
{
    const bool is_new = bf_exchange_take(&loader->picture_exchange);
    return is_new ? &loader->pictures[loader->picture_exchange.reading] : NULL;
}
