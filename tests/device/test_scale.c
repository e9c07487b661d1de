// Many light instances, and filters that the CPU could never carry.
#include "dsp/convolver/builder.h"
#include "tests/device/choosing.h"
#include "tests/support/player.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

START_TEST(light_instances_move_to_a_gpu_together_and_are_left_alone_without_one)
{
    set_fault(_i ? "" : "no-gpu");
    Random random = random_new(1);
    BfResponse* reverb = dense_response(&random, 2, 2, 144000);
    BfResponse* cabinet = dense_response(&random, 1, 1, 500);
    reverb->rate = cabinet->rate = 192000;
    BfBackend* first = backend;
    assert_on_cpu(choose(reverb, &live_auto), false, "too little work");
    BfBackend* others[8];
    for (size_t b = 0; b < 8; ++b) {
        backend = others[b] = bf_backend_new(BF_ANY_DEVICE);
        ck_assert(!choose(b ? reverb : cabinet, &live_auto).is_waiting);
    }
    backend = first;
    assert_soon(control->probes == 1);
    BfSupervisorView view;
    bf_supervisor_look(bf_supervisor_for(BF_ANY_DEVICE), true, &view);
    bf_helper_release(view.helper);
    ck_assert(bf_backend_wants_rebuild(first) == _i);
    ck_assert(!bf_backend_wants_rebuild(others[0]));
    ck_assert(choose(reverb, &live_auto).on_device == _i);
    for (size_t b = 0; b < 8; ++b) {
        bf_backend_free(others[b]);
    }
    assert_on_cpu(choose(reverb, &live_auto), false, "too little work");
    bf_response_free(reverb);
    bf_response_free(cabinet);
}
END_TEST

// The greatest magnitude in one call of noise on every input; or -1 if the engine has broken.
static float peak_of_a_call(BfEngine* engine, uint32_t channels)
{
    Random random = random_new(3);
    Signal audio = signal_noise(&random, channels, 4096);
    const bool works =
        bf_engine_process(engine, (const float* const*)audio.data, audio.data, audio.frames);
    float peak = 0;
    for (size_t t = 0; t < audio.frames; ++t) {
        peak = fmaxf(peak, fabsf(audio.data[0][t]));
    }
    signal_free(&audio);
    return works ? peak : peak == 0 ? -1 : peak;
}

START_TEST(what_the_cpu_could_never_carry_is_silent_without_the_device)
{
    BfResponse* heavy = heavy_response(96);
    const BfBuildRequest request = {BF_BACKEND_AUTO, 1024, 16384, .threads = 1,
                                    .mode = BINFOLD_LIVE};
    set_fault("hang-in-probe");
    BfChoice choice;
    BfEngine* engine = build(heavy, &request, &choice);
    ck_assert(choice.is_silent && choice.is_waiting && choice.is_warning);
    assert_mentions(choice.reason, "silent meanwhile");
    ck_assert_uint_eq(bf_engine_plan(engine)->latency, request.latency);
    ck_assert_uint_eq(bf_engine_plan(engine)->stage_count, 0);
    bf_engine_free(engine);

    set_fault("");
    assert_soon(bf_backend_wants_rebuild(backend));
    engine = build(heavy, &request, &choice);
    ck_assert(choice.on_device && !choice.has_standby && !choice.is_silent);
    ck_assert_uint_eq(bf_engine_plan(engine)->workers, 0);
    bf_engine_set_freewheel(engine, true);
    assert_soon(peak_of_a_call(engine, 96) > 0);

    bf_engine_set_freewheel(engine, false);
    set_fault("stall");
    assert_soon(peak_of_a_call(engine, 96) < 0);
    assert_mentions(bf_engine_device_failure(engine), "in time");
    ck_assert(bf_backend_wants_rebuild(backend));
    ck_assert(choose(heavy, &request).is_silent);
    bf_engine_free(engine);
    bf_response_free(heavy);
}
END_TEST

static BfPlayer* player;

static BfBuilder* play_heavy(uint32_t channels, BfBuilderSettings settings)
{
    player = player_new(BF_MAX_RATE, channels, channels);
    BfBuilder* builder = bf_builder_new(player, BF_ANY_DEVICE);
    BinfoldFilter* filter = bf_filter_of(heavy_response(channels));
    ck_assert(player && builder && filter);
    BfError error;
    assert_ok(
        bf_builder_play(builder, filter, (BfTreatment){0}, &settings, BF_HAND_OVER_FADE, &error),
        error);
    binfold_filter_unref(filter);
    return builder;
}

