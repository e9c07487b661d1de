// Preloaded into `binfold jack`, this runs its process callback under the real-time guard, and at
// exit says on standard error what the guard saw.
#include "tests/support/realtime_guard.h"

#include <dlfcn.h>
#include <jack/jack.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static JackProcessCallback process;
static _Atomic size_t callbacks;

static int guarded_process(jack_nframes_t frames, void* data)
{
    realtime_guard_enter();
    const int result = process(frames, data);
    realtime_guard_leave();
    atomic_fetch_add(&callbacks, 1);
    return result;
}

__attribute__((visibility("default"))) int
jack_set_process_callback(jack_client_t* client, JackProcessCallback process_callback, void* arg)
{
    int (*real)(jack_client_t*, JackProcessCallback, void*) = NULL;
    void* address = dlsym(RTLD_NEXT, "jack_set_process_callback");
    memcpy(&real, &address, sizeof real);
    process = process_callback;
    return real(client, guarded_process, arg);
}

__attribute__((destructor)) static void report(void)
{
    if (process) {
        const RealtimeViolations seen = realtime_guard_take();
        fprintf(stderr, "guard: %zu forbidden calls in %zu callbacks %s\n", seen.count,
                atomic_load(&callbacks), seen.first);
    }
}
