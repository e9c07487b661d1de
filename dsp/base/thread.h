// Starting a thread inside someone else's process.
#pragma once

#include <pthread.h>

// As pthread_create(), with every signal blocked: the host's handlers run on the host's threads.
int bf_thread_start(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                    void* argument);
