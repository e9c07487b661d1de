// Controls under the hand and under automation.
#include "dsp/convolver/controls.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "tests/lv2/parts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SECOND ((size_t)HOST_RATE)

static const BfVariant* const mono = &bf_variants[0];
static const BfVariant* const stereo = &bf_variants[2];

// The control goes straight from one value to another between two frames.
typedef struct {
    BfParameter parameter;
    float from;
    float to;
} Ramp;

static Signal play_ramp(Host* host, const Signal* input, uint32_t block, Ramp ramp, size_t begin,
                        size_t end)
{
    Signal output = signal_silent(host->variant->outputs, input->frames);
    for (size_t n = 0; n + block <= input->frames; n += block) {
        const float share = n <= begin ? 0 : (float)(n - begin) / (float)(end - begin);
        host->controls[ramp.parameter] =
            n >= end ? ramp.to : ramp.from + share * (ramp.to - ramp.from);
        host_call(host, input, &output, n, block);
    }
    return output;
}

static Host* open_with(const char* uri, HostKind kind, BfParameter parameter, float value)
{
    Host* host = host_open(uri, kind);
    host->controls[parameter] = value;
    choose_file(host, "a.wav");
    return host;
}

static double level_db(const Signal* signal, size_t first, size_t frames)
{
    double energy = 0;
    for (size_t n = first; n < first + frames; ++n) {
        energy += (double)signal->data[0][n] * signal->data[0][n];
    }
    return 10 * log10(energy);
}

static const Ramp drags[] = {
    {BF_PARAM_LOWCUT, 100, 130},
    {BF_PARAM_PREDELAY, 20, 30},
    {BF_PARAM_START, 10, 20},
    {BF_PARAM_LENGTH, 4900, 4800},
};

START_TEST(a_tail_plays_on_while_a_control_is_dragged)
{
    const Ramp drag = drags[_i / 2];
    bf_response_free(write_filter("a.wav", mono, 5 * HOST_RATE));
    Signal click = signal_silent(1, 4 * SECOND);
    click.data[0][HOST_BLOCK] = 1;
    Signal tails[2];
    for (int rests = 0; rests < 2; ++rests) {
        const Ramp ramp = {drag.parameter, rests ? drag.to : drag.from, drag.to};
        Host* host = open_with(BF_URI_MONO, (HostKind)(_i % 2), ramp.parameter, ramp.from);
        tails[rests] = play_ramp(host, &click, HOST_BLOCK, ramp, SECOND, 2 * SECOND);
        host_close(host);
    }
    double worst = 0;
    for (size_t n = SECOND / 2; n < click.frames; n += SECOND / 10) {
        const double difference =
            level_db(&tails[0], n, SECOND / 10) - level_db(&tails[1], n, SECOND / 10);
        worst = fabs(difference) <= worst ? worst : fabs(difference);
    }
    printf("dragging %s: the tail is within %.2f dB\n", bf_parameters[drag.parameter].symbol,
           worst);
    fflush(stdout);
    ck_assert_double_lt(worst, 1);
    signal_free(&tails[0]);
    signal_free(&tails[1]);
    signal_free(&click);
}
END_TEST

START_TEST(raising_the_length_brings_back_the_tail)
{
    BfResponse* response = write_filter("a.wav", mono, 2 * HOST_RATE);
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_LENGTH, 100);
    Signal click = signal_silent(1, 2 * SECOND);
    click.data[0][0] = 1;
    Signal output = play_ramp(host, &click, HOST_BLOCK, (Ramp){BF_PARAM_LENGTH, 100, 0}, SECOND / 2,
                              SECOND / 2);
    ck_assert_double_lt(level_db(&output, SECOND / 5, SECOND / 5), -120);
    for (size_t n = 3 * SECOND / 2; n < output.frames; ++n) {
        output.data[0][n] -= response->firs[0].taps[n];
        click.data[0][n] = response->firs[0].taps[n];
    }
    ck_assert_double_lt(level_db(&output, 3 * SECOND / 2, SECOND / 2) -
                            level_db(&click, 3 * SECOND / 2, SECOND / 2),
                        EXACT_DB);
    signal_free(&output);
    signal_free(&click);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// Linear cuts are in the taps and the others are not, so the two engines must not share them.
