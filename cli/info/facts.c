// Prints what `binfold info` found, as text or as JSON.
#include "cli/info/facts.h"
#include "cli/filter.h"
#include "cli/json.h"
#include "cli/message.h"
#include "dsp/spatial/harmonics.h"

#include <inttypes.h>
#include <math.h>

#define AZIMUTH_STEPS 3600

enum {
    MOST_ROWS = 16, // of a list that may have thousands
    MEBIBYTE = 1 << 20,
};

// Where a config or a preset gave the routing, that is "config".
static const char* layout_taken(const BinfoldFilter* filter)
{
    const BfLoaded* loaded = filter->reading.loaded;
    if (loaded->scene) {
        return loaded->scene->rig.is_ambisonic ? "ambisonic" : "directions";
    }
    return loaded->layout.kind == BF_LAYOUT_AUTO ? "config" : bf_layout_name(loaded->layout.kind);
}

static double milliseconds(const BfResponse* response, uint64_t frames)
{
    return 1000 * (double)frames / response->rate;
}

static void print_rest(size_t count)
{
    if (count > MOST_ROWS) {
        cli_line(stdout, "            and %zu more, which --json lists", count - MOST_ROWS);
    }
}

static void print_sources(const BinfoldFilter* filter)
{
    for (size_t i = 0; i < filter->info.file_count && i < MOST_ROWS; ++i) {
        const BinfoldFile* source = &filter->info.files[i];
        char rate[32] = "";
        char size[64] = "";
        if (source->rate) {
            snprintf(rate, sizeof rate, ", %u Hz", source->rate);
        }
        if (source->frames) {
            snprintf(size, sizeof size, ", %u channel%s, %" PRIu64 " frame%s", source->channels,
                     bf_plural(source->channels), source->frames, bf_plural(source->frames));
        }
        cli_line(stdout, "%-10s%s: %s%s%s", i ? "" : "Read", source->path, source->format, rate,
                 size);
    }
    print_rest(filter->info.file_count);
    for (size_t i = 0; i < filter->info.note_count; ++i) {
        cli_line(stdout, "%-10s%s", filter->info.notes[i].is_warning ? "Warning" : "Note",
                 filter->info.notes[i].text);
    }
}

static void name_port(char* text, size_t size, const BinfoldPortName* names, uint32_t channel)
{
    if (names && names[channel].name) {
        snprintf(text, size, "%u (%s)", channel + 1, names[channel].name);
    } else {
        snprintf(text, size, "%u", channel + 1);
    }
}

static void print_routing(const BinfoldFilter* filter)
{
    const BfResponse* response = filter->response;
    cli_line(stdout, "Routing   %s: %u input%s, %u output%s, %u path%s", layout_taken(filter),
             response->inputs, bf_plural(response->inputs), response->outputs,
             bf_plural(response->outputs), response->path_count, bf_plural(response->path_count));
    for (uint32_t p = 0; p < response->path_count && p < MOST_ROWS; ++p) {
        const BfPath path = response->paths[p];
        const BfFir* taps = &response->firs[path.fir];
        char input[512];
        char output[512];
        name_port(input, sizeof input, filter->info.input_names, path.input);
        name_port(output, sizeof output, filter->info.output_names, path.output);
        cli_line(stdout, "            %s -> %s: %u tap%s, %+.1f dB", input, output, taps->length,
                 bf_plural(taps->length), bf_power_db(bf_filter_energy(taps)));
    }
    print_rest(response->path_count);
}

// To three digits.
static double rounded(double hz)
{
    const double unit = pow(10, floor(log10(hz)) - 2);
    return round(hz / unit) * unit;
}

static void print_outputs(const CliFacts* facts)
{
    const BfResponse* response = facts->filter->response;
    for (uint32_t o = 0; o < response->outputs && o < MOST_ROWS; ++o) {
        const BfOutputFacts* heard = &facts->outputs[o];
        char output[512];
        char band[64] = "full range";
        name_port(output, sizeof output, facts->filter->info.output_names, o);
        if (heard->low_hz > 0 && heard->high_hz > 0) {
            snprintf(band, sizeof band, "%g to %g Hz", rounded(heard->low_hz),
                     rounded(heard->high_hz));
        } else if (heard->low_hz + heard->high_hz > 0) {
            snprintf(band, sizeof band, "%s %g Hz", heard->low_hz > 0 ? "from" : "up to",
                     rounded(heard->low_hz + heard->high_hz));
        }
        if (heard->is_silent) {
            cli_line(stdout, "%-10s%s: silent", o ? "" : "Outputs", output);
        } else {
            cli_line(stdout, "%-10s%s: %s, at %+.1f dB, after %.2f ms", o ? "" : "Outputs", output,
                     band, round(10 * heard->gain_db) / 10 + 0.0,
                     milliseconds(response, heard->delay));
        }
    }
    print_rest(response->outputs);
}

static void print_headroom(const CliFacts* facts)
{
    const BinfoldFilter* filter = facts->filter;
    for (uint32_t o = 0; o < filter->response->outputs && o < MOST_ROWS; ++o) {
        char output[512];
        name_port(output, sizeof output, filter->info.output_names, o);
        cli_line(stdout, "%-10soutput %s needs %.1f dB for any tone, %.1f dB for any signal at all",
                 o ? "" : "Headroom", output, fmax(0, facts->headroom[o].tone_db),
                 fmax(0, facts->headroom[o].worst_db));
    }
    print_rest(filter->response->outputs);
}

