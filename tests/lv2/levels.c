// Each file's gain, and what no ordinary action may do to the level.
#include "tests/lv2/parts.h"

#include <lv2/presets/presets.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL 240U
#define PERIODS 12U // for the longest filter here to fill

static const BfVariant* const stereo = &bf_variants[2];

// As write_room(), and louder by `gain_db`.
static void write_loud(const char* name, uint32_t length, double gain_db)
{
    write_room(name, stereo, length);
    Signal taps = read_sound(name);
    for (size_t n = 0; n < 2 * taps.frames; ++n) {
        taps.data[n % 2][n / 2] *= (float)pow(10, gain_db / 20);
    }
    write_sound(name, &taps);
    signal_free(&taps);
}

// Loudness against the input's, in dB.
typedef struct {
    double loudest;  // of any period
    double faintest; // of any 25 ms
    double last;
} Levels;

static Levels play_pink(Host* host, uint32_t periods)
{
    Signal pink = weighted_pink(host->variant->inputs);
    const double input = power_db(&pink, 0, PINK_PERIOD);
    Levels levels = {-INFINITY, INFINITY, 0};
    while (periods-- > 0) {
        Signal output = host_render(host, &pink, CALL, false);
        levels.last = power_db(&output, 0, PINK_PERIOD) - input;
        levels.loudest = fmax(levels.loudest, levels.last);
        for (uint32_t first = 0; first < PINK_PERIOD; first += PINK_PERIOD / 4) {
            levels.faintest =
                fmin(levels.faintest, power_db(&output, first, PINK_PERIOD / 4) - input);
        }
        signal_free(&output);
    }
    signal_free(&pink);
    return levels;
}

static Host* open_playing(const char* name)
{
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    choose_file(host, name);
    play_pink(host, PERIODS);
    return host;
}

static void load_preset(Host* host, const char* name)
{
    char uri[128];
    snprintf(uri, sizeof uri, "%s#%s", host->variant->uri, name);
    LilvNode* preset = lilv_new_uri(host->world, uri);
    host_load_preset(host, preset, true);
    lilv_node_free(preset);
}

START_TEST(a_file_is_left_alone_up_to_6_db_and_else_plays_as_loud_as_its_input)
{
    static const double gains[] = {0.001, 1.99, 2.05, 30000};
    char text[32];
    snprintf(text, sizeof text, "%g\n", gains[_i]);
    write_text("a.txt", text);
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    choose_file(host, "a.txt");
    if (gains[_i] < 2) {
        BfLoaded* loaded = load_for(host, "a.txt", (Loading){0});
        assert_plays(host, loaded->response);
        bf_loaded_free(loaded);
    } else {
        ck_assert_double_eq_tol(play_pink(host, 1).last, 0, 0.06);
        ck_assert_double_eq_tol(host->heard.settings[BF_FILE_FIRST].gain_db, -20 * log10(gains[_i]),
                                0.06);
    }
    assert_status(host, BF_FILTER_READY);
    host_close(host);
}
END_TEST

START_TEST(a_file_that_takes_the_mean_is_measured_for_a_sound_in_the_centre)
{
    write_text("a.conf", "/impulse/dirac 1 1 2.5 0\n/impulse/dirac 1 2 2.5 0\n");
    Host* host = open_playing("a.conf");
    ck_assert_double_eq_tol(host->heard.settings[BF_FILE_FIRST].gain_db, -8, 0.06);
    host_close(host);
}
END_TEST

