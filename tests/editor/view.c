// What the window shows.
#include "plugin/editor/view.h"
#include "picture/graph.h"
#include "plugin/editor/values.h"
#include "tests/editor/pixels.h"
#include "tests/editor/rig.h"
#include "tests/support/suite.h"

#include <X11/keysym.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Plays a sine through the plugin, and compares whole cycles once the filter has filled.
static double measure_power(Host* host, double hertz)
{
    const size_t filled = host->heard.picture.playing_length + HOST_RATE / 5;
    const size_t span = (size_t)lround(ceil(hertz / 20) * HOST_RATE / hertz);
    const double step = 2 * M_PI * hertz / HOST_RATE;
    Signal input = signal_silent(1, filled + span);
    for (size_t frame = 0; frame < input.frames; frame++) {
        input.data[0][frame] = (float)sin(step * (double)frame);
    }
    Signal output = host_render(host, &input, HOST_BLOCK, false);
    double energies[2] = {0, 0};
    for (size_t frame = filled; frame < input.frames; frame++) {
        energies[0] += pow(input.data[0][frame], 2);
        energies[1] += pow(output.data[0][frame], 2);
    }
    signal_free(&input);
    signal_free(&output);
    return energies[1] / energies[0];
}

// The mean over a band, by Simpson's rule: on a cut's slope it is not the gain at the middle.
static double measure_gain_db(Host* host, double hertz, double octaves)
{
    const double low = hertz / exp2(octaves / 2);
    const double high = hertz * exp2(octaves / 2);
    const double sum = measure_power(host, low) + 4 * measure_power(host, (low + high) / 2) +
                       measure_power(host, high);
    return 10 * log10(sum / 6);
}

// What an editor knows once it has heard all that this host has. Release it with free().
static BfEditor* editor_of(const Host* host)
{
    BfEditor* editor = calloc(1, sizeof *editor);
    ck_assert_ptr_nonnull(editor);
    editor->variant = host->variant;
    editor->picture = host->heard.picture;
    editor->facts = host->heard.facts;
    memcpy(editor->values, host->controls, sizeof editor->values);
    return editor;
}

static const struct {
    float phase;
    float slope;
    float normalize;
    float shelf;
    float dry;
    float predelay;
} mixes[] = {
    {0, 120, 0, 0, -80, 0},     {1, 120, 1, 0, -80, 0}, {0, 24, 1, 5, -80, 0},
    {1, 120, 0, 0, -20, 0.25F}, {0, 12, 0, -4, -10, 0},
};

START_TEST(the_curve_on_screen_is_the_measured_response)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Host* host = rig->host;
    Pane* pane = pane_open(rig, (PaneOptions){.scale = 2});
    // The first tap is trimmed away, and must not show.
    write_text("tilt.txt", "2.5\n0.5\n0.3\n-0.1\n0.05\n");
    host->controls[BF_PARAM_START] = 1000.0F / HOST_RATE;
    host->controls[BF_PARAM_LOWCUT] = 120;
    host->controls[BF_PARAM_HIGHCUT] = 9000;
    host->controls[BF_PARAM_PHASE] = mixes[_i].phase;
    host->controls[BF_PARAM_SLOPE] = mixes[_i].slope;
    host->controls[BF_PARAM_NORMALIZE] = mixes[_i].normalize;
    host->controls[BF_PARAM_LOW_SHELF] = host->controls[BF_PARAM_HIGH_SHELF] = mixes[_i].shelf;
    host->controls[BF_PARAM_DRY] = mixes[_i].dry;
    host->controls[BF_PARAM_PREDELAY] = mixes[_i].predelay;
    host->controls[BF_PARAM_WET] = -4.5F;
    rig_load(rig, "tilt.txt");
    ck_assert(rig_plays(rig, "tilt.txt"));
    BfEditor* editor = editor_of(host);
    BfPicture picture;
    BfPicture wet;
    bf_spectrum_as_heard(editor, true, &picture);
    bf_spectrum_as_heard(editor, false, &wet);
    free(editor);
    const BfAxis frequencies = bf_frequency_axis(BF_BOX_SPECTRUM, &picture);
    const BfAxis levels = bf_gain_axis(BF_BOX_SPECTRUM, &picture, &wet);
    rig_until(rig, pane_count_color(pane, bf_widgets[BF_WIDGET_NAME].box, BF_COLOR_TEXT) > 0);
    cairo_surface_t* screen = pane_capture(pane, (BfBox){0, 0, BF_EDITOR_WIDTH, levels.from});

    double worst_data = 0;
    double worst_screen = 0;
    for (uint32_t column = 144; column < 480; column += 16) {
        const double hertz = bf_picture_frequency(&picture, column);
        // Lower bands are too narrow for the transform, and hold the exact gain at their middle.
        // So do all for the live cuts.
        const double measured = measure_gain_db(
            host, hertz, hertz > 400 && mixes[_i].phase > 0 ? picture.smoothing : 0);
        const double sent = picture.traces[0].gain[column] / BF_PICTURE_STEPS_PER_DB;
        worst_data = fmax(worst_data, fabs(sent - measured));
        // Beyond a cut the curve is dimmed.
        if (hertz > 130 && hertz < 8500) {
            const int x = (int)(2 * bf_axis_position(frequencies, hertz));
            const double y = find_curve(screen, x, (int)(2 * levels.to), bf_trace_color(0)) / 2;
            ck_assert_msg(!isnan(y), "no curve at %.0f Hz", hertz);
            worst_screen = fmax(worst_screen, fabs(bf_axis_value(levels, y) - measured));
        }
    }
    printf("plot against measurement: %.3f dB as sent, %.3f dB on screen\n", worst_data,
           worst_screen);
    fflush(stdout);
    ck_assert_double_lt(worst_data, 0.05);
    ck_assert_double_lt(worst_screen, bf_axis_value(levels, levels.from - 1) - levels.low);
    cairo_surface_destroy(screen);
    rig_close(rig);
}
END_TEST

