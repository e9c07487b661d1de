// Filters for a listener: sets of directions and ambisonic harmonics, from what a file has to a
// response and its scene. They do not go through a matrix, which keeps only what a path uses.
#pragma once

#include "dsp/load/series.h"
#include "dsp/load/sound.h"
#include "dsp/spatial/scene.h"

typedef struct {
    const float* taps;
    double delay; // frames, which are not in the taps
    float gain;
} BfEarFilter;

// In the loader's memory, and finite.
typedef struct {
    uint32_t rate;
    uint32_t frames;
    uint32_t count;
    uint32_t emitters;  // as in BfScene
    bool is_by_speaker; // each speaker has the emitter of its number
    BfBearing* bearings;
    BfEarFilter* filters; // the left and the right ear's for each
} BfMeasured;

// Takes the two arrays for `count`. On false, return `loader->refusal`.
bool bf_measured_allocate(BfLoader* loader, BfMeasured* set);

// Finds out whether the sources of the file at `path` are louder in the far ear. Then the ears
// change places if the file lists the right one first, and otherwise it gets a warning.
void bf_settle_ears(BfLoader* loader, const char* path, bool lists_right_first, BfMeasured* set);

// What the request's inputs are: as it says, or by their mask, or by their number.
BfStatus bf_settle_rig(BfLoader* loader, BfRig* rig);

// In these three, `*response` is the caller's even after a failure. The load's first scene is kept
// in its report.
BfStatus bf_place_set(BfLoader* loader, const BfMeasured* measured, const BfRig* rig,
                      BfResponse** response);

// The pairs of `set` are the filters of the rig's harmonics, and have no bearings.
BfStatus bf_place_harmonics(BfLoader* loader, const BfMeasured* set, const BfRig* rig,
                            BfResponse** response);

// Gives the set and its scene one more pair for the rig's LFE, if the set would lose its sound.
BfStatus bf_lead_bass_round(BfLoader* loader, BfMeasured* set, BfScene* scene);

// For sounds that bf_has_directions() accepts.
BfStatus bf_place_sounds(BfLoader* loader, const BfSound* sounds, size_t count,
                         BfResponse** response);

// Whether the sounds are circles, or the request makes them ambisonic harmonics.
bool bf_has_directions(const BfLoader* loader, const BfSound* sounds);

// Puts a downmix of the rig before a stereo filter. Leaves any other as it is, and accepts a null
// one. `*response` is the caller's even after a failure.
BfStatus bf_fold_speakers(BfLoader* loader, const BfRig* rig, BfResponse** response);

// For a load that has read its filters: refuses a request whose speakers or head are of no use.
// Between fixed channels it folds them into a stereo filter, and warns of one that is not heard.
BfStatus bf_check_scene(BfLoader* loader);
