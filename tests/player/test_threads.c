// The player with other threads at it all the time. This is mostly for ThreadSanitizer to watch.
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MEDDLERS 3
#define STRETCHES 200
#define STRETCH 500

typedef struct {
    const Rig* rig;
    const BfResponse* response;
    _Atomic uint32_t offers;
    atomic_bool is_over;
} Shared;

// Nothing that it does may change the sound.
static void* meddle(void* data)
{
    Shared* shared = data;
    BfPlayer* player = shared->rig->player;
    while (!atomic_load(&shared->is_over)) {
        const uint32_t turn = atomic_load(&shared->offers);
        rig_offer_plan(shared->rig, shared->response, 64U << turn % 3, 0, BF_HAND_OVER_SAME);
        bf_player_set_freewheel(player, turn % 2);
        bf_player_set_metering(player, turn % 5 == 0);
        bf_player_set_mix(player, (BfMix){.wet = 1});
        bf_player_take_meter(player, 0);
        ck_assert_uint_le(bf_player_status(player).engines, BF_MAX_RINGING + 1);
        bf_player_collect(player);
        atomic_fetch_add(&shared->offers, 1);
        sched_yield();
    }
    return NULL;
}

// The order is relaxed, so that the wait hides no race.
static void run_past_a_turn(Rig* rig, Shared* shared)
{
    const uint32_t offers = atomic_load_explicit(&shared->offers, memory_order_relaxed);
    rig_run(rig, STRETCH);
    while (atomic_load_explicit(&shared->offers, memory_order_relaxed) == offers) {
        sched_yield();
    }
}

START_TEST(offers_from_many_threads_leave_the_sum_exact)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 2, 3000);
    Rig rig = rig_new(NULL, signal_noise(&random, 1, STRETCHES * STRETCH), 2, 0);
    rig_offer(&rig, response, BF_HAND_OVER_AT_ONCE);
    Shared shared = {.rig = &rig, .response = response};
    pthread_t threads[MEDDLERS];
    for (int t = 0; t < MEDDLERS; ++t) {
        ck_assert_int_eq(pthread_create(&threads[t], NULL, meddle, &shared), 0);
    }
    for (int stretch = 0; stretch < STRETCHES; ++stretch) {
        run_past_a_turn(&rig, &shared);
    }
    atomic_store(&shared.is_over, true);
    for (int t = 0; t < MEDDLERS; ++t) {
        pthread_join(threads[t], NULL);
    }
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), EXACT_DB);
    ck_assert_uint_gt(bf_player_status(rig.player).swaps, 20);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

static void* retune(void* data)
{
    Shared* shared = data;
    BfPlayer* player = shared->rig->player;
    BfError error;
    while (!atomic_load(&shared->is_over)) {
        const uint32_t turn = atomic_load(&shared->offers);
        if (turn % 8 == 0) {
            rig_offer(shared->rig, shared->response, BF_HAND_OVER_FADE);
        }
        const BfTreatment treatment = {.is_normalized = turn % 4 == 1};
        assert_ok(bf_player_follow(player, shared->response, treatment, &error), error);
        const BinfoldTrim trim = {.gain = 1, .delay_ms = (float)(turn % 3)};
        assert_ok(bf_player_set_trim(player, 0, trim, &error), error);
        bf_player_set_ceiling(player, turn % 2 ? 100 : 0);
        bf_player_collect(player);
        atomic_fetch_add(&shared->offers, 1);
        sched_yield();
    }
    return NULL;
}

START_TEST(the_live_stage_and_the_trims_can_be_set_while_they_run)
{
    BfResponse* response = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_sine(STRETCHES * STRETCH), 1, 0);
    rig_offer(&rig, response, BF_HAND_OVER_AT_ONCE);
    Shared shared = {.rig = &rig, .response = response};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, retune, &shared), 0);
    for (int stretch = 0; stretch < STRETCHES; ++stretch) {
        rig_set_live(
            &rig, (BfLiveSettings){.predelay_ms = stretch / 50.0, .cuts = {0, 5000 + stretch, 12}});
        run_past_a_turn(&rig, &shared);
    }
    atomic_store(&shared.is_over, true);
    pthread_join(thread, NULL);
    ck_assert_double_lt(roughness(&rig.output), SMOOTH);
    ck_assert_double_gt(level_db(&rig.output, 0, rig.at), -12);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, offers_from_many_threads_leave_the_sum_exact);
    tcase_add_test(tests, the_live_stage_and_the_trims_can_be_set_while_they_run);
}
