// How long commands take. Every kernel is bound by memory.
#include "kernels/arguments.h"
#include "tests/simulator/simulator.h"

#include <math.h>
#include <string.h>

#define BUS_BANDWIDTH 12e9    // bytes a second: sixteen lanes of PCIe 3
#define MEMORY_LATENCY 0.5e-6 // seconds, for which each work-item waits for
#define ITEM_BYTES 64.0       // this many bytes
#define PAIR_BYTES 16.0
#define FFT_BYTES 256.0 // for an item's eight points, in and out, at half of a copy's speed

double transfer_seconds(size_t bytes)
{
    return (double)bytes / BUS_BANDWIDTH;
}

// The multiply and the overlap have their shape last.
static BfSums shape_of(const Object* kernel)
{
    size_t last = MOST_ARGUMENTS - 1;
    while (last && !kernel->sizes[last]) {
        --last;
    }
    BfSums shape;
    memcpy(&shape, kernel->arguments[last], sizeof shape);
    return shape;
}

// Spectra that all bands read, with no cache.
static double reads_of(const Object* kernel)
{
    Object* list = NULL;
    memcpy(&list, kernel->arguments[3], sizeof(Object*));
    const BfProduct* terms = list->data;
    const bool is_counted = list->reads > 0;
    for (size_t t = 0; !is_counted && t < list->size / sizeof *terms - 1; ++t) {
        list->reads += terms[t].count;
        for (size_t j = 0; j < BF_BAND_OUTPUTS; ++j) {
            list->reads += terms[t].spectra[j] == BF_NO_SPECTRUM ? 0 : terms[t].count;
        }
    }
    return list->reads;
}

static double item_bytes(const Object* kernel, size_t rows)
{
    if (strcmp(kernel->name, "forward") == 0 || strcmp(kernel->name, "inverse") == 0) {
        return FFT_BYTES;
    }
    if (strcmp(kernel->name, "overlap_add") == 0) {
        return PAIR_BYTES * (shape_of(kernel).slices + 3);
    }
    if (strncmp(kernel->name, "multiply", strlen("multiply")) == 0) {
        const BfSums shape = shape_of(kernel);
        const double sums = shape.steps == 1 ? BF_BAND_OUTPUTS : BF_BAND_STEPS;
        return PAIR_BYTES * (reads_of(kernel) / shape.slices / (double)rows + sums);
    }
    return 2 * PAIR_BYTES;
}

// Too few work-items leave the memory waiting.
double kernel_seconds(const Object* kernel, size_t items, size_t rows)
{
    const double all = (double)(items * rows);
    return all * item_bytes(kernel, rows) /
           fmin(simulator.bandwidth, all * ITEM_BYTES / MEMORY_LATENCY);
}
