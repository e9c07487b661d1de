#include "cli/audio/input.h"

#include "cli/audio/container.h"
#include "cli/audio/core_audio.h"
#include "cli/audio/samples.h"
#include "cli/audio/spool.h"
#include "cli/message.h"
#include "dsp/base/limits.h"
#include "dsp/base/ogg.h"
#include "dsp/base/sound_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A header that claims more than this is one that does not know.
#define MOST_FRAMES (INT64_C(1) << 40)

enum {
    SHORTS_AT_ONCE = 32768
};

static bool is_wav(const SF_INFO* info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX;
}

// The size that a WAV header gives to its samples. Only libsndfile has seen the header of a pipe.
static uint32_t declared_bytes(SNDFILE* file)
{
    SF_CHUNK_INFO chunk = {.id = "data", .id_size = 4};
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
    return found && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR ? chunk.datalen : 0;
}

static BfStatus open_sound(const CliInput* input, SF_INFO* info, SNDFILE** sound, BfError* error)
{
    bf_sndfile_open(input->file, SFM_READ, info, sound, error);
    return *sound ? BF_OK
                  : BF_FAIL(error, BF_BAD_FILE, "%s: cannot be read as sound: %s", input->name,
                            error->message);
}

// libsndfile would stop at a wrong size, so from the first sample on the data is read as raw.
// `start` is where that is in a file, and 0 in a pipe.
static BfStatus read_to_the_end(CliInput* input, SF_INFO info, sf_count_t start, BfError* error)
{
    const bool is_big_endian = (info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
    info.format = SF_FORMAT_RAW | (info.format & SF_FORMAT_SUBMASK) |
                  (is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    lseek(input->file, 0, SEEK_SET);
    BF_TRY(open_sound(input, &info, &input->samples, error));
    if (start) {
        sf_command(input->samples, SFC_SET_RAW_START_OFFSET, &start, sizeof start);
        sf_seek(input->samples, 0, SEEK_SET);
    }
    input->frames = 0;
    input->frames_are_sure = false;
    return BF_OK;
}

static BfStatus find_length(CliInput* input, const SF_INFO* info, const struct stat* status,
                            BfError* error)
{
    const bool is_regular = S_ISREG(status->st_mode);
    const uint64_t frame_bytes =
        (uint64_t)cli_sample_bytes(info->format & SF_FORMAT_SUBMASK) * input->channels;
    input->has_16_bits = (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16;
    input->is_lossy = !frame_bytes;
    input->frames = info->frames > 0 && info->frames < MOST_FRAMES ? (uint64_t)info->frames : 0;
    input->frames_are_sure = is_regular && frame_bytes && input->container != SF_FORMAT_FLAC;
    const BfSoundHeader header = is_regular && !input->start
                                     ? bf_sound_header(input->file, (uint64_t)status->st_size)
                                     : (BfSoundHeader){0};
    if (!frame_bytes) {
        input->is_cut_short = header.is_cut_short;
        return BF_OK;
    }
    if (header.is_padded) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "%s: keeps 24 bits in 4 bytes, and does not say in which 3; save it again "
                       "with 24 or 32 bits",
                       input->name);
    }
    const uint32_t declared = is_wav(info) ? declared_bytes(input->header) : 0;
    const bool has_overflowed = is_regular && status->st_size - 8 > (off_t)UINT32_MAX;
    input->is_unfinished = header.is_unfinished && !declared;
    if (is_wav(info) && (bf_is_placeholder_size(declared) || has_overflowed ||
                         input->is_unfinished || (!declared && !is_regular))) {
        const sf_count_t start = header.data_offset ? (sf_count_t)header.data_offset
                                 : is_regular       ? lseek(input->file, 0, SEEK_CUR)
                                                    : 0;
        return read_to_the_end(input, *info, start, error);
    }
    if (header.stray_bytes) {
        return BF_FAIL(
            error, BF_BAD_FILE,
            "%s: %" PRIu64 " bytes follow the samples that its header declares; if they "
            "are sound, `sox --ignore-length` mends the file, and if not, plain `sox` does",
            input->name, header.stray_bytes);
    }
    input->is_cut_short = header.is_cut_short; // a pipe's shows when it ends
    return BF_OK;
}

static void ask_libsndfile(CliInput* input)
{
    static const uint8_t speaker_of[SF_CHANNEL_MAP_MAX] = {
        [SF_CHANNEL_MAP_MONO] = BF_FC,
        [SF_CHANNEL_MAP_LEFT] = BF_FL,
        [SF_CHANNEL_MAP_RIGHT] = BF_FR,
        [SF_CHANNEL_MAP_CENTER] = BF_FC,
        [SF_CHANNEL_MAP_FRONT_LEFT] = BF_FL,
        [SF_CHANNEL_MAP_FRONT_RIGHT] = BF_FR,
        [SF_CHANNEL_MAP_FRONT_CENTER] = BF_FC,
        [SF_CHANNEL_MAP_LFE] = BF_LFE,
        [SF_CHANNEL_MAP_REAR_LEFT] = BF_BL,
        [SF_CHANNEL_MAP_REAR_RIGHT] = BF_BR,
        [SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER] = BF_FLC,
        [SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER] = BF_FRC,
        [SF_CHANNEL_MAP_REAR_CENTER] = BF_BC,
        [SF_CHANNEL_MAP_SIDE_LEFT] = BF_SL,
        [SF_CHANNEL_MAP_SIDE_RIGHT] = BF_SR,
        [SF_CHANNEL_MAP_TOP_CENTER] = BF_TC,
        [SF_CHANNEL_MAP_TOP_FRONT_LEFT] = BF_TFL,
        [SF_CHANNEL_MAP_TOP_FRONT_CENTER] = BF_TFC,
        [SF_CHANNEL_MAP_TOP_FRONT_RIGHT] = BF_TFR,
        [SF_CHANNEL_MAP_TOP_REAR_LEFT] = BF_TBL,
        [SF_CHANNEL_MAP_TOP_REAR_CENTER] = BF_TBC,
        [SF_CHANNEL_MAP_TOP_REAR_RIGHT] = BF_TBR,
    };
    int map[BF_MAX_CHANNELS];
    uint8_t speakers[BF_MAX_CHANNELS];
    if (sf_command(input->header, SFC_WAVEX_GET_AMBISONIC, NULL, 0) == SF_AMBISONIC_B_FORMAT) {
        input->speakers.is_b_format = true;
    } else if (sf_command(input->header, SFC_GET_CHANNEL_MAP_INFO, map,
                          (int)(input->channels * sizeof *map))) {
        for (uint32_t c = 0; c < input->channels; ++c) {
            speakers[c] = (unsigned)map[c] < SF_CHANNEL_MAP_MAX ? speaker_of[map[c]] : 0;
        }
        input->speakers.mask = cli_sort_speakers(speakers, input->channels, &input->order);
    }
}

static void read_channel_map(CliInput* input, const SF_INFO* info)
{
    CliSpeakers* speakers = &input->speakers;
    if (input->container == SF_FORMAT_OGG) {
        const int family = bf_opus_family_at(input->file, input->start);
        input->is_ambix = family == BF_OPUS_AMBISONIC;
        speakers->is_unusual = family > BF_OPUS_SURROUND;
        speakers->mask =
            speakers->is_unusual ? 0 : cli_ogg_speakers(input->channels, &input->order);
    } else if (input->container == SF_FORMAT_FLAC) {
        speakers->mask = cli_flac_mask(input->flac, input->channels);
        input->has_strange_map = (uint32_t)__builtin_popcount(speakers->mask) > input->channels;
        speakers->mask = input->has_strange_map ? 0 : speakers->mask;
        speakers->is_unusual = !speakers->mask;
    } else if (cli_has_core_audio_layout(info) && input->can_rewind) {
        input->has_strange_map =
            !cli_core_audio_read((CliCoreAudioFile){input->header, input->file, input->start}, info,
                                 speakers, &input->order);
    } else {
        ask_libsndfile(input);
    }
    speakers->is_unusual |= input->has_strange_map;
    // Mono and stereo are the same with a map and without.
    if (!cli_needs_mask(*speakers, input->channels)) {
        speakers->mask = 0;
    }
}

static BfStatus read_header(CliInput* input, BfError* error)
{
    struct stat status;
    if (fstat(input->file, &status)) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", input->name, strerror(errno));
    }
    const bool is_regular = S_ISREG(status.st_mode);
    const char* fault = S_ISDIR(status.st_mode)         ? "is a folder"
                        : isatty(input->file)           ? "is a terminal, not sound"
                        : is_regular && !status.st_size ? "is empty"
                                                        : NULL;
    if (fault) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", input->name, fault);
    }
    SF_INFO info = {0};
    input->flac = is_regular && !input->start ? cli_flac_read_metadata(input->file) : NULL;
    input->decoder = input->flac ? bf_flac_open(input->file, &info) : NULL;
    BF_TRY(input->decoder ? BF_OK : open_sound(input, &info, &input->header, error));
    input->samples = input->header;
    input->container = info.format & SF_FORMAT_TYPEMASK;
    input->can_rewind = is_regular;
    if (!is_regular && !cli_can_stream(&info)) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: this format cannot be read from a pipe; WAV can",
                       input->name);
    }
    input->rate = (uint32_t)info.samplerate;
    input->channels = (uint32_t)info.channels;
    if (input->rate < BF_MIN_RATE || input->rate > BF_MAX_RATE) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "%s: its rate is %u Hz, and the limits are %u to %u Hz", input->name,
                       input->rate, BF_MIN_RATE, BF_MAX_RATE);
    }
    if (input->channels > BF_MAX_CHANNELS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%s: has %u channels, and the limit is %u",
                       input->name, input->channels, BF_MAX_CHANNELS);
    }
    read_channel_map(input, &info);
    return find_length(input, &info, &status, error);
}

