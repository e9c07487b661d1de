#include "dsp/load/config/designs.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/design/bands.h"
#include "dsp/design/equalizer.h"
#include "dsp/design/parametric.h"
#include "dsp/design/room.h"
#include "dsp/design/taps.h"
#include "dsp/load/config/measurements.h"
#include "dsp/load/formats/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "/design/"
#define GRAPHIC_EQ "GraphicEQ:"
// Of a stereo room's power at one output, the share from the other side's input.
#define CROSSED_POWER 0.3

// --- One line on its way to being a matrix.

typedef struct {
    BfArguments arguments;
    BfDesignTarget target;
    uint32_t in; // from 1; 0 where the line spreads itself over the target's channels
    uint32_t out;
    double delay_ms;
    bool is_exact; // the delay is not rounded to a frame
    BfResponse* response;
    BfPassband* passbands;
    BfError* warning;
    BfError* error;
} DesignLine;

typedef struct DesignCommand DesignCommand;
typedef BfStatus Designer(DesignLine* line, const DesignCommand* command);

struct DesignCommand {
    const char* name;
    const char* form;
    Designer* design;
    BfBandKind kind;
    BfEqKind eq_kind;
    size_t least_edges;
    size_t most_edges;
};

static BfPhase line_phase(DesignLine* line)
{
    const bool is_linear = bf_read_choice(&line->arguments, "phase", "minimum", "linear");
    return is_linear ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM;
}

// Ends the reading, and makes the matrix for a design of `bands` outputs to each input. A single
// input that is spread goes to `mono_outputs` outputs, unless the target has a number of its own.
static BfStatus line_start(DesignLine* line, uint32_t bands, uint32_t mono_outputs)
{
    BF_TRY(bf_arguments_finish(&line->arguments));
    const BfDesignTarget target = line->target;
    uint32_t outputs = target.inputs * bands;
    if (line->in) {
        outputs = line->out + bands - 1;
    } else if (target.inputs == 1 && bands == 1) {
        outputs = target.outputs ? target.outputs : mono_outputs;
    }
    return bf_response_new(target.rate, line->in ? line->in : target.inputs, outputs,
                           &line->response, line->error);
}

// The path into each output. Outputs go band by band: all the lows, then all the highs. So a pair
// of outputs feeds one stereo amplifier, and a plugin that takes the leading ones gets the lows.
static BfPath line_path_into(const DesignLine* line, uint32_t output, uint32_t bands)
{
    if (line->in) {
        return (BfPath){line->in - 1, output, output - (line->out - 1)};
    }
    const uint32_t inputs = line->response->inputs;
    return (BfPath){output % inputs, output, bands > 1 ? output / inputs : 0};
}

static uint32_t line_first_output(const DesignLine* line)
{
    return line->in ? line->out - 1 : 0;
}

// Gives the matrix its paths, once it has a filter for each band.
static BfStatus line_connect(DesignLine* line)
{
    BfResponse* response = line->response;
    for (uint32_t o = line_first_output(line); o < response->outputs; ++o) {
        const BfPath path = line_path_into(line, o, response->fir_count);
        BF_TRY(bf_response_add_path(response, path, line->error));
    }
    return BF_OK;
}

// --- The design commands that equalize: curves, peaks, shelves and Butterworth cuts.

static const BfQuantity gain = {"a gain", -200, 60, " dB"};

static BfStatus design_through(DesignLine* line, BfCurve gain_db)
{
    BfEqualizer equalizer = {.gain_db = gain_db, .phase = line_phase(line)};
    equalizer.length_ms =
        bf_read_option(&line->arguments, (BfQuantity){"length", 1, 10000, " ms"}, 0);
    BF_TRY(line_start(line, 1, 1));
    return bf_design_equalizer(&equalizer, line->response, line->warning, line->error);
}

// Of points on the line, or with no `form` GraphicEQ's.
static BfStatus design_curve(DesignLine* line, const DesignCommand* command)
{
    const BfCurve curve = command->form ? bf_read_curve(&line->arguments, command->form, gain)
                                        : bf_read_graphic_eq(&line->arguments, gain);
    const BfStatus status = design_through(line, curve);
    free(curve.points);
    return status;
}

