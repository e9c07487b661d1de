// A stream that never waits for its reader. What the descriptor will not take now is kept for
// later, up to a limit past which it is dropped.
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

// It must not move while it is open. Any thread may write to `stream`.
typedef struct {
    FILE* stream;
    int descriptor;
    pthread_mutex_t lock; // for the two below
    char* unsent;
    size_t length;
} CliJackOutlet;

// `descriptor` stays the caller's, and its mode is left alone. False when out of memory.
bool cli_jack_outlet_open(CliJackOutlet* outlet, int descriptor);

// Drops what is unsent. Accepts one that is all zeros.
void cli_jack_outlet_close(CliJackOutlet* outlet);

// Sends what can be sent, and returns how many bytes are left.
size_t cli_jack_outlet_send(CliJackOutlet* outlet);

// Sends what can be sent, and returns what to poll for the rest.
struct pollfd cli_jack_outlet_poll(CliJackOutlet* outlet);
