#include "dsp/plan/bursts.h"

#include "dsp/plan/costs.h"
#include "dsp/plan/runs.h"
#include "kernels/arguments.h"

#include <math.h>

#define BIN_BYTES 8.0

// A slice's sums are written and read back, which fewer products than this would not repay.
#define LEAST_SLICE 16.0
// With more products than this in a slice, rounding errors would begin to show.
#define MOST_SLICE (64.0 * BF_MAX_RUN)
// Past this, adding up the slices takes longer than it saves.
#define MOST_SLICES_FOR_SPEED 64.0

// A fade has a pass for each of its sets, and one to make the new set's overlap.
#define MOVING_PASSES 3U

uint32_t bf_windows_of(uint32_t steps)
{
    uint32_t windows = 1;
    while (windows * BF_BAND_STEPS < steps) {
        windows *= 2;
    }
    return windows;
}

static double bands_of(uint32_t outputs, const BfStage* stage)
{
    return stage->steps == 1 ? ceil(outputs / (double)BF_BAND_OUTPUTS) : outputs;
}

BfJobSize bf_job_size(const BfDimensions* dimensions, const BfStage* stage)
{
    const double products = bf_stage_products(dimensions, stage);
    const double band_reads = fmin(products, (double)dimensions->inputs * stage->partitions);
    return (BfJobSize){
        .inputs = dimensions->inputs,
        .outputs = dimensions->outputs,
        .filters =
            (bf_spectra_bytes(dimensions, stage) / BIN_BYTES + (double)dimensions->idle_taps) /
            stage->block,
        .products = products,
        .reads = fmin(products, band_reads * bands_of(dimensions->outputs, stage)),
        .band_reads = band_reads,
        .is_movable = dimensions->reach > 0,
    };
}

// The steps of a window share one reading of the filters and of the delay line.
double bf_multiply_bytes(const BfJobSize* size, const BfStage* stage, uint32_t slices)
{
    const double windows = ceil(stage->steps / (double)BF_BAND_STEPS);
    const double sums = 2.0 * slices * size->outputs * stage->steps;
    return BIN_BYTES * stage->block * (windows * (size->products + size->reads) + sums);
}

// Enough slices for each burst to fill the device, and for the multiply to be cut evenly.
static uint32_t choose_slices(const BfJobSize* size, const BfStage* stage,
                              const BfDeviceCosts* device, double slice_items)
{
    const double bursts =
        ceil(bf_multiply_bytes(size, stage, 1) * device->multiply_byte / BF_LONGEST_BURST);
    const double to_fill = fmax(bursts, 1) * device->width / bands_of(size->outputs, stage);
    const double to_cut = bursts > 1 ? 4 * bursts * BF_CUT_ITEMS : 0;
    const double wanted = fmin(ceil(fmax(to_fill, to_cut) / slice_items), MOST_SLICES_FOR_SPEED);
    return (uint32_t)fmax(fmin(wanted, floor(size->band_reads / LEAST_SLICE)),
                          floor(size->band_reads / MOST_SLICE) + 1);
}

// Cuts `seconds` of work, in `units` that stay whole. Each burst takes `fixed` seconds more.
static void cut_work(BfJobCut* cut, BfDeviceWork work, double seconds, double units, double fixed)
{
    const double most = fmax(1, floor(units * fmin(1, (BF_LONGEST_BURST - fixed) / seconds)));
    const double bursts = ceil(units / most);
    cut->bursts[work] = (uint32_t)bursts;
    cut->seconds[work] = fixed + seconds * ceil(units / bursts) / units;
}

BfJobCut bf_cut_job(const BfJobSize* size, const BfStage* stage, const BfDeviceCosts* device)
{
    const double span = (double)stage->steps * stage->block;
    const double slice_items = stage->block / 2.0 * bf_windows_of(stage->steps);
    BfJobCut cut = {.passes = size->is_movable ? MOVING_PASSES : 1,
                    .slices = choose_slices(size, stage, device, slice_items)};
    cut.groups = (uint32_t)ceil(cut.slices * slice_items / BF_CUT_ITEMS);

    const double transfer = span * sizeof(float) * device->transfer_byte;
    const double transform = span * device->fft_frame;
    // The sums are read back, and the overlap added, just before the inverse transform.
    const double sums = BIN_BYTES * span * size->outputs * cut.slices * device->multiply_byte;
    const double multiply = bf_multiply_bytes(size, stage, cut.slices) * device->multiply_byte;
    cut_work(&cut, BF_DEVICE_UPLOAD, size->inputs * transfer, size->inputs, device->launch);
    cut_work(&cut, BF_DEVICE_FORWARD, size->inputs * transform, 1, 2 * device->launch);
    cut_work(&cut, BF_DEVICE_MULTIPLY, multiply - sums, cut.groups, device->launch);
    cut_work(&cut, BF_DEVICE_INVERSE, size->outputs * transform + sums, 1, 3 * device->launch);
    cut_work(&cut, BF_DEVICE_DOWNLOAD, size->outputs * transfer, size->outputs, device->launch);
    return cut;
}

