// A preset of Peace, the window for Equalizer APO: an INI file with a bank of sliders for each
// group of speakers. Peace's effects are refused.
#include "dsp/load/apo/translation.h"
#include "dsp/load/text/words.h"

#include <math.h>
#include <string.h>

enum {
    MOST_BANKS = 64,
    MOST_SLIDERS = 128,
    MOST_ORDER = 100,
};

typedef enum {
    HZ,
    DB,
    QUALITY,
    TYPE,
    DISABLED,
    PROPERTIES,
} Property;

typedef struct {
    BfSpan speakers;
    double preamp;
    double delay;
    double is_in_samples;
    double is_graphic;
    double is_off;
    double sliders[MOST_SLIDERS][PROPERTIES];
} Bank;

typedef struct {
    Bank banks[MOST_BANKS];
    BfSpan routing;
    BfSpan commands[3]; // before the sliders, after them, and between the first and the sliders
} Preset;

// A name, and the number at its end, which is 0 if there is none.
typedef struct {
    BfSpan name;
    double number;
} Numbered;

static Numbered numbered(BfSpan text)
{
    Numbered parted = {.name = text};
    while (parted.name.end > text.begin && bf_is_digit(parted.name.end[-1])) {
        --parted.name.end;
    }
    return bf_span_number((BfSpan){parted.name.end, text.end}, &parted.number)
               ? parted
               : (Numbered){.name = text};
}

static bool is_peace(const BfContent* content)
{
    const bool is_named = bf_span_after(bf_span_of(content->file.path), ".peace");
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line) && !bf_span_begins_number(line);) {
        if (bf_span_is_among(line, "[Frequencies] [Gains] [Qualities] [Speakers] [Commands]") ||
            (is_named && bf_span_is(line, "[General]"))) {
            return true;
        }
    }
    return false;
}

// Peace saves an effect's key only when the effect is in use, and these two rest at 1.
static bool is_effect(BfSpan key, BfSpan value)
{
    static const char* const effects[] = {
        "Crossfeed",   "Dampen",     "Stereo",      "Spatial",        "Reverse", "Upmix",
        "Downmix",     "Echo Count", "Fake Stereo", "Channels Delay", "Muting",  "Bass Gain",
        "Treble Gain", "Swap",       "Surround On", "Midside Gain",
    };
    const bool rests_at_1 = bf_span_is(key, "Crossfeed") || bf_span_begins(key, "Dampen");
    for (size_t e = 0; e < sizeof effects / sizeof *effects; ++e) {
        if (bf_span_begins(key, effects[e])) {
            return !bf_span_is(value, rests_at_1 ? "1" : "0");
        }
    }
    return false;
}

// Where the number of that key goes, or null.
static double* place_of(Preset* preset, Numbered section, Numbered key)
{
    static const char* const names[PROPERTIES][2] = {{"Frequencies", "Frequency"},
                                                     {"Gains", "Gain"},
                                                     {"Qualities", "Quality"},
                                                     {"Filters", "Filter"},
                                                     {"Disabled", "Disabled"}};
    for (Property p = HZ; p < PROPERTIES && key.number >= 1; ++p) {
        if (bf_span_is(section.name, names[p][0]) && bf_span_is(key.name, names[p][1])) {
            return &preset->banks[(size_t)section.number].sliders[(size_t)key.number - 1][p];
        }
    }
    if (!bf_span_is(section.name, "General") || key.number >= MOST_BANKS) {
        return NULL;
    }
    Bank* bank = &preset->banks[(size_t)key.number];
    return bf_span_is(key.name, "PreAmp")       ? &bank->preamp
           : bf_span_is(key.name, "Delay")      ? &bank->delay
           : bf_span_is(key.name, "Delay Unit") ? &bank->is_in_samples
           : bf_span_is(key.name, "GraphicEQ")  ? &bank->is_graphic
           : bf_span_is(key.name, "Off")        ? &bank->is_off
                                                : NULL;
}

