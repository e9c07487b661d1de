#include "dsp/player/turner.h"

#include <string.h>

void bf_aim(BfAimed* aimed, const BfResponse* response, const BfScene* scene, const BfHead* head)
{
    aimed->response = *bf_as_played(response);
    if (aimed->response.is_routed && head) {
        aimed->response.path_count = bf_scene_paths(scene, *head, aimed->paths);
        aimed->response.paths = aimed->paths;
    }
}

BfStatus bf_turn(BfAimed* aimed, const BfScene* scene, BfHead head, BfEngine* engine,
                 BfError* error)
{
    BfResponse* playing = &aimed->response;
    if (!playing->is_routed) {
        return BF_OK;
    }
    BfAimed turned;
    bf_aim(&turned, playing, scene, &head);
    const size_t bytes = turned.response.path_count * sizeof(BfPath);
    if (memcmp(turned.paths, playing->paths, bytes) == 0) {
        return BF_OK;
    }
    BF_TRY(
        bf_engine_switch(engine, playing, &turned.response, bf_turn_frames(playing->rate), error));
    playing->paths = memcpy(aimed->paths, turned.paths, bytes);
    return BF_OK;
}
