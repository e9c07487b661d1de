// Instances, workers and restores on threads of their own. These matter most under ThreadSanitizer.
#include "tests/lv2/parts.h"

#include <stdio.h>
#include <unistd.h>

#define INSTANCES 8

typedef struct {
    pthread_t thread;
    const BfVariant* variant;
    HostKind kind;
    char project[16];
    BfResponse* response;
    double worst_db;
} Track;

static void* play_track(void* argument)
{
    Track* track = argument;
    for (int life = 0; life < 2; ++life) {
        Host* host = host_open(track->variant->uri, track->kind);
        host_restore(host, track->project, false);
        for (int pass = 0; pass < 2; ++pass) {
            const double residual = play_noise(host, track->response, 0, 30000);
            track->worst_db = residual <= track->worst_db ? track->worst_db : residual;
            host_reactivate(host);
        }
        host_close(host);
    }
    return NULL;
}

START_TEST(instances_live_and_die_in_parallel)
{
    Track tracks[INSTANCES];
    for (uint32_t t = 0; t < INSTANCES; ++t) {
        Track* track = &tracks[t];
        *track = (Track){.variant = &bf_variants[t % 3],
                         .kind = t % 2 ? HOST_EXPORTING : HOST_LIVE,
                         .worst_db = -400};
        char name[16];
        snprintf(name, sizeof name, "%u.wav", t);
        snprintf(track->project, sizeof track->project, "project%u", t);
        track->response = write_filter(name, track->variant, 20000 + 1000 * t);
        write_project(track->project, track->variant, name);
    }
    for (int t = 0; t < INSTANCES; ++t) {
        ck_assert_int_eq(pthread_create(&tracks[t].thread, NULL, play_track, &tracks[t]), 0);
    }
    for (int t = 0; t < INSTANCES; ++t) {
        pthread_join(tracks[t].thread, NULL);
        ck_assert_double_lt(tracks[t].worst_db, EXACT_DB);
        bf_response_free(tracks[t].response);
    }
}
END_TEST

typedef struct {
    Host* host;
    atomic_bool is_done;
    atomic_uint restores;
} Stage;

static void* keep_restoring(void* argument)
{
    Stage* stage = argument;
    while (!stage->is_done) {
        host_restore(stage->host, "project", true);
        ++stage->restores;
    }
    return NULL;
}

// The state's settings differ from the ports', and the ports must win however the two interleave.
START_TEST(restores_and_the_worker_race_the_audio_thread)
{
    bf_response_free(write_filter("a.wav", &bf_variants[0], 5000));
    write_project("project", &bf_variants[0], "a.wav");
    Stage stage = {.host = host_open(BF_URI_MONO, HOST_LIVE)};
    Host* host = stage.host;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_restoring, &stage), 0);
    for (unsigned round = 0; round < 60; ++round) {
        while (stage.restores < round / 2) {
            usleep(200); // so that neither thread finishes before the other has begun
        }
        host->controls[BF_PARAM_PREDELAY] = (float)(round % 3);
        host->controls[BF_PARAM_LENGTH] = round % 2 ? 0 : 50;
        host_send_bare(host, round % 2 ? host->protocol.watch : host->protocol.patch_get);
        if (round % 3 == 0) {
            host_send_text(host, BF_TEXT_IR, path_of("a.wav").text);
        }
        ck_assert_float_finite(peak_for_noise(host));
    }
    stage.is_done = true;
    pthread_join(thread, NULL);
    host_idle(host, HOST_RATE / 2); // until the last preset yields
    host_settle(host);
    host_reactivate(host);
    const Loading request = {.shaping.predelay_ms = host->controls[BF_PARAM_PREDELAY]};
    BfLoaded* loaded = load_for(host, "a.wav", request);
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

void add_thread_tests(TCase* tests)
{
    tcase_add_test(tests, instances_live_and_die_in_parallel);
    tcase_add_test(tests, restores_and_the_worker_race_the_audio_thread);
}
