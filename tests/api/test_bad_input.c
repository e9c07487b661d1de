// What another program may get wrong, and a failed allocation at every step.
#include <binfold.h>

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void add_tests(TCase* tests);
extern long allocations_left;

#define assert_ok(call) ck_assert_msg((call) == BINFOLD_OK, "%s", error.message)
#define assert_refused(call, cause)                                                                \
    ck_assert_msg((call) != BINFOLD_OK && strstr(error.message, cause), "%s", error.message)
#define SIZED(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

enum {
    TAPS = 3000,
    FRAMES = 2 + TAPS,
};

static BinfoldError error;
static BinfoldValues values;
static float taps[TAPS];
static float input[FRAMES] = {0, 0, 2};
static float output[FRAMES];
static const BinfoldArray three_frames = {input, 3, 1, .frame_stride = sizeof(float)};
static const BinfoldArray all_output = {output, FRAMES, 1, .frame_stride = sizeof(float)};

static void set_up(void)
{
    binfold_default_values(&values);
    for (int t = 0; t < TAPS; ++t) {
        taps[t] = cosf((float)(t * t)) / 50;
    }
}

static BinfoldStatus make(BinfoldMode mode, Binfold** convolver)
{
    BinfoldConfig config = binfold_default_config();
    config.mode = mode;
    config.inputs = config.outputs = 1;
    BinfoldFilter* filter = NULL;
    BinfoldStatus status = binfold_new(&config, convolver, &error);
    if (status == BINFOLD_OK) {
        const BinfoldPath path = {0, 0, taps, TAPS};
        status = binfold_filter_from_taps(config.rate, 1, 1, &path, 1, &filter, &error);
    }
    if (status == BINFOLD_OK) {
        status = binfold_put(*convolver,
                             SIZED(BinfoldChange, .source = BINFOLD_SOURCE_GIVEN, filter, &values),
                             &error);
    }
    binfold_filter_unref(filter);
    return status;
}

static BinfoldStatus render(Binfold* convolver, const BinfoldArray* from, const BinfoldArray* to)
{
    BinfoldStatus status = binfold_render_begin(convolver, SIZED(BinfoldPass, .input = from, to),
                                                &(BinfoldExtent){0}, &error);
    for (BinfoldChunk chunk = {.frames = 1}; status == BINFOLD_OK && chunk.frames;) {
        status = binfold_render_next(convolver, &chunk, &error);
    }
    return status;
}

static void assert_output(float gain)
{
    for (int t = 0; t < FRAMES; ++t) {
        ck_assert(fabsf(output[t] - (t < 2 ? 0 : gain * 2 * taps[t - 2])) < 1e-7F);
    }
    memset(output, 0, sizeof output);
}

static void use_as_live(Binfold* convolver)
{
    binfold_set(convolver, BINFOLD_PARAM_WET, 0);
    binfold_set_mode(convolver, BINFOLD_EXPORT);
    binfold_call(convolver);
    binfold_reset(convolver);
    binfold_expect(convolver);
    binfold_set_host(convolver, UINT32_MAX, -1);
    binfold_wake(convolver);
    binfold_set_metering(convolver, true);
    binfold_lock(convolver);
    binfold_unlock(convolver);
    binfold_process(convolver, &(const float*){input}, &(float*){output}, FRAMES);
}

START_TEST(a_convolver_that_is_null_or_offline_plays_nothing)
{
    Binfold* convolver = NULL;
    if (_i) {
        assert_ok(make(BINFOLD_OFFLINE, &convolver));
    }
    use_as_live(convolver);
    assert_output(0);
    assert_refused(binfold_mix(convolver, &values, &error), _i ? "offline" : "null");
    assert_refused(binfold_set_trim(convolver, 0, (BinfoldTrim){0}, &error),
                   _i ? "offline" : "null");
    assert_refused(binfold_select(convolver, 1, &error), _i ? "no slot 1" : "null");
    ck_assert(!binfold_slot(convolver, 1) && binfold_take_meter(convolver, 0).input_peak == 0);
    ck_assert(!binfold_state(convolver).swaps && !binfold_engine_info(convolver).latency);
    binfold_render_end(convolver);
    binfold_free(convolver);
}
END_TEST

