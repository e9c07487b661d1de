// Files that are easily misread, and the controls that their messages point to.
#include "tests/lv2/parts.h"

#include <stdio.h>
#include <string.h>

#define FOLDER BF_SOURCE_DIR "/tests/load/samples/"

static Host* open_file(const char* name, BfParameter parameter, float value)
{
    char path[BF_TEXT_SIZE];
    snprintf(path, sizeof path, FOLDER "%s", name);
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host->controls[parameter] = value;
    host_send_text(host, BF_TEXT_IR, path);
    host_settle(host);
    return host;
}

// The file, a word of the message, and the culprit.
static const char* const refused[][3] = {
    {"01-db-scale.txt", "in dB", "ir"},
    {"02-row.mat", "MATLAB", "ir"},
    {"02-taps-and-fs.mat", "MATLAB", "ir"},
    {"03-response.frd", "\"EQ curve\"", "raw_format"},
    {"03-target-curve.txt", "\"EQ curve\"", "raw_format"},
    {"05-two-rows.txt", "Layout \"Rows\"", "layout"},
    {"07-s24-in-4-bytes.raw", "Raw format", "raw_format"},
    {"11-hdf5-magic.sofa", "SOFA", "ir"},
    {"11-set.zip", "ZIP", "ir"},
    {"11-taps.npy", "NumPy", "ir"},
    {"12-brutefir_config", "BruteFIR", "ir"},
    {"12-decoder.config", "ambix", "ir"},
};

START_TEST(what_is_no_filter_is_silent_and_named)
{
    Host* host = open_file(refused[_i][0], BF_PARAM_NONE, 0);
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_status(host, BF_FILTER_MISSING);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], refused[_i][1]);
    ck_assert_ptr_null(strstr(host->heard.texts[BF_TEXT_ERROR], " --"));
    ck_assert_str_eq(host->heard.texts[BF_TEXT_CULPRIT], refused[_i][2]);
    host_close(host);
}
END_TEST

static const float left[] = {0.5F, -0.25F, 0.125F, 0.0625F, -0.03125F, 0.02F, -0.01F, 0.005F};
static const float right[] = {0.25F, 0.125F, -0.0625F, 0.03F, 0.015F, -0.008F, 0.004F, 0.002F};

static const struct {
    const char* name;
    const float* second; // the right channel's taps
    BfParameter parameter;
    float value;
} known[] = {
    {"05-alternate-lines.txt", right, 0, 0},
    {"05-first-tap-after-equals.coe", left, 0, 0},
    {"05-four-per-line.txt", left, BF_PARAM_LAYOUT, 9},
    {"05-numbered-columns.csv", right, 0, 0},
    {"05-two-rows.txt", right, BF_PARAM_LAYOUT, 10},
    {"07-s24-in-4-bytes.raw", left, BF_PARAM_RAW_FORMAT, 6},
    {"07-s24-in-4-bytes.wav", right, 0, 0},
    {"10-data-size-0.wav", right, 0, 0},
    {"11-array.h.txt", left, 0, 0},
    {"11-convolver.cfg", right, 0, 0},
    {"11-five-per-line.txt", left, 0, 0},
    {"11-pair.wav", right, 0, 0},
    {"11-room.wir", right, 0, 0},
    {"12-camilla.yml", right, 0, 0},
    {"13-loose.conf", right, 0, 0},
};

START_TEST(a_file_plays_its_true_taps)
{
    Host* host = open_file(known[_i].name, known[_i].parameter, known[_i].value);
    const uint32_t length = known[_i].parameter == BF_PARAM_RAW_FORMAT ? 6 : 8;
    Signal signal = signal_silent(2, 32);
    signal.data[0][0] = signal.data[1][16] = 1;
    host_call(host, &signal, &signal, 0, 32);
    for (uint32_t n = 0; n < 16; ++n) {
        // As near as 16 bits can hold them.
        ck_assert_float_eq_tol(signal.data[0][n], n < length ? left[n] : 0, 4e-5F);
        ck_assert_float_eq_tol(signal.data[1][16 + n], n < length ? known[_i].second[n] : 0, 4e-5F);
        ck_assert_float_eq_tol(signal.data[1][n], 0, 1e-6F);
    }
    signal_free(&signal);
    host_close(host);
}
END_TEST

// The loader's own tests have these taps. Here the controls and the notes must come through.
static const struct {
    const char* name;
    const char* note;
    BfParameter parameter;
    float value;
    Loading request;
} routed[] = {
    {"03-target-curve.txt", "", BF_PARAM_RAW_FORMAT, 7, {.raw_format = BF_RAW_CURVE}},
    {"04-hesuvi-identity.wav", "hesuvi", 0, 0, {0}},
    {"04-side-left-5.1.wav", "6 outputs", BF_PARAM_LAYOUT, 7, {.layout.kind = BF_LAYOUT_DRIVERS}},
    {"06-time-column.dat", "time", 0, 0, {0}},
    {"08-16-channels.wav", "binaural", 0, 0, {0}},
    {"08-16-channels.wav", "", BF_PARAM_LAYOUT, 6, {.layout.kind = BF_LAYOUT_BINAURAL}},
    {"08-b-format.amb", "b-format", 0, 0, {0}},
    {"08-b-format.amb", "", BF_PARAM_LAYOUT, 8, {.layout.kind = BF_LAYOUT_B_FORMAT}},
    {"08-packed-ikey.wav", "packed", 0, 0, {0}},
    {"11-parametric.txt", "", 0, 0, {0}},
};

START_TEST(a_file_plays_as_the_loader_reads_it)
{
    Host* host = open_file(routed[_i].name, routed[_i].parameter, routed[_i].value);
    BfLoaded* loaded = load_for(host, host->heard.texts[BF_TEXT_IR], routed[_i].request);
    assert_plays(host, loaded->response);
    assert_mentions(host->heard.texts[BF_TEXT_NOTES], routed[_i].note);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

void add_file_tests(TCase* tests)
{
    tcase_add_loop_test(tests, what_is_no_filter_is_silent_and_named, 0, COUNT(refused));
    tcase_add_loop_test(tests, a_file_plays_its_true_taps, 0, COUNT(known));
    tcase_add_loop_test(tests, a_file_plays_as_the_loader_reads_it, 0, COUNT(routed));
}
