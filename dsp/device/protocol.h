// What a host process and its helper say to each other.
//
// Questions and answers go over a socket pair, one at a time, and never from the audio thread.
// Audio goes through shared memory that has no name: a ring for each stage, and one board for the
// futexes that both sides sleep on.
#pragma once

#include "dsp/base/program.h"
#include "dsp/base/status.h"
#include "dsp/device/list.h"
#include "dsp/plan/plan.h"

#include <stdatomic.h>
#include <stdint.h>

#define BF_HELPER_NAME "binfold-opencl"

// The helper's only argument. A host can outlive an upgrade, so raise the last number with any
// change to this file, to ring.c or to upload.c.
#define BF_PROTOCOL "--serve=" BF_VERSION "/3"

#define BF_HELPER_SOCKET BF_PROGRAM_SOCKET

// The longest that the helper holds a job back for others to join it, in nanoseconds.
#define BF_MAX_GATHER 200000U

typedef enum {
    BF_ASK_NOTHING,
    BF_ASK_LIST,
    BF_ASK_OPEN,  // once; comes with the board
    BF_ASK_STAGE, // comes with the upload and the ring
    BF_ASK_SET,   // comes with an upload, which has no taps if the set is like another
} BfAsk;

// A stage's dimensions, from which both sides lay out its ring and its upload.
typedef struct {
    uint32_t id; // of the stage, among all of the host's
    BfStage stage;
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t input_slots;
    uint32_t output_slots;
    int32_t priority; // of the host's workers, or 0
    uint32_t filter_count;
    uint32_t path_count;
    uint32_t piece_count;
    bool has_taps;
} BfOrder;

typedef struct {
    BfAsk ask;
    uint32_t index; // of the device to open, or of the set to load
    uint32_t like;  // as for `load` of BfExecutor
    BfOrder order;
} BfQuestion;

// What opening a device found.
typedef struct {
    BfDeviceCosts costs;
    double residual_db; // of the self-test
    double bandwidth;   // as from bf_opencl_measure()
    bool is_realtime;   // the pump may have real-time priority
} BfFindings;

typedef struct {
    BfStatus status;
    BfError error;
    union {
        BfOpenclList list;
        BfFindings findings;
    };
} BfAnswer;

typedef struct {
    _Atomic uint32_t bell;     // the host adds one when it has changed a ring
    _Atomic uint32_t asleep;   // the helper needs waking to hear the bell
    _Atomic uint32_t progress; // goes up when jobs have finished, and when the helper has ended
    // Every job submitted before this bf_now() is finished. It moves on while the helper is idle
    // too, so it stands still only when the helper or the device does.
    _Atomic uint64_t caught_up;
    BfError farewell; // why the helper ended itself
} BfBoard;
