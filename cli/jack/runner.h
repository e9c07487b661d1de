// A thread for what may take long, so that the main thread never does.
#pragma once

#include "cli/jack/parse.h"

#include <pthread.h>

typedef struct CliJackSession CliJackSession;
typedef struct CliJackPeer CliJackPeer;

// An order that is carried out on a runner.
typedef struct CliJackTask CliJackTask;
struct CliJackTask {
    CliJackOrder order; // its strings are the task's own, and so is `folder`
    char* folder;       // of relative paths; null for this process's
    CliJackPeer* asker; // null for a signal
    BfStatus status;
    BfError error;
    CliJackTurn turn; // that a load asked for, which is left to the main thread
    CliJackTask* next;
};

// Null when out of memory.
CliJackTask* cli_jack_task_new(const CliJackOrder* order, const char* folder, CliJackPeer* asker);
void cli_jack_task_free(CliJackTask* task);

// Start with zeros and the first four.
typedef struct {
    CliJackSession* session;
    // Called first, after each task, after a nudge, and ten times a second.
    void (*follow)(CliJackSession* session);
    BfStatus (*run)(CliJackSession* session, CliJackTask* task, BfError* error);
    int wake; // an eventfd, made readable when a task is done

    bool is_started;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_nudged;
    bool is_stopping;
    CliJackTask* first; // in order: those that are done, then `due` and the others
    CliJackTask* due;
    size_t count;
} CliJackRunner;

// The rest is for the main thread.
BfStatus cli_jack_runner_start(CliJackRunner* runner, BfError* error);

// Owns `task`. Fails if too many are waiting.
BfStatus cli_jack_runner_give(CliJackRunner* runner, CliJackTask* task, BfError* error);

// The oldest task that is done, which is then the caller's; or null.
CliJackTask* cli_jack_runner_take(CliJackRunner* runner);

void cli_jack_runner_nudge(CliJackRunner* runner);

// False if it is still at work after `patience` nanoseconds. Accepts one that has not started.
bool cli_jack_runner_stop(CliJackRunner* runner, uint64_t patience);
