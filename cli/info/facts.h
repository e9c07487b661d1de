// What `binfold info` finds out, and its two ways of printing that.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/convolver/filter.h"
#include "dsp/device/backend.h"
#include "dsp/filter/headroom.h"
#include "dsp/filter/outputs.h"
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
    BfOutputFacts outputs[BF_MAX_CHANNELS];
    double decay_seconds; // 0 unless the filter is a reverb
    CliPlanned live;
    CliPlanned offline;
} CliFacts;

void cli_print_facts_as_text(const CliFacts* facts);
void cli_print_facts_as_json(const CliFacts* facts);
