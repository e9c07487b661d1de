#include "dsp/player/turner.h"

#include "dsp/spatial/rotator.h"

#include <stdlib.h>
#include <string.h>

struct BfTurner {
    const BfScene* scene;
    const BfTrack* track;
    BfEngine* engine;
    BfRotator* rotator; // null if the response is routed
    uint64_t frames;
    BfResponse playing; // with the response's filters, and `paths`
    BfPath paths[2 * BF_MAX_SPEAKERS];
};

BfTurner* bf_turner_new(const BfResponse* response, const BfScene* scene, const BfTrack* track,
                        BfEngine* engine)
{
    BfTurner* turner = malloc(sizeof *turner);
    if (!turner) {
        return NULL;
    }
    *turner = (BfTurner){scene, track, engine, .playing = *response};
    if (response->is_routed) {
        turner->playing.paths =
            memcpy(turner->paths, response->paths, response->path_count * sizeof *response->paths);
    } else if (!(turner->rotator = bf_rotator_new(response->harmonics, response->rate))) {
        free(turner);
        return NULL;
    }
    return turner;
}

void bf_turner_free(BfTurner* turner)
{
    if (turner) {
        free(turner->rotator);
    }
    free(turner);
}

BfStatus bf_turner_run(BfTurner* turner, float* const* inputs, size_t frames, BfError* error)
{
    const uint32_t rate = turner->playing.rate;
    const BfHead head = bf_track_at(turner->track, (double)turner->frames / rate);
    turner->frames += frames;
    if (turner->rotator) {
        bf_rotator_aim(turner->rotator, head);
        bf_rotator_run(turner->rotator, (const float* const*)inputs, inputs, frames);
        return BF_OK;
    }
    BfPath paths[2 * BF_MAX_SPEAKERS];
    BfResponse turned = turner->playing;
    turned.paths = paths;
    const size_t bytes = bf_scene_paths(turner->scene, head, paths) * sizeof *paths;
    if (memcmp(paths, turner->paths, bytes) == 0) {
        return BF_OK;
    }
    const BfStatus status =
        bf_engine_switch(turner->engine, &turner->playing, &turned, bf_turn_frames(rate), error);
    memcpy(turner->paths, paths, bytes);
    return status;
}