static bool is_open(const CliInput* input)
{
    return input->header || input->decoder;
}

// Takes `file` over.
static BfStatus start(CliInput* input, const char* name, int file, BfError* error)
{
    *input = (CliInput){.name = name, .file = file, .start = lseek(file, 0, SEEK_CUR)};
    const BfStatus status = read_header(input, error);
    if (!is_open(input)) {
        close(file);
    }
    return status;
}

BfStatus cli_input_open(CliInput* input, const char* path, bool will_rewind, BfError* error)
{
    const char* name = strcmp(path, "-") == 0 ? "standard input" : path;
    *input = (CliInput){.name = name};
    int file = cli_open_for_reading(path);
    if (file < 0) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", name, strerror(errno));
    }
    if (will_rewind || cli_needs_spooling(file)) {
        const BfStatus status = cli_spool(&file, name, error);
        if (status != BF_OK) {
            close(file);
            return status;
        }
    }
    return start(input, name, file, error);
}

BfStatus cli_input_rewind(CliInput* input, BfError* error)
{
    const int file = fcntl(input->file, F_DUPFD_CLOEXEC, 0);
    cli_input_close(input);
    if (file < 0 || lseek(file, input->start, SEEK_SET) < 0) {
        bf_error_set(error, "%s: cannot be read twice: %s", input->name, strerror(errno));
        close(file);
        return BF_BAD_FILE;
    }
    return start(input, input->name, file, error);
}

