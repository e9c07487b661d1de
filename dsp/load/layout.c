#include "dsp/load/layout.h"

#include "dsp/base/speakers.h"
#include "dsp/load/routing.h"

#include <inttypes.h>

// A plugin's inputs are fixed, and it may leave channels over.
static bool fits(const BfRouting* routing, BfLayoutKind kind)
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
        return (channels == 14 || channels == 7) && bf_routing_is_surround(routing);
    case BF_LAYOUT_BINAURAL:
        return channels % 2 == 0 &&
               (!inputs || channels == 2 * inputs || is_plugin || bf_routing_has_7_1(routing));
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
static bool suits(const BfRouting* routing, BfLayoutKind kind)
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
        return channels > 2 && (channels <= 2 * inputs || bf_routing_has_7_1(routing)) &&
               fits(routing, kind);
    case BF_LAYOUT_DRIVERS:
        return channels > inputs && channels % inputs == 0 && has_outputs;
    case BF_LAYOUT_CIRCLE:
        return channels > BF_EAR_PAIRS && channels % 2 == 0;
    case BF_LAYOUT_PAIRS:
        return inputs > 2 && fits(routing, kind);
    default:
        return bf_layout_is_routing(kind) && fits(routing, kind);
    }
}

static BfLayoutKind choose_by_counts(const BfRouting* routing)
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
    return bf_routing_has_7_1(routing) ? BF_LAYOUT_BINAURAL : BF_LAYOUT_PARALLEL;
}

