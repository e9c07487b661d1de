// The OpenCL devices that a helper has found, and which of them to try.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_OPENCL_MAX_DEVICES 32U

typedef enum {
    BF_OPENCL_GPU,
    BF_OPENCL_CPU,
    BF_OPENCL_OTHER, // an accelerator, or a simulator that claims to be every type at once
} BfOpenclType;

// Plain data: it may be copied to another process.
typedef struct {
    uint32_t index;
    BfOpenclType type;
    bool integrated; // it shares the computer's memory
    bool is_too_old; // its OpenCL is before 1.2, as that of Mesa's Clover is
    uint32_t compute_units;
    uint64_t memory; // bytes
    char name[128];
    char platform[128];
    char driver[128]; // its version
} BfOpenclInfo;

typedef struct {
    uint32_t count;
    BfOpenclInfo devices[BF_OPENCL_MAX_DEVICES];
} BfOpenclList;

#define BF_ANY_DEVICE (-1)

typedef struct {
    int index;     // into the list, or BF_ANY_DEVICE
    bool gpu_only; // never a CPU's driver or a simulator
} BfWish;

// Copies the devices that fit `wish` and are not too old to `picked`, the best first. Where there
// is a GPU, only GPUs fit: a broken one must be reported, and not covered for by a CPU's driver.
// Fails with BF_NO_DEVICE and what to do about it when none fits.
BfStatus bf_pick_devices(const BfOpenclList* list, BfWish wish, BfOpenclList* picked,
                         BfError* error);

// Fails with BF_NO_DEVICE.
BfStatus bf_no_such_device(int index, BfError* error);

// What to try when no GPU shows, as a clause with no full stop.
const char* bf_no_gpu_advice(void);
