#include "plugin/logic/filter.h"

#include "dsp/base/clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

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

// A control that is dragged through values that fail is logged once.
static void fail(BfFilterState* filter, const BfFailure* failure, bool is_moving)
{
    if (!is_moving || filter->failure.culprit != failure->culprit) {
        tell_host(filter, BF_LOG_ERROR, failure->error.message);
    }
    filter->failure = *failure;
}

static void drop(BfFilterState* filter, const BfFailure* failure, BfHandOver how)
{
    fail(filter, failure, false);
    BfFailure second = {0};
    if (bf_builder_silence(filter->builder, how, &second.error) != BF_OK) {
        fail(filter, &second, false);
    }
    bf_loaded_free(filter->reading.unshaped);
    filter->reading = (BfReading){0};
    ++filter->serial;
}

static BfBuilderSettings engine_settings(const BfFilterState* filter, uint32_t reach)
{
    BfBuilderSettings settings = bf_settings_engine(&filter->project.settings, filter->setup.block,
                                                    filter->setup.worker_priority);
    settings.reach = reach;
    settings.export_number = filter->setup.export_number;
    return settings;
}

static bool warns_of_level(const BfLoaded* loaded)
{
    for (size_t i = 0; i < loaded->note_count; ++i) {
        if (loaded->notes[i].is_warning && loaded->notes[i].remedy == BF_REMEDY_LEVEL) {
            return true;
        }
    }
    return false;
}

// Shaping can bring only the warning about the level.
static void tell_warnings(BfFilterState* filter, bool of_level_alone)
{
    const BfLoaded* loaded = bf_builder_loaded(filter->builder);
    for (size_t i = 0; i < loaded->note_count; ++i) {
        const BfNote* note = &loaded->notes[i];
        if (note->is_warning && (!of_level_alone || note->remedy == BF_REMEDY_LEVEL)) {
            tell_host(filter, BF_LOG_WARNING, note->text);
        }
    }
}

static bool is_normalized(const BfSettings* settings)
{
    return settings->values[BF_PARAM_NORMALIZE] > 0 && settings->values[BF_PARAM_MATCH] == 0;
}

// The gain that makes up for the live cuts comes at once, and would lift the late stages' old taps.
static bool begins_correction(const BfFilterState* filter, const BfSettings* settings)
{
    const BfCuts cuts = bf_settings_live(settings->values, filter->setup.rate).cuts;
    return is_normalized(settings) && !is_normalized(&filter->played) &&
           (cuts.low_hz > 0 || cuts.high_hz > 0);
}

static void tell_player(const BfFilterState* filter, const BfSettings* settings)
{
    BfPlayer* player = bf_builder_player(filter->builder);
    bf_player_set_normalize(player, is_normalized(settings));
    bf_player_set_has_cuts(player, bf_settings_are_linear(settings));
}

// The engine moves to the new taps if they come from the files that play, and it can.
static BfStatus shape_and_play(BfFilterState* filter, BfLoaded* unshaped, BfMoment moment,
                               BfHandOver how, BfError* error)
{
    const BfSettings* settings = &filter->project.settings;
    const BfShaping shaping = bf_settings_shaping(settings, filter->setup.rate);
    BfLoaded* shaped = NULL;
    BfStatus status = bf_reshape(unshaped, &shaping, &shaped, error);
    if (status != BF_OK) {
        return status;
    }
    const bool is_new_file = unshaped != filter->reading.unshaped;
    const BfLoaded* playing = bf_builder_loaded(filter->builder);
    const bool was_loud = !is_new_file && warns_of_level(playing);
    if (!is_new_file && moment == BF_MOMENT_MOVING &&
        shaped->response->latency != playing->response->latency) {
        filter->is_put_off = true;
        bf_loaded_free(shaped);
        return BF_OK;
    }
    tell_player(filter, settings);
    if (!is_new_file && !begins_correction(filter, settings) &&
        bf_builder_can_move(filter->builder, shaped->response)) {
        status =
            bf_builder_move(filter->builder, shaped, filter->setup.rate * BF_FADE_MS / 1000, error);
    } else {
        const BfBuilderSettings engine = engine_settings(filter, shaped->shaped.reach);
        status = bf_builder_play(filter->builder, shaped, &engine, how, error);
        filter->reach = status == BF_OK ? engine.reach : filter->reach;
    }
    if (status == BF_OK) {
        filter->played = *settings;
        filter->has_overflown = false;
        ++filter->serial;
        if (!was_loud) {
            tell_warnings(filter, !is_new_file);
        }
    } else {
        tell_player(filter, &filter->played); // for when the old filter is replanned
    }
    return status;
}

