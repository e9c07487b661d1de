#include "dsp/load/layout.h"

#include "dsp/base/speakers.h"

#include <inttypes.h>
#include <math.h>

enum {
    EAR_PAIRS = 16, // channels for the two ears of 7.1
};

// The files' channels side by side, and the matrix that they are going into.
typedef struct {
    BfLoader* loader;
    BfMatrix* matrix;
    const BfSound* sounds;
    uint32_t channels;
    uint32_t inputs;  // as asked for; 0 lets the filter say
    uint32_t outputs; // a plugin's, or 0
    BfLayout layout;
    BfStatus status; // the first failure, after which nothing more is routed
} Routing;

static void route_with_gain(Routing* routing, uint32_t input, uint32_t output, uint32_t channel,
                            double gain)
{
    const BfSound* sound = routing->sounds;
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

static void route(Routing* routing, uint32_t input, uint32_t output, uint32_t channel)
{
    route_with_gain(routing, input, output, channel, 1);
}

// Whether the inputs can be told as speakers.
static bool is_surround(const Routing* routing)
{
    const BfLoadRequest* request = routing->loader->request;
    const uint32_t inputs = routing->inputs;
    return routing->outputs ? inputs <= 8
                            : !inputs || inputs == 2 || inputs == 6 || inputs == 8 ||
                                  bf_mask_fits(request->speakers, request->inputs);
}

static bool has_ears_of_7_1(const Routing* routing)
{
    return routing->channels == EAR_PAIRS && routing->inputs && is_surround(routing);
}

// A plugin's inputs are fixed, and it may leave channels over.
static bool fits(const Routing* routing, BfLayoutKind kind)
{
    const uint32_t channels = routing->channels;
    const uint32_t inputs = routing->inputs;
    const bool is_plugin = routing->outputs != 0;
    switch (kind) {
    case BF_LAYOUT_PARALLEL:
        return channels == 1 || !inputs || channels == inputs || (is_plugin && channels > inputs);
    case BF_LAYOUT_SPLIT:
        return inputs <= 1 || is_plugin;
    case BF_LAYOUT_TRUE_STEREO:
        return is_plugin ? channels >= 4 : channels == 4 && (!inputs || inputs == 2);
    case BF_LAYOUT_HESUVI:
        return (channels == 14 || channels == 7) && is_surround(routing);
    case BF_LAYOUT_BINAURAL:
        return channels % 2 == 0 &&
               (!inputs || channels == 2 * inputs || is_plugin || has_ears_of_7_1(routing));
    case BF_LAYOUT_DRIVERS:
        return is_plugin || channels % (inputs ? inputs : 2) == 0;
    case BF_LAYOUT_B_FORMAT:
        return channels >= 3 && (inputs <= 2 || is_plugin);
    case BF_LAYOUT_SURROUND:
    case BF_LAYOUT_PAIRS:
        return (channels == 2 || channels == 4) && inputs >= 2 && inputs % 2 == 0 &&
               (!is_plugin || routing->outputs == inputs) &&
               (kind == BF_LAYOUT_PAIRS || inputs >= 6);
    default:
        return !inputs || inputs == routing->layout.packed_inputs || is_plugin;
    }
}

// Whether it is worth offering: it fits, and what it says of the channels can be true.
static bool suits(const Routing* routing, BfLayoutKind kind)
{
    const uint32_t channels = routing->channels;
    const uint32_t inputs = routing->inputs ? routing->inputs : 2;
    const bool has_outputs = !routing->outputs || channels <= routing->outputs;
    switch (kind) {
    case BF_LAYOUT_SPLIT:
        return channels > 1 && fits(routing, kind);
    case BF_LAYOUT_TRUE_STEREO:
        return channels == 4 && fits(routing, kind);
    case BF_LAYOUT_PACKED:
        return inputs > 1 && channels > 1 && has_outputs && routing->sounds->frames % inputs == 0;
    case BF_LAYOUT_BINAURAL:
        return channels > 2 && (channels <= 2 * inputs || has_ears_of_7_1(routing)) &&
               fits(routing, kind);
    case BF_LAYOUT_DRIVERS:
        return channels > inputs && channels % inputs == 0 && has_outputs;
    case BF_LAYOUT_CIRCLE:
        return channels > EAR_PAIRS && channels % 2 == 0;
    case BF_LAYOUT_PAIRS:
        return inputs > 2 && fits(routing, kind);
    default:
        return bf_layout_is_routing(kind) && fits(routing, kind);
    }
}

static BfLayoutKind choose_by_counts(const Routing* routing)
{
    const uint32_t channels = routing->channels;
    const uint32_t inputs = routing->inputs || channels == 1 ? routing->inputs : 2;
    if (routing->outputs > 1 && inputs == 1) {
        return channels == 1 ? BF_LAYOUT_PARALLEL : BF_LAYOUT_SPLIT;
    }
    if (channels == 1 || channels == inputs || routing->outputs == 1) {
        return BF_LAYOUT_PARALLEL;
    }
    if (inputs == 1) {
        return BF_LAYOUT_SPLIT;
    }
    if (channels == 4 && inputs == 2) {
        return BF_LAYOUT_TRUE_STEREO;
    }
    if (routing->outputs && routing->sounds->layout.kind == BF_LAYOUT_AUTO &&
        fits(routing, BF_LAYOUT_SURROUND)) {
        return BF_LAYOUT_SURROUND;
    }
    if (fits(routing, BF_LAYOUT_HESUVI)) {
        return BF_LAYOUT_HESUVI;
    }
    return has_ears_of_7_1(routing) ? BF_LAYOUT_BINAURAL : BF_LAYOUT_PARALLEL;
}

// What a lone file says of itself, where that is of use. B-format is decoded only for stereo, and
// in a plugin with too few outputs for it: elsewhere its channels are wanted as they are.
static BfLayout stated_layout(const Routing* routing)
{
    const BfSound* sound = routing->sounds;
    const bool is_decoded =
        routing->outputs ? routing->outputs <= 2 : routing->inputs == 0 || routing->inputs == 2;
    const bool applies = sound->channels == routing->channels &&
                         (sound->layout.kind != BF_LAYOUT_B_FORMAT ||
                          (is_decoded && (routing->inputs || sound->channels == 4)));
    return applies ? sound->layout : (BfLayout){0};
}

static void note_leading(const Routing* routing, uint32_t used)
{
    if (used < routing->channels) {
        bf_note(routing->loader, "using the first %u of the filter's %u channels", used,
                routing->channels);
    }
}

static void route_parallel(Routing* routing)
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
static void route_in_turn(Routing* routing, uint32_t inputs, uint32_t outputs)
{
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = outputs;
    note_leading(routing, outputs);
    for (uint32_t c = 0; c < outputs; ++c) {
        route(routing, c % inputs, c, c);
    }
}

// Each input has two of the first channels: one for the left output, and one for the right.
static void route_pairs(Routing* routing, uint32_t inputs)
{
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = 2;
    note_leading(routing, 2 * inputs);
    for (uint32_t c = 0; c < 2 * inputs; ++c) {
        route(routing, c / 2, c % 2, c);
    }
}

// One side's input of a stereo or true-stereo filter, to the pair of outputs from `left` on.
static void route_side(Routing* routing, uint32_t input, uint32_t side, uint32_t left, double gain)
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
static void route_every_pair(Routing* routing, bool has_centre)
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
static uint32_t ear_channel(const Routing* routing, BfSpeaker speaker, uint32_t ear)
{
    // For FL FR FC LFE BL BR SL SR.
    static const uint8_t hesuvi_14[8][2] = {{0, 1}, {8, 7},   {6, 13}, {6, 13},
                                            {4, 5}, {12, 11}, {2, 3},  {10, 9}};
    static const uint8_t hesuvi_7[8][2] = {{0, 1}, {1, 0}, {6, 6}, {6, 6},
                                           {4, 5}, {5, 4}, {2, 3}, {3, 2}};
    static const uint8_t places[] = {0, 1, 2, 3, 4, 5, 0, 1, 4, 6, 7};
    const uint32_t place = places[speaker - BF_FL];
    return routing->channels == EAR_PAIRS
               ? 2 * place + ear
               : (routing->channels == 14 ? hesuvi_14 : hesuvi_7)[place][ear];
}

static void note_speakers(const BfLoader* loader, uint32_t inputs)
{
    const uint32_t given = loader->request->speakers;
    const bool is_given = bf_mask_fits(given, loader->request->inputs);
    BfRig rig;
    if (!loader->follows && !loader->is_second &&
        bf_rig_of_mask(is_given ? given : BF_MASK_7_1, &rig)) {
        rig.count = inputs < rig.count ? inputs : rig.count;
        loader->loaded->downmix = bf_rig_downmix(&rig);
        loader->loaded->is_for_7_1 = true;
    }
}

static void route_speakers(Routing* routing)
{
    const BfLoadRequest* request = routing->loader->request;
    routing->matrix->inputs = routing->inputs ? routing->inputs : 2;
    routing->matrix->outputs = 2;
    note_speakers(routing->loader, routing->matrix->inputs);
    for (uint32_t p = 0; p < 2 * routing->matrix->inputs && routing->status == BF_OK; ++p) {
        const uint32_t input = p / 2;
        const uint32_t ear = p % 2;
        const BfSpeaker speaker =
            routing->inputs == 1 ? BF_FC
                                 : bf_likely_speaker(request->speakers, request->inputs, input);
        if (speaker == BF_NO_SPEAKER || speaker >= BF_TC) {
            routing->status = BF_FAIL(
                routing->loader->error, BF_BAD_FILE,
                "channel %u of the audio is for a speaker that 7.1 has no filters for", input + 1);
        } else if (speaker == BF_BC) {
            bf_note(routing->loader,
                    "the back centre goes through both back speakers' filters, 3 dB down");
            route_with_gain(routing, input, ear, ear_channel(routing, BF_BL, ear), M_SQRT1_2);
            route_with_gain(routing, input, ear, ear_channel(routing, BF_BR, ear), M_SQRT1_2);
        } else {
            route(routing, input, ear, ear_channel(routing, speaker, ear));
        }
    }
}

// As two cardioid microphones would hear it, 60 degrees to each side; or one that hears all round.
static void route_b_format(Routing* routing)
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

BfStatus bf_layout_packed_length(const BfSound* sound, uint32_t inputs, uint64_t* length,
                                 BfError* error)
{
    *length = sound->frames / inputs;
    if (sound->frames % inputs) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%" PRIu64 " frames do not divide into %u packed filters", sound->frames,
                       inputs);
    }
    return BF_OK;
}

