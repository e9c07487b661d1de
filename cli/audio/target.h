// An output file that appears whole or not at all. It is written beside its place and then renamed,
// so an error, a full disk, a signal or a power cut leaves an earlier file or the new one whole.
// "-", a pipe or a device is written as it is. A thread may have one target open.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define CLI_MOST_LINKS 40 // in one path, as for the kernel

typedef struct CliDraft CliDraft;

typedef struct {
    FILE* stream;
    const char* name; // for messages
    bool is_seekable; // a file of our own, from its first byte
    char* path;       // what it will replace, or null if it is written as it is, and cannot be read
    CliDraft* draft;  // null while the file has no name
    char* buffer;
    uint64_t reserved; // bytes
} CliTarget;

// True for "-", and for another name of the file that standard output is.
bool cli_is_standard_output(const char* path);

// True if `path` would be written as it is.
bool cli_is_stream(const char* path);

// The new file gets an earlier one's mode, owner, group and extended attributes. `path` must
// outlive the target.
BfStatus cli_target_open(CliTarget* target, const char* path, BfError* error);

// A hint that at least `bytes` will be written.
void cli_target_reserve(CliTarget* target, uint64_t bytes);

// Closes the target and puts it in place.
BfStatus cli_target_commit(CliTarget* target, BfError* error);

// Closes it and leaves nothing. Accepts a zeroed, failed or committed target.
void cli_target_discard(CliTarget* target);

// What the encoders write through, so that writes are buffered and every failure is seen.
typedef struct {
    CliTarget target;
    int64_t position; // in bytes
    int64_t size;
    int failure; // the first errno; libsndfile loses some
} CliSink;

// After a failure these only count.
void cli_sink_write(CliSink* sink, const void* bytes, size_t count);
void cli_sink_seek(CliSink* sink, int64_t position);

// Notes errno as a failure.
void cli_sink_fail(CliSink* sink);

// `cause` is an encoder's failure, or null. The system's comes first.
BfStatus cli_sink_check(const CliSink* sink, const char* cause, BfError* error);
