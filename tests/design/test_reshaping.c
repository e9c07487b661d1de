// What a front end relies on while controls move.
#include "dsp/filter/levels.h"
#include "tests/design/shaped.h"
#include "tests/support/failing_memory.h"

#include <math.h>

static double between(Random* random, double least, double most)
{
    return least + (most - least) * random_below(random, 1001) / 1000;
}

// From nothing but a tap to a decay, with gaps, silent paths and a latency.
static BfResponse* any_response(Random* random)
{
    BfResponse* response = empty_response(2, 2);
    const uint32_t longest = 1U << random_below(random, 13);
    for (uint32_t p = 0; p < 4; p += 1 + random_below(random, 3)) {
        const uint32_t length = 1 + random_below(random, longest);
        const uint32_t delay = random_below(random, length / 4 + 1);
        const double fall = between(random, 0, 15) / length;
        const bool is_silent = random_below(random, 8) == 0;
        float* taps =
            add_silent_path(response, p / 2, p % 2, length + random_below(random, 2) * delay);
        for (uint32_t t = delay; t < length && !is_silent; ++t) {
            taps[t] = random_sample(random) * (float)exp(-fall * t);
        }
    }
    response->latency =
        random_below(random, 2) * random_below(random, bf_response_length(response) / 4 + 1);
    return response;
}

// Returns whether it was one that keeps the latency and the reach.
static bool move_a_control(Random* random, BfShaping* shaping)
{
    const struct {
        double* value;
        double least;
        double most;
    } knobs[] = {
        {&shaping->decay_percent, 10, 200},   {&shaping->high_decay_percent, 10, 200},
        {&shaping->length_ms, 0, 400},        {&shaping->fade_in_ms, 0, 50},
        {&shaping->pan, -100, 100},           {&shaping->second.blend_percent, 0, 100},
        {&shaping->second.delay_ms, -20, 20}, {&shaping->stretch_percent, 50, 200},
    };
    bool* toggles[] = {&shaping->trim_onset, &shaping->minimum_phase, &shaping->reverse,
                       &shaping->match,      &shaping->sum_inputs,    &shaping->second.is_aligned};
    if (random_below(random, 4) == 0) {
        *toggles[random_below(random, sizeof toggles / sizeof *toggles)] ^= true;
        return false;
    }
    const uint32_t k = random_below(random, sizeof knobs / sizeof *knobs);
    const double before = *knobs[k].value;
    const double after = *knobs[k].value = between(random, knobs[k].least, knobs[k].most);
    if (knobs[k].value == &shaping->stretch_percent) {
        return before != 0 && before != 100 && (before > 100) == (after > 100);
    }
    return k >= 2 || (before != 0 && before != 100);
}

START_TEST(a_cache_changes_no_tap_and_knobs_keep_the_latency_and_the_reach)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* first = any_response(&random);
    BfResponse* second = _i % 2 ? any_response(&random) : NULL;
    BfShapingCache* cache = NULL;
    BfShaping shaping = {0};
    BfShaped engine = {.reach = UINT32_MAX};
    uint32_t latency = (uint32_t)fmax(first->latency, second ? second->latency : 0);
    for (int move = 0; move < 24; ++move) {
        const bool keeps_engine = move_a_control(&random, &shaping);
        BfShaped shaped;
        BfResponse* fresh = shaped_copy(first, second, shaping, &shaped);
        BfResponse* cached = shaped_copy(first, NULL, (BfShaping){0}, NULL);
        BfError error;
        const BfShapingContext context = {.second = second, .cache = &cache};
        assert_ok(bf_apply_shaping(cached, &shaping, &context, &shaped, &error), error);
        ck_assert_uint_eq(cached->fir_count, fresh->fir_count);
        for (uint32_t f = 0; f < fresh->fir_count; ++f) {
            ck_assert_uint_eq(cached->firs[f].length, fresh->firs[f].length);
            assert_same_taps(cached->firs[f].taps, fresh->firs[f].taps, fresh->firs[f].length);
        }
        engine = keeps_engine && move > 0 ? engine : shaped;
        latency = keeps_engine ? latency : cached->latency;
        ck_assert(isfinite(bf_response_energy(cached)));
        ck_assert_uint_le(bf_response_sounding_length(cached), engine.reach);
        ck_assert_uint_eq(cached->latency, latency);
        bf_response_free(cached);
        bf_response_free(fresh);
    }
    bf_shaping_cache_free(cache);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(a_late_length_leaves_the_early_taps_as_they_were_even_when_matched)
{
    BfResponse* hall = preset_at("hall", 48000, 1);
    BfShaping shaping = {.match = true, .decay_percent = 80, .length_ms = 1500};
    BfResponse* before = shaped_copy(hall, NULL, shaping, NULL);
    shaping.length_ms = 1700;
    BfResponse* after = shaped_copy(hall, NULL, shaping, NULL);
    assert_same_taps(after->firs->taps, before->firs->taps, 1350 * 48UL);
    bf_response_free(after);
    bf_response_free(before);
    bf_response_free(hall);
}
END_TEST

START_TEST(any_allocation_may_fail_and_the_cache_stays_sound)
{
    BfResponse* first = noisy_room(100, 400, 0.008, -200);
    BfResponse* second = noisy_room(30, 100, 0.002, -200);
    const BfShaping shaping = {.trim_onset = true,
                               .minimum_phase = true,
                               .reverse = true,
                               .match = true,
                               .stretch_percent = 90,
                               .decay_percent = 150,
                               .pan = 10,
                               .second = {40, 0, 0.11, .is_aligned = true}};
    BfResponse* wanted = shaped_copy(first, second, shaping, NULL);
    long failures = 0;
    for (bool has_failed = true; has_failed; ++failures) {
        BfShapingCache* cache = NULL;
        const BfShapingContext context = {.second = second, .cache = &cache};
        BfResponse* spoiled = shaped_copy(first, NULL, (BfShaping){0}, NULL);
        BfResponse* again = shaped_copy(first, NULL, (BfShaping){0}, NULL);
        BfShaped shaped;
        BfError error;
        allocations_left = failures;
        const BfStatus status = bf_apply_shaping(spoiled, &shaping, &context, &shaped, &error);
        allocations_left = -1;
        has_failed = status != BF_OK;
        ck_assert(!has_failed || status == BF_NO_MEMORY);
        assert_ok(bf_apply_shaping(again, &shaping, &context, &shaped, &error), error);
        assert_same_taps(again->firs->taps, wanted->firs->taps, wanted->firs->length);
        bf_shaping_cache_free(cache);
        bf_response_free(spoiled);
        bf_response_free(again);
    }
    ck_assert_int_gt(failures, 50);
    bf_response_free(wanted);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_cache_changes_no_tap_and_knobs_keep_the_latency_and_the_reach, 0,
                        8);
    tcase_add_test(tests, a_late_length_leaves_the_early_taps_as_they_were_even_when_matched);
    tcase_add_test(tests, any_allocation_may_fail_and_the_cache_stays_sound);
}
