#include "dsp/load/camilla/biquads.h"

#include <float.h>

#define MOST_DB 150.0
#define LEAST_WIDTH 1e-6 // as a Q, a slope or octaves
#define MOST_WIDTH 1e6
#define STEEPEST_SLOPE 12.0 // dB per octave
#define NO_GAIN 0.001F      // dB; a graphic equalizer leaves such a band out, and a PEQ such a Q

enum {
    HIGHEST_ORDER = 128,
    PEQ_POINTS = 5,
};

typedef struct Type Type;
struct Type {
    const char* name;
    BfStatus (*read)(BfCamillaFilter* filter, const Type* type);
    BfEqKind kind;
};

static double take_hz(BfCamillaFilter* filter, const char* key, double usual)
{
    const double hz = bf_keys_number(&filter->keys, key, usual, -FLT_MAX, FLT_MAX);
    if (!(hz > 0 && hz < filter->rate / 2.0)) {
        bf_keys_refuse(&filter->keys, bf_yaml_find(filter->keys.map, key),
                       "%s must be over 0 and under half the sample rate of %u Hz, not %g", key,
                       filter->rate, hz);
    }
    return hz;
}

static double take_db(BfCamillaFilter* filter, const char* key)
{
    return bf_keys_number(&filter->keys, key, BF_NEEDED, -MOST_DB, MOST_DB);
}

static double take_q(BfCamillaFilter* filter, const char* key)
{
    return bf_keys_number(&filter->keys, key, BF_NEEDED, LEAST_WIDTH, MOST_WIDTH);
}

static BfStatus add_band(BfCamillaFilter* filter, BfEqBand band)
{
    return bf_pipeline_band(&filter->setup->pipeline, filter->channels, band);
}

static BfStatus close_with_section(BfCamillaFilter* filter, BfSection section)
{
    BF_TRY(bf_keys_close(&filter->keys));
    return bf_pipeline_section(&filter->setup->pipeline, filter->channels, section);
}

static double q_of_octaves(double octaves, double hz, uint32_t rate)
{
    const double angle = 2 * M_PI * hz / rate;
    return 0.5 / sinh(M_LN2 / 2 * octaves * angle / sin(angle));
}

static double q_of_slope(double slope, double db)
{
    const double root = pow(10, db / 40);
    return 1 / sqrt((root + 1 / root) * (STEEPEST_SLOPE / slope - 1) + 2);
}

// A Q goes before the other way to give the width.
static BfStatus read_band(BfCamillaFilter* filter, const Type* type)
{
    BfKeys* keys = &filter->keys;
    const bool is_shelf = type->kind == BF_EQ_LOW_SHELF || type->kind == BF_EQ_HIGH_SHELF;
    const bool is_cut = type->kind == BF_EQ_LOWPASS || type->kind == BF_EQ_HIGHPASS;
    BfEqBand band = {type->kind, .hz = take_hz(filter, "freq", BF_NEEDED)};
    band.db = is_shelf || type->kind == BF_EQ_PEAK ? take_db(filter, "gain") : 0;
    const char* other = is_shelf ? "slope" : "bandwidth";
    if (is_cut || bf_yaml_find(keys->map, "q") || !bf_yaml_find(keys->map, other)) {
        band.q = take_q(filter, "q");
    } else if (is_shelf) {
        band.q = q_of_slope(bf_keys_number(keys, other, BF_NEEDED, LEAST_WIDTH, STEEPEST_SLOPE),
                            band.db);
    } else {
        band.q = q_of_octaves(take_q(filter, other), band.hz, filter->rate);
    }
    // CamillaDSP lets these stand where they have no effect.
    bf_keys_skip(keys, is_cut ? "" : "q gain slope bandwidth");
    BF_TRY(bf_keys_close(keys));
    return add_band(filter, band);
}

// (high s + low) / (s + 1), as a section with s + 1 above and below.
static BfStatus read_first_order(BfCamillaFilter* filter, const Type* type)
{
    double corner = bf_warp(take_hz(filter, "freq", BF_NEEDED), filter->rate);
    double low = type->kind != BF_EQ_HIGHPASS;
    double high = type->kind == BF_EQ_ALLPASS ? -1 : type->kind != BF_EQ_LOWPASS;
    if (type->kind == BF_EQ_LOW_SHELF || type->kind == BF_EQ_HIGH_SHELF) {
        *(type->kind == BF_EQ_LOW_SHELF ? &low : &high) = pow(10, take_db(filter, "gain") / 20);
        corner *= sqrt(high / low);
    }
    return close_with_section(filter, (BfSection){corner, 2, high, high + low, low});
}

