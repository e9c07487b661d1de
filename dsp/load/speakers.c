#include "dsp/load/speakers.h"

enum {
    MASK_7_1 = 0x63F,
    // libsndfile and others give this to any 8 channels, so it seldom means five front speakers.
    MASK_FIRST_EIGHT = 0xFF,
};

bool bf_has_speakers(const BfLoadRequest* request)
{
    return request->speakers && request->speakers != MASK_FIRST_EIGHT &&
           (uint32_t)__builtin_popcount(request->speakers) == request->inputs;
}

BfSpeaker bf_speaker_of(const BfLoadRequest* request, uint32_t input)
{
    const uint32_t mask = bf_has_speakers(request) ? request->speakers : MASK_7_1;
    BfSpeaker speaker = BF_SPEAKER_FL;
    while (speaker < BF_SPEAKER_OTHER && !((mask >> speaker & 1) && input-- == 0)) {
        ++speaker;
    }
    return speaker;
}
