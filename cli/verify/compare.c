#include "cli/verify/compare.h"

#include "cli/audio/samples.h"
#include "dsp/convolver/state.h"
#include "dsp/filter/levels.h"

#include <math.h>

// Products that the direct sum may take.
#define BUDGET 1.5e9

enum {
    LEAST_CHECKS = 64,    // on each output, whatever they cost
    ASSUMED_SECONDS = 10, // of a stream that does not give its length
};

typedef struct {
    CliPass* pass;
    const BfOffline* offline;
    CliComparison* result;
    double checks; // frames to check on each output; infinite for all
    uint32_t draws;
    uint64_t next_frame[BF_MAX_CHANNELS];
    double input_energy[BF_MAX_CHANNELS];
    double exact_energy;
    double error_energy;
} Checker;

static double energy_of(const float* samples, size_t count)
{
    double energy = 0;
    for (size_t i = 0; i < count; ++i) {
        energy += (double)samples[i] * samples[i];
    }
    return energy;
}

static double affordable_checks(const BfResponse* response)
{
    double products = 1;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        products += response->firs[response->paths[p].fir].length;
    }
    return fmax(BUDGET / products, LEAST_CHECKS);
}

// Random gaps cannot fall in step with the partitions. Past the expected length they widen, so
// that a stream of any length is checked all along.
static uint64_t next_gap(Checker* checker, uint64_t frame)
{
    const CliPass* pass = checker->pass;
    const uint64_t assumed =
        (uint64_t)ASSUMED_SECONDS * pass->request.input->rate + pass->extent.tail;
    const double length = fmax((double)(pass->frames ? pass->frames : assumed), (double)frame);
    const double mean = length / checker->checks;
    const double fraction = cli_random(checker->draws++) * 0x1p-32;
    return mean <= 1 ? 1 : 1 + (uint64_t)(fraction * (2 * mean - 1));
}

static void check_sample(Checker* checker, float sample, uint32_t output, uint64_t frame)
{
    CliComparison* result = checker->result;
    const double exact = bf_offline_exact(checker->offline, output, frame);
    const double error = isfinite(sample) ? fabs(sample - exact) : INFINITY;
    checker->exact_energy += exact * exact;
    checker->error_energy += error * error;
    ++result->checked;
    if (error > result->worst_error) {
        result->worst_error = error;
        result->worst_output = output;
        result->worst_frame = frame;
    }
}

static void check_chunk(Checker* checker, const BinfoldChunk* chunk)
{
    const BfResponse* response = checker->offline->request.response;
    for (uint32_t input = 0; input < response->inputs; ++input) {
        size_t frames = chunk->frames;
        const float* samples =
            bf_input_view(&checker->offline->window, input, chunk->first, &frames);
        checker->input_energy[input] += energy_of(samples, frames);
    }
    for (uint32_t output = 0; output < response->outputs; ++output) {
        uint64_t frame = checker->next_frame[output];
        for (; frame < chunk->first + chunk->frames; frame += next_gap(checker, frame)) {
            const size_t at = (size_t)(frame - chunk->first) * response->outputs + output;
            check_sample(checker, chunk->samples[at], output, frame);
        }
        checker->next_frame[output] = frame;
    }
    checker->result->samples += chunk->frames * response->outputs;
}

// The energy that the checked samples would have if the input were white noise.
static double white_energy(const Checker* checker)
{
    const BfResponse* response = checker->offline->request.response;
    double energy = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir fir = response->firs[response->paths[p].fir];
        energy += checker->input_energy[response->paths[p].input] * bf_filter_energy(&fir);
    }
    const double share = (double)checker->result->checked / (double)checker->result->samples;
    const double wet = checker->offline->request.wet;
    return energy * wet * wet * share;
}

static double ratio_db(double error, double reference)
{
    return error == 0 ? -INFINITY : 10 * log10(error / reference);
}

BfStatus cli_compare(CliPass* pass, bool every_sample, CliComparison* comparison, BfError* error)
{
    *comparison = (CliComparison){0};
    Checker checker = {.pass = pass,
                       .offline = &pass->request.convolver->offline.pass,
                       .result = comparison,
                       .checks = every_sample ? INFINITY
                                              : affordable_checks(pass->request.filter->response)};
    BinfoldChunk chunk;
    do {
        BF_TRY(cli_pass_next(pass, &chunk, error));
        check_chunk(&checker, &chunk);
    } while (chunk.frames);

    comparison->residual_db = ratio_db(checker.error_energy, checker.exact_energy);
    comparison->judged_db =
        ratio_db(checker.error_energy, fmax(checker.exact_energy, white_energy(&checker)));
    comparison->agrees = comparison->judged_db <= CLI_RESIDUAL_LIMIT_DB;
    return BF_OK;
}
