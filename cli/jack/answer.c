#include "cli/jack/answer.h"

#include "cli/command.h"
#include "cli/message.h"

#include <inttypes.h>
#include <string.h>

// --- How the session is doing: as text, as JSON, and as a terminal's meters. Call these under the
// session's `state_lock`.

#define BAR_WIDTH 10
#define BAR_RANGE_DB 60.0
#define FALL 0.8F // at each drawing: about 20 dB a second

typedef struct {
    char text[24];
} Decibels;

static Decibels gain_text(double decibels)
{
    Decibels made = {"off"};
    if (isfinite(decibels)) {
        snprintf(made.text, sizeof made.text, "%g dB", decibels);
    }
    return made;
}

static Decibels peak_text(float peak)
{
    Decibels made = {"none"};
    if (peak > 0) {
        snprintf(made.text, sizeof made.text, "%.1f dBFS", cli_decibels(peak));
    }
    return made;
}

static bool is_bypassed(const CliJackDesk* desk)
{
    return CLI_JACK_KNOB(&desk->knobs, ENABLED) == 0;
}

// Why the outputs are held silent, or null.
static const char* cause_of_silence(const CliJackSession* session)
{
    if (!session->is_joined) {
        return "the server is away";
    }
    if (*session->misfit.message) {
        return session->misfit.message;
    }
    const bool is_outdated =
        atomic_load(&session->client.running_rate) != session->playing->facts.rate;
    return is_outdated ? "the filter has not been read at the server's rate" : NULL;
}

static void print_steps(FILE* stream, const char* label, const CliFilter* filter,
                        BinfoldStepKind kind)
{
    for (size_t s = 0; s < filter->step_count; ++s) {
        if (filter->steps[s].kind == kind) {
            cli_line(stream, "%-9s%s", label, filter->steps[s].name);
        }
    }
}

static void print_filters(const CliJackSession* session, uint32_t latency, FILE* stream)
{
    const CliJackSlot* playing = session->playing;
    const CliFilter* filter = cli_jack_source_filter(playing->source);
    print_steps(stream, "file", filter, BINFOLD_STEP_FILE);
    print_steps(stream, "preset", filter, BINFOLD_STEP_PRESET);
    print_steps(stream, "then", filter, BINFOLD_STEP_THEN);
    cli_line(stream, "filter   %u in, %u out, %u taps, latency %u frames, called %s%s",
             session->desk.inputs, session->desk.outputs, playing->facts.taps, latency,
             playing->name, atomic_load(&session->is_loading) ? "; a load is under way" : "");
    for (const CliJackSlot* slot = session->slots; slot < session->slots + CLI_JACK_MOST_SLOTS;
         ++slot) {
        if (slot->source && slot != playing) {
            cli_line(stream, "ready    %s: %s", slot->name, cli_jack_source_name(slot->source));
        }
    }
}

static void print_head(const CliJackSession* session, FILE* stream)
{
    const BfHead head = cli_jack_head_now(&session->head);
    if (session->playing->facts.turns) {
        cli_line(stream, "head     yaw %.1f, pitch %.1f, roll %.1f", head.yaw, head.pitch,
                 head.roll);
    }
    if (session->settings.osc) {
        cli_line(stream, "osc      messages taken %" PRIu64 ", ignored %" PRIu64,
                 session->osc_counts.taken, session->osc_counts.ignored);
    }
}