START_TEST(a_tail_keeps_its_cuts_when_the_phase_changes)
{
    bf_response_free(write_filter("a.wav", mono, HOST_RATE));
    Signal click = signal_silent(1, SECOND);
    click.data[0][0] = 1;
    Signal tails[2];
    for (int changes = 0; changes < 2; ++changes) {
        const Ramp ramp = {BF_PARAM_PHASE, (float)_i, (float)(_i ^ changes)};
        Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, ramp.parameter, ramp.from);
        host->controls[BF_PARAM_HIGHCUT] = 1000;
        tails[changes] = play_ramp(host, &click, HOST_BLOCK, ramp, SECOND / 4, SECOND / 4);
        host_close(host);
    }
    for (size_t n = 0; n < SECOND; ++n) {
        tails[1].data[0][n] -= tails[0].data[0][n];
    }
    ck_assert_double_lt(level_db(&tails[1], SECOND / 4, SECOND / 2) -
                            level_db(&tails[0], SECOND / 4, SECOND / 2),
                        EXACT_DB);
    signal_free(&tails[0]);
    signal_free(&tails[1]);
    signal_free(&click);
}
END_TEST

// What makes up for the cut must not reach the loud taps that are on their way out.
START_TEST(normalizing_a_loud_filter_under_a_cut_makes_no_burst)
{
    BfResponse* response = write_filter("a.wav", mono, HOST_RATE);
    bf_scale_firs(response, 10 / sqrt(bf_response_energy(response)));
    write_sound("a.wav",
                &(Signal){.channels = 1, .frames = SECOND, .data = {response->firs[0].taps}});
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_HIGHCUT, 500);
    Signal click = signal_silent(1, SECOND);
    click.data[0][0] = 1;
    Signal still = host_render(host, &click, HOST_BLOCK, false);
    host_reactivate(host);
    Signal output = play_ramp(host, &click, HOST_BLOCK, (Ramp){BF_PARAM_NORMALIZE, 0, 1},
                              SECOND / 4, SECOND / 4);
    for (size_t n = SECOND / 4; n < 3 * SECOND / 4; n += SECOND / 20) {
        ck_assert_double_lt(level_db(&output, n, SECOND / 20) - level_db(&still, n, SECOND / 20),
                            1);
    }
    signal_free(&output);
    signal_free(&still);
    signal_free(&click);
    host_close(host);
    bf_response_free(response);
}
END_TEST

#define SINE_STEP (2 * M_PI * 440 / HOST_RATE)

// The largest sample that the two before it do not foretell of a steady sine, against the peak. A
// step gives its own size, and a fade over 20 ms from the sine to its opposite gives 0.002.
static double click_in(const Signal* signal, size_t first)
{
    double peak = 0;
    double click = 0;
    for (uint32_t c = 0; c < signal->channels; ++c) {
        const float* y = signal->data[c];
        for (size_t n = first; n < signal->frames; ++n) {
            const double surprise = fabs(y[n] - 2 * cos(SINE_STEP) * y[n - 1] + y[n - 2]);
            click = surprise <= click ? click : surprise;
            peak = fmax(peak, fabsf(y[n]));
        }
    }
    return click / peak;
}

#define NO_CLICK 0.01

static Signal sine(uint32_t channels, size_t frames)
{
    Signal signal = signal_silent(channels, frames);
    for (uint32_t c = 0; c < channels; ++c) {
        for (size_t n = 0; n < frames; ++n) {
            // It fades in, or the filter would ring with its start.
            signal.data[c][n] = (float)(sin(SINE_STEP * (double)n + c) *
                                        pow(sin(fmin((double)n / 1000, M_PI_2)), 2));
        }
    }
    return signal;
}

