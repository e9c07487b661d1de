#include "tests/load/fuzz/sandbox.h"

#include "tests/load/contract.h"

#include <errno.h>
#include <glob.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUDGET = 2 << 20, // bytes; it keeps each run short
    FRAMES = 24,
};

static const char input_name[] = "input";

// The linker's --wrap sends the library's calls here, and fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_stat64(const char* path, struct stat* facts);
int __wrap_stat64(const char* path, struct stat* facts);
int __real_glob64(const char* pattern, int flags, int (*failed)(const char*, int), glob_t* matches);
int __wrap_glob64(const char* pattern, int flags, int (*failed)(const char*, int), glob_t* matches);
uint64_t __wrap_bf_memory_budget(void);
BfStatus __wrap_bf_memory_check(uint64_t bytes, const char* what, BfError* error);
SNDFILE* __real_sf_open_fd(int descriptor, int mode, SF_INFO* info, int closes);
SNDFILE* __wrap_sf_open_fd(int descriptor, int mode, SF_INFO* info, int closes);

static bool leads_outside(const char* path)
{
    return *path == '/' || strstr(path, "..");
}

int __wrap_glob64(const char* pattern, int flags, int (*failed)(const char*, int), glob_t* matches)
{
    return leads_outside(pattern) ? GLOB_NOMATCH : __real_glob64(pattern, flags, failed, matches);
}

// The loader opens nothing that stat() has not found, and stat() finds nothing outside the folder.
int __wrap_stat64(const char* path, struct stat* facts)
{
    if (leads_outside(path)) {
        errno = ENOENT;
        return -1;
    }
    return __real_stat64(path, facts);
}

uint64_t __wrap_bf_memory_budget(void)
{
    return BUDGET;
}

BfStatus __wrap_bf_memory_check(uint64_t bytes, const char* what, BfError* error)
{
    return bytes > BUDGET ? (BfStatus)BF_FAIL(error, BF_OVER_LIMIT, "%s is too large", what)
                          : BF_OK;
}

// libsndfile has its own fuzzers, so it is given only the folder's sounds.
SNDFILE* __wrap_sf_open_fd(int descriptor, int mode, SF_INFO* info, int closes)
{
    struct stat input;
    struct stat opened;
    if (!stat(input_name, &input) && !fstat(descriptor, &opened) && input.st_ino == opened.st_ino) {
        close(descriptor);
        return NULL;
    }
    return __real_sf_open_fd(descriptor, mode, info, closes);
}
// NOLINTEND(bugprone-reserved-identifier)

static void save_bytes(const char* name, const void* bytes, size_t size)
{
    unlink(name); // a file that is overwritten may be flushed to the disk
    FILE* file = fopen(name, "we");
    if (!file || (size && fwrite(bytes, size, 1, file) != 1) || fclose(file)) {
        abort();
    }
}

static void save_sound(const char* name, int rate, int channels)
{
    float samples[4 * FRAMES];
    for (int s = 0; s < channels * FRAMES; ++s) {
        samples[s] = 1.0F / (float)(s + 1);
    }
    SF_INFO info = {
        .samplerate = rate, .channels = channels, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open(name, SFM_WRITE, &info);
    if (!file || sf_writef_float(file, samples, FRAMES) != FRAMES || sf_close(file)) {
        abort();
    }
}

static void enter_folder(void)
{
    static bool is_entered;
    char folder[] = "sandbox-XXXXXX";
    if (is_entered) {
        return;
    }
    if (!mkdtemp(folder) || chdir(folder) || mkdir("sub", 0700)) {
        abort();
    }
    is_entered = true;
    save_sound("a.wav", 8000, 1);
    save_sound("b c.wav", 8000, 4);
    save_sound("sub/d.wav", 11025, 2);
    save_sound("11025.wav", 11025, 1);
    save_bytes("curve.txt", "20 0\n900 -1\n", 12);
    save_bytes("eq.txt", "Preamp: -1 dB\n", 14);
    save_bytes("e.txt", "0.5\n0.25\n", 9);
}

void load_bytes(const uint8_t* bytes, size_t size, Loading request)
{
    enter_folder();
    save_bytes(input_name, bytes, size);
    const char* name = input_name;
    request.files = &name;
    request.file_count = 1;
    const char* broken = broken_contract(&request);
    if (broken) {
        fprintf(stderr, "%s\n", broken);
        abort();
    }
}
