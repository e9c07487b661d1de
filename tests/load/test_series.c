// Filters in series, names with a rate in them, and what a load says of levels and of its files.
#include "tests/load/files.h"

#include "dsp/filter/headroom.h"
#include "dsp/filter/levels.h"
#include "tests/support/signals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_WIDTH = 3,
    MOST_TAPS = 64,
};

static const Loading plain = {0};

static Loading followed_by(const char* const* then, size_t count)
{
    return (Loading){.then = then, .then_count = count};
}

typedef struct {
    uint32_t outputs;
    double taps[MOST_WIDTH][MOST_WIDTH][MOST_TAPS];
} Dense;

// Writes a section of random taps on a few paths, and puts it after `sum` by the definition.
static void add_random_section(Random* random, FILE* config, Dense* sum)
{
    Dense after = {0};
    bool is_named[MOST_WIDTH] = {0};
    for (uint32_t lines = 1 + random_below(random, 5); lines; --lines) {
        const uint32_t from = random_below(random, sum->outputs);
        const uint32_t to = random_below(random, MOST_WIDTH);
        const uint32_t delay = random_below(random, 8);
        const double gain = random_sample(random);
        fprintf(config, "/impulse/dirac %u %u %.9g %u\n", from + 1, to + 1, gain, delay);
        is_named[from] = is_named[to] = true;
        after.outputs = to < after.outputs ? after.outputs : to + 1;
        for (uint32_t n = 0; n < MOST_WIDTH * (MOST_TAPS - delay); ++n) {
            after.taps[n % MOST_WIDTH][to][n / MOST_WIDTH + delay] +=
                gain * sum->taps[n % MOST_WIDTH][from][n / MOST_WIDTH];
        }
    }
    for (uint32_t c = 0; c < sum->outputs; ++c) {
        for (uint32_t i = 0; !is_named[c] && i < MOST_WIDTH; ++i) {
            memcpy(after.taps[i][c], sum->taps[i][c], sizeof after.taps[i][c]);
            after.outputs = c < after.outputs ? after.outputs : c + 1;
        }
    }
    *sum = after;
}

START_TEST(any_series_is_the_product_of_its_sections)
{
    Random random = random_new(0);
    for (int round = 0; round < 100; ++round) {
        Dense sum = {MOST_WIDTH, .taps[0][0][0] = 1, .taps[1][1][0] = 1, .taps[2][2][0] = 1};
        FILE* config = fopen("test.conf", "we");
        ck_assert_ptr_nonnull(config);
        for (uint32_t sections = 1 + random_below(&random, 5); sections; --sections) {
            fputs("/then\n", config);
            add_random_section(&random, config, &sum);
        }
        fclose(config);
        BfLoaded* loaded = load_ok("test.conf", (Loading){.inputs = MOST_WIDTH});
        ck_assert_uint_eq(loaded->response->outputs, sum.outputs);
        double worst = 0;
        for (uint32_t p = 0; p < MOST_WIDTH * sum.outputs; ++p) {
            const BfFir* fir = filter_on(loaded, p % MOST_WIDTH, p / MOST_WIDTH);
            for (uint32_t t = 0; t < MOST_TAPS; ++t) {
                const double tap = fir && t < fir->length ? fir->taps[t] : 0;
                worst = fmax(worst, fabs(tap - sum.taps[p % MOST_WIDTH][p / MOST_WIDTH][t]));
            }
        }
        ck_assert_double_lt(worst, 1e-6);
        bf_loaded_free(loaded);
    }
}
END_TEST