static const Ramp moves[] = {
    {BF_PARAM_PREDELAY, 0, 40},     {BF_PARAM_START, 0, 20},
    {BF_PARAM_LENGTH, 90, 30},      {BF_PARAM_LOWCUT, 10, 300},
    {BF_PARAM_HIGHCUT, 24000, 800}, {BF_PARAM_NORMALIZE, 0, 1},
    {BF_PARAM_MATCH, 0, 1},         {BF_PARAM_SLOPE, 120, 6},
    {BF_PARAM_LOW_SHELF, 0, 12},    {BF_PARAM_LOW_SHELF_HZ, 100, 1000},
    {BF_PARAM_HIGH_SHELF, 0, -12},  {BF_PARAM_HIGH_SHELF_HZ, 4000, 500},
    {BF_PARAM_WIDTH, 100, 0},       {BF_PARAM_DECAY, 100, 160},
    {BF_PARAM_HIGH_DECAY, 100, 30}, {BF_PARAM_STRETCH, 100, 130},
    {BF_PARAM_FADE_IN, 0, 50},      {BF_PARAM_REVERSE, 0, 1},
    {BF_PARAM_TRIM_ONSET, 0, 1},    {BF_PARAM_MINIMUM_PHASE, 0, 1},
    {BF_PARAM_SUM_INPUTS, 0, 1},    {BF_PARAM_BLEND, 0, 100},
    {BF_PARAM_PAN, 0, -100},        {BF_PARAM_SECOND_PAN, 0, 100},
    {BF_PARAM_SECOND_INVERT, 0, 1}, {BF_PARAM_SECOND_DELAY, -2, 3},
    {BF_PARAM_ALIGN, 0, 1},
};

// First as a ramp, and then in jumps, which go out of range and through NaN.
START_TEST(a_control_moves_under_a_sine_without_a_click)
{
    const Ramp move = moves[_i];
    const char* symbol = bf_parameters[move.parameter].symbol;
    write_room("a.wav", stereo, HOST_RATE / 10);
    write_room("b.wav", stereo, HOST_RATE / 12);
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    // So that the slope and the shelves' frequencies have something to move.
    host->controls[BF_PARAM_LOWCUT] = move.parameter == BF_PARAM_SLOPE ? 300 : 10;
    host->controls[BF_PARAM_LOW_SHELF] = move.parameter == BF_PARAM_LOW_SHELF_HZ ? 9 : 0;
    host->controls[BF_PARAM_HIGH_SHELF] = move.parameter == BF_PARAM_HIGH_SHELF_HZ ? 9 : 0;
    host->controls[move.parameter] = move.from;
    host_send_text(host, BF_TEXT_SECOND, path_of("b.wav").text);
    choose_file(host, "a.wav");

    const size_t leg = 40 * (size_t)HOST_BLOCK;
    const float jumps[] = {move.to, move.from, NAN, move.to, NAN, -1e30F, move.from, move.from};
    const size_t count = sizeof jumps / sizeof *jumps;
    Signal input = sine(2, (3 + count) * leg);
    const size_t frames = input.frames;
    input.frames = 3 * leg;
    Signal ramped = play_ramp(host, &input, HOST_BLOCK, move, leg, 3 * leg);
    input.frames = frames;
    Signal output = signal_silent(2, frames);
    for (uint32_t c = 0; c < 2; ++c) {
        memcpy(output.data[c], ramped.data[c], ramped.frames * sizeof(float));
    }
    for (size_t n = 3 * leg; n < frames; n += HOST_BLOCK) {
        host->controls[move.parameter] = jumps[n / leg - 3];
        host_call(host, &input, &output, n, HOST_BLOCK);
    }
    ck_assert_msg(click_in(&output, leg) < NO_CLICK, "%s clicks: %g", symbol,
                  click_in(&output, leg));
    ck_assert_str_eq(host->heard.texts[BF_TEXT_ERROR], "");
    signal_free(&output);
    signal_free(&ramped);
    signal_free(&input);
    host_close(host);
}
END_TEST

START_TEST(a_nan_leaves_a_control_as_it_was)
{
    bf_response_free(write_filter("a.wav", mono, 3000));
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_LENGTH, 20);
    host->controls[BF_PARAM_LENGTH] = host->controls[BF_PARAM_ENABLED] = NAN;
    BfLoaded* loaded = load_for(host, "a.wav", (Loading){.shaping.length_ms = 20});
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

static const uint32_t blocks[] = {16, 1024};