static void print_levels(const CliJackSession* session, FILE* stream)
{
    const CliJackDesk* desk = &session->desk;
    cli_line(stream, "mix      wet %s, dry %s, bypass %s%s",
             gain_text(CLI_JACK_KNOB(&desk->knobs, WET)).text,
             gain_text(CLI_JACK_KNOB(&desk->knobs, DRY)).text, is_bypassed(desk) ? "on" : "off",
             desk->feeds_drivers ? " (a crossover refuses both)" : "");
    const double* gains = session->playing->facts.gain_db;
    if (gains[0] != 0) {
        cli_line(stream, "gain     %g dB on the file", gains[0]);
    }
    if (gains[1] != 0) {
        cli_line(stream, "gain     %g dB on the second file", gains[1]);
    }
    if (cli_jack_source_filter(session->playing->source)->values.of[BINFOLD_PARAM_HEADROOM] > 0) {
        cli_line(stream, "headroom %.1f dB taken off", session->playing->facts.headroom_db);
    }
    if (isfinite(CLI_JACK_KNOB(&desk->knobs, CEILING))) {
        cli_line(stream, "ceiling  %g dBFS, frames held down %" PRIu64,
                 CLI_JACK_KNOB(&desk->knobs, CEILING), desk->peaks.limited);
    }
    if (desk->knobs.all.gain_db != 0) {
        cli_line(stream, "gain     %s on all outputs, counted in each",
                 gain_text(desk->knobs.all.gain_db).text);
    }
    for (uint32_t i = 0; i < desk->inputs; ++i) {
        cli_line(stream, "input    %u %s: peak %s", i + 1, session->client.inputs.names[i],
                 peak_text(desk->peaks.input_peaks[i]).text);
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        const CliJackTrim trim = cli_jack_heard_trim(&desk->knobs, o);
        cli_line(stream, "output   %u %s: peak %s, clips %" PRIu64 ", gain %s, delay %g ms%s%s",
                 o + 1, session->client.outputs.names[o],
                 peak_text(desk->peaks.output_peaks[o]).text, desk->peaks.clips[o],
                 gain_text(trim.gain_db).text, trim.delay_ms, trim.is_inverted ? ", inverted" : "",
                 trim.is_muted ? ", muted" : "");
    }
}

static void print_status(const CliJackSession* session, FILE* stream)
{
    const BinfoldEngineInfo engine = binfold_engine_info(session->desk.convolver);
    const BinfoldState status = binfold_state(session->desk.convolver);
    if (cause_of_silence(session)) {
        cli_line(stream, "silent   %s", cause_of_silence(session));
    }
    print_filters(session, engine.latency, stream);
    print_head(session, stream);
    print_levels(session, stream);
    cli_line(stream, "server   %u Hz, period %u%s, xruns %u", session->playing->facts.rate,
             engine.block, atomic_load(&session->client.is_freewheeling) ? ", freewheeling" : "",
             atomic_load(&session->client.xruns));
    cli_line(stream, "load     %.1f%% of a core, late %" PRIu64 ", bad samples %" PRIu64,
             100.0 * status.load, status.late, status.bad_samples);
    cli_line(stream, "device   %s: %s", engine.device, engine.reason);
    cli_line(stream, "offload  %.1f%% of taps, round trip %.2f ms of %.2f ms slack, fail-overs %u",
             100.0 * status.device_share, 1e3 * status.round_trip, 1e3 * status.slack,
             status.failovers);
}

static void write_device(CliJson* json, const BinfoldEngineInfo* choice, const BinfoldState* stats)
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

static void write_list(CliJson* json, const char* key, const CliFilter* filter,
                       BinfoldStepKind kind)
{
    cli_json_begin_array(json, key);
    for (size_t i = 0; i < filter->step_count; ++i) {
        if (filter->steps[i].kind == kind) {
            cli_json_string(json, NULL, filter->steps[i].name);
        }
    }
    cli_json_end_array(json);
}

static void write_filters(const CliJackSession* session, CliJson* json)
{
    const CliJackSlot* playing = session->playing;
    const CliFilter* filter = cli_jack_source_filter(playing->source);
    write_list(json, "files", filter, BINFOLD_STEP_FILE);
    cli_json_string(json, "preset", cli_filter_step(filter, BINFOLD_STEP_PRESET));
    write_list(json, "then", filter, BINFOLD_STEP_THEN);
    cli_json_string(json, "filter", playing->name);
    cli_json_begin_array(json, "filters");
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        if (session->slots[s].source) {
            cli_json_string(json, NULL, session->slots[s].name);
        }
    }
    cli_json_end_array(json);
    cli_json_bool(json, "loading", atomic_load(&session->is_loading));
    cli_json_count(json, "inputs", session->desk.inputs);
    cli_json_count(json, "outputs", session->desk.outputs);
    cli_json_count(json, "taps", playing->facts.taps);
    cli_json_number(json, "ir_gain_db", playing->facts.gain_db[0]);
    cli_json_number(json, "second_gain_db", playing->facts.gain_db[1]);
    cli_json_number(json, "headroom_db", playing->facts.headroom_db);
}

