#include "dsp/player/offline.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/planes.h"
#include "dsp/filter/direct.h"
#include "dsp/player/array.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// --- The latest input, kept for the direct sum.

// It will always hold the last append, of at most `most_frames`, and `history` frames before it.
static BfStatus window_init(BfInputWindow* window, uint32_t channels, size_t history,
                            size_t most_frames, BfError* error)
{
    // With room for twice the history, each frame is moved at most once.
    const size_t capacity = 2 * history + most_frames;
    *window = (BfInputWindow){.channels = channels, .history = history, .capacity = capacity};
    if (bf_memory_check((uint64_t)capacity * channels * sizeof(float), "the input's history",
                        error) != BF_OK) {
        return BF_OVER_LIMIT;
    }
    window->planes = bf_planes_new(channels, capacity);
    return window->planes ? BF_OK : BF_FAIL_MEMORY(error);
}

// Accepts a zeroed or failed window.
static void window_destroy(BfInputWindow* window)
{
    bf_planes_free(window->planes);
    window->planes = NULL;
}

static void window_append(BfInputWindow* window, float* const* planes, size_t frames)
{
    const bool is_full = window->frames + frames > window->capacity;
    const size_t kept = is_full ? window->history : window->frames;
    const size_t dropped = window->frames - kept;
    for (uint32_t c = 0; c < window->channels; ++c) {
        float* plane = window->planes[c];
        if (dropped) {
            memmove(plane, plane + dropped, kept * sizeof *plane);
        }
        memcpy(plane + kept, planes[c], frames * sizeof *plane);
    }
    window->first += dropped;
    window->frames = kept + frames;
}

const float* bf_input_view(const BfInputWindow* window, uint32_t channel, uint64_t at,
                           size_t* frames)
{
    const uint64_t offset = at - window->first;
    const size_t start = offset < window->frames ? (size_t)offset : window->frames;
    *frames = *frames < window->frames - start ? *frames : window->frames - start;
    return window->planes[channel] + start;
}

enum {
    CHUNK_SAMPLES = 32768, // interleaved and in planes, a chunk stays in the second-level cache
    SHORT_CHUNK_SAMPLES = 4096, // where no caller gets or gives one, in the first-level cache
    LEAST_CHUNK_FRAMES = 512,
};

static size_t chunk_frames(size_t samples, uint32_t channels, uint32_t block)
{
    size_t frames = samples;
    while (frames * channels > samples && frames > LEAST_CHUNK_FRAMES) {
        frames /= 2;
    }
    return block ? (frames + block - 1) / block * block : frames;
}

static BfMixSlopes gains_of(const BfOffline* pass)
{
    return (BfMixSlopes){{(float)pass->request.wet, 0}, {(float)pass->request.dry, 0}};
}

BfStatus bf_offline_init(BfOffline* pass, const BfOfflineRequest* request, BfError* error)
{
    const BfResponse* response = request->response;
    const uint32_t length = bf_response_length(response);
    const uint32_t channels =
        response->inputs > response->outputs ? response->inputs : response->outputs;
    const bool has_tail = !request->no_tail && length > response->latency;
    const bool interleaves = request->read || !request->output.channels;
    *pass = (BfOffline){
        .request = *request,
        .chunk_frames = chunk_frames(interleaves ? CHUNK_SAMPLES : SHORT_CHUNK_SAMPLES, channels,
                                     request->block),
        .tail = has_tail ? length - response->latency - 1 : 0,
        .ceiling = bf_ceiling_new(response->rate),
        .delay = response->latency,
    };
    pass->ceiling.level = request->ceiling;
    pass->planes = bf_planes_new(channels, pass->chunk_frames);
    pass->samples = bf_floats_new(interleaves ? channels * pass->chunk_frames : 0);
    const bool rotates = request->track && response->harmonics;
    pass->rotator = rotates ? bf_rotator_new(response->harmonics, response->rate) : NULL;
    if (!pass->planes || !pass->samples || (rotates && !pass->rotator)) {
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = BF_OK;
    if (request->engine) {
        bf_engine_set_freewheel(request->engine, true);
        pass->delay += bf_engine_plan(request->engine)->latency;
        // These gains never move, so a dry signal that is off needs no delay.
        status =
            bf_mixer_init(&pass->mixer, response->inputs, response->outputs,
                          request->dry != 0 ? pass->delay : 0, (uint32_t)pass->chunk_frames, error);
        pass->mixer.downmix = response->downmix;
    }
    if (status == BF_OK && (request->is_checked || !request->engine)) {
        status = window_init(&pass->window, response->inputs, (size_t)pass->delay + length,
                             pass->chunk_frames, error);
    }
    return status;
}

void bf_offline_destroy(BfOffline* pass)
{
    bf_mixer_destroy(&pass->mixer);
    free(pass->rotator);
    window_destroy(&pass->window);
    bf_planes_free(pass->planes);
    free(pass->samples);
    *pass = (BfOffline){0};
}

// It has its own mix, in double precision, because it must share no code with what it checks.
double bf_offline_exact(const BfOffline* pass, uint32_t output, uint64_t frame)
{
    const BfResponse* response = pass->request.response;
    const BfInputWindow* window = &pass->window;
    const int64_t at = (int64_t)(frame + response->latency - window->first);
    const double wet =
        bf_direct_sample(response, (const float* const*)window->planes, window->frames, output, at);
    size_t held = 1;
    const float* dry = bf_input_view(window, output % response->inputs, frame, &held);
    return pass->request.wet * wet + (held ? pass->request.dry * *dry : 0);
}

static BfStatus read_planes(BfOffline* pass, size_t* frames, BfError* error)
{
    const BfOfflineRequest* request = &pass->request;
    if (!request->read) {
        return bf_array_read(&request->input, pass->frames_read, pass->planes, frames, error);
    }
    BF_TRY(request->read(request->source, pass->samples, frames, error));
    if (*frames > pass->chunk_frames) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "`read` gave more frames than were asked for");
    }
    bf_deinterleave(pass->samples, pass->planes, request->response->inputs, *frames);
    return BF_OK;
}