// An editor gets a picture of each new set of taps.
START_TEST(updates_are_bounded_and_a_live_control_needs_none)
{
    bf_response_free(write_filter("a.wav", mono, 4800));
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_LENGTH, 90);
    Signal input = sine(1, 2 * SECOND);
    const Ramp ramps[] = {
        {BF_PARAM_LENGTH, 90, 30}, {BF_PARAM_LOWCUT, 10, 300}, {BF_PARAM_PREDELAY, 0, 50}};
    for (size_t r = 0; r < sizeof ramps / sizeof *ramps; ++r) {
        host_watch(host);
        host_settle(host);
        const unsigned before = host->heard.pictures;
        Signal output = play_ramp(host, &input, blocks[_i], ramps[r], 0, input.frames);
        const unsigned updates = host->heard.pictures - before;
        ck_assert_uint_le(updates, r == 0 ? 2 * BF_UPDATES_A_SECOND : 0);
        ck_assert_uint_ge(updates, r == 0 ? 2 * BF_UPDATES_A_SECOND - 2 : 0);
        signal_free(&output);
    }
    signal_free(&input);
    host_close(host);
}
END_TEST

// Stretch outgrows the first engine, which the next export must not remember.
static const Ramp automations[] = {{BF_PARAM_LENGTH, 900, 200}, {BF_PARAM_STRETCH, 100, 110}};

// In two instances, and twice in each: a host may export without opening the project again.
START_TEST(an_export_with_automation_is_the_same_every_time)
{
    bf_response_free(write_filter("a.wav", mono, HOST_RATE));
    Random random = random_new(0);
    Signal input = signal_noise(&random, 1, 3 * SECOND / 2);
    const Ramp ramp = automations[_i / COUNT(blocks)];
    Signal first = {0};
    for (int instance = 0; instance < 2; ++instance) {
        Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, ramp.parameter, ramp.from);
        for (int pass = 0; pass < 2; ++pass) {
            Signal output = play_ramp(host, &input, blocks[_i % COUNT(blocks)], ramp, 0, SECOND);
            if (first.frames) {
                ck_assert_msg(memcmp((void*)first.data[0], output.data[0],
                                     output.frames * sizeof(float)) == 0,
                              "instance %d differs in pass %d", instance, pass);
                signal_free(&output);
            } else {
                first = output;
            }
            host_reactivate(host);
        }
        host_close(host);
    }
    signal_free(&first);
    signal_free(&input);
}
END_TEST

static const struct {
    BfParameter parameter; // that makes the latency depend on the ramp
    float value;
    Ramp ramp;
    BfShaping shaping; // at the ramp's end
} latency_changes[] = {
    {BF_PARAM_PHASE,
     1,
     {BF_PARAM_HIGHCUT, 4000, 2000},
     {.highcut_hz = 2000, .phase = BF_PHASE_LINEAR}},
    {BF_PARAM_FILTER_LATENCY,
     960,
     {BF_PARAM_START, 0, 10},
     {.trim_start_ms = 10, .filter_latency = 960}},
};

START_TEST(what_changes_the_latency_waits_until_its_control_rests)
{
    const Ramp ramp = latency_changes[_i].ramp;
    bf_response_free(write_filter("a.wav", mono, 3000));
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host->controls[latency_changes[_i].parameter] = latency_changes[_i].value;
    host->controls[ramp.parameter] = ramp.from;
    choose_file(host, "a.wav");
    Signal input = sine(1, 200 * (size_t)HOST_BLOCK);
    Signal still = host_render(host, &input, HOST_BLOCK, false);
    host_reactivate(host);
    Signal swept = play_ramp(host, &input, HOST_BLOCK, ramp, 0, input.frames - HOST_BLOCK);
    ck_assert_mem_eq(still.data[0], swept.data[0], input.frames * sizeof(float));
    assert_status(host, BF_FILTER_LOADING);

    host_idle(host, HOST_RATE * BF_REST_MS / 1000 + 2 * HOST_BLOCK);
    BfLoaded* loaded = load_for(host, "a.wav", (Loading){.shaping = latency_changes[_i].shaping});
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], (float)loaded->response->latency);
    host_reactivate(host);
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    signal_free(&swept);
    signal_free(&still);
    signal_free(&input);
    host_close(host);
}
END_TEST

