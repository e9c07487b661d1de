// A job on a device, as bursts of work that cannot be interrupted: how many, how long each takes,
// and what the stage then takes of the device. The planner and the executor cut a job the same way.
#pragma once

#include "dsp/plan/stages.h"

// The longest burst of a live job, in seconds: a more urgent job may have to wait for it.
#define BF_LONGEST_BURST 1e-3

// The device is kept supplied for this part of the shortest allowance of any stage on it.
#define BF_HORIZON_PART 0.125

// What live stages may take of a device's time. The rest is for errors in the measured costs, for
// loading filters and for the spot check.
#define BF_DEVICE_BUDGET 0.8

// A job goes through these in turn. In a fade, the multiply and the inverse have several passes.
typedef enum {
    BF_DEVICE_UPLOAD,
    BF_DEVICE_FORWARD,
    BF_DEVICE_MULTIPLY,
    BF_DEVICE_INVERSE,
    BF_DEVICE_DOWNLOAD,
} BfDeviceWork;

#define BF_DEVICE_WORKS 5U

// One step of a stage. Counts are of spectra.
typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    double filters;    // that the stage holds
    double products;   // each of which reads one of those
    double reads;      // of the delay line: one serves a band of outputs
    double band_reads; // the most of those in one band
    bool is_movable;
} BfJobSize;

typedef struct {
    uint32_t passes; // the most that a job of the stage has
    uint32_t slices; // of each band's sum
    uint32_t groups; // of BF_CUT_ITEMS work-items in each band: the multiply is cut between them
    uint32_t bursts[BF_DEVICE_WORKS];
    double seconds[BF_DEVICE_WORKS]; // of each burst, at most
} BfJobCut;

#define BF_CUT_ITEMS 256U

// Windows of BF_BAND_STEPS that cover a job's steps: a power of two.
uint32_t bf_windows_of(uint32_t steps);

// As large as the stage can be for a response of these dimensions.
BfJobSize bf_job_size(const BfDimensions* dimensions, const BfStage* stage);

// What the multiply of one job reads and writes.
double bf_multiply_bytes(const BfJobSize* size, const BfStage* stage, uint32_t slices);

BfJobCut bf_cut_job(const BfJobSize* size, const BfStage* stage, const BfDeviceCosts* device);

double bf_cut_seconds(const BfJobCut* cut);

// What one job costs this machine.
double bf_device_host_time(const BfJobSize* size, const BfStage* stage, const BfJobCut* cut,
                           const BfDeviceCosts* device);

// What the stage holds on the device.
double bf_device_bytes(const BfJobSize* size, const BfStage* stage, uint32_t slices);

// False if the stage needs a buffer that the device does not allow.
bool bf_fits_buffers(const BfJobSize* size, const BfStage* stage, uint32_t slices,
                     const BfDeviceCosts* device);

// The part of the device's time that a live stage claims: infinite if it could miss its allowance
// even alone. dsp/plan/timetable.h meets every deadline while these add up to 1 or less.
double bf_device_load(const BfJobCut* cut, const BfStage* stage, uint32_t rate,
                      const BfDeviceCosts* device);

// The allowance below which no job at all could be finished in time.
double bf_least_allowance(const BfDeviceCosts* device);