static BfStatus design_curve_file(DesignLine* line, const DesignCommand* command)
{
    BfWords* words = &line->arguments.values;
    BfName name;
    bf_words_name(words, "the file name", true, &name);
    if (!bf_words_at_end(words)) {
        bf_arguments_refuse_form(&line->arguments, command->form);
    }
    BfLocation file;
    BfCurve curve = {0};
    BF_TRY(words->status);
    BF_TRY(bf_finder_locate(line->target.finder, &name, &file));
    BF_TRY(bf_curve_read(line->target.finder->loader, &file, &curve));
    return design_through(line, curve);
}

static BfStatus design_correction(DesignLine* line, const DesignCommand* command)
{
    (void)command;
    BfLoader* loader = line->target.finder->loader;
    uint32_t count = 0;
    BF_TRY(bf_read_corrections(&line->arguments, line->target.finder, line->target.inputs, line->in,
                               &count));
    line->target.rate = bf_loader_rate(loader); // which may be a measurement's
    BF_TRY(line_start(line, 1, 1));
    const BfLoaded* loaded = loader->loaded;
    for (uint32_t speaker = 0; speaker < count; ++speaker) {
        const BfLevelCurve* levels =
            &loaded->corrections[loaded->correction_count - count + speaker].gain;
        BfPoint points[BF_LEVEL_POINTS];
        for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
            points[p] = (BfPoint){bf_level_hz(p), levels->db[p]};
        }
        BF_TRY(bf_design_equalizer(&(BfEqualizer){.gain_db = {points, BF_LEVEL_POINTS}},
                                   line->response, line->warning, line->error));
        if (count > 1) {
            BF_TRY(bf_response_add_path(line->response, (BfPath){speaker, speaker, speaker},
                                        line->error));
        }
    }
    return BF_OK;
}

static BfStatus design_biquads(DesignLine* line, const BfEqBand* bands, size_t count)
{
    BF_TRY(line_start(line, 1, 1));
    return bf_design_parametric(bands, count, line->response, line->error);
}

static BfStatus design_parametric(DesignLine* line, const DesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    BfEqBand bands[BF_MAX_EQ_BANDS];
    size_t count = 0;
    do {
        BfSpan word = bf_words_next(&arguments->values);
        const BfSpan hz = bf_span_split(&word, ':');
        const bool has_gain = command->eq_kind != BF_EQ_ALLPASS;
        const BfSpan db = has_gain ? bf_span_split(&word, ':') : bf_span_of("0");
        const bool has_q = word.begin < word.end;
        if (count == BF_MAX_EQ_BANDS || hz.begin == hz.end || db.begin == db.end ||
            (!has_q && command->eq_kind == BF_EQ_PEAK)) {
            bf_arguments_refuse_form(arguments, command->form);
            break;
        }
        BfEqBand* band = &bands[count++];
        band->kind = command->eq_kind;
        band->hz = bf_read_number(arguments, hz, (BfQuantity){"a frequency", 1, 1e6, " Hz"});
        band->db = bf_read_number(arguments, db, gain);
        band->q =
            has_q ? bf_read_number(arguments, word, (BfQuantity){"Q", 0.01, 1000, ""}) : M_SQRT1_2;
    } while (!bf_words_at_end(&arguments->values));
    return design_biquads(line, bands, count);
}

static BfStatus design_butterworth(DesignLine* line, const DesignCommand* command, double hz)
{
    BfArguments* arguments = &line->arguments;
    const BfQuantity quantity = {"slope", BF_BUTTERWORTH_STEP, BF_MAX_SLOPE / 2.0, " dB an octave"};
    const double slope = bf_read_option(arguments, quantity, 2 * BF_BUTTERWORTH_STEP);
    if (fmod(slope, BF_BUTTERWORTH_STEP) != 0) {
        bf_words_refuse(&arguments->values, "slope must be a multiple of %u", BF_BUTTERWORTH_STEP);
    }
    BfEqBand bands[BF_MAX_SLOPE / BF_BUTTERWORTH_STEP];
    return design_biquads(line, bands,
                          bf_butterworth_bands(command->kind == BF_HIGHPASS, hz,
                                               (unsigned)slope / BF_BUTTERWORTH_STEP, bands));
}

// --- The other commands.

static void note_passbands(const BfBands* bands, BfPassband* passbands)
{
    const size_t skipped = bands->kind == BF_HIGHPASS || bands->kind == BF_BANDPASS;
    for (size_t f = 0; bands->kind != BF_BANDSTOP && f < bf_bands_fir_count(bands); ++f) {
        const size_t band = f + skipped;
        passbands[f].low_hz = band ? (float)bands->edges_hz[band - 1] : 0;
        passbands[f].high_hz = band < bands->edge_count ? (float)bands->edges_hz[band] : 0;
    }
}

