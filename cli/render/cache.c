#include "cli/render/cache.h"

#include "cli/audio/samples.h"
#include "cli/render/survey.h"
#include "dsp/base/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Counted for each filter however short it is, which also bounds the search for one.
#define FILTER_OVERHEAD ((uint64_t)1 << 16)

struct CliCachedEngine {
    Binfold* convolver;
    uint64_t frames; // that it is planned for
    uint64_t bytes;
    CliCachedEngine* next; // among the idle
};

struct CliCachedFilter {
    uint32_t rate;
    uint32_t channels;
    uint32_t speakers;
    BinfoldFilter* loaded; // null while it is loading, and after that has failed
    bool is_loading;
    uint32_t users;
    uint64_t bytes; // its idle engines included
    CliCachedEngine* idle;
    CliCachedFilter* next;
    char files[]; // empty for those of --ir
};

struct CliCache {
    const CliRenderOptions* options;
    uint64_t most_bytes;      // of filters and idle engines
    uint64_t most_busy_bytes; // of engines in use, unless there is only one

    pthread_mutex_t lock;
    pthread_cond_t changed;
    CliCachedFilter* filters;
    uint64_t bytes;
    uint64_t busy_bytes;
    uint32_t draws;
    Binfold* device_keeper; // emptied: it keeps the device ready for the next file
};

CliCache* cli_cache_new(const CliRenderOptions* options)
{
    CliCache* cache = malloc(sizeof *cache);
    const uint64_t asked = (uint64_t)options->cache_mebibytes << 20;
    const uint64_t half = options->list || options->folder ? bf_memory_budget() / 2 : 0;
    if (cache) {
        *cache = (CliCache){
            .options = options,
            .most_bytes = asked < half ? asked : half,
            .most_busy_bytes = half,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .changed = PTHREAD_COND_INITIALIZER,
        };
    }
    return cache;
}

static void free_engine(CliCachedEngine* engine)
{
    if (engine) {
        binfold_free(engine->convolver);
        free(engine);
    }
}

static void free_filters(CliCachedFilter* filter)
{
    for (CliCachedFilter* next = NULL; filter; filter = next) {
        next = filter->next;
        while (filter->idle) {
            CliCachedEngine* engine = filter->idle;
            filter->idle = engine->next;
            free_engine(engine);
        }
        binfold_filter_unref(filter->loaded);
        free(filter);
    }
}

void cli_cache_free(CliCache* cache)
{
    if (cache) {
        free_filters(cache->filters);
        binfold_free(cache->device_keeper);
        free(cache);
    }
}

// Takes out unused filters until the rest fit, and returns them. They are drawn at random, because
// a list often goes round its filters in turn, and then the oldest is the very next.
static CliCachedFilter* evict(CliCache* cache, const CliCachedFilter* spared)
{
    CliCachedFilter* evicted = NULL;
    while (cache->bytes > cache->most_bytes) {
        CliCachedFilter** victim = NULL;
        uint32_t seen = 0;
        for (CliCachedFilter** at = &cache->filters; *at; at = &(*at)->next) {
            if (!(*at)->users && *at != spared && cli_random(cache->draws++) % ++seen == 0) {
                victim = at;
            }
        }
        if (!victim) {
            break;
        }
        CliCachedFilter* filter = *victim;
        *victim = filter->next;
        cache->bytes -= filter->bytes;
        filter->next = evicted;
        evicted = filter;
    }
    return evicted;
}

static void count_bytes(CliCache* cache, CliCachedFilter* filter, uint64_t bytes)
{
    filter->bytes += bytes;
    cache->bytes += bytes;
}

static CliCachedFilter* find_or_add(CliCache* cache, const char* files, const CliInput* input)
{
    for (CliCachedFilter* filter = cache->filters; filter; filter = filter->next) {
        if (filter->rate == input->rate && filter->channels == input->channels &&
            filter->speakers == input->speakers.mask && strcmp(filter->files, files) == 0) {
            return filter;
        }
    }
    const size_t size = strlen(files) + 1;
    CliCachedFilter* filter = malloc(sizeof *filter + size);
    if (filter) {
        *filter = (CliCachedFilter){input->rate, input->channels, input->speakers.mask,
                                    .next = cache->filters};
        memcpy(filter->files, files, size);
        cache->filters = filter;
        count_bytes(cache, filter, FILTER_OVERHEAD);
    }
    return filter;
}

static BfStatus load(const CliCache* cache, const CliCachedFilter* filter, BinfoldFilter** loaded,
                     BfError* error)
{
    char* names = strdup(filter->files);
    if (!names) {
        return BF_FAIL_MEMORY(error);
    }
    CliFilter asked;
    if (cli_filter_of_line(cache->options, names, &asked, error) != BF_OK) {
        free(names);
        return BF_OVER_LIMIT;
    }
    BinfoldRequest request = cli_filter_request(&asked);
    request.rate = filter->rate;
    request.inputs = filter->channels;
    request.mask = filter->speakers;
    request.track = cache->options->track_file;
    const BfStatus status = cli_filter_load(&request, loaded, error);
    free(names);
    if (status == BF_OK) {
        // The choices made for hundreds of a list's filters would bury what matters.
        if (!cache->options->pass.quiet && !filter->files[0]) {
            cli_say_choices(*loaded);
        }
        cli_say_warnings(*loaded);
    }
    return status;
}

