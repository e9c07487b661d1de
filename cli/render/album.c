#include "cli/render/album.h"

#include <string.h>
#include <sys/stat.h>

static BfStatus check_it_joins(const CliTrack* first, const CliInput* input, BfError* error)
{
    const CliInput* model = &first->input;
    if (input->rate != model->rate || input->channels != model->channels) {
        return BF_FAIL(
            error, BF_BAD_FILE,
            "%s: --gapless needs the first input's %u channel%s at %u Hz, not %u at %u Hz",
            input->name, model->channels, bf_plural(model->channels), model->rate, input->channels,
            input->rate);
    }
    if (input->speakers.mask != model->speakers.mask ||
        input->speakers.is_b_format != model->speakers.is_b_format) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: --gapless needs the first input's channel map",
                       input->name);
    }
    return BF_OK;
}

BfStatus cli_album_open_input(const CliAlbum* album, const CliTrack* track, CliInput* input,
                              BfError* error)
{
    const bool is_alone = album->first == album->last;
    struct stat about;
    if (!is_alone && stat(track->job.input, &about) == 0 && S_ISFIFO(about.st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: --gapless takes files, and no pipe",
                       track->job.input);
    }
    BF_TRY(cli_input_open(input, track->job.input, album->will_rewind, error));
    return check_it_joins(album->first, input, error);
}

static bool is_same_text(const char* a, const char* b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

BfStatus cli_album_open(CliAlbum* album, BfError* error)
{
    bool has_length = true;
    for (CliTrack* track = album->first; track <= album->last; ++track) {
        album->culprit = track;
        if (!is_same_text(track->job.filters, album->first->job.filters)) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "--gapless needs the first line's filter");
        }
        const BfStatus status = cli_album_open_input(album, track, &track->input, error);
        if (track != album->first) {
            cli_input_close(&track->input);
        }
        BF_TRY(status);
        has_length &= track->input.frames != 0;
        album->frames = has_length ? album->frames + track->input.frames : 0;
    }
    album->culprit = NULL;
    return BF_OK;
}

static BfStatus start_reading(CliAlbum* album, CliTrack* track, BfError* error)
{
    cli_input_close(&album->reading->input);
    album->reading = track;
    return cli_album_open_input(album, track, &track->input, error);
}

BfStatus cli_album_read(void* context, float* samples, size_t* frames, BfError* error)
{
    CliAlbum* album = context;
    for (size_t done = 0;;) {
        CliInput* input = &album->reading->input;
        size_t count = *frames - done;
        BfStatus status = cli_input_read(input, samples + done * input->channels, &count, error);
        done += count;
        if (status == BF_OK && (done == *frames || album->reading == album->last)) {
            *frames = done;
            break;
        }
        status = status != BF_OK ? status : start_reading(album, album->reading + 1, error);
        if (status != BF_OK) {
            album->culprit = album->reading;
            return status;
        }
    }
    if (album->meter) {
        cli_loudness_add(album->meter, samples, *frames);
    }
    return BF_OK;
}

BfStatus cli_album_rewind(CliAlbum* album, BfError* error)
{
    const BfStatus status = album->first == album->last
                                ? cli_input_rewind(&album->first->input, error)
                                : start_reading(album, album->first, error);
    album->culprit = status != BF_OK ? album->first : NULL;
    return status;
}

void cli_album_close(CliAlbum* album)
{
    cli_input_close(&album->reading->input);
}