START_TEST(nothing_that_a_host_does_brings_a_blast)
{
    write_loud("room.wav", 20000, 0);
    write_loud("cabinet.wav", 1000, 45);
    write_loud("other.wav", 900, 30);
    Host* host = open_playing("room.wav");
    host_send_text(host, BF_TEXT_SECOND, path_of("cabinet.wav").text);
    ck_assert_double_lt(play_pink(host, PERIODS).loudest, 6);

    host->controls[BF_PARAM_MATCH] = 1;
    host_send_text(host, BF_TEXT_IR, path_of("other.wav").text);
    ck_assert_double_lt(play_pink(host, PERIODS).loudest, 6);
    host_save(host, path_of("before").text);
    host->controls[BF_PARAM_MATCH] = 0; // a reset of the controls
    ck_assert_double_lt(play_pink(host, PERIODS).loudest, 6);

    load_preset(host, "booth");
    ck_assert_double_lt(play_pink(host, PERIODS).loudest, 6);
    host_restore(host, "before", true);
    host->controls[BF_PARAM_MATCH] = 1;
    const Levels levels = play_pink(host, PERIODS);
    ck_assert_double_lt(levels.loudest, 6);
    ck_assert_double_eq_tol(levels.last, 0, 1);
    host_close(host);
}
END_TEST

START_TEST(two_microphones_blend_evenly)
{
    write_loud("near.wav", 1000, _i ? 20 : -3);
    write_loud("far.wav", 900, _i ? 3 : 14);
    Host* host = open_playing("near.wav");
    const double alone = play_pink(host, 1).last;
    host->controls[BF_PARAM_BLEND] = 100;
    host_send_text(host, BF_TEXT_SECOND, path_of("far.wav").text);
    ck_assert_double_eq_tol(play_pink(host, PERIODS).last, alone, 0.5);
    host_close(host);
}
END_TEST

START_TEST(a_fixed_gain_is_saved_and_stays_with_its_file)
{
    write_loud("a.wav", 1000, 30);
    write_loud("b.wav", 900, 50);
    Host* host = open_playing("a.wav");
    const float chosen = host->heard.settings[BF_FILE_FIRST].gain_db;
    host_send_choice(host, BF_TEXT_IR, path_of("a.wav").text,
                     &(BfFileSettings){BF_GAIN_FIXED, .gain_db = chosen - 10});
    ck_assert_double_eq_tol(play_pink(host, 3).last, -10, 0.5);
    host_save(host, path_of("project").text);
    host_send_choice(host, BF_TEXT_IR, path_of("a.wav").text, &(BfFileSettings){0});
    ck_assert_double_eq_tol(play_pink(host, 3).last, 0, 0.5);

    host_restore(host, "project", false);
    ck_assert_double_eq_tol(play_pink(host, 3).last, -10, 0.5);
    host_send_text(host, BF_TEXT_IR, path_of("b.wav").text);
    const Levels levels = play_pink(host, 3);
    ck_assert(levels.loudest < 3 && fabs(levels.last) < 0.5);
    host_close(host);
}
END_TEST

START_TEST(a_file_that_was_replaced_by_a_louder_one_is_measured_again)
{
    write_loud("a.wav", 1000, 0);
    write_project("project", stereo, "a.wav");
    write_loud("a.wav", 1000, 60);
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host_restore(host, "project", false);
    ck_assert_double_eq_tol(play_pink(host, 3).last, 0, 0.5);
    host_close(host);
}
END_TEST

// Release 0.1 left a raw cabinet to Match, so that turning it off was a blast.
START_TEST(a_matched_project_of_version_1_stays_safe_without_match)
{
    write_loud("a.wav", 1000, 40);
    write_text("state.ttl",
               "<> a <" LV2_PRESETS__Preset "> ; <" LV2_CORE__appliesTo "> <" BF_URI_STEREO "> ;\n"
               "<http://lv2plug.in/ns/ext/state#state> [ <urn:binfold:stateVersion> 1 ;\n"
               "<urn:binfold:ir> <a.wav> ; <urn:binfold:setting#match> 1.0 ] .\n");
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    host->controls[BF_PARAM_MATCH] = 1;
    host_restore(host, ".", false);
    ck_assert_double_eq_tol(play_pink(host, 3).last, 0, 0.5);
    host->controls[BF_PARAM_MATCH] = 0;
    ck_assert_double_lt(play_pink(host, 3).loudest, 3);
    host_close(host);
}
END_TEST

