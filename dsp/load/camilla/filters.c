#include "dsp/load/camilla/filters.h"

#include "dsp/load/camilla/biquads.h"
#include "dsp/load/camilla/conv.h"

#define MOST_DB 150.0
#define MOST_FACTOR 3e7
// An all-pass for less of a frame than this would ring past the limit of taps, and only acts on the
// last hertz under half the rate.
#define LEAST_FRACTION 4e-6
#define LOUDNESS_RANGE_DB 20.0 // under the reference, where the boost is whole

static const char* const faders[BF_CAMILLA_FADERS] = {"Main", "Aux1", "Aux2", "Aux3", "Aux4"};

static void note(const BfCamillaFilter* filter, const char* what)
{
    bf_note(filter->setup->yaml.loader, "%s: line %u: '%.*s' %s", filter->setup->path,
            filter->node->line, BF_YAML_SHOWN(filter->node->key), what);
}

static BfStatus scale(BfCamillaFilter* filter, double factor)
{
    return bf_pipeline_gain(&filter->setup->pipeline, filter->channels, factor, 0);
}

double bf_camilla_take_factor(BfKeys* keys, double usual_gain)
{
    static const char* const scales[] = {"dB", "linear"};
    const double factor =
        BF_KEYS_ROW(keys, "scale", false, scales) == scales
            ? pow(10, bf_keys_number(keys, "gain", usual_gain, -10000, MOST_DB) / 20)
            : bf_keys_number(keys, "gain", usual_gain, -MOST_FACTOR, MOST_FACTOR);
    const bool is_inverted = bf_keys_flag(keys, "inverted");
    return bf_keys_flag(keys, "mute") ? 0 : is_inverted ? -factor : factor;
}

static BfStatus read_gain(BfCamillaFilter* filter)
{
    const double factor = bf_camilla_take_factor(&filter->keys, BF_NEEDED);
    BF_TRY(bf_keys_close(&filter->keys));
    return scale(filter, factor);
}

// --- Delay, which each version has in its own way.

typedef struct {
    double whole;   // frames
    uint32_t order; // of the all-pass that follows them; 0 for none
    double a1;
    double a2;
} Delay;

// Up to version 3.
static Delay split_simply(double frames)
{
    const double fraction = frames - floor(frames);
    return (Delay){floor(frames), fraction >= LEAST_FRACTION, 1 - fraction, 0};
}

// Thiran's all-pass, for 0.1 to 1.1 frames in the first order, and for 1.1 to 2.1 in the second.
static Delay split_as_thiran(double frames)
{
    if (frames < 1.1) {
        return (Delay){0, frames >= 0.1, (1 - frames) / (1 + frames), 0};
    }
    const double whole = floor(frames) - (frames - floor(frames) + 1 < 1.1 ? 2 : 1);
    const double rest = frames - whole;
    const double a1 = 2 * (2 - rest) / (1 + rest);
    return (Delay){whole, 2, a1, a1 / 2 * (1 - rest) / (2 + rest)};
}

// In CamillaDSP's order of operations, since the last bit may decide a frame.
static double take_frames(BfCamillaFilter* filter)
{
    typedef struct {
        const char* name;
        double parts; // of a second or a metre; 0 for frames
        double speed;
    } Unit;
    static const Unit units[] = {
        {"ms", 1e3, 1}, {"us", 1e6, 1}, {"mm", 1e3, 343}, {"samples", 0, 1}};
    const Unit* unit = BF_KEYS_ROW(&filter->keys, "unit", false, units);
    const double amount = bf_keys_number(&filter->keys, "delay", BF_NEEDED, 0, 1e9);
    return unit->parts > 0 ? amount / unit->parts * filter->rate / unit->speed : amount;
}

static BfStatus read_delay(BfCamillaFilter* filter)
{
    BfCamilla* setup = filter->setup;
    const double frames = take_frames(filter);
    Delay delay = !bf_keys_flag(&filter->keys, "subsample") ? (Delay){.whole = round(frames)}
                  : setup->version < 4                      ? split_simply(frames)
                                                            : split_as_thiran(frames);
    BF_TRY(bf_keys_close(&filter->keys));
    if (delay.whole == 0 && (setup->version == 2 || setup->version == 3)) {
        note(filter, "delays by a whole frame, which is the least in CamillaDSP 2 and 3");
        delay.whole = 1;
    }
    BF_TRY(bf_pipeline_gain(&setup->pipeline, filter->channels, 1, delay.whole));
    BfCoefficients allpass = {.a = {1, delay.a1, delay.a2}, .order = delay.order};
    for (uint32_t k = 0; k <= delay.order; ++k) {
        allpass.b[k] = allpass.a[delay.order - k];
    }
    return delay.order
               ? bf_pipeline_recursion(&setup->pipeline, filter->channels, &allpass, filter->rate)
               : BF_OK;
}

