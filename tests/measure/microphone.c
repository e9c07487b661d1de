// A sound card's inputs, as far as a test can have them: each of three ports passes its sound on
// with a latency that it reports, a little distortion, and noise. It runs until its input ends.
//
//   jack_microphone [FRAME]    with FRAME, it drops a period when so much sound has passed
#include <jack/jack.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PORTS = 3,
    LATENCY = 333,
};

static jack_port_t* inputs[PORTS];
static jack_port_t* outputs[PORTS];
static long until_dropout = -1;

static int process(jack_nframes_t frames, void* unused)
{
    (void)unused;
    static float delays[PORTS][LATENCY];
    static double lows[PORTS][2];
    static unsigned long time;
    static unsigned short seed[3];
    for (int p = 0; p < PORTS; ++p) {
        const float* in = jack_port_get_buffer(inputs[p], frames);
        float* out = jack_port_get_buffer(outputs[p], frames);
        for (jack_nframes_t t = 0; t < frames; ++t) {
            float* delayed = &delays[p][(time + t) % LATENCY];
            const double x = until_dropout > 0 && until_dropout < 256 ? 0 : *delayed;
            // Only the lows are bent, since the harmonics of the highs would alias.
            lows[p][0] += 0.2 * (x - lows[p][0]);
            const double low = lows[p][1] += 0.2 * (lows[p][0] - lows[p][1]);
            out[t] = (float)(x + 0.4 * low * low * (1 - low) + 1e-4 * (erand48(seed) - 0.5));
            *delayed = in[t];
            until_dropout -= p == 0 && in[t] != 0;
        }
    }
    time += frames;
    return 0;
}

static void on_latency(jack_latency_callback_mode_t mode, void* unused)
{
    (void)unused;
    for (int p = 0; p < PORTS; ++p) {
        const jack_nframes_t frames = mode == JackCaptureLatency ? LATENCY : 0;
        jack_port_set_latency_range(frames ? outputs[p] : inputs[p], mode,
                                    &(jack_latency_range_t){frames, frames});
    }
}

int main(int argc, char** argv)
{
    until_dropout = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    jack_client_t* client = jack_client_open("mic", JackNoStartServer, NULL);
    for (int p = 0; client && p < PORTS; ++p) {
        char name[16];
        snprintf(name, sizeof name, "in_%d", p + 1);
        inputs[p] = jack_port_register(client, name, JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput, 0);
        snprintf(name, sizeof name, "out_%d", p + 1);
        outputs[p] = jack_port_register(client, name, JACK_DEFAULT_AUDIO_TYPE,
                                        JackPortIsOutput | JackPortIsPhysical, 0);
    }
    if (!client || jack_set_process_callback(client, process, NULL) ||
        jack_set_latency_callback(client, on_latency, NULL) || jack_activate(client)) {
        return 1;
    }
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
    }
    return jack_client_close(client);
}
