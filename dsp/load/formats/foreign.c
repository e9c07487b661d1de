// Files that people bring and that are not read. Each is refused by name, with a way out, before
// libsndfile or the reader of tables can make samples of it.
#include "dsp/load/formats/formats.h"

#include <string.h>

#define UNPACK "unpack it, and give the filter or the config inside"
#define GIVE_FILTERS "give the filter files that it names, or route them in a jconvolver config"
#define SAVE_MATLAB                                                                                \
    "save the taps as a WAV, with audiowrite('ir.wav', h(:), fs, 'BitsPerSample', 32)"

typedef struct {
    const char* mark;
    const char* name;
    const char* way_out;
} Kind;

// By the file's first bytes.
static const Kind signatures[] = {
    {"MATLAB 5.0 MAT", "a MATLAB file", SAVE_MATLAB},
    {"MATLAB 7.3 MAT", "a MATLAB file", SAVE_MATLAB},
    {"Octave-1-", "an Octave file", SAVE_MATLAB},
    {"\x93NUMPY", "a NumPy file", "save the taps as text, with numpy.savetxt('ir.txt', h)"},
    {"MinPHR0", "an OpenAL set of directions", "give the SOFA file that it was made from"},
    {"PK\3\4", "a ZIP archive", UNPACK},
    {"Rar!\x1A\7", "a RAR archive", UNPACK},
    {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", UNPACK},
    {"\xFD"
     "7zXZ",
     "an xz archive", UNPACK},
    {"\x1F\x8B\x08", "a gzip archive", UNPACK},
    {"\xD0\xCF\x11\xE0\xA1\xB1", "an Office document", "save the taps as CSV"},
};

// By the start of any line.
static const Kind keywords[] = {
    {"#DECODERMATRIX", "an ambix decoder's config", GIVE_FILTERS},
    {"/coeff_scale", "an ambix decoder's config", GIVE_FILTERS},
    {"/dec/speakers", "an AmbDec config",
     "it holds gains and no filter; give the decoder's output to binfold"},
    {"context.modules", "a PipeWire config", GIVE_FILTERS},
    {"BCInFile", "a DRC config", "run drc on it, and give the .pcm file that it writes"},
    {"BREAKPOINTS", "a Dirac Live target curve",
     "keep only its lines of Hz and dB, which can be used as an EQ curve"},
    {"% Coefficient Format: Hexadecimal", "MATLAB's hexadecimal export", "export as decimal"},
    {"% Coefficient Format: Binary", "MATLAB's binary export", "export as decimal"},
    {"SOS Matrix:", "a list of biquads", "give their impulse response"},
    {"<?xml", "XML", "export the filter as a WAV"},
    {"<!DOCTYPE", "a web page", "download the file itself"},
    {"<html", "a web page", "download the file itself"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file itself, with git lfs pull"},
};

static const Kind workspace = {"# name:", "an Octave file of several variables", SAVE_MATLAB};
static const Kind spoilt = {"", "text with control characters, such as colour codes",
                            "take them out"};
static const Kind json = {"", "JSON", "save the taps alone, one on each line"};

// libsndfile reads the MAT files that it has written itself.
static bool is_libsndfiles(BfSpan head)
{
    return bf_span_begins(head, "MATLAB 5.0 MAT-file, written by libsndfile");
}

// The old form has no signature, but five 32-bit numbers and a name.
static bool is_matlab_4(BfSpan head)
{
    uint32_t fields[5];
    if (bf_span_length(head) < sizeof fields + 2) {
        return false;
    }
    memcpy(fields, head.begin, sizeof fields);
    const char* name = head.begin + sizeof fields;
    const size_t length = strnlen(name, (size_t)(head.end - name));
    return fields[0] <= 50 && fields[0] % 10 == 0 && fields[1] && fields[2] && fields[3] <= 1 &&
           length && fields[4] == length + 1 && *name >= 'A' &&
           !bf_span_is((BfSpan){name, name + length}, "samplerate");
}

// No samples are nearly all letters, digits and line ends.
static bool is_spoilt_text(const BfContent* content)
{
    size_t plain = 0;
    for (const char* at = content->head.begin; at < content->head.end; ++at) {
        plain += (*at >= ' ' && *at <= '~') || (*at >= '\t' && *at <= '\r');
    }
    const size_t size = bf_span_length(content->head);
    return !content->raw_format && !content->is_named_raw && bf_span_has(content->head, '\n') &&
           10 * plain >= 9 * size &&
           !bf_looks_like_text((const uint8_t*)content->head.begin, size, false);
}

static const Kind* kind_of_text(BfSpan text)
{
    const BfSpan start = bf_span_trim(text);
    if (bf_span_begins(start, "{") && bf_span_begins(bf_span_skip(start, 1), "\"")) {
        return &json;
    }
    const bool is_octaves = bf_span_begins(start, "# Created by Octave");
    int variables = 0;
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        if (is_octaves && bf_span_begins(line, workspace.mark) && ++variables > 1) {
            return &workspace;
        }
        for (size_t k = 0; !bf_span_begins_number(line) && k < sizeof keywords / sizeof *keywords;
             ++k) {
            if (bf_span_begins(line, keywords[k].mark)) {
                return &keywords[k];
            }
        }
    }
    return NULL;
}

static const Kind* kind_of(const BfContent* content)
{
    for (size_t s = 0; s < sizeof signatures / sizeof *signatures; ++s) {
        const size_t length = strlen(signatures[s].mark);
        // Three bytes may be the chance start of raw samples.
        if ((length > 3 || !content->raw_format) && length <= bf_span_length(content->head) &&
            memcmp(content->head.begin, signatures[s].mark, length) == 0) {
            return is_libsndfiles(content->head) ? NULL : &signatures[s];
        }
    }
    return content->text.begin          ? kind_of_text(content->text)
           : is_matlab_4(content->head) ? signatures
           : is_spoilt_text(content)    ? &spoilt
                                        : NULL;
}

static bool is_foreign(const BfContent* content)
{
    return kind_of(content) != NULL;
}

static BfStatus refuse(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    (void)sound;
    const Kind* kind = kind_of(content);
    return BF_FAIL(loader->error, BF_BAD_FILE, "this is %s, which cannot be read as a filter; %s",
                   kind->name, kind->way_out);
}

const BfFormat bf_format_foreign = {is_foreign, .read = refuse};
