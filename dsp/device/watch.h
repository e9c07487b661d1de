// What would make a backend choose otherwise, in a form that the audio thread can look at.
#pragma once

#include "dsp/device/supervisor.h"

// A bit for each thing that is awaited.
enum {
    BF_AWAITS_NEWS = 1,  // the helper starts or ends
    BF_AWAITS_REST = 2,  // the device's rest after a setback is over
    BF_AWAITS_ROOM = 4,  // others give back some of the device
    BF_AWAITS_CROWD = 8, // the process as a whole has work for a device, and one is ready
};

// All zeros awaits nothing. One thread at a time sets it.
typedef struct {
    _Atomic uint32_t awaits;
    _Atomic BfSupervisorNews seen;
    _Atomic bool overdue; // an engine has given the device up
    _Atomic float load;   // with `memory`, what others had taken of the device
    _Atomic uint64_t memory;
    uint32_t counted; // millionths of a core: this backend's part of the process's load
} BfWatch;

// Makes `cores` the backend's part, and returns the whole process's load.
double bf_watch_count_load(BfWatch* watch, double cores);

BF_REALTIME bool bf_watch_is_due(const BfWatch* watch, BfSupervisor* supervisor);
