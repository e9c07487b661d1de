// The inputs of a render as one signal: a file, or the files of a gapless batch.
#pragma once

#include "cli/audio/loudness.h"
#include "cli/render/track.h"

// Start with `first`, `last`, `reading` at the first, and `will_rewind`.
typedef struct {
    CliTrack* first;
    CliTrack* last;
    CliTrack* reading;  // its input is open
    CliTrack* culprit;  // of a failure here; else null
    uint64_t frames;    // of all inputs, or 0
    bool will_rewind;   // so a pipe is first copied
    CliLoudness* meter; // is given all that is read; or null
} CliAlbum;

// Finds all that can be known to fail in the inputs, and leaves the first open.
BfStatus cli_album_open(CliAlbum* album, BfError* error);

// Opens a track's input into `input`, which need not be the track's own.
BfStatus cli_album_open_input(const CliAlbum* album, const CliTrack* track, CliInput* input,
                              BfError* error);

BinfoldReadFrames cli_album_read;

BfStatus cli_album_rewind(CliAlbum* album, BfError* error);

void cli_album_close(CliAlbum* album);
