// One instance of the plugin on its audio thread: it follows the controls, asks the worker for
// filters, decides when audio waits for one, and runs the player.
#pragma once

#include "dsp/base/forecast.h"
#include "dsp/base/realtime.h"
#include "dsp/player/player.h"
#include "plugin/logic/controls.h"
#include "plugin/logic/worker.h"
#include "plugin/parameters.h"

#include <stdbool.h>
#include <stdint.h>

// What the next call has to do. Activating leads to ACTIVATED from any phase but NEW, and each
// call leads to one of the last three.
typedef enum {
    BF_INSTANCE_NEW,       // it has never run: the controls are a project's, and are waited for
    BF_INSTANCE_ACTIVATED, // it has not run since it was activated again
    BF_INSTANCE_RECALLING, // a preset was chosen on stage, and the host may still set its controls
    BF_INSTANCE_CHANGING,  // a control has not rested, or the worker has not finished
    BF_INSTANCE_STEADY,    // a call only looks for changes
} BfInstancePhase;

// A steady call reads only the first group.
typedef struct {
    BfInstancePhase phase;
    BfPlayer* player;
    const BfExchange* reports;
    uint64_t unlooked_frames;     // since the last look at the player's status
    float* ports[BF_PARAM_COUNT]; // one that is not connected points into `spare`
    float values[BF_PARAM_COUNT]; // inputs as last read, and outputs as they are to be written

    BfControls controls;
    const BfReport* report;  // the newest
    uint32_t restores;       // as in that report
    uint32_t exports;        // begun so far
    uint32_t recall_frames;  // left of BF_INSTANCE_RECALLING
    uint64_t loading_since;  // bf_now()
    uint64_t loading_frames; // run since then

    // As of the last look at the player's status.
    uint64_t overflows;
    float building_load;  // the worker's, of one core
    uint32_t last_frames; // a call's length, and for how many looks it has held
    uint32_t steady_looks;

    BfSetup setup; // with the block and the priority that the engine is planned for
    BfWorker* worker;
    float spare[BF_PARAM_COUNT];
} BfInstance;

// False with no memory or no thread, and there is then nothing to clear.
bool bf_instance_init(BfInstance* instance, const BfSetup* setup);
void bf_instance_clear(BfInstance* instance);

// --- The audio thread, or any other while that does not run

// With null, an input has its default.
BF_REALTIME void bf_instance_connect(BfInstance* instance, BfParameter parameter, float* value);

// Forgets all past input.
BF_REALTIME void bf_instance_activate(BfInstance* instance);

// Replans for calls of this length, and for workers under an audio thread of this priority.
// Either may be 0, for no change.
BF_REALTIME void bf_instance_follow_host(BfInstance* instance, uint32_t block, int audio_priority);

// As bf_worker_ask_file(), together with the controls of the next call.
BF_REALTIME void bf_instance_choose(BfInstance* instance, BfText kind, const char* name);

// Says that a call is about to come, so that what it reads first can be on its way from memory.
BF_REALTIME static inline void bf_instance_expect(const BfInstance* instance)
{
    bf_fetch(instance, offsetof(BfInstance, controls));
    bf_player_expect(instance->player);
    bf_fetch_line((uintptr_t)instance->reports);
    bf_fetch_line((uintptr_t)instance->ports[BF_FIRST_INPUT]);
    bf_fetch_line((uintptr_t)instance->ports[BF_FIRST_OUTPUT]);
}

// The buffers are as for bf_player_process(). Returns true if `report` may have changed.
BF_REALTIME bool bf_instance_run(BfInstance* instance, const float* const* inputs,
                                 float* const* outputs, uint32_t frames);
