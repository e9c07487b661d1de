// A stereo filter among more speakers than two, or among ambisonics.
#include "dsp/load/directions/directions.h"

#include <math.h>

static bool is_stereo(const BfResponse* response)
{
    uint32_t last = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        last = response->paths[p].input > last ? response->paths[p].input : last;
    }
    return last == 1 && response->outputs == 2;
}

// As in the dry sound: a front speaker in full, and the others 3 dB down.
static float share_of(BfDownmix downmix, uint32_t input, uint32_t side)
{
    const bool is_front = input < 2 && !(downmix.sides[!side] >> input & 1);
    return !(downmix.sides[side] >> input & 1) ? 0 : is_front ? 1 : (float)M_SQRT1_2;
}

// Adds the path from `input` to `ear` by way of both sides, if there is one.
static BfStatus add_path(BfLoader* loader, const BfResponse* stereo, BfPath path,
                         BfResponse* folded)
{
    const uint32_t length = bf_response_length(stereo);
    float* taps = NULL;
    for (const BfPath* from = stereo->paths; from < stereo->paths + stereo->path_count; ++from) {
        const float share = share_of(folded->downmix, path.input, from->input);
        if (from->output != path.output || share == 0) {
            continue;
        }
        if (!taps) {
            BF_TRY(bf_loader_reserve(loader, length * sizeof *taps));
            BF_TRY(bf_response_add_fir(folded, length, loader->error));
            BF_TRY(bf_response_add_path(folded, path, loader->error));
            taps = folded->firs[path.fir].taps;
        }
        const BfFir fir = stereo->firs[from->fir];
        for (uint32_t t = 0; t < fir.length; ++t) {
            taps[t] += share * fir.taps[t];
        }
    }
    return BF_OK;
}

BfStatus bf_fold_speakers(BfLoader* loader, const BfRig* rig, BfResponse** response)
{
    const BfResponse* stereo = *response;
    if (!stereo || rig->count <= 2 || !is_stereo(stereo)) {
        return BF_OK;
    }
    BfResponse* folded = NULL;
    BF_TRY(bf_response_new(stereo->rate, stereo->inputs, 2, &folded, loader->error));
    folded->latency = stereo->latency;
    folded->downmix = loader->loaded->downmix = bf_rig_downmix(rig);
    BfStatus status = BF_OK;
    for (uint32_t p = 0; p < 2 * rig->count && status == BF_OK; ++p) {
        status = add_path(loader, stereo, (BfPath){p / 2, p % 2, folded->fir_count}, folded);
    }
    bf_response_free(*response);
    *response = folded;
    return status;
}
