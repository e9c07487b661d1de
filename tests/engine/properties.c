#include "tests/engine/properties.h"

#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

BfPlan plan_for(const Subject* subject, const BfResponse* response, uint32_t block,
                uint32_t latency)
{
    return movable_plan_for(subject, response, block, latency, 0);
}

BfPlan movable_plan_for(const Subject* subject, const BfResponse* response, uint32_t block,
                        uint32_t latency, uint32_t reach)
{
    // Fixed costs, so that the plan does not depend on how busy the machine is.
    static const BfDeviceCosts costs = {2e-4, 5e-5, 1e-10, 1e-10, .multiply_byte = 1e-11};
    const BfDimensions dimensions = bf_dimensions_to_move(response, reach);
    const BfPlanRequest request = {block,
                                   latency,
                                   100000,
                                   3,
                                   subject->device ? &costs : NULL,
                                   .prefer_device = subject->device != NULL};
    return bf_plan(&dimensions, &request);
}

BfEngine* engine_for(const Subject* subject, const BfResponse* response, const BfPlan* plan)
{
    const BfEngineOptions options = {.device = subject->device,
                                     .standby = subject->standby,
                                     .stagger = response->path_count,
                                     .kernels = subject->kernels};
    BfEngine* engine = NULL;
    BfError error;
    assert_ok(bf_engine_new(response, plan, &options, &engine, &error), error);
    return engine;
}

static size_t call_length(Calls calls, uint32_t nominal, size_t done, Random* random)
{
    switch (calls) {
    case CALLS_SINGLE:
        return done < 1500 ? 1 : nominal;
    case CALLS_ODD:
        return nominal / 2 | 37;
    case CALLS_RANDOM:
    case CALLS_IN_PLACE:
        return random_below(random, 1U << random_below(random, 15));
    default:
        return nominal;
    }
}

Signal play(BfEngine* engine, const BfResponse* response, const Signal* input, size_t frames,
            Calls calls, Random* random)
{
    // In place, input i lies in the buffer of another channel's output.
    const uint32_t most = input->channels > response->outputs ? input->channels : response->outputs;
    Signal output = signal_silent(most, frames);
    Signal padded = signal_silent(most, frames);
    const Signal* source = calls == CALLS_IN_PLACE ? &output : &padded;
    for (uint32_t i = 0; i < input->channels; ++i) {
        const size_t count = input->frames < frames ? input->frames : frames;
        memcpy(source->data[(i + 1) % most], input->data[i], count * sizeof(float));
    }
    const uint32_t nominal = bf_engine_plan(engine)->block;
    bool alive = true;
    for (size_t done = 0; done < frames;) {
        size_t length = call_length(calls, nominal ? nominal : 4096, done, random);
        length = length < frames - done ? length : frames - done;
        const float* inputs[BF_MAX_CHANNELS];
        float* outputs[BF_MAX_CHANNELS];
        for (uint32_t c = 0; c < most; ++c) {
            inputs[c] = source->data[(c + 1) % most] + done;
            outputs[c] = output.data[c] + done;
        }
        alive &= bf_engine_process(engine, inputs, outputs, length);
        done += length;
    }
    signal_free(&padded);
    ck_assert_msg(alive, "%s", bf_engine_device_failure(engine));
    return output;
}

static void check_engine(BfEngine* engine, const BfResponse* response, size_t frames, Calls calls,
                         Random* random)
{
    const uint32_t latency = bf_engine_plan(engine)->latency;
    const uint32_t length = bf_response_length(response);
    Signal input = signal_noise(random, response->inputs, frames);
    Signal output = play(engine, response, &input, frames + length + latency, calls, random);
    const double residual = residual_db(response, &input, &output, latency);
    ck_assert_msg(residual <= EXACT_DB, "%.1f dB: %ux%u, %u taps, block %u, latency %u, calls %d",
                  residual, response->inputs, response->outputs, length,
                  bf_engine_plan(engine)->block, latency, calls);
    signal_free(&input);
    signal_free(&output);
}

void check_plan(const Subject* subject, const BfResponse* response, const BfPlan* plan,
                size_t frames, Calls calls, Random* random)
{
    BfEngine* engine = engine_for(subject, response, plan);
    check_engine(engine, response, frames, calls, random);
    const bool uses_device = bf_plan_device_share(plan, bf_response_length(response)) > 0;
    ck_assert(uses_device == (bf_engine_stats(engine).device_jobs > 0));
    bf_engine_free(engine);
}

// Offline, live with no latency, and live with some, by turns.
static BfPlan varied_plan(const Subject* subject, const BfResponse* response, int index,
                          Random* random)
{
    static const uint32_t blocks[] = {16, 64, 64, 100, 128, 256, 1000, 1024, 8192};
    const uint32_t block = blocks[random_below(random, sizeof blocks / sizeof *blocks)];
    const uint32_t latency = random_below(random, 1U << (5 + random_below(random, 10)));
    return plan_for(subject, response, index % 3 ? block : 0, index % 3 == 2 ? latency : 0);
}

