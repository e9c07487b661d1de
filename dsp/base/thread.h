// Threads inside someone else's process.
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

// As pthread_create(), with every signal blocked: the host's handlers run on the host's threads.
int bf_thread_start(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                    void* argument);

// How many cores this process may use, up to BF_MAX_THREADS.
uint32_t bf_core_count(void);

// A mutex that a real-time thread shares with an ordinary one, which gets its priority meanwhile.
void bf_mutex_init_inheriting(pthread_mutex_t* mutex);

// Items `first` up to `end`, on the thread numbered `thread`.
typedef void BfRangeWork(void* context, uint32_t thread, size_t first, size_t end);

// Does `count` items, `grain` at a time, on at most `threads` threads. The caller's is number 0,
// and does all if no other can be started. The others end with the call, and have the caller's
// floating-point mode. Starting one costs about 0.1 ms, so a grain should take far longer.
void bf_parallel_for(uint32_t threads, size_t count, size_t grain, BfRangeWork* work,
                     void* context);
