#include "tests/load/files.h"

#include "dsp/base/number.h"

#include <locale.h>
#include <string.h>

static const Loading plain = {0};
static const float left[] = {0.5F, 0, -0.125F};
static const float right[] = {1, 0.05F, 2};

static const char* const one_channel[] = {
    "0.5\n0\n-0.125\n",
    "\xEF\xBB\xBF 0.5 \r\n\r\n0.0\r\n-0.125\x1A",
    ".5\r+0.\r-1.25E-1\r",
    "My filter, 2nd try\n# a\n* b\n; c\n// d\n0.5 # 1\n0 ; 2 is next\n;7\n-0.125 // 3\n",
    "0.5,\n0,\n-0.125,\n,\n",
    "0,5\n0\n-0,125\n",
    "5,0E-1;\n0,0E+0;\n-1,25E-1;\n",
    "\"0,5\"\n\"0\"\n\"-0,125\"\n",
    "0.5\u00A0\n0\n\u22120.125\n",
    "Version 1.5\n0.5 0 -0.125",
    "0.5,0,-0.125,\n",
    "0,5; 0; -0,125\n",
    "0,5, 0, -0,125\n",
    "b0 = 0.5,\nb1 = 0,\nb2 = -0.125\n",
    "FIR\r\nb0=0,5,\r\nb1=0, b2=-0,125,\r\n",
};

static const char* const two_channels[] = {
    "0.5 1\n0 0.05\n-0.125 2\n",
    "left,right\n0.5,1\n0,0.05\n-0.125,2\n",
    "sep=;\r\n0,5;1\r\n;\r\n0;0,05 ; note\r\n-0,125;2;\r\n",
    "0,5\t1\n0\t0,05\n-0,125\t2\n",
    "\"L\",\"R\"\n\"0,5\",1\n0,\"0,05\"\n\"-0,125\",2\n",
};

static const struct {
    const char* text;
    const char* words;
} refusals[] = {
    {"1,5\n2,25\n", "line 1: '1,5' is ambiguous"},
    {"7\n1,024\n", "line 2: '1,024' is ambiguous"},
    {"0,5,0,25\n", "ambiguous"},
    {"0,5,-0,25\n1,0,0,05\n", "ambiguous"},
    {"0.5\n0,25\n", "write decimals with a point"},
    {"1.234,5;2\n", "ambiguous"},
    {"0.5 1\n\n0.25\n", "line 3: 1 value, where the lines before have 2"},
    {"0.5;1\n;0.25\n", "line 2: value 1 is missing"},
    {"0.5,,1\n", "value 2 is missing"},
    {"0.5;1;x;2\n", "'x' is not a number"},
    {"0.5x\n0.25\n", "line 1: '0.5x' is not a number"},
    {"L,R\nn/a,1\n0.5,1\n", "line 2: 'n/a' is not a number"},
    {"oops;0.5\n0.5;1\n", "line 1: 'oops' is not a number"},
    {"1.5*10^-3\n", "line 1"},
    {"48 kHz\n0.25\n", "needs a # before it"},
    {"0.5\nend\n", "line 2: 'end' is not a finite number"},
    {"nan\n0.5\n", "line 1: 'nan' is not a finite number (channel 1, frame 0)"},
    {"0.5\n#N/A\n1\n", "line 2"},
    {"0.5\n1.#INF\n", "line 2"},
    {"0.5\n0x10\n", "line 2"},
    {"0.5 1\n2 1e39\n", "too large for a tap (channel 2, frame 1)"},
    {"b0 = 1,\nb2 = 1,\n", "line 2: 'b2 = 1' stands where 'b1 =' is due"},
    {"biquad1,\nb0=1,\nb1=0,\nb2=0,\na1=0,\n", "biquads are not an FIR filter"},
    {"# nothing\n", "every line is a comment"},
    {"0 // Sample interval (seconds)\n1\n", "line 1: a sample interval"},
    {"1 0\n2 0\n3 0\n4 0\n5 0\n6 0\n7 0\n8 1\n9 0\n10 0\n11 0\n12 0\n13 0\n14 0\n15 0\n16 0\n",
     "it is an index"},
};

static const char* const rew[] = {
    "* Impulse Response data saved by REW V5.40\n"
    "0.5 // Peak value before normalisation\n1 // Peak index\n3 // Response length\n"
    "2.2675736961451248E-5 // Sample interval (seconds)\n-2.08E-5 // Start time (seconds)\n"
    "120.0 // Data offset (dB)\n* Data start\n0.5\n0.0\n-1.25E-1\n",
    "Impulse Response data saved by REW V5.00\r\nIR is normalised\r\n"
    "0,5 // Peak value before normalisation\r\n1 // Peak index\r\n3 // Response length\r\n"
    "2,26757E-5 // Sample interval (seconds)\r\n0 // Start time (seconds)\r\n\r\n"
    "0,5\r\n0,0\r\n-0,125\r\n",
    "# Sample rate: 44.1 kHz\n0.5\n0\n-0.125\n",
};

