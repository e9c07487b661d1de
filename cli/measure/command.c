#include "cli/command.h"
#include "cli/measure/files.h"
#include "cli/measure/live.h"
#include "cli/measure/report.h"
#include "cli/message.h"
#include "dsp/base/number.h"
#include "dsp/load/load.h"
#include "picture/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SETTING(member) offsetof(Settings, member)

typedef struct {
    const char* out;
    CliWiring wiring;
    const char* reference;
    const char* recording;
    uint32_t channel;
    const char* sweep_file;
    const char* written_sweep;
    BfSweepDesign sweep;
    uint32_t rate;
    const char* calibration;
    const char* plot;
    bool json;
} Settings;

static const BfSweepDesign usual_sweep = {10, 24000, 6, -24, 2, 1, .repeats = 1};

static BfStatus set_range(const CliOption* option, const char* text, void* field, BfError* error)
{
    BfSweepDesign* sweep = field;
    char low[64];
    const char* colon = strchr(text, ':');
    snprintf(low, sizeof low, "%.*s", colon ? (int)(colon - text) : 0, text);
    const bool is_valid = colon && bf_parse_number(low, &sweep->low_hz) &&
                          bf_parse_number(colon + 1, &sweep->high_hz) &&
                          sweep->low_hz >= option->least && sweep->high_hz <= option->most &&
                          sweep->high_hz >= 2 * sweep->low_hz;
    return is_valid ? BF_OK
                    : BF_FAIL(error, BF_BAD_ARGUMENT,
                              "'%.100s' is not LOW:HIGH, an octave or more within %g to %g Hz",
                              text, option->least, option->most);
}

static const CliOption live_options[] = {
    {"--play", "PORT", "a port to play the sweep into; several get it in turn", cli_set_list,
     SETTING(wiring.play), 0, 0},
    {"--record", "PORT", "a port to record; may be repeated", cli_set_list, SETTING(wiring.record),
     0, 0},
    {"--reference", "PORT|N",
     "a port, or a channel of the recording, that hears the sweep through a cable; delays count "
     "from it",
     cli_set_text, SETTING(reference), 0, 0},
    {"--reference-play", "PORT", "the port at that cable's other end, which gets every sweep",
     cli_set_text, SETTING(wiring.reference_play), 0, 0},
    {"--server", "NAME", "the JACK server to join", cli_set_text, SETTING(wiring.server), 0, 0},
    {0},
};

static const CliOption file_options[] = {
    {"--write-sweep", "FILE", "write the sweep, for a player elsewhere", cli_set_text,
     SETTING(written_sweep), 0, 0},
    {"--inputs", "N", "the channels of that file, which sweep in turn (default 1)", cli_set_count,
     SETTING(sweep.channels), 1, BF_MAX_CHANNELS},
    {"--rate", "HZ", "its sample rate (default 48000)", cli_set_count, SETTING(rate), BF_MIN_RATE,
     BF_MAX_RATE},
    {"--from", "FILE", "a recording of a sweep", cli_set_text, SETTING(recording), 0, 0},
    {"--channel", "N", "its one channel that has a microphone (default: all)", cli_set_count,
     SETTING(channel), 1, BF_MAX_CHANNELS},
    {"--sweep", "FILE", "what was played for it (default: binfold's sweep, with the options below)",
     cli_set_text, SETTING(sweep_file), 0, 0},
    {0},
};

static const CliOption sweep_options[] = {
    {"--level", "DBFS", "its peak (default -24)", cli_set_number, SETTING(sweep.level_db), -100, 0},
    {"--range", "LOW:HIGH", "its frequencies, as for a lone driver (default 10:24000)", set_range,
     SETTING(sweep), 1, BF_MAX_RATE / 2.0},
    {"--seconds", "S", "its length (default 6)", cli_set_number, SETTING(sweep.seconds), 1, 120},
    {"--tail", "S", "the silence after it, which must outlast the decay (default 2)",
     cli_set_number, SETTING(sweep.tail_seconds), 0.5, 60},
    {"--repeat", "N", "play it so many times, and take the mean", cli_set_count,
     SETTING(sweep.repeats), 1, 64},
    {0},
};

static const CliOption result_options[] = {
    {"--calibration", "FILE", "a microphone's response in Hz and dB, to take out", cli_set_text,
     SETTING(calibration), 0, 0},
    {"--plot", "FILE", "draw the result to a .png or .svg file", cli_set_text, SETTING(plot), 0, 0},
    {"--json", NULL, "print the result as JSON", cli_set_flag, SETTING(json), 0, 0},
    {"--quiet", NULL, "say nothing but warnings and errors", cli_set_flag, SETTING(wiring.is_quiet),
     0, 0},
    {0},
};