// Fills the planes with input and then silence, as far as the result reaches.
static BfStatus take_input(BfOffline* pass, size_t* frames, BfError* error)
{
    const BfOfflineRequest* request = &pass->request;
    size_t read = 0;
    if (!pass->input_has_ended) {
        read = pass->chunk_frames;
        BF_TRY(read_planes(pass, &read, error));
        pass->frames_read += read;
        pass->input_has_ended = read < pass->chunk_frames;
        if (pass->window.planes) {
            window_append(&pass->window, pass->planes, read);
        }
        if (request->engine) {
            bf_mixer_keep(&pass->mixer, (const float* const*)pass->planes, (uint32_t)read,
                          gains_of(pass).dry);
        }
    }
    const uint64_t left = pass->frames_read + pass->tail + pass->delay - pass->frames_fed;
    *frames = left < pass->chunk_frames ? (size_t)left : pass->chunk_frames;
    for (uint32_t c = 0; c < request->response->inputs; ++c) {
        memset(pass->planes[c] + read, 0, (*frames - read) * sizeof(float));
    }
    return BF_OK;
}

// When the head turns depends on frame counts alone.
static BfStatus follow_track(BfOffline* pass, float* const* planes, uint64_t first, size_t frames,
                             BfError* error)
{
    const BfOfflineRequest* request = &pass->request;
    const BfHead head = bf_track_at(request->track, (double)first / request->response->rate);
    if (pass->rotator) {
        bf_rotator_aim(pass->rotator, head);
        bf_rotator_run(pass->rotator, (const float* const*)planes, planes, frames);
    }
    return bf_turn(request->aimed, request->scene, head, request->engine, error);
}

static BfStatus run_engine(BfOffline* pass, size_t frames, BfError* error)
{
    const BfOfflineRequest* request = &pass->request;
    const size_t block = request->block ? request->block : frames;
    float* planes[BF_MAX_CHANNELS];
    for (size_t done = 0; done < frames; done += block) {
        for (uint32_t c = 0; c < request->response->inputs || c < request->response->outputs; ++c) {
            planes[c] = pass->planes[c] + done;
        }
        const size_t length = frames - done < block ? frames - done : block;
        BF_TRY(request->track ? follow_track(pass, planes, pass->frames_fed + done, length, error)
                              : BF_OK);
        if (!bf_engine_process(request->engine, (const float* const*)planes, planes, length)) {
            const char* cause = bf_engine_device_failure(request->engine);
            return BF_FAIL(error, BF_DEVICE_FAILED, "%s", cause ? cause : "no cause given");
        }
    }
    const BfMixSlopes gains = gains_of(pass);
    bf_mixer_mix(&pass->mixer, pass->planes, (uint32_t)frames, &gains);
    return BF_OK;
}

BfStatus bf_offline_next(BfOffline* pass, BinfoldChunk* chunk, BfError* error)
{
    size_t frames = 0;
    size_t early = 0; // frames that come before the result starts
    do {
        BfStatus status = take_input(pass, &frames, error);
        if (status == BF_OK && pass->request.engine) {
            status = run_engine(pass, frames, error);
        }
        if (status != BF_OK) {
            return status;
        }
        const uint64_t to_skip =
            pass->delay > pass->frames_fed ? pass->delay - pass->frames_fed : 0;
        early = to_skip < frames ? (size_t)to_skip : frames;
        pass->frames_fed += frames;
    } while (frames && early == frames);

    frames -= early;
    *chunk = (BinfoldChunk){pass->samples, frames, pass->frames_fed - frames - pass->delay};
    const uint32_t outputs = pass->request.response->outputs;
    float* result[BF_MAX_CHANNELS];
    for (uint32_t output = 0; output < outputs; ++output) {
        result[output] = pass->planes[output] + early;
        for (size_t i = 0; !pass->request.engine && i < frames; ++i) {
            result[output][i] = (float)bf_offline_exact(pass, output, chunk->first + i);
        }
    }
    bf_ceiling_run(&pass->ceiling, result, outputs, (uint32_t)frames);
    if (pass->request.output.channels) {
        chunk->samples = NULL;
        return bf_array_write(&pass->request.output, chunk->first, result, frames, error);
    }
    bf_interleave(pass->planes, early, pass->samples, outputs, frames);
    return BF_OK;
}