// `choices` is as for bf_filter_change().
static BfStatus read_and_play(BfFilterState* filter, BfOrigin* const* choices, BfHandOver how,
                              BfFailure* failure)
{
    BfOrigin* origins[BF_FILE_COUNT];
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        origins[role] = choices && choices[role] ? choices[role] : &filter->project.origins[role];
    }
    BfReading reading;
    BfStatus status =
        bf_read_origins(origins, &filter->project.settings, &filter->setup, &reading, failure);
    if (status == BF_OK) {
        status = shape_and_play(filter, reading.unshaped, BF_MOMENT_RESTING, how, &failure->error);
    }
    if (status != BF_OK) {
        bf_loaded_free(reading.unshaped);
        return status;
    }
    bf_loaded_free(filter->reading.unshaped);
    filter->reading = reading;
    filter->project.is_refused = false;
    filter->failure = (BfFailure){0};
    return BF_OK;
}

static BfStatus apply_settings(BfFilterState* filter, BfMoment moment, BfFailure* failure)
{
    const BfSettings* settings = &filter->project.settings;
    const BfEffect effect =
        bf_settings_effect(settings, bf_settings_change(&filter->played, settings));
    if (!filter->reading.unshaped || effect == BF_EFFECT_READING) {
        return read_and_play(filter, NULL, BF_HAND_OVER_FADE, failure);
    }
    if (effect >= BF_EFFECT_MOVING) {
        // A control with a greater effect has rested, and does not wait for others that still move.
        moment = effect == BF_EFFECT_MOVING ? moment : BF_MOMENT_RESTING;
        return shape_and_play(filter, filter->reading.unshaped, moment, BF_HAND_OVER_FADE,
                              &failure->error);
    }
    return BF_OK; // the rest is for bf_filter_tend() and the live stage
}

// A file that cannot be played is kept all the same if a project opens with it, or if it is the
// other file's fault and nothing plays: a project may have lost both.
static bool keeps_failed(const BfFilterState* filter, BfFileRole role, const BfFailure* failure,
                         BfMoment moment)
{
    const BfFileRole other = role == BF_FILE_FIRST ? BF_FILE_SECOND : BF_FILE_FIRST;
    return (moment == BF_MOMENT_OPENING && !filter->project.origins[role].file.path[0]) ||
           (!filter->reading.unshaped && failure->culprit == bf_file_symbol(other));
}

static bool choose(BfFilterState* filter, BfOrigin* const* choices, BfMoment moment)
{
    BfFailure failure;
    const bool plays = read_and_play(filter, choices, BF_HAND_OVER_FADE, &failure) == BF_OK;
    bool is_taken = false;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        if (choices[role] && (plays || keeps_failed(filter, role, &failure, moment))) {
            bf_origin_move(&filter->project.origins[role], choices[role]);
            is_taken = true;
        } else if (choices[role]) {
            bf_origin_clear(choices[role]);
        }
    }
    if (!plays && is_taken) {
        filter->project.is_refused = false;
        drop(filter, &failure, BF_HAND_OVER_AT_ONCE);
    } else if (!plays) {
        fail(filter, &failure, false);
    }
    return is_taken;
}

