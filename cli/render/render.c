#include "cli/render/render.h"

#include "cli/audio/channel_map.h"
#include "cli/audio/loudness.h"
#include "cli/audio/output.h"
#include "cli/render/clashes.h"
#include "cli/render/names.h"
#include "dsp/base/clock.h"
#include "dsp/base/path.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    // Files of like length share a plan, so that they can share an engine.
    SHORTEST_PLAN_SECONDS = 4,
    PLAN_RATIO = 8,
};

// The output follows the input by the latency, so `reading` may be any number of tracks ahead.
typedef struct {
    const CliRenderer* renderer;
    const CliRenderOptions* options;
    CliTrack* first;
    CliTrack* last;
    CliTrack* reading; // its input is open
    CliTrack* writing;
    CliTrack* culprit; // of a failure; null for `writing`
    uint64_t frames;   // of all inputs, or 0
    uint64_t since;    // when the work on `writing` began
    uint64_t limited;  // frames, in the tracks that are written
    double gain_db;
    CliLoudness* input_meter; // while the loudness is measured
    CliLease lease;
    CliPass pass;
    CliOutput output;
} Render;

static bool is_there(const char* output)
{
    struct stat status;
    // An empty file is what a power cut leaves.
    return cli_stat_resolved(output, &status) && status.st_size > 0 && !cli_is_stream(output);
}

static BfStatus check_it_joins(const CliTrack* first, const CliInput* input, BfError* error)
{
    const CliInput* model = &first->input;
    if (input->rate != model->rate || input->channels != model->channels) {
        return BF_FAIL(
            error, BF_BAD_FILE,
            "%s: --gapless needs the first input's %u channel%s at %u Hz, not %u at %u Hz",
            input->name, model->channels, bf_plural(model->channels), model->rate, input->channels,
            input->rate);
    }
    if (input->speakers.mask != model->speakers.mask ||
        input->speakers.is_b_format != model->speakers.is_b_format) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: --gapless needs the first input's channel map",
                       input->name);
    }
    return BF_OK;
}

// `input` is the track's own, or one that is only looked at.
static BfStatus open_input(const Render* render, const CliTrack* track, CliInput* input,
                           BfError* error)
{
    const bool is_alone = render->first == render->last;
    struct stat about;
    if (!is_alone && stat(track->job.input, &about) == 0 && S_ISFIFO(about.st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: --gapless takes files, and no pipe",
                       track->job.input);
    }
    BF_TRY(cli_input_open(input, track->job.input, render->options->keeps_loudness, error));
    return check_it_joins(render->first, input, error);
}

static BfStatus start_reading(Render* render, CliTrack* track, BfError* error)
{
    cli_input_close(&render->reading->input);
    render->reading = track;
    render->pass.request.input = &track->input;
    return open_input(render, track, &track->input, error);
}

static BfStatus read_tracks(void* context, float* samples, size_t* frames, BfError* error)
{
    Render* render = context;
    for (size_t done = 0;;) {
        CliInput* input = &render->reading->input;
        size_t count = *frames - done;
        BfStatus status = cli_input_read(input, samples + done * input->channels, &count, error);
        done += count;
        if (status == BF_OK && (done == *frames || render->reading == render->last)) {
            *frames = done;
            break;
        }
        status = status != BF_OK ? status : start_reading(render, render->reading + 1, error);
        if (status != BF_OK) {
            render->culprit = render->reading;
            return status;
        }
    }
    if (render->input_meter) {
        cli_loudness_add(render->input_meter, samples, *frames);
    }
    return BF_OK;
}

