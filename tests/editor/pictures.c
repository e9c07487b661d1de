// The picture of a filter, its text and its files, with no window.
#include "picture/graph.h"
#include "picture/plot.h"
#include "picture/system.h"
#include "picture/text.h"
#include "tests/editor/pixels.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static BfPicture picture_of(const BfResponse* source, const BfResponse* playing)
{
    BfPicture picture;
    BfError error;
    assert_ok(bf_picture_fill(&picture, source, playing, &error), error);
    return picture;
}

// Noise that falls by 60 dB in half a second.
static BfResponse* reverb(void)
{
    Random random = random_new(0);
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, 24000);
    for (int frame = 0; frame < 24000; frame++) {
        taps[frame] = random_sample(&random) * powf(1e-3F, (float)frame / 24000);
    }
    return response;
}

START_TEST(a_reverb_shows_its_decay_and_its_power_in_each_band)
{
    BfResponse* response = reverb();
    const float* taps = response->firs[0].taps;
    const BfPicture picture = picture_of(NULL, response);
    ck_assert_float_eq_tol(picture.decay_seconds, 0.5F, 0.02F);
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column += 32) {
        ck_assert_double_eq_tol(picture.traces[0].decay[column] / BF_PICTURE_STEPS_PER_DB,
                                -60.0 * column / BF_PICTURE_COLUMNS, 4);
    }
    for (uint32_t column = 220; column < 360; column += 60) {
        const double middle = bf_picture_frequency(&picture, column);
        double power = 0;
        for (int point = 0; point < 200; point++) {
            const double low = middle / exp2(1.0 / 12);
            const double hertz = low + (point + 0.5) / 200 * low * (exp2(1.0 / 6) - 1);
            double parts[2] = {0, 0};
            for (int frame = 0; frame < 24000; frame++) {
                parts[0] += taps[frame] * cos(2 * M_PI * hertz * frame / 48000);
                parts[1] += taps[frame] * sin(2 * M_PI * hertz * frame / 48000);
            }
            power += (pow(parts[0], 2) + pow(parts[1], 2)) / 200;
        }
        ck_assert_double_eq_tol(picture.traces[0].gain[column] / BF_PICTURE_STEPS_PER_DB,
                                10 * log10(power), 0.25);
    }
    bf_response_free(response);
}
END_TEST

START_TEST(time_shows_the_source_and_frequency_what_plays)
{
    BfResponse* source = empty_response(2, 2);
    add_silent_path(source, 1, 0, 1024)[512] = -0.5F;
    BfResponse* playing = empty_response(2, 2);
    add_silent_path(playing, 1, 0, 1)[0] = 0.1F;
    const BfPicture picture = picture_of(source, playing);
    ck_assert(picture.source_length == 1024 && picture.playing_length == 1 && picture.peak == 0.5F);
    ck_assert(picture.routing[0] == 0 && picture.routing[1] == 1);
    ck_assert(picture.traces[0].input == 1 && picture.traces[0].output == 0);
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        ck_assert_int_eq(picture.traces[0].outlines[0].lowest[column],
                         column == 256 ? -INT8_MAX : 0);
        ck_assert_int_eq(picture.traces[0].gain[column], -2000);
    }

    BfPicture read = {0};
    ck_assert(!bf_picture_read(&read, &picture, bf_picture_size(&picture) - 1));
    ck_assert(bf_picture_read(&read, &picture, bf_picture_size(&picture)));
    ck_assert_mem_eq(&read, &picture, sizeof read);
    read.trace_count = BF_PICTURE_TRACES + 1;
    ck_assert(!bf_picture_read(&read, &read, sizeof read));
    bf_response_free(source);
    bf_response_free(playing);
}
END_TEST

START_TEST(the_first_milliseconds_have_outlines_of_their_own)
{
    BfResponse* response = empty_response(1, 1);
    add_silent_path(response, 0, 0, 48000)[120] = 0.25F;
    const BfPicture picture = picture_of(NULL, response);
    const uint32_t spans[BF_PICTURE_ZOOMS] = {48000, 24000, 2400, 240};
    const uint32_t places[BF_PICTURE_ZOOMS] = {1, 2, 25, 120};
    for (uint32_t zoom = 0; zoom < BF_PICTURE_ZOOMS; zoom++) {
        ck_assert_uint_eq(bf_picture_span(&picture, zoom), spans[zoom]);
        for (uint32_t column = 0; column < bf_picture_slices(&picture, zoom); column++) {
            ck_assert_int_eq(picture.traces[0].outlines[zoom].highest[column],
                             column == places[zoom] ? INT8_MAX : 0);
        }
    }
    bf_response_free(response);
}
END_TEST

static char folder[] = "/tmp/binfold-plot-XXXXXX";

static void enter_folder(void)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

