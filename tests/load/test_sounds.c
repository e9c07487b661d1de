// Sound files, raw samples, and names that are no file at all.
#include "tests/load/files.h"

#include "dsp/base/limits.h"
#include "tests/support/signals.h"

#include <math.h>
#include <sndfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const Loading plain = {0};
static const float taps[] = {0.25F, -0.125F, 0, 0.0625F};

static const struct {
    int format;
    const char* name;
    const char* description;
} containers[] = {
    {SF_FORMAT_WAV | SF_FORMAT_PCM_16, "ir.txt", "WAV, 16-bit"},
    {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, "ir.pcm", "WAV, 24-bit"},
    {SF_FORMAT_AIFF | SF_FORMAT_FLOAT, "ir", "AIFF, 32-bit float"},
    {SF_FORMAT_W64 | SF_FORMAT_DOUBLE, "ir.raw", "W64, 64-bit float"},
    {SF_FORMAT_RF64 | SF_FORMAT_FLOAT, "ir.wav.2", "RF64, 32-bit float"},
    {SF_FORMAT_AU | SF_FORMAT_PCM_16, "ir.irs", "AU, 16-bit"},
    {SF_FORMAT_FLAC | SF_FORMAT_PCM_16, "ir.conf", "FLAC, 16-bit"},
};

START_TEST(a_sound_file_is_told_by_its_content)
{
    save_sound(containers[_i].name, containers[_i].format, 44100, 1, COUNT(taps), taps);
    BfLoaded* loaded = load_ok(containers[_i].name, (Loading){.raw_format = BF_RAW_S16LE});
    assert_taps(loaded, 0, 0, taps, COUNT(taps));
    ck_assert_str_eq(loaded->sources[0].format, containers[_i].description);
    ck_assert_uint_eq(loaded->response->rate, 44100);
    ck_assert_uint_eq(loaded->note_count, 0);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_file_cut_short_loads_with_a_warning)
{
    Random random = random_new(0);
    Signal noise = signal_noise(&random, 1, 20000);
    save_sound("ir", containers[_i].format, 48000, 1, noise.frames, noise.data[0]);
    BfLoaded* whole = load_ok("ir", plain);
    struct stat facts;
    ck_assert(stat("ir", &facts) == 0 && truncate("ir", facts.st_size / 2) == 0);
    BfLoaded* part = load_ok("ir", plain);
    assert_warned(part, "cut short");
    const uint32_t length = bf_response_length(part->response);
    ck_assert_uint_gt(length, 8000);
    ck_assert_uint_lt(length, 10001);
    assert_taps(part, 0, 0, filter_on(whole, 0, 0)->taps, length);
    bf_loaded_free(whole);
    bf_loaded_free(part);
    signal_free(&noise);
}
END_TEST

