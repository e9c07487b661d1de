#include "tests/load/files.h"
#include "tests/support/signals.h"

#include <math.h>
#include <sndfile.h>
#include <string.h>

// `routing` has a row for each input, and in it each output's channel in hexadecimal, or a dot.
static const struct {
    const char* layout;
    uint32_t channels;
    uint32_t inputs;
    uint32_t plugin_outputs;
    const char* routing;
    const char* note;
} routings[] = {
    {"auto", 1, 0, 0, "0. .0", NULL},
    {"auto", 1, 3, 0, "0.. .0. ..0", NULL},
    {"auto", 2, 2, 0, "0. .1", "parallel"},
    {"auto", 3, 0, 0, "0.. .1. ..2", "parallel"},
    {"auto", 4, 4, 0, "0... .1.. ..2. ...3", "parallel"},
    {"auto", 4, 1, 0, "0123", "split"},
    {"auto", 4, 2, 0, "01 23", "B-format"},
    {"auto", 4, 0, 0, "01 23", "B-format"},
    {"auto", 14, 8, 0, "01 87 6d 6d 45 cb 23 a9", "hesuvi"},
    {"auto", 14, 6, 0, "01 87 6d 6d 45 cb", "hesuvi"},
    {"auto", 14, 0, 0, "01 87", "hesuvi"},
    {"auto", 7, 8, 0, "01 10 66 66 45 54 23 32", "hesuvi"},
    {"parallel", 4, 0, 0, "0... .1.. ..2. ...3", NULL},
    {"split", 2, 0, 0, "01", NULL},
    {"auto", 4, 1, 1, "0", "the first 1 of"},
    {"auto", 1, 1, 2, "00", NULL},
    {"auto", 4, 1, 2, "01", "the first 2 of"},
    {"auto", 4, 2, 2, "01 23", "true-stereo"},
    {"auto", 6, 2, 2, "0. .1", "the first 2 of"},
    {"auto", 14, 2, 2, "01 87", "hesuvi"},
    {"parallel", 4, 2, 2, "0. .1", "the first 2 of"},
    {"true-stereo", 6, 2, 2, "01 23", "the first 4 of"},
    {"true-stereo", 4, 1, 2, "01", "leading"},
    {"split", 2, 4, 2, "01 .. .. ..", "inputs 2 to 4 are not heard"},
    {"hesuvi", 14, 1, 2, "6d", NULL},
    {"auto", 16, 2, 2, "01 23", "binaural"},
    {"auto", 16, 8, 0, "01 23 45 67 89 ab cd ef", "binaural"},
    {"binaural", 6, 0, 0, "01 23 45", NULL},
    {"drivers", 6, 2, 0, "0.2.4. .1.3.5", NULL},
    {"pairs", 2, 4, 4, "0... .1.. ..0. ...1", NULL},
    {"pairs", 4, 4, 4, "01.. 23.. ..01 ..23", NULL},
    {"drivers", 4, 0, 0, "0.2. .1.3", NULL},
};

static void assert_routing(const BfLoaded* loaded, const char* routing)
{
    const uint32_t outputs = (uint32_t)strcspn(routing, " ");
    ck_assert_uint_eq(loaded->response->outputs, outputs);
    ck_assert_uint_eq(loaded->response->inputs, (strlen(routing) + 1) / (outputs + 1));
    for (uint32_t at = 0; routing[at]; ++at) {
        const uint32_t input = at / (outputs + 1);
        const uint32_t output = at % (outputs + 1);
        if (routing[at] == '.') {
            ck_assert_ptr_null(filter_on(loaded, input, output));
        } else if (routing[at] != ' ') {
            const uint32_t channel = (uint32_t)(routing[at] - (routing[at] < 'a' ? '0' : 'a' - 10));
            const float taps[] = {numbered_tap(channel, 0), numbered_tap(channel, 1)};
            assert_taps(loaded, input, output, taps, 2);
        }
    }
}

