#include "cli/render/render.h"

#include "cli/audio/output.h"
#include "cli/audio/samples.h"
#include "cli/render/album.h"
#include "cli/render/clashes.h"
#include "cli/render/finished.h"
#include "cli/render/names.h"
#include "cli/render/survey.h"
#include "dsp/base/clock.h"
#include "dsp/base/path.h"

// More would raise what the filter was meant to remove, or its rounding errors.
#define MOST_LOUDNESS_GAIN_DB 40

// A lossy encoder's peaks do not quite follow the gain, so without this a try may gain nothing.
#define LOSSY_MARGIN_DB 0.1

enum {
    // Files of like length share a plan, so that they can share an engine.
    SHORTEST_PLAN_SECONDS = 4,
    PLAN_RATIO = 8,
};

// The output follows the input by the latency, so the album may be any number of tracks ahead.
typedef struct {
    const CliRenderer* renderer;
    const CliRenderOptions* options;
    CliAlbum album;
    CliTrack* writing;
    uint64_t since;   // when the work on `writing` began
    uint64_t limited; // frames, in the tracks that are written
    CliLease lease;
    CliPass pass;
    CliOutput output;

    bool can_clip; // an output's format ends at full scale
    bool is_lossy;
    bool can_lower; // by another pass. Otherwise the ceiling keeps it from clipping
    bool is_trial;  // this pass puts no file in place
    float highest;  // peak of this pass, as a player would get it
    double gain_db;
    double lowered_db;
} Render;

static bool is_album(const Render* render)
{
    return render->album.first != render->album.last;
}

static BfStatus open_tracks(Render* render, BfError* error)
{
    CliAlbum* album = &render->album;
    bool has_stream = false;
    for (CliTrack* track = album->first; track <= album->last; ++track) {
        album->culprit = track;
        BF_TRY(
            cli_choose_format(track->job.output, render->options->format, &track->format, error));
        render->can_clip |= cli_can_clip(track->format);
        render->is_lossy |= cli_is_lossy(track->format);
        has_stream |= cli_is_stream(track->job.output);
    }
    render->can_lower = render->can_clip && !has_stream && !cli_has_ceiling(&render->options->pass);
    album->will_rewind = render->can_lower || render->options->keeps_loudness;
    BF_TRY(cli_album_open(album, error));
    render->can_lower &= album->first->input.can_rewind;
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
    CliTrack* first = render->album.first;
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
    for (CliTrack* track = first; status == BF_OK && track <= render->album.last; ++track) {
        status = cli_check_filter_is_spared(track->job.output, render->lease.filter, error);
        render->album.culprit = status != BF_OK ? track : NULL;
    }
    const CliJob* job = &first->job;
    if (status == BF_OK && job->is_lone &&
        binfold_filter_info(render->lease.filter)->follows_rate && !cli_is_stream(job->output)) {
        status = cli_check_other_rates_are_spared(render->options, job->input, job->output, error);
    }
    return status;
}

static BfStatus lease_engine(Render* render, BfError* error)
{
    const CliRenderer* renderer = render->renderer;
    uint64_t frames = render->album.frames;
    if (frames && (render->options->list || render->options->folder)) {
        frames = (uint64_t)SHORTEST_PLAN_SECONDS * render->album.first->input.rate;
        while (2 * frames < render->album.frames) {
            frames *= PLAN_RATIO;
        }
    }
    const BfStatus status =
        cli_lease_engine(renderer->cache, frames, renderer->threads, &render->lease, error);
    render->album.first->must_stop = status == BF_NO_DEVICE || status == BF_BAD_ARGUMENT;
    return status;
}

static BfStatus start_pass(Render* render, BfError* error)
{
    const CliPassRequest request = {
        .options = &render->options->pass,
        .filter = render->lease.filter,
        .convolver = render->lease.convolver,
        .input = &render->album.first->input,
        .read = cli_album_read,
        .source = &render->album,
        .frames = render->album.frames,
        .gain_db = render->gain_db - render->lowered_db,
        .no_ceiling = render->album.meter,
        .holds_full_scale = render->can_clip && !render->can_lower,
        .is_watched = &render->album.first->is_watched,
    };
    return cli_pass_begin(&render->pass, &request, error);
}

static uint32_t outputs_of(const Render* render)
{
    return binfold_filter_info(render->lease.filter)->outputs;
}

static CliSpeakers output_speakers(const Render* render)
{
    return cli_speakers_after(render->album.first->input.speakers, render->lease.filter);
}

static bool would_clip(const Render* render)
{
    return render->can_lower && render->highest > CLI_FULL_SCALE;
}

