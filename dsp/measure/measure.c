#include "dsp/measure/measure.h"

#include "dsp/base/limits.h"
#include "dsp/measure/faults.h"
#include "dsp/measure/timing.h"

#include <math.h>
#include <stdlib.h>

#define REACH 0.6 // of the time back to the second harmonic
#define USUAL_REACH_SECONDS 0.3
#define MOST_REACH_SECONDS 4.0
#define LEAD_SECONDS 0.4       // of the recording before a take
#define LEAST_SPAN_SECONDS 0.3 // of a response, even where the recording ends with the sweep
#define MOST_SPAN_SECONDS 60.0
#define SLACK_SECONDS 0.06 // that may be missing at each end of a sweep
#define LEAST_SLIP 0.25    // frames
#define DRIFT_UNITS 2000000U
// Seconds of smear, past which another sweep was played. Where the sweep's own start does not fit
// either, only a drift of the clocks could excuse any.
#define MOST_SMEAR 0.1
#define MOST_DRIFT_SMEAR 0.025
#define LEAST_AGREEMENT 0.7 // the energy of the mean of repeats, as a part of their own

typedef struct {
    const BfMeasureRequest* request;
    const BfAudio* recorded;
    uint32_t rate;
    BfAudio played; // at the recording's rate and pace, if that took resampling
    BfProgramme programme;
    int64_t offset; // as in BfPlacement
    BfDeconvolver sweep;
    double pace;
    size_t reach; // as for bf_find_extent()
    // The mean of the deconvolved takes, for each input and recorded channel. Sample `before` is
    // the time of `offset`.
    BfAudio raw;
    int64_t before;
    BfSounding* extents; // likewise
    double* energies;    // likewise, of the takes themselves around their peaks
    bool has_odd_start;
    BfError* error;
} Work;

// --- Time

static BfStatus find_takes(Work* work, uint32_t from, uint32_t to, BfPlacement* placement)
{
    const BfAudio* played = work->played.planes ? &work->played : work->request->played;
    if (from != to) {
        BfAudio stretched;
        const BfStatus stretching = bf_audio_stretch(played, from, to, &stretched, work->error);
        bf_audio_free(&work->played);
        work->played = stretched;
        work->played.rate = work->rate;
        BF_TRY(stretching);
        played = &work->played;
    }
    free(work->programme.takes);
    BfProgramme programme;
    const BfStatus status = bf_programme_find(played, &programme, work->error);
    work->programme = programme;
    BF_TRY(status);
    *placement = (BfPlacement){.offset = work->request->latency};
    return work->request->is_in_step
               ? BF_OK
               : bf_place_takes(&work->programme, work->recorded, placement, work->error);
}

// Frames that were lost between two sweeps look like drift, but to make up for it blurs them.
static BfStatus find_timing(Work* work, BfCapture* measured)
{
    BfPlacement placement;
    BF_TRY(find_takes(work, work->request->played->rate, work->rate, &placement));
    const BfTake* markers = work->programme.markers;
    double slip = NAN;
    if (work->programme.has_markers) {
        BF_TRY(
            bf_find_slip(&work->programme, work->recorded, placement.offset, &slip, work->error));
    }
    const double drift = slip / (double)(markers[1].start - markers[0].start);
    measured->drift_ppm = isnan(slip) ? NAN : fabs(slip) >= LEAST_SLIP ? 1e6 * drift : 0;
    if (fabs(slip) >= LEAST_SLIP) {
        const double sharpness = placement.sharpness;
        BF_TRY(
            find_takes(work, DRIFT_UNITS, (uint32_t)lround(DRIFT_UNITS * (1 + drift)), &placement));
        if (placement.sharpness < sharpness - 3 && fabs(slip) > 4) {
            return BF_FAIL(work->error, BF_BAD_FILE,
                           "it has a dropout, or another sweep: %.0f frames %s between its first "
                           "sound and its last",
                           fabs(slip), slip > 0 ? "were added" : "are missing");
        }
    }
    work->offset = placement.offset;
    measured->has_more_sweeps = placement.has_more;
    return BF_OK;
}