// --- What is no fixed linear filter.

double bf_camilla_rest_fader(BfCamilla* setup, size_t fader, BfKeys* keys, const char* key)
{
    const double db = fmin(0, bf_keys_number(keys, key, 0, -MOST_DB, MOST_DB));
    setup->fader_db[fader] = fmin(setup->fader_db[fader], db);
    if (db < 0 && keys->status == BF_OK) {
        bf_note(setup->yaml.loader, "%s: the fader %s rests at its limit of %g dB", setup->path,
                faders[fader], db);
    }
    return pow(10, db / 20);
}

static size_t take_fader(BfKeys* keys)
{
    bf_keys_skip(keys, "ramp_time");
    return (size_t)((const char* const*)BF_KEYS_ROW(keys, "fader", false, faders) - faders);
}

static BfStatus read_volume(BfCamillaFilter* filter)
{
    BfKeys* keys = &filter->keys;
    const double factor = bf_camilla_rest_fader(filter->setup, take_fader(keys), keys, "limit");
    BF_TRY(bf_keys_close(keys));
    if (factor == 1) {
        note(filter, "is a Volume, and counts as a wire, as it does with its fader at 0 dB");
    }
    return scale(filter, factor);
}

static BfStatus read_loudness(BfCamillaFilter* filter)
{
    BfKeys* keys = &filter->keys;
    const double level = filter->setup->fader_db[take_fader(keys)];
    const double reference = bf_keys_number(keys, "reference_level", BF_NEEDED, -100, 20);
    const double share = fmin(1, (reference - level) / LOUDNESS_RANGE_DB);
    const double low_db = share * bf_keys_number(keys, "low_boost", 10, 0, 20);
    const double high_db = share * bf_keys_number(keys, "high_boost", 10, 0, 20);
    const bool lowers_middle = bf_keys_flag(keys, "attenuate_mid");
    BF_TRY(bf_keys_close(keys));
    if (share <= 0.01) {
        note(filter, "is a Loudness, and counts as a wire, as it does with its fader at rest");
        return BF_OK;
    }
    note(filter, "is a Loudness, and keeps the boost that it has with its fader at rest");
    BF_TRY(bf_camilla_lift_ends(filter, low_db, high_db));
    return scale(filter, lowers_middle ? pow(10, -fmax(low_db, high_db) / 20) : 1);
}

static BfStatus pass_dither(BfCamillaFilter* filter)
{
    note(filter, "is dither, and is passed over");
    return BF_OK;
}

static BfStatus refuse_limiter(BfCamillaFilter* filter)
{
    return BF_FAIL(
        filter->setup->yaml.loader->error, BF_BAD_FILE,
        "a Limiter is no linear filter, and may be protecting a driver; if it is safe to "
        "play without it, take its name out of the pipeline");
}

static BfStatus read_filter(BfCamilla* setup, const BfYamlNode* node, const BfSelection* channels,
                            uint32_t rate)
{
    typedef struct {
        const char* name;
        BfCamillaReader* read;
    } Kind;
    static const Kind kinds[] = {
        {"Biquad", bf_camilla_biquad}, {"BiquadCombo", bf_camilla_combo},
        {"Conv", bf_camilla_conv},     {"DiffEq", bf_camilla_difference_equation},
        {"Gain", read_gain},           {"Delay", read_delay},
        {"Volume", read_volume},       {"Loudness", read_loudness},
        {"Dither", pass_dither},       {"Limiter", refuse_limiter},
    };
    setup->yaml.line = node->line;
    BfKeys keys = bf_keys_open(&setup->yaml, node);
    const Kind* kind = BF_KEYS_ROW(&keys, "type", true, kinds);
    const BfYamlNode* parameters = bf_keys_node(&keys, "parameters", BF_YAML_MAP, false);
    BF_TRY(bf_keys_close(&keys));
    BfCamillaFilter filter = {setup, node, channels, rate, bf_keys_open(&setup->yaml, parameters)};
    BF_TRY(filter.keys.status);
    BF_TRY(bf_pipeline_work_at(&setup->pipeline, rate));
    return kind->read(&filter);
}

BfStatus bf_camilla_add_filter(BfCamilla* setup, const BfYamlNode* node,
                               const BfSelection* channels, uint32_t rate)
{
    BfError* error = setup->yaml.loader->error;
    const BfStatus status = read_filter(setup, node, channels, rate);
    return status == BF_OK ? BF_OK
                           : BF_FAIL(error, status, "filter '%.*s': %s", BF_YAML_SHOWN(node->key),
                                     error->message);
}
