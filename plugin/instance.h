// One instance of the plugin, for the files that implement LV2's interfaces.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/player/player.h"
#include "plugin/loader.h"
#include "plugin/messenger.h"
#include "plugin/ports.h"
#include "plugin/settings.h"

#include <lv2/atom/atom.h>
#include <lv2/core/lv2.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>

#include <stdbool.h>
#include <stdint.h>

#define BF_DEFAULT_BLOCK 256U // until the host says or shows otherwise

// A call in which nothing has changed reads only the first group.
typedef struct {
    BfPlayer* player;
    const BfExchange* reports;
    const LV2_Atom_Sequence* control; // both null if unconnected, or if the host has no URID map
    LV2_Atom_Sequence* notify;
    const float* inputs[BF_VARIANT_MAX_CHANNELS];
    float* outputs[BF_VARIANT_MAX_CHANNELS];
    LV2_URID sequence_type;
    bool needs_care;             // the next call must take the long way
    bool has_messages;           // to send, or an editor to serve
    bool is_unwired;             // an audio output is not connected
    float* ports[BF_PORT_AUDIO]; // the controls; one that is not connected points into `spare`
    float values[BF_PORT_AUDIO]; // inputs as last read, and outputs as they are to be written

    BfSettings settings;    // as last asked of the loader
    const BfReport* report; // the newest
    uint32_t restores;      // as in that report
    uint32_t grace_frames;  // for which ports that have not moved yield to a preset
    bool must_ask;          // for the settings, even if they have not changed
    bool has_run;
    bool is_activated; // and has not run since
    bool is_freewheeling;
    bool is_loading;
    bool loader_has_work;    // that it has not been woken for
    uint64_t loading_since;  // bf_now()
    uint64_t loading_frames; // run since then

    uint32_t block; // what the engine is planned for
    int worker_priority;
    uint32_t last_frames; // a call's length at the last look, and for how many looks it has held
    uint32_t steady_looks;

    const BfVariant* variant;
    uint32_t rate;
    LV2_URID_Map* map; // or null
    BfWorker* loader;
    BfMessenger messenger;
    float spare[BF_PORT_AUDIO];
} BfInstance;

// process.c
BF_REALTIME void bf_instance_activate(LV2_Handle handle);
BF_REALTIME void bf_instance_run(LV2_Handle handle, uint32_t frames);

// Replans for calls of this length, and for workers under an audio thread of this priority.
// Either may be 0, for no change.
BF_REALTIME void bf_instance_follow_host(BfInstance* instance, uint32_t block, int audio_priority);

// state.c
extern const LV2_State_Interface bf_state_interface;