// Also shows that no draft was left behind.
static void leave_folder(const char* file)
{
    ck_assert(unlink(file) == 0 && rmdir(folder) == 0);
}

START_TEST(the_plot_file_shows_the_exact_response)
{
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, 5);
    taps[0] = 1;
    taps[4] = 0.5F;
    BfError error;
    enter_folder();
    assert_ok(bf_plot_write("comb.PNG", "comb", response, NULL, 0, &error), error);
    cairo_surface_t* image = cairo_image_surface_create_from_png("comb.PNG");
    ck_assert_int_eq(cairo_image_surface_get_width(image), 1920);

    const BfBox card = {16, 366, 928, 298};
    cairo_t* cairo = cairo_create(image); // paints over the card below
    cairo_rectangle(cairo, 0, 2 * bf_box_bottom(card), 1920, 1920);
    cairo_fill(cairo);
    cairo_destroy(cairo);
    const BfPicture picture = picture_of(NULL, response);
    const BfAxis frequencies = bf_frequency_axis(card, &picture);
    const BfAxis levels = bf_gain_axis(card, &picture, NULL);
    for (int x = (int)(2 * frequencies.from) + 4; x < 2 * frequencies.to - 4; x += 8) {
        const double angle = 2 * M_PI * bf_axis_value(frequencies, (x + 0.5) / 2) / 48000;
        const double y = find_curve(image, x, (int)(2 * levels.to), bf_trace_color(0)) / 2;
        ck_assert_double_eq_tol(bf_axis_value(levels, y), 10 * log10(1.25 + cos(4 * angle)), 0.25);
    }
    cairo_surface_destroy(image);
    bf_response_free(response);
    leave_folder("comb.PNG");
}
END_TEST

// Two bands that sum to a delay of 100 frames. The upper is that less the lower, of linear phase.
START_TEST(a_plot_has_the_group_delays_and_the_sum_of_a_crossover)
{
    BfResponse* response = empty_response(1, 2);
    float* lows = add_silent_path(response, 0, 0, 201);
    float* highs = add_silent_path(response, 0, 1, 201);
    for (int t = 0; t <= 200; ++t) {
        lows[t] = (float)(1 - cos(M_PI * t / 100)) / 200;
        highs[t] = (t == 100 ? 1.0F : 0) - lows[t];
    }
    const BfPicture picture = picture_of(NULL, response);
    static BfSystem system;
    BfError error;
    assert_ok(bf_system_fill(&system, &picture, response, &error), error);
    ck_assert_uint_eq(system.sums.trace_count, 1);
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; ++column) {
        const double hz = bf_picture_frequency(&picture, column);
        ck_assert_int_le(abs(system.sums.traces[0].gain[column]), 1);
        ck_assert_double_eq_tol(system.sum_delays[0].ms[column], 100 / 48.0, 1e-3);
        ck_assert_double_eq_tol(system.paths[hz > 240].ms[column], 100 / 48.0, 1e-3);
        ck_assert(hz < 1000 || isnan(system.paths[0].ms[column]));
    }
    bf_response_free(response);
}
END_TEST

// Inputs, outputs and taps on each path.
static const uint32_t shapes[][3] = {{1, 1, 0}, {2, 2, 1}, {8, 2, 300}, {16, 16, 2}, {256, 3, 2}};

START_TEST(any_matrix_makes_an_svg)
{
    Random random = random_new(0);
    const uint32_t* shape = shapes[_i];
    BfResponse* response = shape[2] ? dense_response(&random, shape[0], shape[1], shape[2])
                                    : empty_response(shape[0], shape[1]);
    BfError error;
    enter_folder();
    assert_ok(bf_plot_write("plot.svg", "</svg>\xff", response, NULL, 0, &error), error);
    FILE* file = fopen("plot.svg", "r");
    char ending[8] = "";
    ck_assert(file && fseek(file, -7, SEEK_END) == 0 && fread(ending, 1, 7, file) == 7);
    ck_assert_str_eq(ending, "</svg>\n");
    fclose(file);
    bf_response_free(response);
    leave_folder("plot.svg");
}
END_TEST

START_TEST(a_failed_plot_says_why_and_keeps_the_old_file)
{
    BfResponse* response = reverb();
    BfError error;
    enter_folder();
    ck_assert_int_eq(bf_plot_write("plot.jpg", "", response, NULL, 0, &error), BF_BAD_ARGUMENT);
    ck_assert_int_eq(bf_plot_write("none/plot.png", "", response, NULL, 0, &error),
                     BF_SYSTEM_FAILED);
    ck_assert_str_eq(error.message, "none/plot.png: cannot write: No such file or directory");

    const char* name = _i ? "plot.svg" : "plot.png";
    ck_assert_int_eq(symlink("the old one", name), 0);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max});
    const BfStatus status = bf_plot_write(name, "", response, NULL, 0, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_int_eq(status, BF_SYSTEM_FAILED);
    ck_assert_ptr_nonnull(strstr(error.message, "File too large"));
    char target[32];
    ck_assert_int_eq(readlink(name, target, sizeof target), strlen("the old one"));
    bf_response_free(response);
    leave_folder(name);
}
END_TEST