static const CliGroup groups[] = {{"Under JACK", live_options, 0},
                                  {"With another player and recorder", file_options, 0},
                                  {"The sweep", sweep_options, 0},
                                  {"The result", result_options, 0},
                                  {0}};

static bool has_twins(const CliList* list, const char* another)
{
    bool has = false;
    for (size_t i = 0; i < list->count; ++i) {
        has |= another && strcmp(list->items[i], another) == 0;
        for (size_t j = 0; j < i; ++j) {
            has |= strcmp(list->items[i], list->items[j]) == 0;
        }
    }
    return has;
}

static BfStatus check_settings(const Settings* settings, BfError* error)
{
    const CliWiring* wiring = &settings->wiring;
    const BfSweepDesign* sweep = &settings->sweep;
    const bool is_live = wiring->play.count || wiring->record.count;
    const bool is_designed = sweep->low_hz != usual_sweep.low_hz || sweep->channels > 1 ||
                             sweep->high_hz != usual_sweep.high_hz || sweep->repeats > 1 ||
                             sweep->seconds != usual_sweep.seconds ||
                             sweep->level_db != usual_sweep.level_db ||
                             sweep->tail_seconds != usual_sweep.tail_seconds;
    const struct {
        bool is_wrong;
        const char* why;
    } rules[] = {
        {is_live + !!settings->recording + !!settings->written_sweep != 1,
         "give --play and --record, or --from, or --write-sweep"},
        {is_live && !(wiring->play.count && wiring->record.count),
         "--play and --record go together"},
        {!settings->out && !settings->written_sweep, "name the file for the impulse response"},
        {settings->written_sweep && (settings->out || settings->calibration || settings->plot ||
                                     settings->reference || settings->json),
         "--write-sweep measures nothing, so it takes only the options of the sweep"},
        {settings->sweep_file && !settings->recording, "--sweep goes with --from"},
        {settings->channel && (!settings->recording || settings->reference),
         "--channel goes with --from, and without --reference"},
        {settings->sweep_file && is_designed,
         "--sweep FILE says all about the sweep: leave out its other options"},
        {settings->rate && !settings->written_sweep, "--rate goes with --write-sweep"},
        {is_live && sweep->channels > 1, "--inputs is for files: give --play for each"},
        {!is_live && (wiring->reference_play || wiring->server),
         "--reference-play and --server go with --play"},
        {wiring->reference_play && !settings->reference, "--reference-play needs --reference"},
        {is_live && (has_twins(&wiring->play, wiring->reference_play) ||
                     has_twins(&wiring->record, settings->reference)),
         "a port is given twice"},
        {is_live && settings->reference && wiring->record.count == BF_MAX_CHANNELS,
         "there are too many ports to record"},
    };
    for (size_t r = 0; r < sizeof rules / sizeof *rules; ++r) {
        if (rules[r].is_wrong) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s", rules[r].why);
        }
    }
    return settings->plot ? bf_plot_check_name(settings->plot, error) : BF_OK;
}

// What is freed at the end.
typedef struct {
    CliRecording recording;
    BfMeasureRequest request;
    BfCapture measured;
} Work;

static BfStatus write_sweep(const Settings* settings, BfAudio* sweep, BfError* error)
{
    CliFileFormat format;
    BF_TRY(cli_check_result(settings->written_sweep, false, NULL, 0, &format, error));
    BF_TRY(bf_sweep_make(&settings->sweep, settings->rate ? settings->rate : 48000, sweep, error));
    BF_TRY(cli_write_audio(settings->written_sweep, format, sweep, error));
    if (!settings->wiring.is_quiet) {
        cli_line(stdout, "%s: %.1f s at %g dBFS. Record all of it.", settings->written_sweep,
                 (double)sweep->frames / sweep->rate, settings->sweep.level_db);
    }
    return BF_OK;
}

static BfStatus read_recording(const Settings* settings, Work* work, BfError* error)
{
    CliRecording* recording = &work->recording;
    uint64_t reference = 0;
    if (settings->reference &&
        !(bf_parse_count(settings->reference, BF_MAX_CHANNELS, &reference) && reference)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "with --from, --reference is a channel's number");
    }
    work->request.reference = (uint32_t)reference;
    BF_TRY(cli_read_audio(settings->recording, &recording->recorded, error));
    BfAudio* recorded = &recording->recorded;
    if (settings->channel > recorded->channels) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: it has no channel %u", settings->recording,
                       settings->channel);
    }
    if (settings->channel) {
        memmove(*recorded->planes, recorded->planes[settings->channel - 1],
                recorded->frames * sizeof(float));
        recorded->channels = 1;
    }
    return settings->sweep_file ? cli_read_audio(settings->sweep_file, &recording->played, error)
                                : bf_sweep_make(&settings->sweep, recording->recorded.rate,
                                                &recording->played, error);
}

