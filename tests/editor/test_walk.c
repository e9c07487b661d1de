// A random walk through all that a musician does, in every plugin, while pink noise plays. The
// editor takes part without its window. The noise repeats, so a resting level is exact.
#include "dsp/shape/parameters.h"
#include "plugin/editor/link.h"
#include "plugin/editor/receive.h"
#include "tests/lv2/fixtures.h"

#include <lv2/atom/util.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 60
#define FILES 6
#define CALL 240U
#define SETTLING_PERIODS 26U // the longest filter here, and the slowest fade to it
#define DRAG_STEPS 4

#define HOLE_FRAMES (PINK_PERIOD / 4)
#define HOLE_DB 12.0
#define NOISE_DB 0.5 // by which one noise's loudness differs from another's

typedef struct {
    Random random;
    Host* host;
    BfEditor editor;
    Signal pink;
    Signal output;
    char story[4096];
    // Since the step began.
    double loudest;  // of any period
    double faintest; // of any HOLE_FRAMES
    double highest_rest;
    double lowest_rest;
    double rest;                       // the last
    double powers[PINK_PERIOD / CALL]; // of the last calls
    uint32_t calls;
} Walk;

#define TELL(walk, ...)                                                                            \
    snprintf((walk)->story + strlen((walk)->story), sizeof(walk)->story - strlen((walk)->story),   \
             __VA_ARGS__)

// All but the engine's, the reading's and those that change the latency, which moves the sound in
// time. The cuts leave enough of the noise for a level.
static const struct {
    BfParameter parameter;
    float low;
    float high;
} moves[] = {
    {BF_PARAM_ENABLED, -1, 4},
    {BF_PARAM_WET, -12, 6},
    {BF_PARAM_DRY, -30, 0},
    {BF_PARAM_PREDELAY, 0, 300},
    {BF_PARAM_START, 0, 150},
    {BF_PARAM_START, 0, 4},
    {BF_PARAM_LENGTH, 0, 300},
    {BF_PARAM_LENGTH, 0, 8},
    {BF_PARAM_LOWCUT, 10, 600},
    {BF_PARAM_HIGHCUT, 1500, 9000},
    {BF_PARAM_NORMALIZE, -1, 1},
    {BF_PARAM_MATCH, -1, 1},
    {BF_PARAM_SLOPE, 0, 120},
    {BF_PARAM_LOW_SHELF, -12, 12},
    {BF_PARAM_LOW_SHELF_HZ, 20, 2000},
    {BF_PARAM_HIGH_SHELF, -12, 12},
    {BF_PARAM_HIGH_SHELF_HZ, 500, 20000},
    {BF_PARAM_WIDTH, 0, 200},
    {BF_PARAM_DECAY, 10, 200},
    {BF_PARAM_HIGH_DECAY, 10, 200},
    {BF_PARAM_STRETCH, 50, 200},
    {BF_PARAM_FADE_IN, 0, 200},
    {BF_PARAM_REVERSE, -1, 1},
    {BF_PARAM_TRIM_ONSET, -1, 1},
    {BF_PARAM_MINIMUM_PHASE, -2, 1},
    {BF_PARAM_SUM_INPUTS, -1, 1},
    {BF_PARAM_BLEND, 0, 100},
    {BF_PARAM_PAN, -100, 100},
    {BF_PARAM_SECOND_PAN, -100, 100},
    {BF_PARAM_SECOND_INVERT, -1, 1},
    {BF_PARAM_SECOND_DELAY, -20, 20},
    {BF_PARAM_ALIGN, -1, 1},
    {BF_PARAM_MIX, 0, 100},
};

static float between(Walk* walk, float low, float high)
{
    return low + (high - low) * (random_sample(&walk->random) + 1) / 2;
}

static const char* file_name(uint32_t number)
{
    static char name[16];
    snprintf(name, sizeof name, "%u.conf", number);
    return name;
}

