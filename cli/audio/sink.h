// What the encoders write through, so that writes are buffered and every failure is seen.
#pragma once

#include "cli/audio/target.h"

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

BfStatus cli_sink_check(const CliSink* sink, BfError* error);
