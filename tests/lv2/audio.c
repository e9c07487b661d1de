// The samples, in hosts that behave in every way that real ones do.
#include "tests/lv2/parts.h"

#include <math.h>
#include <string.h>

static const BfVariant* const mono = &bf_variants[0];
static const BfVariant* const stereo = &bf_variants[2];

START_TEST(with_no_file_the_input_passes_unchanged)
{
    Host* host = host_open(bf_variants[_i / 2].uri, _i % 2 ? HOST_BARE : HOST_LIVE);
    host->controls[BF_PARAM_SPEAKERS] = 0; // stereo, since Binaural mixes more speakers down
    Random random = random_new(0);
    Signal input = signal_noise(&random, host->variant->inputs, 20000);
    Signal output = host_render(host, &input, 0, true);
    for (uint32_t o = 0; o < output.channels; ++o) {
        ck_assert_mem_eq(output.data[o], input.data[o % input.channels], 20000 * sizeof(float));
    }
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], 0);
    assert_status(host, BF_FILTER_READY);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
}
END_TEST

// Flat out with the freewheel port at 0, in place, and in random calls.
START_TEST(a_restored_project_is_exact_from_its_first_frame)
{
    const BfVariant* variant = &bf_variants[_i];
    BfResponse* response = write_filter("a.wav", variant, variant->inputs > 2 ? 4000 : 40000);
    write_project("project", variant, "a.wav");
    Host* host = host_open(variant->uri, HOST_LIVE);
    host_restore(host, "project", false);
    ck_assert_double_lt(play_noise(host, response, 0, 70000), EXACT_DB);
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], 0);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_restore_after_sound_leaves_nothing_of_the_old_filter_or_gain)
{
    BfResponse* response = write_filter("a.wav", stereo, 3000);
    write_project("project", stereo, "a.wav");
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host->controls[BF_PARAM_DRY] = _i ? 0 : bf_parameters[BF_PARAM_DRY].initial;
    ck_assert_float_gt(peak_for_noise(host), 0.5F);
    host_restore(host, "project", false);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(cuts_that_only_the_ports_know_apply_from_the_first_frame)
{
    Host* host = host_open(BF_URI_STEREO, (HostKind)_i);
    host->controls[BF_PARAM_LOWCUT] = 2000;
    BfLoaded* loaded = load_for(host, NULL, (Loading){.shaping.lowcut_hz = 2000});
    assert_plays_live(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

START_TEST(cuts_that_cannot_be_made_let_nothing_through)
{
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host->controls[BF_PARAM_LOWCUT] = 2000;
    host->controls[BF_PARAM_HIGHCUT] = 1000;
    host->controls[BF_PARAM_PHASE] = 1;
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_status(host, BF_FILTER_MISSING);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], "cut");

    host->controls[BF_PARAM_HIGHCUT] = 8000;
    host_settle(host);
    assert_status(host, BF_FILTER_READY);
    ck_assert_float_gt(peak_for_noise(host), 0.1F);
    host_close(host);
}
END_TEST

static const struct {
    BfParameter port;
    float value;
    Loading request;
} meanings[] = {
    {BF_PARAM_PREDELAY, 12.5F, {.shaping.predelay_ms = 12.5}},
    {BF_PARAM_START, 10, {.shaping.trim_start_ms = 10}},
    {BF_PARAM_LENGTH, 20, {.shaping.length_ms = 20}},
    {BF_PARAM_LOWCUT, 1000, {.shaping.lowcut_hz = 1000}},
    {BF_PARAM_HIGHCUT, 5000, {.shaping.highcut_hz = 5000}},
    {BF_PARAM_HIGHCUT, 0, {0}},
    {BF_PARAM_NORMALIZE, 1, {.shaping.normalize = true}},
    {BF_PARAM_FILTER_LATENCY, 100, {.shaping.filter_latency = 100}},
    {BF_PARAM_FILTER_LATENCY, -1, {.shaping.filter_latency = BF_LATENCY_AT_PEAK}},
    {BF_PARAM_LAYOUT, 5, {.layout = {BF_LAYOUT_PACKED, 2}}},
};

// The state was saved with other settings than the ports now have, as automation brings about.
START_TEST(each_control_means_what_it_says_from_the_first_frame)
{
    bf_response_free(write_filter("a.wav", &bf_variants[1], 3000));
    write_project("project", stereo, "a.wav");
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host_idle(host, HOST_BLOCK);
    host_restore(host, "project", false);
    host->controls[meanings[_i].port] = meanings[_i].value;
    BfLoaded* loaded = load_for(host, "a.wav", meanings[_i].request);
    const BfShaping* shaping = &meanings[_i].request.shaping;
    ck_assert_double_lt(play_noise(host, loaded->response, 0, 12000),
                        shaping->lowcut_hz + shaping->highcut_hz > 0 ? LIVE_DB : EXACT_DB);
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], (float)loaded->response->latency);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

