// Where the inputs stand.
#include "dsp/base/speakers.h"
#include "dsp/load/directions/directions.h"
#include "dsp/spatial/harmonics.h"

#include <stdio.h>
#include <string.h>

#define MOST_USUAL 12U // speakers

static BfStatus guess_rig(BfLoader* loader, uint32_t inputs, BfRig* rig)
{
    const BfLoadRequest* request = loader->request;
    const uint32_t used = request->outputs && inputs > MOST_USUAL ? MOST_USUAL : inputs;
    if (!(bf_mask_fits(request->speakers, request->inputs) &&
          bf_rig_of_mask(request->speakers, rig)) &&
        !bf_rig_of_mask(bf_usual_mask(used), rig)) {
        return BF_REFUSE(loader, BF_REMEDY_SPEAKERS, "nothing says where %u inputs stand", inputs);
    }
    char list[BF_MAX_SPEAKERS * 8] = "";
    for (const BinfoldSpeaker* stand = rig->stands; stand < rig->stands + rig->count; ++stand) {
        const size_t length = strlen(list);
        if (stand->is_lfe) {
            snprintf(list + length, sizeof list - length, ",lfe");
        } else if (stand->elevation != 0) {
            snprintf(list + length, sizeof list - length, ",%g:%g", stand->azimuth,
                     stand->elevation);
        } else {
            snprintf(list + length, sizeof list - length, ",%g", stand->azimuth);
        }
    }
    bf_advise(loader, false, BF_REMEDY_SPEAKERS, "the inputs stand at %s", list + 1);
    return BF_OK;
}

BfStatus bf_settle_rig(BfLoader* loader, BfRig* rig)
{
    const BfLoadRequest* request = loader->request;
    const uint32_t inputs = request->inputs;
    if (!request->rig) {
        return guess_rig(loader, inputs ? inputs : 2, rig);
    }
    const BfStatus status = bf_rig_parse(request->rig, rig, loader->error);
    if (status != BF_OK) {
        return status;
    }
    if (!rig->count) {
        rig->count = inputs ? inputs : 4;
    }
    if (rig->is_ambisonic && !bf_is_whole_order(rig->count)) {
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                       "ambisonics has 4, 9, 16, 25 or 36 channels, and there are %u inputs",
                       inputs);
    }
    if (inputs && (request->outputs ? rig->count > inputs : rig->count != inputs)) {
        return BF_FAIL(loader->error, BF_BAD_ARGUMENT, "'%.100s' is %u channel%s, and there %s %u",
                       request->rig, rig->count, bf_plural(rig->count), inputs == 1 ? "is" : "are",
                       inputs);
    }
    return BF_OK;
}
