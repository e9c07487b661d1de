// Where the inputs stand, and whether the filter has a use for that.
#include "dsp/base/limits.h"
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
    BF_TRY(bf_rig_parse(request->rig, rig, loader->error));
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

// A config or a layout may be for fewer speakers than there are.
static void warn_of_unheard_speaker(BfLoader* loader)
{
    const BfResponse* response = loader->loaded->response;
    bool is_heard[BF_MAX_CHANNELS] = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        is_heard[response->paths[p].input] = true;
    }
    for (uint32_t i = 0; i < loader->request->inputs; ++i) {
        if (!is_heard[i]) {
            bf_advise(loader, true, BF_REMEDY_SPEAKERS,
                      "the filter does not suit %s, whose input %u is not heard",
                      loader->request->rig, i + 1);
            return;
        }
    }
}

// A plugin has its speakers whatever it plays, and a head that can turn may point any way.
BfStatus bf_check_scene(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    const BfHead head = request->head;
    const bool is_held =
        !request->head_turns && (head.yaw != 0 || head.pitch != 0 || head.roll != 0);
    if (!loader->loaded->scene && !request->outputs && (request->rig || is_held)) {
        return BF_REFUSE(
            loader, BF_REMEDY_CIRCLE,
            "speakers and a head are for a set of directions, and the filter has none");
    }
    if (loader->loaded->scene || !request->rig) {
        return BF_OK;
    }
    if (!request->joins_plainly) {
        BfRig rig;
        BF_TRY(bf_settle_rig(loader, &rig));
        BF_TRY(bf_fold_speakers(loader, &rig, &loader->loaded->response));
        BF_TRY(bf_fold_speakers(loader, &rig, &loader->loaded->second));
    }
    if (request->step_count) {
        warn_of_unheard_speaker(loader);
    }
    return BF_OK;
}
