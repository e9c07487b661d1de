#include "dsp/load/config/designs.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/design/exact_delay.h"
#include "dsp/design/room.h"
#include "dsp/design/taps.h"
#include "dsp/load/config/design_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "/design/"
#define GRAPHIC_EQ "GraphicEQ:"
#define LONGEST_MS 1e7
// Of a stereo room's power at one output, the share from the other side's input.
#define CROSSED_POWER 0.3

static BfStatus design_bands(BfDesignLine* line, const BfDesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    const BfQuantity cutoff = {"a cutoff", BF_LOWEST_EDGE_HZ, BF_MAX_RATE / 2.0, " Hz"};
    const BfQuantity slope = {"slope", BF_SLOPE_STEP, BF_MAX_SLOPE, " dB an octave"};
    BfBands bands = {.kind = command->kind, .is_precise = line->target.is_in_series};
    bands.edge_count = bf_read_numbers(arguments, command->form, command->least_edges,
                                       command->most_edges, cutoff, bands.edges_hz);
    const bool is_cut = command->kind == BF_LOWPASS || command->kind == BF_HIGHPASS;
    if (is_cut && bf_read_choice(arguments, "type", "linkwitz-riley", "butterworth")) {
        return bf_line_design_butterworth(line, command, bands.edges_hz[0]);
    }
    bands.phase = bf_line_phase(line);
    const double db_per_octave = bf_read_option(arguments, slope, 0);
    bands.slope = (unsigned)db_per_octave;
    bands.width_hz = bf_read_option(arguments, (BfQuantity){"width", 0.1, BF_MAX_RATE, " Hz"}, 0);
    if (fmod(db_per_octave, BF_SLOPE_STEP) != 0) {
        bf_words_refuse(&arguments->values, "slope must be a multiple of %u", BF_SLOPE_STEP);
    }
    if (bands.phase == BF_PHASE_LINEAR ? bands.slope > 0 : bands.width_hz > 0) {
        bf_words_refuse(&arguments->values,
                        "slope= goes with phase=minimum, width= with phase=linear");
    }

    BfStatus status = bf_line_start(line, (uint32_t)bf_bands_filter_count(&bands), 1);
    if (status == BF_OK) {
        status = bf_design_bands(&bands, line->response, line->error);
    }
    return status == BF_OK ? bf_line_connect(line) : status;
}

static BfStatus design_delay(BfDesignLine* line, const BfDesignCommand* command)
{
    double ms = 0;
    const BfQuantity delay = {"a delay", 0, LONGEST_MS, " ms"};
    bf_read_numbers(&line->arguments, command->form, 1, 1, delay, &ms);

    line->delay_ms += line->is_exact ? ms : 0;
    const double frames = line->is_exact ? 0 : bf_ms_to_frames(ms, line->target.rate);
    float* taps = NULL;
    BfStatus status = bf_line_start(line, 1, 1);
    if (status == BF_OK) {
        status = bf_append_filter(line->response, frames + 1, &taps, line->error);
    }
    if (status != BF_OK) {
        return status;
    }
    taps[(size_t)frames] = 1;
    return bf_line_connect(line);
}

static BfStatus add_room_path(BfDesignLine* line, const BfRoom* room, uint32_t input,
                              uint32_t output, double power)
{
    const BfPath path = {input, output, line->response->filter_count};
    const BfStatus status = bf_design_room(room, input, output, power, line->response, line->error);
    return status == BF_OK ? bf_response_add_path(line->response, path, line->error) : status;
}

// Every path has a filter of its own, and two inputs that are spread also reach the far output.
static BfStatus add_room_paths(BfDesignLine* line, const BfRoom* room)
{
    const BfResponse* response = line->response;
    const bool is_stereo = !line->in && response->inputs == 2;
    const uint64_t paths = is_stereo ? 4 : response->outputs - bf_line_first_output(line);
    const uint64_t bytes = paths * (uint64_t)bf_room_length(room, response->rate) * sizeof(float);
    BfStatus status = bf_memory_check(bytes, "the room", line->error);
    for (uint32_t o = bf_line_first_output(line); o < response->outputs && status == BF_OK; ++o) {
        const uint32_t input = bf_line_path_into(line, o, 1).input;
        status = add_room_path(line, room, input, o, is_stereo ? 1 - CROSSED_POWER : 1);
        if (status == BF_OK && is_stereo) {
            status = add_room_path(line, room, 1 - input, o, CROSSED_POWER);
        }
    }
    return status;
}

static BfStatus design_room(BfDesignLine* line, const BfDesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    const BfQuantity decay = {"a decay time", 50, 100000, " ms"};
    BfRoom room = {.decay_ms = bf_read_curve(arguments, command->form, decay)};
    room.size_ms = bf_read_option(arguments, (BfQuantity){"size", 0, 1000, " ms"}, 40);
    room.early_db = bf_read_option(arguments, (BfQuantity){"early", -200, 20, " dB"}, -6);
    room.tone_hz = bf_read_option(arguments, (BfQuantity){"tone", 200, 100000, " Hz"}, 10000);
    room.seed = (uint32_t)bf_read_option(arguments, (BfQuantity){"seed", 0, UINT32_MAX, NULL}, 1);

    BfStatus status = bf_line_start(line, 1, 2);
    if (status == BF_OK) {
        status = add_room_paths(line, &room);
    }
    free(room.decay_ms.points);
    return status;
}