static bool hears_of(BfBuilder* builder, const char* text)
{
    BfNews news;
    return bf_builder_wants_service(builder) && bf_builder_service(builder, &news) &&
           strstr(news.text, text);
}

static void play(Signal* audio)
{
    for (uint32_t c = 0; c < audio->channels; ++c) {
        audio->data[c][0] = 1;
    }
    bf_player_process(player, (const float* const*)audio->data, audio->data, audio->frames);
}

// The player is given calls, so that it takes each engine and notices a failure.
static bool plays_and_hears_of(BfBuilder* builder, Signal* audio, const char* text)
{
    play(audio);
    return hears_of(builder, text);
}

// Until the engine that has the input is on the device, or is not.
static void play_until(BfBuilder* builder, Signal* audio, bool is_on_device)
{
    assert_soon(!plays_and_hears_of(builder, audio, "?") &&
                (bf_player_status(player).device_share > 0) == is_on_device);
}

static const BfBuilderSettings heavy_settings = {BF_BACKEND_AUTO, 1024, 16384, .threads = 1};

START_TEST(a_player_is_told_of_the_silence_and_gets_its_filter_back)
{
    set_fault("hang-in-probe");
    BfBuilder* builder = play_heavy(96, heavy_settings);
    bf_player_set_freewheel(player, true);
    Signal audio = signal_silent(96, 1024);
    ck_assert(hears_of(builder, "silent meanwhile"));
    const BfBuilderState* state = bf_builder_state(builder);
    if (_i) {
        set_fault("no-gpu");
        assert_soon(hears_of(builder, "the CPU cannot carry"));
    } else {
        set_fault("");
        assert_soon(plays_and_hears_of(builder, &audio, "running on Stand-in"));
        play_until(builder, &audio, true);
        set_fault("abort");
        assert_soon(plays_and_hears_of(builder, &audio, "silent"));
        set_fault("");
        assert_soon(plays_and_hears_of(builder, &audio, "running on Stand-in"));
        assert_soon(!plays_and_hears_of(builder, &audio, "?") &&
                    bf_player_status(player).failovers == 1);
        play_until(builder, &audio, true);
        ck_assert_uint_eq(bf_player_status(player).failovers, 1);

        // The next filter finds the device taken, which leaves a second gap.
        BfLedger* ledger = bf_supervisor_ledger(bf_supervisor_for(BF_ANY_DEVICE));
        const uint32_t others = (uint32_t)BF_LEDGER_UNITS;
        BinfoldFilter* next = bf_filter_of(heavy_response(96));
        ledger->load += others;
        ck_assert(bf_builder_play(builder, next, (BfTreatment){0}, &heavy_settings,
                                  BF_HAND_OVER_FADE, NULL) == BF_OK &&
                  state->choice.is_silent);
        binfold_filter_unref(next);
        play_until(builder, &audio, false);
        ck_assert_uint_eq(bf_player_status(player).failovers, 2);
        ledger->load -= others;
        assert_soon(plays_and_hears_of(builder, &audio, "running on Stand-in"));
    }
    ck_assert(!state->choice.is_silent && state->plan.stage_count > 0);
    signal_free(&audio);
    player_free(player);
    bf_builder_free(builder);
}
END_TEST

// The builder may hear of the helper's end before the engine misses a job, or after.
START_TEST(a_gap_counts_once_whoever_notices_it_first)
{
    BfBuilder* builder = play_heavy(96, heavy_settings);
    bf_player_set_freewheel(player, true);
    Signal audio = signal_silent(96, 1024);
    play_until(builder, &audio, true);
    ck_assert_uint_eq(bf_player_status(player).failovers, 0);

    set_fault("hang-in-probe");
    ck_assert_int_eq(kill(own_helper(), SIGKILL), 0);
    if (_i) {
        assert_soon(hears_of(builder, "silent meanwhile"));
    }
    // For longer than the old engine can play from the jobs that were done.
    for (uint32_t frames = 0; frames < 4 * heavy_settings.latency; frames += 1024) {
        play(&audio);
    }
    ck_assert_uint_eq(bf_player_status(player).failovers, 1);
    set_fault("");
    play_until(builder, &audio, true);
    ck_assert_uint_eq(bf_player_status(player).failovers, 1);
    signal_free(&audio);
    player_free(player);
    bf_builder_free(builder);
}
END_TEST

