#include "dsp/device/ring.h"

#include "dsp/base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

// Offsets in bytes. The counts come first.
typedef struct {
    size_t times;
    size_t notes;
    size_t input;
    size_t output;
    size_t end;
} Layout;

static size_t round_up(size_t offset, size_t unit)
{
    return (offset + unit - 1) / unit * unit;
}

// The input has pages of its own.
static Layout layout_of(const BfOrder* order)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t channel = (size_t)order->stage.steps * order->stage.block * sizeof(float);
    Layout layout;
    layout.times = round_up(sizeof(BfRingCounts), BF_CACHE_LINE);
    layout.notes = layout.times + order->output_slots * sizeof(BfJobTimes);
    layout.input = round_up(layout.notes + order->input_slots * sizeof(BfJobNote), page);
    layout.output = round_up(layout.input + channel * order->inputs * order->input_slots, page);
    layout.end = layout.output + channel * order->outputs * order->output_slots;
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
        .input_slots = order->input_slots,
        .output_slots = order->output_slots,
        .input = (float*)(bytes + layout.input),
        .output = (float*)(bytes + layout.output),
        .notes = (BfJobNote*)(bytes + layout.notes),
    };
    return (BfRing){memory, (BfJobTimes*)(bytes + layout.times), slots};
}

void bf_ring_protect_input(const BfRing* ring)
{
    const BfSlots* slots = &ring->slots;
    mprotect(slots->input, (size_t)(slots->output - slots->input) * sizeof(float), PROT_READ);
}
