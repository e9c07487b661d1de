#include "dsp/load/brutefir/channels.h"

#include "dsp/design/taps.h"
#include "dsp/load/brutefir/devices.h"

#include <math.h>

enum {
    SUBDELAY_STEPS = 100, // in a frame. As many or more below 0 mean none
    MOST_HALF_LENGTH = 4096,
    KAISER_BETA = 9, // whatever sdf_length gives for it
};

// Gives each of the block's channels its port. A mapping may put several on one.
static void read_mapping(BfBruteReader* reader, const BfBruteBlock* block,
                         const BfBruteDevice* device, BfBruteSide* side)
{
    BfBruteChannel* channels = side->channels + block->first;
    uint32_t count = 0;
    if (!bf_brute_seek(reader, block->values[BF_BRUTE_MAPPING])) {
        for (; count < device->used && count < block->count; ++count) {
            channels[count].port = device->ports[count];
        }
        if (device->used != block->count) {
            bf_brute_refuse(reader, "there %s %u name%s for %u channel%s in use, and no mapping",
                            block->count == 1 ? "is" : "are", block->count, bf_plural(block->count),
                            device->used, bf_plural(device->used));
        }
        return;
    }
    bool has_more = true;
    for (; has_more && count < block->count; has_more = bf_brute_has_more(reader)) {
        channels[count++].port =
            device->ports[bf_brute_whole(reader, "a mapping", 0, (int32_t)device->used - 1)];
    }
    if (has_more || count < block->count) {
        bf_brute_refuse(reader, "the mapping must have a number for each of the %u names",
                        block->count);
    }
}

// As in BruteFIR, a list that is too long runs on into the channels of the next block.
static void read_list(BfBruteReader* reader, const BfBruteBlock* block, int key, BfBruteSide* side)
{
    BfBruteChannel* channel = side->channels + block->first;
    for (bool has_more = bf_brute_seek(reader, block->values[key]); has_more;
         has_more = bf_brute_has_more(reader), ++channel) {
        if (channel == side->channels + BF_MAX_CHANNELS) {
            bf_brute_fail(reader, BF_OVER_LIMIT, "the list is over the limit of %u channels",
                          BF_MAX_CHANNELS);
        } else if (key == BF_BRUTE_MUTE) {
            channel->is_muted = bf_brute_boolean(reader);
        } else if (key == BF_BRUTE_DELAY) {
            channel->delay = bf_brute_whole(reader, "a delay", 0, BF_MAX_TAPS - 1);
        } else {
            channel->subdelay = bf_brute_whole(reader, "a subdelay", INT32_MIN, SUBDELAY_STEPS - 1);
        }
    }
}

// One subdelay, even of 0, delays all the channels on its side by sdf_length.
static void read_subdelays(BfBruteOutline* outline, const BfBruteBlock* block, BfBruteSide* side)
{
    BfBruteReader* reader = &outline->reader;
    read_list(reader, block, BF_BRUTE_SUBDELAY, side);
    bool is_used = false;
    bool has_fraction = false;
    for (bool has_more = bf_brute_seek(reader, block->values[BF_BRUTE_SUBDELAY]); has_more;
         has_more = bf_brute_has_more(reader)) {
        const double steps = bf_brute_number(reader);
        is_used |= steps > -SUBDELAY_STEPS;
        has_fraction |= steps > -SUBDELAY_STEPS && steps != 0;
    }
    const BfBruteToken setting = outline->settings[BF_BRUTE_SDF_LENGTH];
    if (has_fraction && !setting.line) {
        bf_brute_refuse(reader, "a subdelay depends on sdf_length, which " BF_BRUTE_LEFT_OUT
                                "; add it to the config");
    }
    if (is_used && bf_brute_seek(reader, setting)) {
        const int32_t length = bf_brute_whole(reader, "sdf_length", -1, MOST_HALF_LENGTH);
        side->half_length = length > 0 ? (uint32_t)length : 0;
        if (has_fraction && length <= 0) {
            bf_note(reader->loader, "sdf_length is off, so subdelay does nothing, as in BruteFIR");
        }
    }
}

