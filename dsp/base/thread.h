// Threads inside someone else's process.
#pragma once

#include <pthread.h>
#include <stdint.h>

// As pthread_create(), with every signal blocked: the host's handlers run on the host's threads.
int bf_thread_start(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                    void* argument);

// How many cores this process may use, up to BF_MAX_THREADS.
uint32_t bf_core_count(void);

// A mutex that a real-time thread shares with an ordinary one, which gets its priority meanwhile.
void bf_mutex_init_inheriting(pthread_mutex_t* mutex);
