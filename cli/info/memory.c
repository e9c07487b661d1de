// The peak of a process that plays a filter. It loads the filter as this one has, so that part is
// measured: the program, the taps, and the most that reading and shaping them took.
#include "cli/info/facts.h"
#include "dsp/engine/footprint.h"

// Beside the engine: code that has not run here, threads' stacks, and the front end's buffers.
#define RENDER_BYTES (UINT64_C(2) << 20)
#define CLIENT_BYTES (UINT64_C(3) << 20)

BfStatus cli_estimate_peak(const BfResponse* response, BfResident loading, CliPlanned* planned,
                           BfError* error)
{
    const bool is_live = planned->plan.block > 0;
    uint64_t engine = 0;
    const BfStatus status = bf_engine_footprint(response, &planned->plan, &engine, error);
    const uint64_t playing = loading.now + engine + (is_live ? CLIENT_BYTES : RENDER_BYTES) +
                             (is_live ? CLI_JACKD_BYTES : 0);
    planned->peak_bytes = playing > loading.peak ? playing : loading.peak;
    return status;
}