static BfStatus record(Settings* settings, Work* work, BfError* error)
{
    CliList* ports = &settings->wiring.record;
    if (settings->reference) {
        ports->items[ports->count++] = settings->reference;
        work->request.reference = (uint32_t)ports->count;
    }
    settings->sweep.channels = (uint32_t)settings->wiring.play.count;
    BF_TRY(cli_play_and_record(&settings->wiring, &settings->sweep, &work->recording, error));
    work->request.is_in_step = true;
    work->request.latency = work->recording.latency;
    return BF_OK;
}

static BfStatus report(const Settings* settings, const Work* work, BfError* error)
{
    const BfAudio* recorded = &work->recording.recorded;
    CliMeasurement measurement = {&work->measured,
                                  settings->out,
                                  settings->recording ? NULL : settings->wiring.play.items,
                                  settings->wiring.record.items,
                                  .latency = work->recording.latency,
                                  work->recording.xruns,
                                  .assumed_db = settings->recording && !settings->sweep_file
                                                    ? settings->sweep.level_db
                                                    : NAN};
    for (uint32_t c = 0; c < recorded->channels; ++c) {
        const float* samples = recorded->planes[c];
        if (c + 1 != work->request.reference) {
            measurement.peak =
                fmaxf(measurement.peak, fabsf(samples[bf_loudest_of(samples, recorded->frames)]));
        }
    }
    cli_warn_of_measurement(&measurement);
    if (settings->json) {
        cli_print_measurement_as_json(&measurement);
    } else if (!settings->wiring.is_quiet) {
        cli_print_measurement(&measurement);
    }
    return settings->plot ? cli_plot_measurement(&measurement, settings->plot, error) : BF_OK;
}

static BfStatus measure(Settings* settings, Work* work, BfError* error)
{
    BF_TRY(check_settings(settings, error));
    settings->sweep.has_markers = !settings->wiring.play.count;
    if (settings->written_sweep) {
        return write_sweep(settings, &work->recording.played, error);
    }
    CliFileFormat format;
    const char* const read[] = {settings->recording, settings->sweep_file, settings->calibration};
    BF_TRY(cli_check_result(settings->out, true, read, sizeof read / sizeof *read, &format, error));
    BF_TRY(settings->plot ? cli_check_writable(settings->plot, error) : BF_OK);
    if (settings->calibration) {
        BF_TRY(bf_load_curve(settings->calibration, &work->request.microphone, error));
    }
    BF_TRY(settings->recording ? read_recording(settings, work, error)
                               : record(settings, work, error));
    work->request.played = &work->recording.played;
    work->request.recorded = &work->recording.recorded;
    const BfStatus status = bf_measure(&work->request, &work->measured, error);
    if (status != BF_OK) {
        const bool has_several = work->recording.recorded.channels > 1;
        return BF_FAIL(error, status, "%s: %s%s",
                       settings->recording ? settings->recording : "the recording", error->message,
                       !has_several ? ""
                       : settings->recording
                           ? " (--channel takes one alone)"
                           : " (the channels are the ports of --record, and then --reference)");
    }
    BF_TRY(cli_write_response(settings->out, format, work->measured.response, error));
    return report(settings, work, error);
}

static int run(CliArguments arguments)
{
    Settings settings = {.sweep = usual_sweep};
    Work work = {0};
    BfError error;
    BfStatus status = cli_parse(groups, &settings, &arguments, 1, &error);
    if (status == BF_OK) {
        settings.out = arguments.count ? arguments.words[0] : NULL;
        status = measure(&settings, &work, &error);
    }
    bf_audio_free(&work.recording.played);
    bf_audio_free(&work.recording.recorded);
    free(work.request.microphone.points);
    bf_capture_free(&work.measured);
    return cli_exit_status(status, &error);
}

const CliCommand cli_measure_command = {
    .name = "measure",
    .summary = "capture the impulse response of a cabinet, a room or a device",
    .usage = "OUT --play PORT --record PORT [options]\n"
             "OUT --from RECORDING [--sweep FILE] [options]\n"
             "--write-sweep FILE [options]",
    .description =
        "Plays a sweep into each port in turn, records, and writes the impulse responses at their "
        "true gain, for --ir or /design/correct. It reports the delay, the noise, the distortion "
        "and the decay time. The sweep is quiet by default, and Ctrl-C stops it.\n"
        "\n"
        "  binfold measure cab.wav --play system:playback_1 --record system:capture_1",
    .groups = groups,
    .run = run,
};
