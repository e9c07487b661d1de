#include "dsp/spatial/scene.h"

#include <math.h>
#include <stdlib.h>

// Between measurements from one direction, the nearest view wins, which in a room is that of the
// right loudspeaker, and then the farthest. These are too small to move the border between two
// directions by a hundredth of a degree.
#define VIEW_WEIGHT 1e-4
#define DISTANCE_WEIGHT 1e-6

BfScene* bf_scene_new(uint32_t count)
{
    BfScene* scene = calloc(1, sizeof *scene + (count + (size_t)1) * sizeof(BfBearing));
    if (scene) {
        scene->count = count;
    }
    return scene;
}

uint32_t bf_scene_emitter(const BfScene* scene, BfVector direction)
{
    uint32_t best = 0;
    for (uint32_t e = 1; e < scene->emitters; ++e) {
        if (bf_dot(scene->bearings[e].stood, direction) >
            bf_dot(scene->bearings[best].stood, direction)) {
            best = e;
        }
    }
    return best;
}

uint32_t bf_scene_bearing(const BfScene* scene, uint32_t emitter, BfVector direction,
                          const BfPose* pose)
{
    const BfVector heard = bf_seen_from(pose, direction);
    uint32_t best = emitter;
    double best_score = -INFINITY;
    for (uint32_t b = emitter; b < scene->count; b += scene->emitters) {
        const BfBearing* bearing = &scene->bearings[b];
        double score = bf_dot(bearing->heard, heard);
        if (score + DISTANCE_WEIGHT + VIEW_WEIGHT < best_score) {
            continue;
        }
        score += DISTANCE_WEIGHT * bearing->distance / (1 + bearing->distance) +
                 VIEW_WEIGHT * bf_dot(bearing->view, pose->front);
        if (score > best_score) {
            best = b;
            best_score = score;
        }
    }
    return best;
}

uint32_t bf_scene_paths(const BfScene* scene, BfHead head, BfPath* paths)
{
    const BfPose pose = bf_pose_of(head);
    for (uint32_t s = 0; s < scene->rig.count; ++s) {
        const BinfoldSpeaker stand = scene->rig.stands[s];
        const uint32_t bearing =
            stand.is_lfe && scene->has_way_round
                ? scene->count
                : bf_scene_bearing(scene, scene->emitter_of[s],
                                   bf_direction(stand.azimuth, stand.elevation), &pose);
        *paths++ = (BfPath){s, 0, 2 * bearing};
        *paths++ = (BfPath){s, 1, 2 * bearing + 1};
    }
    return 2 * scene->rig.count;
}
