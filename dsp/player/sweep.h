// A recursive filter that can be retuned under sound without a click.
//
// A small change glides. A jump would make the filter ring at every frequency that it passes, and
// a change of kind has no path at all, so for these a second filter takes over: its input fades in
// while the first one's output fades out.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/player/cascade.h"
#include "dsp/player/glide.h"

#define BF_TUNING_VALUES 4U

typedef struct {
    unsigned kind;                   // 0 is off. Tunings of one kind have as many sections.
    double values[BF_TUNING_VALUES]; // on scales where more than 1 is a jump, such as octaves
} BfTuning;

// Writes at most BF_MAX_CUT_SECTIONS sections, and returns their number. A glide may take the
// values a little past those that were set.
typedef size_t (*BfTuner)(const BfTuning* tuning, uint32_t rate, BfSection* sections);

typedef struct BfSweep BfSweep;

// It starts off. Null when out of memory.
BfSweep* bf_sweep_new(BfTuner tuner, uint32_t rate, uint32_t channels, BfArena* arena);

BF_REALTIME void bf_sweep_set(BfSweep* sweep, const BfTuning* tuning);

// Forgets all past input, and takes the tuning that was set at once.
BF_REALTIME void bf_sweep_reset(BfSweep* sweep);

// As bf_cascade_expect().
BF_REALTIME void bf_sweep_expect(const BfSweep* sweep);

// In place.
BF_REALTIME void bf_sweep_run(BfSweep* sweep, float* const* planes, uint32_t frames);

BF_REALTIME bool bf_sweep_is_off(const BfSweep* sweep);

// True when silence in would give silence out.
BF_REALTIME bool bf_sweep_has_died(const BfSweep* sweep);