BfStatus bf_brute_read_side(BfBruteOutline* outline, BfBruteKind kind, BfBruteSide* side)
{
    BfBruteReader* reader = &outline->reader;
    *side = (BfBruteSide){.kind = kind, .count = outline->counts[kind]};
    BfBruteDevice* devices = NULL;
    BF_TRY(bf_brute_read_devices(outline, kind, &devices, &side->ports));
    for (const BfBruteDevice* device = devices; device; device = device->next) {
        const BfBruteBlock* block = device->block;
        reader->line = block->line;
        read_mapping(reader, block, device, side);
        read_list(reader, block, BF_BRUTE_DELAY, side);
        read_list(reader, block, BF_BRUTE_MUTE, side);
        read_subdelays(outline, block, side);
        if (bf_brute_seek(reader, block->values[BF_BRUTE_DITHER]) && bf_brute_boolean(reader)) {
            bf_note(reader->loader, "dither is passed over, since the outputs are floats");
        }
    }
    return reader->status;
}

// BruteFIR's own filter: a sinc under the square of a Kaiser window, whose peak is at the delay and
// whose ends are at the filter's.
static BfStatus add_subdelay(BfPipeline* pipeline, const BfSelection* channel, uint32_t half_length,
                             int32_t steps)
{
    const uint32_t last = 2 * half_length;
    float* taps = bf_loader_take(pipeline->loader, last + 1, sizeof *taps);
    if (!taps) {
        return pipeline->loader->refusal;
    }
    const double peak = half_length + (double)steps / SUBDELAY_STEPS;
    for (uint32_t t = 0; t <= last; ++t) {
        const double distance = t - peak;
        const double place = distance / (distance < 0 ? peak : last - peak);
        const double window = bf_bessel_i0(KAISER_BETA * sqrt(fmax(0, 1 - place * place))) /
                              bf_bessel_i0(KAISER_BETA);
        taps[t] = (float)(sin(M_PI * distance) / (M_PI * distance) * window * window);
    }
    const BfTerm term = {
        .rate = bf_pipeline_rate(pipeline), .length = last + 1, .gain = 1, .taps = taps};
    return bf_pipeline_taps(pipeline, channel, term);
}

static BfStatus add_delays(BfPipeline* pipeline, const BfBruteSide* side)
{
    for (uint32_t c = 0; c < side->count; ++c) {
        const BfBruteChannel* channel = &side->channels[c];
        BfSelection one = {0};
        one.has[c] = true;
        const bool has_fraction =
            side->half_length && channel->subdelay && channel->subdelay > -SUBDELAY_STEPS;
        BF_TRY(bf_pipeline_gain(pipeline, &one, 1,
                                (double)channel->delay + (has_fraction ? 0 : side->half_length)));
        BF_TRY(has_fraction ? add_subdelay(pipeline, &one, side->half_length, channel->subdelay)
                            : BF_OK);
    }
    return BF_OK;
}

BfStatus bf_brute_add_side(BfPipeline* pipeline, const BfBruteSide* side)
{
    const bool is_input = side->kind == BF_BRUTE_INPUT;
    BfRoute routes[BF_MAX_CHANNELS];
    for (uint32_t c = 0; c < side->count; ++c) {
        const uint32_t port = side->channels[c].port;
        routes[c] =
            (BfRoute){is_input ? port : c, is_input ? c : port, !side->channels[c].is_muted};
    }
    BF_TRY(is_input ? BF_OK : add_delays(pipeline, side));
    BF_TRY(bf_pipeline_mix(pipeline, is_input ? side->count : side->ports, routes, side->count));
    return is_input ? add_delays(pipeline, side) : BF_OK;
}
