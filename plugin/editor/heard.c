#include "plugin/editor/heard.h"

#include "dsp/convolver/effects.h"
#include "dsp/filter/levels.h"
#include "plugin/editor/handles.h"
#include "plugin/editor/values.h"

#include <complex.h>
#include <math.h>

static double complex sections_gain(const BfSection* sections, size_t count, double warped)
{
    double complex gain = 1;
    for (const BfSection* section = sections; section < sections + count; section++) {
        const double complex s = I * warped / section->corner;
        gain *= (section->high * s * s + section->band * s + section->low) /
                (s * s + section->damping * s + 1);
    }
    return gain;
}

static double level_of(const BfEditor* editor, BfParameter parameter)
{
    return bf_is_idle(editor, parameter) ? 0 : pow(10, editor->values[parameter] / 20.0);
}

// The mean of a delay's turning phase over a band.
static double complex delay_gain(double seconds, double hertz, double octaves)
{
    const double spread = M_PI * seconds * hertz * (exp2(octaves / 2) - exp2(-octaves / 2));
    return cexp(-2 * M_PI * I * hertz * seconds) * (spread > 0 ? sin(spread) / spread : 1);
}

// Of the loudest output, for white noise.
static double energy_through(const BfPicture* picture, const BfSection* sections, size_t count)
{
    double energies[BF_PICTURE_TRACES] = {0};
    double most = 0;
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        const double hertz = bf_picture_frequency(picture, column);
        const double weight =
            hertz * bf_sections_power(sections, count, bf_warp(hertz, picture->rate));
        for (const BfTrace* trace = picture->traces; trace < picture->traces + picture->trace_count;
             trace++) {
            double* energy = &energies[trace->output % BF_PICTURE_TRACES];
            *energy += weight * pow(10, trace->gain[column] / BF_PICTURE_STEPS_PER_DB / 10);
            most = fmax(most, *energy);
        }
    }
    return most;
}

// Linear-phase cuts are in the picture already.
static BfLiveSettings live_stage(const BfEditor* editor, uint32_t rate)
{
    BinfoldValues values;
    binfold_default_values(&values);
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        values.of[bf_parameters[parameter].param] =
            bf_parameter_meaning(parameter, editor->values[parameter]);
    }
    BfLiveSettings live = bf_live_of(&values, false);
    live.cuts = bf_treatment_of(&values, false).has_cuts ? (BfCuts){0} : live.cuts;
    return bf_live_in_range(&live, rate);
}

static void add_mix(const BfEditor* editor, double dry_level, BfPicture* picture)
{
    const uint32_t rate = picture->rate;
    const BfLiveSettings live = live_stage(editor, rate);
    BfSection sections[BF_MAX_CUT_SECTIONS + 2];
    size_t count = bf_cut_sections(&live.cuts, rate, sections);
    double wet = level_of(editor, BF_PARAM_WET);
    // The live stage gives back the energy that its cuts take from a normalized filter.
    if (!bf_is_idle(editor, BF_PARAM_NORMALIZE) && bf_is_idle(editor, BF_PARAM_MATCH)) {
        wet *=
            sqrt(energy_through(picture, sections, 0) / energy_through(picture, sections, count));
    }
    count += bf_shelf_sections(&live.tone, rate, sections + count);

    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        const double hertz = bf_picture_frequency(picture, column);
        const double complex stage = wet * sections_gain(sections, count, bf_warp(hertz, rate));
        const double complex delayed =
            stage * delay_gain(live.predelay_ms / 1000, hertz, picture->smoothing);
        for (BfTrace* trace = picture->traces; trace < picture->traces + picture->trace_count;
             trace++) {
            const double dry =
                trace->input == trace->output || picture->inputs == 1 ? dry_level : 0;
            const double gain = pow(10, trace->gain[column] / BF_PICTURE_STEPS_PER_DB / 20);
            const double complex coherent = gain * trace->coherence[column] / UINT8_MAX *
                                            cexp(I * M_PI * trace->phase[column] / INT16_MAX);
            const double power =
                pow(gain * cabs(stage), 2) + dry * dry + 2 * dry * creal(coherent * delayed);
            trace->gain[column] = bf_picture_steps(bf_power_db(fmax(power, 0)));
        }
    }
}

static void reverse_kept(const BfEditor* editor, BfPicture* picture)
{
    const double slices = bf_picture_slices(picture, 0);
    const long first = lround(slices * bf_handle_position(editor, BF_WIDGET_START_HANDLE));
    const long last = lround(slices * bf_handle_position(editor, BF_WIDGET_LENGTH_HANDLE)) - 1;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        const BfTrace* from = &editor->picture.traces[index];
        BfTrace* to = &picture->traces[index];
        for (long column = first; column <= last; column++) {
            const long mirrored = first + last - column;
            to->outlines[0].lowest[column] = from->outlines[0].lowest[mirrored];
            to->outlines[0].highest[column] = from->outlines[0].highest[mirrored];
            to->decay[column] = from->decay[mirrored];
        }
    }
}

void bf_spectrum_as_heard(const BfEditor* editor, bool with_dry, BfPicture* picture)
{
    *picture = editor->picture;
    if (picture->trace_count > 0) {
        add_mix(editor, with_dry ? level_of(editor, BF_PARAM_DRY) : 0, picture);
    }
}

void bf_impulse_as_heard(const BfEditor* editor, BfPicture* picture)
{
    *picture = editor->picture;
    if (!bf_is_idle(editor, BF_PARAM_REVERSE)) {
        reverse_kept(editor, picture);
    }
}
