// Filters and the convolver, as a program outside the project sees them.
#include <binfold.h>

#include <check.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void add_tests(TCase* tests);

enum {
    RATE = 8000,
    TAPS = RATE,
    FRAMES = 2 * RATE,
    BLOCK = 100,
};

#define assert_ok(call) ck_assert_msg((call) == BINFOLD_OK, "%s", error.message)

static BinfoldError error;
static BinfoldValues values;
static BinfoldConfig config;
static float taps[TAPS];
static float input[FRAMES];
static float output[FRAMES];

static void set_up(void)
{
    binfold_default_values(&values);
    config = binfold_default_config();
    config.rate = RATE;
    config.inputs = config.outputs = 1;
    config.block = BLOCK;
    unsigned short seed[3] = {1, 2, 3};
    for (int t = 0; t < TAPS; ++t) {
        taps[t] = (float)((erand48(seed) - 0.5) * 0.1 * pow(1e-3, (double)t / TAPS));
    }
    // A burst, whose tail is all that the rest of the output holds.
    for (int t = 0; t < BLOCK; ++t) {
        input[t] = (float)(erand48(seed) - 0.5);
    }
}

static BinfoldFilter* filter_of(const float* given, uint32_t length)
{
    BinfoldFilter* filter = NULL;
    assert_ok(binfold_filter_from_taps(RATE, 1, 1, &(BinfoldPath){0, 0, given, length}, 1, &filter,
                                       &error));
    return filter;
}

static BinfoldStatus put_taps(Binfold* convolver, uint32_t slot, const float* given,
                              uint32_t length)
{
    BinfoldFilter* filter = filter_of(given, length);
    const BinfoldStatus status =
        binfold_put(convolver,
                    &(BinfoldChange){sizeof(BinfoldChange), slot, BINFOLD_SOURCE_GIVEN, filter,
                                     .values = &values},
                    &error);
    binfold_filter_unref(filter);
    return status;
}

static Binfold* new_convolver(void)
{
    Binfold* convolver = NULL;
    assert_ok(binfold_new(&config, &convolver, &error));
    return convolver;
}

static void play(Binfold* convolver, int first, int end)
{
    for (int t = first; t < end; t += BLOCK) {
        binfold_process(convolver, &(const float*){input + t}, &(float*){output + t}, BLOCK);
    }
}

// Of the output from `first` on, against the burst through these taps.
static double residual_db(const float* exact, uint32_t length, int first)
{
    double wrong = 1e-300;
    double all = 0;
    for (int t = first; t < FRAMES; ++t) {
        double sum = 0;
        for (int i = 0; i < BLOCK && i <= t; ++i) {
            sum += t - i < (int)length ? (double)input[i] * exact[t - i] : 0;
        }
        wrong += pow(output[t] - sum, 2);
        all += sum * sum;
    }
    return 10 * log10(wrong / all);
}

static double residual_of_shaped_db(int first)
{
    BinfoldFilter* shaped = filter_of(taps, TAPS);
    assert_ok(binfold_filter_shape(&shaped, &values, &error));
    const BinfoldPath path = binfold_filter_path(shaped, 0);
    const double residual = residual_db(path.taps, path.length, first);
    binfold_filter_unref(shaped);
    return residual;
}

static void assert_gain(Binfold* convolver, float gain)
{
    binfold_reset(convolver);
    play(convolver, 0, FRAMES);
    ck_assert_double_lt(residual_db(&gain, 1, 0), -125);
}

START_TEST(taps_play_from_the_first_frame)
{
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, taps, TAPS));
    play(convolver, 0, FRAMES);
    ck_assert_double_lt(residual_db(taps, TAPS, 0), -125);
    binfold_free(convolver);
}
END_TEST