// A cabinet or a room with a slow start, from far too quiet to far too loud. It uses two inputs at
// most, whatever the plugin has.
static void write_file(Walk* walk, uint32_t number)
{
    const bool is_room = number % 2;
    const uint32_t length = is_room ? 8000 + random_below(&walk->random, 6000) : 900;
    const uint32_t onset = is_room ? random_below(&walk->random, 3000) : 0;
    const double gain = pow(10, between(walk, -30, 100) / 20) / sqrt(length);
    Signal taps = signal_noise(&walk->random, 2, length);
    for (uint32_t t = 0; t < 2 * length; ++t) {
        float* tap = &taps.data[t / length][t % length];
        const double envelope = t % length < onset ? 0 : pow(10, -3.0 * (t % length) / length);
        *tap = (float)(*tap * gain * envelope + (t % length ? 0.2 * number * tap[-1] * 0.9 : 0));
    }
    char text[256];
    snprintf(text, sizeof text, "%u.wav", number);
    write_sound(text, &taps);
    snprintf(text, sizeof text,
             "/impulse/read 1 1 1 0 0 0 1 %u.wav\n/impulse/read 2 2 1 0 0 0 2 %u.wav\n", number,
             number);
    write_text(file_name(number), text);
    signal_free(&taps);
}

static void write_port(LV2UI_Controller controller, uint32_t index, uint32_t size, uint32_t format,
                       const void* buffer)
{
    Host* host = ((Walk*)controller)->host;
    if (format) {
        host_send(host, buffer);
    } else {
        memcpy(&host->controls[bf_variant_port(host->variant, index).which], buffer, size);
    }
}

static double mean_of_last(const Walk* walk, uint32_t frames)
{
    double sum = 0;
    for (uint32_t back = 1; back <= frames / CALL; ++back) {
        sum += walk->powers[(walk->calls - back) % (PINK_PERIOD / CALL)];
    }
    return 10 * log10(sum * CALL / frames);
}

static void run_call(Walk* walk)
{
    Host* host = walk->host;
    const size_t first = (size_t)walk->calls * CALL % PINK_PERIOD;
    host_call(host, &walk->pink, &walk->output, first, CALL);
    walk->powers[walk->calls++ % (PINK_PERIOD / CALL)] =
        pow(10, power_db(&walk->output, first, CALL) / 10);
    walk->loudest = fmax(walk->loudest, mean_of_last(walk, PINK_PERIOD));
    walk->faintest = fmin(walk->faintest, mean_of_last(walk, HOLE_FRAMES));
    LV2_ATOM_SEQUENCE_FOREACH(host->notify, event)
    {
        bf_editor_receive(&walk->editor, BF_INDEX_NOTIFY, lv2_atom_total_size(&event->body),
                          host->protocol.event_transfer, &event->body);
    }
}

static void come_to_rest(Walk* walk)
{
    for (uint32_t call = 0; call < SETTLING_PERIODS * PINK_PERIOD / CALL; ++call) {
        run_call(walk);
        if (call == 2 * PINK_PERIOD / CALL && walk->editor.history.late_time) {
            bf_link_tick(&walk->editor, UINT64_MAX / 2);
        }
    }
    const BfVariant* variant = walk->host->variant;
    for (uint32_t index = 0; index < variant->port_count; ++index) {
        if (variant->ports[index].kind == BF_PORT_PARAMETER) {
            bf_editor_receive(&walk->editor, index, sizeof(float), 0,
                              &walk->host->controls[variant->ports[index].which]);
        }
    }
    walk->rest = mean_of_last(walk, PINK_PERIOD);
    walk->highest_rest = fmax(walk->highest_rest, walk->rest);
    walk->lowest_rest = fmin(walk->lowest_rest, walk->rest);
}

static void begin_step(Walk* walk)
{
    walk->loudest = walk->faintest = walk->highest_rest = walk->lowest_rest = walk->rest;
    bf_history_seal(&walk->editor);
}

static bool is_smooth(const Walk* walk)
{
    return walk->loudest <= walk->highest_rest + 3 + NOISE_DB &&
           walk->faintest >= walk->lowest_rest - HOLE_DB;
}

