#include "plugin/logic/filter.h"

#include "dsp/base/clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// A driver's first start compiles the kernels, which can take most of a minute on a busy machine.
#define DEVICE_PATIENCE (120 * BF_SECOND)

// Text from a file must not steer the terminal that the host logs to.
static void tell_host(BfFilterState* filter, BfLogLevel level, const char* text)
{
    char line[sizeof(BfNews)];
    snprintf(line, sizeof line, "%s", text);
    for (char* c = line; *c; ++c) {
        if ((unsigned char)*c < ' ' || *c == '\x7f') {
            *c = '?';
        }
    }
    filter->setup.log(filter->setup.log_context, level, line);
}

static void fail(BfFilterState* filter, const BfError* error)
{
    filter->error = *error;
    tell_host(filter, BF_LOG_ERROR, error->message);
}

static void drop(BfFilterState* filter, const BfError* error, BfHandOver how)
{
    fail(filter, error);
    BfError second;
    if (bf_builder_silence(filter->builder, how, &second) != BF_OK) {
        fail(filter, &second);
    }
    bf_loaded_free(filter->unshaped);
    filter->unshaped = NULL;
    ++filter->serial;
}

static void take_origin(BfFilterState* filter, const BfOrigin* origin)
{
    filter->origin = filter->target = *origin;
    bf_origin_follow_links(&filter->target);
}

void bf_filter_mend_origin(BfFilterState* filter)
{
    if (!filter->origin.is_preset && access(filter->origin.name, F_OK) != 0) {
        filter->origin = filter->target;
    }
}

static BfBuilderSettings engine_settings(const BfFilterState* filter)
{
    return bf_settings_engine(&filter->wanted, filter->setup.block, filter->setup.worker_priority);
}

static BfStatus shape_and_play(BfFilterState* filter, BfLoaded* unshaped, BfHandOver how,
                               BfError* error)
{
    const BfShaping shaping = bf_settings_shaping(&filter->wanted, filter->setup.rate);
    const BfBuilderSettings engine = engine_settings(filter);
    BfLoaded* shaped = NULL;
    BfStatus status = bf_reshape(unshaped, &shaping, &shaped, error);
    if (status == BF_OK) {
        status = bf_builder_play(filter->builder, shaped, &engine, how, error);
    }
    if (status == BF_OK) {
        filter->played = filter->wanted;
        ++filter->serial;
    }
    return status;
}

static BfStatus read_and_play(BfFilterState* filter, const BfOrigin* origin, BfHandOver how,
                              BfError* error)
{
    const char* name = origin->name;
    BfLoadRequest request =
        bf_settings_reading(&filter->wanted, filter->setup.variant, filter->setup.rate);
    if (*name && origin->is_preset) {
        request.preset = name;
    } else if (*name) {
        request.files = &name;
        request.file_count = 1;
    }
    BfLoaded* unshaped = NULL;
    BfStatus status = bf_load(&request, &unshaped, error);
    if (status == BF_OK) {
        status = shape_and_play(filter, unshaped, how, error);
    }
    if (status != BF_OK) {
        bf_loaded_free(unshaped);
        return status;
    }
    bf_loaded_free(filter->unshaped);
    filter->unshaped = unshaped;
    filter->is_refused = false;
    for (size_t i = 0; i < unshaped->note_count; ++i) {
        if (unshaped->notes[i].is_warning) {
            tell_host(filter, BF_LOG_WARNING, unshaped->notes[i].text);
        }
    }
    return BF_OK;
}

static BfStatus apply_settings(BfFilterState* filter, BfError* error)
{
    const BfEffect effect = bf_settings_compare(&filter->played, &filter->wanted);
    if (!filter->unshaped || effect == BF_EFFECT_READING) {
        bf_filter_mend_origin(filter);
        return read_and_play(filter, &filter->origin, BF_HAND_OVER_FADE, error);
    }
    if (effect == BF_EFFECT_SHAPING) {
        return shape_and_play(filter, filter->unshaped, BF_HAND_OVER_FADE, error);
    }
    return BF_OK; // the rest is for bf_filter_tend()
}

bool bf_filter_change(BfFilterState* filter, const BfOrigin* origin, const BfSettings* settings,
                      bool is_opening)
{
    filter->wanted = *settings;
    BfError error;
    if (origin) {
        if (read_and_play(filter, origin, BF_HAND_OVER_FADE, &error) == BF_OK) {
            take_origin(filter, origin);
            filter->error.message[0] = '\0';
            return true;
        }
        if (is_opening && !filter->origin.name[0]) {
            take_origin(filter, origin);
            filter->is_refused = false;
            drop(filter, &error, BF_HAND_OVER_AT_ONCE);
            return false;
        }
        fail(filter, &error);
    }
    if (filter->is_refused) {
        return false;
    }
    if (!origin) {
        filter->error.message[0] = '\0';
    }
    if (apply_settings(filter, &error) != BF_OK) {
        if (is_opening) {
            drop(filter, &error, BF_HAND_OVER_AT_ONCE);
        } else if (!origin) {
            fail(filter, &error);
        }
    }
    return false;
}

void bf_filter_restore(BfFilterState* filter, const BfOrigin* origin, const BfSettings* settings,
                       BfHandOver how)
{
    take_origin(filter, origin);
    filter->wanted = *settings;
    filter->is_refused = false;
    filter->error.message[0] = '\0';
    BfError error;
    if (read_and_play(filter, origin, how, &error) != BF_OK) {
        drop(filter, &error, how);
    }
}

void bf_filter_refuse(BfFilterState* filter, const BfOrigin* origin, const BfError* error,
                      BfHandOver how)
{
    take_origin(filter, origin);
    filter->is_refused = true;
    drop(filter, error, how);
}

void bf_filter_tend(BfFilterState* filter)
{
    const BfBuilderSettings engine = engine_settings(filter);
    BfError error;
    if (bf_builder_replan(filter->builder, &engine, &error) != BF_OK) {
        fail(filter, &error);
    }
    BfNews news;
    while (bf_builder_service(filter->builder, &news)) {
        tell_host(filter, news.is_warning ? BF_LOG_WARNING : BF_LOG_NOTE, news.text);
    }
}

static bool device_is_starting(const BfFilterState* filter)
{
    const BfBuilderState* state = bf_builder_state(filter->builder);
    return engine_settings(filter).backend == BF_BACKEND_OPENCL && state &&
           state->choice.is_waiting;
}

void bf_filter_await_device(BfFilterState* filter)
{
    const uint64_t deadline = bf_now() + DEVICE_PATIENCE;
    while (device_is_starting(filter) && bf_now() < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        bf_filter_tend(filter);
    }
}

void bf_filter_draw(const BfFilterState* filter, BfPicture* picture)
{
    const BfLoaded* playing = bf_builder_loaded(filter->builder);
    if (!playing || !filter->unshaped ||
        bf_picture_fill(picture, filter->unshaped->response, playing->response, NULL) != BF_OK) {
        memset(picture, 0, sizeof *picture);
    }
}

void bf_filter_clear(BfFilterState* filter)
{
    bf_builder_free(filter->builder);
    bf_loaded_free(filter->unshaped);
}
