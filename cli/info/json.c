// Prints what `binfold info` found, for programs.
#include "cli/json.h"
#include "cli/filter.h"
#include "cli/info/facts.h"
#include "cli/message.h"
#include "dsp/spatial/harmonics.h"

#include <math.h>

static void add_scene(const BfScene* scene, CliJson* json)
{
    if (scene->count) {
        const CliCoverage coverage = cli_coverage_of(scene);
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
        const BfHead measured = cli_measured_for(scene, s);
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

static void add_sources(CliJson* json, const BinfoldFilter* filter)
{
    cli_json_begin_array(json, "sources");
    for (size_t i = 0; i < filter->info.file_count; ++i) {
        const BinfoldFile* source = &filter->info.files[i];
        cli_json_begin_object(json, NULL);
        cli_json_string(json, "path", source->path);
        cli_json_string(json, "format", source->format);
        cli_json_number(json, "rate", source->rate ? (double)source->rate : NAN);
        cli_json_count(json, "channels", source->channels);
        cli_json_count(json, "frames", source->frames);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void add_notes(CliJson* json, const char* key, const BinfoldFilter* filter, bool warnings)
{
    cli_json_begin_array(json, key);
    for (size_t i = 0; i < filter->info.note_count; ++i) {
        if (filter->info.notes[i].is_warning == warnings) {
            cli_json_string(json, NULL, filter->info.notes[i].text);
        }
    }
    cli_json_end_array(json);
}

static void add_ports(CliJson* json, const char* key, const BinfoldPortName* names, uint32_t count)
{
    cli_json_begin_array(json, key);
    for (uint32_t i = 0; i < count; ++i) {
        cli_json_begin_object(json, NULL);
        cli_json_string(json, "name", names ? names[i].name : NULL);
        cli_json_string(json, "connect_to", names ? names[i].connect_to : NULL);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void add_ends(CliJson* json, BfPath path)
{
    cli_json_count(json, "input", path.input + 1);
    cli_json_count(json, "output", path.output + 1);
}

static void add_routing(CliJson* json, const BinfoldFilter* filter)
{
    const BfResponse* response = filter->response;
    cli_json_string(json, "layout", cli_layout_taken(filter));
    cli_json_count(json, "inputs", response->inputs);
    cli_json_count(json, "outputs", response->outputs);
    add_ports(json, "input_ports", filter->info.input_names, response->inputs);
    add_ports(json, "output_ports", filter->info.output_names, response->outputs);
    cli_json_begin_array(json, "paths");
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir* taps = &response->firs[response->paths[p].fir];
        cli_json_begin_object(json, NULL);
        add_ends(json, response->paths[p]);
        cli_json_count(json, "taps", taps->length);
        cli_json_number(json, "gain_db", bf_power_db(bf_filter_energy(taps)));
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void add_levels(CliJson* json, const CliFacts* facts)
{
    if (facts->peak.value == 0) {
        cli_json_null(json, "peak");
    } else {
        cli_json_begin_object(json, "peak");
        add_ends(json, facts->filter->response->paths[facts->peak.path]);
        cli_json_count(json, "frame", facts->peak.frame);
        cli_json_number(json, "value", facts->peak.value);
        cli_json_end_object(json);
    }
    cli_json_number(json, "gain_db", facts->energy_db);
    cli_json_number(json, "highest_gain_db", facts->highest.db);
    cli_json_number(json, "highest_gain_hz", facts->highest.hz);
    cli_json_number(json, "ir_gain_db", facts->filter->info.gain_db[0]);
    cli_json_number(json, "second_gain_db", facts->filter->info.gain_db[1]);
    cli_json_number(json, "normalize_gain_db", cli_decibels(facts->filter->shaped.normalize_gain));
    cli_json_number(json, "match_gain_db", cli_decibels(facts->filter->shaped.match_gain));
    cli_json_number(json, "aligned_ms", facts->filter->shaped.aligned_ms);
    cli_json_bool(json, "aligned_inverted", facts->filter->shaped.is_flipped);
    cli_json_number(json, "decay_seconds", facts->decay_seconds > 0 ? facts->decay_seconds : NAN);
}

static void add_bands(CliJson* json, const CliFacts* facts)
{
    const BfResponse* response = facts->filter->response;
    cli_json_begin_array(json, "bands");
    for (uint32_t o = 0; o < response->outputs; ++o) {
        const BfOutputFacts* heard = &facts->outputs[o];
        cli_json_begin_object(json, NULL);
        cli_json_count(json, "output", o + 1);
        cli_json_number(json, "low_hz", heard->low_hz > 0 ? heard->low_hz : NAN);
        cli_json_number(json, "high_hz", heard->high_hz > 0 ? heard->high_hz : NAN);
        cli_json_number(json, "gain_db", heard->is_silent ? NAN : heard->gain_db);
        cli_json_number(json, "bass_db", heard->is_silent ? NAN : heard->bass_db);
        cli_json_number(json, "delay_ms",
                        heard->is_silent ? NAN : cli_milliseconds(response, heard->delay));
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void add_headroom(CliJson* json, const CliFacts* facts)
{
    cli_json_begin_array(json, "headroom");
    for (uint32_t o = 0; o < facts->filter->response->outputs; ++o) {
        cli_json_begin_object(json, NULL);
        cli_json_count(json, "output", o + 1);
        cli_json_number(json, "tone_db", facts->headroom[o].tone_db);
        cli_json_number(json, "worst_db", facts->headroom[o].worst_db);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void add_plan(CliJson* json, const char* key, const CliPlanned* planned,
                     uint32_t filter_latency)
{
    const BfPlan* plan = &planned->plan;
    cli_json_begin_object(json, key);
    cli_json_string(json, "backend", planned->choice.on_device ? "opencl" : "cpu");
    cli_json_string(json, "device", *planned->choice.device ? planned->choice.device : NULL);
    cli_json_string(json, "reason", *planned->choice.reason ? planned->choice.reason : NULL);
    if (plan->block) {
        cli_json_count(json, "block_frames", plan->block);
        cli_json_count(json, "latency_frames", plan->latency + filter_latency);
    }
    cli_json_count(json, "memory_bytes", planned->peak_bytes);
    cli_json_count(json, "shared_memory_bytes", plan->block ? CLI_JACKD_BYTES : 0);
    cli_json_number(json, "estimated_load", plan->load);
    cli_json_begin_array(json, "stages");
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        cli_json_begin_object(json, NULL);
        cli_json_number(json, "first_tap", stage->first_tap);
        cli_json_count(json, "partitions", stage->partitions);
        cli_json_count(json, "partition_taps", stage->block);
        cli_json_string(json, "place", bf_place_name(stage->place));
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
    cli_json_end_object(json);
}

// At every fourth point, which is twelve in an octave.
static void add_corrections(CliJson* json, const BfLoaded* loaded)
{
    cli_json_begin_array(json, "corrections");
    for (size_t c = 0; c < loaded->correction_count; ++c) {
        const BfCorrection* correction = &loaded->corrections[c];
        cli_json_begin_object(json, NULL);
        cli_json_number(json, "from_hz", correction->from_hz);
        cli_json_number(json, "to_hz", correction->to_hz);
        cli_json_number(json, "headroom_db", correction->headroom_db);
        cli_json_begin_array(json, "points");
        for (size_t p = 0; p < BF_LEVEL_POINTS; p += 4) {
            cli_json_begin_object(json, NULL);
            cli_json_number(json, "hz", bf_level_hz(p));
            cli_json_number(json, "measured_db", correction->measured.db[p]);
            cli_json_number(json, "target_db", correction->target.db[p]);
            cli_json_number(json, "predicted_db", correction->predicted.db[p]);
            cli_json_end_object(json);
        }
        cli_json_end_array(json);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

void cli_print_facts_as_json(const CliFacts* facts)
{
    const BfResponse* response = facts->filter->response;
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    add_sources(&json, facts->filter);
    add_notes(&json, "notes", facts->filter, false);
    add_notes(&json, "warnings", facts->filter, true);
    cli_json_count(&json, "rate", response->rate);
    if (facts->filter->reading.loaded->scene) {
        add_scene(facts->filter->reading.loaded->scene, &json);
    }
    add_routing(&json, facts->filter);
    cli_json_count(&json, "taps", facts->length);
    add_levels(&json, facts);
    add_bands(&json, facts);
    add_headroom(&json, facts);
    if (facts->filter->reading.loaded->correction_count) {
        add_corrections(&json, facts->filter->reading.loaded);
    }
    cli_json_count(&json, "filter_latency_frames", response->latency);
    add_plan(&json, "live", &facts->live, response->latency);
    add_plan(&json, "offline", &facts->offline, response->latency);
    cli_json_end_object(&json);
}
