// A stereo JACK client that plays a preset or an impulse response, and sweeps its high cut. With a
// sweep of 0 Hz the cut stays off. It runs until its input ends: press Ctrl-D.
//
//     cc live.c -o live $(pkg-config --cflags --libs binfold jack) -lm
//     ./live hall 0.2 wet -6
#include <binfold.h>
#include <jack/jack.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Binfold* convolver;
static jack_port_t* ports[4];
static double turns_a_frame;
static double turns;
static BinfoldError error;

static void need(bool is_fine, const char* what, const char* why)
{
    if (!is_fine) {
        fprintf(stderr, "live: %s: %s\n", what, why);
        exit(1);
    }
}

static void check(BinfoldStatus status, const char* what)
{
    need(status == BINFOLD_OK, what, error.message);
}

// On the audio thread, which calls only what is marked BINFOLD_REALTIME.
static int process(jack_nframes_t frames, void* unused)
{
    (void)unused;
    if (turns_a_frame > 0) {
        turns = fmod(turns + turns_a_frame * frames, 1);
        binfold_set(convolver, BINFOLD_PARAM_HIGHCUT, 300 * exp2(10 * fabs(turns - 0.5)));
    }
    const float* inputs[2];
    float* outputs[2];
    for (int c = 0; c < 2; ++c) {
        inputs[c] = jack_port_get_buffer(ports[c], frames);
        outputs[c] = jack_port_get_buffer(ports[2 + c], frames);
    }
    binfold_process(convolver, inputs, outputs, frames);
    return 0;
}

int main(int argc, char** argv)
{
    need(argc >= 3 && argc % 2, "usage", "live PRESET|FILE SWEEP_HZ [PARAMETER VALUE]...");
    BinfoldValues values;
    binfold_default_values(&values);
    values.of[BINFOLD_PARAM_IR_GAIN] = BINFOLD_AUTO_GAIN; // so that a loud file is no blast
    for (int a = 3; a < argc; a += 2) {
        check(binfold_param_parse(binfold_param_find(argv[a]), argv[a + 1], &values, &error),
              argv[a]);
    }
    jack_client_t* client = jack_client_open("live", JackNoStartServer, NULL);
    need(client, "JACK", "no server is running");

    BinfoldConfig config = binfold_default_config();
    config.rate = jack_get_sample_rate(client);
    config.block = jack_get_buffer_size(client);
    turns_a_frame = strtod(argv[2], NULL) / config.rate;
    check(binfold_new(&config, &convolver, &error), "starting");
    const BinfoldChange change = {.size = sizeof change, .values = &values};
    check(binfold_put(convolver, &change, &error), "setting the parameters");
    check(binfold_mix(convolver, &values, &error), "setting the levels");

    // A load runs in the background, and could as well come while the sound plays.
    const BinfoldStep step = {strchr(argv[1], '.') ? BINFOLD_STEP_FILE : BINFOLD_STEP_PRESET,
                              argv[1]};
    check(binfold_load(convolver, &step, 1, &error), "loading");
    check(binfold_wait(convolver, &error), "loading");

    static const char* const names[] = {"in_1", "in_2", "out_1", "out_2"};
    for (int p = 0; p < 4; ++p) {
        ports[p] = jack_port_register(client, names[p], JACK_DEFAULT_AUDIO_TYPE,
                                      p < 2 ? JackPortIsInput : JackPortIsOutput, 0);
        need(ports[p], names[p], "JACK refused the port");
    }
    jack_set_process_callback(client, process, NULL);
    need(jack_activate(client) == 0, "JACK", "the client could not start");
    do { // at the start, and for each line that is typed
        printf("playing on %s\n", binfold_engine_info(convolver).device);
        fflush(stdout);
    } while (fgets((char[80]){0}, 80, stdin));
    jack_client_close(client);
    binfold_free(convolver);
    return 0;
}
