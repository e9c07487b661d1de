extern "C" {
#include "bench/live/convolver.h"
#include "bench/workload.h"
}

#include <algorithm>
#include <sched.h>
#include <unistd.h>
#include <zita-convolver.h>

namespace
{
Convproc zita;
const BfResponse* matrix;
uint32_t frames;
} // namespace

void convolver_start(const BfResponse* response, uint32_t block)
{
    matrix = response;
    frames = block;
    // Without these options it takes twice as long.
    zita.set_options(Convproc::OPT_FFTW_MEASURE | Convproc::OPT_VECTOR_MODE);
    const float density = float(response->path_count) / float(response->inputs * response->outputs);
    bench_require(!zita.configure(response->inputs, response->outputs, bf_response_length(response),
                                  block, block, Convproc::MAXPART, density),
                  "zita-convolver refuses this size");
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        const BfFir fir = response->firs[path.fir];
        bench_require(
            !zita.impdata_create(path.input, path.output, 1, fir.taps, 0, int(fir.length)),
            "zita-convolver refuses a fir");
    }
    bench_require(!zita.start_process(0, SCHED_OTHER), "zita-convolver does not start");
    usleep(100000); // until its threads run, it does their work in the call, a block late
}

void convolver_process(float* const* inputs, float* const* outputs, size_t at)
{
    for (uint32_t i = 0; i < matrix->inputs; ++i) {
        std::copy_n(inputs[i] + at, frames, zita.inpdata(i));
    }
    zita.process(true);
    for (uint32_t o = 0; o < matrix->outputs; ++o) {
        std::copy_n(zita.outdata(o), frames, outputs[o] + at);
    }
}

void convolver_stop(void)
{
    zita.stop_process();
    zita.cleanup();
}
