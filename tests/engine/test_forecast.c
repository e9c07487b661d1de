// A forecast only saves time, so no sample shows whether it is right. Here all of an engine's
// memory that it leaves out is spoilt for the length of a call.

#include "dsp/engine/state.h"
#include "tests/engine/properties.h"
#include "tests/support/suite.h"

#include <stdlib.h>

enum {
    CALLS = 150,
    SPOILT = 0xff, // a NaN in a float, and no address or count that a call could survive
};

static bool lists(const BfForecast* forecast, const char* address)
{
    const uint64_t line = (uintptr_t)address / BF_CACHE_LINE;
    for (uint32_t s = 0; s < forecast->count; ++s) {
        const uint64_t length = forecast->spans[s] & ((1U << BF_SPAN_BITS) - 1);
        if (line - (forecast->spans[s] >> BF_SPAN_BITS) < length) {
            return true;
        }
    }
    return false;
}

START_TEST(neighbours_are_joined_and_what_does_not_fit_is_left_out)
{
    char* memory = (char*)bf_floats_new(2 * BF_FORECAST_LINES * BF_CACHE_LINE / sizeof(float));
    BfForecast forecast = {0};
    bf_forecast_add(&forecast, memory + 60, 8);
    bf_forecast_add(&forecast, memory + 128, 64);
    bf_forecast_add(&forecast, memory + 256, 0);
    ck_assert(forecast.count == 1 && lists(&forecast, memory) && lists(&forecast, memory + 191));
    ck_assert(!lists(&forecast, memory + 192));
    for (size_t s = 2; s < 2 * BF_FORECAST_SPANS; ++s) {
        bf_forecast_add(&forecast, memory + 128 * s, _i ? 64 : 4096);
    }
    ck_assert_uint_le(forecast.count, BF_FORECAST_SPANS);
    ck_assert_uint_le(forecast.lines, BF_FORECAST_LINES);
    ck_assert(bf_forecast_is_full(&forecast));
    free(memory);
    bf_forecast_fetch(&forecast);
}
END_TEST

// Only the call's own writes outlast it.
static void process_spoilt(BfEngine* engine, Signal* audio)
{
    BfForecast forecast = {0};
    bf_engine_forecast(engine, true, &forecast);
    ck_assert(!bf_forecast_is_full(&forecast));
    char* first = (char*)engine->context.arena.blocks + BF_CACHE_LINE;
    const size_t bytes = (size_t)(engine->context.arena.next - first);
    ck_assert_uint_lt(bytes, BF_HUGE_PAGE);
    ck_assert_uint_lt(forecast.lines * BF_CACHE_LINE, bytes * 2 / 3);
    char* kept = malloc(bytes);
    ck_assert_ptr_nonnull(kept);
    memcpy(kept, first, bytes);
    char spoilt[BF_CACHE_LINE];
    memset(spoilt, SPOILT, sizeof spoilt);
    for (size_t at = 0; at < bytes; at += BF_CACHE_LINE) {
        if (!lists(&forecast, first + at)) {
            memcpy(first + at, spoilt, sizeof spoilt);
        }
    }
    bf_engine_process(engine, (const float* const*)audio->data, audio->data, audio->frames);
    for (size_t at = 0; at < bytes; at += BF_CACHE_LINE) {
        if (!lists(&forecast, first + at) && memcmp(first + at, spoilt, sizeof spoilt) == 0) {
            memcpy(first + at, kept + at, sizeof spoilt);
        }
    }
    free(kept);
}

static const BfStage ladders[][2] = {
    {{128, 16, 1, 0, BF_PLACE_HEAD, .tiers = 4}},
    {{64, 32, 1, 0, BF_PLACE_HEAD, .tiers = 4 + 16}},
    {{64, 7, 1, 0, BF_PLACE_HEAD, .tiers = 2}, {256, 7, 1, 448, BF_PLACE_CALLBACK, .tiers = 4}},
};

START_TEST(a_call_reads_nothing_that_its_forecast_leaves_out)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = _i % 2 ? dense_response(&random, 2, 2, 2048) : empty_response(2, 2);
    for (uint32_t c = 0; _i % 2 == 0 && c < 2; ++c) {
        add_noise_path(response, &random, c, c, 2048);
    }
    const BfStage* stages = ladders[_i / 2];
    const BfPlan plan = {48000,
                         stages->block,
                         .stage_count = stages[1].block ? 2 : 1,
                         {stages[0], stages[1]},
                         .memory = BF_HUGE_PAGE};
    BfEngine* spoilt = engine_for(&(Subject){0}, response, &plan);
    BfEngine* whole = engine_for(&(Subject){0}, response, &plan);
    for (uint32_t call = 0; call < CALLS; ++call) {
        Signal audio = signal_noise(&random, 2, plan.block);
        Signal wanted = signal_silent(2, plan.block);
        bf_engine_process(whole, (const float* const*)audio.data, wanted.data, audio.frames);
        if (call) {
            process_spoilt(spoilt, &audio);
        } else {
            bf_engine_process(spoilt, (const float* const*)audio.data, audio.data, audio.frames);
        }
        ck_assert_mem_eq(audio.data[0], wanted.data[0], plan.block * sizeof(float));
        ck_assert_mem_eq(audio.data[1], wanted.data[1], plan.block * sizeof(float));
        signal_free(&audio);
        signal_free(&wanted);
    }
    bf_engine_free(spoilt);
    bf_engine_free(whole);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, neighbours_are_joined_and_what_does_not_fit_is_left_out, 0, 2);
    if (!skip_if(IS_SANITIZED, "spoiling an engine's memory", "the sanitizers guard it")) {
        tcase_add_loop_test(tests, a_call_reads_nothing_that_its_forecast_leaves_out, 0,
                            2 * sizeof ladders / sizeof *ladders);
    }
}
