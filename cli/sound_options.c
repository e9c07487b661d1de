// The options of FILTER that change how a reverb or a cabinet sounds.
#include "cli/groups.h"

#include "cli/message.h"

#define SHAPING(member) offsetof(CliFilter, request.shaping.member)

static BfStatus set_blend(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliFilter* filter = field;
    filter->has_blend = true;
    return cli_set_number(option, text, &filter->request.shaping.second.blend_percent, error);
}

const CliOption cli_sound_options[] = {
    {"--match", NULL, "scale so that the sound comes out as loud as it went in", cli_set_flag,
     SHAPING(match), 0, 0},
    {"--decay", "PERCENT", "a reverb's decay time, from 10 to 200", cli_set_number,
     SHAPING(decay_percent), BF_LEAST_DECAY_PERCENT, BF_MOST_DECAY_PERCENT},
    {"--high-decay", "PERCENT", "the same for the highs alone, on top of --decay", cli_set_number,
     SHAPING(high_decay_percent), BF_LEAST_DECAY_PERCENT, BF_MOST_DECAY_PERCENT},
    {"--stretch", "PERCENT", "play the filter faster or slower, from 50 to 200 of its length",
     cli_set_number, SHAPING(stretch_percent), BF_LEAST_STRETCH_PERCENT, BF_MOST_STRETCH_PERCENT},
    {"--fade-in", "MS", "soften the filter's beginning", cli_set_number, SHAPING(fade_in_ms), 0,
     CLI_MOST_MS},
    {"--reverse", NULL, "play the filter backwards", cli_set_flag, SHAPING(reverse), 0, 0},
    {"--trim-onset", NULL, "drop the silence before the filter's sound", cli_set_flag,
     SHAPING(trim_onset), 0, 0},
    {"--minimum-phase", NULL, "keep the filter's tone, with the least delay", cli_set_flag,
     SHAPING(minimum_phase), 0, 0},
    {"--sum-inputs", NULL, "filter the mean of all inputs in place of each", cli_set_flag,
     SHAPING(sum_inputs), 0, 0},
    {"--pan", "PERCENT", "from -100, left, to 100, right", cli_set_number, SHAPING(pan), -100, 100},
    {"--second", "FILE", "a second impulse response, to blend with the first", cli_set_once,
     offsetof(CliFilter, request.second_file), 0, 0},
    {"--blend", "PERCENT", "the second's share (default 50)", set_blend, 0, 0, 100},
    {"--second-pan", "PERCENT", "like --pan, for the second", cli_set_number, SHAPING(second.pan),
     -100, 100},
    {"--second-invert", NULL, "invert the second's polarity", cli_set_flag,
     SHAPING(second.is_inverted), 0, 0},
    {"--second-delay", "MS", "delay the second by up to 20, or if negative the first",
     cli_set_number, SHAPING(second.delay_ms), -BF_MOST_SECOND_DELAY_MS, BF_MOST_SECOND_DELAY_MS},
    {"--align", NULL, "find the delay and polarity that put the two in phase", cli_set_flag,
     SHAPING(second.is_aligned), 0, 0},
    {0},
};

BfStatus cli_sound_check(const CliFilter* filter, BfError* error)
{
    const BfShaping* shaping = &filter->request.shaping;
    const BfSecond* second = &shaping->second;
    if (!filter->request.second_file &&
        (filter->has_blend || second->pan != 0 || second->delay_ms != 0 || second->is_inverted ||
         second->is_aligned)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--blend, --align, --second-pan, --second-invert and --second-delay are for "
                       "a second file: give --second FILE too");
    }
    if (shaping->match && shaping->normalize) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--match and --normalize both set the level: give one");
    }
    return BF_OK;
}

void cli_say_shaped(const BfShaped* shaped)
{
    if (shaped->aligned_ms != 0 || shaped->is_flipped) {
        cli_say("aligned by delaying the %s filter by %.3f ms%s",
                shaped->aligned_ms < 0 ? "first" : "second", fabs(shaped->aligned_ms),
                shaped->is_flipped ? ", and inverting the second" : "");
    }
    if (shaped->match_gain != 1) {
        cli_say("matched the loudness with a gain of %+.1f dB", cli_decibels(shaped->match_gain));
    }
}