static bool is_same_text(const char* a, const char* b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// All that can be known to fail is found before a track is written. Leaves the first input open.
static BfStatus open_tracks(Render* render, BfError* error)
{
    bool has_length = true;
    for (CliTrack* track = render->first; track <= render->last; ++track) {
        render->culprit = track;
        BfStatus status =
            cli_choose_format(track->job.output, render->options->format, &track->format, error);
        if (status == BF_OK && !is_same_text(track->job.filters, render->first->job.filters)) {
            status = BF_FAIL(error, BF_BAD_ARGUMENT, "--gapless needs the first line's filter");
        }
        status = status != BF_OK ? status : open_input(render, track, &track->input, error);
        if (track != render->first) {
            cli_input_close(&track->input);
        }
        if (status != BF_OK) {
            return status;
        }
        has_length &= track->input.frames != 0;
        render->frames = has_length ? render->frames + track->input.frames : 0;
    }
    render->culprit = NULL;
    return BF_OK;
}

// True if the filter fails for the same cause when there is no audio for it to fit. Another input
// may have the channels or the rate that this one lacks.
static bool filter_is_at_fault(const Render* render, BfStatus status, const BfError* failure)
{
    BinfoldRequest request = cli_filter_request(&render->options->pass.filter);
    request.track = render->options->track_file;
    BinfoldFilter* filter = NULL;
    BfError error;
    const BfStatus alone = cli_filter_load(&request, &filter, &error);
    binfold_filter_unref(filter);
    return alone == status && error.param == failure->param && error.step == failure->step;
}

static BfStatus lease_filter(Render* render, BfError* error)
{
    CliTrack* first = render->first;
    const CliFilter* filter = &render->options->pass.filter;
    if (!first->job.filters && cli_filter_check(filter, error) != BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the line has no filter, and the command has none");
    }
    BfStatus status = cli_lease_filter(render->renderer->cache, first->job.filters, &first->input,
                                       &render->lease, error);
    if (status != BF_OK) {
        first->must_stop = !first->job.filters && filter_is_at_fault(render, status, error);
        if (!first->must_stop) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: %s", first->input.name, error->message);
        }
    }
    for (CliTrack* track = first; status == BF_OK && track <= render->last; ++track) {
        status = cli_check_filter_is_spared(track->job.output, render->lease.filter, error);
        render->culprit = status != BF_OK ? track : NULL;
    }
    return status;
}

static BfStatus lease_engine(Render* render, BfError* error)
{
    const CliRenderer* renderer = render->renderer;
    uint64_t frames = render->frames;
    if (frames && (render->options->list || render->options->folder)) {
        frames = (uint64_t)SHORTEST_PLAN_SECONDS * render->first->input.rate;
        while (2 * frames < render->frames) {
            frames *= PLAN_RATIO;
        }
    }
    const BfStatus status =
        cli_lease_engine(renderer->cache, frames, renderer->threads, &render->lease, error);
    render->first->must_stop = status == BF_NO_DEVICE || status == BF_BAD_ARGUMENT;
    return status;
}

static BfStatus start_pass(Render* render, BfError* error)
{
    const CliPassRequest request = {
        .options = &render->options->pass,
        .filter = render->lease.filter,
        .convolver = render->lease.convolver,
        .input = &render->first->input,
        .read = read_tracks,
        .source = render,
        .frames = render->frames,
        .gain_db = render->gain_db,
        .no_ceiling = render->input_meter,
        .is_watched = &render->first->is_watched,
    };
    return cli_pass_begin(&render->pass, &request, error);
}

static uint32_t outputs_of(const Render* render)
{
    return binfold_filter_info(render->lease.filter)->outputs;
}

static CliSpeakers output_speakers(const Render* render)
{
    return cli_speakers_after(render->first->input.speakers, render->lease.filter);
}

// A whole pass that writes nothing. Afterwards all is as it was before it.
static BfStatus measure_gain(Render* render, BfError* error)
{
    CliInput* input = &render->first->input;
    CliLoudness* output_meter =
        cli_loudness_new(input->rate, outputs_of(render), output_speakers(render));
    render->input_meter = cli_loudness_new(input->rate, input->channels, input->speakers);
    BfStatus status = start_pass(render, error);
    if (!output_meter || !render->input_meter) {
        status = BF_FAIL_MEMORY(error);
    }
    for (BinfoldChunk chunk = {.frames = 1}; status == BF_OK && chunk.frames;) {
        status = cli_pass_next(&render->pass, &chunk, error);
        cli_loudness_add(output_meter, chunk.samples, status == BF_OK ? chunk.frames : 0);
    }
    if (status == BF_OK) {
        render->gain_db = cli_decibels(cli_loudness_gain(render->input_meter, output_meter));
        status = render->first == render->last ? cli_input_rewind(input, error)
                                               : start_reading(render, render->first, error);
    }
    cli_loudness_free(output_meter);
    cli_loudness_free(render->input_meter);
    render->input_meter = NULL;
    return status;
}

