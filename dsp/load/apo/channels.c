#include "dsp/load/apo/channels.h"

#include "dsp/base/speakers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define NONE BF_MAX_CHANNELS

// Where the audio has only side or only back speakers, either name means them.
static const struct {
    const char* name;
    BfSpeaker speakers[2];
} positions[] = {
    {"L", {BF_FL, BF_FL}},     {"R", {BF_FR, BF_FR}},     {"C", {BF_FC, BF_FC}},
    {"LFE", {BF_LFE, BF_LFE}}, {"SUB", {BF_LFE, BF_LFE}}, {"RC", {BF_BC, BF_BC}},
    {"RL", {BF_BL, BF_SL}},    {"RR", {BF_BR, BF_SR}},    {"SL", {BF_SL, BF_BL}},
    {"SR", {BF_SR, BF_BR}},
};

void bf_apo_channels_init(BfApoChannels* channels, BfLoader* loader, BfApoDevice* device)
{
    *channels = (BfApoChannels){{loader, .width = device->count}, .device = device};
    memset(channels->selected.has, true, device->count);
}

static bool* has_sound(BfApoChannels* channels, uint32_t channel)
{
    return channel < channels->device->count ? &channels->device->has_sound[channel]
                                             : &channels->has_sound[channel];
}

bool bf_apo_is_heard(BfApoChannels* channels)
{
    bool is_heard = false;
    for (uint32_t c = 0; c < channels->pipeline.width; ++c) {
        is_heard |= channels->selected.has[c] && *has_sound(channels, c);
    }
    return is_heard;
}

// Copy: takes a name as it is written, and Channel: in capitals.
static bool is_named(BfSpan written, bool in_capitals, BfSpan name)
{
    bool is_same = bf_span_length(written) == bf_span_length(name);
    for (size_t c = 0; is_same && c < bf_span_length(name); ++c) {
        const unsigned char letter = (unsigned char)written.begin[c];
        is_same = (in_capitals ? toupper(letter) : letter) == (unsigned char)name.begin[c];
    }
    return is_same;
}

// Null if it is not the name of a speaker.
static const BfSpeaker* speakers_named(BfSpan written, bool in_capitals)
{
    for (size_t p = 0; p < sizeof positions / sizeof *positions; ++p) {
        if (is_named(written, in_capitals, bf_span_of(positions[p].name))) {
            return positions[p].speakers;
        }
    }
    return NULL;
}

// Of a device that has a speaker of that name or number; or 0.
static uint32_t channels_for(BfSpan name)
{
    const BfSpeaker* speakers = speakers_named(name, false);
    double number = 0;
    if (speakers) {
        return *speakers <= BF_FR ? 2 : 8;
    }
    return bf_span_number(name, &number) && number >= 1 && number <= BF_MAX_CHANNELS
               ? (uint32_t)number
               : 0;
}

static uint32_t find(const BfApoChannels* channels, BfSpan name, bool in_capitals)
{
    double number = 0;
    if (bf_span_number(name, &number) && number >= 1 && number <= channels->pipeline.width) {
        return (uint32_t)number - 1;
    }
    for (uint32_t c = channels->device->count; c < channels->pipeline.width; ++c) {
        if (is_named(name, in_capitals, channels->names[c])) {
            return c;
        }
    }
    const BfSpeaker* speakers = speakers_named(name, in_capitals);
    for (uint32_t k = 0; speakers && k < 2 * channels->device->count; ++k) {
        if (bf_speaker_at(channels->device->mask, k % channels->device->count) ==
            speakers[k / channels->device->count]) {
            return k % channels->device->count;
        }
    }
    return NONE;
}

BfSpan bf_apo_select(BfApoChannels* channels, BfWords* words)
{
    BfSpan unknown = {0};
    channels->selected = (BfSelection){0};
    while (!bf_words_at_end(words)) {
        for (BfSpan word = bf_words_next(words); word.begin < word.end;) {
            const BfSpan name = bf_span_split(&word, ',');
            const uint32_t channel = find(channels, name, true);
            if (bf_span_is(name, "all")) {
                memset(channels->selected.has, true, channels->pipeline.width);
            } else if (channel != NONE) {
                channels->selected.has[channel] = true;
            } else if (unknown.begin == unknown.end) {
                unknown = name;
            }
        }
    }
    return unknown;
}

// --- Copy: L=0.5*L+-6dB*R R=0

// All of a line's sums read the channels as they were before it.
typedef struct {
    BfApoChannels* channels;
    BfWords* words;
    uint32_t width;
    BfSpan sums[BF_MAX_CHANNELS]; // null for a channel that passes
    BfRoute* routes;
    size_t route_count;
} Copy;

static void refuse_form(const Copy* copy, BfSpan text)
{
    bf_words_refuse(copy->words,
                    "'%.*s' is not of the form L=0.5*L+-6dB*R, with no blanks, and with decimal "
                    "points",
                    bf_span_shown(text), text.begin);
}