BfStatus cli_lease_filter(CliCache* cache, const char* files, const CliInput* input,
                          CliLease* lease, BfError* error)
{
    pthread_mutex_lock(&cache->lock);
    CliCachedFilter* filter = find_or_add(cache, files ? files : "", input);
    *lease = (CliLease){.cached_filter = filter};
    if (!filter) {
        pthread_mutex_unlock(&cache->lock);
        return BF_FAIL_MEMORY(error);
    }
    ++filter->users;
    while (filter->is_loading) {
        pthread_cond_wait(&cache->changed, &cache->lock);
    }
    lease->filter = filter->loaded;
    filter->is_loading = !filter->loaded;
    CliCachedFilter* evicted = evict(cache, NULL);
    pthread_mutex_unlock(&cache->lock);
    free_filters(evicted);
    if (lease->filter) {
        return BF_OK;
    }
    BinfoldFilter* loaded = NULL;
    const BfStatus status = load(cache, filter, &loaded, error);
    pthread_mutex_lock(&cache->lock);
    lease->filter = filter->loaded = loaded;
    filter->is_loading = false;
    count_bytes(cache, filter, loaded ? binfold_filter_info(loaded)->bytes : 0);
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
    return status;
}

// The link to an idle engine that is planned for `frames`, or to null.
static CliCachedEngine** find_idle(CliCachedFilter* filter, uint64_t frames)
{
    CliCachedEngine** at = &filter->idle;
    while (*at && (*at)->frames != frames) {
        at = &(*at)->next;
    }
    return at;
}

static CliCachedEngine* take_idle(CliCache* cache, CliCachedFilter* filter, uint64_t frames)
{
    pthread_mutex_lock(&cache->lock);
    CliCachedEngine** at = find_idle(filter, frames);
    CliCachedEngine* engine = *at;
    if (engine) {
        *at = engine->next;
        filter->bytes -= engine->bytes;
        cache->bytes -= engine->bytes;
        cache->busy_bytes += engine->bytes;
    }
    pthread_mutex_unlock(&cache->lock);
    return engine;
}

static void wait_for_memory(CliCache* cache, uint64_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    while (cache->busy_bytes && cache->busy_bytes + bytes > cache->most_busy_bytes) {
        pthread_cond_wait(&cache->changed, &cache->lock);
    }
    cache->busy_bytes += bytes;
    pthread_mutex_unlock(&cache->lock);
}

BfStatus cli_lease_engine(CliCache* cache, uint64_t frames, uint32_t threads, CliLease* lease,
                          BfError* error)
{
    CliCachedEngine* engine = take_idle(cache, lease->cached_filter, frames);
    const bool is_new = !engine;
    engine = is_new ? calloc(1, sizeof *engine) : engine;
    if (!engine) {
        return BF_FAIL_MEMORY(error);
    }
    lease->cached_engine = engine;
    BfStatus status = BF_OK;
    if (is_new && cache->most_busy_bytes) {
        engine->bytes = binfold_filter_cost(lease->filter, frames, threads);
        wait_for_memory(cache, engine->bytes);
    }
    if (is_new) {
        engine->frames = frames;
        status = cli_convolver_new(&cache->options->pass, lease->filter, frames, threads,
                                   &engine->convolver, error);
    }
    lease->convolver = status == BF_OK ? engine->convolver : NULL;
    return status;
}

// A live plan's blocks would not start anew. A second engine stays only while the filter is in
// demand, or a long list would give each filter several.
static bool is_worth_keeping(const CliCache* cache, const CliLease* lease)
{
    const CliCachedEngine* engine = lease->cached_engine;
    return lease->convolver && !cache->options->pass.block &&
           (lease->cached_filter->users > 1 || !*find_idle(lease->cached_filter, engine->frames)) &&
           lease->cached_filter->bytes + engine->bytes <= cache->most_bytes;
}

void cli_lease_end(CliCache* cache, CliLease* lease)
{
    CliCachedFilter* filter = lease->cached_filter;
    CliCachedEngine* engine = lease->cached_engine;
    if (!filter) {
        return;
    }
    BinfoldEngineInfo info = {0};
    if (lease->convolver) {
        binfold_render_end(lease->convolver);
        info = binfold_engine_info(lease->convolver);
    }
    pthread_mutex_lock(&cache->lock);
    cache->busy_bytes -= engine ? engine->bytes : 0;
    // A device may be gone by the next file.
    if (engine && !info.on_device && is_worth_keeping(cache, lease)) {
        engine->next = filter->idle;
        filter->idle = engine;
        count_bytes(cache, filter, engine->bytes);
        engine = NULL;
    } else if (engine && lease->convolver && (info.on_device || !cache->device_keeper)) {
        binfold_put(lease->convolver,
                    &(BinfoldChange){sizeof(BinfoldChange), .source = BINFOLD_SOURCE_NONE}, NULL);
        engine->convolver = cache->device_keeper;
        cache->device_keeper = lease->convolver;
    }
    free_engine(engine); // before another is built in its place
    --filter->users;
    // The last filter stays even if it is over the bound, since the next file may well have it.
    CliCachedFilter* evicted = evict(cache, filter);
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
    free_filters(evicted);
    *lease = (CliLease){0};
}
