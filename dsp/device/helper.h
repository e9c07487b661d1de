// One run of the helper process, as its host sees it. References keep this struct and the board,
// which outlast the process.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/device/protocol.h"
#include "dsp/filter/response.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    _Atomic uint32_t references;
    pid_t process;
    int socket;
    uint64_t started;        // bf_now(), which also tells one run from another
    uint32_t patience;       // milliseconds that it may be silent
    pthread_mutex_t asking;  // held from a question to its answer
    pthread_mutex_t ending;  // held while it is killed and reaped
    _Atomic uint32_t stages; // that have been given an id
    _Atomic uint64_t doubts; // the last bf_now() at which an engine gave up waiting for it

    // After bf_helper_open().
    BfShared shared;
    BfBoard* board;
    BfOpenclInfo info;
    BfFindings findings;
    _Atomic float tightest; // the least allowance that a stage has had since it was last distrusted
    _Atomic float least_trip; // to plan for, whatever was measured
    _Atomic uint32_t distrusts;

    _Atomic bool ended; // and then these two say why
    BfStatus status;
    BfError failure;
} BfHelper;

// The helper lives no longer than the calling thread. The caller has the one reference.
BfStatus bf_helper_start(BfHelper** helper, BfError* error);

BfHelper* bf_helper_retain(BfHelper* helper);

// The last release ends it. Accepts null.
void bf_helper_release(BfHelper* helper);

// Kills and reaps it, and wakes all who wait for it. With a null `cause`, the way it ended is the
// cause. Any thread; only the first call counts.
void bf_helper_end(BfHelper* helper, const char* cause);

// These three end a helper that does not answer in time. Taps may take any time while they move.
BfStatus bf_helper_list(BfHelper* helper, BfOpenclList* list, BfError* error);
BfStatus bf_helper_open(BfHelper* helper, const BfOpenclInfo* info, BfError* error);

// `question` is a BF_ASK_STAGE, which is like BF_NO_SET and has a descriptor for `ring`; or a
// BF_ASK_SET, which has -1.
BfStatus bf_helper_load(BfHelper* helper, BfQuestion question, int ring, const BfResponse* response,
                        BfError* error);

// The costs to plan with. Each time that it is distrusted, its tightest stage gets more
// slack, and its multiply is taken to be a quarter slower.
BfDeviceCosts bf_helper_costs(const BfHelper* helper);
void bf_helper_distrust(BfHelper* helper);

// Returns once an open helper has ended, and ends it if it or its device hangs.
void bf_helper_watch(BfHelper* helper);

// Tells it that a ring has changed.
BF_REALTIME void bf_helper_ring(BfHelper* helper);