static void note_assignment(Copy* copy, BfSpan word)
{
    BfSpan sum = word;
    const BfSpan name = bf_span_split(&sum, '=');
    if (name.begin == name.end || sum.begin == sum.end || bf_span_has(sum, '=')) {
        refuse_form(copy, word);
        return;
    }
    uint32_t channel = find(copy->channels, name, false);
    for (uint32_t c = copy->channels->pipeline.width; channel == NONE && c < copy->width; ++c) {
        channel = is_named(name, false, copy->channels->names[c]) ? c : NONE;
    }
    if (channel == NONE && copy->width == BF_MAX_CHANNELS) {
        bf_words_refuse(copy->words, "with '%.*s' the channels are over the limit of %u",
                        bf_span_shown(name), name.begin, BF_MAX_CHANNELS);
        return;
    }
    if (channel == NONE) {
        channel = copy->width++;
        copy->channels->names[channel] = name;
    }
    const BfSpeaker* speakers = bf_span_is_among(sum, "0 0.0") ? NULL : speakers_named(name, false);
    copy->channels->device->feeds_backs |= speakers && (*speakers == BF_BL || *speakers == BF_BR);
    copy->channels->device->feeds_sides |= speakers && (*speakers == BF_SL || *speakers == BF_SR);
    copy->sums[channel] = sum;
}

static bool read_factor(BfSpan text, double* gain)
{
    const bool in_db =
        bf_span_length(text) > 2 && bf_span_is((BfSpan){text.end - 2, text.end}, "dB");
    text.end -= in_db ? 2 : 0;
    if (bf_span_has(text, ',') || !bf_span_number(text, gain)) {
        return false;
    }
    *gain = in_db ? pow(10, *gain / 20) : *gain;
    return true;
}

// A speaker that the audio lacks is silent. Equalizer APO turns any other unknown name, and a
// number alone, into a constant level, which is no filter.
static void add_summand(Copy* copy, uint32_t to, BfSpan summand)
{
    BfSpan name = summand;
    double gain = 1;
    if (!bf_span_has(summand, '*') && (bf_span_is(summand, "0") || bf_span_has(summand, '.'))) {
        if (!read_factor(summand, &gain) || gain != 0) {
            bf_words_refuse(copy->words, "'%.*s' is a constant level, and not a channel",
                            bf_span_shown(summand), summand.begin);
        }
        return;
    }
    if (bf_span_has(summand, '*') &&
        (!read_factor(bf_span_split(&name, '*'), &gain) || bf_span_has(name, '*'))) {
        refuse_form(copy, summand);
        return;
    }
    const uint32_t from = find(copy->channels, name, false);
    if (from != NONE) {
        copy->routes[copy->route_count++] = (BfRoute){from, to, gain};
    } else if (!channels_for(name)) {
        bf_words_refuse(copy->words, "there is no channel '%.*s' to copy from", bf_span_shown(name),
                        name.begin);
    }
}

// Before the routes of the channels that pass are added.
static void follow_sound(const Copy* copy)
{
    BfApoChannels* channels = copy->channels;
    bool is_given[BF_MAX_CHANNELS] = {0};
    for (const BfRoute* route = copy->routes; route < copy->routes + copy->route_count; ++route) {
        channels->is_waiting[route->from] = false;
        is_given[route->to] |= route->gain != 0 && *has_sound(channels, route->from);
    }
    for (uint32_t c = 0; c < copy->width; ++c) {
        if (copy->sums[c].begin) {
            *has_sound(channels, c) = channels->is_waiting[c] = is_given[c];
        }
    }
}

BfStatus bf_apo_copy(BfApoChannels* channels, BfWords* words)
{
    BfPipeline* pipeline = &channels->pipeline;
    Copy copy = {channels, words, .width = pipeline->width};
    copy.routes = bf_loader_take(pipeline->loader, bf_span_length(words->rest) / 2 + copy.width,
                                 sizeof *copy.routes);
    if (!copy.routes) {
        return pipeline->loader->refusal;
    }
    while (!bf_words_at_end(words)) {
        note_assignment(&copy, bf_words_next(words));
    }
    for (uint32_t c = 0; c < copy.width; ++c) {
        for (BfSpan sum = copy.sums[c]; sum.begin < sum.end;) {
            const BfSpan summand = bf_span_split(&sum, '+');
            if (summand.begin < summand.end) {
                add_summand(&copy, c, summand);
            }
        }
    }
    BF_TRY(words->status);
    follow_sound(&copy);
    for (uint32_t c = 0; c < copy.width; ++c) {
        if (!copy.sums[c].begin) {
            copy.routes[copy.route_count++] = (BfRoute){c, c, 1};
        }
    }
    return bf_pipeline_mix(pipeline, copy.width, copy.routes, copy.route_count);
}

uint32_t bf_apo_channels_needed(const BfApoChannels* channels)
{
    const uint32_t count = channels->device->count;
    uint32_t needed = count;
    for (uint32_t c = count; c < channels->pipeline.width; ++c) {
        const uint32_t own = channels->is_waiting[c] ? channels_for(channels->names[c]) : 0;
        needed = own > needed ? own : own && needed == count ? count + 1 : needed;
    }
    return needed;
}

BfStatus bf_apo_end_virtual(BfApoChannels* channels)
{
    BfPipeline* pipeline = &channels->pipeline;
    BfRoute routes[BF_MAX_CHANNELS];
    for (uint32_t c = 0; c < channels->device->count; ++c) {
        routes[c] = (BfRoute){c, c, 1};
    }
    return pipeline->width > channels->device->count
               ? bf_pipeline_mix(pipeline, channels->device->count, routes, channels->device->count)
               : BF_OK;
}
