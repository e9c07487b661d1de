#include "dsp/load/track_file.h"

#include "dsp/base/memory.h"
#include "dsp/load/file.h"
#include "dsp/load/text/words.h"

#include <stdlib.h>

// A tracker's log may have the time of day or the date, and the head would then never move.
#define LATEST_START 3600 // seconds

static BfStatus add_waypoint(BfWords* words, BfTrack* track)
{
    BfWaypoint* waypoint = &track->waypoints[track->count++];
    waypoint->seconds = bf_words_number(words, "time");
    waypoint->head.yaw = bf_words_number(words, "yaw");
    waypoint->head.pitch = bf_words_number(words, "pitch");
    waypoint->head.roll = bf_words_number(words, "roll");
    if (!bf_words_at_end(words)) {
        bf_words_refuse(words, "there are more than four numbers");
    }
    if (track->count == 1 && waypoint->seconds > LATEST_START) {
        bf_words_refuse(words, "the track begins at %.0f s, but times count from the audio's start",
                        waypoint->seconds);
    }
    if (track->count > 1 && waypoint->seconds < waypoint[-1].seconds) {
        bf_words_refuse(words, "the time goes back, from %g to %g s", waypoint[-1].seconds,
                        waypoint->seconds);
    }
    return words->status;
}

static BfStatus parse(BfSpan text, BfTrack* track, BfError* error)
{
    BfLines lines = {.rest = text};
    BfSpan line;
    while (bf_lines_next(&lines, &line)) {
    }
    track->waypoints = calloc((size_t)lines.number + 1, sizeof *track->waypoints);
    if (!track->waypoints) {
        return BF_FAIL_MEMORY(error);
    }
    for (lines = (BfLines){.rest = text}; bf_lines_next(&lines, &line);) {
        BfWords words = {line, error, BF_OK};
        if (!bf_words_at_end(&words) && add_waypoint(&words, track) != BF_OK) {
            return BF_FAIL(error, BF_BAD_FILE, "line %u: %s; a line is SECONDS YAW PITCH ROLL",
                           lines.number, error->message);
        }
    }
    return track->count ? BF_OK
                        : BF_FAIL(error, BF_BAD_FILE, "there is no line of SECONDS YAW PITCH ROLL");
}

BfStatus bf_track_read(const char* path, BfTrack* track, BfError* error)
{
    *track = (BfTrack){0};
    BfLoader loader = {.error = error, .budget = bf_memory_budget()};
    BfFile file;
    BfStatus status = bf_file_open(path, &file, error);
    if (status == BF_OK) {
        BfSpan text;
        status = bf_text_read(&loader, &file, file.size, &text);
        status = status != BF_OK ? status : parse(text, track, error);
        bf_file_close(&file);
    }
    bf_loader_release(&loader, (BfLoaderMark){0});
    return bf_loader_blame(&loader, status, path);
}
