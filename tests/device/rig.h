// What the tests of the helper share: a signal with its exact answer, and a look at the processes
// and memory that the test has.
#pragma once

#include "dsp/base/clock.h"
#include "dsp/device/backend.h"
#include "dsp/device/remote.h"
#include "tests/device/control.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <poll.h>
#include <sys/types.h>

// The rate is low, so that stages have slack for a round trip measured on a busy machine.
enum {
    SHOW_RATE = 8000,
    SHOW_TAPS = 6000,
    SHOW_FRAMES = 32768,
    SHOW_BLOCK = 128,
    SHOW_CHANNELS = 2,
    WHOLE_FILTER_LATENCY = 4096,
};

// Noise through a filter.
typedef struct {
    BfResponse* response;
    Signal input;
    double* exact[SHOW_CHANNELS];
} Show;

// One engine's way through the show.
typedef struct {
    BfEngine* engine;
    Signal output;
    size_t played; // frames
} Take;

// The fixture. `control` steers the helpers that the test starts.
extern Show show;
extern Control* control;
void rig_set_up(void);
void rig_tear_down(void);

void set_fault(const char* fault);

BfRemote* open_any(void);

// Owns `engine`, and sets it to freewheel so that a busy machine causes no take-over.
Take take_new(BfEngine* engine);

// With the device given all that it can take by fixed costs, and the CPU on standby.
Take take_on(BfRemote* remote, uint32_t latency);

// Plays on to frame `end`. False if the engine has broken.
bool take_play(Take* take, size_t end);

// Plays the rest, and checks every sample against the direct sum.
void take_finish(Take* take);

void take_free(Take* take);

// Counts this process's children, zombies too, and gives one of them.
size_t count_children(pid_t* child);

// The only child, which is therefore a helper that this test started.
pid_t own_helper(void);

size_t count_entries(const char* folder);

// Lines of a file, such as /proc/self/maps, that hold `text`.
size_t count_lines(const char* path, const char* text);

// No child, no thread of the supervisor's, and no shared memory, mapped or open.
void assert_nothing_left(void);

// Waits, for far longer than it should ever take.
#define assert_soon(condition)                                                                     \
    for (const uint64_t give_up = bf_now() + 60 * BF_SECOND; !(condition); poll(NULL, 0, 2)) {     \
        if (bf_now() > give_up) {                                                                  \
            ck_abort_msg("never came true: %s", #condition);                                       \
        }                                                                                          \
    }
