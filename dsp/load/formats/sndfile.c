// Sound files, through libsndfile.
#include "dsp/base/sound_file.h"
#include "dsp/load/file.h"
#include "dsp/load/formats/formats.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCK_SAMPLES = 8192,
};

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
                                const BfSoundHeader* header, BfSound* sound)
{
    describe(info->format, sound);
    sound->rate = (uint32_t)info->samplerate;
    bf_sound_believe(loader, header, sound);
    if (sf_command(handle, SFC_WAVEX_GET_AMBISONIC, NULL, 0) == SF_AMBISONIC_B_FORMAT &&
        info->channels >= 3) {
        sound->layout.kind = BF_LAYOUT_B_FORMAT;
    }
    const uint64_t promised = info->frames == SF_COUNT_MAX
                                  ? count_frames(handle, info->channels, sound->most_frames)
                                  : (uint64_t)info->frames;
    BF_TRY(bf_sound_allocate(loader, (uint64_t)info->channels, promised, sound));
    sound->frames = read_frames(handle, sound);
    if (sound->frames == 0) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the file is cut short before its first frame");
    }
    sound->is_cut_short |= sound->frames < promised;
    return BF_OK;
}

// The formats whose signatures are too long to be chance. libsndfile also goes by two or three
// bytes, which raw samples and UTF-16 can match, so the rest of its formats are tried last.
static bool has_signature(const BfContent* content)
{
    const uint8_t* head = (const uint8_t*)content->head.begin;
    const size_t size = bf_span_length(content->head);
    static const char* const signatures[] = {"RIFF", "RIFX", "RF64", "BW64", "riff",
                                             "FORM", "caff", "fLaC", "OggS", ".snd"};
    for (size_t s = 0; size >= 4 && s < sizeof signatures / sizeof *signatures; ++s) {
        if (memcmp(head, signatures[s], 4) == 0) {
            return !bf_looks_like_text(head, size, true);
        }
    }
    // These two have headers of text.
    return bf_span_begins(content->head, "NIST_1A\n") || bf_span_begins(content->head, "PVF1\n");
}

static BfStatus read_sound(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const bool is_certain = has_signature(content);
    SF_INFO info = {0};
    SNDFILE* handle = NULL;
    const int code =
        is_certain || !content->is_named_raw
            ? bf_sndfile_open(content->file.descriptor, SFM_READ, &info, &handle, loader->error)
            : SF_ERR_UNRECOGNISED_FORMAT;
    if (code == SF_ERR_UNRECOGNISED_FORMAT && !is_certain) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "this is not a sound file, text or a config, but may be " BF_UNMARKED_TEXT
                         " or raw samples");
    }
    if (!handle) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the sound file is damaged or of a kind that cannot be read (%s)",
                       loader->error->message);
    }
    const BfStatus status = read_open_sound(loader, handle, &info, &content->header, sound);
    sf_close(handle);
    return status;
}

static bool is_anything(const BfContent* content)
{
    (void)content;
    return true;
}

const BfFormat bf_format_sound = {has_signature, .read = read_sound};
const BfFormat bf_format_other_sound = {is_anything, .read = read_sound};
