// Matching, and telling which filters want it.
#include "dsp/design/taps.h"
#include "dsp/filter/character.h"
#include "dsp/filter/spectrum.h"
#include "dsp/load/presets.h"
#include "tests/design/shaped.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// The table in ITU-R BS.1770, for 48 kHz.
static const struct Biquad {
    double b0, b1, b2, a1, a2;
} standard[] = {
    {1.53512485958697, -2.69169618940638, 1.19839281085285, -1.69065929318241, 0.73248077421585},
    {1, -2, 1, -1.99004745483398, 0.99007225036621},
};

static double loudness_by_definition(const BfFir* fir, uint32_t rate)
{
    double out = 0;
    double in = 0;
    for (int step = 0; step < 1000; ++step) {
        const double hz = 20 * pow(1000, (step + 0.5) / 1000);
        const double complex z = cexp(-2 * I * M_PI * hz / 48000);
        double weight = 1;
        for (const struct Biquad* s = standard; s < standard + 2; ++s) {
            weight *=
                pow(cabs((s->b0 + (s->b1 + s->b2 * z) * z) / (1 + (s->a1 + s->a2 * z) * z)), 2);
        }
        in += weight;
        out += weight * pow(cabs(gain_at(fir, rate, hz)), 2);
    }
    return 10 * log10(out / in);
}

START_TEST(match_brings_pink_noise_back_to_its_loudness_at_every_rate)
{
    const char* lines[] = {"/design/lowpass 100 slope=24 gain=30", "/design/highpass 6000 gain=-20",
                           "/design/delay 3 gain=6"};
    const uint32_t rates[] = {44100, 96000, 192000};
    BfResponse* filter = design(rates[_i % 3], "%s", lines[_i / 3]);
    BfShaped shaped;
    BfResponse* matched =
        shaped_copy(filter, NULL, (BfShaping){.match = true, .normalize = true}, &shaped);
    assert_near(loudness_by_definition(matched->firs, matched->rate), 0, 0.1);
    assert_near(db_at(matched->firs, matched->rate, _i < 3 ? 50 : 9000) -
                    db_at(filter->firs, filter->rate, _i < 3 ? 50 : 9000),
                20 * log10(shaped.match_gain), 1e-4);
    ck_assert(shaped.normalize_gain == 1);
    bf_response_free(matched);
    bf_response_free(filter);
}
END_TEST

START_TEST(match_counts_all_channels_and_comes_before_the_cuts)
{
    BfResponse* split = empty_response(1, 2);
    add_silent_path(split, 0, 0, 1)[0] = 1;
    add_silent_path(split, 0, 1, 400000)[262144] = 1;
    split->firs[1].taps[0] = 1; // an echo as long as a transform, which folds onto it
    BfShaped shaped;
    bf_response_free(
        shaped_copy(split, NULL, (BfShaping){.match = true, .highcut_hz = 500}, &shaped));
    assert_near(20 * log10(shaped.match_gain), -4.8, 1e-9);
    bf_response_free(split);
}
END_TEST

START_TEST(silence_is_left_alone)
{
    BfResponse* silent = empty_response(1, 1);
    add_silent_path(silent, 0, 0, 100);
    BfShaped shaped;
    bf_response_free(shaped_copy(silent, NULL, (BfShaping){.match = true}, &shaped));
    ck_assert(shaped.match_gain == 1);
    bf_response_free(silent);
}
END_TEST

// Frees the response.
static BfCharacter character_of(BfResponse* response)
{
    BfError error;
    BfCharacter character = BF_CHARACTER_OTHER;
    assert_ok(bf_response_character(response, &character, &error), error);
    bf_response_free(response);
    return character;
}

START_TEST(of_the_presets_only_the_rooms_are_reverbs)
{
    size_t count = 0;
    const BfPreset* presets = bf_presets(&count);
    for (const BfPreset* preset = presets; preset < presets + count; ++preset) {
        const BfCharacter wanted =
            strstr(preset->text, "/design/room") ? BF_CHARACTER_REVERB : BF_CHARACTER_OTHER;
        ck_assert_msg(character_of(preset_at(preset->name, 44100, 2)) == wanted, "%s",
                      preset->name);
    }
}
END_TEST

// Frees the response.
static BfResponse* through(BfResponse* response, const char* line)
{
    BfError error;
    BfResponse* kernel = design(48000, "%s", line);
    assert_ok(bf_convolve_firs(response, kernel->firs, &error), error);
    bf_response_free(kernel);
    return response;
}