START_TEST(channels_land_on_their_paths)
{
    save_numbered("ir.wav", 48000, routings[_i].channels, 2);
    Loading request = {.inputs = routings[_i].inputs, .outputs = routings[_i].plugin_outputs};
    request.layout = layout_named(routings[_i].layout);
    BfLoaded* loaded = load_ok("ir.wav", request);
    assert_routing(loaded, routings[_i].routing);
    ck_assert(!routings[_i].note || note_with(loaded, routings[_i].note));
    bf_loaded_free(loaded);
}
END_TEST

static void assert_scaled(const BfLoaded* loaded, uint32_t input, uint32_t output, float tap)
{
    const BfFir* fir = filter_on(loaded, input, output);
    ck_assert_ptr_nonnull(fir);
    ck_assert_float_eq_tol(fir->taps[0], tap, 1e-7F);
}

START_TEST(a_stereo_room_plays_on_a_surround_bus)
{
    save_numbered("ir.wav", 48000, 2, 2);
    BfLoaded* loaded = load_ok("ir.wav", (Loading){.inputs = 8, .outputs = 8});
    ck_assert_uint_eq(loaded->response->path_count, 8);
    for (uint32_t side = 0; side < 2; ++side) {
        for (uint32_t left = 0; left < 8; left += left ? 2 : 4) {
            assert_scaled(loaded, left + side, left + side, numbered_tap(side, 0));
        }
        assert_scaled(loaded, 2, side, numbered_tap(side, 0) * (float)M_SQRT1_2);
    }
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_stereo_plugin_drops_no_input_and_leaves_none_unfed)
{
    save_numbered("ir.wav", 48000, 2, 2);
    save_text("one.conf",
              "/impulse/read 1 1 1 0 0 0 1 ir.wav\n/impulse/read 1 2 1 0 0 0 2 ir.wav\n");
    save_text("two.conf",
              "/impulse/read 1 1 1 0 0 0 1 ir.wav\n/impulse/read 2 2 1 0 0 0 2 ir.wav\n");
    BfLoaded* one = load_ok("one.conf", (Loading){.inputs = 2, .outputs = 2});
    BfLoaded* two = load_ok("two.conf", (Loading){.inputs = 1, .outputs = 2});
    for (uint32_t side = 0; side < 2; ++side) {
        assert_scaled(one, 0, side, numbered_tap(side, 0) / 2);
        assert_scaled(one, 1, side, numbered_tap(side, 0) / 2);
        assert_scaled(two, 0, side, numbered_tap(side, 0));
    }
    bf_loaded_free(one);
    bf_loaded_free(two);
}
END_TEST

static const struct {
    uint32_t channels;
    uint32_t inputs;
    uint32_t speakers;
    const char* routing;
} masks[] = {
    {14, 6, 0x60F, "01 87 6d 6d 23 a9"},   {14, 6, 0x3F, "01 87 6d 6d 45 cb"},
    {14, 4, 0x33, "01 87 45 cb"},          {14, 8, 0xFF, "01 87 6d 6d 45 cb 23 a9"},
    {14, 6, 0x3, "01 87 6d 6d 45 cb"},     {16, 5, 0x607, "01 23 45 cd ef"},
    {14, 6, 0x2D003, "01 87 01 87 45 cb"},
};