START_TEST(a_change_of_latency_does_not_wait_for_other_controls)
{
    bf_response_free(write_filter("a.wav", mono, 4800));
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_FILTER_LATENCY, 0);
    host_idle(host, HOST_BLOCK);
    host->controls[BF_PARAM_FILTER_LATENCY] = 100;
    Signal input = sine(1, SECOND);
    Signal output = play_ramp(host, &input, HOST_BLOCK, (Ramp){BF_PARAM_LENGTH, 90, 30}, 0, SECOND);
    ck_assert_float_eq(host->controls[BF_PARAM_LATENCY], 100);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
}
END_TEST

START_TEST(a_control_that_fails_is_named_and_logged_once)
{
    bf_response_free(write_filter("a.wav", mono, 480));
    Host* host = open_with(BF_URI_MONO, HOST_EXPORTING, BF_PARAM_START, 0);
    Signal input = sine(1, SECOND);
    Signal output = play_ramp(host, &input, HOST_BLOCK, (Ramp){BF_PARAM_START, 20, 90}, 0, SECOND);
    ck_assert_str_eq(host->heard.texts[BF_TEXT_CULPRIT], "start");
    ck_assert_ptr_eq(strchr(host->log, '\n'), strrchr(host->log, '\n'));
    host->controls[BF_PARAM_LOWCUT] = 100; // which mends nothing
    host_settle(host);
    assert_status(host, BF_FILTER_KEPT);
    host->controls[BF_PARAM_START] = 0;
    host_settle(host);
    assert_status(host, BF_FILTER_READY);
    ck_assert_str_eq(host->heard.texts[BF_TEXT_CULPRIT], "");
    signal_free(&output);
    signal_free(&input);
    host_close(host);
}
END_TEST

START_TEST(an_overflow_is_sent_as_silence_and_is_told)
{
    BfResponse* response = write_filter("a.wav", mono, 20000);
    Host* host = open_with(BF_URI_MONO, HOST_LIVE, BF_PARAM_LOWCUT, _i ? 100 : 10);
    Random random = random_new(0);
    Signal input = signal_noise(&random, 1, SECOND);
    for (size_t n = 1000; n < 1500; ++n) {
        input.data[0][n] = 3e38F;
    }
    Signal output = host_render(host, &input, HOST_BLOCK, false);
    for (size_t n = 0; n < output.frames; ++n) {
        if (!isfinite(output.data[0][n])) {
            ck_abort_msg("frame %zu is %g", n, output.data[0][n]);
        }
    }
    host_run_until(host, host->controls[BF_PARAM_STATUS] == BF_FILTER_WARNING);
    assert_mentions(host->heard.texts[BF_TEXT_NOTES], "too large");
    assert_mentions(host->log, "too large");
    host->controls[BF_PARAM_LOWCUT] = 10;
    host_reactivate(host);
    assert_plays(host, response);
    signal_free(&output);
    signal_free(&input);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_moving_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_tail_plays_on_while_a_control_is_dragged, 0, 2 * COUNT(drags));
    tcase_add_test(tests, raising_the_length_brings_back_the_tail);
    tcase_add_loop_test(tests, a_tail_keeps_its_cuts_when_the_phase_changes, 0, 2);
    tcase_add_test(tests, normalizing_a_loud_filter_under_a_cut_makes_no_burst);
    tcase_add_loop_test(tests, a_control_moves_under_a_sine_without_a_click, 0, COUNT(moves));
    tcase_add_test(tests, a_nan_leaves_a_control_as_it_was);
    tcase_add_loop_test(tests, updates_are_bounded_and_a_live_control_needs_none, 0, COUNT(blocks));
    tcase_add_loop_test(tests, an_export_with_automation_is_the_same_every_time, 0,
                        COUNT(blocks) * COUNT(automations));
    tcase_add_loop_test(tests, what_changes_the_latency_waits_until_its_control_rests, 0,
                        COUNT(latency_changes));
    tcase_add_test(tests, a_change_of_latency_does_not_wait_for_other_controls);
    tcase_add_test(tests, a_control_that_fails_is_named_and_logged_once);
    tcase_add_loop_test(tests, an_overflow_is_sent_as_silence_and_is_told, 0, 2);
}
