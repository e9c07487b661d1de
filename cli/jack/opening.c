#include "cli/jack/opening.h"

// The library's own messages are about its sockets and threads, and come by the dozen.
static void say_nothing(const char* message)
{
    (void)message;
}

void cli_jack_hush(void)
{
    jack_set_error_function(say_nothing);
    jack_set_info_function(say_nothing);
}

BfStatus cli_jack_explain_refusal(jack_status_t status, const char* name, const char* wanted,
                                  const char* command, BfError* error)
{
    if (!(status & JackServerFailed)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "the JACK server refused a client called '%s'; if that name is taken, give "
                       "another with --name",
                       name);
    }
    if (wanted) {
        return BF_FAIL(
            error, BF_SYSTEM_FAILED,
            "no JACK server called '%s' is running; start one with `jackd -n %s -d alsa`", wanted,
            wanted);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED,
                   "no JACK server is running; start one with `jackd -d alsa`, or under PipeWire "
                   "run `pw-jack binfold %s ...`",
                   command);
}
