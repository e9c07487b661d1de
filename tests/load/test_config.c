#include "tests/load/files.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const Loading plain = {0};

static BfLoaded* load_config(const char* text, Loading request)
{
    save_text("test.conf", text);
    return load_ok("test.conf", request);
}

static const char* const spellings[] = {
    "/convolver/new 1 2 64 100 0.5\n"
    "/impulse/read 1 2 0.5 1 1 2 1 ir.txt\n/impulse/dirac 1 2 -0.25 2\n",
    "\xEF\xBB\xBF# title\r\n\r\n\t/convolver/new\t1\t2\t64\t100  # size\r\n/cd\r\n"
    "/impulse/dirac 1 2 -2.5E-1 2#late\r\n  /impulse/read 1 2 +.5 1 1 0 1 \"ir.txt\"  # all",
    "/impulse/read 1 2 0,5 1 1 2 1 ./ir.txt\r/impulse/dirac 1 2 -0,25 2\r",
};

START_TEST(entries_add_up_in_every_spelling_and_locale)
{
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "de_DE"));
    save_text("ir.txt", "8\n4\n2\n");
    BfLoaded* loaded = load_config(spellings[_i], plain);
    ck_assert_uint_eq(loaded->response->inputs, 1);
    ck_assert_uint_eq(loaded->response->path_count, 1);
    assert_taps(loaded, 0, 1, (float[]){0, 2, 0.75F}, 3);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_hilbert_transformer_follows_its_formula)
{
    BfLoaded* loaded = load_config("/impulse/hilbert 1 1 0.5 40 64\n", plain);
    const BfFir* fir = filter_on(loaded, 0, 0);
    ck_assert_uint_eq(fir->length, 72);
    for (int k = 0; k < 32; ++k) {
        const double tap = k % 2 ? 1 / (M_PI * k) * (0.43 + 0.57 * cos(M_PI * k / 32)) : 0;
        ck_assert_double_eq_tol(fir->taps[40 - k], tap, 1e-7);
        ck_assert_double_eq_tol(fir->taps[40 + k], -tap, 1e-7);
    }
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_copy_shares_its_source_and_later_additions)
{
    BfLoaded* loaded = load_config("/impulse/copy 3 1 2 1\n/impulse/dirac 1 2 1 0\n"
                                   "/impulse/copy 2 1 1 2\n/impulse/dirac 1 2 2 1\n"
                                   "/impulse/copy 3 2 3 1\n/impulse/dirac 3 2 4 2\n"
                                   "/impulse/copy 2 2 1 1\n",
                                   plain);
    assert_taps(loaded, 1, 0, (float[]){1, 2}, 2);
    ck_assert_ptr_eq(filter_on(loaded, 2, 0), filter_on(loaded, 0, 1));
    assert_taps(loaded, 2, 1, (float[]){1, 2}, 2);
    ck_assert_ptr_null(filter_on(loaded, 1, 1));
    assert_warned(loaded, "line 7: there is nothing to copy");
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(taps_past_the_length_are_dropped_with_a_warning)
{
    save_text("ir.txt", "8\n4\n2\n");
    BfLoaded* loaded = load_config("/convolver/new 1 1 64 3\n/impulse/read 1 1 1 1 0 0 1 ir.txt\n"
                                   "/impulse/dirac 1 1 1 4000000000\n",
                                   plain);
    assert_taps(loaded, 0, 0, (float[]){0, 8, 4}, 3);
    assert_warned(loaded, "line 2: dropped 1 tap");
    assert_warned(loaded, "line 3: dropped 1 tap");
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_packed_matrix_takes_a_part_of_each_filter)
{
    save_numbered("my matrix.wav", 48000, 3, 8);
    BfLoaded* loaded = load_config("/cd\n/impulse/packedmatrix 2 2 1 1 2 my matrix.wav\n", plain);
    ck_assert_uint_eq(loaded->response->path_count, 6);
    assert_taps(loaded, 1, 2, (float[]){0, 2 * numbered_tap(2, 5), 2 * numbered_tap(2, 6)}, 3);
    bf_loaded_free(loaded);
}
END_TEST

static const struct {
    const char* file;
    const char* lines;
} places[] = {
    {"home/a b.txt", "/impulse/read 1 1 1 0 0 0 1 a\\ b.txt # escaped"},
    {"home/a b.txt", "/impulse/read 1 1 1 0 0 0 1 'a b.txt'"},
    {"home/a \"b\".txt", "/impulse/read 1 1 1 0 0 0 1 \"a \\\"b\\\".txt\""},
    {"home/Bob's C#3.txt", "/impulse/read 1 1 1 0 0 0 1 Bob's C#3.txt # bare"},
    {"home/irs/a.txt", "/cd irs\n/impulse/read 1 1 1 0 0 0 1 a.txt"},
    {"home/irs/a.txt", "/cd .\\irs\\\n/impulse/read 1 1 1 0 0 0 1 a.txt"},
    {"home/irs/a.txt", "/impulse/read 1 1 1 0 0 0 1 irs\\a.txt"},
    {"home/a.txt", "/cd irs\n/cd\n/impulse/read 1 1 1 0 0 0 1 a.txt"},
    {"home/S\xC3\xBC"
     "d.txt",
     "/impulse/read 1 1 1 0 0 0 1 S\xFC"
     "d.txt"},
    {"project/a.txt", "/cd project\n/impulse/read 1 1 1 0 0 0 1 a.txt"},
};

START_TEST(files_are_found_from_the_config_or_a_link_to_it)
{
    ck_assert(!mkdir("home", 0700) && !mkdir("home/irs", 0700) && !mkdir("project", 0700));
    ck_assert_int_eq(symlink("../home/test.conf", "project/link.conf"), 0);
    save_text("a.txt", "7\n");
    save_text(places[_i].file, "0.5\n");
    save_text("home/test.conf", places[_i].lines);
    for (int is_link = 0; is_link < 2; ++is_link) {
        BfLoaded* loaded = load_ok(is_link ? "project/link.conf" : "home/test.conf", plain);
        assert_taps(loaded, 0, 0, (float[]){0.5F}, 1);
        bf_loaded_free(loaded);
    }
}
END_TEST

START_TEST(jack_names_are_kept_as_text)
{
    BfLoaded* loaded = load_config("/jack/client \"my %s\"\n/jack/server live\n"
                                   "/input/name 2 In.R system:capture_2\n/output/name 1 Out\\ L\n"
                                   "/impulse/dirac 1 1 1 0\n",
                                   plain);
    ck_assert_str_eq(loaded->client_name, "my %s");
    ck_assert_str_eq(loaded->server_name, "live");
    ck_assert_uint_eq(loaded->response->inputs, 2);
    ck_assert_ptr_null(loaded->input_names[0].name);
    ck_assert_str_eq(loaded->input_names[1].connect_to, "system:capture_2");
    ck_assert_str_eq(loaded->output_names[0].name, "Out L");
    ck_assert_ptr_null(loaded->output_names[0].connect_to);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(every_path_is_aligned_to_a_linear_phase_design)
{
    save_numbered("ir.wav", 96000, 1, 1);
    BfLoaded* loaded = load_config("/design/lowpass 4000 phase=linear in=1 out=1\n"
                                   "/impulse/read 2 2 1 3 0 0 1 ir.wav\n",
                                   plain);
    const uint32_t latency = loaded->response->latency;
    ck_assert_uint_eq(loaded->response->rate, 96000);
    ck_assert_uint_eq(filter_on(loaded, 0, 0)->length, 2 * latency + 1);
    ck_assert_float_eq(filter_on(loaded, 1, 1)->taps[latency + 3], 1);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_graphic_eq_line_loads_on_any_channels)
{
    BfLoaded* loaded = load_config("GraphicEQ: 20 -6; 20000 -6\r\n", (Loading){.inputs = 3});
    ck_assert_uint_eq(loaded->response->path_count, 3);
    ck_assert_uint_eq(loaded->response->fir_count, 1);
    ck_assert_float_eq_tol(filter_on(loaded, 2, 2)->taps[0], 0.5012F, 1e-3F);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_plugin_takes_what_fits)
{
    const Loading stereo = {.inputs = 2, .outputs = 2};
    BfLoaded* loaded = load_config(
        "/impulse/dirac 4 3 2 0\n/impulse/dirac 1 1 1 0\n/impulse/copy 2 2 4 3\n", stereo);
    ck_assert_uint_eq(loaded->response->path_count, 2);
    assert_taps(loaded, 1, 1, (float[]){2}, 1);
    ck_assert_ptr_nonnull(note_with(loaded, "4 inputs and 3 outputs"));
    bf_loaded_free(loaded);
    assert_refused("test.conf", (Loading){.inputs = 2}, BF_BAD_FILE, "takes 4 inputs");

    loaded = load_config("/convolver/new 1 1 64 64\n/impulse/dirac 1 1 0.5 0\n", stereo);
    assert_taps(loaded, 1, 1, (float[]){0.5F}, 1);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(many_paths_from_one_file_read_it_once)
{
    save_numbered("ir.wav", 48000, 64, 1);
    FILE* file = fopen("test.conf", "we");
    ck_assert_ptr_nonnull(file);
    for (int p = 0; p < 4096; ++p) {
        fprintf(file, "/impulse/read %d %d 1 0 0 0 %d %sir.wav\n", p / 64 + 1, p % 64 + 1,
                (p / 64 + p) % 64 + 1, p % 2 ? "./" : "");
    }
    fclose(file);
    BfLoaded* loaded = load_ok("test.conf", plain);
    ck_assert_uint_eq(loaded->source_count, 2);
    ck_assert_uint_eq(loaded->response->path_count, 4096);
    ck_assert_uint_eq(loaded->response->fir_count, 64);
    assert_taps(loaded, 63, 5, (float[]){numbered_tap(4, 0)}, 1);
    bf_loaded_free(loaded);
}
END_TEST

static const struct {
    const char* text;
    BfStatus status;
    const char* words;
} refusals[] = {
    {"# a\n\n/impulse/reed 1 1", BF_BAD_FILE, "line 3: '/impulse/reed' is not a command"},
    {"My room\n/impulse/dirac 1 1 1 0", BF_BAD_FILE, "line 1: 'My' is not a command"},
    {"/impulse/dirac 1 1 1", BF_BAD_FILE, "the delay is missing"},
    {"/impulse/dirac 0 1 1 0", BF_BAD_FILE, "the input must be a whole number from 1 to 256"},
    {"/impulse/dirac 1 1 1 -1", BF_BAD_FILE, "not '-1'"},
    {"/impulse/dirac 1 1 1 1.000", BF_BAD_FILE, "not '1.000'"},
    {"/impulse/dirac 1 1 nan 0", BF_BAD_FILE, "the gain must be a number"},
    {"/impulse/dirac 1 1 1e39 0", BF_BAD_FILE, "too large"},
    {"/convolver/new 1 2 64 64\n/impulse/dirac 1 3 1 0", BF_BAD_FILE, "from 1 to 2, not '3'"},
    {"/convolver/new 257 1 64 64", BF_BAD_FILE, "from 1 to 256"},
    {"/convolver/new 1 1 64 64", BF_BAD_FILE, "no taps on any path"},
    {"/impulse/dirac 1 1 1 0\n/convolver/new 1 1 64 64", BF_BAD_FILE,
     "line 2: /convolver/new must"},
    {"/impulse/hilbert 1 1 1 31 64", BF_BAD_FILE, "at least half the length"},
    {"/impulse/copy 1 1 2 2\n/impulse/copy 2 2 1 1", BF_BAD_FILE, "leads back to its own path"},
    {"/impulse/read 1 1 1 0 0 0 3 ir.wav", BF_BAD_FILE, "there is no channel 3"},
    {"/impulse/read 1 1 1 0 4 0 1 ir.wav", BF_BAD_FILE, "leaves nothing of 4 frames"},
    {"/impulse/read 1 1 1 0 0 0 1 no.wav", BF_BAD_FILE, "line 1: no.wav: No such file"},
    {"/impulse/read 1 1 1 0 0 0 1 \"ir.wav", BF_BAD_FILE, "closing quote"},
    {"/impulse/read 1 1 1 0 0 0 1 test.conf", BF_BAD_FILE, "cannot be read as taps"},
    {"/impulse/packedmatrix 3 1 0 0 0 ir.wav", BF_BAD_FILE, "do not divide into 3"},
    {"\n/design/lowpass", BF_BAD_FILE, "line 2: "},
    {"/impulse/read 1 1 1 16777213 0 0 1 ir.wav", BF_OVER_LIMIT, "line 1: a delay of 16777213"},
    {"/impulse/read 1 1 1 4294967295 0 0 1 ir.wav", BF_OVER_LIMIT, "over the limit"},
};

START_TEST(an_error_names_the_file_the_line_and_the_cause)
{
    save_numbered("ir.wav", 48000, 2, 4);
    save_text("test.conf", refusals[_i].text);
    assert_refused("test.conf", plain, refusals[_i].status, refusals[_i].words);
}
END_TEST

START_TEST(sizes_are_checked_before_memory_is_taken)
{
    FILE* file = fopen("test.conf", "we");
    ck_assert_ptr_nonnull(file);
    for (int p = 0; p < 65536; ++p) { // 4 TiB of taps
        fprintf(file, "/impulse/dirac %d %d 1 %d\n", p / 256 + 1, p % 256 + 1, 16000000 + p);
    }
    fclose(file);
    assert_refused("test.conf", plain, BF_OVER_LIMIT, "MiB of memory");
    ck_assert_int_eq(truncate("test.conf", (64 << 20) + 1), 0);
    assert_refused("test.conf", plain, BF_OVER_LIMIT, "over the limit of 64 MiB");
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, entries_add_up_in_every_spelling_and_locale, 0, COUNT(spellings));
    tcase_add_test(tests, a_hilbert_transformer_follows_its_formula);
    tcase_add_test(tests, a_copy_shares_its_source_and_later_additions);
    tcase_add_test(tests, taps_past_the_length_are_dropped_with_a_warning);
    tcase_add_test(tests, a_packed_matrix_takes_a_part_of_each_filter);
    tcase_add_loop_test(tests, files_are_found_from_the_config_or_a_link_to_it, 0, COUNT(places));
    tcase_add_test(tests, jack_names_are_kept_as_text);
    tcase_add_test(tests, every_path_is_aligned_to_a_linear_phase_design);
    tcase_add_test(tests, a_graphic_eq_line_loads_on_any_channels);
    tcase_add_test(tests, a_plugin_takes_what_fits);
    tcase_add_test(tests, many_paths_from_one_file_read_it_once);
    tcase_add_loop_test(tests, an_error_names_the_file_the_line_and_the_cause, 0, COUNT(refusals));
    tcase_add_test(tests, sizes_are_checked_before_memory_is_taken);
}