START_TEST(wrong_taps_and_channels_are_refused)
{
    BinfoldFilter* filter = NULL;
    const BinfoldPath paths[] = {
        {0, 0, taps, 1}, {0, 0, taps, 1}, {0, 1, taps, 1}, {0, 0, &(float){NAN}, 1}};
    ck_assert(binfold_filter_from_taps(RATE, 1, 1, paths, 2, &filter, &error) != BINFOLD_OK);
    ck_assert(binfold_filter_from_taps(RATE, 1, 1, paths + 2, 1, &filter, &error) != BINFOLD_OK);
    ck_assert(binfold_filter_from_taps(RATE, 1, 1, paths + 3, 1, &filter, &error) != BINFOLD_OK);
    ck_assert(!filter && strstr(error.message, "not finite"));
    config.outputs = 2;
    Binfold* convolver = new_convolver();
    ck_assert(put_taps(convolver, 0, taps, 1) != BINFOLD_OK && strstr(error.message, "2 out"));
    ck_assert(put_taps(convolver, 1, taps, 1) != BINFOLD_OK && strstr(error.message, "no slot"));
    binfold_free(convolver);
}
END_TEST

START_TEST(a_shared_filter_is_left_as_it_is_and_gives_the_same_taps)
{
    values.of[BINFOLD_PARAM_DECAY] = 50;
    values.of[BINFOLD_PARAM_HIGHCUT] = 1000;
    values.of[BINFOLD_PARAM_NORMALIZE] = 1;
    BinfoldFilter* shared = filter_of(taps, TAPS);
    BinfoldFilter* shaped[] = {binfold_filter_ref(shared), filter_of(taps, TAPS)};
    assert_ok(binfold_filter_shape(&shaped[0], &values, &error));
    assert_ok(binfold_filter_shape(&shaped[1], &values, &error));
    ck_assert_mem_eq(binfold_filter_path(shared, 0).taps, taps, sizeof taps);
    binfold_filter_unref(shared);
    const BinfoldPath paths[] = {binfold_filter_path(shaped[0], 0),
                                 binfold_filter_path(shaped[1], 0)};
    ck_assert(paths[0].length == paths[1].length &&
              binfold_filter_info(shaped[0])->normalize_db > 1);
    ck_assert(memcmp(paths[0].taps, paths[1].taps, paths[0].length * sizeof(float)) == 0);
    binfold_filter_unref(shaped[0]);
    binfold_filter_unref(shaped[1]);
}
END_TEST

static BinfoldStatus admit_all(void* context, const BinfoldFilter* filter, BinfoldError* why)
{
    (void)context, (void)filter, (void)why;
    return BINFOLD_OK;
}

// Each by the live stage and by the taps.
static const struct {
    BinfoldParam param;
    double value;
} moves[] = {
    {BINFOLD_PARAM_LOWCUT, 300},
    {BINFOLD_PARAM_LENGTH, 800},
    {BINFOLD_PARAM_DECAY, 70},
    {BINFOLD_PARAM_HIGH_SHELF, -6},
};

START_TEST(a_sounding_tail_takes_the_new_shape)
{
    config.mode = BINFOLD_EXPORT;
    config.hooks.admit = _i % 2 ? admit_all : NULL;
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, taps, TAPS));
    play(convolver, 0, 2 * BLOCK);
    const uint64_t swaps = binfold_state(convolver).swaps;
    values.of[moves[_i / 2].param] = moves[_i / 2].value;
    binfold_set(convolver, moves[_i / 2].param, moves[_i / 2].value);
    play(convolver, 2 * BLOCK, FRAMES);
    ck_assert_double_lt(residual_of_shaped_db(RATE * 6 / 10), -100);
    ck_assert_uint_eq(binfold_state(convolver).swaps, swaps);
    binfold_free(convolver);
}
END_TEST

START_TEST(a_value_past_the_live_stage_goes_into_the_taps)
{
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, taps, TAPS));
    values.of[BINFOLD_PARAM_PREDELAY] = 1200;
    binfold_set(convolver, BINFOLD_PARAM_PREDELAY, 1200);
    play(convolver, 0, FRAMES);
    ck_assert_double_lt(residual_of_shaped_db(0), -125);
    binfold_free(convolver);
}
END_TEST

