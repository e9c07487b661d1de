// The design commands that equalize: curves, peaks, shelves and Butterworth cuts.
#include "dsp/design/equalizer.h"
#include "dsp/load/config/design_line.h"
#include "dsp/load/formats/curve.h"

#include <math.h>
#include <stdlib.h>

static const BfQuantity gain = {"a gain", -200, 60, " dB"};

static BfStatus design_through(BfDesignLine* line, BfCurve gain_db)
{
    BfEqualizer equalizer = {.gain_db = gain_db, .phase = bf_line_phase(line)};
    equalizer.length_ms =
        bf_read_option(&line->arguments, (BfQuantity){"length", 1, 10000, " ms"}, 0);
    BfStatus status = bf_line_start(line, 1, 1);
    if (status == BF_OK) {
        status = bf_design_equalizer(&equalizer, line->response, line->warning, line->error);
    }
    return status == BF_OK ? bf_line_connect(line) : status;
}

BfStatus bf_line_design_curve(BfDesignLine* line, const BfDesignCommand* command)
{
    const BfCurve curve = command->form ? bf_read_curve(&line->arguments, command->form, gain)
                                        : bf_read_graphic_eq(&line->arguments, gain);
    const BfStatus status = design_through(line, curve);
    free(curve.points);
    return status;
}

BfStatus bf_line_design_curve_file(BfDesignLine* line, const BfDesignCommand* command)
{
    BfWords* words = &line->arguments.values;
    BfName name;
    bf_words_name(words, "the file name", true, &name);
    if (!bf_words_at_end(words)) {
        bf_arguments_refuse_form(&line->arguments, command->form);
    }
    BfLocation file;
    BfCurve curve = {0};
    BfStatus status = words->status;
    status = status != BF_OK ? status : bf_finder_locate(line->target.finder, &name, &file);
    status = status != BF_OK ? status : bf_curve_read(line->target.finder->loader, &file, &curve);
    return status != BF_OK ? status : design_through(line, curve);
}

static BfStatus design_biquads(BfDesignLine* line, const BfEqBand* bands, size_t count)
{
    BfStatus status = bf_line_start(line, 1, 1);
    status =
        status != BF_OK ? status : bf_design_parametric(bands, count, line->response, line->error);
    return status == BF_OK ? bf_line_connect(line) : status;
}

BfStatus bf_line_design_parametric(BfDesignLine* line, const BfDesignCommand* command)
{
    BfArguments* arguments = &line->arguments;
    BfEqBand bands[BF_MAX_EQ_BANDS];
    size_t count = 0;
    do {
        BfSpan word = bf_words_next(&arguments->values);
        const BfSpan hz = bf_span_split(&word, ':');
        const BfSpan db = bf_span_split(&word, ':');
        const bool has_q = word.begin < word.end;
        if (count == BF_MAX_EQ_BANDS || db.begin == db.end ||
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

BfStatus bf_line_design_butterworth(BfDesignLine* line, const BfDesignCommand* command, double hz)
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