// What a lone file says of itself, where that is of use. B-format is decoded only for stereo, and
// in a plugin with too few outputs for it: elsewhere its channels are wanted as they are.
static BfLayout stated_layout(const BfRouting* routing)
{
    const BfSound* sound = routing->sounds;
    const bool is_decoded =
        routing->outputs ? routing->outputs <= 2 : routing->inputs == 0 || routing->inputs == 2;
    const bool applies = sound->channels == routing->channels &&
                         (sound->layout.kind != BF_LAYOUT_B_FORMAT ||
                          (is_decoded && (routing->inputs || sound->channels == 4)));
    return applies ? sound->layout : (BfLayout){0};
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

static BfStatus route_packed(const BfRouting* routing)
{
    BfPacking packing = {.inputs = routing->layout.packed_inputs};
    routing->matrix->inputs = packing.inputs;
    routing->matrix->outputs = routing->channels;
    for (const BfSound* sound = routing->sounds; sound < routing->sounds + routing->count;
         ++sound) {
        uint64_t length = 0;
        BF_TRY(bf_layout_packed_length(sound, packing.inputs, &length, routing->loader->error));
        const BfTerm term = {.length = (uint32_t)length, .gain = 1};
        BF_TRY(bf_layout_unpack(routing->loader, sound, packing, term, routing->matrix));
        packing.first_output += sound->channels;
    }
    return BF_OK;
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

static BfStatus refuse(const BfRouting* routing, bool is_asked, bool is_stated)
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

// Refuses a choice by the counts that is as likely to be wrong as right.
static BfStatus check_guess(const BfRouting* routing)
{
    BfLoader* loader = routing->loader;
    const BfLayoutKind kind = routing->layout.kind;
    const uint32_t channels = routing->channels;
    const bool drops_channels =
        kind == BF_LAYOUT_PARALLEL && routing->outputs && channels > routing->outputs;
    if (kind == BF_LAYOUT_HESUVI && routing->count > 1 && routing->count < channels) {
        return BF_REFUSE(loader, BF_REMEDY_LAYOUT,
                         "%u channels in %zu files may be in HeSuVi's order (hesuvi), or the files "
                         "may be one for each ear or for each speaker (binaural)",
                         channels, routing->count);
    }
    if (drops_channels && bf_routing_is_by_ear(routing)) {
        return BF_REFUSE(loader, BF_REMEDY_LAYOUT,
                         "two files of %u channels may be one for each ear (binaural), or lie side "
                         "by side (parallel)",
                         channels / 2);
    }
    if (kind == BF_LAYOUT_PARALLEL && channels > 1 && routing->outputs && loader->request->rig &&
        routing->inputs > 2) {
        return BF_REFUSE(loader, BF_REMEDY_SPEAKERS,
                         "a filter of %u channels does not suit %s by itself: it may be binaural, "
                         "or for other speakers or ambisonics",
                         channels, loader->request->rig);
    }
    return BF_OK;
}

// Speakers that were named come before the audio's own.
static uint32_t mask_of_inputs(const BfLoadRequest* request)
{
    BfRig rig;
    const bool is_named =
        request->rig && !request->joins_plainly && bf_rig_parse(request->rig, &rig, NULL) == BF_OK;
    const uint32_t mask = is_named ? rig.mask : request->speakers;
    return bf_mask_fits(mask, request->inputs) ? mask : 0;
}

// Of a file with a mono take beside its others, a mono plugin plays that one and all else the rest.
static BfSound choose_take(BfLoader* loader, BfSound sound)
{
    if (sound.has_mono_take && loader->request->outputs == 1) {
        bf_note(loader, "%s: using its mono take", sound.file.path);
        sound.channels = 1;
    } else if (sound.has_mono_take) {
        bf_note(loader, "%s: using the %u channels after its mono take", sound.file.path,
                --sound.channels);
        ++sound.taps;
    }
    return sound;
}

static void note_choice(const BfRouting* routing, bool is_asked, bool is_stated)
{
    const BfLayoutKind kind = routing->layout.kind;
    if (kind == BF_LAYOUT_BINAURAL && bf_routing_is_by_ear(routing)) {
        bf_note(routing->loader, "read as binaural (the left ear's file and the right ear's, with "
                                 "a channel for each speaker)");
    } else if (is_stated || (!is_asked && routing->channels > 1)) {
        bf_note(routing->loader, "%u channel%s read as %s%s%s", routing->channels,
                bf_plural(routing->channels), bf_layout_name(kind), layouts[kind].remark,
                is_stated ? ", as the file says" : "");
    }
}

BfStatus bf_layout_route(BfLoader* loader, const BfSound* sounds, size_t count, BfMatrix* matrix)
{
    const BfLoadRequest* request = loader->request;
    BfSound* takes = bf_loader_take(loader, count, sizeof *takes);
    if (!takes) {
        return loader->refusal;
    }
    uint64_t channels = 0;
    for (size_t s = 0; s < count; ++s) {
        takes[s] = choose_take(loader, sounds[s]);
        channels += takes[s].channels;
    }
    if (channels > BF_MAX_CHANNELS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "%" PRIu64 " channels in all are over the limit of %u", channels,
                       BF_MAX_CHANNELS);
    }
    BfRouting routing = {.loader = loader,
                         .matrix = matrix,
                         .sounds = takes,
                         .count = count,
                         .channels = (uint32_t)channels,
                         .inputs = request->inputs,
                         .outputs = request->outputs,
                         .mask = mask_of_inputs(request)};
    // A unit tap has no file, and goes on every channel.
    const bool is_asked = sounds->file.path && bf_layout_is_routing(request->layout.kind);
    routing.layout = is_asked ? request->layout : stated_layout(&routing);
    const bool is_stated = !is_asked && routing.layout.kind != BF_LAYOUT_AUTO;
    if (!is_asked && !is_stated) {
        routing.layout.kind = choose_by_counts(&routing);
        BF_TRY(request->joins_plainly ? BF_OK : check_guess(&routing));
    }
    if (!fits(&routing, routing.layout.kind)) {
        return refuse(&routing, is_asked, is_stated);
    }
    note_choice(&routing, is_asked, is_stated);
    loader->loaded->layout = routing.layout;
    for (BfLayoutKind other = 0; sounds->file.path && other < BF_LAYOUT_COUNT; ++other) {
        loader->loaded->layouts |= (uint32_t)suits(&routing, other) << other;
    }
    return routing.layout.kind == BF_LAYOUT_PACKED ? route_packed(&routing) : bf_route(&routing);
}
