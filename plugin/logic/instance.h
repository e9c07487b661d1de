// One instance of the plugin on its audio thread: it passes the ports to the convolver, and the
// convolver's state to the ports.
#pragma once

#include "dsp/base/fetch.h"
#include "plugin/logic/project.h"

// A steady call reads only the first group.
typedef struct {
    bool is_steady; // it has run since it was activated, and no preset is being recalled
    Binfold* convolver;
    const BfExchange* reports;
    float* ports[BF_PARAM_COUNT]; // one that is not connected points into `spare`
    float values[BF_PARAM_COUNT]; // inputs as last read, and outputs as they are to be written

    bool is_starting;       // it has not run since it was activated
    bool is_recalling;      // a preset was chosen live, and the host may still set its controls
    uint32_t recall_frames; // that are left for that
    const BfReport* report; // the newest
    uint32_t restores;      // as in that report
    BfSetup setup;
    BfProject* project;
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

// Says that a call is about to come, so that what it reads first can be on its way from memory.
BF_REALTIME static inline void bf_instance_expect(const BfInstance* instance)
{
    bf_fetch(instance, offsetof(BfInstance, is_starting));
    binfold_expect(instance->convolver);
    bf_fetch_line((uintptr_t)instance->reports);
    bf_fetch_line((uintptr_t)instance->ports[BF_FIRST_INPUT]);
    bf_fetch_line((uintptr_t)instance->ports[BF_FIRST_OUTPUT]);
}

// The buffers are as for binfold_process(). Returns true if `report` may have changed.
BF_REALTIME bool bf_instance_run(BfInstance* instance, const float* const* inputs,
                                 float* const* outputs, uint32_t frames);
