// Plays a signal into some JACK ports and records others, until its standard input ends.
//
//     jack_probe noise|sine|bass INPUT_PORT... -- OUTPUT_PORT...
//
// Standard output gets frames of floats: a count of the frames played, which wraps at 2^24, the
// period, what went to each input, and what came from each output. Because the recording holds the
// signal too, no test has to find the offset between them; the count shows any cycle that was lost.
#include <jack/jack.h>
#include <jack/ringbuffer.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_PORTS 64
#define RING_BYTES (1U << 18)
#define SETTLING_CYCLES 4 // for connections to take effect
#define SINE_FRAMES 240   // in a cycle
#define BASS_FRAMES 1200
#define SINE_ONSET 4800.0

typedef struct {
    // Two clients, or the graph would have a loop and a period of delay.
    jack_client_t* source;
    jack_client_t* sink;
    jack_port_t* played[MOST_PORTS]; // the count, then the inputs
    jack_port_t* heard[MOST_PORTS];  // the same, then the outputs
    int played_count;
    int heard_count;
    int tone_frames;             // 0 for noise
    _Atomic int cycles_to_start; // not counted down while negative
    uint64_t frame;
    uint64_t random;
    bool is_recording;
    atomic_bool is_over;
    jack_ringbuffer_t* ring;
} Probe;

static float next_sample(Probe* probe, uint64_t frame)
{
    if (probe->tone_frames) {
        const double onset = sin(M_PI / 2 * fmin((double)frame / SINE_ONSET, 1));
        return (float)(0.5 * onset * onset * sin(2 * M_PI / probe->tone_frames * (double)frame));
    }
    probe->random = probe->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (float)(probe->random >> 40) / (float)(1U << 24) - 0.5F;
}

static int play(jack_nframes_t frames, void* data)
{
    Probe* probe = data;
    const int cycles = atomic_load(&probe->cycles_to_start);
    if (cycles > 0) {
        atomic_store(&probe->cycles_to_start, cycles - 1);
    }
    for (int p = 0; p < probe->played_count; ++p) {
        float* samples = jack_port_get_buffer(probe->played[p], frames);
        for (jack_nframes_t t = 0; t < frames; ++t) {
            const uint64_t frame = probe->frame + t;
            samples[t] = cycles ? 0 : p ? next_sample(probe, frame) : (float)(frame % (1U << 24));
        }
    }
    probe->frame += cycles ? 0 : frames;
    return 0;
}

static int record(jack_nframes_t frames, void* data)
{
    Probe* probe = data;
    const int count = probe->heard_count;
    const float* buffers[MOST_PORTS] = {jack_port_get_buffer(probe->heard[0], frames)};
    for (int p = 1; p < count; ++p) {
        buffers[p] = jack_port_get_buffer(probe->heard[p], frames);
    }
    probe->is_recording |= buffers[0][frames - 1] != 0;
    const size_t bytes = (size_t)(count + 1) * sizeof(float);
    for (jack_nframes_t t = 0; probe->is_recording && t < frames; ++t) {
        float row[MOST_PORTS + 1] = {buffers[0][t], (float)frames};
        for (int p = 1; p < count; ++p) {
            row[p + 1] = buffers[p][t];
        }
        // This is what holds a freewheeling server back.
        while (jack_ringbuffer_write_space(probe->ring) < bytes && !atomic_load(&probe->is_over)) {
            usleep(1000);
        }
        jack_ringbuffer_write(probe->ring, (const char*)row, bytes);
    }
    return 0;
}

static void require(bool truth, const char* what)
{
    if (!truth) {
        fprintf(stderr, "jack_probe: failed at %s\n", what);
        _exit(EXIT_FAILURE);
    }
}

static jack_client_t* open_client(const char* name, JackProcessCallback process, Probe* probe,
                                  jack_port_t** ports, int count, enum JackPortFlags direction)
{
    jack_client_t* client = jack_client_open(name, JackNoStartServer, NULL);
    require(client, name);
    for (int p = 0; p < count; ++p) {
        char number[16];
        snprintf(number, sizeof number, "%d", p);
        ports[p] = jack_port_register(client, number, JACK_DEFAULT_AUDIO_TYPE, direction, 0);
        require(ports[p], "a port");
    }
    require(!jack_set_process_callback(client, process, probe) && !jack_activate(client), name);
    return client;
}

// PipeWire may take a moment to show a new port to other clients.
static void join(const Probe* probe, const char* from, const char* to)
{
    for (int tries = 0; jack_connect(probe->sink, from, to) != 0; ++tries) {
        require(tries < 1000, to);
        usleep(10000);
    }
}

// `names` are the arguments from the signal on, so they are numbered like the ports.
static void join_all(const Probe* probe, char** names)
{
    for (int p = 0; p < probe->heard_count; ++p) {
        const bool is_played = p < probe->played_count;
        const char* from = is_played ? jack_port_name(probe->played[p]) : names[p + 1];
        join(probe, from, jack_port_name(probe->heard[p]));
        if (is_played && p) {
            join(probe, from, names[p]);
        }
    }
}

static void pass_on_recording(const Probe* probe)
{
    static char bytes[1 << 16];
    for (size_t count = 0; (count = jack_ringbuffer_read(probe->ring, bytes, sizeof bytes));) {
        require(fwrite(bytes, 1, count, stdout) == count && !fflush(stdout), "writing");
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) != 0) {
            return;
        }
    }
}

int main(int argc, char** argv)
{
    static Probe probe = {.cycles_to_start = -1};
    require(argc > 2 && argc < MOST_PORTS, "reading the arguments");
    probe.tone_frames = strcmp(argv[1], "sine") == 0   ? SINE_FRAMES
                        : strcmp(argv[1], "bass") == 0 ? BASS_FRAMES
                                                       : 0;
    probe.heard_count = argc - 2;
    while (probe.played_count < argc - 1 && strcmp(argv[probe.played_count + 1], "--") != 0) {
        ++probe.played_count;
    }
    probe.ring = jack_ringbuffer_create(RING_BYTES);
    require(probe.ring && probe.played_count <= probe.heard_count, "reading the arguments");
    probe.source =
        open_client("source", play, &probe, probe.played, probe.played_count, JackPortIsOutput);
    probe.sink =
        open_client("sink", record, &probe, probe.heard, probe.heard_count, JackPortIsInput);
    join_all(&probe, argv + 1);
    atomic_store(&probe.cycles_to_start, SETTLING_CYCLES);

    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 10) == 0) {
        pass_on_recording(&probe);
    }
    atomic_store(&probe.is_over, true);
    jack_client_close(probe.sink);
    jack_client_close(probe.source);
    jack_ringbuffer_free(probe.ring);
    return EXIT_SUCCESS;
}