static void assert_smooth(const Walk* walk)
{
    ck_assert_msg(is_smooth(walk), "rests %.1f to %.1f dB, heard %.1f to %.1f:%s",
                  walk->lowest_rest, walk->highest_rest, walk->faintest, walk->loudest,
                  walk->story);
}

// A jump, or a drag. The values that a drag passed are then tried one by one.
static void move(Walk* walk)
{
    const uint32_t which = random_below(&walk->random, sizeof moves / sizeof *moves);
    const BfParameter parameter = moves[which].parameter;
    const int count =
        random_below(&walk->random, 2) || bf_parameters[parameter].scale == BF_SCALE_TOGGLE
            ? 1
            : DRAG_STEPS;
    float values[DRAG_STEPS];
    TELL(walk, " %s", bf_parameters[parameter].symbol);
    for (int v = 0; v < count; ++v) {
        values[v] = between(walk, moves[which].low, moves[which].high);
        TELL(walk, "=%.3g", values[v]);
        bf_link_change(&walk->editor, parameter, values[v]);
        for (uint32_t calls = 1 + random_below(&walk->random, 30); calls-- > 0;) {
            run_call(walk);
        }
    }
    come_to_rest(walk);
    const Walk heard = *walk;
    for (int v = 0; v < count && count > 1 && (v > 0 || !is_smooth(walk)); ++v) {
        bf_link_change(&walk->editor, parameter, values[v]);
        come_to_rest(walk);
    }
    walk->loudest = heard.loudest;
    walk->faintest = heard.faintest;
}

static void reset_controls(Host* host)
{
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (parameter != BF_PARAM_FREEWHEEL) {
            host->controls[parameter] = bf_parameters[parameter].initial;
        }
    }
}

static void load_hosts_preset(Walk* walk)
{
    char uri[128];
    snprintf(uri, sizeof uri, "%s#%s", walk->host->variant->uri,
             random_below(&walk->random, 2) ? "booth" : "telephone");
    if (walk->host->variant->inputs <= 2) {
        TELL(walk, " %s", strchr(uri, '#'));
        LilvNode* preset = lilv_new_uri(walk->host->world, uri);
        host_load_preset(walk->host, preset, true);
        lilv_node_free(preset);
    }
}

// Anything that may change the files, or many controls at once.
static void leap(Walk* walk)
{
    BfEditor* editor = &walk->editor;
    const uint32_t kind = random_below(&walk->random, 11);
    const Path path = path_of(file_name(random_below(&walk->random, FILES)));
    const BfWidgetId button = kind == 7 ? BF_WIDGET_REDO : BF_WIDGET_UNDO;
    TELL(walk, " leap%u:%s", kind, strrchr(path.text, '/') + 1);
    if (kind <= 1) {
        bf_choose_file(editor, kind ? BF_SLOT_SECOND : BF_SLOT_FIRST, path.text);
    } else if (kind == 2) {
        host_send_text(walk->host, BF_TEXT_IR, path.text);
    } else if (kind == 3) {
        bf_choose_file(editor, BF_SLOT_SECOND, "");
    } else if (kind == 4) {
        load_hosts_preset(walk);
    } else if (kind <= 7 && bf_is_usable(editor, button)) {
        (kind == 7 ? bf_history_redo : bf_history_undo)(editor);
    } else if (kind == 8) {
        bf_history_switch(editor, !editor->history.side);
    } else if (kind == 9 && bf_is_usable(editor, BF_WIDGET_IR_GAIN)) {
        bf_link_change(editor, BF_PARAM_IR_GAIN,
                       editor->values[BF_PARAM_IR_GAIN] + between(walk, -12, 0));
    } else {
        reset_controls(walk->host);
    }
    come_to_rest(walk);
}

static Host* open_saved(Walk* walk, const char* folder)
{
    Host* host = host_open(walk->host->variant->uri, HOST_EXPORTING);
    host_restore(host, folder, false);
    return host;
}

