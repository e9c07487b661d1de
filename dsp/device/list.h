// The OpenCL devices that a helper has found.
#pragma once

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
