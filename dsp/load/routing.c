#include "dsp/load/routing.h"

#include "dsp/base/speakers.h"

#include <math.h>

bool bf_routing_is_surround(const BfRouting* routing)
{
    const uint32_t inputs = routing->inputs;
    return routing->mask ||
           (routing->outputs ? inputs <= 8 : !inputs || inputs == 2 || inputs == 6 || inputs == 8);
}

bool bf_routing_has_7_1(const BfRouting* routing)
{
    return routing->channels == BF_EAR_PAIRS && routing->inputs &&
           bf_routing_is_surround(routing) && routing->mask < BF_SPEAKER_BIT(BF_TC);
}

bool bf_routing_is_by_ear(const BfRouting* routing)
{
    return routing->count == 2 && routing->channels > 4 &&
           routing->sounds[0].channels == routing->sounds[1].channels;
}

static void route_with_gain(BfRouting* routing, uint32_t input, uint32_t output, uint32_t channel,
                            double gain)
{
    const BfSound* sound = routing->sounds;
    if (routing->layout.kind == BF_LAYOUT_BINAURAL && bf_routing_is_by_ear(routing)) {
        channel = channel % 2 * sound->channels + channel / 2;
    }
    for (; channel >= sound->channels; ++sound) {
        channel -= sound->channels;
    }
    const BfTerm term = {.rate = sound->rate,
                         .length = (uint32_t)sound->frames,
                         .gain = gain,
                         .taps = sound->taps[channel]};
    if (routing->status == BF_OK) {
        routing->status = bf_matrix_add(routing->loader, routing->matrix, input, output, term);
    }
}

static void route(BfRouting* routing, uint32_t input, uint32_t output, uint32_t channel)
{
    route_with_gain(routing, input, output, channel, 1);
}

static void note_leading(const BfRouting* routing, uint32_t used)
{
    if (used < routing->channels) {
        bf_note(routing->loader, "using the first %u of the filter's %u channels", used,
                routing->channels);
    }
}

static void route_parallel(BfRouting* routing)
{
    BfMatrix* matrix = routing->matrix;
    const uint32_t channels = routing->channels;
    matrix->inputs = routing->inputs ? routing->inputs : channels == 1 ? 2 : channels;
    matrix->outputs = routing->outputs ? routing->outputs : matrix->inputs;
    const bool one_each = channels >= matrix->outputs && channels > 1;
    note_leading(routing, one_each ? matrix->outputs : 1);
    for (uint32_t o = 0; o < matrix->outputs; ++o) {
        route(routing, o < matrix->inputs ? o : 0, o, one_each ? o : 0);
    }
}

// Each of the first channels has an output of its own, and the inputs take turns.
static void route_in_turn(BfRouting* routing, uint32_t inputs, uint32_t outputs)
{
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = outputs;
    note_leading(routing, outputs);
    for (uint32_t c = 0; c < outputs; ++c) {
        route(routing, c % inputs, c, c);
    }
}

// Each input has two of the first channels: one for the left output, and one for the right.
static void route_pairs(BfRouting* routing, uint32_t inputs)
{
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = 2;
    note_leading(routing, 2 * inputs);
    for (uint32_t c = 0; c < 2 * inputs; ++c) {
        route(routing, c / 2, c % 2, c);
    }
}

// One side's input of a stereo or true-stereo filter, to the pair of outputs from `left` on.
static void route_side(BfRouting* routing, uint32_t input, uint32_t side, uint32_t left,
                       double gain)
{
    if (routing->channels == 2) {
        route_with_gain(routing, input, left + side, side, gain);
    } else {
        route_with_gain(routing, input, left, 2 * side, gain);
        route_with_gain(routing, input, left + 1, 2 * side + 1, gain);
    }
}

// Each pair of speakers has the filter to itself. In surround, the third and fourth are no pair:
// the centre stands between the fronts, and the LFE is left out.
static void route_every_pair(BfRouting* routing, bool has_centre)
{
    const uint32_t centre = 2;
    routing->matrix->inputs = routing->matrix->outputs = routing->inputs;
    for (uint32_t i = 0; i < routing->inputs; ++i) {
        if (has_centre && i / 2 == centre / 2) {
            route_side(routing, centre, i % 2, 0, M_SQRT1_2);
        } else {
            route_side(routing, i, i % 2, i - i % 2, 1);
        }
    }
}

// The left or the right ear's channel for a speaker.
static uint32_t ear_channel(const BfRouting* routing, BfSpeaker speaker, uint32_t ear)
{
    // For FL FR FC LFE BL BR SL SR.
    static const uint8_t hesuvi_14[8][2] = {{0, 1}, {8, 7},   {6, 13}, {6, 13},
                                            {4, 5}, {12, 11}, {2, 3},  {10, 9}};
    static const uint8_t hesuvi_7[8][2] = {{0, 1}, {1, 0}, {6, 6}, {6, 6},
                                           {4, 5}, {5, 4}, {2, 3}, {3, 2}};
    static const uint8_t places[] = {0, 1, 2, 3, 4, 5, 0, 1, 4, 6, 7};
    const uint32_t place = places[speaker - BF_FL];
    return routing->channels == BF_EAR_PAIRS
               ? 2 * place + ear
               : (routing->channels == 14 ? hesuvi_14 : hesuvi_7)[place][ear];
}

