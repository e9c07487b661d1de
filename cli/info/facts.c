#include "cli/info/facts.h"

#include <math.h>

#define AZIMUTH_STEPS 3600

const char* cli_layout_taken(const BinfoldFilter* filter)
{
    const BfLoaded* loaded = filter->reading.loaded;
    if (loaded->scene) {
        return loaded->scene->rig.is_ambisonic ? "ambisonic" : "directions";
    }
    return loaded->layout.kind == BF_LAYOUT_AUTO ? "config" : bf_layout_name(loaded->layout.kind);
}

double cli_milliseconds(const BfResponse* response, uint64_t frames)
{
    return 1000 * (double)frames / response->rate;
}

CliCoverage cli_coverage_of(const BfScene* scene)
{
    CliCoverage coverage = {90, -90, 0};
    bool is_measured[AZIMUTH_STEPS] = {0};
    for (uint32_t b = 0; b < scene->count; ++b) {
        const BfHead way = bf_head_facing(scene->bearings[b].heard);
        const double elevation = round(10 * way.pitch) / 10 + 0.0; // never -0
        coverage.lowest = fmin(coverage.lowest, elevation);
        coverage.highest = fmax(coverage.highest, elevation);
        is_measured[lround((way.yaw + 360) * AZIMUTH_STEPS / 360) % AZIMUTH_STEPS] = true;
    }
    for (int step = 0, gap = 0; step < 2 * AZIMUTH_STEPS; ++step) {
        coverage.widest_gap = fmax(coverage.widest_gap, ++gap * 360.0 / AZIMUTH_STEPS);
        gap = is_measured[step % AZIMUTH_STEPS] ? 0 : gap;
    }
    return coverage;
}

BfHead cli_measured_for(const BfScene* scene, uint32_t speaker)
{
    BfPath paths[2 * BF_MAX_SPEAKERS];
    bf_scene_paths(scene, scene->head, paths);
    const BfHead way = bf_head_facing(scene->bearings[paths[2 * (size_t)speaker].fir / 2].heard);
    return (BfHead){round(10 * way.yaw) / 10 + 0.0, round(10 * way.pitch) / 10 + 0.0, 0};
}
