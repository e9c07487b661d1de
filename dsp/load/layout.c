#include "dsp/load/layout.h"

#include "dsp/base/limits.h"

#include <inttypes.h>

// The files' channels side by side, and the matrix that they are going into.
typedef struct {
    BfLoader* loader;
    BfMatrix* matrix;
    const BfSound* sounds;
    uint32_t channels;
    uint32_t inputs;  // as asked for; 0 lets the filter say
    uint32_t outputs; // a plugin's, or 0
} Routing;

// The left and the right ear's channel for FL FR FC LFE RL RR SL SR.
static const uint8_t hesuvi_14[8][2] = {{0, 1}, {8, 7},   {6, 13}, {6, 13},
                                        {4, 5}, {12, 11}, {2, 3},  {10, 9}};
static const uint8_t hesuvi_7[8][2] = {{0, 1}, {1, 0}, {6, 6}, {6, 6},
                                       {4, 5}, {5, 4}, {2, 3}, {3, 2}};

static BfStatus route(const Routing* routing, uint32_t input, uint32_t output, uint32_t channel)
{
    const BfSound* sound = routing->sounds;
    for (; channel >= sound->channels; ++sound) {
        channel -= sound->channels;
    }
    const BfTerm term = {.rate = sound->rate,
                         .length = (uint32_t)sound->frames,
                         .gain = 1,
                         .taps = sound->taps[channel]};
    return bf_matrix_add(routing->loader, routing->matrix, input, output, term);
}

// A plugin's inputs are fixed, and it may leave channels over.
static bool fits(const Routing* routing, BfLayout layout)
{
    const uint32_t channels = routing->channels;
    const uint32_t inputs = routing->inputs;
    const bool is_plugin = routing->outputs != 0;
    switch (layout.kind) {
    case BF_LAYOUT_PARALLEL:
        return channels == 1 || !inputs || channels == inputs || (is_plugin && channels > inputs);
    case BF_LAYOUT_SPLIT:
        return inputs <= 1 || is_plugin;
    case BF_LAYOUT_TRUE_STEREO:
        return is_plugin ? channels >= 4 : channels == 4 && (!inputs || inputs == 2);
    case BF_LAYOUT_HESUVI:
        return (channels == 14 || channels == 7) &&
               (is_plugin ? inputs <= 8 : !inputs || inputs == 2 || inputs == 6 || inputs == 8);
    default:
        return !inputs || inputs == layout.packed_inputs || is_plugin;
    }
}

static BfLayoutKind choose(const Routing* routing)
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
    if (fits(routing, (BfLayout){.kind = BF_LAYOUT_HESUVI})) {
        return BF_LAYOUT_HESUVI;
    }
    return BF_LAYOUT_PARALLEL;
}

static BfStatus refuse(const Routing* routing, BfLayoutKind asked)
{
    static const char* const needs[] = {
        [BF_LAYOUT_PARALLEL] = "parallel takes 1 channel, or one for each input",
        [BF_LAYOUT_SPLIT] = "split takes 1 input",
        [BF_LAYOUT_TRUE_STEREO] = "true-stereo takes 4 channels and 2 inputs",
        [BF_LAYOUT_HESUVI] = "hesuvi takes 14 or 7 channels and 2, 6 or 8 inputs",
        [BF_LAYOUT_PACKED] = "packed:N takes N inputs",
    };
    BfError* error = routing->loader->error;
    const uint32_t inputs = routing->inputs ? routing->inputs : 2;
    bf_error_set(error, "a filter of %u channel%s on %u input%s", routing->channels,
                 bf_plural(routing->channels), inputs, bf_plural(inputs));
    if (asked != BF_LAYOUT_AUTO) {
        return BF_REFUSE(routing->loader, BF_REMEDY_LAYOUT, "%s does not fit the layout: %s",
                         error->message, needs[asked]);
    }
    return BF_REFUSE(routing->loader, BF_REMEDY_LAYOUT, "%s fits no layout: %s; %s; %s; %s; %s",
                     error->message, needs[BF_LAYOUT_PARALLEL], needs[BF_LAYOUT_SPLIT],
                     needs[BF_LAYOUT_TRUE_STEREO], needs[BF_LAYOUT_HESUVI],
                     needs[BF_LAYOUT_PACKED]);
}

static void note_leading(const Routing* routing, uint32_t used)
{
    if (used < routing->channels) {
        bf_note(routing->loader, "using the first %u of the filter's %u channels", used,
                routing->channels);
    }
}