static BfResponse* ripples(void)
{
    return noisy_room(0, 2400, 0.04, -200);
}

START_TEST(a_cabinet_has_ripples_and_a_falling_top)
{
    const char* top = "/design/lowpass 5000 slope=24";
    ck_assert_int_eq(character_of(through(ripples(), top)), BF_CHARACTER_CABINET);
    // The same top with no ripples, a correction for the whole range, a woofer's and a tweeter's.
    ck_assert_int_eq(character_of(through(lone_tap(0, 1), top)), BF_CHARACTER_OTHER);
    ck_assert_int_eq(character_of(ripples()), BF_CHARACTER_OTHER);
    ck_assert_int_eq(character_of(through(ripples(), "/design/lowpass 2000 slope=48")),
                     BF_CHARACTER_OTHER);
    ck_assert_int_eq(character_of(through(ripples(), "/design/highpass 2000 slope=24")),
                     BF_CHARACTER_OTHER);
    ck_assert_int_eq(character_of(empty_response(1, 1)), BF_CHARACTER_OTHER);
}
END_TEST

START_TEST(a_room_correction_that_rings_in_the_bass_is_no_reverb)
{
    BfResponse* correction =
        through(noisy_room(0, 48000, 0.8, -200), "/design/lowpass 200 slope=24 gain=-24");
    correction->firs->taps[0] += 1;
    ck_assert_int_eq(character_of(correction), BF_CHARACTER_OTHER);
}
END_TEST

START_TEST(a_linear_phase_correction_is_no_reverb)
{
    BfResponse* correction = noisy_room(24000, 24001, 0.5, -200);
    float* centre = correction->firs->taps + 24000;
    for (int t = 1; t <= 24000; ++t) {
        centre[-t] = centre[t];
    }
    *centre = 30;
    ck_assert_int_eq(character_of(correction), BF_CHARACTER_OTHER);
}
END_TEST

static const struct {
    const char* name;
    BfCharacter character;
} field_files[] = {
    {"cab_80s_UK_001.wav", BF_CHARACTER_CABINET},
    {"cab_Vintage_US_002.wav", BF_CHARACTER_CABINET},
    {"reverb_Rymer_4ch_96k.wav", BF_CHARACTER_REVERB},
    {"reverb_St. Margaret's Church.wav", BF_CHARACTER_REVERB},
    {"street.conf", BF_CHARACTER_REVERB},
    {"street2-L.wav", BF_CHARACTER_REVERB},
    {"truestereo_MLV-22000_48k.wav", BF_CHARACTER_REVERB},
    {"truestereo_MLV-00256_44k.wav", BF_CHARACTER_OTHER},
    {"ambi_sh_hrir_order_3.wav", BF_CHARACTER_OTHER},
    {"brutefir_crosspath.txt", BF_CHARACTER_OTHER},
    {"oct-48-1k.wav", BF_CHARACTER_OTHER},
    {"uhjenc.conf", BF_CHARACTER_OTHER},
};

START_TEST(real_files_are_told_apart)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("BINFOLD_FIELD"), field_files[_i].name);
    const char* file = path;
    for (uint32_t rate = 44100; rate <= 88200; rate *= 2) {
        BfResponse* response =
            response_from((Loading){.files = &file, .file_count = 1, .rate = rate});
        ck_assert_msg(character_of(response) == field_files[_i].character, "%s", path);
    }
}
END_TEST

void add_tests(TCase* tests)
{
    if (!skip_if(!getenv("BINFOLD_FIELD"), "real files", "BINFOLD_FIELD is not set")) {
        tcase_add_loop_test(tests, real_files_are_told_apart, 0,
                            sizeof field_files / sizeof *field_files);
    }
    tcase_add_loop_test(tests, match_brings_pink_noise_back_to_its_loudness_at_every_rate, 0, 9);
    tcase_add_test(tests, match_counts_all_channels_and_comes_before_the_cuts);
    tcase_add_test(tests, silence_is_left_alone);
    tcase_add_test(tests, of_the_presets_only_the_rooms_are_reverbs);
    tcase_add_test(tests, a_cabinet_has_ripples_and_a_falling_top);
    tcase_add_test(tests, a_room_correction_that_rings_in_the_bass_is_no_reverb);
    tcase_add_test(tests, a_linear_phase_correction_is_no_reverb);
}
