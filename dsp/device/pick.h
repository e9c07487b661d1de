// Which OpenCL device to try.
#pragma once

#include "dsp/base/status.h"
#include "dsp/device/list.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_ANY_DEVICE (-1)

typedef struct {
    int index;     // into the list, or BF_ANY_DEVICE
    bool gpu_only; // never a CPU's driver or a simulator
} BfWish;

// Copies the devices that fit `wish` to `picked`, the best first. Where there is a GPU, only GPUs
// fit: a broken one must be reported, and not covered for by a CPU's driver.
// Fails with BF_NO_DEVICE and what to do about it when none fits.
BfStatus bf_pick_devices(const BfOpenclList* list, BfWish wish, BfOpenclList* picked,
                         BfError* error);

// Fails with BF_NO_DEVICE.
BfStatus bf_no_such_device(int index, BfError* error);

// What to try when no GPU shows, as a clause with no full stop.
const char* bf_no_gpu_advice(void);
