// The live stage at rest: it gives what the same settings give in the taps.
#include "dsp/design/bands.h"
#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"
#include "dsp/filter/levels.h"
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SAME_DB (-110.0)

// By the designer of crossovers, which works in frequency and shares no recursion with the stage.
static void cut_taps(BfResponse* response, BfBandKind kind, double hz, unsigned slope)
{
    BfResponse* cut = NULL;
    BfError error;
    if (hz > 0) {
        assert_ok(bf_response_new(response->rate, 1, 1, &cut, &error), error);
        const BfBands bands = {kind, {hz}, .edge_count = 1, .slope = slope};
        assert_ok(bf_design_bands(&bands, cut, &error), error);
        assert_ok(bf_convolve_firs(response, &cut->firs[0], &error), error);
    }
    bf_response_free(cut);
}

static void normalize(BfResponse* response)
{
    bf_scale_firs(response, 1 / sqrt(bf_response_energy(response)));
}

static const struct {
    uint32_t rate;
    uint32_t outputs;
    BfLiveSettings settings;
} resting[] = {
    {48000, 2, {.cuts = {80, 8000, 0}, .predelay_ms = 12.34}},
    {48000, 1, {.predelay_ms = 1000}},
    {48000, 3, {.cuts = {10.01, 0, 0}, .predelay_ms = 0.02}},
    {192000, 2, {.cuts = {10.01, 0, 0}}},
    {768000, 1, {.cuts = {10.01, 0, 0}}},
    {96000, 2, {.cuts = {0, 20, 0}}},
    {48000, 2, {.cuts = {10.01, 20, 0}}},
    {44100, 2, {.cuts = {20000, 0, 0}}},
    {44100, 2, {.cuts = {0, 21600, 0}}},
    {48000, 2, {.cuts = {20000, 23500, 0}}},
    {8000, 2, {.cuts = {100, 3000, 0}, .predelay_ms = 999.9}},
    {48000, 2, {.cuts = {100, 5000, 12}}},
    {48000, 2, {.cuts = {10.01, 0, 24}}},
    {48000, 5, {.cuts = {100, 6000, 48}}},
};

// The rounding of a low corner shows on a slow tone, so the input has one where the cuts pass it.
// Where they stop it, the taps are the ones to err: they end, and so leak it at up to -114 dB.
START_TEST(cuts_and_predelay_match_the_taps)
{
    const bool is_normalized = _i % 2;
    const uint32_t rate = resting[_i / 2].rate;
    const uint32_t outputs = resting[_i / 2].outputs;
    const BfLiveSettings* settings = &resting[_i / 2].settings;
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 1, outputs, 3000);
    response->rate = rate;
    normalize(response);
    const size_t frames = (size_t)(rate * (0.4 + settings->predelay_ms / 1000));
    Rig rig = rig_new(player_new(rate, 1, outputs), signal_noise(&random, 1, frames), outputs, 0);
    for (size_t t = 0; settings->cuts.low_hz < 15 && t < frames; ++t) {
        rig.input.data[0][t] += (float)sin(2 * M_PI * 15 * (double)t / rate);
    }
    rig.treatment.is_normalized = is_normalized;
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_set_live(&rig, *settings);
    rig_finish(&rig);

    BfError error;
    cut_taps(response, BF_HIGHPASS, settings->cuts.low_hz, settings->cuts.slope);
    cut_taps(response, BF_LOWPASS, settings->cuts.high_hz, settings->cuts.slope);
    assert_ok(bf_delay_firs(response, bf_ms_to_frames(settings->predelay_ms, rate), &error), error);
    if (is_normalized) {
        normalize(response);
    }
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), SAME_DB);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

// The energy of the loudest output through the cuts, summed over the bins of one long transform.
static double energy_through(const BfResponse* response, const BfCuts* cuts)
{
    BfSection sections[BF_MAX_CUT_SECTIONS];
    const size_t count = bf_cut_sections(cuts, RATE, sections);
    BfDft* dft = NULL;
    BfError error;
    assert_ok(bf_dft_new(bf_response_length(response) + 3 * RATE / 2, &dft, &error), error);
    double energies[2] = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir* fir = &response->firs[response->paths[p].fir];
        bf_dft_forward_taps(dft, fir->taps, fir->length);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double warped = tan(M_PI * (double)k / (double)dft->size);
            energies[response->paths[p].output] +=
                bf_complex_power(dft->bins[k]) *
                pow(cabs(bf_sections_gain(sections, count, warped)), 2) *
                (k % (dft->size / 2) ? 2 : 1) / (double)dft->size;
        }
    }
    bf_dft_free(dft);
    return fmax(energies[0], energies[1]);
}

// One output is white and the other dark, so that each is the loudest under some cuts. Those from
// 250 to 750 Hz lie where the two parts of the measurement meet.
START_TEST(the_makeup_is_exact_for_the_loudest_output)
{
    static const BfCuts all[] = {
        {10, 0, 120},    {10, 20, 120}, {0, 20, 120},    {330, 400, 120},  {0, 500, 120},
        {450, 700, 120}, {700, 0, 48},  {23520, 0, 120}, {20, 23500, 120}, {10, 30, 6},
        {9000, 0, 6},    {0, 10, 12},   {400, 9000, 24},
    };
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 1, 2, _i % 3 ? 50000 : 100);
    const BfFir* dark = &response->firs[1];
    for (uint32_t t = 1; t < dark->length; ++t) {
        dark->taps[t] = 0.99F * dark->taps[t - 1] + 0.1F * dark->taps[t];
    }
    BfMakeup* makeup = NULL;
    BfError error;
    assert_ok(bf_makeup_new(response, &makeup, &error), error);
    const double gain = sqrt(bf_response_energy(response) / energy_through(response, &all[_i]));
    ck_assert_double_lt(fabs(bf_makeup_gain(makeup, all[_i]) / gain - 1), 3e-7);
    free(makeup);
    bf_response_free(response);
}
END_TEST