static BfStatus read_general_notch(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    const double pole = bf_warp(take_hz(filter, "freq_p", BF_NEEDED), filter->rate);
    const double zero = bf_warp(take_hz(filter, "freq_z", BF_NEEDED), filter->rate);
    const double damping = 1 / take_q(filter, "q_p");
    const double low = zero * zero / (pole * pole);
    const double gain = bf_keys_flag(&filter->keys, "normalize_at_dc") ? 1 / low : 1;
    return close_with_section(filter, (BfSection){pole, damping, gain, 0, gain * low});
}

// Its bilinear transform is exact half-way between the two frequencies.
static BfStatus read_linkwitz_transform(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    const double actual = take_hz(filter, "freq_act", BF_NEEDED);
    const double actual_q = take_q(filter, "q_act");
    const double target = take_hz(filter, "freq_target", BF_NEEDED);
    const double target_q = take_q(filter, "q_target");
    const double middle = (actual + target) / 2;
    const double ratio = actual / target;
    return close_with_section(filter,
                              (BfSection){bf_warp(middle, filter->rate) * target / middle,
                                          1 / target_q, 1, ratio / actual_q, ratio * ratio});
}

static BfStatus read_free(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    BfCoefficients biquad = {.a = {1}, .order = 2};
    static const char* const names[] = {"b0", "b1", "b2", "a1", "a2"};
    for (size_t n = 0; n < 5; ++n) {
        *(n < 3 ? &biquad.b[n] : &biquad.a[n - 2]) =
            bf_keys_number(&filter->keys, names[n], BF_NEEDED, -FLT_MAX, FLT_MAX);
    }
    BF_TRY(bf_keys_close(&filter->keys));
    return bf_pipeline_recursion(&filter->setup->pipeline, filter->channels, &biquad, filter->rate);
}

BfStatus bf_camilla_biquad(BfCamillaFilter* filter)
{
    static const Type types[] = {
        {"Peaking", read_band, BF_EQ_PEAK},
        {"Lowshelf", read_band, BF_EQ_LOW_SHELF},
        {"Highshelf", read_band, BF_EQ_HIGH_SHELF},
        {"Lowpass", read_band, BF_EQ_LOWPASS},
        {"Highpass", read_band, BF_EQ_HIGHPASS},
        {"Bandpass", read_band, BF_EQ_BANDPASS},
        {"Notch", read_band, BF_EQ_NOTCH},
        {"Allpass", read_band, BF_EQ_ALLPASS},
        {"LowshelfFO", read_first_order, BF_EQ_LOW_SHELF},
        {"HighshelfFO", read_first_order, BF_EQ_HIGH_SHELF},
        {"LowpassFO", read_first_order, BF_EQ_LOWPASS},
        {"HighpassFO", read_first_order, BF_EQ_HIGHPASS},
        {"AllpassFO", read_first_order, BF_EQ_ALLPASS},
        {"GeneralNotch", .read = read_general_notch},
        {"LinkwitzTransform", .read = read_linkwitz_transform},
        {"Free", .read = read_free},
    };
    const Type* type = BF_KEYS_ROW(&filter->keys, "type", true, types);
    return filter->keys.status != BF_OK ? filter->keys.status : type->read(filter, type);
}

// --- Several biquads under one name.

// Butterworth cuts in series, whose orders add up to the given one.
static BfStatus read_cuts(BfCamillaFilter* filter, const Type* type, uint32_t times)
{
    const double hz = take_hz(filter, "freq", BF_NEEDED);
    const uint32_t order = bf_keys_count(&filter->keys, "order", BF_NEEDED, times, HIGHEST_ORDER);
    if (order % times) {
        bf_keys_refuse(&filter->keys, bf_yaml_find(filter->keys.map, "order"),
                       "a Linkwitz-Riley filter's order must be even, not %u", order);
    }
    BF_TRY(bf_keys_close(&filter->keys));
    BfEqBand bands[HIGHEST_ORDER / 2];
    const size_t count =
        bf_butterworth_bands(type->kind == BF_EQ_HIGHPASS, hz, order / times, bands);
    for (size_t b = 0; b < count * times; ++b) {
        BF_TRY(add_band(filter, bands[b / times]));
    }
    return BF_OK;
}

