// Sound files, through libsndfile.
#include "dsp/load/sound.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SAMPLES = 8192,
};

// libsndfile keeps the reason why an open failed in a global.
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

static SNDFILE* open_sound(const BfFile* file, SF_INFO* info, bool* recognised, BfError* error)
{
    // Some versions close the descriptor on failure even when told not to, so it gets its own.
    const int descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    pthread_mutex_lock(&opening);
    SNDFILE* handle = sf_open_fd(descriptor, SFM_READ, info, SF_TRUE);
    *recognised = handle || sf_error(NULL) != SF_ERR_UNRECOGNISED_FORMAT;
    if (!handle) {
        const char* reason = sf_strerror(NULL);
        const size_t length = strlen(reason);
        bf_error_set(error, "the sound file is damaged or of a kind that cannot be read (%.*s)",
                     (int)(length - (length && reason[length - 1] == '.')), reason);
    }
    pthread_mutex_unlock(&opening);
    return handle;
}

static const char* name_of(int format)
{
    SF_FORMAT_INFO info = {.format = format};
    return sf_command(NULL, SFC_GET_FORMAT_INFO, &info, sizeof info) ? "unknown" : info.name;
}

static const char* encoding_name(int encoding)
{
    switch (encoding) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return "8-bit";
    case SF_FORMAT_PCM_16:
        return "16-bit";
    case SF_FORMAT_PCM_24:
        return "24-bit";
    case SF_FORMAT_PCM_32:
        return "32-bit";
    case SF_FORMAT_FLOAT:
        return "32-bit float";
    case SF_FORMAT_DOUBLE:
        return "64-bit float";
    default:
        return name_of(encoding);
    }
}

static void describe(int format, BfSound* sound)
{
    const int container = format & SF_FORMAT_TYPEMASK;
    const char* name = container == SF_FORMAT_WAVEX ? "WAV" : name_of(container);
    snprintf(sound->format, sizeof sound->format, "%.*s, %s", (int)strcspn(name, " "), name,
             encoding_name(format & SF_FORMAT_SUBMASK));
}

// libsndfile shortens a header's count of frames to what the file holds, and says so only in its
// log, as "data : 4000 (should be 100)".
static bool header_promised_more(SNDFILE* handle)
{
    static const char* const sizes[] = {"\ndata : ", " SSND : ", " Data Size   : ", "\nriff : "};
    static const char correction[] = " (should be ";
    char log[4096] = "";
    sf_command(handle, SFC_GET_LOG_INFO, log, sizeof log);
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; ++s) {
        const char* line = strstr(log, sizes[s]);
        char* rest = NULL;
        const long long promised = line ? strtoll(line + strlen(sizes[s]), &rest, 10) : 0;
        // Programs that write to a pipe promise 2 or 4 GiB, and mean "unknown".
        if (line && strncmp(rest, correction, strlen(correction)) == 0 && promised < 0x7F000000 &&
            promised > strtoll(rest + strlen(correction), NULL, 10)) {
            return true;
        }
    }
    return strstr(log, "does not match value from 'ds64'") != NULL;
}

// A FLAC or Ogg stream need not know its length. Counts until just past `most`.
static uint64_t count_frames(SNDFILE* handle, int channels, uint64_t most)
{
    float block[BLOCK_SAMPLES];
    uint64_t frames = 0;
    sf_count_t got = 1;
    while (got > 0 && frames <= most) {
        got = sf_readf_float(handle, block, BLOCK_SAMPLES / channels);
        frames += (uint64_t)got;
    }
    sf_seek(handle, 0, SEEK_SET);
    return frames;
}

static uint64_t read_frames(SNDFILE* handle, const BfSound* sound)
{
    float block[BLOCK_SAMPLES];
    const uint64_t room = BLOCK_SAMPLES / sound->channels;
    uint64_t done = 0;
    for (uint64_t got = 1; got && done < sound->frames; done += got) {
        const uint64_t left = sound->frames - done;
        got = (uint64_t)sf_readf_float(handle, block, (sf_count_t)(left < room ? left : room));
        for (uint32_t c = 0; c < sound->channels; ++c) {
            for (uint64_t f = 0; f < got; ++f) {
                sound->taps[c][done + f] = block[f * sound->channels + c];
            }
        }
    }
    return done;
}

static BfStatus read_open_sound(BfLoader* loader, SNDFILE* handle, const SF_INFO* info,
                                BfSound* sound)
{
    describe(info->format, sound);
    sound->rate = (uint32_t)info->samplerate;
    const uint64_t promised = info->frames == SF_COUNT_MAX
                                  ? count_frames(handle, info->channels, sound->most_frames)
                                  : (uint64_t)info->frames;
    const BfStatus status = bf_sound_allocate(loader, (uint64_t)info->channels, promised, sound);
    if (status != BF_OK) {
        return status;
    }
    sound->frames = read_frames(handle, sound);
    if (sound->frames == 0) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the file is cut short before its first frame");
    }
    if (sound->frames < promised || header_promised_more(handle)) {
        bf_warn(loader, "%s: the file is cut short; using the %" PRIu64 " frames that are there",
                sound->path, sound->frames);
    }
    return BF_OK;
}

BfStatus bf_sound_read_sndfile(BfLoader* loader, const BfFile* file, BfSound* sound,
                               bool* recognised)
{
    SF_INFO info = {0};
    SNDFILE* handle = open_sound(file, &info, recognised, loader->error);
    if (!handle) {
        return BF_BAD_FILE;
    }
    const BfStatus status = read_open_sound(loader, handle, &info, sound);
    sf_close(handle);
    return status;
}
