// Sound files that hold directions: SSR's circles, and the filters of ambisonic harmonics.
#include "dsp/base/limits.h"
#include "dsp/filter/levels.h"
#include "dsp/load/directions/directions.h"
#include "dsp/spatial/harmonics.h"

#include <math.h>
#include <string.h>

static bool is_circle(const BfLoader* loader, const BfSound* sounds)
{
    const BfLayoutKind kind = loader->request->layout.kind;
    return kind == BF_LAYOUT_CIRCLE ||
           (kind == BF_LAYOUT_AUTO && sounds->channels > BF_MAX_CHANNELS);
}

bool bf_has_directions(const BfLoader* loader, const BfSound* sounds)
{
    const char* text = loader->request->rig;
    BfRig rig;
    return sounds->file.path &&
           (is_circle(loader, sounds) ||
            (text && bf_rig_parse(text, &rig, NULL) == BF_OK && rig.is_ambisonic));
}

// SSR has circles of both kinds, which are mirror images, and a file does not say which it is. But
// in its first half, either the source is on the left, or the head is turned left and so has the
// source on its right.
static bool is_head_turned(const BfSound* sound)
{
    const size_t steps = sound->channels / 2;
    double leftness = 0;
    for (size_t s = 0; s < steps; ++s) {
        const double left = bf_filter_energy(&(BfFir){sound->taps[2 * s], (uint32_t)sound->frames});
        const double right =
            bf_filter_energy(&(BfFir){sound->taps[2 * s + 1], (uint32_t)sound->frames});
        leftness += (left - right) * sin(2 * M_PI * (double)s / (double)steps);
    }
    return leftness < 0;
}

static BfStatus check_circles(BfLoader* loader, const BfSound* sounds, size_t count,
                              const BfRig* rig)
{
    if (sounds->channels % 2) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "a circle has a left and a right channel for each step, and this has %u",
                       sounds->channels);
    }
    if (count > 1 && (rig->is_ambisonic || count != rig->count)) {
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                       "give one circle, or one for each speaker, and not %zu", count);
    }
    for (const BfSound* sound = sounds; sound < sounds + count; ++sound) {
        if (sound->channels != sounds->channels || sound->frames != sounds->frames ||
            sound->rate != sounds->rate) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "the circle in %s differs in its steps, length or rate",
                           sound->file.path);
        }
    }
    return BF_OK;
}

// Several are a room's: each has one loudspeaker in its place, while the head goes round.
static BfStatus place_circles(BfLoader* loader, const BfSound* sounds, BfMeasured* set,
                              const BfRig* rig, BfResponse** response)
{
    const uint32_t steps = sounds->channels / 2;
    set->count = steps * set->emitters;
    set->is_by_speaker = set->emitters > 1;
    if (!bf_measured_allocate(loader, set)) {
        return loader->refusal;
    }
    const bool turns_head = set->is_by_speaker || is_head_turned(sounds);
    bf_note(loader, "read as a circle of %u steps, in which the %s goes round to the left", steps,
            turns_head ? "head" : "source");
    for (size_t b = 0; b < set->count; ++b) {
        const size_t step = b / set->emitters;
        const double angle = 360.0 * (double)step / steps;
        const BinfoldSpeaker stand = set->is_by_speaker
                                         ? rig->stands[b % set->emitters]
                                         : (BinfoldSpeaker){.azimuth = turns_head ? 0 : angle};
        const BfPose pose = bf_pose_of((BfHead){.yaw = turns_head ? angle : 0});
        const BfVector stood = bf_direction(stand.azimuth, stand.elevation);
        set->bearings[b] = (BfBearing){bf_seen_from(&pose, stood), stood, pose.front, 1};
        for (size_t ear = 0; ear < 2; ++ear) {
            set->filters[2 * b + ear] =
                (BfEarFilter){sounds[b % set->emitters].taps[2 * step + ear], 0, 1};
        }
    }
    return bf_place_set(loader, set, rig, response);
}

// How the channels of the files, side by side, hold the harmonics.
typedef struct {
    uint32_t harmonics;
    uint32_t ears;  // with 1, they are for a head whose two sides are alike
    bool is_by_ear; // each of two files has one ear's
} Packing;

