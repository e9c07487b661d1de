// The binaural plugin: its speakers and its head.
#include "dsp/filter/direct.h"
#include "tests/lv2/parts.h"

#include <math.h>

enum {
    STEPS = 36,
    CHOICE_QUAD = 1,
    CHOICE_5_1 = 2,
    CHOICE_7_1_4 = 7,
    CHOICE_FIRST_ORDER = 8,
    CHOICE_FIRST_ORDER_N3D = 11,
};

// Random taps, in which the left ear is the louder while the source is on the left.
static Signal write_circle(const char* name)
{
    Random random = random_new(0);
    Signal taps = signal_noise(&random, 2 * STEPS, 1500);
    for (uint32_t c = 0; c < taps.channels; ++c) {
        const float gain = c % 2 == (c > STEPS) ? 0.04F : 0.02F;
        for (size_t t = 0; t < taps.frames; ++t) {
            taps.data[c][t] *= gain;
        }
    }
    write_sound(name, &taps);
    return taps;
}

static void add_path(BfResponse* response, uint32_t input, uint32_t ear, const Signal* taps,
                     uint32_t channel, float gain)
{
    float* path = add_silent_path(response, input, ear, (uint32_t)taps->frames);
    for (size_t t = 0; t < taps->frames; ++t) {
        path[t] = gain * taps->data[channel][t];
    }
}

static BfResponse* surround_at(const Signal* circle, int yaw)
{
    static const int azimuths[] = {30, -30, 0, 0, 110, -110};
    BfResponse* response = empty_response(16, 2);
    for (uint32_t p = 0; p < 12; ++p) {
        const uint32_t step = (uint32_t)(azimuths[p / 2] - yaw + 720) / 10 % STEPS;
        add_path(response, p / 2, p % 2, circle, 2 * step + p % 2, 1);
    }
    return response;
}

static Host* open_on_circle(HostKind kind)
{
    Host* host = host_open(BF_URI_BINAURAL, kind);
    host->controls[BF_PARAM_SPEAKERS] = CHOICE_5_1;
    host->controls[BF_PARAM_LAYOUT] = BF_LAYOUT_CIRCLE;
    choose_file(host, "circle.wav");
    return host;
}

START_TEST(a_project_is_exact_from_its_first_frame_with_its_head_turned)
{
    Signal circle = write_circle("circle.wav");
    Host* host = open_on_circle(HOST_EXPORTING);
    host->controls[BF_PARAM_YAW] = -70;
    host_save(host, "project");
    host_close(host);
    host = host_open(BF_URI_BINAURAL, HOST_LIVE);
    host_restore(host, "project", false);
    BfResponse* response = surround_at(&circle, -70);
    assert_plays(host, response);
    host_send_bare(host, host->protocol.watch);
    host_send_bare(host, host->protocol.patch_get);
    host_idle(host, 4096);
    const BfFacts* facts = &host->heard.facts;
    ck_assert_uint_eq(facts->speaker_count, 6);
    ck_assert(isnan(facts->speakers[3][0]) && facts->speakers[5][0] == -110);
    host_close(host);
    bf_response_free(response);
    signal_free(&circle);
}
END_TEST

// Live, the turn may take any time, so the head is given until it shows.
START_TEST(a_turn_hears_all_past_input_and_is_not_a_load)
{
    Signal circle = write_circle("circle.wav");
    Host* host = open_on_circle(_i ? HOST_LIVE : HOST_EXPORTING);
    BfResponse* response = surround_at(&circle, 40);
    Random random = random_new(1);
    Signal input = signal_noise(&random, 16, 8192);
    Signal output = signal_silent(2, input.frames);
    host_call(host, &input, &output, 0, HOST_BLOCK);
    host->controls[BF_PARAM_YAW] = 40;
    for (bool has_turned = false; !has_turned;) {
        for (size_t first = 0; first < input.frames; first += HOST_BLOCK) {
            host_call(host, &input, &output, first, HOST_BLOCK);
            assert_status(host, BF_FILTER_READY);
        }
        has_turned = true;
        for (int64_t t = 8000; t < 8192; ++t) {
            const double exact = bf_direct_sample(response, (const float* const*)input.data,
                                                  input.frames, (uint32_t)t % 2, t);
            has_turned &= fabs(output.data[t % 2][t] - exact) < 1e-5;
        }
        ck_assert(has_turned || _i);
    }
    host_close(host);
    bf_response_free(response);
    signal_free(&output);
    signal_free(&input);
    signal_free(&circle);
}
END_TEST