// The filter uses two inputs at most. In Binaural it is a set of directions, and the head is
// turned.
START_TEST(match_is_that_of_render_in_every_plugin)
{
    const BfVariant* variant = &bf_variants[_i];
    const bool is_binaural = strcmp(variant->uri, BF_URI_BINAURAL) == 0;
    write_room("a.wav", &(BfVariant){.outputs = is_binaural ? 24 : 2}, 1000);
    write_text("a.conf",
               variant->outputs == 1 ? "/impulse/read 1 1 9 0 0 0 1 a.wav\n"
               : variant->inputs == 1
                   ? "/impulse/read 1 1 9 0 0 0 1 a.wav\n/impulse/read 1 2 5 0 0 0 2 a.wav\n"
                   : "/impulse/read 1 1 9 0 0 0 1 a.wav\n/impulse/read 2 2 5 0 0 0 2 a.wav\n");
    Signal pink = weighted_pink(variant->inputs > 1 ? 2 : 1);
    write_sound("in.wav", &pink);
    char command[1024];
    snprintf(command, sizeof command,
             "'" BF_BUILD_DIR "/bin/binfold' render in.wav out.wav --no-tail --quiet --match %s",
             is_binaural ? "--ir a.wav --layout circle --speakers stereo --yaw 60" : "--ir a.conf");
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    Signal rendered = read_sound("out.wav");

    Host* host = host_open(variant->uri, HOST_EXPORTING);
    host->controls[BF_PARAM_MATCH] = 1;
    if (is_binaural) {
        host->controls[BF_PARAM_LAYOUT] = BF_LAYOUT_CIRCLE;
        host->controls[BF_PARAM_YAW] = 60;
    }
    choose_file(host, is_binaural ? "a.wav" : "a.conf");
    ck_assert_double_eq_tol(play_pink(host, 1).last,
                            power_db(&rendered, 0, PINK_PERIOD) - power_db(&pink, 0, PINK_PERIOD),
                            0.15);
    host_close(host);
    signal_free(&rendered);
    signal_free(&pink);
}
END_TEST

START_TEST(a_length_that_leaves_almost_nothing_is_no_blast_under_normalize)
{
    write_loud("a.wav", 20000, 0); // with 8 ms of silence first
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    host->controls[BF_PARAM_NORMALIZE] = 1;
    host->controls[BF_PARAM_HIGHCUT] = 500;
    choose_file(host, "a.wav");
    static const float lengths[] = {8.4F, 200, 8.6F, 9, 0, 8.36F, 30, 0};
    double rest = play_pink(host, PERIODS).last;
    for (int l = 0; l < COUNT(lengths); ++l) {
        host->controls[BF_PARAM_LENGTH] = lengths[l];
        const Levels levels = play_pink(host, PERIODS);
        ck_assert_double_lt(levels.loudest, fmax(rest, levels.last) + 3);
        ck_assert_double_lt(levels.loudest, 12);
        rest = levels.last;
    }
    host_close(host);
}
END_TEST

START_TEST(a_pre_delay_that_rises_from_nothing_leaves_no_hole)
{
    write_loud("a.wav", 1000, 0);
    write_loud("b.wav", 900, 0);
    Host* host = open_playing("a.wav");
    const Levels before = play_pink(host, 1);
    host->controls[BF_PARAM_PREDELAY] = 300;
    if (_i) {
        host_send_text(host, BF_TEXT_IR, path_of("b.wav").text);
    }
    const Levels levels = play_pink(host, PERIODS);
    ck_assert_double_gt(levels.faintest, fmin(before.last, levels.last) - 6);
    ck_assert_double_lt(levels.loudest, fmax(before.last, levels.last) + 3);
    host_close(host);
}
END_TEST

START_TEST(a_room_that_follows_a_cabinet_leaves_no_hole)
{
    write_loud("a.wav", 500, 0);
    Host* host = open_playing("a.wav");
    const double before = play_pink(host, 1).last;
    load_preset(host, "hall");
    const Levels levels = play_pink(host, PERIODS);
    ck_assert_double_gt(levels.faintest, fmin(before, levels.last) - 9);
    host_close(host);
}
END_TEST