static BfStatus design_bands(DesignLine* line, const DesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    const BfQuantity cutoff = {"a cutoff", BF_LOWEST_EDGE_HZ, BF_MAX_RATE / 2.0, " Hz"};
    const BfQuantity slope = {"slope", BF_SLOPE_STEP, BF_MAX_SLOPE, " dB an octave"};
    BfBands bands = {.kind = command->kind, .is_precise = line->target.is_in_series};
    bands.edge_count = bf_read_numbers(arguments, command->form, command->least_edges,
                                       command->most_edges, cutoff, bands.edges_hz);
    note_passbands(&bands, line->passbands);
    const bool is_cut = command->kind == BF_LOWPASS || command->kind == BF_HIGHPASS;
    if (is_cut && bf_read_choice(arguments, "type", "linkwitz-riley", "butterworth")) {
        return design_butterworth(line, command, bands.edges_hz[0]);
    }
    const double q = is_cut ? bf_read_option(arguments, (BfQuantity){"q", 0.01, 1000, ""}, 0) : 0;
    if (q > 0) {
        const BfEqKind kind = command->kind == BF_LOWPASS ? BF_EQ_LOWPASS : BF_EQ_HIGHPASS;
        return design_biquads(line, &(BfEqBand){kind, bands.edges_hz[0], .q = q}, 1);
    }
    bands.phase = line_phase(line);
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

    BF_TRY(line_start(line, (uint32_t)bf_bands_fir_count(&bands), 1));
    return bf_design_bands(&bands, line->response, line->error);
}

static BfStatus design_delay(DesignLine* line, const DesignCommand* command)
{
    double ms = 0;
    const BfQuantity delay = {"a delay", 0, BF_LONGEST_MS, " ms"};
    bf_read_numbers(&line->arguments, command->form, 1, 1, delay, &ms);

    line->delay_ms += line->is_exact ? ms : 0;
    const double frames = line->is_exact ? 0 : bf_ms_to_frames(ms, line->target.rate);
    float* taps = NULL;
    BF_TRY(line_start(line, 1, 1));
    BF_TRY(bf_append_fir(line->response, frames + 1, &taps, line->error));
    taps[(size_t)frames] = 1;
    return BF_OK;
}

static BfStatus add_room_path(DesignLine* line, const BfRoom* room, uint32_t input, uint32_t output,
                              double power)
{
    const BfPath path = {input, output, line->response->fir_count};
    BF_TRY(bf_design_room(room, input, output, power, line->response, line->error));
    return bf_response_add_path(line->response, path, line->error);
}

// Every path has a filter of its own, and two inputs that are spread also reach the far output.
static BfStatus add_room_paths(DesignLine* line, const BfRoom* room)
{
    const BfResponse* response = line->response;
    const bool is_stereo = !line->in && response->inputs == 2;
    const uint64_t paths = is_stereo ? 4 : response->outputs - line_first_output(line);
    const uint64_t bytes = paths * (uint64_t)bf_room_length(room, response->rate) * sizeof(float);
    BF_TRY(bf_memory_check(bytes, "the room", line->error));
    for (uint32_t o = line_first_output(line); o < response->outputs; ++o) {
        const uint32_t input = line_path_into(line, o, 1).input;
        BF_TRY(add_room_path(line, room, input, o, is_stereo ? 1 - CROSSED_POWER : 1));
        if (is_stereo) {
            BF_TRY(add_room_path(line, room, 1 - input, o, CROSSED_POWER));
        }
    }
    return BF_OK;
}

static BfStatus design_room(DesignLine* line, const DesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    const BfQuantity decay = {"a decay time", 50, 100000, " ms"};
    BfRoom room = {.decay_ms = bf_read_curve(arguments, command->form, decay)};
    room.size_ms = bf_read_option(arguments, (BfQuantity){"size", 0, 1000, " ms"}, 40);
    room.early_db = bf_read_option(arguments, (BfQuantity){"early", -200, 20, " dB"}, -6);
    room.tone_hz = bf_read_option(arguments, (BfQuantity){"tone", 200, 100000, " Hz"}, 10000);
    room.seed = (uint32_t)bf_read_option(arguments, (BfQuantity){"seed", 0, UINT32_MAX, NULL}, 1);

    BfStatus status = line_start(line, 1, 2);
    if (status == BF_OK) {
        status = add_room_paths(line, &room);
    }
    free(room.decay_ms.points);
    return status;
}

