#include "cli/render/finished.h"

#include "cli/audio/input.h"
#include "cli/render/names.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_AT_ONCE = 8192
};

static bool reads_to_its_end(CliInput* input)
{
    float samples[SAMPLES_AT_ONCE];
    const size_t most = SAMPLES_AT_ONCE / input->channels;
    for (size_t frames = most; frames == most;) {
        BfError error;
        if (cli_input_read(input, samples, &frames, &error) != BF_OK) {
            return false;
        }
    }
    return input->frames_read >= input->frames;
}

bool cli_is_finished(const char* path)
{
    char* place = cli_is_stream(path) ? NULL : cli_resolve(path);
    CliInput input = {0};
    BfError error;
    const bool is_finished = place && cli_input_open(&input, place, false, &error) == BF_OK &&
                             input.frames && !input.is_cut_short &&
                             (input.frames_are_sure || reads_to_its_end(&input));
    cli_input_close(&input);
    free(place);
    return is_finished;
}

bool cli_has_size(const char* path, uint64_t bytes)
{
    struct stat status;
    return !cli_is_stream(path) && cli_stat_resolved(path, &status) &&
           (uint64_t)status.st_size == bytes;
}

static bool have_same_bytes(const char* const paths[2])
{
    FILE* files[] = {fopen(paths[0], "re"), fopen(paths[1], "re")};
    bool are_same = files[0] && files[1];
    char bytes[2][BUFSIZ];
    for (size_t count = BUFSIZ; are_same && count == BUFSIZ;) {
        count = fread(bytes[0], 1, BUFSIZ, files[0]);
        are_same =
            fread(bytes[1], 1, BUFSIZ, files[1]) == count && memcmp(bytes[0], bytes[1], count) == 0;
    }
    for (int f = 0; f < 2; ++f) {
        if (files[f]) {
            fclose(files[f]);
        }
    }
    return are_same;
}

static bool have_same_sound(const char* const paths[2])
{
    CliInput old = {0};
    CliInput fresh = {0};
    BfError error;
    bool are_same = cli_input_open(&old, paths[0], false, &error) == BF_OK &&
                    cli_input_open(&fresh, paths[1], false, &error) == BF_OK && !old.is_cut_short &&
                    old.rate == fresh.rate && old.channels == fresh.channels;
    float samples[2][SAMPLES_AT_ONCE];
    const size_t most = are_same ? SAMPLES_AT_ONCE / fresh.channels : 0;
    for (size_t frames = most, fresh_frames = most; are_same && frames == most;) {
        are_same = cli_input_read(&old, samples[0], &frames, &error) == BF_OK &&
                   cli_input_read(&fresh, samples[1], &fresh_frames, &error) == BF_OK &&
                   frames == fresh_frames &&
                   memcmp(samples[0], samples[1], frames * fresh.channels * sizeof(float)) == 0;
    }
    cli_input_close(&old);
    cli_input_close(&fresh);
    return are_same;
}

bool cli_is_there_already(CliTarget* target, CliFileFormat format)
{
    char draft[sizeof "/proc/self/fd/2147483647"];
    snprintf(draft, sizeof draft, "/proc/self/fd/%d", fileno(target->stream));
    const char* const paths[] = {target->path, draft};
    return target->path && fflush(target->stream) == 0 &&
           (cli_is_raw(format) ? have_same_bytes(paths) : have_same_sound(paths));
}
