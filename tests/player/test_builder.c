// The builder on the CPU. Its dealings with a device are tested through the JACK client.
#include "dsp/convolver/builder.h"
#include "dsp/design/taps.h"
#include "tests/player/rig.h"
#include "tests/support/realtime_guard.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static const BfBuilderSettings on_cpu = {.backend = BF_BACKEND_CPU, .block = 64};

static BfBuilder* builder;
static Rig rig;
static BinfoldFilter* playing;

static void set_up(void)
{
    Random random = random_new(0);
    rig = rig_new(NULL, signal_noise(&random, 1, RATE), 1, 0);
    builder = bf_builder_new(rig.player, BF_ANY_DEVICE);
    ck_assert_ptr_nonnull(builder);
}

static void tear_down(void)
{
    rig_free(&rig);
    bf_builder_free(builder);
}

static BfStatus try_to_play(BfResponse* response, BfError* error)
{
    BinfoldFilter* filter = bf_filter_of(response);
    const BfStatus status =
        bf_builder_play(builder, filter, (BfTreatment){0}, &on_cpu, BF_HAND_OVER_FADE, error);
    playing = status == BF_OK ? filter : playing;
    binfold_filter_unref(filter);
    return status;
}

static void play(BfResponse* response)
{
    BfError error;
    assert_ok(try_to_play(response, &error), error);
}

static BfResponse* long_response(void)
{
    Random random = random_new(1);
    return dense_response(&random, 1, 1, 3 * GRACE);
}

static void assert_exact(void)
{
    const BfResponse* response = playing->response;
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), EXACT_DB);
}

// Through a high cut at 1 kHz, two equal taps keep twice the share of their energy that one does.
START_TEST(a_move_brings_its_own_makeup)
{
    BfBuilderSettings movable = on_cpu;
    movable.reach = 64;
    BfResponse* two_taps = tap_response(1, 1);
    two_taps->firs[0].taps[0] = 1;
    bf_scale_firs(two_taps, M_SQRT1_2);
    BinfoldFilter* loaded[2] = {bf_filter_of(tap_response(1, 1)), bf_filter_of(two_taps)};
    Rig tone = rig_new(rig.player, signal_sine(RATE), 1, 64);
    const BfTreatment normalized = {.is_normalized = true};
    rig_set_live(&tone, (BfLiveSettings){.cuts.high_hz = 1000});
    BfError error;
    assert_ok(bf_builder_play(builder, loaded[0], normalized, &movable, BF_HAND_OVER_FADE, &error),
              error);
    rig_run(&tone, RATE / 2);
    assert_ok(bf_builder_move(builder, loaded[1], normalized, &error), error);
    rig_finish(&tone);
    ck_assert_double_eq_tol(level_db(&tone.output, RATE * 3 / 4, RATE),
                            level_db(&tone.output, RATE / 4, RATE / 2), 0.05);
    ck_assert_double_lt(roughness(&tone.output), SMOOTH);
    binfold_filter_unref(loaded[0]);
    binfold_filter_unref(loaded[1]);
    tone.player = NULL;
    rig_free(&tone);
}
END_TEST

START_TEST(replanning_keeps_the_filter)
{
    BfError error;
    play(long_response());
    rig_run(&rig, 5000);
    assert_ok(bf_builder_replan(builder, &on_cpu, &error), error);
    rig_run(&rig, 5000);
    ck_assert_uint_eq(bf_player_status(rig.player).swaps, 1);

    BfBuilderSettings settings = on_cpu;
    settings.block = 1024;
    assert_ok(bf_builder_replan(builder, &settings, &error), error);
    rig_finish(&rig);
    ck_assert_uint_eq(bf_player_status(rig.player).swaps, 2);
    ck_assert_uint_eq(bf_builder_state(builder)->plan.block, 1024);
    assert_exact();
}
END_TEST

START_TEST(reloading_an_unchanged_filter_never_cuts_a_tail)
{
    for (int reload = 0; reload < 24; ++reload) {
        play(long_response());
        rig_run(&rig, RATE / 24);
    }
    assert_exact();
}
END_TEST

START_TEST(a_failure_keeps_the_old_filter)
{
    BfError error;
    play(long_response());
    rig_run(&rig, 5000);
    Random random = random_new(2);
    ck_assert_int_eq(try_to_play(dense_response(&random, 2, 2, 10), &error), BF_BAD_ARGUMENT);
    rig_finish(&rig);
    assert_exact();
}
END_TEST

START_TEST(silence_outlasts_a_replan)
{
    BfError error;
    play(tap_response(1, 0));
    rig_run(&rig, 1000);
    assert_ok(bf_builder_silence(builder, BF_HAND_OVER_AT_ONCE, &error), error);
    assert_ok(bf_builder_replan(builder, &(BfBuilderSettings){.block = 256}, &error), error);
    rig_finish(&rig);
    ck_assert_float_eq(largest_deviation(&rig, 1000, RATE, 0, 0), 0);
    ck_assert_ptr_null(bf_builder_state(builder));
}
END_TEST

START_TEST(service_is_wanted_only_until_it_is_given)
{
    ck_assert(!bf_builder_wants_service(builder));
    play(tap_response(1, 0));
    rig_run(&rig, 1000);
    play(tap_response(0.5F, 0));
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, 1000 + FADE, RATE, 0.5F, 0), ROUNDING);

    realtime_guard_enter();
    const bool is_wanted = bf_builder_wants_service(builder);
    realtime_guard_leave();
    assert_realtime_safe();
    ck_assert(is_wanted);
    BfNews news;
    ck_assert(!bf_builder_service(builder, &news));
    ck_assert(!bf_builder_wants_service(builder));
}
END_TEST

START_TEST(a_spare_plays_with_nothing_to_build)
{
    play(tap_response(0.5F, 0));
    BinfoldFilter* first = binfold_filter_ref(playing);
    BinfoldFilter* other = bf_filter_of(tap_response(-1, 0));
    BfSpare spare = {0};
    BfError error;
    assert_ok(bf_builder_prepare(builder, &spare, other, &on_cpu, &error), error);
    rig_run(&rig, 2 * FADE);

    // An engine that was built only now would have this tap.
    other->response->firs[0].taps[0] = 0.25F;
    assert_ok(bf_builder_switch(builder, &spare, other, (BfTreatment){0}, &on_cpu, &error), error);
    ck_assert_ptr_null(spare.engine);
    rig_run(&rig, 2 * FADE);
    assert_ok(bf_builder_switch(builder, &spare, first, (BfTreatment){0}, &on_cpu, &error), error);
    rig_run(&rig, 2 * FADE);
    binfold_filter_unref(first);
    binfold_filter_unref(other);

    ck_assert_float_lt(largest_deviation(&rig, 0, 2 * FADE, 0.5F, 0), ROUNDING);
    ck_assert_float_lt(largest_deviation(&rig, 3 * FADE, 4 * FADE, -1, 0), ROUNDING);
    ck_assert_float_lt(largest_deviation(&rig, 5 * FADE, 6 * FADE, 0.5F, 0), ROUNDING);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_move_brings_its_own_makeup);
    tcase_add_test(tests, replanning_keeps_the_filter);
    tcase_add_test(tests, reloading_an_unchanged_filter_never_cuts_a_tail);
    tcase_add_test(tests, a_spare_plays_with_nothing_to_build);
    tcase_add_test(tests, a_failure_keeps_the_old_filter);
    tcase_add_test(tests, silence_outlasts_a_replan);
    tcase_add_test(tests, service_is_wanted_only_until_it_is_given);
}
