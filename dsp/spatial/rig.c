#include "dsp/spatial/rig.h"

#include "dsp/base/number.h"
#include "dsp/base/speakers.h"
#include "dsp/spatial/harmonics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// Of two with as many channels, the first is the usual one.
static const struct {
    const char* name;
    uint32_t mask;
} named[] = {
    {"mono", BF_MASK_CENTRE},
    {"stereo", BF_MASK_FRONTS},
    {"3.0", BF_MASK_FRONTS | BF_MASK_CENTRE},
    {"2.1", BF_MASK_FRONTS | BF_MASK_LFE},
    {"quad", BF_MASK_FRONTS | BF_MASK_BACKS},
    {"5.0", BF_MASK_FRONTS | BF_MASK_CENTRE | BF_MASK_BACKS},
    {"5.1", BF_MASK_5_1},
    {"7.1", BF_MASK_7_1},
    {"5.1.2", BF_MASK_5_1 | BF_MASK_TOP_FRONTS},
    {"5.1.4", BF_MASK_5_1 | BF_MASK_TOP_FRONTS | BF_MASK_TOP_BACKS},
    {"7.1.2", BF_MASK_7_1 | BF_MASK_TOP_FRONTS},
    {"7.1.4", BF_MASK_7_1 | BF_MASK_TOP_FRONTS | BF_MASK_TOP_BACKS},
};

uint32_t bf_usual_mask(uint32_t channels)
{
    for (size_t n = 0; n < sizeof named / sizeof *named; ++n) {
        if ((uint32_t)__builtin_popcount(named[n].mask) == channels) {
            return named[n].mask;
        }
    }
    return 0;
}

// The angles lie within those of ITU-R BS.2051, but for quad, which is a square.
bool bf_rig_of_mask(uint32_t mask, BfRig* rig)
{
    const bool is_quad =
        mask == (BF_MASK_FRONTS | BF_MASK_BACKS) || mask == (BF_MASK_FRONTS | BF_MASK_SIDES);
    const bool has_both = (mask & BF_MASK_BACKS) && (mask & BF_MASK_SIDES);
    const double front = is_quad ? 45 : 30;
    const double back = is_quad || has_both ? 135 : 110;
    const double side = has_both ? 90 : back;
    const double places[BF_SPEAKER_COUNT][2] = {
        {front, 0}, {-front, 0}, {0, 0},    {0, 0},    {back, 0},  {-back, 0},
        {15, 0},    {-15, 0},    {180, 0},  {side, 0}, {-side, 0}, {0, 90},
        {45, 45},   {0, 45},     {-45, 45}, {135, 45}, {180, 45},  {-135, 45},
    };
    *rig = (BfRig){.mask = mask};
    for (uint32_t bit = 0; bit < BF_SPEAKER_COUNT; ++bit) {
        if (mask >> bit & 1) {
            rig->stands[rig->count++] =
                (BinfoldSpeaker){places[bit][0], places[bit][1], 1U << bit == BF_MASK_LFE};
        }
    }
    return mask && !(mask >> BF_SPEAKER_COUNT);
}

static bool parse_stand(const char* text, size_t length, BinfoldSpeaker* stand)
{
    char word[64];
    const size_t spaces = strspn(text, " ");
    if (length >= sizeof word) {
        return false;
    }
    snprintf(word, sizeof word, "%.*s", (int)(length - spaces), text + spaces);
    *stand = (BinfoldSpeaker){.is_lfe = strcasecmp(word, "lfe") == 0};
    char* colon = strchr(word, ':');
    if (colon) {
        *colon = '\0';
    }
    return stand->is_lfe ||
           (bf_parse_number(word, &stand->azimuth) && fabs(stand->azimuth) <= 360 &&
            (!colon ||
             (bf_parse_number(colon + 1, &stand->elevation) && fabs(stand->elevation) <= 90)));
}

static bool parse_name(const char* text, BfRig* rig)
{
    static const char ambix[] = "ambix";
    for (size_t n = 0; n < sizeof named / sizeof *named; ++n) {
        if (strcmp(text, named[n].name) == 0) {
            return bf_rig_of_mask(named[n].mask, rig);
        }
    }
    if (strncasecmp(text, ambix, strlen(ambix)) != 0) {
        return false;
    }
    const char* rest = text + strlen(ambix);
    const bool has_order = *rest >= '0' && *rest <= (char)('0' + BF_MAX_ORDER);
    const uint32_t width = has_order ? (uint32_t)(*rest++ - '0') + 1 : 0;
    const bool is_n3d = strcasecmp(rest, "-n3d") == 0;
    if (*rest && !is_n3d) {
        return false;
    }
    *rig = (BfRig){.count = width * width, .is_ambisonic = true, .is_n3d = is_n3d};
    return true;
}

// Such as 6.1 or 2.0, by which nobody means one speaker at that angle.
static bool looks_like_a_name(const char* text)
{
    return strlen(text) == 3 && strchr("123456789", text[0]) && text[1] == '.' &&
           strchr("012", text[2]);
}

BfStatus bf_rig_parse(const char* text, BfRig* rig, BfError* error)
{
    *rig = (BfRig){0};
    if (parse_name(text, rig)) {
        return BF_OK;
    }
    for (const char* rest = text;; ++rest) {
        const size_t length = strcspn(rest, ",");
        if (rig->count == BF_MAX_SPEAKERS) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "more than %u speakers", BF_MAX_SPEAKERS);
        }
        if (looks_like_a_name(text) || !parse_stand(rest, length, &rig->stands[rig->count++])) {
            return BF_FAIL(error, BF_BAD_ARGUMENT,
                           "'%.100s' is not mono, stereo, 2.1, 3.0, quad, 5.0, 5.1, 7.1, 5.1.2, "
                           "5.1.4, 7.1.2, 7.1.4, ambix or ambix1 to ambix5 with or without -n3d, "
                           "nor a list of degrees such as 30,-30,0:45,lfe",
                           text);
        }
        rest += length;
        if (!*rest) {
            return BF_OK;
        }
    }
}

BfDownmix bf_rig_downmix(const BfRig* rig)
{
    BfDownmix downmix = {{rig->is_ambisonic, rig->is_ambisonic}};
    for (uint32_t s = 0; !rig->is_ambisonic && rig->count > 2 && s < rig->count; ++s) {
        const double left = sin(rig->stands[s].azimuth * M_PI / 180);
        downmix.sides[0] |= (uint64_t)(left > -1e-3) << s;
        downmix.sides[1] |= (uint64_t)(left < 1e-3) << s;
    }
    return downmix;
}
