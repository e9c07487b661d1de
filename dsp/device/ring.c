#include "dsp/device/ring.h"

#include "dsp/base/memory.h"

// Offsets in bytes. The counts come first.
typedef struct {
    size_t times;
    size_t notes;
    size_t input;
    size_t output;
    size_t end;
} Layout;

static size_t after(size_t offset, size_t bytes)
{
    return (offset + bytes + BF_CACHE_LINE - 1) / BF_CACHE_LINE * BF_CACHE_LINE;
}

static Layout layout_of(const BfOrder* order)
{
    const size_t slots = order->slots;
    const size_t channel = slots * order->stage.steps * order->stage.block * sizeof(float);
    Layout layout;
    layout.times = after(0, sizeof(BfRingCounts));
    layout.notes = after(layout.times, slots * sizeof(BfJobTimes));
    layout.input = after(layout.notes, slots * sizeof(BfJobNote));
    layout.output = after(layout.input, order->inputs * channel);
    layout.end = after(layout.output, order->outputs * channel);
    return layout;
}

size_t bf_ring_size(const BfOrder* order)
{
    return layout_of(order).end;
}

BfRing bf_ring_at(void* memory, const BfOrder* order)
{
    const Layout layout = layout_of(order);
    char* bytes = memory;
    const BfSlots slots = {
        .inputs = order->inputs,
        .outputs = order->outputs,
        .span = order->stage.steps * order->stage.block,
        .input_slots = order->slots,
        .output_slots = order->slots,
        .input = (float*)(bytes + layout.input),
        .output = (float*)(bytes + layout.output),
        .notes = (BfJobNote*)(bytes + layout.notes),
    };
    return (BfRing){memory, (BfJobTimes*)(bytes + layout.times), slots};
}