static BfStatus open_output(Render* render, const CliInput* input, BfError* error)
{
    CliTrack* track = render->writing;
    const uint64_t tail = track == render->last ? render->pass.extent.tail : 0;
    const CliOutputRequest request = {
        .path = track->job.output,
        .format = track->format,
        .channels = outputs_of(render),
        .speakers = output_speakers(render),
        .frames = input->frames ? input->frames + tail : 0,
        .frames_are_sure = input->frames_are_sure,
        .most_frames = render->pass.extent.most_frames,
    };
    BfStatus status = BF_OK;
    if (render->options->list || render->options->keeps_folders) {
        status = cli_make_folder(request.path, bf_folder_length(request.path), error);
    }
    return status != BF_OK ? status : cli_output_open(&render->output, &request, input, error);
}

// An input that has been read to its end is opened once more, for its tags.
static BfStatus start_writing(Render* render, CliTrack* track, BfError* error)
{
    render->writing = track;
    if (track->is_skipped) {
        return BF_OK;
    }
    if (track == render->reading) {
        return open_output(render, &track->input, error);
    }
    CliInput input = {0};
    BfStatus status = open_input(render, track, &input, error);
    status = status != BF_OK ? status : open_output(render, &input, error);
    cli_input_close(&input);
    return status;
}

static BfStatus finish_writing(Render* render, BfError* error)
{
    CliTrack* track = render->writing;
    const BfStatus status = track->is_skipped ? BF_OK : cli_output_finish(&render->output, error);
    track->is_written = status == BF_OK && !track->is_skipped;
    track->facts = cli_pass_facts(&render->pass);
    track->peak = render->output.peak;
    track->lost_tags = render->output.tags.losses;
    track->clipped = render->output.clipped;
    track->limited = binfold_state(render->lease.convolver).limited - render->limited;
    render->limited += track->limited;
    track->gain_db = render->gain_db;
    track->seconds = bf_seconds_since(render->since);
    render->since = bf_now();
    cli_output_close(&render->output);
    return status;
}

// Each track but the last gets as many frames as it gave.
static BfStatus write_chunk(Render* render, BinfoldChunk chunk, BfError* error)
{
    BfStatus status = BF_OK;
    while (status == BF_OK && chunk.frames) {
        CliTrack* track = render->writing;
        const uint64_t room =
            track < render->reading ? track->input.frames_read - track->frames : UINT64_MAX;
        const size_t count = room < chunk.frames ? (size_t)room : chunk.frames;
        if (!count) {
            status = finish_writing(render, error);
            status = status != BF_OK ? status : start_writing(render, track + 1, error);
        } else if (!track->is_skipped) {
            status = cli_output_write(&render->output, chunk.samples, count, error);
        }
        track->frames += count;
        chunk.samples += count * outputs_of(render);
        chunk.frames -= count;
    }
    return status;
}

static BfStatus run(Render* render, BfError* error)
{
    BF_TRY(open_tracks(render, error));
    BF_TRY(lease_filter(render, error));
    BF_TRY(lease_engine(render, error));
    if (render->options->keeps_loudness) {
        BF_TRY(measure_gain(render, error));
    }
    BF_TRY(start_pass(render, error));
    BF_TRY(start_writing(render, render->first, error));
    for (BinfoldChunk chunk = {.frames = 1}; chunk.frames;) {
        BF_TRY(cli_pass_next(&render->pass, &chunk, error));
        BF_TRY(write_chunk(render, chunk, error));
    }
    return finish_writing(render, error);
}

void cli_render(const CliRenderer* renderer, CliTrack* tracks, size_t count)
{
    bool has_work = false;
    for (size_t i = 0; i < count; ++i) {
        if (tracks[i].job.status != BF_OK) {
            return;
        }
        tracks[i].is_skipped = renderer->options->skips_existing && is_there(tracks[i].job.output);
        has_work |= !tracks[i].is_skipped;
    }
    if (!has_work) {
        return;
    }
    Render render = {
        .renderer = renderer,
        .options = renderer->options,
        .first = tracks,
        .last = tracks + count - 1,
        .reading = tracks,
        .writing = tracks,
        .since = bf_now(),
    };
    BfError error;
    const BfStatus status = run(&render, &error);
    if (status != BF_OK) {
        CliJob* job = &(render.culprit ? render.culprit : render.writing)->job;
        job->status = status;
        job->error = error;
    }
    cli_output_close(&render.output);
    cli_lease_end(renderer->cache, &render.lease);
    cli_input_close(&render.reading->input);
}
