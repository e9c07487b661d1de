// What `binfold info` says of a set of directions.
#include "cli/info/facts.h"
#include "cli/message.h"
#include "dsp/spatial/harmonics.h"

#include <math.h>

#define AZIMUTH_STEPS 3600

// In degrees.
typedef struct {
    double lowest; // elevation
    double highest;
    double widest_gap; // in azimuth
} Coverage;

static Coverage coverage_of(const BfScene* scene)
{
    Coverage coverage = {90, -90, 0};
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

// The direction, for the head, that a speaker is played from.
static BfHead measured_for(const BfScene* scene, uint32_t speaker)
{
    BfPath paths[2 * BF_MAX_SPEAKERS];
    bf_scene_paths(scene, scene->head, paths);
    const BfHead way = bf_head_facing(scene->bearings[paths[2 * (size_t)speaker].filter / 2].heard);
    return (BfHead){round(10 * way.yaw) / 10 + 0.0, round(10 * way.pitch) / 10 + 0.0, 0};
}

void cli_print_scene(const BfScene* scene)
{
    if (scene->count) {
        const Coverage coverage = coverage_of(scene);
        cli_line(stdout,
                 "Set       %u direction%s of %u loudspeaker%s, at elevations from %g to %g; no "
                 "gap in azimuth is over %g degrees",
                 scene->count / scene->emitters, bf_plural(scene->count / scene->emitters),
                 scene->emitters, bf_plural(scene->emitters), coverage.lowest, coverage.highest,
                 coverage.widest_gap);
    }
    if (scene->rig.is_ambisonic) {
        cli_line(stdout, "Inputs    ambisonics of order %u", bf_order_of(scene->rig.count - 1));
        return;
    }
    for (uint32_t s = 0; s < scene->rig.count; ++s) {
        const BinfoldSpeaker stand = scene->rig.stands[s];
        const BfHead measured = measured_for(scene, s);
        cli_line(stdout, "%-10s%u at %g:%g%s, heard from %g:%g", s ? "" : "Speakers", s + 1,
                 stand.azimuth, stand.elevation, stand.is_lfe ? " (LFE)" : "", measured.yaw,
                 measured.pitch);
    }
}

void cli_write_scene(const BfScene* scene, CliJson* json)
{
    if (scene->count) {
        const Coverage coverage = coverage_of(scene);
        cli_json_begin_object(json, "set");
        cli_json_count(json, "directions", scene->count / scene->emitters);
        cli_json_count(json, "emitters", scene->emitters);
        cli_json_number(json, "lowest_elevation", coverage.lowest);
        cli_json_number(json, "highest_elevation", coverage.highest);
        cli_json_number(json, "widest_gap", coverage.widest_gap);
        cli_json_end_object(json);
    }
    if (scene->rig.is_ambisonic) {
        cli_json_count(json, "ambisonic_order", bf_order_of(scene->rig.count - 1));
        return;
    }
    cli_json_begin_array(json, "speakers");
    for (uint32_t s = 0; s < scene->rig.count; ++s) {
        const BinfoldSpeaker stand = scene->rig.stands[s];
        const BfHead measured = measured_for(scene, s);
        cli_json_begin_object(json, NULL);
        cli_json_number(json, "azimuth", stand.azimuth);
        cli_json_number(json, "elevation", stand.elevation);
        cli_json_bool(json, "lfe", stand.is_lfe);
        cli_json_number(json, "heard_azimuth", measured.yaw);
        cli_json_number(json, "heard_elevation", measured.pitch);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}