static void write_head(const CliJackSession* session, CliJson* json)
{
    const BfHead head = cli_jack_head_now(&session->head);
    cli_json_begin_object(json, "head");
    cli_json_bool(json, "turns", session->playing->facts.turns);
    cli_json_number(json, "yaw", head.yaw);
    cli_json_number(json, "pitch", head.pitch);
    cli_json_number(json, "roll", head.roll);
    cli_json_count(json, "osc_taken", session->osc_counts.taken);
    cli_json_count(json, "osc_ignored", session->osc_counts.ignored);
    cli_json_end_object(json);
}

static void write_levels(const CliJackSession* session, CliJson* json)
{
    const CliJackDesk* desk = &session->desk;
    cli_json_number(json, "wet_db", CLI_JACK_KNOB(&desk->knobs, WET));
    cli_json_number(json, "dry_db", CLI_JACK_KNOB(&desk->knobs, DRY));
    cli_json_bool(json, "bypass", is_bypassed(desk));
    cli_json_bool(json, "crossover", desk->feeds_drivers);
    cli_json_number(json, "ceiling_db", CLI_JACK_KNOB(&desk->knobs, CEILING));
    cli_json_number(json, "all_gain_db", desk->knobs.all.gain_db);
    cli_json_count(json, "limited_frames", desk->peaks.limited);
    cli_json_begin_array(json, "input_ports");
    for (uint32_t i = 0; i < desk->inputs; ++i) {
        cli_json_begin_object(json, NULL);
        cli_json_string(json, "name", session->client.inputs.names[i]);
        cli_json_number(json, "peak_db", cli_decibels(desk->peaks.input_peaks[i]));
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
    cli_json_begin_array(json, "output_ports");
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        const CliJackTrim trim = cli_jack_heard_trim(&desk->knobs, o);
        cli_json_begin_object(json, NULL);
        cli_json_string(json, "name", session->client.outputs.names[o]);
        cli_json_number(json, "peak_db", cli_decibels(desk->peaks.output_peaks[o]));
        cli_json_count(json, "clips", desk->peaks.clips[o]);
        cli_json_number(json, "gain_db", trim.gain_db);
        cli_json_bool(json, "mute", trim.is_muted);
        cli_json_bool(json, "inverted", trim.is_inverted);
        cli_json_number(json, "delay_ms", trim.delay_ms);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

// The members of an object that the caller begins and ends.
static void write_status(const CliJackSession* session, CliJson* json)
{
    const BinfoldEngineInfo engine = binfold_engine_info(session->desk.convolver);
    const BinfoldState status = binfold_state(session->desk.convolver);

    cli_json_string(json, "client", session->name);
    cli_json_string(json, "silent", cause_of_silence(session));
    write_filters(session, json);
    cli_json_count(json, "rate_hz", session->playing->facts.rate);
    cli_json_count(json, "period_frames", engine.block);
    cli_json_count(json, "latency_frames", engine.latency);
    cli_json_bool(json, "freewheel", atomic_load(&session->client.is_freewheeling));
    write_head(session, json);
    write_levels(session, json);
    cli_json_number(json, "load", status.load);
    cli_json_count(json, "late", status.late);
    cli_json_count(json, "xruns", atomic_load(&session->client.xruns));
    cli_json_count(json, "bad_samples", status.bad_samples);
    cli_json_count(json, "swaps", status.swaps);
    cli_json_count(json, "engines", status.engines);
    write_device(json, &engine, &status);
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

void cli_jack_show_meters(CliJackDesk* desk, CliJackLevels* levels)
{
    const bool is_limiting = desk->peaks.limited > levels->limited;
    *levels =
        (CliJackLevels){fmaxf(levels->input * FALL, desk->recent_input),
                        fmaxf(levels->output * FALL, desk->recent_output), desk->peaks.limited};
    desk->recent_input = desk->recent_output = 0;
    const BinfoldState status = binfold_state(desk->convolver);
    char device[64] = "";
    if (status.device_share > 0) {
        snprintf(device, sizeof device, "  device %.0f%% %.1f/%.1f ms", 100.0 * status.device_share,
                 1e3 * status.round_trip, 1e3 * status.slack);
    }
    const Bar input = bar(levels->input);
    const Bar output = bar(levels->output);
    cli_show_status("in %s  out %s dB  load %.1f%%  late %" PRIu64 "%s%s%s", input.text,
                    output.text, 100.0 * status.load, status.late,
                    is_bypassed(desk) ? "  BYPASS" : "", is_limiting ? "  CEILING" : "", device);
}

void cli_jack_print_help(FILE* stream)
{
    for (size_t v = 0; v < CLI_JACK_VERB_COUNT; ++v) {
        const CliJackSyntax* syntax = &cli_jack_syntax[v];
        char form[64];
        snprintf(form, sizeof form, "%s %s%s%s", syntax->option.name,
                 syntax->subject ? syntax->subject : "", syntax->subject ? " " : "",
                 syntax->option.value ? syntax->option.value : "");
        cli_line(stream, "%-30s%s", form, syntax->option.help);
    }
}

static CliJson begin(CliJackReply reply, int exit_status)
{
    CliJson json = {.stream = reply.stream};
    cli_clear_status();
    if (reply.has_exit_status) {
        fprintf(reply.stream, "%d\n", exit_status);
    }
    if (reply.is_json) {
        cli_json_begin_object(&json, NULL);
        cli_json_bool(&json, "ok", exit_status == CLI_DONE);
    }
    return json;
}

static void end(CliJackReply reply, CliJson* json)
{
    if (reply.is_json) {
        cli_json_end_object(json);
    }
    fflush(reply.stream);
}

void cli_jack_refuse(CliJackReply reply, BfStatus status, const char* why)
{
    CliJson json = begin(reply, status == BF_BAD_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED);
    if (reply.is_json) {
        cli_json_string(&json, "error", why);
    } else if (reply.has_exit_status) {
        cli_line(reply.stream, "binfold: %s", why);
    }
    end(reply, &json);
}

static void write_help(CliJson* json)
{
    cli_json_begin_array(json, "commands");
    for (size_t v = 0; v < CLI_JACK_VERB_COUNT; ++v) {
        cli_json_string(json, NULL, cli_jack_syntax[v].option.name);
    }
    cli_json_end_array(json);
}

// Under `state_lock`. With no parameter it gives them all, each by its option's name.
static void write_values(CliJackSession* session, BinfoldParam wanted, CliJackReply reply,
                         CliJson* json)
{
    BinfoldValues values = cli_jack_source_filter(session->playing->source)->values;
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_ENGINE);
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_MIX);
    values.of[BINFOLD_PARAM_YAW] = session->head.tracked.yaw; // as `set` takes them
    values.of[BINFOLD_PARAM_PITCH] = session->head.tracked.pitch;
    values.of[BINFOLD_PARAM_ROLL] = session->head.tracked.roll;
    for (BinfoldParam param = 1; param < BINFOLD_PARAM_COUNT; ++param) {
        const char* name = binfold_param_info(param)->option;
        char text[sizeof values.speakers];
        binfold_param_print(param, &values, text, sizeof text);
        if (wanted && param != wanted) {
            continue;
        }
        if (reply.is_json) {
            cli_json_string(json, wanted ? "value" : name, text);
        } else {
            cli_line(reply.stream, "%-*s%s", wanted ? 0 : 16, wanted ? "" : name, text);
        }
    }
}

void cli_jack_answer(CliJackSession* session, CliJackReply reply, const CliJackOrder* order)
{
    const CliJackVerb verb = order->verb;
    CliJson json = begin(reply, CLI_DONE);
    if (verb == CLI_JACK_HELP && reply.is_json) {
        write_help(&json);
    } else if (verb == CLI_JACK_HELP) {
        cli_jack_print_help(reply.stream);
    } else if (verb == CLI_JACK_GET) {
        pthread_mutex_lock(&session->state_lock);
        write_values(session, order->param, reply, &json);
        pthread_mutex_unlock(&session->state_lock);
    } else if (verb == CLI_JACK_STATUS) {
        pthread_mutex_lock(&session->state_lock);
        cli_jack_desk_meter(&session->desk);
        if (reply.is_json) {
            write_status(session, &json);
        } else {
            print_status(session, reply.stream);
        }
        pthread_mutex_unlock(&session->state_lock);
    }
    end(reply, &json);
}