// In whole hundredths of a decibel, so that what is reported is exact.
static void lower(Render* render)
{
    const double margin_db = render->is_lossy ? LOSSY_MARGIN_DB : 0;
    const double excess_db = cli_decibels(render->highest / CLI_DITHER_ROOM) + margin_db;
    render->lowered_db = ceil(100 * (render->lowered_db + excess_db)) / 100;
}

static BfStatus next_chunk(Render* render, BinfoldChunk* chunk, BfError* error)
{
    render->pass.request.input = &render->album.reading->input;
    return cli_pass_next(&render->pass, chunk, error);
}

static BfStatus compare_loudness(Render* render, CliLoudness* output_meter, BfError* error)
{
    const char* name = render->album.first->input.name;
    BF_TRY(start_pass(render, error));
    for (BinfoldChunk chunk = {.frames = 1}; chunk.frames;) {
        BF_TRY(next_chunk(render, &chunk, error));
        BF_TRY(cli_follow_peak(&render->highest, chunk.samples, chunk.frames * outputs_of(render),
                               name, error));
        cli_loudness_add(output_meter, chunk.samples, chunk.frames);
    }
    const double gain = cli_loudness_gain(render->album.meter, output_meter);
    render->gain_db = cli_decibels(gain);
    if (isinf(gain)) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: the filter leaves it no loudness for --keep-loudness to raise", name);
    }
    if (render->gain_db > MOST_LOUDNESS_GAIN_DB) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "%s: the filter takes %.1f dB off its loudness, and --keep-loudness adds at "
                       "most %d dB; if that is meant, raise --wet",
                       name, render->gain_db, MOST_LOUDNESS_GAIN_DB);
    }
    render->highest *= (float)gain;
    return BF_OK;
}

// A whole pass that writes nothing.
static BfStatus measure_gain(Render* render, BfError* error)
{
    CliAlbum* album = &render->album;
    const CliInput* input = &album->first->input;
    CliLoudness* output_meter =
        cli_loudness_new(input->rate, outputs_of(render), output_speakers(render));
    album->meter = cli_loudness_new(input->rate, input->channels, input->speakers);
    const BfStatus status = output_meter && album->meter
                                ? compare_loudness(render, output_meter, error)
                                : BF_FAIL_MEMORY(error);
    cli_loudness_free(output_meter);
    cli_loudness_free(album->meter);
    album->meter = NULL;
    return status;
}

static BfStatus open_output(Render* render, const CliInput* input, BfError* error)
{
    CliTrack* track = render->writing;
    const uint64_t tail = track == render->album.last ? render->pass.extent.tail : 0;
    CliOutputRequest request = {
        .path = track->job.output,
        .format = track->format,
        .channels = outputs_of(render),
        .speakers = output_speakers(render),
        .frames = input->frames ? input->frames + tail : 0,
        .frames_are_sure = input->frames_are_sure,
        .most_frames = render->pass.extent.most_frames,
        .can_give_up = render->can_lower,
    };
    if (render->options->skips_existing && cli_is_raw(track->format) && !is_album(render)) {
        const uint64_t bytes = cli_output_bytes(&request, request.frames);
        track->is_skipped = bytes && cli_has_size(request.path, bytes);
    }
    // Only its encoder can tell a lossy track's peak.
    request.only_measures = would_clip(render) ||
                            (render->is_trial && !cli_is_lossy(track->format)) ||
                            (track->is_skipped && !is_album(render));
    if (!request.only_measures && (render->options->list || render->options->keeps_folders)) {
        BF_TRY(cli_make_folder(request.path, bf_folder_length(request.path), error));
    }
    return cli_output_open(&render->output, &request, input, error);
}

// An input that has been read to its end is opened once more, for its tags.
static BfStatus start_writing(Render* render, CliTrack* track, BfError* error)
{
    render->writing = track;
    track->frames = 0;
    if (track == render->album.reading) {
        return open_output(render, &track->input, error);
    }
    CliInput input = {0};
    BfStatus status = cli_album_open_input(&render->album, track, &input, error);
    status = status != BF_OK ? status : open_output(render, &input, error);
    cli_input_close(&input);
    return status;
}

