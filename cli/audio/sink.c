#include "cli/audio/sink.h"

#include <errno.h>
#include <string.h>

void cli_sink_fail(CliSink* sink)
{
    sink->failure = sink->failure ? sink->failure : errno ? errno : EIO;
}

void cli_sink_write(CliSink* sink, const void* bytes, size_t count)
{
    if (!sink->failure && fwrite(bytes, 1, count, sink->target.stream) != count) {
        cli_sink_fail(sink);
    }
    sink->position += (int64_t)count;
    sink->size = sink->position > sink->size ? sink->position : sink->size;
}

void cli_sink_seek(CliSink* sink, int64_t position)
{
    if (position != sink->position && fseeko(sink->target.stream, position, SEEK_SET)) {
        cli_sink_fail(sink);
    }
    sink->position = position;
}

BfStatus cli_sink_check(const CliSink* sink, BfError* error)
{
    if (sink->failure) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", sink->target.name,
                       strerror(sink->failure));
    }
    return BF_OK;
}
