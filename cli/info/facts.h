// What `binfold info` finds out, and its two ways of printing that.
#pragma once

#include "cli/json.h"
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/convolver/filter.h"
#include "dsp/device/backend.h"
#include "dsp/filter/headroom.h"
#include "dsp/filter/spectrum.h"

// The server's tables, which every client of JACK 2 maps and locks. PipeWire has none like them.
#define CLI_JACKD_BYTES (UINT64_C(103) << 20)

typedef struct {
    BfPlan plan;
    uint64_t peak_bytes; // resident, of the whole process: `jack` or `render`
    BfChoice choice;     // zeros for a plan that was made for the CPU without building it
} CliPlanned;

typedef struct {
    const BinfoldFilter* filter;
    uint32_t length;
    BfPeak peak;
    double energy_db;
    BfHighestGain highest;
    BfHeadroom headroom[BF_MAX_CHANNELS]; // for each output
    double decay_seconds;                 // 0 unless the filter is a reverb
    CliPlanned live;
    CliPlanned offline;
} CliFacts;

// Fills in `peak_bytes`. `loading` is this process's memory right after it loaded `response`.
BfStatus cli_estimate_peak(const BfResponse* response, BfResident loading, CliPlanned* planned,
                           BfError* error);

void cli_print_facts_as_text(const CliFacts* facts);
void cli_print_facts_as_json(const CliFacts* facts);

void cli_print_scene(const BfScene* scene);
void cli_write_scene(const BfScene* scene, CliJson* json);

// Where a config or a preset gave the routing, that is "config".
static inline const char* cli_layout_taken(const BinfoldFilter* filter)
{
    const BfLoaded* loaded = filter->reading.loaded;
    if (loaded->scene) {
        return loaded->scene->rig.is_ambisonic ? "ambisonic" : "directions";
    }
    return loaded->layout.kind == BF_LAYOUT_AUTO ? "config" : bf_layout_name(loaded->layout.kind);
}
