// What a voice needs to know of its taps, which it does not keep.
#pragma once

#include "dsp/filter/response.h"
#include "dsp/player/correction.h"

#define BF_PROFILE_POINTS 64U

typedef struct BfProfile BfProfile;
struct BfProfile {
    uint32_t length;
    double energy_after[BF_PROFILE_POINTS + 1]; // of all filters, at even steps along `length`
    BfCorrection* correction;                   // null unless the taps were normalised
    BfProfile* next;                            // among the spent
};

BfStatus bf_profile_new(const BfResponse* response, bool is_normalized, BfProfile** profile,
                        BfError* error);

// Frees those that follow it too. Accepts null.
void bf_profile_free(BfProfile* profile);

// The energy of the taps from `frame` on.
BF_REALTIME double bf_profile_energy_after(const BfProfile* profile, uint64_t frame);
