// What a host process and its helper say to each other.
//
// Questions and answers go over a socket pair, one at a time, and never from the audio thread.
// Audio goes through shared memory that has no name: a ring for each stage, and one board for the
// futexes that both sides sleep on.
#pragma once

#include "dsp/base/program.h"
#include "dsp/base/status.h"
#include "dsp/device/pick.h"
#include "dsp/plan/executor.h"
#include "dsp/plan/plan.h"
#include "dsp/plan/runs.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_HELPER_NAME "binfold-opencl"

// The helper's only argument. A host can outlive an upgrade, so raise the last number with any
// change to this file or to protocol.c.
#define BF_PROTOCOL "--serve=" BF_VERSION "/4"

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

// --- The two ways between a host and its helper: messages that carry descriptors, and shared
// memory.

#define BF_MAX_ENCLOSED 2U

typedef struct {
    int descriptors[BF_MAX_ENCLOSED];
    size_t count;
} BfEnclosed;

// Both are false when the other side has gone, and neither raises SIGPIPE. `enclosed` may be null.
bool bf_channel_send(int socket, const void* message, size_t size, const BfEnclosed* enclosed);
bool bf_channel_receive(int socket, void* message, size_t size, BfEnclosed* enclosed);

typedef struct {
    void* data; // null when there is none
    size_t size;
} BfShared;

// Zeros that are paged in and cannot shrink. They have no name in any file system, and so go with
// the last process that maps them. The caller sends `descriptor` and closes it.
BfStatus bf_shared_new(size_t size, BfShared* shared, int* descriptor, BfError* error);

// Maps all that the other side made.
BfStatus bf_shared_map(int descriptor, BfShared* shared, BfError* error);

// Accepts a zeroed `shared`.
void bf_shared_unmap(BfShared* shared);

// --- A stage's jobs in shared memory, which the engine uses as its own slots. Each side works out
// its own pointers, so that nothing a broken helper writes there can steer the host out of bounds.

typedef struct {
    _Atomic uint64_t submitted; // jobs, by the host
    _Atomic uint64_t finished;  // jobs, by the helper
    _Atomic uint32_t closed;    // the host has let go
    _Atomic uint32_t dropped;   // a bit for each set that the helper is to drop
} BfRingCounts;

typedef struct {
    uint64_t submitted; // bf_now()
    uint64_t finished;
} BfJobTimes;

typedef struct {
    BfRingCounts* counts;
    BfJobTimes* times; // for each slot
    BfSlots slots;
} BfRing;

size_t bf_ring_size(const BfOrder* order);
BfRing bf_ring_at(void* memory, const BfOrder* order);

// For the helper: the input is what a take-over depends on, so a driver must not be able to spoil
// it.
void bf_ring_protect_input(const BfRing* ring);

static inline BfJobTimes* bf_ring_times(const BfRing* ring, uint64_t job)
{
    return ring->times + job % ring->slots.output_slots;
}

// --- A feed on its way to the helper, through a stream socket of its own: the paths, the pieces,
// where each filter's pieces begin, and then the pieces' taps. Neither side holds more than a few
// of those.

// Sends all of `size` bytes, or returns false.
typedef bool BfSendFunction(void* context, const void* bytes, size_t size);

// Completes `order` with the feed's counts.
void bf_upload_describe(const BfFeed* feed, BfOrder* order);

// If it cannot go on it stops, and the helper's answer says that the filter did not come.
void bf_upload_send(BfFeed* feed, BfSendFunction* send, void* context);

typedef struct {
    BfFeed feed;
    int socket;
} BfUpload;

// Receives all but the taps. Call bf_upload_close() even if it fails; that leaves the socket open.
BfStatus bf_upload_open(BfUpload* upload, int socket, const BfOrder* order, BfError* error);
void bf_upload_close(BfUpload* upload);