CliInput cli_input_noise(uint32_t rate, uint32_t channels, uint64_t frames)
{
    return (CliInput){.name = "white noise",
                      .rate = rate,
                      .channels = channels,
                      .frames = frames,
                      .frames_are_sure = true};
}

static size_t read_noise(const CliInput* input, float* samples, size_t frames)
{
    const uint64_t left = input->frames - input->frames_read;
    frames = left < frames ? (size_t)left : frames;
    const uint32_t first = (uint32_t)(input->frames_read * input->channels);
    for (size_t i = 0; i < frames * input->channels; ++i) {
        samples[i] = (float)cli_random(first + (uint32_t)i) * 0x1p-32F - 0.5F;
    }
    return frames;
}

// Left to itself, libsndfile converts 16 bits one by one, with a system call for each 8 KiB.
static sf_count_t read_shorts(const CliInput* input, float* samples, size_t frames)
{
    short words[SHORTS_AT_ONCE];
    const size_t most = SHORTS_AT_ONCE / input->channels;
    size_t done = 0;
    for (size_t count = most; count == most && done < frames && !sf_error(input->samples);
         done += count) {
        const size_t wanted = frames - done < most ? frames - done : most;
        const sf_count_t got = sf_readf_short(input->samples, words, (sf_count_t)wanted);
        count = got > 0 ? (size_t)got : 0;
        float* to = samples + done * input->channels;
        for (size_t i = 0; i < count * input->channels; ++i) {
            to[i] = (float)words[i] * 0x1p-15F;
        }
    }
    return (sf_count_t)done;
}

