#include "dsp/device/upload.h"

#include <stdlib.h>
#include <string.h>

static uint32_t taps_before(const BfStage* stage)
{
    return stage->first_tap > 0 ? (uint32_t)stage->first_tap : 0;
}

static uint32_t taps_within(const BfStage* stage, BfFilter filter)
{
    const int64_t stage_end = stage->first_tap + (int64_t)stage->partitions * stage->block;
    const int64_t end = stage_end < filter.length ? stage_end : filter.length;
    return end > taps_before(stage) ? (uint32_t)end - taps_before(stage) : 0;
}

size_t bf_upload_size(const BfResponse* response, const BfStage* stage)
{
    size_t size = 1 + response->path_count * sizeof(BfPath);
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        size += sizeof(uint32_t) + taps_within(stage, response->filters[f]) * sizeof(float);
    }
    return size;
}

BfStage bf_upload_pack(void* upload, const BfResponse* response, const BfStage* stage)
{
    BfPath* paths = upload;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        paths[p] = response->paths[p];
    }
    uint32_t* lengths = (uint32_t*)(paths + response->path_count);
    float* taps = (float*)(lengths + response->filter_count);
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        lengths[f] = taps_within(stage, response->filters[f]);
        if (lengths[f]) {
            memcpy(taps, response->filters[f].taps + taps_before(stage), lengths[f] * sizeof *taps);
            taps += lengths[f];
        }
    }
    BfStage moved = *stage;
    moved.first_tap -= (int32_t)taps_before(stage);
    return moved;
}

BfStatus bf_upload_unpack(void* upload, const BfOrder* order, BfResponse* response, BfError* error)
{
    *response = (BfResponse){
        .rate = order->rate,
        .inputs = order->inputs,
        .outputs = order->outputs,
        .filter_count = order->filter_count,
        .path_count = order->path_count,
        .filters = calloc((size_t)order->filter_count + 1, sizeof(BfFilter)),
        .paths = upload,
    };
    if (!response->filters) {
        return BF_FAIL_MEMORY(error);
    }
    uint32_t* lengths = (uint32_t*)(response->paths + order->path_count);
    float* taps = (float*)(lengths + order->filter_count);
    for (uint32_t f = 0; f < order->filter_count; ++f) {
        response->filters[f] = (BfFilter){taps, lengths[f]};
        taps += lengths[f];
    }
    return BF_OK;
}