START_TEST(null_pointers_and_wrong_values_are_refused)
{
    Binfold* convolver = NULL;
    BinfoldFilter* filter = NULL;
    BinfoldConfig config = binfold_default_config();
    assert_refused(binfold_new(NULL, &convolver, &error), "`config` is null");
    assert_refused(binfold_new(&config, NULL, &error), "`convolver` is null");
    config.block = UINT32_MAX;
    assert_refused(binfold_new(&config, &convolver, &error), "over the limit");
    config.mode = (BinfoldMode)9;
    assert_refused(binfold_new(&config, &convolver, &error), "mode` cannot be 9");
    assert_refused(binfold_filter_load(NULL, &filter, &error), "`request` is null");
    assert_refused(binfold_filter_load(SIZED(BinfoldRequest, .step_count = 1), &filter, &error),
                   "`steps` is null");
    assert_refused(binfold_filter_from_taps(48000, 1, 1, NULL, 1, &filter, &error), "null");
    assert_refused(
        binfold_filter_from_taps(48000, 1, 1, &(BinfoldPath){.length = 1}, 1, &filter, &error),
        "no taps");
    assert_refused(binfold_filter_from_taps(48000, 1, 1, &(BinfoldPath){0, 0, taps, UINT32_MAX}, 1,
                                            &filter, &error),
                   "over the limit");
    assert_refused(binfold_filter_shape(&filter, &values, &error), "null");
    assert_refused(binfold_filter_bands(NULL, NULL, &error), "null");
    assert_refused(binfold_param_parse(BINFOLD_PARAM_WET, NULL, &values, &error), "null");
    assert_refused(binfold_wait(NULL, &error), "null");
    ck_assert(!binfold_filter_info(NULL) && !binfold_filter_path(NULL, 0).taps &&
              !binfold_filter_peak(NULL) && !binfold_filter_cost(NULL, 0, 0) &&
              !binfold_param_find(NULL) && !binfold_preset_name(SIZE_MAX));
    binfold_default_values(NULL);
    binfold_param_print(BINFOLD_PARAM_WET, NULL, NULL, 9);

    assert_ok(make(BINFOLD_LIVE, &convolver));
    assert_refused(binfold_put(convolver, NULL, &error), "null");
    assert_refused(binfold_put(convolver, SIZED(BinfoldChange, .source = 1), &error), "filter` is");
    assert_refused(binfold_put(convolver, SIZED(BinfoldChange, .source = 7), &error), "be 7");
    assert_refused(binfold_load(convolver, &(BinfoldStep){0}, 1, &error), "name` is null");
    assert_refused(binfold_mix(convolver, NULL, &error), "null");
    assert_refused(render(convolver, &three_frames, &all_output), "offline");
    binfold_fill_state(convolver, NULL);
    binfold_fill_engine_info(convolver, NULL);
    binfold_process(convolver, &(const float*){input}, NULL, FRAMES);
    binfold_process(convolver, &(const float*){input}, &(float*){NULL}, FRAMES);
    binfold_process(convolver, NULL, &(float*){output}, FRAMES);
    use_as_live(convolver);
    assert_output(1);
    binfold_free(convolver);
}
END_TEST

START_TEST(a_struct_from_another_version_is_read_and_filled_by_its_size)
{
    struct {
        BinfoldConfig config;
        uint64_t later;
    } grown = {binfold_default_config(), 1};
    Binfold* convolver = NULL;
    grown.config.size = 0;
    assert_refused(binfold_new(&grown.config, &convolver, &error), "sizeof");
    grown.config.size = sizeof grown;
    assert_refused(binfold_new(&grown.config, &convolver, &error), "a later binfold");
    grown.later = 0;
    assert_ok(binfold_new(&grown.config, &convolver, &error));

    BinfoldState states[2] = {{offsetof(BinfoldState, swaps), .latency = 7, .swaps = 7},
                              {.size = 7}};
    binfold_fill_state(convolver, states);
    ck_assert(states[0].latency == 0 && states[0].swaps == 7);
    states[0].size = sizeof states;
    binfold_fill_state(convolver, states);
    ck_assert(states[0].swaps == 0 && states[1].size == 0);
    binfold_free(convolver);
}
END_TEST

START_TEST(wrong_arrays_are_refused)
{
    Binfold* convolver = NULL;
    assert_ok(make(BINFOLD_OFFLINE, &convolver));
    assert_refused(render(convolver, NULL, &all_output), "either `read` or `input`");
    assert_refused(render(convolver, &(BinfoldArray){input, 3, .channels = 2}, NULL),
                   "input has 2 channels");
    assert_refused(render(convolver, &three_frames, &(BinfoldArray){NULL, 3, .channels = 1}),
                   "are null");
    assert_refused(
        render(convolver, &three_frames, &(BinfoldArray){output, FRAMES - 1, .channels = 1}),
        "longer than the output's 3001 frames");
    assert_refused(binfold_render_next(convolver, &(BinfoldChunk){0}, &error), "no render");
    assert_ok(render(convolver, &three_frames, &all_output));
    assert_output(1);
    binfold_free(convolver);
}
END_TEST

START_TEST(each_failed_allocation_is_an_error)
{
    values.of[BINFOLD_PARAM_IR_GAIN] = -20;
    for (long succeeding = 0;; ++succeeding) {
        Binfold* convolver = NULL;
        allocations_left = succeeding;
        BinfoldStatus status = make(_i ? BINFOLD_OFFLINE : BINFOLD_LIVE, &convolver);
        if (status == BINFOLD_OK && _i) {
            status = render(convolver, &three_frames, &all_output);
        }
        const bool has_failed = allocations_left < 0;
        allocations_left = -1;
        if (status == BINFOLD_OK) {
            binfold_process(convolver, &(const float*){input}, &(float*){output}, FRAMES);
            assert_output(0.1F);
        }
        binfold_free(convolver);
        ck_assert(status == BINFOLD_OK || (has_failed && status == BINFOLD_NO_MEMORY));
        if (!has_failed) {
            ck_assert_int_gt(succeeding, 10);
            break;
        }
    }
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_convolver_that_is_null_or_offline_plays_nothing, 0, 2);
    tcase_add_test(tests, null_pointers_and_wrong_values_are_refused);
    tcase_add_test(tests, a_struct_from_another_version_is_read_and_filled_by_its_size);
    tcase_add_test(tests, wrong_arrays_are_refused);
    tcase_add_loop_test(tests, each_failed_allocation_is_an_error, 0, 2);
}
