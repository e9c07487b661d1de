#include "cli/render/finished.h"

#include "cli/audio/input.h"
#include "cli/render/names.h"

#include <stdlib.h>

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
