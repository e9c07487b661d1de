// Prints what `binfold info` found, for people.
#include "cli/filter.h"
#include "cli/info/facts.h"
#include "cli/message.h"
#include "dsp/spatial/harmonics.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_ROWS = 16, // of a list that may have thousands
    MEBIBYTE = 1 << 20,
};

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
    cli_line(stdout, "Routing   %s: %u input%s, %u output%s, %u path%s", cli_layout_taken(filter),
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

static void print_output(const CliFacts* facts, uint32_t o, const char* label)
{
    const BinfoldPortName* names = facts->filter->info.output_names;
    const char* target = names ? names[o].connect_to : NULL;
    const BfOutputFacts* heard = &facts->outputs[o];
    char output[512];
    char band[64] = "full range";
    name_port(output, sizeof output, names, o);
    if (heard->low_hz > 0 && heard->high_hz > 0) {
        snprintf(band, sizeof band, "%g to %g Hz", rounded(heard->low_hz), rounded(heard->high_hz));
    } else if (heard->low_hz + heard->high_hz > 0) {
        snprintf(band, sizeof band, "%s %g Hz", heard->low_hz > 0 ? "from" : "up to",
                 rounded(heard->low_hz + heard->high_hz));
    }
    cli_line(stdout, "%-10s%s%s%s: %s, at %+.1f dB, after %.2f ms; bass at %+.0f dB", label, output,
             target ? " to " : "", target ? target : "", band,
             round(10 * heard->gain_db) / 10 + 0.0,
             cli_milliseconds(facts->filter->response, heard->delay), round(heard->bass_db) + 0.0);
}

static void print_headroom(const CliFacts* facts, uint32_t o, const char* label)
{
    char output[512];
    name_port(output, sizeof output, facts->filter->info.output_names, o);
    cli_line(stdout, "%-10soutput %s needs %.1f dB for any tone, %.1f dB for any signal at all",
             label, output, fmax(0, facts->headroom[o].tone_db),
             fmax(0, facts->headroom[o].worst_db));
}

// A line for each output that sounds. Returns how many do.
static uint32_t print_sounding(const CliFacts* facts, const char* label,
                               void (*print)(const CliFacts*, uint32_t, const char*))
{
    uint32_t count = 0;
    for (uint32_t o = 0; o < facts->filter->response->outputs; ++o) {
        if (!facts->outputs[o].is_silent && count++ < MOST_ROWS) {
            print(facts, o, count == 1 ? label : "");
        }
    }
    print_rest(count);
    return count;
}

static void print_outputs(const CliFacts* facts)
{
    const uint32_t sounding = print_sounding(facts, "Outputs", print_output);
    const uint32_t silent = facts->filter->response->outputs - sounding;
    if (sounding && silent) {
        cli_line(stdout, "          %u other%s silent", silent, silent == 1 ? " is" : "s are");
    }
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
             cli_milliseconds(response, facts->peak.frame), path.input + 1, path.output + 1);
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
    print_sounding(facts, "Headroom", print_headroom);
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

static void print_scene(const BfScene* scene)
{
    if (scene->count) {
        const CliCoverage coverage = cli_coverage_of(scene);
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
        const BfHead measured = cli_measured_for(scene, s);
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
             cli_milliseconds(response, facts->length));
    print_levels(facts);

    const uint32_t latency = response->latency + facts->live.plan.latency;
    if (latency) {
        cli_line(stdout, "Latency   %u frame%s (%.2f ms) live, %u from the filter; none offline",
                 latency, bf_plural(latency), cli_milliseconds(response, latency),
                 response->latency);
    } else {
        cli_line(stdout, "Latency   none");
    }
    char calls[64];
    snprintf(calls, sizeof calls, "calls of %u frame%s", facts->live.plan.block,
             bf_plural(facts->live.plan.block));
    print_plan("Live", calls, &facts->live);
    print_plan("Offline", "a long render", &facts->offline);
}