static BfStatus read_butterworth(BfCamillaFilter* filter, const Type* type)
{
    return read_cuts(filter, type, 1);
}

static BfStatus read_linkwitz_riley(BfCamillaFilter* filter, const Type* type)
{
    return read_cuts(filter, type, 2);
}

static BfStatus read_tilt(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    const double db = take_db(filter, "gain");
    BF_TRY(bf_keys_close(&filter->keys));
    BF_TRY(add_band(filter, (BfEqBand){BF_EQ_LOW_SHELF, 110, -db / 2, 0.35}));
    return add_band(filter, (BfEqBand){BF_EQ_HIGH_SHELF, 3500, db / 2, 0.35});
}

BfStatus bf_camilla_lift_ends(BfCamillaFilter* filter, double low_db, double high_db)
{
    BF_TRY(add_band(filter, (BfEqBand){BF_EQ_LOW_SHELF, 70, low_db, M_SQRT1_2}));
    return add_band(filter, (BfEqBand){BF_EQ_HIGH_SHELF, 3500, high_db, M_SQRT1_2});
}

static BfStatus read_five_points(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    static const char* const names[PEQ_POINTS][3] = {{"fls", "gls", "qls"},
                                                     {"fp1", "gp1", "qp1"},
                                                     {"fp2", "gp2", "qp2"},
                                                     {"fp3", "gp3", "qp3"},
                                                     {"fhs", "ghs", "qhs"}};
    BfEqBand bands[PEQ_POINTS] = {{.kind = BF_EQ_LOW_SHELF},
                                  [PEQ_POINTS - 1] = {.kind = BF_EQ_HIGH_SHELF}};
    for (size_t p = 0; p < PEQ_POINTS; ++p) {
        bands[p].hz = take_hz(filter, names[p][0], BF_NEEDED);
        bands[p].db = take_db(filter, names[p][1]);
        bands[p].q = take_q(filter, names[p][2]);
    }
    BF_TRY(bf_keys_close(&filter->keys));
    for (size_t p = 0; p < PEQ_POINTS; ++p) {
        BF_TRY(bands[p].q > NO_GAIN ? add_band(filter, bands[p]) : BF_OK);
    }
    return BF_OK;
}

// Peaks of equal width in octaves, which CamillaDSP places in single precision.
static BfStatus read_graphic(BfCamillaFilter* filter, const Type* type)
{
    (void)type;
    BfKeys* keys = &filter->keys;
    const float lowest = log2f((float)take_hz(filter, "freq_min", 20));
    const float highest = log2f((float)take_hz(filter, "freq_max", 20000));
    const BfYamlNode* gains = bf_keys_node(keys, "gains", BF_YAML_LIST, true);
    if (!(lowest < highest) || isinf(lowest)) {
        bf_keys_refuse(keys, NULL, "freq_min must be under freq_max");
    }
    BF_TRY(bf_keys_close(keys));
    uint32_t band = 0;
    for (const BfYamlNode* gain = bf_yaml_first(gains); gain; gain = gain->next) {
        const float octaves = (highest - lowest) / (float)gains->count;
        const float offset = ((float)band++ + 0.5F) * octaves;
        const double hz = exp2f(lowest + offset);
        const float db = (float)bf_keys_item(keys, gain, -40, 40);
        BF_TRY(keys->status);
        const BfEqBand peak = {BF_EQ_PEAK, hz, db, q_of_octaves(octaves, hz, filter->rate)};
        BF_TRY(fabsf(db) > NO_GAIN ? add_band(filter, peak) : BF_OK);
    }
    return BF_OK;
}

BfStatus bf_camilla_combo(BfCamillaFilter* filter)
{
    static const Type types[] = {
        {"LinkwitzRileyLowpass", read_linkwitz_riley, BF_EQ_LOWPASS},
        {"LinkwitzRileyHighpass", read_linkwitz_riley, BF_EQ_HIGHPASS},
        {"ButterworthLowpass", read_butterworth, BF_EQ_LOWPASS},
        {"ButterworthHighpass", read_butterworth, BF_EQ_HIGHPASS},
        {"Tilt", .read = read_tilt},
        {"FivePointPeq", .read = read_five_points},
        {"GraphicEqualizer", .read = read_graphic},
    };
    const Type* type = BF_KEYS_ROW(&filter->keys, "type", true, types);
    return filter->keys.status != BF_OK ? filter->keys.status : type->read(filter, type);
}