static void note_speakers(const BfRouting* routing)
{
    const BfLoader* loader = routing->loader;
    const uint32_t inputs = routing->matrix->inputs;
    BfRig rig;
    if (!loader->follows && !loader->is_second &&
        bf_rig_of_mask(routing->mask ? routing->mask : BF_MASK_7_1, &rig)) {
        rig.count = inputs < rig.count ? inputs : rig.count;
        loader->loaded->downmix = bf_rig_downmix(&rig);
        loader->loaded->is_for_7_1 = true;
    }
    if (routing->mask & BF_SPEAKER_BIT(BF_BC)) {
        bf_note(routing->loader,
                "the back centre goes through both back speakers' filters, 3 dB down");
    }
    if (routing->mask >= BF_SPEAKER_BIT(BF_TC)) {
        bf_note(routing->loader, "each height goes through the filters of the speaker below it");
    }
}

// The speaker at the height of the ears that plays an input.
static BfSpeaker speaker_for(const BfRouting* routing, uint32_t input)
{
    static const BfSpeaker below[] = {BF_FC, BF_FL, BF_FC, BF_FR, BF_BL, BF_BC, BF_BR};
    const BfSpeaker speaker =
        routing->inputs == 1 ? BF_FC
                             : bf_speaker_at(routing->mask ? routing->mask : BF_MASK_7_1, input);
    return speaker >= BF_TC ? below[speaker - BF_TC] : speaker;
}

static void route_speakers(BfRouting* routing)
{
    routing->matrix->inputs = routing->inputs ? routing->inputs : 2;
    routing->matrix->outputs = 2;
    note_speakers(routing);
    for (uint32_t p = 0; p < 2 * routing->matrix->inputs && routing->status == BF_OK; ++p) {
        const uint32_t input = p / 2;
        const uint32_t ear = p % 2;
        const BfSpeaker speaker = speaker_for(routing, input);
        if (speaker == BF_NO_SPEAKER) {
            routing->status = BF_FAIL(
                routing->loader->error, BF_BAD_FILE,
                "channel %u of the audio is for a speaker that 7.1 has no filters for", input + 1);
        } else if (speaker == BF_BC) {
            route_with_gain(routing, input, ear, ear_channel(routing, BF_BL, ear), M_SQRT1_2);
            route_with_gain(routing, input, ear, ear_channel(routing, BF_BR, ear), M_SQRT1_2);
        } else {
            route(routing, input, ear, ear_channel(routing, speaker, ear));
        }
    }
}

// As two cardioid microphones would hear it, 60 degrees to each side; or one that hears all round.
static void route_b_format(BfRouting* routing)
{
    BfMatrix* matrix = routing->matrix;
    matrix->inputs = routing->inputs == 1 ? 1 : 2;
    matrix->outputs = routing->outputs == 1 ? 1 : 2;
    if (matrix->outputs == 1) {
        route_with_gain(routing, 0, 0, 0, M_SQRT2);
        return;
    }
    for (uint32_t p = 0; p < 6; ++p) {
        const uint32_t output = p / 3;
        const double angle = output ? -M_PI / 3 : M_PI / 3;
        const double gains[] = {M_SQRT2, cos(angle), sin(angle)}; // W is recorded 3 dB down
        route_with_gain(routing, output % matrix->inputs, output, p % 3, gains[p % 3] / 2);
    }
}

BfStatus bf_route(BfRouting* routing)
{
    const BfLayoutKind kind = routing->layout.kind;
    const uint32_t channels = routing->channels;
    const uint32_t outputs = routing->outputs;
    if (kind == BF_LAYOUT_PARALLEL) {
        route_parallel(routing);
    } else if (kind == BF_LAYOUT_SPLIT) {
        route_in_turn(routing, 1, outputs && outputs < channels ? outputs : channels);
    } else if (kind == BF_LAYOUT_DRIVERS) {
        route_in_turn(routing, routing->inputs ? routing->inputs : 2, channels);
    } else if (kind == BF_LAYOUT_TRUE_STEREO) {
        route_pairs(routing, 2);
    } else if (kind == BF_LAYOUT_B_FORMAT) {
        route_b_format(routing);
    } else if (kind == BF_LAYOUT_SURROUND || kind == BF_LAYOUT_PAIRS) {
        route_every_pair(routing, kind == BF_LAYOUT_SURROUND);
    } else if (kind == BF_LAYOUT_HESUVI || bf_routing_has_7_1(routing)) {
        route_speakers(routing);
    } else {
        route_pairs(routing, channels / 2);
    }
    return routing->status;
}