// The controls that act at once meet the filter of before, which is a resting state too.
static void try_passing_state(Walk* walk, const char* before)
{
    Walk* passing = malloc(sizeof *passing);
    *passing = *walk;
    passing->host = open_saved(walk, before);
    passing->editor.history.late_time = 0;
    run_call(passing);
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const BinfoldParam param = bf_parameters[parameter].param;
        if (param && bf_param_rows[param].effect <= BF_EFFECT_LIVE) {
            passing->host->controls[parameter] = walk->host->controls[parameter];
        }
    }
    come_to_rest(passing);
    walk->highest_rest = passing->highest_rest;
    walk->lowest_rest = passing->lowest_rest;
    host_close(passing->host);
    free(passing);
}

static void assert_restored_sounds_the_same(Walk* walk, const char* folder)
{
    Host* hosts[] = {walk->host, open_saved(walk, folder)};
    Signal sounds[2];
    host_reactivate(walk->host);
    for (int h = 0; h < 2; ++h) {
        for (int period = 0; period < 8; ++period) {
            if (period) {
                signal_free(&sounds[h]);
            }
            sounds[h] = host_render(hosts[h], &walk->pink, CALL, false);
        }
    }
    const double level = power_db(&sounds[0], 0, PINK_PERIOD);
    for (uint32_t n = 0; n < sounds[0].channels * PINK_PERIOD; ++n) {
        sounds[0].data[n / PINK_PERIOD][n % PINK_PERIOD] -=
            sounds[1].data[n / PINK_PERIOD][n % PINK_PERIOD];
    }
    const double error = power_db(&sounds[0], 0, PINK_PERIOD);
    ck_assert_msg(error < fmax(level + LIVE_DB, -200), "restored %.0f dB off:%s", error - level,
                  walk->story);
    signal_free(&sounds[0]);
    signal_free(&sounds[1]);
    host_close(hosts[1]);
    come_to_rest(walk);
}

static bool is_at_defaults(const Walk* walk)
{
    bool is_default = true;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        is_default &= parameter == BF_PARAM_FREEWHEEL || parameter == BF_PARAM_BUILT_IN ||
                      walk->editor.values[parameter] == bf_parameters[parameter].initial;
    }
    return is_default;
}

START_TEST(no_step_is_loud_or_leaves_a_hole_and_a_save_is_what_is_heard)
{
    static Walk walk;
    walk.random = random_new((uint64_t)_i);
    walk.host = host_open(bf_variants[_i].uri, HOST_EXPORTING);
    walk.editor.variant = walk.host->variant;
    walk.editor.link = (BfLink){write_port, &walk, .protocol = walk.host->protocol};
    walk.pink = weighted_pink(walk.host->variant->inputs);
    walk.output = signal_silent(walk.host->variant->outputs, PINK_PERIOD);
    bf_editor_expect(&walk.editor);
    for (uint32_t number = 0; number < FILES; ++number) {
        write_file(&walk, number);
    }
    bf_choose_file(&walk.editor, BF_SLOT_FIRST, path_of(file_name(1)).text);
    come_to_rest(&walk);
    for (int step = 0; step < STEPS; ++step) {
        char folder[16];
        snprintf(folder, sizeof folder, "save%d", step);
        const bool leaps = random_below(&walk.random, 5) < 2;
        if (leaps || step % 10 == 9) {
            host_save(walk.host, path_of(folder).text);
        }
        if (step % 10 == 9) {
            assert_restored_sounds_the_same(&walk, folder);
        }
        begin_step(&walk);
        (leaps ? leap : move)(&walk);
        if (leaps && !is_smooth(&walk)) {
            try_passing_state(&walk, folder);
        }
        assert_smooth(&walk);
        const double gain = walk.rest - power_db(&walk.pink, 0, PINK_PERIOD);
        ck_assert_msg(!is_at_defaults(&walk) || gain <= 6 + NOISE_DB, "%+.1f dB:%s", gain,
                      walk.story);
    }
    bf_history_free(&walk.editor);
    signal_free(&walk.pink);
    signal_free(&walk.output);
    host_close(walk.host);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_loop_test(tests, no_step_is_loud_or_leaves_a_hole_and_a_save_is_what_is_heard, 0,
                        BF_VARIANT_COUNT);
}
