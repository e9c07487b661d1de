// A file through which a test steers the driver inside a helper while it runs.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CONTROL_VARIABLE "BINFOLD_TEST_CONTROL" // the file's path

typedef struct {
    char fault[32];           // a name, or "" for none; first, so that a script can write it
    _Atomic uint32_t probes;  // helpers that have loaded the driver
    _Atomic uint32_t flushes; // batches that held work
    _Atomic uint32_t stages;  // alive now
    _Atomic uint32_t hanging; // calls that the fault holds up
} Control;

// Maps the file, or aborts.
Control* control_open(void);

bool control_says(const Control* control, const char* fault);

// Does not return while the control says `fault`.
void control_hang_on(Control* control, const char* fault);

// Aborts, and leaves no core file, if the control says `fault`.
void control_abort_on(const Control* control, const char* fault);