double bf_cut_seconds(const BfJobCut* cut)
{
    double seconds = 0;
    for (uint32_t work = 0; work < BF_DEVICE_WORKS; ++work) {
        const bool repeats = work == BF_DEVICE_MULTIPLY || work == BF_DEVICE_INVERSE;
        seconds += (repeats ? cut->passes : 1) * cut->bursts[work] * cut->seconds[work];
    }
    return seconds;
}

// A sample is copied to its slot and to the driver, and scanned. The helper wakes for each burst.
double bf_device_host_time(const BfJobSize* size, const BfStage* stage, const BfJobCut* cut,
                           const BfDeviceCosts* device)
{
    const double samples = (double)(size->inputs + size->outputs) * stage->steps * stage->block;
    const double wakes =
        stage->allowance > 0 ? bf_cut_seconds(cut) / cut->passes / BF_LONGEST_BURST : 0;
    return device->host_job + 2.5 * samples * BF_COPY_TIME + wakes * BF_WAKE_TIME;
}

static double delay_spectra(const BfJobSize* size, const BfStage* stage)
{
    return (double)size->inputs * (stage->partitions + stage->steps - 1 + size->is_movable);
}

double bf_device_bytes(const BfJobSize* size, const BfStage* stage, uint32_t slices)
{
    const double transfers = stage->allowance > 0 ? 1 : 2; // offline, they overlap
    const double between = fmax(size->inputs, size->outputs) * stage->steps;
    const double outputs = (size->is_movable ? 2 : 1) * (stage->steps + 2.0) * size->outputs;
    const double audio = transfers * (size->inputs + size->outputs) * (stage->steps / 2.0);
    const double spectrum = BIN_BYTES * stage->block;
    const double set =
        spectrum * (size->filters + 1 + (double)slices * stage->steps * size->outputs) +
        sizeof(BfProduct) * size->reads;
    return (size->is_movable ? BF_DEVICE_SETS : 1) * set +
           spectrum * (delay_spectra(size, stage) + between + outputs + audio);
}

// Spectra can be split over several buffers down to one strip of each, and the rest not at all.
bool bf_fits_buffers(const BfJobSize* size, const BfStage* stage, uint32_t slices,
                     const BfDeviceCosts* device)
{
    const double strips = BF_STRIP_BINS * fmax(size->filters, delay_spectra(size, stage));
    const double sums =
        (double)stage->steps * stage->block * fmax(size->inputs, (double)size->outputs * slices);
    return !device->largest_buffer ||
           BIN_BYTES * fmax(strips, sums) <= (double)device->largest_buffer;
}

// A job may find a horizon of work on the device and one burst more, and its end may go unseen for
// half a horizon. One round trip is its own way there and back, and a second is margin.
static double usable_part(double allowance, const BfDeviceCosts* device)
{
    return (1 - 1.5 * BF_HORIZON_PART) * allowance - BF_LONGEST_BURST - 2 * device->round_trip;
}

double bf_least_allowance(const BfDeviceCosts* device)
{
    return -usable_part(0, device) / (1 - 1.5 * BF_HORIZON_PART);
}

// Jobs that come and fall due within any stretch of time need at most this part of it.
double bf_device_load(const BfJobCut* cut, const BfStage* stage, uint32_t rate,
                      const BfDeviceCosts* device)
{
    const double window = fmin((double)stage->block / rate, usable_part(stage->allowance, device));
    bool is_possible = window > 0;
    for (uint32_t work = 0; work < BF_DEVICE_WORKS; ++work) {
        is_possible &= cut->seconds[work] <= BF_LONGEST_BURST;
    }
    return is_possible ? bf_cut_seconds(cut) / window : INFINITY;
}