static BfStatus finish_writing(Render* render, BfError* error)
{
    CliTrack* track = render->writing;
    CliOutput* output = &render->output;
    BF_TRY(cli_output_finish(output, error));
    render->highest = fmaxf(render->highest, fmaxf(output->peak, output->decoded_peak));
    const uint64_t limited = binfold_state(render->lease.convolver).limited;
    const bool is_final = !render->is_trial && !would_clip(render);
    // An album's track depends on all the others, for its level and for the tails that it carries.
    track->is_skipped = is_final && is_album(render) && render->options->skips_existing &&
                        cli_is_there_already(&output->sink.target, track->format);
    if (is_final && !track->is_skipped) {
        BF_TRY(cli_output_commit(output, error));
        track->is_written = true;
        track->facts = cli_pass_facts(&render->pass);
        track->peak = output->peak;
        track->clipped = output->clipped;
        track->limited = limited - render->limited;
        track->lost_tags = output->tags.losses;
        track->gain_db = render->gain_db;
        track->lowered_db = render->lowered_db;
    }
    render->limited = limited;
    track->seconds += bf_seconds_since(render->since);
    render->since = bf_now();
    cli_output_close(output);
    return BF_OK;
}

// Each track but the last gets as many frames as it gave.
static BfStatus write_chunk(Render* render, BinfoldChunk chunk, BfError* error)
{
    BfStatus status = BF_OK;
    while (status == BF_OK && chunk.frames) {
        CliTrack* track = render->writing;
        const uint64_t room =
            track < render->album.reading ? track->input.frames_read - track->frames : UINT64_MAX;
        const size_t count = room < chunk.frames ? (size_t)room : chunk.frames;
        if (!count) {
            status = finish_writing(render, error);
            status = status != BF_OK ? status : start_writing(render, track + 1, error);
        } else {
            status = cli_output_write(&render->output, chunk.samples, count, error);
        }
        track->frames += count;
        chunk.samples += count * outputs_of(render);
        chunk.frames -= count;
    }
    return status;
}

static BfStatus write_tracks(Render* render, BfError* error)
{
    CliAlbum* album = &render->album;
    render->highest = 0;
    BF_TRY(start_pass(render, error));
    BF_TRY(start_writing(render, album->first, error));
    if (album->first->is_skipped && !is_album(render)) {
        return BF_OK;
    }
    for (BinfoldChunk chunk = {.frames = 1}; chunk.frames;) {
        BF_TRY(next_chunk(render, &chunk, error));
        BF_TRY(write_chunk(render, chunk, error));
    }
    return finish_writing(render, error);
}

static BfStatus start_again(Render* render, BfError* error)
{
    // The engine has the head where the last pass left it, and would fade from there.
    const BinfoldChange anew = {sizeof anew, .source = BINFOLD_SOURCE_GIVEN,
                                .filter = render->lease.filter};
    BF_TRY(render->options->track_file ? binfold_put(render->lease.convolver, &anew, error)
                                       : BF_OK);
    return cli_album_rewind(&render->album, error);
}

// A file is written in the hope that it fits, and again if it does not. An album's tracks are put
// in place one by one, so trials first find the gain that suits them all.
static BfStatus run(Render* render, BfError* error)
{
    BF_TRY(open_tracks(render, error));
    BF_TRY(lease_filter(render, error));
    BF_TRY(lease_engine(render, error));
    bool has_passed = render->options->keeps_loudness;
    BF_TRY(has_passed ? measure_gain(render, error) : BF_OK);
    render->is_trial = is_album(render) && render->can_lower && (render->is_lossy || !has_passed);
    for (;; has_passed = true) {
        if (would_clip(render)) {
            lower(render);
        }
        BF_TRY(has_passed ? start_again(render, error) : BF_OK);
        BF_TRY(write_tracks(render, error));
        if (!render->is_trial && !would_clip(render)) {
            return BF_OK;
        }
        render->is_trial &= render->is_lossy && would_clip(render);
    }
}

void cli_render(const CliRenderer* renderer, CliTrack* tracks, size_t count)
{
    for (size_t i = 0; i < count; ++i) {
        if (tracks[i].job.status != BF_OK) {
            return;
        }
    }
    if (count == 1 && renderer->options->skips_existing && cli_is_finished(tracks->job.output)) {
        tracks->is_skipped = true;
    }
    if (!count || tracks->is_skipped) {
        return;
    }
    Render render = {
        .renderer = renderer,
        .options = renderer->options,
        .album = {.first = tracks, .last = tracks + count - 1, .reading = tracks},
        .writing = tracks,
        .since = bf_now(),
    };
    BfError error;
    const BfStatus status = run(&render, &error);
    if (status != BF_OK) {
        CliJob* job = &(render.album.culprit ? render.album.culprit : render.writing)->job;
        job->status = status;
        job->error = error;
    }
    cli_output_close(&render.output);
    cli_lease_end(renderer->cache, &render.lease);
    cli_album_close(&render.album);
}