// Returns a failure's cause, or null.
static const char* decode(const CliInput* input, float* samples, size_t* frames)
{
    if (input->decoder) {
        return bf_flac_read(input->decoder, samples, frames);
    }
    const sf_count_t count = input->has_16_bits
                                 ? read_shorts(input, samples, *frames)
                                 : sf_readf_float(input->samples, samples, (sf_count_t)*frames);
    *frames = count < 0 ? 0 : (size_t)count;
    return count < 0 || sf_error(input->samples) ? sf_strerror(input->samples) : NULL;
}

BfStatus cli_input_read(CliInput* input, float* samples, size_t* frames, BfError* error)
{
    const size_t wanted = *frames;
    if (is_open(input)) {
        const char* cause = decode(input, samples, frames);
        if (cause) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: cannot be read past frame %" PRIu64 ": %s",
                           input->name, input->frames_read, cause);
        }
        input->bad_samples +=
            input->has_16_bits ? 0 : cli_scrub(samples, *frames * input->channels);
        cli_order_from_file(&input->order, samples, input->channels, *frames);
    } else {
        *frames = read_noise(input, samples, wanted);
    }
    input->frames_read += *frames;
    if (!input->frames_read) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: holds no audio", input->name);
    }
    // The length of a lossy file can be an estimate.
    input->is_cut_short |=
        *frames < wanted && input->frames_read < input->frames && !input->is_lossy;
    return BF_OK;
}

void cli_input_warn(const CliInput* input)
{
    if (input->is_cut_short) {
        cli_warn("%s: is cut short, and ends after %" PRIu64 " frames", input->name,
                 input->frames_read);
    }
    if (input->is_unfinished) {
        cli_warn("%s: its header was never finished, so it is read to its end", input->name);
    }
    if (input->has_strange_map) {
        cli_warn("%s: its channel map is not one of WAV's speakers, so the channels stay in the "
                 "file's order and get no map",
                 input->name);
    }
    if (input->bad_samples) {
        cli_warn("%s: %" PRIu64 " %s NaN or infinite, and read as 0", input->name,
                 input->bad_samples, input->bad_samples == 1 ? "sample was" : "samples were");
    }
}

void cli_input_close(CliInput* input)
{
    if (input->samples && input->samples != input->header) {
        sf_close(input->samples);
    }
    if (input->header) {
        sf_close(input->header);
    }
    bf_flac_close(input->decoder);
    if (is_open(input)) {
        close(input->file);
    }
    if (input->flac) {
        FLAC__metadata_chain_delete(input->flac);
    }
    input->header = input->samples = NULL;
    input->decoder = NULL;
    input->flac = NULL;
}