START_TEST(files_follow_on_the_command_line_and_in_a_config_alike)
{
    save_text("a.txt", "0.5 0.25\n0.25 0.5\n");
    save_text("b.txt", "0\n-1\n");
    save_text("right.conf", "/impulse/dirac 2 2 2 1\n");
    save_text("all.conf", "/then a.txt\n/then b.txt # both\n/then\n/impulse/dirac 2 2 2 1\n");
    const char* const then[] = {"b.txt", "right.conf"};
    BfLoaded* loaded = _i ? load_ok("all.conf", plain) : load_ok("a.txt", followed_by(then, 2));
    assert_taps(loaded, 0, 0, (float[]){0, -0.5F, -0.25F}, 3);
    assert_taps(loaded, 1, 1, (float[]){0, 0, -0.5F, -1}, 4);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(latencies_add_up_and_a_channel_that_passes_stays_aligned)
{
    save_text("one.conf", "/then\n/design/lowpass 4000 phase=linear in=1 out=1\n");
    BfLoaded* one = load_ok("one.conf", plain);
    const uint32_t latency = one->response->latency;
    BfLoaded* two = load_ok("one.conf", followed_by(&(const char*){"one.conf"}, 1));
    ck_assert_uint_gt(latency, 0);
    ck_assert_uint_eq(two->response->latency, latency + latency);
    ck_assert_uint_eq(filter_on(two, 1, 1)->length, 2 * latency + 1);
    ck_assert_float_eq(filter_on(two, 1, 1)->taps[latency + latency], 1);
    ck_assert_uint_eq(filter_on(two, 0, 0)->length, 4 * latency + 1);
    bf_loaded_free(one);
    bf_loaded_free(two);

    save_text("late.txt", "0\n0\n1\n0.5\n");
    two = load_ok("late.txt", followed_by(&(const char*){"late.txt"}, 1));
    ck_assert_uint_eq(two->summed_peaks, 4);
    bf_loaded_free(two);
}
END_TEST

START_TEST(a_preset_has_its_place_in_the_series)
{
    save_text("four.txt", "1 1 1 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n");
    save_text("right.conf", "/impulse/dirac 2 2 0 0\n");
    const char* const then[] = {"right.conf", "four.txt"};
    Loading request = followed_by(then, 2);
    request.preset = "crossover-2way";
    request.then_before_preset = 1;
    request.inputs = 2;
    BfLoaded* loaded = load_ok(NULL, request);
    ck_assert_uint_eq(loaded->response->outputs, 4);
    ck_assert_double_gt(bf_filter_energy(filter_on(loaded, 0, 2)), 0.5);
    ck_assert_double_eq(bf_filter_energy(filter_on(loaded, 1, 1)), 0);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(the_size_and_the_names_are_those_of_the_whole_config)
{
    save_text("test.conf", "/convolver/new 1 3\n/output/name 3 Sub\n/impulse/dirac 1 1 0.5 0\n"
                           "/then\n/impulse/dirac 1 3 0.5 0\n");
    save_text("half.txt", "0.5\n");
    BfLoaded* loaded = load_ok("test.conf", followed_by(&(const char*){"half.txt"}, 1));
    ck_assert_uint_eq(loaded->response->path_count, 1);
    assert_taps(loaded, 0, 2, (float[]){0.125F}, 1);
    ck_assert_str_eq(loaded->output_names[2].name, "Sub");
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(limits_are_checked_first)
{
    save_text("test.conf", "/impulse/dirac 1 1 1 0\n/impulse/dirac 1 3 1 9000000\n/then\n"
                           "/impulse/dirac 3 3 1 9000000\n");
    assert_refused("test.conf", plain, BF_OVER_LIMIT, "in series the filters have 18000001 taps");
    // The step after the one that passes the limit is not even read.
    save_text("test.conf", "/design/delay 2e5\n/then\n/design/delay 2e5\n/then none.wav\n");
    assert_refused("test.conf", plain, BF_OVER_LIMIT, "in series the filters have 19200001 taps");

    save_numbered("dense.wav", 48000, 128, 128);
    save_text("test.conf", "/impulse/packedmatrix 128 1 0 0 0 dense.wav\n/then\n"
                           "/impulse/packedmatrix 128 1 0 0 0 dense.wav\n");
    assert_refused("test.conf", plain, BF_OVER_LIMIT, "2097152 pairs of paths");
}
END_TEST

static const char* const refusals[][2] = {
    {"/then test.conf", "line 1: test.conf: the config includes itself"},
    {"/design/delay 0\n/then other.conf", "line 1: ./test.conf: the config includes itself"},
    {"/then", "no taps on any path"},
    {"/then /design/delay 0", "a line of its own"},
    {"/then none.wav", "line 1: none.wav: No such file"},
    {"/design/delay 0\n/then\n/design/delay 0 in=3 out=3", "line 3: there is no input 3"},
    {"/design/delay 0\n/then\n/convolver/new 2 2", "line 3: /convolver/new must"},
};

START_TEST(a_series_that_cannot_be_is_refused)
{
    save_text("other.conf", "/then ./test.conf");
    save_text("test.conf", refusals[_i][0]);
    assert_refused("test.conf", plain, BF_BAD_FILE, refusals[_i][1]);
}
END_TEST

START_TEST(configs_that_multiply_come_to_an_end)
{
    for (int level = 0; level < 7; ++level) {
        char name[16];
        char text[256] = "/impulse/dirac 1 1 1 0\n";
        for (int n = 0; level && n < 10; ++n) {
            sprintf(text + strlen(text), "/then %d.conf\n", level - 1);
        }
        sprintf(name, "%d.conf", level);
        save_text(name, text);
    }
    assert_refused("6.conf", plain, BF_OVER_LIMIT, "1024 in all");
}
END_TEST

static const struct {
    const char* text;
    bool is_warned;
} sums[] = {
    {"/design/peak 900:3:1\n/design/eq 5000:0 7000:-2", true},
    {"/design/peak 900:3:1\n/design/delay 1", true},
    {"/design/highpass 2500\n/design/delay 1 add=yes", false},
    {"/design/highpass 2500 add=yes\n/impulse/dirac 1 1 1 0", false},
    {"/design/highpass 2500\n/then\n/design/eq 5000:0 7000:-2", false},
    {"/design/delay 0\n/design/lowpass 500 polarity=inverted", false},
    {"/design/room 1000:50\n/design/delay 0\n/design/delay 5", false},
};

START_TEST(filters_that_add_up_by_mistake_get_a_warning)
{
    save_text("test.conf", sums[_i].text);
    BfLoaded* loaded = load_ok("test.conf", (Loading){.rate = 16000});
    ck_assert_int_eq(note_with(loaded, "/then") != NULL, sums[_i].is_warned);
    bf_loaded_free(loaded);
}
END_TEST

#define LEFT_TWO_WAY                                                                               \
    "/design/delay 0\n/then\n/design/highpass 2000 in=1 out=1\n/design/lowpass 2000 in=1 out=3\n"

// With the cause, or null for one that is safe.
static const char* const cuts[][2] = {
    {"/design/highpass 2500\n/design/peak 5000:-3:2",
     "line 2: its sound is added to that of the cut on line 1"},
    {"/design/delay 0.2\n/design/highpass 2500 type=butterworth", "line 1: its sound"},
    {"/design/highpass 2500 polarity=inverted\n/design/delay 0", "add=yes"},
    {"/design/highpass 2500\n/design/delay 0 polarity=inverted", "add=yes"},
    {"/design/highpass 300\n/design/lowpass 3000", "/then"},
    {"/design/highpass 2500\n/design/highpass 80", "line 2"},
    {"/design/lowpass 300\n/design/lowshelf 50:3", "line 2"},
    {"/design/crossover 300 3000\n/impulse/dirac 2 6 1 9", "line 2"},
    {"/design/lowpass 300\n/design/highpass 3000", NULL},
    {"/design/lowpass 300\n/design/bandpass 300 900", NULL},
    {LEFT_TWO_WAY, "names channel 2"},
    {"/design/delay 0\n/then\n/design/crossover 2000 in=2 out=2", "names channel 1"},
    {"/design/crossover 900\n/then\n/design/lowpass 900 in=1 out=1\n/design/highpass 900 in=3 "
     "out=3",
     "names channel 2"},
    {LEFT_TWO_WAY "/design/delay 0 in=2 out=2 gain=-200", NULL},
    {"/design/crossover 900\n/then\n/design/highpass 20 in=1 out=1\n/design/lowpass 7000 in=3 "
     "out=3",
     NULL},
};

START_TEST(no_line_undoes_a_cut_and_no_channel_slips_past_a_crossover)
{
    const Loading request = {.rate = 16000};
    save_text("test.conf", cuts[_i][0]);
    if (cuts[_i][1]) {
        assert_refused("test.conf", request, BF_BAD_FILE, cuts[_i][1]);
    } else {
        bf_loaded_free(load_ok("test.conf", request));
    }
}
END_TEST

START_TEST(a_name_with_a_rate_takes_the_file_for_it_or_the_nearest)
{
    ck_assert(!mkdir("[44100]", 0700) && !mkdir("[96000]", 0700));
    save_text("[44100]/44100.txt", "0.5\n");
    save_text("[96000]/96000.txt", "0.25\n");
    save_text("[96000]/48000.txt", "0.125\n");
    save_text("test.conf", "/cd [{rate}]\n/impulse/read 1 1 1 0 0 0 1 {rate}.txt");
    const char* name = _i ? "test.conf" : "[{rate}]/{rate}.txt";
    BfLoaded* loaded = load_ok(name, (Loading){.rate = 96000});
    assert_taps(loaded, 0, 0, (float[]){0.25F}, 1);
    ck_assert_uint_eq(loaded->note_count, 0);
    bf_loaded_free(loaded);
    loaded = load_ok(name, (Loading){.rate = 48000});
    ck_assert_ptr_nonnull(note_with(loaded, "no file for 48000 Hz, so that for 44100 Hz"));
    ck_assert_ptr_nonnull(note_with(loaded, "resampled from 44100 to 48000"));
    bf_loaded_free(loaded);
}
END_TEST

static const char* list_and_replace(void* list, const char* config, const char* name,
                                    const char* path)
{
    sprintf(strchr(list, '\0'), "%s,%s,%s ", config ? config : "-", name, path);
    return strcmp(name, "sub/gone.txt") == 0 ? "copy.txt" : path;
}

START_TEST(the_front_end_hears_of_every_file_and_may_replace_it)
{
    ck_assert(!mkdir("home", 0700) && !mkdir("home/sub", 0700));
    save_text("copy.txt", "0.5\n");
    save_text("home/sub/b.conf", "/impulse/read 1 1 1 0 0 0 1 gone.txt");
    save_text("home/a.conf", "/then sub/b.conf\n/then {rate}.wav");
    char list[512] = "";
    assert_refused("home/a.conf", (Loading){.locate = list_and_replace, .locate_context = list},
                   BF_BAD_FILE, "line 2: home/48000.wav: No such file");
    ck_assert_str_eq(
        list, "-,home/a.conf,home/a.conf home/a.conf,sub/b.conf,home/sub/b.conf "
              "home/a.conf,sub/gone.txt,home/sub/gone.txt home/a.conf,48000.wav,home/48000.wav ");
}
END_TEST

static const char* const loud[][2] = {
    {"/design/delay 0 gain=40", "+40 dB"},
    {"/design/lowpass 30 slope=24 gain=30", "+30 dB"},
    {"/design/delay 0 gain=12\n/then\n/design/delay 0 gain=12", "+24 dB"},
    {"/design/delay 0 gain=18", NULL},
};

START_TEST(a_loud_filter_gets_a_warning_until_it_is_scaled_down)
{
    save_text("test.conf", loud[_i][0]);
    BinfoldValues values;
    binfold_default_values(&values);
    BinfoldFilter* read = NULL;
    const BinfoldRequest request = {sizeof request, &(BinfoldStep){BINFOLD_STEP_FILE, "test.conf"},
                                    1, .values = &values};
    ck_assert_int_eq(binfold_filter_load(&request, &read, NULL), BF_OK);
    BinfoldFilter* shaped = binfold_filter_ref(read);
    ck_assert_int_eq(binfold_filter_shape(&shaped, &values, NULL), BF_OK);
    const BinfoldFilterInfo* info = binfold_filter_info(shaped);
    ck_assert_uint_eq(info->note_count, loud[_i][1] != NULL);
    ck_assert(!loud[_i][1] || (info->notes->is_warning && strstr(info->notes->text, loud[_i][1])));
    binfold_filter_unref(shaped);
    values.of[BINFOLD_PARAM_MATCH] = 1;
    ck_assert_int_eq(binfold_filter_shape(&read, &values, NULL), BF_OK);
    ck_assert(_i == 1 || binfold_filter_info(read)->note_count == 0);
    binfold_filter_unref(read);
}
END_TEST

START_TEST(headroom_counts_every_path_into_an_output)
{
    save_text("test.conf",
              "/impulse/dirac 1 1 1 0\n/impulse/dirac 2 1 -1 3\n"
              "/impulse/dirac 2 2 1 0\n/impulse/dirac 2 2 1 1\n/impulse/dirac 2 2 -1 2\n");
    BfLoaded* loaded = load_ok("test.conf", plain);
    BfHeadroom outputs[2];
    ck_assert(bf_response_headroom(loaded->response, outputs, NULL) == BF_OK);
    ck_assert_double_eq_tol(outputs[0].tone_db, 20 * log10(2), 1e-9);
    ck_assert_double_eq_tol(outputs[1].tone_db, 10 * log10(5), 1e-9);
    ck_assert_double_eq_tol(outputs[1].worst_db, 20 * log10(3), 1e-9);
    bf_loaded_free(loaded);
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_test(tests, any_series_is_the_product_of_its_sections);
    tcase_add_loop_test(tests, files_follow_on_the_command_line_and_in_a_config_alike, 0, 2);
    tcase_add_test(tests, latencies_add_up_and_a_channel_that_passes_stays_aligned);
    tcase_add_test(tests, a_preset_has_its_place_in_the_series);
    tcase_add_test(tests, the_size_and_the_names_are_those_of_the_whole_config);
    tcase_add_test(tests, limits_are_checked_first);
    tcase_add_loop_test(tests, a_series_that_cannot_be_is_refused, 0, COUNT(refusals));
    tcase_add_test(tests, configs_that_multiply_come_to_an_end);
    tcase_add_loop_test(tests, no_line_undoes_a_cut_and_no_channel_slips_past_a_crossover, 0,
                        COUNT(cuts));
    tcase_add_loop_test(tests, filters_that_add_up_by_mistake_get_a_warning, 0, COUNT(sums));
    tcase_add_loop_test(tests, a_name_with_a_rate_takes_the_file_for_it_or_the_nearest, 0, 2);
    tcase_add_test(tests, the_front_end_hears_of_every_file_and_may_replace_it);
    tcase_add_loop_test(tests, a_loud_filter_gets_a_warning_until_it_is_scaled_down, 0,
                        COUNT(loud));
    tcase_add_test(tests, headroom_counts_every_path_into_an_output);
}
