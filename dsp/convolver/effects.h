// What the parameters ask of the loader, the shaping, the live stage, the engine and the mix.
//
// The live stage takes the parameters of BF_EFFECT_LIVE where it can. `is_checked` says that it may
// not, because the taps must be all that is heard: see BinfoldHooks.
#pragma once

#include "dsp/device/backend.h"
#include "dsp/load/load.h"
#include "dsp/player/live.h"
#include "dsp/player/profile.h"
#include "dsp/shape/parameters.h"
#include "dsp/shape/shaping.h"

typedef struct {
    BinfoldParam param;
    BfEffect effect;
} BfDifference;

// The parameter's effect under these values. One that is in the taps is not live.
BINFOLD_REALTIME BfEffect bf_effect_of(const BinfoldValues* values, bool is_checked,
                                       BinfoldParam param);

// The greatest of the changes, those of the mix aside. All zeros if there is none.
BINFOLD_REALTIME BfDifference bf_greatest_change(const BinfoldValues* before,
                                                 const BinfoldValues* after, bool is_checked);

// Copies the values of one scope.
void bf_take_scope(BinfoldValues* to, const BinfoldValues* from, BinfoldScope scope);

// Copies those that make no difference to the taps.
void bf_take_unshaping(BinfoldValues* to, const BinfoldValues* from, bool is_checked);

// The live stage's part. It has the cuts in linear phase too, for tails that lack them.
BINFOLD_REALTIME BfLiveSettings bf_live_of(const BinfoldValues* values, bool is_checked);

// The rest: `values`, with the defaults for what the live stage does.
BinfoldValues bf_values_for_taps(const BinfoldValues* values, bool is_checked, uint32_t rate);

// How the live stage must treat taps that were shaped so.
BfTreatment bf_treatment_of(const BinfoldValues* values, bool is_checked);

// All that can be done to taps.
BfShaping bf_shaping_of(const BinfoldValues* values);

// Whether that is nothing.
bool bf_shapes_nothing(const BinfoldValues* values);

// It points into `values`.
BfLoadRequest bf_reading_of(const BinfoldValues* values);

// Only what the parameters say: the back end, the latency and the threads.
BfBuildRequest bf_engine_of(const BinfoldValues* values);

BINFOLD_REALTIME double bf_gain_of(const BinfoldValues* values, BinfoldParam level);
BINFOLD_REALTIME BfHead bf_head_in(const BinfoldValues* values);
