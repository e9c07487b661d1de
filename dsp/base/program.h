// Finds, spawns and reaps the programs that ship with binfold, inside a host whose signals and
// descriptors are not ours to change.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <sys/types.h>

#define BF_PROGRAM_SOCKET 3         // its descriptor in the program
#define BF_EXIT_WRONG_PROTOCOL 64   // the program's status if its argument is not its own version's
#define BF_EXIT_MISSING_LIBRARY 127 // the dynamic linker's

typedef struct {
    const char* name;
    const char* title; // for messages: "the OpenCL helper"
    char* argument;
    char* const* environment;
    int socket_type;
    int input; // a descriptor for its standard input, or -1
} BfProgram;

// Set before any is spawned, it keeps them and their drivers off the host's standard error.
extern bool bf_programs_are_quiet;

// The program gets the other end of `socket`, its input, the host's standard error, and nothing
// else.
BfStatus bf_program_spawn(const BfProgram* program, pid_t* process, int* socket, BfError* error);

// Kills it unless it has ended already, and reaps it. `ending` is as from waitpid(). False if that
// is not known.
bool bf_program_end(pid_t process, int* ending);