START_TEST(a_raw_file_takes_its_format_and_rate_from_the_controls)
{
    write_text("a.raw", "\x01\x40\x01\x20\x01\x10");
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host->controls[BF_PARAM_RAW_FORMAT] = 3;
    host->controls[BF_PARAM_FILE_RATE] = 44100;
    choose_file(host, "a.raw");
    BfLoaded* loaded =
        load_for(host, "a.raw", (Loading){.raw_format = BF_RAW_S16LE, .file_rate = 44100});
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

START_TEST(buffering_delays_by_what_it_reports)
{
    BfResponse* response = write_filter("a.wav", stereo, 20000);
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    choose_file(host, "a.wav");
    host->controls[BF_PARAM_BUFFERED] = 1;
    ck_assert_double_lt(play_noise(host, response, 4096, 40000), EXACT_DB);
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], 4096);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(dry_and_bypass_are_aligned_to_the_latency)
{
    const bool is_bypassed = _i;
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    host->controls[BF_PARAM_BUFFERED] = 1;
    host->controls[BF_PARAM_BUFFER_FRAMES] = 512;
    host->controls[BF_PARAM_HIGHCUT] = 4000;
    host->controls[BF_PARAM_PHASE] = 1;
    host->controls[BF_PARAM_ENABLED] = is_bypassed ? 0 : 1;
    host->controls[BF_PARAM_WET] = is_bypassed ? 6 : -80;
    host->controls[BF_PARAM_DRY] = -20;
    BfLoaded* cut =
        load_for(host, NULL, (Loading){.shaping = {.highcut_hz = 4000, .phase = BF_PHASE_LINEAR}});
    const uint32_t latency = 512 + cut->response->latency;
    BfResponse* plain = empty_response(1, 1);
    *add_silent_path(plain, 0, 0, 1) = is_bypassed ? 1 : 0.1F;
    ck_assert_double_lt(play_noise(host, plain, latency, 12000), EXACT_DB);
    ck_assert_uint_gt(latency, 512);
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], (float)latency);
    bf_response_free(plain);
    bf_loaded_free(cut);
    host_close(host);
}
END_TEST

START_TEST(gain_and_bypass_move_without_a_step)
{
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    Signal input = signal_silent(1, 9600);
    Signal output = signal_silent(1, 9600);
    for (size_t n = 0; n < input.frames; ++n) {
        input.data[0][n] = 1;
    }
    host_call(host, &input, &output, 0, 3200);
    host->controls[BF_PARAM_WET] = -20;
    host_call(host, &input, &output, 3200, 3200);
    host->controls[BF_PARAM_ENABLED] = 0;
    host_call(host, &input, &output, 6400, 3200);
    float step = 0;
    for (size_t n = 1; n < output.frames; ++n) {
        step = fmaxf(step, fabsf(output.data[0][n] - output.data[0][n - 1]));
    }
    ck_assert_float_lt(step, 0.002F);
    ck_assert_float_eq_tol(output.data[0][6399], 0.1F, 1e-6F);
    ck_assert_float_eq(output.data[0][9599], 1);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
}
END_TEST

