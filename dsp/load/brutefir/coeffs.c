#include "dsp/load/brutefir/coeffs.h"

#include "dsp/load/brutefir/files.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define STOCK_LENGTH 65536U // the filter_length in the defaults file that BruteFIR writes
#define IMPLAUSIBLE_TAP 1e6 // no filter has one, but bytes in the wrong format nearly always do

struct BfBruteFile {
    const char* name;
    BfBruteEncoding encoding;
    BfSound sound;
    BfBruteFile* next;
};

static const char* string_at(BfBruteReader* reader, BfBruteToken place, const char* otherwise)
{
    const char* string = bf_brute_seek(reader, place) ? bf_brute_string(reader) : NULL;
    return string && bf_brute_expect(reader, ';') ? string : otherwise;
}

static BfStatus read_file(BfBruteCoeffs* coeffs, BfBruteFile* file)
{
    BfName name = {.is_quoted = true};
    snprintf(name.text, sizeof name.text, "%s", file->name);
    snprintf(name.written, sizeof name.written, "%s", file->name);
    BF_TRY(bf_finder_locate(&coeffs->finder, &name, &file->sound.file));
    return bf_brute_read_taps(coeffs->finder.loader, file->encoding, &file->sound);
}

// Coeffs that read a file in the same way share its taps. Null after a failure.
static const BfSound* sound_of(BfBruteReader* reader, BfBruteCoeffs* coeffs,
                               const BfBruteBlock* coeff, const char* name)
{
    const char* format = string_at(reader, coeff->values[BF_BRUTE_FORMAT], "text");
    BfBruteEncoding encoding = {0};
    if (reader->status == BF_OK) {
        bf_brute_adopt(reader, bf_brute_find_format(format, &encoding, reader->loader->error));
    }
    const int32_t skip =
        bf_brute_whole_at(reader, coeff->values[BF_BRUTE_SKIP], "skip", INT32_MIN, INT32_MAX, 0);
    encoding.skip = skip > 0 ? (uint32_t)skip : 0;
    if (!bf_brute_seek(reader, coeff->values[BF_BRUTE_FILENAME])) {
        return NULL;
    }
    for (const BfBruteFile* file = coeffs->files; file; file = file->next) {
        if (file->encoding.format == encoding.format && file->encoding.skip == encoding.skip &&
            strcmp(file->name, name) == 0) {
            return &file->sound;
        }
    }
    BfBruteFile* file = bf_brute_allocate(reader, 1, sizeof *file);
    if (!file) {
        return NULL;
    }
    *file = (BfBruteFile){name, encoding, .next = coeffs->files};
    coeffs->files = file;
    return bf_brute_adopt(reader, read_file(coeffs, file)) == BF_OK ? &file->sound : NULL;
}

// Keeps no more than `room` taps. With filter_length left out, that is 0.
static void take_taps(BfBruteReader* reader, const BfSound* sound, uint32_t room, BfTerm* term)
{
    const float* taps = sound->taps[0];
    const char* path = sound->file.path;
    uint64_t length = sound->frames;
    while (length > 1 && taps[length - 1] == 0) {
        --length;
    }
    if (!room && length > STOCK_LENGTH) {
        bf_brute_refuse(reader,
                        "%s: its %" PRIu64
                        " taps may be cut at filter_length, which " BF_BRUTE_LEFT_OUT
                        "; add it to the config",
                        path, length);
    } else if (room && length > room) {
        bf_note(reader->loader,
                "%s: as in BruteFIR, only the first %u of its %" PRIu64 " taps play", path, room,
                length);
        length = room;
    }
    float peak = 0;
    for (uint64_t t = 0; t < length; ++t) {
        peak = fmaxf(peak, fabsf(taps[t]));
    }
    if (peak * term->gain > IMPLAUSIBLE_TAP) {
        bf_brute_refuse(reader, "%s: read as %s it has a tap of %.3g, so that is not its format",
                        path, sound->format, peak);
    }
    term->rate = sound->rate ? sound->rate : term->rate;
    term->length = (uint32_t)length;
    term->taps = taps;
}

// BruteFIR renders its EQ into the coeff, whatever that held, with linear phase. So a flat one
// delays by half the coeff's length, and channels that go round it are early by as much.
static void take_equalizer(BfBruteOutline* outline, const char* name, uint32_t blocks,
                           uint32_t room, BfTerm* term)
{
    const uint32_t middle = bf_brute_frames(outline, blocks ? blocks : 1) / 2;
    term->gain = middle < room ? 1 : 0;
    term->delay += middle;
    bf_note(outline->reader.loader,
            "the run-time EQ in \"%.100s\" is flat, so it only delays by %u frames", name, middle);
}

BfStatus bf_brute_coeff(BfBruteOutline* outline, BfBruteCoeffs* coeffs, uint32_t index,
                        uint32_t delay, BfTerm* term)
{
    BfBruteReader* reader = &outline->reader;
    const BfBruteItem* item = &outline->items[BF_BRUTE_COEFF][index];
    const BfBruteToken* values = item->block->values;
    reader->line = item->block->line;
    if (!values[BF_BRUTE_FILENAME].line) {
        return bf_brute_refuse(reader, "the coeff has no filename");
    }
    const int32_t given =
        bf_brute_whole_at(reader, values[BF_BRUTE_BLOCKS], "blocks", -1,
                          outline->blocks ? (int32_t)outline->blocks : INT32_MAX, -1);
    const uint32_t blocks = given > 0 ? (uint32_t)given : outline->blocks;
    const uint32_t left = outline->blocks ? outline->blocks - delay : blocks;
    const uint32_t room = bf_brute_frames(outline, blocks < left ? blocks : left);
    if (coeffs->is_equalizer[index]) {
        take_equalizer(outline, item->name, blocks, room, term);
        return reader->status;
    }
    if (bf_brute_seek(reader, values[BF_BRUTE_ATTENUATION])) {
        term->gain = bf_brute_attenuation(reader);
        bf_brute_expect(reader, ';');
    }
    if (values[BF_BRUTE_FILENAME].kind == BF_BRUTE_NUMBER) {
        bf_brute_seek(reader, values[BF_BRUTE_FILENAME]);
        return bf_brute_refuse(reader, "the coeff is in another program's shared memory; give a "
                                       "file of its taps");
    }
    const char* name = string_at(reader, values[BF_BRUTE_FILENAME], "");
    const BfSound* sound =
        strcmp(name, "dirac pulse") == 0 ? NULL : sound_of(reader, coeffs, item->block, name);
    if (sound) {
        take_taps(reader, sound, room, term);
    }
    return reader->status;
}