static const DesignCommand commands[] = {
    {PREFIX "lowpass", "HZ", design_bands, BF_LOWPASS, .least_edges = 1, 1},
    {PREFIX "highpass", "HZ", design_bands, BF_HIGHPASS, .least_edges = 1, 1},
    {PREFIX "bandpass", "LOW_HZ HIGH_HZ", design_bands, BF_BANDPASS, .least_edges = 2, 2},
    {PREFIX "bandstop", "LOW_HZ HIGH_HZ", design_bands, BF_BANDSTOP, .least_edges = 2, 2},
    {PREFIX "crossover", "HZ... (at most 15)", design_bands, BF_CROSSOVER, .least_edges = 1,
     BF_MAX_EDGES},
    {PREFIX "peak", "HZ:DB:Q...", design_parametric, .eq_kind = BF_EQ_PEAK},
    {PREFIX "lowshelf", "HZ:DB[:Q]...", design_parametric, .eq_kind = BF_EQ_LOW_SHELF},
    {PREFIX "highshelf", "HZ:DB[:Q]...", design_parametric, .eq_kind = BF_EQ_HIGH_SHELF},
    {PREFIX "allpass", "HZ[:Q]...", design_parametric, .eq_kind = BF_EQ_ALLPASS},
    {PREFIX "eq", "HZ:DB...", .design = design_curve},
    {PREFIX "curve", "FILE", .design = design_curve_file},
    {PREFIX "correct", "FILE...", .design = design_correction},
    {PREFIX "room", "HZ:MS...", .design = design_room},
    {PREFIX "delay", "MS", .design = design_delay},
};

static const DesignCommand graphic_eq = {GRAPHIC_EQ, .design = design_curve};

static bool is_graphic_eq(BfSpan line)
{
    return bf_span_begins(line, GRAPHIC_EQ);
}

bool bf_is_design_command(BfSpan line)
{
    return bf_span_begins(line, PREFIX) || is_graphic_eq(line);
}

// Takes the command's name off `words`. Null if there is none of that name.
static const DesignCommand* take_command(BfWords* words)
{
    if (is_graphic_eq(words->rest)) {
        words->rest = bf_span_skip(words->rest, strlen(GRAPHIC_EQ));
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
                    "bandstop, crossover, peak, lowshelf, highshelf, allpass, eq, curve, correct, "
                    "room and delay",
                    bf_span_shown(name), name.begin);
    return NULL;
}

BfStatus bf_design_command(BfSpan text, BfDesignTarget target, BfDesigned* designed, BfError* error)
{
    *designed = (BfDesigned){0};
    BfWords words = {.rest = text, .error = error};
    const DesignCommand* command = take_command(&words);
    if (!command) {
        return words.status;
    }
    DesignLine line = {bf_arguments_start(command->name, words), target,
                       .passbands = designed->bands, .warning = &designed->warning, .error = error};
    BfArguments* arguments = &line.arguments;
    const BfLineOptions options = bf_read_line_options(arguments);
    line.in = options.in;
    line.out = options.out;
    line.delay_ms = options.delay_ms;
    line.is_exact = bf_read_choice(arguments, "exact", "no", "yes");
    for (size_t b = 0; b <= BF_MAX_EDGES; ++b) {
        designed->bands[b] = (BfPassband){.is_inverted = options.is_inverted,
                                          .is_added = options.is_added,
                                          .is_correction = command->design == design_correction};
    }

    BfStatus status = command->design(&line, command);
    if (status == BF_OK && !line.response->path_count) {
        status = line_connect(&line);
    }
    if (status == BF_OK) {
        bf_scale_firs(line.response, options.gain);
        status =
            line.is_exact
                ? bf_delay_exactly(line.response, line.delay_ms * line.target.rate / 1000, error)
                : bf_delay_firs(line.response, bf_ms_to_frames(line.delay_ms, line.target.rate),
                                error);
    }
    if (status != BF_OK) {
        bf_response_free(line.response);
        // A cutoff that is wrong in a config is a fault of the file, not of the command line.
        return status == BF_BAD_ARGUMENT ? BF_BAD_FILE : status;
    }
    designed->response = line.response;
    designed->role = options.is_inverted || options.is_added || command->design == design_room
                         ? BF_ROLE_ADDED
                     : command->design == design_delay ? BF_ROLE_ECHO
                                                       : BF_ROLE_FILTER;
    return BF_OK;
}