static BfStatus prepare(Work* work)
{
    const BfProgramme* programme = &work->programme;
    const int64_t recorded_end = (int64_t)work->recorded->frames - work->offset;
    double span = MOST_SPAN_SECONDS * work->rate;
    for (const BfTake* take = programme->takes; take < programme->takes + programme->take_count;
         ++take) {
        span = fmin(span,
                    (double)((take->next < recorded_end ? take->next : recorded_end) - take->end));
    }
    span = fmax(span, LEAST_SPAN_SECONDS * work->rate);
    const BfFir sound = programme->takes->sound;
    BF_TRY(bf_deconvolver_init(&work->sweep, sound, work->rate, 0, work->error));
    BF_TRY(bf_sweep_pace(&work->sweep, sound, &work->pace, work->error));
    const double reach =
        work->pace > 0 ? REACH * M_LN2 * work->pace : USUAL_REACH_SECONDS * work->rate;
    work->reach = (size_t)fmax(
        fmin(reach, fmin(MOST_REACH_SECONDS * work->rate, sound.length / 8.0)), work->rate / 50.0);
    work->before = (int64_t)fmax(3 * (double)work->reach, fmin(1.8 * work->pace, sound.length));
    const uint32_t paths = programme->inputs * work->recorded->channels;
    BF_TRY(bf_audio_new(&work->raw, work->rate, paths, (double)work->before + span, "a response",
                        work->error));
    work->extents = calloc(paths, sizeof *work->extents);
    work->energies = calloc(paths, sizeof *work->energies);
    return work->extents && work->energies ? BF_OK : BF_FAIL_MEMORY(work->error);
}

// --- The takes

static uint32_t repeats_of(const BfProgramme* programme, uint32_t input)
{
    uint32_t repeats = 0;
    for (uint32_t take = 0; take < programme->take_count; ++take) {
        repeats += programme->takes[take].input == input;
    }
    return repeats;
}

static double energy_around(const float* samples, size_t count, size_t frames)
{
    const size_t peak = bf_loudest_of(samples, count);
    double energy = 0;
    for (size_t t = peak > frames ? peak - frames : 0; t < peak + frames && t < count; ++t) {
        energy += (double)samples[t] * samples[t];
    }
    return energy;
}

// Adds one channel of a take to its path's mean. `own` has room for it. A fault is only noted,
// since a recording of something else seems to have them all.
static BfStatus add_take(Work* work, const BfTake* take, uint32_t channel, float* own,
                         BfError* fault)
{
    const BfAudio* recorded = work->recorded;
    const size_t count = work->raw.frames;
    const int64_t zero = take->start + work->offset;
    const int64_t first = take->first + work->offset;
    const int64_t end = take->end + work->offset;
    const int64_t to = end + (int64_t)count - work->before;
    const int64_t clipped = bf_find_clipping(recorded, channel, first, to);
    if (clipped >= 0) {
        return BF_FAIL(work->error, BF_BAD_FILE,
                       "channel %u clipped at %.2f s; lower the level or the input's gain",
                       channel + 1, (double)clipped / work->rate);
    }
    bf_deconvolve(&work->sweep, recorded, channel, zero,
                  first - (int64_t)(LEAD_SECONDS * work->rate), to);
    const uint32_t path = take->input * recorded->channels + channel;
    const float share = 1.0F / (float)repeats_of(&work->programme, take->input);
    for (size_t t = 0; t < count; ++t) {
        own[t] = (float)*bf_result_at(&work->sweep, (int64_t)t - work->before);
        work->raw.planes[path][t] += share * own[t];
    }
    work->energies[path] += share * energy_around(own, count, work->rate / 200);
    const size_t skipped = (size_t)work->before - work->reach;
    const int64_t peak =
        (int64_t)(skipped + bf_loudest_of(own + skipped, count - skipped)) - work->before;
    int64_t dropout = -1;
    BF_TRY(bf_find_dropout(&work->sweep, peak - work->rate / 20, recorded, channel, zero,
                           first + peak, end + peak, &dropout, work->error));
    work->has_odd_start |= dropout == BF_CLICK_AT_START;
    if (dropout >= 0 && !*fault->message) {
        bf_error_set(fault, "channel %u has a dropout or a loud click at %.2f s", channel + 1,
                     (double)dropout / work->rate);
    }
    return BF_OK;
}

