#include "tests/load/files.h"

#include "tests/support/signals.h"

#include <ftw.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char root[] = BF_BUILD_DIR "/response-XXXXXX";

static void make_root(void)
{
    ck_assert_ptr_nonnull(mkdtemp(root));
}

static int remove_entry(const char* path, const struct stat* facts, int kind, struct FTW* place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void enter_folder(void)
{
    char folder[] = "XXXXXX";
    ck_assert(chdir(root) == 0 && mkdtemp(folder) && chdir(folder) == 0);
}

void use_empty_folders(TCase* tests)
{
    tcase_add_unchecked_fixture(tests, make_root, remove_root);
    tcase_add_checked_fixture(tests, enter_folder, NULL);
}

void save_bytes(const char* name, const void* bytes, size_t size)
{
    unlink(name);
    FILE* file = fopen(name, "we");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void save_text(const char* name, const char* text)
{
    save_bytes(name, text, strlen(text));
}

void save_sound(const char* name, int format, uint32_t rate, uint32_t channels, size_t frames,
                const float* interleaved)
{
    SF_INFO info = {.samplerate = (int)rate, .channels = (int)channels, .format = format};
    SNDFILE* file = sf_open(name, SFM_WRITE, &info);
    ck_assert_msg(file, "%s", sf_strerror(NULL));
    ck_assert_int_eq(sf_writef_float(file, interleaved, (sf_count_t)frames), (sf_count_t)frames);
    sf_close(file);
}

float numbered_tap(uint32_t channel, size_t frame)
{
    return (float)(channel + 1) + (float)frame / 1024;
}

void save_numbered(const char* name, uint32_t rate, uint32_t channels, size_t frames)
{
    float* samples = calloc(channels * frames, sizeof *samples);
    ck_assert_ptr_nonnull(samples);
    for (size_t s = 0; s < channels * frames; ++s) {
        samples[s] = numbered_tap((uint32_t)(s % channels), s / channels);
    }
    save_sound(name, SF_FORMAT_WAV | SF_FORMAT_FLOAT, rate, channels, frames, samples);
    free(samples);
}

static BfStatus load(const char* name, Loading request, BfLoaded** loaded, BfError* error)
{
    if (name) {
        request.files = &name;
        request.file_count = 1;
    }
    return load_and_shape(&request, loaded, error);
}

BfLoaded* load_ok(const char* name, Loading request)
{
    BfLoaded* loaded = NULL;
    BfError error;
    assert_ok(load(name, request, &loaded, &error), error);
    return loaded;
}

void assert_refused(const char* name, Loading request, BfStatus status, const char* words)
{
    BfLoaded* loaded = NULL;
    BfError error = {.message = "it loaded"};
    const BfStatus given = load(name, request, &loaded, &error);
    ck_assert_msg(strstr(error.message, words) && (!name || strstr(error.message, name)),
                  "expected '%s': %s", words, error.message);
    ck_assert_int_eq(given, status);
    ck_assert_ptr_null(loaded);
}

const BfFir* filter_on(const BfLoaded* loaded, uint32_t input, uint32_t output)
{
    return filter_between(loaded->response, input, output);
}

void assert_taps(const BfLoaded* loaded, uint32_t input, uint32_t output, const float* taps,
                 size_t length)
{
    const BfFir* fir = filter_on(loaded, input, output);
    ck_assert_msg(fir, "no path from %u to %u", input, output);
    ck_assert_uint_eq(fir->length, length);
    for (size_t t = 0; t < length; ++t) {
        if (fir->taps[t] != taps[t]) {
            ck_abort_msg("%u to %u: tap %zu is %g, not %g", input, output, t, fir->taps[t],
                         taps[t]);
        }
    }
}

const BinfoldNote* note_with(const BfLoaded* loaded, const char* words)
{
    for (size_t n = 0; n < loaded->note_count; ++n) {
        if (strstr(loaded->notes[n].text, words)) {
            return &loaded->notes[n];
        }
    }
    return NULL;
}

void assert_warned(const BfLoaded* loaded, const char* words)
{
    const BinfoldNote* note = note_with(loaded, words);
    ck_assert_msg(note && note->is_warning, "no warning says '%s'", words);
}