START_TEST(slots_keep_their_own_values_and_share_the_mix)
{
    config.slots = 2;
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, &(float){0.5F}, 1));
    ck_assert(binfold_select(convolver, 1, NULL) != BINFOLD_OK);
    values.of[BINFOLD_PARAM_NORMALIZE] = 1;
    assert_ok(put_taps(convolver, 1, &(float){-0.25F}, 1));
    assert_gain(convolver, 0.5F);
    assert_ok(binfold_select(convolver, 1, &error));
    assert_gain(convolver, -1);
    values.of[BINFOLD_PARAM_WET] = -20;
    assert_ok(binfold_mix(convolver, &values, &error));
    assert_ok(binfold_select(convolver, 0, &error));
    assert_gain(convolver, 0.05F);
    binfold_free(convolver);
}
END_TEST

static BinfoldStatus admit_quiet(void* context, const BinfoldFilter* filter, BinfoldError* why)
{
    (void)context;
    snprintf(why->message, sizeof why->message, "too loud");
    return fabsf(*binfold_filter_path(filter, 0).taps) < 1 ? BINFOLD_OK : BINFOLD_OVER_LIMIT;
}

START_TEST(a_gain_comes_with_its_file)
{
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, &(float){100}, 1));
    assert_gain(convolver, 100);
    values.of[BINFOLD_PARAM_IR_GAIN] = BINFOLD_AUTO_GAIN;
    assert_ok(put_taps(convolver, 0, &(float){100}, 1));
    binfold_set(convolver, BINFOLD_PARAM_IR_GAIN, 0);
    assert_gain(convolver, 1);
    assert_ok(put_taps(convolver, 0, &(float){1.5F}, 1));
    assert_gain(convolver, 1.5F);
    binfold_free(convolver);
}
END_TEST

START_TEST(a_change_that_is_refused_changes_nothing)
{
    config.hooks.admit = admit_quiet;
    Binfold* convolver = new_convolver();
    assert_ok(put_taps(convolver, 0, &(float){0.5F}, 1));
    values.of[BINFOLD_PARAM_NORMALIZE] = 1;
    ck_assert_int_eq(
        binfold_put(convolver, &(BinfoldChange){sizeof(BinfoldChange), .values = &values}, &error),
        BINFOLD_OVER_LIMIT);
    ck_assert_int_eq(error.param, BINFOLD_PARAM_NORMALIZE);
    assert_gain(convolver, 0.5F);
    ck_assert(binfold_slot(convolver, 0)->wanted.of[BINFOLD_PARAM_NORMALIZE] == 0);
    binfold_free(convolver);
}
END_TEST

START_TEST(files_load_in_the_background_and_a_failure_names_its_step)
{
    char path[] = "/tmp/binfold-api-XXXXXX";
    const int file = mkstemp(path);
    ck_assert(file >= 0 && dprintf(file, "0\n0.5\n0\n") > 0 && close(file) == 0);
    Binfold* convolver = new_convolver();
    BinfoldStep steps[] = {{BINFOLD_STEP_FILE, path}, {BINFOLD_STEP_THEN, path}};
    assert_ok(binfold_load(convolver, steps, 2, &error));
    play(convolver, 0, FRAMES); // the first frame waits for it
    ck_assert_double_lt(residual_db((float[]){0, 0, 0.25F}, 3, 0), -125);

    values.of[BINFOLD_PARAM_FILTER_LATENCY] = -1; // the peaks of a series add up
    values.of[BINFOLD_PARAM_FILE_RATE] = RATE;    // which reads the same steps again
    assert_ok(
        binfold_put(convolver, &(BinfoldChange){sizeof(BinfoldChange), .values = &values}, &error));
    ck_assert_uint_eq(binfold_filter_info(binfold_slot(convolver, 0)->filter)->latency, 2);

    steps[1].name = "/absent.wav";
    assert_ok(binfold_load(convolver, steps, 2, &error));
    ck_assert_int_eq(binfold_wait(convolver, &error), BINFOLD_BAD_FILE);
    ck_assert(error.step == 2 && strstr(error.message, "absent.wav"));
    binfold_reset(convolver);
    play(convolver, 0, FRAMES);
    ck_assert_double_lt(residual_db((float[]){0, 0, 0.25F}, 3, 0), -125);
    binfold_free(convolver);
    unlink(path);
}
END_TEST