START_TEST(the_first_lengthening_reshapes_the_tail_that_sounds)
{
    const BfParameter parameter = _i ? BF_PARAM_STRETCH : BF_PARAM_DECAY;
    write_loud("a.wav", HOST_RATE, 0);
    Signal click = signal_silent(2, 3 * HOST_RATE / 2);
    click.data[0][0] = click.data[1][0] = 1;
    Signal tails[2];
    for (int moves = 0; moves < 2; ++moves) {
        Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
        host->controls[parameter] = moves ? 100 : 180;
        choose_file(host, "a.wav");
        tails[moves] = signal_silent(2, click.frames);
        for (size_t n = 0; n < click.frames; n += CALL) {
            host->controls[parameter] = n < HOST_RATE / 10 && moves ? 100 : 180;
            host_call(host, &click, &tails[moves], n, CALL);
        }
        host_close(host);
    }
    const double level = power_db(&tails[0], HOST_RATE, HOST_RATE / 2);
    for (size_t n = 0; n < 2 * click.frames; ++n) {
        tails[0].data[n % 2][n / 2] -= tails[1].data[n % 2][n / 2];
    }
    ck_assert_double_lt(power_db(&tails[0], HOST_RATE, HOST_RATE / 2) - level, LIVE_DB);
    signal_free(&tails[0]);
    signal_free(&tails[1]);
    signal_free(&click);
}
END_TEST

START_TEST(a_start_that_was_refused_is_not_what_a_project_plays)
{
    BfResponse* response = write_filter("a.wav", stereo, 480);
    Host* host = open_playing("a.wav");
    host->controls[BF_PARAM_START] = 50;
    host_settle(host);
    assert_status(host, BF_FILTER_KEPT);
    host_save(host, path_of("project").text);
    host_close(host);

    host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    host_restore(host, "project", false);
    ck_assert_float_eq(host->controls[BF_PARAM_START], 50);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// As in Audacity, whose presets are values of ports and nothing else.
START_TEST(a_host_without_state_plays_a_built_in_room)
{
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    load_preset(host, "booth");
    const float number = host->controls[BF_PARAM_BUILT_IN];
    host_close(host);

    host = host_open(BF_URI_STEREO, HOST_LIVE);
    host->controls[BF_PARAM_BUILT_IN] = number;
    BfLoaded* loaded = load_for(host, NULL, (Loading){.preset = "booth"});
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

void add_level_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_file_is_left_alone_up_to_6_db_and_else_plays_as_loud_as_its_input,
                        0, 4);
    tcase_add_test(tests, a_file_that_takes_the_mean_is_measured_for_a_sound_in_the_centre);
    tcase_add_test(tests, nothing_that_a_host_does_brings_a_blast);
    tcase_add_loop_test(tests, two_microphones_blend_evenly, 0, 2);
    tcase_add_test(tests, a_fixed_gain_is_saved_and_stays_with_its_file);
    tcase_add_test(tests, a_file_that_was_replaced_by_a_louder_one_is_measured_again);
    tcase_add_test(tests, a_matched_project_of_version_1_stays_safe_without_match);
    tcase_add_loop_test(tests, match_is_that_of_render_in_every_plugin, 0, BF_VARIANT_COUNT);
    tcase_add_test(tests, a_length_that_leaves_almost_nothing_is_no_blast_under_normalize);
    tcase_add_loop_test(tests, a_pre_delay_that_rises_from_nothing_leaves_no_hole, 0, 2);
    tcase_add_test(tests, a_room_that_follows_a_cabinet_leaves_no_hole);
    tcase_add_loop_test(tests, the_first_lengthening_reshapes_the_tail_that_sounds, 0, 2);
    tcase_add_test(tests, a_start_that_was_refused_is_not_what_a_project_plays);
    tcase_add_test(tests, a_host_without_state_plays_a_built_in_room);
}
