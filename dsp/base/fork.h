// What lets a forked child go on, though it has none of its parent's other threads.
#pragma once

#include <stdint.h>

// Marks a variable that is about this process's threads, locks, helpers or engines. It must start
// as all zeros, which a child starts from again.
#define BF_PER_PROCESS __attribute__((section("bf_per_process")))

// How many forks lie between the first process and this one.
extern uint32_t bf_forks;

// From now on, a fork has these effects. Programs and plugins need none of it, since their children
// only run other programs.
void bf_follow_forks(void);

// A fork waits while any thread is between these. That is for work in other libraries, whose locks
// a child could never take. They do not nest.
void bf_hold_forks(void);
void bf_allow_forks(void);