static BfStatus add_takes(Work* work, BfError* fault)
{
    const BfProgramme* programme = &work->programme;
    float* own = calloc(work->raw.frames, sizeof *own);
    BfStatus status = own ? BF_OK : BF_FAIL_MEMORY(work->error);
    for (const BfTake* take = programme->takes;
         status == BF_OK && take < programme->takes + programme->take_count; ++take) {
        bf_dft_free(work->sweep.dft);
        status = bf_deconvolver_init(&work->sweep, take->sound, work->rate,
                                     take->sound.length + 2 * work->raw.frames, work->error);
        for (uint32_t c = 0; status == BF_OK && c < work->recorded->channels; ++c) {
            status = add_take(work, take, c, own, fault);
        }
    }
    free(own);
    return status;
}

// --- Judging

static BfStatus find_extents(Work* work)
{
    // The peak may come a reach before its time.
    const size_t skipped = (size_t)work->before - 3 * work->reach;
    for (uint32_t path = 0; path < work->raw.channels; ++path) {
        BfSounding* extent = &work->extents[path];
        BF_TRY(bf_find_extent(work->raw.planes[path] + skipped, work->raw.frames - skipped,
                              work->reach, work->rate, extent, work->error));
        extent->start += skipped;
        extent->peak += skipped;
        extent->end += skipped;
    }
    return BF_OK;
}

static bool hears(const Work* work, uint32_t input, uint32_t channel)
{
    const BfSounding* extent = &work->extents[input * work->recorded->channels + channel];
    return extent->is_heard &&
           extent->smear <= (work->has_odd_start ? MOST_DRIFT_SMEAR : MOST_SMEAR);
}

static BfStatus check_channel(const Work* work, uint32_t channel)
{
    for (uint32_t input = 0; input < work->programme.inputs; ++input) {
        if (hears(work, input, channel)) {
            return BF_OK;
        }
    }
    const float* samples = work->recorded->planes[channel];
    if (fabsf(samples[bf_loudest_of(samples, work->recorded->frames)]) < 1e-7F) {
        return BF_FAIL(work->error, BF_BAD_FILE, "channel %u is silent", channel + 1);
    }
    return BF_FAIL(work->error, BF_BAD_FILE, "channel %u holds no sweep%s", channel + 1,
                   work->request->is_in_step
                       ? " above its noise; check the wiring, and raise the level"
                       : ", or another than the one that it is compared with");
}

static BfStatus check_length(const Work* work)
{
    const BfProgramme* programme = &work->programme;
    const double late = (double)-(programme->takes->first + work->offset) / work->rate;
    const double early = (double)(programme->takes[programme->take_count - 1].end + work->offset -
                                  (int64_t)work->recorded->frames) /
                         work->rate;
    if (programme->take_count > 1 &&
        fmax(late, early) * work->rate > programme->takes->sound.length / 2.0) {
        return BF_FAIL(work->error, BF_BAD_FILE,
                       "it lacks some of the %u sweeps: it is cut short, or one is not heard",
                       programme->take_count);
    }
    if (fmax(late, early) > SLACK_SECONDS) {
        return BF_FAIL(work->error, BF_BAD_FILE, "it is cut short: it %s %.2f s %s",
                       late > early ? "begins" : "ends", fmax(late, early),
                       late > early ? "after the sweep does" : "before the sweep does");
    }
    return BF_OK;
}

static BfStatus check_input(const Work* work, uint32_t input)
{
    const uint32_t channels = work->recorded->channels;
    bool is_heard = false;
    for (uint32_t c = 0; c < channels; ++c) {
        const uint32_t path = input * channels + c;
        is_heard |= c + 1 != work->request->reference && hears(work, input, c);
        const double energy =
            energy_around(work->raw.planes[path], work->raw.frames, work->rate / 200);
        const BfSounding* extent = &work->extents[path];
        if (pow(work->raw.planes[path][extent->peak], 2) > 1e5 * extent->noise &&
            extent->is_heard && energy < LEAST_AGREEMENT * work->energies[path]) {
            return BF_FAIL(work->error, BF_BAD_FILE,
                           "the repeats on channel %u do not agree: there was a dropout between "
                           "them, the clocks drift, or something moved",
                           c + 1);
        }
    }
    return is_heard
               ? BF_OK
               : BF_FAIL(work->error, BF_BAD_FILE, "sweep %u of %u is not heard on any channel",
                         input + 1, work->programme.inputs);
}