// For a head turned to the left, what was in front (X) is on the right (-Y), and the left in front.
START_TEST(ambisonics_turns_with_the_head)
{
    Random random = random_new(2);
    Signal taps = signal_noise(&random, 8, 20);
    write_sound("harmonics.wav", &taps);
    Host* host = host_open(BF_URI_BINAURAL, HOST_EXPORTING);
    host->controls[BF_PARAM_SPEAKERS] = _i ? CHOICE_FIRST_ORDER_N3D : CHOICE_FIRST_ORDER;
    host->controls[BF_PARAM_YAW] = 90;
    send_as_it_is(host, BF_TEXT_IR, "harmonics.wav");
    static const uint32_t heard_as[] = {0, 3, 2, 1}; // of W Y Z X
    BfResponse* response = empty_response(16, 2);
    for (uint32_t p = 0; p < 8; ++p) {
        const float level = _i && p / 2 ? 1 / sqrtf(3) : 1;
        add_path(response, p / 2, p % 2, &taps, 2 * heard_as[p / 2] + p % 2,
                 p / 2 == 3 ? -level : level);
    }
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
    signal_free(&taps);
}
END_TEST

// Such as a file of harmonics, before Speakers is set to ambisonics.
START_TEST(a_filter_that_would_drop_speakers_is_refused)
{
    Random random = random_new(3);
    Signal taps = signal_noise(&random, 16, 4);
    write_sound("harmonics.wav", &taps);
    Host* host = host_open(BF_URI_BINAURAL, HOST_EXPORTING);
    host_settle(host);
    assert_status(host, BF_FILTER_READY);
    choose_file(host, "harmonics.wav");
    assert_mentions(host->log, "16 channels does not suit 7.1.4");
    host->controls[BF_PARAM_SPEAKERS] = CHOICE_FIRST_ORDER;
    host_settle(host);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    signal_free(&taps);
}
END_TEST

// HeSuVi's channels for the two ears of each input. A height has those of the speaker below it.
START_TEST(a_hesuvi_file_follows_speakers)
{
    static const uint32_t quad[] = {0, 1, 8, 7, 4, 5, 12, 11};
    static const uint32_t all[] = {0, 1, 8,  7, 6, 13, 6, 13, 4, 5, 12, 11,
                                   2, 3, 10, 9, 0, 1,  8, 7,  4, 5, 12, 11};
    Random random = random_new(4);
    Signal taps = signal_noise(&random, 14, 20);
    write_sound("hesuvi.wav", &taps);
    Host* host = host_open(BF_URI_BINAURAL, HOST_EXPORTING);
    host->controls[BF_PARAM_SPEAKERS] = _i ? CHOICE_QUAD : CHOICE_7_1_4;
    send_as_it_is(host, BF_TEXT_IR, "hesuvi.wav");
    BfResponse* response = empty_response(16, 2);
    for (uint32_t p = 0; p < (_i ? 8 : 24); ++p) {
        add_path(response, p / 2, p % 2, &taps, (_i ? quad : all)[p], 1);
    }
    assert_plays(host, response);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    bf_response_free(response);
    signal_free(&taps);
}
END_TEST

// With no file, and with a config that swaps the sides and halves the right one.
START_TEST(a_stereo_filter_hears_a_downmix_of_every_speaker)
{
    const float down = (float)M_SQRT1_2;
    const float shares[2][6] = {{1, 0, down, down, down, 0}, {0, 1, down, down, 0, down}};
    Host* host = host_open(BF_URI_BINAURAL, HOST_EXPORTING);
    host->controls[BF_PARAM_SPEAKERS] = CHOICE_5_1;
    if (_i) {
        write_text("swap.conf", "/impulse/dirac 1 2 1 0\n/impulse/dirac 2 1 0.5 0\n");
        send_as_it_is(host, BF_TEXT_IR, "swap.conf");
    }
    BfResponse* response = empty_response(16, 2);
    for (uint32_t p = 0; p < 12; ++p) {
        const uint32_t side = p % 2;
        *add_silent_path(response, p / 2, _i ? !side : side, 1) =
            shares[side][p / 2] * (_i && side ? 0.5F : 1);
    }
    assert_plays(host, response);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_head_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_hesuvi_file_follows_speakers, 0, 2);
    tcase_add_loop_test(tests, a_stereo_filter_hears_a_downmix_of_every_speaker, 0, 2);
    tcase_add_test(tests, a_filter_that_would_drop_speakers_is_refused);
    tcase_add_test(tests, a_project_is_exact_from_its_first_frame_with_its_head_turned);
    tcase_add_loop_test(tests, a_turn_hears_all_past_input_and_is_not_a_load, 0, 2);
    tcase_add_loop_test(tests, ambisonics_turns_with_the_head, 0, 2);
}