// Browsers decode few channels at a time, so their programs cut a set into files of 8 or of 2.
// Omnitone fills up its last stereo file.
static Packing packing_of(const BfSound* sounds, size_t count)
{
    uint32_t channels = 0;
    bool are_alike = count > 1;
    for (const BfSound* sound = sounds; sound < sounds + count; ++sound) {
        channels += sound->channels;
        are_alike &= sound->channels == sounds->channels;
    }
    if (channels % 2 == 0 && bf_is_whole_order(channels / 2)) {
        return (Packing){channels / 2, 2, are_alike && count == 2};
    }
    const bool is_filled_up = are_alike && sounds->channels == 2 && bf_is_whole_order(channels - 1);
    return (Packing){channels - is_filled_up, 1, false};
}

// One of the channels side by side, with the set's length. Null for want of memory.
static const float* channel_at(BfLoader* loader, const BfSound* sound, size_t channel,
                               const BfMeasured* set)
{
    for (; channel >= sound->channels; ++sound) {
        channel -= sound->channels;
    }
    if (sound->frames == set->frames) {
        return sound->taps[channel];
    }
    float* taps = bf_loader_take(loader, set->frames, sizeof *taps);
    return taps ? memcpy(taps, sound->taps[channel], sound->frames * sizeof *taps) : NULL;
}

static BfStatus place_harmonics(BfLoader* loader, const BfSound* sounds, size_t count,
                                BfMeasured* set, const BfRig* rig, BfResponse** response)
{
    const Packing packing = packing_of(sounds, count);
    const uint32_t harmonics = packing.harmonics;
    if (!bf_is_whole_order(harmonics) || (harmonics == 1 && rig->count > 1)) {
        return BF_REFUSE(loader, BF_REMEDY_SPEAKERS,
                         "ambisonics needs a set of directions, or files with a channel or a pair "
                         "for each of 4, 9, 16, 25 or 36 harmonics");
    }
    for (const BfSound* sound = sounds; sound < sounds + count; ++sound) {
        if (sound->rate != sounds->rate) {
            return BF_FAIL(loader->error, BF_BAD_FILE, "the harmonics in %s are at another rate",
                           sound->file.path);
        }
        set->frames = sound->frames > set->frames ? (uint32_t)sound->frames : set->frames;
    }
    BfRig heard = *rig;
    set->count = heard.count = harmonics < rig->count ? harmonics : rig->count;
    if (!bf_measured_allocate(loader, set)) {
        return loader->refusal;
    }
    bf_note(loader, "read as %s for each harmonic of order %u",
            packing.is_by_ear   ? "the left ear's file and the right ear's, with a channel"
            : packing.ears == 2 ? "a pair of ears"
                                : "the left ear's filter",
            bf_order_of(harmonics - 1));
    if (harmonics < rig->count) {
        bf_warn(loader, "the filter has no more orders, so the inputs past %u are not heard",
                harmonics);
    }
    for (uint32_t f = 0; f < 2 * set->count; ++f) {
        const uint32_t h = f / 2;
        const uint32_t ear = f % 2;
        const uint32_t channel = packing.is_by_ear   ? ear * harmonics + h
                                 : packing.ears == 2 ? f
                                                     : h;
        const float sign = packing.ears == 1 && ear && bf_is_sideways(h) ? -1 : 1;
        set->filters[f] = (BfEarFilter){channel_at(loader, sounds, channel, set), 0, sign};
        if (!set->filters[f].taps) {
            return loader->refusal;
        }
    }
    return bf_place_harmonics(loader, set, &heard, response);
}

BfStatus bf_place_sounds(BfLoader* loader, const BfSound* sounds, size_t count,
                         BfResponse** response)
{
    BfRig rig;
    BfMeasured set = {sounds->rate ? sounds->rate : bf_loader_meet_rate(loader),
                      (uint32_t)sounds->frames, .emitters = (uint32_t)count};
    BfStatus status = bf_settle_rig(loader, &rig);
    if (status == BF_OK && !is_circle(loader, sounds)) {
        return place_harmonics(loader, sounds, count, &set, &rig, response);
    }
    loader->loaded->layout.kind = BF_LAYOUT_CIRCLE;
    status = status != BF_OK ? status : check_circles(loader, sounds, count, &rig);
    return status != BF_OK ? status : place_circles(loader, sounds, &set, &rig, response);
}
