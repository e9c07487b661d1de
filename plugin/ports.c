#include "plugin/ports.h"

#include "plugin/protocol.h"

#include <math.h>
#include <string.h>

const BfPortInfo bf_ports[BF_PORT_AUDIO] = {
    [BF_PORT_CONTROL] = {"control", 0, 0, 0, false},
    [BF_PORT_NOTIFY] = {"notify", 0, 0, 0, false},
    [BF_PORT_ENABLED] = {"enabled", 0, 1, 1, true},
    [BF_PORT_FREEWHEEL] = {"freewheel", 0, 1, 0, true},
    [BF_PORT_WET] = {"wet", -80, 24, 0, false},
    [BF_PORT_DRY] = {"dry", -80, 24, -80, false},
    [BF_PORT_PREDELAY] = {"predelay", 0, 1000, 0, false},
    [BF_PORT_START] = {"start", 0, 10000, 0, false},
    [BF_PORT_LENGTH] = {"length", 0, 60000, 0, false},
    [BF_PORT_LOWCUT] = {"lowcut", 10, 20000, 10, false},
    [BF_PORT_HIGHCUT] = {"highcut", 20, 24000, 24000, false},
    [BF_PORT_PHASE] = {"phase", 0, 1, 0, true},
    [BF_PORT_NORMALIZE] = {"normalize", 0, 1, 0, true},
    [BF_PORT_LAYOUT] = {"layout", 0, 5, 0, true},
    [BF_PORT_FILTER_LATENCY] = {"filter_latency", -1, 131072, 0, true},
    [BF_PORT_RAW_FORMAT] = {"raw_format", 0, 5, 0, true},
    [BF_PORT_FILE_RATE] = {"file_rate", 0, 768000, 0, true},
    [BF_PORT_BACKEND] = {"backend", 0, 2, 0, true},
    [BF_PORT_BUFFERED] = {"buffered", 0, 1, 0, true},
    [BF_PORT_BUFFER_FRAMES] = {"buffer_frames", 64, 32768, 4096, true},
    [BF_PORT_LATENCY] = {"latency", 0, 262144, 0, true},
    [BF_PORT_STATUS] = {"status", 0, 4, 0, true},
    [BF_PORT_LOAD] = {"load", 0, 100, 0, false},
    [BF_PORT_LATE] = {"late", 0, 1000000, 0, true},
    [BF_PORT_DEVICE] = {"device", 0, 2, 0, true},
    [BF_PORT_DEVICE_SHARE] = {"device_share", 0, 100, 0, false},
    [BF_PORT_ROUND_TRIP] = {"round_trip", 0, 1000, 0, false},
    [BF_PORT_SLACK] = {"slack", 0, 1000, 0, false},
    [BF_PORT_FAILOVERS] = {"failovers", 0, 1000000, 0, true},
};

const BfVariant bf_variants[BF_VARIANT_COUNT] = {
    {BF_URI_MONO, 1, 1},
    {BF_URI_MONO_TO_STEREO, 1, 2},
    {BF_URI_STEREO, 2, 2},
};

float bf_port_clamp(BfPort port, float value)
{
    const BfPortInfo* info = &bf_ports[port];
    // To a script, 0 is the obvious way to say "no high cut", and must not become the deepest one.
    if (isnan(value) || (port == BF_PORT_HIGHCUT && value <= 0)) {
        return info->initial;
    }
    value = fminf(fmaxf(value, info->minimum), info->maximum);
    return info->is_integer ? roundf(value) : value;
}

const BfVariant* bf_variant_find(const char* uri)
{
    for (uint32_t i = 0; i < BF_VARIANT_COUNT; ++i) {
        if (strcmp(uri, bf_variants[i].uri) == 0) {
            return &bf_variants[i];
        }
    }
    return NULL;
}