START_TEST(a_high_cut_shows_as_off_where_it_is_off)
{
    Rig* rig = rig_open(BF_URI_MONO);
    pane_open(rig, (PaneOptions){0});
    rig_settle(rig);
    BfEditor* editor = editor_of(rig->host);
    editor->values[BF_PARAM_HIGHCUT] = 23500;
    ck_assert_str_eq(bf_value_label(editor, BF_PARAM_HIGHCUT).text, "23.5 kHz");
    editor->values[BF_PARAM_HIGHCUT] = 0.49F * HOST_RATE;
    ck_assert_str_eq(bf_value_label(editor, BF_PARAM_HIGHCUT).text, "Off");
    free(editor);
    rig_close(rig);
}
END_TEST

// The rig, like jalv, keeps the latency port from the editor.
START_TEST(the_latency_shows_without_its_port)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const BfBox line = {BF_BOX_ENGINE.x, bf_box_bottom(BF_BOX_ENGINE) - 30, BF_BOX_ENGINE.width,
                        30};
    rig_until(rig, pane_count_color(pane, line, BF_COLOR_TEXT) > 0);
    const uint64_t none = pane_hash(pane, line);
    rig->host->controls[BF_PARAM_BUFFERED] = 1;
    rig_until(rig, pane_hash(pane, line) != none);
    rig->host->controls[BF_PARAM_BUFFERED] = 0;
    rig_until(rig, pane_hash(pane, line) == none);
    rig_close(rig);
}
END_TEST

START_TEST(an_error_marks_the_control_that_caused_it)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    write_filters(rig, (const char*[]){"short.wav", NULL});
    rig_load(rig, "short.wav");
    const BfBox start = bf_widgets[BF_WIDGET_START].box;
    widget_type(pane, BF_WIDGET_START, "900");
    rig_until(rig, pane_count_color(pane, start, BF_COLOR_ERROR) > 200);
    widget_click(pane, BF_WIDGET_UNDO);
    rig_until(rig, pane_count_color(pane, start, BF_COLOR_ERROR) == 0);
    rig->host->controls[BF_PARAM_FILTER_LATENCY] = 5000;
    rig_until(rig,
              pane_count_color(pane, bf_widgets[BF_WIDGET_SETTINGS].box, BF_COLOR_ERROR) > 100);
    rig_close(rig);
}
END_TEST

START_TEST(meters_rise_and_fall)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const BfBox upper = {BF_BOX_METERS.x, BF_BOX_METERS.y, BF_BOX_METERS.width, 90};
    rig_settle(rig);
    ck_assert_uint_eq(pane_count_color(pane, BF_BOX_METERS, BF_COLOR_GOOD), 0);
    // Two channels have no column beside the meters.
    const BfBox edge = {BF_EDITOR_WIDTH - 2, 100, 1, 1};
    cairo_surface_t* pixel = pane_capture(pane, edge);
    ck_assert_uint_eq(pixel_at(pixel, 0, 0), BF_COLOR_BACKGROUND);
    cairo_surface_destroy(pixel);
    rig->input_level = 0.1F;
    rig_until(rig, pane_count_color(pane, BF_BOX_METERS, BF_COLOR_GOOD) > 2000);
    ck_assert_uint_eq(pane_count_color(pane, upper, BF_COLOR_GOOD), 0);
    rig->input_level = 1.5F;
    rig_until(rig, pane_count_color(pane, upper, BF_COLOR_ERROR) > 200);
    rig->input_level = 0;
    rig_until(rig, pane_count_color(pane, upper, BF_COLOR_ERROR) < 100);
    rig_close(rig);
}
END_TEST