BfStatus bf_layout_unpack(BfLoader* loader, const BfSound* sound, BfPacking packing, BfTerm term,
                          BfMatrix* matrix)
{
    const uint64_t each = sound->frames / packing.inputs;
    term.rate = sound->rate;
    for (uint32_t p = 0; p < packing.inputs * sound->channels; ++p) {
        const uint32_t input = p / sound->channels;
        const uint32_t channel = p % sound->channels;
        term.taps = sound->taps[channel] + input * each + packing.offset;
        BF_TRY(bf_matrix_add(loader, matrix, input, packing.first_output + channel, term));
    }
    return BF_OK;
}

static void route_packed(Routing* routing)
{
    BfPacking packing = {.inputs = routing->layout.packed_inputs};
    routing->matrix->inputs = packing.inputs;
    routing->matrix->outputs = routing->channels;
    for (const BfSound* sound = routing->sounds;
         packing.first_output < routing->channels && routing->status == BF_OK; ++sound) {
        uint64_t length = 0;
        routing->status =
            bf_layout_packed_length(sound, packing.inputs, &length, routing->loader->error);
        if (routing->status == BF_OK) {
            const BfTerm term = {.length = (uint32_t)length, .gain = 1};
            routing->status =
                bf_layout_unpack(routing->loader, sound, packing, term, routing->matrix);
        }
        packing.first_output += sound->channels;
    }
}

