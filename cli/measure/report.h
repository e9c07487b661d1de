// What `binfold measure` says of its result, in words, in JSON and in a picture.
#pragma once

#include "dsp/measure/measure.h"

typedef struct {
    const BfCapture* measured;
    const char* path; // that was written
    // Their ports, or null.
    const char* const* inputs;
    const char* const* outputs;
    float peak; // of the recording
    uint32_t latency;
    uint32_t xruns;
    double assumed_db; // the sweep's level, if nothing shows it; else NaN
} CliMeasurement;

// On standard error.
void cli_warn_of_measurement(const CliMeasurement* measurement);

void cli_print_measurement(const CliMeasurement* measurement);
void cli_print_measurement_as_json(const CliMeasurement* measurement);
BfStatus cli_plot_measurement(const CliMeasurement* measurement, const char* path, BfError* error);
