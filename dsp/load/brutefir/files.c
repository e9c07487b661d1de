#include "dsp/load/brutefir/files.h"

#include "dsp/base/limits.h"
#include "dsp/load/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct BfBruteFormat {
    const char* spellings;
    uint8_t bytes; // 0 for text
    uint8_t bits;  // of an integer, at the low end of the bytes; 0 for a float
    bool is_big_endian;
};

static const BfBruteFormat formats[] = {
    {"text", 0, 0, false},
    {"S8", 1, 8, false},
    {"S16_LE S16_NE", 2, 16, false},
    {"S16_BE", 2, 16, true},
    {"S24_LE S24_3LE S24_NE S24_3NE", 3, 24, false},
    {"S24_BE S24_3BE", 3, 24, true},
    {"S24_4LE S24_4NE", 4, 24, false},
    {"S24_4BE", 4, 24, true},
    {"S32_LE S32_NE", 4, 32, false},
    {"S32_BE", 4, 32, true},
    {"FLOAT_LE", 4, 0, false},
    {"FLOAT_BE", 4, 0, true},
    {"FLOAT64_LE", 8, 0, false},
    {"FLOAT64_BE", 8, 0, true},
};

BfStatus bf_brute_find_format(const char* name, BfBruteEncoding* encoding, BfError* error)
{
    const BfSpan span = bf_span_of(name);
    for (size_t f = 0; f < sizeof formats / sizeof *formats; ++f) {
        if (bf_span_is_among(span, formats[f].spellings)) {
            encoding->format = &formats[f];
            return BF_OK;
        }
    }
    const char* cause =
        bf_span_is(span, "processed") ? "holds BruteFIR's own spectra; give a file of the taps"
        : bf_span_is_among(span, "FLOAT_NE FLOAT64_NE")
            ? "is read by BruteFIR as integers, which makes noise of floats; write _LE for _NE"
            : "is not one of BruteFIR's";
    return BF_FAIL(error, BF_BAD_FILE, "the format \"%.100s\" %s", name, cause);
}

static double decode(const uint8_t* bytes, const BfBruteFormat* format)
{
    union {
        uint64_t word;
        int64_t integer;
        double real;
    } wide = {0}; // the sample, at the top
    for (size_t b = 0; b < format->bytes; ++b) {
        const uint64_t byte = bytes[format->is_big_endian ? b : format->bytes - 1 - b];
        wide.word |= byte << (56 - 8 * b);
    }
    const union {
        uint32_t word;
        float real;
    } narrow = {(uint32_t)(wide.word >> 32)};
    return format->bits ? ldexp((double)wide.integer, 8 * format->bytes - format->bits - 63)
           : format->bytes == sizeof narrow ? narrow.real
                                            : wide.real;
}

static BfStatus read_raw(BfLoader* loader, BfSpan content, const BfBruteFormat* format,
                         BfSound* sound)
{
    BF_TRY(bf_sound_allocate(loader, 1, bf_span_length(content) / format->bytes, sound));
    for (uint64_t t = 0; t < sound->frames; ++t) {
        const double tap = decode((const uint8_t*)content.begin + t * format->bytes, format);
        if (format->bits && fabs(tap) > 1) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "its samples are not 24 bits with their sign, as %s has them since "
                           "BruteFIR 1.0m; they may be S32",
                           sound->format);
        }
        sound->taps[0][t] = (float)tap;
    }
    return BF_OK;
}

// BruteFIR takes the number that each line begins with. Of "1,5e-3" that would be 1.
static BfStatus read_text(BfLoader* loader, BfSpan content, BfSound* sound)
{
    uint64_t count = 0;
    BfSpan line;
    for (BfLines lines = {.rest = content}; bf_lines_next(&lines, &line);) {
        count += line.begin < line.end;
    }
    BF_TRY(bf_sound_allocate(loader, 1, count, sound));
    float* tap = sound->taps[0];
    bool has_more = false;
    for (BfLines lines = {.rest = content}; bf_lines_next(&lines, &line);) {
        if (line.begin == line.end) {
            continue;
        }
        char* end = NULL;
        *tap++ = (float)strtod(line.begin, &end);
        if (end == line.begin) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "line %u does not begin with a number, and the coeff's format is text",
                           lines.number);
        }
        if (*end == ',' && bf_is_digit(end[1]) && !bf_span_has((BfSpan){line.begin, end}, '.')) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "line %u has a decimal comma, at which BruteFIR cuts the number off; "
                           "write a point",
                           lines.number);
        }
        has_more |= end < line.end;
    }
    if (has_more) {
        bf_warn(loader, "%s: as in BruteFIR, only the first number on each line is read",
                sound->file.path);
    }
    return BF_OK;
}

static BfStatus read_open_file(BfLoader* loader, const BfFile* file, BfBruteEncoding encoding,
                               BfSound* sound)
{
    if (encoding.skip >= file->size) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "nothing is left after skipping %u bytes",
                       encoding.skip);
    }
    BF_TRY(bf_file_check_raw(file, encoding.skip, loader->error));
    const uint64_t size = file->size - encoding.skip;
    if (encoding.format->bytes && size / encoding.format->bytes > sound->most_frames) {
        return bf_sound_allocate(loader, 1, size / encoding.format->bytes, sound); // refuses it
    }
    BF_TRY(bf_loader_afford(loader, size));
    char* bytes = calloc(size + 1, 1);
    BfStatus status = bytes ? bf_file_read(file, encoding.skip, bytes, size, loader->error)
                            : BF_FAIL_MEMORY(loader->error);
    if (status == BF_OK) {
        const BfSpan content = {bytes, bytes + size};
        status = encoding.format->bytes ? read_raw(loader, content, encoding.format, sound)
                                        : read_text(loader, content, sound);
    }
    free(bytes);
    return status != BF_OK ? status : bf_sound_finish(loader, sound);
}

BfStatus bf_brute_read_taps(BfLoader* loader, BfBruteEncoding encoding, BfSound* sound)
{
    const char* name = encoding.format->spellings;
    snprintf(sound->format, sizeof sound->format, "%s%.*s", encoding.format->bytes ? "raw " : "",
             (int)strcspn(name, " "), name);
    sound->most_frames = BF_MAX_TAPS;
    BfFile file;
    BfStatus status = bf_file_open(sound->file.path, &file, loader->error);
    if (status == BF_OK) {
        status = read_open_file(loader, &file, encoding, sound);
        bf_file_close(&file);
    }
    return bf_loader_blame(loader, status, sound->file.path);
}