// Loads the text as it is, and again in a process whose decimal mark is a comma.
static void assert_channels(const char* text, uint32_t channels)
{
    save_text("ir.wav", text);
    for (int round = 0; round < 2; ++round) {
        ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, round ? "de_DE" : "C"));
        ck_assert_str_eq(localeconv()->decimal_point, round ? "," : ".");
        BfLoaded* loaded = load_ok("ir.wav", plain);
        ck_assert_uint_eq(loaded->sources[0].channels, channels);
        assert_taps(loaded, 0, 0, left, COUNT(left));
        assert_taps(loaded, 1, 1, channels == 2 ? right : left, COUNT(left));
        bf_loaded_free(loaded);
    }
}

START_TEST(one_channel_in_every_spelling)
{
    assert_channels(one_channel[_i], 1);
}
END_TEST

START_TEST(two_channels_in_every_spelling)
{
    assert_channels(two_channels[_i], 2);
}
END_TEST

START_TEST(commas_between_integers_can_separate)
{
    save_text("ir.csv", _i ? "0,1,0,0\n" : "0,-1\n1,0\n0,0\n0,0\n");
    BfLoaded* loaded = load_ok("ir.csv", plain);
    assert_taps(loaded, 0, 0, (float[]){0, 1, 0, 0}, 4);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(doubtful_text_is_refused_with_its_line)
{
    save_text("ir.txt", refusals[_i].text);
    assert_refused("ir.txt", plain, BF_BAD_FILE, refusals[_i].words);
}
END_TEST

START_TEST(a_header_gives_the_rate_and_no_taps)
{
    save_text("ir.txt", rew[_i]);
    BfLoaded* loaded = load_ok("ir.txt", plain);
    assert_taps(loaded, 0, 0, left, COUNT(left));
    ck_assert_uint_eq(loaded->response->rate, 44100);
    ck_assert_uint_eq(loaded->note_count, 0);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(rew_text_cut_short_gets_a_warning)
{
    save_bytes("ir.txt", rew[0], strlen(rew[0]) - strlen("-1.25E-1\n"));
    BfLoaded* loaded = load_ok("ir.txt", (Loading){.file_rate = 48000});
    assert_warned(loaded, "promises 3 taps; using the 2");
    assert_warned(loaded, "48000 Hz does not apply");
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(binary_data_after_text_is_refused)
{
    char bytes[1024];
    memset(bytes, '\n', sizeof bytes);
    bytes[0] = bytes[sizeof bytes - 1] = '1';
    bytes[1000] = '\0';
    save_bytes("ir.txt", bytes, sizeof bytes);
    assert_refused("ir.txt", plain, BF_BAD_FILE, "line 1000: the text turns into binary");
}
END_TEST

START_TEST(numbers_ignore_the_locale)
{
    double value = 0;
    uint64_t count = 0;
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "de_DE"));
    ck_assert(bf_parse_number("-1.25e1", &value) && value == -12.5);
    const char* const wrong[] = {"", "1,5", " 1", "1e", "1e999", "nan", "0x1", "--1", "."};
    for (size_t w = 0; w < COUNT(wrong); ++w) {
        ck_assert_msg(!bf_parse_number(wrong[w], &value), "%s", wrong[w]);
    }
    ck_assert(bf_parse_count("18446744073709551615", UINT64_MAX, &count) && count == UINT64_MAX);
    ck_assert(!bf_parse_count("18446744073709551616", UINT64_MAX, &count));
    ck_assert(!bf_parse_count("3", 2, &count) && !bf_parse_count("-1", 2, &count));
}
END_TEST

START_TEST(utf_16_needs_its_mark_and_whole_characters)
{
    save_bytes("ir.txt",
               "1\0\n\0"
               "2\0\n\0"
               "3\0\n\0"
               "4\0\n\0",
               16);
    assert_refused("ir.txt", plain, BF_BAD_FILE, "UTF-16 with no byte order mark");
    save_bytes("ir.txt",
               "\xFF\xFE#\0\0\xD8\n\0"
               "1\0\n\0",
               12);
    assert_refused("ir.txt", plain, BF_BAD_FILE, "not valid UTF-16LE");
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, one_channel_in_every_spelling, 0, COUNT(one_channel));
    tcase_add_loop_test(tests, two_channels_in_every_spelling, 0, COUNT(two_channels));
    tcase_add_loop_test(tests, commas_between_integers_can_separate, 0, 2);
    tcase_add_loop_test(tests, doubtful_text_is_refused_with_its_line, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_header_gives_the_rate_and_no_taps, 0, COUNT(rew));
    tcase_add_test(tests, rew_text_cut_short_gets_a_warning);
    tcase_add_test(tests, binary_data_after_text_is_refused);
    tcase_add_test(tests, numbers_ignore_the_locale);
    tcase_add_test(tests, utf_16_needs_its_mark_and_whole_characters);
}
