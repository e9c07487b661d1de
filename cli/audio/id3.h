// ID3v2, the tags of MP3 files and of some WAV and AIFF files.
#pragma once

#include "cli/audio/tags.h"
#include "cli/audio/target.h"

#define CLI_ID3_HEADER_BYTES 10

// The size of the whole tag that has this header; 0 if it is not one.
size_t cli_id3_size(const uint8_t* header);

// Adds the texts of versions 2.2 to 2.4, and notes every other frame as lost. Changes `bytes`.
void cli_id3_read(CliTags* tags, uint8_t* bytes, size_t size);

// Version 2.4 in UTF-8, for the start of an MP3 file. LAME would take the texts for Latin-1.
void cli_id3_write(const CliTags* tags, CliSink* sink);