static BfStatus route_parallel(const Routing* routing)
{
    BfMatrix* matrix = routing->matrix;
    const uint32_t channels = routing->channels;
    matrix->inputs = routing->inputs ? routing->inputs : channels == 1 ? 2 : channels;
    matrix->outputs = routing->outputs ? routing->outputs : matrix->inputs;
    const bool one_each = channels >= matrix->outputs && channels > 1;
    note_leading(routing, one_each ? matrix->outputs : 1);
    BfStatus status = BF_OK;
    for (uint32_t o = 0; o < matrix->outputs && status == BF_OK; ++o) {
        status = route(routing, o < matrix->inputs ? o : 0, o, one_each ? o : 0);
    }
    return status;
}

static BfStatus route_split(const Routing* routing)
{
    const bool too_many = routing->outputs && routing->outputs < routing->channels;
    routing->matrix->inputs = 1;
    routing->matrix->outputs = too_many ? routing->outputs : routing->channels;
    note_leading(routing, routing->matrix->outputs);
    BfStatus status = BF_OK;
    for (uint32_t o = 0; o < routing->matrix->outputs && status == BF_OK; ++o) {
        status = route(routing, 0, o, o);
    }
    return status;
}

static BfStatus route_true_stereo(const Routing* routing)
{
    routing->matrix->inputs = routing->matrix->outputs = 2;
    note_leading(routing, 4);
    BfStatus status = BF_OK;
    for (uint32_t c = 0; c < 4 && status == BF_OK; ++c) {
        status = route(routing, c / 2, c % 2, c);
    }
    return status;
}

static BfStatus route_hesuvi(const Routing* routing)
{
    const uint8_t(*ears)[2] = routing->channels == 14 ? hesuvi_14 : hesuvi_7;
    const uint32_t inputs = routing->inputs ? routing->inputs : 2;
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = 2;
    ears += inputs == 1 ? 2 : 0; // one input is the centre
    BfStatus status = BF_OK;
    for (uint32_t p = 0; p < 2 * inputs && status == BF_OK; ++p) {
        status = route(routing, p / 2, p % 2, ears[p / 2][p % 2]);
    }
    return status;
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
    BfStatus status = BF_OK;
    for (uint32_t p = 0; p < packing.inputs * sound->channels && status == BF_OK; ++p) {
        const uint32_t input = p / sound->channels;
        const uint32_t channel = p % sound->channels;
        term.taps = sound->taps[channel] + input * each + packing.offset;
        status = bf_matrix_add(loader, matrix, input, packing.first_output + channel, term);
    }
    return status;
}

static BfStatus route_packed(const Routing* routing, uint32_t inputs)
{
    routing->matrix->inputs = inputs;
    routing->matrix->outputs = routing->channels;
    BfPacking packing = {.inputs = inputs};
    BfStatus status = BF_OK;
    for (const BfSound* sound = routing->sounds;
         packing.first_output < routing->channels && status == BF_OK; ++sound) {
        uint64_t length = 0;
        status = bf_layout_packed_length(sound, inputs, &length, routing->loader->error);
        const BfTerm term = {.length = (uint32_t)length, .gain = 1};
        status = status != BF_OK
                     ? status
                     : bf_layout_unpack(routing->loader, sound, packing, term, routing->matrix);
        packing.first_output += sound->channels;
    }
    return status;
}

static void note_choice(const Routing* routing, BfLayoutKind kind)
{
    if (kind == BF_LAYOUT_TRUE_STEREO) {
        bf_note(routing->loader, "4 channels read as true-stereo (LL, LR, RL, RR); if they are "
                                 "B-format, use one input with the split layout");
    } else if (routing->channels > 1) {
        bf_note(routing->loader, "%u channels read as %s", routing->channels, bf_layout_name(kind));
    }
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
    const Routing routing = {loader,          matrix,          sounds, (uint32_t)channels,
                             request->inputs, request->outputs};
    BfLayout layout =
        request->file_count ? request->layout : (BfLayout){.kind = BF_LAYOUT_PARALLEL};
    if (layout.kind == BF_LAYOUT_AUTO) {
        layout.kind = choose(&routing);
    }
    if (!fits(&routing, layout)) {
        return refuse(&routing, request->layout.kind);
    }
    if (request->layout.kind == BF_LAYOUT_AUTO) {
        note_choice(&routing, layout.kind);
    }
    loader->loaded->layout = layout;
    switch (layout.kind) {
    case BF_LAYOUT_SPLIT:
        return route_split(&routing);
    case BF_LAYOUT_TRUE_STEREO:
        return route_true_stereo(&routing);
    case BF_LAYOUT_HESUVI:
        return route_hesuvi(&routing);
    case BF_LAYOUT_PACKED:
        return route_packed(&routing, layout.packed_inputs);
    default:
        return route_parallel(&routing);
    }
}
