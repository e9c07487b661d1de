// Writes Opus through libopusenc, and Vorbis through libvorbisenc. libsndfile writes only ten tags.
// It also fills the end of an Opus stream with stale samples, and the last frames then click.
#pragma once

#include "cli/audio/tags.h"
#include "cli/audio/target.h"

#include <sndfile.h>

typedef struct CliOggWriter CliOggWriter;

// Keeps only the sink. A message gives the cause alone. Close the writer even after a failure.
BfStatus cli_ogg_open(CliOggWriter** writer, const SF_INFO* info, const CliTags* tags,
                      CliSink* sink, BfError* error);

// `samples` are interleaved, in Ogg's order. These return a failure's cause, or null.
const char* cli_ogg_write(CliOggWriter* writer, const float* samples, size_t frames);
const char* cli_ogg_finish(CliOggWriter* writer);

// Accepts null.
void cli_ogg_close(CliOggWriter* writer);