bool bf_filter_change(BfFilterState* filter, BfOrigin* const* choices, const BfSettings* settings,
                      BfMoment moment)
{
    const BfParameter changed = bf_settings_change(&filter->project.settings, settings);
    const bool has_choice = choices[BF_FILE_FIRST] || choices[BF_FILE_SECOND];
    filter->project.settings = *settings;
    if (!has_choice && !filter->is_put_off &&
        bf_settings_effect(settings, changed) <= BF_EFFECT_LIVE) {
        return false;
    }
    filter->is_put_off = false;
    if (has_choice && choose(filter, choices, moment)) {
        return true;
    }
    if (filter->project.is_refused) {
        return false;
    }
    // After a choice that failed, that is what the user must hear of.
    BfFailure failure = {0};
    const BfFailure before = filter->failure;
    const BfStatus status = apply_settings(filter, moment, &failure);
    if (!failure.missing[0] && filter->reading.unshaped) {
        failure.culprit = bf_parameters[bf_settings_change(&filter->played, settings)].symbol;
    }
    if (status != BF_OK && moment == BF_MOMENT_OPENING) {
        drop(filter, &failure, BF_HAND_OVER_AT_ONCE);
    } else if (has_choice) {
        filter->failure = before;
    } else if (status != BF_OK) {
        fail(filter, &failure, moment == BF_MOMENT_MOVING);
    } else {
        filter->failure = (BfFailure){0};
    }
    return false;
}

void bf_filter_restore(BfFilterState* filter, BfProject* project, bool keeps_origins,
                       const BfError* refusal, BfHandOver how)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT && !keeps_origins; ++role) {
        bf_origin_move(&filter->project.origins[role], &project->origins[role]);
    }
    filter->project.is_refused = refusal;
    filter->project.settings = project->settings;
    filter->is_put_off = false;
    BfFailure failure = {0};
    if (refusal) {
        failure.error = *refusal;
    }
    if (refusal || read_and_play(filter, NULL, how, &failure) != BF_OK) {
        drop(filter, &failure, how);
    }
}

void bf_filter_tend(BfFilterState* filter)
{
    const BfBuilderSettings engine = engine_settings(filter, filter->reach);
    BfFailure failure = {0};
    if (bf_builder_replan(filter->builder, &engine, &failure.error) != BF_OK) {
        fail(filter, &failure, false);
    }
    BfNews news;
    while (bf_builder_service(filter->builder, &news)) {
        tell_host(filter, news.is_warning ? BF_LOG_WARNING : BF_LOG_NOTE, news.text);
    }
    const uint64_t overflows = bf_player_status(bf_builder_player(filter->builder)).overflows;
    if (overflows != filter->overflows && !filter->has_overflown) {
        filter->has_overflown = true;
        tell_host(filter, BF_LOG_WARNING, BF_OVERFLOW_WARNING);
    }
    filter->overflows = overflows;
}

void bf_filter_forget_reach(BfFilterState* filter)
{
    const BfLoaded* playing = bf_builder_loaded(filter->builder);
    filter->reach = playing ? playing->shaped.reach : 0;
}

static bool device_is_starting(const BfFilterState* filter)
{
    const BfBuilderState* state = bf_builder_state(filter->builder);
    return engine_settings(filter, 0).backend == BF_BACKEND_OPENCL && state &&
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

// The picture's source is what Start and Length cut from.
void bf_filter_draw(const BfFilterState* filter, BfPicture* picture)
{
    static const BfParameter later_steps[] = {
        BF_PARAM_START, BF_PARAM_LENGTH, BF_PARAM_REVERSE,   BF_PARAM_FADE_IN,
        BF_PARAM_PHASE, BF_PARAM_MATCH,  BF_PARAM_NORMALIZE, BF_PARAM_FILTER_LATENCY,
    };
    BfSettings settings = filter->played;
    for (size_t s = 0; s < sizeof later_steps / sizeof *later_steps; ++s) {
        settings.values[later_steps[s]] = bf_parameters[later_steps[s]].initial;
    }
    const BfShaping shaping = bf_settings_shaping(&settings, filter->setup.rate);
    const BfLoaded* playing = bf_builder_loaded(filter->builder);
    BfLoaded* source = NULL;
    if (!playing || !filter->reading.unshaped ||
        bf_reshape(filter->reading.unshaped, &shaping, &source, NULL) != BF_OK ||
        bf_picture_fill(picture, source->response, playing->response, NULL) != BF_OK) {
        memset(picture, 0, sizeof *picture);
    }
    bf_loaded_free(source);
}

void bf_filter_clear(BfFilterState* filter)
{
    bf_builder_free(filter->builder);
    bf_loaded_free(filter->reading.unshaped);
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_origin_clear(&filter->project.origins[role]);
    }
}