static const char* const matrices[] = {BF_URI_MATRIX8, BF_URI_MATRIX64};

START_TEST(a_matrix_shows_each_path_and_each_channel)
{
    Rig* rig = rig_open(matrices[_i]);
    const uint32_t count = rig->host->variant->inputs;
    Pane* pane = pane_open(rig, (PaneOptions){0});
    ck_assert_int_eq(pane->announced_width, BF_WIDE_EDITOR_WIDTH);
    write_text("one.conf", bf_label("/convolver/new %u %u 64 64\n/impulse/dirac %u 1 1 0\n", count,
                                    count, count)
                               .text);
    rig_load(rig, "one.conf");
    rig->silent_inputs = count - 1;
    rig->input_level = 0.1F;

    // The last input reaches the first output: at the grid's bottom left, and on those two meters.
    const BfBox grid = BF_BOX_MATRIX;
    const BfBox corner = {grid.x, bf_box_bottom(grid) - 70, 80, 70};
    const BfBox all = BF_BOX_CHANNELS;
    const BfBox last_input = {bf_box_right(all) - 50, all.y, 50, all.height / 2};
    const BfBox first_output = {all.x, bf_box_middle_y(all), 50, all.height / 2};
    rig_until(rig, pane_count_color(pane, first_output, BF_COLOR_GOOD) > 100);
    ck_assert_uint_gt(pane_count_color(pane, corner, bf_trace_color(0)), 0);
    ck_assert_uint_eq(pane_count_color(pane, corner, bf_trace_color(0)),
                      pane_count_color(pane, grid, bf_trace_color(0)));
    rig_until(rig, pane_count_color(pane, all, BF_COLOR_GOOD) ==
                       pane_count_color(pane, last_input, BF_COLOR_GOOD) +
                           pane_count_color(pane, first_output, BF_COLOR_GOOD));
    ck_assert_uint_gt(pane_count_color(pane, last_input, BF_COLOR_GOOD), 100);
    ck_assert_uint_gt(pane_count_color(pane, BF_BOX_METERS, BF_COLOR_GOOD), 2000);
    rig_close(rig);
}
END_TEST

// True if that colour lies so far from the middle of the head.
static bool shows_at(const Pane* pane, BfColor color, double right, double down)
{
    const BfBox box = bf_widgets[BF_WIDGET_HEAD].box;
    return pane_count_color(
               pane,
               (BfBox){bf_box_middle_x(box) + right - 8, bf_box_middle_y(box) + down - 8, 16, 16},
               color) > 30;
}

START_TEST(the_head_turns_to_the_pointer_and_follows_its_ports)
{
    Rig* rig = rig_open(BF_URI_BINAURAL);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const BfBox box = bf_widgets[BF_WIDGET_HEAD].box;
    rig_until(rig, shows_at(pane, BF_COLOR_ACCENT, -28, 0) && shows_at(pane, BF_COLOR_COOL, 28, 0));
    pointer_drag(pane, bf_box_middle_x(box), box.y + 40, -100, bf_box_middle_y(box) - box.y - 40);
    ck_assert_float_eq(value_of(pane, BF_PARAM_YAW), 90);
    rig_until(rig, shows_at(pane, BF_COLOR_ACCENT, 0, 28) && shows_at(pane, BF_COLOR_COOL, 0, -28));

    // With the right ear down the left is on top, and looking up brings the nose there.
    widget_type(pane, BF_WIDGET_ROLL, "90");
    rig_until(rig, shows_at(pane, BF_COLOR_ACCENT, 0, 0));
    rig->host->controls[BF_PARAM_PITCH] = 90;
    rig_until(rig, shows_at(pane, BF_COLOR_TEXT, 0, 0));
    rig_close(rig);
}
END_TEST

static const char* const odd_names[] = {
    "Зал 教会の残響 קול أصوات हॉल 🎻.wav",
    "\xff\xfe\xc3 \xed\xa0\x80 \xef\xbf\xbf \xf8\x88\x80\x80\x80 \xe2\x82",
    "two\nlines\t\x1b[31m %s%n \xe2\x80\xae\xe2\x80\xac.wav",
};

