// Projects and presets.
#include "dsp/load/presets.h"
#include "tests/lv2/parts.h"

#include <lv2/presets/presets.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const BfVariant* const mono = &bf_variants[0];

// A project as another program might have written it.
static void write_state(const char* properties)
{
    char text[1024];
    snprintf(text, sizeof text,
             "<> a <" LV2_PRESETS__Preset "> ; <" LV2_CORE__appliesTo "> <" BF_URI_MONO "> ;\n"
             "   <http://lv2plug.in/ns/ext/state#state> [ %s ] .\n",
             properties);
    write_text("state.ttl", text);
}

// The folder is what release 0.1 saved. It must load for ever, so it is never to be saved again.
START_TEST(a_version_1_project_still_plays)
{
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host_restore(host, BF_SOURCE_DIR "/tests/lv2/state-v1", false);
    BfResponse* response = empty_response(2, 2);
    const float wet = powf(10, -6.0F / 20);
    float* left = add_silent_path(response, 0, 0, 99);
    float* right = add_silent_path(response, 1, 1, 99);
    left[0] = right[0] = 0.1F; // dry
    left[96] = 0.5F * wet;     // after 2 ms of pre-delay
    left[98] = -0.25F * wet;
    right[97] = 0.125F * wet;
    ck_assert_double_lt(play_noise(host, response, 1024, 12000), EXACT_DB);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_moved_project_finds_its_file)
{
    const bool file_moves_too = _i;
    const char* name = file_moves_too ? "before/a.wav" : "a.wav";
    ck_assert(mkdir("before", 0700) == 0);
    BfResponse* response = write_filter(name, mono, 3000);
    write_project("before", mono, name);
    ck_assert_int_eq(rename("before", "after"), 0);

    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, "after", false);
    assert_plays(host, response);
    assert_mentions(host->heard.texts[BF_TEXT_IR], "/after/a.wav");
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_linked_config_finds_its_sound_files)
{
    ck_assert(mkdir("library", 0700) == 0);
    BfResponse* response = write_filter("library/a.wav", mono, 3000);
    write_text("library/a.conf", "/convolver/new 1 1 64 3000\n/impulse/read 1 1 1 0 0 0 1 a.wav\n");
    write_project("project", mono, "library/a.conf");
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, "project", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_missing_file_is_silent_and_named_and_saved_again)
{
    const char* name = _i ? "first/a.wav" : "a.wav";
    ck_assert(mkdir("first", 0700) == 0);
    BfResponse* response = write_filter(name, mono, 3000);
    write_project("first", mono, name);
    ck_assert_int_eq(rename(name, "away"), 0);

    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host_restore(host, "first", false);
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_status(host, BF_FILTER_MISSING);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], "a.wav");
    assert_mentions(host->log, "a.wav");
    host->controls[BF_PARAM_BUFFER_FRAMES] = 64; // no control may bring the input through
    ck_assert_float_eq(peak_for_noise(host), 0);
    host_save(host, path_of("second").text);
    host_close(host);

    ck_assert_int_eq(rename("away", name), 0);
    ck_assert(_i ||
              unlink("first/a.wav") == 0); // the first save's link, which a host may clear away
    host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, "second", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// The project's link goes while the plugin plays on, as when the project is renamed.