START_TEST(the_audios_mask_picks_the_speakers)
{
    save_numbered("ir.wav", 48000, masks[_i].channels, 2);
    BfLoaded* loaded =
        load_ok("ir.wav", (Loading){.inputs = masks[_i].inputs, .speakers = masks[_i].speakers});
    assert_routing(loaded, masks[_i].routing);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_back_centre_takes_both_back_speakers)
{
    save_numbered("ir.wav", 48000, 14, 1);
    BfLoaded* loaded = load_ok("ir.wav", (Loading){.inputs = 6, .speakers = 0x707});
    ck_assert_float_eq_tol(filter_on(loaded, 3, 0)->taps[0],
                           0.70711F * (numbered_tap(4, 0) + numbered_tap(12, 0)), 1e-4F);
    assert_taps(loaded, 4, 0, (float[]){numbered_tap(2, 0)}, 1);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(paths_with_the_same_taps_share_a_filter)
{
    save_numbered("ir.wav", 48000, 7, 2);
    BfLoaded* loaded = load_ok("ir.wav", (Loading){.inputs = 8});
    ck_assert_uint_eq(loaded->response->path_count, 16);
    ck_assert_uint_eq(loaded->response->fir_count, 7);
    bf_loaded_free(loaded);
    save_text("twice.txt", "0.5 0.5\n0.25 0.25\n");
    loaded = load_ok("twice.txt", (Loading){0});
    ck_assert_uint_eq(loaded->response->fir_count, 1);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(packed_filters_follow_each_other)
{
    save_numbered("ir.wav", 48000, 2, 6);
    BfLoaded* loaded = load_ok("ir.wav", (Loading){.layout = {BF_LAYOUT_PACKED, 3}});
    ck_assert_uint_eq(loaded->response->path_count, 6);
    for (uint32_t p = 0; p < 6; ++p) {
        const uint32_t input = p / 2;
        const float taps[] = {numbered_tap(p % 2, 2 * input), numbered_tap(p % 2, 2 * input + 1)};
        assert_taps(loaded, input, p % 2, taps, 2);
    }
    bf_loaded_free(loaded);
    assert_refused("ir.wav", (Loading){.layout = {BF_LAYOUT_PACKED, 4}}, BF_BAD_FILE,
                   "6 frames do not divide into 4");
}
END_TEST

START_TEST(several_files_lie_side_by_side)
{
    save_numbered("left.wav", 48000, 2, 1);
    save_text("right.txt", "5.0 6.0\n7.0 8.0\n");
    const char* const files[] = {"left.wav", "right.txt"};
    BfLoaded* loaded = load_ok(NULL, (Loading){.files = files, .file_count = 2, .inputs = 2});
    ck_assert_int_eq(loaded->layout.kind, BF_LAYOUT_TRUE_STEREO);
    assert_taps(loaded, 0, 1, (float[]){2}, 1);
    assert_taps(loaded, 1, 0, (float[]){5, 7}, 2);
    assert_taps(loaded, 1, 1, (float[]){6, 8}, 2);
    ck_assert_ptr_nonnull(note_with(loaded, "right.txt gives no sample rate, so 48000 Hz"));
    bf_loaded_free(loaded);
}
END_TEST

// Files of equal width, whose channels count on from one to the next.
static const struct {
    const char* layout;
    uint32_t files;
    uint32_t channels; // of each
    uint32_t inputs;
    uint32_t plugin_outputs;
    const char* routing; // or null
    const char* refusal;
} sets[] = {
    {"auto", 2, 8, 8, 0, "08 19 2a 3b 4c 5d 6e 7f", NULL},
    {"auto", 2, 8, 6, 0, "08 19 2a 3b 4c 5d", NULL},
    {"auto", 2, 8, 2, 2, "08 19", NULL},
    {"binaural", 2, 6, 6, 0, "06 17 28 39 4a 5b", NULL},
    {"binaural", 2, 3, 0, 0, "03 14 25", NULL},
    {"binaural", 2, 7, 7, 0, "07 18 29 3a 4b 5c 6d", NULL},
    {"binaural", 2, 2, 2, 0, "01 23", NULL},
    {"auto", 8, 2, 8, 0, "01 23 45 67 89 ab cd ef", NULL},
    {"drivers", 2, 4, 4, 0, "0...4... .1...5.. ..2...6. ...3...7", NULL},
    {"hesuvi", 2, 7, 2, 0, "01 87", NULL},
    {"auto", 2, 7, 8, 0, NULL, "one for each ear or for each speaker"},
    {"auto", 7, 2, 8, 0, NULL, "one for each ear or for each speaker"},
    {"auto", 2, 6, 2, 2, NULL, "may be one for each ear"},
};

START_TEST(two_wide_files_are_one_for_each_ear)
{
    static const char* const names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    const uint32_t channels = sets[_i].channels;
    for (uint32_t f = 0; f < sets[_i].files; ++f) {
        float taps[2 * 8];
        for (uint32_t t = 0; t < 2 * channels; ++t) {
            taps[t] = numbered_tap(f * channels + t % channels, t / channels);
        }
        save_sound(names[f], SF_FORMAT_WAV | SF_FORMAT_FLOAT, 48000, channels, 2, taps);
    }
    const Loading request = {.files = names,
                             .file_count = sets[_i].files,
                             .inputs = sets[_i].inputs,
                             .outputs = sets[_i].plugin_outputs,
                             .layout = layout_named(sets[_i].layout)};
    if (sets[_i].refusal) {
        assert_refused(NULL, request, BF_BAD_FILE, sets[_i].refusal);
        return;
    }
    BfLoaded* loaded = load_ok(NULL, request);
    assert_routing(loaded, sets[_i].routing);
    bf_loaded_free(loaded);
}
END_TEST

static void save_wir(const char* name, uint32_t channels)
{
    struct {
        char header[40];
        float taps[2 * 7];
    } wir = {"wvIR\0\0\0\0ver1fmt \x10\0\0\0\3\0\0\0\x80\xBB\0\0\0\0\0\0\0\0\x17\0data", {0}};
    wir.header[22] = (char)channels;
    wir.header[32] = (char)(4 * channels); // 4 for a mono take, 8 for stereo, 16 for true stereo
    for (uint32_t t = 0; t < 2 * channels; ++t) {
        wir.taps[t] = numbered_tap(t % channels, t / channels);
    }
    save_bytes(name, &wir, sizeof wir.header + sizeof(float) * 2 * channels);
}

static const struct {
    uint32_t channels;
    uint32_t inputs;
    uint32_t plugin_outputs;
    const char* routing;
} takes[] = {
    {3, 2, 0, "1. .2"}, {3, 2, 2, "1. .2"}, {3, 0, 0, "1. .2"}, {3, 1, 2, "12"},
    {3, 1, 1, "0"},     {5, 2, 0, "12 34"}, {5, 2, 2, "12 34"}, {5, 1, 2, "12"},
    {5, 1, 1, "0"},     {1, 2, 0, "0. .0"}, {2, 2, 2, "0. .1"}, {4, 2, 0, "01 23"},
};

START_TEST(the_mono_take_of_a_wir_is_for_the_mono_plugin)
{
    save_wir("ir.wir", takes[_i].channels);
    BfLoaded* loaded = load_ok(
        "ir.wir", (Loading){.inputs = takes[_i].inputs, .outputs = takes[_i].plugin_outputs});
    assert_routing(loaded, takes[_i].routing);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_wir_of_unknown_takes_is_refused)
{
    save_wir("ir.wir", 7);
    assert_refused("ir.wir", (Loading){.inputs = 2}, BF_BAD_FILE, "Waves file has 7 channels");
}
END_TEST

START_TEST(counts_that_fit_nothing_get_the_choices)
{
    save_numbered("ir.wav", 48000, 3, 2);
    assert_refused("ir.wav", (Loading){.inputs = 2}, BF_BAD_FILE, "hesuvi takes 14 or 7");
    assert_refused("ir.wav", (Loading){.layout.kind = BF_LAYOUT_TRUE_STEREO}, BF_BAD_FILE,
                   "true-stereo takes 4 channels");
}
END_TEST

START_TEST(no_file_is_a_unit_tap_whatever_the_layout)
{
    BfLoaded* loaded =
        load_ok(NULL, (Loading){.inputs = 1, .outputs = 2, .layout.kind = BF_LAYOUT_HESUVI});
    assert_taps(loaded, 0, 0, (float[]){1}, 1);
    assert_taps(loaded, 0, 1, (float[]){1}, 1);
    ck_assert_uint_eq(loaded->response->rate, 48000);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_preset_follows_the_files)
{
    save_text("ir.txt", "0.0 0.5\n2.0 0.0\n");
    BfLoaded* alone = load_ok(NULL, (Loading){.preset = "crossfeed"});
    BfLoaded* both = load_ok("ir.txt", (Loading){.preset = "crossfeed"});
    for (uint32_t p = 0; p < 4; ++p) {
        const BfFir* second = filter_on(alone, p / 2, p % 2);
        const BfFir* product = filter_on(both, p / 2, p % 2);
        ck_assert_uint_eq(product->length, second->length + 1);
        for (uint32_t t = 0; t < second->length; ++t) {
            ck_assert_float_eq_tol(product->taps[p < 2 ? t + 1 : t],
                                   (p < 2 ? 2 : 0.5F) * second->taps[t], 1e-6F);
        }
    }
    bf_loaded_free(alone);
    bf_loaded_free(both);
    assert_refused(NULL, (Loading){.preset = "cave"}, BF_BAD_ARGUMENT, "no preset 'cave'");
}
END_TEST

// A plain load leaves the taps where the file was read, and each of six ways replaces them. They
// are several pages long, so that some are given back.
static BfShaping replacing(int way)
{
    return (BfShaping){.reverse = way == 0,
                       .predelay_ms = 3 * (way == 1),
                       .highcut_hz = 5000 * (way == 2),
                       .stretch_percent = 120 * (way == 3),
                       .decay_percent = 150 * (way == 4),
                       .pan = 50 * (way == 5)};
}

START_TEST(taps_that_stay_in_place_are_shaped_as_a_copy_is)
{
    enum {
        TAPS = 9000
    };
    static float samples[2][TAPS][2];
    Random random = random_new(0);
    for (size_t s = 0; s < 4 * (size_t)TAPS; ++s) {
        const size_t t = s / 2 % TAPS;
        samples[s / 2 / TAPS][t][s % 2] = random_sample(&random) * expf((float)t / -1000);
    }
    samples[1][7][0] = -0.0F;
    save_sound("ir.wav", SF_FORMAT_WAV | SF_FORMAT_FLOAT, 48000, 2, 2 * (size_t)TAPS, **samples);
    Loading request = {.layout = {BF_LAYOUT_PACKED, 2}};
    BfLoaded* plain = load_ok("ir.wav", request);
    ck_assert_ptr_nonnull(plain->response->store);
    ck_assert(!signbit(filter_on(plain, 1, 0)->taps[7]));
    BfResponse* copy = NULL;
    BfError error;
    request.shaping = replacing(_i);
    assert_ok(bf_response_copy(plain->response, &copy, &error), error);
    assert_ok(
        bf_apply_shaping(copy, &request.shaping, &(BfShapingContext){0}, &(BfShaped){0}, &error),
        error);
    BfLoaded* direct = load_ok("ir.wav", request);
    for (uint32_t p = 0; p < 4; ++p) {
        const BfFir* expected = filter_between(copy, p / 2, p % 2);
        assert_taps(direct, p / 2, p % 2, expected->taps, expected->length);
    }
    bf_loaded_free(plain);
    bf_response_free(copy);
    bf_loaded_free(direct);
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, channels_land_on_their_paths, 0, COUNT(routings));
    tcase_add_test(tests, a_stereo_room_plays_on_a_surround_bus);
    tcase_add_test(tests, a_stereo_plugin_drops_no_input_and_leaves_none_unfed);
    tcase_add_loop_test(tests, the_audios_mask_picks_the_speakers, 0, COUNT(masks));
    tcase_add_test(tests, a_back_centre_takes_both_back_speakers);
    tcase_add_test(tests, paths_with_the_same_taps_share_a_filter);
    tcase_add_test(tests, packed_filters_follow_each_other);
    tcase_add_test(tests, several_files_lie_side_by_side);
    tcase_add_loop_test(tests, two_wide_files_are_one_for_each_ear, 0, COUNT(sets));
    tcase_add_loop_test(tests, the_mono_take_of_a_wir_is_for_the_mono_plugin, 0, COUNT(takes));
    tcase_add_test(tests, a_wir_of_unknown_takes_is_refused);
    tcase_add_test(tests, counts_that_fit_nothing_get_the_choices);
    tcase_add_test(tests, no_file_is_a_unit_tap_whatever_the_layout);
    tcase_add_test(tests, a_preset_follows_the_files);
    tcase_add_loop_test(tests, taps_that_stay_in_place_are_shaped_as_a_copy_is, 0, 6);
}