static BfStatus route_layout(Routing* routing)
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
    } else if (kind == BF_LAYOUT_PACKED) {
        route_packed(routing);
    } else if (kind == BF_LAYOUT_SURROUND || kind == BF_LAYOUT_PAIRS) {
        route_every_pair(routing, kind == BF_LAYOUT_SURROUND);
    } else if (kind == BF_LAYOUT_HESUVI || has_ears_of_7_1(routing)) {
        route_speakers(routing);
    } else {
        route_pairs(routing, channels / 2);
    }
    return routing->status;
}

static const struct {
    const char* needs;
    const char* remark; // for the note on the choice
} layouts[BF_LAYOUT_COUNT] = {
    [BF_LAYOUT_PARALLEL] = {"parallel takes 1 channel, or one for each input", ""},
    [BF_LAYOUT_SPLIT] = {"split takes 1 input", ""},
    [BF_LAYOUT_TRUE_STEREO] =
        {"true-stereo takes 4 channels and 2 inputs",
         " (LL, LR, RL, RR); B-format and a crossover's drivers have other layouts"},
    [BF_LAYOUT_HESUVI] = {"hesuvi takes 14 or 7 channels and 2, 6 or 8 inputs", ""},
    [BF_LAYOUT_PACKED] = {"packed:N takes N inputs", ""},
    [BF_LAYOUT_BINAURAL] = {"binaural takes 2 channels for each input",
                            " (the left and the right ear for each speaker)"},
    [BF_LAYOUT_DRIVERS] = {"drivers takes as many channels for each input", ""},
    [BF_LAYOUT_B_FORMAT] = {"b-format takes 3 or more channels and 1 or 2 inputs",
                            " (W, X, Y), and decoded"},
    [BF_LAYOUT_SURROUND] = {"surround takes 2 or 4 channels, and 6 or more inputs in pairs",
                            " (L R C LFE, then pairs); pairs is for speakers with no centre"},
    [BF_LAYOUT_PAIRS] = {"pairs takes 2 or 4 channels, and inputs in pairs", ""},
};

