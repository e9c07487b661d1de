#include "cli/jack/status.h"

#include "cli/message.h"

#include <inttypes.h>
#include <string.h>

#define BAR_WIDTH 10
#define BAR_RANGE_DB 60.0
#define FALL 0.8F // at each drawing: about 20 dB a second

static BfPlayerStatus player_status(const CliJackSession* session)
{
    return bf_player_status(bf_builder_player(session->builder));
}

static void print_gain(char text[static 16], double decibels)
{
    if (isfinite(decibels)) {
        snprintf(text, 16, "%g dB", decibels);
    } else {
        snprintf(text, 16, "off");
    }
}

void cli_jack_print_status(const CliJackSession* session)
{
    const CliJackSettings* settings = &session->settings;
    const BfLoaded* loaded = bf_builder_loaded(session->builder);
    const BfBuilderState* state = bf_builder_state(session->builder);
    const BfPlayerStatus status = player_status(session);
    char wet[16];
    char dry[16];
    print_gain(wet, settings->mix.wet);
    print_gain(dry, settings->mix.dry);

    for (size_t f = 0; f < settings->filter.files.count; ++f) {
        cli_line(stdout, "file     %s", settings->filter.files.items[f]);
    }
    if (settings->filter.request.preset) {
        cli_line(stdout, "preset   %s", settings->filter.request.preset);
    }
    cli_line(stdout, "filter   %u in, %u out, %u taps, latency %u frames", loaded->response->inputs,
             loaded->response->outputs, bf_response_length(loaded->response), state->latency);
    cli_line(stdout, "mix      wet %s, dry %s, bypass %s", wet, dry,
             settings->bypass ? "on" : "off");
    cli_line(stdout, "server   %u Hz, period %u%s, xruns %u", session->rate, state->plan.block,
             atomic_load(&session->client.is_freewheeling) ? ", freewheeling" : "",
             atomic_load(&session->client.xruns));
    cli_line(stdout, "load     %.1f%% of a core, late %" PRIu64 ", bad samples %" PRIu64,
             100.0 * status.load, status.stats.late, status.stats.bad_samples);
    cli_line(stdout, "device   %s: %s", state->choice.device, state->choice.reason);
    cli_line(stdout, "offload  %.1f%% of taps, round trip %.2f ms of %.2f ms slack, fail-overs %u",
             100.0 * status.stats.device_share, 1e3 * status.stats.round_trip,
             1e3 * status.stats.slack, status.stats.failovers);
}

static void write_device(CliJson* json, const BfChoice* choice, const BfEngineStats* stats)
{
    cli_json_begin_object(json, "device");
    cli_json_string(json, "name", choice->device);
    cli_json_string(json, "backend", choice->on_device ? "opencl" : "cpu");
    cli_json_string(json, "reason", choice->reason);
    cli_json_number(json, "share", stats->device_share);
    cli_json_number(json, "round_trip_seconds", stats->round_trip);
    cli_json_number(json, "slack_seconds", stats->slack);
    cli_json_count(json, "jobs", stats->device_jobs);
    cli_json_count(json, "failovers", stats->failovers);
    cli_json_end_object(json);
}

void cli_jack_write_status(const CliJackSession* session, CliJson* json)
{
    const CliJackSettings* settings = &session->settings;
    const BfResponse* response = bf_builder_loaded(session->builder)->response;
    const BfBuilderState* state = bf_builder_state(session->builder);
    const BfPlayerStatus status = player_status(session);

    cli_json_string(json, "client", jack_get_client_name(session->client.jack));
    cli_json_begin_array(json, "files");
    for (size_t f = 0; f < settings->filter.files.count; ++f) {
        cli_json_string(json, NULL, settings->filter.files.items[f]);
    }
    cli_json_end_array(json);
    cli_json_string(json, "preset", settings->filter.request.preset);
    cli_json_count(json, "inputs", response->inputs);
    cli_json_count(json, "outputs", response->outputs);
    cli_json_count(json, "taps", bf_response_length(response));
    cli_json_count(json, "rate_hz", session->rate);
    cli_json_count(json, "period_frames", state->plan.block);
    cli_json_count(json, "latency_frames", state->latency);
    cli_json_bool(json, "freewheel", atomic_load(&session->client.is_freewheeling));
    cli_json_number(json, "wet_db", settings->mix.wet);
    cli_json_number(json, "dry_db", settings->mix.dry);
    cli_json_bool(json, "bypass", settings->bypass);
    cli_json_number(json, "load", status.load);
    cli_json_count(json, "late", status.stats.late);
    cli_json_count(json, "xruns", atomic_load(&session->client.xruns));
    cli_json_count(json, "bad_samples", status.stats.bad_samples);
    cli_json_count(json, "swaps", status.swaps);
    cli_json_count(json, "engines", status.engines);
    write_device(json, &state->choice, &status.stats);
}

typedef struct {
    char text[BAR_WIDTH + 16];
} Bar;

static Bar bar(float level)
{
    const double decibels = cli_decibels(level);
    const double filled = fmax(0, fmin(1, 1 + decibels / BAR_RANGE_DB));
    Bar made;
    memset(made.text, '.', BAR_WIDTH);
    memset(made.text, level > 1 ? '!' : '#', (size_t)lround(filled * BAR_WIDTH));
    snprintf(made.text + BAR_WIDTH, sizeof made.text - BAR_WIDTH, " %3.0f", fmax(decibels, -99));
    return made;
}

void cli_jack_show_meters(const CliJackSession* session, CliJackLevels* levels)
{
    BfPlayer* player = bf_builder_player(session->builder);
    levels->input *= FALL;
    levels->output *= FALL;
    for (uint32_t i = 0; i < session->client.inputs.count; ++i) {
        levels->input = fmaxf(levels->input, bf_player_take_input_peak(player, i));
    }
    for (uint32_t o = 0; o < session->client.outputs.count; ++o) {
        levels->output = fmaxf(levels->output, bf_player_take_output_peak(player, o));
    }
    const BfPlayerStatus status = bf_player_status(player);
    char device[64] = "";
    if (status.stats.device_share > 0) {
        snprintf(device, sizeof device, "  device %.0f%% %.1f/%.1f ms",
                 100.0 * status.stats.device_share, 1e3 * status.stats.round_trip,
                 1e3 * status.stats.slack);
    }
    const Bar input = bar(levels->input);
    const Bar output = bar(levels->output);
    cli_show_status("in %s  out %s dB  load %.1f%%  late %" PRIu64 "%s%s", input.text, output.text,
                    100.0 * status.load, status.stats.late,
                    session->settings.bypass ? "  BYPASS" : "", device);
}
