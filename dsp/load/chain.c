#include "dsp/load/chain.h"

#include "dsp/load/directions/directions.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/layout.h"
#include "dsp/load/mix.h"

// A plugin is given several files only as a set that belongs together.
static BfStatus check_rates(BfLoader* loader, const BfSound* sounds, size_t count)
{
    const BfLoadRequest* request = loader->request;
    const BfSound* first = NULL;
    for (const BfSound* sound = sounds; sound < sounds + count; ++sound) {
        first = first || !sound->rate ? first : sound;
        if (sound->rate && sound->rate != first->rate && !request->outputs &&
            request->layout.kind == BF_LAYOUT_AUTO) {
            return BF_REFUSE(
                loader, BF_REMEDY_LAYOUT,
                "%s is at %u Hz and %s at %u Hz; if they are one filter for each rate, "
                "give one name with {rate} in it; as channels they need a layout",
                first->file.path, first->rate, sound->file.path, sound->rate);
        }
    }
    return BF_OK;
}

BfStatus bf_chain_route(BfLoader* loader, const BfSound* sounds, size_t count,
                        BfResponse** response)
{
    BfMatrix matrix = {.store = count == 1 ? sounds->store : NULL};
    BfStatus status = BF_OK;
    if (bf_has_directions(loader, sounds)) {
        status = bf_place_sounds(loader, sounds, count, response);
    } else {
        BF_TRY(check_rates(loader, sounds, count));
        status = bf_layout_route(loader, sounds, count, &matrix);
        status = status != BF_OK ? status : bf_mix_fitted(loader, &matrix, response);
    }
    if (status != BF_OK && count > 1) {
        return BF_FAIL(loader->error, status, "%s and %zu more: %s", sounds->file.path, count - 1,
                       loader->error->message);
    }
    return sounds->file.path ? bf_loader_blame(loader, status, sounds->file.path) : status;
}

BfStatus bf_chain_read(BfLoader* loader, BfSound* sounds, size_t count, BfResponse** response)
{
    const BfLayout layout = loader->request->layout;
    for (BfSound* sound = sounds; sound < sounds + count; ++sound) {
        sound->most_frames =
            (uint64_t)BF_MAX_TAPS * (layout.kind == BF_LAYOUT_PACKED ? layout.packed_inputs : 1);
        sound->may_be_circle = layout.kind == BF_LAYOUT_AUTO || layout.kind == BF_LAYOUT_CIRCLE;
        bool has_routing = false;
        BF_TRY(bf_format_read(loader, sound, count == 1 ? response : NULL, &has_routing));
        if (has_routing && count > 1) {
            return BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                           "%s: this has its own routing, and cannot stand beside other files",
                           sound->file.path);
        }
        if (has_routing) {
            if (layout.kind != BF_LAYOUT_AUTO) {
                bf_warn(loader, "%s: this has its own routing, so the layout does not apply",
                        sound->file.path);
            }
            return BF_OK;
        }
    }
    return bf_chain_route(loader, sounds, count, response);
}

BfLoadRequest bf_chain_request(const BfLoader* loader, const BfSeries* series, uint32_t inputs)
{
    BfLoadRequest request = *loader->request;
    request.inputs = series->count ? bf_series_width(series) : inputs;
    request.outputs = 0;
    request.layout = (BfLayout){0};
    request.rig = loader->loaded->scene ? NULL : request.rig;
    request.head_turns = false;
    for (uint32_t s = 0; s < series->count; ++s) {
        request.speakers = series->steps[s]->outputs == request.inputs &&
                                   series->steps[s]->inputs == request.inputs
                               ? request.speakers
                               : 0;
    }
    return request;
}

BfStatus bf_chain_follow(BfLoader* loader, BfSeries* series, uint32_t inputs,
                         const BfLocation* file)
{
    const BfLayout layout = loader->loaded->layout;
    const uint32_t layouts = loader->loaded->layouts;
    const BfLoadRequest* outer = loader->request;
    const bool outer_follows = loader->follows;
    const BfLoadRequest request = bf_chain_request(loader, series, inputs);
    loader->request = &request;
    loader->follows |= series->count > 0;
    BfResponse* step = NULL;
    const BfStatus status = bf_chain_read(loader, &(BfSound){.file = *file}, 1, &step);
    loader->request = outer;
    loader->follows = outer_follows;
    loader->loaded->layout = layout;
    loader->loaded->layouts = layouts;
    return bf_series_add(loader, series, status, step);
}