START_TEST(with_no_gpu_at_all_the_cpu_does_what_it_can)
{
    set_fault("no-gpu");
    BfResponse* heavy = heavy_response(32);
    const BfChoice choice =
        settle(heavy, &(BfBuildRequest){BF_BACKEND_AUTO, 1024, .threads = 1, .mode = BINFOLD_LIVE});
    assert_on_cpu(choice, true, "the CPU cannot carry");
    ck_assert(!choice.is_silent);
    bf_response_free(heavy);
}
END_TEST

START_TEST(an_instance_whose_filter_is_taken_away_neither_counts_nor_keeps_the_helper)
{
    BfBuilder* builder = play_heavy(8, (BfBuilderSettings){BF_BACKEND_AUTO, 256, .threads = 2});
    BfError error;
    assert_soon(control->probes == 1);
    assert_ok(bf_builder_silence(builder, BF_HAND_OVER_AT_ONCE, &error), error);

    Random random = random_new(1);
    BfResponse* reverb = dense_response(&random, 2, 2, 144000);
    reverb->rate = 192000;
    assert_on_cpu(choose(reverb, &live_auto), false, "too little work");
    assert_nothing_left();
    bf_response_free(reverb);
    player_free(player);
    bf_builder_free(builder);
}
END_TEST

// Another instance that is late leaves the device, and makes it rest.
START_TEST(room_on_a_resting_device_does_not_drive_an_instance_off_it)
{
    BfRemote* remote = open_any();
    BfSupervisor* supervisor = bf_supervisor_for(BF_ANY_DEVICE);
    BfLedger* ledger = bf_supervisor_ledger(supervisor);
    BfResponse* heavy = heavy_response(32);
    const uint32_t others = 700000;
    ledger->load += others;
    BfChoice choice;
    BfEngine* engine = build(heavy, &live_auto, &choice);
    ck_assert(choice.on_device && bf_engine_plan(engine)->is_cramped);
    ledger->load -= others;
    ck_assert(bf_backend_wants_rebuild(backend));
    bf_supervisor_set_back(supervisor, &(BfError){.message = "late"});
    ck_assert(!bf_backend_wants_rebuild(backend) || bf_supervisor_is_usable(supervisor));
    bf_engine_free(engine);
    bf_response_free(heavy);
    bf_remote_close(remote);
}
END_TEST

// The kernel adds a second to the limit on a run when it is reached, which a pump that has lost its
// priority cannot do again. So 1.05 s afterwards shows that the run had a limit of 50 ms.
START_TEST(a_pump_that_spins_loses_its_priority_after_50_ms_each_time)
{
    BfRemote* remote = open_any();
    const bool is_realtime = !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}) &&
                             !sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    set_fault("spin");
    for (int again = 0; again < 2; ++again) {
        Take take = take_on(remote, 0);
        take_finish(&take);
        ck_assert_uint_eq(bf_engine_stats(take.engine).failovers, 0);
        struct rlimit limit;
        ck_assert_int_eq(prlimit(remote->process, RLIMIT_RTTIME, NULL, &limit), 0);
        ck_assert_uint_eq(limit.rlim_cur, is_realtime ? 1050000 : 50000);
        take_free(&take);
    }
    bf_remote_close(remote);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, choosing_set_up, choosing_tear_down);
    tcase_add_loop_test(
        tests, light_instances_move_to_a_gpu_together_and_are_left_alone_without_one, 0, 2);
    if (!skip_if(IS_SANITIZED, "playing what the CPU could never carry", "too slow there")) {
        tcase_add_test(tests, what_the_cpu_could_never_carry_is_silent_without_the_device);
        tcase_add_loop_test(tests, a_player_is_told_of_the_silence_and_gets_its_filter_back, 0, 2);
        tcase_add_loop_test(tests, a_gap_counts_once_whoever_notices_it_first, 0, 2);
    }
    tcase_add_test(tests, with_no_gpu_at_all_the_cpu_does_what_it_can);
    tcase_add_test(tests,
                   an_instance_whose_filter_is_taken_away_neither_counts_nor_keeps_the_helper);
    tcase_add_test(tests, room_on_a_resting_device_does_not_drive_an_instance_off_it);
    tcase_add_test(tests, a_pump_that_spins_loses_its_priority_after_50_ms_each_time);
}