void check_length(const Subject* subject, int index)
{
    static const uint32_t lengths[LENGTH_CASES / 3] = {1, 2, 64, 65, 2048, 0, 0, 480000};
    Random random = random_new((uint64_t)index);
    uint32_t length = lengths[index / 3];
    length = length ? length : 1 + random_below(&random, 1U << (12 + random_below(&random, 6)));
    BfResponse* response = dense_response(&random, 1, 1, length);
    const BfPlan plan = varied_plan(subject, response, index, &random);
    check_plan(subject, response, &plan, 20000 + length, (Calls)(index % CALL_PATTERNS), &random);
    bf_response_free(response);
}

// Every frame of the output is compared, since the answer is only the input, delayed.
static void check_lone_taps(const Subject* subject, const BfPlan* plan, uint32_t length,
                            uint32_t seam, Random* random)
{
    BfResponse* response = empty_response(1, 2);
    add_silent_path(response, 0, 0, length)[seam - 1] = 0.25F;
    add_silent_path(response, 0, 1, length)[seam] = 0.25F;
    BfEngine* engine = engine_for(subject, response, plan);
    Signal input = signal_noise(random, 1, 700);
    Signal output =
        play(engine, response, &input, 700 + length + plan->latency, CALLS_RANDOM, random);
    for (uint32_t o = 0; o < 2; ++o) {
        const size_t delay = plan->latency + seam - 1 + o;
        double error = 0;
        double energy = 0;
        for (size_t t = 0; t < output.frames; ++t) {
            const double exact = t - delay < input.frames ? 0.25 * input.data[0][t - delay] : 0;
            error += (output.data[o][t] - exact) * (output.data[o][t] - exact);
            energy += exact * exact;
        }
        ck_assert_msg(10 * log10(error / energy) <= EXACT_DB, "tap %u", seam - 1 + o);
    }
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}

void check_seams(const Subject* subject, int index)
{
    static const uint32_t blocks[SEAM_CASES] = {64, 100, 256, 0};
    static const uint32_t latencies[SEAM_CASES] = {0, 17, 1500, 0};
    const uint32_t length = 30000;
    Random random = random_new((uint64_t)index);
    BfResponse* dense = dense_response(&random, 1, 2, length);
    const BfPlan plan = plan_for(subject, dense, blocks[index], latencies[index]);
    bf_response_free(dense);
    for (uint32_t s = 0; s < plan.stage_count; ++s) {
        const BfStage* stage = &plan.stages[s];
        for (uint32_t p = 0; p < stage->partitions; ++p) {
            const int32_t seam = stage->first_tap + (int32_t)(p * stage->block);
            if (seam > 0) {
                check_lone_taps(subject, &plan, length, (uint32_t)seam, &random);
            }
        }
    }
    check_lone_taps(subject, &plan, length, 1, &random);
    check_lone_taps(subject, &plan, length, length - 1, &random);
}

static void add_varied_path(BfResponse* response, uint32_t input, uint32_t output, Random* random)
{
    if (response->fir_count && random_below(random, 4) == 0) {
        const BfPath shared = {input, output, random_below(random, response->fir_count)};
        ck_assert_int_eq(bf_response_add_path(response, shared, NULL), BF_OK);
        return;
    }
    const uint32_t length = 2 + random_below(random, 1U << (4 + random_below(random, 11)));
    add_noise_path(response, random, input, output, length);
    if (random_below(random, 2)) {
        const uint32_t start = random_below(random, 2) * random_below(random, length / 2);
        float* taps = response->firs[response->fir_count - 1].taps;
        memset(taps + start, 0, length / 2 * sizeof *taps);
    }
}

void check_matrix(const Subject* subject, int index)
{
    Random random = random_new((uint64_t)index);
    BfResponse* response =
        empty_response(1 + random_below(&random, 7), 1 + random_below(&random, 7));
    for (uint32_t i = 0; i < response->inputs; ++i) {
        for (uint32_t o = 0; o < response->outputs; ++o) {
            if (i + o == 0 || random_below(&random, 2)) {
                add_varied_path(response, i, o, &random);
            }
        }
    }
    const BfPlan plan = varied_plan(subject, response, index, &random);
    check_plan(subject, response, &plan, 20000, (Calls)(index % CALL_PATTERNS), &random);
    bf_response_free(response);
}

void check_plan_after_resets(const Subject* subject, const BfResponse* response, const BfPlan* plan,
                             Random* random)
{
    BfEngine* engine = engine_for(subject, response, plan);
    for (int round = 0; round < 3; ++round) {
        Signal input =
            signal_noise(random, response->inputs, 1 + random_below(random, 30000 + plan->latency));
        Signal output = play(engine, response, &input, input.frames, CALLS_RANDOM, random);
        signal_free(&input);
        signal_free(&output);
        bf_engine_reset(engine);
        ck_assert(bf_engine_is_silent(engine));
    }
    check_engine(engine, response, 20000, CALLS_RANDOM, random);
    bf_engine_free(engine);
}

void check_reset(const Subject* subject, int index)
{
    Random random = random_new((uint64_t)index);
    BfResponse* response = dense_response(&random, 2, 2, 20000);
    const BfPlan plan = varied_plan(subject, response, index, &random);
    check_plan_after_resets(subject, response, &plan, &random);
    bf_response_free(response);
}
