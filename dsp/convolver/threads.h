// The few ordinary threads on which all convolvers in a process load and build their filters.
#pragma once

#include "dsp/base/realtime.h"

#include <stdatomic.h>
#include <stdbool.h>

// Enough that one slow file or driver does not hold up the others.
#define BF_LOADING_THREADS 4U

// Starts as all zeros, but for the first three.
typedef struct BfThreadsClient BfThreadsClient;
struct BfThreadsClient {
    void (*serve)(void* context); // never on two threads at once
    void (*destroy)(void* context);
    void* context;

    atomic_bool has_called;
    bool is_being_served;
    bool is_leaving;
    bool has_left; // and nobody waits to destroy it
    BfThreadsClient* next;
};

// The threads start with the first clients. False if there is none and none can be started.
bool bf_threads_join(BfThreadsClient* client);

// Destroys the client. If it is being served and that does not end soon, the thread that serves it
// does so later. The threads end with the last client.
void bf_threads_leave(BfThreadsClient* client);

// From any thread: `serve` will begin at least once after this.
BF_REALTIME void bf_threads_call(BfThreadsClient* client);