// Draws in the middle third of an image, and checks that the rest stays blank.
static uint64_t hash_text(const char* text, bool is_paragraph)
{
    cairo_surface_t* image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 600, 40);
    const BfCanvas canvas = bf_canvas_new(image, 1, bf_fonts_new());
    const BfTextStyle style = {.size = 14, .color = 0xFFFFFF};
    (is_paragraph ? bf_draw_paragraph : bf_draw_text)(&canvas, (BfBox){200, 0, 200, 40}, style,
                                                      text);
    ck_assert_int_eq(cairo_status(canvas.cairo), CAIRO_STATUS_SUCCESS);
    cairo_surface_flush(image);
    const uint64_t hash = hash_pixels(image);
    bf_fill_sharp(&canvas, (BfBox){196, 0, 208, 40}, 0, 1);
    cairo_surface_flush(image);
    ck_assert_uint_eq(hash_pixels(image), 0);
    cairo_destroy(canvas.cairo);
    bf_fonts_free(canvas.fonts);
    cairo_surface_destroy(image);
    return hash;
}

START_TEST(long_text_keeps_both_ends)
{
    static char text[100000];
    memset(text, 'm', sizeof text - 1);
    const uint64_t plain = hash_text(text, _i);
    text[sizeof text / 2] = 'x';
    ck_assert_uint_eq(hash_text(text, _i), plain);
    text[0] = 'x';
    const uint64_t with_head = hash_text(text, _i);
    text[sizeof text - 2] = 'x';
    ck_assert(with_head != plain && hash_text(text, _i) != with_head);
}
END_TEST

START_TEST(other_scripts_get_a_font_that_has_them)
{
    ck_assert_uint_ne(hash_text("教", false), hash_text("会", false));
    ck_assert_uint_eq(hash_text("a\xffz", false), hash_text("a\xef\xbf\xbdz", false));
}
END_TEST

START_TEST(right_to_left_names_read_as_they_are_written)
{
    // Between U+202D and U+202C, characters stand in the order that they are given in.
    ck_assert_uint_eq(hash_text("\u200eאב 12 ג\u200e.wav", false),
                      hash_text("\xe2\x80\xadג 12 בא\xe2\x80\xac.wav", false));
    ck_assert_uint_ne(hash_text("אב", false), hash_text("בא", false));
}
END_TEST

START_TEST(random_bytes_are_drawn_safely)
{
    Random random = random_new(0);
    for (int round = 0; round < 10; round++) {
        char text[400] = "";
        for (size_t index = 0; index + 1 < sizeof text; index++) {
            text[index] = (char)(1 + random_below(&random, 255));
        }
        ck_assert_uint_ne(hash_text(text, round % 2), 0);
    }
}
END_TEST

START_TEST(figures_have_three_digits_and_a_unit)
{
    ck_assert_str_eq(bf_label_seconds(0).text, "0 ms");
    ck_assert_str_eq(bf_label_seconds(0.01249).text, "12.5 ms");
    ck_assert_str_eq(bf_label_seconds(0.9999).text, "1.00 s");
    ck_assert_str_eq(bf_label_hertz(99.99).text, "100 Hz");
    ck_assert_str_eq(bf_label_hertz(12500).text, "12.5 kHz");
    ck_assert_str_eq(bf_label_decibels(-0.04).text, "0.0 dB");
    ck_assert_str_eq(bf_label_decibels(-6.02).text, "−6.0 dB");
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, NULL, forget_fonts);
    tcase_add_test(tests, a_reverb_shows_its_decay_and_its_power_in_each_band);
    tcase_add_test(tests, time_shows_the_source_and_frequency_what_plays);
    tcase_add_test(tests, the_plot_file_shows_the_exact_response);
    tcase_add_test(tests, a_plot_has_the_group_delays_and_the_sum_of_a_crossover);
    tcase_add_loop_test(tests, any_matrix_makes_an_svg, 0, sizeof shapes / sizeof *shapes);
    tcase_add_loop_test(tests, a_failed_plot_says_why_and_keeps_the_old_file, 0, 2);
    tcase_add_loop_test(tests, long_text_keeps_both_ends, 0, 2);
    tcase_add_test(tests, other_scripts_get_a_font_that_has_them);
    tcase_add_test(tests, right_to_left_names_read_as_they_are_written);
    tcase_add_test(tests, the_first_milliseconds_have_outlines_of_their_own);
    tcase_add_test(tests, random_bytes_are_drawn_safely);
    tcase_add_test(tests, figures_have_three_digits_and_a_unit);
}
