// An instance as an LV2 host holds it.
#pragma once

#include "plugin/logic/instance.h"
#include "plugin/lv2/messenger.h"

#include <lv2/atom/atom.h>
#include <lv2/log/logger.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>

// In the order in which a call reads them.
typedef struct {
    const LV2_Atom_Sequence* control; // both null if unconnected, or if the host has no URID map
    LV2_Atom_Sequence* notify;
    LV2_URID sequence_type;
    uint32_t unconnected_outputs;
    bool has_messages; // to send, or an editor to serve
    const float* inputs[BF_VARIANT_MAX_CHANNELS];
    float* outputs[BF_VARIANT_MAX_CHANNELS];
    BfInstance instance;

    LV2_URID_Map* map; // or null
    LV2_Log_Logger logger;
    BfMessenger messenger;
} BfBinding;

extern const LV2_State_Interface bf_state_interface;