static atomic_bool is_reading;
static atomic_bool may_finish;
static atomic_bool is_released;

static void await(const atomic_bool* flag)
{
    while (!*flag) {
        usleep(1000);
    }
}

static BinfoldStatus read_slowly(void* context, const BinfoldRequest* request,
                                 BinfoldFilter** filter, BinfoldError* why)
{
    (void)context;
    is_reading = true;
    await(&may_finish);
    return binfold_filter_load(request, filter, why);
}

static void release(void* context)
{
    (void)context;
    is_released = true;
}

START_TEST(freeing_does_not_wait_for_a_load)
{
    config.hooks = (BinfoldHooks){.read = read_slowly, .release = release};
    Binfold* convolver = new_convolver();
    assert_ok(binfold_load(convolver, &(BinfoldStep){BINFOLD_STEP_PRESET, "booth"}, 1, &error));
    await(&is_reading);
    binfold_free(convolver);
    ck_assert(!is_released);

    config.hooks = (BinfoldHooks){0};
    Binfold* next = new_convolver();
    assert_ok(binfold_load(next, NULL, 0, &error));
    assert_gain(next, 1);
    may_finish = true;
    await(&is_released);
    binfold_free(next);
}
END_TEST

static BinfoldStatus read_burst(void* context, float* samples, size_t* frames, BinfoldError* why)
{
    (void)context, (void)why;
    *frames = BLOCK;
    memcpy(samples, input, BLOCK * sizeof *input);
    return BINFOLD_OK;
}

START_TEST(a_render_has_the_whole_tail_and_no_past)
{
    config.mode = BINFOLD_OFFLINE;
    config.block = 0;
    Binfold* convolver = new_convolver();
    values.of[BINFOLD_PARAM_LOWCUT] = 300;
    assert_ok(put_taps(convolver, 0, taps, TAPS));
    for (int pass = 0; pass < 2; ++pass) {
        BinfoldExtent extent;
        assert_ok(binfold_render_begin(
            convolver, &(BinfoldPass){sizeof(BinfoldPass), .read = read_burst}, &extent, &error));
        ck_assert(extent.tail > TAPS && BLOCK + extent.tail < FRAMES);
        for (BinfoldChunk chunk = {.frames = 1}; chunk.frames;) {
            assert_ok(binfold_render_next(convolver, &chunk, &error));
            memcpy(output + chunk.first, chunk.samples, chunk.frames * sizeof *output);
        }
        ck_assert_double_lt(residual_of_shaped_db(0), -125);
    }
    binfold_free(convolver);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, taps_play_from_the_first_frame);
    tcase_add_test(tests, wrong_taps_and_channels_are_refused);
    tcase_add_test(tests, a_shared_filter_is_left_as_it_is_and_gives_the_same_taps);
    tcase_add_loop_test(tests, a_sounding_tail_takes_the_new_shape, 0,
                        2 * sizeof moves / sizeof *moves);
    tcase_add_test(tests, a_value_past_the_live_stage_goes_into_the_taps);
    tcase_add_test(tests, slots_keep_their_own_values_and_share_the_mix);
    tcase_add_test(tests, a_gain_comes_with_its_file);
    tcase_add_test(tests, a_change_that_is_refused_changes_nothing);
    tcase_add_test(tests, files_load_in_the_background_and_a_failure_names_its_step);
    tcase_add_test(tests, freeing_does_not_wait_for_a_load);
    tcase_add_test(tests, a_render_has_the_whole_tail_and_no_past);
}
