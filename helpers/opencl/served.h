// One of the host's stages, inside the helper: its ring, and the executor that serves it.
#pragma once

#include "dsp/device/channel.h"
#include "dsp/device/ring.h"
#include "dsp/plan/executor.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Stage Stage;
struct Stage {
    Stage* next;    // in the pump's list that it is on now
    Stage* sibling; // among all that have not been freed
    uint32_t id;
    bool is_live;
    int priority; // as in BfOrder
    BfShared shared;
    BfRing ring;
    BfExecutor* executor;
    uint64_t sent;     // jobs, to the device
    uint64_t finished; // jobs
};

// `ring` and `upload` are descriptors, which the caller closes.
BfStatus stage_new(BfDevice* device, const BfOrder* order, int ring, int upload, Stage** stage,
                   BfError* error);

void stage_free(Stage* stage);

// These two are for the thread that made the stage, while it runs. `question` is a BF_ASK_SET.
BfStatus stage_load(Stage* stage, const BfQuestion* question, int upload, BfError* error);
void stage_drop_sets(Stage* stage);

// Gives the device the jobs that the host has submitted since the last call.
void stage_send(Stage* stage);

// Gives the host the jobs that the device has finished, without waiting for any.
BfStatus stage_collect(Stage* stage, BfError* error);
