// Preloaded into `binfold jack`, this gives its client two more ports, and copies one to the other
// after each call of the process callback. No code of binfold touches them. So where a recording
// of `witness_out` differs from what went into `witness_in`, the server did not run the client for
// that cycle, or did not wait for it.
#include <dlfcn.h>
#include <jack/jack.h>
#include <string.h>

static JackProcessCallback process;
static jack_port_t* input;
static jack_port_t* output;

static int witnessed_process(jack_nframes_t frames, void* data)
{
    const int result = process(frames, data);
    memcpy(jack_port_get_buffer(output, frames), jack_port_get_buffer(input, frames),
           frames * sizeof(float));
    return result;
}

__attribute__((visibility("default"))) int
jack_set_process_callback(jack_client_t* client, JackProcessCallback process_callback, void* arg)
{
    int (*real)(jack_client_t*, JackProcessCallback, void*) = NULL;
    void* address = dlsym(RTLD_NEXT, "jack_set_process_callback");
    memcpy(&real, &address, sizeof real);
    process = process_callback;
    input = jack_port_register(client, "witness_in", JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput, 0);
    output =
        jack_port_register(client, "witness_out", JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput, 0);
    return input && output ? real(client, witnessed_process, arg) : -1;
}