static void take_value(Preset* preset, Numbered section, BfSpan whole_key, BfWords* value)
{
    const Numbered key = numbered(whole_key);
    if (is_effect(whole_key, value->rest)) {
        bf_words_refuse(
            value,
            "Peace's effect '%.*s' cannot be read from a preset; give the peace.txt that "
            "Peace writes for it in Equalizer APO's config folder",
            bf_span_shown(whole_key), whole_key.begin);
    } else if (section.number >= MOST_BANKS || key.number > MOST_SLIDERS) {
        bf_words_refuse(value, "the preset is over the limit of %d groups of %d sliders",
                        MOST_BANKS, MOST_SLIDERS);
    } else if (bf_span_is(key.name, "SpeakerTargets") && key.number < MOST_BANKS) {
        preset->banks[(size_t)key.number].speakers = value->rest;
    } else if (bf_span_is(key.name, "Routing")) {
        preset->routing = value->rest;
    } else if (bf_span_is(section.name, "Commands") && key.number < 3) {
        preset->commands[(size_t)key.number] = value->rest;
    } else if (place_of(preset, section, key) && !bf_words_at_end(value)) {
        *place_of(preset, section, key) = bf_words_number(value, "the value");
    }
}

static BfStatus read_preset(BfSpan text, Preset* preset, BfError* error)
{
    static const char* const usual[] = {"all", "L", "R", "C", "SUB", "RL", "RR", "SL", "SR"};
    for (size_t b = 0; b < MOST_BANKS; ++b) {
        preset->banks[b].speakers = bf_span_of(b < sizeof usual / sizeof *usual ? usual[b] : "");
        for (size_t s = 0; s < MOST_SLIDERS; ++s) {
            preset->banks[b].sliders[s][QUALITY] = 1.41;
        }
    }
    Numbered section = {0};
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        if (bf_span_begins(line, "[")) {
            ++line.begin;
            section = numbered(bf_span_split(&line, ']'));
        } else if (bf_span_has(line, '=') && !bf_span_is(section.name, "Sliders")) {
            const BfSpan key = bf_span_trim(bf_span_split(&line, '='));
            BfWords value = {bf_span_trim(line), .error = error};
            take_value(preset, section, key, &value);
            if (value.status != BF_OK) {
                return BF_FAIL(error, value.status, "line %u: %s", lines.number, error->message);
            }
        }
    }
    return BF_OK;
}

// --- The commands that Peace would write.

// For these the quality is the order. A Linkwitz-Riley cut is two Butterworth cuts of half of it.
static void write_cut(FILE* commands, const char* type, double hz, double order, bool is_twice)
{
    const double each = is_twice ? order / 2 : order;
    if (is_twice && (int)each % 2) {
        fprintf(commands, "Filter: ON %s Fc %.15e Q 0.5\n", type, hz);
    }
    for (int k = 0; k < (is_twice ? 2 : 1) * (int)(each / 2); ++k) {
        const int pair = 1 + (is_twice ? k / 2 : k);
        fprintf(commands, "Filter: ON %s Fc %.15e Q %.6f\n", type, hz,
                -0.5 / cos(M_PI * (2 * pair + each - 1) / (2 * each)));
    }
}