static const BfDesignCommand commands[] = {
    {PREFIX "lowpass", "HZ", design_bands, BF_LOWPASS, .least_edges = 1, 1},
    {PREFIX "highpass", "HZ", design_bands, BF_HIGHPASS, .least_edges = 1, 1},
    {PREFIX "bandpass", "LOW_HZ HIGH_HZ", design_bands, BF_BANDPASS, .least_edges = 2, 2},
    {PREFIX "bandstop", "LOW_HZ HIGH_HZ", design_bands, BF_BANDSTOP, .least_edges = 2, 2},
    {PREFIX "crossover", "HZ... (at most 15)", design_bands, BF_CROSSOVER, .least_edges = 1,
     BF_MAX_EDGES},
    {PREFIX "peak", "HZ:DB:Q...", bf_line_design_parametric, .eq_kind = BF_EQ_PEAK},
    {PREFIX "lowshelf", "HZ:DB[:Q]...", bf_line_design_parametric, .eq_kind = BF_EQ_LOW_SHELF},
    {PREFIX "highshelf", "HZ:DB[:Q]...", bf_line_design_parametric, .eq_kind = BF_EQ_HIGH_SHELF},
    {PREFIX "eq", "HZ:DB...", .design = bf_line_design_curve},
    {PREFIX "curve", "FILE", .design = bf_line_design_curve_file},
    {PREFIX "room", "HZ:MS...", .design = design_room},
    {PREFIX "delay", "MS", .design = design_delay},
};

static const BfDesignCommand graphic_eq = {GRAPHIC_EQ, .design = bf_line_design_curve};

static bool is_graphic_eq(BfSpan line)
{
    return bf_span_begins(line, GRAPHIC_EQ);
}

bool bf_is_design_command(BfSpan line)
{
    return bf_span_begins(line, PREFIX) || is_graphic_eq(line);
}

// Takes the command's name off `words`. Null if there is none of that name.
static const BfDesignCommand* take_command(BfWords* words)
{
    if (is_graphic_eq(words->rest)) {
        words->rest =
            bf_span_trim((BfSpan){words->rest.begin + strlen(GRAPHIC_EQ), words->rest.end});
        return &graphic_eq;
    }
    const BfSpan name = bf_words_next(words);
    for (size_t c = 0; c < sizeof commands / sizeof *commands; ++c) {
        if (bf_span_is(name, commands[c].name)) {
            return &commands[c];
        }
    }
    bf_words_refuse(words,
                    "unknown command \"%.*s\"; " PREFIX " has lowpass, highpass, bandpass, "
                    "bandstop, crossover, peak, lowshelf, highshelf, eq, curve, room and delay",
                    bf_span_shown(name), name.begin);
    return NULL;
}

BfStatus bf_design_command(BfSpan text, BfDesignTarget target, BfDesigned* designed, BfError* error)
{
    *designed = (BfDesigned){0};
    BfWords words = {.rest = text, .error = error};
    const BfDesignCommand* command = take_command(&words);
    if (!command) {
        return words.status;
    }
    BfDesignLine line = {bf_arguments_start(command->name, words), target,
                         .warning = &designed->warning, .error = error};
    BfArguments* arguments = &line.arguments;
    line.in = (uint32_t)bf_read_option(arguments, (BfQuantity){"in", 1, BF_MAX_CHANNELS, NULL}, 0);
    line.out =
        (uint32_t)bf_read_option(arguments, (BfQuantity){"out", 1, BF_MAX_CHANNELS, NULL}, 0);
    if (!line.in != !line.out) {
        bf_words_refuse(&arguments->values, "in= and out= go together");
    }
    const double db = bf_read_option(arguments, (BfQuantity){"gain", -200, 60, " dB"}, 0);
    line.delay_ms = bf_read_option(arguments, (BfQuantity){"delay", 0, LONGEST_MS, " ms"}, 0);
    line.is_exact = bf_read_choice(arguments, "exact", "no", "yes");
    const double sign = bf_read_choice(arguments, "polarity", "normal", "inverted") ? -1 : 1;

    BfStatus status = command->design(&line, command);
    if (status == BF_OK) {
        bf_scale_filters(line.response, sign * pow(10, db / 20));
        status = line.is_exact
                     ? bf_delay_exactly(line.response, line.delay_ms * target.rate / 1000, error)
                     : bf_delay_filters(line.response, bf_ms_to_frames(line.delay_ms, target.rate),
                                        error);
    }
    if (status != BF_OK) {
        bf_response_free(line.response);
        // A cutoff that is wrong in a config is a fault of the file, not of the command line.
        return status == BF_BAD_ARGUMENT ? BF_BAD_FILE : status;
    }
    designed->response = line.response;
    designed->role = sign < 0 || command->design == design_room ? BF_ROLE_ADDED
                     : command->design == design_delay          ? BF_ROLE_ECHO
                                                                : BF_ROLE_FILTER;
    return BF_OK;
}
