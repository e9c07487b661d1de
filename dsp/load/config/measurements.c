#include "dsp/load/config/measurements.h"

#include "dsp/base/limits.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "dsp/load/formats/table.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_BOOST_DB 6.0
#define LONGEST_RESPONSE 0.5   // seconds from the first sound to half of the energy
#define MOST_CORRECTIONS 1024U // in a load

typedef struct {
    BfFinder* finder;
    uint32_t inputs;
    bool is_one_path;
    uint32_t channel;  // from 1, or 0 for all
    uint32_t speakers; // 0 before the first file
    uint32_t heard;    // measurements of each
    double (*powers)[BF_LEVEL_POINTS];
} Average;

static BfStatus read_wish(BfArguments* arguments, BfFinder* finder, BfCorrectionWish* wish)
{
    wish->from_hz = bf_read_option(arguments, (BfQuantity){"from", 10, 20000, " Hz"}, 0);
    wish->to_hz = bf_read_option(arguments, (BfQuantity){"to", 20, 24000, " Hz"}, 0);
    wish->boost_db = bf_read_option(arguments, (BfQuantity){"boost", 0, 24, " dB"}, USUAL_BOOST_DB);
    BfWords target = {.error = arguments->values.error};
    if (!bf_read_word(arguments, "target", &target.rest) || bf_span_is(target.rest, "flat")) {
        return arguments->values.status;
    }
    BF_TRY(arguments->values.status);
    BfName name;
    BfLocation file;
    bf_words_name(&target, "the target's file name", false, &name);
    BF_TRY(target.status);
    BF_TRY(bf_finder_locate(finder, &name, &file));
    return bf_levels_read(finder->loader, &file, &wish->target);
}

// A file's channels go speaker by speaker, as `binfold measure` writes them.
static BfStatus count_speakers(Average* average, const BfSound* sound)
{
    BfLoader* loader = average->finder->loader;
    const uint32_t channels = average->channel ? 1 : sound->channels;
    const uint32_t speakers = channels > 1 ? average->inputs : 1;
    if (average->channel > sound->channels) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "%s has no channel %u", sound->file.path,
                       average->channel);
    }
    if (channels % speakers || (channels > 1 && average->is_one_path)) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "%s has %u channel%s, for %u speaker%s; choose one with channel=", sound->file.path,
            sound->channels, bf_plural(sound->channels), average->is_one_path ? 1 : speakers,
            bf_plural(average->is_one_path ? 1 : speakers));
    }
    if (average->speakers && average->speakers != speakers) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "%s is of %u speaker%s, and the file before it of %u", sound->file.path,
                       speakers, bf_plural(speakers), average->speakers);
    }
    if (channels > speakers) {
        bf_note(loader, "%s: each speaker is the mean of %u channels", sound->file.path,
                channels / speakers);
    }
    if (!average->speakers &&
        !(average->powers = bf_loader_take(loader, speakers, sizeof *average->powers))) {
        return loader->refusal;
    }
    average->speakers = speakers;
    average->heard += channels / speakers;
    return BF_OK;
}

static bool is_recording(const BfFir* taps, uint32_t rate)
{
    const double all = bf_filter_energy(taps);
    double sum = 0;
    uint32_t rising = 0;
    for (uint32_t t = 0; t < taps->length && sum < all / 2; ++t) {
        sum += (double)taps->taps[t] * taps->taps[t];
        rising += sum > all / 1000;
    }
    return rising > LONGEST_RESPONSE * rate;
}

static BfStatus add_file(Average* average, const BfName* name)
{
    BfLoader* loader = average->finder->loader;
    const BfSound* sound = NULL;
    BF_TRY(bf_finder_get(average->finder, name, &sound));
    BF_TRY(bf_check_length((double)sound->frames, loader->error));
    BF_TRY(count_speakers(average, sound));
    const uint32_t rate = sound->rate ? sound->rate : bf_loader_meet_rate(loader);
    const uint32_t channels = average->channel ? 1 : sound->channels;
    for (uint32_t c = 0; c < channels; ++c) {
        const BfFir taps = {sound->taps[average->channel ? average->channel - 1 : c],
                            (uint32_t)sound->frames};
        if (is_recording(&taps, rate)) {
            return BF_FAIL(
                loader->error, BF_BAD_FILE,
                "%s is no speaker's impulse response; `binfold measure --from` makes one "
                "from the recording of a sweep",
                sound->file.path);
        }
        BfLevelCurve levels;
        BF_TRY(bf_levels_of(&taps, rate, 1.0 / BF_LEVELS_AN_OCTAVE, &levels, loader->error));
        for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
            average->powers[c * average->speakers / channels][p] += pow(10, levels.db[p] / 10.0);
        }
    }
    return BF_OK;
}

static BfStatus add_correction(const Average* average, uint32_t speaker,
                               const BfCorrectionWish* wish)
{
    BfLoader* loader = average->finder->loader;
    BfLoaded* loaded = loader->loaded;
    if (loaded->correction_count == MOST_CORRECTIONS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT, "there are over %u corrections",
                       MOST_CORRECTIONS);
    }
    BfCorrection* all = realloc(loaded->corrections, (loaded->correction_count + 1) * sizeof *all);
    if (!all) {
        return BF_FAIL_MEMORY(loader->error);
    }
    loaded->corrections = all;
    BfCorrection* correction = &all[loaded->correction_count++];
    BfLevelCurve mean;
    for (size_t p = 0; p < BF_LEVEL_POINTS; ++p) {
        const double power = average->powers[speaker][p] / average->heard;
        mean.db[p] = isnan(power) ? NAN : (float)bf_power_db(power);
    }
    if (!bf_design_correction(&mean, wish, correction)) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the measurement of speaker %u is silent",
                       speaker + 1);
    }
    if (correction->from_hz >= correction->to_hz) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the correction would be from %.0f to %.0f Hz; give a from= under its to=",
                       correction->from_hz, correction->to_hz);
    }
    if (correction->from_hz < correction->own_from_hz / 2 ||
        correction->to_hz > 2 * correction->own_to_hz) {
        bf_warn(loader, "correction %zu boosts far outside its speaker's range, %.0f to %.0f Hz",
                loaded->correction_count, correction->own_from_hz, correction->own_to_hz);
    }
    bf_note(loader, "correction %zu is from %.0f to %.0f Hz, with %g dB of headroom",
            loaded->correction_count, correction->from_hz, correction->to_hz,
            correction->headroom_db);
    return BF_OK;
}

BfStatus bf_read_corrections(BfArguments* arguments, BfFinder* finder, uint32_t inputs,
                             bool is_one_path, uint32_t* count)
{
    BfWords* words = &arguments->values;
    BfCorrectionWish wish = {0};
    Average average = {finder, inputs, .is_one_path = is_one_path};
    average.channel =
        (uint32_t)bf_read_option(arguments, (BfQuantity){"channel", 1, BF_MAX_CHANNELS, NULL}, 0);
    BF_TRY(read_wish(arguments, finder, &wish));
    BF_TRY(bf_arguments_finish(arguments));
    do {
        BfName name;
        bf_words_name(words, "a measurement's file name", false, &name);
        BF_TRY(words->status);
        BF_TRY(add_file(&average, &name));
    } while (!bf_words_at_end(words));
    for (*count = 0; *count < average.speakers; ++*count) {
        BF_TRY(add_correction(&average, *count, &wish));
    }
    return BF_OK;
}