static BfStatus judge(const Work* work, const BfError* fault)
{
    for (uint32_t c = 0; c < work->recorded->channels; ++c) {
        BF_TRY(check_channel(work, c));
    }
    BF_TRY(check_length(work));
    if (*fault->message) {
        return BF_FAIL(work->error, BF_BAD_FILE, "%s", fault->message);
    }
    for (uint32_t input = 0; input < work->programme.inputs; ++input) {
        BF_TRY(check_input(work, input));
    }
    return BF_OK;
}

// --- The result

// The sample that is time zero.
static size_t find_zero(const Work* work, BfCapture* measured)
{
    const uint32_t channels = work->recorded->channels;
    const uint32_t reference = work->request->reference;
    size_t zero = work->request->is_in_step ? (size_t)work->before : SIZE_MAX;
    size_t first_start = SIZE_MAX;
    size_t first_peak = SIZE_MAX;
    measured->zero = work->request->is_in_step ? BF_ZERO_BY_LATENCY : BF_ZERO_AT_FIRST_SOUND;
    for (uint32_t path = work->raw.channels; path-- > 0;) {
        const BfSounding* extent = &work->extents[path];
        if (extent->is_heard && path % channels + 1 == reference) {
            zero = extent->peak;
            measured->zero = BF_ZERO_BY_REFERENCE;
        } else if (extent->is_heard) {
            first_start = extent->start < first_start ? extent->start : first_start;
            first_peak = extent->peak < first_peak ? extent->peak : first_peak;
        }
    }
    if (first_peak >= zero) {
        return zero;
    }
    measured->early = zero == SIZE_MAX ? 0 : (uint32_t)(zero - first_start);
    return first_start;
}

static BfStatus cut_paths(const Work* work, BfCapture* measured)
{
    const uint32_t channels = work->recorded->channels;
    const uint32_t outputs = channels - (work->request->reference > 0);
    BfError* error = work->error;
    BF_TRY(
        bf_response_new(work->rate, work->programme.inputs, outputs, &measured->response, error));
    BfResponse* response = measured->response;
    measured->repeats = repeats_of(&work->programme, 0);
    if (!(measured->paths = calloc(work->raw.channels, sizeof *measured->paths))) {
        return BF_FAIL_MEMORY(error);
    }
    const size_t zero = find_zero(work, measured);
    for (uint32_t path = 0; path < work->raw.channels; ++path) {
        if (path % channels + 1 == work->request->reference) {
            continue;
        }
        const uint32_t fir = response->fir_count;
        const BfRawPath raw = {work->raw.planes[path], work->raw.frames, work->extents[path],
                               &work->sweep, work->pace};
        BF_TRY(bf_cut_path(&raw, zero, &work->request->microphone, response, error));
        BF_TRY(bf_response_add_path(
            response, (BfPath){path / channels, fir - path / channels * outputs, fir}, error));
        BF_TRY(bf_describe_path(&raw, zero, response->firs[fir], &measured->paths[fir], error));
    }
    return BF_OK;
}

static BfStatus measure(Work* work, BfCapture* measured)
{
    const uint32_t channels = work->recorded->channels;
    if (work->request->reference > (channels > 1 ? channels : 0)) {
        return BF_FAIL(work->error, BF_BAD_FILE,
                       "it has %u channel%s, so channel %u cannot be a reference for others",
                       channels, bf_plural(channels), work->request->reference);
    }
    BfError fault = {0};
    BF_TRY(find_timing(work, measured));
    BF_TRY(prepare(work));
    BF_TRY(add_takes(work, &fault));
    BF_TRY(find_extents(work));
    BF_TRY(judge(work, &fault));
    return cut_paths(work, measured);
}

BfStatus bf_measure(const BfMeasureRequest* request, BfCapture* measured, BfError* error)
{
    *measured = (BfCapture){0};
    Work work = {request, request->recorded, request->recorded->rate, .error = error};
    const BfStatus status = measure(&work, measured);
    bf_audio_free(&work.played);
    free(work.programme.takes);
    bf_dft_free(work.sweep.dft);
    bf_audio_free(&work.raw);
    free(work.extents);
    free(work.energies);
    return status;
}

void bf_capture_free(BfCapture* measured)
{
    bf_response_free(measured->response);
    free(measured->paths);
    *measured = (BfCapture){0};
}