// The name shows in the header, the browser, the details and an error.
static void show_everywhere(Pane* pane, const char* name)
{
    Rig* rig = pane->rig;
    const BfBox open = bf_widgets[BF_WIDGET_OPEN].box;
    const BfBox header = bf_widgets[BF_WIDGET_NAME].box;
    const BfBox beside = {bf_box_right(header), header.y, bf_box_right(open) - bf_box_right(header),
                          header.height};
    rig_load(rig, "plain.wav");
    rig_until(rig, pane_count_color(pane, header, BF_COLOR_TEXT) > 0);
    const uint64_t before[] = {pane_hash(pane, header), pane_hash(pane, beside)};
    rig_load(rig, name);
    ck_assert(rig_plays(rig, name));
    rig_until(rig, pane_hash(pane, header) != before[0] &&
                       pane_count_color(pane, header, BF_COLOR_TEXT) > 0);
    ck_assert_uint_eq(pane_hash(pane, beside), before[1]);
    for (int popup = 0; popup < 2; popup++) {
        widget_click(pane, popup ? BF_WIDGET_DETAILS : BF_WIDGET_NAME);
        rig_until(rig, pane_has_popup(pane));
        rig_settle(rig);
        key_press(pane, XK_Escape);
        rig_until(rig, !pane_has_popup(pane));
    }
    write_text(name, "RIFF, but no more");
    rig_load(rig, name);
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 100);
}

START_TEST(any_name_is_drawn_in_its_place)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    char name[3900] = "";
    if ((size_t)_i < sizeof odd_names / sizeof *odd_names) {
        snprintf(name, sizeof name, "%s", odd_names[_i]);
    } else {
        for (size_t depth = 0; depth < 15; depth++) {
            if (depth > 0) {
                ck_assert_int_eq(mkdir(name, 0700), 0);
                name[256 * depth - 1] = '/';
            }
            memset(name + 256 * depth, 'W', 255);
        }
    }
    bf_response_free(write_filter("plain.wav", rig->host->variant, 10));
    bf_response_free(write_filter("odd.wav", rig->host->variant, 10));
    ck_assert_int_eq(rename("odd.wav", name), 0);
    show_everywhere(pane, name);
    rig_close(rig);
}
END_TEST

START_TEST(malformed_events_do_no_harm)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const BfProtocol* protocol = &rig->host->protocol;
    const LV2_URID types[] = {protocol->picture, protocol->levels, protocol->facts,
                              protocol->forge.Object};
    const LV2UI_Idle_Interface* idler = rig->descriptor->extension_data(LV2_UI__idleInterface);
    Random random = random_new(0);
    uint32_t words[64];
    for (uint32_t round = 0; round < 3000; round++) {
        for (size_t word = 0; word < sizeof words / sizeof *words; word++) {
            words[word] = random_below(&random, random_below(&random, 2) ? 40 : UINT32_MAX);
        }
        words[1] = types[round % 4];
        rig->descriptor->port_event(pane->handle, BF_INDEX_NOTIFY,
                                    random_below(&random, sizeof words), protocol->event_transfer,
                                    words);
        rig->descriptor->port_event(pane->handle, random_below(&random, 40), sizeof(float), 0,
                                    words + 2);
        if (round % 300 == 0) {
            ck_assert_int_eq(idler->idle(pane->handle), 0);
        }
    }
    rig_settle(rig);
    widget_click(pane, BF_WIDGET_MATCH);
    rig_until(rig, pane_count_color(pane, bf_widgets[BF_WIDGET_MATCH].box, BF_COLOR_ACCENT) > 20);
    rig_close(rig);
}
END_TEST

void add_view_tests(TCase* tests)
{
    tcase_add_loop_test(tests, the_curve_on_screen_is_the_measured_response, 0,
                        sizeof mixes / sizeof *mixes);
    tcase_add_test(tests, a_high_cut_shows_as_off_where_it_is_off);
    tcase_add_test(tests, the_latency_shows_without_its_port);
    tcase_add_test(tests, an_error_marks_the_control_that_caused_it);
    tcase_add_loop_test(tests, a_matrix_shows_each_path_and_each_channel, 0, 2);
    tcase_add_test(tests, the_head_turns_to_the_pointer_and_follows_its_ports);
    tcase_add_test(tests, meters_rise_and_fall);
    tcase_add_loop_test(tests, any_name_is_drawn_in_its_place, 0,
                        sizeof odd_names / sizeof *odd_names + 1);
    tcase_add_test(tests, malformed_events_do_no_harm);
}
