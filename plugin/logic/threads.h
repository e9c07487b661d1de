// The few ordinary threads on which all instances in a process load and build their filters.
#pragma once

#include "dsp/base/realtime.h"

#include <stdatomic.h>
#include <stdbool.h>

// Enough that one slow file or driver does not hold up the other instances.
#define BF_LOADING_THREADS 4U

// Starts as all zeros, but for the first two.
typedef struct BfThreadsClient BfThreadsClient;
struct BfThreadsClient {
    void (*serve)(void* context); // never on two threads at once
    void* context;

    atomic_bool has_called;
    bool is_being_served;
    BfThreadsClient* next;
};

// The threads start with the first clients. False if there is none and none can be started.
bool bf_threads_join(BfThreadsClient* client);

// Waits until the client is not being served. The threads end with the last client.
void bf_threads_leave(BfThreadsClient* client);

// From any thread: `serve` will begin at least once after this.
BF_REALTIME void bf_threads_call(BfThreadsClient* client);