static BfStatus write_slider(FILE* commands, const double* slider, BfError* error)
{
    // What each of Peace's types has: a gain, and a Q, a slope, or the order of a cut.
    static const struct {
        const char* name;
        const char* has;
    } types[] = {
        {"PK", "gq"},  {"LPQ", "q"},  {"HPQ", "q"},  {"BP", "q"},   {"LS", "g"},  {"HS", "g"},
        {"NO", "q"},   {"AP", "q"},   {"LSC", "gs"}, {"HSC", "gs"}, {"LPQ", "o"}, {"HPQ", "o"},
        {"LPQ", "oo"}, {"HPQ", "oo"}, {"LSC", "gq"}, {"HSC", "gq"}, {"LS", "gq"}, {"HS", "gq"},
    };
    const size_t type = (size_t)fmin(fabs(slider[TYPE]), 1000);
    if (type >= sizeof types / sizeof *types ||
        (*types[type].has == 'o' && !(slider[QUALITY] >= 0 && slider[QUALITY] <= MOST_ORDER))) {
        return BF_FAIL(error, BF_BAD_FILE, "Peace has no filter of type %g and quality %g",
                       slider[TYPE], slider[QUALITY]);
    }
    const char* has = types[type].has;
    if (*has == 'o') {
        write_cut(commands, types[type].name, slider[HZ], slider[QUALITY], has[1]);
    } else if (*has != 'g' || slider[DB] != 0) {
        fprintf(commands, "Filter: ON %s", types[type].name);
        if (strchr(has, 's')) {
            fprintf(commands, " %.15g dB", slider[QUALITY]);
        }
        fprintf(commands, " Fc %.15e Gain %.15g Q %.15g\n", slider[HZ], slider[DB],
                strchr(has, 'q') ? slider[QUALITY] : 0);
    }
    return BF_OK;
}

static bool is_in_use(const Bank* bank)
{
    bool is = bank->preamp != 0 || bank->delay > 0 || bank->is_graphic != 0;
    for (size_t s = 0; s < MOST_SLIDERS; ++s) {
        is |= bank->sliders[s][DB] != 0 || bank->sliders[s][TYPE] != 0;
    }
    return is;
}

// A group such as "V=L+R" makes its own channel.
static BfStatus write_bank(FILE* commands, const Bank* bank, BfError* error)
{
    BfSpan speakers = bank->speakers;
    if (bf_span_has(speakers, '=')) {
        fprintf(commands, "Copy: %.*s\n", BF_WHOLE(speakers));
    }
    if (!is_in_use(bank)) {
        return BF_OK;
    }
    const BfSpan selected = bf_span_split(&speakers, '=');
    fprintf(commands, "Channel: %.*s\nPreamp: %.15g\nDelay: %.15g %s\n%s", BF_WHOLE(selected),
            bank->preamp, fmax(0, bank->delay), bank->is_in_samples != 0 ? "samples" : "ms",
            bank->is_graphic != 0 ? "GraphicEQ:" : "");
    for (size_t s = 0; s < MOST_SLIDERS; ++s) {
        const double* slider = bank->sliders[s];
        if (slider[HZ] > 0 && bank->is_graphic != 0) {
            fprintf(commands, " %.15g %.15g;", slider[HZ], slider[DB]);
        } else if (slider[HZ] > 0 && slider[DISABLED] == 0) {
            BF_TRY(write_slider(commands, slider, error));
        }
    }
    fputc('\n', commands);
    return BF_OK;
}

// Tabs part their lines.
static void write_commands(FILE* commands, BfSpan lines)
{
    while (lines.begin < lines.end) {
        const BfSpan line = bf_span_split(&lines, '\t');
        fprintf(commands, "%.*s\n", BF_WHOLE(line));
    }
}

static BfStatus translate(BfLoader* loader, BfSpan text, FILE* commands)
{
    Preset* preset = bf_loader_take(loader, 1, sizeof *preset);
    if (!preset) {
        return loader->refusal;
    }
    BF_TRY(read_preset(text, preset, loader->error));
    write_commands(commands, preset->commands[0]);
    write_commands(commands, preset->commands[2]);
    if (preset->routing.begin < preset->routing.end) {
        fprintf(commands, "Copy: %.*s\n", BF_WHOLE(preset->routing));
    }
    for (const Bank* bank = preset->banks; bank < preset->banks + MOST_BANKS; ++bank) {
        BF_TRY(bank->is_off != 0 ? BF_OK : write_bank(commands, bank, loader->error));
    }
    write_commands(commands, preset->commands[1]);
    return BF_OK;
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_apo_translate(loader, content, "Peace preset", translate, response);
}

const BfFormat bf_format_peace = {is_peace, .build = build};
