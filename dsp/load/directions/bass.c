// Many sets were measured with a small loudspeaker, and have no bass to give to an LFE.
#include "dsp/filter/spectrum.h"
#include "dsp/load/directions/directions.h"

#include <math.h>
#include <string.h>

#define LFE_HZ 50.0
#define MIDDLE_HZ 700.0 // below the ear's own resonance
#define MIDDLE_OCTAVES 1.0
#define LACKING_DB 10.0

static bool has_lfe(const BfRig* rig)
{
    bool has = false;
    for (uint32_t s = 0; s < rig->count; ++s) {
        has |= rig->stands[s].is_lfe;
    }
    return has;
}

// One tap, as loud as the ear's midrange and as late as its peak. Null taps if the ear has bass.
static BfStatus way_round(BfLoader* loader, const BfMeasured* set, BfEarFilter* ear)
{
    float* taps = bf_loader_take(loader, set->frames, sizeof *taps);
    if (!taps) {
        return loader->refusal;
    }
    BfFir fir = {memcpy(taps, ear->taps, set->frames * sizeof *taps), set->frames};
    float middle = 0;
    BF_TRY(bf_filter_spectrum_db(&fir, set->rate, MIDDLE_OCTAVES, &(double){MIDDLE_HZ}, 1, &middle,
                                 loader->error));
    const bool lacks_bass = bf_filter_gain_db(&fir, set->rate, LFE_HZ) < middle - LACKING_DB;
    const uint32_t peak = bf_response_peak(BF_BORROW(set->rate, &fir, 1)).frame;
    memset(taps, 0, set->frames * sizeof *taps);
    taps[peak] = powf(10, middle / 20);
    *ear = (BfEarFilter){lacks_bass ? taps : NULL, ear->delay, fabsf(ear->gain)};
    return BF_OK;
}

BfStatus bf_lead_bass_round(BfLoader* loader, BfMeasured* set, BfScene* scene)
{
    if (!has_lfe(&scene->rig) || set->is_by_speaker || loader->request->joins_plainly) {
        return BF_OK;
    }
    const BfVector front = bf_direction(0, 0);
    const BfPose pose = bf_pose_of((BfHead){0});
    const uint32_t centre = bf_scene_bearing(scene, bf_scene_emitter(scene, front), front, &pose);
    BfEarFilter way = set->filters[2 * (size_t)centre];
    BF_TRY(way_round(loader, set, &way));
    if (!way.taps) {
        return BF_OK;
    }
    const size_t count = 2 * (size_t)set->count;
    BfEarFilter* filters = bf_loader_take(loader, count + 2, sizeof *filters);
    if (!filters) {
        return loader->refusal;
    }
    set->filters = memcpy(filters, set->filters, count * sizeof *filters);
    filters[count] = filters[count + 1] = way;
    scene->bearings[set->count++] = (BfBearing){.heard = front};
    scene->has_way_round = true;
    bf_note(loader, "the set has no bass, so the LFE goes round it to both ears");
    return BF_OK;
}