START_TEST(a_file_outlasts_the_link_that_it_was_opened_through)
{
    const bool is_missing = _i;
    BfResponse* response = write_filter("a.wav", mono, 3000);
    write_project("first", mono, "a.wav");
    ck_assert(!is_missing || rename("a.wav", "away") == 0);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host_restore(host, "first", false);
    host_idle(host, HOST_BLOCK);
    ck_assert_int_eq(rename("first", "renamed"), 0);
    host_save(host, path_of("second").text);
    host_close(host);

    ck_assert(!is_missing || rename("away", "a.wav") == 0);
    host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, "second", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// Some hosts open a project by replaying its parameters.
START_TEST(a_missing_file_that_the_first_call_names_is_silent_and_kept)
{
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_send_text(host, BF_TEXT_IR, path_of("a.wav").text);
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_status(host, BF_FILTER_MISSING);
    assert_mentions(host->heard.texts[BF_TEXT_IR], "/a.wav");
    host_close(host);
}
END_TEST

START_TEST(saving_keeps_a_file_that_the_worker_has_not_reached)
{
    BfResponse* response = write_filter("a.wav", mono, 3000);
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_idle(host, HOST_BLOCK);
    hold_loading_threads();
    host_send_text(host, BF_TEXT_IR, path_of("a.wav").text);
    host_idle(host, HOST_BLOCK);
    host_save(host, path_of("project").text);
    release_loading_threads();
    host_close(host);

    host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, "project", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_restore_outranks_a_request_that_came_before_it)
{
    BfResponse* response = write_filter("a.wav", mono, 3000);
    bf_response_free(write_filter("b.wav", mono, 1000));
    write_project("project", mono, "a.wav");
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_idle(host, HOST_BLOCK);
    hold_loading_threads();
    host->controls[BF_PARAM_PREDELAY] = 3;
    host_send_text(host, BF_TEXT_IR, path_of("b.wav").text);
    host_idle(host, HOST_BLOCK);
    host_restore(host, "project", false);
    release_loading_threads();
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// If restore() had guessed wrong, the first call would build again, and there would be no file.
START_TEST(a_state_holds_enough_to_build_the_filter_before_the_first_call)
{
    bf_response_free(write_filter("a.wav", &bf_variants[1], 3000));
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    host->controls[BF_PARAM_LAYOUT] = 5;
    host->controls[BF_PARAM_LOWCUT] = 1234.567F;
    choose_file(host, "a.wav");
    host_save(host, path_of("project").text);
    host_close(host);

    host = host_open(BF_URI_STEREO, HOST_LIVE);
    BfLoaded* loaded = load_for(
        host, "a.wav", (Loading){.layout = {BF_LAYOUT_PACKED, 2}, .shaping.lowcut_hz = 1234.567F});
    host_restore(host, "project", false);
    ck_assert_int_eq(unlink("a.wav"), 0);
    assert_plays_live(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

START_TEST(a_state_with_only_a_path_is_enough)
{
    BfResponse* response = write_filter("a.wav", mono, 3000);
    write_state("<urn:binfold:ir> <a.wav>");
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, ".", false);
    assert_plays(host, response);

    write_state(""); // a preset of port values alone
    host_restore(host, ".", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// The project was made at half the host's rate.
START_TEST(a_text_file_keeps_the_rate_that_it_first_met)
{
    write_text("a.txt", "0\n0\n0\n0.5\n0.25\n");
    write_state("<urn:binfold:stateVersion> 2 ; <urn:binfold:ir> <a.txt> ; "
                "<urn:binfold:ir#rate> \"24000\"^^<http://www.w3.org/2001/XMLSchema#int>");
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host_restore(host, ".", false);
    host_save(host, path_of("again").text);
    host_restore(host, "again", false);
    BfLoaded* loaded = load_for(host, "a.txt", (Loading){.file_rate = 24000});
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

// The state, the cause that is given, and the path that is kept.
static const char* const unusable_states[][3] = {
    {"<urn:binfold:stateVersion> 3 ; <urn:binfold:ir> <a.wav>", "newer binfold", "/a.wav"},
    {"<urn:binfold:stateVersion> 1 ; <urn:binfold:ir> 7", "damaged", ""},
    {"<urn:binfold:stateVersion> 1 ; <urn:binfold:preset> \"stadium\"", "stadium", ""},
};

START_TEST(a_state_that_cannot_be_used_is_silent_and_says_so)
{
    BfResponse* response = write_filter("a.wav", mono, 3000);
    write_state(unusable_states[_i][0]);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host_restore(host, ".", false);
    host->controls[BF_PARAM_BUFFER_FRAMES] = 64;
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_status(host, BF_FILTER_MISSING);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], unusable_states[_i][1]);
    assert_mentions(host->heard.texts[BF_TEXT_IR], unusable_states[_i][2]);

    // Saving must not turn it into a project with no filter, which would pass its input.
    host_save(host, path_of("again").text);
    ck_assert_int_eq(rename("a.wav", "b.wav"), 0);
    host_restore(host, "again", false);
    ck_assert_float_eq(peak_for_noise(host), 0);

    choose_file(host, "b.wav");
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_preset_on_stage_fades_in)
{
    write_text("a.txt", "-1\n");
    write_state("<urn:binfold:ir> <a.txt>");
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    Signal signal = signal_silent(1, 4800);
    for (size_t n = 0; n < signal.frames; ++n) {
        signal.data[0][n] = 1;
    }
    host_call(host, &signal, &signal, 0, 2400);
    host_restore(host, ".", true);
    host_call(host, &signal, &signal, 2400, 2400);
    ck_assert_float_eq_tol(signal.data[0][2400], 1, 0.01F);
    ck_assert_float_eq_tol(signal.data[0][4799], -1, 1e-6F);
    signal_free(&signal);
    host_close(host);
}
END_TEST

// A host sets a preset's ports only when restore() has returned. The old ports on the new state,
// which has no file, would let the input through. Ports that never follow still win in the end.
START_TEST(a_preset_on_stage_is_not_undone_by_ports_that_lag)
{
    const bool ports_follow = _i;
    write_text("quiet.txt", "0.001\n");
    write_state("<urn:binfold:stateVersion> 1 ; <urn:binfold:setting#highcut> "
                "\"100\"^^<http://www.w3.org/2001/XMLSchema#float>");
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    choose_file(host, "quiet.txt");
    host_idle(host, HOST_BLOCK);
    host_restore(host, ".", true);
    ck_assert_float_lt(peak_for_noise(host), 0.25F);
    if (ports_follow) {
        host->controls[BF_PARAM_HIGHCUT] = 100;
    }
    host_idle(host, HOST_RATE / 2);
    ck_assert((peak_for_noise(host) < 0.25F) == ports_follow);
    host_close(host);
}
END_TEST

START_TEST(each_preset_that_fits_is_offered_and_plays)
{
    Host* host = host_open(bf_variants[_i].uri, HOST_LIVE);
    LilvNode* kind = lilv_new_uri(host->world, LV2_PRESETS__Preset);
    LilvNodes* offered = lilv_plugin_get_related(host->plugin, kind);
    size_t count = 0;
    const BfPreset* presets = bf_presets(&count);
    unsigned fitting = 0;
    for (const BfPreset* preset = presets; preset < presets + count; ++preset) {
        if (!bf_preset_suits(preset, host->variant->inputs, host->variant->outputs)) {
            continue;
        }
        char uri[128];
        snprintf(uri, sizeof uri, "%s#%s", host->variant->uri, preset->name);
        LilvNode* node = lilv_new_uri(host->world, uri);
        ck_assert_msg(lilv_nodes_contains(offered, node), "%s is not offered", uri);
        ++fitting;
        // Designing a long room takes a while, so one variant plays them all.
        if (_i == 0 || strcmp(preset->name, "telephone") == 0) {
            host->controls[BF_PARAM_LOWCUT] = 500; // for the preset to undo
            host->controls[BF_PARAM_WET] = host->controls[BF_PARAM_DRY] = -7;
            host_load_preset(host, node, false);
            ck_assert(host->controls[BF_PARAM_WET] == -7 && host->controls[BF_PARAM_DRY] == -7);
            host->controls[BF_PARAM_WET] = 0;
            host->controls[BF_PARAM_DRY] = -80;
            BfLoaded* loaded = load_for(host, NULL, (Loading){.preset = preset->name});
            assert_plays(host, loaded->response);
            ck_assert_str_eq(host->heard.texts[BF_TEXT_PRESET], preset->name);
            bf_loaded_free(loaded);
        }
        lilv_node_free(node);
    }
    ck_assert_uint_ge(fitting, 5);
    ck_assert_uint_eq(lilv_nodes_size(offered), fitting);
    lilv_nodes_free(offered);
    lilv_node_free(kind);
    host_close(host);
}
END_TEST

void add_state_tests(TCase* tests)
{
    tcase_add_test(tests, a_version_1_project_still_plays);
    tcase_add_loop_test(tests, a_moved_project_finds_its_file, 0, 2);
    tcase_add_test(tests, a_linked_config_finds_its_sound_files);
    tcase_add_loop_test(tests, a_missing_file_is_silent_and_named_and_saved_again, 0, 2);
    tcase_add_loop_test(tests, a_file_outlasts_the_link_that_it_was_opened_through, 0, 2);
    tcase_add_test(tests, a_missing_file_that_the_first_call_names_is_silent_and_kept);
    tcase_add_test(tests, saving_keeps_a_file_that_the_worker_has_not_reached);
    tcase_add_test(tests, a_restore_outranks_a_request_that_came_before_it);
    tcase_add_test(tests, a_state_holds_enough_to_build_the_filter_before_the_first_call);
    tcase_add_test(tests, a_state_with_only_a_path_is_enough);
    tcase_add_loop_test(tests, a_state_that_cannot_be_used_is_silent_and_says_so, 0,
                        sizeof unusable_states / sizeof *unusable_states);
    tcase_add_test(tests, a_text_file_keeps_the_rate_that_it_first_met);
    tcase_add_test(tests, a_preset_on_stage_fades_in);
    tcase_add_loop_test(tests, a_preset_on_stage_is_not_undone_by_ports_that_lag, 0, 2);
    tcase_add_loop_test(tests, each_preset_that_fits_is_offered_and_plays, 0, 3);
}
