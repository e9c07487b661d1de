// One client plays and another records. With a single one, a loop through another program would be
// a cycle in the graph, which adds a period that nobody reports. The player also sends the recorder
// the number of each frame, which puts the two on one clock and shows any cycle that one missed.
#include "cli/measure/live.h"

#include "cli/jack/opening.h"
#include "cli/measure/ports.h"
#include "cli/message.h"
#include "dsp/base/clock.h"
#include "dsp/base/realtime.h"
#include "dsp/filter/response.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#define STOP_SECONDS 0.005 // of the fade, after a signal
#define PATIENCE (10 * BF_SECOND)
#define LOOK_NANOSECONDS 20000000
#define LOOKS_A_STATUS 5
#define NOT_PLAYING (-1.0F) // in place of a frame's number

typedef struct {
    jack_client_t* jack;
    jack_port_t* clock;
    jack_port_t* ports[BF_MAX_CHANNELS + 1];
    uint32_t count;
    _Atomic uint32_t position;
} Side;

static struct {
    CliRecording recording;
    Side player;
    Side recorder;
    float gain; // the player's
    atomic_bool is_linked;
    atomic_bool has_begun;
    atomic_bool is_silent;
    atomic_bool has_skipped;
    atomic_bool is_dead;
    _Atomic int signal;
    _Atomic uint32_t xruns;
    _Atomic float peaks[BF_MAX_CHANNELS];
} live;

// --- The server's threads

BF_REALTIME static int play(jack_nframes_t frames, void* unused)
{
    (void)unused;
    const BfAudio* sweep = &live.recording.played;
    float* outputs[BF_MAX_CHANNELS + 1] = {NULL};
    for (uint32_t p = 0; p < live.player.count; ++p) {
        outputs[p] =
            memset(jack_port_get_buffer(live.player.ports[p], frames), 0, frames * sizeof(float));
    }
    float* clock = jack_port_get_buffer(live.player.clock, frames);
    const bool has_begun = live.has_begun;
    const float fall = live.signal ? (float)(1 / (STOP_SECONDS * sweep->rate)) : 0;
    live.is_silent = live.gain == 0;
    uint32_t position = live.player.position;
    for (uint32_t t = 0; t < frames; ++t) {
        const bool plays = has_begun && position < sweep->frames;
        live.gain = fmaxf(live.gain - fall, 0);
        for (uint32_t c = 0; plays && c < sweep->channels && outputs[c]; ++c) {
            outputs[c][t] = live.gain * sweep->planes[c][position];
            if (outputs[sweep->channels]) {
                outputs[sweep->channels][t] += outputs[c][t];
            }
        }
        clock[t] = plays ? (float)position++ : NOT_PLAYING;
    }
    live.player.position = position;
    return 0;
}

BF_REALTIME static int record(jack_nframes_t frames, void* unused)
{
    (void)unused;
    const BfAudio* recorded = &live.recording.recorded;
    const float* clock = jack_port_get_buffer(live.recorder.clock, frames);
    const uint32_t position = live.recorder.position;
    if (clock[0] == NOT_PLAYING && !position) {
        live.is_linked = true;
        return 0;
    }
    if (!live.is_linked || position == recorded->frames) {
        return 0;
    }
    if (clock[0] != (float)position) {
        live.has_skipped = true;
    }
    const uint32_t count = (uint32_t)fmin(frames, (double)(recorded->frames - position));
    for (uint32_t c = 0; c < recorded->channels; ++c) {
        const float* input = jack_port_get_buffer(live.recorder.ports[c], frames);
        float peak = live.peaks[c];
        for (uint32_t t = 0; t < count; ++t) {
            recorded->planes[c][position + t] = isfinite(input[t]) ? input[t] : 0;
            peak = fmaxf(peak, fabsf(input[t]));
        }
        live.peaks[c] = peak;
    }
    live.recorder.position = position + count;
    return 0;
}

static int on_xrun(void* unused)
{
    (void)unused;
    live.xruns += live.has_begun;
    return 0;
}

static void on_shutdown(void* unused)
{
    (void)unused;
    live.is_dead = true;
}

static void on_signal(int number)
{
    live.signal = number;
}

// --- Setting up

static BfStatus open_side(Side* side, const char* name, const char* server, BfError* error)
{
    jack_status_t status = 0;
    const jack_options_t options =
        (jack_options_t)(JackNoStartServer | (server ? JackServerName : 0));
    side->jack = jack_client_open(name, options, &status, server);
    return side->jack ? BF_OK : cli_jack_explain_refusal(status, name, server, "measure", error);
}

static BfStatus start_side(Side* side, uint32_t count, enum JackPortFlags direction,
                           JackProcessCallback process, BfError* error)
{
    side->clock = jack_port_register(side->jack, "clock", JACK_DEFAULT_AUDIO_TYPE, direction, 0);
    bool is_made = side->clock;
    for (; is_made && side->count < count; ++side->count) {
        char name[16];
        snprintf(name, sizeof name, "%s_%u", direction == JackPortIsInput ? "in" : "out",
                 side->count + 1);
        is_made = (side->ports[side->count] =
                       jack_port_register(side->jack, name, JACK_DEFAULT_AUDIO_TYPE, direction, 0));
    }
    jack_on_shutdown(side->jack, on_shutdown, NULL);
    return is_made && !jack_set_process_callback(side->jack, process, NULL) &&
                   !jack_activate(side->jack)
               ? BF_OK
               : BF_FAIL(error, BF_SYSTEM_FAILED, "the JACK server would not start the client");
}

static void close_side(Side* side)
{
    if (side->jack) {
        jack_client_close(side->jack);
    }
}