static void print_levels(const CliFacts* facts)
{
    const BfResponse* response = facts->filter->response;
    if (facts->peak.value == 0) {
        cli_line(stdout, "Peak      none: the filter is silent");
        return;
    }
    const BfPath path = response->paths[facts->peak.path];
    cli_line(stdout, "Peak      %.4g (%+.1f dB) at frame %u (%.2f ms), on %u -> %u",
             facts->peak.value, cli_decibels(fabsf(facts->peak.value)), facts->peak.frame,
             milliseconds(response, facts->peak.frame), path.input + 1, path.output + 1);
    cli_line(stdout, "Gain      %+.1f dB for white noise; on one path at most %+.1f dB, at %.0f Hz",
             facts->energy_db, facts->highest.db, facts->highest.hz);
    const double* gains = facts->filter->info.gain_db;
    for (size_t file = 0; file < 2; ++file) {
        if (gains[file] != 0) {
            cli_line(stdout, "          that includes %+.1f dB from %s", gains[file],
                     file ? "--second-gain" : "--ir-gain");
        }
    }
    if (facts->filter->shaped.normalize_gain != 1) {
        cli_line(stdout, "          that includes %+.1f dB from --normalize",
                 cli_decibels(facts->filter->shaped.normalize_gain));
    }
    const BfShaped* shaped = &facts->filter->shaped;
    if (shaped->match_gain != 1) {
        cli_line(stdout, "          that includes %+.1f dB from --match",
                 cli_decibels(shaped->match_gain));
    }
    if (shaped->aligned_ms != 0 || shaped->is_flipped) {
        cli_line(stdout, "Aligned   the second filter by %+.3f ms%s", shaped->aligned_ms,
                 shaped->is_flipped ? ", and inverted it" : "");
    }
    print_headroom(facts);
    if (facts->decay_seconds > 0) {
        cli_line(stdout, "Decay     %.3g s to fall by 60 dB", facts->decay_seconds);
    } else {
        cli_line(stdout, "Decay     none: this is not a reverb");
    }
}

static void print_plan(const char* label, const char* use, const CliPlanned* planned)
{
    const BfPlan* plan = &planned->plan;
    const double percent = 100 * plan->load;
    cli_line(stdout, "%-10s%s on %s: about %.0f MiB and %.*f%% of a core", label, use,
             *planned->choice.device ? planned->choice.device : "the CPU",
             (double)planned->peak_bytes / MEBIBYTE, percent < 10 ? 2 : 0, percent);
    if (plan->block) {
        cli_line(stdout,
                 "          %.0f MiB of that is shared with jackd, and not taken under PipeWire",
                 (double)CLI_JACKD_BYTES / MEBIBYTE);
    }
    if (*planned->choice.reason) {
        cli_line(stdout, "          %s", planned->choice.reason);
    }
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        cli_line(stdout, "          %5u x %-6u from tap %-8d %s", stage->partitions, stage->block,
                 stage->first_tap, bf_place_name(stage->place));
    }
}

// Of a set of directions, in degrees.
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
    const BfHead way = bf_head_facing(scene->bearings[paths[2 * (size_t)speaker].fir / 2].heard);
    return (BfHead){round(10 * way.yaw) / 10 + 0.0, round(10 * way.pitch) / 10 + 0.0, 0};
}

static void print_scene(const BfScene* scene)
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
        cli_line(stdout, "Inputs    ambisonics of order %u%s", bf_order_of(scene->rig.count - 1),
                 scene->rig.is_n3d ? ", at N3D levels" : "");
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

void cli_print_facts_as_text(const CliFacts* facts)
{
    const BfResponse* response = facts->filter->response;
    print_sources(facts->filter);
    cli_line(stdout, "Rate      %u Hz", response->rate);
    if (facts->filter->reading.loaded->scene) {
        print_scene(facts->filter->reading.loaded->scene);
    }
    print_routing(facts->filter);
    print_outputs(facts);
    cli_line(stdout, "Length    %u tap%s (%.2f ms)", facts->length, bf_plural(facts->length),
             milliseconds(response, facts->length));
    print_levels(facts);

    const uint32_t latency = response->latency + facts->live.plan.latency;
    if (latency) {
        cli_line(stdout, "Latency   %u frame%s (%.2f ms) live, %u from the filter; none offline",
                 latency, bf_plural(latency), milliseconds(response, latency), response->latency);
    } else {
        cli_line(stdout, "Latency   none");
    }
    char calls[64];
    snprintf(calls, sizeof calls, "calls of %u frame%s", facts->live.plan.block,
             bf_plural(facts->live.plan.block));
    print_plan("Live", calls, &facts->live);
    print_plan("Offline", "a long render", &facts->offline);
}

static void add_scene(const BfScene* scene, CliJson* json)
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
    cli_json_string(json, "layout", layout_taken(filter));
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
        cli_json_number(json, "delay_ms",
                        heard->is_silent ? NAN : milliseconds(response, heard->delay));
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
    cli_json_count(&json, "filter_latency_frames", response->latency);
    add_plan(&json, "live", &facts->live, response->latency);
    add_plan(&json, "offline", &facts->offline, response->latency);
    cli_json_end_object(&json);
}