START_TEST(a_new_plan_leaves_the_sum_exact)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 2, 3000);
    normalize(response);
    Rig rig = rig_new(NULL, signal_noise(&random, 1, 3 * RATE), 2, 0);
    rig.treatment.is_normalized = true;
    rig_set_live(&rig, (BfLiveSettings){.predelay_ms = 300, .cuts = {50, 3000, 0}});
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, RATE / 2);
    rig_offer_plan(&rig, response, 256, 0, BF_HAND_OVER_SAME);
    rig_finish(&rig);
    ck_assert_uint_eq(bf_player_status(rig.player).swaps, 2);
    ck_assert_uint_eq(bf_player_status(rig.player).engines, 1);
    BfError error;
    cut_taps(response, BF_HIGHPASS, 50, 0);
    cut_taps(response, BF_LOWPASS, 3000, 0);
    assert_ok(bf_delay_firs(response, 0.3 * RATE, &error), error);
    normalize(response);
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), SAME_DB);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

// The second filter passes so little of the high cut's band that it needs some 60 dB.
START_TEST(a_tail_keeps_its_own_makeup)
{
    Random random = random_new(0);
    BfResponse* first = dense_response(&random, 1, 1, RATE);
    normalize(first);
    BfResponse* second = tap_response(1, 2);
    second->firs[0].taps[0] = 1;
    second->firs[0].taps[1] = -2;
    normalize(second);
    Rig rigs[2];
    for (int r = 0; r < 2; ++r) {
        rigs[r] = rig_new(NULL, signal_silent(1, RATE), 1, 64);
        rigs[r].input.data[0][0] = 1;
        rigs[r].treatment.is_normalized = true;
        rig_set_live(&rigs[r], (BfLiveSettings){.cuts = {0, 1000, 0}});
        rig_offer(&rigs[r], first, BF_HAND_OVER_FADE);
        rig_run(&rigs[r], 6400);
        if (r) {
            rig_offer(&rigs[r], second, BF_HAND_OVER_FADE);
        }
        rig_run(&rigs[r], 6400);
        rig_set_live(&rigs[r], (BfLiveSettings){.cuts = {0, 200, 0}});
        rig_finish(&rigs[r]);
    }
    ck_assert_mem_eq(rigs[0].output.data[0], rigs[1].output.data[0], RATE * sizeof(float));
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(silence_ends_in_zeros_and_passes_no_denormal)
{
    BfResponse* response = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_silent(1, 4 * RATE), 1, 0);
    rig.input.data[0][0] = 1;
    rig_set_live(&rig, (BfLiveSettings){5, {20, 9000, 0}, {.low_shelf.db = 6}});
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    size_t end = 0;
    for (size_t t = 0; t < rig.output.frames; ++t) {
        if (fpclassify(rig.output.data[0][t]) == FP_SUBNORMAL) {
            ck_abort_msg("a denormal at frame %zu", t);
        }
        end = rig.output.data[0][t] != 0 ? t : end;
    }
    ck_assert_uint_gt(end, RATE / 2);
    ck_assert_uint_lt(end, 2 * RATE);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

static long resident_kib(void)
{
    FILE* file = fopen("/proc/self/smaps_rollup", "r");
    ck_assert_ptr_nonnull(file);
    char line[200] = "";
    while (strncmp(line, "Anonymous:", 10) != 0) {
        ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    }
    fclose(file);
    return strtol(line + 10, NULL, 10);
}

// A second of two channels at this rate is 1,500 KiB.
START_TEST(a_predelay_takes_memory_only_once_it_is_used)
{
    BfResponse* response = empty_response(1, 2);
    response->rate = 192000;
    BfEngine* engine = engine_for(response, 64, 0);
    BfPlayer* player = player_new(response->rate, 1, 2);
    (void)mlockall(MCL_FUTURE); // the figures must hold whether or not that is allowed
    const long before = resident_kib();
    BfError error;
    assert_ok(
        bf_player_offer(player, engine, response, (BfTreatment){0}, BF_HAND_OVER_FADE, &error),
        error);
    ck_assert(!bf_player_wants_collecting(player));
    ck_assert_int_lt(resident_kib() - before, 300);
    bf_player_set_live(player, &(BfLiveSettings){.predelay_ms = 1});
    ck_assert(bf_player_wants_collecting(player));
    bf_player_collect(player);
    ck_assert(!bf_player_wants_collecting(player));
    ck_assert_int_ge(resident_kib() - before, 1500);
    player_free(player);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    // The other rows take the same ways through the code, and a sanitizer makes them slow.
    tcase_add_loop_test(tests, cuts_and_predelay_match_the_taps, 0,
                        IS_SANITIZED ? 2 : 2 * sizeof resting / sizeof *resting);
    tcase_add_loop_test(tests, the_makeup_is_exact_for_the_loudest_output, 0,
                        IS_SANITIZED ? 1 : 13);
    tcase_add_test(tests, a_new_plan_leaves_the_sum_exact);
    tcase_add_test(tests, a_tail_keeps_its_own_makeup);
    tcase_add_test(tests, silence_ends_in_zeros_and_passes_no_denormal);
    if (!skip_if(IS_SANITIZED, "the pre-delay's memory", "a sanitizer takes memory of its own")) {
        tcase_add_test(tests, a_predelay_takes_memory_only_once_it_is_used);
    }
}