static BfStatus join(const jack_port_t* from, const jack_port_t* to, BfError* error)
{
    return jack_connect(live.player.jack, jack_port_name(from), jack_port_name(to)) == 0
               ? BF_OK
               : BF_FAIL(error, BF_SYSTEM_FAILED, "the server would not connect %s to %s",
                         jack_port_name(from), jack_port_name(to));
}

static BfStatus set_up(const CliWiring* wiring, const BfSweepDesign* sweep, BfError* error)
{
    CliRecording* recording = &live.recording;
    cli_jack_hush();
    BF_TRY(open_side(&live.player, "binfold-sweep", wiring->server, error));
    jack_client_t* jack = live.player.jack;
    const uint32_t plays = (uint32_t)wiring->play.count + (wiring->reference_play != NULL);
    const uint32_t records = (uint32_t)wiring->record.count;
    jack_port_t* targets[BF_MAX_CHANNELS + 1];
    jack_port_t* sources[BF_MAX_CHANNELS];
    recording->latency = UINT32_MAX;
    for (uint32_t r = 0; r < records; ++r) {
        BF_TRY(cli_find_port(jack, wiring->record.items[r], JackPortIsOutput, &sources[r], error));
    }
    for (uint32_t p = 0; p < plays; ++p) {
        const char* name = p < wiring->play.count ? wiring->play.items[p] : wiring->reference_play;
        BF_TRY(cli_find_port(jack, name, JackPortIsInput, &targets[p], error));
        BF_TRY(cli_check_unguarded(jack, wiring->server, targets[p], sweep, error));
        for (uint32_t r = 0; r < records; ++r) {
            const uint32_t latency = cli_loop_latency(targets[p], sources[r]);
            recording->latency = latency < recording->latency ? latency : recording->latency;
        }
    }
    const uint32_t rate = jack_get_sample_rate(jack);
    BF_TRY(bf_check_rate(rate, error));
    BF_TRY(bf_sweep_make(sweep, rate, &recording->played, error));
    BF_TRY(bf_audio_new(&recording->recorded, rate, records, (double)recording->played.frames,
                        "the recording", error));
    BF_TRY(open_side(&live.recorder, "binfold-recorder", wiring->server, error));
    jack_set_xrun_callback(jack, on_xrun, NULL);
    BF_TRY(start_side(&live.player, plays, JackPortIsOutput, play, error));
    BF_TRY(start_side(&live.recorder, records, JackPortIsInput, record, error));
    for (uint32_t p = 0; p < plays; ++p) {
        BF_TRY(join(live.player.ports[p], targets[p], error));
    }
    for (uint32_t r = 0; r < records; ++r) {
        BF_TRY(join(sources[r], live.recorder.ports[r], error));
    }
    return join(live.player.clock, live.recorder.clock, error);
}

// --- Running

static void show_progress(const CliWiring* wiring, uint32_t takes, uint32_t* announced)
{
    const BfAudio* recorded = &live.recording.recorded;
    const double done = (double)live.recorder.position / (double)(recorded->frames + 1);
    const uint32_t take = (uint32_t)(done * takes);
    if (take >= *announced) {
        *announced = take + 1;
        cli_say("sweep %u of %u, on %s", take + 1, takes,
                wiring->play.items[take % wiring->play.count]);
    }
    char levels[128] = "";
    for (uint32_t c = 0; c < recorded->channels; ++c) {
        const size_t used = strlen(levels);
        snprintf(levels + used, sizeof levels - used, " %4.0f",
                 fmax(20 * log10((double)atomic_exchange(&live.peaks[c], 0.0F)), -120));
    }
    cli_show_status("%3.0f%%   recording%s dBFS", 100 * done, levels);
}

static BfStatus run(const CliWiring* wiring, uint32_t takes, BfError* error)
{
    uint64_t moved = bf_now();
    uint32_t announced = 0;
    for (uint32_t seen = 0, looks = 0; seen < live.recording.recorded.frames; ++looks) {
        nanosleep(&(struct timespec){.tv_nsec = LOOK_NANOSECONDS}, NULL);
        live.has_begun = live.is_linked;
        moved = seen != live.recorder.position ? bf_now() : moved;
        seen = live.recorder.position;
        if (live.is_dead || bf_now() > moved + PATIENCE) {
            return BF_FAIL(error, BF_SYSTEM_FAILED, "the JACK server has stopped");
        }
        if (live.has_skipped) {
            live.signal = live.signal ? live.signal : -1;
        }
        if (live.signal && live.is_silent) {
            break;
        }
        if (!wiring->is_quiet && looks % LOOKS_A_STATUS == 0) {
            show_progress(wiring, takes, &announced);
        }
    }
    return live.has_skipped ? BF_FAIL(error, BF_SYSTEM_FAILED,
                                      "there was a dropout: the server skipped a cycle; try a "
                                      "longer period")
                            : BF_OK;
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; ++n) {
        sigaction(numbers[n], &(struct sigaction){.sa_handler = handler}, NULL);
    }
}

BfStatus cli_play_and_record(const CliWiring* wiring, const BfSweepDesign* sweep,
                             CliRecording* recording, BfError* error)
{
    live.gain = 1;
    BfStatus status = set_up(wiring, sweep, error);
    if (status == BF_OK) {
        handle_signals(on_signal);
        status = run(wiring, sweep->channels * sweep->repeats, error);
        handle_signals(SIG_DFL);
    }
    cli_clear_status();
    // Closing would wait for ever on a server that has stopped. Its threads then keep the sounds.
    if (status == BF_OK || !live.has_begun || live.is_silent) {
        close_side(&live.player);
        close_side(&live.recorder);
        *recording = live.recording;
        recording->xruns = live.xruns;
    }
    if (live.signal > 0) {
        raise(live.signal == SIGTSTP ? SIGINT : live.signal);
    }
    return status;
}
