// Every build of the resting loop that this processor can run, against one section after another.
#include "dsp/cpu/kernels.h"
#include "dsp/player/cascade.h"
#include "dsp/player/resting.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <math.h>

enum {
    RATE = 48000,
    FRAMES = 6000,
    LONGEST_CALL = 6 * BF_STRIDE, // so that many calls are shorter than the parts' lag
};

static void run_in_series(const BfSection* sections, size_t count, double* samples)
{
    for (size_t s = 0; s < count; ++s) {
        const BfRecursion r = bf_section_recursion(&sections[s]);
        double s1 = 0;
        double s2 = 0;
        for (size_t t = 0; t < FRAMES; ++t) {
            const double x = samples[t];
            const double next = r.keep * s1 + r.feed * (x - s2);
            samples[t] = r.from_input * x + r.from_first * s1 + r.from_second * s2;
            s2 += r.feed * s1 + r.pass * (x - s2);
            s1 = next;
        }
    }
}

static void check_loop(BfCascadeLoop* loop, const BfSection* sections, size_t count, Random* random)
{
    static float got[2][FRAMES];
    static double wanted[2][FRAMES];
    for (size_t c = 0; c < 2; ++c) {
        for (size_t t = 0; t < FRAMES; ++t) {
            wanted[c][t] = got[c][t] = random_sample(random);
        }
        run_in_series(sections, count, wanted[c]);
    }
    BfCascade cascade = {0};
    BfCascadeState state = {0};
    bf_cascade_tune(&cascade, sections, count, 0);
    cascade.run_resting = loop;
    for (uint32_t at = 0, length = 0; at < FRAMES; at += length) {
        length = random_below(random, LONGEST_CALL);
        length = length < FRAMES - at ? length : FRAMES - at;
        bf_cascade_run(&cascade, &state, got[0] + at, got[1] + at, length);
    }
    for (size_t c = 0; c < 2; ++c) {
        double error = 0;
        double energy = 0;
        for (size_t t = 0; t < FRAMES; ++t) {
            error += pow(got[c][t] - wanted[c][t], 2);
            energy += pow(wanted[c][t], 2);
        }
        ck_assert_double_le(10 * log10(error / energy), EXACT_DB);
    }
}

START_TEST(any_number_of_sections_is_exact_in_calls_of_any_length)
{
    Random random = random_new((uint64_t)_i);
    const BfCuts cuts = {BF_LOWEST_TONE_HZ + random_below(&random, 200),
                         1000 + random_below(&random, 20000), BF_STEEPEST_CUT};
    BfSection sections[BF_MAX_CUT_SECTIONS];
    ck_assert_uint_eq(bf_cut_sections(&cuts, RATE, sections), BF_MAX_CUT_SECTIONS);
    check_loop(bf_run_resting, sections, (size_t)_i, &random);
#if defined(__x86_64__)
    if (bf_kernels_best()->lanes >= 8) {
        check_loop(bf_run_resting_avx2, sections, (size_t)_i, &random);
    }
    if (bf_kernels_best()->lanes >= 16) {
        check_loop(bf_run_resting_avx512, sections, (size_t)_i, &random);
    }
#endif
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, any_number_of_sections_is_exact_in_calls_of_any_length, 1,
                        BF_MAX_CUT_SECTIONS + 1);
}
