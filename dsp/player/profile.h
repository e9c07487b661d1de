// What a voice needs to know of its taps, which it does not keep.
#pragma once

#include "dsp/filter/response.h"
#include "dsp/player/makeup.h"

#define BF_PROFILE_POINTS 64U

// What was done to the taps that the live cuts must know of.
typedef struct {
    bool is_normalized; // without those cuts, so the player makes up the energy that they take
    bool has_cuts;      // the live ones leave these taps alone, and go on acting on other tails
} BfTreatment;

typedef struct BfProfile BfProfile;
struct BfProfile {
    uint32_t length;
    bool has_cuts;
    // Frames past the latency by which a quarter of the energy has come, and three quarters.
    int32_t rise;
    int32_t fall;
    double energy_after[BF_PROFILE_POINTS + 1]; // of all filters, at even steps along `length`
    BfMakeup* makeup;                           // null unless the taps were normalised uncut
    BfProfile* next;                            // among the spent
};

BfStatus bf_profile_new(const BfResponse* response, BfTreatment treatment, BfProfile** profile,
                        BfError* error);

// Frees those that follow it too. Accepts null.
void bf_profile_free(BfProfile* profile);

// The energy of the taps from `frame` on.
BF_REALTIME double bf_profile_energy_after(const BfProfile* profile, uint64_t frame);