START_TEST(a_header_of_text_is_not_a_text_filter)
{
    save_sound("ir", (_i ? SF_FORMAT_NIST : SF_FORMAT_PVF) | SF_FORMAT_PCM_16, 48000, 1,
               COUNT(taps), taps);
    BfLoaded* loaded = load_ok("ir", plain);
    assert_taps(loaded, 0, 0, taps, COUNT(taps));
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_wav_from_a_pipe_is_not_cut_short)
{
    static const char wav[] = "RIFF\xFF\xFF\xFF\xFFWAVEfmt \x10\0\0\0\1\0\1\0\x80\xBB\0\0\0\x77\1\0"
                              "\2\0\x10\0data\xFF\xFF\xFF\xFF\0\x20\0\xF0";
    save_bytes("ir.wav", wav, sizeof wav - 1);
    BfLoaded* loaded = load_ok("ir.wav", plain);
    assert_taps(loaded, 0, 0, taps, 2);
    ck_assert_uint_eq(loaded->note_count, 0);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(bad_taps_and_rates_are_refused)
{
    const int format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
    save_sound("ir.wav", format, 48000, 2, 3, (float[]){0, 0, 0, 0, 0, NAN});
    assert_refused("ir.wav", plain, BF_BAD_FILE, "channel 2 holds a NaN at frame 2");
    save_sound("ir.wav", format, 48000, 1, 2, (float[]){0, -INFINITY});
    assert_refused("ir.wav", plain, BF_BAD_FILE, "channel 1 holds an infinity at frame 1");
    save_sound("ir.wav", format, 48000, 1, 0, taps);
    assert_refused("ir.wav", plain, BF_BAD_FILE, "no taps");
    save_sound("ir.wav", format, 7999, 1, 1, taps);
    assert_refused("ir.wav", (Loading){.rate = 48000}, BF_OVER_LIMIT, "7999 Hz");
    save_numbered("ir.wav", 48000, BF_MAX_CHANNELS + 1, 1);
    assert_refused("ir.wav", plain, BF_OVER_LIMIT, "257 channels");
    ck_assert_int_eq(truncate("ir.wav", 30), 0);
    assert_refused("ir.wav", plain, BF_BAD_FILE, "damaged");
}
END_TEST

START_TEST(too_many_taps_are_refused)
{
    save_bytes("ir.pcm", taps, sizeof taps);
    ck_assert_int_eq(truncate("ir.pcm", (off_t)sizeof(float) * (BF_MAX_TAPS + 1)), 0);
    assert_refused("ir.pcm", plain, BF_OVER_LIMIT, "16777217 frames");
    ck_assert_int_eq(truncate("ir.pcm", (off_t)sizeof(float) * 200000), 0);
    assert_refused("ir.pcm", (Loading){.rate = 768000, .file_rate = 8000}, BF_OVER_LIMIT,
                   "taps at 768000 Hz");
}
END_TEST

static const struct {
    const char* format;
    const char* name;
    const char* bytes;
    size_t size;
} raws[] = {
    {"f32le", "ir.raw", "\0\0\x80\xBF\0\0\0\x3F", 8},
    {"f64le", "ir.bin", "\0\0\0\0\0\0\xF0\xBF\0\0\0\0\0\0\xE0\x3F", 16},
    {"s16le", "ir.pcm", "\0\x80\0\x40", 4},
    {"s24le", "ir", "\0\0\x80\0\0\x40", 6},
    {"s32le", "ir.dbl", "\0\0\0\x80\0\0\0\x40", 8},
    {NULL, "ir.PCM", "\0\0\x80\xBF\0\0\0\x3F", 8},
    {NULL, "ir.dbl", "\0\0\0\0\0\0\xF0\xBF\0\0\0\0\0\0\xE0\x3F", 16},
};

START_TEST(raw_samples_load_by_option_or_convention)
{
    Loading request = {.file_rate = 96000};
    request.raw_format = raw_format_named(raws[_i].format ? raws[_i].format : "auto");
    save_bytes(raws[_i].name, raws[_i].bytes, raws[_i].size);
    BfLoaded* loaded = load_ok(raws[_i].name, request);
    assert_taps(loaded, 0, 0, (float[]){-1, 0.5F}, 2);
    ck_assert_uint_eq(loaded->response->rate, 96000);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(raw_samples_are_never_guessed_at)
{
    save_bytes("ir.raw", taps, sizeof taps);
    const Loading worded = {
        .files = &(const char*){"ir.raw"}, .file_count = 1, .wording = BINFOLD_NAME_CONTROLS};
    assert_refused("ir.raw", worded, BF_BAD_FILE, "or raw samples; set Raw format");
    BfError error;
    ck_assert(load_and_shape(&worded, &(BfLoaded*){NULL}, &error) != BF_OK);
    ck_assert_int_eq(error.param, BINFOLD_PARAM_RAW_FORMAT);
    ck_assert_uint_eq(error.step, 1);
    assert_refused("ir.raw", (Loading){.raw_format = BF_RAW_S24LE}, BF_BAD_FILE,
                   "not a whole number of s24le");
    save_bytes("ir.pcm", "\0\x10\0\x70", 4);
    assert_refused("ir.pcm", plain, BF_BAD_FILE, "that is not its format");

    // These samples begin like UTF-16, and like MP3.
    save_bytes("ir.raw", "\xFF\xFE\0\x40\x30\x31", 6);
    BfLoaded* loaded = load_ok("ir.raw", (Loading){.raw_format = BF_RAW_S16LE});
    assert_taps(loaded, 0, 0, (float[]){-257 / 32768.0F, 0.5F, 0x3130 / 32768.0F}, 3);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(what_is_not_a_file_is_refused_at_once)
{
    ck_assert(mkfifo("fifo", 0600) == 0 && mkdir("folder", 0700) == 0);
    save_text("nothing", "");
    assert_refused("fifo", plain, BF_BAD_FILE, "a pipe");
    assert_refused("folder", plain, BF_BAD_FILE, "a folder");
    assert_refused("/dev/null", plain, BF_BAD_FILE, "a device");
    assert_refused("nothing", plain, BF_BAD_FILE, "empty");
    assert_refused("absent", plain, BF_BAD_FILE, "No such file");
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, a_sound_file_is_told_by_its_content, 0, COUNT(containers));
    tcase_add_loop_test(tests, a_file_cut_short_loads_with_a_warning, 0, COUNT(containers));
    tcase_add_loop_test(tests, a_header_of_text_is_not_a_text_filter, 0, 2);
    tcase_add_test(tests, a_wav_from_a_pipe_is_not_cut_short);
    tcase_add_test(tests, bad_taps_and_rates_are_refused);
    tcase_add_test(tests, too_many_taps_are_refused);
    tcase_add_loop_test(tests, raw_samples_load_by_option_or_convention, 0, COUNT(raws));
    tcase_add_test(tests, raw_samples_are_never_guessed_at);
    tcase_add_test(tests, what_is_not_a_file_is_refused_at_once);
}
