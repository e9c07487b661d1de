// The inside of a BinfoldFilter.
#pragma once

#include "dsp/load/load.h"
#include "dsp/shape/shaping.h"
#include "dsp/spatial/track.h"

#include <pthread.h>
#include <stdatomic.h>

// What one reading gave. A filter that was shaped from it shares it.
typedef struct {
    BfLoaded* loaded;
    BinfoldStep* steps; // null if it was made from taps
    size_t step_count;
    BfTrack track; // with no waypoints if there is none
    BinfoldWording wording;
    bool counts_all_inputs; // for Match
} BfReading;

struct BinfoldFilter {
    BinfoldFilterInfo info;
    const BfResponse* response;
    BfReading reading;
    bool is_shaped;
    BfShaped shaped;
    BinfoldValues values; // that it was shaped with, and with numbers for the gains

    _Atomic uint32_t references;
    BinfoldFilter* parent; // that it was shaped from, which owns `reading`; or null
    BfResponse* own;       // the response, unless that is the parent's or the reading's
    BinfoldNote* notes;    // the reading's, and then the warning below; or null
    BfError loudness;      // the text of that warning
    pthread_mutex_t cache_lock;
    // Under that lock, for the filters that are shaped from this one.
    BfShapingCache* cache;
    BinfoldKept kept[2];
    bool is_measured[2]; // so `kept` is known to suit the file
};

// Owns `response`. Null when out of memory.
BinfoldFilter* bf_filter_of(BfResponse* response);

// Whether it has the warning that it is very loud, which is then its last note.
static inline bool bf_filter_is_loud(const BinfoldFilter* filter)
{
    return filter->notes;
}

// One allocation with the names in it, to be released with free(). Null when out of memory.
BinfoldStep* bf_copy_steps(const BinfoldStep* steps, size_t count);

// With one reference and no taps. Null when out of memory.
BinfoldFilter* bf_filter_new(void);

// Fills `info`, once the filter has its taps.
void bf_filter_describe(BinfoldFilter* filter);