static BfStatus refuse(const Routing* routing, bool is_asked, bool is_stated)
{
    BfError* error = routing->loader->error;
    const uint32_t inputs = routing->inputs ? routing->inputs : 2;
    bf_error_set(error, "a filter of %u channel%s on %u input%s", routing->channels,
                 bf_plural(routing->channels), inputs, bf_plural(inputs));
    routing->loader->remedy = BF_REMEDY_LAYOUT;
    if (is_stated && routing->layout.kind == BF_LAYOUT_PACKED) {
        return BF_FAIL(error, BF_BAD_FILE, "%s, where the file says that it is packed for %u",
                       error->message, routing->layout.packed_inputs);
    }
    if (is_asked || is_stated) {
        return BF_FAIL(error, BF_BAD_FILE, "%s does not fit the layout: %s", error->message,
                       layouts[routing->layout.kind].needs);
    }
    bf_error_set(error, "%s fits no layout by itself", error->message);
    for (BfLayoutKind kind = 0; kind < BF_LAYOUT_COUNT; ++kind) {
        if (bf_layout_is_routing(kind)) {
            bf_error_set(error, "%s%s %s", error->message, kind == BF_LAYOUT_PARALLEL ? ":" : ";",
                         layouts[kind].needs);
        }
    }
    return BF_BAD_FILE;
}

bool bf_layout_is_routing(BfLayoutKind kind)
{
    return layouts[kind].needs;
}

BfStatus bf_layout_route(BfLoader* loader, const BfSound* sounds, size_t count, BfMatrix* matrix)
{
    const BfLoadRequest* request = loader->request;
    uint64_t channels = 0;
    for (size_t s = 0; s < count; ++s) {
        channels += sounds[s].channels;
    }
    if (channels > BF_MAX_CHANNELS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "%" PRIu64 " channels in all are over the limit of %u", channels,
                       BF_MAX_CHANNELS);
    }
    Routing routing = {loader,          matrix,           sounds,          (uint32_t)channels,
                       request->inputs, request->outputs, request->layout, BF_OK};
    // A unit tap has no file, and goes on every channel.
    const bool is_asked = sounds->file.path && bf_layout_is_routing(request->layout.kind);
    routing.layout = is_asked ? request->layout : stated_layout(&routing);
    const bool is_stated = !is_asked && routing.layout.kind != BF_LAYOUT_AUTO;
    if (!is_asked && !is_stated) {
        routing.layout.kind = choose_by_counts(&routing);
    }
    const BfLayoutKind kind = routing.layout.kind;
    if (!fits(&routing, kind)) {
        return refuse(&routing, is_asked, is_stated);
    }
    if (is_stated || (!is_asked && channels > 1)) {
        bf_note(loader, "%u channel%s read as %s%s%s", routing.channels, bf_plural(channels),
                bf_layout_name(kind), layouts[kind].remark, is_stated ? ", as the file says" : "");
    }
    loader->loaded->layout = routing.layout;
    for (BfLayoutKind other = 0; sounds->file.path && other < BF_LAYOUT_COUNT; ++other) {
        loader->loaded->layouts |= (uint32_t)suits(&routing, other) << other;
    }
    return route_layout(&routing);
}