START_TEST(activation_forgets_the_tail)
{
    BfResponse* response = write_filter("a.wav", stereo, 30000);
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    choose_file(host, "a.wav");
    for (int pass = 0; pass < 3; ++pass) {
        assert_plays(host, response);
        host_reactivate(host);
    }
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_period_that_was_not_announced_stays_exact)
{
    BfResponse* response = write_filter("a.wav", mono, 20000);
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    choose_file(host, "a.wav");
    Random random = random_new(0);
    Signal input = signal_noise(&random, 1, 2 * HOST_RATE);
    Signal output = host_render(host, &input, 1000, false);
    ck_assert_double_lt(residual_db(response, &input, &output, 0), EXACT_DB);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(reloading_the_file_under_a_sine_cannot_be_heard)
{
    BfResponse* response = write_filter("a.wav", mono, 10000);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    choose_file(host, "a.wav");
    Signal input = signal_silent(1, HOST_RATE);
    Signal output = signal_silent(1, HOST_RATE);
    for (size_t n = 0; n < input.frames; ++n) {
        input.data[0][n] = (float)sin(0.05 * (double)n);
    }
    for (size_t n = 0; n < input.frames; n += 200) {
        if (n % 6000 == 4000) {
            host_send_text(host, BF_TEXT_IR, path_of("a.wav").text);
        }
        host_call(host, &input, &output, n, 200);
    }
    ck_assert_uint_eq(host->heard.state_changes, 9);
    ck_assert_double_lt(residual_db(response, &input, &output, 0), -110);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_render_waits_for_a_change)
{
    BfResponse* response = write_filter("a.wav", mono, 3000);
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    const bool says_so = _i;
    host->controls[BF_PARAM_FREEWHEEL] = says_so ? 1 : 0;
    host_idle(host, HOST_BLOCK);
    host_send_text(host, BF_TEXT_IR, path_of("a.wav").text);
    if (!says_so) {
        // A bounce is known only by running ahead of the clock.
        host_idle(host, 60 * HOST_RATE);
    }
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_audio_tests(TCase* tests)
{
    tcase_add_loop_test(tests, with_no_file_the_input_passes_unchanged, 0, 2 * BF_VARIANT_COUNT);
    tcase_add_loop_test(tests, a_restored_project_is_exact_from_its_first_frame, 0,
                        BF_VARIANT_COUNT - 1); // the binaural one is in head.c
    tcase_add_loop_test(tests, a_restore_after_sound_leaves_nothing_of_the_old_filter_or_gain, 0,
                        2);
    tcase_add_loop_test(tests, cuts_that_only_the_ports_know_apply_from_the_first_frame, 0,
                        HOST_BARE + 1);
    tcase_add_test(tests, cuts_that_cannot_be_made_let_nothing_through);
    tcase_add_loop_test(tests, each_control_means_what_it_says_from_the_first_frame, 0,
                        sizeof meanings / sizeof *meanings);
    tcase_add_test(tests, a_raw_file_takes_its_format_and_rate_from_the_controls);
    tcase_add_test(tests, buffering_delays_by_what_it_reports);
    tcase_add_loop_test(tests, dry_and_bypass_are_aligned_to_the_latency, 0, 2);
    tcase_add_test(tests, gain_and_bypass_move_without_a_step);
    tcase_add_test(tests, activation_forgets_the_tail);
    tcase_add_test(tests, a_period_that_was_not_announced_stays_exact);
    tcase_add_test(tests, reloading_the_file_under_a_sine_cannot_be_heard);
    tcase_add_loop_test(tests, a_render_waits_for_a_change, 0, 2);
}
